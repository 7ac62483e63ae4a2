//! A table's moves, laid out for one room whose layers are strings of bits. The layered kernel searches and walks by them.

use crate::compile::table::{ControlId, Move, Table, Test, Wants};
use crate::grid::{Offset, ones};
use crate::rule::tiles::{ClassId, VISITED};
use crate::semantics::Problem;

/// A control state's moves are the bits of one word. The top bit says that the word has been worked out.
pub(super) const MOST_MOVES: usize = 63;
const KNOWN: u64 = 1 << MOST_MOVES;

/// A cell of a layer, and whether it is in the class. The move's fixed tests have found it inside the room.
#[derive(Clone, Copy)]
pub(super) struct LayerBit {
    /// From the agent's index on the board to the bit's in a configuration.
    from_agent: isize,
    member: bool,
}

impl LayerBit {
    #[inline]
    fn holds(self, configuration: &[u64], agent: usize) -> bool {
        let bit = agent.wrapping_add_signed(self.from_agent);
        (configuration[bit / 64] >> (bit % 64) & 1 == 1) == self.member
    }

    #[inline]
    pub fn write(self, configuration: &mut [u64], agent: usize) {
        let bit = agent.wrapping_add_signed(self.from_agent);
        let word = &mut configuration[bit / 64];
        *word = *word & !(1 << (bit % 64)) | u64::from(self.member) << (bit % 64);
    }
}

pub(super) struct FlatMove<'t> {
    pub of_table: &'t Move,
    /// The place of its cost among the table's different costs.
    pub cost_rank: usize,
    /// What it adds to the agent's index.
    pub by: isize,
    pub next: ControlId,
    tests: Vec<LayerBit>,
    pub writes: Vec<LayerBit>,
}

/// For each control state, its moves. `plane_words` is the size of one layer.
pub(super) fn flatten<'t>(problem: &Problem, table: &'t Table, plane_words: usize) -> Vec<Vec<FlatMove<'t>>> {
    let (rule, costs) = (problem.rule, table.costs());
    let along = |by: Offset| by.dy as isize * problem.board.stride as isize + by.dx as isize;
    let bit = |class: ClassId, at: Offset, member: bool| {
        // A walk keeps `visited` after the layers, if it is not one of them.
        let layer_start = rule.layer(class).or((class == VISITED).then_some(rule.layers.len()))? * plane_words * 64;
        Some(LayerBit { from_agent: layer_start as isize + along(at), member })
    };
    let on_layer = |test: &Test| match test.wants {
        Wants::Class(class, member) => bit(class, test.at, member),
        Wants::Kinds(_) => None,
    };
    let flat = |step: &'t Move| FlatMove {
        of_table: step,
        cost_rank: costs.partition_point(|&cost| cost < step.cost),
        by: along(step.by),
        next: step.next,
        tests: step.guard.iter().filter_map(on_layer).collect(),
        writes: step.writes.iter().filter_map(|write| bit(write.class, write.at, write.member)).collect(),
    };
    table.controls.iter().map(|control| control.moves.iter().map(flat).collect()).collect()
}

/// For each control state and cell, the moves whose tests on what never changes hold. Filled in as cells are met.
/// Near the edge of a room that wraps, the table does not hold, and there are none.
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

    /// A bit for each of `moves`, those of `control`, that applies.
    #[inline]
    pub fn legal(&mut self, moves: &[FlatMove], control: ControlId, configuration: &[u64], agent: usize) -> u64 {
        let at = control.index() * self.cells + agent;
        if self.masks[at] == 0 {
            self.masks[at] = KNOWN | self.pass_fixed_tests(control, agent);
        }
        let mut legal = self.masks[at] & !KNOWN;
        for place in ones(legal) {
            // Every test is made, since whether one fails is a coin toss.
            let fails = moves[place].tests.iter().fold(false, |fails, test| fails | !test.holds(configuration, agent));
            legal &= !(u64::from(fails) << place);
        }
        legal
    }

    fn pass_fixed_tests(&self, control: ControlId, agent: usize) -> u64 {
        let Problem { rule, board, .. } = self.problem;
        let cell = board.cell(agent);
        let radius = self.table.radius as i64;
        let is_inside = |by: i64| board.size.contains(cell.plus(Offset { dy: by, dx: by }));
        if rule.wrap && !(is_inside(-radius) && is_inside(radius)) {
            return 0;
        }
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
