//! Stepping a state by hand.

use super::plan::words;
use super::take::take_word;
use crate::base::decimal::Decimal;
use crate::base::grid::Pose;
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::Engine;
use crate::language::room::GivenRoom;
use crate::language::semantics::{Reference, State};
use crate::language::transitions::{Then, Transitions};

/// One state of one room. Errors are messages.
pub(crate) struct Stepper {
    engine: Engine,
    state: State,
    pub cost: Decimal,
    /// Set once `until` holds or an action has stopped.
    pub outcome: Option<Outcome>,
}

impl Stepper {
    pub fn new(mut engine: Engine, room: &GivenRoom) -> Result<Self, String> {
        if engine.rule().has_chance {
            return Err("a rule with `chance` needs random numbers, which an `Episode` takes".to_owned());
        }
        engine.load(room, true).map_err(|abort| engine.error(abort).to_string())?;
        // A person stepping by hand may take any time.
        engine.loaded.time_up = None;
        let problem = engine.problem();
        let state = State::start(&problem, problem.board.starts[0]);
        let outcome = state.until(&problem).map_err(|abort| engine.error(abort).to_string())?.then_some(Outcome::Goal);
        Ok(Self { engine, state, cost: Decimal::ZERO, outcome })
    }

    pub fn pose(&self) -> Pose {
        self.state.pose(self.engine.rule())
    }

    pub fn var(&self, name: &str) -> Option<i64> {
        self.engine.rule().vars.iter().position(|var| var.name == name).map(|var| self.state.agent.vars[var])
    }

    /// The labels of the actions that apply.
    pub fn labels(&self) -> Result<Vec<String>, String> {
        let mut labels = Vec::new();
        if self.outcome.is_none() {
            let problem = self.engine.problem();
            let listed = Reference::resume(&problem, self.state.clone()).try_actions(|after, transition| {
                labels.extend((self.cost.plus(transition.cost) <= transition.deadline).then(|| after.last_label()));
                problem.budget.hold(64 * labels.len())?;
                Ok(Then::TryNext)
            });
            listed.map_err(|abort| self.engine.error(abort).to_string())?;
        }
        Ok(labels)
    }

    pub fn take(&mut self, label: &str) -> Result<(), String> {
        if self.outcome.is_some() {
            return Err("the run has ended".to_owned());
        }
        let words: Vec<_> = words(&self.engine.problem(), label).take(2).collect();
        let [word] = &words[..] else {
            return Err(format!("{} is not one label", quoted(label)));
        };
        let problem = self.engine.problem();
        let message = |abort| self.engine.error(abort).to_string();
        let mut space = Reference::resume(&problem, self.state.clone());
        space.spent = self.cost;
        let taken = take_word(&mut space, word).map_err(message)?;
        let transition = taken.map_err(|refusal| format!("{} {}", quoted(label), refusal.why))?;
        self.outcome = match transition.stop {
            None => space.until().map_err(message)?.then_some(Outcome::Goal),
            stop => stop,
        };
        self.cost = self.cost.plus(transition.cost);
        self.state = space.state;
        Ok(())
    }
}
