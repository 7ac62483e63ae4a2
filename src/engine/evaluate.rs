//! One thread's means to evaluate rooms under one rule. It does no I/O and starts no thread.

use std::sync::Arc;

use regex_lite::Regex;

use crate::base::answer::{Answer, StateCounts};
use crate::base::budget::{Abort, Limits};
use crate::base::caller::Caller;
use crate::base::column::Wanted;
use crate::base::room_error::RoomError;
use crate::engine::kernel::{self, Choice, CompiledRule, Query, StateSpace};
use crate::engine::mdp::{Mdp, Solver};
use crate::engine::search::graph::{Extent, Graph};
use crate::language::room::GivenRoom;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{Loaded, Problem};

/// What is asked of every room of a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub wanted: Wanted,
    pub kernel: Choice,
    pub limits: Limits,
    pub caller: Caller,
    pub plans: PlanOptions,
}

/// How a plan is followed.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlanOptions {
    /// Whether an action that does not apply is a step that costs 1 and changes nothing.
    pub stays: bool,
    /// Whether a cell is given as column and row.
    pub xy: bool,
    /// What picks the plan out of its field.
    pub extract: Option<Arc<Regex>>,
}

/// A share in a compiled rule, and scratch memory of its own. Making one compiles nothing.
pub(crate) struct Engine {
    pub compiled: Arc<CompiledRule>,
    pub loaded: Loaded,
    pub plans: PlanOptions,
    choice: Choice,
    caller: Caller,
    scratch: kernel::Scratch,
}

impl Engine {
    pub fn new(compiled: Arc<CompiledRule>, Request { wanted, kernel, limits, caller, plans }: Request) -> Self {
        let loaded = Loaded::new(compiled.palette.clone(), kernel == Choice::Portable, limits, wanted);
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

    /// Loads a room for the interpreter to look into. `one_start` is for following a plan.
    pub fn load(&mut self, room: &GivenRoom, one_start: bool) -> Result<(), Abort> {
        self.loaded.load(&self.compiled.rule, room, one_start || self.compiled.rule.mode == Mode::Walk)?;
        self.loaded.make_dense()
    }

    /// Runs the loaded room in the rule's mode.
    pub fn run(&mut self) -> Result<Answer, Abort> {
        let wanted = self.loaded.wanted;
        let mut answer = if wanted.any_path && kernel::any::suits(self.rule()) {
            self.make_way()?;
            kernel::any::run(&self.compiled, &self.problem(), self.choice)?
        } else {
            kernel::run(&self.compiled, &mut self.loaded, self.choice, &mut self.scratch)?
        };
        // Under a rule with chance, the kernel has had all the states already.
        if wanted.value && self.rule().has_value() && !self.rule().has_chance {
            self.make_way()?;
            let value =
                self.with_mdp(false, |mdp, _, _| Solver::for_starts(&mdp, &self.problem())?.value_at_starts())?;
            answer.extras.get_or_insert_default().value = value;
        }
        if wanted.state_counts && self.rule().has_value() && self.rule().mode == Mode::Search && !self.rule().has_chance
        {
            self.make_way()?;
            let counts = self.with_graph(Query { from: None, extent: Extent::Whole }, |graph, _| {
                let dead = graph.order.iter().filter(|&&state| graph.to_goal(state).is_none()).count();
                Ok(StateCounts { all: graph.order.len() as u64, dead: dead as u64 })
            })?;
            answer.extras.get_or_insert_default().state_counts = Some(counts);
        }
        Ok(answer)
    }

    /// Gets ready for work that does not use the kernels' scratch memory, and that needs every cell laid out.
    fn make_way(&mut self) -> Result<(), Abort> {
        self.scratch.shrink_to(self.loaded.limits.memory / 16);
        self.loaded.make_dense()
    }

    /// For one of several engines of a thread, which together must not keep more than one room may use.
    pub fn share_memory(&mut self, engines: usize) {
        self.scratch.shrink_to(self.loaded.limits.memory / engines as u64);
    }

    /// Gives `then` a graph of the loaded room, which must be dense.
    pub fn with_graph<T>(
        &self,
        query: Query,
        then: impl FnMut(Graph, &mut dyn StateSpace) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        kernel::with_graph(&self.compiled, &self.problem(), self.choice, query, then)
    }

    /// Gives `then` the decision process of the loaded room, which must be dense, and with `with_graph` its whole graph too.
    pub fn with_mdp<T>(
        &self,
        with_graph: bool,
        then: impl FnMut(Mdp, Option<Graph>, &mut dyn StateSpace) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        kernel::with_mdp(&self.compiled, &self.problem(), self.choice, with_graph, then)
    }

    /// The loaded room.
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
