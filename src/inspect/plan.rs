//! Splits a plan into words, each standing for an action.

use crate::grid::Direction;
use crate::room::spell;
use crate::rule::CheckedRule;

pub(super) struct Word<'p> {
    pub text: &'p str,
    pub meaning: Meaning<'p>,
}

pub(super) enum Meaning<'p> {
    /// One of the rule's actions, and the label of each `for` value.
    Label {
        family: usize,
        values: Vec<&'p str>,
    },
    Direction(Direction),
    Nothing,
}

fn is_gap(next: char) -> bool {
    next.is_whitespace() || ",[]\"'".contains(next)
}

/// Each letter of a run, such as `UULDR`, is a word of its own.
pub(super) fn words<'p>(rule: &CheckedRule, plan: &'p str) -> Vec<Word<'p>> {
    let reader = Reader { rule, names: rule.actions.iter().map(|action| action.name.to_lowercase()).collect() };
    let mut in_values = false;
    let items = plan.split_inclusive(|next: char| {
        in_values = next == '(' || in_values && next != ')';
        next == ')' || !in_values && is_gap(next)
    });
    items
        .map(|item| item.trim_matches(is_gap))
        .filter(|item| !item.is_empty())
        .flat_map(|item| reader.item(item))
        .collect()
}

struct Reader<'r> {
    rule: &'r CheckedRule,
    /// Of the actions, in lower case.
    names: Vec<String>,
}

fn letters(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|_| true)
}

impl Reader<'_> {
    fn item<'p>(&self, text: &'p str) -> Vec<Word<'p>> {
        let one_label = || Some(vec![self.label(text)?]);
        let run_of_labels = || letters(text).map(|letter| self.label(letter)).collect();
        let read = one_label().or_else(run_of_labels).or_else(|| self.directions(text));
        read.unwrap_or_else(|| vec![Word { text, meaning: Meaning::Nothing }])
    }

    fn label<'p>(&self, text: &'p str) -> Option<Word<'p>> {
        let (name, values) = match text.split_once('(') {
            Some((name, values)) => (name, values.strip_suffix(')')?.split(',').map(str::trim).collect()),
            None => (text, Vec::new()),
        };
        let name = name.to_lowercase();
        let family = self.names.iter().position(|known| *known == name)?;
        let has_its_values = self.rule.actions[family].choices.len() == values.len();
        has_its_values.then_some(Word { text, meaning: Meaning::Label { family, values } })
    }

    fn directions<'p>(&self, text: &'p str) -> Option<Vec<Word<'p>>> {
        let run = spell::direction_run(text).filter(|_| !self.rule.has_heading())?;
        let texts: Vec<_> = if run.len() == 1 { vec![text] } else { letters(text).collect() };
        Some(
            texts
                .into_iter()
                .zip(run)
                .map(|(text, direction)| Word { text, meaning: Meaning::Direction(direction) })
                .collect(),
        )
    }
}
