//! Reads a plan as people and language models write it: with arrows, counts, verbs, numbered lines, or as the cells of a path.
//!
//! It is tried only on a plan that `plan.rs` finds unreadable, so it cannot change what another one means. Whatever it
//! could take in two ways stays unreadable.

use std::rc::Rc;

use super::plan::{Meaning, Reader, Word, is_gap, letters};
use crate::base::grid::{Cell, Direction};
use crate::language::room::spell;
use crate::language::rule::{Action, CheckedRule};
use crate::language::semantics::Problem;

/// The most words, with counts written out.
pub(super) const MAX_WORDS: usize = 1_000_000;
const MAX_NESTED: usize = 8;
const VERBS: [&str; 6] = ["move", "go", "walk", "step", "slide", "push"];
const UNITS: [&str; 10] = ["step", "steps", "cell", "cells", "square", "squares", "space", "spaces", "time", "times"];
/// Clockwise from north, as text and as emoji.
const ARROWS: [&str; 8] = ["↑⬆", "↗", "→➡", "↘", "↓⬇", "↙", "←⬅", "↖"];
/// Makes the arrow before it an emoji.
const EMOJI_MARK: char = '\u{fe0f}';

/// What is needed to read the cells of a path.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub start: Cell,
    pub origin: i64,
    pub xy: bool,
}

/// `None` if they are more than [`MAX_WORDS`].
pub(super) fn words<'p>(problem: &Problem<'p>, plan: &'p str, places: Places) -> Option<Vec<Word<'p>>> {
    let rule = problem.rule;
    let plan = without_fence(plan).trim_matches(|next: char| next.is_whitespace() || "*`".contains(next));
    let plan = plan.trim_end_matches(|next: char| next.is_whitespace() || "*`.!".contains(next));
    let stretches = stretches(plan);
    if let Some(cells) = cells(&stretches, places, rule) {
        return Some(cells);
    }
    let items = without_verbs(rule, &unnumbered(stretches.into_iter().flat_map(items).take(4 * MAX_WORDS + 2)));
    let reader = Loose { rule, plain: Reader::new(problem), counts_follow: counts_follow(rule, &items) };
    let mut words = Vec::new();
    for (item, number) in reader.with_numbers(&items) {
        let before = words.len();
        let read = match number {
            Some(number) => reader.numbered_item(item, number, &mut words),
            None => reader.item(item, 0, &mut words),
        };
        if read.is_none() && words.len() <= MAX_WORDS {
            words.truncate(before);
            words.push(Word { text: item, meaning: Meaning::Nothing });
        }
        if words.len() > MAX_WORDS {
            return None;
        }
    }
    Some(words)
}

/// Without the first line of a Markdown block that names its language.
fn without_fence(plan: &str) -> &str {
    let fenced = plan.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    let is_language = |word: &str| ["json", "text", "txt", "plaintext", "python"].contains(&word.trim());
    fenced.filter(|(first, _)| is_language(first)).map_or(plan, |(_, rest)| rest)
}

fn arrow(letter: char) -> Option<Direction> {
    ARROWS.iter().position(|arrows| arrows.contains(letter)).map(|eighths| Direction::NORTH.rotated(eighths as i64))
}

/// The plan, cut at what joins its steps. `→` does so only if it is the one arrow, and always has something either side.
fn stretches(plan: &str) -> Vec<&str> {
    let is_only_arrow = plan.chars().all(|letter| letter == '→' || arrow(letter).is_none());
    let arrow_joins = is_only_arrow && plan.split('→').all(|side| side.contains(char::is_alphanumeric));
    let stretches = plan.split("-->").flat_map(|part| part.split("->")).flat_map(|part| part.split("=>"));
    stretches.flat_map(|part| part.split(move |next| next == ';' || next == '→' && arrow_joins)).collect()
}

/// The words, if the plan is nothing but pairs of numbers. A first cell that is the start is no step.
fn cells<'p>(stretches: &[&'p str], places: Places, rule: &CheckedRule) -> Option<Vec<Word<'p>>> {
    let is_filler = |next: char| is_gap(next) || "()".contains(next);
    let pairs = stretches.iter().flat_map(|stretch| stretch.split_inclusive([')', ']', '\n']));
    let cell = |text: &'p str| {
        let mut numbers = text.split(is_filler).filter(|part| !part.is_empty()).map(str::parse::<i64>);
        let (Some(Ok(first)), Some(Ok(second)), None) = (numbers.next(), numbers.next(), numbers.next()) else {
            return None;
        };
        let (row, col) = if places.xy { (second, first) } else { (first, second) };
        let cell = Cell { row: row.checked_sub(places.origin)?, col: col.checked_sub(places.origin)? };
        Some(Word { text, meaning: Meaning::Cell(cell) })
    };
    let pairs = pairs.map(|pair| pair.trim_matches(is_filler)).filter(|pair| !pair.is_empty());
    let mut words: Vec<_> = pairs.take(MAX_WORDS + 2).map(cell).collect::<Option<_>>()?;
    let begins_at_start = matches!(words.first()?.meaning, Meaning::Cell(cell) if cell == places.start);
    words.drain(..usize::from(begins_at_start));
    // Where numbers may be directions, only the start shows that these are cells.
    Some(words).filter(|words| words.len() <= MAX_WORDS && (begins_at_start || rule.directions.is_empty()))
}

/// The parts between gaps, without emphasis and bullets.
fn items(stretch: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let items = stretch.split(move |next: char| {
        depth = (depth + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
        depth == 0 && is_gap(next)
    });
    let items = items.map(|item| item.trim_matches(['*', '`', '“', '”', '‘', '’'])).flat_map(|item| {
        // Only between single letters, since `north-east` is one step.
        let has_dashes = item.split('-').all(|part| part.len() == 1 && part.contains(char::is_alphabetic));
        item.split(move |next| has_dashes && next == '-')
    });
    items.filter(|item| !matches!(*item, "" | "-" | "•"))
}

/// Without full stops; and without the numbers of a list, if that begins with `1.`, `1)`, `1:` or `Step 1:`.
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
        kept.extend(Some(item).filter(|item| !item.is_empty()));
    }
    kept
}

/// Without the words that only make a sentence of a step: `move right 2 cells` is `right 2`, and `turn left` is `left`.
fn without_verbs<'p>(rule: &CheckedRule, items: &[&'p str]) -> Vec<&'p str> {
    let is_one_of = |item: &str, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(item));
    let action = |item: &str| rule.actions.iter().find(|action| action.name.eq_ignore_ascii_case(item));
    // A verb that names an action matters, unless that is the only one that a direction could mean.
    let is_plain = |verb: &str| {
        let directed = rule.actions.iter().filter(|action| !action.choices.is_empty()).count();
        action(verb).is_none_or(|action| directed == 1 && !action.choices.is_empty() && !rule.has_heading())
    };
    // To one with a heading, `move left` is not `turn left`.
    let governs = |verb: &str, object: &str| match rule.has_heading() {
        false => is_one_of(verb, &VERBS) && spell::direction(object, &[]).is_ok(),
        true if is_one_of(verb, &["turn", "rotate"]) => is_one_of(object, &["left", "right", "around"]),
        true => is_one_of(verb, &VERBS) && is_one_of(object, &["forward", "forwards", "ahead"]),
    } && is_plain(verb);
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

/// Whether counts come after what they repeat, as in `R2 D1`. One that ends an item shows it.
fn counts_follow(rule: &CheckedRule, items: &[&str]) -> bool {
    let is_name = |item: &str| rule.actions.iter().any(|action| action.name.eq_ignore_ascii_case(item));
    let is_counted = |item: &str| item.ends_with(is_digit) && !item.starts_with(is_digit) && !is_name(item);
    items.iter().any(|item| is_counted(item))
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_digit()
}

struct Loose<'p> {
    rule: &'p CheckedRule,
    plain: Rc<Reader<'p>>,
    counts_follow: bool,
}

impl<'p> Loose<'p> {
    /// Pairs each item with the number that stands apart from it, as in `2 right`, `right x2` or `go 2`.
    fn with_numbers(&self, items: &[&'p str]) -> Vec<(&'p str, Option<&'p str>)> {
        let numbers_are_steps = !self.rule.directions.is_empty() && !self.rule.has_heading();
        let number = |item: &'p str| {
            let after_times = item.strip_prefix(['x', 'X', '×']).filter(|_| self.uncounted("x").is_none());
            let digits = after_times.or(Some(item).filter(|_| !numbers_are_steps));
            digits.filter(|digits| digits.parse::<u32>().is_ok())
        };
        let numbers_lead = items.first().is_some_and(|first| number(first).is_some());
        let numbers = items.iter().filter_map(|item| number(item));
        // `1 right 2 down` may be a list.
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

    /// The number is the value of an action that needs one, or else how often the item's one word is taken.
    fn numbered_item(&self, item: &'p str, number: &'p str, words: &mut Vec<Word<'p>>) -> Option<()> {
        let needs_value = |action: &Action| action.name.eq_ignore_ascii_case(item) && action.choices.len() == 1;
        if let Some(family) = self.rule.actions.iter().position(needs_value) {
            words.push(Word { text: item, meaning: Meaning::Label { family, values: vec![number] } });
            return Some(());
        }
        let [word] = <[Word; 1]>::try_from(self.uncounted(item)?).ok()?;
        words.extend(std::iter::repeat_n(word, number.parse::<usize>().ok()?.min(MAX_WORDS + 1)));
        Some(())
    }

    /// Adds an item's words. `None` if it has none, or they are too many.
    fn item(&self, item: &'p str, depth: usize, words: &mut Vec<Word<'p>>) -> Option<()> {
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
            // A count is for a group in brackets, or else for the one word beside it.
            let repeated = match run.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(group) if depth < MAX_NESTED => {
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

    /// `step(right)` and `step(E)` as `step(east)`, unless `right` may be a turn.
    fn respelt(&self, mut word: Word<'p>) -> Word<'p> {
        if let Meaning::Label { values, .. } = &mut word.meaning
            && !self.rule.has_heading()
        {
            for value in values {
                *value = spell::direction(value, &[]).map_or(value, |direction| direction.name());
            }
        }
        word
    }

    /// The words of a text with no count, of which there is at least one.
    fn uncounted(&self, text: &'p str) -> Option<Vec<Word<'p>>> {
        let plain: Vec<_> = self.plain.clone().item(text).take(MAX_WORDS + 1).map(|word| self.respelt(word)).collect();
        if plain.first().is_some_and(|first| !matches!(first.meaning, Meaning::Nothing)) {
            return Some(plain);
        }
        let word = |text, direction| Word { text, meaning: Meaning::Direction(direction) };
        let number =
            |text: &str| spell::whole(text).ok().and_then(|_| spell::direction(text, &self.rule.directions).ok());
        if let Some(direction) = number(text) {
            return Some(vec![word(text, direction)]);
        }
        // To one with a heading, an arrow may as well mean a turn.
        let arrow = |text: &str| arrow(text.chars().next()?).filter(|_| !self.rule.has_heading());
        let letters = letters(text).filter(|letter| !letter.starts_with(EMOJI_MARK)).take(MAX_WORDS + 1);
        let read = |spelling: &dyn Fn(&str) -> Option<Direction>| -> Option<Vec<_>> {
            letters.clone().map(|letter| Some(word(letter, spelling(letter)?))).collect()
        };
        read(&arrow).or_else(|| read(&number)).filter(|words| !words.is_empty())
    }
}

/// Takes the digits off the front. With none, the count is 1.
fn take_count(rest: &mut &str) -> usize {
    let (digits, after) = rest.split_at(rest.find(|next| !is_digit(next)).unwrap_or(rest.len()));
    *rest = after;
    if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) }
}

/// Takes a group in brackets off the front, or else all up to the next count. A label's brackets are part of it.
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
