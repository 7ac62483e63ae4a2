//! The properties of a room that a program is specialised for. They are kept few, so that few programs serve a dataset.

use rustc_hash::FxHashSet;

use crate::base::grid::{Bits, Direction, Size};
use crate::base::value::{Type, Value};
use crate::language::board::Board;
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::tiles::{ClassId, WALL};
use crate::language::rule::{CheckedRule, ForValues, Op};
use crate::language::semantics::{Problem, held_number};

/// A class with more pieces than this is stored as a plane.
const MAX_PIECES: usize = 8;

/// The range of a packed number, which is stored in `bits` bits as its difference from `low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PackedRange {
    pub low: i64,
    pub bits: u32,
}

impl PackedRange {
    fn between(low: i64, high: i64) -> Self {
        Self { low, bits: u64::BITS - high.abs_diff(low).leading_zeros() }
    }
}

/// Everything about a room and its setting that the compiled code depends on. Rooms of one shape share a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// The room's size, rounded up: the rows to three significant bits, and the columns to a power of two.
    pub(super) frame: Size,
    /// The room's exact size, if the code depends on it. Otherwise it is read at run time.
    pub(super) size: Option<Size>,
    /// The value of each param that the code depends on. The others are read at run time.
    pub(super) params: Vec<Option<Value>>,
    pub(super) vars: Vec<PackedRange>,
    /// The range of values of each class that keeps them.
    pub(super) values: Vec<PackedRange>,
    /// The initial number of pieces in each layer that is stored as a list, or `None` for one that is stored as a
    /// plane.
    pub(super) pieces: Vec<Option<usize>>,
    pub(super) goal_heading: Option<Direction>,
    /// Whether a room may have walls. A wall's value is missing, so reading a value needs no test for one if this is
    /// false.
    pub(super) may_have_walls: bool,
    /// Whether the program can evaluate the rule's guide, which only the search for any path needs.
    pub(super) has_guide: bool,
}

/// The analysis of one rule that is needed to compute the shape of each room.
#[derive(Default)]
pub(crate) struct ShapeAnalysis {
    fixes_size: bool,
    fixes_param: Vec<bool>,
    /// The classes whose pieces an `each` moves one by one.
    moved: FxHashSet<ClassId>,
    /// The classes to which some step can add a cell or a value.
    growing: FxHashSet<ClassId>,
    /// The classes that are moved as part of a group.
    grouped: FxHashSet<ClassId>,
}

impl ShapeAnalysis {
    pub fn new(rule: &CheckedRule) -> Self {
        let mut analysis = Self { fixes_param: vec![false; rule.params.len()], ..Self::default() };
        for expr in rule.actions.iter().flat_map(|action| &action.choices).flat_map(ForValues::expressions) {
            analysis.note_structure(expr, true);
        }
        for expr in [&rule.blocked, &rule.until]
            .into_iter()
            .chain(&rule.deadline)
            .chain(&rule.estimate)
            .chain(rule.reports.iter().map(|(_, report)| report))
        {
            analysis.note_structure(expr, false);
        }
        for step in &rule.code {
            for expr in step.op.expressions() {
                analysis.note_structure(expr, matches!(step.op, Op::Every { .. }));
            }
            analysis.note_changes(&step.op);
        }
        analysis
    }

    /// Marks the params and the room size as fixed where they decide the length of a list or a loop. They must be
    /// constants there, so that the loop can be unrolled.
    fn note_structure(&mut self, expr: &Expr, is_structural: bool) {
        let counts_neighbours = |part: &Expr| matches!(*part.term, Term::Read(Read::CountAmong { .. }));
        let is_structural = is_structural
            || matches!(expr.of_type, Type::Wholes | Type::Offsets)
            || matches!(&*expr.term, Term::Chain(first, _) if counts_neighbours(first));
        match *expr.term {
            Term::Read(Read::Param(param)) => self.fixes_param[param] |= is_structural,
            Term::Read(Read::Rows | Read::Cols) => self.fixes_size |= is_structural,
            _ => {}
        }
        for child in expr.term.children() {
            self.note_structure(child, is_structural);
        }
    }

    fn note_changes(&mut self, op: &Op) {
        match op {
            Op::Each { classes, .. } => self.moved.extend(classes),
            Op::Group { classes, .. } => self.grouped.extend(classes),
            Op::Put { class, member: true, .. }
            | Op::Mark { class, .. }
            | Op::SetClass { class, .. }
            | Op::SetValues { class, .. } => _ = self.growing.insert(*class),
            Op::Turn(_) | Op::Move(_) | Op::Jump(_) | Op::Set { .. } | Op::Let { .. } | Op::Pay(_) => {}
            Op::Require(_) | Op::Stop(_) | Op::Unless { .. } | Op::Loop { .. } | Op::Goto(_) | Op::End => {}
            Op::Try { .. } | Op::EndTry { .. } | Op::Every { .. } | Op::NextCombination { .. } => {}
            Op::NextPiece { .. } | Op::Chance { .. } | Op::Earn(_) | Op::Put { member: false, .. } => {}
        }
    }

    /// Returns the shape of a room. Its board must be dense.
    pub fn shape(&self, Problem { rule, board, setting, wanted, .. }: &Problem) -> Shape {
        let Size { rows, cols } = board.size;
        let frame =
            Size { rows: rows.next_multiple_of(1 << rows.ilog2().saturating_sub(2)), cols: cols.next_power_of_two() };
        let pieces = |&class: &ClassId| {
            let suits = self.moved.contains(&class) && !self.growing.contains(&class) && !self.grouped.contains(&class);
            (suits && rule.kept_values(class).is_none()).then(|| population(board, class)).filter(|&n| n <= MAX_PIECES)
        };
        let mut values = Vec::new();
        for (kept, range) in rule.values.iter().zip(&setting.values) {
            let shown = if self.growing.contains(&kept.class) { None } else { value_range(board, kept.class) };
            let (low, high) = shown.unwrap_or((range.low, range.high));
            values.push(PackedRange::between(low, high));
        }
        let params = setting.params.iter().zip(&self.fixes_param);
        Shape {
            frame,
            size: self.fixes_size.then_some(board.size),
            params: params.map(|(value, is_fixed)| is_fixed.then(|| value.clone())).collect(),
            vars: setting.vars.iter().map(|var| PackedRange::between(var.low, var.high)).collect(),
            values,
            pieces: rule.layers.iter().map(pieces).collect(),
            goal_heading: setting.goal_heading,
            has_guide: wanted.any_path,
            may_have_walls: rule.values.is_empty() || rule.layer(WALL).is_some() || population(board, WALL) > 0,
        }
    }
}

fn population(board: &Board, class: ClassId) -> usize {
    let mut cells = Bits::default();
    board.select_class(class, &mut cells);
    cells.count() as usize
}

/// Returns the least and the greatest value that the room gives to a class.
fn value_range(board: &Board, class: ClassId) -> Option<(i64, i64)> {
    let kinds = board.kinds_present().iter();
    let values: Vec<_> = kinds.filter_map(|kind| held_number(board.legend.value(kind as _, class)?)).collect();
    values.iter().copied().min().zip(values.iter().copied().max())
}
