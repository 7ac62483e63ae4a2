//! Takes the action that one word of a plan stands for, or explains why it cannot be taken.

use super::plan::{PlanWord, WordMeaning};
use crate::base::budget::Abort;
use crate::base::grid::{Cell, Direction};
use crate::base::outcome::Outcome;
use crate::base::text::{quoted, suggestion};
use crate::language::rule::Action;
use crate::language::rule::diagnostic::Span;
use crate::language::semantics::candidates::{Candidate, Candidates};
use crate::language::semantics::world::ActionFailure;
use crate::language::semantics::{Problem, Reference};
use crate::language::transitions::{ActionId, AfterVisit, Transition, Transitions};

/// The reason why a word of a plan was not carried out.
pub(super) struct Refusal {
    pub outcome: Outcome,
    pub why: String,
}

impl Refusal {
    fn unreadable(advice: &str) -> Self {
        Self { outcome: Outcome::Unreadable, why: format!("names no action of the rule; {advice}") }
    }

    fn illegal(why: &str) -> Self {
        Self { outcome: Outcome::Illegal, why: format!("does not apply: {why}") }
    }
}

/// Takes the first action that the word can stand for and that applies.
pub(super) fn take_word(space: &mut Reference, word: &PlanWord) -> Result<Result<Transition, Refusal>, Abort> {
    let problem = space.problem;
    problem.budget.begin_state()?;
    let actions = match &word.meaning {
        WordMeaning::Nothing => Vec::new(),
        WordMeaning::Label { family, values } => labelled(space, *family, values)?.into_iter().collect(),
        WordMeaning::Direction(direction) => towards(space, *direction)?,
        WordMeaning::Cell(cell) => match ending_at(space, *cell)? {
            Ok(action) => vec![action],
            Err(refusal) => return Ok(Err(refusal)),
        },
    };
    let mut first_failure = None;
    for action in actions {
        match space.take(action)? {
            Some(transition) => return Ok(Ok(transition)),
            None => first_failure = first_failure.or(space.failure),
        }
    }
    Ok(Err(match first_failure {
        Some(failure) => Refusal::illegal(&why_not(problem, failure)),
        None => no_such_action(space, word),
    }))
}

/// Finds the action with these `for` values, if it offers them in this state.
fn labelled(space: &Reference, family: usize, labels: &[&str]) -> Result<Option<ActionId>, Abort> {
    let mut labels = labels.iter();
    let mut before = space.state.interpreter(space.problem);
    let candidate = Candidate::choosing(family, &mut before, |values| values.labelled(labels.next()?));
    let candidate = candidate.map_err(|halt| space.state.abort(space.problem, halt))?;
    Ok(candidate.map(|candidate| candidate.id()).transpose()?)
}

/// Finds the actions whose only `for` value is this direction, or whose two values are the sides that this diagonal
/// lies between.
fn towards(space: &Reference, direction: Direction) -> Result<Vec<ActionId>, Abort> {
    let [before, after] = [-1, 1].map(|eighths| direction.rotated(eighths).name());
    let spellings: &[&[&str]] = &[&[direction.name()], &[before, after], &[after, before]];
    let spellings = if direction.is_among(4) { &spellings[..1] } else { spellings };
    let mut found = Vec::new();
    for (family, action) in space.problem.rule.actions.iter().enumerate() {
        for labels in spellings.iter().filter(|labels| labels.len() == action.choices.len()) {
            found.extend(labelled(space, family, labels)?);
        }
    }
    Ok(found)
}

/// Finds the cheapest action that ends on the cell. It refuses if the actions that end there have different results.
fn ending_at(space: &mut Reference, cell: Cell) -> Result<Result<ActionId, Refusal>, Abort> {
    let (mut found, mut is_ambiguous) = (None, false);
    space.try_actions(|after, Transition { action, cost, stop, .. }| {
        if after.cell() == cell {
            let (least, best, end) = found.get_or_insert_with(|| (cost, action, (after.state.clone(), stop.clone())));
            is_ambiguous |= end.0 != after.state || end.1 != stop;
            if cost < *least {
                (*least, *best) = (cost, action);
            }
        }
        Ok(AfterVisit::TryNext)
    })?;
    let unclear = |why: &str| Refusal {
        outcome: Outcome::Unreadable,
        why: format!("is a cell, {why}; write the actions' labels"),
    };
    Ok(match found {
        Some(_) if is_ambiguous => Err(unclear("and several actions that differ end there")),
        Some((_, action, _)) => Ok(action),
        None if !space.problem.rule.has_agent => Err(unclear("but the rule has no agent to go there")),
        None if space.problem.rule.has_heading() => Err(unclear("which does not say how to turn")),
        None => {
            let (Cell { row, col }, origin) = (space.cell(), space.problem.board.origin);
            Err(Refusal::illegal(&format!("no action leads there from row {}, column {}", row + origin, col + origin)))
        }
    })
}

/// Builds a hint that shows examples of valid plans in this state.
fn spellings(space: &Reference) -> String {
    let rule = space.problem.rule;
    let (mut before, mut candidates) = (space.state.interpreter(space.problem), Candidates::default());
    let labels: Vec<_> = std::iter::from_fn(|| Some(candidates.next(&mut before).ok()??.label(rule))).take(2).collect();
    let takes_directions =
        !rule.has_heading() && towards(space, Direction::NORTH).is_ok_and(|actions| !actions.is_empty());
    let more = match (takes_directions, rule.has_agent) {
        (true, true) => ", `RRD`, `right, right, down`, `2RD`, `→→↓` or `(0,0) (0,1)`",
        (true, false) => ", `RRD`, `right, right, down`, `2RD` or `→→↓`",
        (false, _) => "",
    };
    format!("a plan has only steps, as in {}{more}", quoted(&labels.join(" ")))
}

/// Builds the refusal for a word that matches no action in this state. The word is illegal if it might match in another
/// state, and unreadable otherwise.
fn no_such_action(space: &Reference, word: &PlanWord) -> Refusal {
    let rule = space.problem.rule;
    match &word.meaning {
        WordMeaning::Nothing => {
            let label =
                |action: &Action| format!("{}{}", action.name, if action.choices.is_empty() { "" } else { "(…)" });
            let labels: Vec<_> = rule.actions.iter().map(label).collect();
            let choices = suggestion(word.text, labels.iter().map(String::as_str));
            Refusal::unreadable(&format!("{choices} ({})", spellings(space)))
        }
        WordMeaning::Label { family, .. } => match &rule.actions[*family] {
            action if action.choices.iter().any(|choice| choice.varies(true)) => {
                Refusal::illegal("its `for` does not offer that value in this state")
            }
            action => {
                Refusal::unreadable(&format!("{} has no such value ({})", quoted(&action.name), spellings(space)))
            }
        },
        WordMeaning::Direction(_)
            if rule.actions.iter().any(|action| matches!(&action.choices[..], [only] if only.varies(true))) =>
        {
            Refusal::illegal("no action has that direction here")
        }
        WordMeaning::Direction(_) => Refusal::unreadable("none has that direction as its only `for` value"),
        WordMeaning::Cell(_) => Refusal::illegal("no action ends there"),
    }
}

/// Explains why an action does not apply, quoting the step that failed and its line in the rule.
pub(super) fn why_not(problem: &Problem, (failure, span): (ActionFailure, Span)) -> String {
    let why = match failure {
        ActionFailure::Outside => "leads outside the room".to_owned(),
        ActionFailure::Blocked(cell) => format!("is blocked at {}", cell.shown(problem.board.origin)),
        ActionFailure::NotTrue => "is not true".to_owned(),
        ActionFailure::Missing => "has no value".to_owned(),
        ActionFailure::NoPiece => "is not a piece".to_owned(),
        ActionFailure::NothingToDraw => "has nothing to draw".to_owned(),
        ActionFailure::Late => "is the deadline, and has passed".to_owned(),
        ActionFailure::Endless => "repeats without end".to_owned(),
    };
    let source = &problem.rule.source;
    format!("{} (line {} of the rule) {why}", quoted(&source.excerpt(span)), source.line(span.start))
}
