//! Parses numbers, conditions and directions in every notation that a dataset or an option may use.

use super::poses::Heading;
use crate::base::decimal::{Decimal, with_decimal_point};
use crate::base::grid::Direction;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};

/// The custom words and numbers that a rule's `directions` key defines, each with its direction.
pub(crate) type CustomDirections = [(String, Direction)];

const ALPHABETS: [&str; 3] = ["NESW", "URDL", "^>V<"];

/// Returns whether the text is a missing value, or a list of them, as R, pandas, a spreadsheet or YAML writes it.
pub(crate) fn is_absent(text: &str) -> bool {
    const WORDS: [&str; 9] = ["NA", "NaN", "np.nan", ".nan", "N/A", "#N/A", "<NA>", "null", "None"];
    let is_word = |item: &str| WORDS.iter().any(|word| word.eq_ignore_ascii_case(item));
    items(text).next().is_some() && items(text).all(is_word)
}

/// Strips NumPy's wrappers, or returns `None` if there are none. `(np.int64(1), np.True_)` becomes `(1, True)`, and
/// `array([1, 2], dtype=uint8)` becomes `[1, 2]`.
pub(crate) fn without_numpy(text: &str) -> Option<String> {
    if !text.contains("np.") && !text.contains("array(") {
        return None;
    }
    let mut plain = String::with_capacity(text.len());
    // This stack records whether each open parenthesis belongs to a wrapper.
    let mut open = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '.' | '_');
        let length = match first {
            '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ => rest.find(|next| !is_in_name(next)).unwrap_or(rest.len()).max(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        match token {
            "np.True_" | "np.False_" => plain += token[3..].trim_end_matches('_'),
            "dtype" | "shape" if open.last() == Some(&true) => {
                plain.truncate(plain.trim_end_matches([',', ' ', '\n']).len());
                rest = &rest[rest.find(')').map_or(0, |end| end + usize::from(token == "shape"))..];
            }
            _ if (token.starts_with("np.") || token == "array") && rest.starts_with('(') => {
                open.push(true);
                rest = &rest[1..];
            }
            ")" if open.pop() == Some(true) => {}
            _ => {
                if token == "(" {
                    open.push(false);
                }
                plain += token;
            }
        }
    }
    Some(plain).filter(|plain| plain != text)
}

/// Parses a whole number. It accepts `3.0` too, because a column with missing values gets saved as floats.
pub(crate) fn whole(text: &str) -> Result<i64, String> {
    let text = text.trim();
    // `1.000` is one in some countries and a thousand in others.
    let is_ambiguous = || text.split_once('.').is_some_and(|(_, places)| places == "000");
    text.parse()
        .ok()
        .or_else(|| decimal(text).ok().filter(|_| !is_ambiguous())?.to_whole())
        .ok_or_else(|| format!("{} is not a plain whole number", quoted(text)))
}

/// Parses a decimal, rounded to nine places. It accepts a decimal comma that cannot be a thousands separator.
pub(crate) fn decimal(text: &str) -> Result<Decimal, String> {
    Decimal::parse_rounded(&with_decimal_point(text))
        .ok_or_else(|| format!("{} is not a plain number, such as 1250.5", quoted(text.trim())))
}

pub(crate) fn condition(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "1" | "1.0" => Ok(true),
        "false" | "no" | "0" | "0.0" => Ok(false),
        _ => Err(format!("{} is not `true` or `false`", quoted(text))),
    }
}

pub(crate) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b',' | b';' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' | b'\t' | b'\r' | b'\n')
}

pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next| u8::try_from(next).is_ok_and(is_separator)).filter(|item| !item.is_empty())
}

/// Parses a compass name, or one of `up`, `right`, `down` and `left`.
fn direction_word(word: &str) -> Option<Direction> {
    let named = |names: &[&str]| names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|at| at as i64);
    let eighths = named(&Direction::NAMES).or_else(|| Some(2 * named(&["up", "right", "down", "left"])?))?;
    Some(Direction::NORTH.rotated(eighths))
}

/// Parses a two-letter diagonal such as `NE`.
pub(crate) fn diagonal(text: &str) -> Option<Direction> {
    let quarters = ["NE", "SE", "SW", "NW"].iter().position(|name| name.eq_ignore_ascii_case(text))?;
    Some(Direction::NORTH.rotated(2 * quarters as i64 + 1))
}

fn own_word(text: &str, own: &CustomDirections) -> Option<Direction> {
    let is_it = |word: &str| text.eq_ignore_ascii_case(word) || !text.is_ascii() && text.to_lowercase() == word;
    own.iter().find(|(word, _)| is_it(word)).map(|&(_, direction)| direction)
}

/// Parses one item of a list or plan as directions. The item is a word, or a run of letters from one alphabet.
pub(crate) fn direction_run(item: &str, own: &CustomDirections) -> Option<Vec<Direction>> {
    if let Some(direction) = own_word(item, own).or_else(|| direction_word(item)) {
        return Some(vec![direction]);
    }
    // Digits are not read singly, because several of them form one number.
    let own_letter = |letter: char| own_word(letter.encode_utf8(&mut [0; 4]), own).filter(|_| !letter.is_ascii_digit());
    let read = |alphabet, letter: char| {
        own_letter(letter).or_else(|| Direction::in_alphabet(alphabet, letter.to_ascii_uppercase()))
    };
    let spelt_in = |alphabet| item.chars().map(|letter| read(alphabet, letter)).collect();
    ALPHABETS.into_iter().find_map(spelt_in)
}

pub(crate) fn direction(text: &str, own: &CustomDirections) -> Result<Direction, String> {
    let text = text.trim();
    if let Some(direction) = own_word(text, own) {
        return Ok(direction);
    }
    if let [letter] = text.as_bytes()
        && let letter = char::from(letter.to_ascii_uppercase())
        && let Some(direction) = ALPHABETS.into_iter().find_map(|alphabet| Direction::in_alphabet(alphabet, letter))
    {
        return Ok(direction);
    }
    if let Some(direction) =
        direction_word(text).or_else(|| diagonal(text)).or_else(|| direction_word(&text.replace(['-', ' ', '_'], "")))
    {
        return Ok(direction);
    }
    let number =
        whole(text).map_err(|_| format!("{} is not a direction such as `north`, `N`, `up` or `^`", quoted(text)))?;
    own_word(&number.to_string(), own)
        .ok_or_else(|| format!("the rule's `directions` does not say which way {number} is"))
}

pub(crate) fn heading(text: &str, own: &CustomDirections) -> Result<Heading, String> {
    if text.trim().eq_ignore_ascii_case("any") { Ok(Heading::Any) } else { direction(text, own).map(Heading::Facing) }
}

/// Parses a param's value as `of_type`, which is the type of its default.
pub(crate) fn param(text: &str, of_type: Type, own: &CustomDirections) -> Result<Value, String> {
    let facing = |direction: Direction| Value::Offset(direction.offset());
    Ok(match of_type {
        Type::Whole => Value::Whole(whole(text).map_err(|cause| format!("{cause}, as the param's default is"))?),
        Type::Decimal => Value::Decimal(decimal(text)?),
        Type::Condition => Value::Condition(condition(text)?),
        Type::Offset => facing(direction(text, own)?),
        Type::Wholes => Value::List(items(text).map(|item| whole(item).map(Value::Whole)).collect::<Result<_, _>>()?),
        Type::Offsets => {
            let mut directions = Vec::new();
            // `NE` is two directions only if the list has no separators. Otherwise it is a diagonal.
            let has_separators = text.trim().bytes().any(is_separator);
            for item in items(text) {
                match direction_run(item, own).filter(|_| !has_separators || diagonal(item).is_none()) {
                    Some(run) => directions.extend(run),
                    None => directions.push(direction(item, own)?),
                }
            }
            Value::List(directions.into_iter().map(facing).collect())
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numpy_wrappers_come_off() {
        for (wrapped, plain) in [
            ("(np.int64(1), np.float32(0.5))", "(1, 0.5)"),
            ("[np.True_, np.str_('np.x(')]", "[True, 'np.x(']"),
            ("array([[0, 1],\n [0, 0]], shape=(2, 2), dtype=uint8)", "[[0, 1],\n [0, 0]]"),
            ("np.array([1, 2])", "[1, 2]"),
        ] {
            assert_eq!(without_numpy(wrapped).as_deref(), Some(plain));
        }
        assert_eq!(without_numpy("np../...S"), None);
    }

    #[test]
    fn a_pair_of_letters_is_a_diagonal_unless_it_is_a_whole_list() {
        assert_eq!(param("SE,NE", Type::Offsets, &[]), param("southeast northeast", Type::Offsets, &[]));
        assert_eq!(direction("ne", &[]).unwrap().name(), "northeast");
        assert_eq!(param("NE", Type::Offsets, &[]), param("up, >", Type::Offsets, &[]));
        assert!(param("NURD", Type::Offsets, &[]).is_err());
    }

    #[test]
    fn separators_that_could_be_thousands_are_refused() {
        assert_eq!(decimal("0,35"), decimal("0.35"));
        assert_eq!([whole("3.00"), whole("-3,00")], [Ok(3), Ok(-3)]);
        assert!(decimal("1,250").is_err() && whole("1.000").is_err() && whole("1,000").is_err());
    }
}
