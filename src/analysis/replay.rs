//! Replays a plan by taking its actions in order, and grades it against the best paths.

use std::fmt::Write;

use regex_lite::Regex;

use super::loose_plan::{self, MAX_WORDS, PathCoordinates};
use super::plan::{self, PlanWord, WordMeaning};
use super::take::{Refusal, take_word};
use crate::base::answer::{Answer, Extras};
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::grid::Notation;
use crate::base::outcome::{Limit, Outcome};
use crate::base::room_error::RoomErrorKind;
use crate::base::text::{grouped, quoted};
use crate::engine::kernel::GraphQuery;
use crate::engine::search::StateId;
use crate::engine::search::graph::{Extent, Graph};
use crate::engine::search::walk::Walk;
use crate::engine::{Engine, PlanOptions};
use crate::language::room::GivenRoom;
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Transition};

/// The choice of parser for a plan: the strict one in `plan.rs`, or the lenient one in `loose_plan.rs`.
#[derive(Clone, Copy)]
pub(super) enum PlanSyntax {
    Plain,
    Loose,
}

/// A step of a plan that has just been taken.
pub(super) struct TakenStep<'s, 'p> {
    pub walk: &'s Walk<Reference<'p>>,
    /// The action taken, or `None` if the word did not apply and the agent stayed in place.
    pub action: Option<ActionId>,
    pub word: &'s str,
}

/// Follows `plan` in the room, whatever the rule's mode.
pub(crate) fn replay(engine: &mut Engine, room: &GivenRoom, plan: &str) -> Answer {
    let result = engine.load(room, true).and_then(|()| graded(engine, plan));
    result.map_or_else(|abort| engine.aborted(abort), |(answer, _)| answer)
}

/// Replays and grades a plan in the loaded room. Returns the answer and the syntax that gave it. The loose syntax is
/// tried only if the plain one finds the plan unreadable.
pub(super) fn graded(engine: &Engine, plan: &str) -> Result<(Answer, PlanSyntax), Abort> {
    let (problem, wanted) = (&engine.problem(), engine.loaded.wanted);
    let cheapest = |from| engine.with_graph(GraphQuery { from, extent: Extent::Cheapest }, |graph, _| Ok(graph));
    let graph = wanted.grade.then(|| cheapest(None)).transpose()?;
    let attempt = |syntax| {
        let mut log = ReplayLog::new(problem, 0, graph.as_ref(), engine.plans.xy);
        let (answer, last) = follow(engine, problem, 0, (plan, syntax), |stepped| log.add(&stepped))?;
        Ok::<_, Abort>((answer, last, log, syntax))
    };
    let mut best = attempt(PlanSyntax::Plain)?;
    if best.0.outcome == Outcome::Unreadable {
        let loose = attempt(PlanSyntax::Loose)?;
        if loose.0.outcome != Outcome::Unreadable || loose.0.steps >= best.0.steps {
            best = loose;
        }
    }
    let (mut answer, last, log, syntax) = best;
    if wanted.trail || wanted.grade || wanted.remaining {
        let is_refused = matches!(answer.outcome, Outcome::Illegal | Outcome::Unreadable);
        let remaining = match answer.outcome {
            _ if !wanted.remaining => None,
            Outcome::Goal => Some(Decimal::ZERO),
            _ if !is_refused && answer.outcome != Outcome::Unfinished => None,
            _ => cheapest(answer.cost.map(|spent| (&last, spent))).map(|graph| graph.to_goal(graph.starts[0]))?,
        };
        let first_mistake = log.first_mistake.or(answer.steps.filter(|_| is_refused).map(|steps| steps + 1));
        let ReplayLog { trail, best_cost, .. } = log;
        answer.extras = Some(Box::new(Extras { trail, best_cost, remaining, first_mistake, ..Extras::default() }));
    }
    Ok((answer, syntax))
}

/// The trail and the grade of a plan, which are accumulated as its steps are taken.
pub(super) struct ReplayLog<'a> {
    problem: &'a Problem<'a>,
    notation: Notation,
    pub trail: Option<String>,
    best_cost: Option<Decimal>,
    /// The graph of cheapest paths and the current state in it. This becomes `None` once the plan leaves every cheapest
    /// path.
    on_course: Option<(&'a Graph, StateId)>,
    first_mistake: Option<u64>,
}

impl<'a> ReplayLog<'a> {
    pub fn new(problem: &'a Problem<'a>, start: usize, graph: Option<&'a Graph>, xy: bool) -> Self {
        let Problem { board, wanted, rule, .. } = problem;
        let best_cost = graph.and_then(|graph| graph.to_goal(graph.starts[0]));
        let notation = Notation { origin: board.origin, xy };
        Self {
            problem,
            notation,
            trail: (wanted.trail && rule.has_agent).then(|| notation.cell(board.starts[start].cell)),
            best_cost,
            on_course: graph.filter(|_| best_cost.is_some()).map(|graph| (graph, graph.starts[0])),
            first_mistake: None,
        }
    }

    pub fn add(&mut self, &TakenStep { walk, action, .. }: &TakenStep) -> Result<(), Abort> {
        if let Some(trail) = &mut self.trail {
            write!(trail, "; {}", self.notation.cell(walk.space.state.agent.cell)).ok();
            self.problem.budget.hold(2 * trail.len())?;
        }
        let was_on_course = self.on_course.is_some();
        self.on_course = self.on_course.zip(action).and_then(|((graph, state), action)| {
            let state = graph.after(state, action)?;
            (Some(walk.cost.plus(graph.to_goal(state)?)) == self.best_cost).then_some((graph, state))
        });
        if action.is_none() || was_on_course && self.on_course.is_none() {
            self.first_mistake.get_or_insert(walk.steps);
        }
        Ok(())
    }
}

/// Runs a plan from the start with this index, and calls `watch` after each step. Returns the answer and the last
/// state.
pub(super) fn follow(
    engine: &Engine,
    problem: &Problem,
    start: usize,
    (plan, syntax): (&str, PlanSyntax),
    mut watch: impl FnMut(TakenStep) -> Result<(), Abort>,
) -> Result<(Answer, State), Abort> {
    problem.budget.hold(plan.len())?;
    let mut walk = Walk::new(Reference::new(problem), start);
    let (words, mut error) = read(problem, start, plan, syntax, &engine.plans)?;
    let mut words = words.peekable();
    let mut outcome = loop {
        let (done, mut action) = (walk.steps, None);
        let ended = walk.step(|space| {
            let Some(word) = words.peek() else {
                return Ok(Err(if error.is_some() { Outcome::Unreadable } else { Outcome::Unfinished }));
            };
            Ok(match take_word(space, word)? {
                Ok(transition) => Ok(transition).inspect(|transition| action = Some(transition.action)),
                Err(Refusal { outcome: Outcome::Illegal, .. }) if engine.plans.stays => Ok(stay(space)),
                Err(Refusal { outcome, why }) => {
                    error = Some(format!("word {} of the plan, {}, {why}", done + 1, quoted(word.text)));
                    Err(outcome)
                }
            })
        })?;
        if let Some(word) = words.next_if(|_| walk.steps > done) {
            watch(TakenStep { walk: &walk, action, word: word.text })?;
        }
        if let Some(outcome) = ended {
            break outcome;
        }
    };
    // Unreadable text after the end might retract the steps before it, so it makes the whole plan unreadable.
    let mut unused = 0;
    for word in words {
        problem.budget.tick(1)?;
        unused += 1;
        if error.is_none() && matches!(word.meaning, WordMeaning::Nothing) {
            let (number, text) = (walk.steps + unused, quoted(word.text));
            error =
                Some(format!("word {number} of the plan, {text}, comes after its end and names no action of the rule"));
            outcome = Outcome::Unreadable;
        }
    }
    let answer = Answer {
        end: problem.rule.has_agent.then(|| walk.space.state.pose(problem.rule)),
        reports: if problem.wanted.reports { walk.space.state.reports(problem, None)? } else { Vec::new() },
        unused: Some(unused),
        error: error.map(|message| Box::new(RoomErrorKind::Plan.error(message))),
        ..Answer::after(outcome, walk.steps, walk.cost)
    };
    Ok((answer, walk.space.state))
}

type PlanWords<'p> = Box<dyn Iterator<Item = PlanWord<'p>> + 'p>;

/// Parses a plan into words. If the plan cannot be extracted or is too long, it returns no words and the reason.
fn read<'p>(
    problem: &Problem<'p>,
    start: usize,
    plan: &'p str,
    syntax: PlanSyntax,
    PlanOptions { xy, extract, .. }: &PlanOptions,
) -> Result<(PlanWords<'p>, Option<String>), Abort> {
    let Problem { board, budget, .. } = problem;
    let Some(plan) = extract.as_ref().map_or(Ok(Some(plan)), |pattern| extracted(pattern, plan, budget))? else {
        return Ok((
            Box::new(std::iter::empty()),
            Some("the field has no match for the pattern that extracts its plan".to_owned()),
        ));
    };
    if let PlanSyntax::Plain = syntax {
        return Ok((Box::new(plan::words(problem, plan)), None));
    }
    budget.hold(plan.len() * 2 * size_of::<&str>())?;
    let words = loose_plan::words(
        problem,
        plan,
        PathCoordinates { start: board.starts[start].cell, origin: board.origin, xy: *xy },
    );
    let error = words
        .is_none()
        .then(|| format!("the plan comes to more than {} steps; write it as labels", grouped(MAX_WORDS as u64)));
    Ok((Box::new(words.into_iter().flatten()), error))
}

/// Returns the last match of a pattern. If the pattern has groups, it returns the first group that took part in that
/// match, or an empty plan if none did.
fn extracted<'p>(pattern: &Regex, text: &'p str, budget: &Budget) -> Result<Option<&'p str>, Limit> {
    let mut last = None;
    for found in pattern.captures_iter(text) {
        budget.poll()?;
        last = Some(found);
    }
    let first_group = usize::from(pattern.captures_len() > 1);
    Ok(last.map(|found| found.iter().skip(first_group).flatten().next().map_or("", |group| group.as_str())))
}

/// Takes the step that replaces an inapplicable action under `--illegal stay`: the agent stays and pays 1.
fn stay(space: &mut Reference) -> Transition {
    let cost = Decimal::from(1);
    space.spent = space.spent.plus(cost);
    space.entered.clear();
    Transition::plain(ActionId::default(), cost, None)
}
