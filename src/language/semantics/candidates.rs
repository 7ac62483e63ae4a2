//! Enumerates the actions of a state, one for each combination of `for` values, in the rule's order of preference.

use super::choices::{ChoiceValues, LabelStyle};
use super::interpret::Interpreter;
use super::world::{Halt, World};
use crate::base::grid::Cell;
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::rule::{CheckedRule, ForValues, Mode};
use crate::language::transitions::ActionId;

/// The value chosen for one `for` name.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub value: Value,
    shown: LabelStyle,
    /// The index of this value among the name's values, and the number of those values.
    place: u64,
    among: u64,
}

impl Pick {
    pub fn label(&self) -> String {
        match self.shown {
            LabelStyle::Plain => self.value.to_string(),
            LabelStyle::Word(word) => word.to_owned(),
            LabelStyle::Cell(Cell { row, col }) => format!("{row}:{col}"),
        }
    }
}

/// An action with its `for` values. It may or may not apply.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidate {
    pub family: usize,
    pub picks: Vec<Pick>,
}

impl Candidate {
    /// Builds a candidate by letting `choose` pick a value for each `for` name in turn. Returns `None` if it declines.
    pub fn choosing<W: World>(
        family: usize,
        before: &mut Interpreter<W>,
        mut choose: impl FnMut(&ChoiceValues) -> Option<Pick>,
    ) -> Result<Option<Self>, Halt> {
        let mut candidate = Self { family, picks: Vec::new() };
        for choice in &before.rule.actions[family].choices {
            before.locals = candidate.locals();
            let Some(pick) = choose(&ChoiceValues::of(choice, before)?) else { return Ok(None) };
            candidate.picks.push(pick);
        }
        Ok(Some(candidate))
    }

    /// Decodes an action's number. Returns `None` if the state has no such action.
    pub fn numbered<W: World>(action: ActionId, before: &mut Interpreter<W>) -> Result<Option<Self>, Halt> {
        let mut digits = action.member;
        let candidate = Self::choosing(action.family, before, |values| {
            let place = digits.checked_rem(values.count())?;
            digits /= values.count();
            values.pick(place)
        })?;
        Ok(if digits == 0 { candidate } else { None })
    }

    /// Encodes the candidate as a number. If several huge `for` ranges overflow 64 bits, this reports the work limit,
    /// which enumerating them would exceed anyway.
    pub fn id(&self) -> Result<ActionId, Limit> {
        let add_digit = |higher: u64, pick: &Pick| higher.checked_mul(pick.among)?.checked_add(pick.place);
        let member = self.picks.iter().rev().try_fold(0, add_digit).ok_or(Limit::Work)?;
        Ok(ActionId { family: self.family, member })
    }

    pub fn label(&self, rule: &CheckedRule) -> String {
        let name = &rule.actions[self.family].name;
        if self.picks.is_empty() {
            return name.clone();
        }
        format!("{name}({})", self.picks.iter().map(Pick::label).collect::<Vec<_>>().join(","))
    }

    pub fn locals(&self) -> Vec<Value> {
        self.picks.iter().map(|pick| pick.value.clone()).collect()
    }
}

impl ChoiceValues {
    /// Lists the values of a `for` name, without duplicates.
    fn of<W: World>(choice: &ForValues, before: &mut Interpreter<W>) -> Result<Self, Halt> {
        let mut values = before.values_of(choice)?;
        if let Self::Listed(listed) = &mut values {
            let mut seen = rustc_hash::FxHashSet::default();
            listed.retain(|(value, _)| seen.insert(value.clone()));
        }
        Ok(values)
    }

    fn pick(&self, place: u64) -> Option<Pick> {
        if place >= self.count() {
            return None;
        }
        let (value, shown) = self.get(place);
        Some(Pick { value, shown, place, among: self.count() })
    }

    /// Finds the value whose label is `text`, ignoring letter case.
    pub fn labelled(&self, text: &str) -> Option<Pick> {
        match self {
            Self::Range(range) => {
                let number: i64 = text.parse().ok().filter(|number| range.contains(number))?;
                self.pick(number.abs_diff(*range.start()))
            }
            Self::Listed(_) => {
                (0..).map_while(|place| self.pick(place)).find(|pick| pick.label().eq_ignore_ascii_case(text))
            }
        }
    }
}

/// A lazy enumeration of a state's candidates. It is lazy because a walk needs only the first that applies.
#[derive(Default)]
pub(crate) struct Candidates {
    current: Candidate,
    /// A stack with one entry for each `for` name reached so far: its values, and the index of the next one to try.
    open: Vec<(ChoiceValues, u64)>,
    next_family: usize,
}

impl Candidates {
    /// Returns the next candidate. The interpreter `before` must be in the state that the action is taken from.
    pub fn next<W: World>(&mut self, before: &mut Interpreter<W>) -> Result<Option<&Candidate>, Halt> {
        // A search tries every value, so it is charged for all of them up front and hits the work limit without delay.
        let is_lazy = before.rule.mode == Mode::Walk;
        loop {
            let depth = self.open.len();
            if let Some((values, place)) = self.open.last_mut() {
                self.current.picks.truncate(depth - 1);
                let Some(pick) = values.pick(*place) else {
                    self.open.pop();
                    continue;
                };
                *place += 1;
                before.world.spend(is_lazy.into())?;
                self.current.picks.push(pick);
            } else {
                self.current.family = self.next_family;
                self.next_family += 1;
            }
            let Some(action) = before.rule.actions.get(self.current.family) else { return Ok(None) };
            let Some(choice) = action.choices.get(depth) else { return Ok(Some(&self.current)) };
            before.locals = self.current.locals();
            let values = ChoiceValues::of(choice, before)?;
            before.world.spend(if is_lazy { 0 } else { values.count() })?;
            self.open.push((values, 0));
        }
    }
}
