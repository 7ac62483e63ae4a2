//! What `--report` writes. `tests/browser` has how it looks and behaves.

use crate::support::{Scratch, repository};

#[test]
fn a_report_is_small_and_the_same_for_any_number_of_threads() {
    let scratch = Scratch::new();
    scratch.run(&["generate", "maze", "--count", "12", "--size", "301x301", "-o", "mazes.csv"]);
    let report = |threads| {
        let datasets = ["mazes.csv", &repository("datasets/rooms.csv")];
        scratch.run(
            &[&["compare", "four-way", "wall-follower", "--report", "page.html", "-j", threads, "--on"], &datasets[..]]
                .concat(),
        );
        scratch.read("page.html")
    };
    let page = report("1");
    assert!(page.len() < 2_000_000 && page.contains("Most different") && page.contains("viewBox=\"-10 -10 321 321\""));
    assert!(page == report("3"));
}

/// Of a command on these rooms, which are in a folder of their own and end its arguments.
fn report(command: &str, rooms: &str) -> String {
    let scratch = Scratch::new();
    let path = scratch.write("private/rooms.csv", rooms).path("private/rooms.csv").display().to_string();
    let arguments: Vec<_> = command.split(' ').chain([&*path, "--report", "page.html"]).collect();
    assert!(scratch.run(&arguments).code < 2);
    scratch.read("page.html")
}

fn assert_says(page: &str, parts: &[&str]) {
    for part in parts {
        assert!(
            page.contains(part),
            "no {part:?} in {}",
            &page[page.find("<body").unwrap()..page.rfind("<script").unwrap()]
        );
    }
}

#[test]
fn the_page_says_what_ran() {
    let page = report("run turn-and-advance --set longest=1 --shard 0/2 --where steps>1", "grid\n>..G\n>.G\n");
    assert_says(
        &page,
        &["longest = 1 (set for this run)", "--shard 0/2", "--where steps&gt;1", "1 room that ended in `goal`"],
    );
    assert_says(&report("run turn-and-advance", "grid,longest\n>G,2\n"), &["longest as each room says, or else 3"]);
    assert_says(&report("run langtons-ant", "grid\n>../...\n"), &["200 steps, cost 200, black_cells "]);
}

#[test]
fn every_rule_of_a_comparison_is_there_under_a_label_of_its_own() {
    let page = report("compare four-way four-way octile flood knight --on", "id,grid\nopen,S.G\n");
    assert_says(
        &page,
        &["a: four-way", "b: four-way", "<strong>e: knight</strong>", "<h2>Cells reached</h2>", "<h2>Cost</h2>"],
    );
    assert_eq!(page.matches("<article").count(), 1, "no room is shown twice");
}

#[test]
fn any_rule_can_fall_short_and_errors_name_their_rules_and_symbols() {
    let rooms = ["S.G"; 6].join("\n");
    let page = report("compare four-way knight portals --on", &format!("grid\n{rooms}\nSa.G\nSb.G\n"));
    assert_says(
        &page,
        &[
            "<h2>Goal not reached",
            "<strong>a: four-way, b: knight</strong>",
            "Among them: `a`",
            "`b`",
            ">rooms.csv:8: ",
        ],
    );
    assert!(!page.contains("private"));
}

#[test]
fn a_rooms_map_is_named_without_its_folder() {
    let page =
        report("run four-way --origin 1 --xy", "map,start,goal\n/secret/one.map,1 1,1 2\n/secret/two.map,1 1,1 2\n");
    assert_says(&page, &["one.map", "two.map", "--origin 1", "--xy"]);
    assert!(!page.contains("secret"));
}

#[test]
fn rooms_that_differ_a_little_are_not_on_the_line() {
    let room = |length: usize| format!("S{}/{}G\n", ".".repeat(length), ".".repeat(length));
    let page = report("compare four-way octile --on", &format!("grid\n{}{}SG\n", room(150), room(900)));
    assert_says(&page, &["1 the same (grey, on the line), 2 less under b"]);
    assert_eq!(page.matches("counted agreed").count(), 1);
}

#[test]
fn what_does_not_fit_is_left_out_with_a_note() {
    let page = report("run four-way", "rows,cols,start,goal\n5000,5000,0 0,0 3\n");
    assert_says(&page, &["It is left out"]);
    let scratch = Scratch::new();
    scratch.run(&["generate", "maze", "--count", "3", "--size", "1501x1501", "-o", "mazes.csv"]);
    scratch.run(&["run", "four-way", "mazes.csv", "--report", "page.html"]);
    let page = scratch.read("page.html");
    assert!(
        page.len() < 2_000_000
            && page.contains("viewBox=\"-49 -49 1599 1599\"")
            && page.matches("<article").count() == 3
    );
}
