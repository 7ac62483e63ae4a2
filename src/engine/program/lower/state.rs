//! Reads and writes the state, undoes writes, and packs the state into words.

use std::rc::Rc;

use super::lowerer::{CellSet, CellStore, CellWords, LayerStore, Lowered, Lowerer, StateVariables};
use crate::base::value::Type;
use crate::engine::ir::{ANY, Ir, Variable, Word};
use crate::engine::program::layout::{BitField, CellArray, LayerLayout, StateLayout, ValueLayout, mask};
use crate::engine::program::memory::{Helper, LOG, LOG_ENTRIES, LOGGED, words_of};
use crate::language::rule::tiles::{ClassId, WALL};

/// A point that a failure rolls back to, given by the values of the variables and the length of the undo log.
pub(super) struct RollbackPoint {
    variables: Vec<Word>,
    logged: Word,
    writes: usize,
}

impl StateVariables {
    /// Declares the variables of a state. `address` is that of the machine's own state, whose arrays are used in place.
    pub fn new(ir: &Ir, layout: &StateLayout, address: usize) -> Self {
        let (mut unpacked, mut fields) = (Vec::new(), Vec::new());
        let mut variable = |field: (BitField, i64, u32), range: (i64, i64)| {
            let variable = ir.variable(range.0, range);
            unpacked.push((variable, range.0.into()));
            fields.push(field);
            variable
        };
        let cell = variable((layout.cell, 0, 0), (0, layout.cell.mask as i64));
        let heading = variable((layout.heading.0, 0, layout.heading.1), (0, 7));
        let mut vars = Vec::new();
        for &(field, span) in &layout.vars {
            vars.push(variable((field, span.low, 0), (span.low, span.low.saturating_add_unsigned(field.mask))));
        }
        let store = |array: &CellArray, variable: &mut dyn FnMut(_, _) -> Variable| match array {
            CellArray::Field(field) => CellStore::Variable(variable((*field, 0, 0), ANY)),
            CellArray::Words(words) => CellStore::Memory(Rc::new(address + words.start..address + words.end)),
        };
        let layer = |layer: &LayerLayout| match layer {
            LayerLayout::Pieces(pieces) => LayerStore::Pieces(
                pieces.iter().map(|&piece| variable((piece, 0, 0), (0, piece.mask as i64))).collect(),
            ),
            LayerLayout::Plane(array) => LayerStore::Plane(store(array, &mut variable)),
        };
        let layers = layout.layers.iter().map(layer).collect();
        let digits = |values: &ValueLayout| values.digits.iter().map(|array| store(array, &mut variable)).collect();
        let values = layout.values.iter().map(digits).collect();
        let [cost, earned, stop] = [(); 3].map(|()| ir.variable(0, ANY));
        Self { cell, heading, vars, layers, values, unpacked, fields, words: Vec::new(), cost, earned, stop }
    }
}

impl Lowerer<'_> {
    /// Sets the state's variables from the scalar words at an address.
    pub fn unpack(&mut self, base: usize, index: Word) {
        let ir = self.ir;
        self.state.words = (0..self.layout.scalar_words).map(|word| ir.load(base + word, index)).collect();
        for (&(field, low, shift), (variable, value)) in self.state.fields.iter().zip(&mut self.state.unpacked) {
            let bits = ir.and(ir.shr(self.state.words[field.word], field.shift as usize), field.mask as i64);
            *value = ir.add(ir.shl(bits, shift as usize), low);
            ir.set(*variable, *value);
        }
    }

    fn is_as_unpacked(&self, variable: Variable) -> bool {
        !self.state.words.is_empty() && self.state.unpacked.contains(&(variable, self.ir.get(variable)))
    }

    /// Returns the scalar words of the state. Unchanged fields are copied from the words that it was unpacked from.
    pub fn pack(&mut self) -> Vec<Word> {
        let ir = self.ir;
        for layer in &self.state.layers {
            if let LayerStore::Pieces(pieces) = layer {
                for (&piece, cell) in pieces.iter().zip(self.sorted_pieces(pieces)) {
                    ir.set(piece, cell);
                }
            }
        }
        let (mut words, mut kept) = (vec![Word::from(0); self.layout.scalar_words], vec![0; self.layout.scalar_words]);
        for (&(field, low, shift), &(variable, _)) in self.state.fields.iter().zip(&self.state.unpacked) {
            if self.is_as_unpacked(variable) {
                kept[field.word] |= field.mask << field.shift;
            } else if field.mask != 0 {
                let bits = ir.shr(ir.sub(ir.get(variable), low), shift as usize);
                words[field.word] = ir.or(words[field.word], ir.shl(bits, field.shift as usize));
            }
        }
        for (at, &old) in self.state.words.iter().enumerate() {
            words[at] = ir.or(ir.and(old, kept[at] as i64), words[at]);
        }
        words
    }

    fn sorted_pieces(&self, pieces: &[Variable]) -> Vec<Word> {
        let mut cells: Vec<_> = pieces.iter().map(|&piece| self.ir.get(piece)).collect();
        if !pieces.iter().all(|&piece| self.is_as_unpacked(piece)) {
            self.sort(&mut cells);
        }
        cells
    }

    /// Sorts words with the sorting network of insertion sort, so that the code has no branches.
    pub fn sort(&self, words: &mut [Word]) {
        for end in 1..words.len() {
            for at in (0..end).rev() {
                (words[at], words[at + 1]) =
                    (self.ir.min(words[at], words[at + 1]), self.ir.max(words[at], words[at + 1]));
            }
        }
    }

    /// Returns the variables that steps may change, apart from `cost`, `earned` and `stop`.
    pub fn changing_variables(&self) -> Vec<Variable> {
        let mut variables: Vec<_> = self.state.unpacked.iter().map(|(variable, _)| *variable).collect();
        if let Some(mover) = &self.mover {
            variables.push(mover.cell);
            for store in mover.group.iter().flat_map(|(joined, members)| members.iter().chain([joined])) {
                variables.extend(store.variable());
            }
        }
        variables
    }

    /// Records a point to roll back to. `is_first` promises that the undo log is empty.
    pub fn checkpoint(&self, is_first: bool) -> RollbackPoint {
        let logged = if is_first { 0.into() } else { self.ir.load(LOGGED, 0) };
        RollbackPoint { variables: self.ir.snapshot(), logged, writes: self.writes }
    }

    /// Returns whether only the agent's cell can have changed since a checkpoint at which the state was as unpacked.
    pub fn has_moved_only_agent(&self, since: &RollbackPoint) -> bool {
        self.writes == since.writes
            && self.state.unpacked[1..].iter().all(|&(variable, _)| self.is_as_unpacked(variable))
    }

    pub fn roll_back(&self, checkpoint: &RollbackPoint) {
        let ir = self.ir;
        ir.restore(&checkpoint.variables);
        if self.writes > checkpoint.writes {
            ir.when(ir.ne(ir.load(LOGGED, 0), checkpoint.logged), || {
                self.call(Helper::Undo, &[checkpoint.logged]);
            });
        }
    }

    pub fn contents(&self, store: &CellStore) -> CellWords {
        match store {
            CellStore::Variable(variable) => CellWords::One(self.ir.get(*variable)),
            CellStore::Memory(buffer) => CellWords::Many(buffer.clone()),
        }
    }

    /// Replaces all of a store, in a way that can be undone.
    pub fn assign(&mut self, store: &CellStore, words: &CellWords) {
        match (store, words) {
            (CellStore::Variable(variable), CellWords::One(word)) => self.ir.set(*variable, *word),
            (CellStore::Memory(to), CellWords::Many(from)) => {
                self.writes += 1;
                self.call(Helper::Assign, &[to.start.into(), from.start.into(), self.words_in_use(to)]);
            }
            _ => unreachable!("both have the same length"),
        }
    }

    /// Returns the index of the word that holds a cell's entry in an array, and the entry's shift there, modulo 64.
    fn locate(&self, cell: Word, bits: u32) -> (Word, Word) {
        (self.ir.shr(cell, 6 - bits.ilog2() as usize), self.ir.shl(cell, bits.ilog2() as usize))
    }

    /// Returns a cell's entry in an array that has `bits` bits for each cell.
    pub fn entry(&self, words: &CellWords, cell: Word, bits: u32) -> Word {
        let (index, shift) = self.locate(cell, bits);
        let word = match words {
            CellWords::One(word) => *word,
            CellWords::Many(buffer) => self.load(buffer, index),
        };
        self.ir.and(self.ir.shr(word, shift), mask(bits) as i64)
    }

    pub fn bit(&self, plane: &CellWords, cell: Word) -> Word {
        self.entry(plane, cell, 1)
    }

    /// Writes a cell's entry. If `is_logged` is set, the write can be undone.
    pub fn set_entry(&mut self, store: &CellStore, cell: Word, bits: u32, entry: Word, is_logged: bool) {
        let (ir, (index, shift)) = (self.ir, self.locate(cell, bits));
        let changed = |old: Word| match entry.constant() {
            Some(entry) if entry == mask(bits) as i64 => ir.or(old, ir.shl(entry, shift)),
            _ => ir.or(ir.and(old, ir.xor(ir.shl(mask(bits) as i64, shift), -1)), ir.shl(entry, shift)),
        };
        let buffer = match store {
            CellStore::Variable(variable) => return ir.set(*variable, changed(ir.get(*variable))),
            CellStore::Memory(buffer) => buffer,
        };
        let old = ir.load(buffer.start, index);
        ir.store(buffer.start, index, changed(old));
        if is_logged {
            self.writes += 1;
            let logged = ir.load(LOGGED, 0);
            let slot = ir.and(logged, LOG_ENTRIES - 1);
            ir.store(LOG, slot, ir.add(index, buffer.start));
            ir.store(LOG + LOG_ENTRIES, slot, old);
            ir.store(LOGGED, 0, ir.add(logged, 1));
            ir.when_rarely(ir.eq(slot, LOG_ENTRIES - 1), || {
                self.call(Helper::Spill, &[]);
            });
        }
    }

    /// Returns the current cells of a class. A plane in memory is not copied, so later steps that change the class
    /// change it.
    pub fn class(&mut self, class: ClassId) -> CellSet {
        match self.rule.layer(class).map(|layer| &self.state.layers[layer]) {
            Some(LayerStore::Pieces(pieces)) => CellSet::Few(self.sorted_pieces(pieces)),
            Some(LayerStore::Plane(store)) => CellSet::Plane(self.contents(store)),
            None if class == WALL && !self.shape.may_have_walls => CellSet::Few(Vec::new()),
            None => {
                let address = self.shared.map.address_of(|map| &mut map.planes, class, self.layout.plane_words());
                CellSet::Plane(self.plane_at(address, true))
            }
        }
    }

    pub fn class_plane(&mut self, class: ClassId) -> CellWords {
        let cells = self.class(class);
        self.as_plane(&cells)
    }

    pub fn has(&mut self, class: ClassId, cell: Word) -> Word {
        let cells = match self.rule.layer(class).map(|layer| &self.state.layers[layer]) {
            // Their order does not matter here.
            Some(LayerStore::Pieces(pieces)) => CellSet::Few(pieces.iter().map(|&piece| self.ir.get(piece)).collect()),
            _ => self.class(class),
        };
        self.contains(&cells, cell)
    }

    pub fn layer(&self, class: ClassId) -> &LayerStore {
        &self.state.layers[self.rule.layer(class).expect("a step changes the class")]
    }

    /// Returns the plane of a class that steps add cells to.
    pub fn layer_plane(&self, class: ClassId) -> CellStore {
        match self.layer(class) {
            LayerStore::Plane(store) => store.clone(),
            LayerStore::Pieces(_) => unreachable!("a class that may grow is a plane"),
        }
    }

    /// Takes a cell out of a class.
    pub fn clear(&mut self, class: ClassId, cell: Word) {
        if let LayerStore::Pieces(_) = self.layer(class) {
            return self.move_piece(class, cell, self.layout.capacity.into());
        }
        self.set_entry(&self.layer_plane(class), cell, 1, 0.into(), true);
        self.set_value_field(class, cell, 0.into());
    }

    /// Puts a cell in a class that is a plane. `field` is its value, if the class keeps them.
    pub fn mark(&mut self, class: ClassId, cell: Word, field: Option<Word>) {
        self.set_entry(&self.layer_plane(class), cell, 1, 1.into(), true);
        if let Some(field) = field {
            self.set_value_field(class, cell, field);
        }
    }

    /// Moves a piece of a class that is stored as a list. A piece that lands on another is removed.
    pub fn move_piece(&mut self, class: ClassId, from: Word, to: Word) {
        let (ir, gone) = (self.ir, self.layout.capacity);
        let LayerStore::Pieces(pieces) = self.layer(class) else { unreachable!("the class is stored as a list") };
        let is_taken = pieces.iter().fold(0.into(), |any, &piece| ir.or(any, ir.eq(ir.get(piece), to)));
        let to = if pieces.len() > 1 { ir.select(ir.and(is_taken, ir.ne(from, to)), gone, to) } else { to };
        for &piece in pieces {
            ir.set(piece, ir.select(ir.eq(ir.get(piece), from), to, ir.get(piece)));
        }
    }

    /// Returns the packed value of a cell, or `None` if the class keeps no values in the state.
    pub fn value_field(&self, class: ClassId, cell: Word) -> Option<Word> {
        let kept = self.rule.kept_values(class)?;
        let (ir, bits) = (self.ir, self.layout.values[kept].digit_bits);
        let digit = |(at, store)| ir.shl(self.entry(&self.contents(store), cell, bits), at * bits as usize);
        Some(self.state.values[kept].iter().enumerate().map(digit).fold(0.into(), |all, digit| ir.or(all, digit)))
    }

    pub fn set_value_field(&mut self, class: ClassId, cell: Word, field: Word) {
        if let Some(kept) = self.rule.kept_values(class) {
            self.set_digits(kept, &self.state.values[kept].clone(), cell, field, true);
        }
    }

    /// Writes a field to arrays that are laid out like a class's values.
    pub fn set_digits(&mut self, kept: usize, digits: &[CellStore], cell: Word, field: Word, is_logged: bool) {
        let (ir, bits) = (self.ir, self.layout.values[kept].digit_bits);
        for (at, store) in digits.iter().enumerate() {
            self.set_entry(store, cell, bits, ir.and(ir.shr(field, at * bits as usize), mask(bits) as i64), is_logged);
        }
    }

    /// Returns a number minus the low end of its range, and bails out if it is outside that range. `range` is an index
    /// into the ranges of the vars followed by those of the classes that keep values.
    pub fn field_in_range(&self, number: Word, range: usize) -> Word {
        let ir = self.ir;
        let span = self.shape.vars.iter().chain(&self.shape.values).nth(range).expect("it has a range");
        let field = ir.sub(number, span.low);
        ir.branch(ir.lt_unsigned(ir.load_fixed(self.shared.map.at.spans, range), field), true, self.bailout);
        ir.and(field, mask(span.bits) as i64)
    }

    /// Returns the packed form of a value that a step gives to a class.
    pub fn field_for(&self, class: ClassId, value: &Lowered) -> Word {
        let number = if let Lowered::Offset(offset) = *value { self.direction_of(offset) } else { value.parts()[0] };
        self.field_in_range(
            number,
            self.shape.vars.len() + self.rule.kept_values(class).expect("a step gives it a value"),
        )
    }

    /// Returns a class's value in a cell. A wall's value is missing, and reading any other cell outside the class is a
    /// fault.
    pub fn value_of(&mut self, class: ClassId, cell: Word) -> Lowered {
        let (ir, of_type) = (self.ir, self.rule.tiles.classes[class].value_type);
        ir.branch(self.has(WALL, cell), true, self.failure);
        ir.branch(self.has(class, cell), false, self.bailout);
        if let Some((kept, field)) = self.rule.kept_values(class).zip(self.value_field(class, cell)) {
            let number = ir.add(field, self.shape.values[kept].low);
            return if of_type == Type::Offset {
                Lowered::Offset(self.facing(number))
            } else {
                Lowered::Number(number)
            };
        }
        let words = words_of(of_type);
        let address = self.shared.map.address_of(|map| &mut map.values, class, words * self.layout.capacity);
        Lowered::from_parts([0, words - 1].map(|part| ir.load_fixed(address + part, ir.mul(cell, words))), of_type)
    }
}

impl CellStore {
    pub fn variable(&self) -> Option<Variable> {
        if let Self::Variable(variable) = self { Some(*variable) } else { None }
    }
}
