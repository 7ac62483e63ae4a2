//! The penalty for ending an episode short of the goal, under a rule that states no rewards of its own.
//!
//! The return is then minus the cost, so without a penalty the best policy would be to end the episode at once, in the
//! nearest hole. The penalty exceeds the cost of the best path from any state. Wherever the goal can be reached, going
//! there is therefore better than ending in any other way.

use crate::base::decimal::Decimal;
use crate::engine::Engine;
use crate::engine::kernel::GraphQuery;
use crate::engine::search::graph::{Extent, Graph};

/// A learner waits for the penalty in the middle of a step, so its search may take no more memory than this.
const MAX_BYTES: u64 = 64 << 20;
/// The penalty to use if the states do not fit in memory, or if some state has a fault.
const FALLBACK_PENALTY: i64 = 1_000_000_000;

/// Works out the penalty of the loaded room.
pub(crate) fn penalty(engine: &mut Engine) -> Decimal {
    if engine.rule().defines_rewards() {
        return Decimal::ZERO;
    }
    // Under a deadline, the best path from a state may be longer than the graph's best, but it visits no state twice.
    let has_deadline = engine.rule().deadline.is_some();
    let bound = |graph: Graph| {
        if has_deadline { graph.greatest_cost().times(graph.order.len() as u64) } else { graph.greatest_to_goal() }
    };
    let allowed = engine.loaded.limits.memory;
    engine.loaded.limits.memory = allowed.min(MAX_BYTES);
    let bound = engine.with_graph(GraphQuery { from: None, extent: Extent::Whole }, |graph, _| Ok(bound(graph)));
    engine.loaded.limits.memory = allowed;
    bound.map_or(FALLBACK_PENALTY.into(), |bound| bound.plus(1.into()))
}
