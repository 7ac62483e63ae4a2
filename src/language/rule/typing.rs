//! Resolves the names in a syntax tree and checks its types.

use super::diagnostic::{RuleDiagnostic, Span};
use super::expr::{Expr, Read, Term, Uses};
use super::lex::Token;
use super::names::{FUNCTIONS, Meaning, Names, RELATIVE, SHADOWABLE_FUNCTIONS, SHADOWABLE_VALUES};
use super::reader::{Checked, Reader, Reported, all};
use super::syntax::{Form, Syntax, too_deep};
use super::tiles::{self, ClassId, Tiles};
use crate::base::grid::{Direction, FAR, Offset};
use crate::base::text::quoted;
use crate::base::value::{BuiltInFunction, Operator, Type, Value};
use crate::base::yaml::{MAX_DEPTH, Node};

/// The greatest height of an expression tree. One level of written nesting can produce six levels of the tree: an `or`,
/// an `and`, a comparison, a sum, a product and a call.
pub(super) const MAX_HEIGHT: usize = 6 * MAX_DEPTH;

/// A define or the `blocked` key. Each is checked on first use, so that they may refer to each other in any order.
#[derive(Clone)]
pub(super) enum Lazy<'a> {
    Waiting(&'a Node),
    Checking,
    Done(Checked<Expr>),
}

pub(super) struct Checker<'a> {
    pub reader: Reader<'a>,
    pub names: Names<'a>,
    pub tiles: Tiles,
    pub defines: Vec<Lazy<'a>>,
    pub blocked: Lazy<'a>,
    /// Each place that reads or writes a value of a class.
    pub value_uses: Vec<(ClassId, Span)>,
    /// Each comparison of a name with a quoted text. Their results are read as params, numbered from `first_text_test`.
    pub text_tests: Vec<(String, Span, String)>,
    pub first_text_test: usize,
    depth: usize,
    inside_defines: usize,
}

impl<'a> Checker<'a> {
    pub fn new(reader: Reader<'a>, tiles: Tiles) -> Self {
        let wall = Expr::new(Term::Read(Read::Class(tiles::WALL)), Type::Condition, Span::default(), Uses::CELL);
        let (names, blocked) = (Names::default(), Lazy::Done(Ok(wall)));
        Self {
            reader,
            names,
            tiles,
            defines: Vec::new(),
            blocked,
            value_uses: Vec::new(),
            text_tests: Vec::new(),
            first_text_test: 0,
            depth: 0,
            inside_defines: 0,
        }
    }

    pub fn expression(&mut self, node: &'a Node) -> Checked<Expr> {
        let syntax = self.reader.syntax(node)?;
        self.check(&syntax)
    }

    pub fn expression_of(&mut self, node: &'a Node, wanted: Type) -> Checked<Expr> {
        let expr = self.expression(node)?;
        self.coerce(expr, wanted)
    }

    pub fn check_as(&mut self, syntax: &Syntax, wanted: Type) -> Checked<Expr> {
        let expr = self.check(syntax)?;
        self.coerce(expr, wanted)
    }

    pub fn check(&mut self, syntax: &Syntax) -> Checked<Expr> {
        if self.depth > MAX_HEIGHT {
            return Err(self.reader.report(too_deep(syntax.span)));
        }
        self.depth += 1;
        let expr = self.check_form(syntax);
        self.depth -= 1;
        expr
    }

    fn check_form(&mut self, &Syntax { ref form, span }: &Syntax) -> Checked<Expr> {
        let mut conditions = |parts: &[Syntax]| all(parts.iter().map(|part| self.check_as(part, Type::Condition)));
        let condition = match form {
            Form::And(parts) => Term::All(conditions(parts)?),
            Form::Or(parts) => Term::Any(conditions(parts)?),
            Form::Not(inner) => Term::Not(self.check_as(inner, Type::Condition)?),
            Form::Number(value) => return Ok(Expr::constant(value.clone(), span)),
            Form::Name(name) => return self.name(name, span),
            Form::Is { offset, name } => return self.is(offset, *name, span),
            Form::IsText { name, text } => {
                let read = Read::Param(self.first_text_test + self.text_tests.len());
                self.text_tests.push((name.text.to_owned(), name.span, (*text).to_owned()));
                return Ok(Expr::new(Term::Read(read), Type::Condition, span, Uses::PARAMS));
            }
            Form::Call(name, arguments) => return self.call(*name, arguments, span),
            Form::List(items) => return self.list(items, span),
            Form::Index(parts) => return self.index(parts, span),
            Form::Chain(first, rest) => return self.chain(first, rest, span),
            Form::Negate(inner) => {
                let inner = self.check(inner)?;
                let negated = Operator::Multiply.result(inner.of_type, Type::Whole);
                let of_type = negated.ok_or_else(|| self.mismatch(&inner, "a number or an offset"))?;
                let minus_one = Expr::constant(Value::Whole(-1), span);
                return self.fold(Term::Chain(inner, vec![(Operator::Multiply, minus_one)]), of_type, span);
            }
        };
        self.fold(condition, Type::Condition, span)
    }

    /// Looks up a name that the rule declares. A define is outside the scope of every `for` and `let`, so inside one a
    /// local does not shadow a built-in word.
    fn resolve(&mut self, name: &str) -> Option<Meaning> {
        let is_word = SHADOWABLE_VALUES.contains(&name) || SHADOWABLE_FUNCTIONS.contains(&name);
        match self.names.meaning(name) {
            Some(Meaning::Local(..)) if is_word && self.inside_defines > 0 => None,
            _ => self.names.resolve(name),
        }
    }

    pub fn name(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let read = |read, of_type, uses| Ok(Expr::new(Term::Read(read), of_type, span, uses));
        let constant = |value| Ok(Expr::constant(value, span));
        let every_other = |first| Direction::all(4).map(move |side| Value::Offset(side.rotated(first).offset()));
        match self.resolve(name) {
            Some(Meaning::Class(class)) => return read(Read::Class(class), Type::Condition, class_uses(class)),
            Some(Meaning::Param(index, of_type)) => return read(Read::Param(index), of_type, Uses::PARAMS),
            Some(Meaning::Var(index)) => return read(Read::Var(index), Type::Whole, Uses::VARS),
            Some(Meaning::Local(..)) if self.inside_defines > 0 => {
                let message =
                    format!("{} is a `for` or `let` name, which a define or `blocked` cannot see", quoted(name));
                let help = "write the expression in the action, or define a condition on the current cell and ask `OFFSET is NAME`";
                return Err(self.reader.error_with_help(span, message, help));
            }
            Some(Meaning::Local(index, of_type)) => return read(Read::Local(index), of_type, Uses::LOCALS),
            Some(Meaning::Define(index)) => return self.define(index, name, span),
            Some(Meaning::Broken) => return Err(Reported),
            None => {}
        }
        if let Some(direction) = Direction::named(name) {
            return constant(Value::Offset(direction.offset()));
        }
        if let Some(quarters) = RELATIVE.iter().position(|word| *word == name) {
            return read(Read::Facing(2 * quarters as i64), Type::Offset, Uses::HEADING);
        }
        match name {
            "true" | "True" | "false" | "False" => constant(Value::Condition(name.eq_ignore_ascii_case("true"))),
            "here" => constant(Value::Offset(Offset::HERE)),
            "sides" => constant(Value::List(every_other(0).collect())),
            "diagonals" => constant(Value::List(every_other(1).collect())),
            "around" => constant(Value::offsets(Direction::all(8).map(Direction::offset))),
            "far" => constant(Value::Whole(FAR)),
            "agent" => read(Read::Agent, Type::Condition, Uses::CELL | Uses::AGENT),
            "joined" => read(Read::Joined, Type::Condition, Uses::CELL | Uses::JOINED),
            "reached" => read(Read::Found, Type::Condition, Uses::CELL | Uses::REACHED),
            "on_best_path" => read(Read::Found, Type::Condition, Uses::CELL | Uses::ON_BEST_PATH),
            "row" => read(Read::Row, Type::Whole, Uses::CELL),
            "col" => read(Read::Col, Type::Whole, Uses::CELL),
            "rows" => read(Read::Rows, Type::Whole, Uses::ROOM_SIZE),
            "cols" => read(Read::Cols, Type::Whole, Uses::ROOM_SIZE),
            "visited" => read(Read::Class(tiles::VISITED), Type::Condition, Uses::CELL | Uses::VISITED),
            "arrived" => read(Read::Arrived, Type::Condition, class_uses(tiles::GOAL) | Uses::ARRIVED),
            "free" => {
                let blocked = self.blocked(span)?;
                read(Read::Free(blocked), Type::Condition, Uses::CELL)
            }
            "outside" => Err(self.reader.error_with_help(
                span,
                "`outside` needs a cell",
                "write `ahead is outside`, or `north is outside`",
            )),
            _ if FUNCTIONS.contains(&name) || SHADOWABLE_FUNCTIONS.contains(&name) => {
                Err(self.reader.error(span, format!("`{name}` is a function: write `{name}(...)`")))
            }
            _ => Err(self.reader.report(self.names.unknown(name, span))),
        }
    }

    pub fn define(&mut self, index: usize, name: &str, used_at: Span) -> Checked<Expr> {
        let cycle = || {
            RuleDiagnostic::new(used_at, format!("the define {} depends on itself", quoted(name)))
                .help("a define is only a short name for an expression; keep a value that changes under `vars`")
        };
        let expr = self.force(|checker| &mut checker.defines[index], used_at, cycle)?;
        Ok(Expr { span: used_at, ..expr })
    }

    pub fn blocked(&mut self, used_at: Span) -> Checked<Expr> {
        let cycle = || {
            RuleDiagnostic::new(used_at, "`blocked` depends on itself")
                .help("`free` means `not blocked`, so name the tile classes here, as in `east is not wall`")
        };
        let expr = self.force(|checker| &mut checker.blocked, used_at, cycle)?;
        self.coerce(expr, Type::Condition)
    }

    /// Checks a lazy definition, or returns its stored result. It reports `cycle` if the definition is already being
    /// checked.
    fn force(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Lazy<'a>,
        used_at: Span,
        cycle: impl FnOnce() -> RuleDiagnostic,
    ) -> Checked<Expr> {
        match slot(self).clone() {
            Lazy::Done(expr) => expr,
            Lazy::Checking => Err(self.reader.report(cycle())),
            Lazy::Waiting(_) if self.inside_defines > MAX_DEPTH => Err(self.reader.report(too_deep(used_at))),
            Lazy::Waiting(node) => {
                *slot(self) = Lazy::Checking;
                self.inside_defines += 1;
                let expr = self.expression(node);
                self.inside_defines -= 1;
                *slot(self) = Lazy::Done(expr.clone());
                expr
            }
        }
    }

    fn is(&mut self, offset: &Syntax, name: Token, span: Span) -> Checked<Expr> {
        let offset = self.check_as(offset, Type::Offset);
        let read = match name.text {
            "outside" => Read::Outside(offset?),
            "blocked" if self.names.resolve("blocked").is_none() => {
                return Err(self.reader.error_with_help(
                    name.span,
                    "`blocked` is a key, not a name",
                    "write `is not free`",
                ));
            }
            _ => {
                let condition = self.name(name.text, name.span)?;
                Read::Is { condition: self.coerce(condition, Type::Condition)?, offset: offset? }
            }
        };
        self.check_height(Expr::new(Term::Read(read), Type::Condition, span, Uses::CELL))
    }

    fn call(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<Expr> {
        use Type::{Condition, Offset, Whole};
        let meaning = self.resolve(name.text);
        if let Some(Meaning::Class(class)) = meaning {
            let [offset] = self.arguments(name, arguments, span)?;
            let read = Read::ValueOf { class, offset: self.coerce(offset, Offset)? };
            self.value_uses.push((class, span));
            return self.check_height(Expr::new(
                Term::Read(read),
                self.tiles.classes[class].value_type,
                span,
                class_uses(class),
            ));
        }
        let (function, wanted, result): (_, &[Type], _) = match name.text {
            "count" | "find" | "find_other" => return self.call_on_cells(name, arguments, span),
            word if SHADOWABLE_FUNCTIONS.contains(&word) && meaning.is_none() => {
                return self.call_on_cells(name, arguments, span);
            }
            "if" | "min" | "max" | "len" => return self.generic_call(name, arguments, span),
            "rotate" => (BuiltInFunction::Rotate, &[Offset, Whole], Offset),
            "dy" => (BuiltInFunction::Dy, &[Offset], Whole),
            "dx" => (BuiltInFunction::Dx, &[Offset], Whole),
            "has" => (BuiltInFunction::Has, &[Whole, Whole], Condition),
            "with" => (BuiltInFunction::With, &[Whole, Whole], Whole),
            "without" => (BuiltInFunction::Without, &[Whole, Whole], Whole),
            "abs" => (BuiltInFunction::Abs, &[Whole], Whole),
            word => {
                self.name(word, name.span)?;
                let help = format!("to ask about another cell, write `ahead is {word}`");
                return Err(self.reader.error_with_help(
                    name.span,
                    format!("{} is not a function", quoted(word)),
                    help,
                ));
            }
        };
        if arguments.len() != wanted.len() {
            return Err(self.wrong_count(name, wanted.len(), span));
        }
        let arguments = all(arguments.iter().zip(wanted).map(|(argument, &of_type)| self.check_as(argument, of_type)))?;
        self.fold(Term::Call(function, arguments), result, span)
    }
}

fn class_uses(class: ClassId) -> Uses {
    if class == tiles::GOAL { Uses::CELL | Uses::GOAL } else { Uses::CELL }
}
