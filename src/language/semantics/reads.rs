//! The meaning of everything that an expression reads.

use std::cell::RefCell;
use std::rc::Rc;

use super::interpret::Interpreter;
use super::query_cache::{Inputs, QueryCache, QueryCaches};
use super::world::{ActionFailure, Halt, World};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Distances, Offset, OffsetRect, Regions};
use crate::base::value::{Operator, Type, Value};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::{DistanceQuery, Expr, Read, RegionQuery, Scope};
use crate::language::rule::tiles::{ClassId, GOAL, WALL};

impl<W: World> Interpreter<'_, W> {
    fn value_of(&mut self, class: ClassId, offset: &Expr, span: Span) -> Result<Value, Halt> {
        let missing = Halt::Fails(ActionFailure::Missing, span);
        let Some(cell) = self.cell_at(offset)? else { return Err(missing) };
        if self.world.has(WALL, cell)? {
            return Err(missing);
        }
        let value = if self.world.has(class, cell)? { self.world.value(class, cell)? } else { None };
        value.ok_or_else(|| {
            let name = &self.rule.tiles.classes[class].name;
            let message = format!("the cell has no value in the class `{name}` (test for `{name}` before reading it)");
            Halt::Fault(message, span)
        })
    }

    fn count(&mut self, condition: &Expr) -> Result<i64, Halt> {
        let size = self.size()?;
        self.world.spend(size.area() as u64)?;
        let mut count = 0;
        for cell in size.cells() {
            count += i64::from(self.evaluate_at(cell, condition)?.holds());
        }
        Ok(count)
    }

    fn find(&mut self, condition: &Expr, skip_here: bool, span: Span) -> Result<Offset, Halt> {
        for cell in self.size()?.cells() {
            self.world.spend(1)?;
            if !(skip_here && cell == self.registers.focus) && self.evaluate_at(cell, condition)?.holds() {
                return Ok(self.registers.focus.offset_to(cell));
            }
        }
        Err(Halt::Fails(ActionFailure::Missing, span))
    }

    /// Evaluates `expr` at `cell`, and turns a missing value into a fault that names the cell.
    pub(super) fn evaluate_strictly_at(&mut self, cell: Cell, expr: &Expr) -> Result<Value, Halt> {
        match self.evaluate_at(cell, expr) {
            Err(Halt::Fails(_, span)) => {
                let cell = cell.shown(self.world.whole()?.origin());
                Err(Halt::Fault(format!("a value is missing for the cell {cell}"), span))
            }
            result => result,
        }
    }

    /// Returns the set of cells that satisfy the condition, indexed in row-major order.
    pub(super) fn cells_where(&mut self, condition: &Expr) -> Result<Bits, Halt> {
        let size = self.size()?;
        self.world.spend(size.area() as u64)?;
        let mut cells = Bits::empty(size.area());
        for (index, cell) in size.cells().enumerate() {
            cells.set(index, self.evaluate_strictly_at(cell, condition)?.holds());
        }
        Ok(cells)
    }

    fn count_among(&mut self, condition: &Expr, offsets: &Expr) -> Result<i64, Halt> {
        // Asking for the size makes the partial evaluator give up. A move table would need a case for every way in
        // which the cells can add up.
        self.size()?;
        let offsets = self.evaluate(offsets)?;
        self.world.spend(offsets.items().len() as u64)?;
        let mut count = 0;
        for offset in offsets.items() {
            if let Some(cell) = self.world.cell_at(self.registers.focus, offset.offset())? {
                count += i64::from(self.evaluate_strictly_at(cell, condition)?.holds());
            }
        }
        Ok(count)
    }

    fn sum(&mut self, number: &Expr, condition: &Expr, span: Span) -> Result<Value, Halt> {
        let size = self.size()?;
        let zero = if number.of_type == Type::Whole { Value::Whole(0) } else { Value::Decimal(Decimal::ZERO) };
        self.cells_where(condition)?.iter().try_fold(zero, |sum, index| {
            let next = self.evaluate_strictly_at(size.cell(index), number)?;
            Operator::Add.apply(&sum, &next).map_err(|cause| Halt::Fault(cause, span))
        })
    }

    fn list(&mut self, length: u64, offsets: impl Iterator<Item = Offset>) -> Result<Value, Halt> {
        self.world.spend(length)?;
        // The list is copied once as it is collected, so it needs twice its size.
        self.world.whole()?.hold(length.saturating_mul(2 * size_of::<Value>() as u64))?;
        Ok(Value::offsets(offsets))
    }

    /// Returns the cache slot of the query whose arguments are `parts`.
    fn cache_slot<T>(
        &mut self,
        among: fn(&QueryCaches) -> &QueryCache<T>,
        parts: [&Expr; 3],
    ) -> Result<Rc<RefCell<Option<T>>>, Halt> {
        let (room, joined) = (self.world.whole()?, self.registers.group.as_ref().map(|group| &group.joined));
        let now = Inputs { agent: &self.agent, locals: &self.locals, joined, contents: room.contents() };
        Ok(among(room.caches()).get(self.rule, parts, now))
    }

    fn region(&mut self, query: &RegionQuery) -> Result<Value, Halt> {
        let slot = self.cache_slot(|caches| &caches.regions, [&query.condition, &query.offsets, &query.colour])?;
        let regions = match slot.take() {
            Some(regions) => regions,
            None => self.label_regions(query)?,
        };
        let number = if query.counts_regions { regions.count } else { regions.size_at(self.registers.focus) };
        slot.replace(Some(regions));
        Ok(Value::Whole(number as i64))
    }

    fn label_regions(&mut self, query: &RegionQuery) -> Result<Regions, Halt> {
        let (size, offsets) = (self.size()?, self.evaluate(&query.offsets)?);
        self.world.whole()?.hold((Regions::BYTES_PER_CELL * size.area()) as u64)?;
        let mut colours = vec![None; size.area()];
        for index in self.cells_where(&query.condition)?.iter() {
            colours[index] = Some(self.evaluate_strictly_at(size.cell(index), &query.colour)?.whole());
        }
        let offsets = offsets.items().iter().map(Value::offset);
        Regions::new(size, self.rule.wrap, &colours, offsets, |work| self.world.spend(work))
    }

    fn distance(&mut self, query: &DistanceQuery, span: Span) -> Result<Value, Halt> {
        let size = self.size()?;
        let slot = self.cache_slot(|caches| &caches.distances, [&query.to, &query.through, &query.steps])?;
        let mut distances = match slot.take() {
            Some(distances) => distances,
            None => {
                let steps: Vec<_> = self.evaluate(&query.steps)?.items().iter().map(Value::offset).collect();
                self.world.spend(Distances::work(size, steps.len()))?;
                self.world.whole()?.hold((Distances::BYTES_PER_CELL * size.area()) as u64)?;
                let cells = [self.cells_where(&query.to)?, self.cells_where(&query.through)?];
                Distances::new(size, self.rule.wrap, &steps, cells, query.gives_offset)
            }
        };
        let value = if query.gives_offset {
            distances.nearest(self.registers.focus).map(|cell| Value::Offset(self.registers.focus.offset_to(cell)))
        } else {
            Some(Value::Whole(distances.of(self.registers.focus)))
        };
        slot.replace(Some(distances));
        value.ok_or(Halt::Fails(ActionFailure::Missing, span))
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
            // Asking for the size makes the partial evaluator give up, since it does not know where the cell is.
            Read::Row => Whole(self.size().and(Ok(self.registers.focus.row))?),
            Read::Col => Whole(self.size().and(Ok(self.registers.focus.col))?),
            Read::Rows => Whole(self.setting.size.rows as i64),
            Read::Cols => Whole(self.setting.size.cols as i64),
            Read::Class(class) => Condition(self.world.has(*class, self.registers.focus)?),
            Read::Free(_) => Condition(!self.is_blocked(self.registers.focus)?),
            Read::Arrived => {
                let faces_goal = self.setting.goal_heading.is_none_or(|wanted| wanted == self.agent.heading);
                Condition(faces_goal && self.world.has(GOAL, self.registers.focus)?)
            }
            Read::Is { offset, condition } => match self.cell_at(offset)? {
                Some(cell) => Condition(self.evaluate_at(cell, condition)?.holds()),
                None => Condition(false),
            },
            Read::Outside(offset) => Condition(self.cell_at(offset)?.is_none()),
            Read::ValueOf { class, offset } => self.value_of(*class, offset, span)?,
            Read::Count(condition) => Whole(self.count(condition)?),
            Read::Find { condition, skip_here } => Value::Offset(self.find(condition, *skip_here, span)?),
            Read::Agent => Condition(self.registers.focus == self.agent.cell),
            Read::Found => Condition(self.world.whole()?.is_found(self.registers.focus)),
            Read::At { offset, value } => {
                let cell = self.cell_at(offset)?.ok_or(Halt::Fails(ActionFailure::Missing, span))?;
                self.evaluate_at(cell, value)?
            }
            Read::CountAmong { condition, offsets } => Whole(self.count_among(condition, offsets)?),
            Read::Every(condition) => {
                let (cells, size, from) = (self.cells_where(condition)?, self.size()?, self.registers.focus);
                self.list(cells.count(), cells.iter().map(|index| from.offset_to(size.cell(index))))?
            }
            Read::Sum { number, condition } => self.sum(number, condition, span)?,
            Read::Block(first, second) => {
                let block = OffsetRect::between(self.evaluate(first)?.offset(), self.evaluate(second)?.offset());
                self.list(block.area(), block.offsets())?
            }
            Read::Distance(query) => self.distance(query, span)?,
            Read::Region(query) => self.region(query)?,
            Read::Joined => {
                let index = self.size()?.index(self.registers.focus);
                Condition(self.registers.group.as_ref().is_some_and(|group| group.joined.get(index)))
            }
        })
    }

    fn fault(message: String, span: Span) -> Halt {
        Halt::Fault(message, span)
    }
}
