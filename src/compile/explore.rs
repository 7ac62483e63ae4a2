//! Runs steps with the room unknown.
//!
//! The agent stands at (0, 0). Whenever the interpreter asks about a cell and the answer is open, the world guesses
//! and notes what the guess assumes. The steps are then run again and again, until every line of guesses has been tried.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Setting;
use super::interpret::{Agent, Halt, Interpreter, World};
use super::palette::{Kind, Palette};
use crate::grid::{Bits, Cell, Direction, Offset, Size};
use crate::rule::CheckedRule;
use crate::rule::expr::Uses;
use crate::rule::tiles::{ClassId, GOAL, START, VISITED};
use crate::value::Value;

/// How far from its start a move may look or go.
const MAX_REACH: u64 = 256;
const MAX_LINES: usize = 8192;
pub(crate) const TOO_LARGE: &str = "its table would be too large";

/// What one line of guesses assumed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Assumed {
    /// The kinds that each of these cells may be.
    pub cells: Vec<(Cell, Bits)>,
    /// Classes that symbols do not decide: starts, goals and layers.
    pub facts: Vec<(ClassId, Cell, bool)>,
}

pub(super) struct Explorer<'a> {
    rule: &'a CheckedRule,
    setting: &'a Setting,
    palette: &'a Palette<'a>,
    pub everything: Bits,
    pub inside: Bits,
    /// Ways to divide the kinds, each made once.
    by_member: FxHashMap<ClassId, Rc<[Bits]>>,
    by_value: FxHashMap<ClassId, Rc<[Bits]>>,
    by_blocked: FxHashMap<(Direction, Vec<i64>), Rc<[Bits]>>,
    /// Each guess of this line: the option taken, and how many there were.
    script: Vec<(usize, usize)>,
    guessed: usize,
    work: u64,
    most_work: u64,
    assumed: Assumed,
    pub writes: Vec<(ClassId, Cell, bool)>,
}

impl<'a> Explorer<'a> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, palette: &'a Palette<'a>, most_work: u64) -> Self {
        Self {
            rule,
            setting,
            palette,
            everything: Bits::from_fn(palette.kind_count(), |_| true),
            inside: palette.inside(),
            by_member: FxHashMap::default(),
            by_value: FxHashMap::default(),
            by_blocked: FxHashMap::default(),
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
    ) -> Result<Vec<(Assumed, Option<T>)>, &'static str> {
        let mut lines = Vec::new();
        self.script.clear();
        loop {
            (self.guessed, self.work) = (0, self.work + 4 + lines.len() as u64 / 64);
            self.assumed = Assumed { cells: vec![(Cell::default(), self.inside.clone())], facts: Vec::new() };
            self.writes.clear();
            match run(&mut Interpreter::new(self.rule, self.setting, self, agent.clone())) {
                Ok(None) | Err(Halt::Fails(..)) => {}
                Ok(result) => merge(&mut lines, std::mem::take(&mut self.assumed), result),
                Err(Halt::Fault(..)) => merge(&mut lines, std::mem::take(&mut self.assumed), None),
                Err(Halt::Unknown(what)) => return Err(what),
                Err(Halt::Limit(_)) => return Err(TOO_LARGE),
            }
            if lines.len() > MAX_LINES || self.work > self.most_work {
                return Err(TOO_LARGE);
            }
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

    fn partition<K: std::hash::Hash + Eq>(&self, key: impl Fn(Kind) -> K) -> Rc<[Bits]> {
        let (mut parts, mut numbers) = (Vec::new(), FxHashMap::default());
        for kind in self.inside.iter() {
            let part = *numbers.entry(key(kind as Kind)).or_insert(parts.len());
            if part == parts.len() {
                parts.push(Bits::empty(self.palette.kind_count()));
            }
            parts[part].set(kind, true);
        }
        parts.into()
    }

    /// A kind that stands for the part of the partition that the cell is guessed to be in.
    fn witness(&mut self, cell: Cell, parts: &[Bits]) -> Kind {
        parts[self.narrow(cell, parts)].iter().next().unwrap_or_default() as Kind
    }

    fn blocked_by_kind(&self, kind: Kind, agent: &Agent) -> Option<bool> {
        let world = OneCell { rule: self.rule, palette: self.palette, kind };
        Interpreter::new(self.rule, self.setting, world, agent.clone()).is_blocked(agent.cell).ok()
    }
}

fn depends_on_symbol(rule: &CheckedRule, class: ClassId) -> bool {
    !matches!(class, START | GOAL | VISITED) && rule.layer(class).is_none()
}

const NEEDS_POSITION: Halt = Halt::Unknown("it uses `row`, `col`, `count` or `find`");

impl World for &mut Explorer<'_> {
    fn size(&self) -> Result<Size, Halt> {
        Err(NEEDS_POSITION)
    }

    fn reach(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        let cell = from.plus(by);
        if cell.row.unsigned_abs().max(cell.col.unsigned_abs()) > MAX_REACH {
            return Err(Halt::Unknown("an action reaches farther than 256 cells"));
        }
        let parts = [self.inside.clone(), self.everything.difference(&self.inside)];
        Ok((self.narrow(cell, &parts) == 0).then_some(cell))
    }

    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt> {
        if depends_on_symbol(self.rule, class) {
            let parts = self
                .by_member
                .get(&class)
                .cloned()
                .unwrap_or_else(|| self.partition(|kind| self.palette.has(kind, class)));
            self.by_member.insert(class, parts.clone());
            return Ok(self.palette.has(self.witness(cell, &parts), class));
        }
        let known = self.writes.iter().rev().chain(&self.assumed.facts).find(|fact| (fact.0, fact.1) == (class, cell));
        Ok(match known {
            Some(&(_, _, member)) => member,
            None if class == VISITED && cell == Cell::default() => true,
            None => {
                let member = self.guess(2) == 1;
                self.assumed.facts.push((class, cell, member));
                member
            }
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        let parts = self
            .by_value
            .get(&class)
            .cloned()
            .unwrap_or_else(|| self.partition(|kind| self.palette.value(kind, class)));
        self.by_value.insert(class, parts.clone());
        Ok(self.palette.value(self.witness(cell, &parts), class).cloned())
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        self.writes.push((class, cell, member));
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.work = self.work.saturating_add(work.saturating_mul(1 + self.rule.terms as u64 / 64));
        if self.work > self.most_work { Err(Halt::Unknown(TOO_LARGE)) } else { Ok(()) }
    }

    /// Without this, each way of being free would be a line of its own, and a long move would multiply them.
    fn known_blocked(&mut self, cell: Cell, agent: &Agent) -> Option<bool> {
        let reads_state = self.rule.blocked.uses.contains(Uses::VARS | Uses::HEADING);
        let key = if reads_state { (agent.heading, agent.vars.clone()) } else { Default::default() };
        let parts = self.by_blocked.get(&key).cloned().unwrap_or_else(|| {
            self.work += (self.palette.kind_count() * (1 + self.rule.blocked.size / 16)) as u64;
            self.partition(|kind| self.blocked_by_kind(kind, agent))
        });
        self.by_blocked.insert(key, parts.clone());
        let kind = self.witness(cell, &parts);
        self.blocked_by_kind(kind, agent)
    }
}

/// A world in which only the kind of the cell asked about is known.
struct OneCell<'a> {
    rule: &'a CheckedRule,
    palette: &'a Palette<'a>,
    kind: Kind,
}

impl World for OneCell<'_> {
    fn size(&self) -> Result<Size, Halt> {
        Err(NEEDS_POSITION)
    }

    fn reach(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        if by == Offset::HERE { Ok(Some(from)) } else { Err(NEEDS_POSITION) }
    }

    fn has(&mut self, class: ClassId, _: Cell) -> Result<bool, Halt> {
        if depends_on_symbol(self.rule, class) { Ok(self.palette.has(self.kind, class)) } else { Err(NEEDS_POSITION) }
    }

    fn value(&mut self, class: ClassId, _: Cell) -> Result<Option<Value>, Halt> {
        Ok(self.palette.value(self.kind, class).cloned())
    }

    fn put(&mut self, _: ClassId, _: Cell, _: bool) {}

    fn spend(&mut self, _: u64) -> Result<(), Halt> {
        Ok(())
    }
}

/// Adds a line, joining it with any that has the same result and differs in one assumption.
fn merge<T: PartialEq>(lines: &mut Vec<(Assumed, T)>, mut assumed: Assumed, result: T) {
    let partner = |lines: &[(Assumed, T)], assumed: &Assumed| {
        lines
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, line)| line.1 == result)
            .find_map(|(at, line)| Some((at, assumed.joined(&line.0)?)))
    };
    while let Some((at, joined)) = partner(lines, &assumed) {
        lines.remove(at);
        assumed = joined;
    }
    lines.push((assumed, result));
}

impl Assumed {
    fn joined(&self, other: &Self) -> Option<Self> {
        let mut joined = self.clone();
        if self.cells == other.cells {
            let at = only_difference(&self.facts, &other.facts)?;
            let (class, cell, member) = joined.facts.remove(at);
            return (other.facts[at] == (class, cell, !member)).then_some(joined);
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
