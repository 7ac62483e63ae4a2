//! Runs simulated annealing repeatedly, until it has found enough rooms or used all its tries.
//!
//! A *try* is the scoring of one design. Each annealing run has a small population of replicas that cool together, and
//! yields one room. After each *epoch*, the worse replicas may be replaced by copies of better ones, so that tries are
//! spent where they have paid off. Replicas run in parallel, but every random draw depends only on the seed, the run,
//! the epoch and the replica, so the rooms do not depend on the threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::criteria::{Criteria, RuleScorer};
use super::design::Design;
use super::replica::{Replica, Score};
use super::scope::SearchScope;
use super::shrink::{Effort, Property, shrink};
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::base::text::{counted, grouped};
use crate::tools::generate::SeededRng;

/// The search gives up after this many consecutive rounds of runs that find no new room.
const MAX_IDLE_ROUNDS: usize = 20;

/// A run has one replica for every this many tries, up to `MAX_REPLICAS`.
const TRIES_PER_REPLICA: u64 = 10_000;
pub(super) const MAX_REPLICAS: u64 = 16;
/// A replica holds its current design and its best. A run also holds its overall best and the design being tried.
const DESIGNS_PER_REPLICA: u64 = 2;
const DESIGNS_PER_RUN: u64 = 2;
/// The number of tries that a replica takes in an epoch. It takes more if there would be over `MAX_EPOCHS` epochs.
const TRIES_PER_EPOCH: u64 = 500;
const MAX_EPOCHS: u64 = 1000;
/// The temperatures at the start and at the end of a run.
const HOT: f64 = 0.4;
const COLD: f64 = 0.12;
/// The expected number of times in a run that a replica is replaced, if it stays one temperature unit behind the
/// others.
const SELECTION: f64 = 5.0;

/// A callback that receives the number of tries so far, and the best objective value.
pub(crate) type ProgressCallback<'a> = dyn Fn(u64, Option<f64>) + Sync + 'a;

pub(crate) struct RoomSearch<'a> {
    pub criteria: &'a Criteria<'a>,
    pub scope: &'a SearchScope,
    /// The rooms of `--from`, the best first.
    pub given: Vec<Design>,
    pub seed: u64,
    pub shrinks: bool,
    pub progress: &'a ProgressCallback<'a>,
    pub tried: AtomicU64,
    pub best: Mutex<Option<f64>>,
}

impl RoomSearch<'_> {
    /// Checks that the memory limit allows for `count` results and the designs of one run.
    pub fn check_memory(&self, count: u64) -> Result<(), String> {
        let needed = (count + DESIGNS_PER_RUN + DESIGNS_PER_REPLICA).saturating_mul(self.design_bytes());
        if needed > self.criteria.job.settings.limits.memory {
            let (rooms, bytes) = (counted(count, "room"), grouped(needed));
            return Err(format!(
                "a search for {rooms} of this size takes {bytes} bytes of memory, more than --max-memory"
            ));
        }
        Ok(())
    }

    pub(super) fn design_bytes(&self) -> u64 {
        let given = self.given.iter().map(|design| design.size);
        Design::bytes(given.chain(self.scope.sizes.map(|sizes| sizes.most)).map(Size::area).max().unwrap_or(0)) as u64
    }

    /// Returns up to `count` distinct rooms, best first. Call it inside a thread pool.
    pub fn run(&self, count: usize, tries: u64) -> Vec<Design> {
        let (mut found, mut runs, mut idle_rounds) = (Vec::<(Score, Design)>::new(), 0, 0);
        let mut known = FxHashSet::default();
        while found.len() < count && idle_rounds < MAX_IDLE_ROUNDS && !self.is_cancelled() {
            let (missing, left) = ((count - found.len()) as u64, tries.saturating_sub(self.tried.load(Relaxed)));
            // Runs with an objective use all their tries, so a few are held back in case two runs end in the same room.
            let left =
                if count > 1 && self.criteria.requirements.objective.is_some() { left - left / 16 } else { left };
            let (started, before) = (missing.min(left), found.len());
            let annealing_run = |number: u64| {
                // The given rooms are dealt out among the runs.
                let from_own_first = self.given.iter().cycle().skip(number as usize % self.given.len().max(1));
                let own: Vec<_> = from_own_first.step_by(count).take(self.given.len().div_ceil(count)).collect();
                self.anneal_and_shrink(number, left / started, &own)
            };
            for (score, design) in (runs..runs + started).into_par_iter().filter_map(annealing_run).collect::<Vec<_>>()
            {
                if known.insert(design.fingerprint()) {
                    found.push((score, design));
                }
            }
            runs += started;
            idle_rounds = if found.len() > before { 0 } else { idle_rounds + 1 };
        }
        // The second sort is stable, so rooms with equal scores stay in order of complexity.
        if self.shrinks {
            found.sort_by_key(|(_, design)| design.complexity(self.scope));
        }
        found.sort_by(|(a, _), (b, _)| b.partial_cmp(a).expect("a score is a number"));
        found.into_iter().map(|(_, design)| design).collect()
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.criteria.job.settings.limits.is_cancelled()
    }

    /// Performs one annealing run, and shrinks its room if that was asked for.
    fn anneal_and_shrink(&self, number: u64, tries: u64, given: &[&Design]) -> Option<(Score, Design)> {
        let enough = self.criteria.requirements.objective.is_none().then_some(0.0);
        let for_finding = if self.shrinks && enough.is_none() { tries.div_ceil(2) } else { tries };
        let ((score, mut design), used) = self.anneal(self.scope, number, for_finding, given, enough);
        let Score::Met(value) = score else { return None };
        if self.shrinks {
            let left = tries.saturating_sub(used);
            let effort = Effort { sizes: 64, mutations: (left / 8).min(20_000) };
            design = self.shrink(design, (value, None), number, left, effort);
        }
        Some((score, design))
    }

    /// Shrinks a room without lowering its objective value or changing its niche. `number` selects the random streams,
    /// and `left` is the number of tries that may be spent on searching smaller sizes.
    pub(super) fn shrink(
        &self,
        design: Design,
        (value, niche): (f64, Option<Decimal>),
        number: u64,
        left: u64,
        effort: Effort,
    ) -> Design {
        let mut property =
            AsGood { search: self, scorer: self.criteria.scorer(self.scope), number, value, niche, left };
        shrink(self.scope, design, &mut property, effort, &mut SeededRng::with_stream(self.seed, number, u64::MAX))
    }

    /// Returns the best design that any replica reached, with its score, and the number of tries used.
    ///
    /// The replicas start from the `given` rooms in rotation, or from random rooms if there are none. The run stops
    /// early at a room that scores at least `enough`.
    fn anneal(
        &self,
        scope: &SearchScope,
        number: u64,
        tries: u64,
        given: &[&Design],
        enough: Option<f64>,
    ) -> ((Score, Design), u64) {
        let designs = self.criteria.job.settings.limits.memory / self.design_bytes();
        let affordable = designs.saturating_sub(DESIGNS_PER_RUN) / DESIGNS_PER_REPLICA;
        let population = (tries / TRIES_PER_REPLICA).clamp(tries.min(2), MAX_REPLICAS).min(affordable).max(1);
        let epochs = epochs_for(tries / population);
        // Each replica has its own random stream in each epoch. Selection uses the stream after the last replica's.
        let rng =
            |epoch: u64, replica: u64| SeededRng::with_stream(self.seed, number, epoch * (MAX_REPLICAS + 1) + replica);
        let is_enough = |score: Score| enough.is_some_and(|enough| score >= Score::Met(enough));
        let scorer = || self.criteria.scorer(scope);

        let begin = |scorer: &mut RuleScorer, replica: u64| {
            let given = given.get(replica as usize % given.len().max(1)).copied();
            let first = given.cloned().unwrap_or_else(|| Design::of_random_size(scope, &mut rng(0, replica)));
            Replica::new(first, |design| scorer.score(design))
        };
        let mut replicas: Vec<_> = (0..population).into_par_iter().map_init(scorer, begin).collect();
        let (mut used, mut best) = (population, replicas[0].best.clone());
        self.tried.fetch_add(used, Relaxed);
        for epoch in 1..=epochs + 1 {
            for replica in &replicas {
                if replica.best.0 > best.0 {
                    best.clone_from(&replica.best);
                }
            }
            self.report_progress(best.0);
            if epoch > epochs || is_enough(best.0) || self.is_cancelled() {
                break;
            }
            let temperature = temperature(epoch, epochs);
            let share = tries.saturating_sub(used) / population / (epochs + 1 - epoch);
            let run = |scorer: &mut RuleScorer, (replica, place): (&mut Replica, usize)| {
                let is_done = |score| is_enough(score) || self.is_cancelled();
                replica.run(
                    scope,
                    |design| scorer.score(design),
                    &mut rng(epoch, place as u64),
                    (share, temperature),
                    is_done,
                )
            };
            let more: u64 = replicas.par_iter_mut().zip(0..population as usize).map_init(scorer, run).sum();
            used += more;
            self.tried.fetch_add(more, Relaxed);
            select(&mut replicas, temperature, epochs, &mut rng(epoch, population));
        }
        (best, used)
    }

    fn report_progress(&self, score: Score) {
        let Ok(mut best) = self.best.lock() else { return };
        if let Score::Met(value) = score {
            *best = Some(best.map_or(value, |best| best.max(value)));
        }
        (self.progress)(
            self.tried.load(Relaxed),
            best.zip(self.criteria.requirements.objective.as_ref()).map(|(best, (_, sign))| best * sign),
        );
    }
}

/// Returns the number of epochs to divide a replica's tries into. Even a short run cools in several steps.
pub(super) fn epochs_for(tries: u64) -> u64 {
    (tries / TRIES_PER_EPOCH).clamp(1, MAX_EPOCHS).max((tries / 8).min(20))
}

/// Returns the temperature of an epoch. It falls geometrically from `HOT` to `COLD`.
pub(super) fn temperature(epoch: u64, epochs: u64) -> f64 {
    HOT * (COLD / HOT).powf(epoch as f64 / epochs as f64)
}

/// Performs tournament selection. Each replica is compared with a random one, and the further behind it is, the
/// likelier it is to become a copy of that one.
pub(super) fn select(replicas: &mut [Replica], temperature: f64, epochs: u64, rng: &mut SeededRng) {
    for own in 0..replicas.len() {
        let place = rng.below(replicas.len());
        let other = &replicas[place];
        let behind = other.score.loss_to(replicas[own].score) / (temperature * other.typical_loss);
        if rng.fraction() < 1.0 - (-behind * SELECTION / epochs as f64).exp() {
            let copy = (other.design.clone(), other.score, other.typical_loss);
            let own = &mut replicas[own];
            (own.design, own.score, own.typical_loss) = copy;
        }
    }
}

/// The property that a room meets the condition, is as good as the room that is being shrunk, and is in the same
/// niche.
struct AsGood<'a> {
    search: &'a RoomSearch<'a>,
    scorer: RuleScorer<'a>,
    number: u64,
    value: f64,
    niche: Option<Decimal>,
    /// The number of tries that remain for searching smaller sizes.
    left: u64,
}

impl Property for AsGood<'_> {
    fn holds(&mut self, design: &Design) -> bool {
        self.search.tried.fetch_add(1, Relaxed);
        !self.search.is_cancelled()
            && self.scorer.score(design) >= Score::Met(self.value)
            && self.scorer.niche == self.niche
    }

    fn find(&mut self, size: Size, like: &Design, more: usize) -> Option<Design> {
        // A quarter of the tries are reserved for the mutations that follow the search of smaller sizes.
        let share = self.left * 3 / 4 / (more as u64 + 1);
        let enough_for_size = 200 * size.area().pow(2) as u64;
        let tries = share.min(enough_for_size);
        if tries == 0 {
            return None;
        }
        let scope = &like.scope_at(self.search.scope, size);
        let ((score, design), used) = self.search.anneal(scope, self.number, tries, &[], Some(self.value));
        self.left -= used.min(self.left);
        (score >= Score::Met(self.value)).then_some(design)
    }
}
