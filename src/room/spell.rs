//! Every spelling of a number, cell and direction that a dataset or an option may use.

use super::poses::{Heading, Place};
use crate::caller::Caller;
use crate::decimal::Decimal;
use crate::grid::{Cell, Direction};
use crate::text::quoted;
use crate::value::{Type, Value};

/// What a rule's `directions` says that numbers mean.
pub(crate) type Numbered = [(i64, Direction)];

const ALPHABETS: [&str; 3] = ["NESW", "URDL", "^>V<"];

/// A whole number, also as `3.0`, which is how a column with gaps gets saved.
pub(crate) fn whole(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let number =
        text.parse().ok().or_else(|| text.replace(',', ".").strip_suffix(".00").and_then(|whole| whole.parse().ok()));
    // `1.000` is one in some countries and a thousand in others.
    let is_ambiguous = || text.split_once('.').is_some_and(|(_, places)| places == "000");
    number
        .or_else(|| decimal(text).ok().filter(|_| !is_ambiguous())?.to_whole())
        .ok_or_else(|| format!("{} is not a plain whole number", quoted(text)))
}

/// A decimal, also with a decimal comma where that cannot be a thousands separator.
pub(crate) fn decimal(text: &str) -> Result<Decimal, String> {
    Decimal::parse(&with_decimal_point(text)).ok_or_else(|| {
        format!("{} is not a plain number with at most nine places, such as 1250.5", quoted(text.trim()))
    })
}

pub(crate) fn with_decimal_point(text: &str) -> String {
    match text.trim().split_once(',') {
        Some((whole, places)) if places.len() != 3 || whole == "0" => format!("{whole}.{places}"),
        _ => text.trim().to_owned(),
    }
}

pub(crate) fn condition(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "1" | "1.0" => Ok(true),
        "false" | "no" | "0" | "0.0" => Ok(false),
        _ => Err(format!("{} is not `true` or `false`", quoted(text))),
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b',' | b';' | b'(' | b')' | b'[' | b']' | b'"' | b'\'' | b'\t' | b'\r' | b'\n')
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next| u8::try_from(next).is_ok_and(is_separator)).filter(|item| !item.is_empty())
}

/// Appends the cells that `text` lists, whose first row and column are numbered `origin`.
pub(crate) fn places(text: &str, origin: i64, caller: Caller, found: &mut Vec<Place>) -> Result<(), String> {
    let known = found.len();
    if digit_pairs(text.as_bytes(), origin, found) {
        return Ok(());
    }
    found.truncate(known);
    let wrong = || format!("{} is not a cell such as `2 3` or `top-left`, or a list of cells", quoted(text));
    let lowered = text.to_lowercase().replace('_', "-").replace("top ", "top-").replace("bottom ", "bottom-");
    if lowered.split([';', ')', ']']).any(|group| items(group).filter(|item| corner(item).is_none()).count() % 2 == 1)
        && items(&lowered).count() != 2
    {
        return Err(wrong());
    }
    let mut items = items(&lowered);
    while let Some(item) = items.next() {
        found.push(match corner(item) {
            Some(corner) => corner,
            None => {
                let (row, col) =
                    whole(item).ok().zip(items.next().and_then(|col| whole(col).ok())).ok_or_else(wrong)?;
                place(row, col, origin, caller)?
            }
        });
    }
    Ok(())
}

/// The usual spelling, in one pass, since a room may list thousands of obstacles. False for any other.
fn digit_pairs(bytes: &[u8], origin: i64, found: &mut Vec<Place>) -> bool {
    let (mut at, every_byte) = (0, |byte: u8| u64::from_le_bytes([byte; 8]));
    // Eight bytes at a time, so that the length of a number is no branch.
    let number = |at: &mut usize| {
        let rest = &bytes[*at..];
        let eight =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        let digits = u64::from_le_bytes(eight) ^ every_byte(b'0');
        let length = ((digits.wrapping_add(every_byte(0x80 - 10)) | digits) & every_byte(0x80)).trailing_zeros() / 8;
        *at += length as usize;
        let digits = digits.checked_shl(64 - 8 * length).filter(|_| length < 8)?;
        let pairs = (10 * digits + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (100 * pairs + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        Some(i64::from(10_000 * fours as u32 + (fours >> 32) as u32) - origin).filter(|&number| number >= 0)
    };
    loop {
        while bytes.get(at).is_some_and(|&byte| !byte.is_ascii_digit() && is_separator(byte)) {
            at += 1;
        }
        if at == bytes.len() {
            return true;
        }
        let Some(row) = number(&mut at) else { return false };
        while matches!(bytes.get(at), Some(b' ' | b',')) {
            at += 1;
        }
        let Some(col) = number(&mut at) else { return false };
        found.push(Place::Cell(Cell { row, col }));
    }
}

pub(crate) fn place(row: i64, col: i64, origin: i64, caller: Caller) -> Result<Place, String> {
    if origin == 1 && (row == 0 || col == 0) {
        let setting = caller.words("`--origin 1`", "`origin: 1`");
        return Err(format!("cell {row} {col} has a 0, but under {setting} rows and columns start at 1"));
    }
    Ok(Place::Cell(Cell { row: row.saturating_sub(origin), col: col.saturating_sub(origin) }))
}

fn corner(name: &str) -> Option<Place> {
    match name.split_once('-')? {
        (edge @ ("top" | "bottom"), side @ ("left" | "right")) => {
            Some(Place::Corner { bottom: edge == "bottom", right: side == "right" })
        }
        _ => None,
    }
}

/// A direction by its compass name, or as `up`, `right`, `down` or `left`.
fn direction_word(word: &str) -> Option<Direction> {
    let named = |names: &[&str]| names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|at| at as i64);
    let eighths = named(&Direction::NAMES).or_else(|| Some(2 * named(&["up", "right", "down", "left"])?))?;
    Some(Direction::NORTH.rotated(eighths))
}

/// The directions of one item of a list or plan: a word, or a run of letters from one alphabet.
pub(crate) fn direction_run(item: &str) -> Option<Vec<Direction>> {
    if let Some(direction) = direction_word(item) {
        return Some(vec![direction]);
    }
    let spelt_in =
        |alphabet| item.chars().map(|letter| Direction::in_alphabet(alphabet, letter.to_ascii_uppercase())).collect();
    ALPHABETS.into_iter().find_map(spelt_in)
}

pub(crate) fn direction(text: &str, numbered: &Numbered) -> Result<Direction, String> {
    let text = text.trim();
    if let [letter] = text.as_bytes()
        && let letter = char::from(letter.to_ascii_uppercase())
        && let Some(direction) = ALPHABETS.into_iter().find_map(|alphabet| Direction::in_alphabet(alphabet, letter))
    {
        return Ok(direction);
    }
    let diagonal = || {
        let quarters = ["NE", "SE", "SW", "NW"].iter().position(|name| name.eq_ignore_ascii_case(text))?;
        Some(Direction::NORTH.rotated(2 * quarters as i64 + 1))
    };
    if let Some(direction) =
        direction_word(text).or_else(diagonal).or_else(|| direction_word(&text.replace(['-', ' ', '_'], "")))
    {
        return Ok(direction);
    }
    let number =
        whole(text).map_err(|_| format!("{} is not a direction such as `north`, `N`, `up` or `^`", quoted(text)))?;
    let meant = numbered.iter().find(|&&(listed, _)| listed == number);
    meant
        .map(|&(_, direction)| direction)
        .ok_or_else(|| format!("the rule's `directions` does not say which way {number} is"))
}

pub(crate) fn heading(text: &str, numbered: &Numbered) -> Result<Heading, String> {
    if text.trim().eq_ignore_ascii_case("any") {
        Ok(Heading::Any)
    } else {
        direction(text, numbered).map(Heading::Facing)
    }
}

/// A param's value, read as the type of its default.
pub(crate) fn param(text: &str, of_type: Type, numbered: &Numbered) -> Result<Value, String> {
    let facing = |direction: Direction| Value::Offset(direction.offset());
    Ok(match of_type {
        Type::Whole => Value::Whole(whole(text).map_err(|cause| format!("{cause}, as the param's default is"))?),
        Type::Decimal => Value::Decimal(decimal(text)?),
        Type::Condition => Value::Condition(condition(text)?),
        Type::Offset => facing(direction(text, numbered)?),
        Type::Wholes => Value::List(items(text).map(|item| whole(item).map(Value::Whole)).collect::<Result<_, _>>()?),
        Type::Offsets => {
            let mut directions = Vec::new();
            for item in items(text) {
                match direction_run(item) {
                    Some(run) => directions.extend(run),
                    None => directions.push(direction(item, numbered)?),
                }
            }
            Value::List(directions.into_iter().map(facing).collect())
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str, origin: i64) -> Result<Vec<Place>, String> {
        let mut found = Vec::new();
        places(text, origin, Caller::CommandLine, &mut found).map(|()| found)
    }

    #[test]
    fn every_spelling_of_a_cell_is_the_same_cell() {
        for text in ["2 3", "2,3", "(2, 3)", "[2, 3]", " 2.0 3.0 ", "2;3", "[\"2\",\"3\"]"] {
            assert_eq!(cells(text, 0), Ok(vec![Place::Cell(Cell { row: 2, col: 3 })]), "{text}");
        }
        assert_eq!(cells("1 0; 1 2", 0), cells("[(1, 0), (1, 2)]", 0));
        assert_eq!(cells("Bottom Left", 0), Ok(vec![Place::Corner { bottom: true, right: false }]));
    }

    #[test]
    fn numbers_of_every_length_are_read() {
        for row in [0, 9, 10, 987, 1234, 90_807, 999_999, 7_654_321, 12_345_678, 1 << 40] {
            assert_eq!(
                cells(&format!("{row} 5;5 {row}"), 0),
                Ok(vec![Place::Cell(Cell { row, col: 5 }), Place::Cell(Cell { row: 5, col: row })])
            );
        }
    }

    #[test]
    fn what_is_not_pairs_is_refused() {
        for text in ["2", "2.3", "1 2 3", "[(1, 2, 3), (4, 5, 6)]", "middle"] {
            assert!(cells(text, 0).is_err(), "{text}");
        }
        assert!(cells("0 1", 1).unwrap_err().contains("--origin 1"));
    }

    #[test]
    fn a_pair_of_letters_is_a_diagonal_alone_and_two_items_in_a_list() {
        assert_eq!(direction("ne", &[]).unwrap().name(), "northeast");
        assert_eq!(param("NE", Type::Offsets, &[]), param("up, >", Type::Offsets, &[]));
        assert!(param("NURD", Type::Offsets, &[]).is_err());
    }

    #[test]
    fn separators_that_could_be_thousands_are_refused() {
        assert_eq!(decimal("0,35"), decimal("0.35"));
        assert!(decimal("1,250").is_err() && whole("1.000").is_err() && whole("1,000").is_err());
    }
}
