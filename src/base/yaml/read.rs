//! Reads a rule's YAML. This is the only file that names `serde_yaml`.
//!
//! `serde_yaml` has no spans, and converts whatever looks like a number. However, it lends out slices of the source,
//! whose addresses give positions, and it yields a scalar's own text when asked for a string. So a first pass learns
//! the shape, and a second, run only if needed, asks for the text of each converted scalar.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, VariantAccess, Visitor};

use super::node::{
    BYTES_PER_NODE, MAX_DEPTH, Node, SyntaxError, Yaml, max_tree_bytes, not_yaml, too_deep, too_many_aliases,
};

/// Parses every document of `source`.
pub(crate) fn documents(source: &str) -> Result<Vec<Node>, SyntaxError> {
    refuse_deep_brackets(source)?;
    let reading = ReadState { source, budget: max_tree_bytes(source).into(), ..ReadState::default() };
    let mut nodes = Vec::new();
    for document in serde_yaml::Deserializer::from_str(source) {
        let node = FirstPass { reading: &reading, depth: 0 }.deserialize(document);
        nodes.push(node.map_err(|error| reading.explain(&error))?);
    }
    if reading.converted.get() {
        for (node, document) in nodes.iter_mut().zip(serde_yaml::Deserializer::from_str(source)) {
            SecondPass { reading: &reading, node }.deserialize(document).map_err(|error| reading.explain(&error))?;
        }
    }
    for node in &mut nodes {
        node.visit_all(&mut Node::merge_keys);
    }
    Ok(nodes)
}

/// Refuses very deep brackets before parsing. The parser's time is quadratic in their depth, and it reads all its input
/// before a visitor can stop it.
fn refuse_deep_brackets(source: &str) -> Result<(), SyntaxError> {
    let mut depth = 0usize;
    let mut quote = None;
    let mut previous = b'\n';
    for (at, byte) in source.bytes().enumerate() {
        let starts_value = matches!(previous, b'[' | b'{' | b',' | b':' | b'-' | b'?' | b'\n');
        match (quote, byte) {
            (Some(open), _) if byte == b'\n' || byte == open && previous != b'\\' => quote = None,
            (Some(_), _) => {}
            (None, b' ' | b'\t') => continue,
            (None, b'"' | b'\'') if starts_value => quote = Some(byte),
            (None, b'[' | b'{') if starts_value => depth += 1,
            (None, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        // Grids may hold brackets, so this rough count gets slack; `FirstPass` enforces the exact limit.
        if depth > 16 * MAX_DEPTH {
            return Err(SyntaxError { message: too_deep(), at });
        }
    }
    Ok(())
}

/// Returns the position of a `#` that stands where an empty value's text should be.
pub(crate) fn comment_after(source: &str, empty: &Node) -> Option<usize> {
    let rest = source.get(empty.at..)?.trim_start_matches([' ', '\t']);
    rest.starts_with('#').then(|| source.len() - rest.len())
}

#[derive(Default)]
struct ReadState<'a> {
    source: &'a str,
    /// The bytes that the tree may still take.
    budget: Cell<usize>,
    /// Where the last scalar with a known position ended.
    cursor: Cell<usize>,
    /// Whether the first pass met a converted scalar, so that a second pass is needed.
    converted: Cell<bool>,
}

impl ReadState<'_> {
    fn scalar(&self, text: &str) -> Node {
        let at = (text.as_ptr() as usize).wrapping_sub(self.source.as_ptr() as usize);
        let Some(before) = self.source.get(..at) else {
            return Node { value: Yaml::Scalar { text: text.to_owned(), plain: false }, at: self.cursor.get() };
        };
        self.cursor.set(at + text.len());
        let plain = !before.ends_with(['"', '\'']);
        let absent = plain && matches!(text, "" | "null" | "Null" | "NULL");
        Node { value: if absent { Yaml::Null } else { Yaml::Scalar { text: text.to_owned(), plain } }, at }
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes).ok_or_else(|| E::custom(too_many_aliases()))?;
        self.budget.set(left);
        Ok(())
    }

    /// Converts a parser error. `serde_yaml` does not expose its kinds of error, so they are told apart by their text.
    fn explain(&self, error: &serde_yaml::Error) -> SyntaxError {
        let said = error.to_string();
        let at = error.location().map_or(self.cursor.get(), |location| location.index());
        let message = if said.contains(&too_many_aliases()) || said.contains("repetition limit") {
            too_many_aliases()
        } else if said.contains(&too_deep()) || said.contains("recursion limit") {
            too_deep()
        } else {
            // The diagnostic points at the position, so the message leaves it out.
            not_yaml(said.split(" at line ").next().unwrap_or_default())
        };
        SyntaxError { message, at: self.source.floor_char_boundary(at) }
    }
}

/// The first pass. It leaves a converted scalar as a `Null` at [`UNKNOWN`].
#[derive(Clone, Copy)]
struct FirstPass<'a> {
    reading: &'a ReadState<'a>,
    depth: usize,
}

const UNKNOWN: usize = usize::MAX;

impl FirstPass<'_> {
    fn converted<E>(self) -> Result<Node, E> {
        self.reading.converted.set(true);
        Ok(Node { value: Yaml::Null, at: UNKNOWN })
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= MAX_DEPTH { Err(E::custom(too_deep())) } else { Ok(Self { depth: self.depth + 1, ..self }) }
    }
}

impl<'de> DeserializeSeed<'de> for FirstPass<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Node, D::Error> {
        self.reading.spend(BYTES_PER_NODE)?;
        input.deserialize_any(self)
    }
}

macro_rules! visit_converted {
    ($($visit:ident($type:ty)),*) => {$(
        fn $visit<E>(self, _: $type) -> Result<Node, E> {
            self.converted()
        }
    )*};
}

impl<'de> Visitor<'de> for FirstPass<'_> {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    visit_converted!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_unit<E>(self) -> Result<Node, E> {
        self.converted()
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node { value: Yaml::Null, at: 0 })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.reading.spend(text.len())?;
        Ok(self.reading.scalar(text))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (inner, at, mut items) = (self.deeper()?, self.reading.cursor.get(), Vec::new());
        while let Some(item) = list.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node { at: first_position(items.first(), at), value: Yaml::List(items) })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (inner, at, mut entries) = (self.deeper()?, self.reading.cursor.get(), Vec::new());
        while let Some(entry) = map.next_entry_seed(inner, inner)? {
            entries.push(entry);
        }
        Ok(Node { at: first_position(entries.first().map(|(key, _)| key), at), value: Yaml::Map(entries) })
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        let (tag, content) = tagged.variant::<String>()?;
        content.newtype_variant::<IgnoredAny>()?;
        Ok(Node { value: Yaml::Tagged(tag), at: self.reading.cursor.get() })
    }
}

fn first_position(first: Option<&Node>, otherwise: usize) -> usize {
    first.map(|node| node.at).filter(|&at| at != UNKNOWN).unwrap_or(otherwise)
}

/// The second pass. It walks the tree of the first, and fills in the text of each converted scalar.
struct SecondPass<'a> {
    reading: &'a ReadState<'a>,
    node: &'a mut Node,
}

impl<'de> DeserializeSeed<'de> for SecondPass<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.node.value {
            Yaml::Null if self.node.at == UNKNOWN => input.deserialize_str(self),
            Yaml::List(_) | Yaml::Map(_) => input.deserialize_any(self),
            _ => input.deserialize_ignored_any(IgnoredAny).map(|_| self.reading.cursor.set(self.node.at)),
        }
    }
}

impl<'de> Visitor<'de> for SecondPass<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the same value as before")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.reading.spend(text.len())?;
        *self.node = self.reading.scalar(text);
        Ok(())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Yaml::List(items) = &mut self.node.value {
            for node in items {
                list.next_element_seed(SecondPass { reading: self.reading, node })?;
            }
        }
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let Yaml::Map(entries) = &mut self.node.value {
            let reading = self.reading;
            for (key, value) in entries {
                map.next_entry_seed(SecondPass { reading, node: key }, SecondPass { reading, node: value })?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_their_text_and_position() {
        let source = "[0011, 1100, 1.50, 0x10, 1e3, +5, true, ~, .inf, '7']";
        let documents = documents(source).unwrap();
        let items = documents[0].one_or_many();
        let texts: Vec<_> = items.iter().filter_map(Node::text).collect();
        assert_eq!(texts, ["0011", "1100", "1.50", "0x10", "1e3", "+5", "true", "~", ".inf", "7"]);
        assert!(items.iter().all(|item| source[item.at..].starts_with(item.text().unwrap())));
    }

    #[test]
    fn bombs_are_refused_by_name() {
        assert!(documents(&"[".repeat(500_000)).unwrap_err().message.contains("64 deep"));
        assert!(documents(&format!("{}a", "- ".repeat(100))).unwrap_err().message.contains("64 deep"));
        let flat = format!("a: &a [{}]\nb: [{}]", "1,".repeat(10_000), "*a,".repeat(10_000));
        assert!(documents(&flat).unwrap_err().message.contains("aliases"));
    }
}
