//! An answer as a judge wants it.

use super::datum::Datum;
use super::row::Row;
use crate::base::value::Value;
use crate::language::rule::judge_layout::{JudgeLayout, Named, Segment};

/// That of the rule with this index, without its last line break. `None` if there is no template for the outcome.
pub(crate) fn judge_answer(judge: &JudgeLayout, row: &Row, rule: usize) -> Option<String> {
    let answer = &row.answers[rule];
    let value = |name: usize| match judge.names[name] {
        Named::Column(column, of_type) => Datum::of(answer, column, row.origin).value(of_type),
        Named::Outcome(ref outcome) => Some(Value::Condition(*outcome == answer.outcome)),
        Named::Param(param) => row.engines[rule].loaded.setting.params.get(param).cloned(),
        Named::Case => Some(Value::Whole(row.record.case as i64)),
    };
    let text = |segment: &Segment| match segment {
        Segment::Text(text) => text.clone(),
        Segment::Column(column) => Datum::of(answer, *column, row.origin).to_string(),
        Segment::Formula(formula) => formula.value(value).map(|value| value.to_string()).unwrap_or_default(),
    };
    Some(judge.template(&answer.outcome)?.iter().map(text).collect())
}
