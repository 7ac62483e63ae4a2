//! A run recorded step by step, with all that is needed to draw it.

use super::budget::Abort;
use super::reference::{Applied, State, States};
use super::{Answer, Engine, Kernels, Room, general, replay, search};
use crate::compile::candidates::Candidate;
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Pose, Size};
use crate::outcome::Outcome;
use crate::room::GivenRoom;
use crate::rule::Mode;
use crate::rule::tiles::{ClassId, FLOOR, GOAL, START, VISITED, WALL};

const MAX_REASONS: usize = 40;

pub(crate) struct Film {
    pub answer: Answer,
    pub size: Size,
    pub origin: i64,
    pub wraps: bool,
    /// In reading order.
    pub cells: Vec<Look>,
    pub symbols: Vec<String>,
    pub starts: Vec<Cell>,
    pub goals: Vec<Cell>,
    /// The name of each class that the rule marks or clears, and its cells at the start.
    pub marked: Vec<(String, Vec<Cell>)>,
    /// The start, then the state after each action. It may end before the run does.
    pub frames: Vec<Frame>,
    /// Where there is no path to draw: the cells that were reached.
    pub reached: Option<Bits>,
    /// Where a walk is stuck: each action's label, and why it does not apply.
    pub dead_end: Vec<(String, String)>,
}

/// How a cell looks, apart from what moves over it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    Floor,
    Wall,
    /// In some other class; the index of its symbol.
    Tile(u32),
}

pub(crate) struct Frame {
    pub label: String,
    pub pose: Pose,
    pub vars: Vec<(String, i64)>,
    /// So far.
    pub cost: Decimal,
    pub entered: Vec<Cell>,
    /// Cells that went in or out of a marked class, with its index.
    pub changes: Vec<(usize, Cell, bool)>,
}

impl Engine<'_> {
    /// The error is the answer of a room that cannot even be drawn.
    pub fn film(&mut self, given: &GivenRoom, plan: Option<&str>, max_frames: usize) -> Result<Film, Box<Answer>> {
        self.load(given, plan.is_some()).map_err(|abort| self.aborted(abort))?;
        self.board.spell_out();
        self.request.wanted.path = self.rule.mode == Mode::Search;
        let answer = self.run(plan).unwrap_or_else(|abort| self.aborted(abort));
        Ok(self.in_room(|room, kernels| {
            let from = answer.from.unwrap_or(room.board.starts[0]);
            let start = State::start(room, from);
            let mut recorder = Recorder { room, film: still(room, answer, &start), last: start, max_frames };
            // A fault or limit is in the answer already, and the frames up to it are worth seeing.
            recorder.record(kernels, from, plan).ok();
            recorder.film
        }))
    }
}

fn marked_layers<'a>(room: &'a Room) -> impl Iterator<Item = (usize, ClassId)> + 'a {
    room.rule.layers.iter().copied().enumerate().filter(|&(_, class)| class != VISITED)
}

fn still(room: &Room, answer: Answer, start: &State) -> Film {
    let (rule, board) = (room.rule, room.board);
    let look = |(id, symbol): (u32, &crate::compile::palette::Symbol)| {
        let is_fixed = |class: &ClassId| rule.layer(*class).is_none();
        match rule
            .tiles
            .memberships(&symbol.text)
            .iter()
            .map(|(class, _)| *class)
            .filter(is_fixed)
            .max_by_key(|class| !matches!(*class, FLOOR | START | GOAL))
        {
            _ if board.palette.has(symbol.kind, WALL) && is_fixed(&WALL) => Look::Wall,
            None | Some(FLOOR | START | GOAL) => Look::Floor,
            Some(_) if id == u32::from(crate::compile::palette::PLAIN_FLOOR) => Look::Floor,
            Some(class) => {
                // A symbol such as Sokoban's "box on a target" is drawn as the fixed class alone.
                let alone = |other: &crate::compile::palette::Symbol| {
                    rule.tiles.memberships(&other.text).iter().map(|(class, _)| *class).eq([class])
                };
                let has_moving_part =
                    rule.tiles.memberships(&symbol.text).iter().any(|(class, _)| !is_fixed(class) || *class == START);
                let is_valued = rule.tiles.classes[class].is_valued;
                Look::Tile(
                    board
                        .palette
                        .symbols
                        .iter()
                        .position(|other| has_moving_part && !is_valued && alone(other))
                        .map_or(id, |other| other as u32),
                )
            }
        }
    };
    let looks: Vec<_> = (0..).zip(&board.palette.symbols).map(look).collect();
    let cells_of = |layer: usize| start.layers[layer].iter().map(|index| board.size.cell(index)).collect();
    Film {
        answer,
        size: board.size,
        origin: board.origin,
        wraps: rule.wrap,
        cells: board.size.cells().map(|cell| looks[board.symbol(cell) as usize]).collect(),
        symbols: board.palette.symbols.iter().map(|symbol| symbol.text.clone()).collect(),
        starts: board.start_cells.clone(),
        goals: board.goals.clone(),
        marked: marked_layers(room)
            .map(|(layer, class)| (rule.tiles.classes[class].name.clone(), cells_of(layer)))
            .collect(),
        frames: Vec::new(),
        reached: None,
        dead_end: Vec::new(),
    }
}

struct Recorder<'a> {
    room: &'a Room<'a>,
    film: Film,
    last: State,
    max_frames: usize,
}

impl Recorder<'_> {
    fn record(&mut self, kernels: &Kernels, from: Pose, plan: Option<&str>) -> Result<(), Abort> {
        let room = self.room;
        self.add(
            String::new(),
            &Applied { state: self.last.clone(), cost: Decimal::ZERO, stop: None, entered: Vec::new() },
        );
        if let Some(plan) = plan.map(str::to_owned).or_else(|| self.film.answer.path.clone()) {
            return replay::replay(room, from, &plan, |candidate, applied| {
                self.add(candidate.label(room.rule), applied)
            })
            .map(drop);
        }
        if room.rule.mode == Mode::Walk {
            return self.record_walk();
        }
        if self.film.answer.outcome.is_answer() {
            let reached = self.film.reached.insert(Bits::default());
            if kernels.program(room).and_then(|program| general::reach(room, program, reached)).is_err() {
                search::reach(room, States::new(room), reached)?;
            }
        }
        Ok(())
    }

    fn record_walk(&mut self) -> Result<(), Abort> {
        let room = self.room;
        for _ in 0..self.film.answer.steps.unwrap_or(room.budget.limits.steps) {
            if self.film.frames.len() > self.max_frames {
                return Ok(());
            }
            let Some((candidate, applied)) = self.last.first_action(room)? else { break };
            self.add(candidate.label(room.rule), &applied);
        }
        if self.film.answer.outcome == Outcome::Stuck {
            let reasons = &mut self.film.dead_end;
            self.last.try_actions(room, |candidate: &Candidate, attempt| {
                reasons
                    .extend(attempt.err().map(|failure| (candidate.label(room.rule), replay::explain(room, failure))));
                Ok((reasons.len() == MAX_REASONS).then_some(()))
            })?;
        }
        Ok(())
    }

    fn add(&mut self, label: String, Applied { state, cost, entered, .. }: &Applied) {
        if self.film.frames.len() > self.max_frames {
            return;
        }
        let (room, mut changes) = (self.room, Vec::new());
        for (index, (layer, _)) in marked_layers(room).enumerate() {
            let (before, after) = (&self.last.layers[layer], &state.layers[layer]);
            for (changed, member) in [(before.difference(after), false), (after.difference(before), true)] {
                changes.extend(changed.iter().map(|at| (index, room.board.size.cell(at), member)));
            }
        }
        let vars = room.rule.vars.iter().map(|var| var.name.clone()).zip(state.agent.vars.iter().copied()).collect();
        let cost = self.film.frames.last().map_or(*cost, |last| last.cost.plus(*cost));
        self.film.frames.push(Frame { label, pose: state.pose(room), vars, cost, entered: entered.clone(), changes });
        self.last = state.clone();
    }
}
