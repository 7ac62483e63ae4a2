//! Computes the `trail` column of a walk or a search, which lists the cells visited, by replaying the path.

use super::replay::{PlanSyntax, ReplayLog, follow};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::engine::Engine;
use crate::language::room::GivenRoom;

/// Runs the room in the rule's mode, and adds the trail if that is wanted.
#[inline]
pub(crate) fn evaluate(engine: &mut Engine, room: &GivenRoom) -> Answer {
    let answer = engine.evaluate(room);
    if engine.loaded.wanted.trail { with_trail(engine, answer) } else { answer }
}

pub(super) fn with_trail(engine: &mut Engine, mut answer: Answer) -> Answer {
    let Some(path) = &answer.path else { return answer };
    match engine.loaded.make_dense().and_then(|()| trail(engine, &answer, path)) {
        Ok(trail) => answer.extras.get_or_insert_default().trail = trail,
        Err(abort) => answer = engine.aborted(abort),
    }
    answer
}

fn trail(engine: &Engine, answer: &Answer, path: &str) -> Result<Option<String>, Abort> {
    let problem = &engine.problem();
    let start = problem.board.starts.iter().position(|&start| Some(start) == answer.from).unwrap_or(0);
    let mut log = ReplayLog::new(problem, start, None, engine.plans.xy);
    if log.trail.is_some() {
        follow(engine, problem, start, (path, PlanSyntax::Plain), |stepped| log.add(&stepped))?;
    }
    Ok(log.trail)
}
