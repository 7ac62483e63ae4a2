//! The fields of a generated room, other than its cells, that vary from room to room.

use std::ops::RangeInclusive;

use super::rng::SeededRng;
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::language::room::{FIELDS, field_key};
use crate::language::rule::CheckedRule;

const MAX_PLAN_LENGTH: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct VariedField {
    /// The name of the field.
    pub name: String,
    pub varies: Domain,
}

/// The values that a variable can take.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Domain {
    /// The value stays as it is in the room that a search began with.
    Never,
    /// One of this many directions, which is 4 or 8.
    Direction(u8),
    Number(RangeInclusive<i64>),
    /// A fraction from 0 to 1, given as a range of multiples and the unit that they multiply.
    Share(RangeInclusive<i64>, Decimal),
    /// A permutation of these items.
    Order(Vec<Value>),
    /// A short sequence of these words. The value is a list of indices into them.
    Plan(Vec<String>),
}

impl VariedField {
    /// Parses the items of `--vary`. If two name the same field, the later one wins.
    pub fn read_all(items: &[String], rules: &[&CheckedRule], has_shares: bool) -> Result<Vec<Self>, String> {
        let mut all: Vec<Self> = Vec::new();
        for item in items {
            let share = Self::read_share(item, rules).filter(|_| has_shares);
            let variable =
                share.unwrap_or_else(|| Self::read(item, rules)).map_err(|cause| format!("--vary: {cause}"))?;
            all.retain(|known| known.name != variable.name);
            all.push(variable);
        }
        Ok(all)
    }

    /// Parses an item of `generate --vary` that varies the share of walls or of loops. Returns `None` for any other
    /// item, and if a param has that name.
    fn read_share(text: &str, rules: &[&CheckedRule]) -> Option<Result<Self, String>> {
        let (name, range) = text.split_once('=').unwrap_or((text, ""));
        let name = field_key(name);
        let is_param = rules.iter().flat_map(|rule| &rule.params).any(|param| field_key(&param.name) == name);
        if is_param || !matches!(&*name, "walls" | "loops") {
            return None;
        }
        let share = |end: &str| Decimal::parse(end.trim()).filter(|share| (Decimal::ZERO..=1.into()).contains(share));
        let ends = range.split_once("..").and_then(|(low, high)| share(low).zip(share(high)));
        let Some((low, high)) = ends.filter(|(low, high)| low <= high) else {
            return Some(Err(format!("{name} is a share from 0 to 1, as in `{name}=0.1..0.4`")));
        };
        // The unit is a hundredth unless a bound needs a finer one, so that the rooms fall into few groups.
        let unit = (0..=7).rev().map(|power| 10i128.pow(power)).find(|unit| low.0 % unit == 0 && high.0 % unit == 0)?;
        Some(Ok(Self { name, varies: Domain::Share((low.0 / unit) as i64..=(high.0 / unit) as i64, Decimal(unit)) }))
    }

    /// Parses `NAME` or `NAME=LOW..HIGH`. If there are no rules to check against, any name but that of a standard field
    /// may have a range.
    pub fn read(text: &str, rules: &[&CheckedRule]) -> Result<Self, String> {
        let (name, range) = text.split_once('=').map_or((text, None), |(name, range)| (name, Some(range)));
        let (key, params) = (field_key(name), rules.iter().flat_map(|rule| &rule.params));
        let param = params.clone().find(|param| field_key(&param.name) == key);
        let headings = rules.iter().filter(|rule| rule.has_heading()).map(|rule| rule.headings).min();
        let varies = match (param.map(|param| (param.of_type, &param.default)), range) {
            (None, None) if key == "heading" || key == "goal_heading" => {
                Domain::Direction(headings.or(rules.is_empty().then_some(4)).ok_or("the rule has no heading")?)
            }
            (Some((Type::Offset, _)), None) => Domain::Direction(4),
            (Some((_, Value::List(items))), None) => Domain::Order(items.to_vec()),
            (Some((Type::Whole | Type::Decimal, _)), Some(range)) => Domain::Number(read_range(range)?),
            (None, Some(range)) if rules.is_empty() && !key.is_empty() && !FIELDS.contains(&&*key) => {
                Domain::Number(read_range(range)?)
            }
            (Some((of_type, _)), _) => {
                return Err(format!(
                    "{} is {of_type}; a number varies as NAME=LOW..HIGH, and a list or a direction as NAME",
                    quoted(name)
                ));
            }
            (None, _) if rules.is_empty() => {
                return Err(format!(
                    "{} is not `goal_heading` or NAME=LOW..HIGH; a list's order needs `--rule`",
                    quoted(text)
                ));
            }
            (None, _) => {
                let choices = suggestion(name, params.map(|param| param.name.as_str()).chain(["goal_heading"]));
                return Err(format!("{} cannot vary; {choices}", quoted(text)));
            }
        };
        Ok(Self { name: param.map_or(key, |param| param.name.clone()), varies })
    }

    pub fn is_share(&self) -> bool {
        matches!(self.varies, Domain::Share(..))
    }

    /// Draws a random value, or returns `None` if the variable never varies.
    pub fn draw(&self, rng: &mut SeededRng) -> Option<Value> {
        Some(match &self.varies {
            Domain::Never => return None,
            &Domain::Direction(count) => Value::Offset(Direction::all(count).nth(rng.below(count.into()))?.offset()),
            Domain::Number(range) => Value::Whole(rng.among(range)),
            Domain::Share(units, unit) => Value::Decimal(unit.times(rng.among(units) as u64)),
            Domain::Order(items) => {
                let mut items = items.clone();
                for last in 1..items.len() {
                    items.swap(last, rng.below(last + 1));
                }
                Value::List(items.into())
            }
            Domain::Plan(words) => Value::List(
                (0..=rng.below(MAX_PLAN_LENGTH)).map(|_| Value::Whole(rng.below(words.len()) as i64)).collect(),
            ),
        })
    }

    /// Formats a value as a dataset spells it.
    pub fn spell(&self, value: &Value) -> String {
        let (Domain::Plan(words), Value::List(items)) = (&self.varies, value) else { return value.to_string() };
        let gap = if words.iter().all(|word| word.chars().count() == 1) { "" } else { " " };
        items.iter().map(|place| &*words[place.whole() as usize]).collect::<Vec<_>>().join(gap)
    }
}

fn read_range(text: &str) -> Result<RangeInclusive<i64>, String> {
    let ends = text.split_once("..").and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
    let range = ends.map(|(low, high)| low..=high).filter(|range| !range.is_empty());
    range.ok_or_else(|| format!("{} is not a range of whole numbers, such as 1..5", quoted(text)))
}
