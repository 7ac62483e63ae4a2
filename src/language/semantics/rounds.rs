//! Detects that a `while` has returned to an earlier state, and so would never end.

use rustc_hash::FxHashSet;

use super::contents::{Agent, Contents};
use super::interpret::{Interpreter, Registers};
use super::real_world::RealWorld;
use super::world::{Halt, WholeRoom};
use crate::base::cycle::CycleFinder;
use crate::base::value::Value;

/// The state at the start of one iteration of a `while`. It holds everything that decides how the loop continues.
#[derive(Default, PartialEq, Eq, Hash)]
struct Round {
    step: usize,
    agent: Agent,
    contents: Contents,
    locals: Vec<Value>,
    registers: Registers,
}

impl Round {
    fn of(step: usize, run: &Interpreter<RealWorld>) -> Self {
        let (agent, contents) = (run.agent.clone(), run.world.contents.clone());
        Self { step, agent, contents, locals: run.locals.clone(), registers: run.registers.clone() }
    }

    fn is(&self, step: usize, run: &Interpreter<RealWorld>) -> bool {
        self.step == step
            && self.agent == run.agent
            && self.registers == run.registers
            && self.locals == run.locals
            && self.contents == run.world.contents
    }
}

/// The iterations seen inside one `try`, or outside every `try`.
#[derive(Default)]
struct Seen {
    try_number: u64,
    finder: CycleFinder<Round>,
    all: FxHashSet<Round>,
}

/// The loop iterations seen in one run of an action.
///
/// A loop inside a `try` may reach a state that was seen in an earlier `try` and still end, since a failure would
/// restore something different. Each open `try` therefore has its own record.
#[derive(Default)]
pub(super) struct Rounds(Vec<Seen>);

impl Rounds {
    /// Returns whether the iteration that begins at `step` repeats an earlier one.
    ///
    /// A deterministic loop that repeats once repeats for ever, so a cycle finder can detect it late, in constant
    /// memory. A loop with a `chance` may go another way the second time, so in such a rule every iteration is stored.
    pub fn repeats(&mut self, step: usize, run: &Interpreter<RealWorld>) -> Result<bool, Halt> {
        let (depth, try_number) = run.innermost_try();
        self.0.resize_with(depth + 1, Seen::default);
        let seen = &mut self.0[depth];
        if seen.try_number != try_number {
            *seen = Seen { try_number, ..Seen::default() };
        }
        if !run.rule.has_chance || run.rule.chance_in_loop().is_none() {
            return Ok(seen.finder.repeats(|kept| kept.is(step, run), |kept| *kept = Round::of(step, run)));
        }
        // The snapshot is discarded. It is taken only to charge the work of copying the room.
        run.world.save()?;
        let area = run.world.size().area();
        let of_cells = run.rule.layers.len() * area / 8 + run.rule.values.len() * area * size_of::<i64>();
        run.world.hold((seen.all.len() * (4 * size_of::<Round>() + of_cells)) as u64)?;
        Ok(!seen.all.insert(Round::of(step, run)))
    }
}
