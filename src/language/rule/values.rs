//! Checks the key `values`, and decides which of the classes that a rule changes keep their values in the state.
//!
//! A class keeps its values if the rule reads or writes one, or lists the class under `values`. Any other class stays a
//! plain set of cells, so that swapping two boxes does not make a new state.

use super::checked::{CheckedRule, KeptValues, ValueRange};
use super::code::Op;
use super::diagnostic::Span;
use super::names::Meaning;
use super::reader::{Checked, Entry};
use super::tiles::{ClassId, GOAL, START};
use super::typing::Checker;
use crate::base::text::quoted;
use crate::base::value::Type;
use crate::base::yaml::Node;

impl<'a> Checker<'a> {
    /// Sets the type of each class listed under `values`. It must run before any expression is checked, since an
    /// expression may read such a class.
    pub fn list_values(&mut self, node: Option<&'a Node>) -> Vec<(ClassId, Entry<'a>)> {
        let mut listed = Vec::new();
        for entry in self.reader.entries(node, "classes and their ranges, as in `sand: 0..1000`") {
            let Some(Meaning::Class(id)) = self.names.resolve(entry.name) else {
                let message = format!("{} is not a tile class of this rule", quoted(entry.name));
                self.reader.error_with_help(
                    entry.span,
                    message,
                    "declare one under `tiles`; with `\"\"` it has no symbols",
                );
                continue;
            };
            let of_type = if lists_directions(&entry) { Type::Offset } else { Type::Whole };
            let class = &mut self.tiles.classes[id];
            if class.symbols.is_empty() {
                class.value_type = of_type;
            } else if class.value_type != of_type && class.value_type != Type::Decimal {
                let held = if of_type == Type::Whole { "directions" } else { "numbers" };
                let message = format!("the symbols of {} stand for {held}", quoted(entry.name));
                self.reader.error_with_help(
                    self.reader.span(entry.value),
                    message,
                    "a class holds numbers or directions, not a mix",
                );
            }
            self.value_uses.push((id, entry.span));
            listed.push((id, entry));
        }
        listed
    }

    pub fn declared_values(&mut self, class: ClassId, entry: &Entry<'a>) -> Checked<KeptValues> {
        let range = if lists_directions(entry) {
            ValueRange::Directions
        } else {
            let (low, high) = self.fixed_range(entry.value, "write a range, as in `0..9`, or `directions`")?;
            ValueRange::Declared(low, high)
        };
        Ok(KeptValues { class, range, span: entry.span })
    }

    /// Completes `rule.values`. On entry it holds only the declared ranges, and on return it has an entry for each
    /// layer that keeps values.
    pub fn settle_values(&mut self, rule: &mut CheckedRule) {
        let declared = std::mem::take(&mut rule.values);
        for kept in declared.iter().filter(|kept| rule.layer(kept.class).is_none()) {
            let message = format!(
                "no step changes {}, so its values are its symbols'",
                quoted(&rule.tiles.classes[kept.class].name)
            );
            self.reader.error_with_help(kept.span, message, "leave it out of `values`");
        }
        for &class in rule.layers.iter().filter(|&&class| rule.tiles.classes[class].is_valued) {
            let used_at =
                self.value_uses.iter().find(|(used, _)| *used == class).map_or(Span::default(), |(_, span)| *span);
            let declared = declared.iter().find(|kept| kept.class == class).cloned();
            if let Ok(kept) = self.kept_values(class, declared, used_at) {
                rule.values.push(kept);
            }
        }
        for step in &rule.code {
            if let Op::Put { class, member: true, .. } = step.op
                && rule.kept_values(class).is_some()
            {
                let name = &rule.tiles.classes[class].name;
                let help = format!("write `mark {name} = VALUE`, or `mark {name} at OFFSET = VALUE`");
                self.reader.error_with_help(
                    step.span,
                    format!("{} keeps values, so a cell of it needs one", quoted(name)),
                    help,
                );
            }
        }
    }

    fn kept_values(&mut self, id: ClassId, declared: Option<KeptValues>, span: Span) -> Checked<KeptValues> {
        let class = &self.tiles.classes[id];
        let name = quoted(&class.name);
        let (message, help) = if matches!(id, START | GOAL) {
            (
                format!("the rule changes {name}, which cannot keep values"),
                "list the symbols in a second class, and use that".to_owned(),
            )
        } else if class.is_standard {
            (format!("the standard class {name} has no values to keep"), "declare its symbols under `tiles`".to_owned())
        } else if class.value_type == Type::Decimal {
            (
                format!("{name} holds decimals, so the rule cannot change it"),
                "use whole numbers, in a smaller unit".to_owned(),
            )
        } else if let Some(declared) = declared {
            return Ok(declared);
        } else if class.symbols.is_empty() {
            let help = format!("add `values: {{{0}: 0..9}}`, or `values: {{{0}: directions}}`", class.name);
            (format!("{name} has no symbols to take a range of values from"), help)
        } else {
            let range = if class.value_type == Type::Offset { ValueRange::Directions } else { ValueRange::OfSymbols };
            return Ok(KeptValues { class: id, range, span });
        };
        Err(self.reader.error_with_help(span, message, help))
    }
}

fn lists_directions(entry: &Entry) -> bool {
    entry.value.text().is_some_and(|text| text.trim() == "directions")
}
