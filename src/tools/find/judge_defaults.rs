//! Chooses the paints and plan words of rooms that must be written as a contest judge's input text.

use rustc_hash::FxHashSet;

use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::{JudgeLayout, JudgePart};
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, VISITED, WALL};

/// Chooses the default paints: floor, and whatever else the judge's input text can show and no mark stands for. There
/// is one symbol for each distinct meaning.
pub(super) fn judge_paints(rule: &CheckedRule, judge: &JudgeLayout, marks: &[String]) -> Result<Vec<String>, String> {
    let is_drawn = [JudgePart::Grid, JudgePart::Lines, JudgePart::Paragraph].iter().any(|part| judge.has(part));
    let has_no_digit =
        |class| judge.has(&JudgePart::Grid) && !('0'..='9').any(|digit| rule.tiles.is_in(&digit.to_string(), class));
    let can_show = |&class: &ClassId| match class {
        START | GOAL | VISITED => false,
        FLOOR | WALL if is_drawn => !has_no_digit(class),
        _ => {
            is_drawn
                || class == FLOOR
                || judge.has(&JudgePart::Cells(class))
                || class == WALL && judge.has(&JudgePart::Obstacles)
        }
    };
    let meaning = |symbol: &String| rule.tiles.meaning(symbol);
    let is_paint = |class: ClassId| can_show(&class) && !marks.iter().any(|mark| rule.tiles.is_in(mark, class));
    let plain = (0..rule.tiles.classes.len()).filter_map(|class| rule.tiles.plain_symbol(class));
    // Only a drawn grid can put one cell in two classes.
    let fits = |symbol: &String| {
        let classes = meaning(symbol);
        !classes.is_empty() && classes.iter().all(|(class, _)| is_paint(*class)) && (is_drawn || classes.len() == 1)
    };
    let mut meanings = FxHashSet::default();
    let candidates = plain.chain(('!'..='~').map(String::from));
    let paints: Vec<_> = candidates.filter(|symbol| fits(symbol) && meanings.insert(meaning(symbol))).collect();
    if paints.is_empty() { Err("say what to draw with `--paint`".to_owned()) } else { Ok(paints) }
}

/// Returns the words of a random plan: the actions' names if no action has choices, and otherwise the directions.
pub(super) fn plan_words(rule: &CheckedRule) -> Vec<String> {
    if rule.actions.iter().all(|action| action.choices.is_empty()) {
        rule.actions.iter().map(|action| action.name.clone()).collect()
    } else if rule.directions.is_empty() {
        "^>v<".chars().map(String::from).collect()
    } else {
        rule.directions.iter().map(|(word, _)| word.to_uppercase()).collect()
    }
}
