//! Lowers operations on sets of cells. A plane of one word stays in a register, a short one is processed by inline code
//! a word at a time, and a longer one by helpers.

use std::rc::Rc;

use super::lowerer::{Buffer, CellSet, CellStore, CellWords, Displacement, Lowerer};
use crate::base::grid::Offset;
use crate::base::value::{Type, Value};
use crate::engine::ir::{ANY, Variable, Word};
use crate::engine::program::memory::{Helper, PLANE_WORDS};
use crate::language::rule::expr::{Expr, Read, Term, Uses};

/// Up to this many words are copied without a call.
const FEW_WORDS: usize = 8;
/// Planes of up to this many words are combined and counted without a call.
const SHORT_PLANE: usize = 4;
/// A loop over a plane of more than this many words polls the clock as it goes.
const MANY_WORDS: usize = 1 << 10;

impl Lowerer<'_> {
    /// Returns the plane at an address. `is_fixed` promises that it does not change while the function runs.
    pub fn plane_at(&self, address: usize, is_fixed: bool) -> CellWords {
        match self.layout.plane_words() {
            1 if is_fixed => CellWords::One(self.ir.load_fixed(address, 0)),
            1 => CellWords::One(self.ir.load(address, 0)),
            words => CellWords::Many(Rc::new(address..address + words)),
        }
    }

    /// Returns the plane of all the room's cells.
    pub fn room(&self) -> CellWords {
        self.plane_at(self.shared.map.at.room, true)
    }

    /// Returns the cells that are `reached` or `on_best_path`.
    pub fn found(&self) -> CellWords {
        self.plane_at(self.shared.map.at.marked, true)
    }

    /// Loads a word of a buffer. Repeated loads from a class that never changes are merged.
    pub fn load(&self, buffer: &Buffer, index: Word) -> Word {
        let is_fixed = self.shared.map.planes.iter().any(|&(_, address)| address == buffer.start);
        if is_fixed { self.ir.load_fixed(buffer.start, index) } else { self.ir.load(buffer.start, index) }
    }

    /// Returns the number of a buffer's words that are in use. A plane's later words lie beyond the room's last row,
    /// and may hold anything.
    pub fn words_in_use(&self, buffer: &Buffer) -> Word {
        if buffer.len() != self.layout.plane_words() {
            return buffer.len().into();
        }
        self.ir.clamp(self.ir.load_fixed(PLANE_WORDS, 0), (1, buffer.len() as i64))
    }

    pub fn in_memory(&mut self, words: &CellWords) -> Buffer {
        match words {
            CellWords::One(word) => self.spill(&[*word]),
            CellWords::Many(buffer) => buffer.clone(),
        }
    }

    pub fn copy_words(&self, (base, index): (usize, Word), from: usize, count: usize) {
        if count > FEW_WORDS {
            self.call(Helper::Copy, &[self.ir.add(index, base), from.into(), count.into()]);
            return;
        }
        for word in 0..count {
            self.ir.store(base + word, index, self.ir.load(from, word));
        }
    }

    pub fn copy_to(&self, address: usize, words: &CellWords) {
        match words {
            CellWords::One(word) => self.ir.store(address, 0, *word),
            CellWords::Many(from) => self.copy_words((address, 0.into()), from.start, from.len()),
        }
    }

    /// Returns a writable copy, which the caller must give back with [`Lowerer::release`].
    pub fn writable(&mut self, words: &CellWords) -> CellStore {
        match words {
            CellWords::One(word) => CellStore::Variable(self.ir.variable(*word, ANY)),
            CellWords::Many(from) => {
                let copy = self.buffer(from.len());
                self.copy_to(copy.start, words);
                CellStore::Memory(copy)
            }
        }
    }

    pub fn release(&self, store: CellStore) -> CellWords {
        match store {
            CellStore::Variable(variable) => CellWords::One(self.ir.release(variable)),
            CellStore::Memory(buffer) => CellWords::Many(buffer),
        }
    }

    /// Returns a copy of a set, which later steps cannot change.
    pub fn copy_of_set(&mut self, cells: CellSet) -> CellSet {
        let CellSet::Plane(plane) = cells else { return cells };
        let copy = self.writable(&plane);
        CellSet::Plane(self.release(copy))
    }

    /// Calls a helper that writes a plane.
    fn plane_from(&mut self, helper: Helper, source: &CellWords, more: &[Word]) -> CellWords {
        let (source, result) = (self.in_memory(source), self.buffer(self.layout.plane_words()));
        self.call(helper, &[&[result.start.into(), source.start.into()], more].concat());
        if result.len() == 1 { self.plane_at(result.start, false) } else { CellWords::Many(result) }
    }

    /// Combines two planes. `how` must be `And`, `Or`, `Xor` or `AndNot`.
    pub fn combine(&mut self, how: Helper, a: &CellWords, b: &CellWords) -> CellWords {
        let ir = self.ir;
        let apply = |a, b| match how {
            Helper::And => ir.and(a, b),
            Helper::Or => ir.or(a, b),
            Helper::Xor => ir.xor(a, b),
            _ => ir.and(a, ir.xor(b, -1)),
        };
        match (a, b) {
            (&CellWords::One(a), &CellWords::One(b)) => CellWords::One(apply(a, b)),
            (CellWords::Many(a), CellWords::Many(b)) if a.len() <= SHORT_PLANE => {
                let word = |at: usize| apply(self.load(a, at.into()), self.load(b, at.into()));
                CellWords::Many(self.spill(&(0..a.len()).map(word).collect::<Vec<_>>()))
            }
            _ => {
                let b = self.in_memory(b);
                self.plane_from(how, a, &[b.start.into()])
            }
        }
    }

    /// Returns the plane if the condition holds, and otherwise an empty plane.
    pub fn keep_if(&mut self, plane: &CellWords, condition: Word) -> CellWords {
        match *plane {
            _ if condition.constant() == Some(1) => plane.clone(),
            CellWords::One(word) => CellWords::One(self.ir.select(condition, word, 0)),
            CellWords::Many(_) => self.plane_from(Helper::KeepIf, plane, &[condition]),
        }
    }

    pub fn no_cells(&mut self) -> CellWords {
        self.keep_if(&self.room(), 0.into())
    }

    /// Returns the cells from which an offset leads into a plane.
    pub fn leading_to(&mut self, plane: &CellWords, by: Displacement) -> CellWords {
        let ir = self.ir;
        if by.constant() == Some([0, 0]) {
            return plane.clone();
        }
        if let (&CellWords::One(word), Some([dy @ -63..=63, dx @ -63..=63])) = (plane, by.constant())
            && !self.rule.wrap
            && let Some(CellWords::One(outside)) = self.hoisted_plane(&is_outside(Offset { dy, dx }))
            && let CellWords::One(room) = self.room()
        {
            let distance = dy * self.layout.stride() as i64 + dx;
            let shifted = if distance < 0 { ir.shl(word, -distance) } else { ir.shr(word, distance) };
            return CellWords::One(ir.and(shifted, ir.xor(room, outside)));
        }
        self.plane_from(Helper::LeadingTo, plane, &[by.dy, by.dx])
    }

    /// Returns the cells that an offset leads to from those of a plane.
    pub fn moved(&mut self, plane: &CellWords, by: Displacement) -> CellWords {
        let [dy, dx] = [by.dy, by.dx].map(|part| self.ir.checked_sub(0, part, self.bailout));
        self.leading_to(plane, Displacement::new(dy, dx))
    }

    pub fn is_empty(&self, plane: &CellWords) -> Word {
        match plane {
            CellWords::One(word) => self.ir.eq(*word, 0),
            CellWords::Many(buffer) if buffer.len() <= SHORT_PLANE => {
                self.ir.eq(self.population(&CellSet::Plane(plane.clone())), 0)
            }
            CellWords::Many(buffer) => {
                self.ir.eq(self.call(Helper::NextWord, &[buffer.start.into(), 0.into()]), self.words_in_use(buffer))
            }
        }
    }

    pub fn population(&self, cells: &CellSet) -> Word {
        let ir = self.ir;
        match cells {
            CellSet::Few(cells) => {
                cells.iter().fold(0.into(), |count, &cell| ir.add(count, ir.lt(cell, self.layout.capacity)))
            }
            CellSet::Plane(CellWords::One(word)) => ir.count_ones(*word),
            CellSet::Plane(CellWords::Many(buffer)) if buffer.len() <= SHORT_PLANE => {
                let count = |at: usize| {
                    ir.select(ir.lt(at, self.words_in_use(buffer)), ir.count_ones(self.load(buffer, at.into())), 0)
                };
                (0..buffer.len()).fold(0.into(), |sum, at| ir.add(sum, count(at)))
            }
            CellSet::Plane(CellWords::Many(buffer)) => {
                ir.and(self.call(Helper::Count, &[buffer.start.into()]), 2 * self.cell_mask() + 1)
            }
        }
    }

    pub fn contains(&self, cells: &CellSet, cell: Word) -> Word {
        match cells {
            CellSet::Few(cells) => cells.iter().fold(0.into(), |any, &own| self.ir.or(any, self.ir.eq(own, cell))),
            CellSet::Plane(plane) => self.bit(plane, cell),
        }
    }

    pub fn as_plane(&mut self, cells: &CellSet) -> CellWords {
        let few = match cells {
            CellSet::Plane(plane) => return plane.clone(),
            CellSet::Few(few) => few,
        };
        let plane = match self.no_cells() {
            CellWords::Many(buffer) => CellStore::Memory(buffer),
            empty => self.writable(&empty),
        };
        for &cell in few {
            let skip = self.ir.label();
            self.set_entry(&plane, self.ir.below(cell, self.layout.capacity, skip), 1, 1.into(), false);
            self.ir.bind(skip);
        }
        self.release(plane)
    }

    /// Lowers a loop over the cells of a set, in its order. `body` must leave the set as it is.
    pub fn for_each_cell(&mut self, cells: &CellSet, carried: &[Variable], body: impl FnOnce(&mut Self, Word)) {
        let ir = self.ir;
        match cells {
            CellSet::Few(few) => {
                let stored = (few.len() > 1).then(|| self.spill(few));
                ir.count_up(few.len().into(), carried, |place| {
                    let cell =
                        stored.as_ref().map_or(few.first().copied().unwrap_or(place), |all| ir.load(all.start, place));
                    let skip = ir.label();
                    body(self, ir.below(cell, self.layout.capacity, skip));
                    ir.bind(skip);
                });
            }
            CellSet::Plane(CellWords::One(word)) => self.for_each_bit(*word, 0.into(), carried, body),
            CellSet::Plane(CellWords::Many(buffer)) => {
                let next = ir.variable(0, ANY);
                ir.repeat(&[carried, &[next]].concat(), |exit| {
                    let index = ir.below(ir.get(next), self.words_in_use(buffer), exit);
                    let word = ir.load(buffer.start, index);
                    if buffer.len() > MANY_WORDS {
                        ir.when(word, || _ = self.call(Helper::Poll, &[]));
                    }
                    self.for_each_bit(word, ir.shl(index, 6), carried, body);
                    ir.set(next, ir.add(index, 1));
                    if buffer.len() > FEW_WORDS {
                        ir.when(ir.eq(word, 0), || {
                            ir.set(next, self.call(Helper::NextWord, &[buffer.start.into(), index]))
                        });
                    }
                });
                ir.release(next);
            }
        }
    }

    /// Lowers a loop over the set bits of a word, as cells. `first` is the cell of the word's lowest bit.
    fn for_each_bit(&mut self, word: Word, first: Word, carried: &[Variable], body: impl FnOnce(&mut Self, Word)) {
        let ir = self.ir;
        let rest = ir.variable(word, ANY);
        ir.repeat(&[carried, &[rest]].concat(), |exit| {
            let bits = ir.get(rest);
            ir.branch(bits, false, exit);
            body(self, self.as_cell(ir.or(first, ir.trailing_zeros(bits))));
            ir.set(rest, ir.and(bits, ir.sub(bits, 1)));
        });
        ir.release(rest);
    }
}

/// Builds the condition that an offset leads out of the room.
fn is_outside(by: Offset) -> Expr {
    let offset = Expr::constant(Value::Offset(by), Default::default());
    Expr::new(Term::Read(Read::Outside(offset)), Type::Condition, Default::default(), Uses::CELL)
}
