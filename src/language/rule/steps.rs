//! Compiles the simple steps, which are written as text, such as `move east`.

use super::checked::Mode;
use super::code::Op;
use super::diagnostic::RuleDiagnostic;
use super::emitter::Emitter;
use super::expr::{Expr, Read, Term, Uses};
use super::lex::Token;
use super::names::Meaning;
use super::reader::{Checked, Reported};
use super::syntax::{Parser, Syntax};
use super::tiles::{Class, ClassId};
use crate::base::grid::{Direction, Offset};
use crate::base::outcome::Outcome;
use crate::base::text::{nearest, quoted};
use crate::base::value::{Operator, Type, Value};

const STEPS: [&str; 12] =
    ["turn", "move", "advance", "jump", "set", "let", "mark", "clear", "pay", "earn", "require", "stop"];

impl<'a> Emitter<'_, 'a> {
    /// Resolves the name of a class that a step changes, and records that the class is part of the state.
    pub fn changed_class(&mut self, name: Token) -> Checked<ClassId> {
        let class =
            self.target(name, "tile class", |meaning| if let Meaning::Class(id) = meaning { Some(id) } else { None })?;
        self.changed_classes.push(class);
        Ok(class)
    }

    fn operand(&mut self, parser: &mut Parser<'a>, of_type: Type) -> Checked<Expr> {
        let syntax = self.checker.reader.ok(parser.expression())?;
        self.checker.check_as(&syntax, of_type)
    }

    /// Parses and checks a step, which must use all of the parser's text.
    pub fn whole_step(&mut self, parser: &mut Parser<'a>) -> Checked<Op> {
        let verb = self.checker.reader.ok(parser.word("a step, such as `move east`"))?;
        let op = self.step(verb, parser)?;
        self.checker.reader.ok(parser.finish().map_err(|error| with_forms(error, verb)))?;
        Ok(op)
    }

    fn step(&mut self, verb: Token, parser: &mut Parser<'a>) -> Checked<Op> {
        if !self.has_agent && !self.is_in_each && matches!(verb.text, "move" | "advance" | "jump") {
            let help = "put the step inside an `each`, where it moves a piece";
            return Err(self.checker.reader.error_with_help(
                verb.span,
                "with `agent: false` there is no agent to move",
                help,
            ));
        }
        Ok(match verb.text {
            "turn" => Op::Turn(self.heading(parser)?),
            "move" => Op::Move(self.line(parser)?),
            "jump" => Op::Jump(self.operand(parser, Type::Offset)?),
            "advance" => {
                let (ahead, cells) = (self.checker.name("ahead", verb.span)?, self.operand(parser, Type::Whole)?);
                Op::Move(self.checker.fold(
                    Term::Chain(ahead, vec![(Operator::Multiply, cells)]),
                    Type::Offset,
                    parser.span,
                )?)
            }
            "pay" => Op::Pay(self.operand(parser, Type::Decimal)?),
            "earn" => Op::Earn(self.operand(parser, Type::Decimal)?),
            "require" => Op::Require(self.operand(parser, Type::Condition)?),
            "set" => {
                let (name, value) = self.checker.reader.ok(assignment(parser, verb))?;
                if let Some(Meaning::Class(_)) = self.checker.names.meaning(name.text) {
                    return self.set_class(name, &value, parser);
                }
                let to = self.checker.check_as(&value, Type::Whole);
                let var =
                    self.target(name, "var", |meaning| if let Meaning::Var(var) = meaning { Some(var) } else { None })?;
                Op::Set { var, to: to? }
            }
            "let" => {
                let (name, value) = self.checker.reader.ok(assignment(parser, verb))?;
                let be = self.checker.check(&value);
                Op::Let {
                    local: self.declare_local(name.text, name.span, be.as_ref().map(|be| be.of_type).ok()),
                    be: be?,
                }
            }
            "mark" | "clear" => {
                let name = self.checker.reader.ok(parser.word("a tile class"))?;
                let class = self.changed_class(name)?;
                let here = Expr::constant(Value::Offset(Offset::HERE), name.span);
                let at = if parser.take("at").is_some() { self.operand(parser, Type::Offset)? } else { here };
                if verb.text == "mark" && parser.take("=").is_some() {
                    let value = self.checker.reader.ok(parser.expression())?;
                    let value = self.checker.check(&value)?;
                    return Ok(Op::Mark { class, at, value: self.value_for(class, value)? });
                }
                Op::Put { class, at, member: verb.text == "mark" }
            }
            "stop" => Op::Stop(self.outcome(parser)?),
            _ => return Err(self.checker.reader.report(unknown_step(verb))),
        })
    }

    /// Checks a `set` of a class. The type of the right side distinguishes `set CLASS = COND` from `set CLASS = VALUE`.
    fn set_class(&mut self, name: Token, to: &Syntax, parser: &mut Parser<'a>) -> Checked<Op> {
        let (class, to) = (self.changed_class(name)?, self.checker.check(to)?);
        let condition = match parser.take("where") {
            Some(_) => self.operand(parser, Type::Condition)?,
            None if to.of_type == Type::Condition => {
                return Ok(Op::SetClass { class, to: self.checker.scanned("set", to)? });
            }
            None => Expr::new(Term::Read(Read::Class(class)), Type::Condition, name.span, Uses::CELL),
        };
        self.checker.refuse_inside("set", &to, Uses::SCAN)?;
        Ok(Op::SetValues { class, to: self.value_for(class, to)?, condition: self.checker.scanned("set", condition)? })
    }

    /// Checks that the class can hold a value that a step writes to it.
    fn value_for(&mut self, class: ClassId, value: Expr) -> Checked<Expr> {
        self.checker.value_uses.push((class, value.span));
        let Class { name, value_type, symbols, .. } = &self.checker.tiles.classes[class];
        let (message, help) = if value.of_type == Type::Offset && *value_type == Type::Whole && symbols.is_empty() {
            (
                format!("{} holds numbers, but this is an offset", quoted(name)),
                format!("add `values: {{{name}: directions}}`"),
            )
        } else if (value.of_type == Type::Offset) != (*value_type == Type::Offset) {
            let held = if *value_type == Type::Offset { "a direction" } else { "a whole number" };
            (
                format!("{} needs {held} here", quoted(name)),
                "a class holds numbers or directions, as its symbols or its entry under `values` say".to_owned(),
            )
        } else if value
            .as_constant()
            .is_some_and(|value| matches!(value, Value::Offset(by) if Direction::of(*by).is_none()))
        {
            ("this is no direction".to_owned(), "a class holds whole numbers, or the eight directions".to_owned())
        } else {
            let wanted = *value_type;
            return self.checker.coerce(value, wanted);
        };
        Err(self.checker.reader.error_with_help(value.span, message, help))
    }

    fn heading(&mut self, parser: &mut Parser<'a>) -> Checked<Expr> {
        let to = self.operand(parser, Type::Offset)?;
        match to.as_constant().map(|to| (to, Direction::of(to.offset()))) {
            Some((value, direction)) if !direction.is_some_and(|direction| direction.is_among(self.headings)) => {
                let help =
                    if direction.is_some() { "add `headings: 8` to face diagonally" } else { "turn to a direction" };
                Err(self.checker.reader.error_with_help(
                    to.span,
                    format!("`{value}` is not one of this rule's {} headings", self.headings),
                    help,
                ))
            }
            _ => Ok(Expr { uses: to.uses | Uses::HEADING, ..to }),
        }
    }

    fn line(&mut self, parser: &mut Parser<'a>) -> Checked<Expr> {
        let by = self.operand(parser, Type::Offset)?;
        if by.as_constant().is_some_and(|by| by.offset().as_line().is_none()) {
            let help = "`jump` takes any offset and enters only the last cell; or write two moves";
            return Err(self.checker.reader.error_with_help(
                by.span,
                "a `move` goes along a row, column or diagonal",
                help,
            ));
        }
        Ok(by)
    }

    /// Resolves the name of the var or class that a step changes. `pick` returns its index if it is of the right kind.
    fn target(&mut self, name: Token, noun: &str, pick: fn(Meaning) -> Option<usize>) -> Checked<usize> {
        match self.checker.names.resolve(name.text) {
            Some(Meaning::Broken) => Err(Reported),
            meaning => meaning.and_then(pick).ok_or_else(|| {
                let error =
                    RuleDiagnostic::new(name.span, format!("{} is not a {noun} of this rule", quoted(name.text)));
                let same_kind =
                    self.checker.names.declared.iter().take(500).filter(|other| pick(other.meaning).is_some());
                let help = match nearest(name.text, same_kind.map(|other| other.name)) {
                    Some(near) => format!("did you mean {}?", quoted(near)),
                    None => format!("declare one under `{}`", if noun == "var" { "vars" } else { "tiles" }),
                };
                self.checker.reader.report(error.help(help))
            }),
        }
    }

    fn outcome(&mut self, parser: &mut Parser<'a>) -> Checked<Outcome> {
        let name = self.checker.reader.ok(parser.word("an outcome, such as `goal` or `fail`"))?;
        let help = match (self.mode, Outcome::named(name.text)) {
            (_, outcome @ Outcome::Fail) | (Mode::Search, outcome @ Outcome::Goal) => return Ok(outcome),
            (Mode::Walk, outcome @ (Outcome::Goal | Outcome::Named(_))) => return Ok(outcome),
            (Mode::Walk, _) => "roomwalk gives that outcome itself; choose another word",
            (Mode::Search, _) => "a search has `stop goal` and `stop fail`",
            (Mode::Reach, _) => "reach has only `stop fail`",
        };
        Err(self.checker.reader.error_with_help(
            name.span,
            format!("a {} cannot stop with {}", self.mode.name(), quoted(name.text)),
            help,
        ))
    }
}

fn assignment<'a>(parser: &mut Parser<'a>, verb: Token) -> Result<(Token<'a>, Syntax<'a>), RuleDiagnostic> {
    let name = parser.word("a name")?;
    parser.expect("=").map_err(|error| with_forms(error, verb))?;
    Ok((name, parser.expression()?))
}

/// Adds the forms of the step to an error in its syntax, unless that has better advice already.
fn with_forms(error: RuleDiagnostic, verb: Token) -> RuleDiagnostic {
    let forms = match verb.text {
        "set" => {
            "write `set NAME = EXPR` or `set CLASS = VALUE where COND`; for one cell, `mark CLASS at OFFSET = VALUE`"
        }
        "mark" => "write `mark CLASS at OFFSET = VALUE`, in which `at OFFSET` and `= VALUE` may be left out",
        "clear" => return error.help("write `clear CLASS` or `clear CLASS at OFFSET`"),
        _ => return error,
    };
    if error.help.is_none() { error.help(forms) } else { error }
}

fn unknown_step(verb: Token) -> RuleDiagnostic {
    let help = match verb.text {
        "forward" | "forwards" | "ahead" => "`advance N` goes N cells ahead".to_owned(),
        "each" => "write it as a map: `{each: CLASS, do: STEPS}`".to_owned(),
        "try" => "write it as a map: `{try: STEPS, else: STEPS}`".to_owned(),
        "every" | "chance" => format!("write it as a map: `{{{}: {{d: sides}}, do: STEPS}}`", verb.text),
        "if" | "while" => format!("write it as a map: `{{{}: CONDITION, do: STEPS}}`", verb.text),
        _ => crate::base::text::suggestion(verb.text, STEPS),
    };
    RuleDiagnostic::new(verb.span, format!("{} is not a step", quoted(verb.text))).help(help)
}
