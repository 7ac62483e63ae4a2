//! `states`, and the columns that follow from a path.

use crate::support::{Done, Scratch, repository};

fn on(grid: &str, arguments: &[&str]) -> Done {
    let scratch = Scratch::new();
    let own = "mode: search\nvars: {cost: 0..0}\nactions: {go: [move east, set cost = 0]}\nreport: {trail: 7}\n";
    scratch.write("own.yaml", own).pipe(&[arguments, &["-"]].concat(), format!("id,grid\nr,{grid}\n"))
}

#[test]
fn a_state_has_its_pose_vars_and_pieces() {
    let table = "id,row,col,box,cost,to_goal,best,error\nr,1,1,1 2,0,1,step(east),\nr,1,2,1 3,1,0,,\n";
    assert_eq!(on("@$.", &["states", "sokoban", "--origin", "1"]).stdout, table);
    let done = on(">G", &["states", "turn-and-advance", "--where", "heading == west and col == 0"]);
    assert_eq!(done.stdout, "id,row,col,heading,cost,to_goal,best,error\nr,0,0,west,2,3,left right,\n");
    assert!(done.stderr.contains("5 states") && done.stderr.contains("1 row met --where"), "{done:?}");
    let header = "id,row,col,heading,held,blue,green,grey,open,purple,red,unlocked,yellow,cost,to_goal,best,error\n";
    assert!(on(">aAG", &["states", "minigrid"]).stdout.starts_with(header));
}

#[test]
fn reach_has_no_way_back_and_the_others_are_refused() {
    assert_eq!(on("S.", &["states", "flood"]).stdout, "id,row,col,cost,error\nr,0,0,0,\nr,0,1,1,\n");
    for (rule, cause) in [("cycle-on-block", "a walk"), ("escape-fire", "`deadline`")] {
        let done = on("S.", &["states", rule]);
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn a_bad_room_or_a_limit_is_one_row_whatever_is_asked() {
    let open = format!("S{}G", ".".repeat(5000));
    for (grid, cause) in [("S?G", "`?`"), (&open, "--max-memory")] {
        let done = on(grid, &["states", "four-way", "--max-memory", "100K", "--where", "cost > 0"]);
        assert!(done.code == 1 && done.rows().len() == 1 && done.column("error")[0].contains(cause), "{done:?}");
    }
}

#[test]
fn the_rows_are_the_same_for_any_kernel_and_number_of_threads() {
    let rooms = repository("datasets/rooms.csv");
    let run = |options: &[&str]| {
        Scratch::new().run(&[&["states", "costly-turns", &rooms, "--shard", "0/100"], options].concat()).stdout
    };
    let expected = run(&["--kernel", "reference", "-j", "1"]);
    assert!(expected.lines().count() > 3000 && run(&["-j", "3"]) == expected);
}

#[test]
fn a_rules_own_names_come_first() {
    assert!(on("SG", &["states", "own.yaml"]).stdout.starts_with("id,row,col,own_cost,cost,"));
    assert_eq!(
        on("SG", &["run", "own.yaml", "--with", "trail"]).stdout,
        "id,outcome,steps,cost,trail,error\nr,goal,1,1,7,\n"
    );
}

#[test]
fn a_trail_is_the_cell_after_each_action() {
    let done = on(">../..G", &["run", "turn-and-advance", "--with", "trail,best_first"]);
    assert_eq!([done.column("trail"), done.column("best_first")], [["0 0; 0 2; 0 2; 1 2"], ["go(2)"]]);
    assert_eq!(
        on("S./.G", &["run", "four-way", "--with", "best_first"]).column("best_first"),
        ["step(east) step(south)"]
    );
    assert_eq!(on("S./#.", &["run", "cycle-on-block", "--with", "trail"]).column("trail"), ["0 0; 0 1; 1 1"]);
    assert_eq!(on("S#G", &["run", "four-way", "--with", "trail"]).column("trail"), [""]);
}
