//! Splits a plan into words, each standing for an action.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::grid::{Cell, Direction, Offset};
use crate::base::value::{Type, Value};
use crate::language::room::spell;
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::{CheckedRule, Choice};
use crate::language::semantics::Problem;

#[derive(Clone)]
pub(super) struct Word<'p> {
    pub text: &'p str,
    pub meaning: Meaning<'p>,
}

#[derive(Clone)]
pub(super) enum Meaning<'p> {
    /// One of the rule's actions, and the label of each `for` value.
    Label {
        family: usize,
        values: Vec<&'p str>,
    },
    Direction(Direction),
    /// Where the action ends.
    Cell(Cell),
    Nothing,
}

pub(super) fn is_gap(next: char) -> bool {
    next.is_whitespace() || ",[]\"'".contains(next)
}

/// Yields words as they are needed, since a plan may have millions. Each letter of a run, such as `UULDR`, is one.
pub(super) fn words<'p>(problem: &Problem<'p>, plan: &'p str) -> impl Iterator<Item = Word<'p>> + use<'p> {
    let reader = Reader::new(problem);
    let mut in_values = false;
    let items = plan.split_inclusive(move |next: char| {
        in_values = next == '(' || in_values && next != ')';
        next == ')' || !in_values && is_gap(next)
    });
    items
        .map(|item| item.trim_matches(is_gap))
        .filter(|item| !item.is_empty())
        .flat_map(move |item| reader.clone().item(item))
}

pub(super) struct Reader<'r> {
    rule: &'r CheckedRule,
    /// Of the actions, in lower case.
    names: Vec<String>,
    /// Whether `SE` is one step, and not south and then east.
    has_diagonals: bool,
}

/// Whether a direction word can stand for a diagonal action: one whose `for` value is a diagonal, or whose two values
/// are the sides that a diagonal lies between.
fn has_diagonal_actions(problem: &Problem) -> bool {
    let values = |choice: &Choice| {
        let mut values = Vec::new();
        for expr in choice.expressions() {
            possible_values(expr, &problem.setting.params, &mut values);
        }
        values
    };
    let is_diagonal = |offset: &Offset| offset.dx.abs() == 1 && offset.dy.abs() == 1;
    !problem.rule.has_heading()
        && problem.rule.actions.iter().any(|action| match &action.choices[..] {
            [only] => values(only).iter().any(is_diagonal),
            [first, second] => !values(first).is_empty() && !values(second).is_empty(),
            _ => false,
        })
}

/// Adds the offsets that the expression writes out or takes from a param.
fn possible_values(expr: &Expr, params: &[Value], found: &mut Vec<Offset>) {
    let value = match &*expr.term {
        Term::Constant(value) => value,
        Term::Read(Read::Param(param)) => &params[*param],
        term => return term.children().into_iter().for_each(|child| possible_values(child, params, found)),
    };
    let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
    found.extend(items.iter().filter(|item| item.of_type() == Type::Offset).map(Value::offset));
}

pub(super) fn letters(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive(|_| true)
}

impl<'p> Reader<'p> {
    pub fn new(problem: &Problem<'p>) -> Rc<Self> {
        let names = problem.rule.actions.iter().map(|action| action.name.to_lowercase()).collect();
        Rc::new(Self { rule: problem.rule, names, has_diagonals: has_diagonal_actions(problem) })
    }

    /// The words of a piece of text that has no gap.
    pub fn item(self: Rc<Self>, text: &'p str) -> Box<dyn Iterator<Item = Word<'p>> + 'p> {
        let alone = |meaning| Box::new(std::iter::once(Word { text, meaning }));
        if let Some(label) = self.label(text) {
            return alone(label);
        }
        if self.has_diagonals
            && let Some(diagonal) = spell::diagonal(text)
        {
            return alone(Meaning::Direction(diagonal));
        }
        let mut tried = FxHashSet::default();
        if letters(text).all(|letter| !tried.insert(letter) || self.label(letter).is_some()) {
            return Box::new(letters(text).filter_map(move |text| Some(Word { text, meaning: self.label(text)? })));
        }
        match spell::direction_run(text, &self.rule.directions).filter(|_| !self.rule.has_heading()) {
            None => alone(Meaning::Nothing),
            Some(run) if run.len() == 1 => alone(Meaning::Direction(run[0])),
            Some(run) => {
                Box::new(letters(text).zip(run).map(|(text, way)| Word { text, meaning: Meaning::Direction(way) }))
            }
        }
    }

    fn label(&self, text: &'p str) -> Option<Meaning<'p>> {
        let (name, values) = match text.split_once('(') {
            Some((name, values)) => (name, Some(values.strip_suffix(')')?)),
            None => (text, None),
        };
        let name = name.to_lowercase();
        let family = self.names.iter().position(|known| *known == name)?;
        let count = self.rule.actions[family].choices.len();
        let values: Vec<_> =
            values.iter().flat_map(|values| values.split(',')).take(count + 1).map(str::trim).collect();
        (values.len() == count).then_some(Meaning::Label { family, values })
    }
}
