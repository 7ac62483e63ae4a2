//! The planes that a plan needs of one room: its sources, its guards, and those woven into vectors.

use super::plan::{Factor, Plan, Source};
use crate::engine::board::Board;
use crate::engine::simd::Quad;
use crate::engine::tiling::Tiling;
use crate::grid::Bits;

#[derive(Default)]
pub(super) struct Planes {
    pub tiling: Tiling,
    sources: Vec<u64>,
    guards: Vec<u64>,
    /// A plane for each of the plan's masks.
    pub masks: Vec<Quad>,
    shifted: Vec<u64>,
    bits: Bits,
}

impl Planes {
    pub fn bytes(plan: &Plan, tiling: &Tiling) -> usize {
        tiling.len * 8 * (plan.sources.len() + plan.guards.len() + 4 * plan.masks.len())
    }

    #[inline(always)]
    pub fn fill(&mut self, plan: &Plan, board: &Board, tiling: Tiling) {
        let Tiling { first, end, len, .. } = tiling;
        self.tiling = tiling;
        self.sources.clear();
        self.sources.resize(plan.sources.len() * len, 0);
        for (source, plane) in plan.sources.iter().zip(self.sources.chunks_exact_mut(len)) {
            match source {
                Source::Kinds(set) => tiling.select(board, set, &mut self.bits, plane),
                Source::Placed(class) => {
                    for (tile, bit) in board.placed(*class).unwrap_or_default().iter().map(|&cell| tiling.place(cell)) {
                        plane[tile] |= bit;
                    }
                }
            }
        }
        self.guards.clear();
        self.guards.resize(plan.guards.len() * len, u64::MAX);
        for (factors, plane) in plan.guards.iter().zip(self.guards.chunks_exact_mut(len)) {
            for factor in factors {
                apply(
                    factor,
                    &tiling,
                    &self.sources[factor.source * len..][..len],
                    &mut self.shifted,
                    &mut plane[first..end],
                );
            }
        }
        self.masks.resize(plan.masks.len() * len, Quad::default());
        for (guards, masks) in plan.masks.iter().zip(self.masks.chunks_exact_mut(len)) {
            let [a, b, c, d] = guards.map(|guard| &self.guards[guard * len..][first..end]);
            for (mask, (((&a, &b), &c), &d)) in masks[first..end].iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
                *mask = Quad([a, b, c, d]);
            }
        }
    }

    pub fn standable(&self) -> &[u64] {
        &self.sources[..self.tiling.len]
    }

    #[inline]
    pub fn guard(&self, guard: usize, tile: usize) -> u64 {
        self.guards[guard * self.tiling.len + tile]
    }
}

/// Takes from `guard`, the room's tiles of a plane, the cells that fail one test.
#[inline(always)]
fn apply(factor: &Factor, tiling: &Tiling, source: &[u64], shifted: &mut Vec<u64>, guard: &mut [u64]) {
    let from = |at: usize| {
        let piece = factor.pieces[at];
        let tiles =
            &source[tiling.first.wrapping_add_signed(-tiling.distance(piece.tiles))..][..tiling.end - tiling.first];
        tiles.iter().map(move |&tile| (tile & piece.cells).rotate_left(piece.rotation))
    };
    if factor.pieces.len() <= 2 {
        for (cells, (a, b)) in guard.iter_mut().zip(from(0).zip(from(factor.pieces.len() - 1))) {
            *cells &= (a | b) ^ factor.invert;
        }
        return;
    }
    shifted.clear();
    shifted.extend(from(0).zip(from(1)).map(|(a, b)| a | b));
    for ((cells, upper), (c, d)) in guard.iter_mut().zip(shifted.iter()).zip(from(2).zip(from(3))) {
        *cells &= (upper | c | d) ^ factor.invert;
    }
}
