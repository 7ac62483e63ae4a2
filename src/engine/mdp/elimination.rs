//! Computes the values of a policy by sparse Gaussian elimination.
//! It uses the variant of Grassmann, Taksar and Heyman (GTH), in which a pivot is the sum of the probabilities of
//! leaving a state, rather than one minus the probability of staying. No probability is subtracted, so no digits
//! cancel, even where a run takes 10^30 steps to get out. A library's LU factorisation would lose them all there, and
//! could not work in higher precision.

use super::equations::{Equations, Estimate};
use super::lists::Lists;
use super::real::Real;
use crate::base::budget::Budget;
use crate::base::outcome::Limit;

/// Up to this many unknowns, finding a better order takes longer than it saves.
const FEW: usize = 100;

/// The order in which the unknowns are eliminated. One order serves every policy.
pub(super) struct Ordering {
    order: Vec<u32>,
    /// The place of each unknown in that order.
    places: Vec<u32>,
    /// An estimate of the number of entries in the triangular factor.
    entries: usize,
    /// An estimate of the number of multiplications in one elimination.
    pub work: u64,
}

impl Ordering {
    /// Orders by approximate minimum degree, which keeps the factor sparse.
    pub fn new(equations: &Equations) -> Self {
        let count = equations.len();
        if count <= FEW {
            let order: Vec<_> = (0..count as u32).collect();
            return Self { places: order.clone(), order, entries: count * count / 2, work: 0 };
        }
        let (mut bounds, mut neighbours, mut row) = (vec![0], Vec::new(), Vec::new());
        for unknown in 0..count {
            let moves = equations.choices.range(unknown).flat_map(|choice| &equations.moves[choice]);
            row.extend(moves.map(|step| step.to as u32));
            row.sort_unstable();
            row.dedup();
            neighbours.append(&mut row);
            bounds.push(neighbours.len() as u32);
        }
        let ordered = amd::order(count as u32, &bounds, &neighbours, &amd::Control::default());
        let (order, places, counts) = ordered.expect("the lists are sorted and in range");
        Self { order, places, entries: counts.lnz, work: counts.n_mult_subs_lu as u64 }
    }

    /// Bounds the relative error of the values that elimination gives in 64-bit floats, if no reward is negative. Each
    /// step changes the probabilities of a few rows by a few roundings, and such a change carries over to the values in
    /// proportion.
    pub fn error(&self) -> f64 {
        16.0 * f64::EPSILON * (self.entries + self.order.len()) as f64
    }

    /// Returns the memory that elimination needs, given the size of one number.
    pub fn bytes(&self, bytes_per_number: usize) -> usize {
        if self.entries >= u32::MAX as usize {
            return usize::MAX;
        }
        self.entries.saturating_mul(2 * size_of::<u32>() + bytes_per_number)
    }
}

/// The sparsity pattern of the triangular factors. Rows and columns are positions in the elimination order.
pub(super) struct Elimination<'a> {
    pub ordering: &'a Ordering,
    /// The earlier rows that are added to each row, in order.
    earlier: Lists<u32>,
    /// The later columns in which each row has entries after elimination.
    later: Lists<u32>,
}

impl<'a> Elimination<'a> {
    /// Performs the symbolic factorisation. A row's entries lie on the paths of the elimination tree that lead from its
    /// neighbours up to the row itself.
    pub fn new(equations: &Equations, ordering: &'a Ordering, budget: &Budget) -> Result<Self, Limit> {
        let (count, place) = (equations.len(), |unknown: usize| ordering.places[unknown] as usize);
        let pairs = equations.all_moves().map(|(from, _, step)| (place(from), place(step.to)));
        let neighbours = Lists::grouped(count, pairs.map(|(one, other)| (one.max(other), one.min(other))));
        let (mut parents, mut last_row) = (vec![None; count], vec![0; count]);
        let mut earlier = Lists::default();
        for row in 0..count {
            last_row[row] = row;
            for mut column in neighbours.indexes(row) {
                while last_row[column] != row {
                    last_row[column] = row;
                    earlier.items.push(column as u32);
                    column = *parents[column].get_or_insert(row);
                }
            }
            earlier.pending().sort_unstable();
            budget.tick(earlier.pending().len() as u64)?;
            earlier.end_list();
        }
        let entries = (0..count).flat_map(|row| earlier.indexes(row).map(move |column| (column, row)));
        Ok(Self { ordering, later: Lists::grouped(count, entries), earlier })
    }

    /// Returns the values of the estimate's policy, or `None` if it never exits or its values overflow `T`.
    pub fn values<T: Real>(&self, estimate: &Estimate<T>, budget: &Budget) -> Result<Option<Vec<T>>, Limit> {
        let (equations, Ordering { order, places, .. }, zero) =
            (estimate.equations, self.ordering, estimate.number(0.0));
        // Once a row is eliminated, it says where a run goes next among the later rows, how likely it is to exit before
        // that, and what it earns on the way.
        let mut onward: Vec<T> = Vec::with_capacity(self.later.items.len());
        let (mut exits, mut rewards): (Vec<T>, Vec<T>) = Default::default();
        let mut dense = vec![zero.clone(); order.len()];
        for (row, &unknown) in order.iter().enumerate() {
            let choice = estimate.policy[unknown as usize];
            let mut exit = estimate.number(equations.choices.items[choice].exit);
            let mut reward = estimate.rewards[choice].clone();
            for step in &equations.moves[choice] {
                let entry = &mut dense[places[step.to] as usize];
                *entry = entry.clone() + estimate.number(step.probability);
            }
            let mut work = 0;
            for pivot in self.earlier.indexes(row) {
                let share = std::mem::replace(&mut dense[pivot], zero.clone());
                if share > zero {
                    for (column, entry) in self.later.indexes(pivot).zip(&onward[self.later.range(pivot)]) {
                        dense[column] = dense[column].clone() + share.clone() * entry.clone();
                    }
                    exit = exit + share.clone() * exits[pivot].clone();
                    reward = reward + share * rewards[pivot].clone();
                    work += self.later[pivot].len();
                }
            }
            budget.tick(work as u64)?;
            dense[row] = zero.clone();
            let leaving = self.later.indexes(row).fold(exit.clone(), |sum, column| sum + dense[column].clone());
            if leaving <= zero {
                return Ok(None);
            }
            let taken = self.later.indexes(row).map(|column| std::mem::replace(&mut dense[column], zero.clone()));
            onward.extend(taken.map(|entry| entry / leaving.clone()));
            exits.push(exit / leaving.clone());
            rewards.push(reward / leaving);
        }
        let mut values = rewards;
        for row in (0..order.len()).rev() {
            let entries = self.later.indexes(row).zip(&onward[self.later.range(row)]);
            values[row] =
                entries.fold(values[row].clone(), |sum, (column, entry)| sum + entry.clone() * values[column].clone());
        }
        let by_unknown = places.iter().map(|&place| values[place as usize].clone());
        Ok(values.iter().all(T::is_finite).then(|| by_unknown.collect()))
    }
}
