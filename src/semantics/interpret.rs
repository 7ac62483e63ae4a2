//! The meaning of every step and read. Where faster code says otherwise, that code is wrong.
//!
//! It runs against a [`World`]. With a real room that makes it the reference interpreter; with a world that guesses
//! each cell it is asked about, the partial evaluator.

use super::setting::Setting;
use crate::decimal::Decimal;
use crate::grid::{Cell, Direction, Offset, Size};
use crate::outcome::{Limit, Outcome};
use crate::rule::diagnostic::Span;
use crate::rule::expr::{Expr, Read, Scope};
use crate::rule::tiles::{ClassId, GOAL, VISITED, WALL};
use crate::rule::{CheckedRule, Op, Step};
use crate::value::{self, Value};

/// A state, less its layers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Agent {
    pub cell: Cell,
    /// North in a rule without a heading.
    pub heading: Direction,
    pub vars: Vec<i64>,
}

/// Why an action does not apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    Outside,
    Blocked(Cell),
    NotTrue,
    Missing,
    Endless,
}

#[derive(Clone, Debug)]
pub(crate) enum Halt {
    Fails(Failure, Span),
    Fault(String, Span),
    Limit(Limit),
    /// The world cannot say; the text names what was asked.
    Unknown(&'static str),
}

impl Halt {
    /// For `blocked`, `until` and reports, where a missing value is a fault.
    pub fn strictly(self) -> Self {
        match self {
            Self::Fails(_, span) => Self::Fault("a value is missing".to_owned(), span),
            other => other,
        }
    }
}

pub(crate) trait World {
    /// The room's size, for what needs to know where in it a cell is.
    fn size(&self) -> Result<Size, Halt>;
    /// `None` outside the room.
    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt>;
    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt>;
    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt>;
    fn put(&mut self, class: ClassId, cell: Cell, member: bool);
    fn spend(&mut self, work: u64) -> Result<(), Halt>;

    /// The value of `blocked` for a cell, if the world knows it without its being evaluated.
    fn known_blocked(&mut self, _cell: Cell, _agent: &Agent) -> Option<bool> {
        None
    }
}

/// Where [`Interpreter::run`] paused.
pub(crate) enum Pause {
    /// The action is complete, perhaps by a `stop`.
    Ended(Option<Outcome>),
    /// At the head of a `while`, so that the caller can look for a repeat. It goes on from this step.
    Looping(usize),
}

pub(crate) struct Interpreter<'a, W> {
    pub rule: &'a CheckedRule,
    setting: &'a Setting,
    pub world: W,
    pub agent: Agent,
    pub locals: Vec<Value>,
    pub cost: Decimal,
    /// The cell being asked about.
    focus: Cell,
}

impl<'a, W: World> Interpreter<'a, W> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, world: W, agent: Agent) -> Self {
        Self { rule, setting, world, focus: agent.cell, agent, locals: Vec::new(), cost: Decimal::ZERO }
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Halt> {
        expr.evaluate(self)
    }

    pub fn until(&mut self) -> Result<bool, Halt> {
        Ok(self.rule.until.evaluate(self).map_err(Halt::strictly)?.holds())
    }

    fn holds_at(&mut self, cell: Cell, condition: &Expr) -> Result<bool, Halt> {
        let outer = std::mem::replace(&mut self.focus, cell);
        let result = condition.evaluate(self);
        self.focus = outer;
        Ok(result?.holds())
    }

    pub fn is_blocked(&mut self, cell: Cell) -> Result<bool, Halt> {
        match self.world.known_blocked(cell, &self.agent) {
            Some(known) => Ok(known),
            None => self.holds_at(cell, &self.rule.blocked).map_err(Halt::strictly),
        }
    }

    fn cell_at(&mut self, offset: &Expr) -> Result<Option<Cell>, Halt> {
        let by = offset.evaluate(self)?.offset();
        self.world.cell_at(self.focus, by)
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
                Op::Loop { locals } => {
                    self.world.spend(1)?;
                    self.locals.truncate(*locals);
                    return Ok(Pause::Looping(next));
                }
                _ => self.act(op, *span)?,
            }
        };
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
            Op::Jump(_) => self.enter(value.offset(), span)?,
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
        let start = self.agent.cell;
        let mut entered = 0;
        let mut laps = 0;
        while entered < count {
            self.enter(step, span)?;
            entered += 1;
            laps += u32::from(self.agent.cell == start);
            // A second lap of a wrapping room changed nothing, so further whole laps need only be paid for.
            if laps == 2 && self.agent.cell == start {
                let skipped = (count - entered) / (entered / 2) * (entered / 2);
                self.world.spend(skipped)?;
                count -= skipped;
            }
        }
        Ok(())
    }

    fn enter(&mut self, by: Offset, span: Span) -> Result<(), Halt> {
        self.world.spend(1)?;
        let cell = self.world.cell_at(self.agent.cell, by)?.ok_or(Halt::Fails(Failure::Outside, span))?;
        if self.is_blocked(cell)? {
            return Err(Halt::Fails(Failure::Blocked(cell), span));
        }
        self.agent.cell = cell;
        self.focus = cell;
        self.world.put(VISITED, cell, true);
        Ok(())
    }

    fn value_of(&mut self, class: ClassId, offset: &Expr, span: Span) -> Result<Value, Halt> {
        let missing = Halt::Fails(Failure::Missing, span);
        let Some(cell) = self.cell_at(offset)? else { return Err(missing) };
        if self.world.has(WALL, cell)? {
            return Err(missing);
        }
        let value = if self.world.has(class, cell)? { self.world.value(class, cell)? } else { None };
        value.ok_or_else(|| {
            Halt::Fault(format!("the cell has no value in the class `{}`", self.rule.tiles.classes[class].name), span)
        })
    }

    fn count(&mut self, condition: &Expr) -> Result<i64, Halt> {
        let size = self.world.size()?;
        self.world.spend(size.area() as u64)?;
        size.cells().try_fold(0, |count, cell| Ok(count + i64::from(self.holds_at(cell, condition)?)))
    }

    fn find(&mut self, condition: &Expr, skip_here: bool, span: Span) -> Result<Offset, Halt> {
        for cell in self.world.size()?.cells() {
            self.world.spend(1)?;
            if !(skip_here && cell == self.focus) && self.holds_at(cell, condition)? {
                return Ok(self.focus.offset_to(cell));
            }
        }
        Err(Halt::Fails(Failure::Missing, span))
    }
}

impl<W: World> Scope for Interpreter<'_, W> {
    type Error = Halt;

    fn read(&mut self, read: &Read, span: Span) -> Result<Value, Halt> {
        use Value::{Condition, Whole};
        Ok(match read {
            Read::Param(index) => self.setting.params[*index].clone(),
            Read::Var(index) => Whole(self.agent.vars[*index]),
            Read::Local(index) => self.locals[*index].clone(),
            Read::Facing(eighths) => Value::Offset(self.agent.heading.rotated(*eighths).offset()),
            Read::Row => Whole(self.world.size().and(Ok(self.focus.row))?),
            Read::Col => Whole(self.world.size().and(Ok(self.focus.col))?),
            Read::Rows => Whole(self.setting.size.rows as i64),
            Read::Cols => Whole(self.setting.size.cols as i64),
            Read::Class(class) => Condition(self.world.has(*class, self.focus)?),
            Read::Free => Condition(!self.is_blocked(self.focus)?),
            Read::Arrived => {
                let faces_goal = self.setting.goal_heading.is_none_or(|wanted| wanted == self.agent.heading);
                Condition(faces_goal && self.world.has(GOAL, self.focus)?)
            }
            Read::Is { offset, condition } => match self.cell_at(offset)? {
                Some(cell) => Condition(self.holds_at(cell, condition)?),
                None => Condition(false),
            },
            Read::Outside(offset) => Condition(self.cell_at(offset)?.is_none()),
            Read::ValueOf { class, offset } => self.value_of(*class, offset, span)?,
            Read::Count(condition) => Whole(self.count(condition)?),
            Read::Find { condition, skip_here } => Value::Offset(self.find(condition, *skip_here, span)?),
        })
    }

    fn fault(message: String, span: Span) -> Halt {
        Halt::Fault(message, span)
    }
}
