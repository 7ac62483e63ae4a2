//! The state that compiled code works on. It is changed in place, and a failed action is undone.

use std::sync::Arc;

use super::planes::{Plane, Planes};
use super::word::{Trap, decode_offset};
use crate::base::budget::Abort;
use crate::base::cycle::CycleFinder;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Distances, Offset, Pose, Size, ones};
use crate::language::rule::Mode;
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::{ClassId, GOAL, VISITED};
use crate::language::semantics::Agent;
use crate::language::semantics::Contents;
use crate::language::semantics::{Problem, State};

/// As many planes as a sieve is likely to need at once.
const WORKING_PLANES: usize = 8;

/// Where a part of a program keeps what it has worked out in this room.
#[derive(Default)]
pub(super) struct Slot {
    /// All that it depends on but the layers, and the layers.
    inputs: Vec<i64>,
    layers: Vec<u64>,
    layers_version: u64,
    pub distances: Option<Distances>,
    /// The cells for which a condition has been evaluated, and those for which it holds.
    pub known: Plane,
    pub holds: Plane,
}

/// A cell, and a bit for each class of its `each` that it has.
pub(super) type Piece = (Cell, u64);

pub(crate) type Machine<'a> = Registers<&'a Problem<'a>>;

/// With `()` for its problem, a machine borrows nothing and can be kept between one step and the next.
pub(crate) struct Registers<P> {
    pub problem: P,
    pub(super) size: Size,
    pub(super) stride: usize,
    pub(super) wrap: bool,
    /// The agent's.
    pub cell: Cell,
    pub heading: Direction,
    pub vars: Vec<i64>,
    pub(super) locals: Vec<i64>,
    /// The items of each local that is a list.
    pub(super) lists: Vec<Vec<i64>>,
    /// Those that wait for their turn in an `each`. The next comes last.
    pub(super) pieces: Vec<Piece>,
    pub(super) slots: Vec<Slot>,
    pub(super) scratch: Planes,
    /// Changes whenever the layers may have.
    layers_version: u64,
    /// Lists under evaluation, and the `for` values still to try.
    pub(super) stack: Vec<i64>,
    /// In billionths.
    pub(super) paid: i64,
    /// A bit for each of the board's indexes: the layers first, then `visited`, then what never changes.
    planes: Vec<u64>,
    as_given: Vec<u64>,
    /// Where each class's plane begins.
    plane_at: Vec<usize>,
    pub plane_words: usize,
    layer_words: usize,
    tracks_visits: bool,
    before: Agent,
    /// The words that this action has changed, each once, with what they were.
    undo: Vec<(usize, u64)>,
    is_saved: Vec<bool>,
    /// All the layers as they were before this action, if it has replaced a whole one. Otherwise empty.
    layers_before: Vec<u64>,
    /// Watches the rounds of this action's loops.
    pub(super) rounds: CycleFinder<Vec<i64>>,
}

pub(super) struct Checkpoint {
    heading: Direction,
    paid: i64,
    vars: Vec<i64>,
    locals: Vec<i64>,
    layers: Vec<u64>,
}

impl<'a> AsMut<Machine<'a>> for Machine<'a> {
    #[inline]
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl<P> Registers<P> {
    /// `problem` is that of the same room, or `()`.
    #[inline]
    pub fn with_problem<Q>(self, problem: Q) -> Registers<Q> {
        Registers {
            problem,
            size: self.size,
            stride: self.stride,
            wrap: self.wrap,
            cell: self.cell,
            heading: self.heading,
            vars: self.vars,
            locals: self.locals,
            lists: self.lists,
            pieces: self.pieces,
            slots: self.slots,
            scratch: self.scratch,
            layers_version: self.layers_version,
            stack: self.stack,
            paid: self.paid,
            planes: self.planes,
            as_given: self.as_given,
            plane_at: self.plane_at,
            plane_words: self.plane_words,
            layer_words: self.layer_words,
            tracks_visits: self.tracks_visits,
            before: self.before,
            undo: self.undo,
            is_saved: self.is_saved,
            layers_before: self.layers_before,
            rounds: self.rounds,
        }
    }

    /// The cells that are in a layer now, by its place among the rule's layers.
    pub fn layer_cells(&self, layer: usize) -> impl Iterator<Item = Cell> {
        let words = self.planes[layer * self.plane_words..][..self.plane_words].iter().enumerate();
        let indexes = words.flat_map(|(at, &word)| ones(word).map(move |bit| (64 * at + bit) as u32));
        indexes.map(|index| Cell { row: (index / self.stride as u32).into(), col: (index % self.stride as u32).into() })
    }
}

impl<'a> Machine<'a> {
    pub fn new(problem: &'a Problem<'a>, slots: usize) -> Result<Self, Abort> {
        let Problem { rule, board, setting, .. } = problem;
        let plane_words = board.index_count().div_ceil(64);
        let tracks_visits = rule.mode == Mode::Walk || rule.layer(VISITED).is_some();
        let classes = rule.tiles.classes.len();
        let mut order = rule.layers.clone();
        order.extend((tracks_visits && rule.layer(VISITED).is_none()).then_some(VISITED));
        let changing = order.len() * plane_words;
        order.extend(
            (0..classes).filter(|&id| (rule.tiles.classes[id].is_read || id == GOAL) && rule.layer(id).is_none()),
        );
        problem.budget.hold(8 * ((order.len() + WORKING_PLANES + 2 * slots) * plane_words + changing))?;

        let mut planes = Vec::new();
        let mut plane_at = vec![0; classes];
        let mut bits = Bits::default();
        for class in order {
            plane_at[class] = planes.len();
            if let Some(cells) = board.placed(class) {
                bits.reset(board.index_count());
                cells.iter().for_each(|&cell| bits.set(board.index(cell), true));
            } else {
                let kinds = board.legend.kinds_where(|kind| board.legend.has(kind, class));
                board.select(&kinds, &mut bits);
            }
            planes.extend_from_slice(&bits.words[..plane_words]);
        }
        let before = Agent { cell: Cell::default(), heading: Direction::NORTH, vars: setting.start_vars() };
        Ok(Self {
            problem,
            cell: before.cell,
            heading: before.heading,
            vars: before.vars.clone(),
            locals: Vec::new(),
            lists: Vec::new(),
            pieces: Vec::new(),
            slots: std::iter::repeat_with(Slot::default).take(slots).collect(),
            scratch: Planes::new(board.size, board.stride, rule.wrap),
            layers_version: 1,
            size: board.size,
            stride: board.stride,
            wrap: rule.wrap,
            stack: Vec::new(),
            paid: 0,
            as_given: planes[..changing].to_vec(),
            planes,
            plane_at,
            plane_words,
            layer_words: rule.layers.len() * plane_words,
            tracks_visits,
            before,
            undo: Vec::new(),
            layers_before: Vec::new(),
            is_saved: vec![false; changing],
            rounds: CycleFinder::default(),
        })
    }

    pub fn start(&mut self, pose: Pose) {
        self.planes[..self.as_given.len()].copy_from_slice(&self.as_given);
        self.layers_version += 1;
        self.heading = pose.heading.unwrap_or_default();
        self.vars = self.problem.setting.start_vars();
        self.arrive(pose.cell);
    }

    pub fn layers(&self) -> &[u64] {
        &self.planes[..self.layer_words]
    }

    pub fn layers_mut(&mut self) -> &mut [u64] {
        self.layers_version += 1;
        &mut self.planes[..self.layer_words]
    }

    /// The layers, and then in a walk that does not read it, `visited`.
    #[inline]
    pub fn changing_mut(&mut self) -> &mut [u64] {
        self.layers_version += 1;
        &mut self.planes[..self.as_given.len()]
    }

    pub(super) fn faces_goal(&self) -> bool {
        self.problem.setting.goal_heading.is_none_or(|wanted| wanted == self.heading)
    }

    /// The cells of a plane, in reading order.
    pub(super) fn cells<'p>(&self, plane: &'p [u64]) -> impl Iterator<Item = Cell> + use<'a, 'p> {
        let board = self.problem.board;
        plane.iter().enumerate().flat_map(move |(at, &word)| ones(word).map(move |bit| board.cell(64 * at + bit)))
    }

    /// Of the action so far.
    pub fn cost(&self) -> Decimal {
        Decimal(self.paid.into())
    }

    #[inline]
    pub(super) fn plane(&self, class: ClassId) -> &[u64] {
        &self.planes[self.plane_at[class]..][..self.plane_words]
    }

    #[inline]
    pub(super) fn index(&self, cell: Cell) -> usize {
        cell.row as usize * self.stride + cell.col as usize
    }

    #[inline]
    pub(super) fn has(&self, class: ClassId, cell: Cell) -> bool {
        let index = self.index(cell);
        self.planes[self.plane_at[class] + index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        let index = self.index(cell);
        let word = self.plane_at[class] + index / 64;
        self.write(word, self.planes[word] & !(1 << (index % 64)) | u64::from(member) << (index % 64));
    }

    pub(super) fn set_plane(&mut self, class: ClassId, cells: &[u64]) {
        self.overwrite(self.plane_at[class], cells);
    }

    fn overwrite(&mut self, first: usize, words: &[u64]) {
        let range = first..first + words.len();
        if self.planes[range.clone()] == *words {
            return;
        }
        if self.layers_before.is_empty() {
            self.layers_before.extend_from_slice(&self.planes[..self.layer_words]);
            for &(word, was) in self.undo.iter().filter(|(word, _)| *word < self.layer_words) {
                self.layers_before[word] = was;
            }
        }
        self.layers_mut()[range].copy_from_slice(words);
    }

    #[inline]
    fn write(&mut self, word: usize, bits: u64) {
        let was = std::mem::replace(&mut self.planes[word], bits);
        if was != bits {
            self.layers_version += u64::from(word < self.layer_words);
            if !std::mem::replace(&mut self.is_saved[word], true) {
                self.undo.push((word, was));
            }
        }
    }

    /// Whether all that `uses` names is as it was when this was last asked of the slot.
    #[inline]
    pub(super) fn is_unchanged(&mut self, slot: usize, uses: Uses) -> bool {
        let is_fixed = !uses.intersects(Uses::AGENT | Uses::HEADING | Uses::VARS | Uses::LOCALS | Uses::LAYERS);
        is_fixed || self.compare_inputs(slot, uses)
    }

    fn compare_inputs(&mut self, slot: usize, uses: Uses) -> bool {
        let base = self.stack.len();
        self.stack.extend(uses.intersects(Uses::AGENT).then_some([self.cell.row, self.cell.col]).iter().flatten());
        self.stack.extend(uses.intersects(Uses::HEADING).then_some(self.heading.eighths() as i64));
        self.stack.extend(if uses.intersects(Uses::VARS) { &self.vars[..] } else { &[] });
        if uses.intersects(Uses::LOCALS) {
            self.stack.extend(&self.locals);
            self.stack.extend(self.lists.iter().flatten());
        }
        let slot = &mut self.slots[slot];
        // Item by item, since `memcmp` is very slow on the dangling pointer of an empty vector.
        let mut is_same = slot.inputs.iter().eq(&self.stack[base..]);
        slot.inputs.clear();
        slot.inputs.extend(self.stack.drain(base..));
        let layers = &self.planes[..self.layer_words];
        if uses.intersects(Uses::LAYERS)
            && std::mem::replace(&mut slot.layers_version, self.layers_version) != self.layers_version
            && slot.layers != layers
        {
            is_same = false;
            layers.clone_into(&mut slot.layers);
        }
        is_same
    }

    /// Checks that so many more bytes may be held, beside the distances that are kept.
    pub(super) fn hold(&self, bytes: usize) -> Result<(), Trap> {
        let kept = self.slots.iter().filter(|slot| slot.distances.is_some()).count()
            * Distances::BYTES_A_CELL
            * self.size.area();
        self.problem.budget.hold(bytes.saturating_add(kept)).map_err(Trap::Limit)
    }

    #[inline]
    pub(super) fn arrive(&mut self, cell: Cell) {
        self.cell = cell;
        if self.tracks_visits {
            self.put(VISITED, cell, true);
        }
    }

    /// `None` outside the room. `by` was a word, so nothing overflows.
    #[inline]
    pub(super) fn cell_by(&self, from: Cell, by: Offset) -> Option<Cell> {
        let cell = Cell { row: from.row + by.dy, col: from.col + by.dx };
        if self.size.contains(cell) {
            Some(cell)
        } else if self.wrap {
            self.size.cell_at(from, by, true)
        } else {
            None
        }
    }

    /// The same for an encoded offset.
    #[inline]
    pub(super) fn cell_at(&self, from: Cell, by: i64) -> Option<Cell> {
        self.cell_by(from, decode_offset(by))
    }

    #[inline]
    pub(super) fn spend(&self, work: u64) -> Result<(), Trap> {
        self.problem.budget.spend(work).map_err(Trap::Limit)
    }

    /// Makes the present state the one that [`Machine::roll_back`] returns to.
    pub(super) fn commit(&mut self) {
        self.layers_before.clear();
        self.before.cell = self.cell;
        self.before.heading = self.heading;
        self.paid = 0;
        self.before.vars.iter_mut().zip(&self.vars).for_each(|(before, now)| *before = *now);
        while let Some((word, _)) = self.undo.pop() {
            self.is_saved[word] = false;
        }
    }

    #[inline]
    pub fn roll_back(&mut self) {
        self.cell = self.before.cell;
        self.heading = self.before.heading;
        self.paid = 0;
        self.vars.iter_mut().zip(&self.before.vars).for_each(|(now, before)| *now = *before);
        while let Some((word, was)) = self.undo.pop() {
            self.planes[word] = was;
            self.layers_version += 1;
            self.is_saved[word] = false;
        }
        if !self.layers_before.is_empty() {
            self.planes[..self.layer_words].copy_from_slice(&self.layers_before);
            self.layers_before.clear();
            self.layers_version += 1;
        }
    }

    /// Whether the action so far has changed nothing but the agent's cell.
    #[inline]
    pub fn has_only_moved(&self) -> bool {
        self.undo.is_empty()
            && self.layers_before.is_empty()
            && self.heading == self.before.heading
            && self.vars.iter().eq(&self.before.vars)
    }

    /// The state less the agent's cell: the layers, the heading and the vars.
    pub fn save_configuration(&self, words: &mut Vec<u64>) {
        self.layers().clone_into(words);
        words.push(self.heading.eighths() as u64);
        words.extend(self.vars.iter().map(|&var| var as u64));
    }

    pub fn restore_configuration(&mut self, words: &[u64]) {
        let (layers, rest) = words.split_at(self.layer_words);
        self.layers_mut().copy_from_slice(layers);
        self.heading = Direction::NORTH.rotated(rest[0] as i64);
        self.vars.iter_mut().zip(&rest[1..]).for_each(|(var, &word)| *var = word as i64);
    }

    /// In the middle of an action.
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            heading: self.heading,
            paid: self.paid,
            vars: self.vars.clone(),
            locals: self.locals.clone(),
            layers: self.layers().to_vec(),
        }
    }

    pub(super) fn return_to(&mut self, Checkpoint { heading, paid, vars, locals, layers }: Checkpoint) {
        self.heading = heading;
        self.paid = paid;
        self.vars = vars;
        self.locals = locals;
        self.overwrite(0, &layers);
    }

    pub fn same_state(&self, other: &Self) -> bool {
        (self.cell, self.heading) == (other.cell, other.heading)
            && self.vars.iter().eq(&other.vars)
            && self.layers() == other.layers()
    }

    pub fn visited_count(&self) -> u64 {
        self.plane(VISITED).iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn as_reference_state(&self) -> State {
        let layer = |layer| {
            let mut cells = Bits::empty(self.size.area());
            self.layer_cells(layer).for_each(|cell| cells.set(self.size.index(cell), true));
            Arc::new(cells)
        };
        let layers = (0..self.problem.rule.layers.len()).map(layer).collect();
        State {
            agent: Agent { cell: self.cell, heading: self.heading, vars: self.vars.clone() },
            contents: Contents { layers, values: Vec::new() },
        }
    }

    pub fn resume(&mut self, State { agent, contents: Contents { layers, .. } }: &State) {
        self.layers_mut().fill(0);
        for (layer, cells) in layers.iter().enumerate() {
            for index in cells.iter() {
                let index = self.index(self.size.cell(index));
                self.planes[layer * self.plane_words + index / 64] |= 1 << (index % 64);
            }
        }
        self.cell = agent.cell;
        self.heading = agent.heading;
        self.vars.clone_from(&agent.vars);
    }
}
