//! The symbols of one tile class and their values, and how they are read from a string, a range, a list or a map.

use rustc_hash::FxHashMap;

use super::diagnostic::RuleDiagnostic;
use super::reader::{Checked, Entry, Reader};
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::base::yaml::{Node, Yaml};

/// The symbols of one class, each with its value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(super) listed: FxHashMap<String, Value>,
    pub(super) numbers: Option<(i64, i64)>,
    /// A range that was written with a decimal point, and so takes every number between its ends.
    pub(super) decimals: Option<(Decimal, Decimal)>,
    pub(super) from_letter_range: bool,
    /// The symbol that the rule wrote first.
    first: Option<String>,
}

impl Symbols {
    /// Builds a set in which each symbol's value is its position, counted from 0.
    pub(super) fn positional<S: Into<String>>(symbols: impl Iterator<Item = S>) -> Self {
        let mut all = Self::default();
        for (position, symbol) in symbols.map(S::into).enumerate() {
            all.first.get_or_insert_with(|| symbol.clone());
            all.listed.entry(symbol).or_insert(Value::Whole(position as i64));
        }
        all
    }

    /// Returns the symbol that was written first, or the low end of a range. If one of the rule's classes has taken
    /// that symbol from a standard class, it returns the least symbol that remains.
    pub fn first(&self) -> Option<String> {
        let written = self.first.as_ref().filter(|first| self.listed.contains_key(*first));
        written
            .or(self.listed.keys().min())
            .cloned()
            .or(self.numbers.map(|(low, _)| low.to_string()))
            .or(self.decimals.map(|(low, _)| low.to_string()))
    }

    pub(super) fn value(&self, symbol: &str) -> Option<Value> {
        let in_range = || {
            let ((low, high), number) = self.numbers.zip(canonical_number(symbol))?;
            (low..=high).contains(&number).then_some(Value::Whole(number))
        };
        // A spelling such as `2.0` is not matched here. It is looked up again as `2`, which other classes may list too.
        let among_decimals = || {
            let (low, high) = self.decimals?;
            let number = Decimal::parse_rounded(symbol).filter(|_| usual_spelling(symbol).is_none())?;
            (low..=high).contains(&number).then_some(Value::Decimal(number))
        };
        self.listed.get(symbol).cloned().or_else(in_range).or_else(among_decimals)
    }

    pub(super) fn value_type(&self) -> Type {
        let unlisted = if self.decimals.is_some() { Type::Decimal } else { Type::Whole };
        self.listed.values().next().map_or(unlisted, Value::of_type)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.numbers.is_none() && self.decimals.is_none()
    }

    /// Returns the least and greatest whole numbers in the range, if there is a range.
    pub(super) fn whole_numbers(&self) -> Option<(i64, i64)> {
        let rounded_down = |number: i128| number.div_euclid(Decimal::SCALE) as i64;
        self.numbers.or(self.decimals.map(|(low, high)| (-rounded_down(-low.0), rounded_down(high.0))))
    }

    pub(super) fn read<'a>(reader: &mut Reader<'a>, node: &'a Node) -> Checked<Self> {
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
        let in_order = |is_in_order: bool, symbols| {
            if is_in_order { Ok(symbols) } else { Err(format!("the range {} runs backwards", quoted(text))) }
        };
        if let Some((low, high)) = text.split_once("..").map(|(low, high)| (low.trim(), high.trim())) {
            if let (Ok(low), Ok(high)) = (low.parse(), high.parse()) {
                return in_order(low <= high, Self { numbers: Some((low, high)), ..Self::default() });
            }
            if let Some((low, high)) = Decimal::parse(low).zip(Decimal::parse(high))
                && text.matches('.').count() > 2
            {
                return in_order(low <= high, Self { decimals: Some((low, high)), ..Self::default() });
            }
            if let (Ok(low), Ok(high)) = (low.parse::<char>(), high.parse::<char>())
                && low.is_alphabetic()
                && high.is_alphabetic()
            {
                if low.is_lowercase() != high.is_lowercase() {
                    return Err(format!("the range {} mixes small and capital letters", quoted(text)));
                }
                return in_order(low <= high, Self { from_letter_range: true, ..Self::positional(low..=high) });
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
                reader.warnings.push(RuleDiagnostic::new(span, message).help(help));
            }
            for symbol in name.chars().map(String::from) {
                symbols.first.get_or_insert_with(|| symbol.clone());
                if symbols.listed.insert(symbol.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                    return Err(reader.error_with_help(span, format!("{} is given two values", quoted(&symbol)), help));
                }
            }
        }
        Ok(symbols)
    }
}

/// Parses a whole number, but only in the form in which it would be printed, so not `01` or `+1`.
fn canonical_number(text: &str) -> Option<i64> {
    text.parse().ok().filter(|&number| itoa::Buffer::new().format::<i64>(number) == text)
}

/// Returns the canonical spelling of a whole number, if the text spells it differently. For example, `1.0`, `01`,
/// NumPy's `1.` and the `true` of a mask all give `1`.
pub(crate) fn usual_spelling(text: &str) -> Option<String> {
    let number = match text {
        "true" | "True" | "TRUE" => 1,
        "false" | "False" | "FALSE" => 0,
        _ => Decimal::parse(text)?.to_whole()?,
    };
    Some(number.to_string()).filter(|usual| usual != text)
}
