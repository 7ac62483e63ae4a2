//! The search's representation of a room, and how one is created, mutated and written out.

use std::ops::Range;

use super::scope::{MAX_CELLS, Mark, SearchScope, cells_for_marks};
use crate::base::grid::{Cell, Direction, Size};
use crate::base::value::Value;
use crate::io::dataset::{Field, Record};
use crate::language::room::{Drawing, SymbolId, write_grid};
use crate::language::rule::tiles::{GOAL, START};
use crate::tools::generate::{SeededRng, Sizes, VariedField, show_heading};

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Design {
    pub(super) size: Size,
    /// Each cell's index into the scope's symbols, in reading order. A mark may cover it.
    pub(super) cells: Vec<u32>,
    /// The marks, each with the index of its cell.
    pub(super) marks: Vec<(Mark, usize)>,
    /// The value of each of the scope's variables.
    pub(super) values: Vec<Option<Value>>,
}

impl Clone for Design {
    fn clone(&self) -> Self {
        Self { size: self.size, cells: self.cells.clone(), marks: self.marks.clone(), values: self.values.clone() }
    }

    /// Reuses the existing buffers, which a derived `Clone` would not do.
    fn clone_from(&mut self, other: &Self) {
        self.size = other.size;
        self.cells.clone_from(&other.cells);
        self.marks.clone_from(&other.marks);
        self.values.clone_from(&other.values);
    }
}

/// A choice between rows and columns. A *strip* is one row or one column.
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
    pub(super) fn of_random_size(scope: &SearchScope, rng: &mut SeededRng) -> Self {
        let sizes = scope.sizes.expect("a scope that makes rooms has sizes");
        Self::random(scope, sizes.draw(scope.cells_for_marks(), rng), rng)
    }

    pub(super) fn random(scope: &SearchScope, size: Size, rng: &mut SeededRng) -> Self {
        let painted = 0.5 * rng.fraction();
        let mut cells = scope.sketch.as_ref().map_or_else(|| vec![0; size.area()], |sketch| sketch.to_vec());
        for cell in cells.iter_mut().filter(|cell| scope.is_open(**cell)) {
            if rng.fraction() < painted {
                *cell = other_paint(scope, 0, rng);
            }
        }
        let mut design = Self { size, cells, ..Self::default() };
        for &mark in &scope.marks {
            let at = design.open_cell(scope, rng).expect("a new room has open cells");
            design.add_mark(scope, mark, at);
        }
        let value =
            |(at, variable): (usize, &VariedField)| variable.draw(rng).or_else(|| scope.values.get(at)?.clone());
        design.values = scope.variables.iter().enumerate().map(value).collect();
        design.clear_under_marks(scope);
        design
    }

    /// Returns a scope for new rooms of `size` that have this design's marks and values.
    pub(super) fn scope_at(&self, scope: &SearchScope, size: Size) -> SearchScope {
        let (marks, values) = (self.marks.iter().map(|&(mark, _)| mark).collect(), self.values.clone());
        SearchScope { sizes: Some(Sizes::between(size, size)), makes_rooms: true, marks, values, ..scope.clone() }
    }

    /// Picks a random cell that the search may change.
    fn open_cell(&self, scope: &SearchScope, rng: &mut SeededRng) -> Option<usize> {
        let first = rng.below(self.cells.len());
        if scope.is_open(self.cells[first]) {
            return Some(first);
        }
        let mut open = (0..self.cells.len()).filter(|&at| scope.is_open(self.cells[at]));
        let count = open.clone().count();
        open.nth(rng.below(count))
    }

    /// Returns whether any cell is fixed. Such a design keeps its size, since resizing would move those cells.
    pub(super) fn has_fixed_cells(&self, scope: &SearchScope) -> bool {
        !self.cells.iter().all(|&symbol| scope.is_open(symbol))
    }

    /// Puts a mark on the cell `at`, or if that is taken, on the next free cell.
    fn add_mark(&mut self, scope: &SearchScope, mark: Mark, at: usize) {
        let mut cells = (at..self.cells.len()).chain(0..at);
        let free = cells
            .find(|&at| scope.is_open(self.cells[at]) && self.conflicting_mark(mark, at).is_none())
            .expect("there are cells enough");
        self.marks.push((mark, free));
    }

    /// Returns the index of the mark that keeps `mark` off the cell `at`. Only two symbol marks conflict.
    fn conflicting_mark(&self, mark: Mark, at: usize) -> Option<usize> {
        let is_symbol = |mark| matches!(mark, Mark::Symbol(_));
        self.marks.iter().position(|&(other, cell)| cell == at && is_symbol(mark) && is_symbol(other))
    }

    /// Resets the cells that symbol marks cover, so that equal rooms are equal designs. It also removes any open wall
    /// from under a start or a goal.
    pub(super) fn clear_under_marks(&mut self, scope: &SearchScope) {
        for &(mark, at) in &self.marks {
            let symbol = self.cells[at];
            if matches!(mark, Mark::Symbol(_)) || scope.is_wall[symbol as usize] && scope.is_open(symbol) {
                self.cells[at] = scope.is_wall[..scope.paints].iter().position(|is_wall| !is_wall).unwrap_or(0) as u32;
            }
        }
    }

    /// Applies one small random mutation, which occasionally changes nothing.
    pub(super) fn mutate(&mut self, scope: &SearchScope, rng: &mut SeededRng) {
        let can_resize = scope.sizes.is_some_and(|sizes| sizes.least != sizes.most);
        // The ranges are percentages. A mutation that does not apply to this design falls through to repainting.
        match rng.below(100) {
            0..15 if !self.marks.is_empty() => self.move_mark(scope, rng),
            15..17 if !self.values.is_empty() => {
                let variable = rng.below(self.values.len());
                self.values[variable] = scope.variables[variable].draw(rng).or(self.values[variable].take());
            }
            17..19 if can_resize => self.resize(scope, rng),
            // Swapping two nearby cells moves a wall, which breaks a good room less often than adding or removing one.
            45.. => {
                let Some(at) = self.open_cell(scope, rng) else { return };
                let is_unlike =
                    |&other: &usize| self.cells[other] != self.cells[at] && scope.is_open(self.cells[other]);
                let unlike = (0..8).map(|_| self.near(at, rng)).find(is_unlike);
                match unlike {
                    Some(other) => self.cells.swap(at, other),
                    None => self.repaint(scope, rng),
                }
            }
            _ => self.repaint(scope, rng),
        }
        self.clear_under_marks(scope);
    }

    /// Repaints one to three neighbouring cells.
    fn repaint(&mut self, scope: &SearchScope, rng: &mut SeededRng) {
        let Some(mut at) = self.open_cell(scope, rng) else { return };
        for _ in 0..=rng.below(3) {
            if scope.is_open(self.cells[at]) {
                self.cells[at] = other_paint(scope, self.cells[at], rng);
            }
            at = self.near(at, rng);
        }
    }

    /// Picks one of the eight neighbours of `at`. A step over the edge is reflected, so in a room that is one cell wide
    /// the result may be `at` itself.
    fn near(&self, at: usize, rng: &mut SeededRng) -> usize {
        let by = Direction::NORTH.rotated(rng.below(8) as i64).offset();
        let cell = self.size.cell(at);
        let (last_row, last_col) = (self.size.rows as i64 - 1, self.size.cols as i64 - 1);
        let turn_back = |at: i64, by: i64, last: i64| {
            if (0..=last).contains(&(at + by)) { at + by } else { (at - by).clamp(0, last) }
        };
        self.size.index(Cell { row: turn_back(cell.row, by.dy, last_row), col: turn_back(cell.col, by.dx, last_col) })
    }

    fn move_mark(&mut self, scope: &SearchScope, rng: &mut SeededRng) {
        let moved = rng.below(self.marks.len());
        let (mark, from) = self.marks[moved];
        let near = (rng.fraction() < 0.7).then(|| self.near(from, rng)).filter(|&to| scope.is_open(self.cells[to]));
        let Some(to) = near.or_else(|| self.open_cell(scope, rng)) else { return };
        if let Some(conflicting_mark) = self.conflicting_mark(mark, to) {
            self.marks[conflicting_mark].1 = from;
        }
        self.marks[moved].1 = to;
        // Half of the time, the two cells also swap their paints.
        if rng.below(2) == 0 && scope.is_open(self.cells[from]) {
            self.cells.swap(from, to);
        }
    }

    /// Duplicates or removes a random row or column.
    fn resize(&mut self, scope: &SearchScope, rng: &mut SeededRng) {
        let axis = [Axis::Rows, Axis::Cols][rng.below(2)];
        let (length, grows) = (axis.length(self.size), rng.below(2) == 0);
        let strip = rng.below(length);
        let resized = if grows {
            self.select_strips(scope, axis, (0..=strip).chain(strip..length).collect())
        } else {
            self.without(scope, axis, strip..strip + 1)
        };
        let is_allowed = |resized: &Self| scope.sizes.is_some_and(|sizes| sizes.contains(resized.size));
        if let Some(resized) = resized.filter(is_allowed) {
            *self = resized;
        }
    }

    pub(super) fn without(&self, scope: &SearchScope, axis: Axis, strips: Range<usize>) -> Option<Self> {
        self.select_strips(scope, axis, (0..axis.length(self.size)).filter(|strip| !strips.contains(strip)).collect())
    }

    /// Builds a design from these rows or columns, which must be in order and may repeat. A mark on a strip that is
    /// left out moves to the next. Returns `None` if the result is too large, is too small for the marks, or would move
    /// fixed cells.
    fn select_strips(&self, scope: &SearchScope, axis: Axis, strips: Vec<usize>) -> Option<Self> {
        let size = match axis {
            Axis::Rows => Size { rows: strips.len(), ..self.size },
            Axis::Cols => Size { cols: strips.len(), ..self.size },
        };
        if !(self.cells_for_marks().max(1)..=MAX_CELLS).contains(&size.area()) || self.has_fixed_cells(scope) {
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

    pub(super) fn cells_for_marks(&self) -> usize {
        cells_for_marks(self.marks.iter().map(|&(mark, _)| mark))
    }

    /// Returns the key that shrinking minimizes: the numbers of cells, of walls, and of cells without the first paint.
    pub(super) fn complexity(&self, scope: &SearchScope) -> [usize; 3] {
        let count = |counts: &dyn Fn(u32) -> bool| self.cells.iter().filter(|&&symbol| counts(symbol)).count();
        [self.cells.len(), count(&|symbol| scope.is_wall[symbol as usize]), count(&|symbol| symbol != 0)]
    }

    /// Returns the cells that the `start` or `goal` field lists, as positions in the whole room.
    pub(super) fn placed(&self, scope: &SearchScope, class: usize) -> impl Iterator<Item = Cell> {
        let marks = self.marks.iter().filter(move |(mark, _)| *mark == Mark::Field(class));
        marks.map(|&(_, at)| scope.border().cell(self.size.cell(at)))
    }

    /// Converts the design to a dataset record with the scope's fields, counting cells from `origin`.
    pub fn record(&self, scope: &SearchScope, origin: i64) -> Record<'static> {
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

    fn drawing(&self, scope: &SearchScope) -> Drawing {
        let (mut drawing, ids) = scope.blank(self.size);
        self.draw(scope, &mut drawing, &ids);
        drawing
    }

    /// Draws the room for a file of grids, in which the start's symbol shows the heading.
    pub fn drawing_with_heading(&self, scope: &SearchScope) -> Drawing {
        let mut drawing = self.drawing(scope);
        let heading = scope.variables.iter().zip(&self.values).find(|(variable, _)| variable.name == "heading");
        if let Some(heading) = heading.and_then(|(_, value)| Direction::of(value.as_ref()?.offset())) {
            show_heading(&mut drawing, &scope.tiles[0], heading);
        }
        drawing
    }

    /// Writes the cells and marks into `drawing`. The drawing and `ids` must come from [`SearchScope::blank`].
    pub(super) fn draw(&self, scope: &SearchScope, drawing: &mut Drawing, ids: &[SymbolId]) {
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

    /// Returns a 128-bit hash, which is long enough to stand for the design when removing duplicates.
    pub(super) fn fingerprint(&self) -> u128 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        std::hash::Hash::hash(self, &mut hasher);
        hasher.digest128()
    }

    /// Estimates the memory that a design with this many cells takes.
    pub(super) fn bytes(cells: usize) -> usize {
        2 * size_of::<Self>() + size_of::<u32>() * cells
    }
}

fn other_paint(scope: &SearchScope, paint: u32, rng: &mut SeededRng) -> u32 {
    match scope.paints as u32 {
        1 => 0,
        paints => (paint + 1 + rng.below(scope.paints - 1) as u32) % paints,
    }
}
