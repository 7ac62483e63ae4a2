//! Emits steps as flat code, and tracks the scopes of the names that `for`, `every`, `chance` and `let` bind.

use super::checked::Mode;
use super::code::{ForValues, Op, Step};
use super::diagnostic::Span;
use super::expr::{Expr, Read, Term};
use super::names::{Meaning, RELATIVE};
use super::reader::{Checked, Entry, all};
use super::syntax::Form;
use super::tiles::ClassId;
use super::typing::Checker;
use crate::base::value::Type;
use crate::base::yaml::{MAX_DEPTH, Node, Yaml};

/// The code generator for `after` and the actions.
pub(super) struct Emitter<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub mode: Mode,
    pub headings: u8,
    pub has_agent: bool,
    pub is_in_each: bool,
    /// The number of locals in scope.
    pub locals: usize,
    /// The number of those locals that a `for`, an `every` or a `chance` binds. Each is one more nested loop.
    loop_depth: usize,
    pub code: Vec<Step>,
    /// The classes that steps change, possibly with duplicates.
    pub changed_classes: Vec<ClassId>,
}

impl<'c, 'a> Emitter<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, mode: Mode, headings: u8, has_agent: bool) -> Self {
        Self {
            checker,
            mode,
            headings,
            has_agent,
            is_in_each: false,
            locals: 0,
            loop_depth: 0,
            code: Vec::new(),
            changed_classes: Vec::new(),
        }
    }

    /// Runs `body` in a new scope, and then warns about the unused names that it declared.
    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let (names, locals, loop_depth) = (self.checker.names.declared.len(), self.locals, self.loop_depth);
        let result = body(self);
        let ended = self.checker.names.end_scope(names);
        self.checker.warn_unused(&ended);
        (self.locals, self.loop_depth) = (locals, loop_depth);
        result
    }

    /// Appends a step and returns its index. A step with an error becomes a placeholder, since the rule will be
    /// refused.
    pub fn emit(&mut self, op: Checked<Op>, span: Span) -> usize {
        self.code.push(Step { op: op.unwrap_or(Op::End), span });
        self.code.len() - 1
    }

    pub fn emit_expression(&mut self, node: &'a Node, of_type: Type, op: fn(Expr) -> Op) -> usize {
        let expr = self.checker.expression_of(node, of_type);
        let span = expr.as_ref().map_or(Span::default(), |expr| expr.span);
        self.emit(expr.map(op), span)
    }

    pub fn declare_local(&mut self, name: &'a str, span: Span, of_type: Option<Type>) -> usize {
        let meaning = of_type.map_or(Meaning::Broken, |of_type| Meaning::Local(self.locals, of_type));
        self.checker.declare(name, span, meaning);
        self.locals += 1;
        self.locals - 1
    }

    pub fn choice(&mut self, entry: &Entry<'a>) -> Checked<ForValues> {
        if self.loop_depth == MAX_DEPTH {
            self.checker.reader.report(super::syntax::too_deep(entry.span));
        }
        self.loop_depth += 1;
        let values = self.choice_values(entry.value);
        self.declare_local(entry.name, entry.span, values.as_ref().map(|(_, of_type)| *of_type).ok());
        // The name is marked as used, because it is legitimate for a name only to repeat the action.
        self.checker.names.resolve(entry.name);
        values.map(|(choice, _)| choice)
    }

    fn choice_values(&mut self, node: &'a Node) -> Checked<(ForValues, Type)> {
        let checker = &mut *self.checker;
        if let Yaml::List(nodes) = &node.value {
            let items = all(nodes.iter().map(|item| checker.expression(item)))?;
            let (items, of_type) = checker.unify(items)?;
            if of_type.item().is_some() {
                return Err(checker.mismatch(&items[0], "a single value"));
            }
            let words =
                nodes.iter().map(|item| RELATIVE.into_iter().find(|word| item.text().map(str::trim) == Some(word)));
            return Ok((ForValues::Items(items.into_iter().zip(words).collect()), of_type));
        }
        let what = "a range such as `1..3`, or a list";
        let (first, last) = checker.reader.parse(node, what, |parser| {
            Ok((parser.expression()?, parser.take("..").map(|_| parser.expression()).transpose()?))
        })?;
        if let Some(last) = last {
            let (low, high) = checker.range(&first, &last)?;
            return Ok((ForValues::Range(low, high), Type::Whole));
        }
        let list = checker.check(&first)?;
        if list.of_type == Type::Condition {
            let help = "`all(CONDITION)` lists the cells that meet a condition";
            return Err(checker.reader.error_with_help(
                list.span,
                format!("expected {what}, but this is a condition"),
                help,
            ));
        }
        let of_type = list.of_type.item().ok_or_else(|| checker.mismatch(&list, what))?;
        // The items are kept separate, so that a missing one is skipped without losing the whole list.
        if let Term::List(items) = &*list.term {
            return Ok((ForValues::Items(items.iter().map(|item| (item.clone(), None)).collect()), of_type));
        }
        let is_all = matches!((&first.form, &*list.term), (Form::Call(..), Term::Read(Read::Every(_))));
        Ok((if is_all { ForValues::Cells(list) } else { ForValues::List(list) }, of_type))
    }

    /// Backpatches the jump at `from` so that it targets the next step to be emitted.
    pub fn patch_jump(&mut self, from: usize) {
        let here = self.code.len();
        if let Some(target) = self.code[from].op.target_mut() {
            *target = here;
        }
    }
}
