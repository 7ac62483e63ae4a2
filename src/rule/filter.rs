//! A condition over named values, in the rule language's own syntax. `--where` uses it.

use super::diagnostic::{Source, Span};
use super::expr::{Expr, Read, Scope, Uses};
use super::names::Meaning;
use super::reader::Reader;
use super::tiles::Tiles;
use super::typing::Checker;
use crate::text::suggestion;
use crate::value::{Type, Value};
use crate::yaml::Node;

#[derive(Debug)]
pub(crate) struct Filter(Expr);

impl Filter {
    /// The error is drawn under the text, which it calls `label`.
    pub fn new(label: &str, text: &str, names: &[(&str, Type)]) -> Result<Self, String> {
        let node = Node::plain(text);
        let mut checker = Checker::new(Reader::new(text), Tiles::default());
        for (index, &(name, of_type)) in names.iter().enumerate() {
            checker.names.insert(name, Span::default(), Meaning::Param(index, of_type));
        }
        checker.names.is_closed = true;
        match checker.expression_of(&node, Type::Condition) {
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
        Err(Source { file: label.to_owned(), text: text.to_owned() }.errors(&errors))
    }

    /// False too if it needs a value that is missing, or meets a fault.
    pub fn holds(&self, value: impl FnMut(usize) -> Option<Value>) -> bool {
        self.0.evaluate(&mut Lookup(value)).is_ok_and(|result| result.holds())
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
