//! Chooses the default symbols of a generated room, and parses the options that name others.

use crate::base::text::quoted;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, WALL};

pub(crate) fn is_in(rule: &CheckedRule, symbol: &str, class: ClassId) -> bool {
    rule.tiles.is_in(symbol, class)
}

/// Returns the rule's plain symbols for floor and for wall.
pub(crate) fn floor_and_wall(rule: &CheckedRule) -> Result<[String; 2], String> {
    let symbol = |class: ClassId| {
        let name = &rule.tiles.classes[class].name;
        rule.tiles.plain_symbol(class).ok_or_else(|| format!("the rule has no symbol that is only {name}"))
    };
    Ok([symbol(FLOOR)?, symbol(WALL)?])
}

/// Returns which of the start and goal classes a room must supply, because the rule needs them and has no default.
pub(crate) fn needed_marks(rule: &CheckedRule) -> impl Iterator<Item = ClassId> + use<> {
    let start = rule.has_agent && rule.defaults.starts.is_empty();
    let goal = rule.needs_goal() && rule.defaults.goals.is_empty();
    [(START, start), (GOAL, goal)].into_iter().filter_map(|(class, is_needed)| is_needed.then_some(class))
}

/// Checks that every rule knows the symbol. `option` names its source in the error message.
pub(crate) fn check_symbol(rules: &[&CheckedRule], option: &str, symbol: &str) -> Result<(), String> {
    let Some(rule) = rules.iter().find(|rule| !rule.tiles.knows(symbol)) else { return Ok(()) };
    let advice = if rules.len() > 1 { "; `--tile` gives it one" } else { "" };
    Err(format!("{option}: the symbol {} is in no tile class of {}{advice}", quoted(symbol), quoted(&rule.name)))
}

/// Splits an option's text into symbols. Each character is a symbol, unless commas separate longer ones.
pub(crate) fn symbols_of(rules: &[&CheckedRule], option: &str, text: &str) -> Result<Vec<String>, String> {
    let is_tile = |symbol: &str| rules.iter().all(|rule| rule.tiles.knows(symbol));
    let words: Vec<_> = text.split_whitespace().collect();
    let symbols: Vec<_> = if text.contains(',') && !is_tile(",") {
        text.split(',').map(str::trim).filter(|symbol| !symbol.is_empty()).map(String::from).collect()
    } else if let Some(long) = words.iter().find(|word| words.len() > 1 && word.chars().count() > 1 && is_tile(word)) {
        return Err(format!(
            "{option}: {} may be one symbol or several; put commas between the symbols, or put the space first",
            quoted(long)
        ));
    } else {
        text.chars().map(String::from).collect()
    };
    if symbols.is_empty() && !text.is_empty() {
        return Err(format!("{option} has commas but no symbol"));
    }
    for symbol in &symbols {
        check_symbol(rules, option, symbol)?;
    }
    Ok(symbols)
}
