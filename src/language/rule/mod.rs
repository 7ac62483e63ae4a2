//! From YAML to a checked, typed rule. Nothing here sees a room.

mod actions;
mod blocks;
mod checked;
mod code;
mod columns;
mod declare;
pub(crate) mod diagnostic;
mod emitter;
pub(crate) mod expr;
mod file;
pub(crate) mod formula;
mod guide;
mod judge;
pub(crate) mod judge_layout;
mod keys;
mod lex;
pub(crate) mod library;
mod load;
mod names;
mod operators;
mod placement;
mod reader;
mod scans;
mod steps;
mod symbols;
mod syntax;
mod templates;
pub(crate) mod tiles;
mod typing;
mod values;

pub(crate) use checked::{CheckedRule, KeptValues, Mode, ValueRange, Var, check_discount};
pub(crate) use code::{Action, ActionTotal, ForValues, Op, Step};
pub(crate) use file::{load_rule, rule_path};
pub(crate) use load::MAX_BYTES;
pub(crate) use names::all_words;

/// The JSON Schema of a rule file.
pub(crate) const SCHEMA: &str = include_str!("schema.json");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_schema_describes_exactly_the_keys_of_a_rule() {
        let schema: serde_json::Value = serde_json::from_str(super::SCHEMA).unwrap();
        let keys = schema["properties"].as_object().unwrap();
        assert_eq!(keys.keys().map(String::as_str).collect::<BTreeSet<_>>(), BTreeSet::from(super::keys::KEYS));
        assert!(keys.values().all(|key| key["description"].is_string()));
    }

    #[test]
    fn lets_do_not_change_the_limit_on_nested_loops() {
        let load = |lets: usize, names: usize| {
            let lets: String = (0..lets).map(|number| format!("let a{number} = 1, ")).collect();
            let names: String = (0..names).map(|number| format!("b{number}: [1], ")).collect();
            let yaml = format!("mode: walk\nactions:\n  go: [{lets}{{every: {{{names}}}, do: move east}}]");
            super::CheckedRule::from_yaml("rule.yaml", &yaml)
        };
        for lets in [0, 64, 65] {
            assert!(load(lets, 64).is_ok());
            assert!(load(lets, 65).unwrap_err().contains("64 deep"));
        }
    }
}
