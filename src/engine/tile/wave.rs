//! One side of the search: a front that advances a level at a time, without branching on any cell.

use super::plan::{Bundle, Delivery, Op, Plan, Target};
use super::planes::Planes;
use crate::engine::simd::{Lanes, Quad};

/// A tile and a group of control states, as `tile << group_bits | group`. It indexes a vector.
pub(super) type Item = u32;

const MOST_OPS: usize = 5;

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
    /// For each bundle, how far its targets' items are from the item that it starts from.
    distances: Vec<[isize; 4]>,
    /// Where each group's bundles begin in `distances`.
    first_bundle: Vec<usize>,
    most_deliveries: usize,
    /// The front, sorted by group, where there are several.
    by_group: Vec<(Vec<Quad>, Vec<Item>)>,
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
        for (group, bundles) in bundles.iter().enumerate() {
            self.first_bundle.push(self.distances.len());
            let distance = |target: Target| {
                (planes.tiling.distance(target.tiles) << self.group_bits) + (target.control / 4) as isize
                    - group as isize
            };
            self.distances.extend(bundles.iter().map(|bundle| bundle.targets.map(distance)));
        }
        self.by_group.resize_with(plan.groups, Default::default);
        let passes =
            |bundles: &Vec<Bundle>| bundles.iter().map(|bundle| bundle.ops.len().div_ceil(MOST_OPS)).sum::<usize>();
        self.most_deliveries = 4 * bundles.iter().map(passes).max().unwrap_or(0);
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
            end += usize::from(lanes.occupied(new) != 0);
        }
        self.end = end;
        lanes.occupied(met) != 0
    }

    /// Takes every move from every state of the front.
    #[inline(always)]
    pub fn expand<L: Lanes>(&mut self, lanes: L, plan: &Plan, bundles: &[Vec<Bundle>], planes: &Planes) {
        let front = self.front();
        if self.listed.len() < front.len() * self.most_deliveries {
            self.listed.resize(2 * front.len() * self.most_deliveries, 0);
        }
        let (states, items) = (&self.states[front.clone()], &self.items[front]);
        let (arriving, listed) = (&mut self.arriving[..], &mut self.listed[..]);
        let mut sweep = Sweep {
            lanes,
            masks: &planes.masks,
            tiles: planes.tiling.len,
            group_bits: self.group_bits,
            arriving,
            listed,
            count: 0,
        };
        if plan.groups == 1 {
            sweep.bundles(&bundles[0], &self.distances, states, items);
        } else {
            let group_of = |item: Item| item as usize & ((1 << self.group_bits) - 1);
            for (&states, &item) in states.iter().zip(items) {
                self.by_group[group_of(item)].0.push(states);
                self.by_group[group_of(item)].1.push(item);
            }
            for (group, (states, items)) in
                self.by_group.iter_mut().enumerate().filter(|(_, (states, _))| !states.is_empty())
            {
                sweep.bundles(&bundles[group], &self.distances[self.first_bundle[group]..], states, items);
                states.clear();
                items.clear();
            }
        }
        self.listed_count = sweep.count;
    }
}

/// Applies one bundle to the whole front before the next, so that its constants stay in registers.
struct Sweep<'a, L> {
    lanes: L,
    masks: &'a [Quad],
    tiles: usize,
    group_bits: u32,
    arriving: &'a mut [Quad],
    listed: &'a mut [Item],
    count: usize,
}

impl<L: Lanes> Sweep<'_, L> {
    #[inline(always)]
    fn bundles(&mut self, bundles: &[Bundle], distances: &[[isize; 4]], states: &[Quad], items: &[Item]) {
        for (bundle, &distances) in bundles.iter().zip(distances) {
            // Taken a known few at a time, the ops unroll.
            for ops in bundle.ops.chunks(MOST_OPS) {
                match ops.len() {
                    1 => self.ops::<1>(ops, bundle, distances, states, items),
                    2 => self.ops::<2>(ops, bundle, distances, states, items),
                    3 => self.ops::<3>(ops, bundle, distances, states, items),
                    4 => self.ops::<4>(ops, bundle, distances, states, items),
                    _ => self.ops::<MOST_OPS>(ops, bundle, distances, states, items),
                }
            }
        }
    }

    #[inline(always)]
    fn ops<const N: usize>(
        &mut self,
        ops: &[Op],
        bundle: &Bundle,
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
        let (lanes, group_bits, targets) = (self.lanes, self.group_bits, &bundle.lanes);
        let ops: &[Op; N] = ops.first_chunk().expect("N is their number");
        let (arriving, listed, mut count) = (&mut *self.arriving, &mut *self.listed, self.count);
        let masks: [&[Quad]; N] = std::array::from_fn(|at| &self.masks[ops[at].mask * self.tiles..][..self.tiles]);
        let front = states.iter().zip(items).map(
            #[inline(always)]
            |(states, &item)| {
                let (states, mut moved) = (lanes.load(states), lanes.load(&Quad::default()));
                for (op, masks) in ops.iter().zip(&masks) {
                    let movable = lanes.and(lanes.load(&op.cells), lanes.load(&masks[item as usize >> group_bits]));
                    let moving = lanes.and(lanes.permute(states, &op.permutation), movable);
                    moved = lanes.or(moved, lanes.funnel(moving, moving, &op.left, &op.right));
                }
                (item, moved, lanes.occupied(moved))
            },
        );
        macro_rules! deliver {
            ($item:expr, $lane:expr, $states:expr, $is_any:expr) => {{
                let item = ($item as usize).wrapping_add_signed(distances[$lane]);
                arriving[item] = lanes.store(lanes.or(lanes.load(&arriving[item]), $states));
                listed[count] = item as Item;
                count += usize::from($is_any);
            }};
        }
        match bundle.delivery {
            Delivery::Whole => {
                for (item, moved, occupied) in front {
                    deliver!(item, 0, moved, occupied != 0);
                }
            }
            Delivery::Joined => {
                for (item, moved, occupied) in front {
                    let pairs = lanes.or(moved, lanes.permute(moved, &SWAP_NEIGHBOURS));
                    let all = lanes.or(pairs, lanes.permute(pairs, &SWAP_HALVES));
                    deliver!(item, 0, lanes.and(all, lanes.load(&targets[0])), occupied != 0);
                }
            }
            Delivery::Spread => {
                for (item, moved, occupied) in front {
                    for lane in 0..4 {
                        let alone = lanes.and(lanes.permute(moved, &FILL_FROM[lane]), lanes.load(&targets[lane]));
                        deliver!(item, lane, alone, occupied >> lane & 1 == 1);
                    }
                }
            }
        }
        self.count = count;
    }
}
