//! Turns a move table into vector operations on tiles, forwards and backwards. It depends on no room.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::compile::palette::{KindSet, Palette};
use crate::compile::table::{Guard, Table, Test, Wants};
use crate::decimal::Decimal;
use crate::engine::simd::Quad;
use crate::engine::tiling::{Piece, pieces};
use crate::grid::{Bits, Offset};
use crate::rule::tiles::{ClassId, WALL};
use crate::rule::{CheckedRule, Mode};

const MAX_MOVES: usize = 20_000;

/// A plane made straight from the room. All are empty outside it.
pub(super) enum Source {
    Kinds(KindSet),
    Placed(ClassId),
}

/// One test of a guard: a source plane, shifted so that each cell sees the cell tested, and perhaps inverted.
pub(super) struct Factor {
    pub source: usize,
    pub at: Offset,
    pub pieces: Vec<Piece>,
    pub invert: u64,
}

/// A whole move as seen from the cell that it reaches, for the search on rows.
pub(super) struct Pull {
    pub from: usize,
    pub to: usize,
    pub source: Offset,
    pub guard: usize,
}

/// Four pieces of moves, one in each lane.
pub(super) struct Op {
    pub permutation: Quad,
    pub cells: Quad,
    pub left: Quad,
    pub right: Quad,
    /// Which of a tile's masks holds the pieces' guards.
    pub mask: usize,
}

/// A control state in a nearby tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub control: usize,
    pub tiles: Offset,
}

/// How the lanes of a bundle's result reach their targets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delivery {
    /// To four control states of one tile, as they lie.
    Whole,
    /// Each to its own target.
    Spread,
    /// All to the first target.
    Joined,
}

/// Ops whose results are ORed together.
pub(super) struct Bundle {
    pub ops: Vec<Op>,
    pub delivery: Delivery,
    pub targets: [Target; 4],
    /// For each target, all ones in its lane.
    pub lanes: [Quad; 4],
}

pub(in crate::engine) struct Plan {
    pub(super) cost: Decimal,
    /// Control states come in groups of four, a vector each.
    pub(super) groups: usize,
    pub(super) reach: usize,
    /// The first is the cells that a state can stand on at all.
    pub(super) sources: Vec<Source>,
    /// The first has no test.
    pub(super) guards: Vec<Vec<Factor>>,
    /// The guard of each lane, for each of the masks that a tile has.
    pub(super) masks: Vec<[usize; 4]>,
    /// For each group, its bundles.
    pub(super) forward: Vec<Vec<Bundle>>,
    pub(super) backward: Vec<Vec<Bundle>>,
    /// Forwards, then backwards.
    pub(super) pulls: [Vec<Pull>; 2],
    /// For each control state, the guards of `until`, unless that is just "on a goal" or never.
    pub(super) until: Option<Vec<Vec<usize>>>,
    /// For each control state, the guard of each of its moves.
    pub(super) move_guards: Vec<Vec<usize>>,
}

/// A piece of a move, from a lane of its group.
#[derive(Clone, Copy)]
struct Part {
    lane: usize,
    guard: usize,
    piece: Piece,
}

struct Builder<'a> {
    table: &'a Table,
    palette: &'a Palette<'a>,
    standable: Bits,
    plan: Plan,
    guards: FxHashMap<Guard, usize>,
    masks: FxHashMap<[usize; 4], usize>,
}

impl Plan {
    pub fn new(rule: &CheckedRule, table: &Table, palette: &Palette) -> Result<Self, &'static str> {
        let cost = match table.equal_cost() {
            _ if table.has_loops() => return Err("it has a `while`"),
            _ if table.moves().any(|step| step.stop.is_some()) => return Err("it has a `stop goal`"),
            _ if table.moves().count() > MAX_MOVES => return Err("it has too many moves"),
            cost => cost.ok_or("its costs differ")?,
        };
        let entered = table
            .moves()
            .flat_map(|step| step.guard.iter().filter(|test| test.at == step.by && step.by != Offset::HERE));
        let standable =
            entered.fold(palette.inside().difference(&palette.members(WALL)), |kinds, test| match test.wants {
                Wants::Kinds(set) => kinds.union(&table.sets[set].kinds),
                Wants::Class(..) => kinds,
            });
        let plan = Self {
            cost,
            groups: table.controls.len().div_ceil(4),
            // A backward move tests cells as seen from its end.
            reach: table
                .moves()
                .flat_map(|step| step.guard.iter().map(|test| (test.at - step.by).reach() as usize))
                .fold(table.reach, usize::max),
            sources: vec![Source::Kinds(palette.set(standable.clone()))],
            guards: Vec::new(),
            masks: Vec::new(),
            forward: Vec::new(),
            backward: Vec::new(),
            pulls: Default::default(),
            until: None,
            move_guards: Vec::new(),
        };
        let mut builder =
            Builder { table, palette, standable, plan, guards: FxHashMap::default(), masks: FxHashMap::default() };
        builder.guard(&[], Offset::HERE, Offset::HERE);
        builder.plan.forward = builder.direction(false);
        if rule.mode == Mode::Search {
            builder.plan.backward = builder.direction(true);
        }
        if rule.mode == Mode::Reach
            || table.controls.iter().flat_map(|control| &control.until).any(|guard| *guard != [Test::ON_GOAL])
        {
            let guards = table.controls.iter().map(|control| {
                control.until.iter().map(|guard| builder.guard(guard, Offset::HERE, Offset::HERE)).collect()
            });
            builder.plan.until = Some(guards.collect());
        }
        let guards = table.controls.iter().map(|control| {
            control.moves.iter().map(|step| builder.guard(&step.guard, Offset::HERE, step.by)).collect()
        });
        builder.plan.move_guards = guards.collect();
        Ok(builder.plan)
    }
}

impl Builder<'_> {
    /// The guard as seen from `origin`. Both ends of a move are known to be standable, which spares most tests.
    fn guard(&mut self, tests: &[Test], origin: Offset, end: Offset) -> usize {
        let is_known = |test: &Test| {
            (test.at == Offset::HERE || test.at == end)
                && matches!(test.wants, Wants::Kinds(set) if self.standable.is_subset(&self.table.sets[set].kinds))
        };
        let mut tests: Guard =
            tests.iter().filter(|test| !is_known(test)).map(|test| Test { at: test.at - origin, ..*test }).collect();
        tests.sort_unstable();
        if let Some(&known) = self.guards.get(&tests) {
            return known;
        }
        let factors = tests.iter().map(|test| self.factor(test)).collect();
        self.plan.guards.push(factors);
        *self.guards.entry(tests).or_insert(self.plan.guards.len() - 1)
    }

    fn factor(&mut self, test: &Test) -> Factor {
        let (wanted, inverted) = match test.wants {
            Wants::Class(class, member) => (Source::Placed(class), !member),
            Wants::Kinds(set) if self.table.accepts_outside(set) => {
                (Source::Kinds(self.palette.set(self.palette.inside().difference(&self.table.sets[set].kinds))), true)
            }
            Wants::Kinds(set) => (Source::Kinds(self.table.sets[set].clone()), false),
        };
        let is_same = |source: &Source| match (source, &wanted) {
            (Source::Kinds(a), Source::Kinds(b)) => a.kinds == b.kinds,
            (Source::Placed(a), Source::Placed(b)) => a == b,
            _ => false,
        };
        let source = self.plan.sources.iter().position(is_same).unwrap_or_else(|| {
            self.plan.sources.push(wanted);
            self.plan.sources.len() - 1
        });
        Factor {
            source,
            at: test.at,
            pieces: pieces(Offset::HERE - test.at).collect(),
            invert: if inverted { u64::MAX } else { 0 },
        }
    }

    fn direction(&mut self, backward: bool) -> Vec<Vec<Bundle>> {
        let mut groups = vec![BTreeMap::<Target, Vec<Part>>::new(); self.plan.groups];
        for (control, step) in self
            .table
            .controls
            .iter()
            .enumerate()
            .flat_map(|(at, control)| control.moves.iter().map(move |step| (at, step)))
        {
            let (from, to, by, origin) = match backward {
                true => (step.next, control, Offset::HERE - step.by, step.by),
                false => (control, step.next, step.by, Offset::HERE),
            };
            let on_arrival = self.guard(&step.guard, step.by - origin, step.by);
            self.plan.pulls[usize::from(backward)].push(Pull {
                from,
                to,
                source: Offset::HERE - by,
                guard: on_arrival,
            });
            let guard = self.guard(&step.guard, origin, step.by);
            for piece in pieces(by).filter(|_| from != to || by != Offset::HERE) {
                groups[from / 4].entry(Target { control: to, tiles: piece.tiles }).or_default().push(Part {
                    lane: from % 4,
                    guard,
                    piece,
                });
            }
        }
        groups.into_iter().map(|targets| self.bundles(targets)).collect()
    }

    /// Packs a group's parts into as few ops and deliveries as a greedy choice finds.
    fn bundles(&mut self, mut targets: BTreeMap<Target, Vec<Part>>) -> Vec<Bundle> {
        // With the longest guards first, the pieces of one move line up and share a mask.
        targets
            .values_mut()
            .for_each(|parts| parts.sort_by_key(|part| std::cmp::Reverse(self.plan.guards[part.guard].len())));
        let mut bundles = Vec::new();
        for target in targets.keys().copied().collect::<Vec<_>>() {
            let siblings: [Target; 4] =
                std::array::from_fn(|lane| Target { control: target.control / 4 * 4 + lane, ..target });
            if siblings.iter().filter(|sibling| targets.contains_key(sibling)).count() >= 2 {
                let lanes = siblings.map(|sibling| targets.remove(&sibling).unwrap_or_default());
                bundles.push(self.bundle(&lanes, Delivery::Whole, siblings));
            }
        }
        let mut rest: Vec<_> = targets.into_iter().collect();
        rest.sort_by_key(|(_, parts)| std::cmp::Reverse(parts.len()));
        while let Some((first, parts)) = rest.first() {
            let four = &rest[..rest.len().min(4)];
            if four.len() == 1
                || 2 * four.iter().map(|(_, parts)| parts.len()).sum::<usize>() <= 4 * parts.len() && parts.len() > 1
            {
                let lanes = std::array::from_fn(|lane| parts.iter().skip(lane).step_by(4).copied().collect());
                bundles.push(self.bundle(&lanes, Delivery::Joined, [*first; 4]));
                rest.remove(0);
            } else {
                let lanes =
                    std::array::from_fn(|lane| four.get(lane).map(|(_, parts)| parts.clone()).unwrap_or_default());
                bundles.push(self.bundle(
                    &lanes,
                    Delivery::Spread,
                    std::array::from_fn(|lane| four.get(lane).map_or(*first, |(target, _)| *target)),
                ));
                rest.drain(..four.len());
            }
        }
        bundles
    }

    fn bundle(&mut self, lanes: &[Vec<Part>; 4], delivery: Delivery, targets: [Target; 4]) -> Bundle {
        let nothing = Part { lane: 0, guard: 0, piece: Piece { tiles: Offset::HERE, cells: 0, rotation: 0 } };
        let op = |at: usize| {
            let parts = lanes.each_ref().map(|parts| parts.get(at).copied().unwrap_or(nothing));
            let mask = *self.masks.entry(parts.map(|part| part.guard)).or_insert_with_key(|&guards| {
                self.plan.masks.push(guards);
                self.plan.masks.len() - 1
            });
            Op {
                permutation: Quad::permutation(parts.map(|part| part.lane)),
                cells: Quad(parts.map(|part| part.piece.cells)),
                left: Quad(parts.map(|part| part.piece.rotation.into())),
                right: Quad(parts.map(|part| 64 - u64::from(part.piece.rotation))),
                mask,
            }
        };
        Bundle {
            ops: (0..lanes.iter().map(Vec::len).max().unwrap_or(0)).map(op).collect(),
            delivery,
            targets,
            lanes: targets
                .map(|target| Quad(std::array::from_fn(|lane| if lane == target.control % 4 { u64::MAX } else { 0 }))),
        }
    }
}
