//! The spellings of a room's fields, and the options that change how they are read.

use super::{answers, assert_fails, run, run_rule};

#[test]
fn every_spelling_of_a_grid_is_the_same_grid() {
    for grid in [
        ".#./...",
        ".#.|...",
        ".#.;...",
        ".#.:...",
        r".#.\n...",
        "\n.#.\n...\n\n",
        "010/000",
        "0 1 0\n0 0 0",
        "0,1,0;0,0,0",
        "['.#.', '...']",
        "[[0, 1, 0], [0, 0, 0]]",
        "[[0 1 0]\n [0 0 0]]",
    ] {
        assert_eq!(answers(&run("r.csv", format!("grid,start,goal\n\"{grid}\",0 0,0 2\n"), &[])), "1=4", "{grid}");
    }
}

#[test]
fn every_spelling_of_a_start_is_the_same_cell() {
    for (fields, values) in [
        ("start", "1 0"),
        ("start", "\"(1, 0)\""),
        ("start", "bottom-left"),
        ("Start Row,start-col", "1,0"),
        ("start_x,start_y", "0,1"),
    ] {
        assert_eq!(answers(&run("r.csv", format!("grid,{fields}\n.#G/...,{values}\n"), &[])), "1=3", "{fields}");
    }
    assert_eq!(answers(&run("r.csv", "rows,cols,obstacles,start,goal\n3,3,0 1; 1 1,0 0,0 2\n", &[])), "1=6");
}

#[test]
fn an_option_wins_over_the_room_and_the_room_over_the_rule() {
    let rooms = "grid,heading,longest\nS...G,east,1\nS...G,>,\nS...G,2,4\n";
    let steps = |options| answers(&run_rule("turn-and-advance", "r.csv", rooms, options));
    assert_eq!(steps(&[]), "1=4 2=2 3=3");
    assert_eq!(steps(&["--set", "longest=2"]), "1=2 2=2 3=4");
    assert_eq!(steps(&["--heading", "U"]), "1=5 2=3 3=2");
    assert_eq!(steps(&["--start", "0 3"]), "1=1 2=1 3=3");
    assert_eq!(steps(&["--goal", "1 3", "--origin", "1"]), "1=2 2=1 3=3");
}

#[test]
fn a_refusal_names_the_option_that_then_helps() {
    for (content, code, options, expected) in [
        (&b"maze\nS.G\n"[..], 2, ["--column", "grid=maze"], "1=2"),
        (b"grid\nS?G\n", 1, ["--tile", "floor=?"], "1=2"),
        (b"grid\nS#G/.\n", 1, ["--pad", "."], "1=4"),
        (b"id,grid\ncaf\xe9,SG\n", 1, ["--encoding", "windows-1252"], "café=1"),
        (b"id,grid\n\xb9\xe6,SG\n", 1, ["--encoding", "cp949"], "방=1"),
    ] {
        assert_fails(&run("r.csv", content, &[]), code, options[0]);
        assert_eq!(answers(&run("r.csv", content, &options)), expected);
    }
}

#[test]
fn cells_settles_whether_a_space_is_floor_or_a_gap() {
    let rooms = "grid\nS . G/. . .\n";
    assert_eq!(answers(&run("r.csv", rooms, &["--cells", "words"])), "1=2");
    assert_eq!(answers(&run("r.csv", rooms, &["--cells", "chars"])), "1=4");
}

#[test]
fn what_is_doubtful_is_an_error() {
    for (content, message) in [
        ("grid\nS.. ..G\n", "--size"),
        ("grid,rows\nS./.G,3\n", "`rows` says 3"),
        ("grid,start\nS.G,1,2\n", "put quotes around"),
        ("grid,start_row\nS.G,0\n", "go together"),
        ("grid,obstacles\nS.G,0 1\n", "but the grid does not"),
    ] {
        assert_fails(&run("r.csv", content, &[]), 1, message);
    }
    assert_fails(&run("r.csv", "grid,start\nS.G,0 1\n", &["--origin", "1"]), 1, "--origin 1");
    assert_fails(&run("r.csv", "grid,strat\nS.G,0 1\n", &[]), 0, "--column start=strat");
}
