//! Finds a room for each value of a column, by the method of MAP-Elites.
//!
//! Each value is a *niche*, and an archive keeps the best room that has been seen in each, which is its *elite*. Every room that
//! is tried is offered to the archive. Half of the replicas begin each epoch at a random elite and improve it within its niche,
//! which fills the niches beside it too. That alone is slow to reach the rarest values, so the other replicas anneal
//! towards the greatest value, and one towards the least. Their finds are merged in a fixed order, so threads do not matter.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::criteria::{RuleScorer, VALUELESS};
use super::design::Design;
use super::lines::{MAX_REPLICAS, Search, epochs_for, select, temperature};
use super::replica::{Replica, Score, Scorer};
use super::shrink::{Effort, Property, shrink};
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::tools::generate::Dice;

/// The first so many replicas seek the greatest niche, and the next one the least.
const CLIMBERS: usize = MAX_REPLICAS as usize / 2;
const SHRINKING: Effort = Effort { sizes: 0, changes: 2000 };

/// The elite of each niche, with its objective. It takes no new niche once it is full.
struct Archive {
    elites: BTreeMap<Decimal, (f64, Design)>,
    capacity: usize,
}

impl Archive {
    /// A room that only ties replaces the elite too, so that elites drift and do not all stay alike.
    fn offer(&mut self, niche: Decimal, value: f64, design: &Design) {
        let has_room = self.elites.len() < self.capacity;
        match self.elites.get_mut(&niche) {
            Some((best, elite)) if value >= *best => {
                *best = value;
                elite.clone_from(design);
            }
            None if has_room => _ = self.elites.insert(niche, (value, design.clone())),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Pursuit {
    /// The niche times this is to be as great as it can be.
    Extreme(f64),
    /// The objective is to be as great as it can be within this niche.
    Within(Decimal),
}

/// Scores designs for one replica, and keeps the best of each niche that it comes upon.
struct Collector<'a> {
    scorer: RuleScorer<'a>,
    pursuit: Pursuit,
    found: Archive,
}

impl Scorer for Collector<'_> {
    fn score(&mut self, design: &Design) -> Score {
        let score = self.scorer.score(design);
        let Score::Met(value) = score else { return score };
        let Some(niche) = self.scorer.niche else { return VALUELESS };
        self.found.offer(niche, value, design);
        match self.pursuit {
            Pursuit::Extreme(sign) => Score::Met(sign * niche.to_f64()),
            Pursuit::Within(own) if own == niche => score,
            Pursuit::Within(_) => VALUELESS,
        }
    }
}

impl Search<'_> {
    /// Returns the elites in rising order, and whether the memory limit left any niche out. Run it in a pool of threads.
    pub fn fill_niches(&self, tries: u64) -> (Vec<Design>, bool) {
        let designs = (self.criteria.job.settings.limits.memory / self.design_bytes()) as usize;
        let population = MAX_REPLICAS.min(tries).min(designs as u64 / 8).max(1);
        let archive = |capacity: usize| Archive { elites: BTreeMap::new(), capacity: capacity.max(1) };
        let (mut elites, mut replicas) = (archive(designs / 2), Vec::from_iter((0..population).map(|_| None)));
        let epochs = epochs_for(tries / population);
        for epoch in (1..=epochs).take_while(|_| !self.is_cancelled()) {
            let share = tries.saturating_sub(self.tried.load(Relaxed)) / population / (epochs + 1 - epoch);
            let (known, temperature) = (Vec::from_iter(&elites.elites), temperature(epoch, epochs));
            let run = |(place, slot): (usize, &mut Option<Replica>)| {
                let dice = &mut Dice::of_stream(self.seed, place as u64, epoch);
                let elite = known.get(dice.below(known.len())).filter(|_| place > CLIMBERS);
                let extreme = Pursuit::Extreme(if place == CLIMBERS { -1.0 } else { 1.0 });
                let pursuit = elite.map_or(extreme, |(niche, _)| Pursuit::Within(**niche));
                let found = archive(designs / 4 / population as usize);
                let mut collector = Collector { scorer: self.criteria.scorer(self.scope), pursuit, found };
                let is_new = elite.is_some() || slot.is_none();
                if is_new {
                    let given = self.given.get(place % self.given.len().max(1));
                    let first = Design::first(self.scope, elite.map(|(_, (_, design))| design).or(given), dice);
                    *slot = Some(Replica::new(first, &mut collector));
                }
                let (replica, left) =
                    (slot.as_mut().expect("it has just been made"), share.saturating_sub(is_new.into()));
                let used = replica.run(self.scope, &mut collector, dice, (left, temperature), |_| self.is_cancelled());
                (used + u64::from(is_new), collector.found)
            };
            for (used, found) in replicas.par_iter_mut().enumerate().map(run).collect::<Vec<_>>() {
                self.tried.fetch_add(used, Relaxed);
                for (niche, (value, design)) in found.elites {
                    elites.offer(niche, value, &design);
                }
            }
            let mut climbers: Vec<_> = replicas.iter_mut().take(CLIMBERS).filter_map(Option::take).collect();
            select(&mut climbers, temperature, epochs, &mut Dice::of_stream(self.seed, MAX_REPLICAS, epoch));
            for (slot, climber) in replicas.iter_mut().zip(climbers) {
                *slot = Some(climber);
            }
            (self.progress)(self.tried.load(Relaxed), None);
        }
        let is_full = elites.elites.len() == elites.capacity;
        let finish = |(niche, (value, design))| if self.shrinks { self.shrunk(niche, value, design) } else { design };
        (elites.elites.into_par_iter().map(finish).collect(), is_full)
    }

    fn shrunk(&self, niche: Decimal, value: f64, design: Design) -> Design {
        let mut property = InNiche { search: self, scorer: self.criteria.scorer(self.scope), niche, value };
        shrink(self.scope, design, &mut property, SHRINKING, &mut Dice::of_stream(self.seed, 0, u64::MAX))
    }
}

/// That a room is in a niche, and is as good as its elite.
struct InNiche<'a> {
    search: &'a Search<'a>,
    scorer: RuleScorer<'a>,
    niche: Decimal,
    value: f64,
}

impl Property for InNiche<'_> {
    fn holds(&mut self, design: &Design) -> bool {
        self.search.tried.fetch_add(1, Relaxed);
        !self.search.is_cancelled()
            && self.scorer.score(design) >= Score::Met(self.value)
            && self.scorer.niche == Some(self.niche)
    }

    fn find(&mut self, _: Size, _: &Design, _: usize) -> Option<Design> {
        None
    }
}
