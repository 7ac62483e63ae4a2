use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::{Deserialize, Serialize};

use super::evaluator::Options;
use super::rule::Rule;
use super::table::{self, Source, Table};
use crate::base::error::Error;
use crate::io::batch::{GivenRule, Job, Settings};
use crate::io::dataset::Sample;
use crate::io::results::{self, Objective, RowOptions, StudyOptions, SummaryTable};

/// The variants that a [`Comparison`] runs, and how it summarizes them. Start from [`Study::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Study {
    /// The params to sweep, each with the values that it takes, spelt as in a dataset.
    pub sweep: Vec<(String, Vec<String>)>,
    /// The fields by which the summary groups rooms.
    pub by: Vec<String>,
    /// An expression over a row's columns. The default is the cost of the rooms that end in `goal`.
    pub measure: Option<String>,
    /// Whether more of `measure` is better.
    pub maximize: bool,
}

/// Runs several rules and params on the same rooms, as `roomwalk compare --long` does.
///
/// ```
/// use roomwalk::{Comparison, Options, Room, Rule, Source, Study, Tally};
///
/// let mut study = Study::default();
/// study.sweep.push(("longest".into(), vec!["1".into(), "3".into()]));
/// let rules = [("robot".to_owned(), Rule::load("turn-and-advance")?)];
/// let comparison = Comparison::new(&rules, &study, &Options::default())?;
///
/// let mut tally = Tally::default();
/// let rows = comparison.results(Source::Rooms(&[Room::new().with("grid", ">..G")]), Some(&mut tally))?;
/// assert_eq!(rows.rows().len(), 2);
/// assert_eq!(comparison.summary(&tally)?.columns().last().unwrap().name, "wins");
/// # Ok::<(), roomwalk::Error>(())
/// ```
pub struct Comparison {
    job: Job,
    rows: RowOptions,
    study: StudyOptions,
}

// A comparison is unwind safe because compiled rules hold no state, and an engine that a panic interrupts is thrown
// away.
impl UnwindSafe for Comparison {}
impl RefUnwindSafe for Comparison {}

/// The counts behind a summary. It can be serialized, to reach another process that runs the same release.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally(results::MeasureCounts);

impl Tally {
    /// Adds the counts of other rooms under the same comparison.
    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }
}

impl Comparison {
    /// Creates a comparison. Each rule is paired with the name that it has in the column `rule`.
    ///
    /// # Errors
    /// Returns [`Error::Option`] if there is no rule, no rule has one of the params, or a value has the wrong type.
    pub fn new(rules: &[(String, Rule)], study: &Study, options: &Options) -> Result<Self, Error> {
        if rules.is_empty() {
            return Err(Error::Option("a comparison needs a rule".to_owned()));
        }
        let given = |(name, rule): &(String, Rule)| GivenRule { typed: name.clone(), ..GivenRule::new(&rule.0, &[]) };
        let mut settings =
            Settings { params: options.params.clone(), sweeps: study.sweep.clone(), ..options.settings() };
        settings.reading.asked.extend(study.by.clone());
        let objective = study.measure.clone().map(|text| Objective { text, is_maximized: study.maximize });
        Ok(Self {
            job: Job::new(rules.iter().map(given).collect(), settings)?,
            rows: RowOptions { long: true, ..options.rows() },
            study: StudyOptions { by: study.by.clone(), objective, needs_measure: true },
        })
    }

    /// Returns a row for each room and variant. If a tally is given, the rooms are also counted in it.
    ///
    /// # Errors
    /// Fails as [`Evaluator::results`](crate::Evaluator::results) does, and with a tally, also as
    /// [`Comparison::summary`] does.
    pub fn results(&self, source: Source, tally: Option<&mut Tally>) -> Result<Table, Error> {
        table::fill(&self.job, &self.rows, tally.map(|tally| (&self.study, &mut tally.0)), source)
    }

    /// Returns a row for each group and variant, as `--summary` writes them.
    ///
    /// # Errors
    /// Returns [`Error::Rule`] for a bad measure. Returns [`Error::Option`] if a rule needs a measure and has none, or
    /// the tally belongs to another comparison.
    pub fn summary(&self, tally: &Tally) -> Result<Table, Error> {
        let study = self.job.study(&mut self.job.layout(&self.rows, &Sample::default())?, &self.study)?;
        tally.0.check_fits(&study)?;
        Ok(table::of_summary(&SummaryTable::new(&study, &tally.0)))
    }
}

impl std::fmt::Debug for Comparison {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Comparison").field("rules", &self.job.variants.rules).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::room::Room;

    #[test]
    fn rooms_are_not_counted_in_the_tally_of_another_comparison() {
        let rule = ("plain".to_owned(), Rule::load("four-way").unwrap());
        let of = |count| Comparison::new(&vec![rule.clone(); count], &Study::default(), &Options::default()).unwrap();
        let (rooms, mut tally) = ([Room::new().with("grid", "S.G")], Tally::default());
        of(1).results(Source::Rooms(&rooms), Some(&mut tally)).unwrap();
        let before = of(1).summary(&tally).unwrap();
        let error = of(2).results(Source::Rooms(&rooms), Some(&mut tally)).unwrap_err();
        assert_eq!(error.to_string(), "the tally is of another comparison");
        assert_eq!(of(1).summary(&tally).unwrap(), before);
    }
}
