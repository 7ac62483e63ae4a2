//! Constant folding, which makes `move d` for a known `d` a plain move, for example.
//!
//! Each folded expression records exactly what it depends on, which decides how it is lowered.

use super::lowerer::{Local, Lowerer};
use crate::base::grid::Offset;
use crate::base::value::{BuiltInFunction, Operator, Type, Value};
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::{ClassId, GOAL, WALL};

impl Lowerer<'_> {
    /// Folds the constant parts of an expression. A part that would fault is left as it is, so that the fault occurs
    /// only if a state reaches it.
    pub(super) fn fold(&self, expr: &Expr) -> Expr {
        let make = |term, uses| Expr::new(term, expr.of_type, expr.span, uses);
        let constant = |value| make(Term::Constant(value), Uses::NOTHING);
        if let Some(value) = self.known_value(expr) {
            return constant(value);
        }
        let mut term = (*expr.term).clone();
        for child in term.children_mut() {
            *child = self.fold(child);
        }
        let decisive = Value::Condition(matches!(term, Term::Any(_)));
        match &mut term {
            Term::Read(Read::Is { offset, condition: value } | Read::At { offset, value })
                if offset.as_constant() == Some(&Value::Offset(Offset::HERE)) =>
            {
                return value.clone();
            }
            Term::If([condition, yes, no]) if let Some(known) = condition.as_constant() => {
                return if known.holds() { yes } else { no }.clone();
            }
            Term::Chain(first, rest) if multiplies_by_one(rest) => return first.clone(),
            // Widening is pushed into the arms of an `if`, so that constant arms need no multiplication at run time.
            Term::Call(BuiltInFunction::Widen, whole) if matches!(*whole[0].term, Term::If(_)) => {
                return widened(&whole[0]);
            }
            Term::All(parts) | Term::Any(parts) => {
                parts.retain(|part| part.as_constant().is_none_or(|value| *value == decisive));
                if let Some(last) = parts.iter().position(|part| part.as_constant().is_some()) {
                    parts.truncate(last + 1);
                }
                if parts.len() == 1 {
                    return parts.remove(0);
                }
            }
            _ => {}
        }
        let is_constant = term.children().iter().all(|child| child.as_constant().is_some());
        let uses = if let Term::Read(read) = &term { self.uses(read) } else { Uses::NOTHING };
        let folded = make(term, uses);
        if is_constant && let Ok(value) = folded.without_reads() {
            return constant(value);
        }
        folded
    }

    fn known_value(&self, expr: &Expr) -> Option<Value> {
        match *expr.term {
            Term::Read(Read::Param(param)) => self.shape.params[param].clone(),
            Term::Read(Read::Rows) => self.shape.size.map(|size| Value::Whole(size.rows as i64)),
            Term::Read(Read::Cols) => self.shape.size.map(|size| Value::Whole(size.cols as i64)),
            Term::Read(Read::Local(local)) => match &self.locals[local] {
                Local::Known(value) => Some(value.clone()),
                Local::Computed(_) => None,
            },
            _ => None,
        }
    }

    /// Returns what a read depends on, not counting its operands.
    fn uses(&self, read: &Read) -> Uses {
        let class =
            |class: ClassId| Uses::CELL | if self.rule.layer(class).is_some() { Uses::LAYERS } else { Uses::TILES };
        match *read {
            Read::Var(_) => Uses::VARS,
            Read::Local(_) => Uses::LOCALS,
            Read::Facing(_) => Uses::HEADING,
            Read::Class(id) => class(id),
            Read::ValueOf { class: id, .. } => class(id) | class(WALL),
            Read::Arrived if self.shape.goal_heading.is_some() => class(GOAL) | Uses::HEADING,
            Read::Arrived => class(GOAL),
            Read::Agent => Uses::CELL | Uses::AGENT,
            Read::Joined => Uses::CELL | Uses::JOINED,
            Read::Param(_) => Uses::PARAMS,
            Read::Rows | Read::Cols => Uses::ROOM_SIZE,
            Read::Block(..) => Uses::NOTHING,
            Read::Row | Read::Col | Read::Free(_) | Read::Is { .. } | Read::Outside(_) | Read::At { .. } => Uses::CELL,
            Read::Found => Uses::CELL | Uses::REACHED,
            Read::Count(_)
            | Read::Sum { .. }
            | Read::Find { .. }
            | Read::Every(_)
            | Read::CountAmong { .. }
            | Read::Region(_)
            | Read::Distance(_) => Uses::CELL | Uses::WHOLE_ROOM,
        }
    }
}

fn multiplies_by_one(links: &[(Operator, Expr)]) -> bool {
    matches!(links, [(Operator::Multiply, one)] if one.as_constant() == Some(&Value::Whole(1)))
}

/// Converts a whole-number expression to a decimal one, by converting each arm of an `if` and each constant directly.
fn widened(whole: &Expr) -> Expr {
    let term = match &*whole.term {
        Term::If([condition, yes, no]) => Term::If([condition.clone(), widened(yes), widened(no)]),
        Term::Constant(number) => Term::Constant(Value::Decimal(number.decimal())),
        _ => Term::Call(BuiltInFunction::Widen, vec![whole.clone()]),
    };
    Expr::new(term, Type::Decimal, whole.span, Uses::NOTHING)
}
