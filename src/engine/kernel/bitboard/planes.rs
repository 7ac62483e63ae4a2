//! The constant planes of one room: its sources, its guards, and the guards interleaved into vectors for the ops.
//!
//! A *source* is the cells of some kinds, or the starts or goals. A *factor* tests a source at an offset, and a guard
//! is the AND of its factors. A border of empty bitboards surrounds the room, so no shift or store leaves a plane.

use super::ops::BitboardBfs;
use crate::base::grid::Bits;
use crate::base::simd::Quad;
use crate::engine::kernel::bitboards::{Bitboards, ShiftPart};
use crate::engine::kernel::guards::{GuardId, SourcePlane};
use crate::language::board::Board;

#[derive(Default)]
pub(super) struct RoomPlanes {
    pub layout: Bitboards,
    sources: Vec<u64>,
    guards: Vec<u64>,
    /// One plane for each of the kernel's `lane_guards`, with those four guards in its lanes.
    pub lane_guards: Vec<Quad>,
    spare: Vec<u64>,
    spare_bits: Bits,
}

impl RoomPlanes {
    pub fn bytes(kernel: &BitboardBfs, layout: &Bitboards) -> usize {
        let planes = kernel.guards.sources.len() + kernel.guards.factors.len() + 4 * kernel.lane_guards.len();
        size_of::<u64>() * planes * layout.len
    }

    pub fn standable(&self) -> &[u64] {
        &self.sources[..self.layout.len]
    }

    #[inline]
    pub fn guard(&self, guard: GuardId, bitboard: usize) -> u64 {
        self.guards[guard.index() * self.layout.len + bitboard]
    }

    #[inline(always)]
    pub fn fill(&mut self, kernel: &BitboardBfs, board: &Board) {
        self.layout = Bitboards::new(board.size, kernel.guards.radius);
        self.fill_sources(&kernel.guards.sources, board);
        self.fill_guards(kernel);
        self.interleave_guards(&kernel.lane_guards);
    }

    #[inline(always)]
    fn fill_sources(&mut self, sources: &[SourcePlane], board: &Board) {
        let layout = self.layout;
        self.sources.clear();
        self.sources.resize(sources.len() * layout.len, 0);
        for (source, plane) in sources.iter().zip(self.sources.chunks_exact_mut(layout.len)) {
            match source {
                SourcePlane::Kinds(set) => layout.select(board, set, &mut self.spare_bits, plane),
                SourcePlane::Placed(class) => {
                    for (at, bit) in board.placed(*class).unwrap_or_default().iter().map(|&cell| layout.locate(cell)) {
                        plane[at] |= bit;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn fill_guards(&mut self, kernel: &BitboardBfs) {
        let Bitboards { first, end, len, .. } = self.layout;
        self.guards.clear();
        self.guards.resize(kernel.test_parts.len() * len, u64::MAX);
        let guards = kernel.guards.factors.iter().zip(&kernel.test_parts);
        for ((factors, parts), plane) in guards.zip(self.guards.chunks_exact_mut(len)) {
            for (factor, parts) in factors.iter().zip(parts) {
                let source = &self.sources[factor.source * len..][..len];
                keep_passing(&mut plane[first..end], source, parts, factor.invert, &self.layout, &mut self.spare);
            }
        }
    }

    /// Interleaves each combination of four guard planes into one plane of vectors.
    #[inline(always)]
    fn interleave_guards(&mut self, lane_guards: &[[GuardId; 4]]) {
        let Bitboards { first, end, len, .. } = self.layout;
        self.lane_guards.resize(lane_guards.len() * len, Quad::default());
        for (guards, plane) in lane_guards.iter().zip(self.lane_guards.chunks_exact_mut(len)) {
            let [a, b, c, d] = guards.map(|guard| &self.guards[guard.index() * len..][first..end]);
            for (vector, (((&a, &b), &c), &d)) in plane[first..end].iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
                *vector = Quad([a, b, c, d]);
            }
        }
    }
}

/// Clears the cells of `guard` that fail one test. `guard` is a plane without its border, and the test is `source`,
/// shifted by `parts` and XORed with `invert`.
#[inline(always)]
fn keep_passing(
    guard: &mut [u64],
    source: &[u64],
    parts: &[ShiftPart],
    invert: u64,
    layout: &Bitboards,
    spare: &mut Vec<u64>,
) {
    let shifted = |part: ShiftPart| {
        let from = layout.first.wrapping_add_signed(-layout.distance(part.across));
        source[from..][..layout.end - layout.first]
            .iter()
            .map(move |&bits| (bits & part.cells).rotate_left(part.rotation))
    };
    // The compiler vectorizes these loops only if they shift at most two parts at a time.
    match *parts {
        [a, b, c, d] => {
            spare.clear();
            spare.extend(shifted(a).zip(shifted(b)).map(|(a, b)| a | b));
            for ((cells, upper), (c, d)) in guard.iter_mut().zip(spare.iter()).zip(shifted(c).zip(shifted(d))) {
                *cells &= (upper | c | d) ^ invert;
            }
        }
        // There are one or two parts. A single part is ORed with itself.
        _ => {
            for (cells, (a, b)) in guard.iter_mut().zip(shifted(parts[0]).zip(shifted(parts[parts.len() - 1]))) {
                *cells &= (a | b) ^ invert;
            }
        }
    }
}
