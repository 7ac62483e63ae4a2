//! Splits a plan into words, each standing for an action.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::grid::{Cell, Direction};
use crate::language::room::spell;
use crate::language::rule::CheckedRule;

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
pub(super) fn words<'p>(rule: &'p CheckedRule, plan: &'p str) -> impl Iterator<Item = Word<'p>> {
    let reader = Reader::new(rule);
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
}

pub(super) fn letters(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive(|_| true)
}

impl<'p> Reader<'p> {
    pub fn new(rule: &'p CheckedRule) -> Rc<Self> {
        Rc::new(Self { rule, names: rule.actions.iter().map(|action| action.name.to_lowercase()).collect() })
    }

    /// The words of a piece of text that has no gap.
    pub fn item(self: Rc<Self>, text: &'p str) -> Box<dyn Iterator<Item = Word<'p>> + 'p> {
        let alone = |meaning| Box::new(std::iter::once(Word { text, meaning }));
        if let Some(label) = self.label(text) {
            return alone(label);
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
