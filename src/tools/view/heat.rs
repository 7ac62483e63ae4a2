//! A number for each cell, from the table of states.

use crate::analysis::{can_list_states, list_loaded_states};
use crate::base::decimal::Decimal;
use crate::base::room_error::RoomError;
use crate::engine::Engine;
use crate::language::rule::{CheckedRule, Mode};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
pub(crate) enum Measure {
    /// The cheapest way to each cell
    Cost,
    /// The cheapest way from each cell to the goal
    #[cfg_attr(feature = "cli", value(alias = "to-goal"))]
    ToGoal,
}

impl Measure {
    pub const ALL: [Self; 2] = [Self::Cost, Self::ToGoal];

    pub fn name(self) -> &'static str {
        if self == Self::Cost { "cost" } else { "to_goal" }
    }

    /// Why the rule has no such number, if it has none.
    pub(super) fn suits(self, rule: &CheckedRule) -> Result<(), &'static str> {
        match self {
            _ if !rule.has_agent => Err("the rule has no agent, so its states are in no cell"),
            Self::ToGoal if rule.mode == Mode::Reach => Err("a reach has no `to_goal`"),
            _ => can_list_states(rule),
        }
    }
}

pub(super) struct Heat {
    pub measure: Measure,
    /// In reading order, the least among each cell's states.
    pub cells: Vec<Option<Decimal>>,
    pub greatest: Decimal,
}

impl Heat {
    /// Of the loaded room.
    pub fn new(engine: &Engine, measure: Measure) -> Result<Self, RoomError> {
        let size = engine.loaded.board.size;
        engine
            .problem()
            .budget
            .hold(size.area() * size_of::<Option<Decimal>>())
            .map_err(|limit| engine.error(limit.into()))?;
        let mut cells: Vec<Option<Decimal>> = vec![None; size.area()];
        let listed = list_loaded_states(engine, 0, |listed| {
            let known = &mut cells[size.index(listed.state.agent.cell)];
            let value = if measure == Measure::Cost { Some(listed.cost()) } else { listed.to_goal() };
            *known = value.into_iter().chain(*known).min();
        });
        listed.map_err(|abort| engine.error(abort))?;
        Ok(Self { measure, greatest: cells.iter().flatten().copied().max().unwrap_or_default(), cells })
    }
}
