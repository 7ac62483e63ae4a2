//! Settles a room's starts, goals and headings: a field wins over a mark, and a mark over the rule's default.

use super::cells::Board;
use crate::base::budget::{Abort, Budget};
use crate::base::caller::Caller;
use crate::base::grid::{Cell, Direction, Pose};
use crate::language::room::{Details, Heading};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::WALL;

impl Board {
    pub(super) fn place(
        &mut self,
        rule: &CheckedRule,
        details: &Details,
        one_start: bool,
        budget: &Budget,
    ) -> Result<(), Abort> {
        self.place_goals(rule, details)?;
        self.place_starts(rule, details, budget)?;
        self.start_cells.extend(self.starts.iter().map(|start| start.cell));
        self.start_cells.dedup();
        let caller = details.grid.caller;
        if rule.has_agent {
            return Ok(self.check_starts(one_start, caller)?);
        }
        // The one state to begin in has the top-left cell as its current cell.
        self.starts = vec![Pose { cell: Cell::default(), heading: None }];
        Ok(self.start_cells.iter().try_for_each(|&cell| self.check_inside("start", cell, caller))?)
    }

    fn check_starts(&self, one_start: bool, caller: Caller) -> Result<(), String> {
        for &cell in &self.start_cells {
            self.check_inside("start", cell, caller)?;
            if self.has(WALL, cell) {
                return Err(format!("the start {} is on a wall", cell.shown(self.origin)));
            }
        }
        match (self.start_cells.len(), self.starts.len()) {
            (0, _) => {
                let flag = caller.flag_advice(" or `--start`");
                Err(format!("the room has no start: mark one in the grid, or give a `start` field{flag}"))
            }
            (cells @ 2.., _) if one_start => Err(format!("a walk or replay needs one start, but the room has {cells}")),
            (_, 2..) if one_start => {
                let means = caller.words("`--heading`", "a `heading` field");
                Err(format!("a walk or replay needs one heading, not `any`; give one with {means}"))
            }
            _ => Ok(()),
        }
    }

    fn place_goals(&mut self, rule: &CheckedRule, Details { poses, grid, .. }: &Details) -> Result<(), String> {
        self.goals.clear();
        self.goals.extend(poses.goals.iter().map(|place| place.within(self.size)));
        if self.goals.is_empty() {
            let marked = self.marks.iter().filter(|(_, symbol)| self.legend.symbols[*symbol as usize].marks_goal);
            self.goals.extend(marked.map(|(cell, _)| cell));
        }
        if self.goals.is_empty() {
            self.goals.extend(rule.defaults.goals.iter().map(|place| place.within(self.size)));
        }
        if self.goals.is_empty() && rule.needs_goal() {
            let flag = grid.caller.flag_advice(" or `--goal`");
            return Err(format!("the room has no goal: mark one in the grid, or give a `goal` field{flag}"));
        }
        self.goals.sort_unstable();
        self.goals.dedup();
        self.goal_heading = match poses.goal_heading {
            Some(Heading::Facing(direction)) if rule.has_heading() => Some(checked_heading(rule, direction)?),
            _ => None,
        };
        self.goals.iter().try_for_each(|&cell| self.check_inside("goal", cell, grid.caller))
    }

    fn place_starts(
        &mut self,
        rule: &CheckedRule,
        Details { poses, grid, .. }: &Details,
        budget: &Budget,
    ) -> Result<(), Abort> {
        self.starts.clear();
        self.start_cells.clear();
        let held = self.bytes();
        let Self { starts, marks, legend, size, .. } = self;
        let add = |starts: &mut Vec<Pose>, cell, heading| -> Result<(), Abort> {
            add_start(starts, rule, cell, heading, grid.caller)?;
            budget.tick(1)?;
            Ok(budget.hold(held + size_of_val(&starts[..]))?)
        };
        for place in &poses.starts {
            // A mark elsewhere has lost, heading and all; one on this very cell still points the way.
            let cell = place.within(*size);
            let mark = marks.binary_search_by_key(&cell, |(marked, _)| *marked).ok().map(|at| marks[at].1);
            let marked = mark.and_then(|symbol| legend.symbols[symbol as usize].heading);
            add(starts, cell, poses.heading.or(marked.map(Heading::Facing)))?;
        }
        if starts.is_empty() {
            let marks = marks.iter().map(|&(cell, symbol)| (cell, &legend.symbols[symbol as usize]));
            for (cell, symbol) in marks.filter(|(_, symbol)| symbol.marks_start) {
                add(starts, cell, poses.heading.or(symbol.heading.map(Heading::Facing)))?;
            }
        }
        if starts.is_empty() {
            for place in &rule.defaults.starts {
                add(starts, place.within(*size), poses.heading)?;
            }
        }
        starts.sort_unstable();
        starts.dedup();
        Ok(())
    }

    pub(super) fn check_inside(&self, what: &str, cell: Cell, caller: Caller) -> Result<(), String> {
        if self.size.contains(cell) {
            return Ok(());
        }
        let is_just_past = self.origin == 0 && (cell.row == self.size.rows as i64 || cell.col == self.size.cols as i64);
        let hint =
            caller.words("; if rows and columns count from 1, say `--origin 1`", "; rows and columns count from 0");
        let hint = match self.size.rows == 1 && cell.row > 0 {
            true => caller.words(
                "; if the grid was flattened, give its size in `rows` and `cols` or `--size`",
                "; if the grid was flattened, give its `rows` and `cols`",
            ),
            false if is_just_past => hint,
            false => "",
        };
        Err(format!("the {what} {} is outside the {} room{hint}", cell.shown(self.origin), self.size))
    }
}

fn add_start(
    starts: &mut Vec<Pose>,
    rule: &CheckedRule,
    cell: Cell,
    heading: Option<Heading>,
    caller: Caller,
) -> Result<(), String> {
    let facing = |direction| Pose { cell, heading: Some(direction) };
    match heading.or(rule.defaults.heading) {
        _ if !rule.has_heading() => starts.push(Pose { cell, heading: None }),
        Some(Heading::Facing(direction)) => starts.push(facing(checked_heading(rule, direction)?)),
        Some(Heading::Any) => starts.extend(Direction::all(rule.headings).map(facing)),
        None => {
            let flag = caller.flag_advice(" or `--heading`");
            return Err(format!(
                "the rule needs a heading: mark the start with one of ^ > v <, or give a `heading` field{flag}"
            ));
        }
    }
    Ok(())
}

fn checked_heading(rule: &CheckedRule, direction: Direction) -> Result<Direction, String> {
    match direction.is_among(rule.headings) {
        true => Ok(direction),
        false => Err(format!("{} is not one of the rule's 4 headings", direction.name())),
    }
}
