//! Errors and warnings about a rule, and how they are drawn under its text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::text::{line_breaks, printable, printable_lines};

const MAX_SHOWN: usize = 30;

/// A range of byte offsets in a rule's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Returns the smallest span that covers both spans.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start.min(last.start), end: last.end.max(self.end) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RuleDiagnostic {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl RuleDiagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// A rule's text, and the file name that diagnostics show for it.
#[derive(Clone, Debug)]
pub(crate) struct RuleText {
    pub file: String,
    pub text: String,
}

impl RuleText {
    pub fn new(file: &str, text: &str) -> Self {
        Self { file: file.to_owned(), text: text.trim_start_matches('\u{feff}').to_owned() }
    }

    pub fn line(&self, at: usize) -> u64 {
        1 + line_breaks(&self.text.as_bytes()[..at.min(self.text.len())])
    }

    /// Returns the text of `span`, with each run of whitespace collapsed to one space.
    pub fn excerpt(&self, span: Span) -> String {
        self.text.get(span.start..span.end).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn errors(&self, errors: &[RuleDiagnostic]) -> String {
        self.render(&Level::ERROR, errors)
    }

    pub fn warnings(&self, warnings: &[RuleDiagnostic]) -> String {
        self.render(&Level::WARNING, warnings)
    }

    fn render(&self, level: &Level, diagnostics: &[RuleDiagnostic]) -> String {
        let mut ordered: Vec<_> = diagnostics.iter().collect();
        ordered.sort_by_key(|diagnostic| diagnostic.span.start);
        ordered.dedup();
        let mut drawn: Vec<_> = ordered.iter().take(MAX_SHOWN).map(|diagnostic| self.draw(level, diagnostic)).collect();
        if ordered.len() > MAX_SHOWN {
            drawn.push(format!("and {} more", ordered.len() - MAX_SHOWN));
        }
        printable_lines(&drawn.join("\n\n"))
    }

    fn draw(&self, level: &Level, diagnostic: &RuleDiagnostic) -> String {
        let text = if self.text.is_empty() { " " } else { &self.text };
        let start = text.floor_char_boundary(diagnostic.span.start);
        let underlined = start..text.ceil_char_boundary(diagnostic.span.end).max(start);
        let snippet =
            Snippet::source(text).path(printable(&self.file)).annotation(AnnotationKind::Primary.span(underlined));
        let mut group = level.clone().primary_title(&diagnostic.message).element(snippet);
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}
