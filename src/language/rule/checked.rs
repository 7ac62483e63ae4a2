//! A rule that has passed every check.

use super::diagnostic::{Diagnostic, Source, Span};
use super::expr::{Expr, Uses};
use super::judge_layout::JudgeLayout;
use super::tiles::{ClassId, Tiles};
use crate::base::decimal::Decimal;
use crate::base::grid::Direction;
use crate::base::outcome::Outcome;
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
    /// Whether some step is a `chance`, and whether some step is an `earn`.
    pub has_chance: bool,
    pub has_earn: bool,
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
    /// How far a state seems to be from the goal.
    pub estimate: Option<Expr>,
    pub discount: Option<Expr>,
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
    /// The layers that keep values, in the same order.
    pub values: Vec<KeptValues>,
    /// Its size with the defines written out.
    pub terms: usize,
    /// Why it has no move table in any setting, if its text shows that.
    pub never_tabulated: Option<&'static str>,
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

/// The values of a class that the rule changes.
#[derive(Clone, Debug)]
pub(crate) struct KeptValues {
    pub class: ClassId,
    pub range: ValueRange,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ValueRange {
    Directions,
    /// From the least value of the class's symbols to the greatest.
    OfSymbols,
    Declared(Expr, Expr),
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
    /// `mark` with a value.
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
    /// Forms the group of an `each` with `with`, which is then its one piece.
    Group {
        classes: Vec<ClassId>,
        at: Expr,
        with: Expr,
    },
    /// Until the matching `EndTry`, a step that fails undoes all since here, and goes on from `otherwise`.
    Try {
        otherwise: usize,
    },
    EndTry {
        skip_to: usize,
    },
    /// Lists the combinations of an `every`. The value of choice N is local `first_local + N`.
    Every {
        choices: Vec<Choice>,
        first_local: usize,
    },
    /// Gives the locals the next of them, or ends the `every`.
    NextCombination {
        skip_to: usize,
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
    /// Draws one combination, and gives the locals from `first_local` on its values.
    Chance {
        choices: Vec<Choice>,
        first_local: usize,
        weight: Expr,
    },
    Pay(Expr),
    Earn(Expr),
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

/// One list of each step's expressions, for both kinds of reference.
macro_rules! operands {
    ($op:expr, $iter:ident, $of_choice:path) => {
        match $op {
            Op::Turn(expr) | Op::Move(expr) | Op::Jump(expr) | Op::Pay(expr) | Op::Require(expr) => vec![expr],
            Op::Set { to: expr, .. } | Op::Let { be: expr, .. } | Op::Put { at: expr, .. } => vec![expr],
            Op::Earn(expr) => vec![expr],
            Op::Chance { choices, weight, .. } => choices.$iter().flat_map($of_choice).chain([weight]).collect(),
            Op::SetClass { to: expr, .. } | Op::Each { offset: expr, .. } | Op::Unless { condition: expr, .. } => {
                vec![expr]
            }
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
            Choice::Range(low, high) => vec![low, high],
            Choice::Items(items) => items.$iter().map(|(item, _)| item).collect(),
            Choice::List(list) | Choice::Cells(list) => vec![list],
        }
    };
}

impl Op {
    pub fn expressions(&self) -> Vec<&Expr> {
        operands!(self, iter, Choice::expressions)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        operands!(self, iter_mut, Choice::expressions_mut)
    }

    /// The step that it may go on from, other than the next.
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

    /// Why no move table can hold it, if that is so.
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

impl ValueRange {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Declared(low, high) => vec![low, high],
            Self::Directions | Self::OfSymbols => Vec::new(),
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
        choice_operands!(self, iter)
    }

    fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        choice_operands!(self, iter_mut)
    }
}

/// The error says why a number cannot be a discount.
pub(crate) fn check_discount(discount: Decimal) -> Result<(), String> {
    if discount <= Decimal::ZERO || discount > 1.into() {
        return Err(format!("the `discount` must be above 0 and at most 1, but it is {discount}"));
    }
    Ok(())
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

    /// Whether its states have figures of their own, which holds for a search or a walk with no `deadline`.
    pub fn has_value(&self) -> bool {
        self.mode != Mode::Reach && self.deadline.is_none()
    }

    /// Whether an environment's rewards are exactly the rule's own, with no penalty for failing.
    pub fn states_rewards(&self) -> bool {
        self.has_chance || self.has_earn
    }

    pub fn needs_goal(&self) -> bool {
        self.uses.intersects(Uses::GOAL) || self.mode == Mode::Search && !self.own_until && self.has_agent
    }

    /// Whether the goals can change an answer. By default `until` is to arrive, in a walk too.
    pub fn heeds_goals(&self) -> bool {
        self.uses.intersects(Uses::GOAL | Uses::ARRIVED) || self.has_agent && !self.own_until
    }

    /// Every expression that stands by itself. The reports come last.
    pub fn expressions(&self) -> Vec<&Expr> {
        let of_vars = self.vars.iter().flat_map(|var| [&var.low, &var.high].into_iter().chain(&var.start));
        let of_values = self.values.iter().flat_map(|kept| kept.range.expressions());
        let of_choices = self.actions.iter().flat_map(|action| &action.choices).flat_map(Choice::expressions);
        let of_steps = self.code.iter().flat_map(|step| step.op.expressions());
        let of_keys = [&self.blocked, &self.until].into_iter().chain(&self.deadline).chain(&self.discount);
        of_keys
            .chain(of_vars)
            .chain(of_values)
            .chain(of_choices)
            .chain(of_steps)
            .chain(&self.estimate)
            .chain(self.reports.iter().map(|(_, expr)| expr))
            .collect()
    }

    /// The class's place among those that keep values.
    #[inline]
    pub fn kept_values(&self, class: ClassId) -> Option<usize> {
        self.values.iter().position(|kept| kept.class == class)
    }

    /// The layer of the class at this place among those that keep values.
    pub fn layer_of_values(&self, kept: usize) -> usize {
        self.layer(self.values[kept].class).expect("a class that keeps values is a layer")
    }

    /// Where an action's steps are in the code.
    pub fn steps_of(&self, family: usize) -> std::ops::Range<usize> {
        self.actions[family].entry..self.actions.get(family + 1).map_or(self.code.len(), |next| next.entry)
    }

    /// The class's place among the layers, if it is part of the state.
    pub fn layer(&self, class: ClassId) -> Option<usize> {
        self.layers.iter().position(|&layer| layer == class)
    }

    /// The first `chance` step that stands inside a `while`.
    pub fn chance_in_loop(&self) -> Option<&Step> {
        self.code.windows(2).enumerate().find_map(|(at, head)| match (&head[0].op, &head[1].op) {
            (Op::Loop { .. }, Op::Unless { skip_to, .. }) => {
                self.code[at..*skip_to].iter().find(|step| matches!(step.op, Op::Chance { .. }))
            }
            _ => None,
        })
    }

    /// Whether some room might end in this outcome.
    pub fn can_end_in(&self, outcome: &Outcome, is_replay: bool) -> bool {
        let stops = self.code.iter().any(|step| matches!(&step.op, Op::Stop(own) if own == outcome));
        let mode = Some(self.mode).filter(|_| !is_replay);
        match outcome {
            Outcome::Limit | Outcome::Error => true,
            _ if self.has_chance => [Outcome::Goal, Outcome::maybe(), Outcome::Unreachable].contains(outcome),
            _ if mode == Some(Mode::Reach) => *outcome == Outcome::Done,
            Outcome::Goal => stops || self.until.as_constant().is_none_or(Value::holds),
            Outcome::Fail | Outcome::Named(_) => stops && mode != Some(Mode::Search),
            Outcome::Stuck | Outcome::Loop => mode == Some(Mode::Walk),
            Outcome::Unreachable => mode == Some(Mode::Search),
            Outcome::Illegal | Outcome::Unreadable | Outcome::Unfinished => is_replay,
            Outcome::Done => false,
        }
    }

    /// Every outcome that any rule has, and this one's own.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = Outcome::BUILT_IN.to_vec();
        if self.has_chance {
            outcomes.insert(1, Outcome::maybe());
            return outcomes;
        }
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
