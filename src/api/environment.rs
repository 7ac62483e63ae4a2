use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::decimal::Decimal;
use super::evaluator::{Evaluator, Options};
use super::room::Room;
use super::rule::Rule;
use super::table::Source;
use crate::analysis::can_list_states;
use crate::analysis::episode::{self, Numbered, Shape, has_fractions, list_actions};
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::engine::Engine;
use crate::engine::kernel::Query;
use crate::engine::search::graph::{Extent, Graph};
use crate::io::batch::Worker;
use crate::language::rule::Mode;

/// The most bytes in one observation.
const MAX_OBSERVED: usize = 1 << 30;
/// Graphs are kept for later episodes until they come to this many bytes.
const MAX_KEPT: usize = 1 << 30;

/// What the actions and observations of an [`Environment`] are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spaces {
    /// The label of each action, by its number. A room's params may leave it without some.
    pub actions: Vec<String>,
    /// The name of each plane: the rule's tile classes, and last `agent`.
    pub planes: Vec<String>,
    /// The name of each class whose values the rule reads.
    pub values: Vec<String>,
    /// What [`Episode::values`] are multiplied by: 1, or 10⁹ if some room has a value with a fraction.
    pub value_scale: i64,
    /// The rows and columns of a plane. A smaller room lies in its top-left corner, with zeros around.
    pub size: (usize, usize),
    /// 4 or 8, or 0 if the rule has no heading.
    pub headings: usize,
    /// Each var, with the values that it has in any room.
    pub vars: Vec<(String, RangeInclusive<i64>)>,
    /// How many rooms there are.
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
pub struct Environment(Arc<Shared>);

struct Shared {
    evaluator: Evaluator,
    rooms: Vec<(Room, Arc<Numbered>)>,
    spaces: Spaces,
    shape: Shape,
    /// For an expert: the graphs of some rooms, and their bytes.
    graphs: Option<Mutex<(Graphs, usize)>>,
}

/// By the room's position.
type Graphs = FxHashMap<usize, Arc<Graph>>;

impl Environment {
    /// Of the options, `params`, `tiles`, `ignore`, `illegal` and the limits count.
    ///
    /// # Errors
    /// [`Error::Dataset`] for a bad room, [`Error::Option`] if there is no room or the rule's actions cannot be listed
    /// beforehand, and those of [`Evaluator::new`] and [`Evaluator::read`].
    pub fn new(rule: &Rule, options: &Options, source: Source) -> Result<Self, Error> {
        Self::make(rule, options, source, false)
    }

    /// One whose episodes know [`Episode::to_goal`] and [`Episode::best`], from all the states of their room.
    ///
    /// # Errors
    /// Those of [`Environment::new`], or [`Error::Option`] unless the rule is a search with no `deadline`.
    pub fn with_expert(rule: &Rule, options: &Options, source: Source) -> Result<Self, Error> {
        Self::make(rule, options, source, true)
    }

    fn make(rule: &Rule, options: &Options, source: Source, expert: bool) -> Result<Self, Error> {
        let evaluator = Evaluator::new(rule, options)?;
        let rule = &*rule.0;
        if expert && (rule.mode != Mode::Search || can_list_states(rule).is_err()) {
            return Err(Error::Option("an expert needs a search with no `deadline`".to_owned()));
        }
        let rooms = match source {
            Source::Rooms(rooms) => rooms.to_vec(),
            Source::Path(path) => evaluator.read(path)?.collect::<Result<_, _>>()?,
        };
        let (mut spaces, actions) = survey(&evaluator, &rooms)?;
        let shape = Shape::new(
            rule,
            Size { rows: spaces.size.0, cols: spaces.size.1 },
            spaces.actions.len(),
            spaces.value_scale,
        );
        if shape.size.area().saturating_mul(1 + shape.classes.len() + 8 * shape.valued.len()) > MAX_OBSERVED {
            return Err(Error::Option(format!("an observation of {} cells is past the limit of 1 GiB", shape.size)));
        }
        let name = |&class: &usize| rule.tiles.classes[class].name.clone();
        spaces.planes = shape.classes.iter().map(name).chain(["agent".to_owned()]).collect();
        spaces.values = shape.valued.iter().map(name).collect();
        let (rooms, graphs) = (rooms.into_iter().zip(actions).collect(), expert.then(Mutex::default));
        Ok(Self(Arc::new(Shared { evaluator, rooms, spaces, shape, graphs })))
    }

    /// Its actions and observations.
    pub fn spaces(&self) -> &Spaces {
        &self.0.spaces
    }

    /// One that must be given a room with [`Episode::restart`].
    pub fn episode(&self) -> Episode {
        let Evaluator { job, layout, .. } = &self.0.evaluator;
        Episode { shared: self.0.clone(), engines: job.engines(layout), run: None }
    }
}

/// Loads every room, to find what all have between them. Gives each one's actions too.
fn survey(evaluator: &Evaluator, rooms: &[Room]) -> Result<(Spaces, Vec<Arc<Numbered>>), Error> {
    let rule = evaluator.job.rules()[0];
    let mut spaces = Spaces {
        actions: Vec::new(),
        planes: Vec::new(),
        values: Vec::new(),
        value_scale: 1,
        size: (0, 0),
        headings: if rule.has_heading() { rule.headings.into() } else { 0 },
        vars: Vec::new(),
        rooms: rooms.len(),
    };
    let (mut worker, mut numbers) = (Worker::new(&evaluator.job, &evaluator.layout), FxHashMap::default());
    let mut all: Vec<Arc<Numbered>> = Vec::new();
    for (position, room) in rooms.iter().enumerate() {
        let engine =
            worker.load(0, &room.0.at(0)).map_err(|error| Error::Dataset(in_room(position, &error.to_string())))?;
        if has_fractions(engine) {
            spaces.value_scale = 1_000_000_000;
        }
        let mut numbered = Numbered::default();
        for (id, label) in list_actions(engine).map_err(Error::Option)? {
            numbered.ids.push(id);
            numbered.numbers.push(*numbers.entry(label).or_insert_with_key(|label| {
                spaces.actions.push(label.clone());
                spaces.actions.len() - 1
            }));
        }
        all.push(all.last().filter(|last| ***last == numbered).cloned().unwrap_or_else(|| Arc::new(numbered)));
        let (size, ranges) = (engine.loaded.board.size, &engine.loaded.setting.vars);
        spaces.size = (spaces.size.0.max(size.rows), spaces.size.1.max(size.cols));
        for (place, (var, range)) in rule.vars.iter().zip(ranges).enumerate() {
            match spaces.vars.get_mut(place) {
                Some((_, known)) => *known = range.low.min(*known.start())..=range.high.max(*known.end()),
                None => spaces.vars.push((var.name.clone(), range.low..=range.high)),
            }
        }
    }
    if spaces.actions.is_empty() {
        Err(Error::Option("an environment needs a room with an action".to_owned()))
    } else {
        Ok((spaces, all))
    }
}

fn in_room(position: usize, cause: &str) -> String {
    format!("the room at position {position}: {cause}")
}

impl Shared {
    fn graph(&self, position: usize, engine: &Engine) -> Result<Option<Arc<Graph>>, String> {
        let Some(graphs) = &self.graphs else { return Ok(None) };
        let (kept, bytes) = &mut *graphs.lock().unwrap_or_else(PoisonError::into_inner);
        if !kept.contains_key(&position) {
            let graph = engine.with_graph(Query { from: None, extent: Extent::Whole }, |graph, _| Ok(graph));
            let graph = graph.map_err(|abort| engine.error(abort).to_string())?;
            if *bytes > MAX_KEPT {
                (*kept, *bytes) = Default::default();
            }
            *bytes += graph.bytes();
            kept.insert(position, Arc::new(graph));
        }
        Ok(kept.get(&position).cloned())
    }
}

/// One learner's way through one room after another. Until it has a room, it has no state and takes no step.
pub struct Episode {
    shared: Arc<Shared>,
    /// One, for the environment's rule.
    engines: Vec<Engine>,
    run: Option<episode::Episode>,
}

impl Episode {
    /// Begins in the room at this position. If that has several starts or headings, `draw` picks one, by its remainder.
    ///
    /// # Errors
    /// [`Error::Step`] if there is no such room, or it meets a fault or a limit.
    pub fn restart(&mut self, position: usize, draw: usize) -> Result<(), Error> {
        let shared = &*self.shared;
        let (room, actions) =
            shared.rooms.get(position).ok_or_else(|| Error::Step(in_room(position, "there is none")))?;
        let engines = std::mem::take(&mut self.engines);
        let mut worker = Worker::with_engines(&shared.evaluator.job, &shared.evaluator.layout, engines);
        let run = worker.load(0, &room.0.at(0)).map_err(|error| error.to_string()).and_then(|engine| {
            let (graph, start) = (shared.graph(position, engine)?, draw % engine.loaded.board.starts.len());
            // A learner may take any time.
            engine.loaded.time_up = None;
            episode::Episode::new(engine, &shared.shape, actions.clone(), graph, start)
                .map_err(|abort| engine.error(abort).to_string())
        });
        self.engines = worker.engines;
        self.run = None;
        self.run = Some(run.map_err(|cause| Error::Step(in_room(position, &cause)))?);
        Ok(())
    }

    /// Takes the action with this number, and gives its cost. One that does not apply ends the episode as `illegal`, or
    /// with [`Illegal::Stay`](crate::Illegal::Stay) costs 1 and changes nothing. After the end, nothing happens.
    ///
    /// # Errors
    /// [`Error::Step`] if there is no such number or no room, or the action meets a fault or a limit.
    pub fn step(&mut self, action: usize) -> Result<Decimal, Error> {
        let (engine, count) = (&self.engines[0], self.shared.shape.actions);
        match &mut self.run {
            None => Err(Error::Step("the episode has no room yet".to_owned())),
            Some(_) if action >= count => {
                Err(Error::Step(format!("an action's number is below {count}, unlike {action}")))
            }
            Some(run) => {
                run.step(engine, action).map(Decimal).map_err(|abort| Error::Step(engine.error(abort).to_string()))
            }
        }
    }

    /// `goal` once `until` holds, the name of a `stop`, or `illegal`.
    pub fn outcome(&self) -> Option<&str> {
        Some(self.run.as_ref()?.outcome.as_ref()?.name())
    }

    /// By number, whether each action applies. None does after the end.
    pub fn mask(&self) -> &[bool] {
        self.run.as_ref().map_or(&[], |run| &run.mask)
    }

    /// Writes 1 or 0 for each cell of each plane, row by row.
    ///
    /// # Panics
    /// If `planes` is not as long as that.
    pub fn write_planes(&self, planes: &mut [u8]) {
        if let Some(run) = &self.run {
            run.write_planes(&self.shared.shape, self.engines[0].rule().has_agent, planes);
        }
    }

    /// For each class of [`Spaces::values`], the present one of each cell, or 0. A direction is its eighths of a turn from north.
    pub fn values(&self) -> &[i64] {
        self.run.as_ref().map_or(&[], |run| &run.values)
    }

    /// Its place among the rule's headings, clockwise from north.
    pub fn heading(&self) -> usize {
        self.run.as_ref().map_or(0, |run| run.heading().eighths() * self.shared.spaces.headings / 8)
    }

    /// In the order of [`Spaces::vars`].
    pub fn vars(&self) -> &[i64] {
        self.run.as_ref().map_or(&[], |run| run.vars())
    }

    /// For an expert, the cost of the cheapest way to the goal, if there is one.
    pub fn to_goal(&self) -> Option<Decimal> {
        self.run.as_ref()?.to_goal().map(Decimal)
    }

    /// For an expert, the number of each action that begins a best path.
    pub fn best(&self) -> Vec<usize> {
        self.run.iter().flat_map(|run| run.best()).collect()
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Environment").field(self.spaces()).finish()
    }
}

impl std::fmt::Debug for Episode {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Episode").field("outcome", &self.outcome()).finish_non_exhaustive()
    }
}
