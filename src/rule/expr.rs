//! Typed expressions with every name resolved, and the evaluation of all in them that needs no room.

use std::ops::{BitOr, BitOrAssign};
use std::sync::Arc;

use super::diagnostic::Span;
use super::tiles::ClassId;
use crate::value::{Function, Operator, Type, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    /// Shared, so that a define used many times is stored once.
    pub term: Arc<Term>,
    pub of_type: Type,
    pub span: Span,
    pub uses: Uses,
    /// Its terms, with defines written out.
    pub size: usize,
    /// Its levels, with defines written out.
    pub height: usize,
}

#[derive(Debug)]
pub(crate) enum Term {
    Constant(Value),
    List(Vec<Expr>),
    Not(Expr),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    /// Applied from left to right.
    Chain(Expr, Vec<(Operator, Expr)>),
    If([Expr; 3]),
    Call(Function, Vec<Expr>),
    Read(Read),
}

/// What an expression takes from outside itself.
#[derive(Debug)]
pub(crate) enum Read {
    Param(usize),
    Var(usize),
    Local(usize),
    /// The heading, turned this many eighths clockwise.
    Facing(i64),
    Row,
    Col,
    Rows,
    Cols,
    Class(ClassId),
    Free,
    Arrived,
    Is {
        offset: Expr,
        condition: Expr,
    },
    Outside(Expr),
    ValueOf {
        class: ClassId,
        offset: Expr,
    },
    Count(Expr),
    Find {
        condition: Expr,
        skip_here: bool,
    },
}

/// The kinds of thing that an expression, or a whole rule, reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Uses(u16);

impl Uses {
    pub const NOTHING: Self = Self(0);
    pub const PARAMS: Self = Self(1);
    pub const VARS: Self = Self(1 << 1);
    pub const LOCALS: Self = Self(1 << 2);
    pub const HEADING: Self = Self(1 << 3);
    pub const ROOM_SIZE: Self = Self(1 << 4);
    /// Anything about the current cell, outside `count`.
    pub const CELL: Self = Self(1 << 5);
    /// `count` or `find`.
    pub const WHOLE_ROOM: Self = Self(1 << 6);
    pub const VISITED: Self = Self(1 << 7);
    pub const GOAL: Self = Self(1 << 8);

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Uses {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Where an evaluation gets its reads from, and how it fails.
pub(crate) trait Scope {
    type Error;

    fn read(&mut self, read: &Read, span: Span) -> Result<Value, Self::Error>;
    fn fault(message: String, span: Span) -> Self::Error;
}

impl Term {
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::List(parts) | Self::All(parts) | Self::Any(parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::If(parts) => parts.iter().collect(),
            Self::Chain(first, rest) => [first].into_iter().chain(rest.iter().map(|(_, part)| part)).collect(),
            Self::Read(Read::Is { offset, condition }) => vec![offset, condition],
            Self::Not(only)
            | Self::Read(
                Read::Outside(only)
                | Read::ValueOf { offset: only, .. }
                | Read::Count(only)
                | Read::Find { condition: only, .. },
            ) => vec![only],
            Self::Constant(_) | Self::Read(_) => Vec::new(),
        }
    }
}

impl Expr {
    /// `uses` is what the term reads itself; its children's reads are added.
    pub fn new(term: Term, of_type: Type, span: Span, mut uses: Uses) -> Self {
        let (mut size, mut height) = (1usize, 1);
        for child in term.children() {
            uses |= child.uses;
            size = size.saturating_add(child.size);
            height = height.max(child.height + 1);
        }
        Self { term: Arc::new(term), of_type, span, uses, size, height }
    }

    pub fn constant(value: Value, span: Span) -> Self {
        let of_type = value.of_type();
        Self::new(Term::Constant(value), of_type, span, Uses::NOTHING)
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match &*self.term {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn evaluate<S: Scope>(&self, scope: &mut S) -> Result<Value, S::Error> {
        let fault = |message| S::fault(message, self.span);
        Ok(match &*self.term {
            Term::Constant(value) => value.clone(),
            Term::List(items) => Value::List(items.iter().map(|item| item.evaluate(scope)).collect::<Result<_, _>>()?),
            Term::Not(inner) => Value::Condition(!inner.evaluate(scope)?.holds()),
            Term::All(parts) => Value::Condition(!any_is(false, parts, scope)?),
            Term::Any(parts) => Value::Condition(any_is(true, parts, scope)?),
            Term::Chain(first, rest) => rest.iter().try_fold(first.evaluate(scope)?, |left, (operator, right)| {
                operator.apply(&left, &right.evaluate(scope)?).map_err(fault)
            })?,
            Term::If([condition, yes, no]) => {
                if condition.evaluate(scope)?.holds() { yes } else { no }.evaluate(scope)?
            }
            Term::Call(function, arguments) => {
                let first = arguments[0].evaluate(scope)?;
                let second = arguments.get(1).map(|second| second.evaluate(scope)).transpose()?;
                function.apply(&first, second.as_ref().unwrap_or(&first)).map_err(fault)?
            }
            Term::Read(read) => scope.read(read, self.span)?,
        })
    }
}

fn any_is<S: Scope>(wanted: bool, conditions: &[Expr], scope: &mut S) -> Result<bool, S::Error> {
    for condition in conditions {
        if condition.evaluate(scope)?.holds() == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}
