//! Packs a table's moves into vector operations, forwards and backwards. It depends on no room.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::grid::Offset;
use crate::base::simd::Quad;
use crate::engine::compile::table::{ControlId, Table};
use crate::engine::kernel::bitboards::{Part, parts};
use crate::engine::kernel::guards::{GuardId, Guards, Way, directed};
use crate::language::rule::{CheckedRule, Mode};

/// Control states come in groups of four, one to a lane.
pub(super) fn group_of(control: ControlId) -> usize {
    control.index() / 4
}

pub(super) fn lane_of(control: ControlId) -> usize {
    control.index() % 4
}

/// A part of a move in each lane.
pub(super) struct Op {
    /// Brings each lane the one that its part starts from.
    pub permutation: Quad,
    /// The cells that each part takes.
    pub cells: Quad,
    /// The rotation, as a shift each way.
    pub left: Quad,
    pub right: Quad,
    /// Which of [`BitboardBfs::lane_guards`] the parts have.
    pub guards: usize,
}

/// Where a part ends: a control state in a nearby bitboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub control: ControlId,
    pub across: Offset,
}

/// How the four lanes of a batch's result are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Store {
    /// The targets are one item, and each lane is already in its place: one store.
    Whole,
    /// All lanes have the same target, so they are ORed into its lane: one store.
    Joined,
    /// Each lane has a target of its own: four stores.
    Apart,
}

/// Ops whose results are ORed together.
pub(super) struct Batch {
    pub ops: Vec<Op>,
    pub store: Store,
    /// For each lane of the result.
    pub targets: [Target; 4],
    /// For each target, all ones in the lane of its control state.
    pub target_lanes: [Quad; 4],
}

/// The kernel, prepared.
pub(in crate::engine::kernel) struct BitboardBfs {
    pub(super) guards: Guards,
    /// For each guard and each of its tests, the parts of the shift that brings the tested cell to the testing one.
    pub(super) test_parts: Vec<Vec<Vec<Part>>>,
    /// Each combination of guards that the lanes of an op have. A room gets a plane of vectors for each.
    pub(super) lane_guards: Vec<[GuardId; 4]>,
    pub(super) groups: usize,
    /// For each group, its batches.
    pub(super) forward: Vec<Vec<Batch>>,
    pub(super) backward: Vec<Vec<Batch>>,
    /// For each control state, the guard of each of its moves.
    pub(super) move_guards: Vec<Vec<GuardId>>,
}

impl BitboardBfs {
    pub fn prepare(rule: &CheckedRule, table: &Table) -> Result<Self, &'static str> {
        let mut packer = Packer {
            table,
            guards: Guards::new(rule, table, table.breadth_first_cost()?)?,
            groups: table.controls.len().div_ceil(4),
            lane_guards: Vec::new(),
            lane_guard_ids: FxHashMap::default(),
        };
        let forward = packer.pack(Way::Forward);
        let backward = if rule.mode == Mode::Search { packer.pack(Way::Backward) } else { Vec::new() };
        let Packer { mut guards, groups, lane_guards, .. } = packer;
        let move_guards = (table.controls.iter())
            .map(|control| control.moves.iter().map(|step| guards.of_move(table, step, Offset::HERE)).collect())
            .collect();
        let test_parts = (guards.factors.iter())
            .map(|factors| factors.iter().map(|factor| parts(Offset::HERE - factor.at).collect()).collect())
            .collect();
        Ok(Self { guards, test_parts, lane_guards, groups, forward, backward, move_guards })
    }

    /// It pays for every move of an action, where the queue pays only for the action.
    pub fn suits(table: &Table) -> Result<(), &'static str> {
        table.breadth_first_cost()?;
        let actions: usize = table.controls.iter().map(|control| control.actions().count()).sum();
        if table.moves().count() <= 3 * actions { Ok(()) } else { Err("its actions fork on many kinds of cell") }
    }

    /// An item is `bitboard << group_bits | group`.
    pub(super) fn group_bits(&self) -> u32 {
        self.groups.next_power_of_two().trailing_zeros()
    }
}

/// A part, with where it starts and when it may be taken. The default takes no cell, and fills an idle lane.
#[derive(Clone, Copy, Default)]
struct GuardedPart {
    from_lane: usize,
    guard: GuardId,
    part: Part,
}

struct Packer<'a> {
    table: &'a Table,
    guards: Guards,
    groups: usize,
    lane_guards: Vec<[GuardId; 4]>,
    lane_guard_ids: FxHashMap<[GuardId; 4], usize>,
}

impl Packer<'_> {
    /// The batches of each group.
    fn pack(&mut self, way: Way) -> Vec<Vec<Batch>> {
        let mut groups = vec![BTreeMap::<Target, Vec<GuardedPart>>::new(); self.groups];
        for taken in directed(self.table, way).filter(|taken| taken.from != taken.to || taken.by != Offset::HERE) {
            let guard = self.guards.of_move(self.table, taken.step, taken.leaves);
            for part in parts(taken.by) {
                let parts = groups[group_of(taken.from)].entry(Target { control: taken.to, across: part.across });
                parts.or_default().push(GuardedPart { from_lane: lane_of(taken.from), guard, part });
            }
        }
        groups.into_iter().map(|by_target| self.pack_group(by_target)).collect()
    }

    /// A greedy choice of few ops and few stores.
    fn pack_group(&mut self, mut by_target: BTreeMap<Target, Vec<GuardedPart>>) -> Vec<Batch> {
        // With the longest guards first, the parts of one move line up and share their lanes' guards.
        for parts in by_target.values_mut() {
            parts.sort_by_key(|part| Reverse(self.guards.factors[part.guard.index()].len()));
        }
        let mut batches = Vec::new();
        for target in by_target.keys().copied().collect::<Vec<_>>() {
            let in_lane = |lane| Target { control: ControlId::new(4 * group_of(target.control) + lane), ..target };
            let item: [Target; 4] = std::array::from_fn(in_lane);
            if item.iter().filter(|target| by_target.contains_key(target)).count() >= 2 {
                let lanes = item.map(|target| by_target.remove(&target).unwrap_or_default());
                batches.push(self.batch(&lanes, Store::Whole, item));
            }
        }
        let mut rest: Vec<_> = by_target.into_iter().collect();
        rest.sort_by_key(|(_, parts)| Reverse(parts.len()));
        let mut rest = &rest[..];
        while let Some((first, parts)) = rest.first() {
            let four = &rest[..rest.len().min(4)];
            // Side by side, the four would take as many ops as the first has parts.
            let used_lanes: usize = four.iter().map(|(_, parts)| parts.len()).sum();
            let would_be_half_idle = parts.len() > 1 && 2 * used_lanes <= 4 * parts.len();
            if four.len() == 1 || would_be_half_idle {
                let lanes = std::array::from_fn(|lane| parts.iter().skip(lane).step_by(4).copied().collect());
                batches.push(self.batch(&lanes, Store::Joined, [*first; 4]));
                rest = &rest[1..];
            } else {
                let lanes =
                    std::array::from_fn(|lane| four.get(lane).map(|(_, parts)| parts.clone()).unwrap_or_default());
                let targets = std::array::from_fn(|lane| four.get(lane).map_or(*first, |(target, _)| *target));
                batches.push(self.batch(&lanes, Store::Apart, targets));
                rest = &rest[four.len()..];
            }
        }
        batches
    }

    /// Op N does the Nth part of each lane.
    fn batch(&mut self, lanes: &[Vec<GuardedPart>; 4], store: Store, targets: [Target; 4]) -> Batch {
        let nth = |op: usize| lanes.each_ref().map(|parts| parts.get(op).copied().unwrap_or_default());
        let ops = (0..lanes.iter().map(Vec::len).max().unwrap_or(0)).map(|op| self.op(nth(op))).collect();
        let only_lane = |target: Target| {
            Quad(std::array::from_fn(|lane| if lane == lane_of(target.control) { u64::MAX } else { 0 }))
        };
        Batch { ops, store, targets, target_lanes: targets.map(only_lane) }
    }

    fn op(&mut self, parts: [GuardedPart; 4]) -> Op {
        let guards = *self.lane_guard_ids.entry(parts.map(|part| part.guard)).or_insert_with_key(|&guards| {
            self.lane_guards.push(guards);
            self.lane_guards.len() - 1
        });
        let rotations = parts.map(|guarded| u64::from(guarded.part.rotation));
        Op {
            permutation: Quad::permutation(parts.map(|guarded| guarded.from_lane)),
            cells: Quad(parts.map(|guarded| guarded.part.cells)),
            left: Quad(rotations),
            right: Quad(rotations.map(|left| 64 - left)),
            guards,
        }
    }
}
