//! The labels of numbered actions. The reference interpreter words each, and those that no state can change are worded
//! once for a room.

use rustc_hash::FxHashMap;

use crate::base::answer::push_label;
use crate::base::budget::Abort;
use crate::language::semantics::candidates::Candidate;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::ActionId;

#[derive(Default)]
pub(crate) struct Labels(FxHashMap<ActionId, String>);

impl Labels {
    /// Adds the label of an action to a text. `before` is asked for the action's state only if the label depends on it.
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
        self.0.extend(is_fixed.then_some((action, label)));
        Ok(())
    }

    /// The labels of some actions of one state, with spaces between.
    pub fn joined(
        &mut self,
        problem: &Problem,
        state: &State,
        mut actions: impl Iterator<Item = ActionId>,
    ) -> Result<String, Abort> {
        let mut text = String::new();
        actions.try_for_each(|action| self.push(problem, &mut text, action, || state.clone())).map(|()| text)
    }
}
