//! The field names seen at the start of each file, which determine a run's columns.

use rustc_hash::FxHashSet;

use crate::base::text::{quoted, suggestion};
use crate::language::room::field_key;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    all: Vec<String>,
    keys: FxHashSet<String>,
    /// Whether a later room may have fields that were not sampled.
    pub is_partial: bool,
    /// Whether the format of some room numbers its rows and columns from 1.
    pub counts_from_one: bool,
    /// Whether the input is judge text with a plan for each room, which is then replayed.
    pub has_plans: bool,
    /// Warnings about files that were skipped.
    pub warnings: Vec<String>,
}

impl Sample {
    pub fn of(names: &[String]) -> Self {
        let mut sample = Self::default();
        sample.add(names);
        sample
    }

    pub fn add(&mut self, names: &[String]) {
        self.all.extend(names.iter().filter(|name| self.keys.insert(field_key(name))).cloned());
    }

    /// Registers the names that `--column` gives to fields. Options may refer to them, but `--keep all` does not list
    /// them as extra fields.
    pub fn add_aliases<'n>(&mut self, aliases: impl Iterator<Item = &'n str>) {
        self.keys.extend(aliases.map(field_key));
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn has(&self, name: &str) -> bool {
        self.keys.contains(&field_key(name))
    }

    /// Checks that a field named by `option` exists. A missing field is an error, or only a warning if the sample is
    /// partial.
    pub fn lacks(&self, option: &str, name: &str) -> Result<Option<String>, String> {
        if self.all.is_empty() || self.has(name) {
            return Ok(None);
        }
        let choices = suggestion(name, self.all.iter().map(String::as_str));
        if self.is_partial {
            Ok(Some(format!("{option}: the first rooms have no field {}; {choices}", quoted(name))))
        } else {
            Err(format!("{option}: the dataset has no field {}; {choices}", quoted(name)))
        }
    }
}
