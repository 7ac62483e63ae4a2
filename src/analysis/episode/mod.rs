//! A reinforcement learning episode, in which a learner steps through a room by numbered actions.

mod actions;
mod observation;
mod penalty;
mod solved;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub(crate) use actions::{ActionNumbering, list_actions};
use observation::Observation;
pub(crate) use observation::{GOAL_HEADING, ObservationShape, has_fractions, room_facts};
pub(crate) use penalty::penalty;
pub(crate) use solved::SolvedRoom;

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::Engine;
use crate::engine::kernel::RoomCursor;
use crate::language::rule::Mode;
use crate::language::semantics::{Agent, Reference, State};
use crate::language::transitions::{ActionId, Transition, Transitions, ending};

/// The data that an episode needs about its room and its environment.
pub(crate) struct EpisodeContext {
    pub shape: Arc<ObservationShape>,
    pub actions: Arc<ActionNumbering>,
    /// The size of the action space, which covers the actions of all the environment's rooms.
    pub action_count: usize,
    pub solved: Option<Arc<SolvedRoom>>,
}

/// One episode in progress. A method that takes an engine must be given one that has the episode's room loaded.
pub(crate) struct EpisodeState {
    stage: EpisodeContext,
    room_cursor: RoomCursor,
    observation: Observation,
    pub spent: Decimal,
    pub outcome: Option<Outcome>,
    /// Whether the last action ended with `stop`, which leads to no state.
    has_stopped: bool,
    /// The state's number in the solved room, if there is one.
    pub number: Option<usize>,
    /// Whether each action applies, by its number.
    pub mask: Vec<bool>,
}

/// A saved episode, holding everything that can differ between two episodes in the same room.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedEpisode {
    state: Vec<u64>,
    spent: Decimal,
    outcome: Option<String>,
    has_stopped: bool,
    checksum: u64,
}

impl EpisodeState {
    /// Begins at the room's start with this index.
    pub fn new(engine: &Engine, stage: EpisodeContext, start: usize) -> Result<Self, Abort> {
        let problem = &engine.problem();
        let mut episode = Self {
            room_cursor: RoomCursor::new(&engine.compiled, problem, problem.board.starts[start]),
            observation: Observation::new(problem, &stage.shape),
            spent: Decimal::ZERO,
            outcome: None,
            has_stopped: false,
            number: None,
            mask: vec![false; stage.action_count],
            stage,
        };
        episode.refresh(engine)?;
        Ok(episode)
    }

    /// Takes the action with this number, and returns its cost and reward. `luck` is a random number from 0 to 1 that
    /// picks among the action's results.
    pub fn step(&mut self, engine: &Engine, number: usize, luck: f64) -> Result<Transition, Abort> {
        let idle = |cost: i64| Transition::plain(ActionId::default(), cost.into(), None);
        if self.outcome.is_some() {
            return Ok(idle(0));
        }
        let action = self.stage.actions.id(number).filter(|_| self.mask[number] || !self.follows_rule(engine));
        let taken = action.map(|action| self.room_cursor.take(&engine.problem(), action, self.spent, luck));
        let taken = match taken.transpose()?.flatten() {
            Some(taken) => taken,
            None if engine.plans.stays => idle(1),
            None => {
                self.outcome = Some(Outcome::Illegal);
                idle(0)
            }
        };
        self.spent = self.spent.plus(taken.cost);
        if taken.stop.is_some() {
            (self.outcome, self.has_stopped) = (taken.stop.clone(), true);
        }
        self.refresh(engine)?;
        Ok(taken)
    }

    /// Returns whether only the first applicable action may be taken. A learner may steer a plain walk, but a walk's
    /// rewards, values and state numbers are defined only along the route that the rule itself takes.
    fn follows_rule(&self, engine: &Engine) -> bool {
        engine.rule().mode == Mode::Walk && (engine.rule().defines_rewards() || self.stage.solved.is_some())
    }

    /// Recomputes the observed values, the state's number and the action mask. Ends the episode if `until` holds or no
    /// action applies.
    fn refresh(&mut self, engine: &Engine) -> Result<(), Abort> {
        let problem = &engine.problem();
        self.observation.update_values(problem.rule, &self.stage.shape, &self.room_cursor);
        let solved = self.stage.solved.as_ref().filter(|_| !self.has_stopped);
        self.number = solved.and_then(|solved| solved.number(problem, self.room_cursor.state(problem)));
        self.mask.fill(false);
        self.outcome = ending(self.outcome.take(), || self.room_cursor.until(problem))?;
        if self.outcome.is_some() {
            return Ok(());
        }
        let (actions, follows_rule, mut is_stuck) = (&self.stage.actions, self.follows_rule(engine), true);
        let early_fault = self.room_cursor.survey(problem, &actions.ids, self.spent, |place| {
            self.mask[actions.numbers[place]] |= is_stuck || !follows_rule;
            is_stuck = false;
        });
        if let Some(fault) = early_fault.filter(|_| is_stuck || follows_rule) {
            return Err(fault);
        }
        if is_stuck {
            self.outcome = Some(Outcome::Stuck);
        }
        Ok(())
    }

    pub fn write_planes(&self, engine: &Engine, planes: &mut [u8]) {
        self.observation.write_planes(engine.rule(), &self.stage.shape, &self.room_cursor, planes);
    }

    pub fn values(&self) -> &[i64] {
        &self.observation.values
    }

    pub fn agent(&self) -> &Agent {
        self.room_cursor.agent()
    }

    pub fn state(&self, engine: &Engine) -> State {
        self.room_cursor.state(&engine.problem())
    }

    pub fn to_goal(&self) -> Option<Decimal> {
        let solved = self.stage.solved.as_ref()?;
        match self.number {
            Some(number) => solved.figures(number).to_goal,
            None => (self.outcome == Some(Outcome::Goal)).then_some(Decimal::ZERO),
        }
    }

    pub fn value(&self) -> Option<Decimal> {
        let solved = self.stage.solved.as_ref()?;
        self.number.map_or(Some(Decimal::ZERO), |number| solved.figures(number).value)
    }

    /// Yields the numbers of the optimal actions, if the room has been solved.
    pub fn best(&self) -> impl Iterator<Item = usize> {
        let best = self.stage.solved.iter().zip(self.number).flat_map(|(solved, number)| solved.best(number));
        best.filter_map(|&action| self.stage.actions.number(action))
    }

    pub fn save(&self, engine: &Engine) -> SavedEpisode {
        let state = solved::saved(&engine.problem(), self.state(engine));
        let outcome = self.outcome.as_ref().map(|outcome| outcome.name().to_owned());
        let checksum = self.checksum(engine, &state);
        SavedEpisode { state, spent: self.spent, outcome, has_stopped: self.has_stopped, checksum }
    }

    /// Restores a saved episode. Returns false, and changes nothing, if it was saved under another rule or in another
    /// room.
    pub fn restore(&mut self, engine: &Engine, saved: &SavedEpisode) -> Result<bool, Abort> {
        if saved.checksum != self.checksum(engine, &saved.state) {
            return Ok(false);
        }
        let problem = &engine.problem();
        let mut cursor = Reference::new(problem);
        cursor.restore(&saved.state);
        self.room_cursor.set_state(problem, cursor.state);
        self.outcome = saved.outcome.as_deref().map(Outcome::named);
        (self.spent, self.has_stopped) = (saved.spent, saved.has_stopped);
        self.refresh(engine).map(|()| true)
    }

    /// Hashes a saved state together with the rule, the params and the room, because it is valid only for those.
    fn checksum(&self, engine: &Engine, state: &[u64]) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.update(engine.rule().source.text.as_bytes());
        hasher.update(format!("{:?} {} {state:?}", engine.loaded.setting, engine.loaded.board.size).as_bytes());
        hasher.update(&self.observation.fixed_planes);
        hasher.digest()
    }
}
