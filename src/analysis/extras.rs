//! The columns of a walk or a search that follow from its path.

use super::labels::Labels;
use super::replay::{Notes, Spelling, follow};
use crate::base::answer::{Answer, Extras};
use crate::base::budget::Abort;
use crate::engine::Engine;
use crate::engine::kernel::Query;
use crate::engine::search::graph::Extent;
use crate::language::room::GivenRoom;
use crate::language::semantics::State;

/// Runs the room in the rule's mode, and adds what is wanted of `trail` and `best_first`.
#[inline]
pub(crate) fn evaluate(engine: &mut Engine, room: &GivenRoom) -> Answer {
    let answer = engine.evaluate(room);
    let wanted = engine.loaded.wanted;
    if wanted.trail || wanted.best_first { with_extras(engine, answer) } else { answer }
}

pub(super) fn with_extras(engine: &mut Engine, answer: Answer) -> Answer {
    let Some(path) = &answer.path else { return answer };
    match engine.loaded.make_dense().and_then(|()| extras(engine, &answer, path)) {
        Ok(extras) => Answer { extras: Some(Box::new(extras)), ..answer },
        Err(abort) => engine.aborted(abort),
    }
}

fn extras(engine: &Engine, answer: &Answer, path: &str) -> Result<Extras, Abort> {
    let problem = &engine.problem();
    let start = problem.board.starts.iter().position(|&start| Some(start) == answer.from).unwrap_or(0);
    let mut notes = Notes::new(problem, start, None, engine.plans.xy);
    if notes.trail.is_some() {
        follow(engine, problem, start, (path, Spelling::Plain), |stepped| notes.add(&stepped))?;
    }
    let best_first = problem.wanted.best_first.then(|| {
        let first = State::start(problem, problem.board.starts[start]);
        let query = Query { from: Some((&first, 0.into())), extent: Extent::Cheapest };
        engine.with_graph(query, |graph, _| Labels::default().joined(problem, &first, graph.best(graph.starts[0])))
    });
    Ok(Extras { trail: notes.trail, best_first: best_first.transpose()?, ..Extras::default() })
}
