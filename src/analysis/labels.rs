//! The labels of numbered actions.

use rustc_hash::FxHashMap;

use crate::base::answer::push_label;
use crate::base::budget::Abort;
use crate::language::semantics::candidates::Candidate;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::ActionId;

/// For one room. It keeps those that are the same in every state.
#[derive(Default)]
pub(super) struct Labels(FxHashMap<ActionId, String>);

impl Labels {
    /// The labels of some actions of a state, with spaces between.
    pub fn joined(
        &mut self,
        problem: &Problem,
        state: &State,
        actions: impl Iterator<Item = ActionId>,
    ) -> Result<String, Abort> {
        let mut text = String::new();
        for action in actions {
            if let Some(label) = self.0.get(&action) {
                push_label(&mut text, label);
                continue;
            }
            problem.budget.begin_state()?;
            let candidate = Candidate::numbered(action, &mut state.interpreter(problem))
                .map_err(|halt| state.abort(problem, halt))?;
            let label = candidate.expect("kernels agree on the actions of a state").label(problem.rule);
            push_label(&mut text, &label);
            if problem.rule.actions[action.family].has_fixed_labels() {
                self.0.insert(action, label);
            }
        }
        Ok(text)
    }
}
