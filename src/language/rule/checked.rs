//! A rule that has passed every check.

use super::diagnostic::{Diagnostic, Source, Span};
use super::expr::{Expr, Uses};
use super::judge_layout::JudgeLayout;
use super::tiles::{ClassId, Tiles};
use crate::base::grid::Direction;
use crate::base::outcome::{Column, Outcome};
use crate::base::value::{Type, Value};
use crate::language::room::Poses;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Walk,
    Search,
    Reach,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::Search => "search",
            Self::Reach => "reach",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CheckedRule {
    pub source: Source,
    pub name: String,
    pub about: String,
    pub mode: Mode,
    pub wrap: bool,
    pub has_agent: bool,
    /// 4 or 8.
    pub headings: u8,
    pub tiles: Tiles,
    pub params: Vec<Param>,
    pub vars: Vec<Var>,
    pub blocked: Expr,
    pub until: Expr,
    /// Whether `until` was written, and is not the default `arrived`.
    pub own_until: bool,
    pub deadline: Option<Expr>,
    pub actions: Vec<Action>,
    /// The steps of `after`, from 0, then those of each action, which ends by going to 0.
    pub code: Vec<Step>,
    pub reports: Vec<(String, Expr)>,
    pub defaults: Poses,
    /// Each word in lower case.
    pub directions: Vec<(String, Direction)>,
    pub judge: Option<JudgeLayout>,
    pub uses: Uses,
    /// The classes that are part of the state: those that steps change, and `visited` if it is read.
    pub layers: Vec<ClassId>,
    /// Its size with the defines written out.
    pub terms: usize,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub default: Value,
    pub of_type: Type,
}

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub name: String,
    pub low: Expr,
    pub high: Expr,
    pub start: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub name: String,
    pub span: Span,
    /// One for each name under `for`. The value of choice N is local N.
    pub choices: Vec<Choice>,
    /// Where its steps begin in the code; `when` and `cost` are the first of them.
    pub entry: usize,
}

/// The values that one `for` name takes.
#[derive(Clone, Debug)]
pub(crate) enum Choice {
    Range(Expr, Expr),
    /// Each with the word that labels keep for it, if it is written `ahead`, `left`, `right` or `back`.
    Items(Vec<(Expr, Option<&'static str>)>),
    List(Expr),
    /// A list that is written `all(...)`, whose labels name cells.
    Cells(Expr),
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub op: Op,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Turn(Expr),
    Move(Expr),
    Jump(Expr),
    Set {
        var: usize,
        to: Expr,
    },
    Let {
        local: usize,
        be: Expr,
    },
    Put {
        class: ClassId,
        at: Expr,
        member: bool,
    },
    SetClass {
        class: ClassId,
        to: Expr,
    },
    /// Lists the pieces of an `each`: all, with those farthest along `offset` first, or only the one at `offset`.
    Each {
        classes: Vec<ClassId>,
        offset: Expr,
        only_there: bool,
    },
    /// Makes the next of them the current cell, or ends the `each`.
    NextPiece {
        skip_to: usize,
    },
    Pay(Expr),
    Require(Expr),
    Stop(Outcome),
    Unless {
        condition: Expr,
        skip_to: usize,
    },
    /// The head of a `while`, where this many locals are in scope.
    Loop {
        locals: usize,
    },
    Goto(usize),
    End,
}

macro_rules! operand {
    ($op:expr) => {
        match $op {
            Op::Turn(expr) | Op::Move(expr) | Op::Jump(expr) | Op::Pay(expr) | Op::Require(expr) => Some(expr),
            Op::Set { to: expr, .. } | Op::Let { be: expr, .. } | Op::Put { at: expr, .. } => Some(expr),
            Op::SetClass { to: expr, .. } | Op::Each { offset: expr, .. } | Op::Unless { condition: expr, .. } => {
                Some(expr)
            }
            Op::Stop(_) | Op::Loop { .. } | Op::NextPiece { .. } | Op::Goto(_) | Op::End => None,
        }
    };
}

impl Op {
    pub fn expression(&self) -> Option<&Expr> {
        operand!(self)
    }

    pub fn expression_mut(&mut self) -> Option<&mut Expr> {
        operand!(self)
    }

    /// The step that it may go on from, other than the next.
    pub fn target_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Goto(step) | Self::Unless { skip_to: step, .. } | Self::NextPiece { skip_to: step } => Some(step),
            _ => None,
        }
    }
}

impl Action {
    /// Whether each of its numbers has the same label in every state of a room.
    pub fn has_fixed_labels(&self) -> bool {
        // A later name may follow an earlier one, unless that is a relative word, whose value turns.
        let follows_word = self.choices.iter().any(Choice::has_words);
        !self.choices.iter().any(|choice| choice.varies(follows_word))
    }
}

impl Choice {
    fn has_words(&self) -> bool {
        matches!(self, Self::Items(items) if items.iter().any(|(_, word)| word.is_some()))
    }

    /// Whether the labels of its values depend on the state, or if asked, on the names before it.
    pub fn varies(&self, with_locals: bool) -> bool {
        let of_state = Uses::VARS | Uses::HEADING | Uses::CELL | Uses::WHOLE_ROOM;
        let depends = |expr: &Expr| expr.uses.intersects(if with_locals { of_state | Uses::LOCALS } else { of_state });
        match self {
            // A relative word hides the fixed direction that it happens to equal.
            Self::Items(items) => {
                items.iter().any(|(item, word)| word.is_none() && (self.has_words() || depends(item)))
            }
            _ => self.expressions().into_iter().any(depends),
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Range(low, high) => vec![low, high],
            Self::Items(items) => items.iter().map(|(item, _)| item).collect(),
            Self::List(list) | Self::Cells(list) => vec![list],
        }
    }
}

impl Var {
    /// What its range and start read.
    pub fn uses(&self) -> Uses {
        self.low.uses | self.high.uses | self.start.as_ref().map_or(Uses::NOTHING, |start| start.uses)
    }
}

impl CheckedRule {
    pub fn has_heading(&self) -> bool {
        self.uses.intersects(Uses::HEADING)
    }

    pub fn needs_goal(&self) -> bool {
        self.uses.intersects(Uses::GOAL) || self.mode == Mode::Search && !self.own_until && self.has_agent
    }

    /// Every expression that stands by itself. The reports come last.
    pub fn expressions(&self) -> Vec<&Expr> {
        let of_vars = self.vars.iter().flat_map(|var| [&var.low, &var.high].into_iter().chain(&var.start));
        let of_choices = self.actions.iter().flat_map(|action| &action.choices).flat_map(Choice::expressions);
        let of_steps = self.code.iter().filter_map(|step| step.op.expression());
        let of_keys = [&self.blocked, &self.until].into_iter().chain(&self.deadline);
        of_keys
            .chain(of_vars)
            .chain(of_choices)
            .chain(of_steps)
            .chain(self.reports.iter().map(|(_, expr)| expr))
            .collect()
    }

    /// Where an action's steps are in the code.
    pub fn steps_of(&self, family: usize) -> std::ops::Range<usize> {
        self.actions[family].entry..self.actions.get(family + 1).map_or(self.code.len(), |next| next.entry)
    }

    /// The class's place among the layers, if it is part of the state.
    pub fn layer(&self, class: ClassId) -> Option<usize> {
        self.layers.iter().position(|&layer| layer == class)
    }

    /// The columns that its mode always has, after `outcome`.
    pub fn columns(&self) -> Vec<Column> {
        use Column::*;
        let own: &[Column] = match self.mode {
            Mode::Walk => &[Steps, Cost, EndRow, EndCol, EndHeading, Visited, Period],
            Mode::Search => &[Steps, Cost],
            Mode::Reach => &[Cells, Goals, Farthest],
        };
        own.iter().copied().chain((0..self.reports.len()).map(Report)).collect()
    }

    /// The reports that a replay can give, which knows nothing of other paths.
    pub fn replay_reports(&self) -> Vec<Column> {
        let is_known = |&index: &usize| !self.reports[index].1.uses.intersects(Uses::REACHED | Uses::ON_BEST_PATH);
        (0..self.reports.len()).filter(is_known).map(Column::Report).collect()
    }

    /// The type of a column's values; `None` for text.
    pub fn column_type(&self, column: Column) -> Option<Type> {
        match column {
            Column::Outcome | Column::Path | Column::From | Column::Error | Column::Trail | Column::BestFirst => None,
            Column::Cost | Column::Farthest | Column::BestCost | Column::Remaining => Some(Type::Decimal),
            Column::EndHeading => Some(Type::Offset),
            Column::Report(index) => Some(self.reports[index].1.of_type).filter(|of_type| of_type.item().is_none()),
            _ => Some(Type::Whole),
        }
    }

    /// The columns that its mode has on request.
    pub fn extra_columns(&self) -> &'static [Column] {
        match self.mode {
            Mode::Walk => &[Column::Path],
            Mode::Search => &[Column::BestPaths, Column::From, Column::Path],
            Mode::Reach => &[],
        }
    }

    /// The further columns that it has on request, less those that its reports hide.
    pub fn hideable_columns(&self, is_replay: bool) -> impl Iterator<Item = Column> {
        let columns: &[Column] = match (self.mode, is_replay) {
            (Mode::Search, true) => &[Column::Trail, Column::BestCost, Column::Remaining, Column::FirstMistake],
            (Mode::Search, false) => &[Column::Trail, Column::BestFirst],
            (Mode::Walk, _) | (Mode::Reach, true) => &[Column::Trail],
            (Mode::Reach, false) => &[],
        };
        let is_hidden =
            |column| self.reports.iter().any(|(name, _)| name.eq_ignore_ascii_case(self.column_name(column)));
        columns.iter().copied().filter(move |&column| !is_hidden(column))
    }

    pub fn column_name(&self, column: Column) -> &str {
        match column {
            Column::Report(index) => &self.reports[index].0,
            _ => Column::NAMED
                .iter()
                .chain(&Column::HIDEABLE)
                .find(|(_, named)| *named == column)
                .map_or("", |(name, _)| name),
        }
    }

    pub fn all_columns(&self) -> impl Iterator<Item = Column> + Clone {
        [Column::Outcome].into_iter().chain(self.columns()).chain(self.extra_columns().iter().copied())
    }

    /// Every outcome that any rule has, and this one's own.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = Outcome::BUILT_IN.to_vec();
        for step in &self.code {
            if let Op::Stop(outcome) = &step.op
                && !outcomes.contains(outcome)
            {
                outcomes.push(outcome.clone());
            }
        }
        outcomes
    }
}
