//! From a raw record to a room: finds its fields by name and reads their values.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dialect::Dialect;
use super::maps::Maps;
use super::record::Record;
use crate::room::{Cells, Content, Details, FIELDS, GivenRoom, Place, Poses, SharedMap, field_key, spell};
use crate::rule::CheckedRule;
use crate::text::quoted;
use crate::value::Value;

/// What the options say of every room, winning over the room's own fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// One for each of the rule's params.
    pub params: Vec<Option<Value>>,
    pub poses: Poses,
    pub cells: Option<Cells>,
    pub pad: Option<String>,
    pub origin: i64,
}

const fn field(name: &str) -> usize {
    let mut at = 0;
    while !FIELDS[at].eq_ignore_ascii_case(name) {
        at += 1;
    }
    at
}

pub(crate) const ID: usize = field("id");
const GRID: usize = field("grid");
const ROWS: usize = field("rows");
const COLS: usize = field("cols");
const OBSTACLES: usize = field("obstacles");
const MAP: usize = field("map");
const HEADING: usize = field("heading");
const GOAL_HEADING: usize = field("goal_heading");
/// The cell or cells, then row and column, then y and x.
const START: [usize; 5] = [field("start"), field("start_row"), field("start_col"), field("start_y"), field("start_x")];
const GOAL: [usize; 5] = [field("goal"), field("goal_row"), field("goal_col"), field("goal_y"), field("goal_x")];

/// Finds fields in records. It matches names again only when they change, which in a CSV file is never.
pub(crate) struct Finder<'a> {
    dialect: &'a Dialect,
    /// The keys looked for: a room's fields first.
    wanted: Vec<String>,
    names: Vec<String>,
    positions: Vec<Option<usize>>,
    fault: Option<String>,
}

impl<'a> Finder<'a> {
    /// The field with the Nth of `more` names is then number `FIELDS.len() + N`.
    pub fn new<'n>(dialect: &'a Dialect, more: impl Iterator<Item = &'n str>) -> Self {
        let wanted: Vec<_> = FIELDS.into_iter().chain(more).map(field_key).collect();
        Self { dialect, positions: vec![None; wanted.len()], wanted, names: Vec::new(), fault: None }
    }

    /// Call before [`Finder::position`]. True if the record's names differ from the last one's.
    pub fn look_at(&mut self, record: &Record) -> bool {
        if self.names == *record.names {
            return false;
        }
        self.names = record.names.to_vec();
        let (keys, own): (Vec<_>, Vec<_>) =
            self.names.iter().map(|name| (self.dialect.key(name), field_key(name))).unzip();
        for (at, (wanted, position)) in self.wanted.iter().zip(&mut self.positions).enumerate() {
            let by_own_name = || own.iter().position(|key| key == wanted).filter(|_| at >= FIELDS.len());
            *position = keys.iter().position(|key| key.as_ref() == Some(wanted)).or_else(by_own_name);
        }
        self.fault = self.dialect.check_names(&self.names).err();
        true
    }

    pub fn position(&self, wanted: usize) -> Option<usize> {
        self.positions[wanted]
    }

    /// A field's text as it stands, unless it is blank.
    #[inline]
    pub fn text<'r>(&self, record: &'r Record, wanted: usize) -> Option<&'r str> {
        let text = &*record.fields.get(self.positions[wanted]?)?.text;
        Some(text).filter(|text| {
            !text.trim_ascii_start().is_empty()
                || wanted == GRID && !text.is_empty() && self.text(record, ROWS).is_some()
        })
    }
}

/// Makes rooms for one rule, reusing its buffers.
pub(crate) struct Binder<'a> {
    rule: &'a CheckedRule,
    overrides: &'a Overrides,
    maps: &'a Maps,
    finder: Finder<'a>,
    details: Details,
    last_map: Option<(String, PathBuf, Arc<SharedMap>)>,
}

impl<'a> Binder<'a> {
    pub fn new(rule: &'a CheckedRule, overrides: &'a Overrides, dialect: &'a Dialect, maps: &'a Maps) -> Self {
        let mut details = Details::default();
        details.grid.pad.clone_from(&overrides.pad);
        details.grid.caller = dialect.caller;
        let finder = Finder::new(dialect, rule.params.iter().map(|param| &*param.name));
        Self { rule, overrides, maps, finder, details, last_map: None }
    }

    /// `folder` is where the record's `map` is looked for.
    pub fn bind<'r>(&'r mut self, record: &'r Record, folder: &Path) -> Result<GivenRoom<'r>, String> {
        self.finder.look_at(record);
        if let Some(fault) = record.fault.as_ref().or(self.finder.fault.as_ref()) {
            return Err(fault.clone());
        }
        let (rule, overrides, details) = (self.rule, self.overrides, &mut self.details);
        let fields = Fields { finder: &self.finder, record, origin: record.origin.unwrap_or(overrides.origin) };
        details.origin = fields.origin;
        details.grid.cells = overrides.cells.or(record.cells);
        let length =
            |text: &str| usize::try_from(spell::whole(text)?).map_err(|_| format!("{} is negative", quoted(text)));
        (details.grid.rows, details.grid.cols) = (fields.read(ROWS, length)?, fields.read(COLS, length)?);
        details.obstacles.clear();
        fields.read(OBSTACLES, |text| {
            spell::places(text, fields.origin, self.finder.dialect.caller, &mut details.obstacles)
        })?;

        let (poses, given) = (&mut details.poses, &overrides.poses);
        fields.places(START, &given.starts, &mut poses.starts)?;
        fields.places(GOAL, &given.goals, &mut poses.goals)?;
        let heading = |field| {
            if rule.has_heading() {
                fields.read(field, |text| spell::heading(text, &rule.directions))
            } else {
                Ok(None)
            }
        };
        poses.heading = if given.heading.is_some() { given.heading } else { heading(HEADING)? };
        poses.goal_heading = heading(GOAL_HEADING)?;

        details.params.clear();
        for (at, (param, set)) in rule.params.iter().zip(&overrides.params).enumerate() {
            let own = || fields.read(FIELDS.len() + at, |text| spell::param(text, param.of_type, &rule.directions));
            details
                .params
                .push(if set.is_some() { set.clone() } else { own()? }.unwrap_or_else(|| param.default.clone()));
        }

        let is_sized = details.grid.rows.and(details.grid.cols).is_some();
        let content =
            match (self.finder.text(record, GRID), self.finder.text(record, MAP), details.obstacles.is_empty()) {
                (Some(grid), None, true) => Content::Text(grid),
                (None, Some(map), true) => Content::Shared(self.map(map.trim(), folder, record.map_is_beside)?),
                (None, None, _) if is_sized => Content::Obstacles,
                (None, None, _) => return Err("the room has no `grid`, no `map`, and no `rows` and `cols`".to_owned()),
                _ => return Err("the room has more than one of `grid`, `map` and `obstacles`".to_owned()),
            };
        Ok(GivenRoom { content, details: &self.details })
    }

    fn map(&mut self, name: &str, folder: &Path, by_name: bool) -> Result<Arc<SharedMap>, String> {
        match &self.last_map {
            Some((last, beside, map)) if last == name && beside.as_os_str() == folder.as_os_str() => Ok(map.clone()),
            _ => Ok(self
                .last_map
                .insert((name.to_owned(), folder.to_owned(), self.maps.get(name, folder, by_name)?))
                .2
                .clone()),
        }
    }
}

struct Fields<'a> {
    finder: &'a Finder<'a>,
    record: &'a Record<'a>,
    origin: i64,
}

impl Fields<'_> {
    #[inline]
    fn read<T>(&self, field: usize, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, String> {
        self.finder
            .text(self.record, field)
            .map(parse)
            .transpose()
            .map_err(|cause| format!("`{}`: {cause}", self.finder.wanted[field]))
    }

    /// Starts or goals, in whichever of their three spellings the room has.
    fn places(
        &self,
        [cells, row, col, y, x]: [usize; 5],
        overriding: &[Place],
        found: &mut Vec<Place>,
    ) -> Result<(), String> {
        found.clear();
        if !overriding.is_empty() {
            found.extend(overriding);
            return Ok(());
        }
        self.read(cells, |text| spell::places(text, self.origin, self.finder.dialect.caller, found))?;
        for (row_field, col_field) in [(row, col), (y, x)] {
            if self.finder.position(row_field).or(self.finder.position(col_field)).is_none() {
                continue;
            }
            let place = match (self.read(row_field, spell::whole)?, self.read(col_field, spell::whole)?) {
                (None, None) => continue,
                (Some(row), Some(col)) => spell::place(row, col, self.origin, self.finder.dialect.caller)?,
                _ => {
                    return Err(format!(
                        "`{}` and `{}` go together, but one is empty",
                        FIELDS[row_field], FIELDS[col_field]
                    ));
                }
            };
            if found.is_empty() {
                found.push(place);
            } else if *found != [place] {
                return Err(format!("`{}` disagrees with the room's other `{}`", FIELDS[row_field], FIELDS[cells]));
            }
        }
        Ok(())
    }
}
