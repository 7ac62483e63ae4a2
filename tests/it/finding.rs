//! `find`, `compare --same-on`, and the options that `generate` shares with `find`.

use std::collections::BTreeSet;

use crate::support::{Done, Scratch};

/// Arguments are split at spaces; `condition` is for `--where`.
fn find(arguments: &str, condition: &str) -> Done {
    Scratch::new().run(&[&["find", "--where", condition], &arguments.split(' ').collect::<Vec<_>>()[..]].concat())
}

#[test]
fn the_longest_answers_of_small_rooms_are_found() {
    // OEIS A331968, less one.
    for (size, longest) in [("3x3", "6"), ("4x4", "10"), ("5x5", "16")] {
        assert_eq!(
            find(&format!("four-way --size {size} --maximize steps --tries 20000"), "true").column("steps"),
            [longest]
        );
    }
    assert_eq!(find("four-way --size 4x4 --minimize steps --tries 3000", "steps > 7").column("steps"), ["8"]);
}

#[test]
fn the_rooms_are_different_the_best_first_and_the_same_on_any_threads() {
    let on = |threads| {
        find(
            &format!(
                "turn-and-advance --size 3..5x5 --vary goal_heading,longest=1..2 --maximize steps --count 5 --tries 9000 -j {threads}"
            ),
            "goal",
        )
    };
    let done = on(1);
    assert_eq!(done.stdout, on(3).stdout);
    assert!(done.stdout.starts_with("id,grid,goal_heading,longest,heading,outcome,steps,cost,error\n"), "{done:?}");
    let steps: Vec<u32> = done.column("steps").iter().map(|steps| steps.parse().unwrap()).collect();
    assert!(steps.is_sorted_by(|a, b| a >= b) && BTreeSet::from_iter(done.column("grid")).len() == 5, "{done:?}");
    let again = Scratch::new().pipe(&["run", "turn-and-advance", "-"], &done.stdout);
    assert_eq!(again.column("steps"), done.column("steps"));
}

#[test]
fn a_narrow_condition_is_met_with_no_objective() {
    let done = find(
        "break-walls four-way --count 3 --with best_paths",
        "a_steps >= 25 and b_unreachable and a_best_paths == 1",
    );
    assert_eq!([done.column("a_best_paths"), done.column("b_outcome")], [["1"; 3], ["unreachable"; 3]]);
}

#[test]
fn rules_draw_with_their_own_symbols() {
    let done = find("sokoban --size 4x4 --marks $. --maximize steps --tries 2000", "goal");
    let symbols: BTreeSet<_> = done.column("grid")[0].trim_start_matches('\'').chars().collect();
    assert!(symbols.is_subset(&"#$./@_".chars().collect()) && done.column("steps")[0].len() == 2, "{done:?}");
    let done = find("terrain --size 2x2 --paint 19 --maximize cost --tries 2000", "goal");
    assert_eq!(done.column("cost"), ["18"]);
}

#[test]
fn shrinking_gives_the_fewest_cells_and_then_walls() {
    let shape = |done: Done| {
        let grid = done.column("grid").remove(0);
        (grid.replace('/', "").len(), grid.matches('#').count())
    };
    assert_eq!(shape(find("four-way --shrink", "unreachable")), (3, 1));
    assert_eq!(shape(find("four-way --shrink", "steps == 6")), (7, 0));
    assert_eq!(shape(find("four-way --shrink --size 3..8x3..8", "steps == 6")), (9, 2));
    assert_eq!(shape(find("turn-and-advance turn-and-advance:longest=2 --shrink", "not same")), (4, 0));
}

#[test]
fn a_search_can_begin_with_given_rooms() {
    let scratch = Scratch::new();
    let rooms = "grid,start,goal,longest,heading\n000/000,0 0,0 1,1,E\n00000/01110/00010,2 2,2 4,2,N\n";
    let find = |options: &[&str]| {
        scratch.write("rooms.csv", rooms).run(&[&["find", "turn-and-advance", "--from", "rooms.csv"], options].concat())
    };
    assert!(find(&["--where", "steps > 3"]).stdout.contains("\n1,...../.###./...#.,2 2,2 4,north,2,goal,"));
    let shrunk = find(&["--where", "steps >= 3 and longest == 2", "--shrink"]);
    assert!(shrunk.column("grid")[0].len() <= 3 && shrunk.column("longest") == ["2"], "{shrunk:?}");
    assert_eq!(find(&["-o", "rooms.csv"]).code, 2);
    assert!(find(&["--size", "2..9x4..9"]).stderr.contains("rooms.csv:2: the room is 2x3, outside --size"));
    assert!(find(&["--marks", "G"]).stderr.contains("the room has no `G`"));
}

#[test]
fn given_rooms_are_read_with_options_and_written_plainly() {
    let scratch = Scratch::new();
    scratch.write("rooms.txt", "level,stride,heading\nS . . . G/#,4,E\n");
    let find = |renamed: &str| {
        let command = "find turn-and-advance --from rooms.txt --format csv --cells words --pad # --column grid=level";
        scratch.run(&[&command.split(' ').collect::<Vec<_>>(), &["--column", renamed, "--where", "goal"][..]].concat())
    };
    let done = find("longest=stride");
    assert_eq!([done.column("grid"), done.column("longest"), done.column("steps")], [["S...G/#####"], ["4"], ["1"]]);
    assert!(find("longest=strides").stderr.contains("--column: the dataset has no field `strides`"));
}

#[test]
fn a_lone_rules_own_params_are_written_and_goal_is_the_outcome() {
    let done = find("break-walls:breaks=3 --size 1x5 --goal top-right --maximize steps --tries 300", "goal");
    assert_eq!([done.column("breaks"), done.column("steps")], [["3"], ["4"]]);
    let again =
        Scratch::new().pipe(&["run", "break-walls:breaks=4", "-", "--keep", "goal", "--where", "goal"], &done.stdout);
    assert_eq!(again.column("steps"), ["4"]);
}

#[test]
fn a_kept_field_with_an_outcomes_name_is_still_a_number() {
    let options = ["run", "four-way", "-", "--keep", "unreachable", "--where", "unreachable > 3"];
    assert_eq!(Scratch::new().pipe(&options, "grid,unreachable\nSG,2\nS.G,4\n").column("steps"), ["2"]);
}

#[test]
fn a_param_that_varies_must_suit_every_rule() {
    let scratch = Scratch::new();
    for (name, default) in [("whole", "2"), ("decimal", "1.5"), ("list", "[north, east]")] {
        let cost = if name == "list" { "len(n)" } else { "n" };
        let rule =
            format!("mode: search\nparams: {{n: {default}}}\nactions: {{go: {{cost: {cost}, do: move east}}}}\n");
        scratch.write(&format!("{name}.yaml"), rule);
    }
    let refused = scratch.run(&["find", "whole.yaml", "list.yaml", "--vary", "n=1..3"]);
    assert!(refused.code == 2 && refused.stderr.contains("in one rule and"), "{refused:?}");
    let done = scratch.write("rooms.csv", "grid,n\nSG,3\n").run(&[
        "find",
        "decimal.yaml",
        "whole.yaml",
        "--from",
        "rooms.csv",
    ]);
    assert_eq!([done.column("a_cost"), done.column("b_cost")], [["3"]; 2]);
}

#[test]
fn finding_nothing_comes_with_the_likely_reason() {
    for (arguments, condition, note) in [
        ("four-way --maximize steps", "unreachable", "had no value for the objective"),
        ("keys-and-doors four-way", "not same", "no room had `door`, `key`"),
    ] {
        let done = find(&format!("{arguments} --size 3x3 --tries 500"), condition);
        assert!(done.code == 1 && done.stderr.contains(note), "{done:?}");
    }
}

#[test]
fn too_few_rooms_is_exit_code_one_and_limits_are_counted() {
    let done = find("four-way --size 1x2 --count 3", "goal");
    assert_eq!((done.code, done.rows().len()), (1, 2));
    let done = find("cycle-on-block --size 4x4 --max-steps 5 --maximize steps --tries 3000", "true");
    assert!(done.column("steps") == ["5"] && done.stderr.contains("passed over for a limit"), "{done:?}");
}

#[test]
fn options_that_do_not_fit_name_the_cause() {
    for (arguments, cause) in [
        ("four-way --from rooms.csv --xy --start 0,1", "cannot be given with --xy"),
        ("four-way --size 1x1", "no place for 2 marks"),
        ("four-way --size 5..2x3", "backwards"),
        ("four-way --size 2000x2000", "2^20"),
        ("four-way --paint .?", "`?`"),
        ("four-way --vary goal_heading", "no heading"),
        ("turn-and-advance --vary longest", "LOW..HIGH"),
        ("turn-and-advance --vary longest=1..2 --set longest=2", "another option"),
        ("four-way --maximize stepz", "`steps`"),
        ("four-way --same-on steps", "several rules"),
    ] {
        let done = find(arguments, "true");
        assert!(done.code == 2 && done.stderr.contains(cause), "{arguments}: {done:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_search_writes_what_it_has() {
    let scratch = Scratch::new();
    let mut child = scratch
        .command(&["find", "four-way", "--maximize", "steps", "--tries", "1e12", "-o", "best.csv"])
        .spawn()
        .unwrap();
    // Its threads start once it is listening, and their work shows as time on the processor.
    let stat = format!("/proc/{}/stat", child.id());
    let ticks = || std::fs::read_to_string(&stat).unwrap().split(' ').nth(13).unwrap().parse::<u64>().unwrap();
    while ticks() < 20 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it was told to");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()).is_some());
    assert_eq!(crate::support::rows(&scratch.read("best.csv"))[0]["outcome"], "goal");
}

#[test]
fn rules_can_be_the_same_on_other_columns() {
    let compare = |options: &[&str]| {
        let rules = ["compare", "cycle-on-block:order=EW", "cycle-on-block:order=WE", "--on", "-"];
        Scratch::new().pipe(&[&rules[..], options].concat(), "grid\n.S.\nS..\nS?\n")
    };
    let usual = compare(&["--with", "error"]);
    assert_eq!(usual.column("same"), ["false", "true", ""]);
    assert_eq!(compare(&["--same-on", "steps"]).column("same"), ["true", "true", ""]);
    assert!(usual.column("b_error")[2].contains("`?`"));
    for same_on in ["answer", "end_row,end_col"] {
        assert_eq!(compare(&["--same-on", same_on]).column("same"), ["false", "true", ""]);
    }
    let found = find("cycle-on-block cycle-on-block:order=SNWE --same-on answer --shrink", "not same");
    assert_eq!(found.column("grid"), ["./S/."]);
}

#[test]
fn generate_varies_sizes_and_fields_and_leaves_the_other_draws_alone() {
    let generate = |options: &str| {
        Scratch::new().run(&format!("generate scatter --count 200 {options}").split(' ').collect::<Vec<_>>())
    };
    let varied = generate("--size 4x4 --vary goal_heading,order --rule cycle-on-block --marks SG");
    assert_eq!(varied.code, 2, "that rule has no heading");
    let varied = generate("--size 4x4 --vary goal_heading,longest=2..4");
    assert_eq!(varied.column("grid"), generate("--size 4x4").column("grid"));
    assert_eq!(BTreeSet::from_iter(varied.column("longest")), ["2", "3", "4"].map(String::from).into());
    assert_eq!(BTreeSet::from_iter(generate("--vary order --rule cycle-on-block").column("order")).len(), 24);
    let grids = generate("--size 1..2x1..3").column("grid");
    let sizes: BTreeSet<_> = grids.iter().map(|grid| (grid.split('/').count(), grid.replace('/', "").len())).collect();
    assert_eq!(sizes, [(1, 2), (1, 3), (2, 2), (2, 4), (2, 6)].into());
    let has_one_each = |grid: &String| ['.', '@'].iter().all(|&symbol| grid.matches(symbol).count() == 1);
    assert!(generate("--rule sokoban --marks $.").column("grid").iter().all(has_one_each));
}
