//! Merges the unknowns whose values are almost equal, which gives an upper bound on the values.

use super::equations::{Equations, InnerEdge, LocalChoice};

/// Values are merged if they differ by no more than this fraction of the greatest value.
const CLOSE: f64 = 1e-12;

/// Returns the merged equations, and the merged unknown that each original unknown has become.
pub(super) fn merged(equations: &Equations, values: &[f64]) -> (Equations, Vec<usize>) {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&one, &other| values[other].total_cmp(&values[one]));
    let gap = CLOSE * values[order[0]];
    let groups = order.chunk_by(|&higher, &lower| values[higher] - values[lower] <= gap).enumerate();
    let mut group_of = vec![0; values.len()];
    for (group, members) in groups.clone() {
        for &unknown in members {
            group_of[unknown] = group;
        }
    }
    let mut merged = Equations::default();
    for (group, members) in groups {
        for choice in members.iter().flat_map(|&unknown| equations.choices.range(unknown)) {
            let moves = equations.moves[choice].iter().map(|step| InnerEdge { to: group_of[step.to], ..*step });
            merged.moves.items.extend(moves.filter(|step| step.to != group));
            merged.end_choice(LocalChoice { ..equations.choices.items[choice] });
        }
        merged.choices.end_list();
    }
    (merged, group_of)
}
