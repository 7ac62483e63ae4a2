//! What it means for the rules of a comparison to agree on a room.

use super::columns::{are_walks, is_compared};
use super::judge::judge_answer;
use super::row::Row;
use crate::base::answer::Answer;
use crate::base::column::{Column, Wanted};
use crate::base::text::{quoted, suggestion};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::JudgeLayout;

#[derive(Default)]
pub(super) struct Sameness {
    /// What `--same-on` names, as each rule has it.
    named: Vec<Vec<Compared>>,
    /// The columns that `compare` shows, which count if nothing is named.
    shown: Vec<Column>,
}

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
        let shown = Column::ALL.iter().copied().filter(|&column| is_compared(column, are_walks(rules))).collect();
        Ok(Self { named: names.iter().map(each).collect::<Result<_, _>>()?, shown })
    }

    /// `None` if there is only one rule, or some rule has no answer to compare.
    #[inline]
    pub fn holds(&self, row: &Row) -> Option<bool> {
        let (first, others) = row.answers.split_first()?;
        if others.is_empty() || row.answers.iter().any(|answer| !answer.outcome.is_answer()) {
            return None;
        }
        if self.named.is_empty() {
            let agrees = |column: &Column| {
                others.iter().all(|other| {
                    column.of(other, row.notation) == column.of(first, row.notation)
                        || are_close([(*column, first), (*column, other)], row)
                })
            };
            return Some(self.shown.iter().all(agrees));
        }
        // As text, so that a whole number equals its decimal, and with any spacing, as a judge has it.
        let text = |compared: &[Compared], rule: usize| match &compared[rule] {
            Compared::Column(column) => column.of(&row.answers[rule], row.notation).to_string(),
            Compared::Answer(judge) => judge_answer(judge, row, rule).unwrap_or_default(),
        };
        Some(self.named.iter().all(|compared| {
            let first = text(compared, 0);
            let is_close = |rule: usize| match (&compared[0], &compared[rule]) {
                (&Compared::Column(one), &Compared::Column(other)) => {
                    are_close([(one, &row.answers[0]), (other, &row.answers[rule])], row)
                }
                _ => false,
            };
            (1..compared.len())
                .all(|rule| text(compared, rule).split_whitespace().eq(first.split_whitespace()) || is_close(rule))
        }))
    }
}

/// Whether two numbers could be the same figure, given that an expectation is right only to within its precision.
fn are_close(both: [(Column, &Answer); 2], row: &Row) -> bool {
    let [Some(one), Some(other)] = both.map(|(column, answer)| column.of(answer, row.notation).number()) else {
        return false;
    };
    both.iter().any(|(column, answer)| column.is_approximate(answer)) && (one.0 - other.0).abs() <= one.precision().0
}
