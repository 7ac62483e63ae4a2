//! Wording that every message shares: quoting users' text, listing choices, suggesting a near name.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const LONGEST_QUOTE: usize = 40;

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

/// Like [`printable`], for a message that has line breaks of its own.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

fn is_control(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_barred_from_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || reorders_text || is_barred_from_xml
}

/// Users' text inside a message: in backticks, printable, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// The first few names, quoted, with commas between them.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(20).map(|name| quoted(name.as_ref())).collect();
    if names.next().is_some() {
        shown.push("…".to_owned());
    }
    if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
}

/// The candidate that `word` is probably a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_QUOTE {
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

/// A near name if there is one, otherwise the choices.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(word, candidates.clone()) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!("the choices are: {}", listed(candidates)),
    }
}

/// `1 room`, `12,000 rooms`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// With no more than `most` of its bytes.
pub(crate) fn brief(text: &str, most: usize) -> String {
    let end = text.floor_char_boundary(most);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

/// With no more than `most` of its bytes, from both ends, since names often differ only in their last letters.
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

/// A room's id inside a message.
pub(crate) fn quoted_id(id: &str) -> String {
    format!("`{}`", printable(&abridged(id, 3 * LONGEST_QUOTE)))
}

/// To one decimal place. It never rounds to all or to none.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    match format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64) {
        all if all == "100.0%" && part < whole => ">99.9%".to_owned(),
        none if none == "0.0%" && part > 0 => "<0.1%".to_owned(),
        share => share,
    }
}

/// The name of each file, after as many of its folders as tell it from the others.
pub(crate) fn distinct_names(paths: &[impl AsRef<Path>]) -> Vec<String> {
    let end = |path: &Path, depth: usize| -> PathBuf {
        path.components().skip(path.components().count().saturating_sub(depth)).collect()
    };
    let mut unnamed: BTreeSet<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let (mut names, mut depth) = (BTreeMap::new(), 0);
    while !unnamed.is_empty() {
        depth += 1;
        let mut by_end = BTreeMap::<_, Vec<_>>::new();
        for path in std::mem::take(&mut unnamed) {
            by_end.entry(end(path, depth)).or_default().push(path);
        }
        for (end, alike) in by_end {
            match alike[..] {
                [only] => _ = names.insert(only, end.to_string_lossy().into_owned()),
                _ => unnamed.extend(alike),
            }
        }
    }
    paths.iter().map(|path| names[path.as_ref()].clone()).collect()
}

/// Where two answers part, if they do when compared token by token.
pub(crate) fn first_difference(expected: &str, found: &str) -> Option<String> {
    let [expected, found] = [expected, found].map(|text| text.split_whitespace().map(Some).chain([None]));
    let (at, (expected, found)) = expected.zip(found).enumerate().find(|(_, (expected, found))| expected != found)?;
    let [expected, found] = [expected, found].map(|token| token.map_or("the end".to_owned(), quoted));
    Some(format!("token {}: expected {expected}, found {found}", at + 1))
}

/// The number of line breaks in `bytes`: LF, CRLF or CR.
pub(crate) fn line_breaks(bytes: &[u8]) -> u64 {
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n')).count();
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns) as u64
}

/// The length of the first line with its line break, if it has one.
#[inline]
pub(crate) fn line_length(bytes: &[u8]) -> Option<usize> {
    let end = memchr::memchr2(b'\n', b'\r', bytes)?;
    Some(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// The lines of a text, without their breaks.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(line_length(text.as_bytes()).unwrap_or(text.len()));
        text = rest;
        (!line.is_empty()).then(|| line.trim_end_matches(['\r', '\n']))
    })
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

    #[test]
    fn a_share_is_all_or_none_only_if_it_is_so() {
        let shares = [(4000, 4001), (1, 4001), (0, 9), (9, 9), (1, 3)].map(|(part, whole)| percent(part, whole));
        assert_eq!(shares, [">99.9%", "<0.1%", "0.0%", "100.0%", "33.3%"]);
    }

    #[test]
    fn files_keep_only_the_folders_that_tell_them_apart() {
        let paths = ["/home/a/x.csv", "/home/b/x.csv", "/home/b/y.csv", "/home/b/y.csv", "x.csv"];
        assert_eq!(distinct_names(&paths), ["a/x.csv", "b/x.csv", "y.csv", "y.csv", "x.csv"]);
    }

    #[test]
    fn counts_are_grouped() {
        assert_eq!(counted(1_002_003, "room"), "1,002,003 rooms");
    }
}
