//! An expression over named values, in the rule language's own syntax. `--where` and a judge's templates use it.

use super::diagnostic::{RuleDiagnostic, RuleText, Span};
use super::expr::{Expr, Read, Scope, Term, Uses};
use super::names::Meaning;
use super::reader::Reader;
use super::tiles::Tiles;
use super::typing::Checker;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Operator, Type, Value};
use crate::base::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct Formula(Expr);

impl Formula {
    /// Parses and checks a formula over `names`. The error is the rendered diagnostics, with `label` as the file name.
    ///
    /// The formula may also compare any of `columns` with a quoted text. Each such comparison is returned as the
    /// column's index and the text. The formula reads its result as an extra condition, numbered after `names`.
    pub fn new(
        label: &str,
        text: &str,
        names: &[(&str, Type)],
        columns: &[&str],
        wanted: Type,
    ) -> Result<(Self, Vec<(usize, String)>), String> {
        let drawn = |errors: Vec<_>| RuleText { file: label.to_owned(), text: text.to_owned() }.errors(&errors);
        let mut checker = Checker::new(Reader { has_text: true, ..Reader::new(text) }, Tiles::default());
        let node = Node::plain(text);
        let formula = Self::check_with(&mut checker, &node, names, Some(wanted)).map_err(drawn)?;
        let resolve = |(name, span, text): (String, Span, String)| {
            let place = columns.iter().position(|column| *column == name).ok_or_else(|| {
                let help = format!("a field must be kept to be named; {}", suggestion(&name, columns.iter().copied()));
                drawn(vec![RuleDiagnostic::new(span, format!("there is no column {}", quoted(&name))).help(help)])
            });
            Ok((place?, text))
        };
        Ok((formula, checker.text_tests.into_iter().map(resolve).collect::<Result<_, String>>()?))
    }

    /// Checks a formula that cannot compare texts. If a name occurs twice in `names`, the first occurrence is used.
    pub(super) fn check(text: &str, names: &[(&str, Type)]) -> Result<Self, Vec<RuleDiagnostic>> {
        Self::check_with(&mut Checker::new(Reader::new(text), Tiles::default()), &Node::plain(text), names, None)
    }

    fn check_with<'a>(
        checker: &mut Checker<'a>,
        node: &'a Node,
        names: &[(&'a str, Type)],
        wanted: Option<Type>,
    ) -> Result<Self, Vec<RuleDiagnostic>> {
        let text = checker.reader.source;
        checker.first_text_test = names.len();
        for (index, &(name, of_type)) in names.iter().enumerate() {
            if checker.names.meaning(name).is_none() {
                checker.names.insert(name, Span::default(), Meaning::Param(index, of_type));
            }
        }
        checker.names.is_closed = true;
        match checker.expression(node).and_then(|expr| checker.coerce(expr.clone(), wanted.unwrap_or(expr.of_type))) {
            Ok(expr) if expr.uses.difference(Uses::PARAMS) == Uses::NOTHING => return Ok(Self(expr)),
            Ok(expr) => {
                let asked = text.get(expr.span.start..expr.span.end).unwrap_or_default();
                let choices = suggestion(asked, names.iter().map(|(name, _)| *name));
                checker.reader.error_with_help(expr.span, "this asks about a room, not about results", choices);
            }
            Err(_) => {}
        }
        let errors = std::mem::take(&mut checker.reader.errors);
        let is_quote =
            |error: &RuleDiagnostic| text.get(error.span.start..).is_some_and(|rest| rest.starts_with(['"', '\'']));
        let is_bare_text = |error: &RuleDiagnostic| {
            let before = text.get(..error.span.start).unwrap_or_default().trim_end();
            let has_guess = error.help.as_ref().is_some_and(|help| help.contains("did you mean"));
            (before.ends_with("==") || before.ends_with("!=")) && !has_guess
        };
        let help = if text.contains("outcome") && checker.text_tests.is_empty() {
            "an outcome's name is a condition, as in `goal and steps > 5`"
        } else if checker.reader.has_text && errors.iter().any(|error| is_quote(error) || is_bare_text(error)) {
            r#"a text stands in quotes, and is compared with a column by `==` or `!=`, as in 'kind == "cave"'"#
        } else if ["count(", "sum(", "distance("].iter().any(|scan| text.contains(scan)) {
            "only columns can be named here; to ask about the room, give the rule a `report`"
        } else {
            return Err(errors);
        };
        Err(errors.into_iter().map(|error| error.help(help)).collect())
    }

    /// Returns whether the formula reads the name with this index.
    pub fn reads(&self, name: usize) -> bool {
        self.0.has_read(&|read| matches!(read, Read::Param(index) if *index == name))
    }

    /// Evaluates the formula, with `value` supplying each name. Returns `None` on a missing value or a fault.
    pub fn value(&self, value: impl FnMut(usize) -> Option<Value>) -> Option<Value> {
        self.0.evaluate(&mut NamedValues(value)).ok()
    }

    /// Measures how far a condition is from holding, to guide a search. The result is 0 if it holds. A failed
    /// comparison scores more the further apart its sides are.
    pub fn shortfall(&self, value: impl FnMut(usize) -> Option<Value>) -> f64 {
        shortfall(&self.0, true, &mut NamedValues(value))
    }
}

/// The shortfalls of a condition that is false with no gap to measure, and of one that lacks a value. Both are larger
/// than any usual gap.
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

/// Returns the absolute difference between the two sides, if the term is a comparison of numbers.
fn gap<S: Scope>(term: &Term, scope: &mut S) -> Option<f64> {
    let Term::Chain(left, rest) = term else { return None };
    let [(operator, right)] = &rest[..] else { return None };
    let mut number = |side: &Expr| Some(side.evaluate(scope).ok()?.decimal().to_f64());
    if !Operator::compares(*operator) || !left.of_type.is_number() {
        return None;
    }
    Some((number(left)? - number(right)?).abs())
}

struct NamedValues<F>(F);

impl<F: FnMut(usize) -> Option<Value>> Scope for NamedValues<F> {
    type Error = ();

    fn read(&mut self, read: &Read, _: Span) -> Result<Value, ()> {
        if let Read::Param(index) = read { (self.0)(*index).ok_or(()) } else { Err(()) }
    }

    fn fault(_: String, _: Span) {}
}
