//! The actions of a state, one for each combination of `for` values, in the order that ranks them.

use std::ops::RangeInclusive;

use super::interpret::{Halt, Interpreter, World};
use crate::rule::expr::Expr;
use crate::rule::{CheckedRule, Choice, Mode};
use crate::value::Value;

/// A `for` value, with the relative word that it was written as.
pub(crate) type Pick = (Value, Option<&'static str>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Candidate {
    pub action: usize,
    pub picks: Vec<Pick>,
}

impl Candidate {
    pub fn label(&self, rule: &CheckedRule) -> String {
        let name = &rule.actions[self.action].name;
        if self.picks.is_empty() {
            return name.clone();
        }
        format!("{name}({})", self.picks.iter().map(pick_label).collect::<Vec<_>>().join(","))
    }

    pub fn locals(&self) -> Vec<Value> {
        self.picks.iter().map(|(value, _)| value.clone()).collect()
    }
}

pub(crate) fn pick_label((value, word): &Pick) -> String {
    word.map_or_else(|| value.to_string(), str::to_owned)
}

/// The values of one `for` name.
pub(crate) enum Picks {
    Range(RangeInclusive<i64>),
    Listed(std::vec::IntoIter<Pick>),
}

impl Picks {
    /// The interpreter's locals are the values of the earlier names.
    pub fn of<W: World>(choice: &Choice, before: &mut Interpreter<W>) -> Result<Self, Halt> {
        let mut unless_missing = |expr: &Expr| match before.evaluate(expr) {
            Err(Halt::Fails(..)) => Ok(None),
            other => other.map(Some),
        };
        let mut picks = Vec::new();
        match choice {
            Choice::Range(low, high) => {
                if let Some(low) = unless_missing(low)?
                    && let Some(high) = unless_missing(high)?
                {
                    return Ok(Self::Range(low.whole()..=high.whole()));
                }
            }
            Choice::Items(items) => {
                for (item, word) in items {
                    picks.extend(unless_missing(item)?.map(|value| (value, *word)));
                }
            }
            Choice::List(list) => {
                picks.extend(unless_missing(list)?.iter().flat_map(Value::items).map(|item| (item.clone(), None)))
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        picks.retain(|(value, _)| seen.insert(value.clone()));
        Ok(Self::Listed(picks.into_iter()))
    }
}

impl Iterator for Picks {
    type Item = Pick;

    fn next(&mut self) -> Option<Pick> {
        match self {
            Self::Range(range) => range.next().map(|number| (Value::Whole(number), None)),
            Self::Listed(picks) => picks.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Range(range) => range.size_hint(),
            Self::Listed(picks) => picks.size_hint(),
        }
    }
}

/// Yields candidates lazily, since a walk needs only the first that applies.
#[derive(Default)]
pub(crate) struct Candidates {
    current: Candidate,
    /// What is left for each name that has a value, and for the next name.
    left: Vec<Picks>,
    begun: bool,
}

impl Candidates {
    /// `before` is in the state before the action.
    pub fn next<W: World>(&mut self, before: &mut Interpreter<W>) -> Result<Option<&Candidate>, Halt> {
        // A search tries every value, so it pays up front and meets the limit at once.
        let is_lazy = before.rule.mode == Mode::Walk;
        loop {
            if let Some(depth) = self.left.len().checked_sub(1) {
                self.current.picks.truncate(depth);
                let Some(pick) = self.left[depth].next() else {
                    self.left.pop();
                    continue;
                };
                before.world.spend(is_lazy.into())?;
                self.current.picks.push(pick);
            } else {
                self.current.action += usize::from(std::mem::replace(&mut self.begun, true));
            }
            let Some(action) = before.rule.actions.get(self.current.action) else { return Ok(None) };
            let Some(choice) = action.choices.get(self.left.len()) else { return Ok(Some(&self.current)) };
            before.locals = self.current.locals();
            let picks = Picks::of(choice, before)?;
            before.world.spend(if is_lazy { 0 } else { picks.size_hint().0 as u64 })?;
            self.left.push(picks);
        }
    }
}
