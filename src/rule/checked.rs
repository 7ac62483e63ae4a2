//! A rule that has passed every check.

use super::diagnostic::{Diagnostic, Source, Span};
use super::expr::{Expr, Uses};
use super::judge_layout::JudgeLayout;
use super::tiles::{ClassId, Tiles};
use crate::grid::Direction;
use crate::outcome::{Column, Outcome};
use crate::room::Poses;
use crate::value::{Type, Value};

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
    /// 4 or 8.
    pub headings: u8,
    pub tiles: Tiles,
    pub params: Vec<Param>,
    pub vars: Vec<Var>,
    pub blocked: Expr,
    pub until: Expr,
    /// Whether `until` was written, and is not the default `arrived`.
    pub own_until: bool,
    pub actions: Vec<Action>,
    /// The steps of `after`, from 0, then those of each action, which ends by going to 0.
    pub code: Vec<Step>,
    pub reports: Vec<(String, Expr)>,
    pub defaults: Poses,
    pub directions: Vec<(i64, Direction)>,
    pub judge: Option<JudgeLayout>,
    pub uses: Uses,
    /// The classes that are part of the state: those marked or cleared, and `visited` if it is read.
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

impl Op {
    pub fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Turn(expr) | Self::Move(expr) | Self::Jump(expr) | Self::Pay(expr) | Self::Require(expr) => {
                Some(expr)
            }
            Self::Set { to: expr, .. } | Self::Let { be: expr, .. } | Self::Put { at: expr, .. } => Some(expr),
            Self::Unless { condition, .. } => Some(condition),
            Self::Stop(_) | Self::Loop { .. } | Self::Goto(_) | Self::End => None,
        }
    }
}

impl Choice {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Range(low, high) => vec![low, high],
            Self::Items(items) => items.iter().map(|(item, _)| item).collect(),
            Self::List(list) => vec![list],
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
        self.uses.intersects(Uses::GOAL) || self.mode == Mode::Search && !self.own_until
    }

    /// The class's place among the layers, if it is part of the state.
    pub fn layer(&self, class: ClassId) -> Option<usize> {
        self.layers.iter().position(|&layer| layer == class)
    }

    /// The columns that its mode always has, after `outcome`.
    pub fn columns(&self) -> Vec<Column> {
        use Column::*;
        match self.mode {
            Mode::Walk => {
                let reports = (0..self.reports.len()).map(Report);
                [Steps, Cost, EndRow, EndCol, EndHeading, Visited, Period].into_iter().chain(reports).collect()
            }
            Mode::Search => vec![Steps, Cost],
            Mode::Reach => vec![Cells, Goals, Farthest],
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

    pub fn column_name(&self, column: Column) -> &str {
        match column {
            Column::Report(index) => &self.reports[index].0,
            _ => Column::NAMED.iter().find(|(_, named)| *named == column).map_or("", |(name, _)| name),
        }
    }

    /// Among all the columns that a run of this rule can have.
    pub fn column_named(&self, name: &str) -> Option<Column> {
        self.all_columns().find(|&column| self.column_name(column).eq_ignore_ascii_case(name))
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
