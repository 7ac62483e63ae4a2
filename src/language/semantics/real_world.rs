//! A real room, as the interpreter sees it in the course of one action.

use std::sync::Arc;

use super::contents::{Agent, Contents, held_value};
use super::problem::Problem;
use super::query_cache::QueryCaches;
use super::world::{Halt, RoomSnapshot, WholeRoom, World};
use crate::base::grid::{Bits, Cell, Offset, Size};
use crate::base::value::Value;
use crate::language::rule::tiles::{ClassId, VISITED};

/// The number of values, or of words of a layer, whose copying counts as one unit of work.
const WORDS_COPIED_PER_UNIT: usize = 16;

pub(crate) struct RealWorld<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) contents: Contents,
    pub(super) entered: Vec<Cell>,
    pub(super) found: Option<&'a Bits>,
}

impl RealWorld<'_> {
    fn layer(&self, class: ClassId) -> usize {
        self.problem.rule.layer(class).expect("a step has named the class")
    }
}

impl World for RealWorld<'_> {
    fn cell_at(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        Ok(self.size().cell_at(from, by, self.problem.rule.wrap))
    }

    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt> {
        let Problem { rule, board, .. } = self.problem;
        Ok(match rule.layer(class) {
            Some(layer) => self.contents.layers[layer].get(board.size.index(cell)),
            None => board.has(class, cell),
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        let Problem { rule, board, .. } = self.problem;
        Ok(match rule.kept_values(class) {
            Some(kept) => Some(held_value(
                self.contents.values[kept][board.size.index(cell)],
                rule.tiles.classes[class].value_type,
            )),
            None => board.legend.value(board.kind(cell), class).cloned(),
        })
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        let (rule, size) = (self.problem.rule, self.size());
        if let Some(layer) = rule.layer(class)
            && self.contents.layers[layer].get(size.index(cell)) != member
        {
            Arc::make_mut(&mut self.contents.layers[layer]).set(size.index(cell), member);
            if let Some(kept) = rule.kept_values(class) {
                Arc::make_mut(&mut self.contents.values[kept])[size.index(cell)] = 0;
            }
        }
        if class == VISITED {
            // A long loop may enter the same cells over and over, so duplicates are dropped to bound the list.
            if self.entered.len() > 2 * size.area() + 1000 {
                self.entered.sort_unstable();
                self.entered.dedup();
            }
            self.entered.push(cell);
        }
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.problem.budget.spend(work).map_err(Halt::Limit)
    }

    fn known_blocked(&mut self, _: Cell, _: &Agent) -> Option<bool> {
        None
    }

    fn whole(&mut self) -> Result<&mut dyn WholeRoom, Halt> {
        Ok(self)
    }
}

impl WholeRoom for RealWorld<'_> {
    fn size(&self) -> Size {
        self.problem.board.size
    }

    fn origin(&self) -> i64 {
        self.problem.board.origin
    }

    fn hold(&self, bytes: u64) -> Result<(), Halt> {
        let cached = self.problem.caches.bytes_per_cell() * self.size().area();
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
        self.problem.budget.hold(bytes.saturating_add(cached)).map_err(Halt::Limit)
    }

    fn cells_of(&self, class: ClassId) -> &Bits {
        &self.contents.layers[self.layer(class)]
    }

    fn set_class(&mut self, class: ClassId, cells: Bits) {
        let layer = self.layer(class);
        if let Some(kept) = self.problem.rule.kept_values(class) {
            for index in self.contents.layers[layer].difference(&cells).iter() {
                Arc::make_mut(&mut self.contents.values[kept])[index] = 0;
            }
        }
        self.contents.layers[layer] = Arc::new(cells);
    }

    fn put_value(&mut self, class: ClassId, cell: Cell, value: i64) -> Result<(), Halt> {
        let (size, kept) = (self.size(), self.problem.rule.kept_values(class).expect("a step has given it a value"));
        let is_shared = Arc::strong_count(&self.contents.values[kept]) > 1;
        self.spend(1 + if is_shared { (size.area() / WORDS_COPIED_PER_UNIT) as u64 } else { 0 })?;
        self.put(class, cell, true);
        Arc::make_mut(&mut self.contents.values[kept])[size.index(cell)] = value;
        Ok(())
    }

    fn is_found(&self, cell: Cell) -> bool {
        self.found.is_some_and(|found| found.get(self.size().index(cell)))
    }

    /// Takes a snapshot. It is charged for a full copy, because a later write must copy the arrays that it shares.
    fn save(&self) -> Result<RoomSnapshot, Halt> {
        let words =
            self.contents.layers.len() * self.size().area() / 64 + self.contents.values.len() * self.size().area();
        let work = 1 + (words + self.entered.len()) / WORDS_COPIED_PER_UNIT;
        self.problem.budget.spend(work as u64).map_err(Halt::Limit)?;
        Ok(RoomSnapshot { contents: self.contents.clone(), entered: self.entered.clone() })
    }

    fn restore(&mut self, saved: RoomSnapshot) {
        RoomSnapshot { contents: self.contents, entered: self.entered } = saved;
    }

    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn caches(&self) -> &QueryCaches {
        &self.problem.caches
    }
}
