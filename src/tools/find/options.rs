//! Builds the scope of a search from the command line's options and the rules.

use super::judge_defaults::{judge_paints, plan_words};
use super::scope::{Mark, SearchScope, check_area};
use super::sketch::OPEN;
use crate::base::grid::Size;
use crate::base::text::{counted, quoted};
use crate::base::value::Value;
use crate::io::batch::Job;
use crate::language::room::{Drawing, field_key};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart, PLAN};
use crate::language::rule::tiles::{FLOOR, GOAL, START, WALL};
use crate::tools::generate::symbols::{check_symbol, floor_and_wall, needed_marks, symbols_of};
use crate::tools::generate::{Border, Domain, Sizes, VariedField};

const DEFAULT_SIZE: Size = Size { rows: 8, cols: 8 };
const ONE_CELL: Size = Size { rows: 1, cols: 1 };

/// The command-line options that shape the rooms of a search.
pub(crate) struct RoomOptions<'a> {
    pub sizes: Option<Sizes>,
    pub border: Border,
    pub sketch: Option<&'a Drawing>,
    pub marks: Option<&'a str>,
    pub paint: Option<&'a str>,
    pub vary: &'a [String],
}

impl SearchScope {
    /// Builds the scope from the options. If `judge` is given, every field that its input text holds varies. An error
    /// describes a bad option.
    pub fn new(job: &Job, room_options: &RoomOptions, judge: Option<&JudgeLayout>) -> Result<Self, String> {
        let rules = job.rules();
        let split = |option, text| symbols_of(&rules, option, text);
        let marks = room_options.marks.map(|marks| split("--marks", marks)).transpose()?;
        let paints = match (room_options.paint, judge) {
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
        // A single size only tells `find` where to look, and shrinking may go below it. A program's input must stay
        // within the sizes given.
        let bounds = room_options.sizes.filter(|sizes| judge.is_some() || sizes.least != sizes.most);
        let mut scope = Self {
            sizes: room_options.sizes,
            least: bounds.map_or(ONE_CELL, |sizes| sizes.least),
            variables: VariedField::read_all(room_options.vary, &rules, false)?,
            fixed,
            tiles: rules.iter().map(|rule| rule.tiles.clone()).collect(),
            ..Self::default()
        };
        if let Some(variable) = scope.variables.iter().find(|variable| scope.is_fixed(&variable.name)) {
            return Err(format!("--vary: another option gives every room its {}", quoted(&variable.name)));
        }
        let is_unread =
            |variable: &&VariedField| judge.is_some_and(|judge| judge.fields().all(|field| field != variable.name));
        if let Some(variable) = scope.variables.iter().find(is_unread) {
            return Err(format!("--vary: the rule's judge text does not hold {}", quoted(&variable.name)));
        }
        for paint in &paints {
            scope.symbol(rules[0], paint);
        }
        scope.paints = scope.symbols.len();
        if room_options.border.0 {
            let wall = rules[0].tiles.plain_symbol(WALL).ok_or("--border: the rule has no symbol that is only wall")?;
            scope.border = Some(scope.fixed_symbol(rules[0], &wall));
        }
        let marks = match room_options.sketch {
            Some(sketch) => scope.add_sketch(&rules, sketch, marks).map_err(|cause| format!("--sketch: {cause}"))?,
            None => marks,
        };
        scope.add_marks(&rules, marks, judge)?;
        scope.add_variables(&rules, judge);
        scope.check_types(&rules)?;
        scope.name_fields(&[]);
        Ok(scope)
    }

    /// Settles the sizes for a search that creates its own rooms. With a judge layout, the default range starts at one
    /// cell.
    pub fn for_new_rooms(mut self, judge: Option<&JudgeLayout>) -> Result<Self, String> {
        let usual = Sizes::between(if judge.is_some() { ONE_CELL } else { DEFAULT_SIZE }, DEFAULT_SIZE);
        let mut sizes = self.sizes.unwrap_or(usual);
        if judge.is_some_and(|judge| judge.has(&JudgePart::Size)) {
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
        if open_cells.is_some_and(|open| open < self.cells_for_marks().max(1)) {
            let cells = counted(self.cells_for_marks().max(1) as u64, "cell");
            return Err(format!("--sketch: it needs at least {cells} marked `?`"));
        }
        if sizes.least.rows > sizes.most.rows {
            return Err("--size: the rule's judge text has only square rooms".to_owned());
        }
        check_area(sizes.most).map_err(|cause| format!("--size: {cause}"))?;
        if sizes.most.area() < self.cells_for_marks() {
            let size = self.border().around(sizes.most);
            return Err(format!("a room of {size} has no place for {} marks", self.marks.len()));
        }
        Ok(self)
    }

    /// Takes the size and the fixed cells from a sketch. Returns the marks that the sketch does not already contain.
    fn add_sketch(
        &mut self,
        rules: &[&CheckedRule],
        sketch: &Drawing,
        mut marks: Option<Vec<String>>,
    ) -> Result<Option<Vec<String>>, String> {
        let (size, mut cells) = (sketch.size(), Vec::new());
        check_area(size)?;
        for text in (0..size.area()).map(|index| sketch.text(sketch.get(index))) {
            if text == OPEN {
                cells.push(0);
                continue;
            }
            check_symbol(rules, "in it", text)?;
            cells.push(self.fixed_symbol(rules[0], text));
            let is_alike =
                |mark: &String| mark == text || [mark, text].iter().all(|symbol| rules[0].tiles.is_in(symbol, START));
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

    /// Adds the given marks, and also a start and a goal if a rule needs one that nothing else supplies.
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
            if !is_needed
                || self.is_fixed(name)
                || self.symbols.iter().any(|symbol| rules[0].tiles.is_in(symbol, class))
            {
                continue;
            }
            let is_for_all = |symbol: &String| rules.iter().all(|rule| rule.tiles.is_in(symbol, class));
            // A symbol is used only if the first paint is floor. Otherwise it would cover a paint that matters, such as
            // a cost, so the mark becomes a field.
            let symbol = rules[0]
                .tiles
                .plain_symbol(class)
                .filter(|symbol| !is_read && is_for_all(symbol) && rules[0].tiles.is_in(&self.symbols[0], FLOOR));
            let mark = symbol.map_or(Mark::Field(class), |symbol| Mark::Symbol(self.symbol(rules[0], &symbol)));
            self.marks.push(mark);
        }
        if self.is_wall[..self.paints].iter().all(|&is_wall| is_wall) && self.marks.contains(&Mark::Field(START)) {
            return Err("--paint has only walls, and the start needs a cell that is not one".to_owned());
        }
        Ok(())
    }

    /// Adds the variables that vary without being asked for: the heading, and the fields of the judge's input text.
    fn add_variables(&mut self, rules: &[&CheckedRule], judge: Option<&JudgeLayout>) {
        let of_judge = judge.into_iter().flat_map(JudgeLayout::fields);
        let unasked = ["heading"].into_iter().chain(of_judge).filter_map(|name| {
            let default = rules[0].params.iter().find(|param| param.name == name).map(|param| &param.default);
            match default {
                Some(&Value::Whole(usual)) => Some(VariedField {
                    name: name.to_owned(),
                    varies: Domain::Number(usual.min(1)..=usual.saturating_mul(2).max(3)),
                }),
                _ => VariedField::read(name, rules).ok(),
            }
        });
        let plan = judge
            .filter(|judge| judge.has(&JudgePart::Plan))
            .map(|_| VariedField { name: PLAN.to_owned(), varies: Domain::Plan(plan_words(rules[0])) });
        // An arrow in a sketch fixes the heading.
        let is_arrow = |&symbol: &u32| {
            let symbol = self.symbols[symbol as usize].as_str();
            ["^", ">", "v", "<"].contains(&symbol) && rules[0].tiles.is_in(symbol, START)
        };
        let has_arrow = self.sketch.as_ref().is_some_and(|cells| cells.iter().any(is_arrow));
        for variable in unasked.chain(plan).filter(|variable| !(has_arrow && variable.name == "heading")) {
            self.add_variable(variable);
        }
    }
}
