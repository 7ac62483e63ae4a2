//! Implements `rules`, which lists the built-in rules or prints one.

use super::console::{Finished, print};
use crate::base::error::Error;
use crate::language::rule::library;
use crate::language::rule::load_rule;

pub(super) fn rules(name: Option<&str>) -> Finished {
    if let Some(name) = name {
        return print(library::find(name).map_err(Error::Option)?);
    }
    let line = |(name, _)| load_rule(name).map(|rule| format!("{name:<17} {:<6}  {}\n", rule.mode.name(), rule.about));
    print(&library::BUILT_IN.into_iter().map(line).collect::<Result<String, _>>()?)
}
