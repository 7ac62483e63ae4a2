//! The numbering of a room's actions for a reinforcement learning agent.

use crate::base::text::{grouped, quoted};
use crate::engine::Engine;
use crate::language::semantics::State;
use crate::language::semantics::candidates::Candidates;
use crate::language::transitions::ActionId;

const MAX_ACTIONS: usize = 1 << 16;

/// Lists a room's actions in the rule's order, each with its label. The error says why they cannot be listed.
pub(crate) fn list_actions(engine: &Engine) -> Result<Vec<(ActionId, String)>, String> {
    let problem = &engine.problem();
    if let Some(action) = problem.rule.actions.iter().find(|action| !action.has_fixed_labels()) {
        let name = quoted(&action.name);
        return Err(format!(
            "the actions cannot be listed beforehand, since the `for` values of {name} depend on the state"
        ));
    }
    let state = State::start(problem, problem.board.starts[0]);
    let (mut before, mut candidates, mut actions) = (state.interpreter(problem), Candidates::default(), Vec::new());
    while let Some(candidate) =
        candidates.next(&mut before).map_err(|halt| engine.error(state.abort(problem, halt)).to_string())?
    {
        let id = candidate.id().ok().filter(|_| actions.len() < MAX_ACTIONS);
        let id = id.ok_or_else(|| format!("the rule has more than {} actions", grouped(MAX_ACTIONS as u64)))?;
        actions.push((id, candidate.label(problem.rule)));
    }
    Ok(actions)
}

/// A room's actions, with the number of each in the environment's action space.
#[derive(Default, PartialEq)]
pub(crate) struct ActionNumbering {
    pub ids: Vec<ActionId>,
    pub numbers: Vec<usize>,
}

impl ActionNumbering {
    pub(super) fn id(&self, number: usize) -> Option<ActionId> {
        self.numbers.iter().position(|&known| known == number).map(|place| self.ids[place])
    }

    pub(super) fn number(&self, id: ActionId) -> Option<usize> {
        self.ids.iter().position(|&known| known == id).map(|place| self.numbers[place])
    }
}
