//! A sample room for compiling a rule when there is no dataset.

use std::sync::Arc;
use std::time::Duration;

use crate::base::budget::Limits;
use crate::base::grid::{Cell, Direction, Size};
use crate::engine::compile::table::{MoveTable, NoTable};
use crate::engine::compile::{MAX_WORK, tabulate};
use crate::engine::kernel::CompiledRule;
use crate::engine::{Engine, Request};
use crate::language::room::{CellSpec, Details, Drawing, Heading, OwnedRoom, PLAIN_FLOOR, Poses};
use crate::language::semantics::Problem;

/// Returns an engine with tight limits, and an open room with the rule's default params.
pub(super) fn sample(compiled: &Arc<CompiledRule>) -> (Engine, OwnedRoom) {
    let limits = Limits { steps: 1000, memory: 1 << 24, time: Some(Duration::from_secs(1)), cancel: None };
    let corner = vec![CellSpec::Cell(Cell::default())];
    let heading = Some(Heading::Facing(Direction::NORTH));
    let details = Details {
        poses: Poses { starts: corner.clone(), goals: corner, heading, goal_heading: None },
        params: compiled.rule.params.iter().map(|param| param.default.clone()).collect(),
        ..Details::default()
    };
    let drawing = Drawing::filled(Size { rows: 50, cols: 50 }, PLAIN_FLOOR);
    let mut engine = Engine::new(compiled.clone(), Request { limits, ..Request::default() });
    engine.loaded.begin_room();
    (engine, OwnedRoom { drawing, details })
}

/// Builds the move table for the loaded room, without waiting until enough rooms justify the work.
pub(super) fn table(problem: &Problem) -> Result<MoveTable, NoTable> {
    let legend = &problem.board.legend;
    let palette = legend.palette.narrowed(legend.table_kinds().expect("the sample has only floor"));
    tabulate(problem.rule, problem.setting, &palette, MAX_WORK)
}
