//! What may change in a room, from the options and the rule.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::sketch::OPEN;
use crate::base::grid::Size;
use crate::base::text::{counted, quoted};
use crate::base::value::{Type, Value};
use crate::io::batch::Job;
use crate::language::room::{Drawing, PLAIN_FLOOR, SymbolId, field_key};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::{JudgeLayout, PLAN, Part};
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, Tiles, VISITED, WALL};
use crate::tools::generate::symbols::{check_symbol, floor_and_wall, is_in, needed_marks, symbols_of};
use crate::tools::generate::{Border, Sizes, Variable, Varies, can_show_heading};

/// A search gets nowhere in a larger room, and holds many at once.
pub(super) const MAX_CELLS: usize = 1 << 20;
const USUAL_SIZE: Size = Size { rows: 8, cols: 8 };
const ONE_CELL: Size = Size { rows: 1, cols: 1 };

/// The options that shape rooms.
pub(crate) struct Wishes<'a> {
    pub sizes: Option<Sizes>,
    pub border: Border,
    pub sketch: Option<&'a Drawing>,
    pub marks: Option<&'a str>,
    pub paint: Option<&'a str>,
    pub vary: &'a [String],
}

/// Something that has one cell, and moves about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// By its place among the scope's symbols. No two share a cell.
    Symbol(u32),
    /// The start or the goal, given as a field.
    Field(ClassId),
}

#[derive(Clone)]
pub(crate) struct Scope {
    /// `None` where each room keeps the size that it came with.
    pub(super) sizes: Option<Sizes>,
    /// The least size that shrinking may come to.
    pub(super) least: Size,
    /// Whether it may make rooms from nothing, and not only change those that it was given.
    pub(super) makes_rooms: bool,
    /// The wall that is drawn round a design, and its symbol. The sizes are those inside it.
    pub(super) border: Option<u32>,
    /// The cells of `--sketch`, in which an open one has the first paint.
    pub(super) sketch: Option<Arc<[u32]>>,
    /// The paints, of which the first is the plainest, and then the others. A cell that has one of the others is *fixed*:
    /// nothing changes it or moves onto it. So a paint may stand here twice, for the cells in which it is fixed.
    pub symbols: Vec<String>,
    pub(super) paints: usize,
    pub(super) is_wall: Vec<bool>,
    /// Those of a new room.
    pub(super) marks: Vec<Mark>,
    /// The symbols of `--marks`, if that was given.
    pub(super) named_marks: Option<Vec<u32>>,
    pub(super) variables: Vec<Variable>,
    /// What a new room has for those that never vary.
    pub(super) values: Vec<Option<Value>>,
    /// The fields that options give to every room.
    pub(super) fixed: Vec<(String, String)>,
    /// The names of all the fields of its rooms, `grid` first.
    pub fields: Vec<String>,
    /// Those of each rule, which its grids must read back under.
    pub tiles: Arc<[Tiles]>,
}

impl Scope {
    /// With `judge`, all that its text holds varies. The error is about an option.
    pub fn new(job: &Job, wishes: &Wishes, judge: Option<&JudgeLayout>) -> Result<Self, String> {
        let rules = job.rules();
        let split = |option, text| symbols_of(&rules, option, text);
        let marks = wishes.marks.map(|marks| split("--marks", marks)).transpose()?;
        let paints = match (wishes.paint, judge) {
            (Some(""), _) => return Err("--paint needs a symbol".to_owned()),
            (Some(paint), _) => split("--paint", paint)?,
            (None, Some(judge)) => judge_paints(rules[0], judge, marks.as_deref().unwrap_or_default())?,
            (None, None) => {
                floor_and_wall(rules[0]).map_err(|cause| format!("{cause}; say what to draw with `--paint`"))?.into()
            }
        };
        let settings = &job.settings;
        let poses = [("start", &settings.start), ("goal", &settings.goal), ("heading", &settings.heading)];
        let poses = poses.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text.clone()?)));
        let mut fixed: Vec<(String, String)> = Vec::new();
        for (name, text) in poses.chain(settings.params.iter().cloned()) {
            fixed.retain(|(known, _)| field_key(known) != field_key(&name));
            fixed.push((name, text));
        }
        // To `find`, one size is only where it looks. A program's input must keep to it.
        let bounds = wishes.sizes.filter(|sizes| judge.is_some() || sizes.least != sizes.most);
        let mut scope = Self {
            sizes: wishes.sizes,
            least: bounds.map_or(ONE_CELL, |sizes| sizes.least),
            makes_rooms: false,
            border: None,
            sketch: None,
            symbols: Vec::new(),
            paints: 0,
            is_wall: Vec::new(),
            marks: Vec::new(),
            named_marks: None,
            variables: Variable::read_all(wishes.vary, &rules, false)?,
            values: Vec::new(),
            fixed,
            fields: Vec::new(),
            tiles: rules.iter().map(|rule| rule.tiles.clone()).collect(),
        };
        if let Some(variable) = scope.variables.iter().find(|variable| scope.is_fixed(&variable.name)) {
            return Err(format!("--vary: another option gives every room its {}", quoted(&variable.name)));
        }
        let is_unread =
            |variable: &&Variable| judge.is_some_and(|judge| judge.fields().all(|field| field != variable.name));
        if let Some(variable) = scope.variables.iter().find(is_unread) {
            return Err(format!("--vary: the rule's judge text does not hold {}", quoted(&variable.name)));
        }
        paints.iter().for_each(|paint| _ = scope.symbol(rules[0], paint));
        scope.paints = scope.symbols.len();
        if wishes.border.0 {
            let wall = rules[0].tiles.plain_symbol(WALL).ok_or("--border: the rule has no symbol that is only wall")?;
            scope.border = Some(scope.fixed_symbol(rules[0], &wall));
        }
        let marks = match wishes.sketch {
            Some(sketch) => scope.add_sketch(&rules, sketch, marks).map_err(|cause| format!("--sketch: {cause}"))?,
            None => marks,
        };
        scope.add_marks(&rules, marks, judge)?;
        scope.add_variables(&rules, judge);
        scope.check_types(&rules)?;
        scope.name_fields(&scope.marks.clone());
        Ok(scope)
    }

    /// Settles the sizes, for a search that makes its own rooms. Those of judge text begin at one cell.
    pub fn for_new_rooms(mut self, judge: Option<&JudgeLayout>) -> Result<Self, String> {
        let usual = Sizes::between(if judge.is_some() { ONE_CELL } else { USUAL_SIZE }, USUAL_SIZE);
        let mut sizes = self.sizes.unwrap_or(usual);
        if judge.is_some_and(|judge| judge.has(&Part::Size)) {
            let (least, most) = (sizes.least.rows.max(sizes.least.cols), sizes.most.rows.min(sizes.most.cols));
            let [least, most] = [least, most].map(|side| Size { rows: side, cols: side });
            sizes = Sizes { least, most, is_square: true };
        }
        if self.border.is_some() && sizes.least.rows <= sizes.most.rows {
            sizes = self.border().inside(sizes)?;
            self.least = self.border().inside(Sizes { least: self.least, ..usual })?.least;
        }
        self.sizes = Some(sizes);
        self.makes_rooms = true;
        let open_cells = self.sketch.as_ref().map(|cells| cells.iter().filter(|&&symbol| self.is_open(symbol)).count());
        match sizes.most.area() {
            _ if open_cells.is_some_and(|open| open < self.own_cells().max(1)) => Err(format!(
                "--sketch: it needs at least {}",
                counted(self.own_cells().max(1) as u64, "cell") + " marked `?`"
            )),
            _ if sizes.least.rows > sizes.most.rows => {
                Err("--size: the rule's judge text has only square rooms".to_owned())
            }
            area if area > MAX_CELLS => Err("--size: a search takes rooms of up to 2^20 cells".to_owned()),
            area if area < self.own_cells() => Err(format!(
                "a room of {} has no place for {} marks",
                self.border().around(sizes.most),
                self.marks.len()
            )),
            _ => Ok(self),
        }
    }

    /// A drawing with only the border, for designs of this size, and its id for each of the symbols.
    pub(super) fn blank(&self, size: Size) -> (Drawing, Vec<SymbolId>) {
        let mut drawing = Drawing::filled(self.border().around(size), PLAIN_FLOOR);
        let ids: Vec<_> = self.symbols.iter().map(|symbol| drawing.symbol(symbol)).collect();
        if let Some(wall) = self.border {
            self.border().draw(&mut drawing, ids[wall as usize]);
        }
        (drawing, ids)
    }

    /// The fields of its rooms that a grid alone cannot show.
    pub fn fields_beside_grid(&self) -> impl Iterator<Item = &String> {
        let is_drawn = |symbol: &String| self.tiles.iter().all(|tiles| can_show_heading(tiles, symbol));
        let has_four =
            self.variables.iter().any(|variable| variable.name == "heading" && variable.varies == Varies::Direction(4));
        let shows_heading = has_four && self.symbols.iter().any(is_drawn);
        self.fields.iter().filter(move |field| *field != "grid" && !(*field == "heading" && shows_heading))
    }

    pub(super) fn border(&self) -> Border {
        Border(self.border.is_some())
    }

    /// Whether the search may change a cell that has this symbol.
    #[inline]
    pub(super) fn is_open(&self, symbol: u32) -> bool {
        (symbol as usize) < self.paints
    }

    /// Fixes the border in the cells of a room that is given whole, which must have walls or open cells there.
    pub(super) fn fix_border(&self, size: Size, cells: &mut [u32], may_paint: bool) -> Result<(), String> {
        let Some(wall) = self.border else { return Ok(()) };
        for cell in size.cells().filter(|&cell| self.border().contains(size, cell)) {
            let symbol = &mut cells[size.index(cell)];
            if self.is_open(*symbol) && (may_paint || self.is_wall[*symbol as usize]) {
                *symbol = wall;
            } else if !self.is_wall[*symbol as usize] {
                return Err(format!("the cell {} is on the edge, and --border needs a wall there", cell.shown(0)));
            }
        }
        Ok(())
    }

    /// Takes the size and the fixed cells from a sketch. Returns those of the marks that it lacks.
    fn add_sketch(
        &mut self,
        rules: &[&CheckedRule],
        sketch: &Drawing,
        mut marks: Option<Vec<String>>,
    ) -> Result<Option<Vec<String>>, String> {
        let (size, mut cells) = (sketch.size(), Vec::new());
        if size.area() > MAX_CELLS {
            return Err("a search takes rooms of up to 2^20 cells".to_owned());
        }
        for text in (0..size.area()).map(|index| sketch.text(sketch.get(index))) {
            if text == OPEN {
                cells.push(0);
                continue;
            }
            check_symbol(rules, "in it", text)?;
            cells.push(self.fixed_symbol(rules[0], text));
            let is_alike =
                |mark: &String| mark == text || [mark, text].iter().all(|symbol| is_in(rules[0], symbol, START));
            if let Some(marks) = &mut marks
                && let Some(place) = marks.iter().position(is_alike)
            {
                marks.remove(place);
            }
        }
        self.fix_border(size, &mut cells, true)?;
        (self.sizes, self.border, self.sketch) = (Some(Sizes::between(size, size)), None, Some(cells.into()));
        Ok(marks)
    }

    /// How many cells the marks of a new room need.
    pub(super) fn own_cells(&self) -> usize {
        own_cells(self.marks.iter().copied())
    }

    pub(super) fn is_fixed(&self, field: &str) -> bool {
        self.fixed.iter().any(|(name, _)| field_key(name) == field_key(field))
    }

    /// Its place among the symbols, which it joins if it is new.
    pub(super) fn symbol(&mut self, rule: &CheckedRule, text: &str) -> u32 {
        self.symbol_from(0, rule, text)
    }

    /// The same for a cell that is fixed, even if its symbol is a paint.
    fn fixed_symbol(&mut self, rule: &CheckedRule, text: &str) -> u32 {
        self.symbol_from(self.paints, rule, text)
    }

    fn symbol_from(&mut self, first: usize, rule: &CheckedRule, text: &str) -> u32 {
        (first..self.symbols.len()).find(|&place| self.symbols[place] == text).unwrap_or_else(|| {
            self.symbols.push(text.to_owned());
            self.is_wall.push(is_in(rule, text, WALL));
            self.symbols.len() - 1
        }) as u32
    }

    /// Those given, and a start and a goal if a rule needs one that nothing else gives.
    fn add_marks(
        &mut self,
        rules: &[&CheckedRule],
        given: Option<Vec<String>>,
        judge: Option<&JudgeLayout>,
    ) -> Result<(), String> {
        self.named_marks = given.map(|given| given.iter().map(|symbol| self.symbol(rules[0], symbol)).collect());
        self.marks.extend(self.named_marks.iter().flatten().map(|&symbol| Mark::Symbol(symbol)));
        for (class, name) in [(START, "start"), (GOAL, "goal")] {
            let is_read = judge
                .is_some_and(|judge| judge.fields().any(|field| field.starts_with(name) && field != "goal_heading"));
            let is_needed = is_read || rules.iter().any(|rule| needed_marks(rule).any(|needed| needed == class));
            if !is_needed || self.is_fixed(name) || self.symbols.iter().any(|symbol| is_in(rules[0], symbol, class)) {
                continue;
            }
            let is_for_all = |symbol: &String| rules.iter().all(|rule| is_in(rule, symbol, class));
            // A mark would hide a paint that matters, such as a cost.
            let symbol = rules[0]
                .tiles
                .plain_symbol(class)
                .filter(|symbol| !is_read && is_for_all(symbol) && is_in(rules[0], &self.symbols[0], FLOOR));
            let mark = symbol.map_or(Mark::Field(class), |symbol| Mark::Symbol(self.symbol(rules[0], &symbol)));
            self.marks.push(mark);
        }
        match self.is_wall[..self.paints].iter().all(|&is_wall| is_wall) && self.marks.contains(&Mark::Field(START)) {
            true => Err("--paint has only walls, and the start needs a cell that is not one".to_owned()),
            false => Ok(()),
        }
    }

    fn add_variables(&mut self, rules: &[&CheckedRule], judge: Option<&JudgeLayout>) {
        let of_judge = judge.into_iter().flat_map(JudgeLayout::fields);
        let unasked = ["heading"].into_iter().chain(of_judge).filter_map(|name| {
            let default = rules[0].params.iter().find(|param| param.name == name).map(|param| &param.default);
            match default {
                Some(&Value::Whole(usual)) => Some(Variable {
                    name: name.to_owned(),
                    varies: Varies::Number(usual.min(1)..=usual.saturating_mul(2).max(3)),
                }),
                _ => Variable::read(name, rules).ok(),
            }
        });
        let plan = judge
            .filter(|judge| judge.has(&Part::Plan))
            .map(|_| Variable { name: PLAN.to_owned(), varies: Varies::Plan(plan_words(rules[0])) });
        // An arrow in a sketch fixes the heading.
        let is_arrow = |&symbol: &u32| {
            ["^", ">", "v", "<"].contains(&&*self.symbols[symbol as usize])
                && is_in(rules[0], &self.symbols[symbol as usize], START)
        };
        let has_arrow = self.sketch.as_ref().is_some_and(|cells| cells.iter().any(is_arrow));
        for variable in unasked.chain(plan).filter(|variable| !(has_arrow && variable.name == "heading")) {
            self.add_variable(variable);
        }
    }

    /// Unless its field is settled otherwise.
    pub(super) fn add_variable(&mut self, variable: Variable) {
        if !self.is_fixed(&variable.name) && self.variables.iter().all(|known| known.name != variable.name) {
            self.variables.push(variable);
        }
    }

    /// A variable has one value, which must do for every rule that has a param of its name.
    pub(super) fn check_types(&self, rules: &[&CheckedRule]) -> Result<(), String> {
        for Variable { name, .. } in &self.variables {
            let params =
                rules.iter().flat_map(|rule| &rule.params).filter(|param| field_key(&param.name) == field_key(name));
            let types: Vec<_> = params.map(|param| param.of_type).collect();
            let differ = |pair: &&[Type]| pair[0] != pair[1] && !(pair[0].is_number() && pair[1].is_number());
            if let Some([one, other]) = types.windows(2).find(differ) {
                return Err(format!("the param {} is {one} in one rule and {other} in another", quoted(name)));
            }
        }
        Ok(())
    }

    /// The rules' own tile classes that no room of the search can have.
    pub fn unplaced<'r>(&self, rules: &[&'r CheckedRule]) -> BTreeSet<&'r str> {
        let of_rule = |&rule: &&'r CheckedRule| {
            let is_unplaced = move |&class: &ClassId| {
                ![FLOOR, WALL, START, GOAL].contains(&class)
                    && rule.tiles.plain_symbol(class).is_some()
                    && !self.symbols.iter().any(|symbol| is_in(rule, symbol, class))
            };
            (0..rule.tiles.classes.len()).filter(is_unplaced).map(|class| rule.tiles.classes[class].name.as_str())
        };
        rules.iter().flat_map(of_rule).collect()
    }

    /// `marks` are all that any room has.
    pub(super) fn name_fields(&mut self, marks: &[Mark]) {
        let placed =
            [(START, "start"), (GOAL, "goal")].into_iter().filter(|(class, _)| marks.contains(&Mark::Field(*class)));
        let others =
            self.variables.iter().map(|variable| &*variable.name).chain(self.fixed.iter().map(|(name, _)| &**name));
        self.fields =
            ["grid"].into_iter().chain(placed.map(|(_, name)| name)).chain(others).map(str::to_owned).collect();
    }
}

/// How many cells so many marks need.
pub(super) fn own_cells(marks: impl Iterator<Item = Mark>) -> usize {
    marks.filter(|mark| matches!(mark, Mark::Symbol(_))).count()
}

/// Floor, and whatever else the text can show and no mark stands for: a symbol for each thing that one can mean.
fn judge_paints(rule: &CheckedRule, judge: &JudgeLayout, marks: &[String]) -> Result<Vec<String>, String> {
    let is_drawn = [Part::Grid, Part::Lines, Part::Paragraph].iter().any(|part| judge.has(part));
    let has_no_digit =
        |class| judge.has(&Part::Grid) && !('0'..='9').any(|digit| is_in(rule, &digit.to_string(), class));
    let can_show = |&class: &ClassId| match class {
        START | GOAL | VISITED => false,
        FLOOR | WALL if is_drawn => !has_no_digit(class),
        _ => {
            is_drawn || class == FLOOR || judge.has(&Part::Cells(class)) || class == WALL && judge.has(&Part::Obstacles)
        }
    };
    let meaning = |symbol: &String| rule.tiles.meaning(symbol);
    let is_paint = |class: ClassId| can_show(&class) && !marks.iter().any(|mark| is_in(rule, mark, class));
    let plain = (0..rule.tiles.classes.len()).filter_map(|class| rule.tiles.plain_symbol(class));
    // Only a drawn grid can put one cell in two classes.
    let fits = |symbol: &String| {
        let classes = meaning(symbol);
        !classes.is_empty() && classes.iter().all(|(class, _)| is_paint(*class)) && (is_drawn || classes.len() == 1)
    };
    let mut meanings = FxHashSet::default();
    let candidates = plain.chain(('!'..='~').map(String::from));
    let paints: Vec<_> = candidates.filter(|symbol| fits(symbol) && meanings.insert(meaning(symbol))).collect();
    if paints.is_empty() { Err("say what to draw with `--paint`".to_owned()) } else { Ok(paints) }
}

/// The names of the actions, if those are whole labels, and otherwise the directions.
fn plan_words(rule: &CheckedRule) -> Vec<String> {
    match &rule.directions[..] {
        _ if rule.actions.iter().all(|action| action.choices.is_empty()) => {
            rule.actions.iter().map(|action| action.name.clone()).collect()
        }
        [] => "^>v<".chars().map(String::from).collect(),
        own => own.iter().map(|(word, _)| word.to_uppercase()).collect(),
    }
}
