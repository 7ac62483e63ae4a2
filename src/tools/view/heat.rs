//! Computes a heat map, which has a number for each cell, from the table of states.

use crate::analysis::{can_list_states, list_loaded_states};
use crate::base::budget::Abort;
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::room_error::RoomError;
use crate::engine::Engine;
use crate::engine::kernel::GraphQuery;
use crate::engine::search::graph::Extent;
use crate::language::rule::{CheckedRule, Mode};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
pub(crate) enum HeatMeasure {
    /// The cheapest way to each cell
    Cost,
    /// The cheapest way from each cell to the goal
    #[cfg_attr(feature = "cli", value(alias = "to-goal"))]
    ToGoal,
    /// The probability of succeeding from each cell, under a rule with chance
    Success,
    /// The expected sum of rewards from each cell
    Value,
}

impl HeatMeasure {
    pub const ALL: [Self; 4] = [Self::Cost, Self::ToGoal, Self::Success, Self::Value];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::ToGoal => "to_goal",
            Self::Success => "success",
            Self::Value => "value",
        }
    }

    /// Returns whether a greater number is better. For a cost, a smaller one is.
    pub(super) fn is_gain(self) -> bool {
        matches!(self, Self::Success | Self::Value)
    }

    /// Checks that the rule has this measure, and otherwise says why not.
    pub fn suits(self, rule: &CheckedRule) -> Result<(), &'static str> {
        match self {
            _ if !rule.has_agent => Err("the rule has no agent, so its states are in no cell"),
            Self::Cost if rule.has_chance => {
                Err("a state has no `cost` under chance; try `success`, `value` or `to_goal`")
            }
            Self::Success if !rule.has_chance => Err("only a rule with `chance` has a `success`"),
            Self::ToGoal if rule.mode == Mode::Reach => Err("a reach has no `to_goal`"),
            Self::Value if rule.mode == Mode::Reach => Err("a reach has no `value`"),
            Self::Cost | Self::ToGoal if rule.mode == Mode::Walk && !rule.has_chance => {
                Err("a walk has one way to go, and the picture shows it as a path")
            }
            _ => can_list_states(rule),
        }
    }
}

pub(super) struct Heat {
    pub measure: HeatMeasure,
    /// The best number among each cell's states, in reading order.
    pub cells: Vec<Option<Decimal>>,
    /// The ends of the scale. It begins at 0 unless some number is negative.
    pub least: Decimal,
    pub greatest: Decimal,
}

impl Heat {
    /// Computes the heat map of the loaded room.
    pub fn new(engine: &Engine, measure: HeatMeasure) -> Result<Self, RoomError> {
        let size = engine.loaded.board.size;
        let fits = engine.problem().budget.hold(size.area() * size_of::<Option<Decimal>>());
        fits.map_err(|limit| engine.error(limit.into()))?;
        let mut cells: Vec<Option<Decimal>> = vec![None; size.area()];
        let mut note = |cell, number: Option<Decimal>| {
            let known = &mut cells[size.index(cell)];
            let both = number.into_iter().chain(*known);
            *known = if measure.is_gain() { both.max() } else { both.min() };
        };
        let mut result = Err(Abort::Declined("it is not a search for costs"));
        if measure == HeatMeasure::Cost && engine.rule().mode == Mode::Search {
            // The table of states ends at the goal, but the cheapest way to a cell may lead through it.
            let query = GraphQuery { from: None, extent: Extent::Reach { leaves_ends: true } };
            result = engine.with_graph(query, |graph, space| {
                for &state in &graph.order {
                    note(space.state(state).agent.cell, Some(graph.cost(state)));
                }
                Ok(())
            });
        }
        // A rule need not be valid beyond its goal, so a fault there falls back to the table of states.
        if matches!(result, Err(Abort::Declined(_) | Abort::Fault(_))) {
            let wanted = Wanted { value: measure == HeatMeasure::Value, ..Wanted::default() };
            result = list_loaded_states(engine, wanted, 0, |listed| {
                let number = match measure {
                    HeatMeasure::Cost => listed.cost(),
                    HeatMeasure::ToGoal => listed.to_goal(),
                    HeatMeasure::Success => listed.success(),
                    HeatMeasure::Value => listed.value(),
                };
                note(listed.state.agent.cell, number);
            });
        }
        result.map_err(|abort| engine.error(abort))?;
        let numbers = cells.iter().flatten().copied();
        let (least, greatest) = (numbers.clone().fold(Decimal::ZERO, Decimal::min), numbers.max().unwrap_or_default());
        Ok(Self { measure, least, greatest, cells })
    }

    /// Returns where a number lies on the scale, from 0 to 1.
    pub fn share(&self, number: Decimal) -> f64 {
        (number.0 - self.least.0) as f64 / (self.greatest.0 - self.least.0).max(1) as f64
    }
}
