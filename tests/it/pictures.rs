//! `show`.

use crate::support::Scratch;

#[test]
fn show_draws_the_path_or_what_was_reached() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "id,grid\nopen,S.#/#.G\nshut,S.#/.#G\n");
    assert_eq!(
        scratch.run(&["show", "four-way", "rooms.csv"]).stdout,
        "room open: goal, steps 3, cost 3\nS ↓ #\n# → G\n# wall, S start, G goal, → path\n"
    );
    let shut = scratch.run(&["show", "four-way", "rooms.csv", "--id", "shut"]);
    assert_eq!(shut.stdout, "room shut: unreachable\nS o #\no # G\n# wall, S start, G goal, o reached\n");
    assert_eq!(scratch.run(&["show", "four-way", "rooms.csv", "--id", "other"]).code, 2);
}

#[cfg(unix)]
#[test]
fn colour_follows_the_terminal_and_the_environment() {
    use std::io::{BufRead, BufReader};

    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nS.G\n");
    let show = |variables: &[(&str, &str)]| {
        let mut command = scratch.command(&["show", "four-way", "rooms.csv"]);
        command.env_clear().env("TERM", "xterm").envs(variables.iter().copied());
        command
    };
    let in_pipe = |variables: &[(&str, &str)]| show(variables).output().unwrap().stdout.contains(&0x1b);
    assert!(!in_pipe(&[]));
    assert!(in_pipe(&[("CLICOLOR_FORCE", "1")]));
    assert!(!in_pipe(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));

    let on_terminal = |variables: &[(&str, &str)]| {
        let terminal = nix::pty::openpty(None, None).unwrap();
        assert!(show(variables).stdout(terminal.slave.try_clone().unwrap()).status().unwrap().success());
        // The picture begins on the line after the caption.
        let mut lines = BufReader::new(std::fs::File::from(terminal.master)).lines();
        lines.nth(1).unwrap().unwrap().contains('\x1b')
    };
    assert!(on_terminal(&[]));
    for variable in [("TERM", "dumb"), ("NO_COLOR", "1"), ("CLICOLOR", "0")] {
        assert!(!on_terminal(&[variable]), "{variable:?}");
    }
}

#[test]
fn a_trace_says_why_each_action_fails_at_a_dead_end() {
    let scratch = Scratch::new();
    scratch.write("rule.yaml", "mode: walk\nactions:\n  on: move east\n  up:\n    when: row > 0\n    do: move north\n");
    let shown = scratch.pipe(&["show", "rule.yaml", "-", "--trace"], "grid\nS.#\n").stdout;
    assert!(shown.contains("   1  on       at 0 1, cost 1\nno action applies:\n"), "{shown}");
    assert!(shown.contains("on: `move east` (line 3 of the rule) is blocked at 0 2"), "{shown}");
    assert!(shown.contains("up: `row > 0` (line 5 of the rule) is not true"), "{shown}");
}

#[test]
fn a_large_room_is_cropped_around_the_path() {
    let shown =
        Scratch::new().pipe(&["show", "four-way", "-"], "rows,cols,start,goal\n1000,1000,500 500,503 507\n").stdout;
    assert!(shown.contains("cropped to rows 484 to 518 and columns 476 to 530 of 1000x1000\n"), "{shown}");
    assert!(shown.contains("S→→→→→→↓") && shown.contains('G'));
}

#[test]
fn an_id_stays_text_in_the_terminal_and_in_a_picture() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "id,grid\n<b>&\x1b[2J,S.G\n");
    assert!(
        scratch
            .run(&["show", "four-way", "rooms.csv", "-o", "room.svg"])
            .stdout
            .starts_with(r"room <b>&\u{1b}[2J: goal")
    );
    let picture = scratch.read("room.svg");
    assert!(picture.contains(r"room &lt;b&gt;&amp;\u{1b}[2J") && picture.contains(r#"d="M0 0h1h1""#), "{picture}");
}

/// Less its first line.
fn shown(rule: &str, grid: &str, options: &[&str]) -> String {
    let done = Scratch::new().pipe(&[&["show", rule, "-"], options].concat(), format!("grid\n{grid}\n"));
    assert_eq!(done.code, 0, "{done:?}");
    done.stdout.split_once('\n').unwrap().1.to_owned()
}

#[test]
fn the_path_hides_nothing_and_the_key_is_the_rules() {
    assert_eq!(shown("keys-and-doors", "SaA.G", &[]), "S a→A→→ G\na key, A door, S start, G goal, → path\n");
    assert_eq!(shown("terrain", "19/12", &[]), "1S9\n1→2G\n1 2 9 risk, S start, G goal, → path\n");
    assert_eq!(shown("cycle-on-block", "S.G", &[]), "S → @\nS start, @ agent at the end, → path\n");
    assert_eq!(shown("turn-and-advance", ">.G", &[]), "S>→ G\nS start, G goal, → path\n");
    assert!(shown("portals", "Sa#aG", &[]).starts_with("S a↷# a→G\n"));
}

#[test]
fn pieces_are_drawn_as_given_or_at_one_step() {
    let at = |options: &[&str]| shown("sokoban", "@$-.", options);
    assert_eq!(at(&[]), "S $→@ ×□\n× target, $ box, □ box at the end, S start, @ agent at the end, → path\n");
    assert_eq!(at(&["--at", "0"]), "S $ . ×\n× target, $ box, S start\nthe start, at 0 0\n");
    assert_eq!(
        at(&["--at", "1"]),
        "S @ $ ×\n× target, $ box, S start, @ agent, → path\nstep 1 of 2: step(east), at 0 1, cost 1\n"
    );
    assert!(at(&["--at", "end"]).starts_with("S → @ ×$\n"));
}

#[test]
fn heat_is_the_least_among_a_cells_states() {
    assert!(shown("turn-and-advance", ">./.G", &["--heat", "to_goal", "--at", "0"]).starts_with("3S> 1\n1   0G\n"));
    assert!(shown("flood", "S./#.", &["--heat", "cost"]).starts_with("0S 1\n#  2\n"));
    for (rule, option, cause) in [
        ("flood", "--heat=to_goal", "no `to_goal`"),
        ("cycle-on-block", "--heat=cost", "a walk"),
        ("four-way", "--at=2", "has 1 step"),
    ] {
        let done = Scratch::new().pipe(&["show", rule, "-", option], "grid\nSG\n");
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn a_large_terrain_is_shaded_by_value_and_keeps_its_symbols() {
    let (scratch, row) = (Scratch::new(), "123456789".repeat(7));
    scratch.pipe(&["show", "terrain", "-", "-o", "room.svg"], format!("grid\n{}\n", vec![row.as_str(); 60].join("/")));
    let picture = scratch.read("room.svg");
    assert_eq!((picture.matches("<path class=\"ground\"").count(), picture.matches(&row).count()), (9, 60));
}

#[test]
fn a_goal_is_drawn_if_it_can_end_a_walk() {
    assert!(shown("guard-patrol", ">.G.", &[]).contains("G goal"));
    assert!(!shown("cycle-on-block", ">.G.", &[]).contains("G goal"));
}

#[test]
fn a_jump_is_an_arc_and_a_step_over_the_edge_leaves_the_room() {
    let scratch = Scratch::new();
    scratch.write("wrap.yaml", "mode: search\nwrap: true\nactions: {back: move west}\n");
    for (rule, grid, line) in
        [("portals", "Sa#aG", "M0 0h1m2 0h0h1\""), ("wrap.yaml", "S#G", "M0 0l-0.5 0M2.5 0l-0.5 0\"")]
    {
        scratch.pipe(&["show", rule, "-", "-o", "room.svg"], format!("grid\n{grid}\n"));
        assert!(scratch.read("room.svg").contains(line), "{}", scratch.read("room.svg"));
    }
}

#[test]
fn the_cost_of_a_cell_may_be_that_of_a_way_through_the_goal() {
    let done = Scratch::new().pipe(&["show", "four-way", "-", "--heat", "cost"], "grid\nSG../..../....\n");
    assert_eq!(done.stdout.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>(), ["0S", "1G", "2", "3"]);
}

#[test]
fn the_agent_is_drawn_over_the_numbers_and_the_key_explains_cells_without_one() {
    let scratch = Scratch::new();
    scratch
        .write("rooms.csv", "grid\nS.G#.\n")
        .sh("roomwalk show four-way rooms.csv --heat to_goal --at 1 -o room.svg");
    let picture = scratch.read("room.svg");
    assert!(picture.rfind("class=\"number\"").unwrap() < picture.find("class=\"agent\"").unwrap(), "{picture}");
    assert!(picture.contains("no number: never stood on, or no way on"), "{picture}");
}

#[test]
fn a_wide_symbol_takes_two_columns() {
    let scratch = Scratch::new();
    scratch.write("rule.yaml", "mode: search\ntiles: {tree: 木}\nactions: {go: move east}\n");
    let shown = scratch.pipe(&["show", "rule.yaml", "-"], "grid\nS木G/...\n").stdout;
    assert!(shown.contains("\nS  木→G\n.  .  .\n"), "{shown}");
}
