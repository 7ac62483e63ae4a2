//! One side of the search: a front that advances a level at a time, without branching on any cell.

use super::plan::{Bundle, Delivery, Plan};
use super::planes::Planes;
use crate::engine::simd::{Lanes, Quad};

/// A tile and a group of control states, as `tile << group_bits | group`. It indexes a vector.
pub(super) type Item = u32;

#[derive(Default)]
pub(super) struct Wave {
    pub group_bits: u32,
    /// Starts as the standable cells, so arriving needs no test of its own.
    pub unvisited: Vec<Quad>,
    /// States reached by the last expansion. Empty again after each settling.
    arriving: Vec<Quad>,
    /// Items with something arriving; one may be listed more than once.
    listed: Vec<Item>,
    listed_count: usize,
    /// The states of this level, after those of earlier ones if they are kept.
    pub states: Vec<Quad>,
    pub items: Vec<Item>,
    /// Where each kept level begins in `states`; the last is the front.
    pub levels: Vec<usize>,
    pub end: usize,
    /// For each bundle, how far its targets' words are from the first word of the item's tile.
    distances: Vec<[isize; 4]>,
    /// Where each group's bundles begin in `distances`.
    first_bundle: Vec<usize>,
    most_deliveries: usize,
}

impl Wave {
    pub fn group_bits(plan: &Plan) -> u32 {
        plan.groups.next_power_of_two().trailing_zeros()
    }

    #[inline(always)]
    pub fn reset(&mut self, plan: &Plan, bundles: &[Vec<Bundle>], planes: &Planes) {
        self.group_bits = Self::group_bits(plan);
        self.unvisited.clear();
        if self.group_bits == 0 {
            self.unvisited.extend(planes.standable().iter().map(|&cells| Quad([cells; 4])));
        } else {
            planes
                .standable()
                .iter()
                .for_each(|&cells| self.unvisited.extend(std::iter::repeat_n(Quad([cells; 4]), 1 << self.group_bits)));
        }
        self.arriving.resize(self.unvisited.len(), Quad::default());
        self.levels.clear();
        self.end = 0;
        self.distances.clear();
        self.first_bundle.clear();
        for group in bundles {
            self.first_bundle.push(self.distances.len());
            for bundle in group {
                self.distances.push(bundle.targets.map(|target| {
                    (planes.tiling.distance(target.tiles) << (self.group_bits + 2)) + target.control as isize
                }));
            }
        }
        self.most_deliveries = 4 * bundles.iter().map(Vec::len).max().unwrap_or(0);
    }

    pub fn item(&self, tile: usize, control: usize) -> usize {
        tile << self.group_bits | (control / 4)
    }

    pub fn seed(&mut self, tile: usize, control: usize, cells: u64) {
        let item = self.item(tile, control);
        self.arriving[item].0[control % 4] |= cells;
        self.listed.resize(self.listed.len().max(self.listed_count + 1), 0);
        self.listed[self.listed_count] = item as Item;
        self.listed_count += 1;
    }

    pub fn front(&self) -> std::ops::Range<usize> {
        self.levels.last().copied().unwrap_or(0)..self.end
    }

    /// Makes what has arrived, and is new, the front. True if any of it is missing from `other_unvisited`.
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
        let count = self.unvisited.len();
        let (unvisited, arriving, other) =
            (&mut self.unvisited[..count], &mut self.arriving[..count], &other_unvisited[..count]);
        let (states, items) = (&mut self.states[..], &mut self.items[..]);
        let (mut end, mut met) = (self.end, lanes.load(&Quad::default()));
        for &item in listed {
            let at = item as usize;
            let open = lanes.load(&unvisited[at]);
            let new = lanes.and(lanes.load(&arriving[at]), open);
            (arriving[at], unvisited[at]) = (Quad::default(), lanes.store(lanes.and_not(open, new)));
            met = lanes.or(met, lanes.and_not(new, lanes.load(&other[at])));
            (states[end], items[end]) = (lanes.store(new), item);
            end += usize::from(!lanes.is_zero(new));
        }
        self.end = end;
        !lanes.is_zero(met)
    }

    /// Takes every move from every state of the front.
    #[inline(always)]
    pub fn expand<L: Lanes>(&mut self, lanes: L, plan: &Plan, bundles: &[Vec<Bundle>], planes: &Planes) {
        let front = self.front();
        if self.listed.len() < front.len() * self.most_deliveries {
            self.listed.resize(2 * front.len() * self.most_deliveries, 0);
        }
        let (arriving, listed, mut count) = (&mut self.arriving[..], &mut self.listed[..], 0);
        for (states, &item) in self.states[front.clone()].iter().zip(&self.items[front]) {
            let (tile, group) = (item as usize >> self.group_bits, item as usize & ((1 << self.group_bits) - 1));
            let (states, first_word) = (lanes.load(states), tile << (self.group_bits + 2));
            let masks = &planes.masks[tile * plan.masks.len()..];
            for (bundle, distances) in bundles[group].iter().zip(&self.distances[self.first_bundle[group]..]) {
                let mut moved = lanes.load(&Quad::default());
                for op in &bundle.ops {
                    let movable = lanes.and(lanes.load(&op.cells), lanes.load(&masks[op.mask]));
                    moved = lanes.or(
                        moved,
                        lanes.rotate(lanes.and(lanes.permute(states, &op.permutation), movable), &op.left, &op.right),
                    );
                }
                let mut deliver = |distance: isize, cells: u64| {
                    let word = first_word.wrapping_add_signed(distance);
                    let arrived = &mut arriving[word / 4].0[word % 4];
                    listed[count] = (word / 4) as Item;
                    count += usize::from((*arrived == 0) & (cells != 0));
                    *arrived |= cells;
                };
                let Quad([a, b, c, d]) = lanes.store(moved);
                match bundle.delivery {
                    Delivery::Joined => deliver(distances[0], a | b | c | d),
                    Delivery::Spread => {
                        deliver(distances[0], a);
                        deliver(distances[1], b);
                        deliver(distances[2], c);
                        deliver(distances[3], d);
                    }
                    Delivery::Whole => {
                        let item = first_word.wrapping_add_signed(distances[0]) / 4;
                        arriving[item] = lanes.store(lanes.or(lanes.load(&arriving[item]), moved));
                        listed[count] = item as Item;
                        count += usize::from(!lanes.is_zero(moved));
                    }
                }
            }
        }
        self.listed_count = count;
    }
}
