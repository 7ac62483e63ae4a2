//! The meaning of moving: the agent, a piece of an `each`, or a group that moves as one body.

use std::cmp::Reverse;
use std::rc::Rc;

use super::contents::held_number;
use super::interpret::{CurrentPiece, Interpreter, PieceGroup};
use super::world::{ActionFailure, Halt, World};
use crate::base::grid::{Bits, Cell, Offset};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::{ClassId, VISITED};

/// The estimated memory of one listed piece.
const BYTES_PER_PIECE: u64 = 64;

impl<W: World> Interpreter<'_, W> {
    /// Moves `count` times by `step`. It moves the open group, or else the current piece, or else the agent.
    pub(super) fn travel(&mut self, step: Offset, mut count: u64, span: Span) -> Result<(), Halt> {
        if let Some(group) = self.registers.group.clone() {
            return self.move_group(group, step, count, span);
        }
        let start = self.registers.focus;
        let mut entered = 0;
        let mut laps = 0;
        while entered < count {
            self.enter(step, span)?;
            entered += 1;
            laps += u32::from(self.registers.focus == start);
            // In a wrapping room, laps after the second change nothing, so whole laps are charged as work and skipped.
            if laps == 2 && self.registers.focus == start {
                let skipped = (count - entered) / (entered / 2) * (entered / 2);
                self.world.spend(skipped)?;
                count -= skipped;
            }
        }
        if self.registers.current.is_empty() {
            return Ok(());
        }
        self.carry(&[(start, self.registers.current.clone())], &[self.registers.focus])
    }

    fn enter(&mut self, by: Offset, span: Span) -> Result<(), Halt> {
        self.world.spend(1)?;
        let cell = self.world.cell_at(self.registers.focus, by)?.ok_or(Halt::Fails(ActionFailure::Outside, span))?;
        if self.is_blocked(cell)? {
            return Err(Halt::Fails(ActionFailure::Blocked(cell), span));
        }
        self.registers.focus = cell;
        if self.registers.current.is_empty() {
            self.agent.cell = cell;
            self.world.put(VISITED, cell, true);
        }
        Ok(())
    }

    /// Queues the pieces of an `each`. With `only_there`, that is the one piece at `offset`. Otherwise it is every
    /// piece, and those farthest along `offset` take their turns first, with ties in row-major order.
    pub(super) fn list_pieces(
        &mut self,
        classes: &[ClassId],
        offset: Offset,
        only_there: bool,
        span: Span,
    ) -> Result<(), Halt> {
        let size = self.size()?;
        self.world.spend(if only_there { 1 } else { size.area() as u64 })?;
        let mut cells: Vec<_> = if only_there {
            vec![self.world.cell_at(self.registers.focus, offset)?.ok_or(Halt::Fails(ActionFailure::Outside, span))?]
        } else {
            let room = self.world.whole()?;
            classes.iter().flat_map(|&class| room.cells_of(class).iter()).map(|index| size.cell(index)).collect()
        };
        self.world.whole()?.hold(cells.len() as u64 * BYTES_PER_PIECE)?;
        cells.sort_by_key(|&cell| (cell.along(offset), Reverse(cell)));
        cells.dedup();
        for cell in cells {
            let classes = self.classes_among(cell, classes)?;
            if classes.is_empty() {
                return Err(Halt::Fails(ActionFailure::NoPiece, span));
            }
            self.registers.waiting.push((cell, classes));
        }
        Ok(())
    }

    /// Returns those of `classes` that contain the cell.
    fn classes_among(&mut self, cell: Cell, classes: &[ClassId]) -> Result<Vec<ClassId>, Halt> {
        let mut present = Vec::new();
        for &class in classes {
            if self.world.has(class, cell)? {
                present.push(class);
            }
        }
        Ok(present)
    }

    /// Makes the next waiting piece current, and skips any that has been removed since it was listed. Returns false,
    /// and closes the `each`, if none is left.
    pub(super) fn next_piece(&mut self) -> Result<bool, Halt> {
        while let Some((cell, classes)) = self.registers.waiting.pop() {
            self.registers.current = self.classes_among(cell, &classes)?;
            if !self.registers.current.is_empty() {
                self.registers.focus = cell;
                return Ok(true);
            }
        }
        self.registers.current.clear();
        self.registers.group = None;
        self.registers.focus = self.agent.cell;
        Ok(false)
    }

    /// Grows the group from the one piece that waits, in rounds, until a round adds no cell.
    pub(super) fn form_group(&mut self, classes: &[ClassId], with: &Expr) -> Result<(), Halt> {
        let (size, first) = (self.size()?, self.registers.waiting[0].clone());
        self.world.spend((size.area() / 64) as u64)?;
        let room = self.world.whole()?;
        let all = classes.iter().fold(Bits::empty(size.area()), |all, &class| all.union(room.cells_of(class)));
        room.hold(all.count() * BYTES_PER_PIECE)?;
        let mut others: Vec<_> = all.iter().map(|index| size.cell(index)).filter(|&cell| cell != first.0).collect();
        self.registers.group = Some(PieceGroup { pieces: Vec::new(), joined: Rc::new(Bits::empty(size.area())) });
        let mut joining = vec![first];
        while !joining.is_empty() {
            let group = self.registers.group.as_mut().expect("it was just begun");
            for piece in joining.drain(..) {
                Rc::make_mut(&mut group.joined).set(size.index(piece.0), true);
                group.pieces.push(piece);
            }
            self.world.spend(others.len() as u64)?;
            for cell in std::mem::take(&mut others) {
                if self.evaluate_strictly_at(cell, with)?.holds() {
                    joining.push((cell, self.classes_among(cell, classes)?));
                } else {
                    others.push(cell);
                }
            }
        }
        Ok(())
    }

    /// Moves the group as one body. No piece is moved until the whole way is known to be open.
    fn move_group(
        &mut self,
        PieceGroup { pieces, joined }: PieceGroup,
        step: Offset,
        count: u64,
        span: Span,
    ) -> Result<(), Halt> {
        let size = self.size()?;
        let mut cells: Vec<_> = pieces.iter().map(|(cell, _)| *cell).collect();
        for _ in 0..count {
            self.world.spend(cells.len() as u64)?;
            for cell in &mut cells {
                *cell = self.world.cell_at(*cell, step)?.ok_or(Halt::Fails(ActionFailure::Outside, span))?;
            }
            let mut blocked = None;
            for &cell in cells.iter().filter(|&&cell| !joined.get(size.index(cell))) {
                if self.is_blocked(cell)? {
                    blocked = blocked.or(Some(cell));
                }
            }
            if let Some(cell) = blocked {
                return Err(Halt::Fails(ActionFailure::Blocked(cell), span));
            }
        }
        self.world.spend((cells.len() + size.area() / 1024) as u64)?;
        self.carry(&pieces, &cells)?;
        let mut joined = Bits::empty(size.area());
        for &cell in &cells {
            joined.set(size.index(cell), true);
        }
        self.registers.focus = cells[0];
        let pieces = cells.into_iter().zip(pieces).map(|(cell, (_, classes))| (cell, classes)).collect();
        self.registers.group = Some(PieceGroup { pieces, joined: Rc::new(joined) });
        Ok(())
    }

    /// Moves each piece to the corresponding cell of `ends`, with its values. Only the classes that the piece's cell
    /// still has are moved. All pieces are lifted before any is put down, since one may end where another began.
    fn carry(&mut self, pieces: &[CurrentPiece], ends: &[Cell]) -> Result<(), Halt> {
        let mut lifted = Vec::new();
        for ((start, classes), &end) in pieces.iter().zip(ends) {
            for &class in classes {
                if self.world.has(class, *start)? {
                    let value =
                        if self.rule.kept_values(class).is_some() { self.world.value(class, *start)? } else { None };
                    lifted.push((class, end, value.as_ref().and_then(held_number)));
                    self.world.put(class, *start, false);
                }
            }
        }
        for (class, end, value) in lifted {
            match value {
                Some(value) => self.world.whole()?.put_value(class, end, value)?,
                None => self.world.put(class, end, true),
            }
        }
        Ok(())
    }
}
