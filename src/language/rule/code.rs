//! The actions of a checked rule, and the flat code that their steps are compiled to.

use super::diagnostic::Span;
use super::expr::{Expr, Uses};
use super::tiles::ClassId;
use crate::base::outcome::Outcome;

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub name: String,
    pub span: Span,
    /// The values of each name under `for`. The value of choice N is stored in local N.
    pub choices: Vec<ForValues>,
    /// The index of the action's first step in the code. Its `when` and `cost` are compiled into the first steps.
    pub entry: usize,
}

/// The values that one `for` name takes.
#[derive(Clone, Debug)]
pub(crate) enum ForValues {
    Range(Expr, Expr),
    /// A list of separate items. An item written as `ahead`, `left`, `right` or `back` keeps that word for its label.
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

/// An instruction of a rule's flat code. Jump targets are indices into that code.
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
    /// Adds a cell to a class and gives it a value.
    Mark {
        class: ClassId,
        at: Expr,
        value: Expr,
    },
    SetValues {
        class: ClassId,
        to: Expr,
        condition: Expr,
    },
    /// Forms the group of an `each` that has `with`. The `each` then runs once, and treats the group as a single piece.
    Group {
        classes: Vec<ClassId>,
        at: Expr,
        with: Expr,
    },
    /// Begins a `try`. A failure before the matching `EndTry` undoes every change since here and jumps to `otherwise`.
    Try {
        otherwise: usize,
    },
    EndTry {
        skip_to: usize,
    },
    /// Lists the combinations of an `every`. The value of choice N is local `first_local + N`.
    Every {
        choices: Vec<ForValues>,
        first_local: usize,
    },
    /// Binds the locals to the next combination of an `every`, or jumps to `skip_to` if none is left.
    NextCombination {
        skip_to: usize,
    },
    /// Lists the pieces of an `each`: all, with those farthest along `offset` first, or only the one at `offset`.
    Each {
        classes: Vec<ClassId>,
        offset: Expr,
        only_there: bool,
    },
    /// Makes the next piece of an `each` the current cell, or jumps to `skip_to` if none is left.
    NextPiece {
        skip_to: usize,
    },
    /// Draws one combination, and stores its values in the locals that start at `first_local`.
    Chance {
        choices: Vec<ForValues>,
        first_local: usize,
        weight: Expr,
    },
    /// Adds to the action's cost.
    Pay(Expr),
    /// Adds to the action's reward.
    Earn(Expr),
    Require(Expr),
    Stop(Outcome),
    /// Jumps to `skip_to` if the condition is false.
    Unless {
        condition: Expr,
        skip_to: usize,
    },
    /// Marks the head of a `while`. `locals` is the number of locals in scope there.
    Loop {
        locals: usize,
    },
    Goto(usize),
    End,
}

/// A sum that the steps of an action build up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ActionTotal {
    Cost,
    Earned,
}

/// Lists the expressions of an `Op`. It is a macro so that shared and mutable references use the same `match`.
macro_rules! operands {
    ($op:expr, $iter:ident, $of_choice:path) => {
        match $op {
            Op::Turn(expr) | Op::Move(expr) | Op::Jump(expr) | Op::Pay(expr) | Op::Require(expr) => vec![expr],
            Op::Set { to: expr, .. } | Op::Let { be: expr, .. } | Op::Put { at: expr, .. } => vec![expr],
            Op::Chance { choices, weight, .. } => choices.$iter().flat_map($of_choice).chain([weight]).collect(),
            Op::Earn(expr) | Op::SetClass { to: expr, .. } => vec![expr],
            Op::Each { offset: expr, .. } | Op::Unless { condition: expr, .. } => vec![expr],
            Op::Mark { at: first, value: second, .. }
            | Op::SetValues { condition: first, to: second, .. }
            | Op::Group { at: first, with: second, .. } => vec![first, second],
            Op::Every { choices, .. } => choices.$iter().flat_map($of_choice).collect(),
            Op::Stop(_) | Op::Loop { .. } | Op::NextPiece { .. } | Op::Goto(_) | Op::End => Vec::new(),
            Op::Try { .. } | Op::EndTry { .. } | Op::NextCombination { .. } => Vec::new(),
        }
    };
}

macro_rules! choice_operands {
    ($choice:expr, $iter:ident) => {
        match $choice {
            ForValues::Range(low, high) => vec![low, high],
            ForValues::Items(items) => items.$iter().map(|(item, _)| item).collect(),
            ForValues::List(list) | ForValues::Cells(list) => vec![list],
        }
    };
}

impl Op {
    pub fn expressions(&self) -> Vec<&Expr> {
        operands!(self, iter, ForValues::expressions)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        operands!(self, iter_mut, ForValues::expressions_mut)
    }

    /// Returns the jump target, if the instruction has one.
    pub fn target_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Goto(step) | Self::Try { otherwise: step } => Some(step),
            Self::Unless { skip_to, .. }
            | Self::NextPiece { skip_to }
            | Self::EndTry { skip_to }
            | Self::NextCombination { skip_to } => Some(skip_to),
            Self::Turn(_) | Self::Move(_) | Self::Jump(_) | Self::Pay(_) | Self::Require(_) | Self::Stop(_) => None,
            Self::Set { .. } | Self::Let { .. } | Self::Put { .. } | Self::Mark { .. } => None,
            Self::SetClass { .. } | Self::SetValues { .. } | Self::Each { .. } | Self::Group { .. } => None,
            Self::Every { .. } | Self::Chance { .. } | Self::Earn(_) | Self::Loop { .. } | Self::End => None,
        }
    }

    /// Returns the running total that this instruction adds to, if there is one.
    pub fn adds_to(&self) -> Option<ActionTotal> {
        match self {
            Self::Pay(_) => Some(ActionTotal::Cost),
            Self::Earn(_) => Some(ActionTotal::Earned),
            Self::Turn(_) | Self::Move(_) | Self::Jump(_) | Self::Require(_) | Self::Stop(_) | Self::End => None,
            Self::Set { .. } | Self::Let { .. } | Self::Put { .. } | Self::Mark { .. } | Self::Goto(_) => None,
            Self::SetClass { .. } | Self::SetValues { .. } | Self::Each { .. } | Self::Group { .. } => None,
            Self::Try { .. } | Self::EndTry { .. } | Self::Every { .. } | Self::NextCombination { .. } => None,
            Self::NextPiece { .. } | Self::Chance { .. } | Self::Unless { .. } | Self::Loop { .. } => None,
        }
    }

    /// Returns the reason why no move table can express this instruction, if there is one.
    pub(super) fn never_tabulated(&self) -> Option<&'static str> {
        match self {
            Self::Mark { .. } | Self::SetValues { .. } => Some("its classes keep values"),
            Self::Group { .. } => Some("it moves groups"),
            Self::Chance { .. } => Some("it has a `chance`"),
            Self::Earn(_) => None,
            Self::Try { .. } | Self::EndTry { .. } => Some("it has a `try`"),
            Self::Every { .. } | Self::NextCombination { .. } => Some("it has an `every`"),
            Self::Turn(_) | Self::Move(_) | Self::Jump(_) | Self::Pay(_) | Self::Require(_) | Self::Stop(_) => None,
            Self::Set { .. } | Self::Let { .. } | Self::Put { .. } | Self::SetClass { .. } | Self::Each { .. } => None,
            Self::NextPiece { .. } | Self::Unless { .. } | Self::Loop { .. } | Self::Goto(_) | Self::End => None,
        }
    }
}

impl Action {
    /// Returns whether each `ActionId` of this action has the same label in every state of a room.
    pub fn has_fixed_labels(&self) -> bool {
        // A name's values may depend on an earlier name and still be fixed. The exception is an earlier relative word,
        // whose label is fixed but whose value turns with the heading.
        let follows_word = self.choices.iter().any(ForValues::has_words);
        !self.choices.iter().any(|choice| choice.varies(follows_word))
    }
}

impl ForValues {
    fn has_words(&self) -> bool {
        matches!(self, Self::Items(items) if items.iter().any(|(_, word)| word.is_some()))
    }

    /// Returns whether the labels of the values depend on the state. If `with_locals` is set, depending on an earlier
    /// name counts too.
    pub fn varies(&self, with_locals: bool) -> bool {
        let of_state = Uses::VARS | Uses::HEADING | Uses::CELL | Uses::WHOLE_ROOM;
        let depends = |expr: &Expr| expr.uses.intersects(if with_locals { of_state | Uses::LOCALS } else { of_state });
        match self {
            // Duplicates are dropped, so the heading decides whether a relative word displaces another item.
            Self::Items(items) => {
                items.iter().any(|(item, word)| word.is_none() && (self.has_words() || depends(item)))
            }
            _ => self.expressions().into_iter().any(depends),
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        choice_operands!(self, iter)
    }

    fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        choice_operands!(self, iter_mut)
    }
}
