//! The search, a level at a time.

use super::moves::{FlatMove, MOST_MOVES, Possible, flatten};
use crate::budget::Abort;
use crate::compile::program::{Machine, Program};
use crate::compile::table::{ControlId, LabelId, Table};
use crate::decimal::Decimal;
use crate::grid::ones;
use crate::kernel::answer::Answer;
use crate::outcome::{Limit, Outcome};
use crate::rule::expr::Uses;
use crate::search::dijkstra::LEAST_BYTES_A_STATE;
use crate::search::{StateId, StateSet};
use crate::semantics::Problem;

/// The kernel, prepared.
pub(in crate::kernel) struct Layered {
    /// Of every move.
    cost: Decimal,
}

/// The bytes that it needs before it has met a state.
pub(in crate::kernel) fn footprint(problem: &Problem, table: &Table) -> usize {
    size_of::<u64>() * problem.board.index_count() * table.controls.len()
}

impl Layered {
    pub fn prepare(table: &Table) -> Result<Self, &'static str> {
        let cost = table.breadth_first_cost()?;
        if table.controls.iter().any(|control| control.moves.len() > MOST_MOVES) {
            return Err("a state has more than 63 moves");
        }
        Ok(Self { cost })
    }

    /// `program` evaluates `until`, which may count cells and so is not in the table.
    pub fn run(&self, problem: &Problem, table: &Table, program: &Program) -> Result<Answer, Abort> {
        let mut search = Search::new(problem, table, program)?;
        let steps = match search.until_found() {
            Ok(Some(steps)) => steps,
            Ok(None) => return Ok(Answer::unreachable()),
            // Where most moves write, the general kernel needs less. If it could not even hold the states expanded so far,
            // the limit is final.
            Err(Abort::Limit(Limit::Memory)) if problem.budget.hold(search.expanded * LEAST_BYTES_A_STATE).is_ok() => {
                return Err(Abort::Declined("its states for this room do not fit in memory"));
            }
            Err(abort) => return Err(abort),
        };
        Ok(search.with_path(Answer::after(Outcome::Goal, steps, self.cost.times(steps))))
    }
}

#[derive(Clone, Copy)]
struct State {
    configuration: StateId,
    /// An index on the board.
    agent: u32,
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
    program: &'a Program,
    machine: Machine<'a>,
    until_reads_cell: bool,
    /// Each is the layers' words, then the control state.
    configurations: StateSet,
    /// For each configuration, a plane of the cells that the agent has stood on.
    stood: Vec<u64>,
    /// A configuration being made.
    changed: Vec<u64>,
    next_level: Vec<State>,
    /// How many states have been expanded, which is in the order met.
    expanded: usize,
    /// If a path is wanted: for each state in the order met, how it was.
    arrivals: Option<Vec<Arrival>>,
    /// Set at the first answer: to its place in that order, if a path is wanted.
    found: Option<usize>,
    /// What is held beside the configurations and their planes, as of this level.
    other_bytes: usize,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, table: &'a Table, program: &'a Program) -> Result<Self, Abort> {
        let machine = Machine::new(problem, program.slots)?;
        Ok(Self {
            problem,
            table,
            program,
            until_reads_cell: problem.rule.until.uses.intersects(Uses::CELL | Uses::AGENT),
            configurations: StateSet::new(machine.layers().len() + 1),
            machine,
            stood: Vec::new(),
            changed: Vec::new(),
            next_level: Vec::new(),
            expanded: 0,
            arrivals: problem.wanted.path.then(Vec::new),
            found: None,
            other_bytes: footprint(problem, table),
        })
    }

    /// The steps to the first answer, if there is one.
    fn until_found(&mut self) -> Result<Option<u64>, Abort> {
        let moves = flatten(self.problem, self.table, self.machine.plane_words);
        let mut possible = Possible::new(self.problem, self.table);
        self.visit_starts()?;
        let mut level = Vec::new();
        let mut steps = 0;
        while self.found.is_none() {
            std::mem::swap(&mut level, &mut self.next_level);
            self.next_level.clear();
            if level.is_empty() {
                return Ok(None);
            }
            self.count_memory(&level)?;
            for &state in &level {
                self.expand(state, &moves, &mut possible)?;
            }
            steps += 1;
        }
        Ok(Some(steps))
    }

    fn visit_starts(&mut self) -> Result<(), Abort> {
        let board = self.problem.board;
        for (start, &pose) in (0..).zip(&board.starts) {
            self.problem.budget.tick(self.machine.plane_words as u64)?;
            self.machine.start(pose);
            self.changed = [self.machine.layers(), &[self.table.start_control(pose).index() as u64]].concat();
            self.visit_changed(board.index(pose.cell), Arrival::Start(start))?;
        }
        Ok(())
    }

    fn count_memory(&mut self, level: &Vec<State>) -> Result<(), Limit> {
        let arrivals = self.arrivals.as_ref().map_or(0, Vec::capacity);
        u32::try_from(arrivals).map_err(|_| Limit::Memory)?;
        self.other_bytes = footprint(self.problem, self.table)
            + size_of::<Arrival>() * arrivals
            + 2 * size_of::<State>() * level.capacity();
        self.problem.budget.hold(self.configurations.bytes() + size_of_val(&self.stood[..]) + self.other_bytes)
    }

    #[inline(always)]
    fn expand(&mut self, state: State, moves: &[Vec<FlatMove>], possible: &mut Possible) -> Result<(), Abort> {
        self.problem.budget.tick(1)?;
        let agent = state.agent as usize;
        let configuration = self.configurations.get(state.configuration);
        let control_at = configuration.len() - 1;
        let control = ControlId::new(configuration[control_at] as usize);
        let moves = &moves[control.index()];
        for step in ones(possible.legal(moves, control, configuration, agent)).map(|place| &moves[place]) {
            let to = agent.wrapping_add_signed(step.by);
            let arrival = Arrival::Move { from: self.expanded as u32, label: step.label };
            if step.writes.is_empty() && step.next == control {
                self.visit(state.configuration, to, arrival)?;
            } else {
                self.changed.copy_from_slice(self.configurations.get(state.configuration));
                self.changed[control_at] = step.next.index() as u64;
                step.writes.iter().for_each(|bit| bit.write(&mut self.changed, agent));
                self.visit_changed(to, arrival)?;
            }
        }
        self.expanded += 1;
        Ok(())
    }

    /// Visits the state whose configuration is in `changed`.
    fn visit_changed(&mut self, agent: usize, arrival: Arrival) -> Result<(), Abort> {
        let known = self.configurations.len();
        let other_bytes = size_of_val(&self.stood[..]) + self.other_bytes;
        let configuration = self.configurations.insert(&self.changed, &self.problem.budget, other_bytes)?;
        if configuration.index() == known {
            self.stood.extend(std::iter::repeat_n(0, self.machine.plane_words));
            if !self.until_reads_cell {
                self.test_until(configuration, agent)?;
            }
        }
        self.visit(configuration, agent, arrival)
    }

    #[inline(always)]
    fn visit(&mut self, configuration: StateId, agent: usize, arrival: Arrival) -> Result<(), Abort> {
        let word = &mut self.stood[configuration.index() * self.machine.plane_words + agent / 64];
        let is_new = *word >> (agent % 64) & 1 == 0;
        *word |= 1 << (agent % 64);
        // Pushed and taken back, since a branch here is a coin toss.
        self.next_level.push(State { configuration, agent: agent as u32 });
        self.next_level.truncate(self.next_level.len() - usize::from(!is_new));
        if self.until_reads_cell && is_new {
            self.test_until(configuration, agent)?;
        }
        if let Some(arrivals) = &mut self.arrivals
            && is_new
        {
            arrivals.push(arrival);
        }
        Ok(())
    }

    /// For a new state, before its arrival is noted.
    fn test_until(&mut self, configuration: StateId, agent: usize) -> Result<(), Abort> {
        let (&control, layers) =
            self.configurations.get(configuration).split_last().expect("a configuration ends with its control state");
        let control = &self.table.control(ControlId::new(control as usize)).state;
        self.machine.layers_mut().copy_from_slice(layers);
        self.machine.vars.clone_from(&control.vars);
        self.machine.heading = control.heading;
        self.machine.cell = self.problem.board.cell(agent);
        if self.program.until(&mut self.machine)? {
            self.found.get_or_insert(self.arrivals.as_ref().map_or(0, Vec::len));
        }
        Ok(())
    }

    fn with_path(self, answer: Answer) -> Answer {
        let Some((arrivals, mut at)) = self.arrivals.zip(self.found) else { return answer };
        let mut labels = Vec::new();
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
        Answer { from: Some(self.problem.board.starts[start]), path: Some(labels.join(" ")), ..answer }
    }
}
