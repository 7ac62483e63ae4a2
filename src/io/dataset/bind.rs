//! Turns a raw record into a room, by parsing the values of its fields.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dialect::Dialect;
use super::entry::DatasetEntry;
use super::finder::{COLS, FieldFinder, GOAL, GOAL_HEADING, GRID, HEADING, MAP, OBSTACLES, ROWS, START};
use super::maps::{Map, Maps};
use super::record::{MapLookup, Record};
use super::unread::UnreadFields;
use crate::base::budget::{Abort, Budget};
use crate::base::grid::Size;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::language::room::{
    CellSpec, Content, Details, FIELDS, GivenRoom, Numbering, Poses, SharedMap, places, spell,
};
use crate::language::rule::CheckedRule;

/// The memory charged for each parsed item of a list of cells or of a param.
const BYTES_PER_ITEM: usize = 32;

/// The values that options set for every room under one rule. They take precedence over a room's own fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// The value, if any, for each of the rule's params.
    pub params: Vec<Option<Value>>,
    pub poses: Poses,
}

/// Turns records into rooms for one rule, reusing its buffers.
pub(crate) struct Binder<'a> {
    rule: &'a CheckedRule,
    maps: &'a Maps,
    finder: FieldFinder<'a>,
    details: Details,
    unread: UnreadFields,
    /// The map used last, cached with its name and the folder that it was looked up in.
    last_map: Option<(String, PathBuf, Arc<Map>)>,
}

impl<'a> Binder<'a> {
    pub fn new(rule: &'a CheckedRule, dialect: &'a Dialect, maps: &'a Maps) -> Self {
        let mut details = Details::default();
        details.grid.pad.clone_from(&dialect.options.pad);
        details.grid.caller = dialect.options.caller;
        let finder = FieldFinder::new(dialect, rule.params.iter().map(|param| &*param.name));
        Self { rule, maps, finder, details, unread: UnreadFields::default(), last_map: None }
    }

    /// Parses the entry's fields into a room. The values in `overrides` may differ between calls, but the set of
    /// overridden params must stay the same.
    pub fn bind<'r>(
        &'r mut self,
        entry: &'r DatasetEntry,
        overrides: &Overrides,
        budget: &Budget,
    ) -> Result<GivenRoom<'r>, Abort> {
        let (record, dialect) = (&entry.record, self.finder.dialect);
        if self.finder.look_at(record) {
            self.unread = UnreadFields::among(record, self.rule, &overrides.params, dialect);
        }
        if let Some(fault) = &record.fault {
            return Err(fault.clone());
        }
        if let Some(fault) = &self.finder.fault {
            return Err(RoomErrorKind::Record.error(fault).into());
        }
        let numbering = dialect.options.numbering();
        let numbering = Numbering { origin: record.origin.unwrap_or(numbering.origin), ..numbering };
        let fields = FieldReader { finder: &self.finder, record, numbering, budget };
        fields.read_size_and_obstacles(&mut self.details)?;
        fields.read_poses(self.rule, &overrides.poses, &mut self.details.poses)?;
        fields.read_params(self.rule, &overrides.params, &mut self.details.params)?;
        if dialect.options.xy.is_none() && self.finder.position(START[4]).or(self.finder.position(GOAL[4])).is_some() {
            fields.refuse_bare_pairs(&overrides.poses)?;
        }
        self.unread.check(record, &mut self.details)?;
        Ok(GivenRoom { content: self.content(record, entry.folder, budget)?, details: &self.details })
    }

    /// Takes the pending warnings about the last room's fields and map, so that each is reported once.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unread.warnings)
    }

    /// Finds the source of the room's cells: a shared map, a drawing, a grid's text, or a size with a list of
    /// obstacles.
    fn content<'r>(&mut self, record: &'r Record, folder: &Path, budget: &Budget) -> Result<Content<'r>, Abort> {
        let dialect = self.finder.dialect;
        if let Some(map) = &dialect.options.map {
            return self.map(&map.to_string_lossy(), Path::new(""), MapLookup::Chosen).map(Content::Shared);
        }
        if let Some(drawing) = &record.drawing {
            return Ok(Content::Drawing(drawing));
        }
        let size = self.details.grid.rows.zip(self.details.grid.cols).map(|(rows, cols)| Size { rows, cols });
        // If an option refers into an object under `map`, that object is not a file name.
        let is_object = |map: &str| map.starts_with('{') && dialect.is_named("map");
        let map = self.finder.text(record, MAP).filter(|map| !spell::is_absent(map) && !is_object(map));
        let is_given_otherwise = map.is_some() || size.is_some();
        let grid = self
            .finder
            .text(record, GRID)
            .filter(|grid| !(is_given_otherwise && grid.len() < 5 && spell::is_absent(grid)));
        match (grid, map, size) {
            (Some(grid), None, _) => Ok(Content::Text(grid)),
            (None, Some(map), _) => self.map(map.trim(), folder, record.map_is).map(Content::Shared),
            (None, None, Some(size)) => {
                if self.finder.position(OBSTACLES).is_none() && Size::checked(size.rows, size.cols).is_ok() {
                    self.unread.check_empty_board(record, size, self.rule, dialect, budget)?;
                }
                Ok(Content::Obstacles)
            }
            (None, None, None) => {
                Err(RoomErrorKind::Cells.error("the room has no `grid`, no `map`, and no `rows` and `cols`").into())
            }
            (Some(_), Some(_), _) => Err(RoomErrorKind::Cells.error("the room has both a `grid` and a `map`").into()),
        }
    }

    fn map(&mut self, name: &str, folder: &Path, map_is: MapLookup) -> Result<Arc<SharedMap>, Abort> {
        let map = match &self.last_map {
            Some((last, beside, map)) if last == name && beside.as_os_str() == folder.as_os_str() => map,
            _ => {
                let map = self.maps.get(name, folder, map_is)?;
                if let Some(warning) = map.warning {
                    self.unread.warnings.push(warning.to_owned());
                }
                &self.last_map.insert((name.to_owned(), folder.to_owned(), map)).2
            }
        };
        Ok(map.for_room(&self.details, &self.rule.tiles)?)
    }
}

/// Parses the fields of one record.
struct FieldReader<'a> {
    finder: &'a FieldFinder<'a>,
    record: &'a Record<'a>,
    numbering: Numbering,
    budget: &'a Budget<'a>,
}

impl FieldReader<'_> {
    /// Parses a field, and retries without NumPy's notation if that fails. Returns `None` if the field is blank or
    /// holds a marker for a missing value.
    #[inline]
    fn read<T>(&self, field: usize, mut parse: impl FnMut(&str) -> Result<T, String>) -> Result<Option<T>, Abort> {
        let Some(text) = self.finder.text(self.record, field) else { return Ok(None) };
        self.budget.hold_items(text, BYTES_PER_ITEM, spell::is_separator)?;
        let read = parse(text).map(Some).or_else(|cause| match spell::without_numpy(text) {
            plain if spell::is_absent(plain.as_deref().unwrap_or(text)) => Ok(None),
            Some(plain) => parse(&plain).map(Some),
            None => Err(cause),
        });
        read.map_err(|cause| self.error(field, format!("`{}`: {cause}", self.finder.wanted[field])))
    }

    fn error(&self, field: usize, message: String) -> Abort {
        RoomErrorKind::Field(self.finder.wanted[field].as_str().into()).error(message).into()
    }

    /// Refuses a bare pair of numbers whose order is ambiguous. A room that gives some cell by x and y may well put x
    /// first in its bare pairs too.
    fn refuse_bare_pairs(&self, overriding: &Poses) -> Result<(), Abort> {
        let has = |field| self.finder.text(self.record, field).is_some();
        // Obstacles are unambiguous next to a grid, because the two must agree.
        let is_settled = |field| match field {
            OBSTACLES => has(GRID) || has(MAP) || self.finder.dialect.options.map.is_some(),
            _ if field == START[0] => !overriding.starts.is_empty() || has(START[4]),
            _ => !overriding.goals.is_empty() || has(GOAL[4]),
        };
        for field in [OBSTACLES, START[0], GOAL[0]].into_iter().filter(|&field| has(field) && !is_settled(field)) {
            let cells = |xy| {
                let mut found = Vec::new();
                self.read(field, |text| places::read(text, Numbering { xy, ..self.numbering }, &mut found))?;
                let cell = |place| if let CellSpec::Cell(cell) = place { Some(cell) } else { None };
                Ok::<BTreeSet<_>, Abort>(found.into_iter().filter_map(cell).collect())
            };
            if (has(START[4]) || has(GOAL[4])) && cells(false)? != cells(true)? {
                let name = FIELDS[field];
                let message =
                    format!("the room gives a cell by x and y, so a pair in `{name}` could be in either order");
                let remedy = self.numbering.caller.words(
                    "say `--xy` if x comes first, or `--yx` if the row does",
                    r#"name the numbers, as in `{"x": 3, "y": 2}`"#,
                );
                return Err(RoomErrorKind::AmbiguousText.error(message).remedy(remedy).into());
            }
        }
        Ok(())
    }

    fn read_size_and_obstacles(&self, details: &mut Details) -> Result<(), Abort> {
        let options = &self.finder.dialect.options;
        let length =
            |text: &str| usize::try_from(spell::whole(text)?).map_err(|_| format!("{} is negative", quoted(text)));
        (details.grid.rows, details.grid.cols) = match options.size {
            Some(size) => (Some(size.rows), Some(size.cols)),
            None => (self.read(ROWS, length)?, self.read(COLS, length)?),
        };
        details.origin = self.numbering.origin;
        let has_named_numbers = START[1..].iter().chain(&GOAL[1..]).any(|&field| self.finder.position(field).is_some());
        details.pairs_are_xy = (!has_named_numbers).then_some(self.numbering.xy);
        details.grid.cells = options.cells;
        details.obstacles.clear();
        if options.map.is_none() {
            self.read(OBSTACLES, |text| places::read(text, self.numbering, &mut details.obstacles))?;
        }
        Ok(())
    }

    fn read_poses(&self, rule: &CheckedRule, overriding: &Poses, poses: &mut Poses) -> Result<(), Abort> {
        self.read_places(START, &overriding.starts, &mut poses.starts)?;
        self.read_places(GOAL, &overriding.goals, &mut poses.goals)?;
        let heading = |field| {
            if rule.has_heading() { self.read(field, |text| spell::heading(text, &rule.directions)) } else { Ok(None) }
        };
        poses.heading = if overriding.heading.is_some() { overriding.heading } else { heading(HEADING)? };
        poses.goal_heading = heading(GOAL_HEADING)?;
        Ok(())
    }

    /// Reads the starts or the goals, which a room may give as cells, as row and column, or as y and x. If it uses
    /// several forms, they must agree.
    fn read_places(
        &self,
        [cells, row, col, y, x]: [usize; 5],
        overriding: &[CellSpec],
        found: &mut Vec<CellSpec>,
    ) -> Result<(), Abort> {
        found.clear();
        if !overriding.is_empty() {
            found.extend(overriding);
            return Ok(());
        }
        self.read(cells, |text| places::read(text, self.numbering, found))?;
        for (row_field, col_field) in [(row, col), (y, x)] {
            if self.finder.position(row_field).or(self.finder.position(col_field)).is_none() {
                continue;
            }
            let place = match (self.read(row_field, spell::whole)?, self.read(col_field, spell::whole)?) {
                (None, None) => continue,
                (Some(row), Some(col)) => {
                    self.numbering.place(row, col).map_err(|cause| self.error(row_field, cause))?
                }
                _ => {
                    let message =
                        format!("`{}` and `{}` go together, but one is empty", FIELDS[row_field], FIELDS[col_field]);
                    return Err(self.error(row_field, message));
                }
            };
            if found.is_empty() {
                found.push(place);
            } else if *found != [place] {
                let message = format!("`{}` disagrees with the room's other `{}`", FIELDS[row_field], FIELDS[cells]);
                return Err(self.error(row_field, message));
            }
        }
        Ok(())
    }

    fn read_params(
        &self,
        rule: &CheckedRule,
        overriding: &[Option<Value>],
        params: &mut Vec<Value>,
    ) -> Result<(), Abort> {
        params.clear();
        for (field, (param, set)) in (FIELDS.len()..).zip(rule.params.iter().zip(overriding)) {
            let given = match set {
                Some(set) => Some(set.clone()),
                None => {
                    // A string of directions becomes one item per letter, so its memory is charged by length.
                    let letters = self.finder.text(self.record, field).map_or(0, str::len);
                    self.budget.hold(if param.of_type == Type::Offsets { BYTES_PER_ITEM * letters } else { 0 })?;
                    self.read(field, |text| spell::param(text, param.of_type, &rule.directions))?
                }
            };
            params.push(given.unwrap_or_else(|| param.default.clone()));
        }
        Ok(())
    }
}
