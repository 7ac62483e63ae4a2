use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::rule::{CheckedRule, MAX_BYTES, library};

/// A movement rule that has passed every check. It is cheap to clone.
#[derive(Clone)]
pub struct Rule(pub(super) Arc<CheckedRule>);

impl Rule {
    /// Loads a built-in rule by name, or a file if the text holds a `/` or ends in `.yaml` or `.yml`.
    ///
    /// # Errors
    /// [`Error::Rule`], with the message that the command line gives.
    pub fn load(name_or_path: &str) -> Result<Self, Error> {
        load(name_or_path).map(|rule| Self(Arc::new(rule)))
    }

    /// Reads a rule from its text.
    ///
    /// # Errors
    /// [`Error::Rule`], with every error in the text and its position.
    pub fn from_yaml(yaml: &str) -> Result<Self, Error> {
        CheckedRule::from_yaml("rule.yaml", yaml).map(|rule| Self(Arc::new(rule))).map_err(Error::Rule)
    }

    /// Its `name`, or else its file's stem.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text that it was read from.
    pub fn yaml(&self) -> &str {
        &self.0.source.text
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Rule").field(&self.name()).finish()
    }
}

/// `None` for the name of a built-in rule.
pub(crate) fn path_of(name_or_path: &str) -> Option<&Path> {
    let has_extension = [".yaml", ".yml"].iter().any(|extension| name_or_path.to_lowercase().ends_with(extension));
    (has_extension || name_or_path.contains(std::path::is_separator)).then(|| Path::new(name_or_path))
}

pub(crate) fn load(name_or_path: &str) -> Result<CheckedRule, Error> {
    let loaded = match path_of(name_or_path) {
        None => library::find(name_or_path)
            .map_err(|cause| format!("error: {cause}"))
            .and_then(|yaml| CheckedRule::from_yaml(name_or_path, yaml)),
        Some(path) => {
            let mut text = String::new();
            let read = std::fs::File::open(path).and_then(|file| {
                encoding_rs_io::DecodeReaderBytes::new(file).take(MAX_BYTES as u64 + 4).read_to_string(&mut text)
            });
            let unreadable =
                |error| format!("error: cannot read the rule {}: {error}", crate::text::printable(name_or_path));
            read.map_err(unreadable).and_then(|_| CheckedRule::from_yaml(name_or_path, &text))
        }
    };
    loaded.map_err(Error::Rule)
}
