//! Formats rows as CSV, TSV, JSON Lines or YAML.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use crate::base::datum::Datum;
use crate::base::spreadsheet;
use crate::io::dataset::{extension, json_runs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum RowFormat {
    Csv,
    Tsv,
    Jsonl,
    Yaml,
}

impl RowFormat {
    /// Returns the format that `--to` asks for, or else the one that the output file's extension implies.
    pub fn choose(asked: Option<Self>, file: Option<&Path>) -> Result<Self, String> {
        let extension = file.map(extension).unwrap_or_default();
        match (asked, extension.as_str()) {
            (Some(format), _) => Ok(format),
            (_, "csv" | "txt" | "out" | "") => Ok(Self::Csv),
            (_, "tsv") => Ok(Self::Tsv),
            (_, "jsonl" | "ndjson") => Ok(Self::Jsonl),
            (_, "yaml" | "yml") => Ok(Self::Yaml),
            _ => Err(format!(
                "roomwalk does not write `.{extension}` files: end the name in .csv, .tsv, .jsonl or .yaml, or say `--to`"
            )),
        }
    }

    /// Returns whether every row must have the same columns.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    /// Returns what a file holds in place of rows when there are none.
    pub fn no_rows(self) -> &'static [u8] {
        if self == Self::Yaml { b"[]\n" } else { b"" }
    }
}

/// Formats rows into memory, where writing cannot fail.
pub(crate) struct RowWriter<'a> {
    names: &'a [String],
    raw_text: bool,
    sink: RowSink,
}

enum RowSink {
    Table(Box<csv::Writer<Vec<u8>>>),
    Jsonl(Vec<u8>),
    Yaml(Vec<u8>),
}

impl<'a> RowWriter<'a> {
    pub fn new(format: RowFormat, names: &'a [String], raw_text: bool) -> Self {
        let table = |separator| {
            RowSink::Table(Box::new(
                csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1024).from_writer(Vec::new()),
            ))
        };
        let sink = match format {
            RowFormat::Csv => table(b','),
            RowFormat::Tsv => table(b'\t'),
            RowFormat::Jsonl => RowSink::Jsonl(Vec::new()),
            RowFormat::Yaml => RowSink::Yaml(Vec::new()),
        };
        Self { names, raw_text, sink }
    }

    /// Returns the text that comes before the first row.
    pub fn header(mut self) -> Vec<u8> {
        if let RowSink::Table(_) = self.sink {
            self.write(self.names.iter().map(|name| Datum::Text(name.into())));
        }
        self.finish()
    }

    pub fn write<'c>(&mut self, data: impl Iterator<Item = Datum<'c>>)
    where
        'a: 'c,
    {
        self.write_with(data, std::iter::empty());
    }

    /// Writes a row. `more` gives members that only this row has, which CSV and TSV leave out.
    pub fn write_with<'c>(
        &mut self,
        data: impl Iterator<Item = Datum<'c>>,
        more: impl Iterator<Item = (&'c String, Datum<'c>)>,
    ) where
        'a: 'c,
    {
        let names = self.names.iter();
        let written = match &mut self.sink {
            RowSink::Table(table) => write_table_row(table, data, self.raw_text).map_err(std::io::Error::from),
            RowSink::Jsonl(bytes) => {
                write_members(bytes, names.zip(data).chain(more), ["{", ",", ":", "}\n"], json, |json| json.into())
            }
            RowSink::Yaml(bytes) => {
                write_members(bytes, names.zip(data).chain(more), ["- ", "\n  ", ": ", "\n"], yaml, json_as_yaml)
            }
        };
        written.expect("memory takes any bytes");
    }

    pub fn finish(self) -> Vec<u8> {
        match self.sink {
            RowSink::Table(table) => table.into_inner().expect("memory takes any bytes"),
            RowSink::Jsonl(bytes) | RowSink::Yaml(bytes) => bytes,
        }
    }
}

fn write_table_row<'c>(
    table: &mut csv::Writer<Vec<u8>>,
    data: impl Iterator<Item = Datum<'c>>,
    raw_text: bool,
) -> csv::Result<()> {
    let mut digits = itoa::Buffer::new();
    for datum in data {
        match &datum {
            Datum::Empty => table.write_field(""),
            Datum::Text(text) if !raw_text && spreadsheet::needs_guard(text) => table.write_field(format!("'{text}")),
            Datum::Text(text) => table.write_field(&**text),
            Datum::Whole(number) => table.write_field(digits.format(*number)),
            _ => match datum.number().and_then(|number| number.to_whole()) {
                Some(whole) => table.write_field(digits.format(whole)),
                None => table.write_field(datum.to_string()),
            },
        }?;
    }
    table.write_record(None::<&[u8]>)
}

/// Writes one JSON object or YAML map. `string` formats a name or a text, and `kept` formats JSON that was copied from
/// the dataset.
fn write_members<'n, 'c>(
    bytes: &mut Vec<u8>,
    members: impl Iterator<Item = (&'n String, Datum<'c>)>,
    [opening, between, colon, closing]: [&str; 4],
    string: fn(&str) -> String,
    kept: fn(&str) -> Cow<str>,
) -> std::io::Result<()> {
    for (at, (name, datum)) in members.enumerate() {
        write!(bytes, "{}{}{colon}", if at == 0 { opening } else { between }, string(name))?;
        match datum {
            Datum::Empty => bytes.write_all(b"null"),
            Datum::Text(text) => bytes.write_all(string(&text).as_bytes()),
            Datum::Json(json) => bytes.write_all(kept(json).as_bytes()),
            _ => write!(bytes, "{datum}"),
        }?;
    }
    bytes.write_all(closing.as_bytes())
}

fn json(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Formats text as a YAML scalar. It is left plain if every YAML reader would take it for text, and is otherwise
/// quoted.
fn yaml(text: &str) -> String {
    let is_keyword = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    if text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_keyword
    {
        return text.to_owned();
    }
    escaped(&json(text))
}

/// Rewrites JSON as YAML. Most JSON is already valid, but some characters in strings must be escaped, and some numbers
/// respelt: YAML 1.1 reads `1e-05` as text, and has no `NaN` or `Infinity`.
fn json_as_yaml(json: &str) -> Cow<'_, str> {
    let token = |token: &str| {
        let (word, gap) = token.split_at(token.trim_end_matches(is_gap).len());
        let word = match (word, word.split_once(['e', 'E'])) {
            ("NaN", _) => ".nan".to_owned(),
            ("Infinity" | "-Infinity", _) => word.replace("Infinity", ".inf"),
            (_, Some((digits, power))) if word.parse::<f64>().is_ok() => {
                let point = if digits.contains('.') { "" } else { ".0" };
                format!("{digits}{point}e{}{power}", if power.starts_with(['+', '-']) { "" } else { "+" })
            }
            _ => word.to_owned(),
        };
        word + &gap.replace(['\n', '\r', '\t'], " ")
    };
    let run = |(is_string, run): (bool, &str)| {
        if is_string { escaped(run) } else { run.split_inclusive(is_gap).map(token).collect() }
    };
    json_runs(json).map(run).collect()
}

fn is_gap(next: char) -> bool {
    next.is_whitespace() || "[]{},:".contains(next)
}

/// Escapes the characters that a JSON string may hold literally but a YAML string may not.
fn escaped(json: &str) -> String {
    let must_escape = |next: char| {
        next.is_control() || matches!(next, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut quoted = String::new();
    for next in json.chars() {
        if must_escape(next) {
            quoted += &format!("\\u{:04x}", u32::from(next));
        } else {
            quoted.push(next);
        }
    }
    quoted
}
