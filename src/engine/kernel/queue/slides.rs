//! Precomputes the length of each slide from every cell of a room, so that taking a slide is a look-up.
//!
//! ```text
//!   room         . . . # . .
//!   going east   2 1 0 2 1 0      one more than the next cell's, or 0 where the round does not apply
//! ```

use std::ops::Range;

/// The greatest stored length. A longer slide is looked up again from the cell where this many rounds end.
pub(super) const LONGEST: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Slides {
    /// One plane of lengths for each entry of `known`.
    pub lengths: Vec<u8>,
    /// The guard and displacement of each distinct round.
    known: Vec<(usize, isize)>,
}

impl Slides {
    pub fn clear(&mut self) {
        self.lengths.clear();
        self.known.clear();
    }

    /// Returns the offset of a round's plane in `lengths`, computing the plane if it is new. `bit` selects the round's
    /// guard in each byte of `guards`, and `room` is the range of the room's cells.
    pub fn plane(&mut self, (guard, by): (usize, isize), guards: &[u8], bit: u8, room: Range<usize>) -> usize {
        if let Some(known) = self.known.iter().position(|&known| known == (guard, by)) {
            return known * guards.len();
        }
        self.known.push((guard, by));
        let first = self.lengths.len();
        self.lengths.resize(first + guards.len(), 0);
        fill(&mut self.lengths[first..], guards, bit, by, room);
        first
    }
}

fn fill(lengths: &mut [u8], guards: &[u8], bit: u8, by: isize, room: Range<usize>) {
    let length = |guard: u8, next: u8| next.saturating_add(1) * u8::from(guard & bit != 0);
    let gap = by.unsigned_abs();
    if gap == 1 {
        let mut next = 0;
        let mut one = |(cell, &guard): (&mut u8, &u8)| {
            next = length(guard, next);
            *cell = next;
        };
        let cells = lengths[room.clone()].iter_mut().zip(&guards[room]);
        return if by > 0 { cells.rev().for_each(&mut one) } else { cells.for_each(&mut one) };
    }
    // No cell in a run of `gap` cells depends on another in the same run, so the compiler can vectorize the loop.
    let stretches = room.len().div_ceil(gap);
    for stretch in 0..stretches {
        let first = room.start + gap * if by > 0 { stretches - 1 - stretch } else { stretch };
        let cells = first..room.end.min(first + gap);
        let next = first.wrapping_add_signed(by)..cells.end.wrapping_add_signed(by);
        let [own, next] = lengths.get_disjoint_mut([cells.clone(), next]).expect("no move goes past the padding");
        own.iter_mut().zip(next).zip(&guards[cells]).for_each(|((own, next), &guard)| *own = length(guard, *next));
    }
}

/// Returns the number of rounds that a slide takes from `at`.
#[inline(always)]
pub(super) fn length(plane: &[u8], at: usize, by: isize) -> usize {
    let mut length = usize::from(plane[at]);
    let mut last = plane[at];
    while last == LONGEST {
        last = plane[at.wrapping_add_signed(length as isize * by)];
        length += usize::from(last);
    }
    length
}
