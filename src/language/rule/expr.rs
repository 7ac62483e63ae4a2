//! Typed expressions with every name resolved, and their evaluation. Whatever depends on a room is left to a `Scope`.

use std::sync::Arc;

use bitflags::bitflags;

use super::diagnostic::{RuleDiagnostic, Span};
use super::tiles::{ClassId, GOAL, WALL};
use crate::base::grid::OffsetRect;
use crate::base::value::{BuiltInFunction, Operator, Type, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    /// The root term. It is shared, so that a define used many times is stored once.
    pub term: Arc<Term>,
    pub of_type: Type,
    pub span: Span,
    pub uses: Uses,
    /// The number of terms in the tree, with every define expanded.
    pub size: usize,
    /// The height of the tree, with every define expanded.
    pub height: usize,
    /// The span of a division of constants that was rounded down, if this number is computed from one.
    pub lost_fraction: Option<Span>,
}

/// Expressions are compared by structure, and their spans are ignored.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.term == other.term
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Constant(Value),
    List(Vec<Expr>),
    Not(Expr),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    /// A sequence of binary operators, applied from left to right.
    Chain(Expr, Vec<(Operator, Expr)>),
    If([Expr; 3]),
    Call(BuiltInFunction, Vec<Expr>),
    Read(Read),
}

/// An input of an expression, such as a param, a part of the state or a query about the room.
#[derive(Clone, Debug, PartialEq)]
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
    /// The word `free`, which is the negation of the rule's `blocked`. The operand is that `blocked` expression.
    Free(Expr),
    Arrived,
    Agent,
    /// The word `reached` or `on_best_path`, depending on the mode.
    Found,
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
    At {
        offset: Expr,
        value: Expr,
    },
    /// A call of `count` with two arguments.
    CountAmong {
        condition: Expr,
        offsets: Expr,
    },
    /// A call of `all`.
    Every(Expr),
    Sum {
        number: Expr,
        condition: Expr,
    },
    /// A call of `block`. It depends only on its arguments, but the list that it builds counts towards the room's
    /// limits.
    Block(Expr, Expr),
    Distance(DistanceQuery),
    Region(RegionQuery),
    /// Whether the current cell is in the group of an `each`.
    Joined,
}

/// The arguments of a call of `region` or `regions`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RegionQuery {
    pub condition: Expr,
    pub offsets: Expr,
    /// Two cells connect only if this is equal in both.
    pub colour: Expr,
    /// Whether the result is the number of regions, rather than the size of the current cell's region.
    pub counts_regions: bool,
}

/// The arguments of a call of `distance` or `nearest`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DistanceQuery {
    pub to: Expr,
    pub through: Expr,
    pub steps: Expr,
    /// Whether the result is the offset of the nearest target, rather than the distance to it.
    pub gives_offset: bool,
}

bitflags! {
    /// A set of flags for the kinds of input that an expression, or a whole rule, reads.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Uses: u32 {
        const PARAMS = 1;
        const VARS = 1 << 1;
        const LOCALS = 1 << 2;
        const HEADING = 1 << 3;
        const ROOM_SIZE = 1 << 4;
        /// The result depends on which cell is the current one. A total over the room, such as `count`, clears this.
        const CELL = 1 << 5;
        /// The expression needs many cells, as a scan, a distance or a `count` does.
        const WHOLE_ROOM = 1 << 6;
        const VISITED = 1 << 7;
        const GOAL = 1 << 8;
        const AGENT = 1 << 9;
        const ARRIVED = 1 << 10;
        const SCAN = 1 << 11;
        const DISTANCE = 1 << 12;
        const REACHED = 1 << 13;
        const ON_BEST_PATH = 1 << 14;
        /// `TILES` marks a read of a class that never changes, and `LAYERS` a read of one that is part of the state.
        /// The checker sets neither; they appear only once an expression has been folded.
        const TILES = 1 << 15;
        const LAYERS = 1 << 16;
        const REGION = 1 << 17;
        const JOINED = 1 << 18;
    }
}

impl Uses {
    pub const NOTHING: Self = Self::empty();
}

/// The environment of an evaluation, which answers its reads and defines its error type.
pub(crate) trait Scope {
    type Error;

    fn read(&mut self, read: &Read, span: Span) -> Result<Value, Self::Error>;
    fn fault(message: String, span: Span) -> Self::Error;
}

/// Lists the children of a `Term`. It is a macro so that shared and mutable references use the same `match`.
macro_rules! children {
    ($term:expr, $iter:ident) => {
        match $term {
            Term::List(parts) | Term::All(parts) | Term::Any(parts) | Term::Call(_, parts) => parts.$iter().collect(),
            Term::If(parts) => parts.$iter().collect(),
            Term::Chain(first, rest) => [first].into_iter().chain(rest.$iter().map(|(_, part)| part)).collect(),
            Term::Read(Read::Distance(DistanceQuery { to, through, steps, .. })) => vec![to, through, steps],
            Term::Read(
                Read::Is { offset: first, condition: second }
                | Read::At { offset: first, value: second }
                | Read::CountAmong { offsets: first, condition: second }
                | Read::Sum { condition: first, number: second }
                | Read::Block(first, second),
            ) => vec![first, second],
            Term::Not(only)
            | Term::Read(
                Read::Free(only)
                | Read::Outside(only)
                | Read::ValueOf { offset: only, .. }
                | Read::Count(only)
                | Read::Every(only)
                | Read::Find { condition: only, .. },
            ) => vec![only],
            Term::Read(Read::Region(RegionQuery { condition, offsets, colour, .. })) => {
                vec![condition, offsets, colour]
            }
            Term::Constant(_)
            | Term::Read(
                Read::Param(_)
                | Read::Var(_)
                | Read::Local(_)
                | Read::Facing(_)
                | Read::Row
                | Read::Col
                | Read::Rows
                | Read::Cols
                | Read::Class(_)
                | Read::Arrived
                | Read::Agent
                | Read::Found
                | Read::Joined,
            ) => Vec::new(),
        }
    };
}

impl Term {
    pub fn children(&self) -> Vec<&Expr> {
        children!(self, iter)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(self, iter_mut)
    }
}

impl Expr {
    /// Builds an expression. `uses` is what the term itself reads, and the reads of its children are added to it.
    pub fn new(term: Term, of_type: Type, span: Span, mut uses: Uses) -> Self {
        let (mut size, mut height) = (1usize, 1);
        for child in term.children() {
            uses |= child.uses;
            size = size.saturating_add(child.size);
            height = height.max(child.height + 1);
        }
        if let Term::Read(Read::Count(_) | Read::Sum { .. } | Read::Region(RegionQuery { counts_regions: true, .. })) =
            term
        {
            uses = uses.difference(Uses::CELL);
        }
        if let Term::Read(Read::Free(blocked)) = &term {
            size = blocked.size;
        }
        // A lost fraction propagates only through operands of the number, not from a condition, an offset or an index.
        let operands = match &term {
            Term::Chain(..) | Term::If(_) | Term::Call(BuiltInFunction::Min | BuiltInFunction::Max, _) => {
                term.children()
            }
            _ => Vec::new(),
        };
        let lost_fraction = operands.iter().find_map(|part| part.lost_fraction).filter(|_| of_type == Type::Whole);
        Self { term: Arc::new(term), of_type, span, uses, size, height, lost_fraction }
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

    /// Returns whether the expression contains a read that satisfies `is_wanted`.
    pub fn has_read(&self, is_wanted: &impl Fn(&Read) -> bool) -> bool {
        matches!(&*self.term, Term::Read(read) if is_wanted(read))
            || self.term.children().iter().any(|child| child.has_read(is_wanted))
    }

    pub fn reads_class(&self, class: ClassId) -> bool {
        self.has_read(&|read| match *read {
            Read::Class(read) => read == class,
            Read::ValueOf { class: read, .. } => read == class || class == WALL,
            Read::Arrived => class == GOAL,
            _ => false,
        })
    }

    /// Returns the innermost subexpression that has one of the flags in `uses`, so that a message can point at it.
    pub fn part_using(&self, uses: Uses) -> Option<&Self> {
        let inner = || self.term.children().into_iter().find_map(|child| child.part_using(uses));
        self.uses.intersects(uses).then(|| inner().unwrap_or(self))
    }

    /// Evaluates the expression as a constant. The error is `None` if it needs an input, and otherwise holds its fault.
    pub fn without_reads(&self) -> Result<Value, Option<RuleDiagnostic>> {
        self.evaluate(&mut NoReads)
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

/// The largest area of a `block` that is folded to a constant. A larger one is built at run time, where it counts
/// towards the room's limits.
const MAX_CONSTANT_BLOCK: u64 = 4096;

/// The scope for constant folding, which refuses every read but a small `block`.
struct NoReads;

impl Scope for NoReads {
    type Error = Option<RuleDiagnostic>;

    fn read(&mut self, read: &Read, _: Span) -> Result<Value, Self::Error> {
        let Read::Block(first, second) = read else { return Err(None) };
        let block = OffsetRect::between(first.evaluate(self)?.offset(), second.evaluate(self)?.offset());
        if block.area() > MAX_CONSTANT_BLOCK { Err(None) } else { Ok(Value::offsets(block.offsets())) }
    }

    fn fault(message: String, span: Span) -> Self::Error {
        Some(RuleDiagnostic::new(span, message))
    }
}

/// Returns whether some condition evaluates to `wanted`, and stops at the first that does.
fn any_is<S: Scope>(wanted: bool, conditions: &[Expr], scope: &mut S) -> Result<bool, S::Error> {
    for condition in conditions {
        if condition.evaluate(scope)?.holds() == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}
