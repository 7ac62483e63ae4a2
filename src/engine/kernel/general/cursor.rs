//! Adapts a machine to the cursor interface that the drivers use.

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::Cell;
use crate::base::outcome::Limit;
use crate::engine::kernel::labels::LabelCache;
use crate::engine::kernel::modes::{self, KernelResult};
use crate::engine::kernel::spaces::{Located, Resumable};
use crate::engine::program::{BAILOUT, Machine, Successors};
use crate::language::semantics::{Problem, State};
use crate::language::transitions::{ActionResults, AfterVisit, Transition, Transitions};

/// The most steps that are skipped in one call. The walk's driver checks for a cycle only between calls.
const MAX_SKIPPED_STEPS: u64 = 1024;

pub(in crate::engine::kernel) struct General<'a> {
    problem: &'a Problem<'a>,
    machine: &'a mut Machine,
    /// Scratch memory, for a state and its successors.
    before: Vec<u64>,
    successors: Vec<u64>,
}

impl<'a> General<'a> {
    pub fn new(problem: &'a Problem<'a>, machine: &'a mut Machine) -> Self {
        Self { problem, machine, before: Vec::new(), successors: Vec::new() }
    }
}

pub(super) fn walk(problem: &Problem, machine: &mut Machine) -> Result<KernelResult, Abort> {
    let (program, backend, mut second) = (machine.program.clone(), machine.backend, None);
    let second = &mut second;
    let another = move || Ok(General::new(problem, { second }.insert(Machine::new(problem, program, backend, None)?)));
    let (mut labels, needs_states) = (LabelCache::default(), modes::labels_need_states(problem));
    modes::walk(problem, General::new(problem, machine), another, |cursor, path| {
        let before = needs_states.then(|| cursor.state());
        let action = cursor.take_first()?.expect("the walk took this step before").action;
        labels.push(problem, path, action, || before.unwrap_or_default())
    })
}

impl Transitions for General<'_> {
    fn start_count(&self) -> usize {
        self.problem.board.starts.len()
    }

    fn start(&mut self, start: usize) {
        self.machine.start(self.problem, self.problem.board.starts[start]);
    }

    fn cell(&self) -> Cell {
        self.machine.layout().cell(self.machine.state())
    }

    fn until(&mut self) -> Result<bool, Abort> {
        self.machine.select_own();
        Ok(self.machine.until(self.problem)? != 0)
    }

    fn try_actions(
        &mut self,
        mut visit: impl FnMut(&Self, Transition) -> Result<AfterVisit, Abort>,
    ) -> Result<(), Abort> {
        let (mut words, program) = (std::mem::take(&mut self.successors), self.machine.program.clone());
        self.machine.state().clone_into(&mut self.before);
        self.machine.list_successors(self.problem, &mut words)?;
        let mut then = AfterVisit::TryNext;
        for successor in (Successors { words: &words, program: &program }).iter() {
            self.machine.set_state(successor.state());
            then = visit(self, successor.transition(self.problem.rule))?;
            if then == AfterVisit::Stay {
                break;
            }
        }
        if then == AfterVisit::TryNext {
            self.machine.set_state(&self.before);
        }
        self.successors = words;
        Ok(())
    }

    fn take_first(&mut self) -> Result<Option<Transition>, Abort> {
        self.machine.take_first(self.problem)
    }

    fn width(&self) -> usize {
        self.machine.layout().width
    }

    #[inline]
    fn save(&self, state: &mut [u64]) {
        state.copy_from_slice(self.machine.state());
    }

    #[inline]
    fn restore(&mut self, state: &[u64]) {
        self.machine.set_state(state);
    }

    fn is_in(&self, state: &[u64]) -> bool {
        self.machine.state() == state
    }

    fn is_with(&self, other: &Self) -> bool {
        self.machine.state() == other.machine.state()
    }

    #[inline]
    fn skip_ahead(&mut self, most: u64, watched: Cell) -> Result<(u64, Decimal), Abort> {
        // Without an agent, every state is at the watched cell, so none can be skipped.
        if !self.problem.rule.has_agent {
            return Ok((0, Decimal::ZERO));
        }
        self.machine.skip_ahead(self.problem, most.min(MAX_SKIPPED_STEPS), watched)
    }
}

impl Resumable for General<'_> {
    fn resume(&mut self, state: &State) {
        self.machine.set_reference_state(self.problem, state);
    }

    fn list_results(&mut self, first_only: bool, results: &mut ActionResults) -> Result<(), Abort> {
        match self.machine.list_successors(self.problem, &mut self.successors) {
            // Compiled code also tried the later actions, which must not count towards the limits.
            Err(Abort::Limit(Limit::Work | Limit::Memory)) if first_only => return Err(BAILOUT),
            listed => listed?,
        }
        for successor in (Successors { words: &self.successors, program: &self.machine.program }).iter() {
            if first_only && results.transitions.first().is_some_and(|first| first.action != successor.action()) {
                break;
            }
            results.transitions.push(successor.transition(self.problem.rule));
            results.states.extend_from_slice(successor.state());
        }
        Ok(self.problem.budget.hold(results.bytes())?)
    }
}

impl Located for General<'_> {
    fn state(&self) -> State {
        self.machine.reference_state(self.problem)
    }

    fn visited(&self) -> u64 {
        self.machine.visited(self.problem)
    }
}
