//! The same search on whole rows, for few moves in a modest, open room.
//!
//! A plane is the room as one string of bits, so a move is one shift of it. That touches far more than the front, but
//! with none of the bookkeeping of tiles, and is some three times as fast while the levels are few. A room with many
//! levels, such as a maze, is given up on early.

use std::ops::Range;

use super::plan::{Plan, Pull, Source};

use crate::compile::table::Table;
use crate::engine::Room;
use crate::engine::answer::{Answer, Reached};
use crate::engine::simd::{Lanes, Quad, Task};
use crate::grid::{Bits, Cell, Offset};
use crate::outcome::Outcome;
use crate::rule::Mode;

const MOST_MOVES: usize = 16;
const AREAS: Range<usize> = 400..40_000;
/// Rooms of one dataset are alike, so after giving up on one, this many go straight to the tiles.
const ROOMS_TO_REST: u32 = 30;

#[derive(Default)]
pub(super) struct Scratch {
    sources: Vec<u64>,
    guards: Vec<u64>,
    waves: [Wave; 2],
    bits: Bits,
    resting: u32,
}

impl Scratch {
    pub fn suits(&mut self, room: &Room, table: &Table, plan: &Plan) -> bool {
        self.resting = self.resting.saturating_sub(1);
        let is_simple = if room.rule.mode == Mode::Reach {
            table.controls.len() == 1 && !room.rule.own_until
        } else {
            !room.wanted.path
        };
        is_simple
            && plan.pulls[0].len() <= MOST_MOVES
            && plan.reach <= 16
            && AREAS.contains(&room.board.size.area())
            && self.resting == 0
    }
}

/// Where a room's bits lie in a plane, with a margin that no shift reaches past.
#[derive(Clone, Copy)]
struct Strip {
    stride: usize,
    /// In words, each a multiple of four.
    margin: usize,
    len: usize,
}

impl Strip {
    fn bit(self, cell: Cell) -> usize {
        64 * self.margin + cell.row as usize * self.stride + cell.col as usize
    }

    fn room(self) -> Range<usize> {
        self.margin..self.len - self.margin
    }

    /// For each vector of `words`, the bits of `plane` that lie `by` away.
    #[inline(always)]
    fn view<L: Lanes>(
        self,
        lanes: L,
        plane: &[u64],
        by: Offset,
        words: Range<usize>,
    ) -> impl Iterator<Item = L::Vector> {
        let bits = by.dy * self.stride as i64 + by.dx;
        let (first, right) =
            (words.start.wrapping_add_signed(bits.div_euclid(64) as isize), bits.rem_euclid(64) as u64);
        let (left, right) = (Quad([64 - right; 4]), Quad([right; 4]));
        let pairs = vectors(&plane[first + 1..][..words.len()]).iter().zip(vectors(&plane[first..][..words.len()]));
        pairs.map(
            #[inline(always)]
            move |(&high, &low)| lanes.funnel(lanes.load(&Quad(high)), lanes.load(&Quad(low)), &left, &right),
        )
    }
}

#[inline(always)]
fn vectors(words: &[u64]) -> &[[u64; 4]] {
    words.as_chunks().0
}

#[inline(always)]
fn vectors_mut(words: &mut [u64]) -> &mut [[u64; 4]] {
    words.as_chunks_mut().0
}

/// One side of the search. Each array has a plane for each control state.
#[derive(Default)]
struct Wave {
    unvisited: Vec<u64>,
    arriving: Vec<u64>,
    front: Vec<u64>,
    /// The words, of any plane, outside which the front is empty.
    span: Range<usize>,
}

impl Wave {
    #[inline(always)]
    fn reset(&mut self, standable: &[u64], controls: usize, strip: Strip) {
        self.unvisited.clear();
        (0..controls).for_each(|_| self.unvisited.extend_from_slice(standable));
        for plane in [&mut self.arriving, &mut self.front] {
            plane.clear();
            plane.resize(controls * strip.len, 0);
        }
        self.span = strip.room();
    }

    #[inline(always)]
    fn expand<L: Lanes>(&mut self, lanes: L, pulls: &[Pull], guards: &[u64], strip: Strip) {
        self.span = (self.span.start - strip.margin).max(strip.margin)
            ..(self.span.end + strip.margin).min(strip.len - strip.margin);
        for pull in pulls {
            let arriving = vectors_mut(&mut self.arriving[pull.to * strip.len..][self.span.clone()]);
            let allowed = vectors(&guards[pull.guard * strip.len..][self.span.clone()]);
            let sources = strip.view(lanes, &self.front[pull.from * strip.len..], pull.source, self.span.clone());
            for ((arrived, &allowed), sources) in arriving.iter_mut().zip(allowed).zip(sources) {
                *arrived = lanes
                    .store(lanes.or(lanes.load(&Quad(*arrived)), lanes.and(sources, lanes.load(&Quad(allowed)))))
                    .0;
            }
        }
    }

    /// Makes what has arrived, and is new, the front. True if any of it is missing from `other_unvisited`.
    #[inline(always)]
    fn settle<L: Lanes>(&mut self, lanes: L, other_unvisited: &[u64], strip: Strip) -> bool {
        let (mut met, mut first, mut last) = (lanes.load(&Quad::default()), usize::MAX, 0);
        for plane in (0..self.front.len()).step_by(strip.len) {
            let words = plane + self.span.start..plane + self.span.end;
            let (front, other) =
                (vectors_mut(&mut self.front[words.clone()]), vectors(&other_unvisited[words.clone()]));
            let changing =
                vectors_mut(&mut self.arriving[words.clone()]).iter_mut().zip(vectors_mut(&mut self.unvisited[words]));
            for ((arrived, open), (front, &other)) in changing.zip(front.iter_mut().zip(other)) {
                let new = lanes.and(lanes.load(&Quad(std::mem::take(arrived))), lanes.load(&Quad(*open)));
                (*open, *front) = (lanes.store(lanes.and_not(lanes.load(&Quad(*open)), new)).0, lanes.store(new).0);
                met = lanes.or(met, lanes.and_not(new, lanes.load(&Quad(other))));
            }
            let is_any = |&[a, b, c, d]: &[u64; 4]| a | b | c | d != 0;
            if let Some(at) = front.iter().position(is_any) {
                (first, last) = (first.min(at), last.max(front.iter().rposition(is_any).unwrap_or(at)));
            }
        }
        self.span =
            if first == usize::MAX { 0..0 } else { self.span.start + 4 * first..self.span.start + 4 * last + 4 };
        lanes.occupied(met) != 0
    }
}

pub(super) struct Bfs<'a> {
    pub room: &'a Room<'a>,
    pub table: &'a Table,
    pub plan: &'a Plan,
    pub scratch: &'a mut Scratch,
}

impl Task for Bfs<'_> {
    /// `None` if it gave up.
    type Output = Option<Answer>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Option<Answer> {
        let (room, table, plan, size) = (self.room, self.table, self.plan, self.room.board.size);
        let stride = size.cols + plan.reach;
        let margin = (plan.reach * (stride + 1) / 64 + 1).next_multiple_of(4);
        let strip = Strip { stride, margin, len: 2 * margin + (size.rows * stride).div_ceil(64).next_multiple_of(4) };
        self.fill_planes(lanes, strip);

        let Scratch { sources, guards, waves: [forward, backward], resting, .. } = self.scratch;
        forward.reset(&sources[..strip.len], table.controls.len(), strip);
        backward.reset(&sources[..strip.len], table.controls.len(), strip);
        let put = |planes: &mut [u64], control: usize, cell| {
            planes[control * strip.len + strip.bit(cell) / 64] |= 1 << (strip.bit(cell) % 64)
        };
        room.board.starts.iter().for_each(|&start| put(&mut forward.arriving, table.start_control(start), start.cell));
        for (control, _) in table.controls.iter().enumerate().filter(|(_, control)| !control.until.is_empty()) {
            let Some(until) = &plan.until else {
                room.board.goals.iter().for_each(|&goal| put(&mut backward.arriving, control, goal));
                continue;
            };
            for guard in &until[control] {
                let ends = backward.arriving[control * strip.len..][strip.room()].iter_mut();
                ends.zip(&guards[guard * strip.len..][strip.room()]).for_each(|(ends, more)| *ends |= more);
            }
        }
        forward.settle(lanes, &backward.unvisited, strip);
        let (mut met, is_search) = (backward.settle(lanes, &forward.unvisited, strip), room.rule.mode == Mode::Search);
        for steps in 0..3 * (size.rows + size.cols) as u64 / 2 {
            if met && is_search {
                return Some(Answer::after(Outcome::Goal, steps, plan.cost.times(steps)));
            }
            let (wave, other, pulls) = match is_search && backward.span.len() < forward.span.len() {
                true => (&mut *backward, &*forward, &plan.pulls[1]),
                false => (&mut *forward, &*backward, &plan.pulls[0]),
            };
            if wave.span.is_empty() && is_search {
                return Some(Answer::unreachable());
            }
            if wave.span.is_empty() {
                let count = |cells: &[u64]| {
                    cells.iter().zip(&wave.unvisited).map(|(cells, open)| u64::from((cells & !open).count_ones())).sum()
                };
                return Some(Answer::done(Reached {
                    cells: count(sources),
                    goals: count(&other.front),
                    farthest: plan.cost.times(steps - 1),
                }));
            }
            wave.expand(lanes, pulls, guards, strip);
            met = wave.settle(lanes, &other.unvisited, strip);
        }
        *resting = ROOMS_TO_REST;
        None
    }
}

impl Bfs<'_> {
    #[inline(always)]
    fn fill_planes<L: Lanes>(&mut self, lanes: L, strip: Strip) {
        let (board, Scratch { sources, guards, bits, .. }) = (self.room.board, &mut *self.scratch);
        sources.clear();
        sources.resize(self.plan.sources.len() * strip.len, 0);
        for (source, plane) in self.plan.sources.iter().zip(sources.chunks_exact_mut(strip.len)) {
            let mut put = |cell: Cell, cells: u64| {
                let (at, shifted) = (strip.bit(cell) / 64, u128::from(cells) << (strip.bit(cell) % 64));
                (plane[at], plane[at + 1]) = (plane[at] | shifted as u64, plane[at + 1] | (shifted >> 64) as u64);
            };
            match source {
                Source::Placed(class) => board.placed(*class).unwrap_or_default().iter().for_each(|&cell| put(cell, 1)),
                Source::Kinds(set) => {
                    board.select(set, bits);
                    for (row, col) in
                        (0..board.size.rows).flat_map(|row| (0..board.size.cols).step_by(64).map(move |col| (row, col)))
                    {
                        put(
                            Cell { row: row as i64, col: col as i64 },
                            bits.run(row * board.stride + col, (board.size.cols - col).min(64)),
                        );
                    }
                }
            }
        }
        guards.clear();
        guards.resize(self.plan.guards.len() * strip.len, u64::MAX);
        for (factors, plane) in self.plan.guards.iter().zip(guards.chunks_exact_mut(strip.len)) {
            for factor in factors {
                let tested = strip.view(lanes, &sources[factor.source * strip.len..], factor.at, strip.room());
                for (cells, tested) in vectors_mut(&mut plane[strip.room()]).iter_mut().zip(tested) {
                    cells
                        .iter_mut()
                        .zip(lanes.store(tested).0)
                        .for_each(|(cells, tested)| *cells &= tested ^ factor.invert);
                }
            }
        }
    }
}
