//! Puts a program to the test on random rooms, small ones first, and shrinks the first that it fails on.

use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::design::Design;
use super::passed_over::PassedOver;
use super::program::{Failure, Program};
use super::replica::{Replica, Score, Scorer};
use super::scope::Scope;
use super::shrink::{Effort, Property, shrink};
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::io::batch::{Contest, Job, NoTest, Test, Worker};
use crate::io::dataset::Entry;
use crate::tools::generate::{Dice, Sizes};

/// The changes that a random room gets, to meet `--where` and fit the judge text.
const MAX_CHANGES: u64 = 300;
const TEMPERATURE: f64 = 0.3;
/// Each try of the program takes far longer than a rule's, so shrinking is sparing.
const SHRINKING: Effort = Effort { sizes: 20, changes: 200 };
const TRIES_A_SIZE: u64 = 250;
/// Rooms are tried so many at a time, so that a failure is not followed by many more.
const BATCH: u64 = 64;

pub(crate) struct Stress<'a> {
    job: &'a Job,
    contest: &'a Contest,
    scope: &'a Scope,
    program: &'a Program<'a>,
    seed: u64,
    /// Hashes of the inputs that it has answered rightly.
    passed: Mutex<FxHashSet<u64>>,
    pub passed_over: PassedOver,
}

/// A room that the program fails on.
pub(crate) struct Broken {
    design: Design,
    pub test: Test,
    pub failure: Failure,
}

/// Scores a design by whether it makes a test.
struct Maker<'a> {
    stress: &'a Stress<'a>,
    worker: Worker<'a>,
    reader: Worker<'a>,
}

impl Maker<'_> {
    fn test(&mut self, design: &Design) -> Result<Test, NoTest> {
        let record = design.record(self.stress.scope, self.stress.job.settings.reading.origin.unwrap_or(0));
        self.stress.contest.test(&mut self.worker, &mut self.reader, &Entry::unplaced(record, Path::new("."), 0))
    }
}

impl Scorer for Maker<'_> {
    fn score(&mut self, design: &Design) -> Score {
        match self.test(design) {
            Ok(_) => Score::Met(0.0),
            Err(NoTest::Unwanted(shortfall)) => Score::Short(-shortfall),
            Err(NoTest::Failed(_)) => Score::PassedOver,
        }
    }
}

impl<'a> Stress<'a> {
    pub fn new(job: &'a Job, contest: &'a Contest, scope: &'a Scope, program: &'a Program<'a>, seed: u64) -> Self {
        let (passed, passed_over) = Default::default();
        Self { job, contest, scope, program, seed, passed, passed_over }
    }

    /// How many different inputs the program has answered rightly.
    pub fn passed(&self) -> u64 {
        self.passed.lock().map_or(0, |passed| passed.len() as u64)
    }

    /// The first failure among so many rooms, shrunk. `progress` hears how many are done. Run it in a pool of threads.
    pub fn run(&self, tries: u64, progress: impl Fn(u64)) -> Result<Option<Broken>, Error> {
        let sizes = self.scope.sizes.expect("its rooms are all new");
        let by_area = sizes.by_area(self.scope.own_cells());
        // The sizes rise through the first three quarters, slowly at first, and after that are any.
        let size = |number: u64, dice: &mut Dice| {
            let place = (number as f64 / (0.75 * tries as f64)).powi(2) * by_area.len() as f64;
            by_area.get(place as usize).copied().unwrap_or_else(|| sizes.draw(self.scope.own_cells(), dice))
        };
        for first in (0..tries).step_by(BATCH as usize).take_while(|_| !self.job.settings.limits.is_cancelled()) {
            if let Some(broken) = self.first_failure(first..tries.min(first + BATCH), 0, size)? {
                let mut property = Fails { stress: self, maker: self.maker(), broken, error: None };
                let design = property.broken.design.clone();
                shrink(self.scope, design, &mut property, SHRINKING, &mut Dice::of_stream(self.seed, 0, u64::MAX));
                return property.error.map_or(Ok(Some(property.broken)), Err);
            }
            progress(tries.min(first + BATCH));
        }
        Ok(None)
    }

    fn maker(&self) -> Maker<'_> {
        Maker { stress: self, worker: Worker::new(self.job, &self.contest.given), reader: self.contest.reader() }
    }

    /// Among the rooms with these numbers in a stream of draws.
    fn first_failure(
        &self,
        numbers: std::ops::Range<u64>,
        stream: u64,
        size: impl Fn(u64, &mut Dice) -> Size + Sync,
    ) -> Result<Option<Broken>, Error> {
        let try_one = |maker: &mut Maker, number: u64| {
            let dice = &mut Dice::of_stream(self.seed, number, stream);
            let size = size(number, dice);
            let scope = &Scope { sizes: Some(Sizes::between(size, size)), ..self.scope.clone() };
            let mut replica = Replica::new(Design::random(scope, size, dice), maker);
            replica.run(scope, maker, dice, (MAX_CHANGES, TEMPERATURE), |score| {
                score.is_met() || self.job.settings.limits.is_cancelled()
            });
            match maker.test(&replica.design) {
                Ok(test) => return self.check(&replica.design, test).transpose(),
                Err(NoTest::Unwanted(_)) => self.passed_over.add(None),
                Err(NoTest::Failed(cause)) => self.passed_over.add(Some(&cause)),
            }
            None
        };
        numbers.into_par_iter().map_init(|| self.maker(), try_one).find_map_first(|found| found).transpose()
    }

    fn check(&self, design: &Design, test: Test) -> Result<Option<Broken>, Error> {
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
        Ok(failure.map(|failure| Broken { design: design.clone(), test, failure }))
    }
}

/// That the program fails on a room.
struct Fails<'a> {
    stress: &'a Stress<'a>,
    maker: Maker<'a>,
    /// The last room of which this held.
    broken: Broken,
    error: Option<Error>,
}

impl Fails<'_> {
    fn unless_error(&mut self, result: Result<Option<Broken>, Error>) -> Option<Broken> {
        result.unwrap_or_else(|error| {
            self.error = Some(error);
            None
        })
    }
}

impl Property for Fails<'_> {
    fn holds(&mut self, design: &Design) -> bool {
        let Ok(test) = self.maker.test(design) else { return false };
        let result = self.stress.check(design, test);
        self.unless_error(result).map(|broken| self.broken = broken).is_some()
    }

    fn find(&mut self, size: Size, _: &Design, more: usize) -> Option<Design> {
        let result = self.stress.first_failure(0..TRIES_A_SIZE, 1 + more as u64, |_, _| size);
        self.unless_error(result).map(|broken| broken.design)
    }
}
