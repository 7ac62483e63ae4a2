//! Writes a path. The reference interpreter words each label, and those that no state can change are worded once.

use rustc_hash::FxHashMap;

use crate::base::answer::push_label;
use crate::base::budget::Abort;
use crate::language::rule::Action;
use crate::language::semantics::candidates::Candidate;
use crate::language::semantics::{Problem, State};
use crate::language::transitions::ActionId;

pub(super) struct Labels<'a> {
    problem: &'a Problem<'a>,
    fixed: FxHashMap<ActionId, String>,
    pub path: String,
}

impl<'a> Labels<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        Self { problem, fixed: FxHashMap::default(), path: String::new() }
    }

    /// Whether any label depends on the state that its action is taken from.
    pub fn need_states(&self) -> bool {
        !self.problem.rule.actions.iter().all(Action::has_fixed_labels)
    }

    pub fn push_text(&mut self, label: &str) -> Result<(), Abort> {
        push_label(&mut self.path, label);
        Ok(self.problem.budget.hold(self.path.len())?)
    }

    /// Adds an action to the path. `before` is needed only if the labels need states.
    pub fn push(&mut self, action: ActionId, before: Option<&State>) -> Result<(), Abort> {
        let problem = self.problem;
        let word = |state: &State| {
            problem.budget.begin_state()?;
            let candidate = Candidate::numbered(action, &mut state.interpreter(problem));
            let candidate = candidate.map_err(|halt| state.abort(problem, halt))?;
            Ok::<_, Abort>(candidate.expect("kernels agree on the actions of a state").label(problem.rule))
        };
        match (before, self.fixed.get(&action)) {
            (Some(state), _) => push_label(&mut self.path, &word(state)?),
            (None, Some(label)) => push_label(&mut self.path, label),
            (None, None) => {
                let label = word(&State::default())?;
                push_label(&mut self.path, self.fixed.entry(action).or_insert(label));
            }
        }
        Ok(problem.budget.hold(self.path.len())?)
    }
}
