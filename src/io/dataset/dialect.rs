//! What the rule and the options tell the readers: which names are fields, and which symbols to draw with.

use std::path::PathBuf;

use crate::base::caller::Caller;
use crate::base::grid::Size;
use crate::base::text::{nearest, quoted, suggestion};
use crate::language::room::{Cells, FIELDS, Numbering, field_key};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::JudgeLayout;
use crate::language::rule::tiles::{FLOOR, GOAL, START, Tiles, WALL};

/// The options that say how a dataset is read.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    /// A field or param, and the dataset's name for it.
    pub columns: Vec<(String, String)>,
    /// Other fields that options ask for by name.
    pub asked: Vec<String>,
    pub origin: Option<i64>,
    pub xy: bool,
    /// For every room.
    pub size: Option<Size>,
    pub map: Option<PathBuf>,
    pub cells: Option<Cells>,
    pub pad: Option<String>,
    pub maps: Option<PathBuf>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub raw_text: bool,
    pub caller: Caller,
}

impl ReadOptions {
    pub fn numbering(&self) -> Numbering {
        Numbering { origin: self.origin.unwrap_or(0), xy: self.xy, caller: self.caller }
    }
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub options: ReadOptions,
    /// The keys of a room's fields, then of the params.
    known: Vec<String>,
    vars: Vec<String>,
    /// From `--column`: a field's key, and the key of the dataset's name for it.
    renames: Vec<(String, String)>,
    /// The names asked for that may lead into a field, such as `metadata.grid`.
    pub(super) nested: Vec<String>,
    /// Of each rule.
    tiles: Vec<Tiles>,
    /// A floor, wall, start and goal symbol, for formats that draw their own grids.
    pub(super) symbols: [char; 4],
    pub(super) judge: Option<JudgeLayout>,
    /// Of each class of the rule that has the `judge` key.
    pub(super) first_symbols: Vec<String>,
}

impl Dialect {
    /// `rules` has at least one rule.
    pub fn new(rules: &[&CheckedRule], options: ReadOptions) -> Result<Self, String> {
        let params = rules.iter().flat_map(|rule| &rule.params).map(|param| field_key(&param.name));
        let known: Vec<_> = FIELDS.into_iter().map(str::to_owned).chain(params).collect();
        let renames: Vec<_> = options.columns.iter().map(|(field, name)| (field_key(field), field_key(name))).collect();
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
        let judge = rules.iter().find_map(|rule| rule.judge.as_ref());
        let first_symbols = |rule: &&CheckedRule| {
            rule.tiles.classes.iter().map(|class| class.symbols.first().unwrap_or_default()).collect()
        };
        let asked = options.columns.iter().map(|(_, name)| name).chain(&options.asked);
        Ok(Self {
            known,
            vars: rules.iter().flat_map(|rule| &rule.vars).map(|var| field_key(&var.name)).collect(),
            renames,
            nested: asked.filter(|name| name.contains('.')).cloned().collect(),
            tiles: rules.iter().map(|rule| rule.tiles.clone()).collect(),
            symbols: [(FLOOR, '.'), (WALL, '#'), (START, 'S'), (GOAL, 'G')].map(symbol),
            judge: judge.map(|judge| JudgeLayout { origin: options.origin.unwrap_or(judge.origin), ..judge.clone() }),
            first_symbols: rules.iter().find(|rule| rule.judge.is_some()).map(first_symbols).unwrap_or_default(),
            options,
        })
    }

    /// Whether some rule has a class for the symbol.
    pub(super) fn knows(&self, symbol: &str) -> bool {
        self.tiles.iter().any(|tiles| tiles.knows(symbol))
    }

    /// The keys of the fields that a dataset's name stands for: none if `--column` gives its field to another name.
    pub fn keys(&self, name: &str) -> Vec<String> {
        let key = field_key(name);
        let mut keys: Vec<_> =
            self.renames.iter().filter(|(_, theirs)| *theirs == key).map(|(field, _)| field.clone()).collect();
        keys.dedup();
        if keys.is_empty() && self.renames.iter().all(|(field, _)| *field != key) {
            keys.push(key);
        }
        keys
    }

    /// The names that `--column` says the dataset has.
    pub fn renamed(&self) -> impl Iterator<Item = &str> {
        self.renames.iter().map(|(_, theirs)| theirs.as_str())
    }

    /// A header's names, and the nested ones that its fields may hold.
    pub(super) fn with_nested(&self, names: &[String]) -> Vec<String> {
        let has = |wanted: &str| names.iter().any(|name| field_key(name) == field_key(wanted));
        let inner = self.nested.iter().filter(|path| !has(path) && path.split('.').next().is_some_and(has));
        names.iter().chain(inner).cloned().collect()
    }

    fn known_keys<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
        names.iter().flat_map(|name| self.keys(name)).filter(|key| self.known.contains(key))
    }

    pub(super) fn known_fields(&self, names: &[String]) -> usize {
        self.known_keys(names).count()
    }

    /// Whether fields with these names, with what the options say of every room, can give a room's cells.
    pub(super) fn names_content(&self, names: &[String]) -> bool {
        let keys: Vec<_> = self.known_keys(names).collect();
        let has = |field: &str| keys.iter().any(|key| key == field);
        let is_given = self.options.map.is_some() || self.options.size.is_some();
        has("grid") || has("map") || has("rows") && has("cols") || is_given && !keys.is_empty()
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
        match self.keys(name).iter().any(|key| key != "id" && self.known.contains(key)) {
            true => {
                Err(format!("{} stands beside `rooms`, where it applies to none; put it in each room", quoted(name)))
            }
            false => Ok(()),
        }
    }

    /// Warnings about fields that are ignored, or read in a way that may not be meant.
    pub fn doubts(&self, names: &[String]) -> Vec<String> {
        let keys: Vec<_> = self.known_keys(names).collect();
        let has = |field: &str| keys.iter().any(|key| key == field);
        let is_ignored = |name: &&String| self.keys(name).first().is_some_and(|key| !self.known.contains(key));
        // The results of a reach may be read again as rooms.
        let is_result = |name: &&String| *name == "goals" && names.iter().any(|name| name == "outcome");
        let ignored: Vec<_> = names.iter().filter(|name| is_ignored(name) && !is_result(name)).take(100).collect();
        let mut doubts = Vec::new();
        let is_sized = has("rows") || self.options.size.is_some();
        if is_sized
            && !["grid", "map", "obstacles"].into_iter().any(has)
            && self.options.map.is_none()
            && !ignored.is_empty()
        {
            let advice = self.options.caller.flag_advice("; `--column grid=NAME` names a grid");
            doubts.push(format!("with `rows` and `cols` but no `grid` or `obstacles`, rooms have no walls{advice}"));
        }
        if has("obstacles") && (has("start_x") || has("goal_x")) && !self.options.xy {
            let advice = self.options.caller.flag_advice("; if they are x and y too, say `--xy`");
            doubts.push(format!(
                "the rooms give cells by x and y, but each pair of `obstacles` is read as row and column{advice}"
            ));
        }
        let absent: Vec<_> = self.known.iter().map(String::as_str).filter(|field| !has(field)).collect();
        doubts.extend(ignored.into_iter().filter_map(|name| {
            Some(format!("the field {} is ignored; {}", quoted(name), self.advice(name, &absent)?))
        }));
        doubts
    }

    /// For an ignored field that looks as if it was meant to count. `absent` are the fields that the room lacks.
    fn advice(&self, name: &str, absent: &[&str]) -> Option<String> {
        let key = field_key(name);
        let usual = match key.replace('_', "").as_str() {
            "params" => return Some("give each param as a field of its own".to_owned()),
            _ if key == "expected" || key.starts_with("expected_") => {
                return Some("an expectation is called `expect_COLUMN`".to_owned());
            }
            _ if self.vars.contains(&key) => {
                return Some("the rule has a var of that name, and a room can set only params. Give the var a param as its `start`".to_owned());
            }
            "direction" | "dir" | "facing" | "startheading" | "startdir" | "startdirection" => "heading",
            "end" | "target" | "finish" | "goalposition" | "goalpos" => "goal",
            "startposition" | "startpos" => "start",
            "walls" => "obstacles",
            _ => &key,
        };
        let near = nearest(usual, absent.iter().copied()).filter(|near| *near != "id")?;
        let flag = format!("say {}", quoted(&format!("--column {near}={name}")));
        Some(format!("if it means `{near}`, {}", self.options.caller.words(&*flag, "rename it")))
    }
}
