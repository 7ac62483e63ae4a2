//! The meaning of everything that an expression reads.

use super::interpret::Interpreter;
use super::world::{Failure, Halt, World};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Block, Cell, Distances, Offset};
use crate::base::value::{Operator, Type, Value};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::{Distance, Expr, Read, Scope};
use crate::language::rule::tiles::{ClassId, GOAL, WALL};

impl<W: World> Interpreter<'_, W> {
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
        size.cells().try_fold(0, |count, cell| Ok(count + i64::from(self.evaluate_at(cell, condition)?.holds())))
    }

    fn find(&mut self, condition: &Expr, skip_here: bool, span: Span) -> Result<Offset, Halt> {
        for cell in self.world.size()?.cells() {
            self.world.spend(1)?;
            if !(skip_here && cell == self.focus) && self.evaluate_at(cell, condition)?.holds() {
                return Ok(self.focus.offset_to(cell));
            }
        }
        Err(Halt::Fails(Failure::Missing, span))
    }

    /// Where a missing value is a fault that names the cell.
    fn evaluate_strictly_at(&mut self, cell: Cell, expr: &Expr) -> Result<Value, Halt> {
        self.evaluate_at(cell, expr).map_err(|halt| match halt {
            Halt::Fails(_, span) => {
                Halt::Fault(format!("a value is missing for the cell {}", cell.shown(self.world.origin())), span)
            }
            other => other,
        })
    }

    /// In reading order.
    pub(super) fn cells_where(&mut self, condition: &Expr) -> Result<Bits, Halt> {
        let size = self.world.size()?;
        self.world.spend(size.area() as u64)?;
        let mut cells = Bits::empty(size.area());
        for (index, cell) in size.cells().enumerate() {
            cells.set(index, self.evaluate_strictly_at(cell, condition)?.holds());
        }
        Ok(cells)
    }

    fn count_among(&mut self, condition: &Expr, offsets: &Expr) -> Result<i64, Halt> {
        // A table would need a line for each way in which the cells can add up.
        self.world.size()?;
        let offsets = self.evaluate(offsets)?;
        self.world.spend(offsets.items().len() as u64)?;
        let mut count = 0;
        for offset in offsets.items() {
            if let Some(cell) = self.world.cell_at(self.focus, offset.offset())? {
                count += i64::from(self.evaluate_strictly_at(cell, condition)?.holds());
            }
        }
        Ok(count)
    }

    fn sum(&mut self, number: &Expr, condition: &Expr, span: Span) -> Result<Value, Halt> {
        let size = self.world.size()?;
        let zero = if number.of_type == Type::Whole { Value::Whole(0) } else { Value::Decimal(Decimal::ZERO) };
        self.cells_where(condition)?.iter().try_fold(zero, |sum, index| {
            let next = self.evaluate_strictly_at(size.cell(index), number)?;
            Operator::Add.apply(&sum, &next).map_err(|cause| Halt::Fault(cause, span))
        })
    }

    fn list(&mut self, length: u64, offsets: impl Iterator<Item = Offset>) -> Result<Value, Halt> {
        self.world.spend(length)?;
        // It is copied once as it is collected.
        self.world.hold(length.saturating_mul(2 * size_of::<Value>() as u64))?;
        Ok(Value::offsets(offsets))
    }

    fn distance(&mut self, query: &Distance, span: Span) -> Result<Value, Halt> {
        let size = self.world.size()?;
        let kept = self.world.distances(query, &self.agent, &self.locals);
        let mut distances = match kept.take() {
            Some(distances) => distances,
            None => {
                let steps: Vec<_> = self.evaluate(&query.steps)?.items().iter().map(Value::offset).collect();
                self.world.spend(Distances::work(size, steps.len()))?;
                self.world.hold((Distances::BYTES_A_CELL * size.area()) as u64)?;
                let cells = [self.cells_where(&query.to)?, self.cells_where(&query.through)?];
                Distances::new(size, size.cols, self.rule.wrap, &steps, cells, query.gives_offset)
            }
        };
        let value = match query.gives_offset {
            true => distances.nearest(self.focus).map(|cell| Value::Offset(self.focus.offset_to(cell))),
            false => Some(Value::Whole(distances.of(self.focus))),
        };
        kept.replace(Some(distances));
        value.ok_or(Halt::Fails(Failure::Missing, span))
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
            Read::Free(_) => Condition(!self.is_blocked(self.focus)?),
            Read::Arrived => {
                let faces_goal = self.setting.goal_heading.is_none_or(|wanted| wanted == self.agent.heading);
                Condition(faces_goal && self.world.has(GOAL, self.focus)?)
            }
            Read::Is { offset, condition } => match self.cell_at(offset)? {
                Some(cell) => Condition(self.evaluate_at(cell, condition)?.holds()),
                None => Condition(false),
            },
            Read::Outside(offset) => Condition(self.cell_at(offset)?.is_none()),
            Read::ValueOf { class, offset } => self.value_of(*class, offset, span)?,
            Read::Count(condition) => Whole(self.count(condition)?),
            Read::Find { condition, skip_here } => Value::Offset(self.find(condition, *skip_here, span)?),
            Read::Agent => Condition(self.focus == self.agent.cell),
            Read::Found => Condition(self.world.is_found(self.focus)),
            Read::At { offset, value } => {
                let cell = self.cell_at(offset)?.ok_or(Halt::Fails(Failure::Missing, span))?;
                self.evaluate_at(cell, value)?
            }
            Read::CountAmong { condition, offsets } => Whole(self.count_among(condition, offsets)?),
            Read::Every(condition) => {
                let (cells, size, from) = (self.cells_where(condition)?, self.world.size()?, self.focus);
                self.list(cells.count(), cells.iter().map(|index| from.offset_to(size.cell(index))))?
            }
            Read::Sum { number, condition } => self.sum(number, condition, span)?,
            Read::Block(first, second) => {
                let block = Block::between(self.evaluate(first)?.offset(), self.evaluate(second)?.offset());
                self.list(block.area(), block.offsets())?
            }
            Read::Distance(query) => self.distance(query, span)?,
        })
    }

    fn fault(message: String, span: Span) -> Halt {
        Halt::Fault(message, span)
    }
}
