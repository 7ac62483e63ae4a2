//! The symbol table of one room: the palette's ASCII symbols, followed by any others that the room uses.

use std::sync::Arc;

use super::palette::{KindSet, OUTSIDE, Palette, Symbol, TileKind, Traits, membership};
use crate::base::grid::Bits;
use crate::base::value::Value;
use crate::language::room::SymbolId;
use crate::language::rule::tiles::{ClassId, usual_spelling};

/// The symbol table of the loaded room. It is reset for each room, so that no room can change how another is run.
pub(crate) struct Legend {
    pub palette: Arc<Palette>,
    /// The symbols, indexed by id.
    pub symbols: Vec<Symbol>,
    /// The traits of the kinds that the palette lacks. These kinds are numbered after the palette's own.
    more_traits: Vec<Traits>,
    greatest_kind: TileKind,
}

impl Legend {
    pub fn new(palette: Arc<Palette>) -> Self {
        Self { symbols: palette.ascii.clone(), palette, more_traits: Vec::new(), greatest_kind: OUTSIDE }
    }

    pub(super) fn reset(&mut self) {
        self.symbols.truncate(128);
        self.more_traits.clear();
        self.greatest_kind = OUTSIDE;
    }

    /// Adds a symbol and returns its id, or returns `None` if the symbol is in no class.
    pub(super) fn add(&mut self, text: &str) -> Option<SymbolId> {
        if let [byte] = *text.as_bytes() {
            return self.palette.is_tile_byte(byte).then_some(byte.into());
        }
        let Some((symbol, traits)) = self.palette.describe(text, self.palette.tiles.classes_of(text)) else {
            return self.add(&usual_spelling(text)?);
        };
        let kind = self.palette.kinds.get(&traits).copied().unwrap_or_else(|| {
            self.more_traits.push(traits);
            self.kind_count() as TileKind - 1
        });
        self.greatest_kind = self.greatest_kind.max(kind);
        self.symbols.push(Symbol { kind, ..symbol });
        Some(self.symbols.len() as SymbolId - 1)
    }

    /// Returns how many of the palette's kinds a move table for this room must cover, or `None` if the room has a kind
    /// that the palette lacks. The count is rounded up, so that similar rooms share a table.
    pub fn table_kinds(&self) -> Option<usize> {
        let needed = self.greatest_kind as usize + 1;
        if needed <= self.palette.ascii_kinds {
            Some(self.palette.ascii_kinds)
        } else if self.more_traits.is_empty() {
            Some(needed.next_power_of_two().min(self.palette.kind_count()))
        } else {
            None
        }
    }

    pub fn kind_count(&self) -> usize {
        self.palette.kind_count() + self.more_traits.len()
    }

    #[inline]
    pub fn kind_of(&self, symbol: SymbolId) -> TileKind {
        self.symbols[symbol as usize].kind
    }

    #[inline]
    fn traits(&self, kind: TileKind) -> &Traits {
        let known = &self.palette.traits;
        known.get(kind as usize).unwrap_or_else(|| &self.more_traits[kind as usize - known.len()])
    }

    pub fn has(&self, kind: TileKind, class: ClassId) -> bool {
        membership(self.traits(kind), class).is_some()
    }

    pub fn value(&self, kind: TileKind, class: ClassId) -> Option<&Value> {
        membership(self.traits(kind), class)?.as_ref()
    }

    /// Returns the kinds of this legend's symbols that pass `test`.
    pub fn kinds_where(&self, test: impl Fn(TileKind) -> bool) -> KindSet {
        let mut kinds = Bits::empty(self.kind_count());
        let of_ascii = 1..self.palette.ascii_kinds as TileKind;
        for kind in of_ascii.chain(self.symbols[128..].iter().map(|symbol| symbol.kind)) {
            kinds.set(kind as usize, test(kind));
        }
        self.palette.set(kinds)
    }
}
