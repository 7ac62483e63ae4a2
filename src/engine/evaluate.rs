//! The engine, with which one thread evaluates rooms under one rule. It does no I/O and starts no thread.

use std::sync::Arc;

use regex_lite::Regex;

use crate::base::answer::{Answer, StateCounts};
use crate::base::budget::{Abort, Limits};
use crate::base::caller::Caller;
use crate::base::column::Wanted;
use crate::base::room_error::RoomError;
use crate::engine::kernel::{self, CompiledRule, GraphQuery, KernelChoice, StateSpace};
use crate::engine::mdp::{Mdp, Solver};
use crate::engine::search::graph::{Extent, Graph};
use crate::language::room::GivenRoom;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{LoadedRoom, Problem};

/// The options that apply to every room of a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub wanted: Wanted,
    pub kernel: KernelChoice,
    pub limits: Limits,
    pub caller: Caller,
    pub plans: PlanOptions,
}

/// The options for reading and following a user's plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlanOptions {
    /// Whether an action that does not apply is a step that costs 1 and changes nothing.
    pub stays: bool,
    /// Whether a cell is given as column and row.
    pub xy: bool,
    /// A pattern that extracts the plan from the text of its field.
    pub extract: Option<Arc<Regex>>,
}

/// A shared compiled rule together with one thread's scratch memory. Creating an engine compiles nothing.
pub(crate) struct Engine {
    pub compiled: Arc<CompiledRule>,
    pub loaded: LoadedRoom,
    pub plans: PlanOptions,
    choice: KernelChoice,
    caller: Caller,
    scratch: kernel::Scratch,
}

impl Engine {
    pub fn new(compiled: Arc<CompiledRule>, Request { wanted, kernel, limits, caller, plans }: Request) -> Self {
        let loaded = LoadedRoom::new(compiled.palette.clone(), kernel == KernelChoice::Portable, limits, wanted);
        Self { compiled, loaded, plans, choice: kernel, caller, scratch: kernel::Scratch::default() }
    }

    pub fn rule(&self) -> &CheckedRule {
        &self.compiled.rule
    }

    /// Runs the room in the rule's mode.
    pub fn evaluate(&mut self, room: &GivenRoom) -> Answer {
        let one_start = self.rule().mode == Mode::Walk;
        let result = self.loaded.load(&self.compiled.rule, room, one_start).and_then(|()| self.run());
        result.unwrap_or_else(|abort| self.aborted(abort))
    }

    /// Loads a room with every cell laid out, as the reference interpreter needs it. `one_start` requires a single
    /// start, as following a plan does.
    pub fn load(&mut self, room: &GivenRoom, one_start: bool) -> Result<(), Abort> {
        self.loaded.load(&self.compiled.rule, room, one_start || self.compiled.rule.mode == Mode::Walk)?;
        self.loaded.make_dense()
    }

    /// Runs the loaded room in the rule's mode.
    pub fn run(&mut self) -> Result<Answer, Abort> {
        let wanted = self.loaded.wanted;
        let mut answer = if wanted.any_path && kernel::any::suits(self.rule()) {
            self.prepare_for_dense_work()?;
            kernel::any::run(&self.compiled, &self.problem(), self.choice)?
        } else {
            kernel::run(&self.compiled, &mut self.loaded, self.choice, &mut self.scratch)?
        };
        // Under a rule with chance, the kernel has already computed the value and the state counts.
        if !self.rule().has_value() || self.rule().has_chance {
            return Ok(answer);
        }
        if wanted.value {
            self.prepare_for_dense_work()?;
            let value =
                self.with_mdp(false, |mdp, _, _| Solver::for_starts(&mdp, &self.problem())?.value_at_starts())?;
            answer.extras.get_or_insert_default().value = value;
        }
        if wanted.state_counts && self.rule().mode == Mode::Search {
            self.prepare_for_dense_work()?;
            let counts = self.with_graph(GraphQuery { from: None, extent: Extent::Whole }, |graph, _| {
                let dead = graph.order.iter().filter(|&&state| graph.to_goal(state).is_none()).count();
                Ok(StateCounts { all: graph.order.len() as u64, dead: dead as u64 })
            })?;
            answer.extras.get_or_insert_default().state_counts = Some(counts);
        }
        Ok(answer)
    }

    /// Prepares for work that needs every cell laid out and does not use the kernels' scratch memory, which is freed if
    /// it is large.
    fn prepare_for_dense_work(&mut self) -> Result<(), Abort> {
        self.scratch.shrink_to(self.loaded.limits.memory / 16);
        self.loaded.make_dense()
    }

    /// Shrinks the scratch memory to this engine's share of the limit. A thread's `engines` together must not keep more
    /// than one room may use.
    pub fn share_memory(&mut self, engines: usize) {
        self.scratch.shrink_to(self.loaded.limits.memory / engines as u64);
    }

    /// Builds the state graph of the loaded room and passes it to `then`. The room must be dense.
    pub fn with_graph<T>(
        &self,
        query: GraphQuery,
        then: impl FnMut(Graph, &mut dyn StateSpace) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        kernel::with_graph(&self.compiled, &self.problem(), self.choice, query, then)
    }

    /// Builds the Markov decision process of the loaded room and passes it to `then`, along with the whole state graph
    /// if `with_graph` is set. The room must be dense.
    pub fn with_mdp<T>(
        &self,
        with_graph: bool,
        then: impl FnMut(Mdp, Option<Graph>, &mut dyn StateSpace) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        kernel::with_mdp(&self.compiled, &self.problem(), self.choice, with_graph, then)
    }

    /// Returns the loaded room with its rule, setting and budget.
    pub fn problem(&self) -> Problem<'_> {
        self.loaded.problem(self.rule())
    }

    pub fn aborted(&self, abort: Abort) -> Answer {
        Answer::error(self.error(abort))
    }

    pub fn error(&self, abort: Abort) -> RoomError {
        self.loaded.limits.error(abort, self.rule().terms, self.caller)
    }
}
