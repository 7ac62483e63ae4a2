//! Splits a plan into words, each standing for an action.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::grid::{Cell, Direction, Offset};
use crate::base::value::{Type, Value};
use crate::language::room::spell;
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::{CheckedRule, ForValues};
use crate::language::semantics::Problem;

#[derive(Clone)]
pub(super) struct PlanWord<'p> {
    pub text: &'p str,
    pub meaning: WordMeaning<'p>,
}

#[derive(Clone)]
pub(super) enum WordMeaning<'p> {
    /// One of the rule's actions, and the label of each `for` value.
    Label {
        family: usize,
        values: Vec<&'p str>,
    },
    Direction(Direction),
    /// The action that ends on this cell.
    Cell(Cell),
    Nothing,
}

pub(super) fn is_gap(next: char) -> bool {
    next.is_whitespace() || ",[]\"'".contains(next)
}

/// Yields a plan's words lazily, since there may be millions. Each letter of a run such as `UULDR` is one word.
pub(super) fn words<'p>(problem: &Problem<'p>, plan: &'p str) -> impl Iterator<Item = PlanWord<'p>> + use<'p> {
    let reader = PlanReader::new(problem);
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

pub(super) struct PlanReader<'r> {
    rule: &'r CheckedRule,
    /// The names of the rule's actions, in lower case.
    names: Vec<String>,
    /// Whether `SE` is one step, and not south and then east.
    has_diagonals: bool,
}

/// Returns whether a direction word can stand for a diagonal action. That is an action whose `for` value is a diagonal,
/// or whose two values are the sides that a diagonal lies between.
fn has_diagonal_actions(problem: &Problem) -> bool {
    let values = |choice: &ForValues| {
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

/// Collects the offsets that appear in the expression as constants or as the values of params.
fn possible_values(expr: &Expr, params: &[Value], found: &mut Vec<Offset>) {
    let value = match &*expr.term {
        Term::Constant(value) => value,
        Term::Read(Read::Param(param)) => &params[*param],
        term => {
            for child in term.children() {
                possible_values(child, params, found);
            }
            return;
        }
    };
    let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
    found.extend(items.iter().filter(|item| item.of_type() == Type::Offset).map(Value::offset));
}

pub(super) fn letters(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive(|_| true)
}

impl<'p> PlanReader<'p> {
    pub fn new(problem: &Problem<'p>) -> Rc<Self> {
        let names = problem.rule.actions.iter().map(|action| action.name.to_lowercase()).collect();
        Rc::new(Self { rule: problem.rule, names, has_diagonals: has_diagonal_actions(problem) })
    }

    /// Yields the words of one item of a plan, which is a piece of text between gaps.
    pub fn item(self: Rc<Self>, text: &'p str) -> Box<dyn Iterator<Item = PlanWord<'p>> + 'p> {
        let alone = |meaning| Box::new(std::iter::once(PlanWord { text, meaning }));
        if let Some(label) = self.label(text) {
            return alone(label);
        }
        if self.has_diagonals
            && let Some(diagonal) = spell::diagonal(text)
        {
            return alone(WordMeaning::Direction(diagonal));
        }
        let mut tried = FxHashSet::default();
        if letters(text).all(|letter| !tried.insert(letter) || self.label(letter).is_some()) {
            return Box::new(letters(text).filter_map(move |text| Some(PlanWord { text, meaning: self.label(text)? })));
        }
        match spell::direction_run(text, &self.rule.directions).filter(|_| !self.rule.has_heading()) {
            None => alone(WordMeaning::Nothing),
            Some(run) if run.len() == 1 => alone(WordMeaning::Direction(run[0])),
            Some(run) => Box::new(
                letters(text).zip(run).map(|(text, way)| PlanWord { text, meaning: WordMeaning::Direction(way) }),
            ),
        }
    }

    fn label(&self, text: &'p str) -> Option<WordMeaning<'p>> {
        let (name, values) = match text.split_once('(') {
            Some((name, values)) => (name, Some(values.strip_suffix(')')?)),
            None => (text, None),
        };
        let name = name.to_lowercase();
        let family = self.names.iter().position(|known| *known == name)?;
        let count = self.rule.actions[family].choices.len();
        let values: Vec<_> =
            values.iter().flat_map(|values| values.split(',')).take(count + 1).map(str::trim).collect();
        (values.len() == count).then_some(WordMeaning::Label { family, values })
    }
}
