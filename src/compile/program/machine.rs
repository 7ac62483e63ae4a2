//! The state that compiled code works on. It is changed in place, and a failed action is undone.

use std::rc::Rc;

use crate::budget::Abort;
use crate::cycle::CycleFinder;
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Direction, Offset, Pose};
use crate::outcome::Limit;
use crate::rule::Mode;
use crate::rule::tiles::{ClassId, GOAL, VISITED};
use crate::semantics::interpret::Agent;
use crate::semantics::{Problem, State};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trap {
    /// The action does not apply.
    Fails,
    /// A fault, or a number too large for this kernel.
    Unsure,
    Limit(Limit),
}

impl Trap {
    /// Where a missing value is a fault.
    pub fn strictly(self) -> Self {
        if self == Self::Fails { Self::Unsure } else { self }
    }
}

impl From<Trap> for Abort {
    fn from(trap: Trap) -> Self {
        match trap {
            Trap::Limit(limit) => limit.into(),
            Trap::Fails | Trap::Unsure => Self::Declined("the room has a fault, or a very large number"),
        }
    }
}

/// A value in one word: a condition as 0 or 1, a decimal in billionths, an offset as two halves.
pub(super) fn encode(value: &Value) -> Result<i64, Trap> {
    match value {
        Value::Whole(number) => Ok(*number),
        Value::Decimal(number) => i64::try_from(number.0).map_err(|_| Trap::Unsure),
        Value::Condition(holds) => Ok((*holds).into()),
        Value::Offset(offset) => encode_offset(Some(*offset)),
        Value::List(_) => Err(Trap::Unsure),
    }
}

#[inline]
pub(super) fn encode_offset(offset: Option<Offset>) -> Result<i64, Trap> {
    let halves = offset.and_then(|offset| i32::try_from(offset.dy).ok().zip(i32::try_from(offset.dx).ok()));
    halves.map(|(dy, dx)| i64::from(dy) << 32 | i64::from(dx as u32)).ok_or(Trap::Unsure)
}

#[inline]
pub(super) fn decode_offset(word: i64) -> Offset {
    Offset { dy: word >> 32, dx: (word as i32).into() }
}

pub(crate) struct Machine<'a> {
    pub problem: &'a Problem<'a>,
    /// The agent's cell, or while another is being asked about, that one.
    pub cell: Cell,
    pub heading: Direction,
    pub vars: Vec<i64>,
    pub(super) locals: Vec<i64>,
    /// A param's value, or its items.
    pub(super) params: Vec<Vec<i64>>,
    /// Lists under evaluation, and the `for` values still to try.
    pub(super) stack: Vec<i64>,
    /// In billionths.
    pub(super) paid: i64,
    /// A bit for each of the board's indexes: the layers first, then `visited`, then what never changes.
    planes: Vec<u64>,
    as_given: Vec<u64>,
    /// Where each class's plane begins. One more entry is for the plane of all cells.
    plane_at: Vec<usize>,
    pub plane_words: usize,
    layer_words: usize,
    tracks_visits: bool,
    before: Agent,
    /// The words that this action has changed, each once, with what they were.
    undo: Vec<(usize, u64)>,
    is_saved: Vec<bool>,
    /// Watches the rounds of this action's loops.
    pub(super) rounds: CycleFinder<Vec<i64>>,
}

impl<'a> Machine<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Self, Abort> {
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
        order.push(classes);
        problem.budget.hold(8 * (order.len() * plane_words + changing))?;

        let mut planes = Vec::new();
        let mut plane_at = vec![0; classes + 1];
        let mut bits = Bits::default();
        for class in order {
            plane_at[class] = planes.len();
            if let Some(cells) = board.placed(class) {
                bits.reset(board.index_count());
                cells.iter().for_each(|&cell| bits.set(board.index(cell), true));
            } else {
                let kinds = board.legend.kinds_where(|kind| class == classes || board.legend.has(kind, class));
                board.select(&kinds, &mut bits);
            }
            planes.extend_from_slice(&bits.words[..plane_words]);
        }
        let items = |param: &Value| {
            if let Value::List(items) = param { items.iter().map(encode).collect() } else { Ok(vec![encode(param)?]) }
        };
        let before = Agent { cell: Cell::default(), heading: Direction::NORTH, vars: setting.start_vars() };
        Ok(Self {
            problem,
            cell: before.cell,
            heading: before.heading,
            vars: before.vars.clone(),
            locals: Vec::new(),
            params: setting.params.iter().map(items).collect::<Result<_, Trap>>()?,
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
            is_saved: vec![false; changing],
            rounds: CycleFinder::default(),
        })
    }

    pub fn start(&mut self, pose: Pose) {
        self.planes[..self.as_given.len()].copy_from_slice(&self.as_given);
        self.heading = pose.heading.unwrap_or_default();
        self.vars = self.problem.setting.start_vars();
        self.arrive(pose.cell);
    }

    pub fn layers(&self) -> &[u64] {
        &self.planes[..self.layer_words]
    }

    pub fn layers_mut(&mut self) -> &mut [u64] {
        &mut self.planes[..self.layer_words]
    }

    pub(super) fn cost(&self) -> Decimal {
        Decimal(self.paid.into())
    }

    /// One word of a class's plane; `None` is the class of all cells.
    #[inline]
    pub(super) fn word(&self, class: Option<ClassId>, word: usize) -> u64 {
        self.planes[self.plane_at[class.unwrap_or(self.plane_at.len() - 1)] + word]
    }

    #[inline]
    pub(super) fn has(&self, class: ClassId, cell: Cell) -> bool {
        let index = self.problem.board.index(cell);
        self.word(Some(class), index / 64) >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        let index = self.problem.board.index(cell);
        let word = self.plane_at[class] + index / 64;
        if !std::mem::replace(&mut self.is_saved[word], true) {
            self.undo.push((word, self.planes[word]));
        }
        self.planes[word] = self.planes[word] & !(1 << (index % 64)) | u64::from(member) << (index % 64);
    }

    #[inline]
    pub(super) fn arrive(&mut self, cell: Cell) {
        self.cell = cell;
        if self.tracks_visits {
            self.put(VISITED, cell, true);
        }
    }

    /// The cell at an encoded offset; `None` outside the room.
    #[inline]
    pub(super) fn cell_at(&self, offset: i64) -> Option<Cell> {
        self.problem.board.size.cell_at(self.cell, decode_offset(offset), self.problem.rule.wrap)
    }

    #[inline]
    pub(super) fn spend(&self, work: u64) -> Result<(), Trap> {
        self.problem.budget.spend(work).map_err(Trap::Limit)
    }

    /// Makes the present state the one that [`Machine::roll_back`] returns to.
    pub(super) fn commit(&mut self) {
        self.before.cell = self.cell;
        self.before.heading = self.heading;
        self.paid = 0;
        self.before.vars.iter_mut().zip(&self.vars).for_each(|(before, now)| *before = *now);
        while let Some((word, _)) = self.undo.pop() {
            self.is_saved[word] = false;
        }
    }

    #[inline]
    pub(super) fn roll_back(&mut self) {
        self.cell = self.before.cell;
        self.heading = self.before.heading;
        self.paid = 0;
        self.vars.iter_mut().zip(&self.before.vars).for_each(|(now, before)| *now = *before);
        while let Some((word, was)) = self.undo.pop() {
            self.planes[word] = was;
            self.is_saved[word] = false;
        }
    }

    pub fn same_state(&self, other: &Self) -> bool {
        (self.cell, self.heading) == (other.cell, other.heading)
            && self.vars.iter().eq(&other.vars)
            && self.layers() == other.layers()
    }

    pub fn visited_count(&self) -> u64 {
        (0..self.plane_words).map(|word| u64::from(self.word(Some(VISITED), word).count_ones())).sum()
    }

    /// Its layers are filled only if a report will read them.
    pub fn as_reference_state(&self) -> State {
        let (rule, size) = (self.problem.rule, self.problem.board.size);
        let layer = |&class: &ClassId| Rc::new(Bits::from_fn(size.area(), |index| self.has(class, size.cell(index))));
        let layers = rule.layers.iter().filter(|_| !rule.reports.is_empty()).map(layer).collect();
        State { agent: Agent { cell: self.cell, heading: self.heading, vars: self.vars.clone() }, layers }
    }
}
