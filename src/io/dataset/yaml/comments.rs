//! Finds cells that YAML took for a comment, since `#` is also the usual wall.
//!
//! A comment in a grid or directly under it could be cells if it has only the rule's tiles and no word, number or
//! ruler, or if it is as wide as the rows and ends with `#`.

use std::ops::Range;

use crate::base::text::lines;
use crate::base::yaml::{Node, Yaml};
use crate::io::dataset::dialect::Dialect;

/// Returns the first of `comments` that could be cells of `grid`. The comments are those between the grid's key and the
/// next key.
pub(super) fn lost_cells<'a>(
    source: &'a str,
    comments: &[Range<usize>],
    grid: &Node,
    dialect: &Dialect,
) -> Option<&'a str> {
    let is_quoted =
        matches!(grid.value, Yaml::Scalar { plain: false, .. }) && source[grid.at..].starts_with(['"', '\'']);
    let width = grid.text().filter(|_| !is_quoted).and_then(|text| lines(text).filter(|row| !row.is_empty()).last());
    let width = width.map(|row| row.chars().count());
    let mut is_under_rows = true;
    for span in comments {
        let comment = source[span.clone()].trim_end();
        let before = &source[..span.start];
        let (above, beside) = before.split_at(before.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        let is_lost = match (beside.trim(), width) {
            ("", Some(width)) => {
                let gap = &above[above.trim_end().len()..];
                is_under_rows &= crate::base::text::line_breaks(gap.as_bytes()) <= 1;
                let fits = comment.chars().count() == width && comment.ends_with('#');
                let is_row = is_under_rows && (fits || comment != "#" && is_only_tiles(comment, dialect));
                // Whatever follows a real comment, such as a room that is commented out, is part of that comment.
                is_under_rows &= span.start < grid.at;
                is_row
            }
            ("", None) => comment.contains(',') && is_only_tiles(comment, dialect),
            (beside, _) => could_go_on(beside, comment, grid) && is_only_tiles(comment, dialect),
        };
        if is_lost {
            return Some(comment);
        }
    }
    None
}

/// Returns whether more of a row, or of a list of rows, could follow `beside`, which is the line up to the comment.
fn could_go_on(beside: &str, comment: &str, grid: &Node) -> bool {
    let is_closed = beside.trim_end_matches(',').ends_with(['"', '\'', ']', '}']);
    let opens_block =
        grid.text().is_some() && beside.rsplit(' ').next().is_some_and(|last| last.starts_with(['|', '>']));
    beside.ends_with(',') && comment.contains(',') || !is_closed && !opens_block
}

fn is_only_tiles(comment: &str, dialect: &Dialect) -> bool {
    let is_word = |item: &str| {
        let letters = item.trim_matches(|next: char| !next.is_alphanumeric());
        let least = if letters.chars().any(char::is_lowercase) { 2 } else { 3 };
        letters.chars().all(char::is_alphabetic) && letters.chars().count() >= least
    };
    let is_number =
        comment.strip_prefix("# ").is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let is_ruler = comment.contains("---") || comment.contains("===");
    let is_tile = |symbol: &str| "# ,/".contains(symbol) || dialect.knows(symbol);
    comment.split_inclusive(|_| true).all(is_tile)
        && !comment.split_whitespace().any(is_word)
        && !is_number
        && !is_ruler
}
