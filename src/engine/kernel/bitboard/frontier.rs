//! One side of the search: a frontier that advances a level at a time.
//!
//! Each level has two phases. *Expanding* runs every batch on every item of the frontier, and ORs the results into
//! `arriving`. *Settling* keeps the unvisited states among them as the next frontier. Both append to a list without
//! branching: an entry is always stored, and the list's end moves past it only if it has any states.

use std::ops::Range;

use super::ops::{BitboardBfs, MoveTarget, OpBatch, StoreMode, VectorOp, group_of, lane_of};
use super::planes::RoomPlanes;
use crate::base::simd::{Lanes, Quad};
use crate::engine::compile::table::ControlId;

/// A bitboard and a group of control states, packed as `bitboard << group_bits | group`. It is the index of a vector.
pub(super) type Item = u32;

/// A batch is run this many ops at a time, so that they unroll and their constants stay in registers.
const MAX_OPS: usize = 5;

#[derive(Default)]
pub(super) struct SearchSide {
    pub group_bits: u32,
    /// The unvisited states of each item. Only standable cells start as unvisited, so a move needs no separate test of
    /// its destination.
    pub unvisited: Vec<Quad>,
    /// The states of each item that the last expansion reached. Settling clears them.
    arriving: Vec<Quad>,
    /// The items that have states in `arriving`. An item may be listed more than once.
    listed: Vec<Item>,
    listed_count: usize,
    /// The item of each frontier entry. If earlier levels are kept, their entries come first.
    pub items: Vec<Item>,
    /// The states of each entry, parallel to `items`.
    pub states: Vec<Quad>,
    /// The index of each kept level's first entry. The last level is the frontier, and ends at `end`.
    pub levels: Vec<usize>,
    pub end: usize,
    /// The index distance from a source item to each of the four target items, for each batch.
    distances: Vec<[isize; 4]>,
    /// The index of each group's first batch in `distances`.
    first_batch: Vec<usize>,
    /// The most entries that expanding one item can add to `listed`.
    max_stores: usize,
    /// The frontier, split by group. It is used only if there are several groups.
    by_group: Vec<(Vec<Quad>, Vec<Item>)>,
}

impl SearchSide {
    /// Resets the side for a new room. `batches` are the kernel's batches for this side's direction.
    #[inline(always)]
    pub fn reset(&mut self, kernel: &BitboardBfs, batches: &[Vec<OpBatch>], planes: &RoomPlanes) {
        self.group_bits = kernel.group_bits();
        self.unvisited.clear();
        let standable = planes.standable().iter().map(|&cells| Quad([cells; 4]));
        match self.group_bits {
            0 => self.unvisited.extend(standable),
            bits => standable.for_each(|cells| self.unvisited.extend(std::iter::repeat_n(cells, 1 << bits))),
        }
        debug_assert_eq!(self.listed_count, 0, "whatever arrived has been settled");
        self.arriving.resize(self.unvisited.len(), Quad::default());
        self.levels.clear();
        self.end = 0;
        self.distances.clear();
        self.first_batch.clear();
        for (group, batches) in batches.iter().enumerate() {
            self.first_batch.push(self.distances.len());
            let distance = |target: MoveTarget| {
                let between_groups = group_of(target.control) as isize - group as isize;
                (planes.layout.distance(target.across) << self.group_bits) + between_groups
            };
            self.distances.extend(batches.iter().map(|batch| batch.targets.map(distance)));
        }
        self.by_group.resize_with(batches.len(), Default::default);
        let passes =
            |batches: &Vec<OpBatch>| batches.iter().map(|batch| batch.ops.len().div_ceil(MAX_OPS)).sum::<usize>();
        self.max_stores = 4 * batches.iter().map(passes).max().unwrap_or(0);
    }

    pub fn item(&self, bitboard: usize, control: ControlId) -> usize {
        bitboard << self.group_bits | group_of(control)
    }

    /// Adds states of level 0, before the first settling.
    pub fn seed(&mut self, bitboard: usize, control: ControlId, cells: u64) {
        let item = self.item(bitboard, control);
        self.arriving[item].0[lane_of(control)] |= cells;
        self.listed.resize(self.listed.len().max(self.listed_count + 1), 0);
        self.listed[self.listed_count] = item as Item;
        self.listed_count += 1;
    }

    /// Returns the range of the frontier's entries.
    pub fn frontier(&self) -> Range<usize> {
        self.levels.last().copied().unwrap_or(0)..self.end
    }

    /// Returns an upper bound on the bytes that the lists take once the frontier has been expanded.
    pub fn list_bytes(&self) -> usize {
        let entry = size_of::<Quad>() + size_of::<Item>();
        2 * (entry * self.end + size_of::<Item>() * self.frontier().len() * self.max_stores)
    }

    /// Makes the newly reached states the frontier. Returns whether the other side has visited any of them.
    #[inline(always)]
    pub fn settle<L: Lanes>(&mut self, lanes: L, keep_levels: bool, other_unvisited: &[Quad]) -> bool {
        if !keep_levels {
            self.levels.clear();
            self.end = 0;
        }
        self.levels.push(self.end);
        let listed = &self.listed[..std::mem::take(&mut self.listed_count)];
        if self.states.len() < self.end + listed.len() {
            self.states.resize(2 * (self.end + listed.len()), Quad::default());
            self.items.resize(self.states.len(), 0);
        }
        // Slicing to one length lets the compiler share a single bounds check.
        let count = self.unvisited.len();
        let unvisited = &mut self.unvisited[..count];
        let arriving = &mut self.arriving[..count];
        let other = &other_unvisited[..count];
        let (states, items) = (&mut self.states[..], &mut self.items[..]);
        let mut end = self.end;
        let mut met = lanes.load(&Quad::default());
        for &item in listed {
            let at = item as usize;
            let open = lanes.load(&unvisited[at]);
            let new = lanes.and(lanes.load(&arriving[at]), open);
            arriving[at] = Quad::default();
            unvisited[at] = lanes.store(lanes.and_not(open, new));
            met = lanes.or(met, lanes.and_not(new, lanes.load(&other[at])));
            states[end] = lanes.store(new);
            items[end] = item;
            end += usize::from(lanes.occupied(new) != 0);
        }
        self.end = end;
        lanes.occupied(met) != 0
    }

    /// Takes every move from every state of the frontier.
    #[inline(always)]
    pub fn expand<L: Lanes>(&mut self, lanes: L, batches: &[Vec<OpBatch>], planes: &RoomPlanes) {
        let frontier = self.frontier();
        if self.listed.len() < frontier.len() * self.max_stores {
            self.listed.resize(2 * frontier.len() * self.max_stores, 0);
        }
        let (states, items) = (&self.states[frontier.clone()], &self.items[frontier]);
        let mut expansion = Expansion {
            lanes,
            lane_guards: &planes.lane_guards,
            plane_len: planes.layout.len,
            group_bits: self.group_bits,
            arriving: &mut self.arriving,
            listed: &mut self.listed,
            count: 0,
        };
        if let [only] = batches {
            expansion.batches(only, &self.distances, states, items);
        } else {
            for (&states, &item) in states.iter().zip(items) {
                let (group_states, group_items) = &mut self.by_group[item as usize & ((1 << self.group_bits) - 1)];
                group_states.push(states);
                group_items.push(item);
            }
            for (group, (states, items)) in self.by_group.iter_mut().enumerate() {
                if !states.is_empty() {
                    expansion.batches(&batches[group], &self.distances[self.first_batch[group]..], states, items);
                    states.clear();
                    items.clear();
                }
            }
        }
        self.listed_count = expansion.count;
    }
}

/// The state of one expansion. It runs each batch over the whole frontier before the next, so that the batch's
/// constants stay in registers.
struct Expansion<'a, L> {
    lanes: L,
    lane_guards: &'a [Quad],
    plane_len: usize,
    group_bits: u32,
    arriving: &'a mut [Quad],
    listed: &'a mut [Item],
    count: usize,
}

impl<L: Lanes> Expansion<'_, L> {
    #[inline(always)]
    fn batches(&mut self, batches: &[OpBatch], distances: &[[isize; 4]], states: &[Quad], items: &[Item]) {
        for (batch, &distances) in batches.iter().zip(distances) {
            for ops in batch.ops.chunks(MAX_OPS) {
                match ops.len() {
                    1 => self.ops::<1>(ops, batch, distances, states, items),
                    2 => self.ops::<2>(ops, batch, distances, states, items),
                    3 => self.ops::<3>(ops, batch, distances, states, items),
                    4 => self.ops::<4>(ops, batch, distances, states, items),
                    _ => self.ops::<MAX_OPS>(ops, batch, distances, states, items),
                }
            }
        }
    }

    #[inline(always)]
    fn ops<const N: usize>(
        &mut self,
        ops: &[VectorOp],
        batch: &OpBatch,
        distances: [isize; 4],
        states: &[Quad],
        items: &[Item],
    ) {
        const SWAP_NEIGHBOURS: Quad = Quad::permutation([1, 0, 3, 2]);
        const SWAP_HALVES: Quad = Quad::permutation([2, 3, 0, 1]);
        const FILL_FROM: [Quad; 4] = [
            Quad::permutation([0; 4]),
            Quad::permutation([1; 4]),
            Quad::permutation([2; 4]),
            Quad::permutation([3; 4]),
        ];
        let Self { lanes, group_bits, plane_len, mut count, .. } = *self;
        let (arriving, listed) = (&mut *self.arriving, &mut *self.listed);
        let ops: &[VectorOp; N] = ops.first_chunk().expect("N is their number");
        let guards: [&[Quad]; N] =
            std::array::from_fn(|op| &self.lane_guards[ops[op].guards * plane_len..][..plane_len]);
        // This yields each item, the states that the ops move it to, and a mask of the lanes that are not empty.
        let results = states.iter().zip(items).map(
            #[inline(always)]
            |(states, &item)| {
                let states = lanes.load(states);
                let mut moved = lanes.load(&Quad::default());
                for (op, guards) in ops.iter().zip(&guards) {
                    let allowed = lanes.and(lanes.load(&op.cells), lanes.load(&guards[item as usize >> group_bits]));
                    let moving = lanes.and(lanes.permute(states, &op.permutation), allowed);
                    moved = lanes.or(moved, lanes.funnel(moving, moving, &op.left, &op.right));
                }
                (item, moved, lanes.occupied(moved))
            },
        );
        // This is a macro because a closure here would not be compiled with the vector instructions enabled.
        macro_rules! store {
            ($from:expr, $target:expr, $states:expr, $is_any:expr) => {{
                let item = ($from as usize).wrapping_add_signed(distances[$target]);
                arriving[item] = lanes.store(lanes.or(lanes.load(&arriving[item]), $states));
                listed[count] = item as Item;
                count += usize::from($is_any);
            }};
        }
        match batch.store {
            StoreMode::Whole => {
                for (item, moved, occupied) in results {
                    store!(item, 0, moved, occupied != 0);
                }
            }
            StoreMode::Joined => {
                for (item, moved, occupied) in results {
                    let pairs = lanes.or(moved, lanes.permute(moved, &SWAP_NEIGHBOURS));
                    let all = lanes.or(pairs, lanes.permute(pairs, &SWAP_HALVES));
                    store!(item, 0, lanes.and(all, lanes.load(&batch.target_lanes[0])), occupied != 0);
                }
            }
            StoreMode::Apart => {
                for (item, moved, occupied) in results {
                    for lane in 0..4 {
                        let everywhere = lanes.permute(moved, &FILL_FROM[lane]);
                        let in_place = lanes.and(everywhere, lanes.load(&batch.target_lanes[lane]));
                        store!(item, lane, in_place, occupied >> lane & 1 == 1);
                    }
                }
            }
        }
        self.count = count;
    }
}
