//! One side of the search: a frontier that advances a level at a time.

use std::ops::Range;

use super::layout::{Layout, Planes, vectors, vectors_mut};
use crate::base::grid::Offset;
use crate::base::simd::{Lanes, Quad};
use crate::engine::compile::table::ControlId;
use crate::engine::kernel::guards::GuardId;

/// A move, as the cell that it arrives at sees it.
#[derive(Clone)]
pub(super) struct Shift {
    pub from: ControlId,
    pub to: ControlId,
    /// To the cell that it leaves.
    pub back: Offset,
    /// The cells that it may arrive at.
    pub guard: GuardId,
    /// It arrives in no other words of a plane.
    pub words: Range<usize>,
}

/// A move between two single states, each given as its bit in a side's arrays.
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
}

/// All that one side can do.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub shifts: &'a [Shift],
    pub links: &'a [Link],
    /// Those of the slides. A shift from one takes what has arrived there in this level.
    pub heads: &'a [ControlId],
}

/// Each array has a plane for each control state.
#[derive(Default)]
pub(super) struct Side {
    layout: Layout,
    /// Starts as the standable cells, so arriving needs no test of its own.
    pub unvisited: Vec<u64>,
    /// States reached by the last expansion. Empty again after each settling.
    arriving: Vec<u64>,
    pub frontier: Vec<u64>,
    /// The words, of any plane, outside which the frontier is empty.
    pub span: Range<usize>,
}

impl Side {
    #[inline(always)]
    pub fn reset(&mut self, planes: &Planes, controls: usize) {
        self.layout = planes.layout;
        self.unvisited.clear();
        (0..controls).for_each(|_| self.unvisited.extend_from_slice(planes.standable()));
        for array in [&mut self.arriving, &mut self.frontier] {
            array.clear();
            array.resize(controls * self.layout.len, 0);
        }
        self.span = self.layout.room();
    }

    /// Where to put the states of level 0, before the first settling.
    pub fn seeds(&mut self, control: ControlId) -> &mut [u64] {
        &mut self.arriving[control.index() * self.layout.len..][..self.layout.len]
    }

    /// Takes every move from every state of the frontier.
    #[inline(always)]
    pub fn expand<L: Lanes>(&mut self, lanes: L, Course { shifts, links, heads }: Course, planes: &Planes) {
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
        heads.iter().for_each(|&head| self.seeds(head).fill(0));
        for link in links.iter().filter(|link| self.frontier[link.from / 64] >> (link.from % 64) & 1 == 1) {
            self.arriving[link.to / 64] |= 1 << (link.to % 64);
            let vector = link.to / 64 % layout.len / 4 * 4;
            self.span = self.span.start.min(vector)..self.span.end.max(vector + 4);
        }
    }

    /// Makes what has arrived at a slide's head its frontier, to go on from in the same level.
    #[inline(always)]
    fn pass_through(&mut self, head: ControlId, planes: &Planes) {
        let first = head.index() * self.layout.len;
        let arrived = self.arriving[first..].iter().zip(planes.standable());
        self.frontier[first..]
            .iter_mut()
            .zip(arrived)
            .for_each(|(cells, (arrived, standable))| *cells = arrived & standable);
    }

    /// Makes what has arrived, and is new, the frontier. True if the other side has visited any of it.
    #[inline(always)]
    pub fn settle<L: Lanes>(&mut self, lanes: L, other: &Self) -> bool {
        let mut met = lanes.load(&Quad::default());
        // In vectors from the start of the span.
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
