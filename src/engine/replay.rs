//! Takes the actions of a plan in order, on the reference interpreter.

use super::Room;
use super::answer::Answer;
use super::budget::Abort;
use super::reference::{Applied, State};
use crate::compile::candidates::{Candidate, Picks, pick_label};
use crate::compile::interpret::Failure;
use crate::decimal::Decimal;
use crate::grid::{Direction, Pose};
use crate::outcome::Outcome;
use crate::room::spell;
use crate::rule::diagnostic::Span;
use crate::rule::expr::Uses;
use crate::rule::{CheckedRule, Choice};
use crate::text::{quoted, suggestion};
use crate::value::Value;

/// One word of a plan, and what it stands for.
pub(crate) struct Word<'p> {
    text: &'p str,
    meaning: Meaning<'p>,
}

enum Meaning<'p> {
    Label { action: usize, values: Vec<&'p str> },
    Direction(Direction),
    Nothing,
}

/// Why a word was not carried out.
pub(crate) type Refusal = (Outcome, String);

/// Splits a plan, with each letter of a run as a word of its own.
pub(crate) fn words<'p>(rule: &CheckedRule, plan: &'p str) -> Vec<Word<'p>> {
    let mut in_values = false;
    let is_gap = |next: char| next.is_whitespace() || ",[]\"'".contains(next);
    let pieces = plan.split_inclusive(|next: char| {
        in_values = next == '(' || in_values && next != ')';
        next == ')' || !in_values && is_gap(next)
    });
    let names: Vec<_> = rule.actions.iter().map(|action| action.name.to_lowercase()).collect();
    let label = |text: &'p str| {
        let (name, values) = match text.split_once('(') {
            Some((name, values)) => (name, values.strip_suffix(')')?.split(',').map(str::trim).collect()),
            None => (text, Vec::new()),
        };
        let name = name.to_lowercase();
        let action = names
            .iter()
            .position(|known| *known == name)
            .filter(|&at| rule.actions[at].choices.len() == values.len())?;
        Some(Word { text, meaning: Meaning::Label { action, values } })
    };
    let mut words = Vec::new();
    for text in pieces.map(|piece| piece.trim_matches(is_gap)).filter(|text| !text.is_empty()) {
        let letters = || text.split_inclusive(|_| true);
        let directions = || {
            let run = spell::direction_run(text).filter(|_| !rule.has_heading())?;
            let texts: Vec<_> = if run.len() == 1 { vec![text] } else { letters().collect() };
            Some(
                texts
                    .into_iter()
                    .zip(run)
                    .map(|(text, direction)| Word { text, meaning: Meaning::Direction(direction) })
                    .collect(),
            )
        };
        let read: Option<Vec<_>> =
            label(text).map(|word| vec![word]).or_else(|| letters().map(label).collect()).or_else(directions);
        words.extend(read.unwrap_or_else(|| vec![Word { text, meaning: Meaning::Nothing }]));
    }
    words
}

impl Word<'_> {
    /// Takes the word's action from `state`.
    pub fn take(&self, room: &Room, state: &State) -> Result<Result<(Candidate, Applied), Refusal>, Abort> {
        room.budget.begin_state()?;
        let unreadable =
            |advice: &str| Ok(Err((Outcome::Unreadable, format!("names no action of the rule; {advice}"))));
        let illegal = |why: String| Ok(Err((Outcome::Illegal, format!("does not apply: {why}"))));
        let candidates = match &self.meaning {
            Meaning::Nothing => {
                let labels: Vec<_> = room
                    .rule
                    .actions
                    .iter()
                    .map(|action| format!("{}{}", action.name, if action.choices.is_empty() { "" } else { "(…)" }))
                    .collect();
                return unreadable(&suggestion(self.text, labels.iter().map(String::as_str)));
            }
            Meaning::Label { action, values } => match candidate(room, state, *action, values)? {
                Some(candidate) => vec![candidate],
                None if room.rule.actions[*action].choices.iter().any(varies) => {
                    return illegal("it has no such value here".to_owned());
                }
                None => return unreadable(&format!("{} has no such value", quoted(&room.rule.actions[*action].name))),
            },
            Meaning::Direction(direction) => {
                let with_one_value =
                    (0..room.rule.actions.len()).filter(|&action| room.rule.actions[action].choices.len() == 1);
                with_one_value
                    .filter_map(|action| candidate(room, state, action, &[direction.name()]).transpose())
                    .collect::<Result<_, _>>()?
            }
        };
        if candidates.is_empty()
            && room.rule.actions.iter().any(|action| matches!(&action.choices[..], [only] if varies(only)))
        {
            return illegal("no action has that direction here".to_owned());
        }
        let mut first_failure = None;
        for candidate in candidates {
            match state.attempt(room, &candidate)? {
                Ok(applied) => return Ok(Ok((candidate, applied))),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        first_failure.map_or_else(
            || unreadable("none has that direction as its only `for` value"),
            |failure| illegal(explain(room, failure)),
        )
    }
}

/// Whether the labels of a `for` name's values depend on the state.
fn varies(choice: &Choice) -> bool {
    let of_state = Uses::VARS | Uses::HEADING | Uses::CELL | Uses::WHOLE_ROOM | Uses::LOCALS;
    match choice {
        Choice::Items(items) => {
            // A relative word hides the fixed direction that it happens to equal.
            let has_words = items.iter().any(|(_, word)| word.is_some());
            items.iter().any(|(item, word)| word.is_none() && (has_words || item.uses.contains(of_state)))
        }
        _ => choice.expressions().iter().any(|expr| expr.uses.contains(of_state)),
    }
}

/// The action with these `for` values, if it has them in this state.
fn candidate(room: &Room, state: &State, action: usize, values: &[&str]) -> Result<Option<Candidate>, Abort> {
    let (mut before, mut candidate) = (state.interpreter(room), Candidate { action, picks: Vec::new() });
    for (choice, text) in room.rule.actions[action].choices.iter().zip(values) {
        before.locals = candidate.locals();
        let pick = match Picks::of(choice, &mut before).map_err(|halt| state.abort(room, halt))? {
            Picks::Range(range) => {
                text.parse().ok().filter(|number| range.contains(number)).map(|number| (Value::Whole(number), None))
            }
            mut listed => listed.find(|pick| pick_label(pick).eq_ignore_ascii_case(text)),
        };
        let Some(pick) = pick else { return Ok(None) };
        candidate.picks.push(pick);
    }
    Ok(Some(candidate))
}

/// Why an action does not apply, by its line in the rule.
pub(super) fn explain(room: &Room, (failure, span): (Failure, Span)) -> String {
    let why = match failure {
        Failure::Outside => "leads outside the room".to_owned(),
        Failure::Blocked(cell) => format!("is blocked at {}", cell.shown(room.board.origin)),
        Failure::NotTrue => "is not true".to_owned(),
        Failure::Missing => "has no value".to_owned(),
        Failure::Endless => "repeats without end".to_owned(),
    };
    format!(
        "{} (line {} of the rule) {why}",
        quoted(&room.rule.source.excerpt(span)),
        room.rule.source.line(span.start)
    )
}

/// `watch` sees each action that is taken.
pub(super) fn replay(
    room: &Room,
    from: Pose,
    plan: &str,
    mut watch: impl FnMut(&Candidate, &Applied),
) -> Result<Answer, Abort> {
    let words = words(room.rule, plan);
    let (mut state, mut steps, mut cost) = (State::start(room, from), 0, Decimal::ZERO);
    let (outcome, error) = loop {
        if state.until(room)? {
            break (Outcome::Goal, None);
        }
        let Some(word) = words.get(steps) else { break (Outcome::Unfinished, None) };
        match word.take(room, &state)? {
            Err((outcome, why)) => {
                break (outcome, Some(format!("word {} of the plan, {}, {why}", steps + 1, quoted(word.text))));
            }
            Ok((candidate, applied)) => {
                watch(&candidate, &applied);
                (state, steps, cost) = (applied.state, steps + 1, cost.plus(applied.cost));
                if let Some(outcome) = applied.stop {
                    break (outcome, None);
                }
            }
        }
    };
    let (end, unused) = (Some(state.pose(room)), Some((words.len() - steps) as u64));
    Ok(Answer { end, unused, error, ..Answer::after(outcome, steps as u64, cost) })
}
