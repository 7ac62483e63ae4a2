//! Random and damaged rule text is refused or run, and never panics or hangs.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use roomwalk::{Evaluator, Options, Room, Rule};

use crate::docs::file_names;
use crate::support::{repository, seeded};

const WORDS: &str = "0 1 -1 63 0.5 9223372036854775807 -9223372036854775808 1000000000000 north southwest ahead left \
    here sides row cols true false wall goal visited free arrived outside is not and or + - * / % == < d n \
    count(wall) find(goal) rotate(ahead,1) wall(east) sides[9] with(0,62) move jump turn advance mark stop pay \
    walk search reach for when cost while if";
const PUNCTUATION: &str = "[ ] { } ( ) : , .. \" ' # ! | > &a *a <<: ? --- \\ é █ \n \t \r \0 \u{feff}";

fn rule_texts() -> Vec<String> {
    let paths = ["rules", "tests/conformance/corners"]
        .into_iter()
        .flat_map(|folder| file_names(folder).into_iter().map(move |name| repository(&format!("{folder}/{name}"))));
    let texts = paths.map(|path| std::fs::read_to_string(path).unwrap());
    texts.map(|text| text.split("examples:").next().unwrap().to_owned()).collect()
}

fn word() -> impl Strategy<Value = &'static str> {
    select(WORDS.split(' ').collect::<Vec<_>>())
}

fn fragment() -> impl Strategy<Value = &'static str> {
    prop_oneof![4 => word(), 1 => select(PUNCTUATION.split(' ').collect::<Vec<_>>()), 1 => Just("")]
}

/// Replaces words, and leaves what lies between them.
fn mutate(text: &str, edits: &[(Index, &str)]) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let letters: Vec<_> = text.chars().collect();
    let mut pieces: Vec<_> = letters.chunk_by(|a, b| is_word(*a) && is_word(*b)).map(String::from_iter).collect();
    let solid: Vec<_> = (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
    for (at, fragment) in edits {
        pieces[*at.get(&solid)] = (*fragment).to_owned();
    }
    pieces.concat()
}

/// Whether the text is a rule.
fn load_and_run(text: &str) -> bool {
    let rule = match Rule::from_yaml(text) {
        Ok(rule) => rule,
        Err(error) => {
            assert!(error.to_string().contains("rule.yaml:"), "no position in {error}");
            return false;
        }
    };
    let mut options = Options::default();
    (options.timeout, options.max_steps, options.max_memory) =
        (Some(Duration::from_millis(20)), Some(500), Some(1 << 22));
    let evaluator = Evaluator::new(&rule, &options).unwrap();
    for grid in ["...\n.#.\n...", "234\n567\n892", "abc\nbca\ncab"] {
        let room = Room::new().with("grid", grid).with("start", "0 0").with("goal", "2 2").with("heading", "east");
        let error = evaluator.evaluate(&room).get("error").map(ToString::to_string).unwrap_or_default();
        assert!(!error.contains("roomwalk itself failed"), "{error}");
    }
    true
}

/// Tries texts, and gives how many were rules.
fn try_texts(cases: u32, texts: impl Strategy<Value = String>) -> u32 {
    let rules = std::cell::Cell::new(0);
    let try_one = |text: String| {
        rules.set(rules.get() + u32::from(load_and_run(&text)));
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&texts, try_one).unwrap();
    rules.get()
}

#[test]
fn damaged_rules_are_refused_or_run() {
    let edits = prop::collection::vec((any::<Index>(), fragment()), 1..3);
    let rules = try_texts(3000, (select(rule_texts()), edits).prop_map(|(text, edits)| mutate(&text, &edits)));
    assert!((100..2900).contains(&rules), "{rules} loaded");
}

#[test]
fn random_expressions_are_refused_or_run() {
    let places = select(vec!["move", "jump", "turn", "advance", "pay", "require", "set v =", "mark wall at"]);
    let parts = (select(vec!["walk", "search", "reach"]), any::<bool>(), places, prop::collection::vec(word(), 1..4));
    let texts = parts.prop_map(|(mode, wrap, step, words)| {
        let action = format!("{{for: {{d: sides, n: -1..2}}, do: '{step} {}'}}", words.join(" "));
        format!("{{mode: {mode}, wrap: {wrap}, vars: {{v: 0..3}}, actions: {{go: {action}}}}}")
    });
    let rules = try_texts(3000, texts);
    assert!(rules > 50, "{rules} loaded");
}

#[test]
fn random_text_is_refused() {
    let soup = prop::collection::vec(fragment(), 0..30).prop_map(|fragments| fragments.join(" "));
    assert_eq!(try_texts(1000, prop_oneof![soup, ".{0,60}"]), 0);
}
