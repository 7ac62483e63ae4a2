//! Type-checks the functions that look at other cells, and restricts how they may be nested.

use super::diagnostic::Span;
use super::expr::{DistanceQuery, Expr, Read, RegionQuery, Term, Uses};
use super::lex::Token;
use super::reader::Checked;
use super::syntax::Syntax;
use super::typing::Checker;
use crate::base::value::{Type, Value};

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
                let of_type = number.of_type;
                if !of_type.is_number() {
                    return Err(self.mismatch(&number, "a number"));
                }
                self.refuse_inside(name.text, &number, Uses::SCAN)?;
                (Read::Sum { number, condition: self.scanned(name.text, condition)? }, of_type, scan)
            }
            "distance" | "nearest" => {
                let distance = self.distance(name, arguments, span)?;
                let of_type = if distance.gives_offset { Type::Offset } else { Type::Whole };
                (Read::Distance(distance), of_type, Uses::WHOLE_ROOM | Uses::DISTANCE | Uses::CELL)
            }
            "region" | "regions" => {
                let region = self.region(name, arguments, span)?;
                (Read::Region(region), Type::Whole, Uses::WHOLE_ROOM | Uses::REGION | Uses::CELL)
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
        self.check_height(Expr::new(Term::Read(read), of_type, span, uses))
    }

    fn distance(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<DistanceQuery> {
        let [to, through, steps] = match arguments.len() {
            2 => {
                let [to, through] = self.arguments(name, arguments, span)?;
                [to, through, self.name("sides", span)?]
            }
            3 => self.arguments(name, arguments, span)?,
            _ => {
                let help = format!("write `{}(goal, not wall)`, perhaps with a list of steps after those", name.text);
                return Err(self.reader.error_with_help(span, format!("`{}` takes 2 or 3 arguments", name.text), help));
            }
        };
        let [to, through] = [to, through].map(|condition| {
            self.refuse_inside(name.text, &condition, Uses::DISTANCE | Uses::REGION)?;
            self.scanned(name.text, condition)
        });
        let steps = self.coerce(steps, Type::Offsets)?;
        self.refuse_cell(name.text, "steps", &steps)?;
        self.refuse_inside(name.text, &steps, Uses::REGION)?;
        Ok(DistanceQuery { to: to?, through: through?, steps, gives_offset: name.text == "nearest" })
    }

    fn region(&mut self, name: Token, arguments: &[Syntax], span: Span) -> Checked<RegionQuery> {
        let Some((condition, more)) = arguments.split_first().filter(|(_, more)| more.len() <= 2) else {
            let help =
                format!("write `{0}(not wall)`, `{0}(not wall, around)` or `{0}(gem, sides, gem(here))`", name.text);
            return Err(self.reader.error_with_help(span, format!("`{}` takes 1 to 3 arguments", name.text), help));
        };
        let condition = self.check_as(condition, Type::Condition);
        let offsets = match more.first() {
            Some(offsets) => self.check(offsets).and_then(|offsets| match offsets.of_type {
                Type::Whole => {
                    let help = format!("a value to match comes third, as in `{}(gem, sides, gem(here))`", name.text);
                    Err(self.reader.error_with_help(
                        offsets.span,
                        "expected a list of offsets, but this is a number",
                        help,
                    ))
                }
                _ => self.coerce(offsets, Type::Offsets),
            }),
            None => self.name("sides", span),
        };
        let colour =
            more.get(1).map_or(Ok(Expr::constant(Value::Whole(0), span)), |colour| self.check_as(colour, Type::Whole));
        let (condition, offsets, colour) = (condition?, offsets?, colour?);
        for part in [&condition, &offsets, &colour] {
            self.refuse_inside(name.text, part, Uses::SCAN | Uses::DISTANCE | Uses::REGION)?;
        }
        self.refuse_cell(name.text, "offsets", &offsets)?;
        Ok(RegionQuery { condition, offsets, colour, counts_regions: name.text == "regions" })
    }

    /// Reports an error if `list`, which `outer` calls its `noun`, depends on the current cell.
    fn refuse_cell(&mut self, outer: &str, noun: &str, list: &Expr) -> Checked<()> {
        if list.uses.intersects(Uses::CELL) {
            let message = format!("the {noun} of `{outer}` cannot depend on the cell");
            return Err(self.reader.error_with_help(list.span, message, "work the list out first, with `let`"));
        }
        Ok(())
    }

    /// Checks a condition that `outer` tests on many cells, which must not itself scan the room.
    pub fn scanned(&mut self, outer: &str, condition: Expr) -> Checked<Expr> {
        let condition = self.coerce(condition, Type::Condition)?;
        self.refuse_inside(outer, &condition, Uses::SCAN)?;
        Ok(condition)
    }

    /// Reports an error if `inner`, an argument of `outer`, contains one of the `refused` kinds of query.
    pub fn refuse_inside(&mut self, outer: &str, inner: &Expr, refused: Uses) -> Checked<()> {
        let kinds = [
            (Uses::SCAN, "a scan of the room: `count` with one argument, `find`, `all` or `sum`"),
            (Uses::DISTANCE, "`distance` or `nearest`"),
            (Uses::REGION, "`region` or `regions`"),
        ];
        let Some((_, what)) =
            kinds.into_iter().find(|&(kind, _)| refused.intersects(kind) && inner.uses.intersects(kind))
        else {
            return Ok(());
        };
        let help = match outer {
            "with" => {
                "`with` can count among offsets, as in `count(joined, sides)`; work other scans out first, with `let`"
            }
            _ => "this holds through `free` and defines too; work the inner value out first, with `let`",
        };
        Err(self.reader.error_with_help(inner.span, format!("`{outer}` may not contain {what}"), help))
    }
}
