//! Runs steps with the room unknown.
//!
//! The agent stands at (0, 0). Whenever the interpreter asks about a cell and the answer is open, the world guesses
//! and notes what the guess assumes. The steps are then run again and again, until every *line* of guesses has been
//! tried.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::table::NoTable;
use crate::base::grid::{Bits, Cell, Direction, Offset};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::board::{Kind, Palette};
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::{ClassId, GOAL, START, VISITED};
use crate::language::semantics::Agent;
use crate::language::semantics::Setting;
use crate::language::semantics::interpret::Interpreter;
use crate::language::semantics::world::{Halt, WholeRoom, World};

/// How far from its start a move may look or go.
const MAX_RADIUS: u64 = 256;
const MAX_LINES: usize = 8192;
const NEEDS_POSITION: Halt = Halt::Unknown("it uses `row`, `col`, a `count`, a scan, a distance or `each`");

/// One line of guesses.
pub(super) struct Line<T> {
    pub assumed: Assumed,
    /// `None` for a fault.
    pub result: Option<T>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Assumed {
    /// The kinds that each of these cells may be.
    pub cells: Vec<(Cell, Bits)>,
    /// About classes that symbols do not decide: starts, goals and layers.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fact {
    pub class: ClassId,
    pub cell: Cell,
    pub member: bool,
}

/// Something that the interpreter asks of a cell, and that its kind answers.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Member(ClassId),
    Value(ClassId),
    /// For an agent with this heading and these vars.
    Blocked(Direction, Vec<i64>),
}

pub(super) struct Explorer<'a> {
    rule: &'a CheckedRule,
    setting: &'a Setting,
    palette: &'a Palette,
    pub everything: Bits,
    pub inside: Bits,
    /// For each question, the kinds divided by their answer.
    partitions: FxHashMap<Question, Rc<[Bits]>>,
    /// Each guess of this line: the option taken, and how many there were.
    script: Vec<(usize, usize)>,
    guessed: usize,
    work: u64,
    most_work: u64,
    assumed: Assumed,
    pub writes: Vec<Fact>,
}

impl<'a> Explorer<'a> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, palette: &'a Palette, most_work: u64) -> Self {
        Self {
            rule,
            setting,
            palette,
            everything: Bits::from_fn(palette.kind_count(), |_| true),
            inside: palette.inside(),
            partitions: FxHashMap::default(),
            script: Vec::new(),
            guessed: 0,
            work: 0,
            most_work,
            assumed: Assumed::default(),
            writes: Vec::new(),
        }
    }

    /// The results of `run` on every line of guesses, where it gives one. Lines with one result are merged.
    pub fn explore<T: PartialEq>(
        &mut self,
        agent: &Agent,
        mut run: impl FnMut(&mut Interpreter<&mut Self>) -> Result<Option<T>, Halt>,
    ) -> Result<Vec<Line<T>>, NoTable> {
        let mut lines = Vec::new();
        self.script.clear();
        loop {
            self.guessed = 0;
            self.work += 4 + lines.len() as u64 / 64;
            self.assumed = Assumed { cells: vec![(Cell::default(), self.inside.clone())], facts: Vec::new() };
            self.writes.clear();
            let ran = run(&mut Interpreter::new(self.rule, self.setting, self, agent.clone()));
            let assumed = std::mem::take(&mut self.assumed);
            match ran {
                Ok(None) | Err(Halt::Fails(..)) => {}
                Ok(result) => merge(&mut lines, Line { assumed, result }),
                Err(Halt::Fault(..)) => merge(&mut lines, Line { assumed, result: None }),
                Err(Halt::Unknown(what)) => return Err(NoTable::Impossible(what)),
                Err(Halt::Limit(_)) => return Err(NoTable::TooLarge),
            }
            if lines.len() > MAX_LINES || self.work > self.most_work {
                return Err(NoTable::TooLarge);
            }
            // On to the next line: the last guess that has an option left takes it.
            while self.script.pop_if(|(taken, options)| *taken + 1 == *options).is_some() {}
            match self.script.last_mut() {
                Some((taken, _)) => *taken += 1,
                None => return Ok(lines),
            }
        }
    }

    pub fn has_guessed(&self) -> bool {
        self.guessed > 0
    }

    fn guess(&mut self, options: usize) -> usize {
        if options == 1 {
            return 0;
        }
        if self.guessed == self.script.len() {
            self.script.push((0, options));
        }
        self.guessed += 1;
        self.script[self.guessed - 1].0
    }

    /// Guesses which of `parts` the cell's kind is in, among those still possible.
    fn narrow(&mut self, cell: Cell, parts: &[Bits]) -> usize {
        let cells = &mut self.assumed.cells;
        let at = cells.iter().position(|(known, _)| *known == cell).unwrap_or_else(|| {
            cells.push((cell, self.everything.clone()));
            cells.len() - 1
        });
        let possible: Vec<_> = (0..parts.len()).filter(|&part| parts[part].intersects(&cells[at].1)).collect();
        let part = possible[self.guess(possible.len())];
        self.assumed.cells[at].1 = self.assumed.cells[at].1.intersection(&parts[part]);
        self.work += 1 + parts.len() as u64 / 16;
        part
    }

    /// Guesses the cell's answer to a question.
    fn ask(&mut self, cell: Cell, question: Question) -> Option<Value> {
        if !self.partitions.contains_key(&question) {
            let parts = self.partition(&question);
            self.partitions.insert(question.clone(), parts);
        }
        let parts = self.partitions[&question].clone();
        let any_kind = parts[self.narrow(cell, &parts)].iter().next().unwrap_or_default();
        self.answer(any_kind as Kind, &question)
    }

    fn partition(&mut self, question: &Question) -> Rc<[Bits]> {
        if let Question::Blocked(..) = question {
            self.work += (self.palette.kind_count() * (1 + self.rule.blocked.size / 16)) as u64;
        }
        let mut parts = Vec::new();
        let mut part_of_answer = FxHashMap::default();
        for kind in self.inside.iter() {
            let part = *part_of_answer.entry(self.answer(kind as Kind, question)).or_insert(parts.len());
            if part == parts.len() {
                parts.push(Bits::empty(self.palette.kind_count()));
            }
            parts[part].set(kind, true);
        }
        parts.into()
    }

    /// `None` where the kind has no value, or does not settle `blocked`.
    fn answer(&self, kind: Kind, question: &Question) -> Option<Value> {
        match question {
            Question::Member(class) => Some(Value::Condition(self.palette.has(kind, *class))),
            Question::Value(class) => self.palette.value(kind, *class).cloned(),
            Question::Blocked(heading, vars) => {
                let world = OneCell { rule: self.rule, palette: self.palette, kind };
                let agent = Agent { cell: Cell::default(), heading: *heading, vars: vars.clone() };
                let blocked = Interpreter::new(self.rule, self.setting, world, agent).is_blocked(Cell::default());
                blocked.ok().map(Value::Condition)
            }
        }
    }
}

fn depends_on_symbol(rule: &CheckedRule, class: ClassId) -> bool {
    !matches!(class, START | GOAL | VISITED) && rule.layer(class).is_none()
}

impl World for &mut Explorer<'_> {
    fn whole(&mut self) -> Result<&mut dyn WholeRoom, Halt> {
        Err(NEEDS_POSITION)
    }

    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        let cell = from.plus(by);
        if cell.row.unsigned_abs().max(cell.col.unsigned_abs()) > MAX_RADIUS {
            return Err(Halt::Unknown("an action reaches farther than 256 cells"));
        }
        let parts = [self.inside.clone(), self.everything.difference(&self.inside)];
        Ok((self.narrow(cell, &parts) == 0).then_some(cell))
    }

    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt> {
        if depends_on_symbol(self.rule, class) {
            return Ok(self.ask(cell, Question::Member(class)).is_some_and(|member| member.holds()));
        }
        let mut known = self.writes.iter().rev().chain(&self.assumed.facts);
        Ok(match known.find(|fact| fact.class == class && fact.cell == cell) {
            Some(fact) => fact.member,
            None if class == VISITED && cell == Cell::default() => true,
            None => {
                let member = self.guess(2) == 1;
                self.assumed.facts.push(Fact { class, cell, member });
                member
            }
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        Ok(self.ask(cell, Question::Value(class)))
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        self.writes.push(Fact { class, cell, member });
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.work = self.work.saturating_add(work.saturating_mul(1 + self.rule.terms as u64 / 64));
        if self.work > self.most_work { Err(Halt::Limit(Limit::Work)) } else { Ok(()) }
    }

    /// Without this, each way of being free would be a line of its own, and a long move would multiply them.
    fn known_blocked(&mut self, cell: Cell, agent: &Agent) -> Option<bool> {
        if self.rule.blocked.uses.intersects(Uses::AGENT) {
            return None;
        }
        let question = match self.rule.blocked.uses.intersects(Uses::VARS | Uses::HEADING) {
            true => Question::Blocked(agent.heading, agent.vars.clone()),
            false => Question::Blocked(Direction::NORTH, Vec::new()),
        };
        self.ask(cell, question).map(|blocked| blocked.holds())
    }
}

/// A world in which only the kind of the cell asked about is known.
struct OneCell<'a> {
    rule: &'a CheckedRule,
    palette: &'a Palette,
    kind: Kind,
}

impl World for OneCell<'_> {
    fn whole(&mut self) -> Result<&mut dyn WholeRoom, Halt> {
        Err(NEEDS_POSITION)
    }

    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        if by == Offset::HERE { Ok(Some(from)) } else { Err(NEEDS_POSITION) }
    }

    fn has(&mut self, class: ClassId, _: Cell) -> Result<bool, Halt> {
        if depends_on_symbol(self.rule, class) { Ok(self.palette.has(self.kind, class)) } else { Err(NEEDS_POSITION) }
    }

    fn value(&mut self, class: ClassId, _: Cell) -> Result<Option<Value>, Halt> {
        Ok(self.palette.value(self.kind, class).cloned())
    }

    /// It is asked only for the value of `blocked`, which changes nothing.
    fn put(&mut self, _: ClassId, _: Cell, _: bool) {
        unreachable!("an expression has no steps")
    }

    fn known_blocked(&mut self, _: Cell, _: &Agent) -> Option<bool> {
        None
    }

    fn spend(&mut self, _: u64) -> Result<(), Halt> {
        Err(NEEDS_POSITION)
    }
}

/// Adds a line, joining it with any that has the same result and differs in one assumption.
fn merge<T: PartialEq>(lines: &mut Vec<Line<T>>, mut line: Line<T>) {
    let partner = |lines: &[Line<T>], line: &Line<T>| {
        let mut alike = lines.iter().enumerate().rev().filter(|(_, other)| other.result == line.result);
        alike.find_map(|(at, other)| Some((at, line.assumed.joined(&other.assumed)?)))
    };
    while let Some((at, joined)) = partner(lines, &line) {
        lines.remove(at);
        line.assumed = joined;
    }
    lines.push(line);
}

impl Assumed {
    /// What holds exactly when one of the two does, if that can be said as an assumption.
    fn joined(&self, other: &Self) -> Option<Self> {
        let mut joined = self.clone();
        if self.cells == other.cells {
            let at = only_difference(&self.facts, &other.facts)?;
            let fact = joined.facts.remove(at);
            return (other.facts[at] == Fact { member: !fact.member, ..fact }).then_some(joined);
        }
        let at = only_difference(&self.cells, &other.cells)?;
        joined.cells[at].1 = self.cells[at].1.union(&other.cells[at].1);
        (self.facts == other.facts && self.cells[at].0 == other.cells[at].0).then_some(joined)
    }
}

fn only_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    let mut differences = (0..a.len().min(b.len())).filter(|&at| a[at] != b[at]);
    differences.next().filter(|_| a.len() == b.len() && differences.next().is_none())
}
