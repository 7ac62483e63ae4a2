//! Runs a rule on packed states, using compiled code and falling back to the reference interpreter when that declines.

use crate::base::budget::Abort;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::engine::kernel::compiled::CompiledRule;
use crate::engine::kernel::strategy::KernelChoice;
use crate::engine::program::{Machine, StateLayout};
use crate::language::rule::expr::Expr;
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{AfterVisit, Transitions};

/// The successors of a batch of poses. Each records the pose that it comes from.
#[derive(Default)]
pub(super) struct PoseSuccessors {
    /// The actions that change only the agent's pose, as pairs of the old pose and the new.
    pub steps: Vec<(u32, u32)>,
    /// The source pose of each action that changes the configuration. `exit_states` holds the state after each.
    pub exits: Vec<u32>,
    pub exit_states: Vec<u64>,
    /// The first pose that has an action which ends with `stop goal`.
    pub stops_at_goal: Option<u32>,
}

impl PoseSuccessors {
    /// Records a successor as a step or an exit. `arrays` is `None` if they are known to equal those of `before`.
    #[inline(always)]
    fn add(&mut self, layout: &StateLayout, from: u32, before: &[u64], scalars: &[u64], arrays: Option<&[u64]>) {
        let (old_scalars, old_arrays) = before.split_at(layout.scalar_words);
        let has_same_scalars = (scalars[0] ^ before[0]) < layout.pose_count() as u64
            && (1..scalars.len()).all(|word| scalars[word] == old_scalars[word]);
        if has_same_scalars && arrays.is_none_or(|arrays| arrays.iter().eq(old_arrays)) {
            self.steps.push((from, layout.pose(scalars)));
        } else {
            self.exits.push(from);
            self.exit_states.extend(scalars.iter().chain(arrays.unwrap_or(old_arrays)));
        }
    }

    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&self.steps[..]) + size_of_val(&self.exits[..]) + size_of_val(&self.exit_states[..]))
    }
}

pub(super) struct PackedStepper<'a> {
    pub problem: &'a Problem<'a>,
    pub layout: &'a StateLayout,
    machine: Option<Machine>,
    guide: Expr,
    /// The current state. The methods that take poses use this state with the agent placed in each pose.
    state: Vec<u64>,
}

impl<'a> PackedStepper<'a> {
    pub fn new(
        compiled: &CompiledRule,
        problem: &'a Problem<'a>,
        layout: &'a StateLayout,
        choice: KernelChoice,
    ) -> Self {
        let is_compiled = choice != KernelChoice::Only(Kernel::Reference);
        let machine = if is_compiled { compiled.machine(problem, choice.backend()).ok() } else { None };
        Self { problem, layout, machine, guide: problem.rule.guide(), state: vec![0; layout.width] }
    }

    pub fn bytes(&self) -> usize {
        self.machine.as_ref().map_or(0, Machine::bytes)
    }

    pub fn pack(&self, state: &State) -> Vec<u64> {
        let mut words = vec![0; self.layout.width];
        self.layout.pack(self.problem.rule, self.problem.board.size, state, &mut words);
        words
    }

    pub fn unpack(&self, words: &[u64]) -> State {
        self.layout.unpack(self.problem.rule, self.problem.board.size, words)
    }

    #[inline]
    pub fn enter(&mut self, state: &[u64]) {
        self.state.copy_from_slice(state);
        if let Some(machine) = &mut self.machine {
            machine.set_state(state);
        }
    }

    /// Returns the current state with the agent in another pose, in the reference interpreter's form.
    pub fn state_at(&self, pose: u32) -> State {
        let mut words = self.state.clone();
        self.layout.set_pose(&mut words, pose);
        self.unpack(&words)
    }

    /// Calls `run` on the machine. Returns `None` if there is no machine or it declines.
    #[inline(always)]
    fn compiled<T>(&mut self, run: impl FnOnce(&mut Machine, &[u64]) -> Result<T, Abort>) -> Option<Result<T, Abort>> {
        Some(run(self.machine.as_mut()?, &self.state)).filter(|result| !matches!(result, Err(Abort::Declined(_))))
    }

    /// Enters a state and evaluates the guide in it. A fault is an error only in the rule's own `estimate`. The parts
    /// of `until` may guard each other, so a fault in a guide derived from them just gives `None`.
    #[inline]
    pub fn guide(&mut self, state: &[u64]) -> Result<Option<i64>, Abort> {
        self.enter(state);
        let problem = self.problem;
        let number = self.compiled(|machine, _| machine.guide(problem)).unwrap_or_else(|| {
            let state = self.unpack(state);
            problem.budget.begin_state()?;
            let value = state.interpreter(problem).evaluate(&self.guide);
            Ok(value.map_err(|halt| state.abort(problem, halt))?.whole())
        });
        match number {
            Err(Abort::Fault(_)) if problem.rule.estimate.is_none() => Ok(None),
            number => number.map(Some),
        }
    }

    /// Returns the first pose of a batch in which `until` holds.
    #[inline]
    pub fn first_goal(&mut self, poses: &[u32]) -> Result<Option<u32>, Abort> {
        let problem = self.problem;
        let test = |machine: &mut Machine, _: &[u64]| {
            machine.select_poses(poses);
            machine.until(problem)
        };
        if let Some(holding) = self.compiled(test) {
            return Ok(poses.get(holding?.trailing_zeros() as usize).copied());
        }
        for &pose in poses {
            if self.state_at(pose).until(problem)? {
                return Ok(Some(pose));
            }
        }
        Ok(None)
    }

    /// Adds the successors of a batch of poses to `moves`. `held` is the memory that the caller has in use.
    #[inline]
    pub fn expand(&mut self, poses: &[u32], moves: &mut PoseSuccessors, held: usize) -> Result<(), Abort> {
        let (problem, layout) = (self.problem, self.layout);
        let lengths = (moves.steps.len(), moves.exits.len());
        let expand = |machine: &mut Machine, before: &[u64]| {
            machine.select_poses(poses);
            machine.expand(problem, false, &mut |successors| {
                for successor in successors.iter() {
                    let from = poses[successor.from()];
                    let (scalars, arrays) = successor.state().split_at(layout.scalar_words);
                    match successor.stop(problem.rule) {
                        None => {
                            moves.add(layout, from, before, scalars, successor.has_changed_arrays().then_some(arrays))
                        }
                        Some(Outcome::Goal) => _ = moves.stops_at_goal.get_or_insert(from),
                        Some(_) => {}
                    }
                }
                Ok(problem.budget.hold(held + moves.bytes())?)
            })
        };
        if let Some(result) = self.compiled(expand) {
            return result;
        }
        moves.steps.truncate(lengths.0);
        moves.exits.truncate(lengths.1);
        moves.exit_states.truncate(lengths.1 * layout.width);
        for &from in poses {
            Reference::resume(problem, self.state_at(from)).try_actions(|after, transition| {
                let words = self.pack(&after.state);
                let (scalars, arrays) = words.split_at(layout.scalar_words);
                match transition.stop {
                    None => moves.add(layout, from, &self.state, scalars, Some(arrays)),
                    Some(Outcome::Goal) => _ = moves.stops_at_goal.get_or_insert(from),
                    Some(_) => {}
                }
                problem.budget.hold(held + moves.bytes())?;
                Ok(AfterVisit::TryNext)
            })?;
        }
        Ok(())
    }
}
