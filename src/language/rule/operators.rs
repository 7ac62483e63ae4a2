//! Type-checks operators, lists and generic functions, and folds constants.

use super::diagnostic::{RuleDiagnostic, Span};
use super::expr::{Expr, Read, Term, Uses};
use super::lex::Token;
use super::reader::{Checked, Reported, all};
use super::syntax::{Syntax, too_deep};
use super::typing::{Checker, MAX_HEIGHT};
use crate::base::text::counted;
use crate::base::value::{BuiltInFunction, Operator, Type, Value};

impl Checker<'_> {
    /// Builds an expression, and evaluates it at once if it is constant. A fault in it is then a compile-time error.
    pub fn fold(&mut self, term: Term, of_type: Type, span: Span) -> Checked<Expr> {
        let is_constant = term.children().iter().all(|child| child.as_constant().is_some());
        let expr = self.check_height(Expr::new(term, of_type, span, Uses::NOTHING))?;
        if !is_constant {
            return Ok(expr);
        }
        match expr.without_reads() {
            Ok(value) => Ok(Expr { size: expr.size, lost_fraction: expr.lost_fraction, ..Expr::constant(value, span) }),
            Err(Some(fault)) => Err(self.reader.report(fault)),
            Err(None) => Ok(expr),
        }
    }

    /// Passes the expression through, unless it is nested too deeply.
    pub fn check_height(&mut self, expr: Expr) -> Checked<Expr> {
        if expr.height > MAX_HEIGHT { Err(self.reader.report(too_deep(expr.span))) } else { Ok(expr) }
    }

    pub fn coerce(&mut self, expr: Expr, wanted: Type) -> Checked<Expr> {
        match (expr.of_type, wanted) {
            (found, _) if found == wanted => Ok(expr),
            (Type::Whole, Type::Decimal) => {
                self.refuse_lost_fraction(&expr)?;
                let span = expr.span;
                self.fold(Term::Call(BuiltInFunction::Widen, vec![expr]), wanted, span)
            }
            _ => Err(self.report_type(&expr, &wanted.to_string(), Some(wanted))),
        }
    }

    /// Refuses a rounded division where a decimal is expected. There, `1/2` is far likelier to mean a half than 0.
    fn refuse_lost_fraction(&mut self, expr: &Expr) -> Checked<()> {
        let Some(span) = expr.lost_fraction else { return Ok(()) };
        let help = "write the number that you mean, such as `0.5`";
        Err(self.reader.error_with_help(span, "`/` rounds down, so this division loses its fraction", help))
    }

    /// Reports a type error at a position that accepts several types, which `wanted` describes.
    pub fn mismatch(&mut self, found: &Expr, wanted: &str) -> Reported {
        self.report_type(found, wanted, None)
    }

    fn report_type(&mut self, found: &Expr, described: &str, wanted: Option<Type>) -> Reported {
        let error = RuleDiagnostic::new(found.span, format!("expected {described}, but this is {}", found.of_type));
        let wants = |of_type: Type| wanted == Some(of_type);
        let class_name = |class: &usize| &self.tiles.classes[*class].name;
        let error = match (&*found.term, found.of_type) {
            (Term::Read(Read::ValueOf { class, offset }), _) if wants(Type::Condition) => {
                let offset = self.reader.source.get(offset.span.start..offset.span.end).unwrap_or("ahead");
                error.help(format!(
                    "that is the cell's value; to test the cell, write `{offset} is {}`",
                    class_name(class)
                ))
            }
            (Term::Read(Read::Class(class)), _) if !wants(Type::Offset) => {
                error.help(format!("for the cell's value, write `{}(here)`", class_name(class)))
            }
            (_, Type::Whole | Type::Decimal) if wants(Type::Condition) => {
                error.help("compare it with something, as in `... > 0`")
            }
            (_, Type::Offset) if wants(Type::Condition) => {
                error.help("say what that cell should be, as in `... is free`")
            }
            (_, Type::Whole) if wants(Type::Offset) => {
                error.help("give a direction, as in `east * 2`; `advance 2` goes ahead")
            }
            _ => error,
        };
        self.reader.report(error)
    }

    pub fn chain(&mut self, first: &Syntax, rest: &[(Operator, Token, Syntax)], span: Span) -> Checked<Expr> {
        let first = self.check(first);
        let operands = all(rest.iter().map(|(_, _, operand)| self.check(operand)))?;
        let (mut first, mut links) = (first?, Vec::new());
        let mut of_type = first.of_type;
        for (&(operator, token, _), operand) in rest.iter().zip(operands) {
            of_type = operator.result(of_type, operand.of_type).ok_or_else(|| {
                let error = RuleDiagnostic::new(
                    token.span,
                    format!("`{}` does not work on {of_type} and {}", token.text, operand.of_type),
                );
                let decimals = "decimals allow `+`, `-`, comparison, and `*` by a whole number";
                let has_decimal = of_type == Type::Decimal || operand.of_type == Type::Decimal;
                self.reader.report(if has_decimal { error.help(decimals) } else { error })
            })?;
            if first.of_type == Type::Decimal || operand.of_type == Type::Decimal || of_type == Type::Decimal {
                self.refuse_lost_fraction(&first)?;
                self.refuse_lost_fraction(&operand)?;
            }
            if links.is_empty() && first.as_constant().is_some() && operand.as_constant().is_some() {
                let span = first.span.to(operand.span);
                let is_lossy = loses_fraction(&first, operator, &operand);
                first = self.fold(Term::Chain(first, vec![(operator, operand)]), of_type, span)?;
                if is_lossy {
                    first.lost_fraction = Some(span);
                    let message = format!("`/` rounds down, so this is {}", first.as_constant().expect("it is folded"));
                    self.reader.warnings.push(RuleDiagnostic::new(span, message));
                }
            } else {
                links.push((operator, operand));
            }
        }
        if links.is_empty() { Ok(Expr { span, ..first }) } else { self.fold(Term::Chain(first, links), of_type, span) }
    }

    /// Gives expressions one type, widening whole numbers that stand beside a decimal.
    pub fn unify(&mut self, exprs: Vec<Expr>) -> Checked<(Vec<Expr>, Type)> {
        let has_decimal = exprs.iter().any(|expr| expr.of_type == Type::Decimal);
        let common = if has_decimal { Type::Decimal } else { exprs.first().map_or(Type::Whole, |first| first.of_type) };
        Ok((all(exprs.into_iter().map(|expr| self.coerce(expr, common)))?, common))
    }

    pub fn list(&mut self, items: &[Syntax], span: Span) -> Checked<Expr> {
        let items = all(items.iter().map(|item| self.check(item)))?;
        let (items, item_type) = self.unify(items)?;
        let of_type =
            item_type.list().ok_or_else(|| self.mismatch(&items[0], "a whole number or an offset in a list"))?;
        self.fold(Term::List(items), of_type, span)
    }

    pub fn index(&mut self, [list, index]: &[Syntax; 2], span: Span) -> Checked<Expr> {
        let (list, index) = (self.check(list), self.check_as(index, Type::Whole)?);
        let list = list?;
        let of_type = list.of_type.item().ok_or_else(|| self.mismatch(&list, "a list"))?;
        self.fold(Term::Call(BuiltInFunction::Index, vec![list, index]), of_type, span)
    }

    /// Checks a call of `if`, `min`, `max` or `len`, which accept more than one type.
    pub fn generic_call(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<Expr> {
        match name.text {
            "if" => {
                let [condition, yes, no] = self.arguments(name, arguments, span)?;
                let condition = self.coerce(condition, Type::Condition);
                let (branches, of_type) = self.unify(vec![yes, no])?;
                self.fold(Term::If([condition?, branches[0].clone(), branches[1].clone()]), of_type, span)
            }
            "len" => {
                let [list] = self.arguments(name, arguments, span)?;
                list.of_type.item().ok_or_else(|| self.mismatch(&list, "a list"))?;
                self.fold(Term::Call(BuiltInFunction::Len, vec![list]), Type::Whole, span)
            }
            _ => {
                let pair: [Expr; 2] = self.arguments(name, arguments, span)?;
                let (pair, of_type) = self.unify(pair.into())?;
                if !of_type.is_number() {
                    return Err(self.mismatch(&pair[0], "a number"));
                }
                let function = if name.text == "min" { BuiltInFunction::Min } else { BuiltInFunction::Max };
                self.fold(Term::Call(function, pair), of_type, span)
            }
        }
    }

    pub fn arguments<const N: usize>(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<[Expr; N]> {
        let checked = all(arguments.iter().map(|argument| self.check(argument)))?;
        checked.try_into().map_err(|_| self.wrong_count(name, N, span))
    }

    pub fn wrong_count(&mut self, name: Token, wanted: usize, span: Span) -> Reported {
        self.reader.error(span, format!("`{}` takes {}", name.text, counted(wanted as u64, "argument")))
    }
}

/// Returns whether this is a division of whole constants that leaves a remainder, such as `1/2`.
fn loses_fraction(left: &Expr, operator: Operator, right: &Expr) -> bool {
    let Some((&Value::Whole(a), &Value::Whole(b))) = left.as_constant().zip(right.as_constant()) else { return false };
    operator == Operator::Divide && a.checked_rem(b).is_some_and(|rest| rest != 0)
}
