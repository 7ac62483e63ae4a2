//! The types of the functions that look at other cells, and what each may hold.

use super::diagnostic::Span;
use super::expr::{Distance, Expr, Read, Term, Uses};
use super::lex::Token;
use super::reader::Checked;
use super::syntax::Syntax;
use super::typing::Checker;
use crate::base::value::Type;

impl Checker<'_> {
    pub fn call_on_cells(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<Expr> {
        let scan = Uses::WHOLE_ROOM | Uses::SCAN | Uses::CELL;
        let (read, of_type, uses) = match name.text {
            "block" => {
                let [first, second] = self.arguments(name, arguments, span)?;
                let (first, second) = (self.coerce(first, Type::Offset), self.coerce(second, Type::Offset)?);
                return self.fold(Term::Read(Read::Block(first?, second)), Type::Offsets, span);
            }
            "at" => {
                let [offset, value] = self.arguments(name, arguments, span)?;
                let of_type = value.of_type;
                (Read::At { offset: self.coerce(offset, Type::Offset)?, value }, of_type, Uses::CELL)
            }
            "count" if arguments.len() == 2 => {
                let [condition, offsets] = self.arguments(name, arguments, span)?;
                let (condition, offsets) = (self.scanned(name.text, condition), self.coerce(offsets, Type::Offsets)?);
                (Read::CountAmong { condition: condition?, offsets }, Type::Whole, Uses::CELL | Uses::WHOLE_ROOM)
            }
            "sum" => {
                let [number, condition] = self.arguments(name, arguments, span)?;
                let of_type = Some(number.of_type).filter(|of_type| of_type.is_number());
                let of_type = of_type.ok_or_else(|| self.mismatch(&number, "a number"))?;
                self.refuse_inside(name.text, &number, Uses::SCAN)?;
                (Read::Sum { number, condition: self.scanned(name.text, condition)? }, of_type, scan)
            }
            "distance" | "nearest" => {
                let distance = self.distance(name, arguments, span)?;
                let of_type = if distance.gives_offset { Type::Offset } else { Type::Whole };
                (Read::Distance(distance), of_type, Uses::WHOLE_ROOM | Uses::DISTANCE | Uses::CELL)
            }
            _ => {
                let [condition] = self.arguments(name, arguments, span)?;
                let condition = self.scanned(name.text, condition)?;
                match name.text {
                    "count" => (Read::Count(condition), Type::Whole, scan),
                    "all" => (Read::Every(condition), Type::Offsets, scan),
                    _ => (Read::Find { condition, skip_here: name.text == "find_other" }, Type::Offset, scan),
                }
            }
        };
        self.limited(Expr::new(Term::Read(read), of_type, span, uses))
    }

    fn distance(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<Distance> {
        let [to, through, steps] = match arguments.len() {
            2 => {
                let [to, through] = self.arguments(name, arguments, span)?;
                [to, through, self.name("sides", span)?]
            }
            3 => self.arguments(name, arguments, span)?,
            _ => {
                let help = format!("write `{}(goal, not wall)`, perhaps with a list of steps after those", name.text);
                return Err(self.reader.helped(span, format!("`{}` takes 2 or 3 arguments", name.text), help));
            }
        };
        let [to, through] = [to, through].map(|condition| {
            self.refuse_inside(name.text, &condition, Uses::DISTANCE)?;
            self.scanned(name.text, condition)
        });
        let steps = self.coerce(steps, Type::Offsets)?;
        if steps.uses.intersects(Uses::CELL) {
            let message = format!("the steps of `{}` cannot depend on the cell", name.text);
            return Err(self.reader.helped(steps.span, message, "work the list out first, with `let`"));
        }
        Ok(Distance { to: to?, through: through?, steps, gives_offset: name.text == "nearest" })
    }

    /// A condition that `outer` tests on many cells.
    pub fn scanned(&mut self, outer: &str, condition: Expr) -> Checked<Expr> {
        let condition = self.coerce(condition, Type::Condition)?;
        self.refuse_inside(outer, &condition, Uses::SCAN)?;
        Ok(condition)
    }

    fn refuse_inside(&mut self, outer: &str, inner: &Expr, refused: Uses) -> Checked<()> {
        if !inner.uses.intersects(refused) {
            return Ok(());
        }
        let what = match refused {
            Uses::SCAN => "a scan of the room: `count` with one argument, `find`, `all` or `sum`",
            _ => "`distance` or `nearest`",
        };
        let help = "this holds through `free` and defines too; work the inner value out first, with `let`";
        Err(self.reader.helped(inner.span, format!("`{outer}` may not contain {what}"), help))
    }
}
