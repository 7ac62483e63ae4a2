//! The limits on one room, and the reasons that a kernel gives up.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::outcome::Limit;
use crate::rule::CheckedRule;
use crate::text::grouped;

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
    pub fn describe(&self, limit: Limit, rule: &CheckedRule) -> String {
        match limit {
            Limit::Steps => format!("the walk is longer than {} steps (--max-steps)", grouped(self.steps)),
            Limit::Memory => {
                format!("the room needs more than {} bytes of memory (--max-memory)", grouped(self.memory))
            }
            Limit::Time => {
                format!("the room takes longer than {} s (--timeout)", self.time.unwrap_or_default().as_secs_f64())
            }
            Limit::Work => {
                let less = if rule.terms > LARGE_RULE {
                    format!(" ({} for a rule this large)", grouped(work_per_state(rule)))
                } else {
                    String::new()
                };
                format!(
                    "one state is past the limit of 2^28{less} cell entries, cell tests, `while` rounds and `for` values"
                )
            }
            Limit::Cancelled => "the run was cancelled".to_owned(),
        }
    }
}

fn work_per_state(rule: &CheckedRule) -> u64 {
    if rule.terms > LARGE_RULE {
        WORK_PER_STATE * LARGE_RULE.pow(2) as u64 / (rule.terms as u64).pow(2)
    } else {
        WORK_PER_STATE
    }
}

/// Why a kernel has no answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Abort {
    Fault(String),
    Limit(Limit),
    /// A slower kernel must take the room; the text says why.
    Declined(&'static str),
    /// The room is a list of obstacles, and must be spelt out first.
    NeedsCells,
}

impl From<Limit> for Abort {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// What is left of the limits, in one room.
pub(crate) struct Budget<'a> {
    pub limits: &'a Limits,
    deadline: Option<Instant>,
    work_per_state: u64,
    work_left: Cell<u64>,
    until_poll: Cell<u64>,
}

impl<'a> Budget<'a> {
    pub fn new(limits: &'a Limits, rule: &CheckedRule, deadline: Option<Instant>) -> Self {
        let work_per_state = work_per_state(rule);
        Self {
            limits,
            deadline,
            work_per_state,
            work_left: Cell::new(work_per_state),
            until_poll: Cell::new(WORK_BETWEEN_POLLS),
        }
    }

    /// Call before expanding a state with an interpreter.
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

    #[cold]
    fn poll(&self) -> Result<(), Limit> {
        self.until_poll.set(WORK_BETWEEN_POLLS);
        if self.limits.cancel.as_ref().is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            return Err(Limit::Cancelled);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) { Err(Limit::Time) } else { Ok(()) }
    }

    pub fn hold(&self, bytes: usize) -> Result<(), Limit> {
        if bytes as u64 > self.limits.memory { Err(Limit::Memory) } else { Ok(()) }
    }

    /// For kernels that lay out every state up front: a hashing one may still fit.
    pub fn hold_dense(&self, bytes: usize) -> Result<(), Abort> {
        self.hold(bytes).map_err(|_| Abort::Declined("its arrays for this room would not fit in --max-memory"))
    }
}
