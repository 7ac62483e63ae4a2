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
    let Some(path) = rule_path(name_or_path) else {
        let yaml = library::find(name_or_path).map_err(|cause| Error::Rule(format!("error: {cause}")))?;
        return CheckedRule::from_yaml(name_or_path, yaml).map_err(Error::Rule);
    };
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| to_utf8(file, None).take(MAX_BYTES as u64 + 4).read_to_string(&mut text))
        .map_err(|error| Error::Rule(format!("error: cannot read the rule {}: {error}", printable(name_or_path))))?;
    CheckedRule::from_yaml(name_or_path, &text).map_err(Error::Rule)
}
