//! Compares a result with what a dataset says it should be.

use crate::base::datum::Datum;
use crate::base::decimal::{Decimal, with_decimal_point};
use crate::base::grid::Direction;
use crate::base::value::{Type, Value};
use crate::language::room::spell;

/// Returns whether `found` is the value that `expected` spells. `own` is the rule's `directions`.
pub(super) fn matches(found: &Datum, expected: &str, tolerance: Decimal, own: &spell::CustomDirections) -> bool {
    if let Some(number) = found.number() {
        let expected = Decimal::parse_rounded(&with_decimal_point(expected));
        return expected.is_some_and(|expected| number.0.abs_diff(expected.0) <= tolerance.0.unsigned_abs());
    }
    match found {
        Datum::Condition(holds) => spell::condition(expected) == Ok(*holds),
        Datum::Text(text)
            if Direction::named(text).is_some_and(|direction| spell::direction(expected, own) == Ok(direction)) =>
        {
            true
        }
        Datum::Text(text) => words(text).eq(words(expected)) || has_directions(text, expected, own),
        _ => false,
    }
}

/// Returns whether a path such as `step(east) step(south)` has the directions of a text such as `right down` or `ES`.
fn has_directions(path: &str, expected: &str, own: &spell::CustomDirections) -> bool {
    let direction =
        |label: &str| Some(Value::Offset(Direction::named(label.split_once('(')?.1.strip_suffix(')')?)?.offset()));
    let found: Option<_> = path.split(' ').map(direction).collect();
    found.is_some_and(|found| spell::param(expected, Type::Offsets, own) == Ok(Value::List(found)))
}

/// Splits text into lowercase words, so that a path or a pose matches in any letter case, and when written as a list.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|next: char| next.is_whitespace() || ",[]\"'".contains(next))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}
