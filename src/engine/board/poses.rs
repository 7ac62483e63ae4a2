//! Settles a room's starts, goals and headings: a field wins over a mark, and a mark over the rule's default.

use super::Board;
use crate::grid::{Cell, Direction, Pose};
use crate::room::{Heading, Poses};
use crate::rule::tiles::WALL;

impl Board<'_> {
    pub(super) fn place(&mut self, given: &Poses, one_start: bool) -> Result<(), String> {
        self.place_goals(given)?;
        self.place_starts(given)?;
        self.start_cells.clear();
        self.start_cells.extend(self.starts.iter().map(|start| start.cell));
        self.start_cells.dedup();
        for &cell in &self.start_cells {
            self.check_inside("start", cell)?;
            if self.has(WALL, cell) {
                return Err(format!("the start {} is on a wall", cell.shown(self.origin)));
            }
        }
        match (self.start_cells.len(), self.starts.len()) {
            (0, _) => {
                Err("the room has no start: mark one in the grid, or give a `start` field or `--start`".to_owned())
            }
            (cells @ 2.., _) if one_start => Err(format!("a walk or replay needs one start, but the room has {cells}")),
            (_, 2..) if one_start => {
                Err("a walk or replay needs one heading, not `any`; give one with `--heading`".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn place_goals(&mut self, given: &Poses) -> Result<(), String> {
        self.goals.clear();
        self.goals.extend(given.goals.iter().map(|place| place.within(self.size)));
        if self.goals.is_empty() {
            let marked = self.marks.iter().filter(|(_, symbol)| self.palette.symbols[*symbol as usize].marks_goal);
            self.goals.extend(marked.map(|(cell, _)| cell));
        }
        if self.goals.is_empty() {
            self.goals.extend(self.rule.defaults.goals.iter().map(|place| place.within(self.size)));
        }
        if self.goals.is_empty() && self.rule.needs_goal() {
            return Err("the room has no goal: mark one in the grid, or give a `goal` field or `--goal`".to_owned());
        }
        self.goals.sort_unstable();
        self.goals.dedup();
        self.goal_heading = match given.goal_heading {
            Some(Heading::Facing(direction)) if self.rule.has_heading() => Some(self.check_heading(direction)?),
            _ => None,
        };
        self.goals.iter().try_for_each(|&cell| self.check_inside("goal", cell))
    }

    fn place_starts(&mut self, given: &Poses) -> Result<(), String> {
        self.starts.clear();
        for cell in &given.starts {
            // A mark elsewhere has lost, heading and all; one on this very cell still points the way.
            let cell = cell.within(self.size);
            let mark = self.marks.binary_search_by_key(&cell, |(marked, _)| *marked).ok().map(|at| self.marks[at].1);
            let marked = mark.and_then(|symbol| self.palette.symbols[symbol as usize].heading);
            self.add_start(cell, given.heading.or(marked.map(Heading::Facing)))?;
        }
        for at in 0..if self.starts.is_empty() { self.marks.len() } else { 0 } {
            let (cell, symbol) = self.marks[at];
            let symbol = &self.palette.symbols[symbol as usize];
            if symbol.marks_start {
                self.add_start(cell, given.heading.or(symbol.heading.map(Heading::Facing)))?;
            }
        }
        if self.starts.is_empty() {
            for place in &self.rule.defaults.starts {
                self.add_start(place.within(self.size), given.heading)?;
            }
        }
        self.starts.sort_unstable();
        self.starts.dedup();
        Ok(())
    }

    fn add_start(&mut self, cell: Cell, heading: Option<Heading>) -> Result<(), String> {
        match heading.or(self.rule.defaults.heading) {
            _ if !self.rule.has_heading() => self.starts.push(Pose { cell, heading: None }),
            Some(Heading::Facing(direction)) => self.starts.push(Pose { cell, heading: Some(self.check_heading(direction)?) }),
            Some(Heading::Any) => self.starts.extend(Direction::all(self.rule.headings).map(|heading| Pose { cell, heading: Some(heading) })),
            None => return Err("the rule needs a heading: mark the start with one of ^ > v <, or give a `heading` field or `--heading`".to_owned()),
        }
        Ok(())
    }

    fn check_heading(&self, direction: Direction) -> Result<Direction, String> {
        match direction.is_among(self.rule.headings) {
            true => Ok(direction),
            false => Err(format!("{} is not one of the rule's 4 headings", direction.name())),
        }
    }

    pub(super) fn check_inside(&self, what: &str, cell: Cell) -> Result<(), String> {
        if self.size.contains(cell) {
            return Ok(());
        }
        let is_just_past = self.origin == 0 && (cell.row == self.size.rows as i64 || cell.col == self.size.cols as i64);
        let hint = if is_just_past { "; if rows and columns count from 1, say `--origin 1`" } else { "" };
        Err(format!("the {what} {} is outside the {} room{hint}", cell.shown(self.origin), self.size))
    }
}
