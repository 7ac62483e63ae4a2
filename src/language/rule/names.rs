//! The one namespace of a rule: the language's own words, and those that the rule declares.

use rustc_hash::FxHashMap;

use super::diagnostic::{RuleDiagnostic, Span};
use super::lex;
use super::tiles::ClassId;
use crate::base::grid::Direction;
use crate::base::text::{nearest, quoted, suggestion};
use crate::base::value::Type;

pub(super) const RELATIVE: [&str; 4] = ["ahead", "right", "back", "left"];
const VALUES: [&str; 13] = [
    "here",
    "sides",
    "diagonals",
    "row",
    "col",
    "rows",
    "cols",
    "true",
    "false",
    "visited",
    "free",
    "arrived",
    "outside",
];
pub(super) const FUNCTIONS: [&str; 14] =
    ["count", "find", "find_other", "rotate", "dy", "dx", "has", "with", "without", "min", "max", "abs", "len", "if"];
/// The built-in values and functions that a rule may shadow with its own names. Every word added to the language must
/// go in these lists, or stored rules that declare it would stop loading.
pub(super) const SHADOWABLE_VALUES: [&str; 6] = ["agent", "around", "far", "reached", "on_best_path", "joined"];
pub(super) const SHADOWABLE_FUNCTIONS: [&str; 8] =
    ["block", "at", "all", "sum", "distance", "nearest", "region", "regions"];
const OPERATORS: [&str; 4] = ["or", "and", "not", "is"];

fn words() -> impl Iterator<Item = &'static str> {
    Direction::NAMES.into_iter().chain(RELATIVE).chain(VALUES).chain(FUNCTIONS).chain(OPERATORS)
}

/// Returns every word that an expression may use without declaring it.
pub(crate) fn all_words<'a>() -> impl Iterator<Item = &'a str> {
    words().chain(SHADOWABLE_VALUES).chain(SHADOWABLE_FUNCTIONS).map(|word| -> &str { word })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Class(ClassId),
    Param(usize, Type),
    Var(usize),
    Define(usize),
    Local(usize, Type),
    /// The name's declaration had an error, so its uses report no further errors.
    Broken,
}

impl Meaning {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Class(_) => "tile class",
            Self::Param(..) => "param",
            Self::Var(_) => "var",
            Self::Define(_) => "define",
            Self::Local(..) | Self::Broken => "name",
        }
    }
}

pub(super) struct Declared<'a> {
    pub name: &'a str,
    pub meaning: Meaning,
    pub span: Span,
    pub used: bool,
}

/// The symbol table. Names are kept in order of declaration, so a scope is ended by truncating the list.
#[derive(Default)]
pub(super) struct Names<'a> {
    pub declared: Vec<Declared<'a>>,
    index: FxHashMap<&'a str, usize>,
    /// Whether the text has no way to declare a name, so that the known ones are the only choices.
    pub is_closed: bool,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: &'a str, span: Span, meaning: Meaning) -> Result<(), RuleDiagnostic> {
        let error = |problem: &str| RuleDiagnostic::new(span, format!("{} {problem}", quoted(name)));
        if !lex::is_name(name) {
            return Err(error("cannot be a name").help("a name has letters, digits and `_`, and starts with a letter"));
        }
        if words().any(|word| word == name) {
            return Err(error("is a word of the rule language").help("choose another name"));
        }
        if let Some(&earlier) = self.index.get(name) {
            let noun = self.declared[earlier].meaning.noun();
            return Err(error(&format!("is already a {noun} of this rule")).help("choose another name"));
        }
        self.insert(name, span, meaning);
        Ok(())
    }

    /// Declares a name without any checks, so it may shadow a word of the language.
    pub fn insert(&mut self, name: &'a str, span: Span, meaning: Meaning) {
        self.index.insert(name, self.declared.len());
        self.declared.push(Declared { name, meaning, span, used: false });
    }

    /// Looks a name up without counting that as a use.
    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        Some(self.declared[*self.index.get(name)?].meaning)
    }

    /// Looks a name up, which counts as a use.
    pub fn resolve(&mut self, name: &str) -> Option<Meaning> {
        let declared = &mut self.declared[*self.index.get(name)?];
        declared.used = true;
        Some(declared.meaning)
    }

    /// Forgets all but the first `keep` names, and returns the others.
    pub fn end_scope(&mut self, keep: usize) -> Vec<Declared<'a>> {
        let ended = self.declared.split_off(keep);
        for declared in &ended {
            self.index.remove(declared.name);
        }
        ended
    }

    pub fn unknown(&self, name: &str, span: Span) -> RuleDiagnostic {
        let error = RuleDiagnostic::new(span, format!("nothing is called {}", quoted(name)));
        // Finding a suggestion takes time for each name, and a generated rule can have very many, so few are tried.
        let known = self.declared.iter().take(500).map(|declared| declared.name);
        if self.is_closed {
            return error.help(suggestion(name, known));
        }
        match (name, nearest(name, known.chain(all_words()))) {
            ("up", _) => error.help("up on the page is `north`"),
            ("down", _) => error.help("down on the page is `south`"),
            ("forward" | "forwards" | "front" | "heading", _) => error.help("the way the agent faces is `ahead`"),
            ("x" | "y", _) => error.help("the current cell is `row` and `col`"),
            (_, Some(near)) => error.help(format!("did you mean {}?", quoted(near))),
            _ => error.help("declare it under `tiles`, `params`, `vars` or `define`"),
        }
    }
}
