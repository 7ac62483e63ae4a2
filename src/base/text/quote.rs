//! Puts a user's text into a message: escaping, shortening and quoting it, and suggesting a similar name.

use std::borrow::Cow;

const MAX_QUOTE_LENGTH: usize = 40;

/// Escapes whatever a terminal would obey instead of print, or a picture could not hold.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_control) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for character in text.chars() {
        if is_control(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Escapes a message like `printable`, but keeps its line breaks.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

fn is_control(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_barred_from_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || reorders_text || is_barred_from_xml
}

/// Formats a user's text for a message: escaped, truncated and in backticks.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTE_LENGTH) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// Formats a room's id for a message.
pub(crate) fn quoted_id(id: &str) -> String {
    format!("`{}`", printable(&abridged(id, 3 * MAX_QUOTE_LENGTH)))
}

/// Truncates the text to at most `most` bytes, and marks a cut with an ellipsis.
pub(crate) fn brief(text: &str, most: usize) -> String {
    let end = text.floor_char_boundary(most);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

/// Shortens the text to at most `most` bytes by replacing its middle with an ellipsis. Both ends are kept, because
/// names often differ only in their last letters.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    format!(
        "{}…{}",
        &text[..text.floor_char_boundary(most / 2)],
        &text[text.ceil_char_boundary(text.len() - most / 2)..]
    )
}

/// Formats the first few names as a quoted, comma-separated list.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(20).map(|name| quoted(name.as_ref())).collect();
    if names.next().is_some() {
        shown.push("…".to_owned());
    }
    if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
}

/// Returns the candidate of which `word` is probably a misspelling.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_QUOTE_LENGTH {
        return None;
    }
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).min(2);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Suggests a similar name if there is one, and otherwise lists the choices.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(word, candidates.clone()) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!("the choices are: {}", listed(candidates)),
    }
}

/// Compares two answers token by token, and describes the first difference if there is one.
pub(crate) fn first_difference(expected: &str, found: &str) -> Option<String> {
    let [expected, found] = [expected, found].map(|text| text.split_whitespace().map(Some).chain([None]));
    let (at, (expected, found)) = expected.zip(found).enumerate().find(|(_, (expected, found))| expected != found)?;
    let [expected, found] = [expected, found].map(|token| token.map_or("the end".to_owned(), quoted));
    Some(format!("token {}: expected {expected}, found {found}", at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_are_printed_not_obeyed() {
        assert_eq!(quoted("a\x1b[2J\u{202e}"), r"`a\u{1b}[2J\u{202e}`");
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(nearest("wal", ["goal", "wall"]), Some("wall"));
        assert_eq!(nearest("ice", ["goal", "wall"]), None);
    }
}
