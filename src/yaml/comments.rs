//! Finds the `#` symbols that YAML took for the start of a comment.

use super::node::{Node, Yaml};

/// The position of a `#` that stands where an empty value's text should.
pub(crate) fn comment_after(source: &str, empty: &Node) -> Option<usize> {
    let rest = source.get(empty.at..)?.trim_start_matches([' ', '\t']);
    rest.starts_with('#').then(|| source.len() - rest.len())
}

/// The first comment in `written`, the source of `grid`, that reads as cells and not as prose.
pub(crate) fn dropped_cells<'a>(written: &'a str, grid: &Node) -> Option<&'a str> {
    let mut kept = Vec::new();
    collect_lines(grid, &mut kept);
    let width = kept.last().map_or(0, |row| row.chars().count());
    let mut kept = kept.into_iter().peekable();
    let rows_are_lines = grid.text().is_some_and(|_| !written.trim_start_matches([':', ' ']).starts_with(['"', '\'']));
    // Escaped text is not found again in the source, and then its own `#` would look dropped.
    if !written.contains('#') || written.contains('\\') && !rows_are_lines {
        return None;
    }
    for line in written.lines() {
        let (mut rest, mut row) = (line, "");
        while let Some((text, at)) = kept.peek().and_then(|&text| Some((text, rest.find(text)?))) {
            (rest, row) = (&rest[at + text.len()..], text);
            kept.next();
        }
        let is_past_rows = rows_are_lines && width > 0 && kept.peek().is_none();
        let Some((syntax, comment)) = rest.find('#').map(|at| rest.split_at(at)) else {
            if is_past_rows && line.trim().is_empty() {
                return None;
            }
            continue;
        };
        let stands_alone = line.trim_start().len() == comment.len();
        let is_cells = match stands_alone {
            true if rows_are_lines => could_be_row(comment, width),
            true => comment.contains(',') && !reads_as_prose(comment),
            false => could_end_row(row, syntax.trim(), comment),
        };
        if is_cells {
            // The same goes for folded text.
            return kept.peek().is_none_or(|text| written.contains(text)).then_some(comment);
        }
        // What follows a true comment, such as a room that is commented out, belongs to it.
        if stands_alone && is_past_rows {
            return None;
        }
    }
    None
}

/// Whether a comment just under a block of rows, the last `width` wide, may be one more.
fn could_be_row(comment: &str, width: usize) -> bool {
    let fits = comment.chars().count() == width;
    let is_label = comment == "#" || is_number_or_word(comment) || comment.contains(": ");
    fits && comment.ends_with('#') || !reads_as_prose(comment) && (fits || !is_label)
}

/// Whether a comment may be more cells of `row`, with `syntax` standing between the two.
fn could_end_row(row: &str, syntax: &str, comment: &str) -> bool {
    let is_closed = syntax.ends_with(['"', '\''])
        || syntax.trim_end_matches(',').ends_with(']')
        || syntax.contains(['"', '\'']) && comment.starts_with("# ")
        || row.is_empty() && syntax.contains('|');
    let is_label = row.len() > 1 && !row.contains(' ') && is_number_or_word(comment);
    !is_closed && !is_label && !reads_as_prose(comment)
}

/// Such as `# 2`, `# 3x2` or `#easy`.
fn is_number_or_word(comment: &str) -> bool {
    let text = &comment[1..];
    let is_number = text.strip_prefix(' ').is_some_and(|text| text.starts_with(|first: char| first.is_ascii_digit()));
    !text.contains('#') && (is_number || text.chars().take_while(|letter| letter.is_alphabetic()).count() >= 3)
}

fn collect_lines<'a>(node: &'a Node, lines: &mut Vec<&'a str>) {
    match &node.value {
        Yaml::Scalar { text, .. } => lines.extend(text.lines().filter(|line| !line.is_empty())),
        Yaml::List(items) => items.iter().for_each(|item| collect_lines(item, lines)),
        _ => {}
    }
}

fn reads_as_prose(comment: &str) -> bool {
    let text = comment.trim_start_matches('#');
    // Two capitals, such as `SG`, are more likely marks.
    let is_word = |word: &str| {
        let letters = word.chars().filter(|letter| letter.is_alphabetic()).count();
        !word.contains('#') && letters >= if word.chars().any(char::is_lowercase) { 2 } else { 3 }
    };
    let is_ruler = (text.contains("---") || text.contains("===")) && !text.ends_with('#');
    is_ruler || text.starts_with(' ') && text.split_whitespace().any(is_word)
}
