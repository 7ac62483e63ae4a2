//! The tree.

/// How deep YAML, and the expressions and steps of a rule, may nest.
pub(crate) const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Yaml,
    /// The byte where its text starts, or for folded or escaped text, a byte shortly before.
    pub at: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Yaml {
    /// Nothing written, or `null`.
    Null,
    /// Never converted, so `0011` and `1.50` stay as typed.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    /// In the order written, repeated keys included, with `<<` merged.
    Map(Vec<(Node, Node)>),
    /// A value that starts with `!`, which YAML takes for a type's name.
    Tagged(String),
}

impl Node {
    /// Text that did not come from a file, read as an unquoted scalar would be.
    pub fn plain(text: &str) -> Self {
        Self { value: Yaml::Scalar { text: text.to_owned(), plain: true }, at: 0 }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Yaml::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Its items if it is a list, otherwise itself.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.value {
            Yaml::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// What it is, for "expected X, found Y".
    pub fn describe(&self) -> String {
        match &self.value {
            Yaml::Null => "nothing".to_owned(),
            Yaml::Scalar { text, .. } => crate::text::quoted(text),
            Yaml::List(_) => "a list".to_owned(),
            Yaml::Map(_) => "a map".to_owned(),
            Yaml::Tagged(tag) => crate::text::quoted(&format!("!{tag}")),
        }
    }
}
