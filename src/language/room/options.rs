//! The options that control how a grid's text is parsed.

use crate::base::caller::Caller;
use crate::base::grid::Size;

/// What one cell of a grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum CellSyntax {
    /// One character
    Chars,
    /// One item, with commas or spaces between items
    Words,
}

/// The options for parsing one grid's text.
#[derive(Clone, Debug, Default)]
pub(crate) struct GridOptions {
    pub cells: Option<CellSyntax>,
    pub pad: Option<String>,
    pub rows: Option<usize>,
    pub cols: Option<usize>,
    pub caller: Caller,
}

impl GridOptions {
    /// Returns the declared size if it has exactly `area` cells. One of `rows` and `cols` is enough to determine it.
    pub fn size_of_area(&self, area: usize) -> Option<Size> {
        let rows = self.rows.or_else(|| area.checked_div(self.cols?))?;
        let cols = self.cols.or_else(|| area.checked_div(rows))?;
        (rows.checked_mul(cols) == Some(area)).then_some(Size { rows, cols })
    }
}

/// The facts about a rule's tiles that the grid parser needs.
pub(crate) trait Alphabet {
    fn is_tile(&self, symbol: &str) -> bool;
    /// Returns whether the symbol is floor in its own right, and not just as a start or goal mark.
    fn is_plain_floor(&self, symbol: &str) -> bool;
}
