//! Runs lines of search until there are rooms enough, or no tries left.
//!
//! A line is a few replicas that cool together. After each *epoch* the worse ones are, by chance, replaced by copies of
//! the better, so the tries go where they have paid. Threads share the replicas out, and every draw depends on the seed,
//! the line, the epoch and the replica alone, so the rooms do not depend on the threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::criteria::{Criteria, RuleScorer};
use super::design::Design;
use super::replica::{Replica, Score, Scorer};
use super::scope::Scope;
use super::shrink::{Effort, Property, shrink};
use crate::base::grid::Size;
use crate::base::text::{counted, grouped};
use crate::tools::generate::Dice;

/// It gives up after so many rounds of lines that bring only rooms it has.
const MAX_IDLE_ROUNDS: usize = 20;

/// A line has a replica for each so many tries, up to `MAX_REPLICAS`.
const REPLICA_TRIES: u64 = 10_000;
pub(super) const MAX_REPLICAS: u64 = 16;
/// A replica holds its room and its best, and a line its best and the one that is being tried.
const DESIGNS_A_REPLICA: u64 = 2;
const DESIGNS_A_LINE: u64 = 2;
/// A replica takes so many tries in an epoch, or more once there are `MAX_EPOCHS`.
const EPOCH_TRIES: u64 = 500;
const MAX_EPOCHS: u64 = 1000;
/// The temperature of a line's first epoch, and of its last.
const HOT: f64 = 0.4;
const COLD: f64 = 0.12;
/// How often in a line a replica that stays one temperature behind the others is replaced.
const SELECTION: f64 = 5.0;

/// Hears the tries so far, and the best objective.
pub(crate) type Progress<'a> = dyn Fn(u64, Option<f64>) + Sync + 'a;

pub(crate) struct Search<'a> {
    pub criteria: &'a Criteria<'a>,
    pub scope: &'a Scope,
    /// The rooms of `--from`, the best first.
    pub given: Vec<Design>,
    pub seed: u64,
    pub shrinks: bool,
    pub progress: &'a Progress<'a>,
    pub tried: AtomicU64,
    pub best: Mutex<Option<f64>>,
}

/// What one line is to do.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    tries: u64,
    scope: &'a Scope,
    /// The rooms that its replicas begin with, by turns. With none, they begin at random.
    given: &'a [&'a Design],
    /// It ends at a room that is as good as this.
    enough: Option<f64>,
}

impl Search<'_> {
    /// Refuses a search whose rooms would not fit in memory: those that it finds, and those of one line.
    pub fn check_memory(&self, count: u64) -> Result<(), String> {
        let needed = (count + DESIGNS_A_LINE + DESIGNS_A_REPLICA).saturating_mul(self.design_bytes());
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

    /// Up to `count` different rooms, the best first. Run it in a pool of threads.
    pub fn run(&self, count: usize, tries: u64) -> Vec<Design> {
        let given: Vec<_> = self.given.iter().collect();
        let (mut found, mut lines, mut idle_rounds) = (Vec::<(Score, Design)>::new(), 0, 0);
        let mut known = FxHashSet::default();
        while found.len() < count && idle_rounds < MAX_IDLE_ROUNDS && !self.is_cancelled() {
            let (missing, left) = ((count - found.len()) as u64, tries.saturating_sub(self.tried.load(Relaxed)));
            // Lines that use all their tries leave a few, in case some end in the same room.
            let left = if count > 1 && self.criteria.aim.objective.is_some() { left - left / 16 } else { left };
            let (started, before) = (missing.min(left), found.len());
            let line = |number: u64| {
                let own: Vec<_> = given
                    .iter()
                    .copied()
                    .cycle()
                    .skip(number as usize % given.len().max(1))
                    .step_by(count)
                    .take(given.len().div_ceil(count))
                    .collect();
                self.follow(number, left / started, &own)
            };
            for (score, design) in (lines..lines + started).into_par_iter().filter_map(line).collect::<Vec<_>>() {
                if known.insert(design.fingerprint()) {
                    found.push((score, design));
                }
            }
            lines += started;
            idle_rounds = if found.len() > before { 0 } else { idle_rounds + 1 };
        }
        found.sort_by(|(a, one), (b, other)| {
            let by_bulk = if self.shrinks {
                one.bulk(self.scope).cmp(&other.bulk(self.scope))
            } else {
                std::cmp::Ordering::Equal
            };
            b.partial_cmp(a).expect("a score is a number").then(by_bulk)
        });
        found.into_iter().map(|(_, design)| design).collect()
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.criteria.job.settings.limits.is_cancelled()
    }

    /// One line's room, shrunk if that is wanted.
    fn follow(&self, number: u64, tries: u64, given: &[&Design]) -> Option<(Score, Design)> {
        let enough = self.criteria.aim.objective.is_none().then_some(0.0);
        let for_finding = if self.shrinks && enough.is_none() { tries.div_ceil(2) } else { tries };
        let (found, used) = self.anneal(Line { number, tries: for_finding, scope: self.scope, given, enough });
        let (Score::Met(value), design) = found else { return None };
        if !self.shrinks {
            return Some((found.0, design));
        }
        let left = tries.saturating_sub(used);
        let mut property = AsGood { search: self, scorer: self.criteria.scorer(self.scope), number, value, left };
        let effort = Effort { sizes: 64, changes: (left / 8).min(20_000) };
        let design =
            shrink(self.scope, design, &mut property, effort, &mut Dice::of_stream(self.seed, number, u64::MAX));
        Some((found.0, design))
    }

    /// The best that any replica has met, and the tries that it took.
    fn anneal(&self, line: Line) -> ((Score, Design), u64) {
        let Line { number, tries, scope, given, enough } = line;
        let designs = self.criteria.job.settings.limits.memory / self.design_bytes();
        let affordable = designs.saturating_sub(DESIGNS_A_LINE) / DESIGNS_A_REPLICA;
        let population = (tries / REPLICA_TRIES).clamp(tries.min(2), MAX_REPLICAS).min(affordable).max(1);
        let epochs = epochs_for(tries / population);
        // Selection has the stream after the last replica's.
        let dice = |epoch: u64, replica: u64| Dice::of_stream(self.seed, number, epoch * (MAX_REPLICAS + 1) + replica);
        let is_enough = |score: Score| enough.is_some_and(|enough| score >= Score::Met(enough));
        let scorer = || self.criteria.scorer(scope);

        let begin = |scorer: &mut RuleScorer, replica: u64| {
            let given = given.get(replica as usize % given.len().max(1)).copied();
            Replica::new(Design::first(scope, given, &mut dice(0, replica)), scorer)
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
            self.tell(best.0);
            if epoch > epochs || is_enough(best.0) || self.is_cancelled() {
                break;
            }
            let temperature = temperature(epoch, epochs);
            let share = tries.saturating_sub(used) / population / (epochs + 1 - epoch);
            let run = |scorer: &mut RuleScorer, (replica, place): (&mut Replica, usize)| {
                replica.run(scope, scorer, &mut dice(epoch, place as u64), (share, temperature), |score| {
                    is_enough(score) || self.is_cancelled()
                })
            };
            let more: u64 = replicas.par_iter_mut().zip(0..population as usize).map_init(scorer, run).sum();
            used += more;
            self.tried.fetch_add(more, Relaxed);
            select(&mut replicas, temperature, epochs, &mut dice(epoch, population));
        }
        (best, used)
    }

    fn tell(&self, score: Score) {
        let Ok(mut best) = self.best.lock() else { return };
        if let Score::Met(value) = score {
            *best = Some(best.map_or(value, |best| best.max(value)));
        }
        (self.progress)(
            self.tried.load(Relaxed),
            best.zip(self.criteria.aim.objective.as_ref()).map(|(best, (_, sign))| best * sign),
        );
    }
}

/// How many epochs a replica's tries are divided into. Even a short line cools in some steps.
pub(super) fn epochs_for(tries: u64) -> u64 {
    (tries / EPOCH_TRIES).clamp(1, MAX_EPOCHS).max((tries / 8).min(20))
}

pub(super) fn temperature(epoch: u64, epochs: u64) -> f64 {
    HOT * (COLD / HOT).powf(epoch as f64 / epochs as f64)
}

/// Each replica meets another, and the further behind it is, the likelier it is to become a copy of that one.
pub(super) fn select(replicas: &mut [Replica], temperature: f64, epochs: u64, dice: &mut Dice) {
    for own in 0..replicas.len() {
        let place = dice.below(replicas.len());
        let other = &replicas[place];
        let behind = other.score.loss_to(replicas[own].score) / (temperature * other.usual_loss);
        if dice.fraction() < 1.0 - (-behind * SELECTION / epochs as f64).exp() {
            let copy = (other.design.clone(), other.score, other.usual_loss);
            let own = &mut replicas[own];
            (own.design, own.score, own.usual_loss) = copy;
        }
    }
}

/// That a room meets the condition, and is as good as the one that is being shrunk.
struct AsGood<'a> {
    search: &'a Search<'a>,
    scorer: RuleScorer<'a>,
    number: u64,
    value: f64,
    /// The tries for searching smaller sizes.
    left: u64,
}

impl Property for AsGood<'_> {
    fn holds(&mut self, design: &Design) -> bool {
        self.search.tried.fetch_add(1, Relaxed);
        !self.search.is_cancelled() && self.scorer.score(design) >= Score::Met(self.value)
    }

    fn find(&mut self, size: Size, like: &Design, more: usize) -> Option<Design> {
        // A quarter of the tries stay for the changes that come after all sizes.
        let share = self.left * 3 / 4 / (more as u64 + 1);
        let enough_for_size = 200 * size.area().pow(2) as u64;
        let tries = share.min(enough_for_size);
        let scope = &like.scope_at(self.search.scope, size);
        let line = Line { number: self.number, tries, scope, given: &[], enough: Some(self.value) };
        let ((score, design), used) = (tries > 0).then(|| self.search.anneal(line))?;
        self.left -= used.min(self.left);
        (score >= Score::Met(self.value)).then_some(design)
    }
}
