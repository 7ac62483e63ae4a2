//! Reads one part of a dataset's YAML, such as a room.
//!
//! An alias may refer to an anchor of an earlier part, so the parser takes and returns anchors by name.

use std::ops::Range;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{
    BYTES_PER_NODE, MAX_DEPTH, Node, SyntaxError, Yaml, max_tree_bytes, not_yaml, too_deep, too_many_aliases,
};
use crate::base::budget::Budget;
use crate::base::outcome::Limit;
use crate::base::text::quoted;

const MAX_VALUES: usize = 1 << 21;

/// A list of anchors with their names. If two share a name, the later one wins.
pub(crate) type Anchors = Vec<(String, Arc<Anchored>)>;

/// A value that has an anchor.
#[derive(Debug)]
pub(crate) struct Anchored {
    node: Node,
    /// Its size in memory, with its aliases expanded.
    pub bytes: usize,
    /// The depth of nesting within the value, which is 0 for a scalar.
    height: usize,
    /// The part of `bytes` that the length of its source text could explain without any aliases.
    written_bytes: usize,
}

impl Anchored {
    /// Creates a placeholder for an anchored value that is not kept. Only an ignored key may refer to it.
    pub fn placeholder(name: &str) -> Self {
        let node = Node { value: Yaml::Tagged(format!("&{name}")), at: 0 };
        Self { node, bytes: BYTES_PER_NODE, height: 0, written_bytes: 0 }
    }
}

#[derive(Default)]
pub(crate) struct ParsedPart {
    pub documents: Vec<Node>,
    /// The span of each comment, from its `#` to the end of its line.
    pub comments: Vec<Range<usize>>,
    pub anchors: Anchors,
}

/// The reason that a text could not be parsed.
pub(crate) enum ParseFailure {
    Syntax(SyntaxError),
    Limit(Limit),
}

pub(super) fn options() -> Options {
    // The first three options match the behaviour of libyaml, and therefore of PyYAML.
    granit_parser::options! {
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        emit_unresolved_aliases: true,
        emit_anchor_events: true,
        max_buffered_comment_events: usize::MAX,
    }
}

pub(super) fn message(error: &ScanError) -> String {
    if let ErrorKind::RecursionLimitExceeded = error.kind() { too_deep() } else { not_yaml(&error.info()) }
}

/// Parses `source`. Aliases that it does not define are looked up in `earlier`.
pub(crate) fn parse(source: &str, earlier: &Anchors, budget: &Budget) -> Result<ParsedPart, ParseFailure> {
    let mut builder = TreeBuilder { source, earlier, allowed_bytes: max_tree_bytes(source), ..TreeBuilder::default() };
    let syntax = |message, at| ParseFailure::Syntax(SyntaxError { message, at: source.floor_char_boundary(at) });
    for event in Parser::new_from_str_with_options(source, options()) {
        let (event, span) =
            event.map_err(|error| syntax(message(&error), error.marker().byte_offset().unwrap_or(0)))?;
        let span = span.byte_range().unwrap_or_default();
        builder.take(event, span.clone()).map_err(|message| syntax(message, span.start))?;
        budget.hold(builder.bytes).and_then(|()| budget.tick(1)).map_err(ParseFailure::Limit)?;
    }
    Ok(builder.finish())
}

/// A list or map that has not been closed yet.
struct OpenCollection {
    node: Node,
    /// The key of a map's entry whose value is still to come.
    key: Option<Node>,
    anchor: usize,
    tag: Option<String>,
    bytes_before: usize,
    height: usize,
}

#[derive(Default)]
struct TreeBuilder<'a> {
    source: &'a str,
    earlier: &'a [(String, Arc<Anchored>)],
    part: ParsedPart,
    open: Vec<OpenCollection>,
    /// The anchored values, by the parser's anchor id. The parser reports an anchor's name just after its value begins,
    /// so the two are joined only at the end.
    anchored: FxHashMap<usize, Arc<Anchored>>,
    names: Vec<(String, usize)>,
    /// The indices of the anchors in `earlier` that have been used.
    earlier_used: FxHashSet<usize>,
    values: usize,
    /// The size of the tree so far.
    tree_bytes: usize,
    /// The size of the tree plus the copies kept for anchors.
    bytes: usize,
    allowed_bytes: usize,
}

/// Returns the name of a local tag such as `!name`. Standard tags, such as `!!str`, are ignored.
fn local_tag(tag: Option<&Tag>) -> Option<String> {
    tag.filter(|tag| matches!(tag.parts(), ("!", _) | ("", "!"))).map(|tag| tag.suffix().to_owned())
}

impl TreeBuilder<'_> {
    fn take(&mut self, event: Event, span: Range<usize>) -> Result<(), String> {
        let at = span.start;
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let is_null = plain && (span.is_empty() || matches!(&*value, "" | "null" | "Null" | "NULL"))
                    || matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let bytes = BYTES_PER_NODE + value.len();
                let value = match local_tag(tag.as_deref()) {
                    Some(tag) => Yaml::Tagged(tag),
                    None if is_null => Yaml::Null,
                    None => Yaml::Scalar { text: value.into_owned(), plain },
                };
                self.grow(bytes)?;
                self.add(Node { value, at }, anchor_id, bytes, 0)
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                self.begin(Node { value: Yaml::List(Vec::new()), at }, anchor_id, tag.as_deref())
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                self.begin(Node { value: Yaml::Map(Vec::new()), at }, anchor_id, tag.as_deref())
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchored.get(&anchor_id).ok_or("an alias stands inside its own anchor")?.clone();
                self.repeat(&anchored, at)
            }
            Event::UnresolvedAlias { name, .. } => self.repeat_earlier(&name, at),
            Event::Anchor { anchor_id, name, .. } => {
                self.names.push((name.into_owned(), anchor_id));
                Ok(())
            }
            Event::Comment { .. } => {
                self.part.comments.push(span);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Counts a value that is about to be made.
    fn grow(&mut self, bytes: usize) -> Result<(), String> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(format!(
                "past the limit of {MAX_VALUES} values in one part of YAML; write each row as one text, and list many rooms under `rooms`"
            ));
        }
        self.tree_bytes += bytes;
        self.spend(bytes)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        if self.bytes > self.allowed_bytes { Err(too_many_aliases()) } else { Ok(()) }
    }

    fn begin(&mut self, node: Node, anchor: usize, tag: Option<&Tag>) -> Result<(), String> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.open.push(OpenCollection {
            node,
            key: None,
            anchor,
            tag: local_tag(tag),
            bytes_before: self.tree_bytes,
            height: 1,
        });
        self.grow(BYTES_PER_NODE)
    }

    fn end(&mut self) -> Result<(), String> {
        let Some(OpenCollection { mut node, anchor, tag, bytes_before, height, .. }) = self.open.pop() else {
            return Ok(());
        };
        node.merge_keys();
        if let Some(tag) = tag {
            node.value = Yaml::Tagged(tag);
        }
        self.add(node, anchor, self.tree_bytes - bytes_before, height)
    }

    fn repeat_earlier(&mut self, name: &str, at: usize) -> Result<(), String> {
        let Some(found) = self.earlier.iter().rposition(|(known, _)| known == name) else {
            return Err(format!(
                "the alias {} has no anchor above it, or none among those that are kept; quote a row that starts with `*`",
                quoted(&format!("*{name}"))
            ));
        };
        let anchored = &self.earlier[found].1;
        // The first copy of a value that the file spells out is not an expansion, so it raises the allowance.
        if self.earlier_used.insert(found) {
            self.allowed_bytes += anchored.written_bytes;
        }
        self.repeat(anchored, at)
    }

    fn repeat(&mut self, anchored: &Anchored, at: usize) -> Result<(), String> {
        if self.open.len() + anchored.height > MAX_DEPTH {
            return Err(too_deep());
        }
        self.grow(anchored.bytes)?;
        let mut node = anchored.node.clone();
        // Every node of the copy takes the position of the alias.
        node.visit_all(&mut |inner| inner.at = at);
        self.add(node, 0, anchored.bytes, anchored.height)
    }

    /// Adds a finished value to its parent. `anchor` is 0 if the value has none.
    fn add(&mut self, node: Node, anchor: usize, bytes: usize, height: usize) -> Result<(), String> {
        if anchor != 0 {
            self.spend(bytes)?;
            let written_bytes = bytes.min(BYTES_PER_NODE * self.source.len());
            self.anchored.insert(anchor, Arc::new(Anchored { node: node.clone(), bytes, height, written_bytes }));
        }
        let Some(parent) = self.open.last_mut() else {
            self.part.documents.push(node);
            return Ok(());
        };
        parent.height = parent.height.max(height + 1);
        match (&mut parent.node.value, parent.key.take()) {
            (Yaml::List(items), _) => items.push(node),
            (Yaml::Map(entries), Some(key)) => entries.push((key, node)),
            _ => parent.key = Some(node),
        }
        Ok(())
    }

    fn finish(mut self) -> ParsedPart {
        let named = self.names.into_iter().filter_map(|(name, id)| Some((name, self.anchored.remove(&id)?)));
        ParsedPart { anchors: named.collect(), ..self.part }
    }
}
