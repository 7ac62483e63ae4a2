//! Takes typed values out of YAML nodes, and collects every error on the way.

use super::diagnostic::{RuleDiagnostic, Span};
use super::lex;
use super::syntax::{Parser, Syntax};
use crate::base::text::{quoted, suggestion};
use crate::base::yaml::{self, Node, Yaml};

/// A marker for an error that has already been added to the reader's list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reported;

pub(super) type Checked<T> = Result<T, Reported>;

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub span: Span,
    pub value: &'a Node,
}

/// The entries of a map whose keys are fixed.
pub(super) struct Keys<'a>(Vec<Entry<'a>>);

impl<'a> Keys<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Node> {
        self.0.iter().find(|entry| entry.name == name).map(|entry| entry.value)
    }
}

pub(super) struct Reader<'a> {
    pub source: &'a str,
    pub errors: Vec<RuleDiagnostic>,
    pub warnings: Vec<RuleDiagnostic>,
    /// Whether an expression may compare a name with a quoted text, as a formula over results may.
    pub has_text: bool,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, errors: Vec::new(), warnings: Vec::new(), has_text: false }
    }

    pub fn report(&mut self, error: RuleDiagnostic) -> Reported {
        self.errors.push(error);
        Reported
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(RuleDiagnostic::new(span, message))
    }

    /// Reports an error with a line of help.
    pub fn error_with_help(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Reported {
        self.report(RuleDiagnostic::new(span, message).help(help))
    }

    pub fn ok<T>(&mut self, result: Result<T, RuleDiagnostic>) -> Checked<T> {
        result.map_err(|error| self.report(error))
    }

    pub fn span(&self, node: &Node) -> Span {
        match &node.value {
            Yaml::Scalar { text, .. } => lex::locate(self.source, node.at, text.lines().next().unwrap_or_default()),
            Yaml::Tagged(tag) => lex::locate(self.source, node.at, &format!("!{tag}")),
            Yaml::List(items) if !items.is_empty() => self.span(&items[0]),
            Yaml::Map(entries) if !entries.is_empty() => self.span(&entries[0].0),
            _ => Span { start: node.at, end: node.at },
        }
    }

    pub fn expected(&mut self, what: &str, node: &Node) -> Reported {
        let (span, message) = (self.span(node), format!("expected {what}, found {}", node.describe()));
        match (&node.value, yaml::comment_after(self.source, node)) {
            (Yaml::Null, Some(at)) => self.error_with_help(
                Span { start: at, end: at + 1 },
                message,
                "YAML reads `#` as the start of a comment: quote it, as in \"#\"",
            ),
            (Yaml::Tagged(_), _) => self.error_with_help(
                span,
                message,
                "YAML drops a word that starts with `!`: write `not` in a condition, and quote a symbol",
            ),
            _ => self.error(span, message),
        }
    }

    pub fn text(&mut self, node: &'a Node, what: &str) -> Checked<&'a str> {
        node.text().ok_or_else(|| self.expected(what, node))
    }

    /// Returns the value of the choice that the node's text names, ignoring letter case.
    pub fn one_of<T: Copy>(&mut self, node: &'a Node, what: &str, choices: &[(&str, T)]) -> Checked<T> {
        let text = self.text(node, what)?;
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value);
        found.ok_or_else(|| {
            let help = suggestion(text, choices.iter().map(|(name, _)| *name));
            self.error_with_help(self.span(node), format!("{} is not {what}", quoted(text)), help)
        })
    }

    /// Returns a map's entries, and reports and drops any repeated key. An absent or null node counts as an empty map.
    pub fn entries(&mut self, node: Option<&'a Node>, what: &str) -> Vec<Entry<'a>> {
        let pairs = match node.map(|node| (node, &node.value)) {
            None | Some((_, Yaml::Null)) => return Vec::new(),
            Some((_, Yaml::Map(pairs))) => pairs,
            Some((node, _)) => {
                self.expected(what, node);
                return Vec::new();
            }
        };
        let (mut entries, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for (key, value) in pairs {
            let Ok(name) = self.text(key, "a name") else { continue };
            if seen.insert(name) {
                entries.push(Entry { name, span: self.span(key), value });
            } else {
                self.error_with_help(
                    self.span(key),
                    format!("{} is written twice", quoted(name)),
                    "rename or remove one of them",
                );
            }
        }
        entries
    }

    pub fn keys(&mut self, node: &'a Node, what: &str, allowed: &[&str]) -> Keys<'a> {
        let entries = self.entries(Some(node), &format!("{what}: a map with keys such as `{}`", allowed[0]));
        for entry in entries.iter().filter(|entry| !allowed.contains(&entry.name)) {
            let help = suggestion(entry.name, allowed.iter().copied());
            self.error_with_help(entry.span, format!("{} is not a key of {what}", quoted(entry.name)), help);
        }
        Keys(entries)
    }

    pub fn parser(&mut self, node: &'a Node, what: &str) -> Checked<Parser<'a>> {
        let tokens = lex::tokens(self.text(node, what)?, self.source, node.at, self.has_text);
        // YAML reads a lone `!` as a tag and drops it, so it can be found only in the source text.
        if self.source.get(..node.at).is_some_and(|before| before.trim_end_matches(' ').ends_with(" !")) {
            return Err(self.error_with_help(self.span(node), "YAML drops the `!` before this", "write `not`"));
        }
        Ok(Parser::new(self.ok(tokens)?, node.at))
    }

    /// Parses all of a node's text with `parse`.
    pub fn parse<T>(
        &mut self,
        node: &'a Node,
        what: &str,
        parse: impl FnOnce(&mut Parser<'a>) -> Result<T, RuleDiagnostic>,
    ) -> Checked<T> {
        let mut parser = self.parser(node, what)?;
        self.ok(parse(&mut parser).and_then(|parsed| parser.finish().map(|()| parsed)))
    }

    /// Parses an expression, or a YAML list of expressions.
    pub fn syntax(&mut self, node: &'a Node) -> Checked<Syntax<'a>> {
        let Yaml::List(items) = &node.value else { return self.parse(node, "an expression", Parser::expression) };
        let items = all(items.iter().map(|item| self.syntax(item)))?;
        let span = items.iter().fold(self.span(node), |span, item| span.to(item.span));
        Ok(Syntax { form: super::syntax::Form::List(items), span })
    }
}

/// Collects into a `Result`, but runs the iterator to its end after an error, so that every error is reported.
pub(super) fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
