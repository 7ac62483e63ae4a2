//! The rows of the table.

use crate::data::{self, Maker};

pub struct Case {
    pub rule: &'static str,
    pub rooms: &'static str,
    pub count: usize,
    pub make: Maker,
    pub options: &'static [&'static str],
    /// Each peer, and the ratio aimed at; 0 where there is none.
    pub peers: &'static [(&'static str, f64)],
}

pub fn all() -> Vec<Case> {
    let case = |rule, rooms, count, make, peers| Case { rule, rooms, count, make, options: &[], peers };
    let (turning, square) = ("turn-and-advance", "100×100");
    let scattered = |side| data::posed(move |dice| data::scatter(side, 20, dice));
    let with_symbols = |symbols| data::posed(move |dice| data::sprinkle(data::scatter(100, 20, dice), symbols, dice));
    let headline = &[("ordinary", 15.0), ("tuned", 3.0), ("pathfinding", 40.0)][..];
    let (five_times, half_again) = (&[("ordinary", 5.0)][..], &[("ordinary", 1.5)][..]);
    let a_star = &[("pathfinding", 3.0)][..];
    vec![
        case(turning, square, 3000, scattered(100), headline),
        case(turning, "1000×1000", 20, scattered(1000), headline),
        case(
            turning,
            "99×99 perfect mazes",
            3000,
            data::posed(|dice| data::maze(99, dice)),
            &[("ordinary", 2.0), ("tuned", 0.8)],
        ),
        case(turning, "16×16", 100_000, scattered(16), &[("ordinary", 5.0), ("tuned", 1.0)]),
        Case {
            options: &["--with", "path"],
            ..case(turning, "100×100, `--with path`", 3000, scattered(100), &[("tuned", 0.67)])
        },
        Case {
            options: &["--kernel", "portable"],
            ..case(turning, "100×100, without AVX2", 3000, scattered(100), &[("ordinary", 0.0), ("tuned", 0.0)])
        },
        case("cycle-on-block", "1000×1000, 1,000 obstacles", 4000, data::obstacles(1000), &[("ordinary", 2.0)]),
        case("cycle-on-block", "1000×1000, 20 obstacles", 2000, data::obstacles(20), five_times),
        case("four-way", square, 3000, scattered(100), five_times),
        case("knight", square, 3000, scattered(100), five_times),
        case("monocycle", square, 500, scattered(100), five_times),
        case("break-walls", square, 3000, scattered(100), five_times),
        case("flood", square, 3000, scattered(100), five_times),
        case(
            "keys-and-doors",
            "100×100, 6 keys and 300 doors",
            500,
            with_symbols(&[("abcdef", 1), ("ABCDEF", 50)]),
            half_again,
        ),
        case("roll", square, 1000, scattered(100), half_again),
        case("terrain", square, 1000, data::posed(|dice| data::digits(100, dice)), half_again),
        case("crucible", square, 100, data::posed(|dice| data::digits(100, dice)), half_again),
        case("costly-turns", square, 500, scattered(100), half_again),
        case("octile", "one empty 512×512 map", 3000, data::queries(|dice| data::scatter(512, 0, dice)), a_star),
        case("octile", "one 512×512 map, 10% walls", 300, data::queries(|dice| data::scatter(512, 10, dice)), a_star),
        case("octile", "one 511×511 maze", 100, data::queries(|dice| data::maze(511, dice)), a_star),
        case(
            "sokoban",
            "10×10, four boxes, 10,000 states or more",
            40,
            data::sokoban(22, 10_000),
            &[("pathfinding", 1.5)],
        ),
        case("sokoban", "10×10, four boxes, any pulled at random", 300, data::sokoban(22, 0), &[("pathfinding", 1.5)]),
        case("portals", "100×100, 6 pairs", 300, with_symbols(&[("abcdef", 2)]), &[("ordinary", 0.0)]),
    ]
}
