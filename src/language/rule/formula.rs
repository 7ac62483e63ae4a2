//! An expression over named values, in the rule language's own syntax. `--where` and a judge's templates use it.

use super::diagnostic::{Diagnostic, Source, Span};
use super::expr::{Expr, Read, Scope, Term, Uses};
use super::names::Meaning;
use super::reader::Reader;
use super::tiles::Tiles;
use super::typing::Checker;
use crate::base::text::suggestion;
use crate::base::value::{Operator, Type, Value};
use crate::base::yaml::Node;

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
        } else if ["count(", "sum(", "distance("].iter().any(|scan| text.contains(scan)) {
            let help = "only columns can be named here; to ask about the room, give the rule a `report`";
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

    /// For a condition: how far it is from holding, to guide a search. A comparison counts the gap between its sides.
    pub fn shortfall(&self, value: impl FnMut(usize) -> Option<Value>) -> f64 {
        shortfall(&self.0, true, &mut Lookup(value))
    }
}

/// The shortfall of a condition that is simply false, and of one that lacks a value. Each outweighs any usual gap.
const FALSE: f64 = 1e3;
pub(crate) const MISSING: f64 = 1e9;

fn shortfall<S: Scope>(condition: &Expr, wanted: bool, scope: &mut S) -> f64 {
    match &*condition.term {
        Term::Not(inner) => shortfall(inner, !wanted, scope),
        Term::All(parts) | Term::Any(parts) => {
            let needs_all = matches!(*condition.term, Term::All(_)) == wanted;
            let each = parts.iter().map(|part| shortfall(part, wanted, scope));
            if needs_all { each.sum() } else { each.fold(f64::INFINITY, f64::min) }
        }
        term => match condition.evaluate(scope) {
            Ok(value) if value.holds() == wanted => 0.0,
            Ok(_) => gap(term, scope).map_or(FALSE, |gap| 1.0 + gap),
            Err(_) => MISSING,
        },
    }
}

/// Between the sides of a comparison of numbers.
fn gap<S: Scope>(term: &Term, scope: &mut S) -> Option<f64> {
    let Term::Chain(left, rest) = term else { return None };
    let [(operator, right)] = &rest[..] else { return None };
    let mut number = |side: &Expr| Some(side.evaluate(scope).ok()?.decimal().to_f64());
    (Operator::compares(*operator) && left.of_type.is_number()).then(|| Some((number(left)? - number(right)?).abs()))?
}

struct Lookup<F>(F);

impl<F: FnMut(usize) -> Option<Value>> Scope for Lookup<F> {
    type Error = ();

    fn read(&mut self, read: &Read, _: Span) -> Result<Value, ()> {
        if let Read::Param(index) = read { (self.0)(*index).ok_or(()) } else { Err(()) }
    }

    fn fault(_: String, _: Span) {}
}
