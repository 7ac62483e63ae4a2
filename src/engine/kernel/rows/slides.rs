//! Takes every slide of a level at once, by doubling.
//!
//! A slide is a loop whose one round is a move. Its head is a control state that an action passes through, so within
//! one level the plane of that state is filled by the moves into it, is spread along the round, and is left by the
//! moves out of it. Spreading is a shift by one round, then by two, then by four, each kept where so many rounds apply:
//!
//! ```text
//!   room            . . . . . . # . .
//!   at the head     . x . . . . . . .
//!   and 1 east      . x x . . . . . .
//!   and 2 east      . x x x x . . . .
//!   and 4 east      . x x x x x . . .     only the last of these passes the test of a move out
//! ```

use super::layout::Planes;
use super::side::Shift;
use crate::base::decimal::Decimal;
use crate::base::grid::{Offset, Size};
use crate::engine::compile::table::{Control, ControlId, Table};

/// The head of each loop. The error says why they are not all slides that cost nothing.
pub(super) fn heads(table: &Table) -> Result<Vec<ControlId>, &'static str> {
    let is_slide = |(head, control): (ControlId, &Control)| {
        let rounds: Vec<_> = control.moves.iter().filter(|step| table.control(step.next).is_loop()).collect();
        matches!(rounds[..], [round] if round.next == head && round.by != Offset::HERE)
    };
    let loops = table.numbered_controls().filter(|(_, control)| control.is_loop());
    match () {
        _ if !loops.clone().all(is_slide) => Err("it has a `while` that is no slide"),
        _ if loops.clone().flat_map(|(_, control)| &control.moves).any(|step| step.cost != Decimal::ZERO) => {
            Err("its costs differ")
        }
        _ => Ok(loops.map(|(head, _)| head).collect()),
    }
}

/// The most guards that one slide adds, on one side of a search.
pub(super) fn most_guards(size: Size) -> usize {
    size.rows.max(size.cols).ilog2() as usize + 4
}

/// One side's shifts in the order to take them, with each round doubled as often as this room has space for.
pub(super) fn doubled(shifts: &[Shift], heads: &[ControlId], planes: &mut Planes) -> Vec<Shift> {
    let is_round = |shift: &&Shift| heads.contains(&shift.from) && shift.to == shift.from;
    let mut all: Vec<_> = shifts.iter().filter(|shift| !heads.contains(&shift.from)).cloned().collect();
    for round in shifts.iter().filter(is_round) {
        let (mut back, mut guard) = (round.back, planes.add_exact_guard(round.guard, round.back));
        // A shift may now be longer than a margin. Keeping to its guard's words keeps it inside the plane.
        while let Some(words) = Some(planes.span(guard)).filter(|words| !words.is_empty()) {
            all.push(Shift { back, guard, words, ..*round });
            guard = planes.add_doubled_guard(guard, back);
            back = Offset { dy: 2 * back.dy, dx: 2 * back.dx };
        }
    }
    all.extend(shifts.iter().filter(|shift| heads.contains(&shift.from) && !is_round(shift)).cloned());
    all
}
