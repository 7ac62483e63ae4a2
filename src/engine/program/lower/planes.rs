//! Sets of cells. A plane of one word is worked on in place, a short one a word at a time, and a longer one by helpers.

use std::rc::Rc;

use super::lowerer::{Buffer, CellSet, Displacement, Lowerer, Store, Words};
use crate::base::grid::Offset;
use crate::base::value::{Type, Value};
use crate::engine::ir::{ANY, Variable, Word};
use crate::engine::program::memory::{Helper, PLANE_WORDS};
use crate::language::rule::expr::{Expr, Read, Term, Uses};

/// Up to this many words are copied without a call.
const FEW_WORDS: usize = 8;
/// Planes of up to this many words are combined and counted without a call.
const SHORT_PLANE: usize = 4;
/// A loop over a longer plane than this looks at the clock as it goes.
const MANY_WORDS: usize = 1 << 10;

impl Lowerer<'_> {
    /// The plane at an address. With `is_fixed`, it does not change while the function runs.
    pub fn plane_at(&self, address: usize, is_fixed: bool) -> Words {
        match self.layout.plane_words() {
            1 if is_fixed => Words::One(self.ir.load_fixed(address, 0)),
            1 => Words::One(self.ir.load(address, 0)),
            words => Words::Many(Rc::new(address..address + words)),
        }
    }

    /// Every cell of the room.
    pub fn room(&self) -> Words {
        self.plane_at(self.shared.map.at.room, true)
    }

    /// The cells that are `reached` or `on_best_path`.
    pub fn found(&self) -> Words {
        self.plane_at(self.shared.map.at.marked, true)
    }

    /// Loads a word of a buffer. Two loads from a class that never changes are known to be the same.
    pub fn load(&self, buffer: &Buffer, index: Word) -> Word {
        let is_fixed = self.shared.map.planes.iter().any(|&(_, address)| address == buffer.start);
        if is_fixed { self.ir.load_fixed(buffer.start, index) } else { self.ir.load(buffer.start, index) }
    }

    /// The words past these in a plane lie beyond the room's last row, and may hold anything.
    pub fn words_in_use(&self, buffer: &Buffer) -> Word {
        if buffer.len() != self.layout.plane_words() {
            return buffer.len().into();
        }
        self.ir.clamp(self.ir.load_fixed(PLANE_WORDS, 0), (1, buffer.len() as i64))
    }

    pub fn in_memory(&mut self, words: &Words) -> Buffer {
        match words {
            Words::One(word) => self.spill(&[*word]),
            Words::Many(buffer) => buffer.clone(),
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

    pub fn copy_to(&self, address: usize, words: &Words) {
        match words {
            Words::One(word) => self.ir.store(address, 0, *word),
            Words::Many(from) => self.copy_words((address, 0.into()), from.start, from.len()),
        }
    }

    /// A copy that can be written. The caller gives it back with [`Lowerer::release`].
    pub fn writable(&mut self, words: &Words) -> Store {
        match words {
            Words::One(word) => Store::Variable(self.ir.variable(*word, ANY)),
            Words::Many(from) => {
                let copy = self.buffer(from.len());
                self.copy_to(copy.start, words);
                Store::Memory(copy)
            }
        }
    }

    pub fn release(&self, store: Store) -> Words {
        match store {
            Store::Variable(variable) => Words::One(self.ir.release(variable)),
            Store::Memory(buffer) => Words::Many(buffer),
        }
    }

    /// The same cells, which later steps cannot change.
    pub fn copy_of_set(&mut self, cells: CellSet) -> CellSet {
        let CellSet::Plane(plane) = cells else { return cells };
        let copy = self.writable(&plane);
        CellSet::Plane(self.release(copy))
    }

    /// Calls a helper that writes a plane.
    fn plane_from(&mut self, helper: Helper, source: &Words, more: &[Word]) -> Words {
        let (source, result) = (self.in_memory(source), self.buffer(self.layout.plane_words()));
        self.call(helper, &[&[result.start.into(), source.start.into()], more].concat());
        if result.len() == 1 { self.plane_at(result.start, false) } else { Words::Many(result) }
    }

    /// `how` is one of the helpers that combine two planes.
    pub fn combine(&mut self, how: Helper, a: &Words, b: &Words) -> Words {
        let ir = self.ir;
        let apply = |a, b| match how {
            Helper::And => ir.and(a, b),
            Helper::Or => ir.or(a, b),
            Helper::Xor => ir.xor(a, b),
            _ => ir.and(a, ir.xor(b, -1)),
        };
        match (a, b) {
            (&Words::One(a), &Words::One(b)) => Words::One(apply(a, b)),
            (Words::Many(a), Words::Many(b)) if a.len() <= SHORT_PLANE => {
                let word = |at: usize| apply(self.load(a, at.into()), self.load(b, at.into()));
                Words::Many(self.spill(&(0..a.len()).map(word).collect::<Vec<_>>()))
            }
            _ => {
                let b = self.in_memory(b);
                self.plane_from(how, a, &[b.start.into()])
            }
        }
    }

    /// The plane if the condition holds, and otherwise no cell.
    pub fn keep_if(&mut self, plane: &Words, condition: Word) -> Words {
        match *plane {
            _ if condition.constant() == Some(1) => plane.clone(),
            Words::One(word) => Words::One(self.ir.select(condition, word, 0)),
            Words::Many(_) => self.plane_from(Helper::KeepIf, plane, &[condition]),
        }
    }

    pub fn no_cells(&mut self) -> Words {
        self.keep_if(&self.room(), 0.into())
    }

    /// The cells from which an offset leads into a plane.
    pub fn leading_to(&mut self, plane: &Words, by: Displacement) -> Words {
        let ir = self.ir;
        if by.constant() == Some([0, 0]) {
            return plane.clone();
        }
        if let (&Words::One(word), Some([dy @ -63..=63, dx @ -63..=63])) = (plane, by.constant())
            && !self.rule.wrap
            && let Some(Words::One(outside)) = self.hoisted_plane(&is_outside(Offset { dy, dx }))
            && let Words::One(room) = self.room()
        {
            let distance = dy * self.layout.stride() as i64 + dx;
            let shifted = if distance < 0 { ir.shl(word, -distance) } else { ir.shr(word, distance) };
            return Words::One(ir.and(shifted, ir.xor(room, outside)));
        }
        self.plane_from(Helper::LeadingTo, plane, &[by.dy, by.dx])
    }

    /// The cells that an offset leads to from those of a plane.
    pub fn moved(&mut self, plane: &Words, by: Displacement) -> Words {
        let [dy, dx] = [by.dy, by.dx].map(|part| self.ir.checked_sub(0, part, self.unsure));
        self.leading_to(plane, Displacement::new(dy, dx))
    }

    pub fn is_empty(&self, plane: &Words) -> Word {
        match plane {
            Words::One(word) => self.ir.eq(*word, 0),
            Words::Many(buffer) if buffer.len() <= SHORT_PLANE => {
                self.ir.eq(self.population(&CellSet::Plane(plane.clone())), 0)
            }
            Words::Many(buffer) => {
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
            CellSet::Plane(Words::One(word)) => ir.count_ones(*word),
            CellSet::Plane(Words::Many(buffer)) if buffer.len() <= SHORT_PLANE => {
                let count = |at: usize| {
                    ir.select(ir.lt(at, self.words_in_use(buffer)), ir.count_ones(self.load(buffer, at.into())), 0)
                };
                (0..buffer.len()).fold(0.into(), |sum, at| ir.add(sum, count(at)))
            }
            CellSet::Plane(Words::Many(buffer)) => {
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

    pub fn as_plane(&mut self, cells: &CellSet) -> Words {
        let few = match cells {
            CellSet::Plane(plane) => return plane.clone(),
            CellSet::Few(few) => few,
        };
        let plane = match self.no_cells() {
            Words::Many(buffer) => Store::Memory(buffer),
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
            CellSet::Plane(Words::One(word)) => self.for_each_bit(*word, 0.into(), carried, body),
            CellSet::Plane(Words::Many(buffer)) => {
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

    /// `first` is the cell of the word's lowest bit.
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

/// The condition that an offset leads out of the room.
fn is_outside(by: Offset) -> Expr {
    let offset = Expr::constant(Value::Offset(by), Default::default());
    Expr::new(Term::Read(Read::Outside(offset)), Type::Condition, Default::default(), Uses::CELL)
}
