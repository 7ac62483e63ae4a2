//! Tests a user's program on random rooms, small ones first, and shrinks the first room that it fails on.

use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::design::Design;
use super::passed_over::PassedOver;
use super::program::{ProgramFailure, UserProgram};
use super::replica::{Replica, Score};
use super::scope::SearchScope;
use super::shrink::{Effort, Property, shrink};
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::io::batch::{Contest, ContestTest, Job, NoTest, Worker};
use crate::io::dataset::DatasetEntry;
use crate::tools::generate::{SeededRng, Sizes};

/// The maximum number of mutations spent on making a random room meet `--where` and fit the judge's input text.
const MAX_MUTATIONS: u64 = 300;
const TEMPERATURE: f64 = 0.3;
/// Running the program takes far longer than evaluating a rule, so shrinking gets a small budget.
const SHRINKING: Effort = Effort { sizes: 20, mutations: 200 };
const TRIES_PER_SIZE: u64 = 250;
/// Rooms are tried in batches of this size, so that few more are run after a failure.
const BATCH: u64 = 64;

pub(crate) struct Stress<'a> {
    job: &'a Job,
    contest: &'a Contest,
    scope: &'a SearchScope,
    program: &'a UserProgram<'a>,
    seed: u64,
    /// Hashes of the inputs that the program has answered correctly.
    passed: Mutex<FxHashSet<u64>>,
    pub passed_over: PassedOver,
}

/// A room that the program fails on.
pub(crate) struct Counterexample {
    design: Design,
    pub test: ContestTest,
    pub failure: ProgramFailure,
}

/// Turns designs into tests.
struct TestMaker<'a> {
    stress: &'a Stress<'a>,
    worker: Worker<'a>,
    reader: Worker<'a>,
}

impl TestMaker<'_> {
    fn test(&mut self, design: &Design) -> Result<ContestTest, NoTest> {
        let record = design.record(self.stress.scope, self.stress.job.settings.reading.origin.unwrap_or(0));
        self.stress.contest.test(&mut self.worker, &mut self.reader, &DatasetEntry::unplaced(record, Path::new("."), 0))
    }

    /// Rates a design by whether it makes a valid test.
    fn score(&mut self, design: &Design) -> Score {
        match self.test(design) {
            Ok(_) => Score::Met(0.0),
            Err(NoTest::Unwanted(shortfall)) => Score::Unmet(-shortfall),
            Err(NoTest::Failed(_)) => Score::PassedOver,
        }
    }
}

impl<'a> Stress<'a> {
    pub fn new(
        job: &'a Job,
        contest: &'a Contest,
        scope: &'a SearchScope,
        program: &'a UserProgram<'a>,
        seed: u64,
    ) -> Self {
        let (passed, passed_over) = Default::default();
        Self { job, contest, scope, program, seed, passed, passed_over }
    }

    /// Returns the number of distinct inputs that the program has answered correctly.
    pub fn passed(&self) -> u64 {
        self.passed.lock().map_or(0, |passed| passed.len() as u64)
    }

    /// Tries up to `tries` rooms, and returns the first failure after shrinking it. `progress` receives the number of
    /// rooms done. Call it inside a thread pool.
    pub fn run(&self, tries: u64, progress: impl Fn(u64)) -> Result<Option<Counterexample>, Error> {
        let sizes = self.scope.sizes.expect("its rooms are all new");
        let by_area = sizes.by_area(self.scope.cells_for_marks());
        // Sizes grow through the first three quarters of the tries, slowly at first. After that they are random.
        let size = |number: u64, rng: &mut SeededRng| {
            let place = (number as f64 / (0.75 * tries as f64)).powi(2) * by_area.len() as f64;
            by_area.get(place as usize).copied().unwrap_or_else(|| sizes.draw(self.scope.cells_for_marks(), rng))
        };
        for first in (0..tries).step_by(BATCH as usize).take_while(|_| !self.job.settings.limits.is_cancelled()) {
            if let Some(counterexample) = self.first_failure(first..tries.min(first + BATCH), 0, size)? {
                let mut property = ProgramFails { maker: self.maker(), counterexample, error: None };
                let design = property.counterexample.design.clone();
                let rng = &mut SeededRng::with_stream(self.seed, 0, u64::MAX);
                shrink(self.scope, design, &mut property, SHRINKING, rng);
                return property.error.map_or(Ok(Some(property.counterexample)), Err);
            }
            progress(tries.min(first + BATCH));
        }
        Ok(None)
    }

    fn maker(&self) -> TestMaker<'_> {
        TestMaker { stress: self, worker: Worker::new(self.job, &self.contest.given), reader: self.contest.reader() }
    }

    /// Generates the rooms with these numbers from one random stream, and returns the first that the program fails on.
    fn first_failure(
        &self,
        numbers: std::ops::Range<u64>,
        stream: u64,
        size: impl Fn(u64, &mut SeededRng) -> Size + Sync,
    ) -> Result<Option<Counterexample>, Error> {
        let try_one = |maker: &mut TestMaker, number: u64| {
            let rng = &mut SeededRng::with_stream(self.seed, number, stream);
            let size = size(number, rng);
            let scope = &SearchScope { sizes: Some(Sizes::between(size, size)), ..self.scope.clone() };
            let mut replica = Replica::new(Design::random(scope, size, rng), |design| maker.score(design));
            replica.run(
                scope,
                |design| maker.score(design),
                rng,
                (MAX_MUTATIONS, TEMPERATURE),
                |score| score.is_met() || self.job.settings.limits.is_cancelled(),
            );
            match maker.test(&replica.design) {
                Ok(test) => return self.check(&replica.design, test).transpose(),
                Err(NoTest::Unwanted(_)) => self.passed_over.add(None),
                Err(NoTest::Failed(cause)) => self.passed_over.add(Some(&cause)),
            }
            None
        };
        numbers.into_par_iter().map_init(|| self.maker(), try_one).find_map_first(|found| found).transpose()
    }

    fn check(&self, design: &Design, test: ContestTest) -> Result<Option<Counterexample>, Error> {
        let limits = &self.job.settings.limits;
        let hash = xxhash_rust::xxh3::xxh3_64(test.input.as_bytes());
        if limits.is_cancelled() || self.passed.lock().is_ok_and(|passed| passed.contains(&hash)) {
            return Ok(None);
        }
        let failure = self.program.check(&test.input, &test.output, limits)?;
        if failure.is_none()
            && !limits.is_cancelled()
            && let Ok(mut passed) = self.passed.lock()
        {
            passed.insert(hash);
        }
        Ok(failure.map(|failure| Counterexample { design: design.clone(), test, failure }))
    }
}

/// The property that the program fails on a room.
struct ProgramFails<'a> {
    maker: TestMaker<'a>,
    /// The last room for which the property held.
    counterexample: Counterexample,
    error: Option<Error>,
}

impl ProgramFails<'_> {
    fn unless_error(&mut self, result: Result<Option<Counterexample>, Error>) -> Option<Counterexample> {
        result.unwrap_or_else(|error| {
            self.error = Some(error);
            None
        })
    }
}

impl Property for ProgramFails<'_> {
    fn holds(&mut self, design: &Design) -> bool {
        let Ok(test) = self.maker.test(design) else { return false };
        let result = self.maker.stress.check(design, test);
        let Some(counterexample) = self.unless_error(result) else { return false };
        self.counterexample = counterexample;
        true
    }

    fn find(&mut self, size: Size, _: &Design, more: usize) -> Option<Design> {
        let result = self.maker.stress.first_failure(0..TRIES_PER_SIZE, 1 + more as u64, |_, _| size);
        self.unless_error(result).map(|counterexample| counterexample.design)
    }
}
