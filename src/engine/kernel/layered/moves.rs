//! A table's moves, laid out for one room whose layers are strings of bits.
//!
//! Which moves of a control state apply is a word, with a bit for each. The tests on what never changes give that word
//! once for each cell. Each cell of a layer that some move tests then strikes out the moves that wanted it otherwise.

use crate::base::grid::Offset;
use crate::engine::compile::table::{Control, ControlId, Move, Table, Test, Wants};
use crate::language::rule::tiles::ClassId;
use crate::language::semantics::Problem;

/// The top bit of a cell's word says that it has been worked out.
pub(super) const MAX_MOVES: usize = 63;
const KNOWN: u64 = 1 << MAX_MOVES;

/// From the agent's index on the board to that of a cell of a layer, in the layers' bits.
type LayerOffset = isize;

pub(super) struct FlatMove<'t> {
    pub of_table: &'t Move,
    /// The place of its cost among the table's different costs.
    pub cost_rank: usize,
    /// What it adds to the agent's index.
    pub by: isize,
    pub next: ControlId,
    writes: Vec<(LayerOffset, bool)>,
}

impl FlatMove<'_> {
    /// Whether it leaves the configuration as it is, when taken in `control`.
    #[inline(always)]
    pub fn only_moves(&self, control: ControlId) -> bool {
        self.writes.is_empty() && self.next == control
    }

    #[inline(always)]
    pub fn write(&self, layers: &mut [u64], agent: usize) {
        for &(offset, member) in &self.writes {
            let bit = agent.wrapping_add_signed(offset);
            let word = &mut layers[bit / 64];
            *word = *word & !(1 << (bit % 64)) | u64::from(member) << (bit % 64);
        }
    }
}

pub(super) struct FlatControl<'t> {
    pub moves: Vec<FlatMove<'t>>,
    /// Each tested cell, with the moves that are left if it is out of its class, and if it is in.
    tested: Vec<(LayerOffset, [u64; 2])>,
}

/// For each control state. `plane_words` is the size of one layer.
pub(super) fn flatten<'t>(problem: &Problem, table: &'t Table, plane_words: usize) -> Vec<FlatControl<'t>> {
    let (rule, costs) = (problem.rule, table.costs());
    let along = |by: Offset| by.dy as isize * problem.board.stride as isize + by.dx as isize;
    let in_layer = |class: ClassId, at: Offset| {
        let layer = rule.layer(class)?;
        Some((layer * plane_words * 64) as isize + along(at))
    };
    let flat_move = |step: &'t Move| FlatMove {
        of_table: step,
        cost_rank: costs.partition_point(|&cost| cost < step.cost),
        by: along(step.by),
        next: step.next,
        writes: step.writes.iter().filter_map(|write| Some((in_layer(write.class, write.at)?, write.member))).collect(),
    };
    let flat_control = |control: &'t Control| {
        let mut tested: Vec<(LayerOffset, [u64; 2])> = Vec::new();
        for (place, test) in
            control.moves.iter().enumerate().flat_map(|(place, step)| step.guard.iter().map(move |test| (place, test)))
        {
            let Wants::Class(class, member) = test.wants else { continue };
            let Some(offset) = in_layer(class, test.at) else { continue };
            let known = tested.iter().position(|(known, _)| *known == offset).unwrap_or_else(|| {
                tested.push((offset, [u64::MAX; 2]));
                tested.len() - 1
            });
            tested[known].1[usize::from(!member)] &= !(1 << place);
        }
        FlatControl { moves: control.moves.iter().map(flat_move).collect(), tested }
    };
    table.controls.iter().map(flat_control).collect()
}

/// For each cell and control state, the moves whose tests on what never changes hold. Filled in as cells are met.
pub(super) struct Possible<'a> {
    problem: &'a Problem<'a>,
    table: &'a Table,
    masks: Vec<u64>,
    cells: usize,
}

impl<'a> Possible<'a> {
    pub fn new(problem: &'a Problem<'a>, table: &'a Table) -> Self {
        let cells = problem.board.index_count();
        Self { problem, table, masks: vec![0; cells * table.controls.len()], cells }
    }

    /// A bit for each move of `control` that applies.
    #[inline(always)]
    pub fn legal(&mut self, flat: &FlatControl, control: ControlId, layers: &[u64], agent: usize) -> u64 {
        let at = control.index() * self.cells + agent;
        if self.masks[at] == 0 {
            self.masks[at] = KNOWN | self.pass_fixed_tests(control, agent);
        }
        flat.tested.iter().fold(self.masks[at] & !KNOWN, |legal, &(offset, left)| {
            // For a cell outside the room any bit will do, since a fixed test has ruled out the moves that test it.
            let bit = agent.wrapping_add_signed(offset);
            legal & left[(layers[(bit / 64).min(layers.len() - 1)] >> (bit % 64) & 1) as usize]
        })
    }

    #[inline(never)]
    fn pass_fixed_tests(&self, control: ControlId, agent: usize) -> u64 {
        let Problem { rule, board, .. } = self.problem;
        let cell = board.cell(agent);
        let holds = |test: &Test| match test.wants {
            Wants::Kinds(set) => self.table.set(set).kinds.get(board.kind(cell.plus(test.at)) as usize),
            Wants::Class(class, member) => {
                rule.layer(class).is_some() || board.has(class, cell.plus(test.at)) == member
            }
        };
        let moves = self.table.control(control).moves.iter().enumerate();
        moves.fold(0, |mask, (place, step)| mask | u64::from(step.guard.iter().all(holds)) << place)
    }
}
