//! The symbols met so far, sorted into *kinds*: symbols that the rule cannot tell apart share one.
//!
//! A rule may list any number of symbols (`0..1000000000`), so only ASCII is known up front and the rest are added
//! as rooms show them.

use rustc_hash::FxHashMap;

use crate::grid::{Bits, Direction};
use crate::room::rows::Alphabet;
use crate::rule::tiles::{ClassId, FLOOR, GOAL, START, Tiles, WALL};
use crate::value::Value;

pub(crate) type Kind = u32;
/// An ASCII symbol's id is its byte.
pub(crate) type SymbolId = u32;

/// The kind of what is not in the room, and of a byte that is no tile.
pub(crate) const OUTSIDE: Kind = 0;
/// The cells of rooms that are given without symbols. No text can spell these.
pub(crate) const PLAIN_FLOOR: u8 = 1;
pub(crate) const PLAIN_WALL: u8 = 2;

/// The classes that the rule reads, each with its value if the rule reads that.
type Traits = Vec<(ClassId, Option<Value>)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol {
    pub text: String,
    pub kind: Kind,
    pub marks_start: bool,
    pub marks_goal: bool,
    pub heading: Option<Direction>,
    pub is_plain_floor: bool,
}

pub(crate) struct Palette<'r> {
    tiles: &'r Tiles,
    pub symbols: Vec<Symbol>,
    ids: FxHashMap<String, SymbolId>,
    traits: Vec<Traits>,
    kinds: FxHashMap<Traits, Kind>,
}

/// Some kinds, and the same as a test on bytes.
#[derive(Clone, Debug)]
pub(crate) struct KindSet {
    pub kinds: Bits,
    pub bytes: AsciiSet,
}

/// Bit `byte >> 4` of entry `byte & 15`, which is the form that a vector shuffle looks up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AsciiSet(pub [u8; 16]);

impl AsciiSet {
    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        u32::from(self.0[usize::from(byte & 15)]) >> (byte >> 4) & 1 == 1
    }
}

impl<'r> Palette<'r> {
    pub fn new(tiles: &'r Tiles) -> Self {
        let mut palette = Self {
            tiles,
            symbols: Vec::new(),
            ids: FxHashMap::default(),
            traits: vec![Vec::new()],
            kinds: FxHashMap::default(),
        };
        for byte in 0..128 {
            let text = char::from(byte).to_string();
            let symbol = match byte {
                PLAIN_FLOOR => palette.describe(".", vec![(FLOOR, Value::Whole(0))]),
                PLAIN_WALL => palette.describe("#", vec![(WALL, Value::Whole(0))]),
                b'\n' | b'\r' => None,
                _ => palette.describe(&text, tiles.memberships(&text)),
            };
            palette.symbols.push(symbol.unwrap_or_default());
        }
        palette
    }

    fn describe(&mut self, text: &str, mut classes: Vec<(ClassId, Value)>) -> Option<Symbol> {
        if classes.is_empty() {
            return None;
        }
        let value_in = |wanted| classes.iter().find(|(class, _)| *class == wanted).map(|(_, value)| value);
        let heading = value_in(START).and_then(|value| match value {
            Value::Offset(offset) => Direction::of(*offset),
            _ => Direction::in_alphabet("^>v<", text.parse().ok()?),
        });
        let [marks_start, marks_goal, is_plain_floor] = [START, GOAL, FLOOR].map(|class| value_in(class).is_some());
        if classes.iter().all(|(class, _)| matches!(*class, START | GOAL)) {
            classes.push((FLOOR, Value::Whole(0)));
        }
        let traits = classes.into_iter().filter_map(|(id, value)| {
            let class = &self.tiles.classes[id];
            // The board knows which cells are starts and goals; their symbols only give values.
            let matters = if matches!(id, START | GOAL) { class.is_valued } else { class.is_read };
            matters.then(|| (id, (class.is_valued && value.of_type() == class.value_type).then_some(value)))
        });
        let kind = *self.kinds.entry(traits.collect()).or_insert_with_key(|traits| {
            self.traits.push(traits.clone());
            self.traits.len() as Kind - 1
        });
        Some(Symbol { text: text.to_owned(), kind, marks_start, marks_goal, heading, is_plain_floor })
    }

    /// `None` for a symbol in no class.
    pub fn symbol(&mut self, text: &str) -> Option<SymbolId> {
        if let [byte] = *text.as_bytes() {
            return self.is_tile_byte(byte).then_some(byte.into());
        }
        if let Some(&id) = self.ids.get(text) {
            return Some(id);
        }
        let id = match self.describe(text, self.tiles.memberships(text)) {
            Some(symbol) => {
                self.symbols.push(symbol);
                self.symbols.len() as SymbolId - 1
            }
            None => self.symbol(&usual_spelling(text)?)?,
        };
        self.ids.insert(text.to_owned(), id);
        Some(id)
    }

    pub fn is_tile_byte(&self, byte: u8) -> bool {
        byte.is_ascii() && !matches!(byte, PLAIN_FLOOR | PLAIN_WALL) && self.symbols[usize::from(byte)].kind != OUTSIDE
    }

    #[inline]
    pub fn kind_of(&self, symbol: SymbolId) -> Kind {
        self.symbols[symbol as usize].kind
    }

    /// Counting [`OUTSIDE`].
    pub fn kind_count(&self) -> usize {
        self.traits.len()
    }

    pub fn has(&self, kind: Kind, class: ClassId) -> bool {
        self.traits[kind as usize].iter().any(|(member_of, _)| *member_of == class)
    }

    pub fn value(&self, kind: Kind, class: ClassId) -> Option<&Value> {
        self.traits[kind as usize].iter().find(|(member_of, _)| *member_of == class)?.1.as_ref()
    }

    pub fn members(&self, class: ClassId) -> Bits {
        Bits::from_fn(self.kind_count(), |kind| self.has(kind as Kind, class))
    }

    pub fn inside(&self) -> Bits {
        Bits::from_fn(self.kind_count(), |kind| kind as Kind != OUTSIDE)
    }

    pub fn set(&self, kinds: Bits) -> KindSet {
        let bytes = self.ascii(|_, symbol| kinds.get(symbol.kind as usize));
        KindSet { kinds, bytes }
    }

    /// The bytes that stand for a cell and pass `test`.
    pub fn ascii(&self, test: impl Fn(u8, &Symbol) -> bool) -> AsciiSet {
        let mut set = AsciiSet::default();
        for (byte, symbol) in (0..128).zip(&self.symbols).filter(|(_, symbol)| symbol.kind != OUTSIDE) {
            set.0[usize::from(byte & 15)] |= u8::from(test(byte, symbol)) << (byte >> 4);
        }
        set
    }
}

/// `1` for `1.0`, `01` or NumPy's `1.`, and for the `true` of a mask.
fn usual_spelling(text: &str) -> Option<String> {
    let number = match text {
        "true" | "True" | "TRUE" => 1,
        "false" | "False" | "FALSE" => 0,
        _ => crate::decimal::Decimal::parse(text)?.to_whole()?,
    };
    Some(number.to_string()).filter(|usual| usual != text)
}

impl Alphabet for Palette<'_> {
    fn is_tile(&self, symbol: &str) -> bool {
        !self.tiles.memberships(symbol).is_empty()
    }

    fn is_plain_floor(&self, symbol: &str) -> bool {
        match symbol.as_bytes() {
            [byte] => self.symbols[usize::from(*byte)].is_plain_floor,
            _ => self.tiles.memberships(symbol).iter().any(|(class, _)| *class == FLOOR),
        }
    }
}
