//! The raw record that every format yields: named fields of text, and the cells where the format has told them apart.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::budget::Abort;
use crate::base::datum::Datum;
use crate::base::room_error::Kind;
use crate::base::text::grouped;
use crate::language::room::{Drawing, field_key};

pub(super) const MAX_FIELDS: usize = 1 << 17;

pub(super) fn too_many_fields() -> String {
    format!("past the limit of {} fields in a room", grouped(MAX_FIELDS as u64))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Field<'a> {
    pub text: Cow<'a, str>,
    /// Whether the text is JSON: a list, a map, or a number or condition that was not written as text.
    pub is_json: bool,
}

impl<'a> Field<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_json: false }
    }

    /// As it was given.
    #[inline]
    pub fn datum(&self) -> Datum<'_> {
        match &*self.text {
            json if self.is_json => Datum::Json(json),
            "" => Datum::Empty,
            text => Datum::Text(text.into()),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    pub names: Cow<'a, [String]>,
    /// May be fewer than the names.
    pub fields: Vec<Field<'a>>,
    /// Why the record is no room. Its fields are those that could still be read, so that its row keeps its id.
    #[serde(skip)]
    pub fault: Option<Abort>,
    /// The cells, from a format that knows what each is. The text of `grid` is then empty unless it is to be kept.
    #[serde(skip)]
    pub drawing: Option<Cow<'a, Drawing>>,
    /// Lines from the start of the record's text to the room or its fault.
    pub lines_down: u64,
    /// Set by a format that has its own number for the first row and column.
    pub origin: Option<i64>,
    pub map_is: MapIs,
    /// In judge text, the room's number, from 1.
    pub case: u64,
    /// About a reading that is documented, but may not be meant.
    #[serde(skip)]
    pub warning: Option<&'static str>,
    /// What to say in place of the cause if the room is an error, where the file seems to be of another format.
    #[serde(skip)]
    pub likely_cause: Option<&'static str>,
}

/// What a record's `map` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum MapIs {
    /// A file inside the folder of maps.
    #[default]
    Inside,
    /// The same, but perhaps by a path on someone else's disk, of which only the last part counts.
    Beside,
    /// A file that the user named, wherever it is.
    Chosen,
}

impl<'a> Record<'a> {
    pub fn faulty(fault: impl Into<String>) -> Self {
        Self::aborted(Kind::Record.error(fault).into())
    }

    pub fn aborted(abort: Abort) -> Self {
        Self { fault: Some(abort), ..Self::default() }
    }

    pub fn refuse(&mut self, fault: impl Into<String>) {
        self.fault = Some(Kind::Record.error(fault).into());
    }

    /// With a `grid` of these cells, or the reason that it has none.
    pub fn with_cells(mut self, cells: Result<Drawing, Abort>) -> Self {
        match cells {
            Ok(drawing) => self.drawing = Some(Cow::Owned(drawing)),
            Err(abort) => self.fault = Some(abort),
        }
        self.with("grid", "")
    }

    pub fn push(&mut self, name: impl Into<String>, field: Field<'a>) {
        self.names.to_mut().push(name.into());
        self.fields.push(field);
    }

    pub fn with(mut self, name: &str, text: impl Into<Cow<'a, str>>) -> Self {
        self.push(name, Field::new(text));
        self
    }

    /// The name that a room is listed under is its `id`, unless it has one.
    pub fn named(mut self, name: Option<String>) -> Self {
        if let Some(name) = name.filter(|_| self.names.iter().all(|known| field_key(known) != "id")) {
            self.names.to_mut().insert(0, "id".to_owned());
            self.fields.insert(0, Field::new(name));
        }
        self
    }

    /// Of its text and its cells.
    pub fn bytes(&self) -> usize {
        let cells = self.drawing.as_ref().map_or(0, |drawing| drawing.size().area());
        cells + self.fields.iter().map(|field| field.text.len()).sum::<usize>()
    }

    /// A copy that shares this record's text.
    pub fn borrowed(&self) -> Record<'_> {
        let fields =
            self.fields.iter().map(|field| Field { text: Cow::Borrowed(&*field.text), is_json: field.is_json });
        let (fault, drawing) = (self.fault.clone(), self.drawing.as_deref().map(Cow::Borrowed));
        Record { names: Cow::Borrowed(&self.names), fields: fields.collect(), fault, drawing, ..*self }
    }

    pub fn to_static(&self) -> Record<'static> {
        let fields =
            self.fields.iter().map(|field| Field { text: Cow::Owned(field.text.to_string()), is_json: field.is_json });
        let (fault, drawing) = (self.fault.clone(), self.drawing.as_deref().cloned().map(Cow::Owned));
        Record { names: Cow::Owned(self.names.to_vec()), fields: fields.collect(), fault, drawing, ..*self }
    }
}
