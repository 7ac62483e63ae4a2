//! Resolves a room's starts, goals and headings. A field overrides a mark in the grid, and a mark overrides the rule's
//! default.

use std::collections::BTreeSet;

use super::cells::Board;
use super::census::check_marks;
use super::palette::Symbol;
use crate::base::budget::{Abort, Budget};
use crate::base::caller::Caller;
use crate::base::grid::{Cell, Direction, Pose};
use crate::base::room_error::RoomErrorKind;
use crate::language::room::{Details, Heading, SymbolId};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{ClassId, GOAL, START, WALL};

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
        if rule.has_agent {
            return self.check_starts(one_start, details);
        }
        // A rule without an agent has one start state, whose current cell is the top-left one.
        self.starts = vec![Pose { cell: Cell::default(), heading: None }];
        self.start_cells.iter().try_for_each(|&cell| self.check_inside("start", cell, details))
    }

    fn check_starts(&self, one_start: bool, details: &Details) -> Result<(), Abort> {
        let caller = details.grid.caller;
        for &cell in &self.start_cells {
            self.check_inside("start", cell, details)?;
            if self.has(WALL, cell) {
                return Err(self.start_on_wall(cell, details).into());
            }
        }
        let error = match (self.start_cells.len(), self.starts.len()) {
            (0, _) => RoomErrorKind::NoStart.error("the room has no start").remedy(format!(
                "mark one in the grid, or give a `start` field{}",
                caller.flag_advice(" or `--start`")
            )),
            (cells @ 2.., _) if one_start => RoomErrorKind::SeveralStarts
                .error(format!("a walk or replay needs one start, but the room has {cells}")),
            (_, 2..) if one_start => RoomErrorKind::Heading
                .error("a walk or replay needs one heading, not `any`")
                .remedy(caller.words("give one with `--heading`", "give one with a `heading` field")),
            _ => return Ok(()),
        };
        Err(error.into())
    }

    /// Yields the cell and symbol of each mark of `start` or `goal`.
    fn marks_of(&self, class: ClassId) -> impl Iterator<Item = (Cell, SymbolId)> {
        let is_mark = move |symbol: &Symbol| if class == START { symbol.marks_start } else { symbol.marks_goal };
        self.marks.iter().copied().filter(move |&(_, symbol)| is_mark(&self.legend.symbols[symbol as usize]))
    }

    /// Rejects an ambiguous mix of marks for the class. It should be called only if no field overrides the marks.
    fn check_marks(&self, class: ClassId, caller: Caller) -> Result<(), Abort> {
        let mut symbols = self.marks_of(class).map(|(_, symbol)| symbol);
        let Some(first) = symbols.next() else { return Ok(()) };
        let others: BTreeSet<_> = symbols.filter(|&symbol| symbol != first).collect();
        if others.is_empty() {
            return Ok(());
        }
        let shown = [first].into_iter().chain(others).map(|symbol| &*self.legend.symbols[symbol as usize].text);
        Ok(check_marks(&self.legend.palette.tiles, class, &shown.collect::<Vec<_>>(), caller)?)
    }

    fn place_goals(&mut self, rule: &CheckedRule, details: &Details) -> Result<(), Abort> {
        let Details { poses, grid, .. } = details;
        self.goals.clear();
        self.goals.extend(poses.goals.iter().map(|place| place.within(self.size)));
        if self.goals.is_empty() {
            let marked = self.marks.iter().filter(|(_, symbol)| self.legend.symbols[*symbol as usize].marks_goal);
            self.goals.extend(marked.map(|(cell, _)| cell));
        }
        if self.goals.len() > 1 && poses.goals.is_empty() && rule.heeds_goals() {
            self.check_marks(GOAL, grid.caller)?;
        }
        if self.goals.is_empty() {
            details.allow_default("goal")?;
            self.goals.extend(rule.defaults.goals.iter().map(|place| place.within(self.size)));
        }
        if self.goals.is_empty() && rule.needs_goal() {
            let flag = grid.caller.flag_advice(" or `--goal`");
            let remedy = format!("mark one in the grid, or give a `goal` field{flag}");
            return Err(RoomErrorKind::NoGoal.error("the room has no goal").remedy(remedy).into());
        }
        self.goals.sort_unstable();
        self.goals.dedup();
        if poses.goal_heading.is_none() {
            details.allow_default("goal_heading")?;
        }
        self.goal_heading = match poses.goal_heading {
            Some(Heading::Facing(direction)) if rule.has_heading() => Some(checked_heading(rule, direction)?),
            _ => None,
        };
        self.goals.iter().try_for_each(|&cell| self.check_inside("goal", cell, details))
    }

    fn place_starts(&mut self, rule: &CheckedRule, details: &Details, budget: &Budget) -> Result<(), Abort> {
        let poses = &details.poses;
        let mut starts = std::mem::take(&mut self.starts);
        starts.clear();
        self.start_cells.clear();
        let held = self.bytes();
        let marked_heading = |symbol: SymbolId| self.legend.symbols[symbol as usize].heading.map(Heading::Facing);
        let add = |starts: &mut Vec<Pose>, cell, marked: Option<Heading>| -> Result<(), Abort> {
            add_start(starts, rule, cell, poses.heading.or(marked), details)?;
            budget.tick(1)?;
            Ok(budget.hold(held + size_of_val(&starts[..]))?)
        };
        let mut overrules_mark = false;
        for place in &poses.starts {
            // The field overrides marks elsewhere, including their headings. A mark on this same cell still supplies a
            // heading.
            let cell = place.within(self.size);
            let mark = self.marks.binary_search_by_key(&cell, |(marked, _)| *marked).ok().map(|at| self.marks[at].1);
            overrules_mark |= mark.is_none_or(|symbol| !self.legend.symbols[symbol as usize].marks_start);
            add(&mut starts, cell, mark.and_then(marked_heading))?;
        }
        if starts.is_empty() {
            if self.marks_of(START).nth(1).is_some() {
                self.check_marks(START, details.grid.caller)?;
            }
            for (cell, symbol) in self.marks_of(START) {
                add(&mut starts, cell, marked_heading(symbol))?;
            }
        }
        if starts.is_empty() {
            details.allow_default("start")?;
            for place in &rule.defaults.starts {
                add(&mut starts, place.within(self.size), None)?;
            }
        }
        starts.sort_unstable();
        starts.dedup();
        self.overrules_mark = overrules_mark && self.marks_of(START).next().is_some();
        self.starts = starts;
        Ok(())
    }
}

fn add_start(
    starts: &mut Vec<Pose>,
    rule: &CheckedRule,
    cell: Cell,
    heading: Option<Heading>,
    details: &Details,
) -> Result<(), Abort> {
    if !rule.has_heading() {
        starts.push(Pose { cell, heading: None });
        return Ok(());
    }
    if heading.is_none() {
        details.allow_default("heading")?;
    }
    let facing = |direction| Pose { cell, heading: Some(direction) };
    match heading.or(rule.defaults.heading) {
        Some(Heading::Facing(direction)) => starts.push(facing(checked_heading(rule, direction)?)),
        Some(Heading::Any) => starts.extend(Direction::all(rule.headings).map(facing)),
        None => {
            let flag = details.grid.caller.flag_advice(" or `--heading`");
            let remedy = format!("mark the start with one of ^ > v <, or give a `heading` field{flag}");
            return Err(RoomErrorKind::Heading.error("the rule needs a heading").remedy(remedy).into());
        }
    }
    Ok(())
}

fn checked_heading(rule: &CheckedRule, direction: Direction) -> Result<Direction, Abort> {
    if direction.is_among(rule.headings) {
        return Ok(direction);
    }
    Err(RoomErrorKind::Heading.error(format!("{} is not one of the rule's 4 headings", direction.name())).into())
}
