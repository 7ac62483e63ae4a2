//! Decides whether the rules of a comparison agree on a room.

use super::columns::{are_walks, is_compared};
use super::judge::judge_answer;
use super::row::ResultRow;
use crate::base::answer::Answer;
use crate::base::column::{Column, Wanted};
use crate::base::text::{quoted, suggestion};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::JudgeLayout;

#[derive(Default)]
pub(super) struct Sameness {
    /// The values to compare, indexed by the name in `--same-on` and then by rule.
    named: Vec<Vec<Compared>>,
    /// The columns that `compare` shows, which count if nothing is named.
    shown: Vec<Column>,
}

/// A value that `--same-on` names, resolved for one rule.
enum Compared {
    Column(Column),
    /// The answer as the rule's judge text prints it.
    Answer(JudgeLayout),
}

impl Sameness {
    /// Resolves the `names` of `--same-on`, and adds what they need to `wanted`. `columns` gives every column that the
    /// rule with a given index could fill in this run.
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
            for column in judge.columns() {
                wanted.add(column);
            }
            Ok(Compared::Answer(judge.clone()))
        };
        let each = |name: &String| rules.iter().enumerate().map(|(at, rule)| compared(name.trim(), at, rule)).collect();
        let shown = Column::ALL.iter().copied().filter(|&column| is_compared(column, are_walks(rules))).collect();
        Ok(Self { named: names.iter().map(each).collect::<Result<_, _>>()?, shown })
    }

    /// Returns whether the rules agree, or `None` if there is only one rule or some rule has no answer to compare.
    #[inline]
    pub fn holds(&self, row: &ResultRow) -> Option<bool> {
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
        // Values are compared as text, so that a whole number equals its decimal. Spacing is ignored, as by a judge.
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

/// Returns whether two numbers agree to within their precision, when at least one of them is approximate.
fn are_close(both: [(Column, &Answer); 2], row: &ResultRow) -> bool {
    let [Some(one), Some(other)] = both.map(|(column, answer)| column.of(answer, row.notation).number()) else {
        return false;
    };
    both.iter().any(|(column, answer)| column.is_approximate(answer)) && (one.0 - other.0).abs() <= one.precision().0
}
