//! Takes the actions of a plan in order, and grades them.

use std::fmt::Write;

use regex_lite::Regex;

use super::loose_plan::{self, MAX_WORDS, Places};
use super::plan::{self, Meaning, Word};
use super::take::{Refusal, take_word};
use crate::base::answer::{Answer, Extras};
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::grid::Notation;
use crate::base::outcome::{Limit, Outcome};
use crate::base::room_error::Kind;
use crate::base::text::{grouped, quoted};
use crate::engine::kernel::Query;
use crate::engine::search::StateId;
use crate::engine::search::graph::{Extent, Graph};
use crate::engine::search::walk::Walk;
use crate::engine::{Engine, PlanOptions};
use crate::language::room::GivenRoom;
use crate::language::semantics::{Problem, Reference, State};
use crate::language::transitions::{ActionId, Transition};

/// How a plan's text is read.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Plain,
    Loose,
}

/// A step of a plan, once it is taken.
pub(super) struct Stepped<'s, 'p> {
    pub walk: &'s Walk<Reference<'p>>,
    /// `None` if the word did not apply, and the agent has stayed.
    pub action: Option<ActionId>,
    pub word: &'s str,
}

/// Follows `plan` in the room, whatever the rule's mode.
pub(crate) fn replay(engine: &mut Engine, room: &GivenRoom, plan: &str) -> Answer {
    let result = engine.load(room, true).and_then(|()| graded(engine, plan));
    result.map_or_else(|abort| engine.aborted(abort), |(answer, _)| answer)
}

/// The answer in the loaded room, and the spelling that gave it.
pub(super) fn graded(engine: &Engine, plan: &str) -> Result<(Answer, Spelling), Abort> {
    let (problem, wanted) = (&engine.problem(), engine.loaded.wanted);
    let cheapest = |from| engine.with_graph(Query { from, extent: Extent::Cheapest }, |graph, _| Ok(graph));
    let graph = wanted.grade.then(|| cheapest(None)).transpose()?;
    let attempt = |spelling| {
        let mut notes = Notes::new(problem, 0, graph.as_ref(), engine.plans.xy);
        let (answer, last) = follow(engine, problem, 0, (plan, spelling), |stepped| notes.add(&stepped))?;
        Ok::<_, Abort>((answer, last, notes, spelling))
    };
    let mut best = attempt(Spelling::Plain)?;
    if best.0.outcome == Outcome::Unreadable {
        let loose = attempt(Spelling::Loose)?;
        if loose.0.outcome != Outcome::Unreadable || loose.0.steps >= best.0.steps {
            best = loose;
        }
    }
    let (mut answer, last, notes, spelling) = best;
    if wanted.trail || wanted.grade || wanted.remaining {
        let is_refused = matches!(answer.outcome, Outcome::Illegal | Outcome::Unreadable);
        let remaining = match answer.outcome {
            _ if !wanted.remaining => None,
            Outcome::Goal => Some(Decimal::ZERO),
            _ if !is_refused && answer.outcome != Outcome::Unfinished => None,
            _ => cheapest(answer.cost.map(|spent| (&last, spent))).map(|graph| graph.to_goal(graph.starts[0]))?,
        };
        let first_mistake = notes.first_mistake.or(answer.steps.filter(|_| is_refused).map(|steps| steps + 1));
        let Notes { trail, best_cost, .. } = notes;
        answer.extras = Some(Box::new(Extras { trail, best_cost, remaining, first_mistake, ..Extras::default() }));
    }
    Ok((answer, spelling))
}

/// What is wanted of the steps of a plan, gathered as they are taken.
pub(super) struct Notes<'a> {
    problem: &'a Problem<'a>,
    notation: Notation,
    pub trail: Option<String>,
    best_cost: Option<Decimal>,
    /// The graph of cheapest paths and the state there, for as long as the plan keeps to one.
    on_course: Option<(&'a Graph, StateId)>,
    first_mistake: Option<u64>,
}

impl<'a> Notes<'a> {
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

    pub fn add(&mut self, &Stepped { walk, action, .. }: &Stepped) -> Result<(), Abort> {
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

/// Gives the last state too. `watch` sees each step.
pub(super) fn follow(
    engine: &Engine,
    problem: &Problem,
    start: usize,
    (plan, spelling): (&str, Spelling),
    mut watch: impl FnMut(Stepped) -> Result<(), Abort>,
) -> Result<(Answer, State), Abort> {
    problem.budget.hold(plan.len())?;
    let mut walk = Walk::new(Reference::new(problem), start);
    let (words, mut error) = read(problem, start, plan, spelling, &engine.plans)?;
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
            watch(Stepped { walk: &walk, action, word: word.text })?;
        }
        if let Some(outcome) = ended {
            break outcome;
        }
    };
    // Text after the end that is no plan may well take back what came before it.
    let mut unused = 0;
    for word in words {
        problem.budget.tick(1)?;
        unused += 1;
        if error.is_none() && matches!(word.meaning, Meaning::Nothing) {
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
        error: error.map(|message| Box::new(Kind::Plan.error(message))),
        ..Answer::after(outcome, walk.steps, walk.cost)
    };
    Ok((answer, walk.space.state))
}

type Words<'p> = Box<dyn Iterator<Item = Word<'p>> + 'p>;

/// The plan's words; or none, and why.
fn read<'p>(
    problem: &Problem<'p>,
    start: usize,
    plan: &'p str,
    spelling: Spelling,
    PlanOptions { xy, extract, .. }: &PlanOptions,
) -> Result<(Words<'p>, Option<String>), Abort> {
    let Problem { board, budget, .. } = problem;
    let Some(plan) = extract.as_ref().map_or(Ok(Some(plan)), |pattern| extracted(pattern, plan, budget))? else {
        return Ok((
            Box::new(std::iter::empty()),
            Some("the field has no match for the pattern that extracts its plan".to_owned()),
        ));
    };
    if let Spelling::Plain = spelling {
        return Ok((Box::new(plan::words(problem, plan)), None));
    }
    budget.hold(plan.len() * 2 * size_of::<&str>())?;
    let words =
        loose_plan::words(problem, plan, Places { start: board.starts[start].cell, origin: board.origin, xy: *xy });
    let error = words
        .is_none()
        .then(|| format!("the plan comes to more than {} steps; write it as labels", grouped(MAX_WORDS as u64)));
    Ok((Box::new(words.into_iter().flatten()), error))
}

/// The last match of a pattern, or if that has groups, the first of them that took part. If none did, the plan is empty.
fn extracted<'p>(pattern: &Regex, text: &'p str, budget: &Budget) -> Result<Option<&'p str>, Limit> {
    let mut last = None;
    for found in pattern.captures_iter(text) {
        budget.poll()?;
        last = Some(found);
    }
    let first_group = usize::from(pattern.captures_len() > 1);
    Ok(last.map(|found| found.iter().skip(first_group).flatten().next().map_or("", |group| group.as_str())))
}

/// The step that an action which does not apply is, under `--illegal stay`.
fn stay(space: &mut Reference) -> Transition {
    let cost = Decimal::from(1);
    space.spent = space.spent.plus(cost);
    space.entered.clear();
    Transition::plain(ActionId::default(), cost, None)
}
