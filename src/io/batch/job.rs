//! Defines `Job`, which owns a run: its rules and options, the files that it reads, and the outputs that it makes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use regex_lite::Regex;

use super::files::Files;
use super::settings::{GivenRule, Settings, check_param_exists};
use super::staged::Staged;
use super::sweep;
use crate::analysis;
use crate::base::error::Error;
use crate::base::grid::Notation;
use crate::base::text::distinct_names;
use crate::engine::kernel::CompiledRule;
use crate::engine::{Engine, PlanOptions, Request};
use crate::io::dataset::{Dataset, Dialect, Format, Maps, ReadOptions, Record, Sample};
use crate::io::results::{ResultLayout, Variants};
use crate::language::rule::{CheckedRule, rule_path};

/// One of a job's rules.
pub(crate) struct JobRule {
    pub compiled: Arc<CompiledRule>,
    /// The name shown to the user, followed by any params given to this rule alone. It is the rule's own name, or its
    /// file's if a different rule has the same name.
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
    /// Returns the number of warnings about the rule itself, and their text, which quotes the rule's source.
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
            check_param_exists(&rules, name).map_err(|cause| Error::Option(format!("{option}: {cause}")))?;
        }
        settings.assign_tiles(&mut rules).map_err(Error::Option)?;
        let variants = sweep::variants(&rules, &settings).map_err(Error::Option)?;
        let (files, labels, mut job_rules) = (Files::default(), labels(&rules), Vec::new());
        // If there is only one rule, its own params count as params of the whole run.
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

    /// Resets the reading options, for rooms that roomwalk has written itself and that so follow no dataset's
    /// conventions.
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

    /// Moves a finished output into place, unless the file has turned out to be a map that some room names.
    pub fn commit(&self, output: Staged) -> Result<(), Error> {
        self.files.check()?;
        output.commit()
    }

    /// Creates an engine for each rule, for one thread that computes the columns of `layout`.
    pub fn engines(&self, layout: &ResultLayout) -> Vec<Engine> {
        self.rules.iter().map(|job_rule| self.engine(job_rule, layout)).collect()
    }

    pub(super) fn engine(&self, job_rule: &JobRule, layout: &ResultLayout) -> Engine {
        let Settings { kernel, reading: ReadOptions { caller, xy, .. }, ref limits, stays, .. } = self.settings;
        let plans = PlanOptions { stays, xy: xy == Some(true), extract: self.extract.clone() };
        Engine::new(
            job_rule.compiled.clone(),
            Request { wanted: layout.wanted, kernel, limits: limits.clone(), caller, plans },
        )
    }

    /// Returns the notation in which this record's results write a cell's coordinates.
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

    /// Returns the label of the variant's rule, followed by its values of the swept params.
    pub fn variant_label(&self, variant: usize) -> String {
        self.rules[self.variants.all[variant].rule].label.clone() + &self.variants.describe(variant, None)
    }

    /// Returns the warnings about the rules themselves. Those of a rule that is given twice appear once.
    pub fn rule_warnings(&self) -> BTreeSet<&str> {
        self.rules
            .iter()
            .map(JobRule::warnings)
            .filter(|(count, _)| *count > 0)
            .map(|(_, text)| text.as_str())
            .collect()
    }

    /// Returns whether the start of the dataset has this field or param, under whatever name `--column` gives it.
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
