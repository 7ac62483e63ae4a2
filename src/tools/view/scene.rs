//! What a picture shows of a trace, and its key.

use std::collections::BTreeMap;

use super::heat::{Heat, Measure};
use super::trail::{Stroke, strokes};
use crate::analysis::{Appearance, Moment, Trace};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Pose};
use crate::base::text::{counted, printable};
use crate::language::rule::tiles::{ClassId, GOAL, START, WALL};

const MAX_SYMBOLS_IN_KEY: usize = 10;
const MAX_BEGINNINGS: usize = 30;

/// The cells of a layer, each with its value, or 0.
pub(super) type Pieces = BTreeMap<Cell, i64>;

pub(super) struct Scene<'a> {
    pub trace: &'a Trace,
    /// The one step that it shows. With none, it shows the room as given, and the whole path.
    pub at: Option<usize>,
    pub heat: Option<&'a Heat>,
    /// For each layer, its cells at that step, or else at the start.
    pub pieces: Vec<Pieces>,
    /// For each layer, the cells to draw in outline: with no step, the others that it has at the end.
    pub ghosts: Vec<Pieces>,
    /// The fixed classes that the room has, other than floor and wall.
    pub tiles: BTreeMap<ClassId, Spread>,
    has_walls: bool,
}

/// How much of a room a class has.
#[derive(Default)]
pub(super) struct Spread {
    pub cells: usize,
    /// The least and the greatest, if they differ.
    pub values: Option<(Decimal, Decimal)>,
}

/// Something that a picture draws, and its key explains.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drawn {
    Wall,
    Tile(ClassId),
    /// By its layer.
    Piece(usize),
    Ghost(usize),
    Start,
    Goal,
    Agent,
    Path,
    Jump,
    Policy,
    Reached,
    Heat,
    /// A cell that has no number.
    NoHeat,
}

impl<'a> Scene<'a> {
    /// `at` is a step that the trace has.
    pub fn new(trace: &'a Trace, at: Option<usize>, heat: Option<&'a Heat>) -> Self {
        let pieces = pieces_after(trace, at.unwrap_or(0));
        let last = if at.is_none() { pieces_after(trace, trace.moments.len() - 1) } else { pieces.clone() };
        let moved = |(mut last, first): (Pieces, &Pieces)| {
            last.retain(|cell, _| !first.contains_key(cell));
            last
        };
        let ghosts = last.into_iter().zip(&pieces).map(moved).collect();
        let mut counts = vec![0; trace.appearances.len()];
        trace.cells.iter().for_each(|&symbol| counts[symbol as usize] += 1);
        let (mut tiles, mut has_walls) = (BTreeMap::<_, Spread>::new(), false);
        for (&appearance, count) in trace.appearances.iter().zip(counts).filter(|(_, count)| *count > 0) {
            has_walls |= appearance == Appearance::Wall;
            if let Appearance::Tile { class, value, .. } = appearance {
                let spread = tiles.entry(class).or_default();
                spread.cells += count;
                spread.values = value
                    .map(|value| spread.values.map_or((value, value), |(low, high)| (low.min(value), high.max(value))));
            }
        }
        tiles.values_mut().for_each(|spread| spread.values = spread.values.filter(|(low, high)| low < high));
        Self { trace, at, heat, pieces, ghosts, tiles, has_walls }
    }

    /// For a scene of one step: it also outlines where pieces began, if they are few.
    pub fn with_beginnings(self) -> Self {
        let mut ghosts = pieces_after(self.trace, 0);
        ghosts.iter_mut().filter(|cells| cells.len() > MAX_BEGINNINGS).for_each(BTreeMap::clear);
        if self.at.is_some() { Self { ghosts, ..self } } else { self }
    }

    /// From the start to its step.
    pub fn moments(&self) -> &'a [Moment] {
        &self.trace.moments[..self.at.map_or(self.trace.moments.len(), |at| at + 1)]
    }

    /// Where the agent is drawn: at its step, or at the end of a path.
    pub fn agent(&self) -> Option<Pose> {
        let is_drawn = self.trace.has_agent && self.moments().len() > 1;
        self.moments().last().filter(|_| is_drawn).map(|moment| moment.pose)
    }

    /// Each with its heading, if it is the one that the run began in.
    pub fn starts(&self) -> impl Iterator<Item = Pose> {
        let first = self.trace.moments[0].pose;
        self.trace.starts.iter().map(move |&cell| if cell == first.cell { first } else { Pose { cell, heading: None } })
    }

    /// The bare puzzle has none.
    pub fn reached(&self) -> Option<&'a Bits> {
        self.trace.reached.as_ref().filter(|_| self.at.is_none() && self.heat.is_none())
    }

    /// The directions of each cell's best actions. The bare puzzle has none.
    pub fn policy(&self) -> &'a [(Cell, Direction)] {
        if self.at.is_none() { &self.trace.policy.arrows } else { &[] }
    }

    /// All that is drawn, with its name, and the symbols that the room has for it.
    pub fn key(&self) -> Vec<(Drawn, String, String)> {
        let trace = self.trace;
        let class = |drawn, class: ClassId| {
            let (name, symbols) = &trace.classes[class];
            let range =
                self.tiles.get(&class).and_then(|spread| spread.values).filter(|_| symbols.len() > MAX_SYMBOLS_IN_KEY);
            let listed = || {
                symbols.iter().take(MAX_SYMBOLS_IN_KEY).map(|symbol| printable(symbol)).collect::<Vec<_>>().join(" ")
            };
            (drawn, name.clone(), range.map_or_else(listed, |(low, high)| format!("{low} to {high}")))
        };
        let named = |drawn, name: &str| (drawn, name.to_owned(), String::new());
        let mut key = Vec::from_iter(self.has_walls.then(|| class(Drawn::Wall, WALL)));
        key.extend(self.tiles.keys().map(|&id| class(Drawn::Tile(id), id)));
        for (place, layer) in trace.layers.iter().enumerate() {
            let is_ever_there =
                || trace.moments.iter().flat_map(|moment| &moment.changes).any(|change| change.0 == place);
            let is_drawn =
                !self.pieces[place].is_empty() || self.at.is_some() && (!layer.cells.is_empty() || is_ever_there());
            key.extend(is_drawn.then(|| class(Drawn::Piece(place), layer.class)));
            let ghost =
                format!("{} at the {}", trace.classes[layer.class].0, if self.at.is_some() { "start" } else { "end" });
            key.extend((!self.ghosts[place].is_empty()).then(|| named(Drawn::Ghost(place), &ghost)));
        }
        key.extend((!trace.starts.is_empty()).then(|| class(Drawn::Start, START)));
        key.extend((!trace.goals.is_empty()).then(|| class(Drawn::Goal, GOAL)));
        key.extend(
            self.agent().map(|_| named(Drawn::Agent, if self.at.is_some() { "agent" } else { "agent at the end" })),
        );
        let has = |is_jump| {
            strokes(trace, self.moments()).flatten().any(|stroke| matches!(stroke, Stroke::Jump(..)) == is_jump)
        };
        key.extend(has(false).then(|| named(Drawn::Path, "path")));
        key.extend(has(true).then(|| named(Drawn::Jump, "jump")));
        if !self.policy().is_empty() {
            key.push(named(
                Drawn::Policy,
                if trace.policy.is_for_value { "best action for value" } else { "best action" },
            ));
        }
        key.extend(self.reached().map(|_| named(Drawn::Reached, "reached")));
        key.extend(self.heat.map(|heat| match heat.cells.iter().any(Option::is_some) {
            true => named(Drawn::Heat, &format!("{}, {} to {}", heat.measure.name(), heat.least, heat.greatest)),
            false => named(Drawn::Heat, &format!("{}, which no state has", heat.measure.name())),
        }));
        if let Some(heat) = self.heat
            && trace
                .size
                .cells()
                .zip(&heat.cells)
                .any(|(cell, number)| number.is_none() && trace.appearance(cell) != Appearance::Wall)
        {
            let or_else = if heat.measure == Measure::ToGoal { ", or no way on" } else { "" };
            key.push(named(Drawn::NoHeat, &format!("no number: never stood on{or_else}")));
        }
        key
    }

    /// Says which step it shows, with the vars then; or that the trace ends before the run does.
    pub fn note(&self) -> Option<String> {
        let (trace, traced) = (self.trace, self.trace.moments.len() - 1);
        let is_cut = trace.answer.steps > Some(traced as u64);
        let Some(at) = self.at else {
            return is_cut.then(|| format!("only the first {} are shown", counted(traced as u64, "step")));
        };
        let moment = &trace.moments[at];
        let vars: String =
            trace.vars.iter().zip(&moment.vars).map(|(name, value)| format!(", {name} = {value}")).collect();
        let steps = trace.answer.steps.unwrap_or(traced as u64);
        let place = if trace.has_agent { format!(", at {}", moment.pose.shown(trace.origin)) } else { String::new() };
        let step = if at == 0 {
            format!("the start{place}")
        } else {
            format!("step {at} of {steps}: {}{place}, cost {}", moment.label, moment.cost)
        };
        Some(printable(&(step + &vars)).into_owned())
    }
}

fn pieces_after(trace: &Trace, steps: usize) -> Vec<Pieces> {
    let mut pieces: Vec<Pieces> = trace.layers.iter().map(|layer| layer.cells.iter().copied().collect()).collect();
    for &(layer, cell, value) in trace.moments[..=steps].iter().flat_map(|moment| &moment.changes) {
        match value {
            Some(value) => pieces[layer].insert(cell, value),
            None => pieces[layer].remove(&cell),
        };
    }
    pieces
}
