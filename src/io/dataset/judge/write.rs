//! Writes a room as judge text.
//!
//! Programs that read line by line need the line breaks where a problem's statement has them. A new line starts at the
//! size, at a start that follows the size, at a goal that follows a heading, at a list, and at each row, cell or plan.
//! Everything else continues the current line.

use crate::base::grid::{Cell, Direction};
use crate::base::value::Value;
use crate::language::board::Symbol;
use crate::language::room::{Heading, PLAIN_FLOOR, PLAIN_WALL, SymbolId};
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart};
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, WALL};
use crate::language::semantics::Problem;

/// Returns what judge text must convey about a cell: its classes, with the values that the rule reads. Floor, start and
/// goal are left out.
pub(crate) fn substance(problem: &Problem, symbol: SymbolId) -> Vec<(ClassId, Option<Value>)> {
    match symbol {
        PLAIN_FLOOR => Vec::new(),
        PLAIN_WALL => vec![(WALL, None)],
        _ => substance_of_text(problem, &problem.board.legend.symbols[symbol as usize].text),
    }
}

fn substance_of_text(Problem { rule, .. }: &Problem, text: &str) -> Vec<(ClassId, Option<Value>)> {
    let classes = rule.tiles.classes_of(text).into_iter().filter(|(class, _)| !matches!(*class, FLOOR | START | GOAL));
    classes.map(|(class, value)| (class, rule.tiles.classes[class].is_valued.then_some(value))).collect()
}

/// Returns the text of the head and that of the room. Anything that the layout has no place for is omitted, so the
/// caller should read the text back to check it.
pub(crate) fn write(judge: &JudgeLayout, problem: &Problem, plan: &str) -> [String; 2] {
    let writer = Writer { judge, problem, plan };
    [&judge.head, &judge.read].map(|parts| {
        let mut text = String::new();
        for (at, part) in parts.iter().enumerate() {
            if at > 0 {
                text += writer.gap(&parts[at - 1], part);
            }
            text += &writer.part(part);
        }
        text + if parts.is_empty() { "" } else { "\n" }
    })
}

struct Writer<'a> {
    judge: &'a JudgeLayout,
    problem: &'a Problem<'a>,
    plan: &'a str,
}

fn is_field(part: &JudgePart, wanted: &str) -> bool {
    matches!(part, JudgePart::Field(name, _) if name == wanted)
}

impl Writer<'_> {
    /// Returns the whitespace to write between two parts.
    fn gap(&self, before: &JudgePart, part: &JudgePart) -> &'static str {
        let has_own_lines = |part: &JudgePart| match part {
            JudgePart::Field(name, _) => matches!(self.param(name), Some(Value::List(_))),
            _ => !matches!(part, JudgePart::Rows | JudgePart::Cols | JudgePart::Size | JudgePart::Skip),
        };
        let is_size = matches!(before, JudgePart::Rows | JudgePart::Cols | JudgePart::Size);
        let begins_pose = is_size && is_field(part, "start") || is_field(before, "heading") && is_field(part, "goal");
        match before {
            JudgePart::Paragraph | JudgePart::Plan => "\n\n",
            _ if has_own_lines(before) || has_own_lines(part) || begins_pose => "\n",
            _ => " ",
        }
    }

    fn param(&self, name: &str) -> Option<&Value> {
        let Problem { rule, setting, .. } = self.problem;
        rule.params.iter().position(|param| param.name == name).map(|param| &setting.params[param])
    }

    fn part(&self, part: &JudgePart) -> String {
        let size = self.problem.board.size;
        match part {
            JudgePart::Cases => "1".to_owned(),
            JudgePart::Skip => "0".to_owned(),
            JudgePart::Rows | JudgePart::Size => size.rows.to_string(),
            JudgePart::Cols => size.cols.to_string(),
            JudgePart::Grid => self.rows(" "),
            JudgePart::Lines | JudgePart::Paragraph => self.rows(""),
            JudgePart::Plan => self.plan.to_owned(),
            JudgePart::Obstacles => self.cells(WALL),
            JudgePart::Cells(class) => self.cells(*class),
            JudgePart::Field(name, _) => {
                self.param(name).map_or_else(|| self.pose_field(name), |value| self.value(value))
            }
            JudgePart::Lists(names) => {
                let lists: Vec<_> = names.iter().filter_map(|name| Some(self.param(name)?.items())).collect();
                let item = |at| lists.iter().map(|list| self.value(&list[at])).collect::<Vec<_>>().join(" ");
                let items: Vec<_> = (0..lists.iter().map(|list| list.len()).min().unwrap_or(0)).map(item).collect();
                if lists.len() == 1 { format!("{}\n{}", items.len(), items.join(" ")) } else { counted_lines(items) }
            }
        }
    }

    fn cells(&self, class: ClassId) -> String {
        let board = self.problem.board;
        let is_member = |&cell: &Cell| match board.placed(class) {
            Some(cells) => cells.contains(&cell),
            None => substance(self.problem, board.symbol(cell)).iter().any(|(known, _)| *known == class),
        };
        counted_lines(board.size.cells().filter(is_member).map(|cell| cell.shown(self.judge.origin)).collect())
    }

    fn pose_field(&self, name: &str) -> String {
        let (board, origin) = (self.problem.board, self.judge.origin);
        let cells = if name.starts_with("start") { &board.start_cells } else { &board.goals };
        let cell = cells.first().copied().unwrap_or_default();
        match name {
            "heading" => self.direction(board.starts[0].heading.unwrap_or_default()),
            "goal_heading" => self.direction(board.goal_heading.unwrap_or_default()),
            "start_row" | "goal_row" => (cell.row + origin).to_string(),
            "start_col" | "goal_col" => (cell.col + origin).to_string(),
            _ => cell.shown(origin),
        }
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::List(items) => items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(" "),
            &Value::Offset(offset) => {
                Direction::of(offset).map_or_else(|| value.to_string(), |direction| self.direction(direction))
            }
            &Value::Condition(holds) => u8::from(holds).to_string(),
            _ => value.to_string(),
        }
    }

    fn direction(&self, direction: Direction) -> String {
        let own = self.problem.rule.directions.iter().find(|(_, known)| *known == direction);
        own.map_or(["N", "NE", "E", "SE", "S", "SW", "W", "NW"][direction.eighths()], |(word, _)| word).to_uppercase()
    }

    fn rows(&self, gap: &str) -> String {
        let (size, mut known) = (self.problem.board.size, rustc_hash::FxHashMap::default());
        let marked = [START, GOAL].map(|class| self.marked(class));
        let mut symbol = |cell: Cell| {
            let key = (self.problem.board.symbol(cell), marked.map(|cells| cells.binary_search(&cell).is_ok()));
            known.entry(key).or_insert_with(|| self.symbol(key.0, key.1, !gap.is_empty())).clone()
        };
        let cells: Vec<_> = size.cells().map(&mut symbol).collect();
        cells.chunks(size.cols).map(|row| row.join(gap)).collect::<Vec<_>>().join("\n")
    }

    /// Returns the starts or goals that the grid must mark. There are none if a field gives them or they are the rule's
    /// defaults.
    fn marked(&self, class: ClassId) -> &[Cell] {
        let Problem { rule, board, .. } = self.problem;
        let (name, defaults) =
            if class == START { ("start", &rule.defaults.starts) } else { ("goal", &rule.defaults.goals) };
        let cells = board.placed(class).unwrap_or_default();
        let is_read = ["", "_row", "_col"].iter().any(|half| self.reads(&format!("{name}{half}")));
        if is_read || defaults.iter().map(|place| place.within(board.size)).eq(cells.iter().copied()) {
            &[]
        } else {
            cells
        }
    }

    fn reads(&self, field: &str) -> bool {
        self.judge.fields().any(|read| read == field)
    }

    /// Chooses the symbol to write for a cell: its own if that is suitable, and otherwise an equivalent one. A token is
    /// a number where possible. `marks` says whether the symbol must mark a start, and a goal.
    fn symbol(&self, own: SymbolId, marks: [bool; 2], is_token: bool) -> String {
        let Problem { rule, board, .. } = self.problem;
        let (wanted, own) = (substance(self.problem, own), &board.legend.symbols[own as usize]);
        let heading = board.starts[0].heading.filter(|_| marks[0] && !self.reads("heading"));
        let fits = |symbol: &&Symbol| {
            let has_right_heading = heading.is_none_or(|heading| match symbol.heading {
                Some(shown) => shown == heading,
                None => rule.defaults.heading == Some(Heading::Facing(heading)),
            });
            let is_blank = symbol.text.contains(char::is_whitespace) && !self.judge.has(&JudgePart::Paragraph);
            let is_alike = rule.tiles.knows(&symbol.text) && substance_of_text(self.problem, &symbol.text) == wanted;
            is_alike && !is_blank && has_right_heading && [symbol.marks_start, symbol.marks_goal] == marks
        };
        let ascii = |bytes: &'static [u8]| bytes.iter().map(|&byte| &board.legend.symbols[usize::from(byte)]);
        let (digits, usual) = (ascii(b"0123456789"), ascii(b".#SG"));
        // A cell whose mark is not written should become a digit if the room is drawn in digits.
        let is_numeric = is_token
            || board.size.cells().any(|cell| u8::try_from(board.symbol(cell)).is_ok_and(|byte| byte.is_ascii_digit()));
        let own_first = Some(own).filter(|own| !is_token || own.text.parse::<i64>().is_ok());
        let mut candidates = own_first
            .into_iter()
            .chain(digits.filter(|_| is_numeric))
            .chain([own])
            .chain(usual)
            .chain(&board.legend.symbols[33..127]);
        candidates.find(fits).unwrap_or(own).text.clone()
    }
}

fn counted_lines(lines: Vec<String>) -> String {
    [lines.len().to_string()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}
