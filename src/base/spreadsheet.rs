//! Keeps text from being run as a formula when a CSV file is opened in a spreadsheet.

/// Returns whether `text` must be escaped with a leading `'`. That includes text that already looks escaped, because
/// reading it back would otherwise strip its own quote.
pub(crate) fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_plain_number = || {
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        digits.starts_with(|first: char| first.is_ascii_digit()) && digits.parse::<f64>().is_ok()
    };
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_plain_number()
}

pub(crate) fn is_guarded(text: &str) -> bool {
    text.starts_with('\'') && needs_guard(text)
}
