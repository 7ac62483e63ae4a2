//! Parses a plan as people and language models write it: with arrows, counts, verbs or numbered lines, or as the cells
//! of a path.
//!
//! This parser is tried only on a plan that `plan.rs` finds unreadable, so it cannot change the meaning of any other
//! plan. Anything ambiguous stays unreadable.

use std::rc::Rc;

use super::plan::{PlanReader, PlanWord, WordMeaning, is_gap, letters};
use crate::base::grid::{Cell, Direction};
use crate::language::room::spell;
use crate::language::rule::{Action, CheckedRule};
use crate::language::semantics::Problem;

/// The maximum number of words in a plan, after repeat counts are expanded.
pub(super) const MAX_WORDS: usize = 1_000_000;
const MAX_NESTING: usize = 8;
const VERBS: [&str; 6] = ["move", "go", "walk", "step", "slide", "push"];
const UNITS: [&str; 10] = ["step", "steps", "cell", "cells", "square", "squares", "space", "spaces", "time", "times"];
/// The arrows for each direction clockwise from north, as text and as emoji.
const ARROWS: [&str; 8] = ["↑⬆", "↗", "→➡", "↘", "↓⬇", "↙", "←⬅", "↖"];
/// The variation selector that turns the preceding arrow into an emoji.
const EMOJI_MARK: char = '\u{fe0f}';

/// The start cell and the coordinate convention, which are needed to read a plan that lists cells.
#[derive(Clone, Copy)]
pub(super) struct PathCoordinates {
    pub start: Cell,
    pub origin: i64,
    pub xy: bool,
}

/// Parses a plan into words. Returns `None` if there are more than `MAX_WORDS`.
pub(super) fn words<'p>(problem: &Problem<'p>, plan: &'p str, places: PathCoordinates) -> Option<Vec<PlanWord<'p>>> {
    let rule = problem.rule;
    let plan = without_fence(plan).trim_matches(|next: char| next.is_whitespace() || "*`".contains(next));
    let plan = plan.trim_end_matches(|next: char| next.is_whitespace() || "*`.!".contains(next));
    let segments = segments(plan);
    if let Some(cells) = cells(&segments, places, rule) {
        return Some(cells);
    }
    let items = without_verbs(rule, &unnumbered(segments.into_iter().flat_map(items).take(4 * MAX_WORDS + 2)));
    let reader = LooseReader { rule, plain: PlanReader::new(problem), counts_follow: counts_follow(rule, &items) };
    let mut words = Vec::new();
    for (item, number) in reader.with_numbers(&items) {
        let before = words.len();
        let read = match number {
            Some(number) => reader.numbered_item(item, number, &mut words),
            None => reader.item(item, 0, &mut words),
        };
        if read.is_none() && words.len() <= MAX_WORDS {
            words.truncate(before);
            words.push(PlanWord { text: item, meaning: WordMeaning::Nothing });
        }
        if words.len() > MAX_WORDS {
            return None;
        }
    }
    Some(words)
}

/// Strips the opening line of a Markdown code block, if that line names a language.
fn without_fence(plan: &str) -> &str {
    let fenced = plan.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    let is_language = |word: &str| ["json", "text", "txt", "plaintext", "python"].contains(&word.trim());
    fenced.filter(|(first, _)| is_language(first)).map_or(plan, |(_, rest)| rest)
}

fn arrow(letter: char) -> Option<Direction> {
    ARROWS.iter().position(|arrows| arrows.contains(letter)).map(|eighths| Direction::NORTH.rotated(eighths as i64))
}

/// Splits the plan at connectors such as `->` and `;`. `→` is a connector only if the plan has no other arrow, and each
/// `→` has a word on both sides.
fn segments(plan: &str) -> Vec<&str> {
    let is_only_arrow = plan.chars().all(|letter| letter == '→' || arrow(letter).is_none());
    let arrow_joins = is_only_arrow && plan.split('→').all(|side| side.contains(char::is_alphanumeric));
    let segments = plan.split("-->").flat_map(|part| part.split("->")).flat_map(|part| part.split("=>"));
    segments.flat_map(|part| part.split(move |next| next == ';' || next == '→' && arrow_joins)).collect()
}

/// Parses a plan that consists only of coordinate pairs. A first cell that equals the start is not a step.
fn cells<'p>(segments: &[&'p str], places: PathCoordinates, rule: &CheckedRule) -> Option<Vec<PlanWord<'p>>> {
    let is_filler = |next: char| is_gap(next) || "()".contains(next);
    let pairs = segments.iter().flat_map(|segment| segment.split_inclusive([')', ']', '\n']));
    let cell = |text: &'p str| {
        let mut numbers = text.split(is_filler).filter(|part| !part.is_empty()).map(str::parse::<i64>);
        let (Some(Ok(first)), Some(Ok(second)), None) = (numbers.next(), numbers.next(), numbers.next()) else {
            return None;
        };
        let (row, col) = if places.xy { (second, first) } else { (first, second) };
        let cell = Cell { row: row.checked_sub(places.origin)?, col: col.checked_sub(places.origin)? };
        Some(PlanWord { text, meaning: WordMeaning::Cell(cell) })
    };
    let pairs = pairs.map(|pair| pair.trim_matches(is_filler)).filter(|pair| !pair.is_empty());
    let mut words: Vec<_> = pairs.take(MAX_WORDS + 2).map(cell).collect::<Option<_>>()?;
    let begins_at_start = matches!(words.first()?.meaning, WordMeaning::Cell(cell) if cell == places.start);
    words.drain(..usize::from(begins_at_start));
    // If the rule lets numbers be directions, the pairs count as cells only when they begin at the start.
    Some(words).filter(|words| words.len() <= MAX_WORDS && (begins_at_start || rule.directions.is_empty()))
}

/// Splits a text at the gaps outside parentheses, and drops Markdown emphasis and bullets.
fn items(segment: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let items = segment.split(move |next: char| {
        depth = (depth + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
        depth == 0 && is_gap(next)
    });
    let items = items.map(|item| item.trim_matches(['*', '`', '“', '”', '‘', '’'])).flat_map(|item| {
        // A dash separates only single letters, since `north-east` is one step.
        let has_dashes = item.split('-').all(|part| part.len() == 1 && part.contains(char::is_alphabetic));
        item.split(move |next| has_dashes && next == '-')
    });
    items.filter(|item| !matches!(*item, "" | "-" | "•"))
}

/// Strips full stops, and the numbers of a numbered list that begins with `1.`, `1)`, `1:` or `Step 1:`.
fn unnumbered<'p>(items: impl Iterator<Item = &'p str>) -> Vec<&'p str> {
    let (mut kept, mut next) = (Vec::new(), 1);
    let mut items = items.peekable();
    while let Some(item) = items.next() {
        if item.eq_ignore_ascii_case("step") && items.peek().is_some_and(|after| *after == format!("{next}:")) {
            continue;
        }
        let rest =
            item.strip_prefix(itoa::Buffer::new().format(next)).and_then(|rest| rest.strip_prefix(['.', ')', ':']));
        // `1.0` is a number.
        let rest = rest.filter(|rest| (kept.is_empty() || next > 1) && *rest != "0");
        next += usize::from(rest.is_some());
        let item = rest.unwrap_or(item);
        // A stray `2.` may be a list's number, which must not become a count.
        let item =
            if next > 1 || !item.starts_with(is_digit) { item.trim_end_matches('.').trim_matches('*') } else { item };
        if !item.is_empty() {
            kept.push(item);
        }
    }
    kept
}

/// Drops the filler words around a step, so that `move right 2 cells` becomes `right 2`, and `turn left` becomes
/// `left`.
fn without_verbs<'p>(rule: &CheckedRule, items: &[&'p str]) -> Vec<&'p str> {
    let is_one_of = |item: &str, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(item));
    let action = |item: &str| rule.actions.iter().find(|action| action.name.eq_ignore_ascii_case(item));
    // A verb that names an action is kept, unless that action is the only one that a direction could mean.
    let is_plain = |verb: &str| {
        let directed = rule.actions.iter().filter(|action| !action.choices.is_empty()).count();
        action(verb).is_none_or(|action| directed == 1 && !action.choices.is_empty() && !rule.has_heading())
    };
    // If the agent has a heading, `move left` is not the same as `turn left`.
    let governs = |verb: &str, object: &str| {
        let takes_object = if !rule.has_heading() {
            is_one_of(verb, &VERBS) && spell::direction(object, &[]).is_ok()
        } else if is_one_of(verb, &["turn", "rotate"]) {
            is_one_of(object, &["left", "right", "around"])
        } else {
            is_one_of(verb, &VERBS) && is_one_of(object, &["forward", "forwards", "ahead"])
        };
        takes_object && is_plain(verb)
    };
    let is_count = |item: &&str| item.parse::<u32>().is_ok();
    let mut kept = Vec::new();
    for (place, &item) in items.iter().enumerate() {
        let is_unit = |item: &str| is_one_of(item, &UNITS) && action(item).is_none();
        let mut later = items[place + 1..].iter().take(3).filter(|item| !is_count(item) && !is_unit(item));
        if later.next().is_some_and(|object| governs(item, object))
            || is_unit(item) && kept.last().is_some_and(is_count)
        {
            continue;
        }
        // The verb may be joined on, as in `move_right` and `MoveRight`.
        let parts = (2..=6).filter_map(|length| item.split_at_checked(length));
        let mut parts = parts.map(|(verb, object)| (verb, object.trim_start_matches(['_', '-'])));
        let joined = parts.find(|(verb, object)| object.len() > 1 && governs(verb, object) && action(item).is_none());
        kept.push(joined.map_or(item, |(_, object)| object));
    }
    kept
}

/// Returns whether counts come after what they repeat, as in `R2 D1`. Any item that ends in a count decides this.
fn counts_follow(rule: &CheckedRule, items: &[&str]) -> bool {
    let is_name = |item: &str| rule.actions.iter().any(|action| action.name.eq_ignore_ascii_case(item));
    let is_counted = |item: &str| item.ends_with(is_digit) && !item.starts_with(is_digit) && !is_name(item);
    items.iter().any(|item| is_counted(item))
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_digit()
}

struct LooseReader<'p> {
    rule: &'p CheckedRule,
    plain: Rc<PlanReader<'p>>,
    counts_follow: bool,
}

impl<'p> LooseReader<'p> {
    /// Pairs each item with the separate number beside it, if it has one, as in `2 right`, `right x2` or `go 2`.
    fn with_numbers(&self, items: &[&'p str]) -> Vec<(&'p str, Option<&'p str>)> {
        let numbers_are_steps = !self.rule.directions.is_empty() && !self.rule.has_heading();
        let number = |item: &'p str| {
            let after_times = item.strip_prefix(['x', 'X', '×']).filter(|_| self.uncounted("x").is_none());
            let digits = after_times.or(Some(item).filter(|_| !numbers_are_steps));
            digits.filter(|digits| digits.parse::<u32>().is_ok())
        };
        let numbers_lead = items.first().is_some_and(|first| number(first).is_some());
        let numbers = items.iter().filter_map(|item| number(item));
        // `1 right 2 down` may be a numbered list, so its numbers are not taken as counts.
        let may_be_list = numbers_lead
            && numbers.clone().count() > 1
            && numbers.zip(1u32..).all(|(number, place)| number.parse() == Ok(place));
        let (mut paired, mut rest) = (Vec::new(), items);
        while let [first, others @ ..] = rest {
            let pair = others.first().map(|second| if numbers_lead { (*second, *first) } else { (*first, *second) });
            let pair = pair.filter(|(item, other)| !may_be_list && number(item).is_none() && number(other).is_some());
            paired.push(pair.map_or((*first, None), |(item, other)| (item, number(other))));
            rest = &others[usize::from(pair.is_some())..];
        }
        paired
    }

    /// Adds the words of an item that has a separate number. The number is the action's value if the action needs one,
    /// and otherwise a repeat count for the item's single word.
    fn numbered_item(&self, item: &'p str, number: &'p str, words: &mut Vec<PlanWord<'p>>) -> Option<()> {
        let needs_value = |action: &Action| action.name.eq_ignore_ascii_case(item) && action.choices.len() == 1;
        if let Some(family) = self.rule.actions.iter().position(needs_value) {
            words.push(PlanWord { text: item, meaning: WordMeaning::Label { family, values: vec![number] } });
            return Some(());
        }
        let [word] = <[PlanWord; 1]>::try_from(self.uncounted(item)?).ok()?;
        words.extend(std::iter::repeat_n(word, number.parse::<usize>().ok()?.min(MAX_WORDS + 1)));
        Some(())
    }

    /// Adds an item's words, with its counts expanded. Returns `None` if the item is unreadable or the words are too
    /// many.
    fn item(&self, item: &'p str, depth: usize, words: &mut Vec<PlanWord<'p>>) -> Option<()> {
        if let Some(plain) = self.uncounted(item) {
            words.extend(plain);
            return Some(());
        }
        let mut rest = item;
        while !rest.is_empty() {
            let leading = if self.counts_follow { 1 } else { take_count(&mut rest) };
            let run = take_run(&mut rest)?;
            let count = if self.counts_follow { take_count(&mut rest) } else { leading };
            let first = words.len();
            // A count applies to a group in parentheses, or else to the one word beside it.
            let repeated = match run.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(group) if depth < MAX_NESTING => {
                    items(group).try_for_each(|item| self.item(item, depth + 1, words))?;
                    first..words.len()
                }
                _ => {
                    words.extend(self.uncounted(run)?);
                    let counted = if self.counts_follow { words.len() - 1 } else { first };
                    counted..counted + 1
                }
            };
            let total = repeated.len().saturating_mul(count).min(MAX_WORDS + 1);
            let copies: Vec<_> = words[repeated.clone()].iter().cycle().take(total).cloned().collect();
            words.splice(repeated, copies);
            if words.len() > MAX_WORDS {
                return None;
            }
        }
        Some(())
    }

    /// Rewrites `step(right)` and `step(E)` as `step(east)`, unless the rule has a heading and `right` may be a turn.
    fn normalized(&self, mut word: PlanWord<'p>) -> PlanWord<'p> {
        if let WordMeaning::Label { values, .. } = &mut word.meaning
            && !self.rule.has_heading()
        {
            for value in values {
                *value = spell::direction(value, &[]).map_or(value, |direction| direction.name());
            }
        }
        word
    }

    /// Parses a text that has no count. The result, if there is one, has at least one word.
    fn uncounted(&self, text: &'p str) -> Option<Vec<PlanWord<'p>>> {
        let plain: Vec<_> =
            self.plain.clone().item(text).take(MAX_WORDS + 1).map(|word| self.normalized(word)).collect();
        if plain.first().is_some_and(|first| !matches!(first.meaning, WordMeaning::Nothing)) {
            return Some(plain);
        }
        let word = |text, direction| PlanWord { text, meaning: WordMeaning::Direction(direction) };
        let number =
            |text: &str| spell::whole(text).ok().and_then(|_| spell::direction(text, &self.rule.directions).ok());
        if let Some(direction) = number(text) {
            return Some(vec![word(text, direction)]);
        }
        // If the agent has a heading, an arrow could also mean a turn, so it is not accepted.
        let arrow = |text: &str| arrow(text.chars().next()?).filter(|_| !self.rule.has_heading());
        let letters = letters(text).filter(|letter| !letter.starts_with(EMOJI_MARK)).take(MAX_WORDS + 1);
        let read = |spelling: &dyn Fn(&str) -> Option<Direction>| -> Option<Vec<_>> {
            letters.clone().map(|letter| Some(word(letter, spelling(letter)?))).collect()
        };
        read(&arrow).or_else(|| read(&number)).filter(|words| !words.is_empty())
    }
}

/// Consumes the leading digits and returns them as a count, which is 1 if there are none.
fn take_count(rest: &mut &str) -> usize {
    let (digits, after) = rest.split_at(rest.find(|next| !is_digit(next)).unwrap_or(rest.len()));
    *rest = after;
    if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) }
}

/// Consumes a leading group in parentheses, or else everything up to the next count. A label's parentheses are part of
/// the label.
fn take_run<'p>(rest: &mut &'p str) -> Option<&'p str> {
    let mut depth = 0usize;
    let mut ends = rest.char_indices().filter_map(|(at, next)| {
        depth = (depth + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
        match next {
            ')' if depth == 0 => Some(at + 1),
            _ => (depth == 0 && is_digit(next)).then_some(at),
        }
    });
    let (run, after) = rest.split_at(ends.next().unwrap_or(rest.len()));
    *rest = after;
    Some(run).filter(|run| !run.is_empty())
}
