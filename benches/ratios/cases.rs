//! The rows of the table.

use crate::data::{self, Maker};

pub struct Case {
    pub command: &'static str,
    pub rule: &'static str,
    pub rooms: &'static str,
    pub count: usize,
    pub make: Maker,
    pub options: &'static [&'static str],
    pub peers: &'static [&'static str],
}

pub fn all() -> Vec<Case> {
    let case = |rule, rooms, count, make, peers| Case { command: "run", rule, rooms, count, make, options: &[], peers };
    let (turning, square) = ("turn-and-advance", "100×100");
    let scattered = |side| data::posed(move |dice| data::scatter(side, 20, dice));
    let with_symbols = |symbols| data::posed(move |dice| data::sprinkle(data::scatter(100, 20, dice), symbols, dice));
    let headline = &["ordinary", "tuned", "pathfinding"][..];
    let ordinary = &["ordinary"][..];
    let a_star = &["pathfinding"][..];
    let robots = || data::posed(|dice| data::sprinkle(data::scatter(16, 10, dice), &[("o", 2)], dice));
    let chases = || data::posed(|dice| data::sprinkle(data::scatter(30, 20, dice), &[("M", 1)], dice));
    let interpreted = &["--kernel", "interpreted"][..];
    vec![
        case(turning, square, 3000, scattered(100), headline),
        case(turning, "1000×1000", 20, scattered(1000), headline),
        case(turning, "99×99 perfect mazes", 3000, data::posed(|dice| data::maze(99, dice)), &["ordinary", "tuned"]),
        case(turning, "16×16", 100_000, scattered(16), &["ordinary", "tuned"]),
        Case {
            options: &["--with", "path"],
            ..case(turning, "100×100, `--with path`", 3000, scattered(100), &["tuned"])
        },
        Case {
            options: &["--kernel", "portable"],
            ..case(turning, "100×100, without AVX2", 3000, scattered(100), &["ordinary", "tuned"])
        },
        case("cycle-on-block", "1000×1000, 1,000 obstacles", 4000, data::obstacles(1000), &["ordinary"]),
        case("cycle-on-block", "1000×1000, 20 obstacles", 2000, data::obstacles(20), ordinary),
        case("four-way", square, 3000, scattered(100), &["ordinary", "both ends"]),
        Case {
            command: "states",
            options: &["--where", "cost == 0"],
            ..case("four-way", "100×100, `states`, one row written", 1000, scattered(100), &["whole room"])
        },
        case("knight", square, 3000, scattered(100), ordinary),
        case("monocycle", square, 500, scattered(100), ordinary),
        case("break-walls", square, 3000, scattered(100), ordinary),
        case("flood", square, 3000, scattered(100), ordinary),
        case(
            "keys-and-doors",
            "100×100, 6 keys and 300 doors",
            500,
            with_symbols(&[("abcdef", 1), ("ABCDEF", 50)]),
            ordinary,
        ),
        case("roll", square, 1000, scattered(100), ordinary),
        case("terrain", square, 1000, data::posed(|dice| data::digits(100, dice)), &["ordinary", "bucket A*"]),
        case("crucible", square, 100, data::posed(|dice| data::digits(100, dice)), ordinary),
        case("costly-turns", square, 500, scattered(100), ordinary),
        case("octile", "one empty 512×512 map", 3000, data::queries(|dice| data::scatter(512, 0, dice)), a_star),
        case("octile", "one 512×512 map, 10% walls", 300, data::queries(|dice| data::scatter(512, 10, dice)), a_star),
        case("octile", "one 511×511 maze", 100, data::queries(|dice| data::maze(511, dice)), a_star),
        case("sokoban", "10×10, four boxes, 10,000 states or more", 40, data::sokoban(22, 10_000), &["pathfinding"]),
        case("sokoban", "10×10, four boxes, any pulled at random", 300, data::sokoban(22, 0), &["pathfinding"]),
        case("portals", "100×100, 6 pairs", 1000, with_symbols(&[("abcdef", 2)]), ordinary),
        case("wrapping", square, 2000, scattered(100), ordinary),
        case("one-way-streets", "100×100, 5% walls", 2000, data::posed(|dice| data::scatter(100, 5, dice)), ordinary),
        case("slide", square, 1000, scattered(100), ordinary),
        Case {
            options: &["--set", "ticks=200000"],
            ..case("langtons-ant", "100×100, 200,000 ticks", 100, scattered(100), ordinary)
        },
        Case {
            options: &["--set", "height=11", "--set", "width=11"],
            ..case("wide-robot", "500×500, an 11×11 body", 60, data::placed(data::yard), ordinary)
        },
        case("escape-fire", "500×500", 40, data::placed(data::burning), ordinary),
        case("blizzards", "27×122", 20, data::placed(data::valley), ordinary),
        case("life", "100×100, 100 ticks", 100, data::posed(|dice| data::scatter(100, 35, dice)), ordinary),
        case("ricochet", "16×16, two helpers", 20, robots(), ordinary),
        case("minotaur", "30×30", 1000, chases(), ordinary),
        case("sliding-tiles", "random 8-puzzles", 40, data::eight_puzzles(), ordinary),
        case("rush-hour", "6×6, eleven cars, 1,000 states or more", 200, data::rush_hour(1000), ordinary),
        Case {
            options: interpreted,
            ..case("ricochet", "16×16, two helpers, without machine code", 20, robots(), ordinary)
        },
        Case { options: interpreted, ..case("minotaur", "30×30, without machine code", 1000, chases(), ordinary) },
    ]
}
