//! Merges the unknowns whose values are all but equal, which gives an upper bound on the values.
//!
//! In a large and nearly safe region, an agent can wander for 10^50 steps at almost no risk. The values there differ by less
//! than rounding, and the usual proof would need numbers of hundreds of bits. But suppose that the agent could jump freely
//! between those states. That can only raise the values, and it raises them very little. The region is then one unknown, runs
//! are short, and the proof is easy.

use super::equations::{Choice, Equations, Move};
use super::lists::Lists;

/// Values that are this close, as a share of the greatest, are merged.
const CLOSE: f64 = 1e-12;

/// Returns the equations of the merged unknowns, and the one that each unknown has become.
pub(super) fn merged(equations: &Equations, values: &[f64]) -> (Equations, Vec<usize>) {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&one, &other| values[other].total_cmp(&values[one]));
    let (gap, mut group_of, mut count) = (CLOSE * values[order[0]], vec![0; values.len()], 0);
    for group in order.chunk_by(|&higher, &lower| values[higher] - values[lower] <= gap) {
        for &unknown in group {
            group_of[unknown] = count;
        }
        count += 1;
    }
    let members = Lists::grouped(count, order.iter().map(|&unknown| (group_of[unknown], unknown)));
    let mut merged = Equations::default();
    for group in 0..count {
        for choice in members.indexes(group).flat_map(|unknown| equations.choices.range(unknown)) {
            let moves = equations.moves[choice].iter().map(|step| Move { to: group_of[step.to], ..*step });
            merged.moves.items.extend(moves.filter(|step| step.to != group));
            merged.end_choice(Choice { ..equations.choices.items[choice] });
        }
        merged.choices.end_list();
    }
    (merged, group_of)
}
