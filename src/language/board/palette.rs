//! A rule's symbols, grouped into *kinds*. A kind is an equivalence class of symbols that the rule cannot tell apart.
//!
//! A palette depends only on the rule, and all threads share it. The kinds of ASCII symbols come first, then those of
//! the rule's other symbols, so that a move table for plain rooms can leave the later ones out. A rule may list any
//! number of symbols (`0..1000000000`). Once there are `MAX_KINDS` kinds, further ones are assigned separately in each
//! room that needs them.

use rustc_hash::FxHashMap;

use crate::base::grid::{Bits, Direction};
use crate::base::simd::AsciiSet;
use crate::base::value::Value;
use crate::language::room::{Alphabet, PLAIN_FLOOR, PLAIN_WALL, SymbolId};
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, Tiles, WALL};

pub(crate) type TileKind = u32;

/// The kind of a cell outside the room, and of a symbol that is not a tile.
pub(crate) const OUTSIDE: TileKind = 0;
const MAX_KINDS: usize = 2048;

/// The properties that define a kind: those of its classes that the rule reads, each with its value if the rule reads
/// that too.
pub(super) type Traits = Vec<(ClassId, Option<Value>)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol {
    pub text: String,
    pub kind: TileKind,
    pub marks_start: bool,
    pub marks_goal: bool,
    pub heading: Option<Direction>,
    pub is_plain_floor: bool,
    /// Whether the symbol has a class only because of `--unknown`.
    pub is_unlisted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Palette {
    pub(super) tiles: Tiles,
    /// The ASCII symbols, indexed by byte.
    pub(super) ascii: Vec<Symbol>,
    /// The traits of each kind, indexed by kind.
    pub(super) traits: Vec<Traits>,
    pub(super) kinds: FxHashMap<Traits, TileKind>,
    /// The number of leading kinds that belong to ASCII symbols, including `OUTSIDE`.
    pub(super) ascii_kinds: usize,
}

/// A set of kinds, together with the ASCII bytes that have those kinds.
#[derive(Clone, Debug)]
pub(crate) struct KindSet {
    pub kinds: Bits,
    pub bytes: AsciiSet,
}

impl Palette {
    pub fn new(tiles: &Tiles) -> Self {
        let mut palette = Self {
            tiles: tiles.clone(),
            ascii: Vec::new(),
            traits: vec![Traits::new()],
            kinds: FxHashMap::default(),
            ascii_kinds: 0,
        };
        for byte in 0..128u8 {
            let text = char::from(byte).to_string();
            let symbol = match SymbolId::from(byte) {
                PLAIN_FLOOR => palette.add(".", vec![(FLOOR, Value::Whole(0))]),
                PLAIN_WALL => palette.add("#", vec![(WALL, Value::Whole(0))]),
                _ if matches!(byte, b'\n' | b'\r') => None,
                _ => palette.add(&text, tiles.classes_of(&text)),
            };
            palette.ascii.push(symbol.unwrap_or_default());
        }
        palette.ascii_kinds = palette.kind_count();
        for text in tiles.sample_symbols(MAX_KINDS).into_iter().take(2 * MAX_KINDS) {
            if palette.kind_count() >= MAX_KINDS {
                break;
            }
            palette.add(&text, tiles.memberships(&text));
        }
        palette
    }

    fn add(&mut self, text: &str, classes: Vec<(ClassId, Value)>) -> Option<Symbol> {
        let (symbol, traits) = self.describe(text, classes)?;
        let kind = *self.kinds.entry(traits).or_insert_with_key(|traits| {
            self.traits.push(traits.clone());
            self.traits.len() as TileKind - 1
        });
        Some(Symbol { kind, ..symbol })
    }

    /// Builds the symbol that belongs to `classes`, with its kind unset, and the traits that determine its kind.
    /// Returns `None` if `classes` is empty.
    pub(super) fn describe(&self, text: &str, mut classes: Vec<(ClassId, Value)>) -> Option<(Symbol, Traits)> {
        if classes.is_empty() {
            return None;
        }
        let value_in = |wanted| classes.iter().find(|(class, _)| *class == wanted).map(|(_, value)| value);
        let is_unlisted = self.tiles.takes_unknown() && !self.tiles.knows(text);
        let symbol = Symbol {
            text: text.to_owned(),
            kind: OUTSIDE,
            marks_start: value_in(START).is_some(),
            marks_goal: value_in(GOAL).is_some(),
            is_plain_floor: value_in(FLOOR).is_some() && !is_unlisted,
            is_unlisted,
            heading: value_in(START).and_then(|value| match value {
                Value::Offset(offset) => Direction::of(*offset),
                _ => Direction::in_alphabet("^>v<", text.parse().ok()?),
            }),
        };
        if classes.iter().all(|(class, _)| matches!(*class, START | GOAL)) {
            classes.push((FLOOR, Value::Whole(0)));
        }
        let traits = classes.into_iter().filter_map(|(id, value)| {
            let class = &self.tiles.classes[id];
            // The board knows which cells are starts and goals; their symbols only give values.
            let matters = if matches!(id, START | GOAL) { class.is_valued } else { class.is_read };
            matters.then(|| (id, (class.is_valued && value.of_type() == class.value_type).then_some(value)))
        });
        Some((symbol, traits.collect()))
    }

    /// Returns a copy with only the first `count` kinds, which must include those of the ASCII symbols.
    pub fn narrowed(&self, count: usize) -> Self {
        debug_assert!(count >= self.ascii_kinds);
        let mut narrow = self.clone();
        narrow.traits.truncate(count);
        narrow.kinds.retain(|_, kind| (*kind as usize) < count);
        narrow
    }

    pub fn is_tile_byte(&self, byte: u8) -> bool {
        let is_plain = matches!(byte.into(), PLAIN_FLOOR | PLAIN_WALL);
        byte.is_ascii() && !is_plain && self.ascii[usize::from(byte)].kind != OUTSIDE
    }

    /// Returns whether the byte is a tile wherever it stands in a text. A byte that no class lists may instead end a
    /// row.
    pub(super) fn is_listed_byte(&self, byte: u8) -> bool {
        self.is_tile_byte(byte) && !self.ascii[usize::from(byte)].is_unlisted
    }

    /// Returns the number of kinds, including `OUTSIDE`.
    pub fn kind_count(&self) -> usize {
        self.traits.len()
    }

    pub fn has(&self, kind: TileKind, class: ClassId) -> bool {
        membership(&self.traits[kind as usize], class).is_some()
    }

    pub fn value(&self, kind: TileKind, class: ClassId) -> Option<&Value> {
        membership(&self.traits[kind as usize], class)?.as_ref()
    }

    pub fn members(&self, class: ClassId) -> Bits {
        Bits::from_fn(self.kind_count(), |kind| self.has(kind as TileKind, class))
    }

    /// Returns the set of every kind except `OUTSIDE`.
    pub fn inside(&self) -> Bits {
        Bits::from_fn(self.kind_count(), |kind| kind as TileKind != OUTSIDE)
    }

    pub fn set(&self, kinds: Bits) -> KindSet {
        let bytes = AsciiSet::from_fn(|byte| {
            let kind = self.ascii[usize::from(byte)].kind;
            kind != OUTSIDE && kinds.get(kind as usize)
        });
        KindSet { kinds, bytes }
    }
}

/// Returns `None` if the traits lack the class, and otherwise the optional value that they have in it.
#[inline]
pub(super) fn membership(traits: &Traits, class: ClassId) -> Option<&Option<Value>> {
    traits.iter().find(|(member_of, _)| *member_of == class).map(|(_, value)| value)
}

impl Alphabet for Palette {
    fn is_tile(&self, symbol: &str) -> bool {
        self.tiles.is_tile(symbol)
    }

    fn is_plain_floor(&self, symbol: &str) -> bool {
        match symbol.as_bytes() {
            [byte] => self.ascii[usize::from(*byte)].is_plain_floor,
            _ => self.tiles.is_plain_floor(symbol),
        }
    }
}
