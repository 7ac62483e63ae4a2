//! One run's columns, with what is kept, expected and asked of each row.

use rustc_hash::FxHashSet;

use super::columns::{self, Expression, Named, RowOptions, Source, converted, letter};
use super::expect;
use super::names::unique;
use super::row::Row;
use super::same::Sameness;
use super::states::StateColumn;
use super::variants::Variants;
use crate::base::caller::Caller;
use crate::base::column::{Column, Wanted};
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::outcome::Outcome;
use crate::base::text::{nearest, quoted, suggestion};
use crate::base::value::{Type, Value};
use crate::engine::kernel::any;
use crate::io::dataset::{Record, Sample};
use crate::language::room::{FIELDS, field_key, spell};
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, Mode};

pub(crate) struct Layout {
    pub names: Vec<String>,
    sources: Vec<Source>,
    /// The fields that it needs beyond a room's own, to make a `Finder` with.
    pub fields: Vec<String>,
    pub plan_field: Option<usize>,
    /// A column's name and source, and the field that it must match. Those that `--expect` names come first.
    expectations: Vec<(String, Source, usize)>,
    /// The fields that `--expect` names.
    pub expected_fields: Vec<String>,
    /// The fields that the start of the dataset showed. Any other comes too late to have a column.
    sample: Sample,
    keeps_all: bool,
    /// The keys of the fields that options replace.
    replaced: Vec<String>,
    /// Whether a row may have members that others lack, as in JSON.
    pub has_free_rows: bool,
    tolerance: Decimal,
    /// Of each rule.
    directions: Vec<Vec<(String, Direction)>>,
    /// The rule of each variant.
    pub rule_of: Vec<usize>,
    /// Whether a row has the answers of several rules side by side. Otherwise it has that of one variant.
    pub is_wide: bool,
    filter: Option<Expression>,
    sameness: Sameness,
    /// Every column that answers could fill, for `--where`.
    available: Named,
    /// The same for a row of one variant, even where the rows that are written are wide.
    of_variant: Named,
    pub wanted: Wanted,
    pub lists_states: bool,
    /// Whether some rule is a search for a best path, which `--any` could make easier.
    pub seeks_best_paths: bool,
    caller: Caller,
    /// Whether an expression reads a field of the room.
    pub reads_fields: bool,
    pub warnings: Vec<String>,
}

impl Layout {
    /// The error is about an option.
    pub fn new(
        rules: &[&CheckedRule],
        variants: &Variants,
        options: &RowOptions,
        sample: &Sample,
    ) -> Result<Self, String> {
        let mut layout = Self {
            names: vec!["id".to_owned()],
            sources: vec![Source::Id],
            fields: Vec::new(),
            plan_field: None,
            expectations: Vec::new(),
            expected_fields: options.expect.iter().map(|(_, field)| field.clone()).collect(),
            sample: sample.clone(),
            keeps_all: options.keep.iter().any(|name| name == "all"),
            replaced: options.replaced.iter().map(|(field, _)| field_key(field)).collect(),
            has_free_rows: options.has_free_rows,
            tolerance: options.tolerance,
            directions: rules.iter().map(|rule| rule.directions.clone()).collect(),
            rule_of: variants.all.iter().map(|variant| variant.rule).collect(),
            is_wide: rules.len() > 1 && !options.long,
            filter: None,
            sameness: Sameness::default(),
            available: Vec::new(),
            of_variant: Vec::new(),
            wanted: Wanted { edges: options.edges, any_path: options.any, ..Wanted::default() },
            lists_states: options.states,
            seeks_best_paths: !(options.any || options.states || options.replay.is_some())
                && rules.iter().any(|rule| any::suits(rule)),
            caller: options.caller,
            reads_fields: false,
            warnings: sample.warnings.clone(),
        };
        layout.plan_field = options
            .replay
            .as_deref()
            .map(|name| layout.field(options.caller.words("--replay", "replay"), name))
            .transpose()?;
        let own = columns::own_columns(rules, options);
        let (shown, available) = match () {
            _ if options.states => columns::state_columns(rules[0], options)?,
            _ if layout.is_wide => columns::wide_columns(rules, options)?,
            _ => (columns::shown_among(&own, rules, options)?, own.clone()),
        };
        if !options.states {
            layout.add_expectations(options, sample, &available)?;
        }
        let matches = (!layout.expectations.is_empty()).then(|| ("matches".to_owned(), Source::Matches));
        let last = if layout.is_wide {
            ("same".to_owned(), Source::Same)
        } else {
            ("error".to_owned(), Source::Answer(0, Column::Error))
        };
        let results: Vec<_> = shown.into_iter().chain(matches).chain([last]).collect();
        let mut taken = results.iter().map(|(name, _)| name).chain(&layout.names).map(|name| field_key(name)).collect();
        layout.refuse_hidden_params(rules, options, &taken)?;
        let about = variants.columns().into_iter().filter(|_| options.long);
        let about: Named = about.map(|(name, source)| (unique(&name, "in_", &mut taken), source)).collect();
        layout.add_kept(options, sample, taken)?;
        layout.of_variant = [&about[..], &own].concat();
        for (name, source) in about.into_iter().chain(results) {
            layout.want(&source);
            layout.names.push(name);
            layout.sources.push(source);
        }
        let of_rule = |rule| {
            let column = |(_, source): &(_, Source)| {
                if let Source::Answer(at, column) = *source { (at == rule).then_some(column) } else { None }
            };
            available.iter().filter_map(column).collect()
        };
        if !options.same_on.is_empty() && !layout.is_wide {
            return Err("--same-on is for several rules side by side".to_owned());
        }
        layout.sameness = Sameness::new(&options.same_on, rules, of_rule, &mut layout.wanted)?;
        layout.available = available;
        layout.check_wanted(rules)?;
        Ok(layout)
    }

    /// Refuses what a search for any path cannot give. Call it whenever more has been asked for.
    pub fn check_wanted(&self, rules: &[&CheckedRule]) -> Result<(), String> {
        let why = if !self.wanted.any_path {
            return Ok(());
        } else if self.plan_field.is_some() {
            "a replay follows its own plan".to_owned()
        } else if let Some(rule) = rules.iter().find(|rule| rule.has_chance) {
            format!("{} has `chance`, so there is no one path to find", quoted(&rule.name))
        } else if rules.iter().all(|rule| rule.mode != Mode::Search) {
            format!("a {} does not search for a path", rules[0].mode.name())
        } else if self.wanted.best_paths || self.wanted.best_first {
            let column = if self.wanted.best_paths { "best_paths" } else { "best_first" };
            format!("the column `{column}` is about best paths, which are then not known")
        } else if let Some(rule) = rules.iter().find(|rule| rule.uses.intersects(Uses::ON_BEST_PATH)) {
            format!("a report of {} reads `on_best_path`, which is then not known", quoted(&rule.name))
        } else {
            return Ok(());
        };
        Err(format!("{} cannot be used: {why}", self.caller.words("--any", "`any`")))
    }

    fn want(&mut self, source: &Source) {
        match source {
            Source::Answer(_, column) => self.wanted.add(*column),
            Source::ByRule(columns, _) => columns.iter().flatten().for_each(|column| self.wanted.add(*column)),
            Source::IsText(source, _) => self.want(source),
            Source::State(StateColumn::Value) => self.wanted.value = true,
            _ => {}
        }
    }

    /// The number that a `Finder` will know the field by.
    pub(super) fn field(&mut self, option: &str, name: &str) -> Result<usize, String> {
        if let Some(doubt) = self.sample.lacks(option, name)? {
            self.warnings.push(doubt);
        }
        self.fields.push(name.to_owned());
        Ok(FIELDS.len() + self.fields.len() - 1)
    }

    pub fn field_name(&self, field: usize) -> &str {
        &self.fields[field - FIELDS.len()]
    }

    fn add_expectations(
        &mut self,
        options: &RowOptions,
        sample: &Sample,
        available: &[(String, Source)],
    ) -> Result<(), String> {
        let find = |column: &str| available.iter().find(|(name, _)| field_key(name) == field_key(column));
        let is_comparison = find("outcome").is_none();
        let unasked = sample
            .all()
            .iter()
            .filter(|field| options.ignore.iter().all(|ignored| field_key(ignored) != field_key(field)))
            .filter_map(|field| Some((field_key(field).strip_prefix("expect_")?.to_owned(), field.clone())));
        let unasked = unasked.filter(|(column, field)| {
            options.expect.iter().all(|asked| field_key(&asked.0) != *column && field_key(&asked.1) != field_key(field))
        });
        for (at, (column, field)) in options.expect.iter().cloned().chain(unasked).enumerate() {
            let Some((name, source)) = find(&column) else {
                let problem = format!(
                    "this run has no column {}; {}",
                    quoted(&column),
                    suggestion(&column, available.iter().map(|(name, _)| &**name))
                );
                if at < options.expect.len() {
                    return Err(format!("--expect COLUMN=FIELD: {problem}"));
                }
                let unchecked = format!("the field {} is not checked: {problem}", quoted(&field));
                if !is_comparison && nearest(&column, available.iter().map(|(name, _)| &**name)).is_some() {
                    let option = options.caller.words(format!("`--ignore {field}`"), "`ignore`".to_owned());
                    return Err(format!("{unchecked} If it is no expectation, pass it over with {option}"));
                }
                self.warnings.push(unchecked);
                continue;
            };
            let field = self.field("--expect", &field)?;
            self.want(source);
            self.expectations.push((name.clone(), source.clone(), field));
        }
        Ok(())
    }

    fn refuse_hidden_params(
        &self,
        rules: &[&CheckedRule],
        options: &RowOptions,
        taken: &FxHashSet<String>,
    ) -> Result<(), String> {
        let mut params = rules.iter().flat_map(|rule| &rule.params).filter(|_| self.keeps_all);
        let Some(param) = params.find(|param| taken.contains(&field_key(&param.name))) else { return Ok(()) };
        Err(format!(
            "{} all: the results would not read back as the same rooms, since {} is both a param and a result column; \
             name the fields to keep",
            options.caller.words("--keep", "keep"),
            quoted(&param.name)
        ))
    }

    /// `taken` has the keys of the other columns.
    fn add_kept(&mut self, options: &RowOptions, sample: &Sample, mut taken: FxHashSet<String>) -> Result<(), String> {
        let option = options.caller.words("--keep", "keep");
        let mut kept = FxHashSet::from_iter(["id".to_owned()]);
        // Under `all` the results are a dataset that gives the same answers, so they hold what options gave the rooms.
        let replaced = if self.keeps_all && !sample.all().is_empty() { &options.replaced[..] } else { &[] };
        let added = replaced.iter().filter(|(_, text)| !text.is_empty()).map(|(field, _)| field);
        let all: Vec<_> = sample.unasked().chain(added).collect();
        for asked in &options.keep {
            let fields = if asked == "all" { &all[..] } else { &[asked] };
            for &field in fields.iter().filter(|field| kept.insert(field_key(field))) {
                let source = match replaced.iter().rfind(|(name, _)| field_key(name) == field_key(field)) {
                    Some((_, text)) => Source::Given(text.clone()),
                    None => Source::Field(self.field(option, field)?),
                };
                self.names.push(unique(field, "in_", &mut taken));
                self.sources.push(source);
            }
        }
        Ok(())
    }

    /// The error is drawn under the condition.
    pub fn add_filter(&mut self, condition: &str, rules: &[&CheckedRule]) -> Result<(), String> {
        self.filter = Some(self.expression("--where", condition, Type::Condition, rules)?);
        Ok(())
    }

    /// The columns that it names are then worked out. The error is drawn under the text, which `option` gave.
    pub fn expression(
        &mut self,
        option: &str,
        text: &str,
        wanted: Type,
        rules: &[&CheckedRule],
    ) -> Result<Expression, String> {
        let shown = self.names.iter().cloned().zip(self.sources.iter().cloned());
        let columns = shown.chain(self.available.clone()).collect();
        self.expression_over((columns, self.is_wide), option, text, wanted, rules)
    }

    /// The same for a number that is asked of each variant's own row.
    pub(super) fn measure(&mut self, option: &str, text: &str, rules: &[&CheckedRule]) -> Result<Expression, String> {
        let shown = self.names.iter().cloned().zip(self.sources.iter().cloned());
        let columns = shown.filter(|(_, source)| source.is_field()).chain(self.of_variant.clone()).collect();
        self.expression_over((columns, false), option, text, Type::Decimal, rules)
    }

    fn expression_over(
        &mut self,
        (columns, is_wide): (Named, bool),
        option: &str,
        text: &str,
        wanted: Type,
        rules: &[&CheckedRule],
    ) -> Result<Expression, String> {
        let mut outcomes = Named::new();
        for (at, rule) in rules.iter().enumerate().filter(|_| !self.lists_states) {
            let (lead, answer) = if is_wide { (format!("{}_", letter(at)), at) } else { (String::new(), 0) };
            let named = |outcome: Outcome| (format!("{lead}{}", outcome.name()), Source::Is(answer, outcome));
            outcomes.extend(rule.outcomes().into_iter().map(named));
        }
        let read = |names: [&[_]; 2]| Expression::new(option, text, &names.concat(), wanted, rules);
        // A kept field, such as `goal`, hides the outcome of its name only where a number fits.
        let expression = read([&columns, &outcomes]).or_else(|_| read([&outcomes, &columns]))?;
        let Expression { formula, columns } = &expression;
        for (_, (source, _)) in columns.iter().enumerate().filter(|&(name, _)| formula.reads(name)) {
            self.want(source);
            let source = if let Source::IsText(source, _) = source { source } else { source };
            self.reads_fields |= matches!(source, Source::Field(_));
        }
        self.check_wanted(rules)?;
        Ok(expression)
    }

    #[inline]
    fn datum<'a>(&self, source: &'a Source, row: &'a Row) -> Datum<'a> {
        match *source {
            Source::Id => row.id(),
            Source::Field(field) => row.finder.position(field).map_or(Datum::Empty, |at| row.kept(at)),
            Source::Given(ref text) if text.is_empty() => Datum::Empty,
            Source::Given(ref text) => Datum::Text(text.into()),
            Source::Answer(rule, column) => column.of(&row.answers[rule], row.notation),
            Source::ByRule(ref columns, of_type) => match columns[self.rule_of[row.variant]] {
                Some(column) => converted(column.of(&row.answers[0], row.notation), of_type),
                None => Datum::Empty,
            },
            Source::ByVariant(ref values, _) => values[row.variant].borrowed(),
            Source::IsText(ref source, ref text) => Datum::Condition(self.is_text(source, text, row)),
            Source::Is(rule, ref outcome) => Datum::Condition(row.answers[rule].outcome == *outcome),
            Source::State(column) => {
                row.state.and_then(|state| column.datum(state, row.notation.origin)).unwrap_or(Datum::Empty)
            }
            Source::Matches => self.misses(row).map_or(Datum::Empty, |misses| Datum::Condition(misses.is_empty())),
            Source::Same => self.is_same(row).map_or(Datum::Empty, Datum::Condition),
        }
    }

    fn is_approximate(&self, source: &Source, row: &Row) -> bool {
        match source {
            Source::Answer(rule, column) => column.is_approximate(&row.answers[*rule]),
            Source::ByRule(columns, _) => {
                columns[self.rule_of[row.variant]].is_some_and(|column| column.is_approximate(&row.answers[0]))
            }
            _ => false,
        }
    }

    /// Whether the column at this place holds floats, which have more digits than a decimal.
    pub fn holds_floats(&self, place: usize) -> bool {
        self.sources[place] == Source::State(StateColumn::Probability)
    }

    fn is_text(&self, source: &Source, text: &str, row: &Row) -> bool {
        match self.datum(source, row) {
            Datum::Text(found) => found.trim() == text.trim(),
            found => found.to_string() == text.trim(),
        }
    }

    /// The rows of a room that has an answer for each variant.
    #[inline]
    pub fn rows<'r>(&self, room: &Row<'r>) -> impl Iterator<Item = Row<'r>> {
        (0..self.rows_a_room()).map(|variant| if self.is_wide { *room } else { self.narrowed(room, variant) })
    }

    pub fn rows_a_room(&self) -> usize {
        if self.is_wide { 1 } else { self.rule_of.len() }
    }

    /// The room's row for one variant.
    #[inline]
    pub fn narrowed<'r>(&self, room: &Row<'r>, variant: usize) -> Row<'r> {
        let rule = self.rule_of[variant];
        Row { answers: &room.answers[variant..=variant], engines: &room.engines[rule..=rule], variant, ..*room }
    }

    pub fn data<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = Datum<'a>> {
        self.sources.iter().map(|source| self.datum(source, row))
    }

    /// The type of each column's values; `None` for text.
    pub fn types(&self, rules: &[&CheckedRule]) -> Vec<Option<Type>> {
        self.sources.iter().map(|source| source.of_type(rules)).collect()
    }

    /// Each expectation that the row misses, in words. `None` if it has none to meet.
    pub fn misses(&self, row: &Row) -> Option<Vec<String>> {
        let mut expected = self
            .expectations
            .iter()
            .filter_map(|(name, source, field)| Some((name, source, row.finder.text(row.record, *field)?.trim())))
            .filter(|(name, source, expected)| {
                let is_word = matches!(source, Source::Answer(_, Column::Path | Column::Outcome)) || *name == "path";
                is_word || !spell::is_absent(expected)
            })
            .peekable();
        expected.peek()?;
        let (mut misses, mut must_arrive) = (Vec::new(), self.plan_field.is_some());
        for (name, source, expected) in expected {
            must_arrive &= !matches!(source, Source::Answer(_, Column::Outcome));
            let found = self.datum(source, row);
            let precision = found.number().filter(|_| self.is_approximate(source, row)).map(Decimal::precision);
            let tolerance = self.tolerance.max(precision.unwrap_or_default());
            if !expect::matches(&found, expected, tolerance, &self.directions[self.rule_of[row.variant]]) {
                let found = if found == Datum::Empty { "nothing".to_owned() } else { quoted(&found.to_string()) };
                misses.push(format!("{name}: expected {}, found {found}", quoted(expected)));
            }
        }
        let short = row.answers.iter().find(|answer| must_arrive && answer.outcome != Outcome::Goal);
        misses.extend(short.map(|answer| format!("outcome: expected `goal`, found `{}`", answer.outcome.name())));
        Some(misses)
    }

    /// Whether the row has a value in the field that the Nth `--expect` names.
    pub fn has_expectation(&self, row: &Row, nth: usize) -> bool {
        row.finder.text(row.record, self.expectations[nth].2).is_some_and(|text| !spell::is_absent(text))
    }

    /// Whether a field of this name first appears after the columns were settled.
    pub fn is_late(&self, name: &str) -> bool {
        self.sample.is_partial && !self.sample.has(name)
    }

    /// The fields of the record that `--keep all` has no column for, by their position.
    pub fn late_kept<'r>(&'r self, record: &'r Record) -> impl Iterator<Item = (usize, &'r String)> {
        let names = if self.keeps_all && self.sample.is_partial { &record.names[..] } else { &[] };
        let has_column = |name: &str| self.names.iter().any(|column| field_key(column) == field_key(name));
        names.iter().enumerate().filter(move |(_, name)| {
            self.is_late(name) && !has_column(name) && !self.replaced.contains(&field_key(name))
        })
    }

    /// The bytes that the id and the kept fields add to each row of the room.
    pub fn kept_bytes(&self, row: &Row) -> usize {
        let kept = self.sources.iter().filter(|source| source.is_field());
        kept.map(|source| self.datum(source, row).to_string().len()).sum()
    }

    /// Whether the room's own row is written. In a table of states, only that of a room that has none is.
    pub fn writes(&self, row: &Row) -> bool {
        if self.lists_states { !row.answers[0].outcome.is_answer() } else { self.admits(row) }
    }

    /// Whether `--where` lets the row be written.
    pub fn admits(&self, row: &Row) -> bool {
        self.filter.as_ref().is_none_or(|filter| self.value(filter, row).is_some_and(|value| value.holds()))
    }

    /// How far the row is from meeting `--where`.
    pub fn shortfall(&self, row: &Row) -> f64 {
        self.filter.as_ref().map_or(0.0, |filter| filter.formula.shortfall(self.names_of(filter, row)))
    }

    /// `None` if it needs a value that the row lacks.
    pub fn value(&self, expression: &Expression, row: &Row) -> Option<Value> {
        expression.formula.value(self.names_of(expression, row))
    }

    fn names_of(&self, Expression { columns, .. }: &Expression, row: &Row) -> impl Fn(usize) -> Option<Value> {
        |name| self.datum(&columns[name].0, row).value(columns[name].1)
    }

    /// Whether all the rules agree on the room. `None` if there is nothing to compare.
    #[inline]
    pub fn is_same(&self, row: &Row) -> Option<bool> {
        self.sameness.holds(row)
    }
}
