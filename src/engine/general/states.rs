//! States packed into a few words each, and a set that numbers them.

use super::Machine;
use crate::engine::best_paths::StateId;
use crate::engine::budget::Budget;
use crate::grid::{Cell, Direction};
use crate::outcome::Limit;

/// Where a number from `low` upwards sits in a packed state.
#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
    low: i64,
}

impl Field {
    fn get(self, words: &[u64]) -> i64 {
        self.low.wrapping_add((words[self.word] >> self.shift & self.mask) as i64)
    }
}

/// The layers' words, then row, column, heading and vars, each in as few bits as it needs.
pub(super) struct Packing {
    layer_words: usize,
    fields: Vec<Field>,
    pub width: usize,
}

impl Packing {
    pub fn new(machine: &Machine) -> Self {
        let (size, layer_words) = (machine.room.board.size, machine.layers().len());
        let of_pose = [(0, size.rows as i64 - 1), (0, size.cols as i64 - 1), (0, 7)];
        let (mut word, mut used) = (layer_words, 0);
        let place = |(low, high): (i64, i64)| {
            let bits = (64 - high.abs_diff(low).leading_zeros()).max(1);
            if used + bits > 64 {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: used - bits, mask: u64::MAX >> (64 - bits), low }
        };
        let fields = of_pose
            .into_iter()
            .chain(machine.room.setting.vars.iter().map(|var| (var.low, var.high)))
            .map(place)
            .collect();
        Self { layer_words, fields, width: word + 1 }
    }

    pub fn pack(&self, machine: &Machine, words: &mut [u64]) {
        let (layers, rest) = words.split_at_mut(self.layer_words);
        layers.copy_from_slice(machine.layers());
        rest.iter_mut().for_each(|word| *word = 0);
        let pose = [machine.cell.row, machine.cell.col, machine.heading.eighths() as i64];
        for (field, value) in self.fields.iter().zip(pose.iter().chain(&machine.vars)) {
            words[field.word] |= (value.wrapping_sub(field.low) as u64) << field.shift;
        }
    }

    pub fn unpack(&self, words: &[u64], machine: &mut Machine) {
        machine.layers_mut().copy_from_slice(&words[..self.layer_words]);
        (machine.cell, machine.heading) = (self.cell(words), Direction::NORTH.rotated(self.fields[2].get(words)));
        machine.vars.iter_mut().zip(&self.fields[3..]).for_each(|(var, field)| *var = field.get(words));
    }

    pub fn cell(&self, words: &[u64]) -> Cell {
        Cell { row: self.fields[0].get(words), col: self.fields[1].get(words) }
    }
}

/// Runs of `width` words, stored once each and numbered in the order met.
pub(in crate::engine) struct StateSet {
    width: usize,
    words: Vec<u64>,
    len: usize,
    /// Open addressing, at most half full. One more than an id, so that 0 is empty.
    slots: Vec<StateId>,
}

impl StateSet {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), len: 0, slots: vec![0; 256] }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.slots[..])
    }

    #[inline]
    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// The slot that holds `state`, or the empty one where it would go.
    #[inline]
    fn slot(&self, state: &[u64]) -> usize {
        let hash = state
            .iter()
            .fold(0u64, |hash, &word| (hash.rotate_left(29) ^ word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut slot = (hash >> (64 - self.slots.len().trailing_zeros())) as usize;
        while self.slots[slot] != 0 && !self.get(self.slots[slot] - 1).iter().zip(state).all(|(a, b)| a == b) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// The state's id. The caller keeps `extra` bytes for each state, which count towards the limit.
    #[inline]
    pub fn insert(&mut self, state: &[u64], budget: &Budget, extra: usize) -> Result<StateId, Limit> {
        let slot = self.slot(state);
        if self.slots[slot] != 0 {
            return Ok(self.slots[slot] - 1);
        }
        budget.hold(self.bytes() + self.len * extra)?;
        if self.words.len() == self.words.capacity() {
            // Doubling could overshoot the limit by as much again.
            self.words.reserve_exact(self.width * (1 + self.len / 4).max(64 / self.width));
        }
        self.words.extend_from_slice(state);
        self.len += 1;
        self.slots[slot] = StateId::try_from(self.len).map_err(|_| Limit::Memory)?;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        Ok(self.len as StateId - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let slots = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; slots];
        for id in 0..self.len as StateId {
            let slot = self.slot(self.get(id));
            self.slots[slot] = id + 1;
        }
    }
}
