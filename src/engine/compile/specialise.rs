//! Rewrites a rule for one setting: params become constants, and a `for` over constants becomes a copy of its action
//! for each value. What is constant is then worked out, so `move d` in `for: {d: sides}` is four plain moves.
//!
//! Each rewritten expression says exactly what it depends on, which decides how it is compiled.

use std::ops::Range;

use crate::base::grid::Offset;
use crate::base::value::{Function, Operator, Type, Value};
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::{ClassId, GOAL, WALL};
use crate::language::rule::{CheckedRule, Choice, Op};
use crate::language::semantics::Setting;

/// Copies of actions may add up to this many terms and steps.
const MOST_COPIED: usize = 20_000;
const MOST_VALUES: usize = 256;

pub(super) struct Specialised {
    /// The steps of `after`, from 0, then those of each copy of each action.
    pub code: Vec<Op>,
    pub actions: Vec<Names<Choice>>,
    pub blocked: Expr,
    pub until: Expr,
    pub deadline: Option<Expr>,
}

/// The `for` names of an action that have no value yet.
pub(super) enum Names<C> {
    /// None: its steps begin here.
    Done(usize),
    /// The next has constant values. What follows for each.
    Fixed(Vec<Names<C>>),
    Open(C, Box<Names<C>>),
}

pub(super) fn specialise(rule: &CheckedRule, setting: &Setting) -> Specialised {
    let mut rewriter = Rewriter { rule, setting, known: Vec::new(), code: Vec::new() };
    let (blocked, until) = (rewriter.fold(&rule.blocked), rewriter.fold(&rule.until));
    let deadline = rule.deadline.as_ref().map(|deadline| rewriter.fold(deadline));
    rewriter.copy(0..rule.actions[0].entry);
    let mut allowed = MOST_COPIED;
    let action = |family| {
        let steps = &rule.code[rule.steps_of(family)];
        let choices = rule.actions[family].choices.iter().flat_map(Choice::expressions);
        let size = steps.len()
            + choices.chain(steps.iter().flat_map(|step| step.op.expressions())).map(|expr| expr.size).sum::<usize>();
        let before = rewriter.code.len();
        rewriter.known.clear();
        let names = rewriter.names(family, allowed / size);
        allowed = allowed.saturating_sub((rewriter.code.len() - before) / steps.len() * size);
        names
    };
    let actions = (0..rule.actions.len()).map(action).collect();
    Specialised { code: rewriter.code, actions, blocked, until, deadline }
}

struct Rewriter<'a> {
    rule: &'a CheckedRule,
    setting: &'a Setting,
    /// The value of each local in scope, if that is a constant.
    known: Vec<Option<Value>>,
    code: Vec<Op>,
}

impl Rewriter<'_> {
    /// `copies` is how many may be made.
    fn names(&mut self, family: usize, copies: usize) -> Names<Choice> {
        let depth = self.known.len();
        let Some(choice) = self.rule.actions[family].choices.get(depth) else {
            return Names::Done(self.copy(self.rule.steps_of(family)));
        };
        let choice = match choice {
            Choice::Range(low, high) => Choice::Range(self.fold(low), self.fold(high)),
            Choice::Items(items) => Choice::Items(items.iter().map(|(item, word)| (self.fold(item), *word)).collect()),
            Choice::List(list) | Choice::Cells(list) => Choice::List(self.fold(list)),
        };
        let mut under = |value, copies| {
            self.known.truncate(depth);
            self.known.push(value);
            self.names(family, copies)
        };
        match constant_values(&choice).filter(|values| values.len() <= copies) {
            Some(values) => {
                Names::Fixed(values.iter().map(|value| under(Some(value.clone()), copies / values.len())).collect())
            }
            None => Names::Open(choice, Box::new(under(None, copies))),
        }
    }

    /// Returns where the copy begins.
    fn copy(&mut self, steps: Range<usize>) -> usize {
        let entry = self.code.len();
        for step in &self.rule.code[steps.clone()] {
            let mut op = step.op.clone();
            for expr in op.expressions_mut() {
                *expr = self.fold(expr);
            }
            if let Some(target) = op.target_mut().filter(|target| steps.contains(&**target)) {
                *target = *target - steps.start + entry;
            }
            if let Op::Let { local, be } = &op {
                self.known.resize(*local, None);
                self.known.push(be.as_constant().cloned());
            }
            self.code.push(op);
        }
        entry
    }

    /// It keeps every fault, for the time when a state meets it.
    fn fold(&self, expr: &Expr) -> Expr {
        let make = |term, uses| Expr::new(term, expr.of_type, expr.span, uses);
        let constant = |value| make(Term::Constant(value), Uses::NOTHING);
        let mut term = (*expr.term).clone();
        term.children_mut().into_iter().for_each(|child| *child = self.fold(child));
        let decisive = Value::Condition(matches!(term, Term::Any(_)));
        match &mut term {
            Term::Read(Read::Param(param)) => return constant(self.setting.params[*param].clone()),
            Term::Read(Read::Rows) => return constant(Value::Whole(self.setting.size.rows as i64)),
            Term::Read(Read::Cols) => return constant(Value::Whole(self.setting.size.cols as i64)),
            Term::Read(Read::Local(local)) if self.known[*local].is_some() => {
                return self.known[*local].clone().map_or_else(|| expr.clone(), constant);
            }
            Term::Read(Read::Is { offset, condition: value } | Read::At { offset, value })
                if offset.as_constant() == Some(&Value::Offset(Offset::HERE)) =>
            {
                return value.clone();
            }
            Term::If([condition, yes, no]) if condition.as_constant().is_some() => {
                return if condition.as_constant().is_some_and(Value::holds) { yes } else { no }.clone();
            }
            Term::Chain(first, rest) if matches!(&rest[..], [(Operator::Multiply, one)] if one.as_constant() == Some(&Value::Whole(1))) =>
            {
                return first.clone();
            }
            // An `if` at the top of an operand can be split on, for many cells at once.
            Term::Call(Function::Widen, whole) if matches!(*whole[0].term, Term::If(_)) => return widened(&whole[0]),
            Term::All(parts) | Term::Any(parts) => {
                parts.retain(|part| part.as_constant().is_none_or(|value| *value == decisive));
                parts.truncate(
                    parts.iter().position(|part| part.as_constant().is_some()).map_or(usize::MAX, |last| last + 1),
                );
                if parts.len() == 1 {
                    return parts.remove(0);
                }
            }
            _ => {}
        }
        let is_constant = term.children().iter().all(|child| child.as_constant().is_some());
        let uses = if let Term::Read(read) = &term { self.uses(read) } else { Uses::NOTHING };
        let folded = make(term, uses);
        is_constant.then(|| folded.without_reads().ok()).flatten().map_or(folded, constant)
    }

    fn uses(&self, read: &Read) -> Uses {
        let class =
            |class: ClassId| Uses::CELL | if self.rule.layer(class).is_some() { Uses::LAYERS } else { Uses::TILES };
        match *read {
            Read::Var(_) => Uses::VARS,
            Read::Local(_) => Uses::LOCALS,
            Read::Facing(_) => Uses::HEADING,
            Read::Class(id) => class(id),
            Read::ValueOf { class: id, .. } => class(id) | class(WALL),
            Read::Arrived if self.setting.goal_heading.is_some() => class(GOAL) | Uses::HEADING,
            Read::Arrived => class(GOAL),
            Read::Agent => Uses::CELL | Uses::AGENT,
            Read::Region(_) | Read::Joined => unreachable!("such a rule is left to the reference interpreter"),
            Read::Param(_) | Read::Rows | Read::Cols | Read::Block(..) => Uses::NOTHING,
            Read::Row
            | Read::Col
            | Read::Free(_)
            | Read::Is { .. }
            | Read::Outside(_)
            | Read::At { .. }
            | Read::Found => Uses::CELL,
            Read::Count(_)
            | Read::Sum { .. }
            | Read::Find { .. }
            | Read::Every(_)
            | Read::CountAmong { .. }
            | Read::Distance(_) => Uses::CELL | Uses::WHOLE_ROOM,
        }
    }
}

fn widened(whole: &Expr) -> Expr {
    let term = match &*whole.term {
        Term::If([condition, yes, no]) => Term::If([condition.clone(), widened(yes), widened(no)]),
        Term::Constant(number) => Term::Constant(Value::Decimal(number.decimal())),
        _ => Term::Call(Function::Widen, vec![whole.clone()]),
    };
    Expr::new(term, Type::Decimal, whole.span, Uses::NOTHING)
}

/// Each once, in order.
fn constant_values(choice: &Choice) -> Option<Vec<Value>> {
    let mut values: Vec<_> = match choice {
        Choice::Range(low, high) => {
            (low.as_constant()?.whole()..=high.as_constant()?.whole()).take(MOST_VALUES + 1).map(Value::Whole).collect()
        }
        Choice::Items(items) => items.iter().map(|(item, _)| item.as_constant().cloned()).collect::<Option<_>>()?,
        Choice::List(list) | Choice::Cells(list) => list.as_constant()?.items().to_vec(),
    };
    let is_short = values.len() <= MOST_VALUES;
    let mut seen = rustc_hash::FxHashSet::default();
    values.retain(|value| seen.insert(value.clone()));
    is_short.then_some(values)
}
