//! Tile classes: which symbols are in each, and with what value.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostic::Diagnostic;
use super::reader::{Checked, Entry, Reader};
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::base::yaml::{self, Node, Yaml};
use crate::language::room::Alphabet;

pub(crate) type ClassId = usize;
pub(crate) const FLOOR: ClassId = 0;
pub(crate) const WALL: ClassId = 1;
pub(crate) const START: ClassId = 2;
pub(crate) const GOAL: ClassId = 3;
/// Has no symbols, but is asked about like a class.
pub(crate) const VISITED: ClassId = 4;

const STANDARD: [(&str, &str); 5] =
    [("floor", ".0_ "), ("wall", "#1X█"), ("start", "S^>v<"), ("goal", "GE"), ("visited", "")];

/// The usual symbols, then one that no spreadsheet or reader makes anything of.
const PREFERRED: &str = ".#SG_";

#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub name: String,
    pub value_type: Type,
    /// Whether the rule asks about it.
    pub is_read: bool,
    /// Whether the rule asks for its values.
    pub is_valued: bool,
    /// Whether its symbols are the standard ones, which the rule did not ask for.
    pub(super) is_standard: bool,
    pub symbols: Symbols,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    listed: FxHashMap<String, Value>,
    numbers: Option<(i64, i64)>,
    /// A range that was written with a decimal point, and so takes every number between its ends.
    decimals: Option<(Decimal, Decimal)>,
    from_letter_range: bool,
    /// As written.
    first: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub classes: Vec<Class>,
    /// From `--tile`: a symbol here is in these classes and no other.
    overrides: Vec<(ClassId, Symbols)>,
    /// From `--unknown`: the class of every other symbol, and the value that they have there.
    unknown: Option<(ClassId, Value)>,
    index: Arc<Index>,
}

/// Which classes may hold a symbol, so that a look-up need not try them all.
#[derive(Debug, Default)]
struct Index {
    by_symbol: FxHashMap<String, Vec<ClassId>>,
    /// Those with a range of numbers.
    with_ranges: Vec<ClassId>,
}

impl Symbols {
    fn positional<S: Into<String>>(symbols: impl Iterator<Item = S>) -> Self {
        let mut all = Self::default();
        for (position, symbol) in symbols.map(S::into).enumerate() {
            all.first.get_or_insert_with(|| symbol.clone());
            all.listed.entry(symbol).or_insert(Value::Whole(position as i64));
        }
        all
    }

    /// If a rule's own class has taken that of a standard one, then the least that is left.
    pub fn first(&self) -> Option<String> {
        let written = self.first.as_ref().filter(|first| self.listed.contains_key(*first));
        written
            .or(self.listed.keys().min())
            .cloned()
            .or(self.numbers.map(|(low, _)| low.to_string()))
            .or(self.decimals.map(|(low, _)| low.to_string()))
    }

    fn value(&self, symbol: &str) -> Option<Value> {
        let in_range = || {
            let ((low, high), number) = self.numbers.zip(canonical_number(symbol))?;
            (low..=high).contains(&number).then_some(Value::Whole(number))
        };
        // `2.0` is left to be looked up as `2`, which other classes may list too.
        let among_decimals = || {
            let (low, high) = self.decimals?;
            let number = Decimal::parse_rounded(symbol).filter(|_| usual_spelling(symbol).is_none())?;
            (low..=high).contains(&number).then_some(Value::Decimal(number))
        };
        self.listed.get(symbol).cloned().or_else(in_range).or_else(among_decimals)
    }

    fn value_type(&self) -> Type {
        let unlisted = if self.decimals.is_some() { Type::Decimal } else { Type::Whole };
        self.listed.values().next().map_or(unlisted, Value::of_type)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.numbers.is_none() && self.decimals.is_none()
    }

    /// The whole numbers of its range.
    fn whole_numbers(&self) -> Option<(i64, i64)> {
        let rounded_down = |number: i128| number.div_euclid(Decimal::SCALE) as i64;
        self.numbers.or(self.decimals.map(|(low, high)| (-rounded_down(-low.0), rounded_down(high.0))))
    }

    fn read<'a>(reader: &mut Reader<'a>, node: &'a Node) -> Checked<Self> {
        match &node.value {
            Yaml::Scalar { text, plain } => {
                Self::from_text(text, *plain).map_err(|cause| reader.error(reader.span(node), cause))
            }
            Yaml::List(items) => {
                let symbols = super::reader::all(items.iter().map(|item| reader.text(item, "a symbol")))?;
                Ok(Self::positional(symbols.into_iter()))
            }
            Yaml::Map(_) => Self::from_map(reader, node),
            _ => Err(reader.expected("symbols, such as \"$*\", a..f or 0..9", node)),
        }
    }

    fn from_text(text: &str, plain: bool) -> Result<Self, String> {
        let backwards = || Err(format!("the range {} runs backwards", quoted(text)));
        if let Some((low, high)) = text.split_once("..").map(|(low, high)| (low.trim(), high.trim())) {
            if let (Ok(low), Ok(high)) = (low.parse(), high.parse()) {
                return if low > high {
                    backwards()
                } else {
                    Ok(Self { numbers: Some((low, high)), ..Self::default() })
                };
            }
            if let Some((low, high)) = Decimal::parse(low).zip(Decimal::parse(high))
                && text.matches('.').count() > 2
            {
                return if low > high {
                    backwards()
                } else {
                    Ok(Self { decimals: Some((low, high)), ..Self::default() })
                };
            }
            if let (Ok(low), Ok(high)) = (low.parse::<char>(), high.parse::<char>())
                && low.is_alphabetic()
                && high.is_alphabetic()
            {
                if low.is_lowercase() != high.is_lowercase() {
                    return Err(format!("the range {} mixes small and capital letters", quoted(text)));
                }
                return if low > high {
                    backwards()
                } else {
                    Ok(Self { from_letter_range: true, ..Self::positional(low..=high) })
                };
            }
        }
        Ok(match canonical_number(text).filter(|&number| plain || number < 0) {
            Some(number) => Self { numbers: Some((number, number)), ..Self::default() },
            None => Self::positional(text.chars()),
        })
    }

    fn from_map<'a>(reader: &mut Reader<'a>, node: &'a Node) -> Checked<Self> {
        let mut symbols = Self::default();
        for Entry { name, span, value: node } in reader.entries(Some(node), "symbols") {
            let what = "a whole number or a compass direction";
            let text = reader.text(node, what)?;
            let direction = || Direction::named(text).map(|direction| Value::Offset(direction.offset()));
            let value =
                text.parse().ok().map(Value::Whole).or_else(direction).ok_or_else(|| reader.expected(what, node))?;
            if !symbols.listed.is_empty() && symbols.value_type() != value.of_type() {
                return Err(reader.error(reader.span(node), "a class's values are all whole numbers or all directions"));
            }
            let help =
                "a map's key is split into characters, each a symbol; for longer symbols, write a list: `[L0, L1]`";
            if name.contains(char::is_alphabetic) && name.contains(char::is_numeric) {
                let message = format!("{} is not one symbol, but one for each of its characters", quoted(name));
                reader.warnings.push(Diagnostic::new(span, message).help(help));
            }
            for symbol in name.chars().map(String::from) {
                symbols.first.get_or_insert_with(|| symbol.clone());
                if symbols.listed.insert(symbol.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                    return Err(reader.helped(span, format!("{} is given two values", quoted(&symbol)), help));
                }
            }
        }
        Ok(symbols)
    }
}

/// A whole number written the one way that it prints.
fn canonical_number(text: &str) -> Option<i64> {
    text.parse().ok().filter(|&number| itoa::Buffer::new().format::<i64>(number) == text)
}

/// `1` for `1.0`, `01` or NumPy's `1.`, and for the `true` of a mask.
pub(crate) fn usual_spelling(text: &str) -> Option<String> {
    let number = match text {
        "true" | "True" | "TRUE" => 1,
        "false" | "False" | "FALSE" => 0,
        _ => Decimal::parse(text)?.to_whole()?,
    };
    Some(number.to_string()).filter(|usual| usual != text)
}

impl Class {
    fn new(name: &str, symbols: Symbols) -> Self {
        Self {
            name: name.to_owned(),
            value_type: symbols.value_type(),
            is_read: false,
            is_valued: false,
            is_standard: false,
            symbols,
        }
    }
}

impl Index {
    fn of(classes: &[Class]) -> Self {
        let mut index = Self::default();
        for (id, Class { symbols, .. }) in classes.iter().enumerate() {
            for symbol in symbols.listed.keys() {
                index.by_symbol.entry(symbol.clone()).or_default().push(id);
            }
            match symbols.numbers {
                Some((low, high)) if low == high => index.by_symbol.entry(low.to_string()).or_default().push(id),
                Some(_) => index.with_ranges.push(id),
                None => index.with_ranges.extend(symbols.decimals.map(|_| id)),
            }
        }
        index
    }
}

impl Default for Tiles {
    fn default() -> Self {
        let classes = STANDARD.iter().map(|(name, symbols)| Class {
            is_standard: true,
            ..Class::new(name, Symbols::positional(symbols.chars()))
        });
        let classes: Vec<_> = classes.collect();
        Self { index: Index::of(&classes).into(), classes, overrides: Vec::new(), unknown: None }
    }
}

impl Tiles {
    /// The standard classes, replaced or joined by `entries`. Returns each entry's class too.
    pub(super) fn read<'a>(reader: &mut Reader<'a>, entries: &[Entry<'a>]) -> (Self, Vec<ClassId>) {
        let mut tiles = Self::default();
        let mut listed = Vec::new();
        for entry in entries {
            if entry.value.text().is_some_and(|text| text.contains(", ")) {
                let warning = Diagnostic::new(
                    reader.span(entry.value),
                    "each character here is a symbol, the comma and the space too",
                );
                reader.warnings.push(warning.help("write the symbols side by side, or as a list in [ ]"));
            }
            let class = Class::new(entry.name, Symbols::read(reader, entry.value).unwrap_or_default());
            let id =
                STANDARD[..VISITED].iter().position(|(name, _)| *name == entry.name).unwrap_or(tiles.classes.len());
            if id < VISITED {
                tiles.classes[id] = class;
            } else {
                tiles.classes.push(class);
            }
            listed.push(id);
        }
        for standard in (0..VISITED).filter(|id| !listed.contains(id)) {
            for (entry, &id) in entries.iter().zip(&listed) {
                let [kept, taker] =
                    tiles.classes.get_disjoint_mut([standard, id]).expect("one is listed and one is not");
                for (mark, class) in [("S", START), ("G", GOAL)] {
                    if class == standard && taker.symbols.from_letter_range && taker.symbols.value(mark).is_some() {
                        let help = format!("use a shorter range, or give `{}` another symbol under `tiles`", kept.name);
                        reader.helped(
                            reader.span(entry.value),
                            format!("this range takes `{mark}`, the {} mark", kept.name),
                            help,
                        );
                    }
                }
                kept.symbols.listed.retain(|symbol, _| taker.symbols.value(symbol).is_none());
            }
        }
        tiles.index = Index::of(&tiles.classes).into();
        (tiles, listed)
    }

    /// The class that an option names.
    pub fn class_named(&self, class: &str) -> Result<ClassId, String> {
        let named = || {
            self.classes
                .iter()
                .enumerate()
                .filter(|&(id, _)| id != VISITED)
                .map(|(id, class)| (id, class.name.as_str()))
        };
        named().find(|(_, name)| *name == class).map(|(id, _)| id).ok_or_else(|| {
            let choices = suggestion(class, named().map(|(_, name)| name));
            format!("the rule has no tile class {}; {choices}", quoted(class))
        })
    }

    /// Applies `--unknown CLASS`. The symbols take the value of the class's first symbol.
    pub fn assign_unknown(&mut self, class: &str) -> Result<(), String> {
        let id = self.class_named(class)?;
        let Class { symbols, is_valued, .. } = &self.classes[id];
        let value = symbols.first().and_then(|first| symbols.value(&first));
        if value.is_none() && *is_valued {
            return Err(format!("the rule reads the values of {}, which has no symbol to give one", quoted(class)));
        }
        self.unknown = Some((id, value.unwrap_or(Value::Whole(0))));
        Ok(())
    }

    /// Adds a class for all the symbols that are in no other.
    pub fn add_unknown_class(&mut self) {
        self.unknown = Some((self.classes.len(), Value::Whole(0)));
        self.classes.push(Class::new("unknown", Symbols::default()));
    }

    /// A symbol that is in the class and no other.
    pub fn plain_symbol(&self, class: ClassId) -> Option<String> {
        let is_plain = |symbol: &String| self.memberships(symbol).iter().map(|(class, _)| *class).eq([class]);
        let preferred = PREFERRED.chars().map(String::from).chain(self.classes[class].symbols.first());
        preferred.chain(('!'..='~').chain([' ']).map(String::from)).find(is_plain)
    }

    /// Two symbols mean the same if they are in the same classes, with the same values where the rule reads those.
    pub fn meaning(&self, symbol: &str) -> Vec<(ClassId, Option<Value>)> {
        let classes = self.classes_of(symbol).into_iter();
        classes.map(|(class, value)| (class, self.classes[class].is_valued.then_some(value))).collect()
    }

    /// The class's listed symbols, and the first `most` whole numbers of its range.
    pub fn some_symbols(&self, class: ClassId, most: usize) -> Vec<String> {
        let listed = self.listed_values(class).into_iter().map(|(symbol, _)| symbol.to_owned());
        let numbers = self.classes[class].symbols.whole_numbers().into_iter().flat_map(|(low, high)| low..=high);
        listed.chain(numbers.take(most).map(|number| number.to_string())).collect()
    }

    pub fn takes_unknown(&self) -> bool {
        self.unknown.is_some()
    }

    /// Applies one `--tile CLASS=SYMBOLS`.
    pub fn assign(&mut self, class: &str, symbols: &str) -> Result<(), String> {
        let id = self.class_named(class)?;
        // Read as YAML only when it looks it, so that `wall=#` needs no quotes.
        let is_yaml = matches!(
            symbols.as_bytes(),
            [b'[', _, .., b']'] | [b'{', _, .., b'}'] | [b'"', .., b'"'] | [b'\'', .., b'\'']
        );
        let node = if is_yaml {
            yaml::documents(symbols).map_err(|error| error.message)?.remove(0)
        } else {
            Node::plain(symbols)
        };
        let mut reader = Reader::new(symbols);
        let mut symbols = Symbols::read(&mut reader, &node).map_err(|_| reader.errors.remove(0).message)?;
        // Only a map states values. Elsewhere a symbol that is in the class already keeps the value that it has there.
        if !matches!(node.value, Yaml::Map(_)) {
            for (symbol, value) in &mut symbols.listed {
                if let Some(own) = self.classes[id].symbols.value(symbol) {
                    *value = own;
                }
            }
        }
        let Class { is_valued, value_type, .. } = self.classes[id];
        let fits = |of_type: Type| of_type == value_type || (of_type, value_type) == (Type::Whole, Type::Decimal);
        let of_range = (symbols.listed.is_empty() && !symbols.is_empty()).then(|| symbols.value_type());
        if is_valued && !symbols.listed.values().map(Value::of_type).chain(of_range).all(fits) {
            return Err(format!("the rule reads each value of {} as {}", quoted(class), self.classes[id].value_type));
        }
        self.overrides.push((id, symbols));
        Ok(())
    }

    /// Whether the classes that the rule adds have no symbol but single ASCII characters.
    pub fn are_all_ascii(&self) -> bool {
        let is_ascii = |Symbols { listed, numbers, decimals, .. }: &Symbols| {
            decimals.is_none()
                && listed.keys().all(|symbol| symbol.len() == 1)
                && numbers.is_none_or(|(low, high)| low >= 0 && high <= 9)
        };
        self.classes[VISITED..].iter().all(|class| is_ascii(&class.symbols))
    }

    /// Symbols that between them show the combinations of classes and values that the rule can see, the likeliest
    /// first. Of a range of numbers whose values are read, it gives only the first `most`.
    pub fn telling_symbols(&self, most: usize) -> Vec<String> {
        let declared = self.classes.iter().map(|class| &class.symbols).enumerate();
        let mut listed = Vec::new();
        let mut numbers = Vec::new();
        for (id, symbols) in declared.chain(self.overrides.iter().map(|(id, symbols)| (*id, symbols))) {
            listed.extend(symbols.listed.keys().filter(|symbol| symbol.len() > 1).cloned());
            if let Some((low, high)) = symbols.whole_numbers() {
                // The first past the digits stands for a range without values, and its ends for where ranges overlap.
                numbers.extend([low, high, low.saturating_sub(1), high.saturating_add(1), 10]);
                numbers.extend((low..=high).take(if self.classes[id].is_valued { most } else { 0 }));
            }
        }
        listed.sort_unstable();
        numbers.sort_unstable_by_key(|number| (number.unsigned_abs(), *number));
        numbers.dedup();
        listed.extend(numbers.iter().map(i64::to_string));
        listed
    }

    /// The rule's symbols for the class, and those of `--tile`.
    fn all_symbols(&self, class: ClassId) -> impl Iterator<Item = &Symbols> {
        let assigned = self.overrides.iter().filter(move |(id, _)| *id == class).map(|(_, symbols)| symbols);
        [&self.classes[class].symbols].into_iter().chain(assigned)
    }

    /// The least and the greatest value among the symbols of a class of whole numbers.
    pub fn value_range(&self, class: ClassId) -> Option<(i64, i64)> {
        let listed = self.all_symbols(class).flat_map(|symbols| symbols.listed.values().map(Value::whole));
        let ends = self.all_symbols(class).filter_map(|symbols| symbols.numbers).flat_map(|(low, high)| [low, high]);
        let values: Vec<_> = listed.chain(ends).collect();
        values.iter().copied().min().zip(values.iter().copied().max())
    }

    /// The class's listed symbols with their values, in a fixed order.
    pub fn listed_values(&self, class: ClassId) -> Vec<(&str, &Value)> {
        let listed = self.all_symbols(class).flat_map(|symbols| &symbols.listed);
        let mut listed: Vec<_> = listed.map(|(symbol, value)| (symbol.as_str(), value)).collect();
        listed.sort_by_key(|(symbol, _)| *symbol);
        listed
    }

    /// Whether the symbol is in a class, as it is written or as numbers usually are.
    pub fn knows(&self, symbol: &str) -> bool {
        !self.memberships(symbol).is_empty() || usual_spelling(symbol).is_some_and(|usual| self.knows(&usual))
    }

    /// Whether the symbol is in the class only because nobody said otherwise.
    pub fn is_by_default(&self, class: ClassId, symbol: &str) -> bool {
        let class = &self.classes[class];
        class.is_standard
            && class.symbols.value(symbol).is_some()
            && self.overrides.iter().all(|(_, symbols)| symbols.value(symbol).is_none())
    }

    /// Whether `--tile` put the symbol in the class.
    pub fn is_assigned(&self, class: ClassId, symbol: &str) -> bool {
        self.overrides.iter().any(|(id, symbols)| *id == class && symbols.value(symbol).is_some())
    }

    /// The classes of a cell that shows the symbol: those that it is listed in, or else that of `--unknown`. Only the
    /// listed ones bear on how a text is cut into cells.
    pub fn classes_of(&self, symbol: &str) -> Vec<(ClassId, Value)> {
        match &self.unknown {
            Some(unknown) if !self.knows(symbol) && !symbol.contains(char::is_control) => vec![unknown.clone()],
            _ => self.memberships(symbol),
        }
    }

    /// The classes that a symbol is listed in, each with the symbol's value there.
    pub fn memberships(&self, symbol: &str) -> Vec<(ClassId, Value)> {
        let member = |(id, symbols): (ClassId, &Symbols)| match symbols.value(symbol)? {
            Value::Whole(number) if self.classes[id].value_type == Type::Decimal => {
                Some((id, Value::Decimal(number.into())))
            }
            value => Some((id, value)),
        };
        let assigned: Vec<_> = self.overrides.iter().map(|(id, symbols)| (*id, symbols)).filter_map(member).collect();
        if !assigned.is_empty() {
            return assigned;
        }
        let listing = self.index.by_symbol.get(symbol).into_iter().flatten();
        let candidates = listing.chain(&self.index.with_ranges).map(|&id| (id, &self.classes[id].symbols));
        let mut found: Vec<_> = candidates.filter_map(member).collect();
        found.sort_unstable_by_key(|(id, _)| *id);
        found
    }
}

impl Alphabet for Tiles {
    fn is_tile(&self, symbol: &str) -> bool {
        !self.memberships(symbol).is_empty()
    }

    fn is_plain_floor(&self, symbol: &str) -> bool {
        self.memberships(symbol).iter().any(|(class, _)| *class == FLOOR)
    }
}
