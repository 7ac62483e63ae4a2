//! Input with two readings is refused, with the option that settles it, and each such option does settle it.

use roomwalk::{Evaluator, Options, Room, Rule, Source};

use crate::support::{Done, Scratch};

/// Runs a command line on a file `rooms.csv` with this text.
fn on(text: &str, rule: &str, options: &str) -> Done {
    Scratch::new().write("rooms.csv", text).sh(&format!("roomwalk run {rule} rooms.csv -q {options}"))
}

fn grid(grid: &str, options: &str) -> Done {
    on(&format!("grid\n{grid}\n"), "four-way", options)
}

#[test]
fn two_default_symbols_of_one_class_are_refused() {
    for (room, symbol) in
        [("S#G/.X./...", "X"), ("S1G/.#./...", "1"), ("S█G/.#./...", "█"), ("S.E.G", "E"), ("S....^G", "^")]
    {
        grid(room, "").assert_refused(&[&format!("--tile floor={symbol}")]);
        assert_eq!(grid(room, &format!("--tile 'floor={symbol}'")).column("outcome"), ["goal"]);
    }
    grid("S....^G", "--tile 'floor=^'").assert_column("steps", &["6"]);
    grid("S....^G", "--tile 'start=S^'").assert_column("steps", &["1"]);
    grid("S#G/.X./...", "--tile wall=X").assert_column("steps", &["6"]);
    grid("SG..B", "--tile goal=B").assert_refused(&["--tile goal=BG", "--tile floor=G"]);
    grid("A.SG", "--tile start=A").assert_refused(&["--tile start=AS"]);
}

#[test]
fn symbols_that_cannot_be_meant_otherwise_may_mix() {
    grid("S.0_G", "").assert_column("steps", &["4"]);
    grid(">.v.G", "").assert_column("steps", &["2"]);
    grid("S.E.G", "--goal '0 1'").assert_column("steps", &["1"]);
    // What one room shows does not count against the next, in either order.
    let done = grid("S#G/...\nSXG/...\nS#G/.X.\nS#G/...\nSXG/.#.", "-j 1");
    assert_eq!(done.column("outcome"), ["goal", "goal", "error", "goal", "error"]);
}

#[test]
fn nested_data_that_is_no_grid_is_not_read_as_text() {
    for nested in [r#"[[["S"]]]"#, r#"[["S", ["G"]]]"#, r#"{"S": "G"}"#, "[[[0 1]\n  [1 0]]]"] {
        let done = grid(&format!("\"{}\"", nested.replace('"', "\"\"")), "--unknown floor");
        assert!(done.column("error")[0].contains("more than two deep"), "{nested}: {:?}", done.column("error"));
    }
    grid("[[[SG", "--tile 'floor=['").assert_column("steps", &["1"]);
}

#[test]
fn every_command_refuses_what_run_refuses() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid,goal_heading,longets\n>...G,east,1\n");
    for command in [
        "run turn-and-advance rooms.csv --to judge -o tests",
        "find turn-and-advance --from rooms.csv --tries 10",
        "states turn-and-advance rooms.csv",
        "show turn-and-advance rooms.csv",
        "compare turn-and-advance four-way --on rooms.csv",
    ] {
        scratch.sh(&format!("roomwalk {command}")).assert_refused(&["--column longest=longets"]);
        assert_eq!(scratch.sh(&format!("roomwalk {command} --ignore longets")).code, 0, "{command}");
    }
}

#[test]
fn an_empty_board_is_refused_while_another_field_holds_its_walls() {
    let room = |name: &str, value: &str| format!("rows,cols,start,goal,{name}\n2,3,0 0,0 2,\"{value}\"\n");
    for (name, value, field) in
        [("walls", "0 1", "obstacles"), ("blocked", "[(0, 1)]", "obstacles"), ("maze", ".#./...", "grid")]
    {
        let option = format!("--column {field}={name}");
        on(&room(name, value), "four-way", "").assert_refused(&[&option]);
        on(&room(name, value), "four-way", &option).assert_column("steps", &["4"]);
        on(&room(name, value), "four-way", &format!("--ignore {name}")).assert_column("steps", &["2"]);
    }
    for (name, value) in [("author", "nobody"), ("walls", "0"), ("made", "2024-01-02"), ("level", "3")] {
        on(&room(name, value), "four-way", "").assert_column("steps", &["2"]);
    }
}

#[test]
fn a_misspelt_field_is_refused_where_a_default_would_stand_in() {
    let rooms = "grid,longets\n>...G,1\n";
    on(rooms, "turn-and-advance", "").assert_refused(&["`longets`", "--column longest=longets", "--ignore longets"]);
    on(rooms, "turn-and-advance", "--column longest=longets").assert_column("steps", &["4"]);
    for option in ["--ignore longets", "--keep longets", "--set longest=3", "--expect steps=longets --tolerance 1"] {
        on(rooms, "turn-and-advance", option).assert_column("steps", &["2"]);
    }
    on(rooms, "turn-and-advance", "--keep all").assert_refused(&["`longets`"]);
    on("grid,goal_haeding\n>...G,west\n", "turn-and-advance", "").assert_refused(&["goal_heading"]);
    on("grid,target\n.S.,0 0\n", "flood", "").assert_refused(&["--column goal=target"]);
    on("grid,params\n>...G,{longest: 1}\n", "turn-and-advance", "").assert_refused(&["a field of its own"]);
    // The grid gives the value, so a warning is enough.
    let marked = on("grid,dir,target\n>...G,W,0 1\n", "turn-and-advance", "");
    marked.assert_column("steps", &["2"]);
    assert!(marked.stderr.contains("`dir` is ignored") && marked.stderr.contains("`target` is ignored"), "{marked:?}");
}

#[test]
fn the_library_refuses_and_ignores_as_the_program_does() {
    let (rule, mut options) = (Rule::load("turn-and-advance").unwrap(), Options::default());
    let room = Room::new().with("grid", ">...G").with("longets", "1");
    assert_eq!(Evaluator::new(&rule, &options).unwrap().evaluate(&room).outcome(), "error");
    options.ignore.push("longets".into());
    let evaluator = Evaluator::new(&rule, &options).unwrap();
    assert_eq!(evaluator.evaluate(&room).outcome(), "goal");
    assert_eq!(evaluator.evaluate(&room.clone().with("grid", ">.X#G")).outcome(), "error");
    let table = evaluator.results(Source::Rooms(&[room.with("start", "0 1").with("heading", "E")])).unwrap();
    assert!(table.warnings()[0].contains("differs from the start"), "{table:?}");
}

#[test]
fn bare_pairs_beside_x_and_y_need_their_order_said() {
    let rooms = "rows,cols,start_x,start_y,goal_x,goal_y,obstacles\n3,3,0,0,2,0,1 0\n";
    on(rooms, "four-way", "").assert_refused(&["--xy", "--yx"]);
    on(rooms, "four-way", "--xy").assert_column("steps", &["4"]);
    on(rooms, "four-way", "--yx").assert_column("steps", &["2"]);
    on(&rooms.replace("1 0\n", "1 1\n"), "four-way", "").assert_column("steps", &["2"]);
    on("grid,start_x,start_y,goal\n.../...,0,0,1 0\n", "four-way", "").assert_refused(&["`goal`", "--yx"]);
}

#[test]
fn a_first_row_that_may_be_labels_or_a_size_is_refused() {
    let sheet = |options: &str| {
        on(
            "0,1,2\n1,1,1\n1,1,1\n",
            "terrain",
            &format!("--format sheet --start top-left --goal bottom-right {options}"),
        )
    };
    sheet("").assert_refused(&["--labels row", "--labels none"]);
    sheet("--labels row").assert_column("steps", &["3"]);
    sheet("--labels none").assert_column("steps", &["4"]);
    let sized = |options: &str| {
        on("grid\n\"2 2\n1 1\n1 1\"\n", "terrain", &format!("--start top-left --goal bottom-right {options}"))
    };
    sized("").assert_refused(&["--size 2x2", "--size 3x2"]);
    sized("--size 2x2").assert_column("steps", &["2"]);
    sized("--size 3x2").assert_column("steps", &["3"]);
}

#[test]
fn rooms_outside_the_table_or_the_list_are_not_dropped() {
    on("1,S.G\nid,grid\nx,SG\n", "four-way", "").assert_refused(&["rooms.csv:1", "above the header"]);
    on("S.G\ngrid\n", "four-way", "").assert_refused(&["above the header"]);
    on("2,2,0 0,1 1\nrows,cols,start,goal\n", "four-way", "").assert_refused(&["above the header"]);
    on("My rooms,2024\nid,grid\nx,SG\n", "four-way", "").assert_column("steps", &["1"]);
    let scratch = Scratch::new();
    for (name, text) in [
        ("after.yaml", "rooms:\n- grid: SG\nmore:\n- grid: S.G\n"),
        ("before.yaml", "more:\n- {id: 1, grid: S.G}\nrooms:\n- grid: SG\n"),
        ("after.json", r#"{"rooms": [{"grid": "SG"}], "more": [{"id": 1, "grid": "S.G"}]}"#),
        ("before.json", r#"{"more": [{"grid": "S.G"}], "tags": [{"a": 1}], "rooms": [{"grid": "SG"}]}"#),
    ] {
        scratch.write(name, text).run(&["run", "four-way", name]).assert_refused(&["`more`", "--ignore more"]);
        scratch.run(&["run", "four-way", name, "--ignore", "more"]).assert_column("steps", &["1"]);
    }
}

#[test]
fn a_division_that_loses_a_fraction_is_refused_where_a_decimal_is_allowed() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nS.G\n");
    let run = |action: &str| {
        let rule = format!("mode: search\ndefine: {{half: 1/2}}\nactions:\n  go: {{{action}}}");
        scratch.write("rule.yaml", rule).run(&["run", "rule.yaml", "rooms.csv"])
    };
    for cost in ["cost: 1/2", "cost: 1 + 1/2", "cost: half", "cost: 0.5 + 1/2", "cost: 'if(row == 0, 3/2, 1)'"] {
        run(&format!("{cost}, do: move east")).assert_refused(&["loses its fraction"]);
    }
    run("do: [move east, pay 3/2]").assert_refused(&["loses its fraction"]);
    run("cost: 4/2, do: move east").assert_column("cost", &["4"]);
    run("do: move east * (3/2)").assert_column("cost", &["2"]);
}

#[test]
fn a_room_without_the_plans_field_and_a_tile_that_one_rule_would_lose_are_refused() {
    let scratch = Scratch::new();
    scratch
        .write("rooms.jsonl", "{\"grid\": \"SG\", \"plan\": \"E\"}\n{\"grid\": \"SG\"}\n")
        .write("keys.csv", "grid\nSaG\n");
    assert_eq!(scratch.sh("roomwalk run four-way rooms.jsonl --replay plan").column("outcome"), ["goal", "error"]);
    let compare = |more: &str| {
        scratch.sh(&format!("roomwalk compare four-way keys-and-doors --on keys.csv --tile floor=a {more}"))
    };
    compare("").assert_refused(&["--tile key=a", "--tile key=`"]);
    assert_eq!((compare("--tile key=a").code, compare("--tile key=").code), (0, 0));
}

#[test]
fn documented_readings_that_may_not_be_meant_draw_a_warning() {
    let scratch = Scratch::new();
    scratch.write("spaces.txt", "S..\n   \n..G\n").write("start.csv", "grid,start\nS..G,0 1\n");
    scratch.write("wall.csv", "grid,goal\nS.#,0 2\n").write("solved.xsb", "####\n#@*#\n####\n");
    scratch.write("grey.pgm", "P2 2 1 255 254 205\n").write("grey.yaml", "image: grey.pgm\nfree_thresh: 0.25\n");
    for (command, words) in [
        ("four-way spaces.txt", "a line of spaces"),
        ("four-way start.csv", "differs from the start"),
        ("four-way wall.csv", "goal is on a wall"),
        ("sokoban solved.xsb", "solved before any step"),
        ("four-way grey.yaml --start '0 0' --goal '0 1'", "free_thresh"),
    ] {
        let done = scratch.sh(&format!("roomwalk run {command} -q"));
        assert!(done.code == 0 && done.stderr.starts_with("warning: ") && done.stderr.contains(words), "{done:?}");
    }
}

#[test]
fn an_option_that_a_command_would_not_use_is_refused() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\n>.G\n");
    for (line, said) in [
        ("show four-way rooms.csv --threads 1", "unexpected argument '--threads'"),
        ("show four-way rooms.csv --quiet", "unexpected argument '--quiet'"),
        ("generate maze --max-steps 5", "unexpected argument '--max-steps'"),
        ("stress turn-and-advance --encoding cp949 -- true", "unexpected argument '--encoding'"),
        ("run turn-and-advance rooms.csv --to judge -o tests --tolerance 0", "--tolerance does not go with"),
        ("find four-way --format csv", "--format is for the rooms of --from"),
        ("find four-way --column grid=level", "--column is for the rooms of --from"),
        ("find four-way --xy", "--xy is for the rooms of --from"),
    ] {
        scratch.sh(&format!("roomwalk {line}")).assert_refused(&[said]);
    }
}

#[test]
fn a_wall_for_one_rule_does_not_become_a_wall_in_the_rule_that_owns_the_symbol() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nSaAG\n");
    let compare =
        |options: &str| scratch.sh(&format!("roomwalk compare keys-and-doors four-way --on rooms.csv {options}"));
    compare("--tile wall=A --tile door=A").assert_refused(&["would make `A` `wall`", "`--unknown wall`"]);
    let done = compare("--tile floor=a --tile key=a --unknown wall");
    assert_eq!([done.column("a_outcome"), done.column("b_outcome")], [["goal"], ["unreachable"]]);
}
