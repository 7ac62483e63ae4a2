//! One side of the search: a frontier that advances a level at a time.

use std::ops::Range;

use super::layout::{RowLayout, RowPlanes, vectors, vectors_mut};
use crate::base::grid::Offset;
use crate::base::simd::{Lanes, Quad};
use crate::engine::compile::table::ControlId;
use crate::engine::kernel::guards::GuardId;

/// A move, described from the cell where it arrives.
#[derive(Clone)]
pub(super) struct RowShift {
    pub from: ControlId,
    pub to: ControlId,
    /// The offset from the cell where it arrives to the cell that it leaves.
    pub back: Offset,
    /// The cells that it may arrive at.
    pub guard: GuardId,
    /// The range of a plane's words outside which it never arrives.
    pub words: Range<usize>,
}

/// A move between two single states, each given as its bit in a side's arrays.
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
}

/// All the moves of one side of the search.
#[derive(Clone, Copy)]
pub(super) struct SideMoves<'a> {
    pub shifts: &'a [RowShift],
    pub links: &'a [Link],
    /// The control states at the heads of slides. A shift from a head continues from the states that arrived there
    /// during the same level.
    pub heads: &'a [ControlId],
}

/// The forward or backward half of the search. Each array has one plane for each control state.
#[derive(Default)]
pub(super) struct RowSide {
    layout: RowLayout,
    /// The states not yet visited. It starts as the standable cells, so no separate test for walls is needed.
    pub unvisited: Vec<u64>,
    /// The states reached by the last `expand`. `settle` empties it again.
    arriving: Vec<u64>,
    pub frontier: Vec<u64>,
    /// The range of words outside which every plane of the frontier is empty.
    pub span: Range<usize>,
}

impl RowSide {
    #[inline(always)]
    pub fn reset(&mut self, planes: &RowPlanes, controls: usize) {
        self.layout = planes.layout;
        self.unvisited.clear();
        for _ in 0..controls {
            self.unvisited.extend_from_slice(planes.standable());
        }
        for array in [&mut self.arriving, &mut self.frontier] {
            array.clear();
            array.resize(controls * self.layout.len, 0);
        }
        self.span = self.layout.room();
    }

    /// Returns the plane in which to put a control state's initial cells, before the first `settle`.
    pub fn seeds(&mut self, control: ControlId) -> &mut [u64] {
        &mut self.arriving[control.index() * self.layout.len..][..self.layout.len]
    }

    /// Takes every move from every state of the frontier.
    #[inline(always)]
    pub fn expand<L: Lanes>(&mut self, lanes: L, SideMoves { shifts, links, heads }: SideMoves, planes: &RowPlanes) {
        let layout = self.layout;
        let room = layout.room();
        // Only a slide goes farther than a margin.
        let widened = (self.span.start - layout.margin).max(room.start)..(self.span.end + layout.margin).min(room.end);
        self.span = if heads.is_empty() { widened } else { room };
        for shift in shifts {
            if heads.contains(&shift.from) {
                self.pass_through(shift.from, planes);
            }
            let first = self.span.start.max(shift.words.start);
            let words = first..self.span.end.min(shift.words.end).max(first);
            let arriving = vectors_mut(&mut self.arriving[shift.to.index() * layout.len..][words.clone()]);
            let allowed = vectors(&planes.guard(shift.guard)[words.clone()]);
            let leaving = &self.frontier[shift.from.index() * layout.len..];
            let moved = layout.shifted(lanes, leaving, shift.back, words);
            for ((arrived, &allowed), moved) in arriving.iter_mut().zip(allowed).zip(moved) {
                let more = lanes.and(moved, lanes.load(&Quad(allowed)));
                *arrived = lanes.store(lanes.or(lanes.load(&Quad(*arrived)), more)).0;
            }
        }
        for &head in heads {
            self.seeds(head).fill(0);
        }
        for link in links.iter().filter(|link| self.frontier[link.from / 64] >> (link.from % 64) & 1 == 1) {
            self.arriving[link.to / 64] |= 1 << (link.to % 64);
            let vector = link.to / 64 % layout.len / 4 * 4;
            self.span = self.span.start.min(vector)..self.span.end.max(vector + 4);
        }
    }

    /// Copies the states that have arrived at a slide's head into its frontier, so that they move on in the same level.
    #[inline(always)]
    fn pass_through(&mut self, head: ControlId, planes: &RowPlanes) {
        let first = head.index() * self.layout.len;
        let arrived = self.arriving[first..].iter().zip(planes.standable());
        for (cells, (arrived, standable)) in self.frontier[first..].iter_mut().zip(arrived) {
            *cells = arrived & standable;
        }
    }

    /// Makes the unvisited arrivals the new frontier. Returns whether the other side has visited any of them.
    #[inline(always)]
    pub fn settle<L: Lanes>(&mut self, lanes: L, other: &Self) -> bool {
        let mut met = lanes.load(&Quad::default());
        // These bound the new frontier, counted in vectors from the start of the old span.
        let mut first = usize::MAX;
        let mut last = 0;
        for plane in (0..self.frontier.len()).step_by(self.layout.len) {
            let words = plane + self.span.start..plane + self.span.end;
            let arriving = vectors_mut(&mut self.arriving[words.clone()]).iter_mut();
            let unvisited = vectors_mut(&mut self.unvisited[words.clone()]);
            let frontier = vectors_mut(&mut self.frontier[words.clone()]);
            let theirs = vectors(&other.unvisited[words]);
            for ((arrived, unvisited), (frontier, &theirs)) in
                arriving.zip(unvisited).zip(frontier.iter_mut().zip(theirs))
            {
                let open = lanes.load(&Quad(*unvisited));
                let new = lanes.and(lanes.load(&Quad(std::mem::take(arrived))), open);
                *unvisited = lanes.store(lanes.and_not(open, new)).0;
                *frontier = lanes.store(new).0;
                met = lanes.or(met, lanes.and_not(new, lanes.load(&Quad(theirs))));
            }
            let is_any = |&[a, b, c, d]: &[u64; 4]| a | b | c | d != 0;
            if let Some(at) = frontier.iter().position(is_any) {
                first = first.min(at);
                last = last.max(frontier.iter().rposition(is_any).unwrap_or(at));
            }
        }
        self.span = match first {
            usize::MAX => 0..0,
            _ => self.span.start + 4 * first..self.span.start + 4 * (last + 1),
        };
        lanes.occupied(met) != 0
    }
}
