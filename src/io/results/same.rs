//! What it means for the rules of a comparison to agree on a room.

use super::datum::Datum;
use super::judge::judge_answer;
use super::row::Row;
use crate::base::outcome::Column;
use crate::base::text::{quoted, suggestion};
use crate::engine::kernel::Answer;
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::JudgeLayout;
use crate::language::semantics::Wanted;

/// What `--same-on` names. With nothing, it is the columns that `compare` shows.
#[derive(Default)]
pub(super) struct Sameness(Vec<Vec<Compared>>);

/// One thing, as one rule has it.
enum Compared {
    Column(Column),
    /// What its judge text prints.
    Answer(JudgeLayout),
}

impl Sameness {
    /// `columns` gives all that a rule could fill in this run.
    pub fn new(
        names: &[String],
        rules: &[&CheckedRule],
        columns: impl Fn(usize) -> Vec<Column>,
        wanted: &mut Wanted,
    ) -> Result<Self, String> {
        if !names.is_empty() && rules.len() == 1 {
            return Err("--same-on is for several rules".to_owned());
        }
        let mut compared = |name: &str, at: usize, rule: &CheckedRule| {
            let columns = columns(at);
            if let Some(&column) = columns.iter().find(|&&column| rule.column_name(column).eq_ignore_ascii_case(name)) {
                wanted.add(column);
                return Ok(Compared::Column(column));
            }
            if !name.eq_ignore_ascii_case("answer") {
                let choices =
                    suggestion(name, columns.iter().map(|&column| rule.column_name(column)).chain(["answer"]));
                return Err(format!("--same-on: {} has no column {}; {choices}", quoted(&rule.name), quoted(name)));
            }
            let judge = rule
                .judge
                .as_ref()
                .ok_or_else(|| format!("--same-on answer: {} has no `judge` key", quoted(&rule.name)))?;
            judge.columns().into_iter().for_each(|column| wanted.add(column));
            Ok(Compared::Answer(judge.clone()))
        };
        let each = |name: &String| rules.iter().enumerate().map(|(at, rule)| compared(name.trim(), at, rule)).collect();
        names.iter().map(each).collect::<Result<_, _>>().map(Self)
    }

    #[inline]
    pub fn holds(&self, row: &Row) -> bool {
        if self.0.is_empty() {
            let shown = |answer: &Answer| (answer.steps, answer.cost, answer.reached.map(|reached| reached.cells));
            return row
                .answers
                .windows(2)
                .all(|pair| pair[0].outcome == pair[1].outcome && shown(&pair[0]) == shown(&pair[1]));
        }
        // As text, so that a whole number equals its decimal, and with any spacing, as a judge has it.
        let text = |compared: &[Compared], rule: usize| match &compared[rule] {
            Compared::Column(column) => Datum::of(&row.answers[rule], *column, row.origin).to_string(),
            Compared::Answer(judge) => judge_answer(judge, row, rule).unwrap_or_default(),
        };
        self.0.iter().all(|compared| {
            let first = text(compared, 0);
            (1..compared.len()).all(|rule| text(compared, rule).split_whitespace().eq(first.split_whitespace()))
        })
    }

    /// Whether the rules agree only because the default does not look at where they end.
    pub fn overlooks_ends(&self, row: &Row) -> bool {
        let ends = || row.answers.iter().filter_map(|answer| Some(answer.end?.cell));
        self.0.is_empty() && ends().zip(ends().skip(1)).any(|(one, next)| one != next) && self.holds(row)
    }
}
