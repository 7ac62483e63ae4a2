//! Builds a `ResultLayout` from the options, and adds what the expressions of a run need to it.

use rustc_hash::FxHashSet;

use super::ResultLayout;
use crate::base::column::{Column, Wanted};
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::base::value::Type;
use crate::engine::kernel::any;
use crate::io::dataset::Sample;
use crate::io::results::columns::{self, ColumnSource, Expression, NamedColumns, RowOptions, letter};
use crate::io::results::names::unique;
use crate::io::results::same::Sameness;
use crate::io::results::states;
use crate::io::results::variants::Variants;
use crate::language::room::field_key;
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, Mode};

impl ResultLayout {
    /// Chooses the columns for a dataset that starts like `sample`. An error is a message about an option.
    pub fn new(
        rules: &[&CheckedRule],
        variants: &Variants,
        options: &RowOptions,
        sample: &Sample,
    ) -> Result<Self, String> {
        let mut layout = Self {
            options: options.clone(),
            names: vec!["id".to_owned()],
            sources: vec![ColumnSource::Id],
            fields: Vec::new(),
            plan_field: None,
            expectations: Vec::new(),
            sample: sample.clone(),
            keeps_all: options.keep.iter().any(|name| name == "all"),
            directions: rules.iter().map(|rule| rule.directions.clone()).collect(),
            rule_of: variants.all.iter().map(|variant| variant.rule).collect(),
            is_wide: rules.len() > 1 && !options.long,
            filter: None,
            sameness: Sameness::default(),
            available: Vec::new(),
            of_variant: Vec::new(),
            wanted: Wanted { edges: options.edges, any_path: options.any, ..Wanted::default() },
            seeks_best_paths: !(options.any || options.states || options.replay.is_some())
                && rules.iter().any(|rule| any::suits(rule)),
            reads_fields: false,
            warnings: sample.warnings.clone(),
        };
        if let Some(name) = &options.replay {
            layout.plan_field = Some(layout.field(options.caller.words("--replay", "replay"), name)?);
        }
        let own = columns::own_columns(rules, options);
        let (mut results, available) = if options.states {
            let columns = states::columns(rules[0], &options.with, options.edges, options.caller)?;
            (columns.into_iter().map(|(name, column)| (name, ColumnSource::State(column))).collect(), Vec::new())
        } else if layout.is_wide {
            columns::wide_columns(rules, options)?
        } else {
            (columns::shown_among(&own, rules, options)?, own.clone())
        };
        if !options.states {
            layout.add_expectations(options, sample, &available)?;
        }
        if !layout.expectations.is_empty() {
            results.push(("matches".to_owned(), ColumnSource::Matches));
        }
        if layout.is_wide {
            results.push(("same".to_owned(), ColumnSource::Same));
        } else {
            results.push(("error".to_owned(), ColumnSource::Answer(0, Column::Error)));
        }
        let mut taken = results.iter().map(|(name, _)| name).chain(&layout.names).map(|name| field_key(name)).collect();
        if layout.keeps_all {
            refuse_hidden_params(rules, options, &taken)?;
        }
        let mut about = if options.long { variants.columns() } else { Vec::new() };
        for (name, _) in &mut about {
            *name = unique(name, "in_", &mut taken);
        }
        layout.add_kept(options, sample, taken)?;
        layout.of_variant = [&about[..], &own].concat();
        for (name, source) in about.into_iter().chain(results) {
            layout.want(&source);
            layout.names.push(name);
            layout.sources.push(source);
        }
        let of_rule = |rule| {
            let column = |(_, source): &(_, ColumnSource)| {
                if let ColumnSource::Answer(at, column) = *source { (at == rule).then_some(column) } else { None }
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
        if !self.wanted.any_path {
            return Ok(());
        }
        let why = if self.plan_field.is_some() {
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
        Err(format!("{} cannot be used: {why}", self.options.caller.words("--any", "`any`")))
    }

    /// Adds the columns of `--keep`. `taken` holds the keys of the other columns, whose names they must avoid.
    fn add_kept(&mut self, options: &RowOptions, sample: &Sample, mut taken: FxHashSet<String>) -> Result<(), String> {
        let option = options.caller.words("--keep", "keep");
        let mut kept = FxHashSet::from_iter(["id".to_owned()]);
        // The results of `--keep all` must read back as the same rooms, so they include the values that options gave.
        let replaced = if self.keeps_all && !sample.all().is_empty() { &options.replaced[..] } else { &[] };
        let added = replaced.iter().filter(|(_, text)| !text.is_empty()).map(|(field, _)| field);
        let all: Vec<_> = sample.all().iter().chain(added).collect();
        for asked in &options.keep {
            let fields = if asked == "all" { &all[..] } else { &[asked] };
            for &field in fields.iter().filter(|field| kept.insert(field_key(field))) {
                let source = match replaced.iter().rfind(|(name, _)| field_key(name) == field_key(field)) {
                    Some((_, text)) => ColumnSource::Given(text.clone()),
                    None => ColumnSource::Field(self.field(option, field)?),
                };
                self.names.push(unique(field, "in_", &mut taken));
                self.sources.push(source);
            }
        }
        Ok(())
    }

    /// Parses the expression that `option` gave, and asks the engine for the columns that it reads. An error is a
    /// diagnostic that quotes the text.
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

    /// Parses a numeric expression that is evaluated on each variant's own row, even if the written rows are wide.
    pub(in crate::io::results) fn measure(
        &mut self,
        option: &str,
        text: &str,
        rules: &[&CheckedRule],
    ) -> Result<Expression, String> {
        let shown = self.names.iter().cloned().zip(self.sources.iter().cloned());
        let columns = shown.filter(|(_, source)| source.is_field()).chain(self.of_variant.clone()).collect();
        self.expression_over((columns, false), option, text, Type::Decimal, rules)
    }

    fn expression_over(
        &mut self,
        (columns, is_wide): (NamedColumns, bool),
        option: &str,
        text: &str,
        wanted: Type,
        rules: &[&CheckedRule],
    ) -> Result<Expression, String> {
        let mut outcomes = NamedColumns::new();
        for (at, rule) in rules.iter().enumerate().filter(|_| !self.options.states) {
            let (lead, answer) = if is_wide { (format!("{}_", letter(at)), at) } else { (String::new(), 0) };
            let named = |outcome: Outcome| (format!("{lead}{}", outcome.name()), ColumnSource::Is(answer, outcome));
            outcomes.extend(rule.outcomes().into_iter().map(named));
        }
        let read = |names: [&[_]; 2]| Expression::new(option, text, &names.concat(), wanted, rules);
        // A name such as `goal` may be both a kept field and an outcome. It means the field, unless the expression is
        // then invalid.
        let expression = read([&columns, &outcomes]).or_else(|_| read([&outcomes, &columns]))?;
        let Expression { formula, columns } = &expression;
        for (_, (source, _)) in columns.iter().enumerate().filter(|&(name, _)| formula.reads(name)) {
            self.want(source);
            let source = if let ColumnSource::IsText(source, _) = source { source } else { source };
            self.reads_fields |= matches!(source, ColumnSource::Field(_));
        }
        self.check_wanted(rules)?;
        Ok(expression)
    }
}

/// Refuses `--keep all` if a result column has a param's name, since it would be read back as that param.
fn refuse_hidden_params(rules: &[&CheckedRule], options: &RowOptions, taken: &FxHashSet<String>) -> Result<(), String> {
    let mut params = rules.iter().flat_map(|rule| &rule.params);
    let Some(param) = params.find(|param| taken.contains(&field_key(&param.name))) else { return Ok(()) };
    Err(format!(
        "{} all: the results would not read back as the same rooms, since {} is both a param and a result column; \
         name the fields to keep",
        options.caller.words("--keep", "keep"),
        quoted(&param.name)
    ))
}
