//! The search, a level at a time.

use super::labels::{History, Labels};
use super::moves::{FlatControl, MAX_MOVES, Possible, flatten};
use super::states::{State, States};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, ones};
use crate::base::outcome::Limit;
use crate::base::outcome::Outcome;
use crate::engine::compile::table::{LabelId, Table};
use crate::engine::kernel::general::General;
use crate::engine::kernel::modes::{self, Finding};
use crate::engine::program::Machine;
use crate::engine::search::dijkstra::{Distance, LEAST_BYTES_A_STATE};
use crate::engine::search::{Levels, StateId, StateSet};
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::VISITED;
use crate::language::semantics::Problem;

const MAX_COSTS: usize = 64;

/// The kernel, prepared.
pub(in crate::engine::kernel) struct Layered {
    /// The different costs of its moves, the least first.
    costs: Vec<Decimal>,
}

/// The bytes that it needs before it has met a state.
pub(in crate::engine::kernel) fn footprint(problem: &Problem, table: &Table) -> usize {
    size_of::<u64>() * problem.board.index_count() * table.controls.len()
}

impl Layered {
    pub fn prepare(table: &Table) -> Result<Self, &'static str> {
        let costs = table.costs();
        match () {
            _ if table.has_loops() => Err("it has a `while`"),
            _ if table.controls.iter().any(|control| control.moves.len() > MAX_MOVES) => {
                Err("a state has more than 63 moves")
            }
            _ if table.moves().any(|step| step.stop.is_some()) => Err("it has a `stop goal`"),
            _ if costs.len() > MAX_COSTS => Err("it has many different costs"),
            _ => Ok(Self { costs }),
        }
    }

    /// `machine` evaluates `until`, which may count cells and so is not in the table.
    pub fn run(&self, problem: &Problem, table: &Table, machine: &mut Machine) -> Result<Finding, Abort> {
        let mut search = Search::new(problem, table, machine, &self.costs);
        let moves = flatten(problem, table, search.states.plane_words);
        let mut possible = Possible::new(problem, table);
        let found = search.until_found(&moves, &mut possible);
        let expanded = search.expanded;
        let answer = found.and_then(|found| match found {
            Some(distance) => search.answer(distance, &moves, possible),
            None => Ok(Answer::unreachable().into()),
        });
        match answer {
            // Where most moves write, the general kernel needs less. If it could not even hold the states expanded so far,
            // the limit is final.
            Err(Abort::Limit(Limit::Memory)) if problem.budget.hold(expanded * LEAST_BYTES_A_STATE).is_ok() => {
                Err(Abort::Declined("its states for this room do not fit in memory"))
            }
            // The state whose `until` was too much work may lie beyond the answer.
            Err(Abort::Limit(Limit::Work)) => Err(Abort::Declined("a state is too much work")),
            answer => answer,
        }
    }
}

/// How a state was first met.
#[derive(Clone, Copy)]
enum Arrival {
    /// Its place among the starts.
    Start(u32),
    /// `from` is a place in the order in which states were met.
    Move { from: u32, label: LabelId },
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    table: &'a Table,
    costs: &'a [Decimal],
    machine: &'a mut Machine,
    states: States,
    starts: Vec<State>,
    /// With one cost, the first way to a state is a best one, so it is noted in `stood` at once. Otherwise that waits
    /// for its level.
    has_one_cost: bool,
    until_reads_cell: bool,
    /// If it does not: the configurations in which it holds, in order.
    ends: Vec<StateId>,
    levels: Levels<State>,
    /// For each cost, where its moves lead from the present level.
    next: Vec<Vec<State>>,
    /// How many states have been expanded.
    expanded: usize,
    /// If just the first path is wanted, with one cost: for each state in the order met, how it was.
    arrivals: Option<Vec<Arrival>>,
    /// The first answer's place in that order.
    first_answer: usize,
    /// If paths are wanted otherwise.
    history: Option<History>,
    /// What is held beside the states, as of this level.
    other_bytes: usize,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, table: &'a Table, machine: &'a mut Machine, costs: &'a [Decimal]) -> Self {
        let plane_words = problem.board.index_count().div_ceil(64);
        let configurations = StateSet::new(problem.rule.layers.len() * plane_words + 1);
        let has_one_cost = costs.len() <= 1;
        let is_plain = has_one_cost && !modes::needs_all_paths(problem) && problem.rule.reports.is_empty();
        Self {
            problem,
            table,
            costs,
            states: States { configurations, stood: Vec::new(), plane_words, changed: Vec::new() },
            machine,
            starts: Vec::new(),
            has_one_cost,
            until_reads_cell: problem.rule.until.uses.intersects(Uses::CELL | Uses::AGENT),
            ends: Vec::new(),
            levels: Levels::default(),
            next: vec![Vec::new(); costs.len().max(1)],
            expanded: 0,
            arrivals: (is_plain && problem.wanted.path).then(Vec::new),
            first_answer: 0,
            history: (!is_plain && modes::needs_paths(problem)).then(History::default),
            other_bytes: footprint(problem, table),
        }
    }

    /// The distance of the nearest answer, if there is one.
    fn until_found(&mut self, moves: &[FlatControl], possible: &mut Possible) -> Result<Option<Distance>, Abort> {
        self.visit_starts()?;
        while let Some((distance, mut level)) = self.levels.pop() {
            self.settle(&mut level, distance)?;
            if self.has_answer(&level)? {
                return Ok(Some(distance));
            }
            match self.has_one_cost {
                true => level.iter().try_for_each(|&state| self.expand::<true>(state, moves, possible))?,
                false => level.iter().try_for_each(|&state| self.expand::<false>(state, moves, possible))?,
            }
            self.levels.recycle(level);
            for (next, &cost) in self.next.iter_mut().zip(self.costs).filter(|(next, _)| !next.is_empty()) {
                self.levels.add(distance.plus(cost)?, next);
            }
        }
        Ok(None)
    }

    fn visit_starts(&mut self) -> Result<(), Abort> {
        let (Problem { board, rule, .. }, plane_words) = (self.problem, self.states.plane_words);
        let (mut layers, mut cells) = (Vec::new(), Bits::default());
        for &class in &rule.layers {
            board.select_class(class, &mut cells);
            layers.extend_from_slice(&cells.words[..plane_words]);
        }
        for (start, &pose) in (0..).zip(&board.starts) {
            self.problem.budget.tick(plane_words as u64)?;
            self.states.changed = [&layers[..], &[self.table.start_control(pose).index() as u64]].concat();
            if let Some(layer) = rule.layer(VISITED) {
                let index = board.index(pose.cell);
                self.states.changed[layer * plane_words + index / 64] |= 1 << (index % 64);
            }
            let state = State { configuration: self.number_changed()?, agent: board.index(pose.cell) as u32 };
            self.starts.push(state);
            match self.has_one_cost {
                true => self.visit::<true>(state, 0, Arrival::Start(start)),
                false => self.visit::<false>(state, 0, Arrival::Start(start)),
            }
        }
        self.levels.add(Distance::ZERO, &mut self.next[0]);
        Ok(())
    }

    /// Leaves only the states that no nearer level has, each once, and counts the memory.
    fn settle(&mut self, level: &mut Vec<State>, distance: Distance) -> Result<(), Limit> {
        if !self.has_one_cost {
            let mut kept = 0;
            for at in 0..level.len() {
                let (word, bit) = self.states.locate(level[at]);
                // No branch, since none could be predicted.
                level[kept] = level[at];
                kept += usize::from(self.states.stood[word] & bit == 0);
                self.states.stood[word] |= bit;
            }
            level.truncate(kept);
        }
        if let Some(history) = &mut self.history {
            history.states += level.len();
            history.levels.push((distance, level[..].into()));
        }
        i32::try_from(self.expanded + level.len()).map_err(|_| Limit::Memory)?;
        self.other_bytes = footprint(self.problem, self.table)
            + self.arrivals.as_ref().map_or(0, |arrivals| size_of::<Arrival>() * arrivals.capacity())
            + self.history.as_ref().map_or(0, |history| history.bytes() + size_of_val(&self.states.stood[..]) / 2)
            + self.levels.bytes()
            + 3 * size_of_val(&level[..]);
        self.problem.budget.hold(self.states.bytes() + self.other_bytes)
    }

    fn has_answer(&mut self, level: &[State]) -> Result<bool, Abort> {
        if !self.until_reads_cell && self.ends.is_empty() {
            return Ok(false);
        }
        let mut first = None;
        for (place, &state) in level.iter().enumerate() {
            let holds = match self.until_reads_cell {
                true => self.until(state)?,
                false => self.ends.binary_search(&state.configuration).is_ok(),
            };
            if holds {
                first.get_or_insert(self.expanded + place);
                self.history.iter_mut().for_each(|history| history.answers.push(state));
            }
        }
        self.first_answer = first.unwrap_or(0);
        Ok(first.is_some())
    }

    #[inline(always)]
    fn expand<const HAS_ONE_COST: bool>(
        &mut self,
        state: State,
        moves: &[FlatControl],
        possible: &mut Possible,
    ) -> Result<(), Abort> {
        self.problem.budget.tick(1)?;
        let agent = state.agent as usize;
        let configuration = self.states.configurations.get(state.configuration);
        let control = States::control(configuration);
        let flat = &moves[control.index()];
        for step in ones(possible.legal(flat, control, configuration, agent)).map(|place| &flat.moves[place]) {
            let configuration = if step.only_moves(control) {
                state.configuration
            } else {
                self.states.change(state, step);
                self.number_changed()?
            };
            let to = State { configuration, agent: agent.wrapping_add_signed(step.by) as u32 };
            let arrival = Arrival::Move { from: self.expanded as u32, label: step.of_table.label };
            self.visit::<HAS_ONE_COST>(to, step.cost_rank, arrival);
        }
        self.expanded += 1;
        Ok(())
    }

    /// The number of the configuration in `changed`.
    fn number_changed(&mut self) -> Result<StateId, Abort> {
        let States { configurations, stood, plane_words, changed } = &mut self.states;
        let known = configurations.len();
        let configuration =
            configurations.insert(changed, &self.problem.budget, size_of_val(&stood[..]) + self.other_bytes)?;
        if configuration.index() == known {
            stood.extend(std::iter::repeat_n(0, *plane_words));
            if !self.until_reads_cell && self.until(State { configuration, agent: 0 })? {
                self.ends.push(configuration);
            }
        }
        Ok(configuration)
    }

    #[inline(always)]
    fn visit<const HAS_ONE_COST: bool>(&mut self, state: State, cost_rank: usize, arrival: Arrival) {
        let (word, bit) = self.states.locate(state);
        let is_new = self.states.stood[word] & bit == 0;
        // Pushed and taken back, since a branch here is a coin toss.
        let next = &mut self.next[if HAS_ONE_COST { 0 } else { cost_rank }];
        next.push(state);
        next.truncate(next.len() - usize::from(!is_new));
        if HAS_ONE_COST {
            self.states.stood[word] |= bit;
            if let Some(arrivals) = &mut self.arrivals
                && is_new
            {
                arrivals.push(arrival);
            }
        }
    }

    fn until(&mut self, state: State) -> Result<bool, Abort> {
        let configuration = self.states.configurations.get(state.configuration);
        let control = &self.table.control(States::control(configuration)).state;
        let (board, (words, layout)) = (self.problem.board, self.machine.state_mut());
        for (layer, cells) in
            configuration.chunks_exact(self.states.plane_words).take(self.problem.rule.layers.len()).enumerate()
        {
            layout.set_layer(words, layer, cells, board.size, board.stride);
        }
        layout.set_agent(words, board.cell(state.agent as usize), control.heading, control.vars.iter().copied());
        self.machine.select_own();
        Ok(self.machine.until(self.problem)? != 0)
    }

    fn answer(
        self,
        distance: Distance,
        moves: &'a [FlatControl<'a>],
        possible: Possible<'a>,
    ) -> Result<Finding, Abort> {
        if let Some(history) = self.history {
            let mut labels = Labels::new(self.problem, self.states, history, moves, possible);
            let starts: Vec<_> = self.starts.iter().map(|&start| labels.id_of_met(start)).collect();
            let found = modes::best_paths(self.problem, &mut labels, &starts, distance)?;
            return found.answer(self.problem, General::new(self.problem, self.machine));
        }
        let answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
        let Some(arrivals) = self.arrivals else { return Ok(answer.into()) };
        let (mut labels, mut at) = (Vec::new(), self.first_answer);
        let start = loop {
            match arrivals[at] {
                Arrival::Start(start) => break start as usize,
                Arrival::Move { from, label } => {
                    labels.push(self.table.label(label));
                    at = from as usize;
                }
            }
        };
        labels.reverse();
        Ok(Answer { from: Some(self.problem.board.starts[start]), path: Some(labels.join(" ")), ..answer }.into())
    }
}
