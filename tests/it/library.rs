//! The library as a program uses it.

use std::panic::{RefUnwindSafe, UnwindSafe};

use roomwalk::{Evaluator, Options, Room, Row, Rule, Value};

use crate::support::Scratch;

fn evaluator(rule: &str, change: impl FnOnce(&mut Options)) -> Result<Evaluator, roomwalk::Error> {
    let mut options = Options::default();
    change(&mut options);
    Evaluator::new(&Rule::load(rule)?, &options)
}

#[test]
fn messages_name_arguments_and_no_flag() {
    let error_of = |rule, fields: &[(&str, &str)], change: fn(&mut Options)| {
        let room = fields.iter().fold(Room::new(), |room, (name, text)| room.with(name, *text));
        match evaluator(rule, change) {
            Ok(evaluator) => evaluator.evaluate(&room).get("error").unwrap().to_string(),
            Err(error) => error.to_string(),
        }
    };
    let plain = |_: &mut Options| ();
    for (message, word) in [
        (error_of("four-way", &[], |options| options.params.push(("x".into(), "1".into()))), "params: "),
        (error_of("four-way", &[], |options| options.columns.push("x".into())), "columns: "),
        (error_of("four-way", &[("grid", "S..G")], |options| options.max_memory = Some(1)), "(max_memory)"),
        (error_of("wall-follower", &[("grid", ">..G")], |options| options.max_steps = Some(1)), "(max_steps)"),
        (error_of("four-way", &[("grid", "S?G")], plain), "`tiles`"),
        (error_of("four-way", &[("grid", "S./G")], plain), "its first has 2"),
        (error_of("four-way", &[("grid", "..G")], plain), "a `start` field"),
        (error_of("four-way", &[("grid", "S..")], plain), "a `goal` field"),
        (error_of("four-way", &[("grid", "S.G"), ("goal", "1 3")], plain), "count from 0"),
        (error_of("four-way", &[("map", "none.txt")], plain), "cannot read it"),
        (error_of("turn-and-advance", &[("grid", "S.G")], plain), "a `heading` field"),
        (error_of("wall-follower", &[("grid", "S.G"), ("heading", "any")], plain), "a `heading` field"),
    ] {
        assert!(message.contains(word) && !message.contains("--"), "{message}");
    }
}

#[test]
fn messages_about_files_name_no_flag() {
    let (scratch, evaluator) = (Scratch::new(), evaluator("four-way", |_| ()).unwrap());
    for (name, content) in
        [("a.csv", &b"maze\nSG\n"[..]), ("b.csv", b"gr\xffid\n"), ("c.json", b"{\"maze\": 1}"), ("d.xyz", b"SG")]
    {
        let message = evaluator.read(scratch.write(name, content).path(name)).err().unwrap().to_string();
        assert!(!message.contains("--"), "{message}");
    }
}

#[test]
fn one_evaluator_serves_many_threads_one_room_at_a_time() {
    let evaluator = evaluator("keys-and-doors", |options| options.columns.push("path".into())).unwrap();
    let rooms: Vec<_> =
        (0..40).map(|gap| Room::new().with("id", "x").with("grid", format!("a{}SAG", ".".repeat(gap)))).collect();
    let together = evaluator.evaluate_all(&rooms).unwrap();
    assert_eq!(together[3].get("steps"), Some(&Value::Whole(10)));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(rooms.iter().map(|room| evaluator.evaluate(room)).collect::<Vec<_>>(), together));
        }
    });
}

/// A released program may rely on these, and a new field could take them away unseen.
const _: fn() = || {
    fn can_be_shared<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    can_be_shared::<Evaluator>();
    can_be_shared::<Rule>();
    can_be_shared::<Room>();
    can_be_shared::<Row>();
    can_be_shared::<Options>();
};

#[test]
fn a_file_in_memory_gives_the_bytes_of_the_command_line() {
    let rooms = "id,grid\n=fine,S.G\ntypo,S?G\n";
    let mut options = Options::default();
    options.files.push(("rooms.csv".into(), rooms.as_bytes().into()));
    options.command_line_wording = true;
    let evaluator = Evaluator::new(&Rule::load("four-way").unwrap(), &options).unwrap();
    let table = evaluator.results(roomwalk::Source::Path("rooms.csv".as_ref())).unwrap();
    let expected = Scratch::new().write("rooms.csv", rooms).run(&["run", "four-way", "rooms.csv"]).stdout;
    assert_eq!(String::from_utf8(table.to_csv()).unwrap(), expected);
}

#[test]
fn every_built_in_rule_draws_each_of_its_tiles_in_an_unfinished_room() {
    for name in Rule::built_in_names() {
        let editor = roomwalk::Editor::new(&Rule::load(name).unwrap(), &Options::default()).unwrap();
        let tiles = editor.outline().tiles;
        assert!(!tiles.is_empty(), "{name}");
        for (_, symbols) in tiles {
            let room = Room::new().with("grid", serde_json::json!([[symbols[0], "unheard-of"]]).to_string());
            assert_eq!(editor.take_apart(&room).unwrap().cells, [[&symbols[0], "unheard-of"]], "{name}");
            assert!(editor.draw(&room).unwrap().parts().key.contains("unknown"), "{name}");
        }
    }
}

#[test]
fn hints_lead_to_the_goal_until_it_is_out_of_reach() {
    let evaluator = Evaluator::new(&Rule::load("sokoban").unwrap(), &Options::default()).unwrap();
    let room = Room::new().with("grid", "-----/@$-.-/-----");
    let mut player = evaluator.stepper(&room).unwrap();
    player.take("step(north)").unwrap();
    while let Some(action) = player.hint().unwrap().action {
        player.take(&action).unwrap();
    }
    assert_eq!((player.outcome(), player.cost()), (Some("goal"), 4.into()));
    let mut player = evaluator.stepper(&room).unwrap();
    for action in ["step(north)", "step(east)", "step(south)"] {
        assert_eq!(player.hint().unwrap().can_reach_goal, Some(true));
        player.take(action).unwrap();
    }
    assert_eq!(player.hint().unwrap().can_reach_goal, Some(false));
}

#[test]
fn a_room_that_is_taken_apart_keeps_all_that_bears_on_its_answer() {
    let editor = roomwalk::Editor::new(&Rule::load("turn-and-advance").unwrap(), &Options::default()).unwrap();
    let given = [("Grid", "..."), ("start_row", "0"), ("start_col", "1"), ("Heading", "E"), ("longest", "2")];
    let fields = editor.take_apart(&Room::from_iter(given)).unwrap().fields;
    let fields: Vec<_> = fields.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert_eq!(fields, [("start", "0 1"), ("heading", "east"), ("longest", "2")]);
}
