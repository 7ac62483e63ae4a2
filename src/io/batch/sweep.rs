//! Expands a run's rules and parameter sweeps into variants.

use super::settings::{GivenRule, Settings, check_param_exists, overrides};
use crate::base::datum::Datum;
use crate::base::text::{grouped, quoted};
use crate::base::value::Value;
use crate::io::results::{Variant, Variants};
use crate::language::room::{field_key, spell};
use crate::language::rule::CheckedRule;

pub(crate) const MAX_VARIANTS: usize = 10_000;

/// Lists each rule in turn, with every combination of the swept params that it has. Later params vary faster.
pub(super) fn variants(rules: &[GivenRule], settings: &Settings) -> Result<Variants, String> {
    let option = settings.reading.caller.words("--sweep", "sweep");
    let params = swept_names(rules, settings).map_err(|cause| format!("{option}: {cause}"))?;
    let mut all = Vec::new();
    for (at, given @ GivenRule { rule, .. }) in rules.iter().enumerate() {
        let mut of_rule = vec![Variant { rule: at, swept: Vec::new(), overrides: overrides(given, settings)? }];
        for (name, texts) in &settings.sweeps {
            let Some(param) = param_index(rule, name) else {
                for variant in &mut of_rule {
                    variant.swept.push(None);
                }
                continue;
            };
            if all.len() + of_rule.len().saturating_mul(texts.len()) > MAX_VARIANTS {
                return Err(format!("{option}: past the limit of {} variants", grouped(MAX_VARIANTS as u64)));
            }
            let values = read_values(rule, param, texts).map_err(|cause| format!("{option} {name}: {cause}"))?;
            let pairs = of_rule.iter().flat_map(|variant| values.iter().zip(texts).map(move |value| (variant, value)));
            of_rule = pairs.map(|(variant, (value, text))| with_value(variant, param, value, text)).collect();
        }
        all.extend(of_rule);
    }
    Ok(Variants { rules: rules.iter().map(|given| given.spelt(&given.typed)).collect(), params, all })
}

fn param_index(rule: &CheckedRule, name: &str) -> Option<usize> {
    rule.params.iter().position(|param| field_key(&param.name) == field_key(name))
}

/// Checks the sweeps, and returns each swept param's name as spelt by the first rule that has it.
fn swept_names(rules: &[GivenRule], settings: &Settings) -> Result<Vec<String>, String> {
    let mut names = Vec::<String>::new();
    for (name, values) in &settings.sweeps {
        check_param_exists(rules, name)?;
        let set = settings.params.iter().chain(rules.iter().flat_map(|given| &given.params)).map(|(name, _)| name);
        if set.chain(&names).any(|other| field_key(other) == field_key(name)) {
            return Err(format!("{} is given values in two places; give them all in one sweep", quoted(name)));
        }
        if values.is_empty() {
            return Err(format!("{} is given no values", quoted(name)));
        }
        names.extend(
            rules.iter().find_map(|GivenRule { rule, .. }| Some(rule.params[param_index(rule, name)?].name.clone())),
        );
    }
    Ok(names)
}

fn read_values(rule: &CheckedRule, param: usize, texts: &[String]) -> Result<Vec<Value>, String> {
    let mut values = Vec::new();
    for text in texts {
        let value = spell::param(text, rule.params[param].of_type, &rule.directions)?;
        if values.contains(&value) {
            return Err(format!("the value {} is given twice", quoted(text)));
        }
        values.push(value);
    }
    Ok(values)
}

/// Returns a copy of the variant with one more swept param set. A list is shown as it was typed, which is often far
/// shorter than its items by name.
fn with_value(variant: &Variant, param: usize, value: &Value, text: &str) -> Variant {
    let shown = match value {
        Value::List(_) => (Datum::Text(text.trim().to_owned().into()), None),
        _ => (Datum::from(value), Some(value.of_type())),
    };
    let mut variant = variant.clone();
    variant.overrides.params[param] = Some(value.clone());
    variant.swept.push(Some(shown));
    variant
}
