//! The interface between the lowering and the machine: the layout of a program's memory, and what its helpers do.
//!
//! Addresses count 64-bit words. The first part of the memory is the same in every program, and the constants here give
//! its addresses. `Addresses` gives the parts that depend on the shape, and the lowering allocates the rest.

use std::ops::Range;

use super::layout::StateLayout;
use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::base::value::{Type, Value};
use crate::engine::ir::Function;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::ClassId;

/// The address of the work that the current state may still take.
pub(super) const WORK_LEFT: usize = 0;
/// The address of the work that each state is allowed.
pub(super) const WORK_ALLOWED: usize = 1;
/// The clock is checked whenever the remaining work crosses a multiple of this.
pub(super) const WORK_BETWEEN_POLLS: i64 = 1 << 12;
/// The address of the number of writes in the undo log.
pub(super) const LOGGED: usize = 2;
/// The address of a counter that changes whenever the arrays change without being logged. Together with the length of
/// the log, it identifies the arrays' contents, so that cached queries can be validated.
pub(super) const EPOCH: usize = 3;
/// The addresses of the room's height and width, and of the number of words of a plane that the room uses.
pub(super) const ROWS: usize = 4;
pub(super) const COLS: usize = 5;
pub(super) const PLANE_WORDS: usize = 6;
/// The address of the number of states in the batch, or of the most steps that a walk may take.
pub(super) const COUNT: usize = 7;
/// The address of the cell at which a walk pauses. It holds -1 if the walk is to take one step, wherever that leads.
pub(super) const WATCHED: usize = 8;
/// The address of a flag that asks for a successor's arrays to be copied even if its action has not changed them.
pub(super) const COPIES_ARRAYS: usize = 9;
/// The address of the number of words of successors that have been written since the last flush.
pub(super) const WRITTEN: usize = 10;
/// The address of two words that receive an item of a list.
pub(super) const ITEM: usize = 11;
/// The address of the newest entries of the undo log: first the addresses written to, and then the words that were
/// overwritten. Older entries are spilled to the host.
pub(super) const LOG: usize = 16;
pub(super) const LOG_ENTRIES: usize = 64;
/// The address of a function's results, which have room for one word for each state of the batch.
pub(super) const RESULTS: usize = LOG + 2 * LOG_ENTRIES;
pub(crate) const MAX_BATCH: usize = 64;
/// The address of the scalar words of each state of the batch. The states share the arrays of the machine's own state.
pub(super) const BATCH: usize = RESULTS + MAX_BATCH;

/// The number of words that precede a successor's state. They are a tag, the action's member number, the cost, the
/// deadline and the amount earned. A rule with chance has no deadline, and that word holds the bits of the probability.
///
/// From its lowest bit up, the tag holds the parent state's position in the batch, whether the arrays have changed, the
/// `stop` that ended the action, and the action's family.
pub(super) const HEADER_WORDS: usize = 5;
pub(super) const TAG_CHANGED: u32 = 8;
/// The shift of the tag's `stop` field, which holds 0, or one more than the number of the step that stopped.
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
    /// Checks the remaining work, the time limit and whether the run has been cancelled.
    Poll,
    /// Moves the entries of the undo log from memory to the host, once the space in memory is full.
    Spill,
    /// `(length)` undoes writes until the log is that long.
    Undo,
    /// Passes the successors to the driver.
    Flush,
    /// `(loop, rounds, scalars, count)` returns whether a `while` has returned to an earlier state.
    Round,
    /// `(to, from, words)` copies words.
    Copy,
    /// `(to, from, words)` copies words, and logs those that it overwrites.
    Assign,
    /// `(to, a, b)` combines two planes, as do the next three.
    And,
    Or,
    Xor,
    AndNot,
    /// `(to, from, condition)` copies a plane if the condition holds, and otherwise writes an empty one.
    KeepIf,
    /// `(to, from, dy, dx)` writes the cells from which that offset leads into the plane `from`.
    LeadingTo,
    /// `(plane)` returns the number of cells in a plane.
    Count,
    /// `(plane, word)` returns the index of the first nonzero word at or after `word`, or else the number of words.
    NextWord,
    /// `(list)` empties a list.
    ListClear,
    /// `(list, first, second)` appends an item.
    ListPush,
    /// `(list, from)` fills `list` with the items of `from`, without duplicates.
    ListDistinct,
    /// `(list)` returns the length of a list.
    ListLength,
    /// `(list, place)` writes an item to [`ITEM`].
    ListItem,
    /// `(list, plane, dy, dx)` lists the cells of a plane, those farthest along the offset first.
    ListPieces,
    /// `(query, to, through, steps)` sets up a query of distances. `MeasureTargets` records the nearest targets too.
    Measure,
    MeasureTargets,
    /// `(query, cell)` returns the cell's distance.
    Distance,
    /// `(query, cell)` returns the index of the cell's nearest target, or -1 if there is none.
    Nearest,
    /// `(query, plane, colours, offsets)` finds regions.
    FindRegions,
    /// `(query, cell)` returns the size of the cell's region, or the number of regions if `cell` is -1.
    Region,
    /// Begins the first run of an action with chance. The action is run once for each sequence of draws.
    FirstRun,
    /// Begins a `chance` step, and returns whether its combinations have yet to be listed.
    BeginDraw,
    /// `(first, second)` adds a value to the combination that is being listed.
    Offer,
    /// `(weight)` ends the combination that is being listed, and gives it a weight.
    Weigh,
    /// `(to)` writes the drawn values, as two words each, and returns whether there was anything to draw.
    Draw,
    /// Records that the run has not failed, and returns the bits of its probability.
    FinishRun,
    /// Begins the next run, and returns whether there is one.
    NextRun,
    /// Returns whether any run of the action has failed.
    HasFailed,
    /// Begins an action in every cell at once. This helper and the rest are for tracing, which `run/trace.rs`
    /// describes.
    BeginLane,
    /// `(passing, truth, fails)` splits the lane by a condition that holds in the plane `passing`, and returns its
    /// truth in the part that continues. If `fails` is set, the cells in which the condition equals `truth` are
    /// dropped. Otherwise those in which it is false become a pending lane.
    Split,
    /// `(blocked, dy, dx, count)` moves the lane `count` steps, and returns whether any of its cells are left.
    Advance,
    /// Records that the lane has reached the end of its action. Its result is the first successor in the output.
    FinishLane,
    /// Abandons the lane, so that the cells in which it began are expanded one at a time.
    GiveUpLane,
    /// Switches to a pending lane, if there is one.
    EndLane,
}

/// The addresses of the parts of the memory that every program has, but whose positions depend on its shape.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Addresses {
    /// The buffer that successors are written to.
    pub output: usize,
    /// The machine's own state.
    pub state: usize,
    /// The plane of all the room's cells.
    pub room: usize,
    /// A plane with three uses. It holds the cells that a walk has entered, the cells where `until` holds during a
    /// trace, or the cells that a search has found when reports are evaluated.
    pub marked: usize,
    /// The plane of the current lane's cells.
    pub lane: usize,
    /// The largest valid field for each var and then for each class's values: the greatest value minus the field's
    /// base.
    pub spans: usize,
    /// The values of the params, as two words each.
    pub params: usize,
    /// The values of the reports, as two words each.
    pub reports: usize,
}

/// A function that computes a hoisted expression once for each room.
pub(super) struct Preparation {
    pub function: Function,
    /// Whether the result is the same in every room of one size, so that it can be kept for the next room.
    pub needs_only_size: bool,
}

type ClassAddresses = Vec<(ClassId, usize)>;

/// A description of the memory that a machine must set up for a program.
#[derive(Default)]
pub(super) struct MemoryMap {
    pub at: Addresses,
    /// The number of words allocated so far.
    pub words: usize,
    /// The address of the plane of each class that the program reads and never changes.
    pub planes: ClassAddresses,
    /// The address of the values of each such class whose values are read.
    pub values: ClassAddresses,
    /// The preparations, in the order in which they must run.
    pub preparations: Vec<Preparation>,
    /// The initial items of each of the host's lists.
    pub lists: Vec<Vec<[i64; 2]>>,
    /// The address of each distance or region query's flag, which says whether its cached result is valid.
    pub queries: Vec<usize>,
    /// The number of `while` loops, each of which needs a cycle finder.
    pub loops: usize,
    /// The ranges that an action may write, apart from the state and the log. The tracer saves them when a lane splits.
    pub temporaries: Vec<Range<usize>>,
}

impl MemoryMap {
    pub fn new(layout: &StateLayout, rule: &CheckedRule) -> Self {
        let output = BATCH + MAX_BATCH * layout.scalar_words;
        let state = output + OUTPUT_WORDS + HEADER_WORDS + layout.width;
        let (room, plane) = (state + layout.width, layout.plane_words());
        let spans = room + 3 * plane;
        let params = spans + layout.vars.len() + layout.values.len();
        let reports = params + 2 * rule.params.len();
        let at =
            Addresses { output, state, room, marked: room + plane, lane: room + 2 * plane, spans, params, reports };
        Self { at, words: reports + 2 * rule.reports.len(), ..Self::default() }
    }

    pub fn allocate(&mut self, words: usize) -> usize {
        self.words += words;
        self.words - words
    }

    /// Returns a class's address in `planes` or `values`. The first call for the class allocates its `words`.
    pub fn address_of(&mut self, table: fn(&mut Self) -> &mut ClassAddresses, class: ClassId, words: usize) -> usize {
        if let Some(&(_, address)) = table(self).iter().find(|known| known.0 == class) {
            return address;
        }
        let address = self.allocate(words);
        table(self).push((class, address));
        address
    }
}

/// Returns the number of words that a value of this type takes.
pub(super) fn words_of(of_type: Type) -> usize {
    if of_type == Type::Offset { 2 } else { 1 }
}

/// Encodes a value as two words. Returns `None` for a list, and for a decimal whose billionths do not fit in a word.
pub(super) fn encode(value: &Value) -> Option<[i64; 2]> {
    match *value {
        Value::Whole(number) => Some([number, 0]),
        Value::Decimal(number) => Some([number.0.try_into().ok()?, 0]),
        Value::Condition(holds) => Some([holds.into(), 0]),
        Value::Offset(offset) => Some([offset.dy, offset.dx]),
        Value::List(_) => None,
    }
}

/// Decodes a value that [`encode`] has written.
pub(super) fn decode([first, second]: [i64; 2], of_type: Type) -> Value {
    match of_type {
        Type::Decimal => Value::Decimal(Decimal(first.into())),
        Type::Condition => Value::Condition(first != 0),
        Type::Offset => Value::Offset(Offset { dy: first, dx: second }),
        _ => Value::Whole(first),
    }
}
