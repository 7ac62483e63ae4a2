//! The states that the actions of a batch lead to, as compiled code writes them.

use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::engine::program::lower::Program;
use crate::engine::program::memory::{HEADER_WORDS, TAG_CHANGED, TAG_FAMILY, TAG_STOP};
use crate::language::rule::{CheckedRule, Op};
use crate::language::transitions::{ActionId, Transition};

/// A sequence of successors. Each state's successors are adjacent, and in the order of the rule's actions.
#[derive(Clone, Copy)]
pub(crate) struct Successors<'a> {
    pub words: &'a [u64],
    pub program: &'a Program,
}

impl<'a> Successors<'a> {
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Successor<'a>> + Clone {
        let deadline_unit = self.program.deadline_unit;
        self.words
            .chunks_exact(HEADER_WORDS + self.program.layout.width)
            .map(move |words| Successor { words, deadline_unit })
    }
}

/// Removes the successors of each action with chance that has failed for some sequence of draws. Compiled code learns
/// of the failure only after it has written the other successors, and reports it with a final one of probability 0.
pub(super) fn remove_failed(words: &mut Vec<u64>, program: &Program) {
    let length = HEADER_WORDS + program.layout.width;
    let action_at = |words: &[u64], at: usize| Successor { words: &words[at..], deadline_unit: None }.action();
    let mut kept = 0;
    for at in (0..words.len()).step_by(length) {
        if words[at + 3] == 0 {
            while kept > 0 && action_at(words, kept - length) == action_at(words, at) {
                kept -= length;
            }
        } else {
            if kept < at {
                words.copy_within(at..at + length, kept);
            }
            kept += length;
        }
    }
    words.truncate(kept);
}

/// One successor: a header, which `memory.rs` describes, followed by a packed state.
#[derive(Clone, Copy)]
pub(crate) struct Successor<'a> {
    pub(super) words: &'a [u64],
    pub(super) deadline_unit: Option<i128>,
}

impl<'a> Successor<'a> {
    /// Returns the position in the batch of the parent state.
    #[inline]
    pub fn from(self) -> usize {
        self.words[0] as u8 as usize
    }

    /// Returns whether the action changed the arrays. If not, the successor holds valid arrays only if copies were
    /// requested.
    #[inline]
    pub fn has_changed_arrays(self) -> bool {
        self.words[0] >> TAG_CHANGED & 1 == 1
    }

    #[inline]
    pub fn action(self) -> ActionId {
        ActionId { family: (self.words[0] >> TAG_FAMILY) as usize, member: self.words[1] }
    }

    #[inline]
    pub fn stop(self, rule: &CheckedRule) -> Option<&Outcome> {
        let step = (self.words[0] & ((1 << TAG_FAMILY) - 1)) >> TAG_STOP;
        match &rule.code[step.checked_sub(1)? as usize].op {
            Op::Stop(outcome) => Some(outcome),
            _ => unreachable!("only a `stop` writes its number"),
        }
    }

    #[inline]
    pub fn cost(self) -> Decimal {
        Decimal(self.words[2].into())
    }

    #[inline]
    pub fn deadline(self) -> Decimal {
        self.deadline_unit.map_or(Decimal::NEVER, |unit| Decimal(i128::from(self.words[3] as i64) * unit))
    }

    #[inline]
    pub fn state(self) -> &'a [u64] {
        &self.words[HEADER_WORDS..]
    }

    pub fn transition(self, rule: &CheckedRule) -> Transition {
        let stop = self.stop(rule).cloned();
        let deadline = if stop == Some(Outcome::Fail) { Decimal::NEVER } else { self.deadline() };
        let earned = if rule.has_earn { Decimal((self.words[4] as i64).into()) } else { Decimal::ZERO };
        let probability = if rule.has_chance { f64::from_bits(self.words[3]) } else { 1.0 };
        Transition { action: self.action(), cost: self.cost(), earned, probability, stop, deadline }
    }
}
