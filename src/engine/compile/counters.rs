//! Counters: the vars of a walk that its steps only add to, such as a count of ticks.
//!
//! No step depends on one, so it is left out of the control states, however large its range. A move says what it adds.

use crate::base::value::{Operator, Value};
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::{CheckedRule, Choice, Mode, Op};
use crate::language::semantics::Setting;

/// A var with fewer values is better in the table, where the walker can take it.
const FEW_VALUES: u64 = if cfg!(test) { 8 } else { 256 };
const MOST_ADDED: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub var: usize,
    /// The most that an action with no loop can take from it, and add to it.
    pub most_down: u64,
    pub most_up: u64,
}

pub(super) fn find(rule: &CheckedRule, setting: &Setting) -> Vec<Counter> {
    let is_wide = |&var: &usize| setting.vars[var].high.abs_diff(setting.vars[var].low) >= FEW_VALUES;
    let vars = (0..setting.vars.len()).filter(|_| rule.mode == Mode::Walk);
    vars.filter(is_wide).filter_map(|var| as_counter(rule, var)).collect()
}

fn as_counter(rule: &CheckedRule, var: usize) -> Option<Counter> {
    let mut counter = Counter { var, most_down: 0, most_up: 0 };
    let choices = rule.actions.iter().flat_map(|action| &action.choices).flat_map(Choice::expressions);
    let mut others: Vec<_> = choices.chain([&rule.blocked]).collect();
    for step in &rule.code {
        match &step.op {
            Op::Set { var: set, to } if *set == var => {
                let added = added(to, var)?;
                *if added < 0 { &mut counter.most_down } else { &mut counter.most_up } += added.unsigned_abs();
            }
            Op::Loop { .. } => return None,
            op => others.extend(op.expressions()),
        }
    }
    (!others.into_iter().any(|expr| reads(expr, var))).then_some(counter)
}

/// The N of `var + N`.
fn added(expr: &Expr, var: usize) -> Option<i64> {
    let Term::Chain(first, rest) = &*expr.term else { return None };
    let (Term::Read(Read::Var(read)), [(operator, amount)]) = (&*first.term, &rest[..]) else { return None };
    match (operator, amount.as_constant()?) {
        (_, Value::Whole(amount)) if *read != var || amount.unsigned_abs() > MOST_ADDED => None,
        (Operator::Add, Value::Whole(amount)) => Some(*amount),
        (Operator::Subtract, Value::Whole(amount)) => Some(-amount),
        _ => None,
    }
}

fn reads(expr: &Expr, var: usize) -> bool {
    matches!(*expr.term, Term::Read(Read::Var(read)) if read == var)
        || expr.term.children().into_iter().any(|child| reads(child, var))
}
