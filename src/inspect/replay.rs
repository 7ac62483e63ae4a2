//! Takes the actions of a plan in order.

use super::plan::{Meaning, Word, words};
use crate::budget::Abort;
use crate::engine::Engine;
use crate::grid::Direction;
use crate::kernel::Answer;
use crate::outcome::Outcome;
use crate::room::GivenRoom;
use crate::rule::diagnostic::Span;
use crate::rule::expr::Uses;
use crate::rule::{Action, CheckedRule, Choice};
use crate::search::walk::Walk;
use crate::search::{ActionId, Transition, Transitions};
use crate::semantics::candidates::Candidate;
use crate::semantics::world::Failure;
use crate::semantics::{Problem, Reference};
use crate::text::{quoted, suggestion};

/// Follows `plan` in the room, whatever the rule's mode.
pub(crate) fn replay(engine: &mut Engine, room: &GivenRoom, plan: &str) -> Answer {
    let result = engine.load(room, true).and_then(|()| follow(&engine.problem(), 0, plan, |_| ()));
    result.unwrap_or_else(|abort| engine.aborted(abort))
}

/// `watch` sees the state after each action.
pub(super) fn follow(
    problem: &Problem,
    start: usize,
    plan: &str,
    mut watch: impl FnMut(&Walk<Reference>),
) -> Result<Answer, Abort> {
    problem.budget.hold(plan.len())?;
    let mut words = words(problem.rule, plan).peekable();
    let mut walk = Walk::new(Reference::new(problem), start);
    let mut error = None;
    let outcome = loop {
        let done = walk.steps;
        let ended = walk.step(|space| {
            let Some(word) = words.peek() else { return Ok(Err(Outcome::Unfinished)) };
            Ok(take_word(space, word)?.map_err(|Refusal { outcome, why }| {
                error = Some(format!("word {} of the plan, {}, {why}", done + 1, quoted(word.text)));
                outcome
            }))
        })?;
        if walk.steps > done {
            words.next();
            watch(&walk);
        }
        if let Some(outcome) = ended {
            break outcome;
        }
    };
    let unused = words.try_fold(0, |count, _| problem.budget.tick(1).map(|()| count + 1))?;
    Ok(Answer {
        end: problem.rule.has_agent.then(|| walk.space.state.pose(problem.rule)),
        reports: if problem.wanted.reports { walk.space.state.reports(problem, None)? } else { Vec::new() },
        unused: Some(unused),
        error,
        ..Answer::after(outcome, walk.steps, walk.cost)
    })
}

/// Why a word was not carried out.
pub(super) struct Refusal {
    outcome: Outcome,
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
pub(super) fn take_word(space: &mut Reference, word: &Word) -> Result<Result<Transition, Refusal>, Abort> {
    let problem = space.problem;
    problem.budget.begin_state()?;
    let actions = match &word.meaning {
        Meaning::Nothing => Vec::new(),
        Meaning::Label { family, values } => labelled(space, *family, values)?.into_iter().collect(),
        Meaning::Direction(direction) => towards(space, *direction)?,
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
        None => no_such_action(problem.rule, word),
    }))
}

/// The action with these `for` values, if it has them in this state.
fn labelled(space: &Reference, family: usize, labels: &[&str]) -> Result<Option<ActionId>, Abort> {
    let mut labels = labels.iter();
    let mut before = space.state.interpreter(space.problem);
    let candidate = Candidate::choosing(family, &mut before, |values| values.labelled(labels.next()?));
    let candidate = candidate.map_err(|halt| space.state.abort(space.problem, halt))?;
    Ok(candidate.map(|candidate| candidate.id()).transpose()?)
}

/// The actions whose only `for` value is this direction.
fn towards(space: &Reference, direction: Direction) -> Result<Vec<ActionId>, Abort> {
    let actions = &space.problem.rule.actions;
    let with_one_name = (0..actions.len()).filter(|&family| actions[family].choices.len() == 1);
    with_one_name.filter_map(|family| labelled(space, family, &[direction.name()]).transpose()).collect()
}

/// A word that names nothing in this state is illegal if it might in another.
fn no_such_action(rule: &CheckedRule, word: &Word) -> Refusal {
    match &word.meaning {
        Meaning::Nothing => {
            let label =
                |action: &Action| format!("{}{}", action.name, if action.choices.is_empty() { "" } else { "(…)" });
            let labels: Vec<_> = rule.actions.iter().map(label).collect();
            Refusal::unreadable(&suggestion(word.text, labels.iter().map(String::as_str)))
        }
        Meaning::Label { family, .. } => match &rule.actions[*family] {
            action if action.choices.iter().any(varies) => Refusal::illegal("it has no such value here"),
            action => Refusal::unreadable(&format!("{} has no such value", quoted(&action.name))),
        },
        Meaning::Direction(_)
            if rule.actions.iter().any(|action| matches!(&action.choices[..], [only] if varies(only))) =>
        {
            Refusal::illegal("no action has that direction here")
        }
        Meaning::Direction(_) => Refusal::unreadable("none has that direction as its only `for` value"),
    }
}

/// Whether the labels of a `for` name's values depend on the state.
fn varies(choice: &Choice) -> bool {
    let of_state = Uses::VARS | Uses::HEADING | Uses::CELL | Uses::WHOLE_ROOM | Uses::LOCALS;
    match choice {
        Choice::Items(items) => {
            // A relative word hides the fixed direction that it happens to equal.
            let has_words = items.iter().any(|(_, word)| word.is_some());
            items.iter().any(|(item, word)| word.is_none() && (has_words || item.uses.intersects(of_state)))
        }
        _ => choice.expressions().iter().any(|expr| expr.uses.intersects(of_state)),
    }
}

/// Why an action does not apply, by its line in the rule.
pub(super) fn why_not(problem: &Problem, (failure, span): (Failure, Span)) -> String {
    let why = match failure {
        Failure::Outside => "leads outside the room".to_owned(),
        Failure::Blocked(cell) => format!("is blocked at {}", cell.shown(problem.board.origin)),
        Failure::NotTrue => "is not true".to_owned(),
        Failure::Missing => "has no value".to_owned(),
        Failure::NoPiece => "is not a piece".to_owned(),
        Failure::Late => "is the deadline, and has passed".to_owned(),
        Failure::Endless => "repeats without end".to_owned(),
    };
    let source = &problem.rule.source;
    format!("{} (line {} of the rule) {why}", quoted(&source.excerpt(span)), source.line(span.start))
}
