//! What the report of a study says. `tests/browser` has how it looks.

use super::{SWEEPS, TURNS, study};
use crate::support::Scratch;

fn page(scratch: &Scratch, command: &str) -> String {
    let done = scratch.sh(&format!("roomwalk {command} --report page.html"));
    assert!(done.code < 2, "{done:?}");
    scratch.read("page.html")
}

#[test]
fn a_sweep_leads_with_one_chart_and_the_table() {
    let page = page(&study(), &format!("compare turns.yaml battery.yaml --on floors {SWEEPS} --by file"));
    let lead = page.split("<details>").next().unwrap();
    assert_eq!(lead.matches("<svg class=\"chart\"").count(), 4);
    assert!(["file = maze.jsonl", "file = open.csv", "battery, charge=30"].iter().all(|text| lead.contains(text)));
    assert!(page.contains(">median</th>") && !page.contains("<h2>Cost</h2>"));
}

#[test]
fn rules_far_apart_get_axes_of_their_own() {
    let page = page(&study(), "compare turns.yaml battery.yaml:turn_cost=500 --on floors");
    assert!(page.contains("axes of its own") && page.contains("different scales"));
    for chart in page.split("<svg class=\"chart\"").skip(1) {
        assert!(chart.split("</svg>").next().unwrap().matches("class=\"tick\"").count() >= 3, "{chart}");
    }
}

#[test]
fn one_odd_room_neither_vanishes_nor_squeezes_the_rest() {
    let scratch = Scratch::new();
    let room = |length: usize| format!("S{}G\n", ".".repeat(length));
    let rooms: String = (0..4000).map(|at| room(if at == 0 { 5000 } else { at % 12 })).collect();
    let page = page(scratch.write("rooms.csv", format!("grid\n{rooms}S?G\n")), "run four-way rooms.csv");
    assert!(page.contains("&gt;99.9%") && page.contains("&lt;0.1%") && !page.contains(">100.0%"));
    assert!(page.contains("cost 13 or more: 1 room") && page.matches("class=\"bar\"").count() == 13);
}

#[test]
fn rules_and_rooms_can_be_told_apart() {
    let scratch = study();
    let long = |middle: char| format!("{0}{middle}{0}", "x".repeat(200));
    scratch.write("rooms.csv", format!("id,grid\n{},>...G\n{},>....G\n", long('a'), long('b')));
    scratch.write("a.yaml", format!("name: robot{TURNS}")).sh("mkdir -p in/new; cp a.yaml in/new; mv a.yaml in");
    let page = page(&scratch, "compare in/a.yaml in/new/a.yaml:longest=1 --on rooms.csv");
    assert!(page.contains("a: in/a.yaml") && page.contains("b: new/a.yaml:longest=1"));
    assert!(page.contains("(number 1)</h3>") && page.contains("(number 2)</h3>"));
    let hardest = page.split("<h2>Hardest</h2>").nth(1).unwrap().split("<h2>").next().unwrap();
    assert!(hardest.contains("are drawn above") && hardest.contains("(number 2)"));
}
