//! The field names that the start of each file shows, which settle a run's columns.

use rustc_hash::FxHashSet;

use crate::base::text::{quoted, suggestion};
use crate::language::room::field_key;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    all: Vec<String>,
    keys: FxHashSet<String>,
    /// Whether a later room may still have others.
    pub is_partial: bool,
    /// Whether some room numbers its rows and columns from 1 by its format.
    pub counts_from_one: bool,
    /// Whether it is judge text with a plan for each room, which is then replayed.
    pub has_plans: bool,
    /// A field that `--keep all` leaves out.
    pub on_request: Option<&'static str>,
    /// About files that are passed over.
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

    /// Names that `--column` gives to fields. Options may use them, but they are no more fields to keep.
    pub fn add_aliases<'n>(&mut self, aliases: impl Iterator<Item = &'n str>) {
        self.keys.extend(aliases.map(field_key));
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    /// The fields that `--keep all` keeps.
    pub fn unasked(&self) -> impl Iterator<Item = &String> {
        self.all.iter().filter(|name| Some(name.as_str()) != self.on_request)
    }

    pub fn has(&self, name: &str) -> bool {
        self.keys.contains(&field_key(name))
    }

    /// Checks a field that `option` names: an error if no room has it, a warning if none has so far.
    pub fn lacks(&self, option: &str, name: &str) -> Result<Option<String>, String> {
        if self.all.is_empty() || self.has(name) {
            return Ok(None);
        }
        let choices = suggestion(name, self.all.iter().map(String::as_str));
        match self.is_partial {
            true => Ok(Some(format!("{option}: the first rooms have no field {}; {choices}", quoted(name)))),
            false => Err(format!("{option}: the dataset has no field {}; {choices}", quoted(name))),
        }
    }
}
