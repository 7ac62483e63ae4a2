//! Lowers the built-in functions that read many cells: sums, counts, searches for a cell, distances and regions.

use super::filters::{conjuncts, is_word_parallel};
use super::lowerer::{CellSet, CellWords, Displacement, Focus, Hoisted, Local, Lowered, Lowerer};
use crate::base::grid::FAR;
use crate::base::value::{Operator, Value};
use crate::engine::ir::{ANY, Label, Word};
use crate::engine::program::memory::{EPOCH, Helper, LOGGED};
use crate::language::rule::expr::{DistanceQuery, Expr, Read, RegionQuery, Term, Uses};

/// Returns whether two equal expressions also agree in all their types. They may not, if they read different locals
/// that have the same number.
fn has_same_types(first: &Expr, second: &Expr) -> bool {
    let mut parts = first.term.children().into_iter().zip(second.term.children());
    first.of_type == second.of_type && parts.all(|(first, second)| has_same_types(first, second))
}

impl Lowerer<'_> {
    pub fn sum(&mut self, number: &Expr, condition: &Expr) -> Word {
        let (ir, cells) = (self.ir, self.cells_where(condition));
        let sum = ir.variable(0, ANY);
        self.for_each_cell(&cells, &[sum], |lowerer, cell| {
            let next = lowerer.strictly(|lowerer| lowerer.number(number, Focus::Cell(cell)));
            ir.set(sum, ir.checked_add(ir.get(sum), next, lowerer.bailout));
        });
        ir.release(sum)
    }

    pub fn count_among(&mut self, condition: &Expr, offsets: &Expr, at: Focus) -> Word {
        let (ir, from, list) = (self.ir, self.cell(at), self.list(offsets, at));
        let length = self.length(&list);
        self.spend(length);
        let count = ir.variable(0, (0, length.range().1));
        self.for_each_item(&list, offsets.of_type, &[count], &mut |lowerer, item, _| {
            let (Lowered::Offset(by), outside) = (lowerer.lowered(&item), ir.label()) else { return };
            let cell = lowerer.cell_at(from, by, outside);
            let holds = lowerer.strictly(|lowerer| lowerer.number(condition, Focus::Cell(cell)));
            ir.set(count, ir.add(ir.get(count), holds));
            ir.bind(outside);
        });
        ir.release(count)
    }

    /// Returns the first cell in reading order that meets a condition and is not `except`, or jumps to `none` if there
    /// is none.
    fn first_cell(&mut self, condition: &Expr, except: Option<Word>, none: Label) -> Word {
        let (ir, capacity) = (self.ir, self.layout.capacity);
        if let Some(address) = self.hoist(condition, Hoisted::FirstTwo) {
            let [first, second] = [0, 1].map(|place| ir.load_fixed(address, place));
            let cell = except.map_or(first, |except| ir.select(ir.eq(first, except), second, first));
            return ir.below(cell, capacity, none);
        }
        // The search stops at the first match, so only the parts of the condition that cannot fault are tested in every
        // cell.
        let parts = conjuncts(condition);
        let (candidates, rest) = match parts.first().and_then(|first| self.few(first)) {
            Some(few) => (CellSet::Few(few), &parts[1..]),
            None => {
                let (safe, rest) = parts.split_at(parts.iter().take_while(|part| is_word_parallel(part)).count());
                let plane = safe.iter().fold(None, |within, part| Some(self.new_filter(part, within.as_ref())));
                (CellSet::Plane(plane.unwrap_or_else(|| self.room())), rest)
            }
        };
        let (first, found) = (ir.variable(0, ANY), ir.label());
        self.for_each_cell(&candidates, &[], |lowerer, cell| {
            let next = ir.label();
            ir.branch(except.map_or(0.into(), |except| ir.eq(cell, except)), true, next);
            for part in rest {
                lowerer.test(part, Focus::Cell(cell), false, next);
            }
            ir.set(first, cell);
            ir.jump(found);
            ir.bind(next);
        });
        if matches!(candidates, CellSet::Plane(_)) {
            self.spend(self.area());
        }
        ir.jump(none);
        ir.bind(found);
        let cell = ir.release(first);
        if matches!(candidates, CellSet::Plane(_)) {
            self.spend(ir.add(ir.mul(self.row(cell), self.cols()), ir.add(self.col(cell), 1)));
        }
        cell
    }

    pub fn find(&mut self, condition: &Expr, skip_here: bool, from: Word) -> Displacement {
        let cell = match *condition.term {
            Term::Read(Read::Agent) if !skip_here => self.ir.get(self.state.cell),
            _ => self.first_cell(condition, skip_here.then_some(from), self.failure),
        };
        self.offset_between(from, cell)
    }

    /// Lowers a comparison that only asks whether a `count` is 0 as a search that stops at the first match. Returns
    /// `None` if the comparison has another form, if counting by words is quicker, or if a later cell could fault.
    pub fn is_any_counted(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Lowered> {
        let (Term::Read(Read::Count(condition)), [(operator, limit)]) = (&*first.term, rest) else { return None };
        let holds_for_none = match (operator, limit.as_constant()?) {
            (Operator::Equal | Operator::AtMost, Value::Whole(0)) | (Operator::Less, Value::Whole(1)) => true,
            (Operator::NotEqual | Operator::Greater, Value::Whole(0)) | (Operator::AtLeast, Value::Whole(1)) => false,
            _ => return None,
        };
        if is_word_parallel(condition) || !self.is_total(condition) {
            return None;
        }
        let ir = self.ir;
        let (holds, done) = (ir.variable(i64::from(holds_for_none), (0, 1)), ir.label());
        self.first_cell(condition, None, done);
        ir.set(holds, i64::from(!holds_for_none));
        ir.bind(done);
        Some(Lowered::Number(ir.release(holds)))
    }

    /// Returns the number of a cached query, and lowers `compute` to run only when something that the query reads has
    /// changed. The query's memory holds a validity flag, followed by the inputs of its last run.
    fn query(&mut self, expr: &Expr, compute: impl FnOnce(&mut Self, Word)) -> Word {
        let (ir, (inputs, is_cacheable)) = (self.ir, self.inputs(expr));
        let shared = &mut *self.shared;
        let number =
            shared.queries.iter().position(|known| known == expr && has_same_types(known, expr)).unwrap_or_else(|| {
                let address = shared.map.allocate(1 + inputs.len());
                shared.map.queries.push(address);
                shared.queries.push(expr.clone());
                shared.queries.len() - 1
            });
        let address = shared.map.queries[number];
        let mut is_stale = ir.eq(ir.load(address, 0), 0);
        for (place, &input) in inputs.iter().enumerate() {
            is_stale = ir.or(is_stale, ir.ne(ir.load(address + 1, place), input));
        }
        ir.when(is_stale, || {
            ir.store(address, 0, 0);
            compute(self, number.into());
            ir.store_all(address + 1, 0, &inputs);
            ir.store(address, 0, i64::from(is_cacheable));
        });
        number.into()
    }

    /// Returns the cache key of an expression, which is a list of words that change whenever anything that it reads
    /// does. The flag is false if the key cannot cover all that it reads, so that the result must not be cached.
    fn inputs(&self, expr: &Expr) -> (Vec<Word>, bool) {
        let (ir, state, reads) = (self.ir, &self.state, |uses| expr.uses.intersects(uses));
        let mut variables = Vec::new();
        if reads(Uses::AGENT) {
            variables.push(state.cell);
        }
        if reads(Uses::HEADING) {
            variables.push(state.heading);
        }
        if reads(Uses::VARS) {
            variables.extend(&state.vars);
        }
        if reads(Uses::LAYERS) {
            // The variables of the layers and their values follow the cell, the heading and the vars.
            variables.extend(state.unpacked[2 + state.vars.len()..].iter().map(|(variable, _)| *variable));
        }
        let mut inputs: Vec<_> = variables.into_iter().map(|variable| ir.get(variable)).collect();
        if reads(Uses::LAYERS) && self.layout.has_arrays() {
            inputs.extend([ir.load(EPOCH, 0), ir.load(LOGGED, 0)]);
        }
        let mut is_cacheable = !reads(Uses::JOINED);
        for (number, local) in self.locals.iter().enumerate() {
            match local {
                _ if !expr.has_read(&|read| *read == Read::Local(number)) => {}
                Local::Computed(Lowered::List(_)) => {
                    is_cacheable = false;
                    inputs.extend([Word::from(0); 2]);
                }
                local => inputs.extend(self.lowered(local).parts()),
            }
        }
        (inputs, is_cacheable)
    }

    fn plane_where(&mut self, condition: &Expr) -> CellWords {
        let cells = self.cells_where(condition);
        self.as_plane(&cells)
    }

    pub fn distance(&mut self, expr: &Expr, query: &DistanceQuery, at: Focus) -> Lowered {
        let (ir, from) = (self.ir, self.cell(at));
        let number = self.query(expr, |lowerer, number| {
            let steps = lowerer.list(&query.steps, at);
            let steps = lowerer.host_list(&steps, query.steps.of_type);
            let [to, through] = [&query.to, &query.through].map(|condition| {
                let plane = lowerer.plane_where(condition);
                lowerer.in_memory(&plane)
            });
            let helper = if query.gives_offset { Helper::MeasureTargets } else { Helper::Measure };
            lowerer.call(helper, &[number, to.start.into(), through.start.into(), steps.into()]);
        });
        if !query.gives_offset {
            return Lowered::Number(ir.clamp(self.call(Helper::Distance, &[number, from]), (0, FAR)));
        }
        let nearest = ir.below(self.call(Helper::Nearest, &[number, from]), self.layout.capacity, self.failure);
        Lowered::Offset(self.offset_between(from, nearest))
    }

    pub fn region(&mut self, expr: &Expr, query: &RegionQuery, at: Focus) -> Word {
        let ir = self.ir;
        let number = self.query(expr, |lowerer, number| {
            let offsets = lowerer.list(&query.offsets, at);
            let offsets = lowerer.host_list(&offsets, query.offsets.of_type);
            let plane = lowerer.plane_where(&query.condition);
            let (members, colours) = (lowerer.in_memory(&plane), lowerer.buffer(lowerer.layout.capacity));
            lowerer.for_each_cell(&CellSet::Plane(plane), &[], |lowerer, cell| {
                let colour = lowerer.strictly(|lowerer| lowerer.number(&query.colour, Focus::Cell(cell)));
                ir.store(colours.start, cell, colour);
            });
            lowerer.call(Helper::FindRegions, &[number, members.start.into(), colours.start.into(), offsets.into()]);
        });
        let cell = if query.counts_regions { (-1).into() } else { self.cell(at) };
        ir.clamp(self.call(Helper::Region, &[number, cell]), (0, self.layout.capacity as i64))
    }
}
