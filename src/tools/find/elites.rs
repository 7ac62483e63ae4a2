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
use super::criteria::VALUELESS;
use super::design::Design;
use super::replica::{Replica, Score};
use super::shrink::Effort;
use crate::base::decimal::Decimal;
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
                let (mut scorer, mut found) =
                    (self.criteria.scorer(self.scope), archive(designs / 4 / population as usize));
                // A replica that starts from an elite maximizes the objective within that niche. Any other seeks an
                // extreme niche. Both record the best design of each niche that they see.
                let mut score_of = |design: &Design| {
                    let score = scorer.score(design);
                    let Score::Met(value) = score else { return score };
                    let Some(niche) = scorer.niche else { return VALUELESS };
                    found.offer(niche, value, design);
                    match elite {
                        Some((own, _)) if **own == niche => score,
                        Some(_) => VALUELESS,
                        None if place == CLIMBERS => Score::Met(-niche.to_f64()),
                        None => Score::Met(niche.to_f64()),
                    }
                };
                let is_new = elite.is_some() || slot.is_none();
                if is_new {
                    let given = self.given.get(place % self.given.len().max(1));
                    let first = elite.map(|(_, (_, design))| design).or(given).cloned();
                    let first = first.unwrap_or_else(|| Design::of_random_size(self.scope, rng));
                    *slot = Some(Replica::new(first, &mut score_of));
                }
                let (replica, left) =
                    (slot.as_mut().expect("it has just been made"), share.saturating_sub(is_new.into()));
                let used = replica.run(self.scope, score_of, rng, (left, temperature), |_| self.is_cancelled());
                (used + u64::from(is_new), found)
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
        let finish = |(niche, (value, design))| {
            if self.shrinks { self.shrink(design, (value, Some(niche)), 0, 0, SHRINKING) } else { design }
        };
        (elites.elites.into_par_iter().map(finish).collect(), is_full)
    }
}
