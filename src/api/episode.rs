use std::sync::Arc;

use super::decimal::Decimal;
use super::environment::{Environment, EnvironmentData, in_room};
use crate::analysis::episode::{self, SavedEpisode};
use crate::analysis::{Trace, snapshot};
use crate::base::error::Error;
use crate::base::outcome::Outcome;
use crate::engine::Engine;
use crate::io::batch::Worker;
use crate::language::transitions::Transition;
use crate::tools::view::{state_as_pixels, state_as_text};

/// One learner's run in a room, which can be restarted in any other. Until it is given a room, it has no state and
/// cannot step.
pub struct Episode {
    shared: Arc<EnvironmentData>,
    /// There is one engine, for the environment's rule.
    engines: Vec<Engine>,
    /// The position of the current room in the environment.
    position: usize,
    run: Option<episode::EpisodeState>,
}

impl Environment {
    /// Makes an episode, which must be given a room with [`Episode::restart`].
    pub fn episode(&self) -> Episode {
        let engines = self.0.evaluator.job.engines(&self.0.evaluator.layout);
        Episode { shared: self.0.clone(), engines, position: 0, run: None }
    }
}

impl Episode {
    /// Starts again in the room at `position`. If the room has several starts or headings, `draw` modulo their number
    /// picks one.
    ///
    /// # Errors
    /// Returns [`Error::Step`] if there is no such room, or the room meets a fault or a limit.
    pub fn restart(&mut self, position: usize, draw: usize) -> Result<(), Error> {
        let shared = &*self.shared;
        let room = shared.rooms.get(position).ok_or_else(|| Error::Step(in_room(position, "there is none")))?;
        let engines = std::mem::take(&mut self.engines);
        let mut worker = Worker::with_engines(&shared.evaluator.job, &shared.evaluator.layout, engines);
        let run = worker.load(0, &room.given.0.at(0)).and_then(|engine| {
            let (stage, start) = (shared.stage(position, engine), draw % engine.loaded.board.starts.len());
            // The timeout does not apply, because a learner may take any time between steps.
            engine.loaded.time_up = None;
            stage
                .and_then(|stage| episode::EpisodeState::new(engine, stage, start))
                .map_err(|abort| engine.error(abort))
        });
        (self.engines, self.position, self.run) = (worker.engines, position, None);
        self.run = Some(run.map_err(|cause| Error::Step(in_room(position, &cause.to_string())))?);
        Ok(())
    }

    /// Takes the action with this number, and returns its reward: what it earned, less its cost, less the
    /// [penalty](crate::Training::penalty) if it ends the episode short of the goal.
    ///
    /// `luck` is a random number from 0 to 1, which decides the result of an action with chance. An action that does
    /// not apply ends the episode as `illegal`, or with [`Illegal::Stay`](crate::Illegal::Stay) costs 1 and changes
    /// nothing. Once the episode has ended, actions have no effect.
    ///
    /// # Errors
    /// Returns [`Error::Step`] if the number is out of range, the episode has no room, or the action meets a fault or a
    /// limit.
    pub fn act(&mut self, action: usize, luck: f64) -> Result<Decimal, Error> {
        let had_ended = self.outcome().is_some();
        let mut reward = self.take(action, luck)?.reward();
        if !had_ended && self.outcome().is_some_and(|outcome| outcome != Outcome::Goal.name()) {
            let of_room =
                || *self.shared.rooms[self.position].penalty.get_or_init(|| episode::penalty(&mut self.engines[0]));
            reward.0 -= self.shared.training.penalty.map(|penalty| penalty.0).unwrap_or_else(of_room).0;
        }
        Ok(Decimal(reward))
    }

    /// Takes an action as [`Episode::act`] does, but returns its cost.
    ///
    /// # Errors
    /// Fails as [`Episode::act`] does, or with [`Error::Step`] if the rule has chance.
    pub fn step(&mut self, action: usize) -> Result<Decimal, Error> {
        if self.shared.spaces.has_chance {
            return Err(Error::Step("a rule with `chance` needs a random number, which `act` takes".to_owned()));
        }
        Ok(Decimal(self.take(action, 0.0)?.cost))
    }

    fn take(&mut self, action: usize, luck: f64) -> Result<Transition, Error> {
        let (engine, count) = (&self.engines[0], self.shared.spaces.actions.len());
        let run = self.run.as_mut().ok_or_else(|| Error::Step("the episode has no room yet".to_owned()))?;
        if action >= count {
            return Err(Error::Step(format!("an action's number is below {count}, unlike {action}")));
        }
        run.step(engine, action, luck).map_err(|abort| Error::Step(engine.error(abort).to_string()))
    }

    /// Returns how the episode ended, if it has: `goal` once `until` holds, the name of a `stop`, `stuck` when no
    /// action applies, or `illegal`.
    pub fn outcome(&self) -> Option<&str> {
        Some(self.run.as_ref()?.outcome.as_ref()?.name())
    }

    /// Returns whether each action applies, indexed by its number. No action applies once the episode has ended.
    pub fn mask(&self) -> &[bool] {
        self.run.as_ref().map_or(&[], |run| &run.mask)
    }

    /// Writes 1 or 0 for each cell of each plane, row by row.
    ///
    /// # Panics
    /// Panics if `planes` does not have one byte for each cell of each plane.
    pub fn write_planes(&self, planes: &mut [u8]) {
        if let Some(run) = &self.run {
            run.write_planes(&self.engines[0], planes);
        }
    }

    /// Returns the current value of each cell, or 0, for each class of [`Spaces::values`](crate::Spaces::values). A
    /// direction is given in eighths of a turn from north.
    pub fn values(&self) -> &[i64] {
        self.run.as_ref().map_or(&[], |run| run.values())
    }

    /// Returns the agent's heading as an index into the rule's headings, clockwise from north.
    pub fn heading(&self) -> usize {
        self.run.as_ref().map_or(0, |run| run.agent().heading.eighths() * self.shared.spaces.headings / 8)
    }

    /// Returns the values of the vars, in the order of [`Spaces::vars`](crate::Spaces::vars).
    pub fn vars(&self) -> &[i64] {
        self.run.as_ref().map_or(&[], |run| &run.agent().vars)
    }

    /// Returns the numbers that [`Spaces::context`](crate::Spaces::context) names.
    pub fn context(&self) -> impl Iterator<Item = f64> {
        let spent =
            self.run.as_ref().filter(|_| self.engines[0].rule().deadline.is_some()).map(|run| run.spent.to_f64());
        self.shared.rooms[self.position].context.iter().copied().chain(spent)
    }

    /// Returns the state's number in its room's table of states. This needs
    /// [`Training::state_numbers`](crate::Training) or an expert. There is no number after a `stop`.
    pub fn state(&self) -> Option<usize> {
        self.run.as_ref()?.number
    }

    /// Returns the cost of the cheapest path to the goal, if there is one. This needs an expert. Under chance it is the
    /// least expected cost of reaching the goal with certainty.
    pub fn to_goal(&self) -> Option<Decimal> {
        self.run.as_ref()?.to_goal().map(Decimal)
    }

    /// Returns the greatest expected return from the state. This needs an expert, and a rule with `earn` or `chance`.
    pub fn value(&self) -> Option<Decimal> {
        self.run.as_ref()?.value().map(Decimal)
    }

    /// Returns the numbers of the optimal actions: those that begin a best path, or under a rule with `earn` or
    /// `chance`, those that achieve the value. This needs an expert.
    pub fn best(&self) -> Vec<usize> {
        self.run.iter().flat_map(|run| run.best()).collect()
    }

    fn trace(&self) -> Option<Trace> {
        let engine = &self.engines[0];
        Some(snapshot(&engine.problem(), &self.run.as_ref()?.state(engine)))
    }

    /// Draws the state as text.
    pub fn text(&self) -> String {
        self.trace().as_ref().map_or_else(String::new, state_as_text)
    }

    /// Draws the state as the red, green and blue of each pixel, row by row, in [`Spaces::image_size`](crate::Spaces).
    pub fn pixels(&self) -> Vec<u8> {
        self.trace().map_or_else(Vec::new, |trace| state_as_pixels(&trace, self.shared.shape.size))
    }

    /// Serializes the episode for [`Episode::restore`], in this process or in another that runs the same release.
    pub fn save(&self) -> String {
        let saved = self.run.as_ref().map(|run| (self.position, run.save(&self.engines[0])));
        serde_json::to_string(&saved).expect("it has only numbers and text")
    }

    /// Resumes a saved episode.
    ///
    /// # Errors
    /// Returns [`Error::Step`] unless it was saved in an environment with the same rule, options and rooms.
    pub fn restore(&mut self, saved: &str) -> Result<(), Error> {
        let misfit =
            || Error::Step("the episode was saved with another rule, other rooms or another release".to_owned());
        self.run = None;
        let saved: Option<(usize, SavedEpisode)> = serde_json::from_str(saved).map_err(|_| misfit())?;
        let Some((position, saved)) = saved else { return Ok(()) };
        self.restart(position, 0)?;
        self.run.take_if(|run| run.restore(&self.engines[0], &saved) != Ok(true)).map_or(Ok(()), |_| Err(misfit()))
    }
}

impl std::fmt::Debug for Episode {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Episode").field("outcome", &self.outcome()).finish_non_exhaustive()
    }
}
