//! Finds lines and line breaks, treating LF, CRLF and CR alike.

/// Counts the line breaks in `bytes`, each of which is LF, CRLF or CR.
pub(crate) fn line_breaks(bytes: &[u8]) -> u64 {
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n')).count();
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns) as u64
}

/// Returns the length of the first line including its line break, or `None` if there is no line break.
#[inline]
pub(crate) fn line_length(bytes: &[u8]) -> Option<usize> {
    let end = memchr::memchr2(b'\n', b'\r', bytes)?;
    Some(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// Yields the lines of a text without their line breaks.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(line_length(text.as_bytes()).unwrap_or(text.len()));
        text = rest;
        (!line.is_empty()).then(|| line.trim_end_matches(['\r', '\n']))
    })
}
