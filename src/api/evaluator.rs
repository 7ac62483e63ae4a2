use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::picture::Picture;
use super::room::Room;
use super::row::{Column, Row, Value};
use super::rule::Rule;
use super::stepper::Stepper;
use super::table::{self, Source, Table};
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::base::text::quoted;
use crate::engine::Engine;
use crate::engine::kernel::KernelChoice;
use crate::io::batch::{GivenRule, Job, Settings, Worker};
use crate::io::dataset::{DatasetEntry, FileStorage, ReadOptions, Sample};
use crate::io::results::{ResultLayout, RowOptions};
use crate::tools::view::{self, HeatMeasure};

/// The options for evaluating rooms. Start from [`Options::default`] and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Params for every room, by name and spelt as in a dataset. They override a room's own.
    pub params: Vec<(String, String)>,
    /// Extra columns, such as `path`, `trail` and `best_paths`.
    pub columns: Vec<String>,
    /// Whether a search may give any path to the goal, and not only a best one. This solves much larger puzzles.
    pub any: bool,
    /// The name of a field that holds a plan to replay, in place of walking or searching.
    pub replay: Option<String>,
    /// A regular expression whose last match in that field, or that match's first group, is the plan.
    pub extract: Option<String>,
    /// The effect of an action that does not apply, in a replay or an episode.
    pub illegal: Illegal,
    /// Fields of a room to copy into its rows, as text. For a [`Source::Path`], `all` is every field.
    pub keep: Vec<String>,
    /// Fields to ignore, even though their names resemble those of standard fields or params.
    pub ignore: Vec<String>,
    /// Extra symbols for tile classes, as pairs of a class and the symbols to put in it.
    pub tiles: Vec<(String, String)>,
    /// The tile class of every symbol that the rule does not know. By default such a symbol is its room's error.
    pub unknown: Option<String>,
    /// The number of threads for calls that take many rooms. The default is one for each core.
    pub threads: Option<usize>,
    /// The maximum number of steps in a walk. The default is 10⁹.
    pub max_steps: Option<u64>,
    /// The memory limit for each room, in bytes. The default is 1 GiB.
    pub max_memory: Option<u64>,
    /// The time limit for each room. The default is no limit.
    pub timeout: Option<Duration>,
    /// A flag that another thread can set to stop the evaluation promptly, even within a room.
    pub cancel: Option<Arc<AtomicBool>>,
    /// The paths and bytes of datasets and maps that are in memory. They are read in place of files on the disk.
    pub files: Vec<(PathBuf, Arc<[u8]>)>,
    /// Whether messages name the command line's options, and not these, so that rows are exactly those of `roomwalk
    /// run`.
    pub command_line_wording: bool,
}

impl Options {
    /// Converts the options to a job's settings. The params are left for the caller to add.
    pub(super) fn settings(&self) -> Settings {
        let usual = Limits::default();
        let (steps, memory) = (self.max_steps.unwrap_or(usual.steps), self.max_memory.unwrap_or(usual.memory));
        let caller = if self.command_line_wording { Caller::CommandLine } else { Caller::Library };
        let asked = self.keep.iter().chain(&self.replay).cloned().collect();
        let storage = FileStorage(self.files.iter().cloned().collect());
        Settings {
            limits: Limits { steps, memory, time: self.timeout, cancel: self.cancel.clone() },
            threads: self.threads,
            reading: ReadOptions { caller, asked, storage, ignored: self.ignore.clone(), ..ReadOptions::default() },
            tiles: self.tiles.clone(),
            unknown: self.unknown.clone(),
            any: self.any,
            extract: self.extract.clone(),
            stays: self.illegal == Illegal::Stay,
            ..Settings::default()
        }
    }

    pub(super) fn rows(&self) -> RowOptions {
        let (with, keep, replay) = (self.columns.clone(), self.keep.clone(), self.replay.clone());
        RowOptions { with, keep, replay, ..RowOptions::default() }
    }
}

/// The effect of an action that does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Illegal {
    /// It ends the run, with the outcome `illegal`.
    #[default]
    Stop,
    /// It is a step that costs 1 and changes nothing.
    Stay,
}

/// The choice of what a picture shows. The default is the room as given, with its path.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// The step to show in place of the whole path: 0 is the bare puzzle, and [`View::END`] is the last step.
    pub at: Option<u64>,
    /// The column of the table of states that shades the cells: `cost`, `to_goal`, `success` or `value`.
    pub heat: Option<String>,
}

impl View {
    /// The value of [`View::at`] that selects the last step.
    pub const END: u64 = u64::MAX;
}

/// A rule with its options, ready for rooms. It reads each `map` file once, and does not see later changes to it.
pub struct Evaluator {
    pub(super) job: Job,
    pub(super) layout: ResultLayout,
    columns: Arc<[Column]>,
    /// A pool of engines from earlier calls of `evaluate`, so that the next call need not allocate.
    idle: Mutex<Vec<Vec<Engine>>>,
}

// An evaluator is unwind safe because compiled rules hold no state, and an engine that a panic interrupts is thrown
// away.
impl UnwindSafe for Evaluator {}
impl RefUnwindSafe for Evaluator {}

impl Evaluator {
    /// Prepares a rule for evaluating rooms with these options.
    ///
    /// # Errors
    /// Returns [`Error::Option`] for a param or column that the rule does not have, or a value of the wrong type.
    pub fn new(rule: &Rule, options: &Options) -> Result<Self, Error> {
        Self::with_kernel(rule, options, KernelChoice::Auto)
    }

    /// Returns evaluators for the fuzzer: the reference interpreter, and then each kernel that must agree with it.
    #[cfg(fuzzing)]
    pub fn on_each_kernel(rule: &Rule, options: &Options) -> Result<Vec<Self>, Error> {
        use crate::base::kernel_name::Kernel::{General, Reference, Shifts};
        let choices = [
            KernelChoice::Only(Reference),
            KernelChoice::Only(General),
            KernelChoice::Interpreted,
            KernelChoice::Only(Shifts),
            KernelChoice::Auto,
        ];
        choices.into_iter().map(|kernel| Self::with_kernel(rule, options, kernel)).collect()
    }

    fn with_kernel(rule: &Rule, options: &Options, kernel: KernelChoice) -> Result<Self, Error> {
        let job = Job::new(vec![GivenRule::new(&rule.0, &options.params)], Settings { kernel, ..options.settings() })?;
        let layout = job.layout(&options.rows(), &Sample::default())?;
        let columns = Column::all(&job, &layout).into();
        Ok(Self { job, layout, columns, idle: Mutex::default() })
    }

    /// Returns the columns of every [`Row`], from `id` to `error`.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Evaluates one room on this thread. What is compiled for it is kept for later calls, from any thread.
    pub fn evaluate(&self, room: &Room) -> Row {
        let engines = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let engines = engines.unwrap_or_else(|| self.job.engines(&self.layout));
        let mut worker = Worker::with_engines(&self.job, &self.layout, engines);
        let entry = room.0.at(0);
        let row = worker.evaluate(&entry);
        let row = Row { columns: self.columns.clone(), values: self.layout.data(&row).map(Value::of).collect() };
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(worker.engines);
        }
        row
    }

    /// Evaluates rooms in parallel. The rows are in the rooms' order, and a room with no `id` gets its position, from
    /// 1.
    ///
    /// # Errors
    /// Returns [`Error::Cancelled`] if the run is cancelled, or [`Error::Io`] if threads cannot be started.
    pub fn evaluate_all(&self, rooms: &[Room]) -> Result<Vec<Row>, Error> {
        let table = self.results(Source::Rooms(rooms))?;
        Ok(table.rows.into_iter().map(|values| Row { columns: self.columns.clone(), values }).collect())
    }

    /// Evaluates all the rooms in parallel, and returns their results. A file's `expect_` fields are checked, and the
    /// column `matches` gives the verdict.
    ///
    /// # Errors
    /// Fails as [`Evaluator::evaluate_all`] and [`Evaluator::read`] do, or with [`Error::Option`] for a field that a
    /// file lacks.
    pub fn results(&self, source: Source) -> Result<Table, Error> {
        table::fill(&self.job, &self.layout.options, None, source)
    }

    /// Returns a row for each reachable state of each room, as `roomwalk states` writes them. `columns` names the extra
    /// columns, which may be `state` and `value`.
    ///
    /// # Errors
    /// Fails as [`Evaluator::results`] does, or with [`Error::Option`] for a rule that has no such table.
    pub fn states_with(&self, columns: &[&str], source: Source) -> Result<Table, Error> {
        let with = columns.iter().map(|&name| name.to_owned()).collect();
        table::fill(&self.job, &RowOptions { states: true, with, ..self.layout.options.clone() }, None, source)
    }

    /// Returns the table of [`Evaluator::states_with`], with no extra columns.
    ///
    /// # Errors
    /// Fails as [`Evaluator::states_with`] does.
    pub fn states(&self, source: Source) -> Result<Table, Error> {
        self.states_with(&[], source)
    }

    /// Returns a row for each result of each action in each state, as `roomwalk states --edges` writes them.
    ///
    /// # Errors
    /// Fails as [`Evaluator::states_with`] does.
    pub fn edges(&self, source: Source) -> Result<Table, Error> {
        let options = RowOptions { states: true, edges: true, with: Vec::new(), ..self.layout.options.clone() };
        table::fill(&self.job, &options, None, source)
    }

    /// Streams the rooms of a file or folder, in the format that its extension names.
    ///
    /// # Errors
    /// Returns [`Error::Dataset`], either at once or as the last item, for a fault that affects the whole file.
    pub fn read(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<impl Iterator<Item = Result<Room, Error>> + Send + 'static, Error> {
        let mut dataset = self.job.open(&[path.as_ref().to_owned()], None)?;
        let blocks = std::iter::from_fn(move || dataset.next_block().transpose())
            .scan(false, |has_failed, block| (!std::mem::replace(has_failed, block.is_err())).then_some(block));
        Ok(blocks.flat_map(|block| match block {
            Ok(block) => {
                (0..block.len()).map(|index| Ok(Room(DatasetEntry::of(&block, index, 0).to_owned()))).collect()
            }
            Err(error) => vec![Err(error)],
        }))
    }

    /// Draws the room and its path as SVG, as `roomwalk show` does.
    ///
    /// # Errors
    /// Returns [`Error::Dataset`] for a bad room, or [`Error::Option`] for a step or a heat that the room does not
    /// have.
    pub fn picture(&self, room: &Room, view: &View) -> Result<String, Error> {
        Ok(self.draw(room, view)?.drawn.svg())
    }

    /// Draws the room as [`Evaluator::picture`] does, but returns the drawing in parts, with the room's results.
    ///
    /// # Errors
    /// Fails as [`Evaluator::picture`] does.
    pub fn draw(&self, room: &Room, view: &View) -> Result<Picture, Error> {
        let measure = |name| {
            let measure = HeatMeasure::ALL.into_iter().find(|measure| measure.name() == name);
            measure.ok_or_else(|| {
                Error::Option(format!("heat is `cost`, `to_goal`, `success` or `value`, not {}", quoted(name)))
            })
        };
        let view = view::PictureOptions {
            at: view.at,
            heat: view.heat.as_deref().map(measure).transpose()?,
            lists_steps: false,
        };
        let mut worker = Worker::new(&self.job, &self.layout);
        let drawn = view::RoomPicture::new(&mut worker, &self.layout, &room.0.at(0), view)?;
        let values: Vec<_> = drawn.results.iter().cloned().map(Value::of).collect();
        Ok(Picture { drawn, row: (!values.is_empty()).then(|| Row { columns: self.columns.clone(), values }) })
    }

    /// Returns a stepper at the room's start state.
    ///
    /// # Errors
    /// Returns [`Error::Step`] for a bad room, or one without exactly one start and heading.
    pub fn stepper(&self, room: &Room) -> Result<Stepper<'_>, Error> {
        self.start_stepper(room, false)
    }

    /// Returns a stepper as [`Evaluator::stepper`] does, but accepts a room with several starts or headings. It begins
    /// where the best path does, or else at the first start.
    ///
    /// # Errors
    /// Returns [`Error::Step`] for a bad room.
    pub fn stepper_at_best_start(&self, room: &Room) -> Result<Stepper<'_>, Error> {
        self.start_stepper(room, true)
    }

    fn start_stepper(&self, room: &Room, picks_start: bool) -> Result<Stepper<'_>, Error> {
        let stepper = Worker::new(&self.job, &self.layout).into_stepper(&room.0.at(0), picks_start);
        stepper.map(Stepper::new).map_err(Error::Step)
    }
}

impl std::fmt::Debug for Evaluator {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Evaluator")
            .field("rule", &self.job.labels()[0])
            .field("columns", &self.layout.names)
            .finish_non_exhaustive()
    }
}
