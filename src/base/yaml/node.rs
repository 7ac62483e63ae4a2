//! The YAML tree, and the error messages that both parsers share.

/// How deep YAML, and the expressions and steps of a rule, may nest.
pub(crate) const MAX_DEPTH: usize = 64;
pub(super) const BYTES_PER_NODE: usize = 64;

/// Returns the memory that the tree of `source` may take. Without a limit, aliases could multiply its size.
pub(super) fn max_tree_bytes(source: &str) -> usize {
    (16 << 20) + BYTES_PER_NODE * source.len()
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Yaml,
    /// The byte where its text starts, or for folded or escaped text, a byte shortly before.
    pub at: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Yaml {
    /// An empty value, or `null`.
    Null,
    /// A scalar's text, which is never converted, so `0011` and `1.50` stay as typed.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    /// A map's entries in the order written, with repeated keys kept and `<<` merged.
    Map(Vec<(Node, Node)>),
    /// A value that starts with `!`, which YAML takes for a type's name.
    Tagged(String),
}

/// An error for text that is not YAML or exceeds a limit.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub message: String,
    pub at: usize,
}

pub(super) fn not_yaml(cause: &str) -> String {
    format!("not valid YAML: {cause}; check the indentation, and quote text that holds # : , [ ] * & or !")
}

pub(super) fn too_deep() -> String {
    format!("nesting is past the limit of {MAX_DEPTH} deep")
}

pub(super) fn too_many_aliases() -> String {
    "YAML aliases expand past the limit: far beyond the size of the file".to_owned()
}

impl Node {
    /// Calls `visit` on this node and every node inside it, children first.
    pub(super) fn visit_all(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match &mut self.value {
            Yaml::List(items) => {
                for item in items {
                    item.visit_all(visit);
                }
            }
            Yaml::Map(entries) => {
                for (key, value) in entries {
                    key.visit_all(visit);
                    value.visit_all(visit);
                }
            }
            _ => {}
        }
        visit(self);
    }

    /// Applies YAML's merge keys. Each `<<` of a map is replaced by those of its entries that the map does not already
    /// have.
    pub(super) fn merge_keys(&mut self) {
        let Yaml::Map(entries) = &mut self.value else { return };
        let holds_maps = |value: &Self| value.one_or_many().iter().all(|item| matches!(item.value, Yaml::Map(_)));
        let merges: Vec<_> =
            entries.extract_if(.., |(key, value)| key.text() == Some("<<") && holds_maps(value)).collect();
        if merges.is_empty() {
            return;
        }
        let name = |key: &Self| key.text().map(str::to_owned);
        let mut present: std::collections::HashSet<_> = entries.iter().map(|(key, _)| name(key)).collect();
        for merged in merges.iter().flat_map(|(_, value)| value.one_or_many()) {
            if let Yaml::Map(more) = &merged.value {
                entries.extend(more.iter().filter(|(key, _)| present.insert(name(key))).cloned());
            }
        }
    }

    /// Creates an unquoted scalar from text that did not come from a file.
    pub fn plain(text: &str) -> Self {
        Self { value: Yaml::Scalar { text: text.to_owned(), plain: true }, at: 0 }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Yaml::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Returns the items of a list, or any other node as a list of one.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.value {
            Yaml::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Describes the node for a message of the form "expected X, found Y".
    pub fn describe(&self) -> String {
        match &self.value {
            Yaml::Null => "nothing".to_owned(),
            Yaml::Scalar { text, .. } => crate::base::text::quoted(text),
            Yaml::List(_) => "a list".to_owned(),
            Yaml::Map(_) => "a map".to_owned(),
            Yaml::Tagged(tag) => crate::base::text::quoted(&format!("!{tag}")),
        }
    }
}
