//! The owner of a run: its rules and options, the files that it reads, and the outputs that it makes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use regex_lite::Regex;

use super::files::Files;
use super::settings::{GivenRule, Settings, find_param};
use super::staged::Staged;
use super::sweep;
use crate::analysis;
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::base::grid::Notation;
use crate::base::text::{distinct_names, quoted};
use crate::engine::kernel::CompiledRule;
use crate::engine::{Engine, PlanOptions, Request};
use crate::io::dataset::{Dataset, Dialect, Format, Maps, ReadOptions, Record, Sample};
use crate::io::results::{Layout, RowOptions, Study, StudyOptions, Variants};
use crate::language::room::field_key;
use crate::language::rule::judge_layout::PLAN;
use crate::language::rule::{CheckedRule, rule_path};

/// One of a job's rules.
pub(crate) struct JobRule {
    pub compiled: Arc<CompiledRule>,
    /// Its name, or its file's if another rule has that name too, and any params given to it alone.
    pub label: String,
    warnings: OnceLock<(usize, String)>,
}

pub(crate) struct Job {
    pub rules: Vec<JobRule>,
    pub variants: Variants,
    pub dialect: Arc<Dialect>,
    pub maps: Maps,
    pub settings: Settings,
    extract: Option<Arc<Regex>>,
    pub(super) files: Files,
}

impl JobRule {
    /// How many warnings there are about the rule itself, and their text, drawn under the rule's own.
    pub fn warnings(&self) -> &(usize, String) {
        self.warnings.get_or_init(|| {
            let warnings = analysis::warnings(&self.compiled);
            (warnings.len(), self.compiled.rule.source.warnings(&warnings))
        })
    }
}

impl Job {
    pub fn new(mut rules: Vec<GivenRule>, mut settings: Settings) -> Result<Self, Error> {
        let option = settings.reading.caller.words("--set", "params");
        for (name, _) in &settings.params {
            find_param(rules.iter().map(|given| &given.rule), name)
                .map_err(|cause| Error::Option(format!("{option}: {cause}")))?;
        }
        settings
            .assign_tiles(&mut rules.iter_mut().map(|given| &mut given.rule).collect::<Vec<_>>())
            .map_err(Error::Option)?;
        let variants = sweep::variants(&rules, &settings).map_err(Error::Option)?;
        let (files, labels, mut job_rules) = (Files::default(), labels(&rules), Vec::new());
        // A lone rule's own params are as good as those for every rule.
        let of_lone_rule = if let [given] = &rules[..] { given.params.clone() } else { Vec::new() };
        let counts = variants.all.chunk_by(|one, next| one.rule == next.rule).map(<[_]>::len);
        for ((GivenRule { rule, .. }, label), count) in rules.into_iter().zip(labels).zip(counts) {
            files.add_inputs(rule_path(&rule.source.file));
            let compiled = Arc::new(CompiledRule::new(rule).with_variants(count));
            job_rules.push(JobRule { compiled, label, warnings: OnceLock::new() });
        }
        settings.params.extend(of_lone_rule);
        let rules: Vec<_> = job_rules.iter().map(|job_rule| &job_rule.compiled.rule).collect();
        let dialect = Dialect::new(&rules, settings.reading.clone(), settings.limits.clone()).map_err(Error::Option)?;
        let maps = Maps::new(&settings.reading, &settings.limits).map_err(|error| Error::Option(error.to_string()))?;
        files.add_inputs(maps.read_so_far().keys().map(PathBuf::as_path));
        let extract = settings.extract.as_deref().map(Regex::new).transpose().map_err(|error| {
            Error::Option(format!(
                "{}: the pattern cannot be read: {error}",
                settings.reading.caller.words("--extract", "extract")
            ))
        })?;
        Ok(Self {
            extract: extract.map(Arc::new),
            dialect: Arc::new(dialect),
            rules: job_rules,
            variants,
            maps,
            settings,
            files,
        })
    }

    /// For rooms that roomwalk has written itself, which keep none of a dataset's spellings.
    pub fn for_own_rooms(mut self) -> Result<Self, Error> {
        let ReadOptions { origin, caller, .. } = self.settings.reading;
        self.settings.reading = ReadOptions { origin, caller, ..ReadOptions::default() };
        let dialect = Dialect::new(&self.rules(), self.settings.reading.clone(), self.settings.limits.clone());
        Ok(Self { dialect: Arc::new(dialect.map_err(Error::Option)?), ..self })
    }

    /// Opens the run's rooms.
    pub fn open(&self, paths: &[PathBuf], format: Option<Format>) -> Result<Dataset, Error> {
        let dataset = Dataset::open(paths, format, &self.dialect)?;
        self.files.add_inputs(dataset.files.iter().map(PathBuf::as_path));
        Ok(dataset)
    }

    /// Notes other files that the command reads, so that no output replaces them.
    pub fn also_reads<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) {
        self.files.add_inputs(paths);
    }

    /// Begins an output, unless it is one of the run's other files. `None` is standard output.
    pub fn create(&self, path: Option<&Path>) -> Result<Staged, Error> {
        self.files.add_output(path)?;
        Staged::create(path)
    }

    /// Puts a finished output in its place, unless it has turned out to be a map that some room names.
    pub fn commit(&self, output: Staged) -> Result<(), Error> {
        self.files.check()?;
        output.commit()
    }

    /// One for each rule, for a thread that fills this layout.
    pub fn engines(&self, layout: &Layout) -> Vec<Engine> {
        self.rules.iter().map(|job_rule| self.engine(job_rule, layout)).collect()
    }

    pub(super) fn engine(&self, job_rule: &JobRule, layout: &Layout) -> Engine {
        let Settings { kernel, reading: ReadOptions { caller, xy, .. }, ref limits, stays, .. } = self.settings;
        let plans = PlanOptions { stays, xy: xy == Some(true), extract: self.extract.clone() };
        Engine::new(
            job_rule.compiled.clone(),
            Request { wanted: layout.wanted, kernel, limits: limits.clone(), caller, plans },
        )
    }

    /// How the results of this record write a cell.
    #[inline]
    pub fn notation(&self, record: &Record) -> Notation {
        let reading = &self.settings.reading;
        Notation { origin: record.origin.or(reading.origin).unwrap_or(0), xy: reading.xy == Some(true) }
    }

    pub fn rules(&self) -> Vec<&CheckedRule> {
        self.rules.iter().map(|job_rule| &job_rule.compiled.rule).collect()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.rules.iter().map(|job_rule| job_rule.label.as_str()).collect()
    }

    /// Its rule's label, and its values of the swept params.
    pub fn variant_label(&self, variant: usize) -> String {
        self.rules[self.variants.all[variant].rule].label.clone() + &self.variants.describe(variant, None)
    }

    /// The warnings about the rules themselves. A rule that is given twice has its own once.
    pub fn rule_warnings(&self) -> BTreeSet<&str> {
        self.rules
            .iter()
            .map(JobRule::warnings)
            .filter(|(count, _)| *count > 0)
            .map(|(_, text)| text.as_str())
            .collect()
    }

    /// The columns of a run on a dataset that starts like `sample`.
    pub fn layout(&self, options: &RowOptions, sample: &Sample) -> Result<Layout, Error> {
        for name in self.dialect.renamed() {
            if let Some(lacking) = sample.lacks("--column", name).map_err(Error::Option)? {
                return Err(Error::Option(format!("{lacking} If only later rooms have it, give it to the first too")));
            }
        }
        let reading = &self.settings.reading;
        let replay =
            options.replay.clone().or_else(|| sample.has_plans.then(|| PLAN.to_owned())).filter(|_| !options.states);
        if let Some(rule) = self.rules().into_iter().find(|rule| rule.has_chance && replay.is_some()) {
            return Err(Error::Option(format!(
                "{} has `chance`, so a plan cannot be replayed: its actions may lead to many different states",
                quoted(&rule.name)
            )));
        }
        if self.settings.stays && replay.is_none() && reading.caller == Caller::CommandLine {
            return Err(Error::Option("--illegal is for the plans of --replay".to_owned()));
        }
        if self.settings.extract.is_some() && replay.is_none() && !options.states {
            let options = reading
                .caller
                .words("--extract is for the plans of --replay", "`extract` is for the plans of `replay`");
            return Err(Error::Option(options.to_owned()));
        }
        let replaced = self.settings.replaced_fields().into_iter();
        let replaced = replaced.map(|(field, text)| (self.dialect.name_for(&field).to_owned(), text)).collect();
        let (ignore, caller) = (reading.ignored.clone(), reading.caller);
        let options = &RowOptions {
            replay,
            replaced,
            ignore,
            caller,
            any: self.settings.any && !options.states,
            ..options.clone()
        };
        let mut sample = sample.clone();
        sample.add_aliases(reading.columns.iter().map(|(field, _)| field.as_str()));
        let mut layout = Layout::new(&self.rules(), &self.variants, options, &sample).map_err(Error::Option)?;
        if let Some(condition) = &options.condition {
            layout.add_filter(condition, &self.rules()).map_err(Error::Rule)?;
        }
        layout.warnings.extend(kept_cells_warning(&layout.names, &sample, reading));
        Ok(layout)
    }

    /// What a summary of such a run is to hold.
    pub fn study(&self, layout: &mut Layout, options: &StudyOptions) -> Result<Study, Error> {
        Study::new(layout, &self.rules(), &self.variants, options, self.settings.reading.caller)
    }

    /// Whether the start of the dataset has a field or param, under whatever name `--column` gives it.
    pub fn finds(&self, field: &str, sample: &Sample) -> bool {
        sample.has(self.dialect.name_for(field))
    }
}

fn labels(rules: &[GivenRule]) -> Vec<String> {
    let files = distinct_names(&rules.iter().map(|given| &given.typed).collect::<Vec<_>>());
    let label = |(given, file): (&GivenRule, &String)| {
        let is_shared = rules.iter().any(|other| other.rule.name == given.rule.name && other.typed != given.typed);
        given.spelt(if is_shared { file } else { &given.rule.name })
    };
    rules.iter().zip(&files).map(label).collect()
}

/// Kept cells are written as they were given, so whoever reads the results as a dataset needs the same options.
fn kept_cells_warning(columns: &[String], sample: &Sample, reading: &ReadOptions) -> Option<String> {
    let is_cell =
        |name: &&String| ["start", "goal", "obstacles"].iter().any(|field| field_key(name).starts_with(field));
    let kept = columns.iter().filter(|name| sample.has(name) && !field_key(name).ends_with("heading")).find(is_cell)?;
    let (how, option) = match reading.origin.map_or(sample.counts_from_one, |origin| origin == 1) {
        true => ("counted from 1", "--origin 1"),
        false if reading.xy == Some(true) => ("as x and y", "--xy"),
        false => return None,
    };
    Some(format!(
        "--keep writes {} {how}, as it was given; to read these results as rooms, say `{option}`",
        quoted(kept)
    ))
}
