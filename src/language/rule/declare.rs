//! Checks the keys that declare names and data: `params`, `vars`, `define`, `discount`, `report`, `defaults` and
//! `directions`.

use super::checked::{Param, Var, check_discount};
use super::diagnostic::{RuleDiagnostic, Span};
use super::expr::{Expr, Uses};
use super::lex;
use super::names::{Declared, Meaning, RELATIVE};
use super::reader::{Checked, Entry, all};
use super::syntax::Syntax;
use super::typing::{Checker, Lazy};
use crate::base::column::Column;
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::base::yaml::{Node, Yaml};
use crate::language::room::{self, CellSpec, Heading, Numbering, Poses, places};

impl<'a> Checker<'a> {
    pub fn declare(&mut self, name: &'a str, span: Span, meaning: Meaning) {
        if let Err(error) = self.names.declare(name, span, meaning) {
            self.reader.report(error);
        }
    }

    pub fn warn_unused(&mut self, names: &[Declared]) {
        // An unused class still makes its symbols legal, but it is usually a mistake, so it gets a warning too.
        for Declared { name, meaning, span, .. } in names.iter().filter(|declared| !declared.used) {
            if !matches!(meaning, Meaning::Class(..=super::tiles::VISITED) | Meaning::Broken) {
                self.reader
                    .warnings
                    .push(RuleDiagnostic::new(*span, format!("the {} {} is unused", meaning.noun(), quoted(name))));
            }
        }
    }

    pub fn params(&mut self, node: Option<&'a Node>) -> Vec<Param> {
        let mut params = Vec::new();
        let mut fields: rustc_hash::FxHashSet<_> = room::FIELDS.into_iter().map(str::to_owned).collect();
        for Entry { name, span, value } in self.reader.entries(node, "params, as in `longest: 3`") {
            if !fields.insert(room::field_key(name)) {
                let message = format!("{} is already a field of a room", quoted(name));
                self.reader.error_with_help(
                    span,
                    message,
                    "rooms set params by name, in any letter case, so choose another",
                );
            }
            let Ok(default) = self.param_default(value) else {
                self.declare(name, span, Meaning::Broken);
                continue;
            };
            self.declare(name, span, Meaning::Param(params.len(), default.of_type()));
            params.push(Param { name: name.to_owned(), of_type: default.of_type(), default });
        }
        params
    }

    fn param_default(&mut self, node: &'a Node) -> Checked<Value> {
        let Yaml::List(items) = &node.value else { return self.literal(node) };
        let items = all(items.iter().map(|item| self.literal(item)))?;
        match items.first().map(Value::of_type) {
            Some(first) if first.list().is_some() && items.iter().all(|item| item.of_type() == first) => {
                Ok(Value::List(items.into()))
            }
            _ => Err(self
                .reader
                .error(self.reader.span(node), "a list has one or more items: all whole numbers, or all directions")),
        }
    }

    fn literal(&mut self, node: &'a Node) -> Checked<Value> {
        let text = self.reader.text(node, "a number, `true`, `false` or a compass direction")?;
        if let Ok(truth) = text.to_lowercase().parse() {
            Ok(Value::Condition(truth))
        } else if text.starts_with(char::is_alphabetic) {
            Ok(Value::Offset(self.compass(node)?.offset()))
        } else if let Ok(whole) = text.parse() {
            Ok(Value::Whole(whole))
        } else {
            let what = "a whole number of 64 bits, or a decimal with at most nine places";
            Decimal::parse(text).map(Value::Decimal).ok_or_else(|| self.reader.expected(what, node))
        }
    }

    fn compass(&mut self, node: &'a Node) -> Checked<Direction> {
        if let Some(word) = node.text().filter(|word| RELATIVE.contains(word)) {
            let help = "here only compass names work: on the page, left is `west` and right is `east`";
            return Err(self.reader.error_with_help(
                self.reader.span(node),
                format!("`{word}` depends on the agent's heading"),
                help,
            ));
        }
        let choices: Vec<_> = Direction::all(8).map(|direction| (direction.name(), direction)).collect();
        self.reader.one_of(node, "a compass direction", &choices)
    }

    pub fn declare_defines(&mut self, entries: &[Entry<'a>]) {
        for entry in entries {
            self.declare(entry.name, entry.span, Meaning::Define(self.defines.len()));
            self.defines.push(Lazy::Waiting(entry.value));
        }
    }

    pub fn range(&mut self, low: &Syntax, high: &Syntax) -> Checked<(Expr, Expr)> {
        let (low, high) = (self.check_as(low, Type::Whole), self.check_as(high, Type::Whole)?);
        Ok((low?, high))
    }

    pub fn var(&mut self, &Entry { name, span, value }: &Entry<'a>) -> Checked<Var> {
        let (range, start) = match value.value {
            Yaml::Map(_) => {
                let keys = self.reader.keys(value, "a var", &["range", "start"]);
                let range = keys
                    .get("range")
                    .ok_or_else(|| self.reader.error(span, "this var needs a `range`, as in `0..9`"))?;
                (range, keys.get("start"))
            }
            _ => (value, None),
        };
        let start = start.map(|start| self.expression_of(start, Type::Whole)).transpose();
        let help = "a var is a range, as in `0..9`, or `{range: 0..9, start: 5}`";
        let ((low, high), start) = (self.fixed_range(range, help)?, start?);
        if let Some(start) = &start {
            self.refuse_state(start)?;
        }
        Ok(Var { name: name.to_owned(), span: low.span.to(high.span), low, high, start })
    }

    /// Checks a range that is evaluated once for each room. `help` is shown if the text is not a range.
    pub fn fixed_range(&mut self, node: &'a Node, help: &str) -> Checked<(Expr, Expr)> {
        let (low, high) = self.reader.parse(node, "a range such as `0..9`", |parser| {
            let low = parser.expression()?;
            parser.expect("..").map_err(|error| error.help(help))?;
            Ok((low, parser.expression()?))
        })?;
        let (low, high) = self.range(&low, &high)?;
        self.refuse_state(&low)?;
        self.refuse_state(&high)?;
        Ok((low, high))
    }

    fn refuse_state(&mut self, bound: &Expr) -> Checked<()> {
        if bound.uses.intersects(Uses::VARS | Uses::HEADING | Uses::CELL | Uses::VISITED | Uses::AGENT | Uses::REGION) {
            let help = "use numbers, params, `rows`, `cols` and `count`";
            return Err(self.reader.error_with_help(
                bound.span,
                "a range, and a var's start, cannot depend on the state",
                help,
            ));
        }
        Ok(())
    }

    pub fn discount(&mut self, node: &'a Node) -> Checked<Expr> {
        let discount = self.expression_of(node, Type::Decimal)?;
        if discount.uses.difference(Uses::PARAMS) != Uses::NOTHING {
            let message = "the `discount` cannot depend on the room or the state";
            return Err(self.reader.error_with_help(discount.span, message, "use numbers and params"));
        }
        match discount.as_constant().map(|constant| check_discount(constant.decimal())) {
            Some(Err(message)) => Err(self.reader.error(discount.span, message)),
            _ => Ok(discount),
        }
    }

    pub fn reports(&mut self, node: Option<&'a Node>) -> Vec<(String, Expr)> {
        let (mut reports, mut names) = (Vec::new(), rustc_hash::FxHashSet::default());
        for Entry { name, span, value } in self.reader.entries(node, "columns and their expressions") {
            if Column::is_reserved(name) || !names.insert(name.to_lowercase()) {
                self.reader.error_with_help(
                    span,
                    format!("{} is already a result column", quoted(name)),
                    "choose another name",
                );
            } else if !lex::is_name(name) {
                self.reader.error_with_help(
                    span,
                    format!("{} cannot name a column", quoted(name)),
                    "use letters, digits and `_`",
                );
            }
            if let Ok(expr) = self.expression(value) {
                reports.push((name.to_owned(), expr));
            }
        }
        reports
    }

    pub fn defaults(&mut self, node: &'a Node, headings: u8) -> Poses {
        let keys = self.reader.keys(node, "`defaults`", &["start", "goal", "heading"]);
        let mut places = |name| keys.get(name).and_then(|node| self.places(node).ok()).unwrap_or_default();
        let (starts, goals) = (places("start"), places("goal"));
        let heading = keys.get("heading").and_then(|node| {
            if node.text() == Some("any") {
                return Some(Heading::Any);
            }
            let direction = self.compass(node).ok()?;
            if !direction.is_among(headings) {
                self.reader.error_with_help(
                    self.reader.span(node),
                    "this is not one of the rule's 4 headings",
                    "add `headings: 8`",
                );
            }
            Some(Heading::Facing(direction))
        });
        Poses { starts, goals, heading, goal_heading: None }
    }

    fn places(&mut self, node: &'a Node) -> Checked<Vec<CellSpec>> {
        let mut text = String::new();
        for item in node.one_or_many() {
            let parts = all(item
                .one_or_many()
                .iter()
                .map(|part| self.reader.text(part, "a cell, such as `[0, 2]` or `top-left`")))?;
            text += &format!("{} ", parts.join(" "));
        }
        let mut found = Vec::new();
        places::read(text.trim(), Numbering::default(), &mut found)
            .map_err(|cause| self.reader.error(self.reader.span(node), cause))?;
        Ok(found)
    }

    pub fn directions(&mut self, node: Option<&'a Node>) -> Vec<(String, Direction)> {
        let mut directions: Vec<(String, Direction)> = Vec::new();
        for Entry { name, span, value } in
            self.reader.entries(node, "words or numbers and their directions, as in `{1: north}`")
        {
            let word = name.parse::<i64>().map_or_else(|_| name.to_lowercase(), |number| number.to_string());
            if word.is_empty() || word == "any" || word.bytes().any(room::spell::is_separator) {
                self.reader.error_with_help(
                    span,
                    "expected a whole number or a word",
                    "write `{1: north, 2: south}` or `{L: west}`",
                );
            }
            let Ok(direction) = self.compass(value) else { continue };
            if name.parse::<i64>().is_err() && directions.iter().any(|(known, _)| *known == word) {
                self.reader.error_with_help(
                    span,
                    format!("{} is written twice", quoted(name)),
                    "directions are read in any letter case",
                );
            }
            directions.push((word, direction));
        }
        directions
    }
}
