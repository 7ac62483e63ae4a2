//! The meaning of every step; `reads.rs` has that of every read. Where faster code says otherwise, that code is wrong.
//!
//! It runs against a [`World`]. With a real room that makes it the reference interpreter; with a world that guesses
//! each cell it is asked about, the partial evaluator.

use std::cmp::Reverse;

use super::setting::Setting;
use super::world::{Agent, Failure, Halt, World};
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Direction, Offset};
use crate::base::outcome::Outcome;
use crate::base::value::{self, Value};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::{ClassId, VISITED};
use crate::language::rule::{CheckedRule, Op, Step};

/// Where [`Interpreter::run`] paused.
pub(crate) enum Pause {
    /// The action is complete, perhaps by a `stop`.
    Ended(Option<Outcome>),
    /// At the head of a `while`, so that the caller can look for a repeat. It goes on from this step.
    Looping(usize),
}

/// How far an `each` has got. A piece is a cell and its classes.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pieces {
    /// The next comes last.
    waiting: Vec<(Cell, Vec<ClassId>)>,
    /// The classes of the one whose turn it is. Empty outside an `each`.
    current: Vec<ClassId>,
}

pub(crate) struct Interpreter<'a, W> {
    pub rule: &'a CheckedRule,
    pub(super) setting: &'a Setting,
    pub world: W,
    pub agent: Agent,
    pub locals: Vec<Value>,
    pub cost: Decimal,
    /// The current cell: the agent's, a piece's, or one that is being asked about.
    pub(super) focus: Cell,
    pub(super) pieces: Pieces,
}

impl<'a, W: World> Interpreter<'a, W> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, world: W, agent: Agent) -> Self {
        Self {
            rule,
            setting,
            world,
            focus: agent.cell,
            agent,
            locals: Vec::new(),
            cost: Decimal::ZERO,
            pieces: Pieces::default(),
        }
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Halt> {
        expr.evaluate(self)
    }

    pub fn until(&mut self) -> Result<bool, Halt> {
        Ok(self.rule.until.evaluate(self).map_err(Halt::strictly)?.holds())
    }

    /// Evaluates with another cell as the current one.
    pub(super) fn evaluate_at(&mut self, cell: Cell, expr: &Expr) -> Result<Value, Halt> {
        let outer = std::mem::replace(&mut self.focus, cell);
        let result = expr.evaluate(self);
        self.focus = outer;
        result
    }

    pub fn deadline(&mut self) -> Result<Decimal, Halt> {
        let Some(deadline) = &self.rule.deadline else { return Ok(Decimal::NEVER) };
        Ok(deadline.evaluate(self).map_err(Halt::strictly)?.decimal())
    }

    pub fn is_blocked(&mut self, cell: Cell) -> Result<bool, Halt> {
        match self.world.known_blocked(cell, &self.agent) {
            Some(known) => Ok(known),
            None => Ok(self.evaluate_at(cell, &self.rule.blocked).map_err(Halt::strictly)?.holds()),
        }
    }

    /// Runs the code from step `next`. `action` is blamed if the whole cost is negative.
    pub fn run(&mut self, mut next: usize, action: Span) -> Result<Pause, Halt> {
        let stop = loop {
            let Step { op, span } = &self.rule.code[next];
            next += 1;
            match op {
                Op::End => break None,
                Op::Stop(outcome) => break Some(outcome.clone()),
                Op::Goto(step) => next = *step,
                Op::Unless { condition, skip_to } => {
                    if !condition.evaluate(self)?.holds() {
                        next = *skip_to;
                    }
                }
                Op::NextPiece { skip_to } => {
                    if !self.next_piece()? {
                        next = *skip_to;
                    }
                }
                Op::SetClass { class, to } => {
                    let cells = self.cells_where(to)?;
                    self.world.set_class(*class, cells);
                }
                Op::Loop { locals } => {
                    self.world.spend(1)?;
                    self.locals.truncate(*locals);
                    return Ok(Pause::Looping(next));
                }
                _ => self.act(op, *span)?,
            }
        };
        self.focus = self.agent.cell;
        if self.cost < Decimal::ZERO {
            return Err(Halt::Fault(format!("the action's cost is negative: {}", self.cost), action));
        }
        Ok(Pause::Ended(stop))
    }

    fn act(&mut self, op: &Op, span: Span) -> Result<(), Halt> {
        let value = op.expression().expect("the other steps are control flow").evaluate(self)?;
        let fault = |message| Halt::Fault(message, span);
        match *op {
            Op::Turn(_) => {
                let heading = Direction::of(value.offset()).filter(|heading| heading.is_among(self.rule.headings));
                self.agent.heading =
                    heading.ok_or_else(|| fault(format!("{value} is not one of the rule's headings")))?;
            }
            Op::Move(_) => {
                let line = value.offset().as_line();
                let (step, count) =
                    line.ok_or_else(|| fault(format!("a move by {value} is not along a row, column or diagonal")))?;
                self.travel(step, count, span)?;
            }
            Op::Jump(_) if value.offset() == Offset::HERE => {}
            Op::Jump(_) => self.travel(value.offset(), 1, span)?,
            Op::Each { ref classes, only_there, .. } => self.list_pieces(classes, value.offset(), only_there, span)?,
            Op::Set { var, .. } => {
                let (name, range) = (&self.rule.vars[var].name, self.setting.vars[var]);
                if !range.contains(value.whole()) {
                    return Err(fault(format!(
                        "{value} is outside the range {}..{} of `{name}`",
                        range.low, range.high
                    )));
                }
                self.agent.vars[var] = value.whole();
            }
            Op::Let { local, .. } => {
                self.locals.truncate(local);
                self.locals.push(value);
            }
            Op::Put { class, member, .. } => {
                let cell =
                    self.world.cell_at(self.focus, value.offset())?.ok_or(Halt::Fails(Failure::Outside, span))?;
                self.world.put(class, cell, member);
            }
            Op::Pay(_) => {
                self.cost =
                    Decimal::checked(self.cost.plus(value.decimal()).0).ok_or_else(|| fault(value::overflow()))?
            }
            Op::Require(_) if !value.holds() => return Err(Halt::Fails(Failure::NotTrue, span)),
            _ => {}
        }
        Ok(())
    }

    fn travel(&mut self, step: Offset, mut count: u64, span: Span) -> Result<(), Halt> {
        let start = self.focus;
        let mut entered = 0;
        let mut laps = 0;
        while entered < count {
            self.enter(step, span)?;
            entered += 1;
            laps += u32::from(self.focus == start);
            // A second lap of a wrapping room changed nothing, so further whole laps need only be paid for.
            if laps == 2 && self.focus == start {
                let skipped = (count - entered) / (entered / 2) * (entered / 2);
                self.world.spend(skipped)?;
                count -= skipped;
            }
        }
        for &class in &self.pieces.current {
            if self.world.has(class, start)? {
                self.world.put(class, start, false);
                self.world.put(class, self.focus, true);
            }
        }
        Ok(())
    }

    fn enter(&mut self, by: Offset, span: Span) -> Result<(), Halt> {
        self.world.spend(1)?;
        let cell = self.world.cell_at(self.focus, by)?.ok_or(Halt::Fails(Failure::Outside, span))?;
        if self.is_blocked(cell)? {
            return Err(Halt::Fails(Failure::Blocked(cell), span));
        }
        self.focus = cell;
        if self.pieces.current.is_empty() {
            self.agent.cell = cell;
            self.world.put(VISITED, cell, true);
        }
        Ok(())
    }

    fn list_pieces(&mut self, classes: &[ClassId], offset: Offset, only_there: bool, span: Span) -> Result<(), Halt> {
        let size = self.world.size()?;
        self.world.spend(if only_there { 1 } else { size.area() as u64 })?;
        let mut cells: Vec<_> = match only_there {
            true => vec![self.world.cell_at(self.focus, offset)?.ok_or(Halt::Fails(Failure::Outside, span))?],
            false => classes.iter().flat_map(|&class| self.world.cells_of(class)).collect(),
        };
        self.world.hold(cells.len() as u64 * 64)?;
        cells.sort_by_key(|&cell| (cell.along(offset), Reverse(cell)));
        cells.dedup();
        for cell in cells {
            let classes = self.classes_among(cell, classes)?;
            if classes.is_empty() {
                return Err(Halt::Fails(Failure::NoPiece, span));
            }
            self.pieces.waiting.push((cell, classes));
        }
        Ok(())
    }

    fn classes_among(&mut self, cell: Cell, classes: &[ClassId]) -> Result<Vec<ClassId>, Halt> {
        classes
            .iter()
            .filter_map(|&class| self.world.has(class, cell).map(|has| has.then_some(class)).transpose())
            .collect()
    }

    /// False if none is left.
    fn next_piece(&mut self) -> Result<bool, Halt> {
        while let Some((cell, classes)) = self.pieces.waiting.pop() {
            self.pieces.current = self.classes_among(cell, &classes)?;
            if !self.pieces.current.is_empty() {
                self.focus = cell;
                return Ok(true);
            }
        }
        self.pieces.current.clear();
        self.focus = self.agent.cell;
        Ok(false)
    }

    pub(super) fn cell_at(&mut self, offset: &Expr) -> Result<Option<Cell>, Halt> {
        let by = offset.evaluate(self)?.offset();
        self.world.cell_at(self.focus, by)
    }
}
