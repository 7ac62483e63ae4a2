use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::decimal::Decimal;
use super::evaluator::{Evaluator, Options};
use super::room::Room;
use super::rule::Rule;
use super::table::Source;
use crate::analysis::can_list_states;
use crate::analysis::episode::{
    ActionNumbering, EpisodeContext, GOAL_HEADING, ObservationShape, SolvedRoom, has_fractions, list_actions,
    room_facts,
};
use crate::base::budget::Abort;
use crate::base::cache::BoundedCache;
use crate::base::decimal;
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::base::room_error::RoomError;
use crate::engine::Engine;
use crate::io::batch::Worker;
use crate::language::rule::{CheckedRule, Mode};
use crate::tools::view::image_size;

/// The maximum size of one observation, in bytes.
const MAX_OBSERVATION_BYTES: usize = 1 << 30;
/// The capacity of the cache of solved rooms.
const MAX_CACHE_BYTES: u64 = 1 << 30;

/// The extras that an [`Environment`] gives a learner besides observations. Start from [`Training::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Training {
    /// Whether episodes provide [`Episode::to_goal`](crate::Episode::to_goal),
    /// [`Episode::value`](crate::Episode::value) and [`Episode::best`](crate::Episode::best).
    pub expert: bool,
    /// Whether episodes provide [`Episode::state`](crate::Episode::state). If so, the states of every room are counted
    /// when the environment is created.
    pub state_numbers: bool,
    /// The penalty for an episode that ends without reaching the goal. The default is 0 under a rule with `earn` or
    /// `chance`. Under any other rule it is more than the cost of the room's longest best path.
    pub penalty: Option<Decimal>,
}

/// The action space and the observation space of an [`Environment`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Spaces {
    /// The label of each action, indexed by its number. A room may lack some of them, depending on its params.
    pub actions: Vec<String>,
    /// The name of each plane: the rule's tile classes, and last `agent`.
    pub planes: Vec<String>,
    /// The name of each class whose values the rule reads.
    pub values: Vec<String>,
    /// The factor by which [`Episode::values`](crate::Episode::values) are multiplied: 1, or 10⁹ if some room has a
    /// fractional value.
    pub value_scale: i64,
    /// The rows and columns of a plane. A smaller room lies in its top-left corner, with zeros around.
    pub size: (usize, usize),
    /// The number of headings, which is 4 or 8, or 0 if the rule has no heading.
    pub headings: usize,
    /// The name of each var, and the range that covers its values in all the rooms.
    pub vars: Vec<(String, RangeInclusive<i64>)>,
    /// The name and range of each other number that the future depends on: the goal's heading, the params and sizes
    /// that differ between rooms, and under a `deadline` the cost so far.
    pub context: Vec<(String, RangeInclusive<f64>)>,
    /// The greatest number of states in any room. It is 0 unless [`Training::state_numbers`] is set.
    pub states: usize,
    /// The height and width of [`Episode::pixels`](crate::Episode::pixels).
    pub image_size: (usize, usize),
    /// Whether the rule has a `chance` step.
    pub has_chance: bool,
    /// Whether the rule has `earn` or `chance`, so that an expert knows [`Episode::value`](crate::Episode::value).
    pub has_rewards: bool,
    /// The number of rooms.
    pub rooms: usize,
}

/// A rule and some rooms, for a learner to step through by numbered actions.
///
/// ```
/// use roomwalk::{Environment, Options, Room, Rule, Source};
///
/// let rooms = [Room::new().with("grid", "S./#G")];
/// let environment = Environment::with_expert(&Rule::load("four-way")?, &Options::default(), Source::Rooms(&rooms))?;
/// assert_eq!(environment.spaces().actions[1], "step(east)");
///
/// let mut episode = environment.episode();
/// episode.restart(0, 0)?;
/// assert_eq!(episode.mask(), [false, true, false, false]);
/// episode.step(1)?;
/// assert_eq!((episode.to_goal(), episode.best()), (Some(1.into()), vec![2]));
/// episode.step(2)?;
/// assert_eq!(episode.outcome(), Some("goal"));
/// # Ok::<(), roomwalk::Error>(())
/// ```
pub struct Environment(pub(super) Arc<EnvironmentData>);

/// The data that an environment shares with its episodes.
pub(super) struct EnvironmentData {
    pub evaluator: Evaluator,
    pub training: Training,
    pub rooms: Vec<SurveyedRoom>,
    pub spaces: Spaces,
    pub shape: Arc<ObservationShape>,
    /// A cache of solved rooms, keyed by position.
    solved: Mutex<BoundedCache<usize, Arc<SolvedRoom>>>,
}

/// A room, with what was learned about it when the environment was created.
pub(super) struct SurveyedRoom {
    pub given: Room,
    actions: Arc<ActionNumbering>,
    /// The room's own part of the context.
    pub context: Vec<f64>,
    pub penalty: OnceLock<decimal::Decimal>,
}

impl Environment {
    /// Creates an environment. The options that apply are `params`, `tiles`, `ignore`, `illegal` and the limits.
    ///
    /// # Errors
    /// Returns [`Error::Dataset`] for a bad room, and [`Error::Option`] if there is no room or the rule's actions
    /// cannot be listed in advance. It also fails as [`Evaluator::new`] and [`Evaluator::read`] do.
    pub fn new(rule: &Rule, options: &Options, source: Source) -> Result<Self, Error> {
        Self::with_training(rule, options, source, &Training::default())
    }

    /// Makes an environment with [`Training::expert`].
    ///
    /// # Errors
    /// Fails as [`Environment::with_training`] does.
    pub fn with_expert(rule: &Rule, options: &Options, source: Source) -> Result<Self, Error> {
        Self::with_training(rule, options, source, &Training { expert: true, ..Training::default() })
    }

    /// Creates an environment with the extras that `training` asks for.
    ///
    /// # Errors
    /// Fails as [`Environment::new`] does, or with [`Error::Option`] if `training` needs a table of states that the
    /// rule does not have.
    pub fn with_training(rule: &Rule, options: &Options, source: Source, training: &Training) -> Result<Self, Error> {
        let evaluator = Evaluator::new(rule, options)?;
        let rule = &*rule.0;
        check_training(rule, training).map_err(|why| Error::Option(why.to_owned()))?;
        let rooms = match source {
            Source::Rooms(rooms) => rooms.to_vec(),
            Source::Path(path) => evaluator.read(path)?.collect::<Result<_, _>>()?,
        };
        let (mut spaces, rooms) = survey(&evaluator, rooms, training)?;
        let shape = ObservationShape::new(rule, Size { rows: spaces.size.0, cols: spaces.size.1 }, spaces.value_scale);
        if shape.size.area().saturating_mul(1 + shape.classes.len() + 8 * shape.valued.len()) > MAX_OBSERVATION_BYTES {
            return Err(Error::Option(format!("an observation of {} cells is past the limit of 1 GiB", shape.size)));
        }
        let name = |&class: &usize| rule.tiles.classes[class].name.clone();
        spaces.planes = shape.classes.iter().map(name).chain(["agent".to_owned()]).collect();
        spaces.values = shape.valued.iter().map(name).collect();
        spaces.image_size = (image_size(shape.size).rows, image_size(shape.size).cols);
        let (training, shape) = (training.clone(), Arc::new(shape));
        let solved = Mutex::new(BoundedCache::new(MAX_CACHE_BYTES));
        Ok(Self(Arc::new(EnvironmentData { evaluator, training, rooms, spaces, shape, solved })))
    }

    /// Returns the action space and the observation space.
    pub fn spaces(&self) -> &Spaces {
        &self.0.spaces
    }
}

fn check_training(rule: &CheckedRule, training: &Training) -> Result<(), &'static str> {
    let has_table = rule.mode != Mode::Reach && can_list_states(rule).is_ok();
    if training.expert && !(has_table && (rule.mode == Mode::Search || rule.defines_rewards())) {
        return Err("an expert needs a search with no `deadline`, or a walk with `earn` or `chance`");
    }
    if training.state_numbers && !has_table {
        return Err("states have numbers only in a search with no `deadline`, or in a walk");
    }
    Ok(())
}

/// Loads every room, to work out action and observation spaces that cover them all.
fn survey(evaluator: &Evaluator, rooms: Vec<Room>, training: &Training) -> Result<(Spaces, Vec<SurveyedRoom>), Error> {
    let rule = evaluator.job.rules()[0];
    let mut spaces = Spaces {
        value_scale: 1,
        headings: if rule.has_heading() { rule.headings.into() } else { 0 },
        has_chance: rule.has_chance,
        has_rewards: rule.defines_rewards(),
        rooms: rooms.len(),
        ..Spaces::default()
    };
    let (mut worker, mut numbers) = (Worker::new(&evaluator.job, &evaluator.layout), FxHashMap::default());
    let (mut surveyed, mut facts) = (Vec::<SurveyedRoom>::new(), Facts::default());
    for (position, given) in rooms.into_iter().enumerate() {
        let bad_room = |error: RoomError| Error::Dataset(in_room(position, &error.to_string()));
        let engine = &*worker.load(0, &given.0.at(0)).map_err(bad_room)?;
        spaces.widen(engine);
        if training.state_numbers {
            let solved = SolvedRoom::new(engine, false).map_err(|abort| bad_room(engine.error(abort)))?;
            spaces.states = spaces.states.max(solved.len());
        }
        let mut numbered = ActionNumbering::default();
        for (id, label) in list_actions(engine).map_err(Error::Option)? {
            numbered.ids.push(id);
            numbered.numbers.push(*numbers.entry(label).or_insert_with_key(|label| {
                spaces.actions.push(label.clone());
                spaces.actions.len() - 1
            }));
        }
        let same_as_last = surveyed.last().map(|last| &last.actions).filter(|last| ***last == numbered);
        let actions = same_as_last.cloned().unwrap_or_else(|| Arc::new(numbered));
        surveyed.push(SurveyedRoom { given, actions, context: facts.of_room(engine), penalty: OnceLock::new() });
    }
    if spaces.actions.is_empty() {
        return Err(Error::Option("an environment needs a room with an action".to_owned()));
    }
    spaces.context = facts.drop_constant(&mut surveyed);
    if rule.deadline.is_some() {
        spaces.context.push(("cost".to_owned(), 0.0..=i64::MAX as f64));
    }
    Ok((spaces, surveyed))
}

impl Spaces {
    /// Widens the spaces to cover the observations of the loaded room.
    fn widen(&mut self, engine: &Engine) {
        if has_fractions(engine) {
            self.value_scale = 1_000_000_000;
        }
        let size = engine.loaded.board.size;
        self.size = (self.size.0.max(size.rows), self.size.1.max(size.cols));
        for (place, (var, range)) in engine.rule().vars.iter().zip(&engine.loaded.setting.vars).enumerate() {
            match self.vars.get_mut(place) {
                Some((_, known)) => *known = range.low.min(*known.start())..=range.high.max(*known.end()),
                None => self.vars.push((var.name.clone(), range.low..=range.high)),
            }
        }
    }
}

/// Assigns an index to each named number, or fact, that some room contributes to the context. A room that lacks a fact,
/// such as an item of a shorter list, has 0 at that index.
#[derive(Default)]
struct Facts(BTreeMap<String, usize>);

impl Facts {
    fn of_room(&mut self, engine: &Engine) -> Vec<f64> {
        let mut numbers = vec![0.0; self.0.len()];
        for (name, number) in room_facts(&engine.problem()) {
            let place = *self.0.entry(name).or_insert(numbers.len());
            numbers.resize(self.0.len(), 0.0);
            numbers[place] = number;
        }
        numbers
    }

    /// Drops the facts that are the same in every room, except for a goal heading. Returns the names and ranges of the
    /// rest, and rewrites each room's context to match.
    fn drop_constant(self, rooms: &mut [SurveyedRoom]) -> Vec<(String, RangeInclusive<f64>)> {
        let number = |room: &SurveyedRoom, place: usize| room.context.get(place).copied().unwrap_or(0.0);
        let (mut kept, mut places) = (Vec::new(), Vec::new());
        for (name, place) in self.0 {
            let numbers = rooms.iter().map(|room| number(room, place));
            let least = numbers.clone().fold(if name == GOAL_HEADING { -1.0 } else { f64::MAX }, f64::min);
            let greatest = numbers.fold(f64::MIN, f64::max);
            if least < greatest {
                kept.push((name, least..=greatest));
                places.push(place);
            }
        }
        for room in rooms {
            room.context = places.iter().map(|&place| number(room, place)).collect();
        }
        kept
    }
}

pub(super) fn in_room(position: usize, cause: &str) -> String {
    format!("the room at position {position}: {cause}")
}

impl EnvironmentData {
    /// Collects what an episode needs in the room at `position`, which the engine must have loaded.
    pub fn stage(&self, position: usize, engine: &Engine) -> Result<EpisodeContext, Abort> {
        let needs_states = self.training.expert || self.training.state_numbers;
        Ok(EpisodeContext {
            shape: self.shape.clone(),
            actions: self.rooms[position].actions.clone(),
            action_count: self.spaces.actions.len(),
            solved: needs_states.then(|| self.solved(position, engine)).transpose()?,
        })
    }

    fn solved(&self, position: usize, engine: &Engine) -> Result<Arc<SolvedRoom>, Abort> {
        let mut cache = self.solved.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(solved) = cache.get(&position) {
            return Ok(solved);
        }
        let solved = Arc::new(SolvedRoom::new(engine, self.training.expert && self.spaces.has_rewards)?);
        cache.insert(position, solved.clone(), solved.bytes());
        Ok(solved)
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Environment").field(self.spaces()).finish()
    }
}
