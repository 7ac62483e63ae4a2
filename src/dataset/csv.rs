//! CSV: a header, then one room a row.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::cut::{Broken, Cut, Cutter, Decoder, Opened, not_utf8};
use super::dialect::Dialect;
use super::record::{Field, Record};
use crate::caller::Caller;
use crate::spreadsheet;
use crate::text::listed;

pub(super) const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
const MOST_TITLE_ROWS: usize = 100;

/// The rows of `text`, by the `csv` crate.
pub(super) fn parse(text: &[u8], separator: u8) -> impl Iterator<Item = csv::ByteRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(text.len().clamp(1, 1 << 16));
    builder.from_reader(text).into_byte_records().map_while(Result::ok)
}

/// How many of a room's fields a row names, then whether it has one column or more.
type Score = (usize, usize);

/// The header is the row near the top, split at the separator, that names the most fields of a room.
pub(super) fn open(head: &[u8], dialect: &Dialect, prefers_tabs: bool) -> Result<Opened, Broken> {
    let mut separators = SEPARATORS;
    separators.rotate_right(prefers_tabs.into());
    let mut best: Option<(Score, Vec<String>, u8, usize)> = None;
    let (mut widest, mut end) = (Vec::new(), 0);
    for line in head.split_inclusive(|&byte| byte == b'\n' || byte == b'\r').take(2 * MOST_TITLE_ROWS) {
        end += line.len();
        let lowered = String::from_utf8_lossy(&line[..line.len().min(1 << 16)]).to_lowercase();
        // Making a parser takes longer than a small run should, so rooms are not tried as headers.
        if !widest.is_empty() && !dialect.may_name_content(&lowered) {
            continue;
        }
        for separator in
            separators.into_iter().filter(|&separator| separator == separators[0] || line.contains(&separator))
        {
            let names: Vec<_> = parse(line, separator)
                .flat_map(|row| {
                    row.iter()
                        .map(|name| String::from_utf8_lossy(name).trim().trim_matches('"').to_owned())
                        .collect::<Vec<_>>()
                })
                .collect();
            let score = (dialect.known_fields(&names), names.len().min(2));
            if dialect.names_content(&names) && best.as_ref().is_none_or(|(best, ..)| score > *best) {
                best = Some((score, names.clone(), separator, end));
            }
            if names.len() > widest.len() && names.iter().any(|name| !name.is_empty()) {
                widest = names;
            }
        }
        if best.as_ref().is_some_and(|((_, columns), ..)| *columns > 1) {
            break;
        }
    }
    let Some((_, names, separator, skip)) = best else {
        return Err((
            std::str::from_utf8(head)
                .err()
                .and_then(|error| error.error_len())
                .map_or_else(|| no_header(&widest, head, dialect.caller), |_| not_utf8(dialect.caller)),
            0,
        ));
    };
    if std::str::from_utf8(&head[..skip]).is_err() {
        return Err((not_utf8(dialect.caller), 0));
    }
    dialect.check_names(&names).map_err(|cause| (cause, skip - 1))?;
    Ok(Opened { skip, ..Opened::new(Rows { separator }, Columns { names, separator, raw_text: dialect.raw_text }) })
}

fn no_header(first_row: &[String], head: &[u8], caller: Caller) -> String {
    if head.contains(&0) {
        let encoding = caller.flag_advice("for UTF-16 without a BOM say `--encoding utf-16le`, and ");
        return format!("this is not text; {encoding}save a spreadsheet as CSV");
    }
    let advice = ". If the grid has another name, say `--column grid=NAME`; if the file is one room with a cell in each \
                  field, say `--format sheet`";
    let found = listed(first_row);
    format!(
        "expected a header with `grid`, `map`, or `rows` and `cols`, but found {found}{}",
        caller.flag_advice(advice)
    )
}

/// Finds row ends as the `csv` crate would, looking only at quotes and line breaks.
pub(super) struct Rows {
    pub separator: u8,
}

impl Cutter for Rows {
    #[inline]
    fn cut(&mut self, bytes: &[u8], at_end: bool) -> Result<Cut, Broken> {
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

/// Whether a quote after `before` starts a field. People type a space after the separator.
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

struct Columns {
    names: Vec<String>,
    separator: u8,
    raw_text: bool,
}

impl Columns {
    /// Splits a row in place. Copying a 100×100 grid through the `csv` crate would be a quarter of its whole run.
    fn split<'a>(&self, mut row: &'a str, mut found: impl FnMut(Field<'a>)) -> Result<(), String> {
        if memchr(b'"', row.as_bytes()).is_none() {
            let mut start = 0;
            for end in memchr_iter(self.separator, row.as_bytes()).chain([row.len()]) {
                found(Field::new(&row[start..end]));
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
            let end = memchr(self.separator, rest.as_bytes()).unwrap_or(rest.len());
            found(Field::new(match quoted {
                Some(_) if !rest[..end].trim().is_empty() => {
                    return Err("a field goes on after its closing quote".to_owned());
                }
                Some((body, _)) if memchr(b'"', body.as_bytes()).is_some() => Cow::Owned(body.replace("\"\"", "\"")),
                Some((body, _)) => Cow::Borrowed(body),
                None => Cow::Borrowed(&rest[..end]),
            }));
            match rest.get(end + 1..) {
                Some(rest) => row = rest,
                None => return Ok(()),
            }
        }
    }
}

impl Decoder for Columns {
    fn decode<'a>(&'a self, row: &'a str) -> Record<'a> {
        let mut fields = Vec::with_capacity(self.names.len());
        // Fields past the header's are only counted, or a row of separators would take many times its size.
        let (mut found, mut has_extra) = (0, false);
        let add = |field: Field<'a>| {
            found += 1;
            if found <= self.names.len() { fields.push(field) } else { has_extra |= !field.text.trim().is_empty() }
        };
        let mut fault = self.split(row, add).err();
        if has_extra {
            let (named, separator) = (self.names.len(), char::from(self.separator).escape_default());
            fault = Some(format!(
                "the row has {found} fields but the header {named}; put quotes around a field that holds `{separator}`"
            ));
        }
        for field in fields.iter_mut().filter(|field| !self.raw_text && spreadsheet::is_guarded(&field.text)) {
            field.text.to_mut().remove(0);
        }
        Record { names: Cow::Borrowed(&self.names), fields, fault, ..Record::default() }
    }

    fn names(&self) -> Option<&[String]> {
        Some(&self.names)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Empty, bare, or quoted.
    const FIELD: &str = "|[a-c█][a \"']{0,4}|\"([a,;\t \n\r]|\"\"){0,5}\"";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn rows_are_cut_and_split_as_the_csv_crate_wrote_them(rows in prop::collection::vec(("[a-c]", "[a,\" \n\r;]{0,6}", "[a,\"\n]{0,4}"), 1..6)) {
            let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.serialize(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (mut rest, columns) = (&text[..], Columns { names: vec![String::new(); 3], separator: b',', raw_text: true });
            for (a, b, c) in &rows {
                let Ok(Cut::Record(row, used)) = (Rows { separator: b',' }).cut(rest.as_bytes(), true) else { panic!("no row in {rest:?}") };
                let fields: Vec<_> = columns.decode(&rest[row]).fields.iter().map(|field| field.text.to_string()).collect();
                prop_assert_eq!(fields, [a.clone(), b.clone(), c.clone()]);
                rest = &rest[used..];
            }
            prop_assert_eq!(rest, "");
        }

        /// Not only what the crate writes: any line end, quotes that are not needed, quotes within a bare field.
        #[test]
        fn rows_are_cut_and_split_as_the_csv_crate_reads_them(
            rows in prop::collection::vec((prop::collection::vec(FIELD, 3), "\n|\r\n|\r|\n\n"), 1..6),
            separator in prop::sample::select(&SEPARATORS[..]),
        ) {
            let row = |(fields, end): &(Vec<String>, String)| format!("x{}{end}", fields.iter().map(|field| format!("{}{field}", char::from(separator))).collect::<String>());
            let text: String = rows.iter().map(row).collect();
            let theirs: Vec<Vec<_>> = parse(text.as_bytes(), separator).map(|row| row.iter().map(|field| String::from_utf8_lossy(field).into_owned()).collect()).collect();
            let columns = Columns { names: vec![String::new(); 4], separator, raw_text: true };
            let mut ours: Vec<Vec<_>> = Vec::new();
            let mut rest = &text[..];
            while !rest.is_empty() {
                match (Rows { separator }).cut(rest.as_bytes(), true) {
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
