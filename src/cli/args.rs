//! Declares the commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};

use super::values;
use crate::base::budget::Limits;
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::engine::kernel::KernelChoice;
use crate::io::dataset::{Format, SheetLabels};
use crate::io::results::{Objective, RowFormat, StudyOptions};
use crate::language::room::CellSyntax;
use crate::tools::find::RoomOptions;
use crate::tools::generate::{Border, RoomFormat, RoomShape, Sizes};
use crate::tools::view::HeatMeasure;

const RULE: &str = "A built-in rule's name, or a .yaml file";
const DATASET: &str = "Files or folders of rooms, or - for standard input";
const OWN_PARAMS: &str = "Rules, each perhaps with its own params: RULE:NAME=VALUE,...";
const SAME_ON: &str = "The columns that make `same`, or answer for what the judge text prints";
const WITH: &str = "Extra columns: path, from, trail, best_paths, best_first, value, states, dead_states; with --replay, trail, best_cost, remaining, first_mistake";
const BORDER: &str = "Make the outermost cells wall, within the given size";
const ENCODING: &str = "The encoding of text that is not UTF-8 and has no BOM, such as windows-1252";
const VARY: &str = "Also change goal_heading, the order of a list param, or NAME=LOW..HIGH";

/// Declare a grid movement rule in YAML, then walk or search millions of rooms with it
#[derive(Parser)]
#[command(name = "roomwalk", version, max_term_width = 110)]
#[command(after_help = "Example:\n  roomwalk run turn-and-advance datasets/rooms.csv -o results.csv\n\n\
    Exit codes: 0 every room has an answer; 1 some room ended in error or limit, or missed an expectation; \
    2 the run could not start or finish.")]
pub(super) enum Command {
    /// Evaluate every room, and write one result row for each
    #[command(after_help = "Example:\n  roomwalk run turn-and-advance datasets/rooms.csv --with path -o results.csv")]
    Run {
        #[arg(help = RULE)]
        rule: String,
        #[arg(required = true, value_name = "DATASET", help = DATASET)]
        datasets: Vec<PathBuf>,
        #[command(flatten)]
        results: ResultArgs,
        #[command(flatten)]
        batch: BatchArgs,
    },
    /// Run several rules or params on the same rooms, and sum up which is best
    #[command(
        after_help = "Example:\n  roomwalk compare turn-and-advance four-way --on datasets/rooms.csv --sweep longest=1..4 -o rows.csv --summary summary.csv"
    )]
    Compare {
        #[arg(required = true, value_name = "RULE", help = OWN_PARAMS)]
        rules: Vec<String>,
        #[arg(long, required = true, num_args = 1.., value_name = "DATASET", help = DATASET)]
        on: Vec<PathBuf>,
        #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help = SAME_ON)]
        same_on: Vec<String>,
        #[command(flatten)]
        results: ResultArgs,
        #[command(flatten)]
        batch: BatchArgs,
    },
    /// Write a row for every state that can be reached, with its cost to the goal and its best actions
    #[command(after_help = "Example:\n  roomwalk states four-way datasets/rooms.csv -o states.csv")]
    States {
        #[arg(help = RULE)]
        rule: String,
        #[arg(required = true, value_name = "DATASET", help = DATASET)]
        datasets: Vec<PathBuf>,
        /// Extra columns: state (its number) and value
        #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help_heading = "Results")]
        with: Vec<String>,
        /// Write a row for each result of each action, in place of one for each state
        #[arg(long, help_heading = "Results")]
        edges: bool,
        #[command(flatten)]
        batch: BatchArgs,
    },
    /// Search for rooms: the hardest, the smallest that meets a condition, or one on which rules differ
    #[command(after_help = "Example:\n  roomwalk find four-way --size 8x8 --maximize steps")]
    Find(Find),
    /// Find the smallest input on which a contest program does not answer as the rule does
    #[command(after_help = "Example:\n  roomwalk stress turn-and-advance -o bad.in -- python3 solution.py")]
    Stress(StressArgs),
    /// Draw one room and its path
    #[command(after_help = "Example:\n  roomwalk show turn-and-advance datasets/rooms.csv --id 7 --trace")]
    Show(Show),
    /// Read a contest problem's input, and print only the answers
    #[command(after_help = "Example:\n  echo 3 3  1 1 0  1 1  1 2 3 4 | roomwalk judge cycle-on-block")]
    Judge(JudgeArgs),
    /// Find a rule's errors and slips, and run its examples
    #[command(after_help = "Example:\n  roomwalk check keys-and-doors --explain")]
    Check {
        #[arg(required = true, value_name = "RULE", help = RULE)]
        rules: Vec<String>,
        /// Show the kernel chosen, the state and the compiled moves
        #[arg(long)]
        explain: bool,
        /// The kernel that runs the examples
        #[arg(long, value_parser = values::kernel())]
        kernel: Option<KernelChoice>,
        #[command(flatten)]
        limits: RoomLimits,
    },
    /// List the built-in rules, or print one to start a new rule from
    #[command(after_help = "Example:\n  roomwalk rules knight > my-rule.yaml")]
    Rules {
        /// The rule to print
        name: Option<String>,
    },
    /// Make random rooms
    #[command(after_help = "Example:\n  roomwalk generate maze --count 1000 --size 21x21 --loops 0.1 -o mazes.csv")]
    Generate(Generate),
    /// Print the JSON Schema of a rule file, for an editor
    #[command(after_help = "Example:\n  roomwalk schema > rule.schema.json")]
    Schema,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  roomwalk completions bash > roomwalk.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The flags that control how a room is evaluated.
#[derive(Args)]
pub(super) struct Evaluation {
    /// A param for every room
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::pair, help_heading = "Rooms")]
    pub set: Vec<(String, String)>,
    /// The start of every room, as "ROW COL" or top-left
    #[arg(long, value_name = "CELL", help_heading = "Rooms")]
    pub start: Option<String>,
    /// The goal of every room
    #[arg(long, value_name = "CELL", help_heading = "Rooms")]
    pub goal: Option<String>,
    /// The heading at the start of every room, or any
    #[arg(long, value_name = "DIRECTION", help_heading = "Rooms")]
    pub heading: Option<String>,
    /// Put these symbols in this tile class
    #[arg(long, value_name = "CLASS=SYMBOLS", value_parser = values::pair, help_heading = "Rooms")]
    pub tile: Vec<(String, String)>,
    /// Put every symbol that a rule does not know in this tile class
    #[arg(long, value_name = "CLASS", help_heading = "Rooms")]
    pub unknown: Option<String>,
    /// The number of the first row and column [default: 0, or for judge text the rule's]
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(i64).range(0..=1), help_heading = "Rooms")]
    pub origin: Option<i64>,
    #[command(flatten)]
    pub limits: RoomLimits,
    /// How rooms are evaluated; the answers are the same [default: auto]
    #[arg(long, value_parser = values::kernel(), help_heading = "Running")]
    pub kernel: Option<KernelChoice>,
}

/// The flags of a command that works through many rooms.
#[derive(Args)]
pub(super) struct Running {
    /// The number of threads [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::threads, help_heading = "Running")]
    pub threads: Option<usize>,
    /// No progress bar and no summary
    #[arg(short, long, help_heading = "Running")]
    pub quiet: bool,
}

/// The flag that says which path a search is to find.
#[derive(Args, Clone, Copy, Default)]
pub(super) struct Pathfinding {
    /// Find some path to the goal, which need not be a best one. This solves much larger puzzles
    #[arg(long, help_heading = "Running")]
    pub any: bool,
}

#[derive(Args, Clone, Copy)]
pub(super) struct RoomLimits {
    /// The longest walk [default: 1000000000]
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Limits for each room")]
    pub max_steps: Option<u64>,
    #[command(flatten)]
    pub resources: Resources,
}

/// The limits that apply even where no room is walked.
#[derive(Args, Clone, Copy)]
pub(super) struct Resources {
    /// The most memory, such as 512M or 4GiB [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, help_heading = "Limits for each room")]
    pub max_memory: Option<u64>,
    /// The most time [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, help_heading = "Limits for each room")]
    pub timeout: Option<Duration>,
}

impl RoomLimits {
    pub fn limits(&self) -> Limits {
        let usual = Limits::default();
        let Resources { max_memory, timeout } = self.resources;
        let (steps, memory) = (self.max_steps.unwrap_or(usual.steps), max_memory.unwrap_or(usual.memory));
        Limits { steps, memory, time: timeout, cancel: None }
    }
}

/// The flags that describe how a dataset writes its rooms.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct DialectArgs {
    /// The datasets' format [default: by extension]
    #[arg(long)]
    pub format: Option<Format>,
    /// The dataset calls FIELD by another NAME
    #[arg(long, value_name = "FIELD=NAME", value_parser = values::pair)]
    pub column: Vec<(String, String)>,
    /// What one cell of a grid is [default: by the look of it]
    #[arg(long)]
    pub cells: Option<CellSyntax>,
    /// Fill short rows with this symbol
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true)]
    pub pad: Option<String>,
    /// Which edges of a sheet are labels, and not cells [default: by the look of it]
    #[arg(long)]
    pub labels: Option<SheetLabels>,
    /// These fields do not count, although they resemble ones that do
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Read a pair of numbers as x and y, which is column and row
    #[arg(long)]
    pub xy: bool,
    /// Read a pair of numbers as row and column, even beside fields such as start_x
    #[arg(long, conflicts_with = "xy")]
    pub yx: bool,
    #[arg(long, value_name = "LABEL", value_parser = values::encoding, help = ENCODING)]
    pub encoding: Option<&'static encoding_rs::Encoding>,
}

/// The flags that control how a dataset is read.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct ReadArgs {
    #[command(flatten)]
    pub spelling: DialectArgs,
    /// The size of every room, for a grid with no separator or a list of obstacles
    #[arg(long, value_name = "ROWSxCOLS", value_parser = values::size)]
    pub size: Option<Size>,
    /// The map of every room: a .map, a PNG or PGM image, a ROS map's .yaml, or a text grid
    #[arg(long, value_name = "FILE", conflicts_with = "maps")]
    pub map: Option<PathBuf>,
    /// Where `map` files are [default: beside the dataset]
    #[arg(long, value_name = "DIR")]
    pub maps: Option<PathBuf>,
    /// Neither write nor remove the ' that keeps a spreadsheet from running text
    #[arg(long)]
    pub raw_text: bool,
}

/// The flags that choose the columns of a room's row, and the checks on it.
#[derive(Args, Default)]
#[command(next_help_heading = "Results")]
pub(super) struct ResultArgs {
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help = WITH)]
    pub with: Vec<String>,
    /// Compare a result column with a field of the dataset
    #[arg(long, value_name = "COLUMN=FIELD", value_parser = values::pair)]
    pub expect: Vec<(String, String)>,
    /// How far a number may be from the one expected [default: 0]
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    pub tolerance: Option<Decimal>,
    /// Also write a page with charts and telling rooms
    #[arg(long, value_name = "FILE.html", value_parser = values::page)]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub plans: Plans,
    #[command(flatten)]
    pub pathfinding: Pathfinding,
    #[command(flatten)]
    pub studying: StudyArgs,
}

/// The flags that choose which variants are run, and how they are summed up.
#[derive(Args, Default)]
#[command(next_help_heading = "Studies")]
pub(super) struct StudyArgs {
    /// Run with each of a param's values: 1..4, or 20,40,80, or lists with ; between them
    #[arg(long, value_name = "NAME=VALUES", value_parser = values::sweep)]
    pub sweep: Vec<(String, Vec<String>)>,
    /// Write a row for each room and rule, as --sweep does
    #[arg(long)]
    pub long: bool,
    /// Also write a table with a row for each group and variant (.csv, .tsv, .jsonl, .yaml)
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// Group the rooms of the summary by these fields
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    pub by: Vec<String>,
    /// The summary's measure, of which less is better [default: the cost of the rooms that end in goal]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, alias = "minimise")]
    pub minimize: Option<String>,
    /// The summary's measure, of which more is better
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, alias = "maximise", conflicts_with = "minimize")]
    pub maximize: Option<String>,
}

impl StudyArgs {
    pub fn is_long(&self) -> bool {
        self.long || !self.sweep.is_empty()
    }

    /// Returns whether any of these options is given.
    pub fn is_asked(&self) -> bool {
        let Self { summary, by, minimize, maximize, .. } = self;
        self.is_long() || summary.is_some() || !by.is_empty() || minimize.is_some() || maximize.is_some()
    }

    pub fn options(&self) -> StudyOptions {
        let text = self.maximize.clone().or(self.minimize.clone());
        let objective = text.map(|text| Objective { text, is_maximized: self.maximize.is_some() });
        StudyOptions { by: self.by.clone(), objective, needs_measure: self.summary.is_some() }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Plans")]
pub(super) struct Plans {
    /// Replay the plan in this field, in place of walking or searching
    #[arg(long, value_name = "FIELD")]
    pub replay: Option<String>,
    /// What an action that does not apply does to a replay [default: stop]
    #[arg(long)]
    pub illegal: Option<OnIllegal>,
    /// Take each plan from the last match of this regular expression, or from its first group
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub extract: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum OnIllegal {
    /// It ends the replay, with the outcome illegal
    Stop,
    /// It is a step that costs 1 and changes nothing
    Stay,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum OutputFormat {
    Csv,
    Tsv,
    Jsonl,
    Yaml,
    Judge,
}

impl OutputFormat {
    pub fn rows(self) -> Result<RowFormat, String> {
        match self {
            Self::Csv => Ok(RowFormat::Csv),
            Self::Tsv => Ok(RowFormat::Tsv),
            Self::Jsonl => Ok(RowFormat::Jsonl),
            Self::Yaml => Ok(RowFormat::Yaml),
            Self::Judge => Err("--to judge is for `run`".to_owned()),
        }
    }
}

/// The flags that say where rows go, and how a long run is managed.
#[derive(Args)]
#[command(next_help_heading = "Results")]
pub(super) struct BatchArgs {
    /// Write to FILE (.csv, .tsv, .jsonl, .yaml) [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The results' format [default: by extension]; with run, judge writes 1.in, 1.out and so on to -o DIR
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<OutputFormat>,
    /// Copy these fields of the dataset, or all, into the results
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub keep: Vec<String>,
    /// Write only the rows where this holds, as in "goal and steps >= 15"
    #[arg(long = "where", value_name = "COND", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// Refuse to start afresh if the interrupted -o FILE was of another command
    #[arg(long, requires = "output", conflicts_with = "watch", help_heading = "Running")]
    pub resume: bool,
    /// Only the rooms whose position, from 0, leaves I when divided by N
    #[arg(long, value_name = "I/N", value_parser = values::shard, help_heading = "Running")]
    pub shard: Option<(u64, u64)>,
    /// Run again whenever a rule or a dataset changes
    #[arg(long, help_heading = "Running")]
    pub watch: bool,
    /// For the benchmarks: print the time in the serial reader and writer.
    #[arg(long, hide = true)]
    pub timings: bool,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub reading: ReadArgs,
}

#[derive(Args)]
pub(super) struct Show {
    #[arg(help = RULE)]
    pub rule: String,
    /// A file or folder of rooms, or - for standard input
    pub dataset: PathBuf,
    /// The room's id, or its position from 1 if it has none [default: the first room]
    #[arg(long, allow_hyphen_values = true)]
    pub id: Option<String>,
    /// List each action with the state after it, and at a dead end why each action fails
    #[arg(long)]
    pub trace: bool,
    /// Draw one moment: 0 is the bare puzzle, and end the last step [default: the room as given, with the path]
    #[arg(long, value_name = "STEP", value_parser = values::step)]
    pub at: Option<u64>,
    /// Shade each cell by the best such number among its states
    #[arg(long, value_name = "COLUMN")]
    pub heat: Option<HeatMeasure>,
    /// Draw an SVG picture in place of text
    #[arg(short, long, value_name = "FILE.svg", value_parser = values::picture)]
    pub output: Option<PathBuf>,
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help = WITH)]
    pub with: Vec<String>,
    /// Draw again whenever the rule or the dataset changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub plans: Plans,
    #[command(flatten)]
    pub pathfinding: Pathfinding,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub reading: ReadArgs,
}

#[derive(Args)]
pub(super) struct JudgeArgs {
    /// A rule with a `judge` key
    pub rule: String,
    /// Files of judge text, or folders of .in files
    #[arg(default_value = "-", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Compare the answers to each file with the .out or .ans beside it, token by token
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub pathfinding: Pathfinding,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub running: Running,
    #[arg(long, value_name = "LABEL", value_parser = values::encoding, help = ENCODING, help_heading = "Reading")]
    pub encoding: Option<&'static encoding_rs::Encoding>,
}

#[derive(Args)]
pub(super) struct Generate {
    /// The kind of room
    pub shape: RoomShape,
    /// How many rooms
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    pub count: u64,
    /// The size of each, or a range such as 1..8x1..8
    #[arg(long, value_name = "ROWSxCOLS", default_value = "15x15", value_parser = values::sizes)]
    pub size: Sizes,
    #[arg(long, help = BORDER)]
    pub border: bool,
    /// The same seed gives the same rooms, in every version and on every platform
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The share of walls, from 0 to 1 [default: 0.2; in a cave 0.45, before smoothing]
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    pub walls: Option<Decimal>,
    /// The share of a maze's inner walls to remove [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    pub loops: Option<Decimal>,
    /// Symbols, each put on a free cell of its own [default: SG]; --rule adds a start and a goal that it needs
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    pub marks: Option<String>,
    /// Draw with this rule's floor and wall
    #[arg(long, value_name = "RULE")]
    pub rule: Option<String>,
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help = format!("{VARY}, such as walls=0.1..0.4"))]
    pub vary: Vec<String>,
    /// Write to FILE (.csv, .tsv, .jsonl, .yaml; .txt for grids, .xsb for Sokoban) [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format [default: by extension]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<RoomFormat>,
    /// The number of threads [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::threads)]
    pub threads: Option<usize>,
    /// No progress bar
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub resources: Resources,
}

/// The flags that define which rooms `find` and `stress` search among.
#[derive(Args)]
#[command(next_help_heading = "Searching")]
pub(super) struct SearchArgs {
    /// The rooms' size, or a range such as 1..8x1..8 [default: 8x8 for find, 1..8x1..8 for stress]
    #[arg(long, value_name = "ROWSxCOLS", value_parser = values::sizes)]
    pub size: Option<Sizes>,
    #[arg(long, help = BORDER)]
    pub border: bool,
    /// Symbols that each have one cell, and move about; a start and a goal that the rule needs are added
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    pub marks: Option<String>,
    /// What the other cells may show, the plainest first [default: the rule's floor and wall; for stress, its other tiles too]
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    pub paint: Option<String>,
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help = VARY)]
    pub vary: Vec<String>,
    /// What a room must meet, as in "goal and best_paths == 1"
    #[arg(long = "where", value_name = "COND", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// How many rooms to evaluate [default: 200000 for find, 2000 for stress]
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub tries: Option<u64>,
    /// The same seed gives the same rooms, on any number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl SearchArgs {
    pub fn room_options(&self) -> RoomOptions<'_> {
        RoomOptions {
            sizes: self.size,
            border: Border(self.border),
            sketch: None,
            marks: self.marks.as_deref(),
            paint: self.paint.as_deref(),
            vary: &self.vary,
        }
    }
}

#[derive(Args)]
pub(super) struct Find {
    #[arg(required = true, value_name = "RULE", help = OWN_PARAMS)]
    pub rules: Vec<String>,
    /// Make this as great as it can be, as in "steps" or "a_steps - b_steps"
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, alias = "maximise")]
    pub maximize: Option<String>,
    /// Make this as little as it can be
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, alias = "minimise", conflicts_with = "maximize")]
    pub minimize: Option<String>,
    /// Make each room as small as it can be: fewest cells, then fewest walls
    #[arg(long)]
    pub shrink: bool,
    /// How many rooms to give, each from a search of its own
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::count)]
    pub count: u64,
    /// Give a room for each value of this column that can be found, in rising order
    #[arg(long, value_name = "COLUMN", conflicts_with = "count")]
    pub one_per: Option<String>,
    /// A text grid in which only the cells marked ? may change
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "size"])]
    pub sketch: Option<PathBuf>,
    /// Begin with the best of these rooms
    #[arg(long, value_name = "DATASET")]
    pub from: Vec<PathBuf>,
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help = SAME_ON)]
    pub same_on: Vec<String>,
    /// Extra columns: path, from, trail, best_paths, best_first, value, states, dead_states
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    pub with: Vec<String>,
    /// Write to FILE (.csv, .tsv, .jsonl, .yaml; .txt for grids, .xsb for Sokoban) [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format [default: by extension]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<RoomFormat>,
    #[command(flatten)]
    pub shaping: SearchArgs,
    #[command(flatten)]
    pub pathfinding: Pathfinding,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub spelling: DialectArgs,
}

#[derive(Args)]
pub(super) struct StressArgs {
    /// A rule with a `judge` key
    pub rule: String,
    /// The program and its arguments. It reads standard input, and is run with no shell
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    pub program: Vec<OsString>,
    /// The time that the program has for one input
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = values::seconds)]
    pub time_limit: Duration,
    /// Write the input that it fails on to FILE
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub shaping: SearchArgs,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub running: Running,
}
