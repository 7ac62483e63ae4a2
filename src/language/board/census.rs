//! Which symbols a run's rooms show, and the warnings that follow from that.
//!
//! The standard classes take several symbols each, which suits most files and silently misreads a few. So a run says
//! what it took each symbol for, and speaks up where a default is likely to be wrong.

use std::collections::BTreeSet;

use super::cells::{Board, Storage};
use super::palette::OUTSIDE;
use crate::base::simd::AsciiSet;
use crate::base::text::quoted;
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL};
use crate::language::rule::tiles::{GOAL, START, Tiles, VISITED, WALL};

/// A thread notes no more than this many, nor does a summary.
const MOST_SYMBOLS: usize = 256;
const MOST_SHOWN: usize = 12;

/// One thread's record. Most rooms show nothing new, and cost it one vector pass.
#[derive(Default)]
pub(crate) struct Census {
    seen: BTreeSet<String>,
    /// The bytes of a board that need no look: those in `seen`, and those that are no cell.
    known: Option<AsciiSet>,
    /// Each default wall symbol in `seen`.
    walls: Vec<(String, AsciiSet)>,
    generation: u64,
    bits: Vec<u64>,
}

impl Census {
    /// Looks at a loaded board. Its symbols go to `seen`, unless this census has passed them on before.
    pub fn take(&mut self, board: &Board, seen: &mut BTreeSet<String>, warnings: &mut Vec<String>) {
        if board.storage == Storage::Sparse
            || std::mem::replace(&mut self.generation, board.generation) == board.generation
        {
            return;
        }
        warnings.extend(board.doubt.map(str::to_owned));
        let is_known =
            board.storage == Storage::Bytes && self.known.is_some_and(|known| self.share(board, &known) == Share::All);
        if !is_known {
            self.note_symbols(board, seen, warnings);
        }
        if self.walls.len() > 1 {
            warnings.extend(self.mixed_walls(board));
        }
    }

    fn share(&mut self, board: &Board, set: &AsciiSet) -> Share {
        self.bits.resize(board.bytes.len() / 64, 0);
        set.classify(&board.bytes, &mut self.bits, board.portable);
        let (all, any) = self.bits.iter().fold((u64::MAX, 0), |(all, any), word| (all & word, any | word));
        match (all, any) {
            (u64::MAX, _) => Share::All,
            (_, 0) => Share::Nothing,
            _ => Share::Some,
        }
    }

    fn note_symbols(&mut self, board: &Board, seen: &mut BTreeSet<String>, warnings: &mut Vec<String>) {
        let palette = &board.legend.palette;
        for text in shown(board).filter(|text| !self.seen.contains(*text)).collect::<Vec<_>>() {
            warnings.extend(mark_beside_its_tile(&palette.tiles, text));
            if palette.tiles.is_by_default(WALL, text) {
                self.walls.push((text.to_owned(), AsciiSet::from_fn(|byte| text.as_bytes() == [byte])));
                self.walls.sort_by(|a, b| a.0.cmp(&b.0));
            }
            keep_least(seen, text.to_owned());
            self.seen.extend((text.len() < 4 || self.seen.len() < MOST_SYMBOLS).then(|| text.to_owned()));
        }
        let is_seen = |byte: u8| self.seen.contains(&palette.ascii[usize::from(byte)].text);
        if board.storage == Storage::Bytes {
            self.known = Some(AsciiSet::from_fn(|byte| !palette.is_tile_byte(byte) || is_seen(byte)));
        }
    }

    fn mixed_walls(&mut self, board: &Board) -> Option<String> {
        let walls = std::mem::take(&mut self.walls);
        let mut present = walls.iter().filter(|(text, bytes)| match board.storage {
            Storage::Bytes => self.share(board, bytes) != Share::Nothing,
            _ => shown(board).any(|other| other == text),
        });
        let warning = present.next().zip(present.next()).map(|((first, _), (second, _))| {
            format!(
                "a room has both {} and {}, and both are walls by default; if {} is something else, such as a drawn \
                 path, say {}, and if not, {}",
                quoted(first),
                quoted(second),
                quoted(second),
                quoted(&format!("--tile floor={second}")),
                quoted(&format!("--tile wall={second}"))
            )
        });
        self.walls = walls;
        warning
    }

    /// Adds one set of symbols to another. The result does not depend on the order.
    pub fn merge(seen: &mut BTreeSet<String>, more: BTreeSet<String>) {
        more.into_iter().for_each(|symbol| keep_least(seen, symbol));
    }

    /// The symbols seen in each class, in a line.
    pub fn describe(seen: &BTreeSet<String>, tiles: &Tiles) -> Option<String> {
        let of_class = |(id, name): (usize, &str)| {
            let members = seen.iter().filter(|symbol| tiles.memberships(symbol).iter().any(|(class, _)| *class == id));
            let mut shown: Vec<_> = members.take(MOST_SHOWN + 1).map(|symbol| quoted(symbol)).collect();
            if let Some(last) = shown.get_mut(MOST_SHOWN) {
                "…".clone_into(last);
            }
            (!shown.is_empty()).then(|| format!("{name} {}", shown.join(" ")))
        };
        let classes =
            tiles.classes.iter().map(|class| class.name.as_str()).enumerate().filter(|&(id, _)| id != VISITED);
        Some(classes.filter_map(of_class).collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
    }
}

#[derive(PartialEq)]
enum Share {
    Nothing,
    Some,
    All,
}

/// The text of each symbol on the board.
fn shown(board: &Board) -> impl Iterator<Item = &str> {
    let symbols = (0..).zip(&board.legend.symbols).zip(board.symbols_shown());
    let drawn = symbols.filter(|&((id, symbol), is_shown)| {
        is_shown && symbol.kind != OUTSIDE && !matches!(id, PLAIN_FLOOR | PLAIN_WALL)
    });
    drawn.map(|((_, symbol), _)| symbol.text.as_str())
}

/// Past the limit the longest symbol goes, so that walls and marks outlast a great many numbers.
fn keep_least(seen: &mut BTreeSet<String>, symbol: String) {
    if seen.insert(symbol) && seen.len() > MOST_SYMBOLS {
        let longest = seen.iter().max_by_key(|symbol| symbol.len()).cloned();
        longest.map(|symbol| seen.remove(&symbol));
    }
}

/// `--tile goal=.` adds a goal symbol, and whoever writes that may think that it replaces `G`.
fn mark_beside_its_tile(tiles: &Tiles, symbol: &str) -> Option<String> {
    let class =
        [START, GOAL].into_iter().find(|&class| tiles.is_assigned(class) && tiles.is_by_default(class, symbol))?;
    let name = &tiles.classes[class].name;
    Some(format!(
        "{} still marks a {name}, beside the symbols of `--tile {name}`; if it should not, say {}",
        quoted(symbol),
        quoted(&format!("--tile floor={symbol}"))
    ))
}
