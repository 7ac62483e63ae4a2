//! The layered kernel's search, which expands one level at a time.

use super::labels::{History, LabelledStates};
use super::moves::{FlatControl, MAX_MOVES, StaticMasks, flatten};
use super::states::{SplitState, States};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, ones};
use crate::base::outcome::{Limit, Outcome};
use crate::engine::compile::table::{LabelId, MoveTable};
use crate::engine::kernel::general::General;
use crate::engine::kernel::modes::{self, KernelResult};
use crate::engine::program::Machine;
use crate::engine::search::dijkstra::{MIN_BYTES_PER_STATE, PathLength};
use crate::engine::search::{Levels, StateId, StateSet};
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::VISITED;
use crate::language::semantics::Problem;

const MAX_COSTS: usize = 64;

/// The layered kernel, prepared for one move table.
pub(in crate::engine::kernel) struct Layered {
    /// The distinct costs of the moves, in increasing order.
    costs: Vec<Decimal>,
}

/// Returns the bytes that the kernel needs before it has visited any state.
pub(in crate::engine::kernel) fn footprint(problem: &Problem, table: &MoveTable) -> usize {
    size_of::<u64>() * problem.board.index_count() * table.controls.len()
}

impl Layered {
    pub fn prepare(table: &MoveTable) -> Result<Self, &'static str> {
        let costs = table.costs();
        if table.has_loops() {
            return Err("it has a `while`");
        }
        if table.controls.iter().any(|control| control.moves.len() > MAX_MOVES) {
            return Err("a state has more than 63 moves");
        }
        if table.moves().any(|step| step.stop.is_some()) {
            return Err("it has a `stop goal`");
        }
        if costs.len() > MAX_COSTS {
            return Err("it has many different costs");
        }
        Ok(Self { costs })
    }

    /// Searches a room. `machine` evaluates `until`, which may count cells and so is not in the table.
    pub fn run(&self, problem: &Problem, table: &MoveTable, machine: &mut Machine) -> Result<KernelResult, Abort> {
        let mut search = LayeredSearch::new(problem, table, machine, &self.costs);
        let moves = flatten(problem, table, search.states.plane_words);
        let mut static_masks = StaticMasks::new(problem, table);
        let found = search.until_found(&moves, &mut static_masks);
        let expanded = search.expanded;
        let answer = found.and_then(|found| match found {
            Some(distance) => search.answer(distance, &moves, static_masks),
            None => Ok(Answer::unreachable().into()),
        });
        match answer {
            // The general kernel needs less memory if most moves write, so it gets a turn. The limit is final only if
            // that kernel could not even hold the states expanded so far.
            Err(Abort::Limit(Limit::Memory)) if problem.budget.hold(expanded * MIN_BYTES_PER_STATE).is_ok() => {
                Err(Abort::Declined("its states for this room do not fit in memory"))
            }
            // The state whose `until` exceeded the work limit may lie beyond the answer.
            Err(Abort::Limit(Limit::Work)) => Err(Abort::Declined("a state is too much work")),
            answer => answer,
        }
    }
}

/// The way in which a state was first reached.
#[derive(Clone, Copy)]
enum Parent {
    /// The state is the start with this index.
    Start(u32),
    /// The state was reached by a move. `from` is the parent's index in order of discovery.
    Move { from: u32, label: LabelId },
}

struct LayeredSearch<'a> {
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    costs: &'a [Decimal],
    machine: &'a mut Machine,
    states: States,
    starts: Vec<SplitState>,
    /// Whether all moves cost the same. If so, the first path to a state is a best one, and the state is marked in
    /// `stood` on discovery. Otherwise it is marked when its level is popped.
    has_one_cost: bool,
    until_reads_cell: bool,
    /// The sorted configurations in which `until` holds. It is used only if `until` ignores the agent's cell.
    ends: Vec<StateId>,
    levels: Levels<SplitState>,
    /// The successors of the current level, grouped by the rank of the move's cost.
    next: Vec<Vec<SplitState>>,
    /// The number of states expanded so far.
    expanded: usize,
    /// The parent of each state, in order of discovery. It is kept if there is one cost and only the first path is
    /// wanted.
    parents: Option<Vec<Parent>>,
    /// The index of the first goal state, in order of discovery.
    first_answer: usize,
    /// The record of every level. It is kept if paths are needed and parent pointers are not enough.
    history: Option<History>,
    /// The bytes in use outside `states`, as measured at the start of this level.
    other_bytes: usize,
}

impl<'a> LayeredSearch<'a> {
    fn new(problem: &'a Problem<'a>, table: &'a MoveTable, machine: &'a mut Machine, costs: &'a [Decimal]) -> Self {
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
            parents: (is_plain && problem.wanted.path).then(Vec::new),
            first_answer: 0,
            history: (!is_plain && modes::needs_paths(problem)).then(History::default),
            other_bytes: footprint(problem, table),
        }
    }

    /// Runs the search, and returns the distance of the nearest goal if there is one.
    fn until_found(
        &mut self,
        moves: &[FlatControl],
        static_masks: &mut StaticMasks,
    ) -> Result<Option<PathLength>, Abort> {
        self.visit_starts()?;
        while let Some((distance, mut level)) = self.levels.pop() {
            self.settle(&mut level, distance)?;
            if self.has_answer(&level)? {
                return Ok(Some(distance));
            }
            if self.has_one_cost {
                for &state in &level {
                    self.expand::<true>(state, moves, static_masks)?;
                }
            } else {
                for &state in &level {
                    self.expand::<false>(state, moves, static_masks)?;
                }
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
            let state = SplitState { configuration: self.number_changed()?, agent: board.index(pose.cell) as u32 };
            self.starts.push(state);
            if self.has_one_cost {
                self.visit::<true>(state, 0, Parent::Start(start));
            } else {
                self.visit::<false>(state, 0, Parent::Start(start));
            }
        }
        self.levels.add(PathLength::ZERO, &mut self.next[0]);
        Ok(())
    }

    /// Removes duplicates and already visited states from a level, records it, and checks the memory limit.
    fn settle(&mut self, level: &mut Vec<SplitState>, distance: PathLength) -> Result<(), Limit> {
        if !self.has_one_cost {
            let mut kept = 0;
            for at in 0..level.len() {
                let (word, bit) = self.states.locate(level[at]);
                // This avoids a branch, which would be unpredictable.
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
            + self.parents.as_ref().map_or(0, |parents| size_of::<Parent>() * parents.capacity())
            + self.history.as_ref().map_or(0, |history| history.bytes() + size_of_val(&self.states.stood[..]) / 2)
            + self.levels.bytes()
            + 3 * size_of_val(&level[..]);
        self.problem.budget.hold(self.states.bytes() + self.other_bytes)
    }

    /// Returns whether `until` holds in any state of the level, and records those states.
    fn has_answer(&mut self, level: &[SplitState]) -> Result<bool, Abort> {
        if !self.until_reads_cell && self.ends.is_empty() {
            return Ok(false);
        }
        let mut first = None;
        for (place, &state) in level.iter().enumerate() {
            let holds = if self.until_reads_cell {
                self.until(state)?
            } else {
                self.ends.binary_search(&state.configuration).is_ok()
            };
            if holds {
                first.get_or_insert(self.expanded + place);
                if let Some(history) = &mut self.history {
                    history.answers.push(state);
                }
            }
        }
        self.first_answer = first.unwrap_or(0);
        Ok(first.is_some())
    }

    #[inline(always)]
    fn expand<const HAS_ONE_COST: bool>(
        &mut self,
        state: SplitState,
        moves: &[FlatControl],
        static_masks: &mut StaticMasks,
    ) -> Result<(), Abort> {
        self.problem.budget.tick(1)?;
        let agent = state.agent as usize;
        let configuration = self.states.configurations.get(state.configuration);
        let control = States::control(configuration);
        let flat = &moves[control.index()];
        for step in ones(static_masks.legal(flat, control, configuration, agent)).map(|place| &flat.moves[place]) {
            let configuration = if step.only_moves(control) {
                state.configuration
            } else {
                self.states.change(state, step);
                self.number_changed()?
            };
            let to = SplitState { configuration, agent: agent.wrapping_add_signed(step.by) as u32 };
            let parent = Parent::Move { from: self.expanded as u32, label: step.of_table.label };
            self.visit::<HAS_ONE_COST>(to, step.cost_rank, parent);
        }
        self.expanded += 1;
        Ok(())
    }

    /// Returns the number of the configuration in `changed`, adding the configuration if it is new.
    fn number_changed(&mut self) -> Result<StateId, Abort> {
        let States { configurations, stood, plane_words, changed } = &mut self.states;
        let known = configurations.len();
        let configuration =
            configurations.insert(changed, &self.problem.budget, size_of_val(&stood[..]) + self.other_bytes)?;
        if configuration.index() == known {
            stood.extend(std::iter::repeat_n(0, *plane_words));
            if !self.until_reads_cell && self.until(SplitState { configuration, agent: 0 })? {
                self.ends.push(configuration);
            }
        }
        Ok(configuration)
    }

    #[inline(always)]
    fn visit<const HAS_ONE_COST: bool>(&mut self, state: SplitState, cost_rank: usize, parent: Parent) {
        let (word, bit) = self.states.locate(state);
        let is_new = self.states.stood[word] & bit == 0;
        // The state is pushed and then conditionally removed, because a branch here would be unpredictable.
        let next = &mut self.next[if HAS_ONE_COST { 0 } else { cost_rank }];
        next.push(state);
        next.truncate(next.len() - usize::from(!is_new));
        if HAS_ONE_COST {
            self.states.stood[word] |= bit;
            if let Some(parents) = &mut self.parents
                && is_new
            {
                parents.push(parent);
            }
        }
    }

    fn until(&mut self, state: SplitState) -> Result<bool, Abort> {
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
        distance: PathLength,
        moves: &'a [FlatControl<'a>],
        static_masks: StaticMasks<'a>,
    ) -> Result<KernelResult, Abort> {
        if let Some(history) = self.history {
            let mut labels = LabelledStates::new(self.problem, self.states, history, moves, static_masks);
            let starts: Vec<_> = self.starts.iter().map(|&start| labels.id_of_visited(start)).collect();
            let found = modes::best_paths(self.problem, &mut labels, &starts, distance)?;
            return found.answer(self.problem, General::new(self.problem, self.machine));
        }
        let answer = Answer::after(Outcome::Goal, distance.steps(), distance.cost());
        let Some(parents) = self.parents else { return Ok(answer.into()) };
        let (mut labels, mut at) = (Vec::new(), self.first_answer);
        let start = loop {
            match parents[at] {
                Parent::Start(start) => break start as usize,
                Parent::Move { from, label } => {
                    labels.push(self.table.label(label));
                    at = from as usize;
                }
            }
        };
        labels.reverse();
        Ok(Answer { from: Some(self.problem.board.starts[start]), path: Some(labels.join(" ")), ..answer }.into())
    }
}
