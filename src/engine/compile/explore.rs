//! Symbolic execution of a rule's steps in an unknown room.
//! The agent stands at (0, 0). Whenever the interpreter asks about a cell and the answer is not yet determined, the
//! world guesses, and records what the guess assumes. The steps are run again for each possible sequence of guesses, in
//! depth-first order. One such sequence is called a *line*.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::table::{Fact, NoTable};
use crate::base::grid::{Bits, Cell, Direction, Offset};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::language::board::{Palette, TileKind};
use crate::language::rule::CheckedRule;
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::{ClassId, GOAL, START, VISITED};
use crate::language::semantics::interpret::Interpreter;
use crate::language::semantics::world::{Halt, WholeRoom, World};
use crate::language::semantics::{Agent, Setting};

/// How far from its start a move may look or go.
const MAX_RADIUS: u64 = 256;
const MAX_LINES: usize = 8192;
const NEEDS_POSITION: Halt = Halt::Unknown("it uses `row`, `col`, a `count`, a scan, a distance or `each`");

/// One execution path: what its guesses assumed, and its result.
pub(super) struct GuessLine<T> {
    pub assumed: PathCondition,
    /// The result, or `None` if the line ends in a fault.
    pub result: Option<T>,
}

/// The path condition of a line: everything that its guesses assume about the room.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct PathCondition {
    /// The kinds that each of these cells may be.
    pub cells: Vec<(Cell, Bits)>,
    /// The assumptions about classes that a cell's symbol does not decide: starts, goals and layers.
    pub facts: Vec<Fact>,
}

/// A question about a cell whose answer depends on the cell's kind.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Member(ClassId),
    Value(ClassId),
    /// Whether the cell is blocked for an agent with this heading and these vars.
    Blocked(Direction, Vec<i64>),
}

/// A world that guesses its cells, and enumerates all the ways of guessing.
pub(super) struct Explorer<'a> {
    rule: &'a CheckedRule,
    setting: &'a Setting,
    palette: &'a Palette,
    /// The set of all kinds, including the one for cells outside the room.
    pub everything: Bits,
    /// The kinds that a cell inside the room can have.
    pub inside: Bits,
    /// A cache that holds, for each question, the kinds grouped by their answer.
    partitions: FxHashMap<Question, Rc<[Bits]>>,
    /// The guesses of the current line, each as the option taken and the number of options.
    script: Vec<(usize, usize)>,
    /// How many guesses of `script` the current run has used.
    guessed: usize,
    work: u64,
    max_work: u64,
    assumed: PathCondition,
    pub writes: Vec<Fact>,
}

impl<'a> Explorer<'a> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, palette: &'a Palette, max_work: u64) -> Self {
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
            max_work,
            assumed: PathCondition::default(),
            writes: Vec::new(),
        }
    }

    /// Calls `run` once for each line of guesses, and returns the lines that give a result or a fault. Lines with equal
    /// results are merged where possible.
    pub fn explore<T: PartialEq>(
        &mut self,
        agent: &Agent,
        mut run: impl FnMut(&mut Interpreter<&mut Self>) -> Result<Option<T>, Halt>,
    ) -> Result<Vec<GuessLine<T>>, NoTable> {
        let mut lines = Vec::new();
        self.script.clear();
        loop {
            self.guessed = 0;
            self.work += 4 + lines.len() as u64 / 64;
            self.assumed = PathCondition { cells: vec![(Cell::default(), self.inside.clone())], facts: Vec::new() };
            self.writes.clear();
            let ran = run(&mut Interpreter::new(self.rule, self.setting, self, agent.clone()));
            let assumed = std::mem::take(&mut self.assumed);
            match ran {
                Ok(None) | Err(Halt::Fails(..)) => {}
                Ok(result) => merge(&mut lines, GuessLine { assumed, result }),
                Err(Halt::Fault(..)) => merge(&mut lines, GuessLine { assumed, result: None }),
                Err(Halt::Unknown(what)) => return Err(NoTable::Impossible(what)),
                Err(Halt::Limit(_)) => return Err(NoTable::TooLarge),
            }
            if lines.len() > MAX_LINES || self.work > self.max_work {
                return Err(NoTable::TooLarge);
            }
            // Backtrack to the last guess that has an untried option, and take that option.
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

    /// Returns the option to take at the next guess: the scripted one when replaying, and otherwise the first.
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
        self.answer(any_kind as TileKind, &question)
    }

    fn partition(&mut self, question: &Question) -> Rc<[Bits]> {
        if let Question::Blocked(..) = question {
            self.work += (self.palette.kind_count() * (1 + self.rule.blocked.size / 16)) as u64;
        }
        let mut parts = Vec::new();
        let mut part_of_answer = FxHashMap::default();
        for kind in self.inside.iter() {
            let part = *part_of_answer.entry(self.answer(kind as TileKind, question)).or_insert(parts.len());
            if part == parts.len() {
                parts.push(Bits::empty(self.palette.kind_count()));
            }
            parts[part].set(kind, true);
        }
        parts.into()
    }

    /// Returns the answer for one kind, or `None` if the kind has no value or does not by itself decide `blocked`.
    fn answer(&self, kind: TileKind, question: &Question) -> Option<Value> {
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

/// Returns a cell's offset from where the agent began.
pub(super) fn from_agent(cell: Cell) -> Offset {
    Cell::default().offset_to(cell)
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
        let at = from_agent(cell);
        let mut known = self.writes.iter().rev().chain(&self.assumed.facts);
        Ok(match known.find(|fact| fact.class == class && fact.at == at) {
            Some(fact) => fact.member,
            None if class == VISITED && at == Offset::HERE => true,
            None => {
                let member = self.guess(2) == 1;
                self.assumed.facts.push(Fact { class, at, member });
                member
            }
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        Ok(self.ask(cell, Question::Value(class)))
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        self.writes.push(Fact { class, at: from_agent(cell), member });
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.work = self.work.saturating_add(work.saturating_mul(1 + self.rule.terms as u64 / 64));
        if self.work > self.max_work { Err(Halt::Limit(Limit::Work)) } else { Ok(()) }
    }

    /// Decides `blocked` with a single guess. Otherwise each way for a cell to be free would be a line of its own, and
    /// a long move would multiply them.
    fn known_blocked(&mut self, cell: Cell, agent: &Agent) -> Option<bool> {
        if self.rule.blocked.uses.intersects(Uses::AGENT) {
            return None;
        }
        let question = if self.rule.blocked.uses.intersects(Uses::VARS | Uses::HEADING) {
            Question::Blocked(agent.heading, agent.vars.clone())
        } else {
            Question::Blocked(Direction::NORTH, Vec::new())
        };
        self.ask(cell, question).map(|blocked| blocked.holds())
    }
}

/// A world in which only the kind of the cell asked about is known.
struct OneCell<'a> {
    rule: &'a CheckedRule,
    palette: &'a Palette,
    kind: TileKind,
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

    /// Panics, since this world only evaluates the expression `blocked`, which writes nothing.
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
fn merge<T: PartialEq>(lines: &mut Vec<GuessLine<T>>, mut line: GuessLine<T>) {
    let partner = |lines: &[GuessLine<T>], line: &GuessLine<T>| {
        let mut alike = lines.iter().enumerate().rev().filter(|(_, other)| other.result == line.result);
        alike.find_map(|(at, other)| Some((at, line.assumed.joined(&other.assumed)?)))
    };
    while let Some((at, joined)) = partner(lines, &line) {
        lines.remove(at);
        line.assumed = joined;
    }
    lines.push(line);
}

impl PathCondition {
    /// Returns the disjunction of two path conditions, if they differ in only one assumption and so it can be
    /// expressed.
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

/// Returns the index at which two slices of equal length differ, if there is exactly one.
fn only_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    let mut differences = (0..a.len().min(b.len())).filter(|&at| a[at] != b[at]);
    differences.next().filter(|_| a.len() == b.len() && differences.next().is_none())
}
