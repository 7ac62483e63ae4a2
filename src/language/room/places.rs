//! Parses a cell, or a list of cells, in any of the accepted notations.

use super::poses::CellSpec;
use super::spell::{is_separator, items, whole};
use crate::base::caller::Caller;
use crate::base::grid::Cell;
use crate::base::text::quoted;

/// The convention by which a cell's coordinates are read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Numbering {
    /// The number of the first row and column.
    pub origin: i64,
    /// Whether a bare pair is x and y, which is column and row.
    pub xy: bool,
    pub caller: Caller,
}

impl Numbering {
    pub fn place(self, row: i64, col: i64) -> Result<CellSpec, String> {
        if self.origin == 1 && (row == 0 || col == 0) {
            let setting = self.caller.words("`--origin 1`", "`origin: 1`");
            return Err(format!("cell {row} {col} has a 0, but under {setting} rows and columns start at 1"));
        }
        Ok(CellSpec::Cell(Cell { row: row.saturating_sub(self.origin), col: col.saturating_sub(self.origin) }))
    }
}

/// Appends the cells that `text` lists to `found`. On an error it appends nothing.
pub(crate) fn read(text: &str, numbering: Numbering, found: &mut Vec<CellSpec>) -> Result<(), String> {
    let known = found.len();
    if digit_pairs(text.as_bytes(), numbering, found) {
        return Ok(());
    }
    found.truncate(known);
    if has_overlong_item(text) {
        return Err(format!(
            "{} has an item that is no pair; list each cell as `[ROW, COL]`, as `np.argwhere` does, or give a mask as the `grid`",
            quoted(text)
        ));
    }
    let lowered = text.to_lowercase().replace('_', "-").replace("top ", "top-").replace("bottom ", "bottom-");
    let listed = if lowered.contains([':', '=']) {
        named_pairs(&lowered, numbering, found)
    } else {
        bare_pairs(&lowered, numbering, found)
    };
    let wrong = || Err(format!("{} is not a cell such as `2 3` or `top-left`, or a list of cells", quoted(text)));
    listed.unwrap_or_else(wrong).inspect_err(|_| found.truncate(known))
}

/// Returns whether some item of a list has more than two numbers. That is true of a mask, and of a list of rows
/// followed by a list of columns.
fn has_overlong_item(text: &str) -> bool {
    let is_gap = |next: char| u8::try_from(next).is_ok_and(is_separator);
    let gaps = text.trim_matches(is_gap).split(|next| !is_gap(next)).filter(|gap| !gap.is_empty());
    let mut gaps = gaps.map(|gap| gap.replace([' ', '\t'], ""));
    // The separator between two pairs must differ from the separator within a pair.
    let mut are_alike = std::iter::from_fn(|| Some(gaps.next()? == gaps.next()?));
    text.contains(['[', '(', '{', ';']) && !text.contains(char::is_alphabetic) && are_alike.any(|is_alike| is_alike)
}

/// Parses pairs of numbers and names of corners. Returns `None` if the text is not a list of those.
fn bare_pairs(text: &str, numbering: Numbering, found: &mut Vec<CellSpec>) -> Option<Result<(), String>> {
    let has_odd_numbers = |group| items(group).filter(|item| corner(item).is_none()).count() % 2 == 1;
    if text.split([';', ')', ']', '}']).any(has_odd_numbers) && items(text).count() != 2 {
        return None;
    }
    let mut items = items(text);
    while let Some(item) = items.next() {
        if let Some(corner) = corner(item) {
            found.push(corner);
            continue;
        }
        let (first, second) = (whole(item).ok()?, whole(items.next()?).ok()?);
        let (row, col) = if numbering.xy { (second, first) } else { (first, second) };
        match numbering.place(row, col) {
            Ok(place) => found.push(place),
            Err(cause) => return Some(Err(cause)),
        }
    }
    Some(Ok(()))
}

/// Parses named coordinates, as in `{"x": 0, "y": 2}`, `{row: 2, col: 0}` or `Point(x=0, y=2)`. Returns `None` if the
/// text is not a list of those.
fn named_pairs(text: &str, numbering: Numbering, found: &mut Vec<CellSpec>) -> Option<Result<(), String>> {
    for group in text.split(['}', ')', ';']).filter(|group| items(group).next().is_some()) {
        let inside = group.rsplit(['{', '(']).next()?.replace([':', '='], " ");
        let (mut row, mut col) = (None, None);
        let mut items = items(&inside);
        while let Some(name) = items.next() {
            let slot = match name {
                "y" | "row" | "r" => &mut row,
                "x" | "col" | "column" | "c" => &mut col,
                _ => return None,
            };
            if slot.replace(whole(items.next()?).ok()?).is_some() {
                return None;
            }
        }
        match numbering.place(row?, col?) {
            Ok(place) => found.push(place),
            Err(cause) => return Some(Err(cause)),
        }
    }
    Some(Ok(()))
}

/// Parses plain pairs of digits in one pass. This is the fast path, since a room may list thousands of obstacles.
/// Returns false for any other notation, and may leave some cells in `found`.
fn digit_pairs(bytes: &[u8], Numbering { origin, xy, .. }: Numbering, found: &mut Vec<CellSpec>) -> bool {
    let mut at = 0;
    let every_byte = |byte: u8| u64::from_le_bytes([byte; 8]);
    // This parses a number of up to seven digits from one eight-byte word, so that its length causes no branch.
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
        let Some(first) = number(&mut at) else { return false };
        let inner_gap = bytes.get(at);
        while matches!(bytes.get(at), Some(b' ' | b',')) {
            at += 1;
        }
        let Some(second) = number(&mut at) else { return false };
        if bytes.get(at) == inner_gap {
            return false;
        }
        let (row, col) = if xy { (second, first) } else { (first, second) };
        found.push(CellSpec::Cell(Cell { row, col }));
    }
}

fn corner(name: &str) -> Option<CellSpec> {
    match name.split_once('-')? {
        (edge @ ("top" | "bottom"), side @ ("left" | "right")) => {
            Some(CellSpec::Corner { bottom: edge == "bottom", right: side == "right" })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str, origin: i64) -> Result<Vec<CellSpec>, String> {
        let mut found = Vec::new();
        read(text, Numbering { origin, ..Numbering::default() }, &mut found).map(|()| found)
    }

    #[test]
    fn every_spelling_of_a_cell_is_the_same_cell() {
        for text in [
            "2 3",
            "2,3",
            "(2, 3)",
            "[2, 3]",
            " 2.0 3.0 ",
            "2;3",
            "[\"2\",\"3\"]",
            "{2, 3}",
            "{\"x\": 3, \"y\": 2}",
            "{'Row': 2, 'Col': 3}",
            "Point(x=3, y=2)",
        ] {
            assert_eq!(cells(text, 0), Ok(vec![CellSpec::Cell(Cell { row: 2, col: 3 })]), "{text}");
        }
        assert_eq!(cells("1 0; 1 2", 0), cells("[(1, 0), (1, 2)]", 0));
        assert_eq!(cells("Bottom Left", 0), Ok(vec![CellSpec::Corner { bottom: true, right: false }]));
    }

    #[test]
    fn numbers_of_every_length_are_read() {
        for row in [0, 9, 10, 987, 1234, 90_807, 999_999, 7_654_321, 12_345_678, 1 << 40] {
            assert_eq!(
                cells(&format!("{row} 5;5 {row}"), 0),
                Ok(vec![CellSpec::Cell(Cell { row, col: 5 }), CellSpec::Cell(Cell { row: 5, col: row })])
            );
        }
    }

    #[test]
    fn what_is_not_pairs_is_refused() {
        for text in [
            "2",
            "2.3",
            "1 2 3",
            "[(1, 2, 3), (4, 5, 6)]",
            "middle",
            "{x: 1}",
            "{x: 1, x: 2}",
            "{x: 1, y: 2, z: 3}",
            "[[0, 0, 1, 2], [1, 2, 0, 0]]",
            "[0,1,0,0]",
            "[[0 1 0 0]\n [1 0 0 0]]",
            "0 1 0 0; 1 0 0 0",
        ] {
            assert!(cells(text, 0).is_err(), "{text}");
        }
        assert!(cells("0 1", 1).unwrap_err().contains("--origin 1"));
    }
}
