//! Parses the values that flags take.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::base::kernel_name::Kernel;
use crate::base::text::grouped;
use crate::engine::kernel::KernelChoice;
use crate::io::batch::MAX_VARIANTS;
use crate::io::dataset::GridFormat;
use crate::io::results::RowFormat;
use crate::tools::generate::{RoomFormat, Sizes};

pub(super) fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Parses `NAME=VALUES`. Semicolons separate the values if there are any, and otherwise commas do. `LOW..HIGH` stands
/// for each whole number in that range, including both ends.
pub(super) fn sweep(text: &str) -> Result<(String, Vec<String>), String> {
    let (name, list) = pair(text)?;
    let mut values = Vec::new();
    for item in list.split_terminator(if list.contains(';') { ';' } else { ',' }).map(str::trim) {
        if item.matches(['[', '(', '{']).count() != item.matches([']', ')', '}']).count() {
            return Err("put `;` between values that are lists, as in 'order=N,E,S,W;W,S,E,N'".to_owned());
        }
        if item.is_empty() {
            return Err("a value is missing between two separators".to_owned());
        }
        let Some((low, high)) = item.split_once("..") else {
            values.push(item.to_owned());
            continue;
        };
        let ends = low.trim().parse::<i64>().ok().zip(high.trim().parse().ok()).filter(|(low, high)| low <= high);
        let (low, high) =
            ends.ok_or("a range goes up between whole numbers, as in 1..4; list others, as in 0.5,1,1.5")?;
        values.extend((low..=high).take(MAX_VARIANTS + 1).map(|number| number.to_string()));
        if values.len() > MAX_VARIANTS {
            return Err(format!("past the limit of {} variants", grouped(MAX_VARIANTS as u64)));
        }
    }
    Ok((name, values))
}

/// Parses the name of an HTML file. The extension is required, or `--report *.csv` would overwrite a dataset.
pub(super) fn page(text: &str) -> Result<PathBuf, String> {
    ending_in(text, &[".html", ".htm"])
}

pub(super) fn picture(text: &str) -> Result<PathBuf, String> {
    ending_in(text, &[".svg"])
}

fn ending_in(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    if extensions.iter().any(|extension| text.to_lowercase().ends_with(extension)) {
        return Ok(text.into());
    }
    Err(format!("the name must end in {}", extensions.join(" or ")))
}

pub(super) fn encoding(label: &str) -> Result<&'static encoding_rs::Encoding, String> {
    // The web's list of labels knows these code pages by other names.
    let label = match label.to_lowercase().as_str() {
        "cp949" => "euc-kr",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        "latin-1" => "latin1",
        _ => label,
    };
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| "expected a label such as windows-1252, cp949 or utf-16le".to_owned())
}

pub(super) fn amount(text: &str) -> Result<Decimal, String> {
    Decimal::parse_rounded(text)
        .filter(|amount| *amount >= Decimal::ZERO)
        .ok_or_else(|| "expected a number, 0 or more".to_owned())
}

pub(super) fn count(text: &str) -> Result<u64, String> {
    amount(&text.replace('_', ""))?
        .to_whole()
        .map(i64::unsigned_abs)
        .ok_or_else(|| "expected a whole number".to_owned())
}

/// Parses a step number. `end` becomes `u64::MAX`.
pub(super) fn step(text: &str) -> Result<u64, String> {
    if text.eq_ignore_ascii_case("end") { Ok(u64::MAX) } else { count(text).map_err(|cause| cause + ", or `end`") }
}

pub(super) fn share(text: &str) -> Result<Decimal, String> {
    let share = text.strip_suffix('%').map_or_else(|| amount(text), |percent| Ok(Decimal(amount(percent)?.0 / 100)));
    share
        .ok()
        .filter(|share| *share <= 1.into())
        .ok_or_else(|| "expected a share from 0 to 1, such as 0.2 or 20%".to_owned())
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let time = Duration::try_from_secs_f64(amount(text.trim_end_matches('s'))?.to_f64()).ok();
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".to_owned())
}

/// Parses an amount of memory. `K`, `KB` and `KiB` all mean 1024 bytes.
pub(super) fn bytes(text: &str) -> Result<u64, String> {
    let lowered = text.to_lowercase();
    let (number, unit) = lowered.split_at(lowered.find(char::is_alphabetic).unwrap_or(lowered.len()));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|prefix| matches!(unit.strip_prefix(prefix), Some("" | "b" | "ib")));
    let bytes = power
        .zip(amount(number.trim()).ok())
        .and_then(|(power, number)| u64::try_from(number.times(1 << (10 * power)).0 / Decimal::SCALE).ok());
    bytes.ok_or_else(|| "expected a size such as 512M or 4GiB".to_owned())
}

pub(super) fn threads(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or_else(|| "expected a number from 1 to 1024".to_owned())
}

pub(super) fn shard(text: &str) -> Result<(u64, u64), String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(index, count)| index < count)
        .ok_or_else(|| "expected I/N with I from 0 to N - 1, as in 0/8".to_owned())
}

pub(super) fn size(text: &str) -> Result<Size, String> {
    let (rows, cols) = sides(text);
    size_of_sides(rows, cols, "20x30")
}

/// Splits `ROWSxCOLS` into its two sides. Text without a separator stands for both.
fn sides(text: &str) -> (&str, &str) {
    text.split_once(['x', 'X', '×']).unwrap_or((text, text))
}

fn size_of_sides(rows: &str, cols: &str, example: &str) -> Result<Size, String> {
    let (rows, cols) =
        rows.parse().ok().zip(cols.parse().ok()).ok_or(format!("expected ROWSxCOLS, as in {example}"))?;
    Size::checked(rows, cols)
}

/// Parses a range of sizes, in which each side is a number or `LOW..HIGH`.
pub(super) fn sizes(text: &str) -> Result<Sizes, String> {
    let (rows, cols) = sides(text);
    let [rows, cols] = [rows, cols].map(|side| side.split_once("..").unwrap_or((side, side)));
    let end = |rows, cols| size_of_sides(rows, cols, "20x30 or 1..8x1..8");
    let (least, most) = (end(rows.0, cols.0)?, end(rows.1, cols.1)?);
    if least.rows > most.rows || least.cols > most.cols {
        Err("a range runs backwards".to_owned())
    } else {
        Ok(Sizes::between(least, most))
    }
}

impl clap::ValueEnum for RoomFormat {
    fn value_variants<'a>() -> &'a [Self] {
        use RowFormat::{Csv, Jsonl, Tsv, Yaml};
        &[
            Self::Rows(Csv),
            Self::Rows(Tsv),
            Self::Rows(Jsonl),
            Self::Rows(Yaml),
            Self::Grids(GridFormat::Text),
            Self::Grids(GridFormat::Sokoban),
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Rows(format) => format.to_possible_value(),
            Self::Grids(GridFormat::Text) => Some(PossibleValue::new("text")),
            Self::Grids(GridFormat::Sokoban) => Some(PossibleValue::new("sokoban")),
        }
    }
}

/// Each choice of kernel, with its name and its help. Only `auto` and `reference` are stable. The others have no help
/// and are hidden, and serve tests and benchmarks.
const KERNELS: [(KernelChoice, &str, &str); 12] = [
    (KernelChoice::Auto, "auto", "The fastest kernel that takes the rule"),
    (KernelChoice::Only(Kernel::Reference), "reference", "The plain interpreter"),
    (KernelChoice::Portable, "portable", ""),
    (KernelChoice::Only(Kernel::General), "general", ""),
    (KernelChoice::Interpreted, "interpreted", ""),
    (KernelChoice::Only(Kernel::Walker), "walker", ""),
    (KernelChoice::Only(Kernel::Vector), "vector", ""),
    (KernelChoice::Only(Kernel::Rows), "rows", ""),
    (KernelChoice::Only(Kernel::Bitboard), "bitboard", ""),
    (KernelChoice::Only(Kernel::Queue), "queue", ""),
    (KernelChoice::Only(Kernel::Layered), "layered", ""),
    (KernelChoice::Only(Kernel::Shifts), "shifts", ""),
];

pub(super) fn kernel() -> impl TypedValueParser<Value = KernelChoice> {
    let names = KERNELS.map(|(_, name, help)| PossibleValue::new(name).help(help).hide(help.is_empty()));
    PossibleValuesParser::new(names)
        .map(|name| KERNELS.iter().find(|known| known.1 == name).expect("clap checked it").0)
}
