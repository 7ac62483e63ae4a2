//! Takes every slide of a level at once, by doubling.
//!
//! A slide is a `while` loop whose body, or *round*, is a single move. Its head is a control state that an action
//! passes through. Within one level, the head's plane is filled by the moves into the loop, spread in the direction of
//! the slide, and then read by the moves out of the loop. Spreading shifts by one round, then two, then four and so on,
//! each time keeping only the cells where that many rounds in a row apply:
//!
//! ```text
//!   room            . . . . . . # . .
//!   at the head     . x . . . . . . .
//!   and 1 east      . x x . . . . . .
//!   and 2 east      . x x x x . . . .
//!   and 4 east      . x x x x x . . .     only the last of these passes the test of a move out
//! ```

use super::layout::RowPlanes;
use super::side::RowShift;
use crate::base::decimal::Decimal;
use crate::base::grid::{Offset, Size};
use crate::engine::compile::table::{Control, ControlId, MoveTable};

/// Returns the head of each loop, or the reason to decline if some loop is not a slide of zero cost.
pub(super) fn heads(table: &MoveTable) -> Result<Vec<ControlId>, &'static str> {
    let is_slide = |(head, control): (ControlId, &Control)| {
        let rounds: Vec<_> = control.moves.iter().filter(|step| table.control(step.next).is_loop()).collect();
        matches!(rounds[..], [round] if round.next == head && round.by != Offset::HERE)
    };
    let loops = table.numbered_controls().filter(|(_, control)| control.is_loop());
    if !loops.clone().all(is_slide) {
        return Err("it has a `while` that is no slide");
    }
    if loops.clone().flat_map(|(_, control)| &control.moves).any(|step| step.cost != Decimal::ZERO) {
        return Err("its costs differ");
    }
    Ok(loops.map(|(head, _)| head).collect())
}

/// Returns an upper bound on the number of guards that one slide adds to one side of a search.
pub(super) fn max_guards(size: Size) -> usize {
    size.rows.max(size.cols).ilog2() as usize + 4
}

/// Returns one side's shifts in the order in which to take them: those that begin an action, then each slide's round
/// doubled for as long as it applies anywhere in the room, then those that leave a slide.
pub(super) fn doubled(shifts: &[RowShift], heads: &[ControlId], planes: &mut RowPlanes) -> Vec<RowShift> {
    let is_round = |shift: &&RowShift| heads.contains(&shift.from) && shift.to == shift.from;
    let mut all: Vec<_> = shifts.iter().filter(|shift| !heads.contains(&shift.from)).cloned().collect();
    for round in shifts.iter().filter(is_round) {
        let (mut back, mut guard) = (round.back, planes.add_exact_guard(round.guard, round.back));
        // A doubled shift may be longer than a margin. Restricting it to its guard's words keeps it inside the plane.
        while let Some(words) = Some(planes.span(guard)).filter(|words| !words.is_empty()) {
            all.push(RowShift { back, guard, words, ..*round });
            guard = planes.add_doubled_guard(guard, back);
            back = Offset { dy: 2 * back.dy, dx: 2 * back.dx };
        }
    }
    all.extend(shifts.iter().filter(|shift| heads.contains(&shift.from) && !is_round(shift)).cloned());
    all
}
