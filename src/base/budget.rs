//! The resource limits on one room, and the reasons why a kernel may stop without an answer.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use crate::base::caller::Caller;
use crate::base::outcome::Limit;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::grouped;

const WORK_PER_STATE: u64 = 1 << 28;
/// A unit of work takes longer in a larger rule, so a rule with more terms than this is allowed fewer units.
const LARGE_RULE: usize = 512;
const WORK_BETWEEN_POLLS: u64 = 1 << 14;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub steps: u64,
    pub memory: u64,
    pub time: Option<Duration>,
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 1_000_000_000, memory: 1 << 30, time: None, cancel: None }
    }
}

impl Limits {
    pub fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|cancel| cancel.load(Ordering::Relaxed))
    }

    /// Returns the time at which a room that starts at this moment would time out.
    pub fn time_up(&self) -> Option<Instant> {
        self.time.and_then(|time| Instant::now().checked_add(time))
    }

    /// Returns a budget for reading or generating one room, and starts its clock.
    pub fn begin(&self) -> Budget<'_> {
        Budget::new(self, 0, self.time_up())
    }

    /// Converts an abort into the error that the user sees. `terms` is the size of the rule.
    pub fn error(&self, abort: Abort, terms: usize, caller: Caller) -> RoomError {
        match abort {
            Abort::Fault(error) => *error,
            Abort::Limit(limit) => RoomErrorKind::Limit(limit).error(self.describe(limit, terms, caller)),
            Abort::Declined(_) => unreachable!("the reference interpreter declines nothing"),
        }
    }

    fn describe(&self, limit: Limit, terms: usize, caller: Caller) -> String {
        match limit {
            Limit::Steps => {
                let option = caller.words("--max-steps", "max_steps");
                format!("the walk is longer than {} steps ({option})", grouped(self.steps))
            }
            Limit::Memory => {
                let option = caller.words("--max-memory", "max_memory");
                format!("the room needs more than {} bytes of memory ({option})", grouped(self.memory))
            }
            Limit::Time => {
                let option = caller.words("--timeout", "timeout");
                format!("the room takes longer than {} s ({option})", self.time.unwrap_or_default().as_secs_f64())
            }
            Limit::Work => {
                let less = if terms > LARGE_RULE {
                    format!(" ({} for a rule this large)", grouped(work_per_state(terms)))
                } else {
                    String::new()
                };
                format!(
                    "one state is past the limit of 2^28{less} cell entries, cell tests, `while` rounds and values of `for` and `every`"
                )
            }
            Limit::Cancelled => "the run was cancelled".to_owned(),
        }
    }
}

fn work_per_state(terms: usize) -> u64 {
    if terms > LARGE_RULE { WORK_PER_STATE * LARGE_RULE.pow(2) as u64 / (terms as u64).pow(2) } else { WORK_PER_STATE }
}

/// The reason why a kernel stopped without an answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Abort {
    Fault(Box<RoomError>),
    Limit(Limit),
    /// The kernel cannot handle the room, so the next one must try. The text gives the reason.
    Declined(&'static str),
}

impl From<RoomError> for Abort {
    fn from(fault: RoomError) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl From<Limit> for Abort {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// The time, work and memory that one kernel has left for one room.
pub(crate) struct Budget<'a> {
    pub limits: &'a Limits,
    time_up: Option<Instant>,
    work_per_state: u64,
    work_left: Cell<u64>,
    until_poll: Cell<u64>,
    /// The bytes that the room itself occupies before any kernel runs.
    base: usize,
    peak_bytes: Cell<usize>,
}

impl<'a> Budget<'a> {
    /// Creates a full budget. `terms` is the size of the rule, which scales the work allowed for each state.
    pub fn new(limits: &'a Limits, terms: usize, time_up: Option<Instant>) -> Self {
        let work_per_state = work_per_state(terms);
        Self {
            limits,
            time_up,
            work_per_state,
            work_left: Cell::new(work_per_state),
            until_poll: Cell::new(WORK_BETWEEN_POLLS),
            base: 0,
            peak_bytes: Cell::new(0),
        }
    }

    /// Returns this budget with `base` bytes already counted as in use.
    pub fn holding(self, base: usize) -> Self {
        Self { base, ..self }
    }

    /// Returns the number of units of work that one state may take.
    pub fn work_per_state(&self) -> u64 {
        self.work_per_state
    }

    /// Resets the allowance of work. An interpreter must call this before it tests or expands a state.
    #[inline]
    pub fn begin_state(&self) -> Result<(), Limit> {
        self.work_left.set(self.work_per_state);
        self.tick(1)
    }

    /// Counts work towards the limit on one state.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Limit> {
        self.work_left.set(self.work_left.get().checked_sub(work).ok_or(Limit::Work)?);
        self.tick(work)
    }

    /// Records work done, and polls the clock once enough has accumulated.
    #[inline]
    pub fn tick(&self, work: u64) -> Result<(), Limit> {
        match self.until_poll.get().checked_sub(work) {
            Some(left) => self.until_poll.set(left),
            None => return self.poll(),
        }
        Ok(())
    }

    /// Fails if the run has been cancelled or the time limit has passed.
    #[cold]
    pub fn poll(&self) -> Result<(), Limit> {
        self.until_poll.set(WORK_BETWEEN_POLLS);
        if self.limits.is_cancelled() {
            return Err(Limit::Cancelled);
        }
        if self.time_up.is_some_and(|time_up| Instant::now() > time_up) { Err(Limit::Time) } else { Ok(()) }
    }

    /// Checks that `bytes`, the kernel's total memory for this room, is within the limit. Memory left over from other
    /// rooms must not be included, or those rooms could change this one's answer.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Limit> {
        if self.base.saturating_add(bytes) as u64 > self.limits.memory {
            return Err(Limit::Memory);
        }
        self.peak_bytes.set(self.peak_bytes.get().max(bytes));
        Ok(())
    }

    /// Checks memory like `hold`, but declines the room instead of failing it. This suits a kernel that allocates every
    /// state up front, because one that stores only the states it visits may still fit.
    #[inline]
    pub fn hold_or_decline(&self, bytes: usize) -> Result<(), Abort> {
        self.hold(bytes).map_err(|_| Abort::Declined("its arrays for this room would not fit in memory"))
    }

    /// Checks, before a text is parsed, that its items would fit in memory at `bytes_each` bytes apiece. `is_gap`
    /// recognises the bytes that separate items.
    #[inline]
    pub fn hold_items(&self, text: &str, bytes_each: usize, is_gap: impl Fn(u8) -> bool) -> Result<(), Limit> {
        if self.base.saturating_add(text.len().saturating_mul(bytes_each)) as u64 <= self.limits.memory {
            return Ok(());
        }
        self.hold(bytes_each * text.as_bytes().chunk_by(|&a, &b| is_gap(a) == is_gap(b)).count().div_ceil(2))
    }

    /// Returns the largest number of bytes that `hold` has accepted.
    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes.get()
    }
}
