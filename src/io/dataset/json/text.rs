//! Scans and repairs JSON text without parsing it.

/// Replaces `NaN` with `null` and quotes `Infinity`. Python writes both, although JSON has no such values. Returns
/// `None` if the text has neither.
pub(super) fn to_strict_json(text: &str) -> Option<String> {
    let mut strict = String::with_capacity(text.len());
    for (is_string, run) in runs(text) {
        let without = || run.replace("NaN", "null").replace("Infinity", r#""Infinity""#).replace(r#"-"I"#, r#""-I"#);
        strict += &if is_string { run.to_owned() } else { without() };
    }
    Some(strict).filter(|strict| strict != text)
}

/// Splits JSON text into string literals, with their quotes, and the text between them. The flag is true for a string
/// literal.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = (bool, &str)> {
    std::iter::from_fn(move || {
        let is_string = text.bytes().next()? == b'"';
        let mut is_escaped = false;
        let ends_run = |byte: u8| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = is_string && byte == b'\\' && !is_escaped;
            is_end
        };
        let end = text.bytes().skip(1).position(ends_run).map_or(text.len(), |at| at + 1 + usize::from(is_string));
        let (run, rest) = text.split_at(end);
        text = rest;
        Some((is_string, run))
    })
}
