//! Reads the `judge` key, which describes an online judge's text format. `templates.rs` reads the output templates.

use super::checked::CheckedRule;
use super::diagnostic::Span;
use super::judge_layout::{JudgeLayout, JudgePart};
use super::lex::locate;
use super::reader::{Checked, Reader};
use super::templates::Templates;
use crate::base::text::{quoted, suggestion};
use crate::base::value::Value;
use crate::base::yaml::Node;
use crate::language::room::CellSpec;

pub(super) fn read_judge<'a>(reader: &mut Reader<'a>, node: &'a Node, rule: &CheckedRule) -> Checked<JudgeLayout> {
    let keys = reader.keys(node, "`judge`", &["read", "head", "origin", "print", "between"]);
    let (Some(read), Some(print)) = (keys.get("read"), keys.get("print")) else {
        return Err(reader.error(reader.span(node), "`judge` needs `read` and `print`"));
    };
    let origin = keys.get("origin").map_or(Ok(0), |node| reader.one_of(node, "an origin", &[("0", 0), ("1", 1)]));
    let between = keys.get("between").map(|node| reader.text(node, "a quoted line, such as \"\"")).transpose();
    let mut parts = PartChecker { reader, rule, all: Vec::new() };
    let in_head = keys.get("head").map_or(Ok(0), |head| parts.add(head, true));
    let halves = parts.add(read, false).and_then(|_| parts.finish(read));
    let mut head = parts.all;
    let templates = Templates::new(rule, head.contains(&JudgePart::Plan));
    let printed = templates.read(reader, print);
    let read = head.split_off(in_head?);
    let layout = JudgeLayout {
        head,
        read,
        halves: halves?,
        origin: origin?,
        between: between?.map(str::to_owned),
        names: templates.meanings(),
        templates: printed?,
    };
    reader.warnings.extend(templates.empty_placeholder_warnings(&layout, reader.span(print)));
    Ok(layout)
}

/// A checker for the parts of `head` and then of `read`, which collects them in order.
struct PartChecker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    rule: &'r CheckedRule,
    all: Vec<JudgePart>,
}

impl<'a> PartChecker<'_, 'a> {
    /// Checks and appends the parts that `node` lists. Returns the total number of parts so far.
    fn add(&mut self, node: &'a Node, is_head: bool) -> Checked<usize> {
        for item in node.one_or_many() {
            let (mut at, mut depth) = (item.at, 0);
            let text = self.reader.text(item, "the parts of a room, as in `rows cols grid`")?;
            let is_gap = |next: char| {
                depth += i32::from(next == '(') - i32::from(next == ')');
                next.is_whitespace() && depth <= 0
            };
            for word in text.split(is_gap).filter(|word| !word.is_empty()) {
                let span = locate(self.reader.source, at, word);
                at = span.end;
                let part = self.part(word, span)?;
                if let Some(problem) = self.misplaced(&part, is_head) {
                    return Err(self.reader.error(span, format!("{} {problem}", quoted(word))));
                }
                self.all.push(part);
            }
        }
        Ok(self.all.len())
    }

    fn part(&mut self, word: &str, span: Span) -> Checked<JudgePart> {
        let rule = self.rule;
        if let Some(name) = word.strip_prefix("cells(").and_then(|rest| rest.strip_suffix(')')) {
            let classes = rule.tiles.classes.iter().enumerate().filter(|(_, class)| !class.symbols.is_empty());
            if let Some((id, _)) = classes.clone().find(|(_, class)| class.name == name.trim()) {
                return Ok(JudgePart::Cells(id));
            }
            let help = suggestion(name, classes.map(|(_, class)| class.name.as_str()));
            return Err(self.reader.error_with_help(
                span,
                format!("{} is not a tile class with a symbol", quoted(name)),
                help,
            ));
        }
        if let Some(names) = word.strip_suffix("[]") {
            let names: Vec<_> = names
                .split(|next: char| next.is_whitespace() || "(),".contains(next))
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect();
            let is_list =
                |name: &String| rule.params.iter().any(|param| param.name == *name && param.of_type.item().is_some());
            if names.is_empty() || !names.iter().all(is_list) {
                return Err(self.reader.error(span, "`[]` follows a param that is a list, or several in parentheses"));
            }
            return Ok(JudgePart::Lists(names));
        }
        let tokens = |default: &Value| if let Value::List(items) = default { items.len() } else { 1 };
        let field = |name: &'static str, tokens| (name, JudgePart::Field(name.to_owned(), tokens));
        let mut known: Vec<_> = rule
            .params
            .iter()
            .map(|param| (&*param.name, JudgePart::Field(param.name.clone(), tokens(&param.default))))
            .collect();
        known.extend([
            ("rows", JudgePart::Rows),
            ("cols", JudgePart::Cols),
            ("size", JudgePart::Size),
            ("grid", JudgePart::Grid),
            ("lines", JudgePart::Lines),
            ("obstacles", JudgePart::Obstacles),
            ("_", JudgePart::Skip),
            ("cases", JudgePart::Cases),
            ("paragraph", JudgePart::Paragraph),
            ("plan", JudgePart::Plan),
            field("start", 2),
            field("goal", 2),
        ]);
        known.extend(
            ["heading", "goal_heading", "start_row", "start_col", "goal_row", "goal_col"].map(|name| field(name, 1)),
        );
        known.iter().find(|(name, _)| *name == word).map(|(_, part)| part.clone()).ok_or_else(|| {
            let help = suggestion(word, known.iter().map(|(name, _)| *name));
            self.reader.error_with_help(span, format!("judge text has no part {}", quoted(word)), help)
        })
    }

    fn is_sized(&self) -> bool {
        self.all.contains(&JudgePart::Size)
            || self.all.contains(&JudgePart::Rows) && self.all.contains(&JudgePart::Cols)
    }

    fn reads_field(&self, name: &str) -> bool {
        self.all.iter().flat_map(JudgePart::fields).any(|field| field == name)
    }

    /// Returns the reason why `part` cannot follow the parts so far, if there is one.
    fn misplaced(&self, part: &JudgePart, is_head: bool) -> Option<&'static str> {
        let has_rows = self.all.contains(&JudgePart::Rows) || self.all.contains(&JudgePart::Size);
        let is_drawn = |part: &JudgePart| matches!(part, JudgePart::Grid | JudgePart::Lines | JudgePart::Paragraph);
        let gives_cells = |part: &JudgePart| is_drawn(part) || matches!(part, JudgePart::Cells(_));
        let clashes = |other: &JudgePart| is_drawn(part) && gives_cells(other) || gives_cells(part) && is_drawn(other);
        Some(match part {
            JudgePart::Cases if !is_head => "belongs under `head`",
            JudgePart::Grid | JudgePart::Cells(_) if !self.is_sized() => "needs the room's size to be read first",
            JudgePart::Lines if !has_rows => "needs the room's size to be read first",
            JudgePart::Skip | JudgePart::Cells(_) if !self.all.iter().any(clashes) => return None,
            _ if self.all.contains(part) || part.fields().iter().any(|name| self.reads_field(name)) => "is read twice",
            _ if self.all.iter().any(clashes) => "gives the room's cells a second time",
            _ => return None,
        })
    }

    /// Checks the parts as a whole. Where only the row or only the column of the start or goal is read, it returns the
    /// name of the other coordinate, with the default place that supplies it.
    fn finish(&mut self, read: &Node) -> Checked<Vec<(&'static str, CellSpec)>> {
        let span = self.reader.span(read);
        if !self.is_sized() && !self.all.contains(&JudgePart::Lines) && !self.all.contains(&JudgePart::Paragraph) {
            return Err(self.reader.error(span, "`read` needs `rows` and `cols`, or `size`, or `paragraph`"));
        }
        if read.one_or_many().iter().all(|item| item.text().is_none_or(|text| text.trim().is_empty())) {
            return Err(self.reader.error(span, "`read` needs at least one part"));
        }
        let (mut halves, defaults) = (Vec::new(), &self.rule.defaults);
        for (name, [row, col], places) in [
            ("start", ["start_row", "start_col"], &defaults.starts),
            ("goal", ["goal_row", "goal_col"], &defaults.goals),
        ] {
            match (self.reads_field(row), self.reads_field(col), &places[..]) {
                (true, true, _) | (false, false, _) => {}
                (has_row, _, &[place]) => halves.push((if has_row { col } else { row }, place)),
                _ => {
                    return Err(self.reader.error(
                        span,
                        format!("only half of the {name} is read, so `defaults` must give one `{name}`"),
                    ));
                }
            }
        }
        Ok(halves)
    }
}
