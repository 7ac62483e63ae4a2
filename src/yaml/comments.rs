//! Finds the `#` symbols that YAML took for the start of a comment.

use super::{Node, Yaml};

/// The position of a `#` that stands where an empty value's text should.
pub(crate) fn comment_after(source: &str, empty: &Node) -> Option<usize> {
    let rest = source.get(empty.at..)?.trim_start_matches([' ', '\t']);
    rest.starts_with('#').then(|| source.len() - rest.len())
}

/// The first comment in `written`, the source of `grid`, that reads as cells and not as prose.
pub(crate) fn dropped_cells<'a>(written: &'a str, grid: &Node) -> Option<&'a str> {
    let mut kept = Vec::new();
    collect_lines(grid, &mut kept);
    let mut kept = kept.into_iter().peekable();
    let rows_are_lines = grid.text().is_some_and(|_| !written.trim_start_matches([':', ' ']).starts_with(['"', '\'']));
    for line in written.lines() {
        let mut rest = line;
        while let Some(found) = kept.peek().and_then(|text| rest.find(text).map(|at| at + text.len())) {
            rest = &rest[found..];
            kept.next();
        }
        let Some(comment) = rest.find('#').map(|at| &rest[at..]) else { continue };
        let stands_alone = line.trim_start().len() == comment.len();
        let could_be_cells = !stands_alone || rows_are_lines || comment.contains(',');
        // Text that escapes or folding changed is not found again, and then its own `#` would look dropped.
        let ours = kept.peek().is_some_and(|text| !written.contains(text)) || written.contains('\\') && !rows_are_lines;
        if could_be_cells && !ours && !reads_as_prose(comment) {
            return Some(comment);
        }
    }
    None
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
    let is_word = |word: &str| word.chars().filter(|letter| letter.is_alphabetic()).count() >= 2 && !word.contains('#');
    let is_ruler = text.contains("---") || text.contains("===");
    is_ruler || text.starts_with(' ') && text.split_whitespace().any(is_word)
}
