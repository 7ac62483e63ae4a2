//! Every kernel equals the reference, in every column.

use std::collections::BTreeMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::harness::{
    EVERYTHING, PATH, asked, compile, engine, for_random_rules, is_out_of_memory, limits, with_rooms,
};
use crate::base::answer::Answer;
use crate::base::budget::Limits;
use crate::base::column::Wanted;
use crate::base::grid::{Cell, Size};
use crate::base::kernel_name::Kernel;
use crate::engine::kernel::KernelChoice;
use crate::language::room::{CellSpec, Details, Drawing, OwnedRoom, PLAIN_FLOOR};
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, Mode, Op, library};

/// The general kernel has tests of its own, in `compiled.rs`.
const FAST: [Kernel; 7] =
    [Kernel::Walker, Kernel::Vector, Kernel::Rows, Kernel::Bitboard, Kernel::Queue, Kernel::Layered, Kernel::Shifts];

/// What became of the rooms that a kernel was asked for by name.
#[derive(Debug, Default)]
struct Tally {
    declined: u32,
    /// Answers of more than two steps or cells, in rooms of up to 64 columns, up to 128, and more.
    answered: [u32; 3],
}

impl Tally {
    fn add(&mut self, asked: Kernel, found: &Answer, cols: usize) {
        let is_long = found.steps > Some(2) || found.reached.is_some_and(|reached| reached.cells > 2);
        match found.kernel {
            Some(kernel) if kernel == asked => self.answered[((cols - 1) / 64).min(2)] += u32::from(is_long),
            Some(_) => self.declined += 1,
            None => {}
        }
    }
}

/// Compares the kernels with the reference on this many random rules, and counts the rooms that each took.
fn compare_kernels(rules: u32) -> BTreeMap<(&'static str, &'static str), Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for_random_rules(rules, |rule, rooms, inventor| {
        let limits = limits([5, 40, 2000][inventor.below(3)]);
        // The reference is slow, so rooms with many states are left out.
        let few_states = Limits { memory: 1 << 17, ..limits.clone() };
        let mut reference = engine(rule, KernelChoice::Only(Kernel::Reference), EVERYTHING, few_states);
        let expected: Vec<_> = rooms.iter().map(|room| reference.evaluate(room)).collect();
        for wanted in [Wanted::default(), PATH, EVERYTHING] {
            for choice in [KernelChoice::Portable].into_iter().chain(FAST.map(KernelChoice::Only)) {
                let mut engine = engine(rule, choice, wanted, limits.clone());
                for (room, expected) in rooms.iter().zip(&expected).filter(|(_, expected)| !is_out_of_memory(expected))
                {
                    let found = engine.evaluate(room);
                    if let KernelChoice::Only(kernel) = choice {
                        tallies.entry((kernel.name(), variety(kernel, &rule.rule, wanted))).or_default().add(
                            kernel,
                            &found,
                            engine.loaded.board.size.cols,
                        );
                    }
                    let source = &rule.rule.source.text;
                    assert_eq!(
                        asked(found, wanted),
                        asked(expected.clone(), wanted),
                        "{choice:?} on\n{source}{room:?}"
                    );
                }
            }
        }
    });
    tallies
}

#[test]
fn kernels_equal_the_reference() {
    let tallies = compare_kernels(100);
    for kernel in FAST {
        assert!(tallies[&(kernel.name(), "")].answered[0] > 0, "no room reached a kernel: {tallies:#?}");
    }
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn kernels_equal_the_reference_in_every_variety_and_width() {
    let tallies = compare_kernels(1200);
    assert_eq!(tallies.len(), FAST.len() + 3);
    for ((kernel, variety), Tally { answered: [narrow, wide, widest], .. }) in &tallies {
        let needs_wide = variety.is_empty() && *kernel != Kernel::Vector.name();
        let is_enough = *narrow >= 25 && (!needs_wide || *wide >= 8 && *widest >= 8);
        assert!(is_enough, "too few rooms reached a kernel: {tallies:#?}");
    }
    assert!(tallies[&(Kernel::Rows.name(), "")].declined > 1000, "{tallies:#?}");
}

#[test]
fn the_random_rules_use_values_groups_and_regions() {
    let features = [
        "mark heat =",
        "mark box at east =",
        "mark trail =",
        " where ",
        "set box = 1 -",
        "set heat = heat and",
        "values:",
        "2.0..30.0",
        "with: ",
        "is joined",
        "region(",
        "regions(",
        "around)",
        "sides, box(here))",
        "try:",
        "], else:",
        "every:",
        "estimate:",
    ];
    let mut answered = BTreeMap::from(features.map(|feature| (feature, 0)));
    for_random_rules(1200, |rule, rooms, _| {
        let few_states = Limits { memory: 1 << 17, ..limits(40) };
        let mut engine = engine(rule, KernelChoice::Auto, Wanted::default(), few_states);
        if rooms.iter().any(|room| engine.evaluate(room).error.is_none()) {
            for (feature, count) in &mut answered {
                *count += u32::from(rule.rule.source.text.contains(feature));
            }
        }
    });
    assert!(answered.values().all(|&count| count > 0), "a feature was never drawn: {answered:#?}");
}

/// Names the ways in which a kernel runs other than its usual one, so that each must be seen to.
fn variety(kernel: Kernel, rule: &CheckedRule, wanted: Wanted) -> &'static str {
    match kernel {
        Kernel::Rows if rule.wrap || rule.uses.intersects(Uses::WHOLE_ROOM) => "no table",
        Kernel::Rows if rule.code.iter().any(|step| matches!(step.op, Op::Loop { .. })) => "a loop",
        Kernel::Layered if rule.mode == Mode::Search && wanted.best_paths => "labels",
        _ => "",
    }
}

#[test]
fn the_queue_keeps_a_long_path_with_fine_costs() {
    let rule = compile(library::find("octile").unwrap());
    let room = [("rows", "4"), ("cols", "60001"), ("start", "top-left"), ("goal", "top-right")];
    with_rooms(&rule.rule, vec![room.map(|(name, text)| (name, text.to_owned())).into()], |rooms| {
        let answer = engine(&rule, KernelChoice::Auto, Wanted::default(), Limits::default()).evaluate(&rooms[0]);
        assert_eq!(
            (answer.kernel, answer.steps, answer.cost),
            (Some(Kernel::Queue), Some(60_000), Some(60_000.into()))
        );
    });
}

#[test]
fn the_queue_takes_slides_longer_than_its_table_of_lengths_holds() {
    let rule = compile(library::find("roll").unwrap());
    for length in [254, 255, 256, 257, 511, 700] {
        let room = [("rows", length), ("cols", length + 1)].map(|(name, count)| (name, count.to_string()));
        let ends = [("start", "bottom-left"), ("goal", "top-right")].map(|(name, text)| (name, text.to_owned()));
        with_rooms(&rule.rule, vec![[room, ends].concat()], |rooms| {
            let answer = engine(&rule, KernelChoice::Auto, Wanted::default(), Limits::default()).evaluate(&rooms[0]);
            assert_eq!((answer.kernel, answer.cost), (Some(Kernel::Queue), Some((2 * length - 1).into())));
        });
    }
}

#[test]
fn the_row_bfs_takes_slides_of_any_length_and_way() {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let mut below = |count: usize| dice.next_u32() as usize % count;
    let mut long_answers = 0;
    for (mode, action) in [
        ("search", "for: {d: sides}, do: [move d, {while: d is free, do: move d}]"),
        ("reach", "for: {d: sides}, do: [move d, {while: d is free and ice, do: move d}]"),
        (
            "search",
            "for: {d: [northeast, southwest, east, northwest]}, do: [{while: d is free, do: move d}, move south]",
        ),
        ("search", "for: {d: sides}, cost: 2, do: [move d, {while: ice, do: jump d * 2}]"),
    ] {
        let rule = compile(&format!("mode: {mode}\ntiles: {{ice: '~'}}\nactions: {{slide: {{{action}}}}}\n"));
        let room = |_| {
            let (rows, cols, walls) = (2 + below(40), 2 + below(140), 2 + below(40));
            let mut cells: Vec<_> = (0..rows * cols)
                .map(|_| if below(walls) == 0 { "#" } else { ["~", "~", "~", "."][below(4)] })
                .collect();
            cells[below(cols)] = "S";
            (0..3).for_each(|_| cells[cols + below((rows - 1) * cols)] = "G");
            vec![("grid", cells.chunks(cols).map(<[_]>::concat).collect::<Vec<_>>().join("/"))]
        };
        let mut engines = [Kernel::Rows, Kernel::Reference]
            .map(|kernel| engine(&rule, KernelChoice::Only(kernel), Wanted::default(), Limits::default()));
        with_rooms(&rule.rule, (0..60).map(room).collect(), |rooms| {
            for room in rooms {
                let [found, expected] = engines.each_mut().map(|engine| engine.evaluate(room));
                long_answers += u32::from(found.kernel == Some(Kernel::Rows) && found.steps > Some(3));
                assert_eq!(asked(found, Wanted::default()), asked(expected, Wanted::default()), "{action} {room:?}");
            }
        });
    }
    assert!(long_answers > 40, "{long_answers}");
}

#[test]
fn an_owned_room_can_be_edited_and_run_again_under_several_rules() {
    let mut room =
        OwnedRoom { drawing: Drawing::filled(Size { rows: 2, cols: 3 }, PLAIN_FLOOR), details: Details::default() };
    room.details.poses.starts = vec![CellSpec::Cell(Cell::default())];
    let rules = ["four-way", "octile"].map(|name| compile(library::find(name).unwrap()));
    let mut engines =
        rules.each_ref().map(|rule| engine(rule, KernelChoice::Auto, Wanted::default(), Limits::default()));
    for (index, symbol, steps) in [(5, "G", [Some(3), Some(2)]), (1, "█", [Some(3), Some(3)]), (4, "#", [None, None])]
    {
        let symbol = room.drawing.symbol(symbol);
        room.drawing.set(index, symbol);
        assert_eq!(engines.each_mut().map(|engine| engine.evaluate(&room.given()).steps), steps);
    }
}

#[test]
fn a_compiled_rule_and_an_engine_can_cross_threads() {
    let rule = compile(library::find("portals").unwrap());
    let engines = [0, 1].map(|_| engine(&rule, KernelChoice::Auto, Wanted::default(), Limits::default()));
    with_rooms(&rule.rule, vec![vec![("grid", "Sa#aG".to_owned())]], |rooms| {
        std::thread::scope(|scope| {
            let threads = engines.map(|mut engine| scope.spawn(move || engine.evaluate(&rooms[0]).steps));
            assert_eq!(threads.map(|thread| thread.join().unwrap()), [Some(2); 2]);
        });
    });
}
