//! Packs a table's moves into vector operations, forwards and backwards. It depends on no room.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::grid::Offset;
use crate::base::simd::Quad;
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::engine::kernel::bitboards::{ShiftPart, parts};
use crate::engine::kernel::guards::{GuardId, Guards, SearchDirection, directed};
use crate::language::rule::{CheckedRule, Mode};

/// Returns the group of a control state. Each group has four control states, one in each lane.
pub(super) fn group_of(control: ControlId) -> usize {
    control.index() / 4
}

pub(super) fn lane_of(control: ControlId) -> usize {
    control.index() % 4
}

/// A vector operation that performs one part of a move in each lane.
pub(super) struct VectorOp {
    /// The permutation that brings each part's source lane into the lane that computes it.
    pub permutation: Quad,
    /// The cells that each part takes.
    pub cells: Quad,
    /// The rotation, expressed as a left shift and a right shift.
    pub left: Quad,
    pub right: Quad,
    /// The index of the four parts' guards in `BitboardBfs::lane_guards`.
    pub guards: usize,
}

/// The destination of a part: a control state in a nearby bitboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MoveTarget {
    pub control: ControlId,
    pub across: Offset,
}

/// The way in which the four lanes of a batch's result are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StoreMode {
    /// The targets are one item, and each lane is already in its place: one store.
    Whole,
    /// All lanes have the same target, so they are ORed into its lane: one store.
    Joined,
    /// Each lane has a target of its own: four stores.
    Apart,
}

/// A list of ops whose results are ORed together.
pub(super) struct OpBatch {
    pub ops: Vec<VectorOp>,
    pub store: StoreMode,
    /// The target of each lane of the result.
    pub targets: [MoveTarget; 4],
    /// A mask for each target, with all ones in the lane of its control state.
    pub target_lanes: [Quad; 4],
}

/// The bitboard BFS, prepared for one move table.
pub(in crate::engine::kernel) struct BitboardBfs {
    pub(super) guards: Guards,
    /// The parts of the shift that brings a tested cell to the testing one, indexed by guard and then by test.
    pub(super) test_parts: Vec<Vec<Vec<ShiftPart>>>,
    /// Each combination of guards that the lanes of an op have. A room gets a plane of vectors for each.
    pub(super) lane_guards: Vec<[GuardId; 4]>,
    /// The batches of each group, for the forward search.
    pub(super) forward: Vec<Vec<OpBatch>>,
    pub(super) backward: Vec<Vec<OpBatch>>,
    /// The guard of each move, indexed by control state and then by move.
    pub(super) move_guards: Vec<Vec<GuardId>>,
}

impl BitboardBfs {
    pub fn prepare(rule: &CheckedRule, table: &MoveTable) -> Result<Self, &'static str> {
        let mut packer = MovePacker {
            table,
            guards: Guards::new(rule, table, table.breadth_first_cost()?)?,
            lane_guards: Vec::new(),
            lane_guard_ids: FxHashMap::default(),
        };
        let forward = packer.pack(SearchDirection::Forward);
        let backward = if rule.mode == Mode::Search { packer.pack(SearchDirection::Backward) } else { Vec::new() };
        let MovePacker { mut guards, lane_guards, .. } = packer;
        let move_guards = (table.controls.iter())
            .map(|control| control.moves.iter().map(|step| guards.of_move(table, step, Offset::HERE)).collect())
            .collect();
        let test_parts = (guards.factors.iter())
            .map(|factors| factors.iter().map(|factor| parts(Offset::HERE - factor.at).collect()).collect())
            .collect();
        Ok(Self { guards, test_parts, lane_guards, forward, backward, move_guards })
    }

    /// Checks that this kernel is likely to beat the bucket queue. It spends time on every move, whereas the
    /// queue spends time only on every action.
    pub fn suits(table: &MoveTable) -> Result<(), &'static str> {
        table.breadth_first_cost()?;
        let actions: usize = table.controls.iter().map(|control| control.actions().count()).sum();
        if table.moves().count() <= 3 * actions { Ok(()) } else { Err("its actions fork on many kinds of cell") }
    }

    /// Returns the number of low bits of an item that hold its group.
    pub(super) fn group_bits(&self) -> u32 {
        self.forward.len().next_power_of_two().trailing_zeros()
    }
}

/// A part of a move, with its source lane and its guard. The default value moves no cell, and fills an idle lane.
#[derive(Clone, Copy, Default)]
struct GuardedPart {
    from_lane: usize,
    guard: GuardId,
    part: ShiftPart,
}

struct MovePacker<'a> {
    table: &'a MoveTable,
    guards: Guards,
    lane_guards: Vec<[GuardId; 4]>,
    lane_guard_ids: FxHashMap<[GuardId; 4], usize>,
}

impl MovePacker<'_> {
    /// Packs all moves in one direction, and returns the batches of each group.
    fn pack(&mut self, way: SearchDirection) -> Vec<Vec<OpBatch>> {
        let mut groups = vec![BTreeMap::<MoveTarget, Vec<GuardedPart>>::new(); self.table.controls.len().div_ceil(4)];
        for taken in directed(self.table, way).filter(|taken| taken.from != taken.to || taken.by != Offset::HERE) {
            let guard = self.guards.of_move(self.table, taken.step, taken.leaves);
            for part in parts(taken.by) {
                let parts = groups[group_of(taken.from)].entry(MoveTarget { control: taken.to, across: part.across });
                parts.or_default().push(GuardedPart { from_lane: lane_of(taken.from), guard, part });
            }
        }
        groups.into_iter().map(|by_target| self.pack_group(by_target)).collect()
    }

    /// Packs one group's parts into batches, greedily minimizing the number of ops and stores.
    ///
    /// Targets that share an item are stored together as `Whole`. The rest are taken four at a time as
    /// `Apart`, unless that would leave half the lanes idle, in which case one target's parts are spread over
    /// all lanes as `Joined`.
    fn pack_group(&mut self, mut by_target: BTreeMap<MoveTarget, Vec<GuardedPart>>) -> Vec<OpBatch> {
        // Sorting the longest guards first lines up the parts of one move, so that ops share combinations of guards.
        for parts in by_target.values_mut() {
            parts.sort_by_key(|part| Reverse(self.guards.factors[part.guard.index()].len()));
        }
        let mut batches = Vec::new();
        for target in by_target.keys().copied().collect::<Vec<_>>() {
            let in_lane = |lane| MoveTarget { control: ControlId::new(4 * group_of(target.control) + lane), ..target };
            let item: [MoveTarget; 4] = std::array::from_fn(in_lane);
            if item.iter().filter(|target| by_target.contains_key(target)).count() >= 2 {
                let lanes = item.map(|target| by_target.remove(&target).unwrap_or_default());
                batches.push(self.batch(&lanes, StoreMode::Whole, item));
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
                batches.push(self.batch(&lanes, StoreMode::Joined, [*first; 4]));
                rest = &rest[1..];
            } else {
                let lanes =
                    std::array::from_fn(|lane| four.get(lane).map(|(_, parts)| parts.clone()).unwrap_or_default());
                let targets = std::array::from_fn(|lane| four.get(lane).map_or(*first, |(target, _)| *target));
                batches.push(self.batch(&lanes, StoreMode::Apart, targets));
                rest = &rest[four.len()..];
            }
        }
        batches
    }

    /// Builds a batch whose op N performs part N of each lane.
    fn batch(&mut self, lanes: &[Vec<GuardedPart>; 4], store: StoreMode, targets: [MoveTarget; 4]) -> OpBatch {
        let nth = |op: usize| lanes.each_ref().map(|parts| parts.get(op).copied().unwrap_or_default());
        let ops = (0..lanes.iter().map(Vec::len).max().unwrap_or(0)).map(|op| self.op(nth(op))).collect();
        let only_lane = |target: MoveTarget| {
            Quad(std::array::from_fn(|lane| if lane == lane_of(target.control) { u64::MAX } else { 0 }))
        };
        OpBatch { ops, store, targets, target_lanes: targets.map(only_lane) }
    }

    fn op(&mut self, parts: [GuardedPart; 4]) -> VectorOp {
        let guards = *self.lane_guard_ids.entry(parts.map(|part| part.guard)).or_insert_with_key(|&guards| {
            self.lane_guards.push(guards);
            self.lane_guards.len() - 1
        });
        let rotations = parts.map(|guarded| u64::from(guarded.part.rotation));
        VectorOp {
            permutation: Quad::permutation(parts.map(|guarded| guarded.from_lane)),
            cells: Quad(parts.map(|guarded| guarded.part.cells)),
            left: Quad(rotations),
            right: Quad(rotations.map(|left| 64 - left)),
            guards,
        }
    }
}
