//! Finds the greatest expected total of some reward, one strongly connected component at a time.

use super::certificate::Tolerance;
use super::equations::{Equations, InnerEdge, LocalChoice};
use super::lists::Lists;
use super::methods;
use super::scc;
use super::structure::{EndComponents, Structure};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;

/// The total error allowed, as a fraction of one plus a figure's magnitude. Together with the rounding to six places,
/// it stays within the documented precision.
const TOLERANCE: f64 = 2e-7;
/// The factor that tightens the relative tolerance when rewards have both signs. Gains and losses may then cancel, so
/// the error of a large figure may end up in a small one.
const MIXED_SIGN_FACTOR: f64 = 1e-6;

pub(crate) struct Solution {
    /// The figure of each state that has one.
    pub figures: Vec<Option<f64>>,
    /// For each choice, whether it is optimal to within the precision.
    pub is_optimal: Vec<bool>,
}

/// Finds the *figure*, which is the greatest expected total reward, of the states that are reachable from `wanted`.
///
/// - `is_allowed` marks the choices that a policy may take. They lead only to states that have such a choice, or whose
///   figure is known.
/// - `rewards` has the expected reward of each choice.
/// - `known` has the figure of each state that needs no solving.
/// - `order` lists every state, in the order in which sweeps should take them.
///
/// Without a discount, some policy must be certain to come to a known state from each state that has an allowed choice,
/// and no allowed choice with a reward above 0 may lie in an end component.
pub(super) fn maximize(
    structure: &Structure,
    is_allowed: &[bool],
    rewards: &[f64],
    known: Vec<Option<f64>>,
    discount: Decimal,
    wanted: &[usize],
    order: &[u32],
) -> Result<Solution, Abort> {
    let mdp = structure.mdp;
    let is_open = |state: usize| mdp.choices(state).any(|choice| is_allowed[choice]);
    let successors = structure.successors(is_allowed)?;
    let (component, count) = scc::components(&successors, wanted.iter().copied().filter(|&state| is_open(state)));

    // Collapse the end components in which a run can stay for free, so that the equations have a unique solution.
    let is_free = |choice: usize| {
        let is_needed = is_allowed[choice] && component[structure.owner(choice)] != scc::NONE;
        is_needed && rewards[choice] == 0.0 && discount == 1.into()
    };
    let is_free: Vec<_> = (0..rewards.len()).map(is_free).collect();
    let EndComponents { is_inside, representatives } = structure.end_components(&is_free)?;
    let in_order =
        order.iter().map(|&state| state as usize).filter(|&state| component[state] != scc::NONE && is_open(state));
    let in_order: Vec<_> = in_order.collect();
    let collapsed = Lists::grouped(mdp.len(), in_order.iter().map(|&state| (representatives[state] as usize, state)));
    let members = Lists::grouped(count, in_order.iter().map(|&state| (component[state] as usize, state)));

    // Errors add up along a chain of components, so the tolerance is divided by the length of the longest chain.
    let absolute = TOLERANCE / longest_chain(&members, &component, &successors) as f64;
    drop(successors);
    let is_mixed = rewards.iter().any(|&reward| reward > 0.0) && rewards.iter().any(|&reward| reward < 0.0);
    let tolerance = Tolerance { absolute, relative: absolute * if is_mixed { MIXED_SIGN_FACTOR } else { 1.0 } };

    let (mut figures, mut is_optimal) = (known, is_inside.clone());
    let (kept, lost) = (discount.to_f64(), Decimal(Decimal::SCALE - discount.0).to_f64());
    // This maps each state to its unknown in its component's equations. The states of an end component share one.
    let mut unknown_of = vec![0; mdp.len()];
    let (mut equations, mut groups) = (Equations::default(), Vec::new());
    for members in (0..count).map(|number| &members[number]).filter(|members| !members.is_empty()) {
        groups.clear();
        for &state in members {
            let group = &collapsed[representatives[state as usize] as usize];
            if group[0] == state {
                for &member in group {
                    unknown_of[member as usize] = groups.len();
                }
                groups.push(group);
            }
        }
        equations.clear();
        for (unknown, group) in groups.iter().enumerate() {
            let choices = group.iter().flat_map(|&state| mdp.choices(state as usize));
            for id in choices.filter(|&choice| is_allowed[choice] && !is_inside[choice]) {
                let mut choice = LocalChoice { id, reward: rewards[id], exit: lost };
                for edge in mdp.edges(id) {
                    let (probability, to) = (kept * edge.probability, unknown_of[edge.to()]);
                    match figures[edge.to()] {
                        Some(figure) => {
                            choice.reward += probability * figure;
                            choice.exit += probability;
                        }
                        None if to != unknown => equations.moves.items.push(InnerEdge { to, probability }),
                        None => {}
                    }
                }
                equations.end_choice(choice);
            }
            equations.choices.end_list();
        }
        structure.budget.tick(equations.size())?;
        let solved = methods::solve(&equations, tolerance, structure.budget, mdp.bytes_to_solve())?;
        for &state in members {
            figures[state as usize] = Some(solved.values[unknown_of[state as usize]]);
        }
        for (choice, is_best) in equations.choices.items.iter().zip(solved.is_optimal) {
            is_optimal[choice.id] = is_best;
        }
    }
    Ok(Solution { figures, is_optimal })
}

/// Returns the greatest number of components that one run can pass through, which is at least 1.
fn longest_chain(members: &Lists<u32>, component: &[u32], successors: &Lists<u32>) -> u32 {
    let mut lengths = vec![0; members.len()];
    for number in (0..members.len()).filter(|&number| !members[number].is_empty()) {
        let next = members.indexes(number).flat_map(|state| successors.indexes(state));
        lengths[number] = 1 + next.map(|state| lengths[component[state] as usize]).max().unwrap_or(0);
    }
    lengths.into_iter().fold(1, u32::max)
}
