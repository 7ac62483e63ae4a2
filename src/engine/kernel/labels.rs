//! Converts numbered actions to their labels, using the reference interpreter. Labels that do not depend on the state
//! are cached for the room.

use rustc_hash::FxHashMap;

use crate::base::answer::push_label;
use crate::base::budget::Abort;
use crate::language::semantics::candidates::Candidate;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::ActionId;

#[derive(Default)]
pub(crate) struct LabelCache(FxHashMap<ActionId, String>);

impl LabelCache {
    /// Appends an action's label to `text`. `before` supplies the state that the action is taken from, and is called
    /// only if the label depends on it.
    pub fn push(
        &mut self,
        problem: &Problem,
        text: &mut String,
        action: ActionId,
        before: impl FnOnce() -> State,
    ) -> Result<(), Abort> {
        if let Some(label) = self.0.get(&action) {
            push_label(text, label);
            return Ok(());
        }
        let is_fixed = problem.rule.actions[action.family].has_fixed_labels();
        let state = if is_fixed { State::default() } else { before() };
        problem.budget.begin_state()?;
        let candidate = Candidate::numbered(action, &mut state.interpreter(problem));
        let candidate = candidate.map_err(|halt| state.abort(problem, halt))?;
        let label = candidate.expect("kernels agree on the actions of a state").label(problem.rule);
        push_label(text, &label);
        if is_fixed {
            self.0.insert(action, label);
        }
        Ok(())
    }

    /// Returns the labels of some actions of one state, separated by spaces.
    pub fn joined(
        &mut self,
        problem: &Problem,
        state: &State,
        actions: impl Iterator<Item = ActionId>,
    ) -> Result<String, Abort> {
        let mut text = String::new();
        for action in actions {
            self.push(problem, &mut text, action, || state.clone())?;
        }
        Ok(text)
    }
}
