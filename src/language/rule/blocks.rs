//! Compiles lists of steps, and the compound steps that are written as YAML maps, such as `if` and `each`.

use super::code::{ForValues, Op};
use super::diagnostic::Span;
use super::emitter::Emitter;
use super::expr::Expr;
use super::reader::{Checked, Keys, all};
use crate::base::grid::Offset;
use crate::base::value::{Type, Value};
use crate::base::yaml::{Node, Yaml};

impl<'a> Emitter<'_, 'a> {
    pub fn steps(&mut self, node: Option<&'a Node>) {
        self.scoped(|emitter| {
            for step in node.map_or(&[][..], Node::one_or_many) {
                if let Yaml::Map(pairs) = &step.value {
                    emitter.block(step, pairs);
                } else if let Ok(mut parser) = emitter.checker.reader.parser(step, "a step, such as `move east`") {
                    let op = emitter.whole_step(&mut parser);
                    emitter.emit(op, parser.span);
                }
            }
        });
    }

    fn block(&mut self, node: &'a Node, pairs: &[(Node, Node)]) {
        let span = self.checker.reader.span(node);
        let has = |name| pairs.iter().any(|(key, _)| key.text() == Some(name));
        if has("each") {
            self.each(node, span);
        } else if has("try") {
            self.try_block(node, span);
        } else if has("every") {
            self.every(node, span);
        } else if has("chance") {
            self.chance(node, span);
        } else if (has("if") || has("while")) && pairs.len() > 1 {
            self.branch(node, span, has("while"));
        } else {
            let help = "a step is text without a colon, such as `move east`, or `{if: ..., do: ...}`, or the same with \
                        `while`, `each`, `every` or `chance`, or `{try: ...}`";
            self.checker.reader.error_with_help(span, "this map is not a step", help);
        }
    }

    /// Emits an `if`, or a `while` if `is_loop` is set.
    fn branch(&mut self, node: &'a Node, span: Span, is_loop: bool) {
        let allowed: &[&str] = if is_loop { &["while", "do"] } else { &["if", "do", "else"] };
        let keys = self.checker.reader.keys(node, &format!("`{}`", allowed[0]), allowed);
        let head = is_loop.then(|| self.emit(Ok(Op::Loop { locals: self.locals }), span));
        let Some(condition) = keys.get(allowed[0]) else { return };
        let test = self.emit_expression(condition, Type::Condition, |condition| Op::Unless { condition, skip_to: 0 });
        self.steps(keys.get("do"));
        let leave = self.emit(Ok(Op::Goto(head.unwrap_or(0))), span);
        self.patch_jump(test);
        self.steps(keys.get("else"));
        if !is_loop {
            self.patch_jump(leave);
        }
    }

    fn try_block(&mut self, node: &'a Node, span: Span) {
        let keys = self.checker.reader.keys(node, "`try`", &["try", "else"]);
        let begin = self.emit(Ok(Op::Try { otherwise: 0 }), span);
        self.steps(keys.get("try"));
        let end = self.emit(Ok(Op::EndTry { skip_to: 0 }), span);
        self.patch_jump(begin);
        self.steps(keys.get("else"));
        self.patch_jump(end);
    }

    /// Declares the names under the key `word`, which is `every` or `chance`, and returns the values of each.
    fn named_choices(&mut self, keys: &Keys<'a>, word: &str, span: Span) -> Checked<Vec<ForValues>> {
        let names = self.checker.reader.entries(keys.get(word), "names and their values, as in `{d: sides}`");
        if names.is_empty() || keys.get("do").is_none() {
            let message = format!("`{word}` needs names with their values, and steps under `do`");
            self.checker.reader.error_with_help(span, message, format!("write `{{{word}: {{d: sides}}, do: STEPS}}`"));
        }
        all(names.iter().map(|entry| self.choice(entry)))
    }

    fn every(&mut self, node: &'a Node, span: Span) {
        let keys = self.checker.reader.keys(node, "`every`", &["every", "do"]);
        self.scoped(|emitter| {
            let first_local = emitter.locals;
            let choices = emitter.named_choices(&keys, "every", span);
            emitter.emit(choices.map(|choices| Op::Every { choices, first_local }), span);
            let head = emitter.emit(Ok(Op::NextCombination { skip_to: 0 }), span);
            emitter.steps(keys.get("do"));
            emitter.emit(Ok(Op::Goto(head)), span);
            emitter.patch_jump(head);
        });
    }

    fn chance(&mut self, node: &'a Node, span: Span) {
        let keys = self.checker.reader.keys(node, "`chance`", &["chance", "weight", "do"]);
        self.scoped(|emitter| {
            let first_local = emitter.locals;
            let choices = emitter.named_choices(&keys, "chance", span);
            let weight = match keys.get("weight") {
                Some(weight) => emitter.weight(weight),
                None => Ok(Expr::constant(Value::Decimal(1.into()), span)),
            };
            emitter.emit(choices.and_then(|choices| Ok(Op::Chance { choices, first_local, weight: weight? })), span);
            emitter.steps(keys.get("do"));
        });
    }

    fn weight(&mut self, node: &'a Node) -> Checked<Expr> {
        let weight = self.checker.expression_of(node, Type::Decimal)?;
        if weight.as_constant().is_some_and(|weight| weight.decimal() < 0.into()) {
            return Err(self.checker.reader.error(weight.span, "a weight cannot be negative"));
        }
        Ok(weight)
    }

    fn each(&mut self, node: &'a Node, span: Span) {
        let keys = self.checker.reader.keys(node, "`each`", &["each", "do", "first", "at", "with"]);
        let reader = &mut self.checker.reader;
        if self.is_in_each {
            reader.error_with_help(
                span,
                "`each` cannot hold another `each`",
                "list several classes, as in `each: [red, blue]`",
            );
        } else if keys.get("first").is_some() && keys.get("at").is_some() {
            reader.error(span, "`each` takes `first` or `at`, not both");
        } else if let Some(with) = keys.get("with").filter(|_| keys.get("at").is_none()) {
            reader.error_with_help(
                reader.span(with),
                "`with` needs `at`, the cell that the group grows from",
                "add `at: OFFSET`",
            );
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
        let with = keys
            .get("with")
            .map(|node| self.checker.expression(node).and_then(|with| self.checker.scanned("with", with)));
        let once_each = |mut classes: Vec<_>| {
            let mut seen = std::collections::BTreeSet::new();
            classes.retain(|&class| seen.insert(class));
            classes
        };
        let op = classes.map(once_each).and_then(|classes| match with {
            Some(with) => Ok(Op::Group { classes, at: offset?, with: with? }),
            None => Ok(Op::Each { classes, offset: offset?, only_there }),
        });
        self.emit(op, span);
        let head = self.emit(Ok(Op::NextPiece { skip_to: 0 }), span);
        let was_in_each = std::mem::replace(&mut self.is_in_each, true);
        self.steps(keys.get("do"));
        self.is_in_each = was_in_each;
        self.emit(Ok(Op::Goto(head)), span);
        self.patch_jump(head);
    }
}
