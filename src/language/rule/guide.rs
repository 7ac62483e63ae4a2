//! The heuristic that guides the search for any path, by estimating how far a state is from the goal.

use super::checked::CheckedRule;
use super::expr::{Expr, Term, Uses};
use crate::base::value::{BuiltInFunction, Operator, Type, Value};

/// The number of alternatives of an `or` that the heuristic considers after the first. Each makes the expression
/// deeper.
const MAX_ALTERNATIVES: usize = 16;

impl CheckedRule {
    /// Returns the rule's `estimate`, or else an expression that measures how far `until` is from holding.
    pub fn guide(&self) -> Expr {
        self.estimate.clone().unwrap_or_else(|| gap(&self.until, true))
    }
}

/// Builds a whole-number expression that is 0 where the condition equals `wanted`, and otherwise grows with how much
/// has to change. It sums the gaps of parts that must all hold, and takes the least gap among alternatives.
fn gap(condition: &Expr, wanted: bool) -> Expr {
    let whole = |term| Expr::new(term, Type::Whole, condition.span, Uses::NOTHING);
    let constant = |number: i64| Expr::constant(Value::Whole(number), condition.span);
    let zero_or_one = || whole(Term::If([condition.clone(), constant((!wanted).into()), constant(wanted.into())]));
    match &*condition.term {
        Term::Not(inner) => gap(inner, !wanted),
        Term::All(parts) | Term::Any(parts) if !parts.is_empty() => {
            let (first, others) = (gap(&parts[0], wanted), parts[1..].iter().map(|part| gap(part, wanted)));
            let needs_all = matches!(*condition.term, Term::All(_)) == wanted;
            if needs_all {
                return whole(Term::Chain(first, others.map(|other| (Operator::Add, other)).collect()));
            }
            let least = |one, other| whole(Term::Call(BuiltInFunction::Min, vec![one, other]));
            others.take(MAX_ALTERNATIVES).fold(first, least)
        }
        Term::Chain(left, rest)
            if let [(operator, right)] = &rest[..]
                && [left.of_type, right.of_type] == [Type::Whole; 2] =>
        {
            let excess = |over: &Expr, under: &Expr, margin| {
                let rest = vec![(Operator::Subtract, under.clone()), (Operator::Add, constant(margin))];
                whole(Term::Chain(over.clone(), rest))
            };
            let at_least_zero = |number| whole(Term::Call(BuiltInFunction::Max, vec![number, constant(0)]));
            match (operator, wanted) {
                (Operator::Equal, true) | (Operator::NotEqual, false) => {
                    whole(Term::Call(BuiltInFunction::Abs, vec![excess(left, right, 0)]))
                }
                (Operator::AtMost, true) | (Operator::Greater, false) => at_least_zero(excess(left, right, 0)),
                (Operator::Less, true) | (Operator::AtLeast, false) => at_least_zero(excess(left, right, 1)),
                (Operator::AtLeast, true) | (Operator::Less, false) => at_least_zero(excess(right, left, 0)),
                (Operator::Greater, true) | (Operator::AtMost, false) => at_least_zero(excess(right, left, 1)),
                _ => zero_or_one(),
            }
        }
        _ => zero_or_one(),
    }
}
