//! A machine's state as a few words.

use crate::base::grid::{Cell, Direction};
use crate::engine::compile::program::Machine;

/// Where a number from `low` upwards sits in a packed state.
#[derive(Clone, Copy)]
struct Slot {
    word: usize,
    shift: u32,
    mask: u64,
    low: i64,
}

impl Slot {
    #[inline]
    fn get(self, words: &[u64]) -> i64 {
        self.low.wrapping_add((words[self.word] >> self.shift & self.mask) as i64)
    }

    /// Its bits must be clear.
    #[inline]
    fn put(self, words: &mut [u64], number: i64) {
        debug_assert!(number.wrapping_sub(self.low) as u64 <= self.mask);
        words[self.word] |= (number.wrapping_sub(self.low) as u64) << self.shift;
    }
}

/// The layers' words, then row, column, heading and vars, each in as few bits as it needs.
pub(super) struct Packing {
    layer_words: usize,
    pose: [Slot; 3],
    vars: Vec<Slot>,
    pub width: usize,
}

impl Packing {
    pub fn new(machine: &Machine) -> Self {
        let layer_words = machine.layers().len();
        let mut word = layer_words;
        let mut used = 0;
        let mut next_slot = |low: i64, high: i64| {
            let bits = (64 - high.abs_diff(low).leading_zeros()).max(1);
            if used + bits > 64 {
                word += 1;
                used = 0;
            }
            used += bits;
            Slot { word, shift: used - bits, mask: u64::MAX >> (64 - bits), low }
        };
        let size = machine.problem.board.size;
        let pose = [size.rows, size.cols, Direction::NAMES.len()].map(|count| next_slot(0, count as i64 - 1));
        let vars = machine.problem.setting.vars.iter().map(|var| next_slot(var.low, var.high)).collect();
        Self { layer_words, pose, vars, width: word + 1 }
    }

    /// Each slot, with the number that the machine has for it.
    #[inline]
    fn numbers<'s>(&'s self, machine: &'s Machine) -> impl Iterator<Item = (Slot, i64)> + 's {
        let pose = [machine.cell.row, machine.cell.col, machine.heading.eighths() as i64];
        self.pose.into_iter().zip(pose).chain(self.vars.iter().copied().zip(machine.vars.iter().copied()))
    }

    #[inline]
    pub fn pack(&self, machine: &Machine, words: &mut [u64]) {
        let (layers, rest) = words.split_at_mut(self.layer_words);
        layers.copy_from_slice(machine.layers());
        rest.iter_mut().for_each(|word| *word = 0);
        self.numbers(machine).for_each(|(slot, number)| slot.put(words, number));
    }

    #[inline]
    pub fn unpack(&self, words: &[u64], machine: &mut Machine) {
        let [row, col, heading] = self.pose.map(|slot| slot.get(words));
        machine.cell = Cell { row, col };
        machine.heading = Direction::NORTH.rotated(heading);
        machine.vars.iter_mut().zip(&self.vars).for_each(|(var, slot)| *var = slot.get(words));
        machine.layers_mut().copy_from_slice(&words[..self.layer_words]);
    }

    pub fn matches(&self, machine: &Machine, words: &[u64]) -> bool {
        self.numbers(machine).all(|(slot, number)| slot.get(words) == number) && words.starts_with(machine.layers())
    }
}
