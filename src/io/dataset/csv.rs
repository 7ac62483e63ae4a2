//! Reads CSV that has a header and then one room per row.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::cut::{Cut, Cutter, Decoder, FileError, Opened, first_line, not_utf8};
use super::dialect::Dialect;
use super::foreign;
use super::record::{Field, MAX_FIELDS, Record, too_many_fields};
use crate::base::room_error::RoomErrorKind;
use crate::base::spreadsheet;
use crate::base::text::{lines, listed};
use crate::language::room::{Numbering, places, spell};

pub(super) const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
const MAX_TITLE_ROWS: usize = 100;

/// Returns the separator that a first line such as `sep=|` declares, and the length of that line.
pub(super) fn declared_separator(text: &[u8]) -> Option<(u8, usize)> {
    let line = first_line(text, true)?;
    let unquoted = line.strip_prefix(b"\"").unwrap_or(line);
    let (key, rest) = unquoted.split_at_checked(4)?;
    rest.first()
        .filter(|byte| key.eq_ignore_ascii_case(b"sep=") && byte.is_ascii() && !b"\r\n\"".contains(byte))
        .map(|&byte| (byte, line.len()))
}

/// A row that may be the header.
struct Header {
    names: Vec<String>,
    separator: u8,
    /// The byte offset just past the row.
    end: usize,
}

/// Returns the first non-empty rows from byte `from` on, split at `separator`.
fn top_rows(head: &[u8], from: usize, separator: u8) -> impl Iterator<Item = Header> {
    let mut end = from;
    let rows = std::iter::from_fn(move || {
        let rest = head.get(end..).filter(|rest| !rest.is_empty())?;
        // A title may open a quote that it never closes.
        let (row, used) = match (RowCutter { separator }).cut(rest, true) {
            Ok(Cut::Record(row, used)) => (&rest[row], used),
            Ok(Cut::Skip(used)) => (&rest[..0], used),
            _ => (&rest[..0], first_line(rest, true)?.len()),
        };
        end += used;
        let mut names = Vec::new();
        // One name past the limit is kept, so that the caller can tell that the limit was exceeded.
        let add = |name: Cow<str>| {
            if names.len() <= MAX_FIELDS {
                names.push(name.trim().trim_matches('"').to_owned());
            }
        };
        split(&String::from_utf8_lossy(row), separator, add).ok();
        Some(Header { names, separator, end })
    });
    rows.take(2 * MAX_TITLE_ROWS).filter(|row| row.names.iter().any(|name| !name.is_empty()))
}

/// Finds the header: the row near the top that names the most fields of a room, under any separator. If there is none,
/// the error holds the first row, split into as many fields as possible.
fn find_header(head: &[u8], dialect: &Dialect, prefers_tabs: bool) -> Result<Header, Vec<String>> {
    let mut separators = [&SEPARATORS[..], b"|"].concat();
    separators[..3].rotate_right(prefers_tabs.into());
    let (separators, from) =
        declared_separator(head).map_or((separators, 0), |(separator, length)| (vec![separator], length));
    let mut best: Option<(Header, (usize, usize))> = None;
    let mut widest = Vec::new();
    for (at, &separator) in separators.iter().enumerate() {
        if at > 0 && !head.contains(&separator) {
            continue;
        }
        let mut is_after_best = false;
        for (count, row) in top_rows(head, from, separator).enumerate() {
            if count == 0 && row.names.len() > widest.len() && (at == 0 || separator != b'|') {
                widest.clone_from(&row.names);
            }
            // A field may be a grid of several megabytes, so long fields are not considered as names.
            let short: Vec<_> = row.names.iter().filter(|name| (1..=200).contains(&name.len())).cloned().collect();
            let names = dialect.with_nested(&short);
            let score = (dialect.known_fields(&names), short.len().min(2));
            // If two consecutive rows both say only `grid`, the first is a title.
            let wins = |(_, other): &(Header, _)| score > *other || score == *other && is_after_best && score.1 == 1;
            is_after_best = dialect.names_content(&names) && best.as_ref().is_none_or(wins);
            if is_after_best {
                best = Some((row, score));
            } else if score.0 == 0 && best.as_ref().is_some_and(|(_, (known, _))| *known > 1) {
                break;
            }
        }
    }
    best.map(|(header, _)| header).ok_or(widest)
}

pub(super) fn has_header(head: &[u8], dialect: &Dialect) -> bool {
    find_header(head, dialect, false).is_ok()
}

pub(super) fn open(head: &[u8], at_end: bool, dialect: &Dialect, prefers_tabs: bool) -> Result<Opened, FileError> {
    let not_utf8 = || (not_utf8(dialect.options.caller), 0);
    let Header { names, separator, end } = find_header(head, dialect, prefers_tabs).map_err(|widest| {
        let is_utf8 = std::str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true);
        if is_utf8 { (no_header(&widest, head, dialect), 0) } else { not_utf8() }
    })?;
    if !at_end && end == head.len() && !head.ends_with(b"\n") && !head.ends_with(b"\r") {
        return Err(("the header is past the limit of 16 MiB".to_owned(), 0));
    }
    std::str::from_utf8(&head[..end]).map_err(|_| not_utf8())?;
    if names.len() > MAX_FIELDS {
        return Err((format!("the header is {}", too_many_fields()), end - 1));
    }
    let mut above = top_rows(&head[..end], 0, separator).filter(|row| row.end < end);
    if let Some(room) = above.find(|row| is_room(&row.names, &names, dialect)) {
        let cause = "this room stands above the header, as after sorting the lines; put the header first";
        return Err((cause.to_owned(), room.end - 1));
    }
    dialect.check_names(&names).map_err(|cause| (cause, end - 1))?;
    let columns =
        RowDecoder { all_names: dialect.with_nested(&names), names, separator, raw_text: dialect.options.raw_text };
    Ok(Opened { skip: end, ..Opened::new(RowCutter { separator }, columns) })
}

/// Returns whether a row above the header is a room and not a title, judging by whether its fields suit their columns.
fn is_room(fields: &[String], header: &[String], dialect: &Dialect) -> bool {
    let has_others = fields.iter().filter(|field| !field.is_empty()).count() > 1;
    let is_grid = |text: &str| {
        let symbols: Vec<_> =
            text.split_inclusive(|_| true).filter(|symbol| !" \r\n/|;:,[]'\"".contains(symbol)).collect();
        let is_ruler = symbols.iter().all(|symbol| Some(symbol) == symbols.first()) && !text.contains(['/', '\n']);
        let is_sentence = text.contains(' ') && !text.contains(['/', '\n', '[']);
        !symbols.is_empty()
            && symbols.iter().all(|symbol| dialect.knows(symbol))
            && (has_others || !is_ruler && !is_sentence)
    };
    let fits = |name: &String, text: &String| {
        dialect.keys(name).iter().any(|key| match key.as_str() {
            "id" => false,
            "grid" => is_grid(text),
            "map" => std::path::Path::new(text).extension().is_some() && (has_others || !text.contains(' ')),
            "start" | "goal" | "obstacles" => {
                !text.is_empty() && places::read(text, Numbering::default(), &mut Vec::new()).is_ok()
            }
            _ => spell::whole(text).is_ok(),
        })
    };
    let fitting: Vec<_> =
        header.iter().zip(fields).filter(|(name, text)| fits(name, text)).map(|(name, _)| name.clone()).collect();
    dialect.names_content(&fitting)
}

/// Builds the error for a file with no header, with a hint about what the file may be instead.
fn no_header(first_row: &[String], head: &[u8], dialect: &Dialect) -> String {
    let caller = dialect.options.caller;
    if head.contains(&0) {
        let encoding = caller.flag_advice("for UTF-16 without a BOM say `--encoding utf-16le`, and ");
        return format!("this is not text; {encoding}save a spreadsheet as CSV");
    }
    if let Some(advice) = foreign::by_names(first_row, caller) {
        return advice.to_owned();
    }
    let is_drawn = |line: &str| line.split_inclusive(|_| true).all(|symbol| dialect.knows(symbol));
    let text = String::from_utf8_lossy(head);
    let looks_like_grid =
        first_row.len() == 1 && lines(&text).filter(|line| !line.starts_with(';')).take(3).all(is_drawn);
    let advice = if looks_like_grid {
        caller.words(
            ". These lines look like the rows of a grid: say `--format text`",
            ". These lines look like the rows of a grid: end the name in .txt",
        )
    } else {
        caller.flag_advice(
            ". If the grid has another name, say `--column grid=NAME`; if the file is one room with a cell in each field, say `--format sheet`",
        )
    };
    format!("expected a header with `grid`, `map`, or `rows` and `cols`, but found {}{advice}", listed(first_row))
}

/// Finds row ends as the `csv` crate would, looking only at quotes and line breaks.
pub(super) struct RowCutter {
    pub separator: u8,
}

impl Cutter for RowCutter {
    #[inline]
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, FileError> {
        let mut at = 0;
        let end = loop {
            let Some(found) = memchr3(b'"', b'\n', b'\r', &bytes[at..]).map(|found| at + found) else {
                if at_end { break bytes.len() } else { return Ok(Cut::More) }
            };
            if bytes[found] != b'"' {
                break found;
            }
            at = found + 1;
            if !opens_field(&bytes[..found], self.separator) {
                continue;
            }
            match closing_quote(bytes, at) {
                Some(close) => at = close + 1,
                None if at_end => return Err(("a quote is never closed".to_owned(), found)),
                None => return Ok(Cut::More),
            }
            let ends_field = bytes.get(at).is_none_or(|&next| next == self.separator || next.is_ascii_whitespace());
            if !ends_field && memchr2(b'\n', b'\r', &bytes[found..at]).is_some() {
                return Err(("a quote is never closed, or not before the next one opens".to_owned(), found));
            }
        };
        let used = (end + 1).min(bytes.len());
        let is_empty = bytes[..end].iter().all(|&byte| byte == self.separator || matches!(byte, b' ' | b'"'));
        Ok(if is_empty { Cut::Skip(used) } else { Cut::Record(0..end, used) })
    }
}

/// Returns whether a quote that follows `before` starts a field. Spaces after the separator are allowed, because people
/// type them.
fn opens_field(before: &[u8], separator: u8) -> bool {
    before.iter().rfind(|&&byte| byte != b' ').is_none_or(|&byte| byte == separator)
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// Splits a row in place. Copying a 100×100 grid through the `csv` crate would be a quarter of its whole run.
pub(super) fn split<'a>(mut row: &'a str, separator: u8, mut found: impl FnMut(Cow<'a, str>)) -> Result<(), String> {
    if memchr(b'"', row.as_bytes()).is_none() {
        let mut start = 0;
        for end in memchr_iter(separator, row.as_bytes()).chain([row.len()]) {
            found(Cow::Borrowed(&row[start..end]));
            start = end + 1;
        }
        return Ok(());
    }
    loop {
        let quoted = row
            .trim_start_matches(' ')
            .strip_prefix('"')
            .and_then(|body| Some(body.split_at(closing_quote(body.as_bytes(), 0)?)));
        let rest = quoted.map_or(row, |(_, rest)| &rest[1..]);
        let end = memchr(separator, rest.as_bytes()).unwrap_or(rest.len());
        found(match quoted {
            Some(_) if !rest[..end].trim().is_empty() => {
                return Err("a field goes on after its closing quote".to_owned());
            }
            Some((body, _)) if memchr(b'"', body.as_bytes()).is_some() => Cow::Owned(body.replace("\"\"", "\"")),
            Some((body, _)) => Cow::Borrowed(body),
            None => Cow::Borrowed(&rest[..end]),
        });
        match rest.get(end + 1..) {
            Some(rest) => row = rest,
            None => return Ok(()),
        }
    }
}

struct RowDecoder {
    names: Vec<String>,
    /// The header's names, followed by the requested paths into its fields.
    all_names: Vec<String>,
    separator: u8,
    raw_text: bool,
}

impl Decoder for RowDecoder {
    fn decode<'a>(&'a self, row: &'a str) -> Record<'a> {
        let mut fields = Vec::with_capacity(self.names.len());
        // Fields beyond the header's are counted but not stored. Otherwise a row of bare separators would take many
        // times its size in memory.
        let (mut found, mut has_extra) = (0, false);
        let add = |text: Cow<'a, str>| {
            found += 1;
            if found <= self.names.len() { fields.push(Field::new(text)) } else { has_extra |= !text.trim().is_empty() }
        };
        let mut fault = split(row, self.separator, add).err();
        if has_extra {
            let (named, separator) = (self.names.len(), char::from(self.separator).escape_default());
            fault = Some(format!(
                "the row has {found} fields but the header {named}; put quotes around a field that holds `{separator}`"
            ));
        }
        for field in fields.iter_mut().filter(|field| !self.raw_text && spreadsheet::is_guarded(&field.text)) {
            field.text.to_mut().remove(0);
        }
        let fault = fault.map(|fault| RoomErrorKind::Record.error(fault).into());
        Record { names: Cow::Borrowed(&self.names), fields, fault, ..Record::default() }
    }

    fn names(&self) -> Option<&[String]> {
        Some(&self.all_names)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A pattern for a field that is empty, bare or quoted.
    const FIELD: &str = "|[a-c█][a \"']{0,4}|\"([a,;\t \n\r]|\"\"){0,5}\"";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn rows_are_cut_and_split_as_the_csv_crate_wrote_them(rows in prop::collection::vec(("[a-c]", "[a,\" \n\r;]{0,6}", "[a,\"\n]{0,4}"), 1..6)) {
            let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
            for row in &rows {
                writer.serialize(row).unwrap();
            }
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (mut rest, columns) = (&text[..], RowDecoder { all_names: Vec::new(), names: vec![String::new(); 3], separator: b',', raw_text: true });
            for (a, b, c) in &rows {
                let Ok(Cut::Record(row, used)) = (RowCutter { separator: b',' }).cut(rest.as_bytes(), true) else { panic!("no row in {rest:?}") };
                let fields: Vec<_> = columns.decode(&rest[row]).fields.iter().map(|field| field.text.to_string()).collect();
                prop_assert_eq!(fields, [a.clone(), b.clone(), c.clone()]);
                rest = &rest[used..];
            }
            prop_assert_eq!(rest, "");
        }

        /// Covers input that the crate never writes: any line ending, needless quotes, and quotes within a bare field.
        #[test]
        fn rows_are_cut_and_split_as_the_csv_crate_reads_them(
            rows in prop::collection::vec((prop::collection::vec(FIELD, 3), "\n|\r\n|\r|\n\n"), 1..6),
            separator in prop::sample::select(&SEPARATORS[..]),
        ) {
            let row = |(fields, end): &(Vec<String>, String)| format!("x{}{end}", fields.iter().map(|field| format!("{}{field}", char::from(separator))).collect::<String>());
            let text: String = rows.iter().map(row).collect();
            let theirs: Vec<Vec<_>> = csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(text.as_bytes()).records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect();
            let columns = RowDecoder { all_names: Vec::new(), names: vec![String::new(); 4], separator, raw_text: true };
            let mut ours: Vec<Vec<_>> = Vec::new();
            let mut rest = &text[..];
            while !rest.is_empty() {
                match (RowCutter { separator }).cut(rest.as_bytes(), true) {
                    Ok(Cut::Record(row, used)) => {
                        ours.push(columns.decode(&rest[row]).fields.iter().map(|field| field.text.to_string()).collect());
                        rest = &rest[used..];
                    }
                    Ok(Cut::Skip(used)) => rest = &rest[used..],
                    _ => panic!("no row in {rest:?}"),
                }
            }
            prop_assert_eq!(ours, theirs);
        }
    }
}
