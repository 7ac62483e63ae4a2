//! Cuts the text of an expression or step into tokens that know their place in the file.

use super::diagnostic::{RuleDiagnostic, Span};
use crate::base::text::quoted;

const SYMBOLS: [&str; 18] =
    ["..", "==", "!=", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", "[", "]", ","];
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        is_name(self.text)
    }

    /// Returns the text between the quotes, if the token is quoted.
    pub fn quoted_text(&self) -> Option<&'a str> {
        self.text.strip_prefix(QUOTES)?.strip_suffix(QUOTES)
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(continues_word)
}

fn continues_word(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

/// Finds `text` in `source` at or soon after `from`. YAML's line folding and escapes can shift it from its expected
/// position. Returns an empty span at `from` if it is not found.
pub(super) fn locate(source: &str, from: usize, text: &str) -> Span {
    let nearby = source.as_bytes().get(from..source.len().min(from + text.len() + 256)).unwrap_or_default();
    let found =
        if nearby.starts_with(text.as_bytes()) { Some(0) } else { memchr::memmem::find(nearby, text.as_bytes()) };
    found.map_or(Span { start: from, end: from }, |at| Span { start: from + at, end: from + at + text.len() })
}

/// Tokenizes `text`, a YAML scalar that starts at `at` in `source`. Quoted tokens are allowed only if `has_text` is
/// set.
pub(super) fn tokens<'a>(
    text: &'a str,
    source: &str,
    mut at: usize,
    has_text: bool,
) -> Result<Vec<Token<'a>>, RuleDiagnostic> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word_end =
            |from: usize| rest[from..].find(|next| !continues_word(next)).map_or(rest.len(), |end| from + end);
        let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
        let mut length = symbol.map_or_else(|| word_end(0).max(first.len_utf8()), |symbol| symbol.len());
        if first.is_ascii_digit() && matches!(rest.as_bytes()[length..], [b'.', b'0'..=b'9', ..]) {
            length = word_end(length + 1);
        }
        let closing = if has_text && QUOTES.contains(&first) { rest[1..].find(first) } else { None };
        length = closing.map_or(length, |closing| closing + 2);
        let token = Token { text: &rest[..length], span: locate(source, at, &rest[..length]) };
        if symbol.is_none() && closing.is_none() && !continues_word(first) {
            return Err(stray(token));
        }
        at = token.span.end;
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn stray(token: Token) -> RuleDiagnostic {
    let error = RuleDiagnostic::new(token.span, format!("{} has no meaning in an expression", quoted(token.text)));
    match token.text {
        "!" => error.help("write `not`"),
        "&" => error.help("write `and`"),
        "|" => error.help("write `or`"),
        "." => error.help("a decimal is written `0.5`, and a range `1..3`"),
        ";" => error.help("several steps go in a list: `[turn left, advance 1]`"),
        "\"" | "'" => error.help("there is no text in expressions; write names bare"),
        _ => error,
    }
}
