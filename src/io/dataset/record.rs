//! The raw record that every format yields: named text fields, plus the cells if the format has already parsed them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::budget::Abort;
use crate::base::datum::Datum;
use crate::base::room_error::RoomErrorKind;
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

    /// Returns the field's value in the form in which the dataset gave it.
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
    /// The values, in the order of `names`. There may be fewer values than names.
    pub fields: Vec<Field<'a>>,
    /// The reason, if any, that the record is not a valid room. The fields that could be read are kept, so that its
    /// result row still has an id.
    #[serde(skip)]
    pub fault: Option<Abort>,
    /// The cells, if the format has parsed them. The text of `grid` is then empty, unless it is copied to the results.
    #[serde(skip)]
    pub drawing: Option<Cow<'a, Drawing>>,
    /// The number of lines from the start of the record's text to the room or its fault.
    pub lines_down: u64,
    /// The number of the first row and column, if the format fixes it.
    pub origin: Option<i64>,
    pub map_is: MapLookup,
    /// The room's number in a file of judge text, from 1.
    pub case: u64,
    /// A warning that the record was read in a way that is documented but may not be intended.
    #[serde(skip)]
    pub warning: Option<&'static str>,
    /// A message that replaces the cause of any error in this room. It is set when the file seems to have another
    /// format.
    #[serde(skip)]
    pub likely_cause: Option<&'static str>,
}

/// What a record's `map` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum MapLookup {
    /// A file inside the folder of maps.
    #[default]
    Inside,
    /// A file inside the folder of maps, perhaps named by a path on someone else's disk. The path's last component is
    /// tried first.
    Beside,
    /// A file that the user named, wherever it is.
    Chosen,
}

impl<'a> Record<'a> {
    pub fn faulty(fault: impl Into<String>) -> Self {
        Self::aborted(RoomErrorKind::Record.error(fault).into())
    }

    pub fn aborted(abort: Abort) -> Self {
        Self { fault: Some(abort), ..Self::default() }
    }

    pub fn refuse(&mut self, fault: impl Into<String>) {
        self.fault = Some(RoomErrorKind::Record.error(fault).into());
    }

    /// Adds a `grid` with these cells, or records the error as the record's fault.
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

    /// Sets the `id` to the name that the room is listed under, unless it already has an id.
    pub fn named(mut self, name: Option<String>) -> Self {
        if let Some(name) = name.filter(|_| self.names.iter().all(|known| field_key(known) != "id")) {
            self.names.to_mut().insert(0, "id".to_owned());
            self.fields.insert(0, Field::new(name));
        }
        self
    }

    /// Returns the size of the record's text and cells.
    pub fn bytes(&self) -> usize {
        let cells = self.drawing.as_ref().map_or(0, |drawing| drawing.size().area());
        cells + self.fields.iter().map(|field| field.text.len()).sum::<usize>()
    }

    /// Returns a copy that borrows this record's text.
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
