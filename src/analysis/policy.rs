//! Computes the best actions of each cell as directions, for drawing the policy of a room with chance.

use super::states::list_loaded_states;
use crate::base::budget::Abort;
use crate::base::column::Wanted;
use crate::base::grid::{Cell, Direction};
use crate::base::value::Value;
use crate::engine::Engine;
use crate::language::room::spell;
use crate::language::rule::Mode;
use crate::language::semantics::candidates::Candidate;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::ActionId;

/// The memory that a cell's arrows take, with their drawing.
const BYTES_PER_CELL: usize = 256;

#[derive(Default)]
pub(crate) struct Policy {
    /// The arrows to draw. Those of one cell are adjacent, in the order of the rule's actions.
    pub arrows: Vec<(Cell, Direction)>,
    /// Whether the actions are the best for `value`, and not for success and cost.
    pub is_for_value: bool,
}

impl Policy {
    /// Solves the loaded room. There are no arrows unless the agent chooses its actions and its cell is the whole
    /// state.
    pub(super) fn new(engine: &Engine) -> Result<Self, Abort> {
        let problem = engine.problem();
        let rule = problem.rule;
        let has_vars = problem.setting.vars.iter().any(|range| range.low < range.high);
        if rule.mode != Mode::Search || !rule.has_agent || rule.has_heading() || has_vars || !rule.layers.is_empty() {
            return Ok(Self::default());
        }
        let (is_for_value, mut best) = (problem.wanted.value, Vec::new());
        list_loaded_states(engine, Wanted { value: is_for_value, ..Wanted::default() }, BYTES_PER_CELL, |listed| {
            best.push((listed.state.clone(), if is_for_value { listed.best_for_value() } else { listed.best() }));
        })?;
        let mut arrows = Vec::new();
        for (state, actions) in best {
            for action in actions {
                if let Some(way) = direction(&problem, &state, action)? {
                    arrows.push((state.agent.cell, way));
                }
            }
        }
        Ok(Self { arrows, is_for_value })
    }
}

/// Returns the direction that an action is meant to go in, if its `for` value or its name gives one. Otherwise it
/// returns the direction of the agent's expected displacement.
fn direction(problem: &Problem, state: &State, action: ActionId) -> Result<Option<Direction>, Abort> {
    problem.budget.begin_state()?;
    let candidate = Candidate::numbered(action, &mut state.interpreter(problem));
    let Some(candidate) = candidate.map_err(|halt| state.abort(problem, halt))? else { return Ok(None) };
    let (mut east, mut south) = (0.0, 0.0);
    if let [Value::Offset(offset)] = candidate.locals()[..] {
        (east, south) = (offset.dx as f64, offset.dy as f64);
    } else if let Ok(named) = spell::direction(&candidate.label(problem.rule), &[]) {
        return Ok(Some(named));
    } else {
        state.each_result(problem, &candidate, |result| {
            let offset = state.agent.cell.offset_to(result.state.agent.cell);
            east += result.probability * offset.dx as f64;
            south += result.probability * offset.dy as f64;
            Ok(())
        })?;
    }
    let eighths = (east.atan2(-south) / std::f64::consts::FRAC_PI_4).round() as i64;
    Ok((east.hypot(south) > 1e-9).then(|| Direction::NORTH.rotated(eighths)))
}
