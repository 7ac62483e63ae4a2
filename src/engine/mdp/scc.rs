//! Strongly connected components, by Tarjan's algorithm.

use super::lists::Lists;

/// The component of a node that no root leads to.
pub(super) const NONE: u32 = u32::MAX;

/// Returns the component of each node, and how many there are. No edge leads to a component with a higher number.
///
/// The depth-first search has an explicit stack, since a path may be millions of nodes long.
pub(super) fn components(successors: &Lists<u32>, roots: impl Iterator<Item = usize>) -> (Vec<u32>, usize) {
    let (mut component, mut count) = (vec![NONE; successors.len()], 0);
    // `place` is each node's preorder number, counted from 1, or 0 if it has not been visited.
    let (mut place, mut visited) = (vec![0u32; successors.len()], 0);
    // This stack holds the visited nodes that are not yet in a component.
    let mut open = Vec::new();
    // Each node on the path has its remaining edges and its low-link, the earliest open node that it is known to reach.
    let mut path = Vec::new();
    for root in roots {
        let mut entered = (place[root] == 0).then_some(root);
        loop {
            if let Some(node) = entered {
                visited += 1;
                place[node] = visited;
                open.push(node);
                path.push((node, successors.indexes(node), visited));
            }
            let Some((node, edges, earliest)) = path.last_mut() else { break };
            entered = None;
            for next in edges {
                if place[next] == 0 {
                    entered = Some(next);
                    break;
                } else if component[next] == NONE {
                    *earliest = place[next].min(*earliest);
                }
            }
            if entered.is_some() {
                continue;
            }
            let (node, earliest) = (*node, *earliest);
            path.pop();
            if earliest == place[node] {
                while let Some(member) = open.pop_if(|member| place[*member] >= earliest) {
                    component[member] = count as u32;
                }
                count += 1;
            } else if let Some((_, _, of_parent)) = path.last_mut() {
                *of_parent = earliest.min(*of_parent);
            }
        }
    }
    (component, count)
}
