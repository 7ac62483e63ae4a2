//! What the rule and the options tell the readers: which names are fields, and which symbols to draw with.

use crate::caller::Caller;
use crate::room::{FIELDS, field_key};
use crate::rule::CheckedRule;
use crate::rule::judge_layout::Part;
use crate::rule::tiles::{FLOOR, GOAL, START, WALL};
use crate::text::{nearest, quoted, suggestion};

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    /// The keys of a room's fields, then of the params.
    known: Vec<String>,
    /// From `--column`: a field's key, and the key of the dataset's name for it.
    renames: Vec<(String, String)>,
    pub(super) raw_text: bool,
    pub(super) caller: Caller,
    /// A floor, wall, start and goal symbol, for formats that draw their own grids.
    pub(super) symbols: [char; 4],
    pub(super) judge: Option<(Vec<Part>, i64)>,
}

impl Dialect {
    /// `rules` has at least one rule.
    pub fn new(
        rules: &[&CheckedRule],
        columns: &[(String, String)],
        origin: Option<i64>,
        raw_text: bool,
        caller: Caller,
    ) -> Result<Self, String> {
        let params = rules.iter().flat_map(|rule| &rule.params).map(|param| field_key(&param.name));
        let known: Vec<_> = FIELDS.into_iter().map(str::to_owned).chain(params).collect();
        let renames: Vec<_> = columns.iter().map(|(field, name)| (field_key(field), field_key(name))).collect();
        if let Some((field, _)) = renames.iter().find(|(field, _)| !known.contains(field)) {
            let choices = suggestion(field, known.iter().map(String::as_str));
            return Err(format!(
                "--column FIELD=NAME: {} is no field of a room and no param; {choices}",
                quoted(field)
            ));
        }
        let symbol = |(class, usual): (_, char)| {
            let is_in_class = |symbol: &char| {
                rules[0].tiles.memberships(&symbol.to_string()).iter().map(|(class, _)| *class).eq([class])
            };
            [usual].into_iter().chain(' '..='~').find(is_in_class).unwrap_or(usual)
        };
        let judge = rules
            .iter()
            .find_map(|rule| rule.judge.as_ref())
            .map(|judge| (judge.read.clone(), origin.unwrap_or(judge.origin)));
        Ok(Self {
            known,
            renames,
            raw_text,
            caller,
            symbols: [(FLOOR, '.'), (WALL, '#'), (START, 'S'), (GOAL, 'G')].map(symbol),
            judge,
        })
    }

    /// The key of the field that a dataset's name stands for; `None` if `--column` gives that field to another.
    pub fn key(&self, name: &str) -> Option<String> {
        let key = field_key(name);
        match self.renames.iter().find(|(_, theirs)| *theirs == key) {
            Some((field, _)) => Some(field.clone()),
            None => self.renames.iter().all(|(field, _)| *field != key).then_some(key),
        }
    }

    /// The names that `--column` says the dataset has.
    pub fn renamed(&self) -> impl Iterator<Item = &str> {
        self.renames.iter().map(|(_, theirs)| theirs.as_str())
    }

    fn known_keys<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
        names.iter().filter_map(|name| self.key(name)).filter(|key| self.known.contains(key))
    }

    pub(super) fn known_fields(&self, names: &[String]) -> usize {
        self.known_keys(names).count()
    }

    /// Whether fields with these names can give a room's cells.
    pub(super) fn names_content(&self, names: &[String]) -> bool {
        let has = |field: &str| self.known_keys(names).any(|key| key == field);
        has("grid") || has("map") || has("rows") && has("cols")
    }

    /// A quick, generous form of [`Dialect::names_content`], on a line in lower case.
    pub(super) fn may_name_content(&self, line: &str) -> bool {
        ["grid", "map", "rows"]
            .into_iter()
            .chain(self.renamed().filter_map(|name| name.split('_').next()))
            .any(|word| line.contains(word))
    }

    pub(super) fn check_names(&self, names: &[String]) -> Result<(), String> {
        let mut seen = rustc_hash::FxHashSet::default();
        match self.known_keys(names).find(|key| !seen.insert(key.clone())) {
            Some(key) => Err(format!("the field {} is given twice", quoted(&key))),
            None => Ok(()),
        }
    }

    /// A field beside `rooms` looks like a default for all of them, so ignoring it would be a misread.
    pub(super) fn check_beside_rooms(&self, name: &str) -> Result<(), String> {
        match self.key(name).filter(|key| key != "id" && self.known.contains(key)) {
            Some(_) => {
                Err(format!("{} stands beside `rooms`, where it applies to none; put it in each room", quoted(name)))
            }
            None => Ok(()),
        }
    }

    /// Warnings about fields that are ignored but look as if they were meant to count.
    pub fn doubts(&self, names: &[String]) -> Vec<String> {
        let has = |field: &str| self.known_keys(names).any(|key| key == field);
        let mut others = names
            .iter()
            .filter(|name| !self.known.contains(&self.key(name).unwrap_or_else(|| "id".to_owned())))
            .take(100)
            .peekable();
        let mut doubts = Vec::new();
        if !has("grid") && !has("map") && !has("obstacles") && has("rows") && others.peek().is_some() {
            doubts.push("with `rows` and `cols` but no `grid` or `obstacles`, rooms have no walls; `--column grid=NAME` names a grid".to_owned());
        }
        for name in others {
            let (key, absent) = (field_key(name), self.known.iter().map(String::as_str).filter(|field| !has(field)));
            if key == "params" || key == "expected" || key.starts_with("expected_") {
                let advice = if key == "params" {
                    "give each param as a field of its own"
                } else {
                    "an expectation is called `expect_COLUMN`"
                };
                doubts.push(format!("the field {} is ignored; {advice}", quoted(name)));
            }
            let usual = match key.replace('_', "").as_str() {
                "direction" | "dir" | "facing" | "startheading" | "startdir" | "startdirection" => "heading",
                "end" | "target" | "finish" | "goalposition" | "goalpos" => "goal",
                "startposition" | "startpos" => "start",
                "walls" => "obstacles",
                _ => &key,
            };
            if let Some(near) = nearest(usual, absent).filter(|near| *near != "id") {
                doubts.push(format!(
                    "the field {} is ignored; if it means `{near}`, say {}",
                    quoted(name),
                    quoted(&format!("--column {near}={name}"))
                ));
            }
        }
        doubts
    }
}
