//! The packing of a state into words: where each part lies, and how many bits it takes.
//!
//! A state is a few *scalar* words, which hold bit fields, and then the *arrays* that are too large for one word.
//!
//! ```text
//!   | cell  heading  var  piece  piece | var  small plane | plane ... | values ... |
//! ```
//!
//! A cell is stored as its *index*: its row times the stride, plus its column. The stride is a power of two, so the row
//! and the column take only a shift and a mask to extract. A *plane* is a set of cells with a bit for each index.
//!
//! A class is stored as a plane, unless it has only a few pieces and they are only ever moved or removed. It is then a
//! sorted list of their cells, in which an index past the room stands for a piece that is gone.
//!
//! A class's values are an array with a field for each index. A class that moves in groups instead has a plane for each
//! bit of the value, so that the values can be shifted along with the group. A cell outside a class has the value field
//! 0. The encoding is therefore canonical: two states are equal exactly if their words are.

use std::ops::Range;
use std::sync::Arc;

use super::shape::{PackedRange, Shape};
use crate::base::grid::{Bits, Cell, Direction, Size, ones};
use crate::language::rule::{CheckedRule, Op, Step};
use crate::language::semantics::{Agent, Contents, State};

/// A run of bits within one word of a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitField {
    pub word: usize,
    pub shift: u32,
    /// The mask of the field's bits after they have been shifted down to bit 0.
    pub mask: u64,
}

/// Returns a word with its lowest `bits` bits set.
pub(super) fn mask(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(u64::BITS - bits)
}

/// Returns the index of each cell of a plane, in order.
pub(super) fn indexes(plane: &[u64]) -> impl Iterator<Item = usize> {
    plane.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
}

impl BitField {
    #[inline]
    fn get(self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.mask
    }

    #[inline]
    fn set(self, state: &mut [u64], number: u64) {
        state[self.word] = state[self.word] & !(self.mask << self.shift) | number << self.shift;
    }
}

/// An array with the same number of bits for each cell index.
#[derive(Clone, Debug)]
pub(super) enum CellArray {
    /// The array fits in one field of a scalar word.
    Field(BitField),
    /// The array takes these words of the state.
    Words(Range<usize>),
}

impl CellArray {
    /// Returns the field of one cell, given that each cell has `bits` bits.
    fn entry(&self, index: usize, bits: u32) -> BitField {
        let first = match self {
            Self::Field(field) => 64 * field.word + field.shift as usize,
            Self::Words(words) => 64 * words.start,
        };
        let bit = first + index * bits as usize;
        BitField { word: bit / 64, shift: bit as u32 % 64, mask: mask(bits) }
    }
}

/// The storage of a layer, which is either a sorted list of its pieces' cells or a plane.
#[derive(Clone, Debug)]
pub(super) enum LayerLayout {
    Pieces(Vec<BitField>),
    Plane(CellArray),
}

/// The storage of a class's values. A value minus `low` is split into digits of `digit_bits` bits, and each digit has
/// its own array, the least significant first.
#[derive(Clone, Debug)]
pub(super) struct ValueLayout {
    pub digits: Vec<CellArray>,
    pub digit_bits: u32,
    pub low: i64,
}

/// One cell of a layer, given by its index. The value is 0 if the class keeps none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Piece {
    pub layer: u32,
    pub index: u32,
    pub value: i64,
}

#[derive(Debug)]
pub(crate) struct StateLayout {
    pub(super) stride_bits: u32,
    /// The number of cell indexes. As a piece's cell, this number means that the piece is gone.
    pub capacity: usize,
    pub(super) cell: BitField,
    /// The heading's field, and a shift. The field holds the heading in eighths of a turn, shifted right by that much.
    pub(super) heading: (BitField, u32),
    pub(super) vars: Vec<(BitField, PackedRange)>,
    pub(super) layers: Vec<LayerLayout>,
    pub(super) values: Vec<ValueLayout>,
    pub scalar_words: usize,
    /// The number of words in a state.
    pub width: usize,
    /// The number of bits in use. No state has a higher bit set.
    pub bits: usize,
}

/// An allocator of bit fields. It works upwards from bit 0, and never lets a field straddle two words.
#[derive(Default)]
struct FieldAllocator {
    bits: usize,
}

impl FieldAllocator {
    fn field(&mut self, bits: u32) -> BitField {
        if bits == 0 {
            return BitField { word: 0, shift: 0, mask: 0 };
        }
        if self.bits % 64 + bits as usize > 64 {
            self.bits = self.bits.next_multiple_of(64);
        }
        let field = BitField { word: self.bits / 64, shift: self.bits as u32 % 64, mask: mask(bits) };
        self.bits += bits as usize;
        field
    }

    /// Allocates an array. One that needs more than a word gets only its length here, and is placed after all the
    /// fields.
    fn array(&mut self, bits: usize) -> CellArray {
        if bits <= 64 { CellArray::Field(self.field(bits as u32)) } else { CellArray::Words(0..bits.div_ceil(64)) }
    }
}

impl StateLayout {
    pub fn new(rule: &CheckedRule, shape: &Shape) -> Self {
        let (capacity, mut allocator) = (shape.frame.area(), FieldAllocator::default());
        let cell = allocator.field(if rule.has_agent { capacity.next_power_of_two().ilog2() } else { 0 });
        let heading_bits = if rule.has_heading() { rule.headings.ilog2() } else { 0 };
        let heading = (allocator.field(heading_bits), 3 - heading_bits);
        let vars = shape.vars.iter().map(|&span| (allocator.field(span.bits), span)).collect();
        let layer = |pieces: &Option<usize>| match *pieces {
            Some(count) => LayerLayout::Pieces((0..count).map(|_| allocator.field(capacity.ilog2() + 1)).collect()),
            None => LayerLayout::Plane(allocator.array(capacity)),
        };
        let mut layers: Vec<_> = shape.pieces.iter().map(layer).collect();
        let mut values = Vec::new();
        for (span, kept) in shape.values.iter().zip(&rule.values) {
            let is_moved = |step: &Step| matches!(&step.op, Op::Group { classes, .. } if classes.contains(&kept.class));
            // A digit's width is a power of two, so that no digit straddles two words.
            let digit_bits = if rule.code.iter().any(is_moved) { 1 } else { span.bits.next_power_of_two() };
            let digits = (0..span.bits.div_ceil(digit_bits)).map(|_| allocator.array(capacity * digit_bits as usize));
            values.push(ValueLayout { digits: digits.collect(), digit_bits, low: span.low });
        }

        let scalar_words = allocator.bits.div_ceil(64).max(1);
        let mut width = scalar_words;
        let planes = layers
            .iter_mut()
            .filter_map(|layer| if let LayerLayout::Plane(plane) = layer { Some(plane) } else { None });
        for array in planes.chain(values.iter_mut().flat_map(|values| &mut values.digits)) {
            if let CellArray::Words(words) = array {
                *words = width..width + words.len();
                width = words.end;
            }
        }
        let bits = if width == scalar_words { allocator.bits } else { 64 * width };
        let stride_bits = shape.frame.cols.ilog2();
        Self { stride_bits, capacity, cell, heading, vars, layers, values, scalar_words, width, bits }
    }

    pub fn has_arrays(&self) -> bool {
        self.width > self.scalar_words
    }

    pub(super) fn stride(&self) -> usize {
        1 << self.stride_bits
    }

    pub fn plane_words(&self) -> usize {
        self.capacity.div_ceil(64)
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        (cell.row << self.stride_bits | cell.col) as usize
    }

    #[inline]
    pub fn cell_at(&self, index: usize) -> Cell {
        Cell { row: (index >> self.stride_bits) as i64, col: (index & (self.stride() - 1)) as i64 }
    }

    /// Returns the agent's cell.
    #[inline]
    pub fn cell(&self, state: &[u64]) -> Cell {
        self.cell_at(self.cell.get(state) as usize)
    }

    #[inline]
    pub fn set_cell(&self, state: &mut [u64], cell: Cell) {
        self.cell.set(state, self.index(cell) as u64 & self.cell.mask);
    }

    /// Returns the number of pose encodings. A *pose* is the agent's cell and heading, which are the lowest bits of a
    /// state.
    #[inline]
    pub fn pose_count(&self) -> usize {
        ((self.cell.mask + 1) * (self.heading.0.mask + 1)) as usize
    }

    #[inline]
    pub fn pose(&self, state: &[u64]) -> u32 {
        (state[0] & (self.pose_count() as u64 - 1)) as u32
    }

    #[inline]
    pub fn set_pose(&self, state: &mut [u64], pose: u32) {
        state[0] = state[0] & !(self.pose_count() as u64 - 1) | u64::from(pose);
    }

    /// Returns the poses of an agent that stands in this cell, one for each heading.
    pub fn poses_at(&self, cell: Cell) -> impl Iterator<Item = u32> + use<> {
        (self.index(cell) as u32..self.pose_count() as u32).step_by(self.cell.mask as usize + 1)
    }

    /// Replaces `pieces` with those of every layer, in order.
    #[inline]
    pub fn list_pieces(&self, rule: &CheckedRule, state: &[u64], pieces: &mut Vec<Piece>) {
        pieces.clear();
        for (layer, &class) in rule.layers.iter().enumerate() {
            let kept = rule.kept_values(class);
            self.for_each_cell(state, layer, |cell| {
                let value = kept.map_or(0, |kept| self.value(state, kept, cell));
                pieces.push(Piece { layer: layer as u32, index: self.index(cell) as u32, value });
            });
        }
    }

    /// Adds a piece to a state, or removes it. A layer that is a list of pieces must have a free slot for an added one.
    pub fn put(&self, rule: &CheckedRule, state: &mut [u64], piece: Piece, is_there: bool) {
        let (layer, index) = (piece.layer as usize, piece.index as usize);
        match &self.layers[layer] {
            LayerLayout::Plane(plane) => plane.entry(index, 1).set(state, is_there.into()),
            LayerLayout::Pieces(fields) => {
                let mut indexes: Vec<_> = fields.iter().map(|field| field.get(state) as usize).collect();
                let (old, new) = if is_there { (self.capacity, index) } else { (index, self.capacity) };
                if let Some(place) = indexes.iter_mut().find(|known| **known == old) {
                    *place = new;
                }
                indexes.sort_unstable();
                for (field, index) in fields.iter().zip(indexes) {
                    field.set(state, index as u64);
                }
            }
        }
        if let Some(kept) = rule.kept_values(rule.layers[layer]) {
            let value = if is_there { piece.value } else { self.values[kept].low };
            self.set_value(state, kept, self.cell_at(index), value);
        }
    }

    /// Returns whether two states have the same scalars, apart from the agent's cell.
    #[inline]
    pub fn scalars_match(&self, state: &[u64], other: &[u64]) -> bool {
        (state[0] ^ other[0]) & !self.cell.mask == 0 && (1..self.scalar_words).all(|word| state[word] == other[word])
    }

    pub fn heading(&self, state: &[u64]) -> Direction {
        Direction::NORTH.rotated((self.heading.0.get(state) << self.heading.1) as i64)
    }

    pub fn vars(&self, state: &[u64]) -> impl Iterator<Item = i64> {
        self.vars.iter().map(|(field, span)| span.low.wrapping_add_unsigned(field.get(state)))
    }

    pub fn set_agent(&self, state: &mut [u64], cell: Cell, heading: Direction, vars: impl Iterator<Item = i64>) {
        self.set_cell(state, cell);
        self.heading.0.set(state, heading.eighths() as u64 >> self.heading.1);
        for ((field, span), value) in self.vars.iter().zip(vars) {
            field.set(state, value.abs_diff(span.low));
        }
    }

    /// Calls `visit` with each cell of a layer, in reading order.
    pub fn for_each_cell(&self, state: &[u64], layer: usize, mut visit: impl FnMut(Cell)) {
        let visit_index = |index: usize| visit(self.cell_at(index));
        match &self.layers[layer] {
            LayerLayout::Pieces(pieces) => {
                let cells = pieces.iter().map(|piece| piece.get(state) as usize);
                cells.filter(|&index| index < self.capacity).for_each(visit_index);
            }
            LayerLayout::Plane(CellArray::Field(field)) => ones(field.get(state)).for_each(visit_index),
            LayerLayout::Plane(CellArray::Words(words)) => indexes(&state[words.clone()]).for_each(visit_index),
        }
    }

    /// Sets a layer from the plane `cells`, whose rows are `stride` bits apart.
    pub fn set_layer(&self, state: &mut [u64], layer: usize, cells: &[u64], size: Size, stride: usize) {
        match &self.layers[layer] {
            LayerLayout::Pieces(pieces) => {
                let mut indexes = indexes(cells);
                for piece in pieces {
                    let index = indexes.next().map(|index| ((index / stride) << self.stride_bits) + index % stride);
                    piece.set(state, index.unwrap_or(self.capacity) as u64);
                }
            }
            LayerLayout::Plane(CellArray::Field(field)) => {
                let mut word = [0];
                restride(size, (cells, stride), (&mut word, self.stride()));
                field.set(state, word[0]);
            }
            LayerLayout::Plane(CellArray::Words(words)) => {
                restride(size, (cells, stride), (&mut state[words.clone()], self.stride()))
            }
        }
    }

    /// Returns the value of a cell that is in a class. `kept` is the class's position among those that keep values.
    pub fn value(&self, state: &[u64], kept: usize, cell: Cell) -> i64 {
        let ValueLayout { ref digits, digit_bits, low } = self.values[kept];
        let digits = digits
            .iter()
            .zip(0..)
            .map(|(array, at)| array.entry(self.index(cell), digit_bits).get(state) << (at * digit_bits));
        low.wrapping_add_unsigned(digits.sum())
    }

    pub(super) fn set_value(&self, state: &mut [u64], kept: usize, cell: Cell, value: i64) {
        let ValueLayout { ref digits, digit_bits, low } = self.values[kept];
        for (array, at) in digits.iter().zip(0..) {
            array
                .entry(self.index(cell), digit_bits)
                .set(state, value.abs_diff(low) >> (at * digit_bits) & mask(digit_bits));
        }
    }

    /// Converts a packed state to the reference interpreter's form.
    pub fn unpack(&self, rule: &CheckedRule, size: Size, state: &[u64]) -> State {
        let agent = Agent { cell: self.cell(state), heading: self.heading(state), vars: self.vars(state).collect() };
        let mut contents = Contents::default();
        for layer in 0..self.layers.len() {
            let mut cells = Bits::empty(size.area());
            self.for_each_cell(state, layer, |cell| cells.set(size.index(cell), true));
            contents.layers.push(Arc::new(cells));
        }
        for kept in 0..self.values.len() {
            let mut values = vec![0; size.area()];
            self.for_each_cell(state, rule.layer_of_values(kept), |cell| {
                values[size.index(cell)] = self.value(state, kept, cell)
            });
            contents.values.push(Arc::new(values));
        }
        State { agent, contents }
    }

    /// Converts a state from the reference interpreter's form to the packed form.
    pub fn pack(&self, rule: &CheckedRule, size: Size, State { agent, contents }: &State, state: &mut [u64]) {
        state.fill(0);
        self.set_agent(state, agent.cell, agent.heading, agent.vars.iter().copied());
        for (layer, cells) in contents.layers.iter().enumerate() {
            self.set_layer(state, layer, &cells.words, size, size.cols);
        }
        for (kept, values) in contents.values.iter().enumerate() {
            for index in contents.layers[rule.layer_of_values(kept)].iter() {
                self.set_value(state, kept, size.cell(index), values[index]);
            }
        }
    }
}

/// Overwrites the plane `to` with the cells of `from`, converting between their strides.
pub(super) fn restride(size: Size, (from, from_stride): (&[u64], usize), (to, to_stride): (&mut [u64], usize)) {
    to.fill(0);
    for col in (0..size.cols).step_by(64) {
        let wanted = mask((size.cols - col).min(64) as u32);
        for (source, target) in (0..size.rows).map(|row| (row * from_stride + col, row * to_stride + col)) {
            let (at, shift) = (source / 64, source % 64);
            let high = if shift == 0 { 0 } else { from.get(at + 1).map_or(0, |word| word << (64 - shift)) };
            let (cells, at, shift) = ((from[at] >> shift | high) & wanted, target / 64, target % 64);
            if cells != 0 {
                to[at] |= cells << shift;
                if let Some(next) = to.get_mut(at + 1) {
                    *next |= cells >> 1 >> (63 - shift);
                }
            }
        }
    }
}
