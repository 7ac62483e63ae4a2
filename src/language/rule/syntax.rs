//! The syntax tree of an expression, faithful to its text, and the parser that makes it.

use super::diagnostic::{RuleDiagnostic, Span};
use super::lex::Token;
use crate::base::decimal::Decimal;
use crate::base::text::quoted;
use crate::base::value::{Operator, Value};
use crate::base::yaml::MAX_DEPTH;

#[derive(Debug)]
pub(super) struct Syntax<'a> {
    pub form: Form<'a>,
    pub span: Span,
}

/// A node of the syntax tree. Operators of equal precedence form one flat node, so a long sum is not a deep tree.
#[derive(Debug)]
pub(super) enum Form<'a> {
    Number(Value),
    Name(&'a str),
    List(Vec<Syntax<'a>>),
    Call(Token<'a>, Vec<Syntax<'a>>),
    Index(Box<[Syntax<'a>; 2]>),
    Negate(Box<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    Chain(Box<Syntax<'a>>, Vec<(Operator, Token<'a>, Syntax<'a>)>),
    Is {
        offset: Box<Syntax<'a>>,
        name: Token<'a>,
    },
    /// A comparison of the form `name == "text"`.
    IsText {
        name: Token<'a>,
        text: &'a str,
    },
    And(Vec<Syntax<'a>>),
    Or(Vec<Syntax<'a>>),
}

const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<", Operator::Less),
    ("<=", Operator::AtMost),
    (">", Operator::Greater),
    (">=", Operator::AtLeast),
];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: [(&str, Operator); 3] =
    [("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)];

type Parsed<'a> = Result<Syntax<'a>, RuleDiagnostic>;

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    /// The span of all the tokens.
    pub span: Span,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: Vec<Token<'a>>, at: usize) -> Self {
        let ends = tokens.first().zip(tokens.last());
        let span = ends.map_or(Span { start: at, end: at }, |(first, last)| first.span.to(last.span));
        Self { tokens, next: 0, span, depth: 0 }
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).copied()
    }

    /// Takes the next token if it is `text`.
    pub fn take(&mut self, text: &str) -> Option<Token<'a>> {
        self.peek().filter(|token| token.text == text).inspect(|_| self.next += 1)
    }

    pub fn expect(&mut self, text: &str) -> Result<Token<'a>, RuleDiagnostic> {
        self.take(text).ok_or_else(|| self.unexpected(&format!("`{text}`")))
    }

    pub fn word(&mut self, what: &str) -> Result<Token<'a>, RuleDiagnostic> {
        self.peek().filter(Token::is_word).inspect(|_| self.next += 1).ok_or_else(|| self.unexpected(what))
    }

    pub fn finish(&self) -> Result<(), RuleDiagnostic> {
        if self.peek().is_none() { Ok(()) } else { Err(self.unexpected("nothing more")) }
    }

    fn unexpected(&self, expected: &str) -> RuleDiagnostic {
        let Some(token) = self.peek() else {
            let error = RuleDiagnostic::new(self.span, format!("expected {expected}, but the text ends"));
            let count = |bracket| self.tokens.iter().filter(|token| token.text == bracket).count();
            let comma_trap = "inside YAML's [ ] or { } a comma ends the text: put quotes around all of it";
            return if count("(") > count(")") { error.help(comma_trap) } else { error };
        };
        let error = RuleDiagnostic::new(token.span, format!("expected {expected}, found {}", quoted(token.text)));
        match token.text {
            "=" => error.help("`==` compares"),
            "," => error.help("several steps go in a list: `[turn left, advance 1]`"),
            text if text == "is" || COMPARISONS.iter().any(|(symbol, _)| *symbol == text) => {
                error.help("comparisons do not chain; join them with `and`")
            }
            _ => error,
        }
    }

    /// Returns the span from `first` to the last token taken.
    fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.next - 1].span)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        if self.depth > MAX_DEPTH {
            return Err(too_deep(self.tokens[self.next - 1].span));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn expression(&mut self) -> Parsed<'a> {
        self.nested(|parser| parser.joined("or", Form::Or, |parser| parser.joined("and", Form::And, Self::negation)))
    }

    /// Parses one or more parts separated by `word`, and combines several with `form`.
    fn joined(
        &mut self,
        word: &str,
        form: fn(Vec<Syntax<'a>>) -> Form<'a>,
        part: fn(&mut Self) -> Parsed<'a>,
    ) -> Parsed<'a> {
        let mut parts = vec![part(self)?];
        while self.take(word).is_some() {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Syntax { span: self.since(parts[0].span), form: form(parts) }
        })
    }

    fn negation(&mut self) -> Parsed<'a> {
        let Some(not) = self.take("not") else { return self.comparison() };
        let inner = self.nested(Self::negation)?;
        Ok(Syntax { span: self.since(not.span), form: Form::Not(Box::new(inner)) })
    }

    /// Parses a name and a quoted text, in either order, with `==` or `!=` between them, if those tokens come next.
    fn comparison_with_text(&mut self) -> Option<Syntax<'a>> {
        let &[left, operator, right] = self.tokens[self.next..].first_chunk()?;
        let (name, text) = if left.is_word() { (left, right.quoted_text()?) } else { (right, left.quoted_text()?) };
        if !name.is_word() || !matches!(operator.text, "==" | "!=") {
            return None;
        }
        self.next += 3;
        let span = self.since(left.span);
        let is = Syntax { span, form: Form::IsText { name, text } };
        Some(if operator.text == "!=" { Syntax { span, form: Form::Not(Box::new(is)) } } else { is })
    }

    fn comparison(&mut self) -> Parsed<'a> {
        if let Some(comparison) = self.comparison_with_text() {
            return Ok(comparison);
        }
        let left = self.chain(&COMPARISONS, 1, |parser| {
            parser.chain(&SUMS, usize::MAX, |parser| parser.chain(&PRODUCTS, usize::MAX, Self::signed))
        })?;
        if self.take("is").is_none() {
            return Ok(left);
        }
        let negated = self.take("not").is_some();
        let name = self.word("a class, `free`, `visited` or `outside`")?;
        let span = self.since(left.span);
        let is = Syntax { span, form: Form::Is { offset: Box::new(left), name } };
        Ok(if negated { Syntax { span, form: Form::Not(Box::new(is)) } } else { is })
    }

    /// Parses operands that are separated by at most `most` of the operators.
    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        most: usize,
        operand: fn(&mut Self) -> Parsed<'a>,
    ) -> Parsed<'a> {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while rest.len() < most
            && let Some((operator, token)) =
                operators.iter().find_map(|&(symbol, operator)| Some((operator, self.take(symbol)?)))
        {
            rest.push((operator, token, operand(self)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Syntax { span: self.since(first.span), form: Form::Chain(Box::new(first), rest) }
        })
    }

    fn signed(&mut self) -> Parsed<'a> {
        if let Some(minus) = self.take("-") {
            let inner = self.nested(Self::signed)?;
            return Ok(Syntax { span: self.since(minus.span), form: Form::Negate(Box::new(inner)) });
        }
        let list = self.primary()?;
        if self.take("[").is_none() {
            return Ok(list);
        }
        let index = self.expression()?;
        self.expect("]")?;
        Ok(Syntax { span: self.since(list.span), form: Form::Index(Box::new([list, index])) })
    }

    fn primary(&mut self) -> Parsed<'a> {
        let starts_value = |token: &Token| {
            token.is_number()
                || matches!(token.text, "(" | "[")
                || token.is_word() && !matches!(token.text, "and" | "or" | "not" | "is")
        };
        let token = self.peek().filter(starts_value).ok_or_else(|| self.unexpected("a value"))?;
        self.next += 1;
        let form = match token.text {
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.form
            }
            "[" => Form::List(self.items("]")?),
            _ if token.is_number() => Form::Number(number(token)?),
            _ if self.take("(").is_some() => Form::Call(token, self.items(")")?),
            name => Form::Name(name),
        };
        Ok(Syntax { form, span: self.since(token.span) })
    }

    fn items(&mut self, closing: &str) -> Result<Vec<Syntax<'a>>, RuleDiagnostic> {
        let mut items = Vec::new();
        while self.take(closing).is_none() {
            if !items.is_empty() && self.take(",").is_none() {
                return Err(self.unexpected(&format!("`,` or `{closing}`")));
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }
}

pub(super) fn too_deep(span: Span) -> RuleDiagnostic {
    RuleDiagnostic::new(span, format!("nesting is past the limit of {MAX_DEPTH} deep"))
}

fn number(token: Token) -> Result<Value, RuleDiagnostic> {
    let value = if token.text.contains('.') {
        Decimal::parse(token.text).map(Value::Decimal)
    } else {
        token.text.parse().ok().map(Value::Whole)
    };
    value.ok_or_else(|| {
        RuleDiagnostic::new(token.span, format!("{} is not a number that a rule can hold", quoted(token.text)))
            .help("whole numbers have 64 bits, and decimals at most nine places")
    })
}
