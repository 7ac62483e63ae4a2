//! Finds a room for each value of a column, by the method of MAP-Elites.
//!
//! Each value is a *niche*. An archive keeps the best room seen in each niche, which is its *elite*, and every room
//! that is tried is offered to the archive. About half of the replicas start each epoch from a random elite and improve
//! it within its niche, which also fills the neighbouring niches. That alone is slow to reach the rarest values, so the
//! other replicas anneal towards the greatest value, and one towards the least. Their results are merged in a fixed
//! order, so the outcome does not depend on the threads.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::annealing::{MAX_REPLICAS, RoomSearch, epochs_for, select, temperature};
use super::criteria::{RuleScorer, VALUELESS};
use super::design::Design;
use super::replica::{Replica, Score, Scorer};
use super::shrink::{Effort, Property, shrink};
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::tools::generate::SeededRng;

/// The number of replicas that seek the greatest niche. The replica after them seeks the least.
const CLIMBERS: usize = MAX_REPLICAS as usize / 2;
const SHRINKING: Effort = Effort { sizes: 0, mutations: 2000 };

/// The elite of each niche, with its objective value. A full archive accepts no new niche.
struct Archive {
    elites: BTreeMap<Decimal, (f64, Design)>,
    capacity: usize,
}

impl Archive {
    /// Keeps the design if it is at least as good as its niche's elite. A tie replaces the elite, so that elites drift
    /// apart and do not all stay alike.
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

/// The quantity that one replica maximizes.
#[derive(Clone, Copy)]
enum ReplicaGoal {
    /// The replica maximizes the niche's value multiplied by this sign.
    Extreme(f64),
    /// The replica maximizes the objective while staying in this niche.
    Within(Decimal),
}

/// A scorer for one replica that also records the best design of each niche that it sees.
struct Collector<'a> {
    scorer: RuleScorer<'a>,
    pursuit: ReplicaGoal,
    found: Archive,
}

impl Scorer for Collector<'_> {
    fn score(&mut self, design: &Design) -> Score {
        let score = self.scorer.score(design);
        let Score::Met(value) = score else { return score };
        let Some(niche) = self.scorer.niche else { return VALUELESS };
        self.found.offer(niche, value, design);
        match self.pursuit {
            ReplicaGoal::Extreme(sign) => Score::Met(sign * niche.to_f64()),
            ReplicaGoal::Within(own) if own == niche => score,
            ReplicaGoal::Within(_) => VALUELESS,
        }
    }
}

impl RoomSearch<'_> {
    /// Returns the elites in ascending order of niche, and whether the archive reached the memory limit. Call it inside
    /// a thread pool.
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
                let rng = &mut SeededRng::with_stream(self.seed, place as u64, epoch);
                let elite = known.get(rng.below(known.len())).filter(|_| place > CLIMBERS);
                let extreme = ReplicaGoal::Extreme(if place == CLIMBERS { -1.0 } else { 1.0 });
                let pursuit = elite.map_or(extreme, |(niche, _)| ReplicaGoal::Within(**niche));
                let found = archive(designs / 4 / population as usize);
                let mut collector = Collector { scorer: self.criteria.scorer(self.scope), pursuit, found };
                let is_new = elite.is_some() || slot.is_none();
                if is_new {
                    let given = self.given.get(place % self.given.len().max(1));
                    let first = Design::first(self.scope, elite.map(|(_, (_, design))| design).or(given), rng);
                    *slot = Some(Replica::new(first, &mut collector));
                }
                let (replica, left) =
                    (slot.as_mut().expect("it has just been made"), share.saturating_sub(is_new.into()));
                let used = replica.run(self.scope, &mut collector, rng, (left, temperature), |_| self.is_cancelled());
                (used + u64::from(is_new), collector.found)
            };
            for (used, found) in replicas.par_iter_mut().enumerate().map(run).collect::<Vec<_>>() {
                self.tried.fetch_add(used, Relaxed);
                for (niche, (value, design)) in found.elites {
                    elites.offer(niche, value, &design);
                }
            }
            let mut climbers: Vec<_> = replicas.iter_mut().take(CLIMBERS).filter_map(Option::take).collect();
            select(&mut climbers, temperature, epochs, &mut SeededRng::with_stream(self.seed, MAX_REPLICAS, epoch));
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
        shrink(self.scope, design, &mut property, SHRINKING, &mut SeededRng::with_stream(self.seed, 0, u64::MAX))
    }
}

/// The property that a room is in a given niche, and is as good as that niche's elite.
struct InNiche<'a> {
    search: &'a RoomSearch<'a>,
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
