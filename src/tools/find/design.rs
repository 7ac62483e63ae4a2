//! A room as the search holds it: how one is made, changed a little, and written.

use std::ops::Range;

use super::scope::{MAX_CELLS, Mark, Scope, own_cells};
use crate::base::grid::{Cell, Direction, Size};
use crate::base::value::Value;
use crate::io::dataset::{Field, Record};
use crate::language::room::{Drawing, SymbolId, write_grid};
use crate::language::rule::tiles::{GOAL, START};
use crate::tools::generate::{Dice, Sizes, Variable, show_heading};

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Design {
    pub(super) size: Size,
    /// Each one's symbol, in reading order. A mark may hide it.
    pub(super) cells: Vec<u32>,
    /// Each with its cell's index.
    pub(super) marks: Vec<(Mark, usize)>,
    /// One for each of the scope's variables.
    pub(super) values: Vec<Option<Value>>,
}

impl Clone for Design {
    fn clone(&self) -> Self {
        Self { size: self.size, cells: self.cells.clone(), marks: self.marks.clone(), values: self.values.clone() }
    }

    /// It allocates nothing, which the derived one would.
    fn clone_from(&mut self, other: &Self) {
        self.size = other.size;
        self.cells.clone_from(&other.cells);
        self.marks.clone_from(&other.marks);
        self.values.clone_from(&other.values);
    }
}

/// A *strip* is a row or a column.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    Rows,
    Cols,
}

impl Axis {
    pub fn length(self, size: Size) -> usize {
        if let Self::Rows = self { size.rows } else { size.cols }
    }

    fn of(self, cell: &mut Cell) -> &mut i64 {
        if let Self::Rows = self { &mut cell.row } else { &mut cell.col }
    }
}

impl Design {
    /// The design that a replica begins with: one that was given, or else a random one.
    pub(super) fn first(scope: &Scope, given: Option<&Self>, dice: &mut Dice) -> Self {
        given.cloned().unwrap_or_else(|| {
            let sizes = scope.sizes.expect("a scope that makes rooms has sizes");
            Self::random(scope, sizes.draw(scope.own_cells(), dice), dice)
        })
    }

    pub(super) fn random(scope: &Scope, size: Size, dice: &mut Dice) -> Self {
        let painted = 0.5 * dice.fraction();
        let mut cells = scope.sketch.as_ref().map_or_else(|| vec![0; size.area()], |sketch| sketch.to_vec());
        for cell in cells.iter_mut().filter(|cell| scope.is_open(**cell)) {
            if dice.fraction() < painted {
                *cell = other_paint(scope, 0, dice);
            }
        }
        let mut design = Self { size, cells, ..Self::default() };
        for &mark in &scope.marks {
            let at = design.open_cell(scope, dice).expect("a new room has open cells");
            design.add_mark(scope, mark, at);
        }
        let value = |(at, variable): (usize, &Variable)| variable.draw(dice).or_else(|| scope.values.get(at)?.clone());
        design.values = scope.variables.iter().enumerate().map(value).collect();
        design.clear_under_marks(scope);
        design
    }

    /// The scope of the rooms that are like it, but of another size.
    pub(super) fn scope_at(&self, scope: &Scope, size: Size) -> Scope {
        let (marks, values) = (self.marks.iter().map(|&(mark, _)| mark).collect(), self.values.clone());
        Scope { sizes: Some(Sizes::between(size, size)), makes_rooms: true, marks, values, ..scope.clone() }
    }

    /// Draws one of the cells that the search may change.
    fn open_cell(&self, scope: &Scope, dice: &mut Dice) -> Option<usize> {
        let first = dice.below(self.cells.len());
        if scope.is_open(self.cells[first]) {
            return Some(first);
        }
        let mut open = (0..self.cells.len()).filter(|&at| scope.is_open(self.cells[at]));
        let count = open.clone().count();
        open.nth(dice.below(count))
    }

    /// A design with fixed cells keeps its size, or they would move.
    pub(super) fn has_fixed_cells(&self, scope: &Scope) -> bool {
        !self.cells.iter().all(|&symbol| scope.is_open(symbol))
    }

    /// Puts a mark on this cell, or if that is taken, on the next that is not.
    fn add_mark(&mut self, scope: &Scope, mark: Mark, at: usize) {
        let mut cells = (at..self.cells.len()).chain(0..at);
        let free = cells
            .find(|&at| scope.is_open(self.cells[at]) && self.rival(mark, at).is_none())
            .expect("there are cells enough");
        self.marks.push((mark, free));
    }

    /// The place of the mark that keeps this one off a cell.
    fn rival(&self, mark: Mark, at: usize) -> Option<usize> {
        let is_symbol = |mark| matches!(mark, Mark::Symbol(_));
        self.marks.iter().position(|&(other, cell)| cell == at && is_symbol(mark) && is_symbol(other))
    }

    /// Makes what a symbol hides plain, so that equal rooms are equal designs, and leaves no start or goal on a wall.
    pub(super) fn clear_under_marks(&mut self, scope: &Scope) {
        for &(mark, at) in &self.marks {
            let symbol = self.cells[at];
            if matches!(mark, Mark::Symbol(_)) || scope.is_wall[symbol as usize] && scope.is_open(symbol) {
                self.cells[at] = scope.is_wall[..scope.paints].iter().position(|is_wall| !is_wall).unwrap_or(0) as u32;
            }
        }
    }

    /// Changes it a little, or now and then not at all.
    pub(super) fn change(&mut self, scope: &Scope, dice: &mut Dice) {
        let is_elastic = scope.sizes.is_some_and(|sizes| sizes.least != sizes.most);
        // In per cent. The share of a change that this design cannot take goes to repainting.
        match dice.below(100) {
            0..15 if !self.marks.is_empty() => self.move_mark(scope, dice),
            15..17 if !self.values.is_empty() => {
                let variable = dice.below(self.values.len());
                self.values[variable] = scope.variables[variable].draw(dice).or(self.values[variable].take());
            }
            17..19 if is_elastic => self.resize(scope, dice),
            // Moving a wall keeps a tight room whole more often than adding or taking one does.
            45.. => {
                let Some(at) = self.open_cell(scope, dice) else { return };
                let is_unlike =
                    |&other: &usize| self.cells[other] != self.cells[at] && scope.is_open(self.cells[other]);
                let unlike = (0..8).map(|_| self.near(at, dice)).find(is_unlike);
                match unlike {
                    Some(other) => self.cells.swap(at, other),
                    None => self.repaint(scope, dice),
                }
            }
            _ => self.repaint(scope, dice),
        }
        self.clear_under_marks(scope);
    }

    /// One to three neighbouring cells.
    fn repaint(&mut self, scope: &Scope, dice: &mut Dice) {
        let Some(mut at) = self.open_cell(scope, dice) else { return };
        for _ in 0..=dice.below(3) {
            if scope.is_open(self.cells[at]) {
                self.cells[at] = other_paint(scope, self.cells[at], dice);
            }
            at = self.near(at, dice);
        }
    }

    /// One of the eight around it; at the edge, perhaps itself.
    fn near(&self, at: usize, dice: &mut Dice) -> usize {
        let by = Direction::NORTH.rotated(dice.below(8) as i64).offset();
        let cell = self.size.cell(at);
        let (last_row, last_col) = (self.size.rows as i64 - 1, self.size.cols as i64 - 1);
        let turn_back = |at: i64, by: i64, last: i64| {
            if (0..=last).contains(&(at + by)) { at + by } else { (at - by).clamp(0, last) }
        };
        self.size.index(Cell { row: turn_back(cell.row, by.dy, last_row), col: turn_back(cell.col, by.dx, last_col) })
    }

    fn move_mark(&mut self, scope: &Scope, dice: &mut Dice) {
        let moved = dice.below(self.marks.len());
        let (mark, from) = self.marks[moved];
        let near = (dice.fraction() < 0.7).then(|| self.near(from, dice)).filter(|&to| scope.is_open(self.cells[to]));
        let Some(to) = near.or_else(|| self.open_cell(scope, dice)) else { return };
        if let Some(rival) = self.rival(mark, to) {
            self.marks[rival].1 = from;
        }
        self.marks[moved].1 = to;
        // Half the time it changes places with what was there.
        if dice.below(2) == 0 && scope.is_open(self.cells[from]) {
            self.cells.swap(from, to);
        }
    }

    /// Doubles or drops a row or a column.
    fn resize(&mut self, scope: &Scope, dice: &mut Dice) {
        let axis = [Axis::Rows, Axis::Cols][dice.below(2)];
        let (length, grows) = (axis.length(self.size), dice.below(2) == 0);
        let strip = dice.below(length);
        let resized = if grows {
            self.of_strips(scope, axis, (0..=strip).chain(strip..length).collect())
        } else {
            self.without(scope, axis, strip..strip + 1)
        };
        let is_allowed = |resized: &Self| scope.sizes.is_some_and(|sizes| sizes.contains(resized.size));
        if let Some(resized) = resized.filter(is_allowed) {
            *self = resized;
        }
    }

    pub(super) fn without(&self, scope: &Scope, axis: Axis, strips: Range<usize>) -> Option<Self> {
        self.of_strips(scope, axis, (0..axis.length(self.size)).filter(|strip| !strips.contains(strip)).collect())
    }

    /// Made of these rows or columns, which are in order. A mark on another goes to the next. `None` if they do not fit.
    fn of_strips(&self, scope: &Scope, axis: Axis, strips: Vec<usize>) -> Option<Self> {
        let size = match axis {
            Axis::Rows => Size { rows: strips.len(), ..self.size },
            Axis::Cols => Size { cols: strips.len(), ..self.size },
        };
        if !(self.own_cells().max(1)..=MAX_CELLS).contains(&size.area()) || self.has_fixed_cells(scope) {
            return None;
        }
        let paint = |mut cell: Cell| {
            *axis.of(&mut cell) = strips[*axis.of(&mut cell) as usize] as i64;
            self.cells[self.size.index(cell)]
        };
        let mut design =
            Self { size, cells: size.cells().map(paint).collect(), marks: Vec::new(), values: self.values.clone() };
        for &(mark, at) in &self.marks {
            let mut cell = self.size.cell(at);
            let along = axis.of(&mut cell);
            *along = strips.partition_point(|&strip| (strip as i64) < *along).min(strips.len() - 1) as i64;
            design.add_mark(scope, mark, size.index(cell));
        }
        Some(design)
    }

    pub(super) fn own_cells(&self) -> usize {
        own_cells(self.marks.iter().map(|&(mark, _)| mark))
    }

    /// What shrinking makes less: the cells, then the walls, then all else that is painted.
    pub(super) fn bulk(&self, scope: &Scope) -> [usize; 3] {
        let count = |counts: &dyn Fn(u32) -> bool| self.cells.iter().filter(|&&symbol| counts(symbol)).count();
        [self.cells.len(), count(&|symbol| scope.is_wall[symbol as usize]), count(&|symbol| symbol != 0)]
    }

    /// The cells of `start` or `goal`, as a field gives them.
    pub(super) fn placed(&self, scope: &Scope, class: usize) -> impl Iterator<Item = Cell> {
        let marks = self.marks.iter().filter(move |(mark, _)| *mark == Mark::Field(class));
        marks.map(|&(_, at)| scope.border().cell(self.size.cell(at)))
    }

    /// With the scope's fields, and cells counted from `origin`.
    pub fn record(&self, scope: &Scope, origin: i64) -> Record<'static> {
        let placed = |class| self.placed(scope, class).map(|cell| cell.shown(origin)).collect::<Vec<_>>().join("; ");
        let text = |name: &String| {
            let variable = scope.variables.iter().zip(&self.values).find(|(variable, _)| variable.name == *name);
            match (scope.fixed.iter().find(|(fixed, _)| fixed == name), variable, &**name) {
                (Some((_, text)), ..) => text.clone(),
                (_, Some((variable, value)), _) => {
                    value.as_ref().map_or_else(String::new, |value| variable.spell(value))
                }
                (.., "start") => placed(START),
                (.., "goal") => placed(GOAL),
                _ => write_grid(&self.drawing(scope), '/', &scope.tiles),
            }
        };
        let fields = scope.fields.iter().map(|name| Field::new(text(name))).collect();
        Record { names: scope.fields.clone().into(), fields, ..Record::default() }
    }

    fn drawing(&self, scope: &Scope) -> Drawing {
        let (mut drawing, ids) = scope.blank(self.size);
        self.draw(scope, &mut drawing, &ids);
        drawing
    }

    /// The room for a file of grids, in which the start shows the heading.
    pub fn drawing_with_heading(&self, scope: &Scope) -> Drawing {
        let mut drawing = self.drawing(scope);
        let heading = scope.variables.iter().zip(&self.values).find(|(variable, _)| variable.name == "heading");
        if let Some(heading) = heading.and_then(|(_, value)| Direction::of(value.as_ref()?.offset())) {
            show_heading(&mut drawing, &scope.tiles[0], heading);
        }
        drawing
    }

    /// The drawing and its ids must come from [`Scope::blank`].
    pub(super) fn draw(&self, scope: &Scope, drawing: &mut Drawing, ids: &[SymbolId]) {
        let border = scope.border();
        for (at, &symbol) in self.cells.iter().enumerate() {
            drawing.set(border.index(self.size, at), ids[symbol as usize]);
        }
        for &(mark, at) in &self.marks {
            if let Mark::Symbol(symbol) = mark {
                drawing.set(border.index(self.size, at), ids[symbol as usize]);
            }
        }
    }

    /// Equal designs have equal fingerprints, and for all practical purposes no others do.
    pub(super) fn fingerprint(&self) -> u128 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        std::hash::Hash::hash(self, &mut hasher);
        hasher.digest128()
    }

    /// The memory that one of so many cells takes.
    pub(super) fn bytes(cells: usize) -> usize {
        2 * size_of::<Self>() + size_of::<u32>() * cells
    }
}

fn other_paint(scope: &Scope, paint: u32, dice: &mut Dice) -> u32 {
    match scope.paints as u32 {
        1 => 0,
        paints => (paint + 1 + dice.below(scope.paints - 1) as u32) % paints,
    }
}
