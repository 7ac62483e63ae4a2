//! Turns the bytes of a file into UTF-8 text.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Transcodes `raw` to UTF-8. A byte order mark takes precedence over `encoding`, and is removed.
///
/// Without `encoding`, UTF-8 passes through unchecked, so that the caller can report invalid bytes where they occur.
pub(crate) fn to_utf8(raw: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(raw)
}
