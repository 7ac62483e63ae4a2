//! Stepping a state by hand.

use super::budget::Abort;
use super::reference::State;
use super::{Answer, Engine, replay};
use crate::decimal::Decimal;
use crate::grid::Pose;
use crate::outcome::Outcome;
use crate::room::GivenRoom;

/// One state of one room. Errors are messages.
pub(crate) struct Stepper<'r> {
    engine: Engine<'r>,
    state: State,
    pub cost: Decimal,
    /// Set once `until` holds or an action has stopped.
    pub outcome: Option<Outcome>,
}

impl<'r> Stepper<'r> {
    pub fn new(mut engine: Engine<'r>, given: &GivenRoom) -> Result<Self, String> {
        engine.load(given, true).map_err(|abort| message(&engine, abort))?;
        engine.board.spell_out();
        let state = engine.in_room(|room, _| State::start(room, room.board.starts[0]));
        // A person stepping by hand may take any time.
        engine.deadline = None;
        Ok(Self { outcome: goal_at(&mut engine, &state)?, engine, state, cost: Decimal::ZERO })
    }

    pub fn pose(&self) -> Pose {
        Pose {
            cell: self.state.agent.cell,
            heading: self.engine.rule.has_heading().then_some(self.state.agent.heading),
        }
    }

    pub fn var(&self, name: &str) -> Option<i64> {
        self.engine.rule.vars.iter().position(|var| var.name == name).map(|var| self.state.agent.vars[var])
    }

    /// The labels of the actions that apply.
    pub fn labels(&mut self) -> Result<Vec<String>, String> {
        let mut labels = Vec::new();
        if self.outcome.is_none() {
            let listed = self.engine.in_room(|room, _| {
                self.state.try_actions(room, |candidate, attempt| {
                    labels.extend(attempt.is_ok().then(|| candidate.label(room.rule)));
                    room.budget.hold(64 * labels.len())?;
                    Ok(None::<()>)
                })
            });
            listed.map_err(|abort| message(&self.engine, abort))?;
        }
        Ok(labels)
    }

    pub fn take(&mut self, label: &str) -> Result<(), String> {
        let quoted = crate::text::quoted(label);
        let words = replay::words(self.engine.rule, label);
        let ([word], None) = (&words[..], &self.outcome) else {
            return Err(if self.outcome.is_some() {
                "the run has ended".to_owned()
            } else {
                format!("{quoted} is not one label")
            });
        };
        let taken = self
            .engine
            .in_room(|room, _| word.take(room, &self.state))
            .map_err(|abort| message(&self.engine, abort))?;
        let (_, applied) = taken.map_err(|(_, why)| format!("{quoted} {why}"))?;
        let outcome = if applied.stop.is_some() { applied.stop } else { goal_at(&mut self.engine, &applied.state)? };
        (self.state, self.cost, self.outcome) = (applied.state, self.cost.plus(applied.cost), outcome);
        Ok(())
    }
}

fn goal_at(engine: &mut Engine, state: &State) -> Result<Option<Outcome>, String> {
    let holds = engine.in_room(|room, _| state.until(room)).map_err(|abort| message(engine, abort))?;
    Ok(holds.then_some(Outcome::Goal))
}

fn message(engine: &Engine, abort: Abort) -> String {
    let Answer { error, .. } = engine.aborted(abort);
    error.unwrap_or_default()
}
