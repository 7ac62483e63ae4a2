//! Steps through a room interactively, one action at a time.

use super::plan::words;
use super::states::list_loaded_states;
use super::take::take_word;
use super::trace::{Trace, snapshot};
use crate::base::budget::Abort;
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::grid::Pose;
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::Engine;
use crate::engine::kernel::{GraphQuery, LabelCache};
use crate::engine::search::graph::Extent;
use crate::language::room::GivenRoom;
use crate::language::rule::Mode;
use crate::language::semantics::{Reference, State};
use crate::language::transitions::{ActionId, AfterVisit, Transitions, ending, is_in_time};

/// The current state of a room that is being stepped through. Its methods return errors as finished messages.
pub(crate) struct ManualRun {
    engine: Engine,
    state: State,
    pub cost: Decimal,
    /// The outcome, which is set once `until` holds or an action has ended with `stop`.
    pub outcome: Option<Outcome>,
}

impl ManualRun {
    /// Loads the room and moves to its start. If `picks_start` is set, a room may have several starts or headings. It
    /// then begins where its best path does, or else at the first.
    pub fn new(mut engine: Engine, room: &GivenRoom, picks_start: bool) -> Result<Self, String> {
        engine.load(room, !picks_start).map_err(|abort| engine.error(abort).to_string())?;
        let mut start = engine.loaded.board.starts[0];
        if engine.loaded.board.starts.len() > 1 && engine.rule().mode == Mode::Search {
            engine.loaded.wanted.path = true;
            start = engine.run().ok().and_then(|answer| answer.from).unwrap_or(start);
        }
        // A person stepping by hand may take any time.
        engine.loaded.time_up = None;
        let problem = engine.problem();
        let state = State::start(&problem, start);
        let outcome = ending(None, || state.until(&problem)).map_err(|abort| engine.error(abort).to_string())?;
        Ok(Self { engine, state, cost: Decimal::ZERO, outcome })
    }

    pub fn pose(&self) -> Pose {
        self.state.pose(self.engine.rule())
    }

    pub fn var(&self, name: &str) -> Option<i64> {
        self.engine.rule().vars.iter().position(|var| var.name == name).map(|var| self.state.agent.vars[var])
    }

    /// Returns the labels of the actions that apply in the current state.
    pub fn labels(&self) -> Result<Vec<String>, String> {
        let mut labels = Vec::new();
        if self.outcome.is_none() {
            let problem = self.engine.problem();
            let listed = Reference::resume(&problem, self.state.clone()).try_actions(|after, transition| {
                if is_in_time(self.cost, transition.cost, transition.deadline) {
                    labels.push(after.last_label());
                }
                problem.budget.hold(64 * labels.len())?;
                Ok(AfterVisit::TryNext)
            });
            listed.map_err(|abort| self.engine.error(abort).to_string())?;
        }
        Ok(labels)
    }

    /// Returns whether the goal can still be reached, if that is known, and the label of a best action. The room's time
    /// limit applies to each call.
    pub fn hint(&mut self) -> Result<(Option<bool>, Option<String>), String> {
        if let Some(outcome) = &self.outcome {
            return Ok((Some(*outcome == Outcome::Goal), None));
        }
        match self.engine.rule().mode {
            Mode::Reach => return Ok((None, None)),
            Mode::Walk => return Ok((None, self.labels()?.into_iter().next())),
            Mode::Search => {}
        }
        self.engine.loaded.time_up = self.engine.loaded.limits.time_up();
        let label = self.best_action().and_then(|action| {
            let label =
                |action| LabelCache::default().joined(&self.engine.problem(), &self.state, std::iter::once(action));
            action.map(label).transpose()
        });
        self.engine.loaded.time_up = None;
        let label = label.map_err(|abort| self.engine.error(abort).to_string())?;
        Ok((Some(label.is_some()), label))
    }

    fn best_action(&self) -> Result<Option<ActionId>, Abort> {
        if !self.engine.rule().has_chance {
            let query = GraphQuery { from: Some((&self.state, self.cost)), extent: Extent::Cheapest };
            return self.engine.with_graph(query, |graph, _| {
                Ok(graph.to_goal(graph.starts[0]).and_then(|_| graph.best(graph.starts[0]).next()))
            });
        }
        let mut best = None;
        list_loaded_states(&self.engine, Wanted::default(), 0, |listed| {
            if listed.state == self.state {
                best = listed.best().first().copied();
            }
        })?;
        Ok(best)
    }

    pub fn trace(&self) -> Trace {
        snapshot(&self.engine.problem(), &self.state)
    }

    /// Takes the action with this label. `luck` is a random number from 0 to 1, which a rule with chance needs to pick
    /// the action's result.
    pub fn take(&mut self, label: &str, luck: Option<f64>) -> Result<(), String> {
        if self.engine.rule().has_chance && luck.is_none() {
            return Err("a rule with `chance` needs a random number, which `take_with_luck` takes".to_owned());
        }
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
        (space.spent, space.luck) = (self.cost, luck.unwrap_or_default());
        let taken = take_word(&mut space, word).map_err(message)?;
        let transition = taken.map_err(|refusal| format!("{} {}", quoted(label), refusal.why))?;
        self.outcome = ending(transition.stop, || space.until()).map_err(message)?;
        self.cost = self.cost.plus(transition.cost);
        self.state = space.state;
        Ok(())
    }
}
