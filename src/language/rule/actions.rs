//! Checks actions and their steps, and lays them out as flat code.

use super::checked::{Action, Choice, Mode, Op, Step};
use super::diagnostic::{Diagnostic, Span};
use super::expr::{Expr, Read, Term, Uses};
use super::keys::KEYS;
use super::lex::Token;
use super::names::{Meaning, RELATIVE};
use super::reader::{Checked, Entry, Reported, all};
use super::syntax::{Form, Parser, Syntax};
use super::tiles::ClassId;
use super::typing::Checker;
use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Offset};
use crate::base::outcome::Outcome;
use crate::base::text::{nearest, quoted};
use crate::base::value::{Operator, Type, Value};
use crate::base::yaml::{MAX_DEPTH, Node, Yaml};

const STEPS: [&str; 11] = ["turn", "move", "advance", "jump", "set", "let", "mark", "clear", "pay", "require", "stop"];

/// Writes the code of `after` and of each action.
pub(super) struct Coder<'c, 'a> {
    checker: &'c mut Checker<'a>,
    mode: Mode,
    headings: u8,
    has_agent: bool,
    is_in_each: bool,
    locals: usize,
    pub code: Vec<Step>,
    pub marked: Vec<ClassId>,
}

impl<'c, 'a> Coder<'c, 'a> {
    pub fn new(
        checker: &'c mut Checker<'a>,
        mode: Mode,
        headings: u8,
        has_agent: bool,
        after: Option<&'a Node>,
    ) -> Self {
        let mut coder = Self {
            checker,
            mode,
            headings,
            has_agent,
            is_in_each: false,
            locals: 0,
            code: Vec::new(),
            marked: Vec::new(),
        };
        coder.steps(after);
        coder.emit(Ok(Op::End), Span::default());
        coder
    }

    pub fn actions(&mut self, entries: &[Entry<'a>]) -> Vec<Action> {
        let mut lowered = rustc_hash::FxHashSet::default();
        for &Entry { name, span, .. } in entries {
            if name.is_empty()
                || name.contains(|next: char| next.is_whitespace() || next.is_control() || ",()[]\"'".contains(next))
            {
                let help = "a path has spaces between its labels, so use letters, digits and `_`";
                self.checker.reader.helped(span, format!("{} cannot name an action", quoted(name)), help);
            } else if KEYS.contains(&name) {
                let warning =
                    Diagnostic::new(span, format!("this is an action called `{name}`, not the rule's `{name}`"));
                self.checker.reader.warnings.push(warning.help("if the key was meant, do not indent it"));
            }
            if !lowered.insert(name.to_lowercase()) {
                let message = format!("{} differs from another action in letter case alone", quoted(name));
                self.checker.reader.helped(span, message, "plans are read in any letter case");
            }
        }
        entries.iter().map(|entry| self.scoped(|coder| coder.action(entry))).collect()
    }

    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let (names, locals) = (self.checker.names.declared.len(), self.locals);
        let result = body(self);
        let ended = self.checker.names.end_scope(names);
        self.checker.warn_unused(&ended);
        self.locals = locals;
        result
    }

    /// A step with an error takes its place all the same; the rule is refused anyway.
    fn emit(&mut self, op: Checked<Op>, span: Span) -> usize {
        self.code.push(Step { op: op.unwrap_or(Op::End), span });
        self.code.len() - 1
    }

    fn action(&mut self, &Entry { name, span, value }: &Entry<'a>) -> Action {
        let mut action = Action { name: name.to_owned(), span, choices: Vec::new(), entry: self.code.len() };
        let unit_cost = Ok(Op::Pay(Expr::constant(Value::Decimal(Decimal::from(1)), span)));
        let is_step = |(key, _): &(Node, Node)| matches!(key.text(), Some("if" | "while" | "each"));
        match &value.value {
            Yaml::Map(pairs) if !pairs.iter().any(is_step) => {
                let keys = self.checker.reader.keys(value, "an action", &["do", "for", "when", "cost"]);
                let choices = self.checker.reader.entries(keys.get("for"), "names and their values, as in `{n: 1..3}`");
                action.choices = choices.iter().filter_map(|entry| self.choice(entry).ok()).collect();
                if let Some(when) = keys.get("when") {
                    self.emit_expression(when, Type::Condition, Op::Require);
                }
                match keys.get("cost") {
                    Some(cost) => self.emit_expression(cost, Type::Decimal, Op::Pay),
                    None => self.emit(unit_cost, span),
                };
                self.steps(keys.get("do"));
            }
            _ => {
                self.emit(unit_cost, span);
                self.steps(Some(value));
            }
        }
        self.emit(Ok(Op::Goto(0)), span);
        action
    }

    fn emit_expression(&mut self, node: &'a Node, of_type: Type, op: fn(Expr) -> Op) -> usize {
        let expr = self.checker.expression_of(node, of_type);
        let span = expr.as_ref().map_or(Span::default(), |expr| expr.span);
        self.emit(expr.map(op), span)
    }

    fn choice(&mut self, entry: &Entry<'a>) -> Checked<Choice> {
        if self.locals == MAX_DEPTH {
            self.checker.reader.report(super::syntax::too_deep(entry.span));
        }
        let values = self.choice_values(entry.value);
        self.declare_local(entry.name, entry.span, values.as_ref().map(|(_, of_type)| *of_type).ok());
        // A `for` name that only multiplies the action is no mistake.
        self.checker.names.resolve(entry.name);
        values.map(|(choice, _)| choice)
    }

    fn choice_values(&mut self, node: &'a Node) -> Checked<(Choice, Type)> {
        let checker = &mut *self.checker;
        if let Yaml::List(nodes) = &node.value {
            let items = all(nodes.iter().map(|item| checker.expression(item)))?;
            let (items, of_type) = checker.unify(items)?;
            if of_type.item().is_some() {
                return Err(checker.mismatch(&items[0], "a single value"));
            }
            let words =
                nodes.iter().map(|item| RELATIVE.into_iter().find(|word| item.text().map(str::trim) == Some(word)));
            return Ok((Choice::Items(items.into_iter().zip(words).collect()), of_type));
        }
        let what = "a range such as `1..3`, or a list";
        let (first, last) = checker.reader.parse(node, what, |parser| {
            Ok((parser.expression()?, parser.take("..").map(|_| parser.expression()).transpose()?))
        })?;
        if let Some(last) = last {
            let (low, high) = checker.range(&first, &last)?;
            return Ok((Choice::Range(low, high), Type::Whole));
        }
        let list = checker.check(&first)?;
        let of_type = list.of_type.item().ok_or_else(|| checker.mismatch(&list, what))?;
        // Item by item, so that a missing one leaves out only itself.
        if let Term::List(items) = &*list.term {
            return Ok((Choice::Items(items.iter().map(|item| (item.clone(), None)).collect()), of_type));
        }
        let is_all = matches!((&first.form, &*list.term), (Form::Call(..), Term::Read(Read::Every(_))));
        Ok((if is_all { Choice::Cells(list) } else { Choice::List(list) }, of_type))
    }

    fn declare_local(&mut self, name: &'a str, span: Span, of_type: Option<Type>) -> usize {
        let meaning = of_type.map_or(Meaning::Broken, |of_type| Meaning::Local(self.locals, of_type));
        self.checker.declare(name, span, meaning);
        self.locals += 1;
        self.locals - 1
    }

    fn steps(&mut self, node: Option<&'a Node>) {
        self.scoped(|coder| {
            for step in node.map_or(&[][..], Node::one_or_many) {
                if let Yaml::Map(_) = step.value {
                    coder.block(step);
                } else if let Ok(mut parser) = coder.checker.reader.parser(step, "a step, such as `move east`") {
                    let op =
                        coder.step(&mut parser).and_then(|op| coder.checker.reader.ok(parser.finish()).map(|()| op));
                    coder.emit(op, parser.span);
                }
            }
        });
    }

    /// An `if`, a `while` or an `each`.
    fn block(&mut self, node: &'a Node) {
        let Yaml::Map(pairs) = &node.value else { return };
        let span = self.checker.reader.span(node);
        let has = |name| pairs.iter().any(|(key, _)| key.text() == Some(name));
        if has("each") {
            return self.each(node, span);
        }
        if !has("if") && !has("while") || pairs.len() == 1 {
            let help = "a step is text without a colon, such as `move east`, or `{if: ..., do: ...}`, or the same with `while` or `each`";
            self.checker.reader.helped(span, "this map is not a step", help);
            return;
        }
        let allowed: &[&str] = if has("while") { &["while", "do"] } else { &["if", "do", "else"] };
        let keys = self.checker.reader.keys(node, &format!("`{}`", allowed[0]), allowed);
        let head = has("while").then(|| self.emit(Ok(Op::Loop { locals: self.locals }), span));
        let Some(condition) = keys.get(allowed[0]) else { return };
        let test = self.emit_expression(condition, Type::Condition, |condition| Op::Unless { condition, skip_to: 0 });
        self.steps(keys.get("do"));
        let leave = self.emit(Ok(Op::End), span);
        if let Op::Unless { skip_to, .. } = &mut self.code[test].op {
            *skip_to = leave + 1;
        }
        self.steps(keys.get("else"));
        self.code[leave].op = Op::Goto(head.unwrap_or(self.code.len()));
    }

    fn each(&mut self, node: &'a Node, span: Span) {
        let keys = self.checker.reader.keys(node, "`each`", &["each", "do", "first", "at"]);
        let reader = &mut self.checker.reader;
        if self.is_in_each {
            reader.helped(span, "`each` cannot hold another `each`", "list several classes, as in `each: [red, blue]`");
        } else if keys.get("first").and(keys.get("at")).is_some() {
            reader.error(span, "`each` takes `first` or `at`, not both");
        } else if keys.get("do").is_none() || keys.get("each").is_none_or(|classes| classes.one_or_many().is_empty()) {
            reader.error(span, "`each` needs a tile class, and steps under `do`");
        }
        let classes = all(keys.get("each").map_or(&[][..], Node::one_or_many).iter().map(|class| {
            let name = self.checker.reader.parse(class, "a tile class", |parser| parser.word("a tile class"))?;
            self.changed_class(name)
        }));
        let here = Expr::constant(Value::Offset(Offset::HERE), span);
        let offset = keys
            .get("at")
            .or(keys.get("first"))
            .map_or(Ok(here), |node| self.checker.expression_of(node, Type::Offset));
        let only_there = keys.get("at").is_some();
        let span = keys.get("at").map_or(span, |at| self.checker.reader.span(at));
        self.emit(classes.and_then(|classes| Ok(Op::Each { classes, offset: offset?, only_there })), span);
        let head = self.emit(Ok(Op::End), span);
        let was_in_each = std::mem::replace(&mut self.is_in_each, true);
        self.steps(keys.get("do"));
        self.is_in_each = was_in_each;
        let skip_to = self.emit(Ok(Op::Goto(head)), span) + 1;
        self.code[head].op = Op::NextPiece { skip_to };
    }

    fn changed_class(&mut self, name: Token) -> Checked<ClassId> {
        let class =
            self.target(name, "tile class", |meaning| if let Meaning::Class(id) = meaning { Some(id) } else { None })?;
        self.marked.push(class);
        Ok(class)
    }

    fn operand(&mut self, parser: &mut Parser<'a>, of_type: Type) -> Checked<Expr> {
        let syntax = self.checker.reader.ok(parser.expression())?;
        self.checker.check_as(&syntax, of_type)
    }

    fn step(&mut self, parser: &mut Parser<'a>) -> Checked<Op> {
        let verb = self.checker.reader.ok(parser.word("a step, such as `move east`"))?;
        if !self.has_agent && !self.is_in_each && matches!(verb.text, "move" | "advance" | "jump") {
            let help = "put the step inside an `each`, where it moves a piece";
            return Err(self.checker.reader.helped(verb.span, "with `agent: false` there is no agent to move", help));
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
            "require" => Op::Require(self.operand(parser, Type::Condition)?),
            "set" => {
                let (name, value) = self.checker.reader.ok(assignment(parser))?;
                if let Some(Meaning::Class(_)) = self.checker.names.meaning(name.text) {
                    let (class, to) = (self.changed_class(name)?, self.checker.check(&value)?);
                    return Ok(Op::SetClass { class, to: self.checker.scanned("set", to)? });
                }
                let to = self.checker.check_as(&value, Type::Whole);
                Op::Set {
                    var: self.target(
                        name,
                        "var",
                        |meaning| if let Meaning::Var(var) = meaning { Some(var) } else { None },
                    )?,
                    to: to?,
                }
            }
            "let" => {
                let (name, value) = self.checker.reader.ok(assignment(parser))?;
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
                Op::Put { class, at, member: verb.text == "mark" }
            }
            "stop" => Op::Stop(self.outcome(parser)?),
            _ => return Err(self.checker.reader.report(unknown_step(verb))),
        })
    }

    fn heading(&mut self, parser: &mut Parser<'a>) -> Checked<Expr> {
        let to = self.operand(parser, Type::Offset)?;
        match to.as_constant().map(|to| (to, Direction::of(to.offset()))) {
            Some((value, direction)) if !direction.is_some_and(|direction| direction.is_among(self.headings)) => {
                let help =
                    if direction.is_some() { "add `headings: 8` to face diagonally" } else { "turn to a direction" };
                Err(self.checker.reader.helped(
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
            return Err(self.checker.reader.helped(by.span, "a `move` goes along a row, column or diagonal", help));
        }
        Ok(by)
    }

    /// What a step changes.
    fn target(&mut self, name: Token, noun: &str, pick: fn(Meaning) -> Option<usize>) -> Checked<usize> {
        match self.checker.names.resolve(name.text) {
            Some(Meaning::Broken) => Err(Reported),
            meaning => meaning.and_then(pick).ok_or_else(|| {
                let error = Diagnostic::new(name.span, format!("{} is not a {noun} of this rule", quoted(name.text)));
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
        Err(self.checker.reader.helped(
            name.span,
            format!("a {} cannot stop with {}", self.mode.name(), quoted(name.text)),
            help,
        ))
    }
}

fn assignment<'a>(parser: &mut Parser<'a>) -> Result<(Token<'a>, Syntax<'a>), Diagnostic> {
    let name = parser.word("a name")?;
    parser.expect("=")?;
    Ok((name, parser.expression()?))
}

fn unknown_step(verb: Token) -> Diagnostic {
    let help = match verb.text {
        "forward" | "forwards" | "ahead" => "`advance N` goes N cells ahead".to_owned(),
        "each" => "write it as a map: `{each: CLASS, do: STEPS}`".to_owned(),
        "if" | "while" => format!("write it as a map: `{{{}: CONDITION, do: STEPS}}`", verb.text),
        _ => crate::base::text::suggestion(verb.text, STEPS),
    };
    Diagnostic::new(verb.span, format!("{} is not a step", quoted(verb.text))).help(help)
}
