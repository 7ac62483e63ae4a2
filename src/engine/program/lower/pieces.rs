//! Lowers the movement of the agent, a lane, a piece of an `each`, or a group that moves as one body.

use std::ops::Range;
use std::rc::Rc;

use super::cells::NEAR;
use super::lowerer::{
    CellSet, CellStore, CellWords, Displacement, Focus, LayerStore, List, Lowerer, MovingPiece, Purpose,
};
use crate::base::value::Type;
use crate::engine::ir::{Label, Word};
use crate::engine::program::memory::Helper;
use crate::language::rule::expr::{Expr, Uses};
use crate::language::rule::tiles::{ClassId, VISITED};

/// A move in a room that wraps can be of any length. One that is longer than this is left to the reference interpreter,
/// which skips whole laps.
const MAX_MOVE: i64 = 1 << 24;

impl Lowerer<'_> {
    /// Lowers a `move`, which goes cell by cell along a row, a column or a diagonal.
    pub fn move_along(&mut self, by: &Expr) {
        let (ir, by) = (self.ir, self.offset(by, self.focus()));
        if by.direction.is_some() {
            return self.travel(by, 1.into());
        }
        if by.dy.is_within(-1, 1) && by.dx.is_within(-1, 1) {
            return ir.when(ir.or(by.dy, by.dx), || self.travel(by, 1.into()));
        }
        let (down, across) = (self.abs(by.dy), self.abs(by.dx));
        ir.branch(ir.and(ir.ne(ir.min(down, across), 0), ir.ne(down, across)), true, self.bailout);
        let count = ir.max(down, across);
        let count = if self.rule.wrap { ir.below(count, MAX_MOVE, self.bailout) } else { count };
        self.travel(Displacement::new(ir.clamp(by.dy, (-1, 1)), ir.clamp(by.dx, (-1, 1))), count);
    }

    /// Moves through `count` cells, each a `step` from the last, and fails if one is blocked or outside the room.
    pub fn travel(&mut self, step: Displacement, count: Word) {
        let (ir, blocked) = (self.ir, self.fold(&self.rule.blocked));
        let Focus::Cell(start) = self.focus() else {
            let blocked = self.new_filter(&blocked, None);
            let blocked = self.in_memory(&blocked);
            let has_cells_left = self.call(Helper::Advance, &[blocked.start.into(), step.dy, step.dx, count]);
            return ir.branch(has_cells_left, false, self.failure);
        };
        if let Some(MovingPiece { group: Some((joined, members)), .. }) = self.mover.clone() {
            return self.move_group(&joined, &members, &blocked, step, count);
        }
        let cell = self.mover.as_ref().map_or(self.state.cell, |mover| mover.cell);
        let visited = if self.mover.is_none() { self.visited() } else { None };
        let carried: Vec<_> = [cell].into_iter().chain(visited.as_ref().and_then(CellStore::variable)).collect();
        ir.count_up(count, &carried, |_| {
            if count.range().1 > 64 {
                self.spend(1);
            }
            let next = self.cell_at(ir.get(cell), step, self.failure);
            let failure = self.failure;
            self.strictly(|lowerer| lowerer.test(&blocked, Focus::Cell(next), true, failure));
            ir.set(cell, next);
            if let Some(visited) = &visited {
                self.set_entry(visited, next, 1, 1.into(), true);
            }
        });
        for (class, is_in) in self.mover.as_ref().map_or(Vec::new(), |mover| mover.classes.clone()) {
            ir.when(is_in, || self.carry(class, start, ir.get(cell)));
        }
    }

    /// Returns the plane that records the cells that the agent enters, if there is one.
    fn visited(&self) -> Option<CellStore> {
        if self.rule.layer(VISITED).is_some() {
            return Some(self.layer_plane(VISITED));
        }
        let address = self.shared.map.at.marked;
        (self.purpose == Purpose::Walk)
            .then(|| CellStore::Memory(Rc::new(address..address + self.layout.plane_words())))
    }

    /// Moves a class, with its value, from `start` to `end`, if `start` is still in the class.
    fn carry(&mut self, class: ClassId, start: Word, end: Word) {
        if let LayerStore::Pieces(_) = self.layer(class) {
            return self.move_piece(class, start, end);
        }
        self.ir.when(self.has(class, start), || {
            let field = self.value_field(class, start);
            self.clear(class, start);
            self.mark(class, end, field);
        });
    }

    /// Lowers the body of an `each` for one piece.
    fn with_piece(&mut self, cell: Word, classes: Vec<(ClassId, Word)>, with: Option<&Expr>, body: Range<usize>) {
        let variable = self.ir.variable(cell, (0, self.cell_mask()));
        self.mover = Some(MovingPiece { cell: variable, classes, group: None });
        if let Some(with) = with {
            self.form_group(cell, with);
        }
        self.steps(body);
        if let Some((joined, members)) = self.mover.take().and_then(|mover| mover.group) {
            for store in members.into_iter().rev().chain([joined]) {
                self.release(store);
            }
        }
        self.ir.release(variable);
    }

    /// Jumps to `none` unless the piece is in one of the classes. If there is only one, its flag becomes the constant
    /// 1.
    fn require_a_class(&self, classes: &mut [(ClassId, Word)], none: Label) {
        self.ir.branch(classes.iter().fold(0.into(), |any, &(_, is_in)| self.ir.or(any, is_in)), false, none);
        if let [(_, is_in)] = classes {
            *is_in = 1.into();
        }
    }

    /// Lowers an `each` that has `at`, and so moves one piece, or a group if it also has `with`.
    pub fn each_at(&mut self, classes: &[ClassId], offset: &Expr, with: Option<&Expr>, body: Range<usize>) {
        let cell = self.target(offset, self.focus(), self.failure);
        let mut classes: Vec<_> = classes.iter().map(|&class| (class, self.has(class, cell))).collect();
        self.require_a_class(&mut classes, self.failure);
        self.with_piece(cell, classes, with, body);
    }

    /// Lowers an `each` over all the pieces that exist when it begins, starting with those farthest along `first`.
    pub fn each(&mut self, classes: &[ClassId], first: &Expr, body: Range<usize>) {
        let (ir, first, carried) = (self.ir, self.offset(first, self.focus()), self.carried_over(&body));
        // A lane would have to know whether a piece is in the agent's way.
        self.give_up_lane();
        let mut listed = Vec::new();
        for &class in classes {
            let cells = self.class(class);
            listed.push(self.copy_of_set(cells));
        }
        let take_turn = |lowerer: &mut Self, cell: Word| {
            let (gone, mut now) = (ir.label(), Vec::new());
            for (&class, before) in classes.iter().zip(&listed) {
                let was_in = if classes.len() == 1 { 1.into() } else { lowerer.contains(before, cell) };
                now.push((class, ir.and(lowerer.has(class, cell), was_in)));
            }
            lowerer.require_a_class(&mut now, gone);
            lowerer.with_piece(cell, now, None, body);
            ir.bind(gone);
        };
        if let Some(few) = self.few_in_order(&listed, first) {
            return self.for_each_cell(&CellSet::Few(few), &carried, take_turn);
        }
        self.spend(self.area());
        let all = self.union(&listed);
        if first.constant() == Some([0, 0]) {
            return self.for_each_cell(&CellSet::Plane(all), &carried, take_turn);
        }
        let (list, all) = (self.new_list(), self.in_memory(&all));
        self.call(Helper::ListPieces, &[list.into(), all.start.into(), first.dy, first.dx]);
        ir.count_up(self.length(&List::Host(list)), &carried, |place| {
            self.poll_periodically(place);
            let cell = self.as_cell(self.host_item(list, place, Type::Whole).parts()[0]);
            take_turn(self, cell);
        });
    }

    fn union(&mut self, sets: &[CellSet]) -> CellWords {
        let mut all = self.as_plane(&sets[0]);
        for set in &sets[1..] {
            let more = self.as_plane(set);
            all = self.combine(Helper::Or, &all, &more);
        }
        all
    }

    /// Returns the cells of all the sets without duplicates, with those farthest along `first` first. Returns `None`
    /// unless every set is a short list and the cells can be sorted inline.
    fn few_in_order(&self, sets: &[CellSet], first: Displacement) -> Option<Vec<Word>> {
        let (ir, mut cells) = (self.ir, Vec::new());
        for set in sets {
            let CellSet::Few(few) = set else { return None };
            cells.extend(few);
        }
        if cells.len() <= 1 {
            return Some(cells);
        }
        let is_near = first.dy.is_within(-NEAR, NEAR) && first.dx.is_within(-NEAR, NEAR);
        if !is_near || cells.len() > 16 || self.layout.capacity > 1 << 20 {
            return None;
        }
        // One key orders by the distance along the offset and then by the index, which is in its lowest bits.
        let index_mask = 2 * self.cell_mask() + 1;
        for cell in &mut cells {
            let along = ir.add(ir.mul(self.row(*cell), first.dy), ir.mul(self.col(*cell), first.dx));
            *cell = ir.sub(*cell, ir.mul(along, index_mask + 1));
        }
        self.sort(&mut cells);
        let is_repeat = |at: usize| if at > 0 && sets.len() > 1 { ir.eq(cells[at - 1], cells[at]) } else { 0.into() };
        let cell = |at: usize| ir.select(is_repeat(at), self.layout.capacity, ir.and(cells[at], index_mask));
        Some((0..cells.len()).map(cell).collect())
    }

    /// Returns the cells of the group that is being formed or moved.
    pub fn joined(&mut self) -> CellWords {
        match self.mover.as_ref().and_then(|mover| mover.group.as_ref()) {
            Some((joined, _)) => self.contents(joined),
            None => self.no_cells(),
        }
    }

    /// Grows the group from one cell, in rounds, until a round adds none.
    fn form_group(&mut self, first: Word, with: &Expr) {
        let (ir, mover) = (self.ir, self.mover.clone().expect("the first piece is set"));
        let planes: Vec<_> = mover.classes.iter().map(|&(class, _)| self.class(class)).collect();
        let (all, only_first) = (self.union(&planes), self.as_plane(&CellSet::Few(vec![first])));
        let joined = self.writable(&only_first);
        self.mover = Some(MovingPiece { group: Some((joined.clone(), Vec::new())), ..mover.clone() });
        let add_round = |lowerer: &mut Self| {
            let others = lowerer.combine(Helper::AndNot, &all, &lowerer.contents(&joined));
            lowerer.spend(lowerer.population(&CellSet::Plane(others.clone())));
            let joining = lowerer.new_filter(with, Some(&others));
            let grown = lowerer.combine(Helper::Or, &lowerer.contents(&joined), &joining);
            lowerer.assign(&joined, &grown);
            joining
        };
        if with.uses.intersects(Uses::JOINED) {
            ir.repeat(joined.variable().as_slice(), |exit| {
                let joining = add_round(self);
                ir.branch(self.is_empty(&joining), true, exit);
            });
        } else {
            add_round(self);
        }
        let mut members = Vec::new();
        if planes.len() > 1 {
            for plane in &planes {
                let plane = self.as_plane(plane);
                let own = self.combine(Helper::And, &plane, &self.contents(&joined));
                members.push(self.writable(&own));
            }
        }
        self.mover = Some(MovingPiece { group: Some((joined, members)), ..mover });
    }

    /// Moves a group `count` steps. Its classes stay where they are until the whole way is known to be clear.
    fn move_group(
        &mut self,
        joined: &CellStore,
        members: &[CellStore],
        blocked: &Expr,
        step: Displacement,
        count: Word,
    ) {
        let (ir, mover, start) = (self.ir, self.mover.clone().expect("a group is a mover"), self.contents(joined));
        let size = self.population(&CellSet::Plane(start.clone()));
        let ahead = self.writable(&start);
        ir.count_up(count, ahead.variable().as_slice(), |_| {
            if count.range().1 > 64 || self.layout.plane_words() > 1 {
                self.spend(size);
            }
            let moved = self.moved(&self.contents(&ahead), step);
            ir.branch(ir.eq(self.population(&CellSet::Plane(moved.clone())), size), false, self.failure);
            let entered = self.combine(Helper::AndNot, &moved, &start);
            let in_the_way = self.new_filter(blocked, Some(&entered));
            ir.branch(self.is_empty(&in_the_way), false, self.failure);
            self.assign(&ahead, &moved);
        });
        let end = self.release(ahead);
        let by = Displacement::new(ir.mul(step.dy, count), ir.mul(step.dx, count));
        for (place, &(class, _)) in mover.classes.iter().enumerate() {
            let own = members.get(place).map_or(start.clone(), |own| self.contents(own));
            self.carry_all(class, &own, by);
            if let Some(store) = members.get(place) {
                let moved = self.moved(&own, by);
                self.assign(store, &moved);
            }
        }
        self.assign(joined, &end);
        ir.set(mover.cell, self.cell_at(ir.get(mover.cell), by, self.bailout));
    }

    /// Moves a class, with its values, from those of `cells` that are still in it. All are removed before any is
    /// placed, so that they cannot overwrite each other.
    fn carry_all(&mut self, class: ClassId, cells: &CellWords, by: Displacement) {
        let store = self.layer_plane(class);
        let lifted = self.combine(Helper::And, cells, &self.contents(&store));
        let landed = self.moved(&lifted, by);
        let touched = self.combine(Helper::Or, &lifted, &landed);
        let digits = self.rule.kept_values(class).map_or(Vec::new(), |kept| self.state.values[kept].clone());
        for store in digits.iter().chain([&store]) {
            let before = self.contents(store);
            let (staying, own) =
                (self.combine(Helper::AndNot, &before, &touched), self.combine(Helper::And, &before, &lifted));
            let moved = self.moved(&own, by);
            let after = self.combine(Helper::Or, &staying, &moved);
            self.assign(store, &after);
        }
    }
}
