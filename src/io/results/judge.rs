//! Formats an answer as a contest judge expects it.

use super::row::ResultRow;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::value::Value;
use crate::language::rule::judge_layout::{JudgeLayout, Segment, TemplateName};

/// Formats the answer of the rule with this index, without a final line break. Returns `None` if the rule has no
/// template for the outcome.
pub(super) fn judge_answer(judge: &JudgeLayout, row: &ResultRow, rule: usize) -> Option<String> {
    let answer = &row.answers[rule];
    let value = |name: usize| match judge.names[name] {
        TemplateName::Column(column, of_type) => column.of(answer, row.notation).value(of_type),
        TemplateName::Outcome(ref outcome) => Some(Value::Condition(*outcome == answer.outcome)),
        TemplateName::Param(param) => row.engines[rule].loaded.setting.params.get(param).cloned(),
        TemplateName::Case => Some(Value::Whole(row.record.case as i64)),
    };
    let text = |segment: &Segment| match segment {
        Segment::Text(text) => text.clone(),
        Segment::Column(column) => column.of(answer, row.notation).to_string(),
        Segment::Formula(formula) => formula.value(value).map(|value| value.to_string()).unwrap_or_default(),
    };
    Some(judge.template(&answer.outcome)?.iter().map(text).collect())
}

/// Formats the answer in a run of one rule, or returns the reason why the room has none.
pub(crate) fn printed_answer(judge: &JudgeLayout, row: &ResultRow) -> Result<String, RoomError> {
    let answer = &row.answers[0];
    if let Some(error) = answer.failure() {
        return Err(error.clone());
    }
    judge_answer(judge, row, 0).ok_or_else(|| {
        RoomErrorKind::JudgeText
            .error(format!("the rule's `print` has nothing for the outcome `{}`", answer.outcome.name()))
    })
}
