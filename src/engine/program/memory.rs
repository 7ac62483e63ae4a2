//! What the lowering and the machine agree on: where things lie in a program's memory, and what its helpers do.

use std::ops::Range;

use super::layout::StateLayout;
use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::base::value::{Type, Value};
use crate::engine::ir::Function;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::ClassId;

/// The work that the present state may still take, and what each state is allowed.
pub(super) const WORK_LEFT: usize = 0;
pub(super) const WORK_ALLOWED: usize = 1;
/// The clock is looked at whenever the work left passes a multiple of this.
pub(super) const WORK_BETWEEN_POLLS: i64 = 1 << 12;
/// How many writes the undo log has. Together with the epoch, which changes whenever arrays do without being logged,
/// it identifies what the arrays hold.
pub(super) const LOGGED: usize = 2;
pub(super) const EPOCH: usize = 3;
/// The room's size, and the words of a plane that it uses.
pub(super) const ROWS: usize = 4;
pub(super) const COLS: usize = 5;
pub(super) const PLANE_WORDS: usize = 6;
/// The states in the batch, or the most steps that a walk may take.
pub(super) const COUNT: usize = 7;
/// The cell at which a walk pauses, or -1 if it is to take one step, wherever that leads.
pub(super) const WATCHED: usize = 8;
/// Whether a successor needs a copy of arrays that its action has not changed.
pub(super) const COPIES_ARRAYS: usize = 9;
/// The words of successors that have been written since the last flush.
pub(super) const WRITTEN: usize = 10;
/// Two words for a list's item.
pub(super) const ITEM: usize = 11;
/// The newest entries of the undo log, first their addresses and then the words that were there. Older ones are with
/// the host.
pub(super) const LOG: usize = 16;
pub(super) const LOG_ENTRIES: usize = 64;
/// What a function gives back for each state of the batch.
pub(super) const RESULTS: usize = LOG + 2 * LOG_ENTRIES;
pub(crate) const MAX_BATCH: usize = 64;
/// The scalar words of each state of the batch. They all share the arrays of the machine's own state.
pub(super) const BATCH: usize = RESULTS + MAX_BATCH;

/// A successor is a tag, the member of its action, its cost, its deadline and what it earned, and then its state. A rule
/// with chance has no deadline, and that word holds the bits of the probability.
///
/// From the lowest bit on, the tag has the place of the state that it comes from, whether its arrays have changed, its `stop`, and its family.
pub(super) const HEADER_WORDS: usize = 5;
pub(super) const TAG_CHANGED: u32 = 8;
/// It is 0, or one more than the number of the step that stopped.
pub(super) const TAG_STOP: u32 = 9;
pub(super) const TAG_FAMILY: u32 = 36;
/// Successors are flushed once they take this many words.
pub(super) const OUTPUT_WORDS: usize = 1024;

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The jobs that compiled code leaves to Rust. A plane or an array is given by its address.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Helper { $($(#[$doc])* $name,)* }

        pub(super) const HELPERS: &[Helper] = &[$(Helper::$name,)*];
    };
}

helpers! {
    /// Checks the work that is left, the clock and the wish to cancel.
    Poll,
    /// Takes the full part of the log that is in memory.
    Spill,
    /// `(length)` undoes writes until the log is that long.
    Undo,
    /// Passes the successors to the driver.
    Flush,
    /// `(loop, rounds, scalars, count)` says whether a `while` has come round to an earlier state.
    Round,
    /// `(to, from, words)` copies, and `Assign` logs what it overwrites.
    Copy,
    Assign,
    /// `(to, a, b)` combines two planes.
    And,
    Or,
    Xor,
    AndNot,
    /// `(to, from, condition)` copies a plane, or empties it unless the condition holds.
    KeepIf,
    /// `(to, from, dy, dx)` gives the cells from which that offset leads into a plane.
    LeadingTo,
    /// `(plane)` counts its cells.
    Count,
    /// `(plane, word)` gives the first word from there on that is not empty, or the number of words.
    NextWord,
    /// `(list)` empties it.
    ListClear,
    /// `(list, first, second)` appends an item.
    ListPush,
    /// `(list, from)` makes one list the items of another, each once.
    ListDistinct,
    /// `(list)` gives its length.
    ListLength,
    /// `(list, place)` writes an item to [`ITEM`].
    ListItem,
    /// `(list, plane, dy, dx)` lists the cells of a plane, those farthest along the offset first.
    ListPieces,
    /// `(query, to, through, steps)` begins to measure distances. `MeasureTargets` keeps the nearest targets too.
    Measure,
    MeasureTargets,
    /// `(query, cell)` gives the distance, or the index of the nearest target, which is -1 if there is none.
    Distance,
    Nearest,
    /// `(query, plane, colours, offsets)` finds regions.
    FindRegions,
    /// `(query, cell)` gives the size of the cell's region, or for -1 the number of regions.
    Region,
    /// These are for chance. This begins the first run of draws of an action.
    FirstRun,
    /// Begins a `chance` step, and says whether its combinations must be listed.
    BeginDraw,
    /// `(first, second)` lists a value of a combination, and `Weigh(weight)` ends the combination.
    Offer,
    Weigh,
    /// `(to)` writes the values that are drawn, as two words each, and says whether there are any.
    Draw,
    /// Notes that the run has not failed, and gives the bits of its probability.
    FinishRun,
    /// Begins the next run, and says whether there is one.
    NextRun,
    /// Says whether any run of the action has failed.
    HasFailed,
    /// The rest are for tracing, which `run/trace.rs` describes. This begins an action in every cell.
    BeginLane,
    /// `(passing, truth, fails)` says whether a condition holds. The cells in which it is `truth` are dropped if they
    /// `fail`, and otherwise become a lane of their own.
    Split,
    /// `(blocked, dy, dx, count)` moves the lane, and says whether any of it is left.
    Advance,
    /// The lane has come to the end of its action, which is the first successor.
    FinishLane,
    GiveUpLane,
    /// Goes on with a lane that waits, if there is one.
    EndLane,
}

/// Where the fixed parts of the memory lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Addresses {
    pub output: usize,
    /// The machine's own state.
    pub state: usize,
    /// Three planes: the cells of the room; those that a walk has entered, or in a trace those where `until` holds, or for
    /// reports those that a search has found; and the cells of a lane.
    pub room: usize,
    pub marked: usize,
    pub lane: usize,
    /// The span of each var and of each class's values, which is its greatest value less its least.
    pub spans: usize,
    /// Two words for each param, and for each report.
    pub params: usize,
    pub reports: usize,
}

/// A function that works something out once for each room.
pub(super) struct Preparation {
    pub function: Function,
    /// Whether its result is the same in every room of one size.
    pub needs_only_size: bool,
}

/// What a machine must set up for a program.
pub(super) struct MemoryMap {
    pub at: Addresses,
    pub words: usize,
    /// The planes, and the values, of the classes that never change and that the program reads.
    pub planes: Vec<(ClassId, usize)>,
    pub values: Vec<(ClassId, usize)>,
    /// They are run in this order.
    pub preparations: Vec<Preparation>,
    /// What each list begins with.
    pub lists: Vec<Vec<[i64; 2]>>,
    /// For each query of distances or regions, the word that says whether its result is known.
    pub queries: Vec<usize>,
    pub loops: usize,
    /// All that an action may write, apart from the state and the log.
    pub temporaries: Vec<Range<usize>>,
}

impl MemoryMap {
    pub fn new(layout: &StateLayout, rule: &CheckedRule) -> Self {
        let output = BATCH + MAX_BATCH * layout.scalar_words;
        let state = output + OUTPUT_WORDS + HEADER_WORDS + layout.width;
        let (room, plane) = (state + layout.width, layout.plane_words());
        let spans = room + 3 * plane;
        let params = spans + layout.vars.len() + layout.values.len();
        let at = Addresses {
            output,
            state,
            room,
            marked: room + plane,
            lane: room + 2 * plane,
            spans,
            params,
            reports: params + 2 * rule.params.len(),
        };
        Self {
            at,
            words: at.reports + 2 * rule.reports.len(),
            planes: Vec::new(),
            values: Vec::new(),
            preparations: Vec::new(),
            lists: Vec::new(),
            queries: Vec::new(),
            loops: 0,
            temporaries: Vec::new(),
        }
    }

    pub fn allocate(&mut self, words: usize) -> usize {
        self.words += words;
        self.words - words
    }
}

/// The words that a value of this type takes.
pub(super) fn words_of(of_type: Type) -> usize {
    if of_type == Type::Offset { 2 } else { 1 }
}

/// A value as two words. It is `None` for a decimal whose billionths do not fit in one, and for a list.
pub(super) fn encode(value: &Value) -> Option<[i64; 2]> {
    match *value {
        Value::Whole(number) => Some([number, 0]),
        Value::Decimal(number) => Some([number.0.try_into().ok()?, 0]),
        Value::Condition(holds) => Some([holds.into(), 0]),
        Value::Offset(offset) => Some([offset.dy, offset.dx]),
        Value::List(_) => None,
    }
}

/// The opposite of [`encode`].
pub(super) fn decode([first, second]: [i64; 2], of_type: Type) -> Value {
    match of_type {
        Type::Decimal => Value::Decimal(Decimal(first.into())),
        Type::Condition => Value::Condition(first != 0),
        Type::Offset => Value::Offset(Offset { dy: first, dx: second }),
        _ => Value::Whole(first),
    }
}
