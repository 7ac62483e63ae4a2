//! Checks a job's options against its dataset, and derives from them the result columns and the summary table.

use super::job::Job;
use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::base::text::quoted;
use crate::base::value::Type;
use crate::io::dataset::{ReadOptions, Sample};
use crate::io::results::{ResultLayout, RowOptions, StudyOptions, SummaryPlan};
use crate::language::room::field_key;
use crate::language::rule::judge_layout::PLAN;

impl Job {
    /// Chooses the result columns for a dataset that starts like `sample`, and checks that the options suit it.
    pub fn layout(&self, options: &RowOptions, sample: &Sample) -> Result<ResultLayout, Error> {
        for name in self.dialect.renamed() {
            if let Some(lacking) = sample.lacks("--column", name).map_err(Error::Option)? {
                return Err(Error::Option(format!("{lacking} If only later rooms have it, give it to the first too")));
            }
        }
        let reading = &self.settings.reading;
        let replay =
            if options.states { None } else { options.replay.clone().or(sample.has_plans.then(|| PLAN.to_owned())) };
        if replay.is_some()
            && let Some(rule) = self.rules().into_iter().find(|rule| rule.has_chance)
        {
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
        let mut layout = ResultLayout::new(&self.rules(), &self.variants, options, &sample).map_err(Error::Option)?;
        if let Some(condition) = &options.condition {
            let filter = layout.expression("--where", condition, Type::Condition, &self.rules());
            layout.filter = Some(filter.map_err(Error::Rule)?);
        }
        layout.warnings.extend(kept_cells_warning(&layout.names, &sample, reading));
        Ok(layout)
    }

    /// Decides what the run's summary table holds, and adds the fields and columns that it needs to `layout`.
    pub fn study(&self, layout: &mut ResultLayout, options: &StudyOptions) -> Result<SummaryPlan, Error> {
        SummaryPlan::new(layout, &self.rules(), &self.variants, options)
    }
}

/// Returns a warning if `--keep` copies coordinates that are not in the default notation. They are written as they were
/// given, so whoever reads the results as a dataset needs the same option.
fn kept_cells_warning(columns: &[String], sample: &Sample, reading: &ReadOptions) -> Option<String> {
    let is_cell =
        |name: &&String| ["start", "goal", "obstacles"].iter().any(|field| field_key(name).starts_with(field));
    let kept = columns.iter().filter(|name| sample.has(name) && !field_key(name).ends_with("heading")).find(is_cell)?;
    let counts_from_one = reading.origin.map_or(sample.counts_from_one, |origin| origin == 1);
    let (how, option) = if counts_from_one {
        ("counted from 1", "--origin 1")
    } else if reading.xy == Some(true) {
        ("as x and y", "--xy")
    } else {
        return None;
    };
    Some(format!(
        "--keep writes {} {how}, as it was given; to read these results as rooms, say `{option}`",
        quoted(kept)
    ))
}
