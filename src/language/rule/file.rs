//! Finds a rule by the name of a built-in or the path of a file.

use std::io::Read;
use std::path::Path;

use super::checked::CheckedRule;
use super::library;
use super::load::MAX_BYTES;
use crate::base::error::Error;
use crate::base::text::{printable, to_utf8};

/// Returns the argument as a path if it looks like one, or `None` if it is to be taken as the name of a built-in rule.
pub(crate) fn rule_path(name_or_path: &str) -> Option<&Path> {
    let has_extension = [".yaml", ".yml"].iter().any(|extension| name_or_path.to_lowercase().ends_with(extension));
    (has_extension || name_or_path.contains(std::path::is_separator)).then(|| Path::new(name_or_path))
}

pub(crate) fn load_rule(name_or_path: &str) -> Result<CheckedRule, Error> {
    let loaded = match rule_path(name_or_path) {
        None => library::find(name_or_path)
            .map_err(|cause| format!("error: {cause}"))
            .and_then(|yaml| CheckedRule::from_yaml(name_or_path, yaml)),
        Some(path) => {
            let mut text = String::new();
            let read = std::fs::File::open(path)
                .and_then(|file| to_utf8(file, None).take(MAX_BYTES as u64 + 4).read_to_string(&mut text));
            let unreadable = |error| format!("error: cannot read the rule {}: {error}", printable(name_or_path));
            read.map_err(unreadable).and_then(|_| CheckedRule::from_yaml(name_or_path, &text))
        }
    };
    loaded.map_err(Error::Rule)
}
