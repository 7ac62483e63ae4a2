//! The limits on one room, and the reasons that a kernel has no answer.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use crate::base::caller::Caller;
use crate::base::outcome::Limit;
use crate::base::room_error::{Kind, RoomError};
use crate::base::text::grouped;

const WORK_PER_STATE: u64 = 1 << 28;
/// A unit of work takes longer the larger the rule, so past this many terms ever fewer are allowed.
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

    /// When the time is up for a room that begins now.
    pub fn time_up(&self) -> Option<Instant> {
        self.time.and_then(|time| Instant::now().checked_add(time))
    }

    /// A budget for reading or making one room, on a clock that starts now.
    pub fn begin(&self) -> Budget<'_> {
        Budget::new(self, 0, self.time_up())
    }

    /// `terms` is the size of the rule.
    pub fn error(&self, abort: Abort, terms: usize, caller: Caller) -> RoomError {
        match abort {
            Abort::Fault(error) => *error,
            Abort::Limit(limit) => Kind::Limit(limit).error(self.describe(limit, terms, caller)),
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
                let less = match terms > LARGE_RULE {
                    true => format!(" ({} for a rule this large)", grouped(work_per_state(terms))),
                    false => String::new(),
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

/// Why a kernel has no answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Abort {
    Fault(Box<RoomError>),
    Limit(Limit),
    /// The next kernel must take the room; the text says why.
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

/// What is left of the limits, for one kernel in one room.
pub(crate) struct Budget<'a> {
    pub limits: &'a Limits,
    time_up: Option<Instant>,
    work_per_state: u64,
    work_left: Cell<u64>,
    until_poll: Cell<u64>,
    /// Held by the room itself, before any kernel runs.
    base: usize,
    most_held: Cell<usize>,
}

impl<'a> Budget<'a> {
    /// `terms` is the size of the rule.
    pub fn new(limits: &'a Limits, terms: usize, time_up: Option<Instant>) -> Self {
        let work_per_state = work_per_state(terms);
        Self {
            limits,
            time_up,
            work_per_state,
            work_left: Cell::new(work_per_state),
            until_poll: Cell::new(WORK_BETWEEN_POLLS),
            base: 0,
            most_held: Cell::new(0),
        }
    }

    /// The same, with so many bytes already held.
    pub fn holding(self, base: usize) -> Self {
        Self { base, ..self }
    }

    /// The work that one state may take.
    pub fn work_per_state(&self) -> u64 {
        self.work_per_state
    }

    /// Call before an interpreter tests or expands a state.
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

    /// Notes that time has passed, and now and then looks at the clock.
    #[inline]
    pub fn tick(&self, work: u64) -> Result<(), Limit> {
        match self.until_poll.get().checked_sub(work) {
            Some(left) => self.until_poll.set(left),
            None => return self.poll(),
        }
        Ok(())
    }

    /// Looks at the clock, and at the wish to cancel.
    #[cold]
    pub fn poll(&self) -> Result<(), Limit> {
        self.until_poll.set(WORK_BETWEEN_POLLS);
        if self.limits.is_cancelled() {
            return Err(Limit::Cancelled);
        }
        if self.time_up.is_some_and(|time_up| Instant::now() > time_up) { Err(Limit::Time) } else { Ok(()) }
    }

    /// Checks all that the kernel needs for this room. Memory left over from other rooms must not be counted in, or
    /// they would decide this one's answer.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Limit> {
        if self.base.saturating_add(bytes) as u64 > self.limits.memory {
            return Err(Limit::Memory);
        }
        self.most_held.set(self.most_held.get().max(bytes));
        Ok(())
    }

    /// For a kernel that lays out every state up front. One that stores only the states that it meets may still fit.
    #[inline]
    pub fn hold_or_decline(&self, bytes: usize) -> Result<(), Abort> {
        self.hold(bytes).map_err(|_| Abort::Declined("its arrays for this room would not fit in memory"))
    }

    /// Checks, before a text is taken apart, that its items would fit at so many bytes each. `is_gap` finds their ends.
    #[inline]
    pub fn hold_items(&self, text: &str, bytes_each: usize, is_gap: impl Fn(u8) -> bool) -> Result<(), Limit> {
        if self.base.saturating_add(text.len().saturating_mul(bytes_each)) as u64 <= self.limits.memory {
            return Ok(());
        }
        self.hold(bytes_each * text.as_bytes().chunk_by(|&a, &b| is_gap(a) == is_gap(b)).count().div_ceil(2))
    }

    pub fn most_held(&self) -> usize {
        self.most_held.get()
    }
}
