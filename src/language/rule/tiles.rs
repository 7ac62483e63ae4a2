//! All the tile classes of a rule, the options that reassign symbols, and the look-up from a symbol to its classes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostic::RuleDiagnostic;
use super::reader::{Entry, Reader};
use super::symbols::Symbols;
pub(crate) use super::symbols::usual_spelling;
use crate::base::text::{quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::base::yaml::{self, Node, Yaml};
use crate::language::room::Alphabet;

pub(crate) type ClassId = usize;
pub(crate) const FLOOR: ClassId = 0;
pub(crate) const WALL: ClassId = 1;
pub(crate) const START: ClassId = 2;
pub(crate) const GOAL: ClassId = 3;
/// The cells that the agent has entered. This class has no symbols, but a rule tests it like any other.
pub(crate) const VISITED: ClassId = 4;

const STANDARD: [(&str, &str); 5] =
    [("floor", ".0_ "), ("wall", "#1X█"), ("start", "S^>v<"), ("goal", "GE"), ("visited", "")];

/// The symbols that `plain_symbol` tries first: the usual ones, then `_`, which no spreadsheet or reader treats
/// specially.
const PREFERRED: &str = ".#SG_";

#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub name: String,
    pub value_type: Type,
    /// Whether the rule refers to the class.
    pub is_read: bool,
    /// Whether the rule reads or writes the class's values, or lists it under `values`.
    pub is_valued: bool,
    /// Whether the class has its default symbols, because the rule did not declare it.
    pub(super) is_standard: bool,
    pub symbols: Symbols,
}

#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub classes: Vec<Class>,
    /// The assignments made by `--tile`. A symbol that appears here is in these classes and no other.
    overrides: Vec<(ClassId, Symbols)>,
    /// The class that `--unknown` gives to every other symbol, and the value that those symbols have in it.
    unknown: Option<(ClassId, Value)>,
    index: Arc<Index>,
}

/// An index from a symbol to the classes that may hold it, so that a look-up need not try them all.
#[derive(Debug, Default)]
struct Index {
    by_symbol: FxHashMap<String, Vec<ClassId>>,
    /// The classes that have a range of numbers, which every look-up must try.
    with_ranges: Vec<ClassId>,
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
                None if symbols.decimals.is_some() => index.with_ranges.push(id),
                None => {}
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
    /// Builds the classes from the entries of `tiles`, each of which replaces a standard class or adds a new one. A
    /// standard class that is not replaced loses every symbol that an entry lists. The class of each entry is returned
    /// too.
    pub(super) fn read<'a>(reader: &mut Reader<'a>, entries: &[Entry<'a>]) -> (Self, Vec<ClassId>) {
        let mut tiles = Self::default();
        let mut listed = Vec::new();
        for entry in entries {
            if entry.value.text().is_some_and(|text| text.contains(", ")) {
                let warning = RuleDiagnostic::new(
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
                        reader.error_with_help(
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

    /// Finds the class that an option names.
    pub fn class_named(&self, class: &str) -> Result<ClassId, String> {
        let named = self.classes.iter().map(|class| class.name.as_str()).enumerate().filter(|&(id, _)| id != VISITED);
        named.clone().find(|(_, name)| *name == class).map(|(id, _)| id).ok_or_else(|| {
            let choices = suggestion(class, named.map(|(_, name)| name));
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

    /// Returns a symbol that is in this class and no other.
    pub fn plain_symbol(&self, class: ClassId) -> Option<String> {
        let preferred = PREFERRED.chars().map(String::from).chain(self.classes[class].symbols.first());
        preferred.chain(('!'..='~').chain([' ']).map(String::from)).find(|symbol| self.is_only_in(symbol, class))
    }

    /// Returns the symbol's classes, with its values in those whose values the rule uses. The rule cannot tell apart
    /// two symbols for which this is equal.
    pub fn meaning(&self, symbol: &str) -> Vec<(ClassId, Option<Value>)> {
        let classes = self.classes_of(symbol).into_iter();
        classes.map(|(class, value)| (class, self.classes[class].is_valued.then_some(value))).collect()
    }

    /// Returns the class's listed symbols, and the first `most` whole numbers of its range.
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
        // The text is parsed as YAML only if it is bracketed or quoted, so that `wall=#` needs no quotes.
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

    /// Returns whether every symbol of the classes that the rule adds is a single ASCII character.
    pub fn are_all_ascii(&self) -> bool {
        let is_ascii = |Symbols { listed, numbers, decimals, .. }: &Symbols| {
            decimals.is_none()
                && listed.keys().all(|symbol| symbol.len() == 1)
                && numbers.is_none_or(|(low, high)| low >= 0 && high <= 9)
        };
        self.classes[VISITED..].iter().all(|class| is_ascii(&class.symbols))
    }

    /// Returns sample symbols that cover the combinations of classes and values that the rule can distinguish, the
    /// likeliest first. Listed symbols of one byte are left out. A range of numbers whose values are read contributes
    /// only its first `most`, besides those at its ends.
    pub fn sample_symbols(&self, most: usize) -> Vec<String> {
        let declared = self.classes.iter().map(|class| &class.symbols).enumerate();
        let mut listed = Vec::new();
        let mut numbers = Vec::new();
        for (id, symbols) in declared.chain(self.overrides.iter().map(|(id, symbols)| (*id, symbols))) {
            listed.extend(symbols.listed.keys().filter(|symbol| symbol.len() > 1).cloned());
            if let Some((low, high)) = symbols.whole_numbers() {
                // The ends and their neighbours show where ranges overlap. The number 10, the first with two digits,
                // represents a range whose values are not read.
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

    /// Returns the symbols that the rule gives the class, followed by those that `--tile` gives it.
    fn all_symbols(&self, class: ClassId) -> impl Iterator<Item = &Symbols> {
        let assigned = self.overrides.iter().filter(move |(id, _)| *id == class).map(|(_, symbols)| symbols);
        [&self.classes[class].symbols].into_iter().chain(assigned)
    }

    /// Returns the least and the greatest value among the symbols of a class of whole numbers.
    pub fn value_range(&self, class: ClassId) -> Option<(i64, i64)> {
        let listed = self.all_symbols(class).flat_map(|symbols| symbols.listed.values().map(Value::whole));
        let ends = self.all_symbols(class).filter_map(|symbols| symbols.numbers).flat_map(|(low, high)| [low, high]);
        let values: Vec<_> = listed.chain(ends).collect();
        values.iter().copied().min().zip(values.iter().copied().max())
    }

    /// Returns the class's listed symbols with their values, sorted by symbol.
    pub fn listed_values(&self, class: ClassId) -> Vec<(&str, &Value)> {
        let listed = self.all_symbols(class).flat_map(|symbols| &symbols.listed);
        let mut listed: Vec<_> = listed.map(|(symbol, value)| (symbol.as_str(), value)).collect();
        listed.sort_by_key(|(symbol, _)| *symbol);
        listed
    }

    /// Returns whether the symbol is in some class, either as written or in its canonical spelling as a number.
    pub fn knows(&self, symbol: &str) -> bool {
        !self.memberships(symbol).is_empty() || usual_spelling(symbol).is_some_and(|usual| self.knows(&usual))
    }

    /// Returns whether the class lists the symbol.
    pub fn is_in(&self, symbol: &str, class: ClassId) -> bool {
        self.memberships(symbol).iter().any(|(id, _)| *id == class)
    }

    /// Returns whether this class lists the symbol, and no other does.
    pub fn is_only_in(&self, symbol: &str, class: ClassId) -> bool {
        matches!(self.memberships(symbol)[..], [(id, _)] if id == class)
    }

    /// Returns whether the symbol is in the class only by default, and not because the rule or `--tile` put it there.
    pub fn is_by_default(&self, class: ClassId, symbol: &str) -> bool {
        let class = &self.classes[class];
        class.is_standard
            && class.symbols.value(symbol).is_some()
            && self.overrides.iter().all(|(_, symbols)| symbols.value(symbol).is_none())
    }

    /// Returns whether `--tile` put the symbol in the class.
    pub fn is_assigned(&self, class: ClassId, symbol: &str) -> bool {
        self.overrides.iter().any(|(id, symbols)| *id == class && symbols.value(symbol).is_some())
    }

    /// Returns the classes of a cell that shows the symbol: those that list it, or else the class of `--unknown`.
    /// Cutting a text into cells uses `memberships` instead, which ignores `--unknown`.
    pub fn classes_of(&self, symbol: &str) -> Vec<(ClassId, Value)> {
        match &self.unknown {
            Some(unknown) if !self.knows(symbol) && !symbol.contains(char::is_control) => vec![unknown.clone()],
            _ => self.memberships(symbol),
        }
    }

    /// Returns the classes that list the symbol, each with the symbol's value in it.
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
        self.is_in(symbol, FLOOR)
    }
}
