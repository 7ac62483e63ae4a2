//! A configuration's shifts, converted to operate on 8×8 bitboards.

use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Offset};
use crate::engine::kernel::bitboards::{Bitboards, ShiftPart, parts};
use crate::engine::program::Shifts;
use crate::engine::search::StateId;
use crate::language::board::Board;
use crate::language::transitions::ActionId;

/// A set of states that share a configuration and whose cells lie in one bitboard, the one with index `at`.
#[derive(Clone, Copy, Default)]
pub(super) struct StateWord {
    pub configuration: u32,
    pub at: u32,
    pub bits: u64,
}

/// A shift without the plane of cells where it applies.
pub(super) struct TracedMove {
    pub action: ActionId,
    pub by: Offset,
    pub cost: Decimal,
    pub to: StateId,
}

/// The part of a shift that carries cells from a bitboard into one particular other. A displacement can spread a
/// bitboard's cells over up to four bitboards, so a shift has up to four hops.
struct Hop {
    /// The index in `TracedMoves::planes` at which the shift's plane begins.
    from: usize,
    /// The cells of a bitboard that this hop carries.
    cells: u64,
    /// The left rotation that takes their bits to their new positions.
    rotation: u32,
    /// The wrapping difference between the indexes of the target and source bitboards.
    distance: u32,
    /// The configuration that it leads to.
    to: u32,
}

/// The hops of one cost.
#[derive(Default)]
struct Hops {
    cost: Decimal,
    common: Vec<Hop>,
    /// The hops that apply in less than a quarter of the bitboards, such as those along an edge.
    rare: Vec<Hop>,
}

/// The indexes of the planes that precede those of the moves. They hold the cells where `until` holds, the cells that
/// must be expanded one at a time, and the cells where a rare hop begins.
const UNTIL: usize = 0;
const EXPANDED: usize = 1;
const RARE: usize = 2;
const FIRST_MOVE: usize = 3;

/// Scratch memory for `TracedMoves::take`.
#[derive(Default)]
pub(super) struct Buffers {
    found: Vec<StateWord>,
    rare: Vec<StateWord>,
}

/// The traced moves of one configuration.
pub(super) struct TracedMoves {
    /// The moves in the rule's order.
    moves: Vec<TracedMove>,
    hops: Vec<Hops>,
    planes: Vec<u64>,
    /// The number of bitboards in a plane.
    len: usize,
}

impl TracedMoves {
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
            for ShiftPart { across, cells, rotation } in parts(shift.by) {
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
                        for (rare, from) in shared[RARE * len..].iter_mut().zip(&*from) {
                            *rare |= from & cells;
                        }
                        hops[group].rare.push(hop);
                    }
                }
            }
            moves.push(TracedMove { action: shift.action, by: shift.by, cost: shift.cost, to: shift.to });
        }
        Self { moves, hops, planes, len }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.planes[..]) + self.moves.len() * (size_of::<TracedMove>() + 4 * size_of::<Hop>())
    }

    #[inline]
    fn among(&self, plane: usize, word: &StateWord) -> u64 {
        word.bits & self.planes[plane * self.len + word.at as usize]
    }

    #[inline]
    pub fn until(&self, word: &StateWord) -> u64 {
        self.among(UNTIL, word)
    }

    #[inline]
    pub fn expanded(&self, word: &StateWord) -> u64 {
        self.among(EXPANDED, word)
    }

    /// Returns the moves that apply to `word`, which must hold a single state.
    pub fn applying(&self, word: StateWord) -> impl Iterator<Item = &TracedMove> {
        (FIRST_MOVE..).zip(&self.moves).filter(move |&(plane, _)| self.among(plane, &word) != 0).map(|(_, step)| step)
    }

    /// Returns the bits of the word's states from which some move leads into `states`, which has a plane for each
    /// configuration.
    pub fn leading_into(&self, word: &StateWord, states: &[u64]) -> u64 {
        let hops = self.hops.iter().flat_map(|hops| hops.common.iter().chain(&hops.rare));
        word.bits
            & hops.fold(0, |all, &Hop { from, cells, rotation, distance, to }| {
                let at = word.at.wrapping_add(distance).min(self.len as u32 - 1) as usize;
                all | cells
                    & self.planes[from + word.at as usize]
                    & states[to as usize * self.len + at].rotate_right(rotation)
            })
    }

    /// Returns the distinct costs, each with the index by which `take` refers to it.
    pub fn costs(&self) -> impl Iterator<Item = (usize, Decimal)> {
        self.hops.iter().map(|hops| hops.cost).enumerate()
    }

    /// Applies the moves with the cost of index `cost` to `words`, and returns the successors that are not in `seen`.
    #[inline]
    pub fn take<'b>(
        &self,
        cost: usize,
        words: &[StateWord],
        seen: &[u64],
        buffers: &'b mut Buffers,
    ) -> &'b [StateWord] {
        let (Hops { common, rare, .. }, found) = (&self.hops[cost], &mut buffers.found);
        found.resize(found.len().max(words.len() * (common.len() + rare.len())), StateWord::default());
        let mut length = self.hop(common, words, seen, found);
        if !rare.is_empty() {
            buffers.rare.clear();
            buffers.rare.extend(words.iter().filter(|word| self.among(RARE, word) != 0));
            length += self.hop(rare, &buffers.rare, seen, &mut found[length..]);
        }
        &found[..length]
    }

    /// Applies each hop to each word, and returns how many non-empty words it wrote to `found`. It does not branch on
    /// their bits, since such a branch would be unpredictable.
    #[inline(never)]
    fn hop(&self, hops: &[Hop], words: &[StateWord], seen: &[u64], found: &mut [StateWord]) -> usize {
        let (mut length, last) = (0, self.len as u32 - 1);
        for &Hop { from, cells, rotation, distance, to } in hops {
            let (from, seen) = (&self.planes[from..][..self.len], &seen[to as usize * self.len..][..self.len]);
            for word in words {
                // A hop that would leave the plane takes no cell.
                let at = word.at.wrapping_add(distance).min(last);
                let bits = (word.bits & cells & from[word.at as usize]).rotate_left(rotation) & !seen[at as usize];
                found[length] = StateWord { configuration: to, at, bits };
                length += usize::from(bits != 0);
            }
        }
        length
    }
}
