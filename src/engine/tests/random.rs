//! Generates random rules and rooms, as text.
//!
//! A rule is drawn from a grammar of templates. In a template, `$` and a letter is a placeholder, which
//! `Inventor::expand` replaces with a random template of that kind:
//!
//! | letter | stands for | letter | stands for |
//! |---|---|---|---|
//! | `n` | a small number | `s` | a step |
//! | `p` | a cost or a weight | `l` | a list of steps |
//! | `x` | a distance, a sum or a count | `m` | a move or a turn |
//! | `r` | a count or a size of regions | `h` | a step with chance |
//! | `d` | a direction | `v` | a step on values or groups |
//! | `o` | an offset | `e` | a step that moves or sets pieces |
//! | `L` | a list of offsets | `i` | the body of an `each` |
//! | `k` | a tile class | `j` | the `with` of a group |
//! | `c` | a condition | `w` | a condition that a scan may hold |

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub(super) struct Inventor {
    dice: ChaCha8Rng,
    mode: &'static str,
    /// Each rule uses only some features, or nearly every one would be too odd for the fast kernels.
    heading: bool,
    diagonals: bool,
    vars: bool,
    marks: bool,
    costs: bool,
    loops: bool,
    oddities: bool,
    /// Distances, scans, deadlines and reports.
    scans: bool,
    /// `each` and `set CLASS`.
    pieces: bool,
    /// A walk that counts its steps, or wraps.
    counts: bool,
    has_agent: bool,
    /// Values that change, groups, regions, `try`, `every` and `estimate`.
    values: bool,
    /// Whether `risk` is a class of decimals.
    decimals: bool,
    /// `chance`, `earn` and `discount`.
    chance: bool,
}

impl Inventor {
    pub fn new(seed: u64) -> Self {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let mode = ["walk", "search", "search", "reach"][dice.next_u32() as usize % 4];
        let [heading, diagonals, vars, marks, costs, loops, oddities] =
            [50, 30, 40, 20, 40, 20, 15].map(|percent| dice.next_u32() % 100 < percent);
        // Most searches among marks are kept plain enough for the layered kernel.
        let is_plain = marks && mode == "search" && dice.next_u32() % 4 > 0;
        let [loops, oddities] = [loops, oddities].map(|is_on| is_on && !is_plain);
        // Every fourth seed has a world that moves.
        let (scans, pieces) = (seed % 4 == 3, seed % 8 == 7);
        let has_agent = seed % 32 != 31 || mode == "reach";
        let (values, decimals) = (seed % 11 == 6, seed % 7 == 2);
        let (marks, heading) = (marks || pieces || values, heading && has_agent);
        let counts = mode == "walk" && seed % 4 == 1;
        Self {
            counts,
            dice,
            mode,
            heading,
            diagonals,
            vars,
            marks,
            costs,
            loops,
            oddities,
            scans,
            pieces,
            has_agent,
            values,
            decimals,
            chance: false,
        }
    }

    /// Creates an inventor of walks and searches with chance.
    pub fn with_chance(seed: u64) -> Self {
        let plain = Self::new(seed);
        let mode = if plain.mode == "walk" { "walk" } else { "search" };
        Self { chance: true, mode, has_agent: true, scans: false, ..plain }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.dice.next_u32() as usize % count
    }

    /// Expands one random template, from `always` or from a list in `sometimes` whose feature is on.
    fn pick(&mut self, always: &[&str], sometimes: &[(bool, &[&str])]) -> String {
        let choices: Vec<_> = always
            .iter()
            .chain(sometimes.iter().filter(|(is_on, _)| *is_on).flat_map(|(_, choices)| *choices))
            .collect();
        let template = choices[self.below(choices.len())];
        let mut parts = template.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + &self.expand(part.as_bytes()[0]) + &part[1..])
    }

    /// Returns a random replacement for the placeholder with this letter.
    fn expand(&mut self, letter: u8) -> String {
        let Self { heading, diagonals, vars, marks, costs, loops, oddities, scans, pieces, has_agent, .. } = *self;
        let (is_walk, is_search) = (self.mode == "walk", self.mode == "search");
        match letter {
            b'n' => self.pick(&["1", "1", "2", "3"], &[(vars, &["v", "p"]), (oddities, &["9", "-1"]), (scans, &["5"])]),
            b'd' => self.pick(
                &["north", "east", "south", "west"],
                &[(heading, &["ahead", "ahead", "left", "right", "back"]), (diagonals, &["northeast", "southwest"])],
            ),
            b'o' => self.pick(
                &["$d", "$d", "$d * $n", "$d + $d", "here"],
                &[
                    (oddities, &["find(ice)", "find_other(risk and row > 0)", "rotate($d, $n)", "sides[$n]"]),
                    (scans, &["nearest($w, $w)", "if(col == 1, $d, $d)"]),
                    (scans && has_agent, &["find(agent)"]),
                ],
            ),
            b'k' => self.pick(
                &["free", "free", "wall", "ice", "risk", "floor", "goal", "start", "slick"],
                &[
                    (marks, &["box", "box"]),
                    (has_agent && (is_walk || marks && oddities), &["visited"]),
                    (scans && has_agent, &["agent"]),
                ],
            ),
            b'c' => self.pick(
                &[
                    "$o is $k",
                    "$o is not $k",
                    "$d is not $k",
                    "$o is outside",
                    "ice",
                    "not ice",
                    "($c or $c)",
                    "($c and $c)",
                    "($d is risk and risk(here + $d * 0) > 2)",
                ],
                &[
                    (vars, &["v < 2", "v == $n", "has(v, 0)"]),
                    (oddities, &["(row + col) % 2 == 0", "count(ice and not wall) > $n", "risk($o) > 2", "6 / $n > 2"]),
                    (scans, &["$w", "$w", "$x > $n", "$x % 2 == 0", "at($o, $k)"]),
                    (self.values, &["$r > $n", "$r % 2 == 0", "$d is heat and heat(here + $d * 0) > 0", "box and box(here) > 0"]),
                ],
            ),
            b'w' => self.pick(
                &[
                    "$k",
                    "not $k",
                    "not wall",
                    "$d is $k",
                    "($w or $w)",
                    "($w and not $k)",
                    "(row + col) % 3 > 0",
                    "if($k, $k, $d is $k)",
                ],
                &[(
                    true,
                    &[
                        "count($k, $L) >= $n",
                        "count(not wall, $L) == $n + 1",
                        "if(row == 0, $d, $d * 2) is $k",
                        "count($k, sides) < 4",
                    ],
                )],
            ),
            b'r' => self.pick(
                &["regions($w)", "region($w)", "regions($w, around)", "region(box, sides, box(here))", "count(region($k) > 1)"],
                &[],
            ),
            b'v' => self.pick(
                &[
                    "'mark heat = $n % 3'",
                    "'mark box at $d = $n % 2'",
                    "'mark trail = $d'",
                    "'set heat = (row + col) % 3 where $w'",
                    "'set box = 1 - box(here)'",
                    "'set heat = heat and heat(here) > 0'",
                    "{try: [$v, $m], else: $l}",
                    "{try: $l}",
                    "{every: {i: '1..$n', j: [east, east, south]}, do: [{try: 'mark heat at j * i = i % 3'}]}",
                    "{try: {each: box, at: '$d', with: '$j', do: [$m]}}",
                    "{each: [box, heat], at: 'find(box)', with: '$j', do: [$m, {if: west is joined, do: clear box}]}",
                ],
                &[],
            ),
            b'j' => self.pick(&["$d is joined", "count(joined, sides) > 0", "box and box(here) == 0"], &[]),
            b'L' => self.pick(&["around", "sides", "[$d, $d * 2, $d]", "block(here, $d + $d * $n)"], &[]),
            b'x' => self.pick(
                &[
                    "distance($w, $w)",
                    "distance(ice, not wall)",
                    "distance($k, $w, $L)",
                    "sum(col + $n, $w)",
                    "count($w)",
                    "len(all($w))",
                ],
                &[(true, &["count($w, $L)", "count(distance($k, $w) < 3)", "at($d, row)"])],
            ),
            b'e' => self.pick(
                &[
                    "{each: box, do: $i}",
                    "{each: [box, ice], first: '$d', do: $i}",
                    "{each: box, at: '$o', do: $i}",
                    "'set box = $w'",
                ],
                &[(
                    true,
                    &[
                        "'set box = $d is box'",
                        "'set box = box and distance(ice, $w) > 1'",
                        "{each: box, first: east, do: [{if: east is not wall and east is not outside, do: 'jump east'}]}",
                    ],
                )],
            ),
            b'i' => self.pick(
                &[
                    "[$m]",
                    "[{if: '$d is free', do: [$m, 'clear box at here']}]",
                    "[{if: east is free, do: move east, else: [$m]}]",
                ],
                &[(
                    true,
                    &[
                        "[{while: south is free, do: move south}]",
                        "[{if: '$w', do: clear box}, $m]",
                        "[{while: '$w', do: [$m]}]",
                    ],
                )],
            ),
            b'l' | b's' if !has_agent => self.pick(&["[$e]", "[$e, 'require $c']"], &[]),
            b'p' => self.pick(
                &["0", "1", "2", "7", "0.5", "1.25", "if($c, 1, 3)", "if(risk, risk(here), 1)", "1000000"],
                &[(oddities, &["risk($d)", "$n"])],
            ),
            b'h' => self.pick(
                &[
                    "{chance: {g: sides}, do: {try: move g}}",
                    "{chance: {g: [0, 0, 2]}, do: {try: 'move rotate($d, g)', else: pay 2}}",
                    "{chance: {g: 0..2}, weight: '$p', do: {if: g == 0, do: {try: $l}}}",
                    "{chance: {g: 0..1, h: 1..3}, weight: g + h, do: {if: h == 1, do: [{try: $l}], else: earn -0.25}}",
                    "{chance: {g: 1..9}, do: {if: 'g == 1 and $c', do: stop fail}}",
                    "{chance: {g: 1..4}, do: {if: 'g == 1 and risk', do: [earn 7, stop goal]}}",
                    "{try: {chance: {g: [east, south]}, do: move g}, else: {chance: {g: 0..1}, do: pay g}}",
                    "{every: {e: 1..2}, do: {chance: {g: [west, north]}, do: {try: move g}}}",
                ],
                &[(marks, &["{each: box, at: '$d', do: {chance: {g: [here, east]}, do: {try: jump g}}}"])],
            ),
            b'l' => self.pick(&["[$s]", "[$s, $s]", "[$m]", "[$m, $s]"], &[]),
            b'm' => self.pick(
                &["'move $d'", "'move $d'", "'move $d * $n'", "'jump $o'"],
                &[(heading, &["'advance $n'", "'advance 1'", "'turn $d'", "'turn left'"])],
            ),
            b's' => self.pick(
                &[
                    "$m",
                    "$m",
                    "$m",
                    "'require $c'",
                    "{if: '$c', do: $l}",
                    "{if: '$c', do: $l, else: $l}",
                    "{if: '$c and ice', do: stop fail}",
                ],
                &[
                    (vars, &["'set v = (v + $n) % 3'", "'set v = 0'"]),
                    (marks && !self.values, &["'mark box at $o'", "'clear box at $d'", "'clear box'", "'mark box'"]),
                    (self.values, &["$v"; 12]),
                    (costs, &["'pay $p'"]),
                    (self.chance, &["$h", "$h", "$h", "$h", "'earn $n'"]),
                    (loops, &["{while: '$c', do: $l}", "{while: 'east is free', do: [move east, $s]}"]),
                    (is_walk, &["{if: '$c and risk', do: stop out}"]),
                    (is_search && costs, &["{if: '$c and risk', do: stop goal}"]),
                    (vars && oddities, &["'set v = v + 1'"]),
                    (self.counts, &["'set t = t + 1'", "'set t = t + 3'", "'set t = t - 1'"]),
                    (pieces, &["$e", "$e", "$e", "$e", "$e"]),
                    (scans, &["{if: true, do: ['let near = all($w)', 'jump if(len(near) > 1, near[1], here)']}"]),
                ],
            ),
            _ => unreachable!("no such template"),
        }
    }

    pub fn rule(&mut self) -> String {
        let Self { mode, heading, diagonals, vars, marks, costs, loops, oddities, scans, pieces, has_agent, .. } =
            *self;
        let is_walk = mode == "walk";
        let risks = if self.decimals { "2.0..30.0" } else { "2..30" };
        let more = if self.values { ", heat: '', trail: ''" } else { "" };
        let mut yaml = format!("mode: {mode}\ntiles: {{ice: '~', risk: {risks}, box: b{more}}}\n");
        yaml += "params: {p: 2}\ndefine: {slick: 'ice or east is ice'}\n";
        let declared = [(vars, "v: {range: 0..2, start: 1}"), (self.counts, "t: {range: -3..30, start: 0}")];
        let declared: Vec<_> = declared.into_iter().filter_map(|(is_on, var)| is_on.then_some(var)).collect();
        yaml += &format!("vars: {{{}}}\n", declared.join(", "));
        yaml += if diagonals { "headings: 8\n" } else { "" };
        if self.chance {
            yaml += &self.pick(&["", "discount: 0.9\n"], &[]);
            if !self.values {
                let actions = "actions:\n  a: {for: {d: sides}, do: [{try: move d}, $h]}\n  b: [$s, $h]\n";
                return yaml + &self.pick(&[actions, "actions: {a: [$s, $h], b: [$h, $s], c: $l}\n"], &[]);
            }
        }
        // The row BFS has a special method for slides, which the random loops would rarely be.
        if loops && !is_walk && has_agent && self.below(3) == 0 {
            let ways = self.pick(&["sides", "sides", "['$d', '$d', '$d', '$d']"], &[]);
            let round = self.pick(&["d is free", "d is free and $c", "d is free and not ice"], &[]);
            let action = format!("for: {{d: {ways}}}, do: [move d, {{while: '{round}', do: move d}}]");
            return yaml + &format!("actions: {{slide: {{{action}}}}}\n");
        }
        if self.values && has_agent {
            return yaml + &self.keys_with_values();
        }
        yaml += &self.pick(&[""], &[(oddities || scans || self.counts, &["wrap: true\n"])]);
        yaml += &self.pick(&["", ""], &[(scans && !is_walk, &["deadline: '$x + $n'\n", "deadline: 4.5\n"])]);
        // Where the pieces end must show in the answer.
        let shows_pieces = pieces && mode != "reach" && self.below(4) > 0;
        yaml += if shows_pieces { "report: {boxes: 'sum(1 + col + 100 * row, box)'}\n" } else { "" };
        if !has_agent {
            let [first, second, until] = ["$l", "$l", "$x == $n"].map(|template| self.pick(&[template], &[]));
            return yaml + &format!("agent: false\nuntil: '{until}'\nactions: {{a: {first}, b: {second}}}\n");
        }
        let reports: [(bool, &[&str]); 2] = [
            (scans && mode == "search", &["report: {a: 'sum(col, on_best_path)', b: '$x'}\n"]),
            (scans && mode == "reach", &["report: {a: 'sum(row, reached)'}\n"]),
        ];
        yaml += &self.pick(&["", ""], if shows_pieces { &[] } else { &reports });
        let blocked: [(bool, &[&str]); 4] = [
            (scans, &["blocked: 'count(not wall, block(here, southeast)) < 3'\n"]),
            (marks, &["blocked: wall or box\n"]),
            (is_walk, &["blocked: wall or visited\n"]),
            (vars, &["blocked: wall or ice and v == 0\n"]),
        ];
        yaml += &self.pick(&["", "", "", "blocked: false\n", "blocked: wall or north is ice\n"], &blocked);
        yaml += &self.pick(
            &["", "", "", "until: 'arrived and $c'\n", "until: '$c and risk'\n"],
            &[
                (marks, &["until: 'count(box and not ice) == 0'\n"]),
                (is_walk, &["until: false\n"]),
                (self.counts, &["until: t > 20\n"; 4]),
            ],
        );
        yaml += &self.pick(
            &["", "", "", "after: [{if: '$c', do: $l}]\n"],
            &[
                (costs, &["after: ['let a = $n', 'pay abs(a)']\n"]),
                (pieces, &["after: [$e]\n"; 6]),
                (self.counts, &["after: ['set t = t + 1']\n"; 4]),
            ],
        );
        yaml += &self.pick(&[""], &[(is_walk && oddities && !shows_pieces, &["report: {a: 'count(box)', b: '$c'}\n"])]);
        yaml += "actions:\n";
        // Without an ordinary way to move, most searches among marks would end at once.
        let pushing = "  push: {for: {d: sides}, do: [{if: d is box, do: [require d * 2 is not box, clear box at d, mark box at d * 2]}, move d]}\n";
        yaml += if marks && mode == "search" { pushing } else { "" };
        for name in ["a", "b", "c", "e"].into_iter().take(1 + self.below(if marks && mode == "search" { 1 } else { 4 }))
        {
            let body = self.pick(
                &[
                    "do: $l",
                    "for: {d: sides}, do: [move d]",
                    "for: {d: sides}, do: [move d, $s]",
                    "for: {d: ['$d', '$d', '$d'], n: '1..$n'}, do: ['move d * n']",
                ],
                &[
                    (scans, &["for: {q: 'all(ice and $w)'}, do: [jump q]"]),
                    (heading, &["for: {d: [ahead, left, right]}, do: [turn d, advance 1]", "do: advance 1"]),
                    (
                        loops,
                        &[
                            "for: {d: sides}, do: [move d, {while: 'd is free and $c', do: move d}]",
                            "for: {d: sides}, do: [{while: d is free, do: move d}]",
                        ],
                    ),
                    (
                        marks,
                        &["for: {d: sides}, do: [{if: d is box, do: [clear box at d, mark box at d * 2]}, move d]"],
                    ),
                ],
            );
            let (when, cost) = (
                self.pick(&["", "", "when: '$c', "], &[]),
                self.pick(&[""], &[(costs, &["cost: '$p', ", "cost: '$p', "])]),
            );
            yaml += &format!("  {name}: {{{when}{cost}{body}}}\n");
        }
        yaml
    }

    /// Returns the rest of a rule whose classes keep values. Its last action is there so that the rule changes all of them.
    fn keys_with_values(&mut self) -> String {
        let is_search = self.mode == "search";
        let lines = [
            self.pick(&["values: {box: 0..1, heat: 0..2, trail: directions}"], &[]),
            self.pick(&["", "wrap: true", "blocked: wall or box"], &[]),
            self.pick(&["", "until: '$c and risk'", "report: {a: 'sum(heat(here), heat)', b: '$r'}"], &[]),
            self.pick(&[""], &[(is_search, &["estimate: '$r + sum(box(here), box)'"])]),
            self.pick(&["actions:\n  a: {for: {d: sides}, do: [move d, $s]}\n  b: [$v, $m]"], &[]),
            self.pick(&["  c: [require box and ice, clear box, clear heat, clear trail]\n"], &[]),
        ];
        lines.join("\n")
    }

    fn size(&mut self) -> (usize, usize) {
        if self.chance {
            return (1 + self.below(if self.marks { 2 } else { 4 }), 2 + self.below(3));
        }
        // These widths make a row of a plane take one, two or three words.
        if self.below(6) == 0 {
            let rows = 1 + self.below(if self.marks { 1 } else { 8 });
            return (rows, [60, 124][self.below(2)] + self.below(16));
        }
        match self.below(9) {
            _ if self.marks => (1 + self.below(3), 3 + self.below(4)),
            // The row BFS takes only rooms of some size.
            0 => (20, 20 + self.below(21)),
            choice => {
                let most = [4, 10, 20][choice % 3];
                (1 + self.below(most), 1 + self.below(most + 1))
            }
        }
    }

    /// Returns the fields of a random room.
    pub fn room(&mut self) -> Vec<(&'static str, String)> {
        let (rows, cols) = self.size();
        let symbols = match self.marks {
            true if cols > 50 => &b"..........~2"[..],
            true => b"....bb~2#",
            false => [&b"."[..], b".......#~2", b"...##~~2345b", b"2345"][self.below(4)],
        };
        let mut cells: Vec<_> = (0..rows * cols).map(|_| symbols[self.below(symbols.len())]).collect();
        if self.marks && cols > 50 {
            // The only box stands where a word of a plane ends. More boxes would give too many states.
            cells[(cols - 3).min(62 + self.below(4))] = b'b';
        }
        let is_single = self.mode == "walk" || self.below(3) > 0;
        let mut some_cells = |most: usize| (0..=self.below(most)).map(|_| self.below(rows * cols)).collect::<Vec<_>>();
        let (starts, goals) = (some_cells(if is_single { 1 } else { 3 }), some_cells(2));
        starts.iter().for_each(|&at| cells[at] = if cells[at] == b'#' { b'.' } else { cells[at] });
        let listed =
            |cells: &[usize]| cells.iter().map(|at| format!("{} {};", at / cols, at % cols)).collect::<String>();
        let mut fields = vec![
            ("rows", rows.to_string()),
            ("cols", cols.to_string()),
            ("start", listed(&starts)),
            ("goal", listed(&goals)),
        ];
        fields.push(match self.below(5) {
            0 => ("obstacles", listed(&(0..cells.len()).filter(|&at| cells[at] == b'#').collect::<Vec<_>>())),
            1 => {
                // Numbers of two digits need a wider table.
                let mut symbol = |&byte: &u8| match byte {
                    b'5' => (10 + self.below(20)).to_string(),
                    b'4' if self.decimals => "4.25".to_owned(),
                    _ => char::from(byte).to_string(),
                };
                (
                    "grid",
                    format!(
                        "{:?}",
                        cells.chunks(cols).map(|row| row.iter().map(&mut symbol).collect()).collect::<Vec<Vec<_>>>()
                    ),
                )
            }
            _ => ("grid", cells.chunks(cols).map(String::from_utf8_lossy).collect::<Vec<_>>().join("/")),
        });
        fields.push((
            "heading",
            self.pick(&["N", "E", "S", "W"], &[(!is_single, &["any", "any"]), (self.diagonals, &["NE"])]),
        ));
        fields.extend([("goal_heading", self.pick(&["", "", "E"], &[])), ("p", self.pick(&["", "1"], &[]))]);
        fields
    }
}
