//! An expression over named values, in the rule language's own syntax. `--where` and a judge's templates use it.

use super::diagnostic::{Diagnostic, Source, Span};
use super::expr::{Expr, Read, Scope, Uses};
use super::names::Meaning;
use super::reader::Reader;
use super::tiles::Tiles;
use super::typing::Checker;
use crate::text::suggestion;
use crate::value::{Type, Value};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct Formula(Expr);

impl Formula {
    /// The error is drawn under the text, which it calls `label`.
    pub fn new(label: &str, text: &str, names: &[(&str, Type)], wanted: Type) -> Result<Self, String> {
        Self::check(text, names, Some(wanted))
            .map_err(|errors| Source { file: label.to_owned(), text: text.to_owned() }.errors(&errors))
    }

    /// Of several names that are the same, the first counts.
    pub(super) fn check(text: &str, names: &[(&str, Type)], wanted: Option<Type>) -> Result<Self, Vec<Diagnostic>> {
        let node = Node::plain(text);
        let mut checker = Checker::new(Reader::new(text), Tiles::default());
        for (index, &(name, of_type)) in names.iter().enumerate() {
            if checker.names.meaning(name).is_none() {
                checker.names.insert(name, Span::default(), Meaning::Param(index, of_type));
            }
        }
        checker.names.is_closed = true;
        match checker.expression(&node).and_then(|expr| checker.coerce(expr.clone(), wanted.unwrap_or(expr.of_type))) {
            Ok(expr) if expr.uses.without(Uses::PARAMS) == Uses::NOTHING => return Ok(Self(expr)),
            Ok(expr) => {
                let asked = text.get(expr.span.start..expr.span.end).unwrap_or_default();
                let choices = suggestion(asked, names.iter().map(|(name, _)| *name));
                checker.reader.helped(expr.span, "this asks about a room, not about results", choices);
            }
            Err(_) => {}
        }
        let mut errors = checker.reader.errors;
        if text.contains(['"', '\'']) || text.contains("outcome") {
            let help = "text cannot be compared here; an outcome's name is a condition, as in `goal and steps > 5`";
            errors = errors.into_iter().map(|error| error.help(help)).collect();
        }
        Err(errors)
    }

    /// Whether it mentions the name with this index.
    pub fn reads(&self, name: usize) -> bool {
        self.0.has_read(&|read| matches!(read, Read::Param(index) if *index == name))
    }

    /// `None` if it needs a value that is missing, or meets a fault.
    pub fn value(&self, value: impl FnMut(usize) -> Option<Value>) -> Option<Value> {
        self.0.evaluate(&mut Lookup(value)).ok()
    }
}

struct Lookup<F>(F);

impl<F: FnMut(usize) -> Option<Value>> Scope for Lookup<F> {
    type Error = ();

    fn read(&mut self, read: &Read, _: Span) -> Result<Value, ()> {
        if let Read::Param(index) = read { (self.0)(*index).ok_or(()) } else { Err(()) }
    }

    fn fault(_: String, _: Span) {}
}
