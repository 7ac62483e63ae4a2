use std::sync::Arc;

use crate::base::error::Error;
use crate::language::rule::{CheckedRule, library, load_rule};

/// A movement rule that has passed every check. It is cheap to clone.
#[derive(Clone)]
pub struct Rule(pub(super) Arc<CheckedRule>);

impl Rule {
    /// Loads a built-in rule by name, or a file if the text holds a `/` or ends in `.yaml` or `.yml`.
    ///
    /// # Errors
    /// Returns [`Error::Rule`], with the message that the command line gives.
    pub fn load(name_or_path: &str) -> Result<Self, Error> {
        load_rule(name_or_path).map(|rule| Self(Arc::new(rule)))
    }

    /// Reads a rule from its text.
    ///
    /// # Errors
    /// Returns [`Error::Rule`], with every error in the text and its position.
    pub fn from_yaml(yaml: &str) -> Result<Self, Error> {
        CheckedRule::from_yaml("rule.yaml", yaml).map(|rule| Self(Arc::new(rule))).map_err(Error::Rule)
    }

    /// Returns the names of the built-in rules, in alphabetical order.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        library::BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// Returns the rule's `name`, or else the stem of its file's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Returns the text that the rule was read from.
    pub fn yaml(&self) -> &str {
        &self.0.source.text
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Rule").field(&self.name()).finish()
    }
}
