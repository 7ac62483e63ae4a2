//! The cases of `tests/conformance/`, on every kernel.

use crate::docs::file_names;
use crate::support::{Scratch, repository, rows};

/// A kernel that declines a room leaves it to an interpreter, so each name can be tried on each rule.
pub const KERNELS: [&str; 12] = [
    "auto",
    "reference",
    "general",
    "interpreted",
    "walker",
    "vector",
    "rows",
    "bitboard",
    "queue",
    "layered",
    "shifts",
    "portable",
];
const ON_REQUEST: [&str; 4] = ["best_paths", "from", "path", "value"];

pub fn built_in_names() -> Vec<String> {
    file_names("rules").iter().map(|file| file.trim_end_matches(".yaml").to_owned()).collect()
}

fn read_case(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/conformance/{name}"))).unwrap()
}

/// The rules that have rooms with expected rows. The large lakes test the solver and take long, so only one kernel runs them.
fn rules_with_cases(kernel: &str) -> Vec<String> {
    file_names("tests/conformance")
        .iter()
        .filter_map(|file| Some(file.strip_suffix(".expected.csv")?.to_owned()))
        .filter(|rule| kernel == "auto" || rule != "large-lakes")
        .collect()
}

/// The case's own rule, or else the built-in one of its name.
fn rule_of(name: &str) -> String {
    let own = ["judge/", ""].map(|folder| repository(&format!("tests/conformance/{folder}{name}.yaml")));
    own.into_iter().find(|path| std::path::Path::new(path).exists()).unwrap_or_else(|| name.to_owned())
}

/// Whether an expectation is within the documented precision of the exact figure.
pub fn are_close(found: &str, exact: &str) -> bool {
    let (Ok(found), Ok(exact)) = (found.parse::<f64>(), exact.parse::<f64>()) else { return false };
    (found - exact).abs() <= 1e-6 * exact.abs().max(1.0)
}

/// Returns how many rooms the kernel answered itself.
fn assert_expected_rows(rule: &str, kernel: &str, with_extras: bool) -> usize {
    let expected = rows(&read_case(&format!("{rule}.expected.csv")));
    let extras: Vec<_> = ON_REQUEST.into_iter().filter(|name| with_extras && expected[0].contains_key(*name)).collect();
    let (rooms, with) = (repository(&format!("tests/conformance/{rule}.csv")), extras.join(","));
    let file = rule_of(rule);
    let mut arguments = vec!["run", &file, &rooms, "--kernel", kernel];
    if !extras.is_empty() {
        arguments.extend(["--with", &with]);
    }
    let done = Scratch::new().run(&arguments);
    let found = done.rows();
    assert_eq!(found.len(), expected.len(), "{rule} on {kernel}: {}", done.stderr);
    for (wanted, found) in expected.iter().zip(&found) {
        let is_compared = |column: &str| match wanted["outcome"].as_str() {
            "error" => ["id", "outcome"].contains(&column),
            _ => with_extras || !ON_REQUEST.contains(&column),
        };
        for (column, value) in wanted.iter().filter(|(column, _)| is_compared(column)) {
            let is_expectation = column == "value" || wanted.contains_key("success") && column != "id";
            let is_right = found[column] == *value || is_expectation && are_close(&found[column], value);
            assert!(is_right, "{rule} on {kernel}, room {}: {column} is {}, not {value}", wanted["id"], found[column]);
        }
    }
    let declined =
        done.stderr.split_once("declined ").map_or(0, |(_, rest)| rest.split(' ').next().unwrap().parse().unwrap());
    found.iter().filter(|row| row["outcome"] != "error").count() - declined
}

#[test]
fn every_kernel_gives_the_expected_rows() {
    for kernel in KERNELS {
        let answered: usize =
            rules_with_cases(kernel).iter().map(|rule| assert_expected_rows(rule, kernel, false)).sum();
        assert!(answered > 0, "{kernel} declined every room");
    }
}

fn assert_extra_columns(kernel: &str) {
    for rule in rules_with_cases(kernel) {
        assert_expected_rows(&rule, kernel, true);
    }
}

#[test]
fn the_default_kernels_give_the_expected_extra_columns() {
    assert_extra_columns("auto");
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn every_kernel_gives_the_expected_extra_columns() {
    for kernel in KERNELS {
        assert_extra_columns(kernel);
    }
}

#[test]
fn a_kernel_asked_for_by_name_says_what_it_declined() {
    let run = |kernel| Scratch::new().pipe(&["run", "octile", "-", "--kernel", kernel], "grid\nS./.G\nSG\nS?\n");
    assert!(run("bitboard").stderr.contains("the kernel asked for declined 2 rooms"));
    assert!(!run("queue").stderr.contains("declined"));
    assert_eq!(run("bitboard").stdout, run("queue").stdout);
}

#[test]
fn every_kernel_meets_the_examples_of_corners_and_built_in_rules() {
    let corners = file_names("tests/conformance/corners");
    let corners = corners.iter().map(|name| repository(&format!("tests/conformance/corners/{name}")));
    let rules: Vec<_> = corners.chain(built_in_names()).collect();
    for kernel in KERNELS {
        let mut arguments = vec!["check", "--kernel", kernel];
        arguments.extend(rules.iter().map(String::as_str));
        let done = Scratch::new().run(&arguments);
        assert_eq!(done.code, 0, "{kernel}: {}{}", done.stdout, done.stderr);
        assert_eq!(done.stdout.matches(" as expected").count(), rules.len(), "{}", done.stdout);
    }
}

#[test]
fn every_refused_rule_gets_its_message() {
    for file in file_names("tests/conformance/refused") {
        let case = read_case(&format!("refused/{file}"));
        let (comment, rule) = case.split_once('\n').unwrap();
        let word = comment.split_once(": ").unwrap().1;
        let done = Scratch::new().write("rule.yaml", rule).run(&["check", "rule.yaml"]);
        assert_eq!(done.code, 2, "{file}");
        assert!(done.stderr.contains(word) && done.stderr.contains("--> rule.yaml:"), "{file}: {}", done.stderr);
        insta::assert_snapshot!(file.trim_end_matches(".yaml"), done.stderr, rule);
    }
}

#[test]
fn every_kernel_prints_the_expected_judge_text() {
    for name in file_names("tests/conformance/judge").iter().filter_map(|file| file.strip_suffix(".in")) {
        let input = repository(&format!("tests/conformance/judge/{name}.in"));
        for kernel in KERNELS {
            let done = Scratch::new().run(&["judge", &rule_of(name), &input, "--kernel", kernel]);
            assert_eq!(
                (done.code, done.stdout),
                (0, read_case(&format!("judge/{name}.out"))),
                "{name}: {}",
                done.stderr
            );
        }
    }
}
