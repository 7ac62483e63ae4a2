//! A configuration's shifts, on bitboards.

use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Offset};
use crate::engine::kernel::bitboards::{Bitboards, Part, parts};
use crate::engine::program::Shifts;
use crate::engine::search::StateId;
use crate::language::board::Board;
use crate::language::transitions::ActionId;

/// Some states of one configuration, whose cells are in one bitboard.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub configuration: u32,
    pub at: u32,
    pub bits: u64,
}

/// A shift, less its cells.
pub(super) struct Move {
    pub action: ActionId,
    pub by: Offset,
    pub cost: Decimal,
    pub to: StateId,
}

/// The part of a shift that takes cells of one bitboard into one other.
struct Hop {
    /// Where the shift's plane begins.
    from: usize,
    cells: u64,
    rotation: u32,
    distance: u32,
    to: u32,
}

/// The hops of one cost.
#[derive(Default)]
struct Hops {
    cost: Decimal,
    common: Vec<Hop>,
    /// Those whose cells are in few bitboards, as along an edge.
    rare: Vec<Hop>,
}

/// The planes that come before those of the moves: where `until` holds, what has to be expanded, and where a rare hop begins.
const UNTIL: usize = 0;
const EXPANDED: usize = 1;
const RARE: usize = 2;
const FIRST_MOVE: usize = 3;

/// Scratch memory.
#[derive(Default)]
pub(super) struct Buffers {
    found: Vec<Word>,
    rare: Vec<Word>,
}

pub(super) struct Moves {
    /// In the rule's order.
    moves: Vec<Move>,
    hops: Vec<Hops>,
    planes: Vec<u64>,
    len: usize,
}

impl Moves {
    pub fn new(Shifts { all, expanded, until }: Shifts, board: &Board, layout: &Bitboards) -> Self {
        let len = layout.len;
        let mut planes = vec![0; len * (FIRST_MOVE + all.len())];
        let convert = |mut words: Vec<u64>, plane: &mut [u64]| {
            if words.iter().any(|&word| word != 0) {
                words.push(0);
                layout.convert(board, &Bits { words }, plane);
            }
        };
        let (shared, of_moves) = planes.split_at_mut(FIRST_MOVE * len);
        convert(until, &mut shared[UNTIL * len..][..len]);
        convert(expanded, &mut shared[EXPANDED * len..][..len]);
        let (mut moves, mut hops) = (Vec::new(), Vec::<Hops>::new());
        for ((plane, from), shift) in (FIRST_MOVE..).zip(of_moves.chunks_mut(len)).zip(all) {
            convert(shift.from, from);
            let group = hops.iter().position(|hops| hops.cost == shift.cost).unwrap_or_else(|| {
                hops.push(Hops { cost: shift.cost, ..Hops::default() });
                hops.len() - 1
            });
            for Part { across, cells, rotation } in parts(shift.by) {
                let hop = Hop {
                    from: plane * len,
                    cells,
                    rotation,
                    distance: layout.distance(across) as u32,
                    to: shift.to.index() as u32,
                };
                match from.iter().filter(|&&bits| bits & cells != 0).count() {
                    0 => {}
                    bitboards if 4 * bitboards >= len => hops[group].common.push(hop),
                    _ => {
                        shared[RARE * len..].iter_mut().zip(&*from).for_each(|(rare, from)| *rare |= from & cells);
                        hops[group].rare.push(hop);
                    }
                }
            }
            moves.push(Move { action: shift.action, by: shift.by, cost: shift.cost, to: shift.to });
        }
        Self { moves, hops, planes, len }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.planes[..]) + self.moves.len() * (size_of::<Move>() + 4 * size_of::<Hop>())
    }

    #[inline]
    fn among(&self, plane: usize, word: &Word) -> u64 {
        word.bits & self.planes[plane * self.len + word.at as usize]
    }

    #[inline]
    pub fn until(&self, word: &Word) -> u64 {
        self.among(UNTIL, word)
    }

    #[inline]
    pub fn expanded(&self, word: &Word) -> u64 {
        self.among(EXPANDED, word)
    }

    /// Those that apply to a word of one state.
    pub fn applying(&self, word: Word) -> impl Iterator<Item = &Move> {
        (FIRST_MOVE..).zip(&self.moves).filter(move |&(plane, _)| self.among(plane, &word) != 0).map(|(_, step)| step)
    }

    /// Those of a word's states from which a move leads to one of `states`, which has a plane for each configuration.
    pub fn leading_into(&self, word: &Word, states: &[u64]) -> u64 {
        let hops = self.hops.iter().flat_map(|hops| hops.common.iter().chain(&hops.rare));
        word.bits
            & hops.fold(0, |all, &Hop { from, cells, rotation, distance, to }| {
                let at = word.at.wrapping_add(distance).min(self.len as u32 - 1) as usize;
                all | cells
                    & self.planes[from + word.at as usize]
                    & states[to as usize * self.len + at].rotate_right(rotation)
            })
    }

    /// The different costs, each with its number.
    pub fn costs(&self) -> impl Iterator<Item = (usize, Decimal)> {
        self.hops.iter().map(|hops| hops.cost).enumerate()
    }

    /// The states that the moves of one cost lead to from `words`, less those `seen`.
    #[inline]
    pub fn take<'b>(&self, cost: usize, words: &[Word], seen: &[u64], buffers: &'b mut Buffers) -> &'b [Word] {
        let (Hops { common, rare, .. }, found) = (&self.hops[cost], &mut buffers.found);
        found.resize(found.len().max(words.len() * (common.len() + rare.len())), Word::default());
        let mut length = self.hop(common, words, seen, found);
        if !rare.is_empty() {
            buffers.rare.clear();
            buffers.rare.extend(words.iter().filter(|word| self.among(RARE, word) != 0));
            length += self.hop(rare, &buffers.rare, seen, &mut found[length..]);
        }
        &found[..length]
    }

    /// Returns how many words it has put in `found`. It has no branch on their bits, since none could be predicted.
    #[inline(never)]
    fn hop(&self, hops: &[Hop], words: &[Word], seen: &[u64], found: &mut [Word]) -> usize {
        let (mut length, last) = (0, self.len as u32 - 1);
        for &Hop { from, cells, rotation, distance, to } in hops {
            let (from, seen) = (&self.planes[from..][..self.len], &seen[to as usize * self.len..][..self.len]);
            for word in words {
                // A hop that would leave the plane takes no cell.
                let at = word.at.wrapping_add(distance).min(last);
                let bits = (word.bits & cells & from[word.at as usize]).rotate_left(rotation) & !seen[at as usize];
                found[length] = Word { configuration: to, at, bits };
                length += usize::from(bits != 0);
            }
        }
        length
    }
}
