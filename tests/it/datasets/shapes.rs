//! Other files of the shapes that `tests/inputs` has one of each.

use std::io::Cursor;

use super::{answers, assert_fails, run, run_rule};
use crate::support::Scratch;

#[test]
fn rooms_are_found_under_any_key_or_name_in_json_and_yaml() {
    for (content, expected) in [
        (r#"{"about": {"by": "x"}, "data": {"n": 2, "levels": [{"grid": "SG"}, null, {"grid": "S.G"}]}}"#, "1=1 2=2"),
        (r#"{"mazes": [["S.", ".G"], ["S.G", "..."]], "tags": ["easy", "small"]}"#, "1=2 2=2"),
        (r#"{"a": ["S.", ".G"], "b": "S#G/..."}"#, "a=2 b=4"),
        (r#"{"rooms": {"a": "S.\n#G"}}"#, "a=2"),
        (r#"{"version": 3, "a": {"grid": "SG"}, "b": {"id": "own", "grid": "S.G"}}"#, "a=1 own=2"),
        (r#"{"history": [{"grid": "SG"}], "grid": "S..G"}"#, "1=3"),
    ] {
        for name in ["r.json", "r.yaml"] {
            assert_eq!(answers(&run(name, content, &[])), expected, "{name} {content}");
        }
    }
    assert_eq!(answers(&run("r.yaml", "version: 2\nlevels:\n- grid: SG\n- grid: S.G\n", &[])), "1=1 2=2");
    assert_eq!(
        answers(&run("r.json", r#"{"levels": [{"grid": "SG", "best": -Infinity, "x": Infinity}]}"#, &[])),
        "1=1"
    );
}

#[test]
fn nothing_beside_named_rooms_goes_missing() {
    for (content, message) in [
        (r#"{"train": [{"grid": "SG"}], "test": [{"grid": "S.G"}]}"#, "--ignore test"),
        (r#"{"levels": [{"grid": "SG"}], "goal": [0, 0]}"#, "beside the rooms"),
        (r#"{"a": {"grid": "SG"}, "b": {"gird": "S.G"}}"#, "--ignore b"),
        (r#"{"maze": ["S.", ".G"], "longets": 2}"#, "--column grid=NAME"),
    ] {
        for name in ["r.json", "r.yaml"] {
            assert_fails(&run(name, content, &[]), 2, message);
        }
    }
    assert_fails(
        &run("r.yaml", "a: |\n  S.G\n  ...\nb:\n  - S.G\n  #..\n  - ...\nc: |\n    S.G\n    ...\n  ###\n", &[]),
        1,
        "as a comment",
    );
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn flow_style_is_cut_where_the_parser_says() {
    let rooms = [
        r#"{id: 1, grid: SG, note: it's}"#,
        r#"&two {id: 2, grid: "S.G", note: "a \" ] }"}"#,
        "{id: 3, # ] é\n grid: S..G, note: a#b}",
        r#"!!map {<<: *two, id: 4, note: a"b}"#,
        r#"{id: 5, grid: 'S...G', note: 'é '' ]'}"#,
    ];
    // So many that blocks of the file end at every kind of place.
    let (list, expected) = (rooms.repeat(9000).join(",\n"), ["1=1 2=2 3=3 4=2 5=4"; 9000].join(" "));
    for content in [
        format!("[{list},]"),
        format!("{{n: [1], rooms: [{list}], m: {{}}}}\n"),
        format!("rooms: !!seq [{list}]\nm: 1\n"),
    ] {
        assert!(answers(&run("r.yaml", &content, &[])) == expected, "{}", &content[..20]);
    }
    assert_fails(&run("r.yaml", "{rooms: [{grid: SG}], goal: 0 0}", &[]), 2, "beside the rooms");
    assert_fails(&run("r.yaml", "[{grid: SG}, {grid: SG}", &[]), 2, "r.yaml:");
}

#[test]
fn a_tag_is_refused_in_a_field_that_counts() {
    assert_fails(&run_rule("turn-and-advance", "r.yaml", "grid: '>G'\nlongest: !int 5\n", &[]), 1, "as a tag");
    assert_eq!(answers(&run("r.yaml", "grid: SG\nnote: !mine 5\n", &[])), "1=1");
}

#[test]
fn tables_and_notes_are_not_cells() {
    for content in [
        "| S | # | G |\n| . | . | . |\n",
        "| S | # | G |\n|:-:|:-:|:-:|\n|   |   |   |\n",
        "+---+---+---+\n| S | # | G |\n+---+---+---+\n| . | . | . |\n+---+---+---+\n",
        "|   | 0 | 1 | 2 |\n|---|---|---|---|\n| 0 | S | # | G |\n| 1 | . | . | . |\n",
        "x | A | B | C\n2 | S | # | G\n1 | . | . | .\n",
        "| c0 | c1 | c2 |\n| S | # | G |\n| . | . | . |\n",
        "  0 1 2\n0 S # G\n1 . . .\n",
        "Level 1\nS#G\n...\nAuthor: me\n",
        "Maze:\nS#G\n...\n\nRows: 2\n",
    ] {
        assert_eq!(answers(&run("r.txt", content, &[])), "1=4", "{content}");
    }
    assert_fails(&run("r.txt", "S#G\n...\nStart: 1 1\n", &[]), 1, "`judge` key");
    assert_fails(&run_rule("terrain", "r.txt", "| 1 | 2 | 3 |\n| 5 | 5 | 5 |\n", &[]), 1, "labels or cells");
}

#[test]
fn a_maze_may_have_any_cell_width() {
    for wide in 1..=6 {
        let [wall, gap] = ["-", " "].map(|mark| mark.repeat(wide));
        let [start, goal] = ["S", "G"].map(|mark| format!("{mark:^wide$}"));
        let maze = format!("+{wall}+{wall}+\n|{start}|{goal}|\n+{gap}+{gap}+\n|{gap} {gap}|\n+{wall}+{wall}+\n");
        assert_eq!(answers(&run("r.maze", &maze, &[])), "1=6", "{maze}");
        assert_fails(&run("r.txt", &maze, &[]), 1, "--format micromouse");
    }
}

#[test]
fn sokoban_has_odd_titles_and_one_pusher() {
    let level = "#####\n#@$.#\n#####\n";
    run_rule("sokoban", "r.sok", format!("?!\n{level}\n#2b\n{level}"), &["--keep", "title"])
        .assert_column("title", &["?!", "#2b"]);
    run_rule("sokoban", "r.sok", format!("; first\n{level}"), &["--keep", "all"]).assert_column("title", &["first"]);
    for name in ["r.sok", "r.txt"] {
        assert_fails(&run_rule("sokoban", name, "######\n#@$.@#\n######\n", &[]), 1, "2 pushers");
    }
}

#[test]
fn a_plan_may_have_verbs() {
    let replay =
        |rule, grid, plan| run_rule(rule, "r.csv", format!("grid,plan\n{grid},\"{plan}\"\n"), &["--replay", "plan"]);
    for plan in ["go right 2 steps, go down", "Move 2 cells right; step south", "move_right move-right MoveDown"] {
        replay("four-way", "S../..G", plan).assert_column("outcome", &["goal"]);
    }
    replay("turn-and-advance", "^G", "turn right, go 1").assert_column("outcome", &["goal"]);
    replay("turn-and-advance", "^G", "move right, go 1").assert_column("outcome", &["unreadable"]);
}

#[test]
fn pixels_are_read_as_nav2_reads_them() {
    let is_free = |pixel: [u8; 4], settings: &str| {
        let mut bmp = Cursor::new(Vec::new());
        image::RgbaImage::from_pixel(1, 1, pixel.into()).write_to(&mut bmp, image::ImageFormat::Bmp).unwrap();
        let scratch = Scratch::new();
        scratch.write("m.bmp", bmp.into_inner()).write("m.yaml", format!("image: m.bmp\n{settings}"));
        let done = scratch.run(&["run", "flood", "m.yaml", "--start", "0 0"]);
        assert!(done.code == 0 || done.stdout.contains("wall"), "{done:?}");
        done.code == 0
    };
    let grey = |shade| [shade, shade, shade, 255];
    for (pixel, settings, expected) in [
        // Yellow has a luma of 226, although the mean of its channels is 170.
        ([255, 255, 0, 255], "", true),
        ([255, 160, 255, 255], "", false),
        (grey(51), "negate: on\nfree_thresh: 0.2", true),
        (grey(52), "negate: on\nfree_thresh: 0.2", false),
        (grey(254), "mode: scale\nfree_thresh: 0\noccupied_thresh: 1", true),
        (grey(253), "mode: scale\nfree_thresh: 0\noccupied_thresh: 1", false),
        (grey(254), "free_thresh: 0", false),
        ([255, 255, 255, 254], "", false),
        ([0, 0, 0, 0], "mode: raw\nnegate: 1", true),
        (grey(1), "mode: raw", false),
    ] {
        assert_eq!(is_free(pixel, settings), expected, "{pixel:?} {settings}");
    }
}

#[test]
fn a_long_float_is_rounded() {
    let scratch = Scratch::new();
    scratch.write("r.yaml", "mode: search\nparams: {toll: 1.0}\nactions: {go: {cost: toll, do: move east}}\n");
    scratch
        .write("r.csv", "grid,toll\nSG,0.30000000000000004\n")
        .run(&["run", "r.yaml", "r.csv"])
        .assert_column("cost", &["0.3"]);
}
