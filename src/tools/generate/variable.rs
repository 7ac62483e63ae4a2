//! The fields of a made room that vary, beside its cells.

use std::ops::RangeInclusive;

use super::dice::Dice;
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::language::room::{FIELDS, field_key};
use crate::language::rule::CheckedRule;

const LONGEST_PLAN: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// The field's.
    pub name: String,
    pub varies: Varies,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Varies {
    /// It is as in the room that a search began with.
    Never,
    /// Among 4 or 8.
    Direction(u8),
    Number(RangeInclusive<i64>),
    /// A share, as a count of units of this size.
    Share(RangeInclusive<i64>, Decimal),
    /// The order of these items.
    Order(Vec<Value>),
    /// A few of these words. Its value lists their places.
    Plan(Vec<String>),
}

impl Variable {
    /// From the items of `--vary`. Of two for one field, the later counts.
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

    /// From an item of `generate --vary`, if it is about the share of walls or of loops. A param hides those names.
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
        // Hundredths, unless an end is finer, so that the rooms fall into few groups.
        let unit = (0..=7).rev().map(|power| 10i128.pow(power)).find(|unit| low.0 % unit == 0 && high.0 % unit == 0)?;
        Some(Ok(Self { name, varies: Varies::Share((low.0 / unit) as i64..=(high.0 / unit) as i64, Decimal(unit)) }))
    }

    /// With no rules, any name may have a range.
    pub fn read(text: &str, rules: &[&CheckedRule]) -> Result<Self, String> {
        let (name, range) = text.split_once('=').map_or((text, None), |(name, range)| (name, Some(range)));
        let (key, params) = (field_key(name), rules.iter().flat_map(|rule| &rule.params));
        let param = params.clone().find(|param| field_key(&param.name) == key);
        let headings = rules.iter().filter(|rule| rule.has_heading()).map(|rule| rule.headings).min();
        let varies = match (param.map(|param| (param.of_type, &param.default)), range) {
            (None, None) if key == "heading" || key == "goal_heading" => {
                Varies::Direction(headings.or(rules.is_empty().then_some(4)).ok_or("the rule has no heading")?)
            }
            (Some((Type::Offset, _)), None) => Varies::Direction(4),
            (Some((_, Value::List(items))), None) => Varies::Order(items.to_vec()),
            (Some((Type::Whole | Type::Decimal, _)), Some(range)) => Varies::Number(read_range(range)?),
            (None, Some(range)) if rules.is_empty() && !key.is_empty() && !FIELDS.contains(&&*key) => {
                Varies::Number(read_range(range)?)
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
        matches!(self.varies, Varies::Share(..))
    }

    /// `None` if it never varies.
    pub fn draw(&self, dice: &mut Dice) -> Option<Value> {
        Some(match &self.varies {
            Varies::Never => return None,
            &Varies::Direction(count) => Value::Offset(Direction::all(count).nth(dice.below(count.into()))?.offset()),
            Varies::Number(range) => Value::Whole(dice.among(range)),
            Varies::Share(units, unit) => Value::Decimal(unit.times(dice.among(units) as u64)),
            Varies::Order(items) => {
                let mut items = items.clone();
                (1..items.len()).for_each(|last| items.swap(last, dice.below(last + 1)));
                Value::List(items.into())
            }
            Varies::Plan(words) => Value::List(
                (0..=dice.below(LONGEST_PLAN)).map(|_| Value::Whole(dice.below(words.len()) as i64)).collect(),
            ),
        })
    }

    /// As a dataset has it.
    pub fn spell(&self, value: &Value) -> String {
        let Value::List(items) = value else { return value.to_string() };
        match &self.varies {
            Varies::Plan(words) => {
                let gap = if words.iter().all(|word| word.chars().count() == 1) { "" } else { " " };
                items.iter().map(|place| &*words[place.whole() as usize]).collect::<Vec<_>>().join(gap)
            }
            _ => value.to_string(),
        }
    }
}

fn read_range(text: &str) -> Result<RangeInclusive<i64>, String> {
    let ends = text.split_once("..").and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
    let range = ends.map(|(low, high)| low..=high).filter(|range| !range.is_empty());
    range.ok_or_else(|| format!("{} is not a range of whole numbers, such as 1..5", quoted(text)))
}
