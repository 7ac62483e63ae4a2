//! Writes a grid as text that parses back to the same cells. All output of grids goes through here.
//!
//! A grid's text has many notations, and the parser guesses which one is used. A symbol such as a comma can therefore
//! make the plainest text parse as a different room. If the grid has such a symbol, the text is parsed back as a check
//! before it is used.

use super::drawing::{Drawing, SymbolId};
use super::options::{Alphabet, GridOptions};
use super::rows;
use crate::base::budget::Limits;

/// The symbols that can change how a text divides into rows and cells.
const SEPARATING: &str = " ,/|;:\\[({\"'";
/// The greatest width at which a first row of digits can be mistaken for a size line.
const MAX_SIZE_LINE: usize = 20;

/// Returns the plainest text that parses back correctly under each of `alphabets`. It puts `row_end` between rows if
/// that is unambiguous.
pub(crate) fn write_grid(drawing: &Drawing, row_end: char, alphabets: &[impl Alphabet]) -> String {
    let shown = shown_symbols(drawing);
    if shown.iter().any(|symbol| symbol.chars().count() != 1 || symbol.contains(char::is_control)) {
        return write_lists(drawing);
    }
    let is_plain = !shown.iter().any(|symbol| SEPARATING.contains(symbol) || symbol.trim().is_empty());
    let is_safe = |row_end: char| match row_end {
        '\n' => is_plain && drawing.size().cols > MAX_SIZE_LINE,
        _ => is_plain && !alphabets.iter().any(|alphabet| alphabet.is_tile(&row_end.to_string())),
    };
    for row_end in [row_end, '\n'] {
        let text = joined(drawing, row_end);
        if is_safe(row_end) || reads_back(&text, drawing, alphabets) {
            return text;
        }
    }
    let listed = serde_json::Value::from_iter(joined(drawing, '\n').split('\n')).to_string();
    if reads_back(&listed, drawing, alphabets) { listed } else { write_lists(drawing) }
}

/// Writes the grid as JSON, with a list of cells for each row, so that no symbol can be mistaken for a separator.
pub(crate) fn write_lists(drawing: &Drawing) -> String {
    let size = drawing.size();
    let mut json = Vec::new();
    for row in 0..size.rows {
        let cells: Vec<_> = (0..size.cols).map(|col| drawing.text(drawing.get(row * size.cols + col))).collect();
        json.push(if row == 0 { b'[' } else { b',' });
        serde_json::to_writer(&mut json, &cells).expect("memory takes any bytes");
    }
    json.push(b']');
    String::from_utf8(json).expect("JSON is text")
}

fn shown_symbols(drawing: &Drawing) -> Vec<&str> {
    let mut is_shown = vec![false; 128 + drawing.names().len()];
    for index in 0..drawing.size().area() {
        is_shown[drawing.get(index) as usize] = true;
    }
    (0..is_shown.len()).filter(|&symbol| is_shown[symbol]).map(|symbol| drawing.text(symbol as SymbolId)).collect()
}

fn joined(drawing: &Drawing, row_end: char) -> String {
    let size = drawing.size();
    let mut text = String::with_capacity(size.area() + size.rows);
    for row in 0..size.rows {
        if row > 0 {
            text.push(row_end);
        }
        for index in row * size.cols..(row + 1) * size.cols {
            match drawing.get(index) {
                ascii @ ..128 => text.push(char::from(ascii as u8)),
                other => text.push_str(drawing.text(other)),
            }
        }
    }
    text
}

/// Returns whether the text parses back to the drawing under every alphabet. A blank text does not, because a dataset
/// treats a blank field as missing.
fn reads_back(text: &str, drawing: &Drawing, alphabets: &[impl Alphabet]) -> bool {
    let limits = Limits { memory: u64::MAX, ..Limits::default() };
    let is_same = |read: Drawing| {
        let is_same_cell = |index| read.text(read.get(index)) == drawing.text(drawing.get(index));
        read.size() == drawing.size() && (0..read.size().area()).all(is_same_cell)
    };
    let reads_back = |alphabet| rows::read(text, &GridOptions::default(), alphabet, &limits.begin()).is_ok_and(is_same);
    !text.trim().is_empty() && alphabets.iter().all(reads_back)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::budget::Budget;
    use crate::base::grid::Size;
    use crate::language::board::{Board, Palette};
    use crate::language::room::{Content, Details, GivenRoom, PLAIN_FLOOR};
    use crate::language::rule::CheckedRule;

    const SYMBOLS: [&str; 24] = [
        ".", "#", "0", "1", "2", " ", ",", "/", "|", ";", ":", "\\", "n", "[", "]", "(", ")", "{", "\"", "'", "x", "█",
        "12", "ab",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// The text is loaded through the board, so that the fast path for clean grids is tested too.
        #[test]
        fn a_written_grid_reads_back(
            (rows, cols) in (1..4usize, 1..5usize),
            tiles in prop::sample::subsequence(&SYMBOLS[..], 1..5),
            picks in prop::collection::vec(0..12usize, 12),
            row_end in prop::sample::select(&['/', '\n'][..]),
        ) {
            let yaml = format!("mode: walk\nagent: false\ntiles: {{floor: {}}}\nactions: {{wait: pay 1}}", serde_json::json!(tiles));
            let rule = CheckedRule::from_yaml("rule.yaml", &yaml).unwrap();
            let (size, limits) = (Size { rows, cols }, Limits::default());
            let (mut drawing, budget): (_, Budget) = (Drawing::filled(size, PLAIN_FLOOR), limits.begin());
            let cells: Vec<_> = picks[..size.area()].iter().map(|pick| tiles[pick % tiles.len()]).collect();
            for (index, symbol) in cells.iter().enumerate() {
                drawing.draw(index, symbol, &budget).unwrap();
            }
            let text = write_grid(&drawing, row_end, std::slice::from_ref(&rule.tiles));
            let mut board = Board::new(Palette::new(&rule.tiles).into(), false);
            let loaded = board.load(&rule, &GivenRoom { content: Content::Text(&text), details: &Details::default() }, false, &budget);
            prop_assert_eq!((loaded, board.size), (Ok(()), size), "{}", text);
            let read: Vec<_> = size.cells().map(|cell| &*board.legend.symbols[board.symbol(cell) as usize].text).collect();
            prop_assert_eq!(read, cells, "{}", text);
        }
    }
}
