//! A table's moves, laid out for one room whose layers are strings of bits.
//!
//! The applicable moves of a control state are a bit mask. The tests on the static room give an initial mask, which is
//! computed once for each cell. Each layer cell that some move tests then clears the moves whose test it fails.

use crate::base::grid::Offset;
use crate::engine::compile::table::{Control, ControlId, Move, MoveTable, Requirement, Test};
use crate::language::rule::tiles::ClassId;
use crate::language::semantics::Problem;

/// The most moves that a control state may have. The remaining bit of a mask, `KNOWN`, marks it as computed.
pub(super) const MAX_MOVES: usize = 63;
const KNOWN: u64 = 1 << MAX_MOVES;

/// The distance from the agent's index on the board to a cell's bit in the concatenated layers.
type LayerOffset = isize;

pub(super) struct FlatMove<'t> {
    pub of_table: &'t Move,
    /// The rank of the move's cost among the table's distinct costs.
    pub cost_rank: usize,
    /// The amount that the move adds to the agent's index.
    pub by: isize,
    pub next: ControlId,
    writes: Vec<(LayerOffset, bool)>,
}

impl FlatMove<'_> {
    /// Returns whether the move, taken in `control`, leaves the configuration unchanged.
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
    /// Each tested layer cell, with the masks of the moves that survive if its bit is clear and if it is set.
    tested: Vec<(LayerOffset, [u64; 2])>,
}

/// Lays out the moves of each control state for a room. `plane_words` is the size of one layer.
pub(super) fn flatten<'t>(problem: &Problem, table: &'t MoveTable, plane_words: usize) -> Vec<FlatControl<'t>> {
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
        for (place, step) in control.moves.iter().enumerate() {
            for test in step.guard.iter() {
                let Requirement::Class(class, member) = test.wants else { continue };
                let Some(offset) = in_layer(class, test.at) else { continue };
                let known = tested.iter().position(|(known, _)| *known == offset).unwrap_or_else(|| {
                    tested.push((offset, [u64::MAX; 2]));
                    tested.len() - 1
                });
                tested[known].1[usize::from(!member)] &= !(1 << place);
            }
        }
        FlatControl { moves: control.moves.iter().map(flat_move).collect(), tested }
    };
    table.controls.iter().map(flat_control).collect()
}

/// A lazily filled cache of the moves whose static tests hold, for each cell and control state.
pub(super) struct StaticMasks<'a> {
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    masks: Vec<u64>,
    cells: usize,
}

impl<'a> StaticMasks<'a> {
    pub fn new(problem: &'a Problem<'a>, table: &'a MoveTable) -> Self {
        let cells = problem.board.index_count();
        Self { problem, table, masks: vec![0; cells * table.controls.len()], cells }
    }

    /// Returns a mask of the moves of `control` that apply.
    #[inline(always)]
    pub fn legal(&mut self, flat: &FlatControl, control: ControlId, layers: &[u64], agent: usize) -> u64 {
        let at = control.index() * self.cells + agent;
        if self.masks[at] == 0 {
            self.masks[at] = KNOWN | self.pass_static_tests(control, agent);
        }
        flat.tested.iter().fold(self.masks[at] & !KNOWN, |legal, &(offset, left)| {
            // A cell outside the room may read any bit, since a static test has ruled out the moves that test it.
            let bit = agent.wrapping_add_signed(offset);
            legal & left[(layers[(bit / 64).min(layers.len() - 1)] >> (bit % 64) & 1) as usize]
        })
    }

    #[inline(never)]
    fn pass_static_tests(&self, control: ControlId, agent: usize) -> u64 {
        let Problem { rule, board, .. } = self.problem;
        let cell = board.cell(agent);
        let holds = |test: &Test| match test.wants {
            Requirement::Kinds(set) => self.table.set(set).kinds.get(board.kind(cell.plus(test.at)) as usize),
            Requirement::Class(class, member) => {
                rule.layer(class).is_some() || board.has(class, cell.plus(test.at)) == member
            }
        };
        let moves = self.table.control(control).moves.iter().enumerate();
        moves.fold(0, |mask, (place, step)| mask | u64::from(step.guard.iter().all(holds)) << place)
    }
}
