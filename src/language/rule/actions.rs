//! Checks `after` and the actions.

use super::code::{Action, Op};
use super::diagnostic::{RuleDiagnostic, Span};
use super::emitter::Emitter;
use super::expr::Expr;
use super::keys::KEYS;
use super::reader::Entry;
use crate::base::decimal::Decimal;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::base::yaml::{Node, Yaml};

impl<'a> Emitter<'_, 'a> {
    /// Emits the steps of `after`. They come first in the code, and every action ends by jumping to them.
    pub fn after(&mut self, steps: Option<&'a Node>) {
        self.steps(steps);
        self.emit(Ok(Op::End), Span::default());
    }

    pub fn actions(&mut self, entries: &[Entry<'a>]) -> Vec<Action> {
        let mut lowered = rustc_hash::FxHashSet::default();
        for &Entry { name, span, .. } in entries {
            if name.is_empty()
                || name.contains(|next: char| next.is_whitespace() || next.is_control() || ",()[]\"'".contains(next))
            {
                let help = "a path has spaces between its labels, so use letters, digits and `_`";
                self.checker.reader.error_with_help(span, format!("{} cannot name an action", quoted(name)), help);
            } else if KEYS.contains(&name) {
                let warning =
                    RuleDiagnostic::new(span, format!("this is an action called `{name}`, not the rule's `{name}`"));
                self.checker.reader.warnings.push(warning.help("if the key was meant, do not indent it"));
            }
            if !lowered.insert(name.to_lowercase()) {
                let message = format!("{} differs from another action in letter case alone", quoted(name));
                self.checker.reader.error_with_help(span, message, "plans are read in any letter case");
            }
        }
        entries.iter().map(|entry| self.scoped(|emitter| emitter.action(entry))).collect()
    }

    fn action(&mut self, &Entry { name, span, value }: &Entry<'a>) -> Action {
        let mut action = Action { name: name.to_owned(), span, choices: Vec::new(), entry: self.code.len() };
        let unit_cost = Ok(Op::Pay(Expr::constant(Value::Decimal(Decimal::from(1)), span)));
        let is_step =
            |(key, _): &(Node, Node)| matches!(key.text(), Some("if" | "while" | "each" | "try" | "every" | "chance"));
        match &value.value {
            Yaml::Map(pairs) if !pairs.iter().any(is_step) => {
                let keys = self.checker.reader.keys(value, "an action", &["do", "for", "when", "cost"]);
                let choices = self.checker.reader.entries(keys.get("for"), "names and their values, as in `{n: 1..3}`");
                action.choices = choices.iter().filter_map(|entry| self.choice(entry).ok()).collect();
                if let Some(when) = keys.get("when") {
                    self.emit_expression(when, Type::Condition, Op::Require);
                }
                match keys.get("cost") {
                    Some(cost) => self.emit_expression(cost, Type::Decimal, Op::Pay),
                    None => self.emit(unit_cost, span),
                };
                self.steps(keys.get("do"));
            }
            _ => {
                self.emit(unit_cost, span);
                self.steps(Some(value));
            }
        }
        self.emit(Ok(Op::Goto(0)), span);
        action
    }
}
