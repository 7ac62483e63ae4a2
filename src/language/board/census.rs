//! Tracks the symbols that rooms use, and rejects a room in which a symbol's default class is likely to be wrong.
//!
//! The standard classes take several symbols each, which suits most files. But a room that has two of them, such as `#`
//! and `X`, probably means something else by one: a drawn path, a trap, an enemy. Only the user can say what.

use std::collections::BTreeSet;

use super::palette::Palette;
use crate::base::caller::Caller;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::simd::AsciiSet;
use crate::base::text::quoted;
use crate::language::rule::tiles::{ClassId, GOAL, START, Tiles, WALL};

/// A thread remembers no more symbols than this, apart from the short ones.
const MAX_SYMBOLS: usize = 256;

/// The symbols that one thread has seen. Most rooms have no new symbol, and are checked in one vector pass.
#[derive(Default)]
pub(crate) struct Census {
    seen: BTreeSet<String>,
    /// The symbols that were seen for the first time since the caller last drained this list.
    pub fresh: Vec<String>,
    /// A room made only of these bytes needs no further check, because it has no new symbol and at most one default
    /// wall symbol. The set is empty until the first room has been checked.
    harmless: AsciiSet,
    bits: Vec<u64>,
}

impl Census {
    #[inline]
    pub(super) fn is_harmless(&mut self, bytes: &[u8], portable: bool) -> bool {
        self.bits.resize(bytes.len() / 64, 0);
        self.harmless.classify(bytes, &mut self.bits, portable);
        self.bits.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
    }

    /// Records the symbols of a room, and fails if two of them are walls only by default.
    pub(super) fn take(&mut self, shown: &[&str], palette: &Palette, caller: Caller) -> Result<(), RoomError> {
        for &symbol in shown {
            if (symbol.len() < 4 || self.seen.len() < MAX_SYMBOLS) && !self.seen.contains(symbol) {
                self.seen.insert(symbol.to_owned());
                self.fresh.push(symbol.to_owned());
            }
        }
        let is_default_wall = |symbol: &str| palette.tiles.is_by_default(WALL, symbol);
        let walls: Vec<_> = shown.iter().copied().filter(|symbol| is_default_wall(symbol)).collect();
        if let [first, second, ..] = walls[..] {
            return Err(ambiguous(&palette.tiles, WALL, first, second, caller));
        }
        self.harmless = AsciiSet::from_fn(|byte| {
            let symbol = palette.ascii[usize::from(byte)].text.as_str();
            !palette.is_tile_byte(byte) || self.seen.contains(symbol) && (walls == [symbol] || !is_default_wall(symbol))
        });
        Ok(())
    }
}

/// Rejects a room that marks its starts or its goals with several different symbols, unless the user or the rule has
/// said what each of them is. `shown` lists the distinct symbols that mark the class in the room.
pub(super) fn check_marks(tiles: &Tiles, class: ClassId, shown: &[&str], caller: Caller) -> Result<(), RoomError> {
    debug_assert!(matches!(class, START | GOAL));
    let is_arrow = |symbol: &str| "^>v<".contains(symbol);
    let (by_default, assigned): (Vec<&str>, Vec<&str>) =
        shown.iter().partition(|symbol| !tiles.is_assigned(class, symbol));
    let Some(&first) = by_default.first().filter(|first| tiles.is_by_default(class, first)) else { return Ok(()) };
    if let Some(assigned) = assigned.first() {
        return Err(ambiguous(tiles, class, assigned, first, caller));
    }
    let Some(&other) = by_default[1..].iter().find(|other| !(is_arrow(first) && is_arrow(other))) else {
        return Ok(());
    };
    // The error is about the less usual symbol.
    let (usual, odd) = if matches!(other, "S" | "G") { (other, first) } else { (first, other) };
    Err(ambiguous(tiles, class, usual, odd, caller))
}

fn ambiguous(tiles: &Tiles, class: ClassId, usual: &str, odd: &str, caller: Caller) -> RoomError {
    let name = &tiles.classes[class].name;
    let (is_too, is_not) = (format!("{name}={usual}{odd}"), format!("floor={odd}"));
    let remedy = caller.words(
        format!("if it is one too, say `--tile {is_too}`, and if not, give it a class, as in `--tile {is_not}`"),
        format!("say under `tiles` what each of the two is, as in {is_too} or {is_not}"),
    );
    let (usual, odd_quoted) = (quoted(usual), quoted(odd));
    let message = format!("the room has both {usual} and {odd_quoted}, which is a {name} only by default");
    RoomErrorKind::AmbiguousSymbol.error(message).about(odd).remedy(remedy)
}
