//! Works out what a picture shows of a trace, and the key that explains it.

use std::collections::BTreeMap;

use super::heat::{Heat, HeatMeasure};
use super::trail::{Stroke, strokes};
use crate::analysis::{Appearance, Trace, TraceStep};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Pose};
use crate::base::text::{counted, printable};
use crate::language::rule::tiles::{ClassId, GOAL, START, WALL};

const MAX_SYMBOLS_IN_KEY: usize = 10;
const MAX_START_OUTLINES: usize = 30;

/// The cells of a layer, each with its value, or 0.
pub(super) type Pieces = BTreeMap<Cell, i64>;

pub(super) struct Scene<'a> {
    pub trace: &'a Trace,
    /// The step that is shown. If it is `None`, the scene shows the room as given, and the whole path.
    pub at: Option<usize>,
    pub heat: Option<&'a Heat>,
    /// The cells of each layer at the step shown, or else at the start.
    pub pieces: Vec<Pieces>,
    /// The cells of each layer to draw in outline. If no step is selected, these are the cells that it has at the end
    /// but not at the start.
    pub ghosts: Vec<Pieces>,
    /// The fixed classes that the room has, other than floor and wall.
    pub tiles: BTreeMap<ClassId, Coverage>,
    has_walls: bool,
}

/// The number of cells that a class has in a room, and the range of their values.
#[derive(Default)]
pub(super) struct Coverage {
    pub cells: usize,
    /// The least and the greatest value, if they differ.
    pub values: Option<(Decimal, Decimal)>,
}

/// Something that a picture draws, and its key explains.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyEntry {
    Wall,
    Tile(ClassId),
    /// A piece of the layer with this index.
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
    /// Builds the scene. `at` must be a step that the trace has.
    pub fn new(trace: &'a Trace, at: Option<usize>, heat: Option<&'a Heat>) -> Self {
        let pieces = pieces_after(trace, at.unwrap_or(0));
        let mut ghosts = if at.is_none() { pieces_after(trace, trace.moments.len() - 1) } else { pieces.clone() };
        for (ghosts, pieces) in ghosts.iter_mut().zip(&pieces) {
            ghosts.retain(|cell, _| !pieces.contains_key(cell));
        }
        let mut counts = vec![0; trace.appearances.len()];
        for &symbol in &trace.cells {
            counts[symbol as usize] += 1;
        }
        let (mut tiles, mut has_walls) = (BTreeMap::<_, Coverage>::new(), false);
        for (&appearance, count) in trace.appearances.iter().zip(counts).filter(|(_, count)| *count > 0) {
            has_walls |= appearance == Appearance::Wall;
            if let Appearance::Tile { class, value, .. } = appearance {
                let coverage = tiles.entry(class).or_default();
                coverage.cells += count;
                coverage.values = value.map(|value| {
                    coverage.values.map_or((value, value), |(low, high)| (low.min(value), high.max(value)))
                });
            }
        }
        for coverage in tiles.values_mut() {
            coverage.values = coverage.values.filter(|(low, high)| low < high);
        }
        Self { trace, at, heat, pieces, ghosts, tiles, has_walls }
    }

    /// Adds outlines where the pieces started, for the layers that have few. It affects only a scene of one step.
    pub fn with_start_outlines(self) -> Self {
        let mut ghosts = pieces_after(self.trace, 0);
        for cells in &mut ghosts {
            if cells.len() > MAX_START_OUTLINES {
                cells.clear();
            }
        }
        if self.at.is_some() { Self { ghosts, ..self } } else { self }
    }

    /// Returns the moments from the start to the step shown.
    pub fn moments(&self) -> &'a [TraceStep] {
        &self.trace.moments[..self.at.map_or(self.trace.moments.len(), |at| at + 1)]
    }

    /// Returns where the agent is drawn, which is at the step shown or at the end of the path.
    pub fn agent(&self) -> Option<Pose> {
        let is_drawn = self.trace.has_agent && self.moments().len() > 1;
        self.moments().last().filter(|_| is_drawn).map(|moment| moment.pose)
    }

    /// Returns the starts. Only the one that the run began from has a heading.
    pub fn starts(&self) -> impl Iterator<Item = Pose> {
        let first = self.trace.moments[0].pose;
        self.trace.starts.iter().map(move |&cell| if cell == first.cell { first } else { Pose { cell, heading: None } })
    }

    /// Returns the reached cells, unless the scene shows one step or a heat map.
    pub fn reached(&self) -> Option<&'a Bits> {
        self.trace.reached.as_ref().filter(|_| self.at.is_none() && self.heat.is_none())
    }

    /// Returns the directions of each cell's best actions. A scene of one step has none.
    pub fn policy(&self) -> &'a [(Cell, Direction)] {
        if self.at.is_none() { &self.trace.policy.arrows } else { &[] }
    }

    /// Lists everything that is drawn, each with its name and the symbols that the room uses for it.
    pub fn key(&self) -> Vec<(KeyEntry, String, String)> {
        let trace = self.trace;
        let class = |drawn, class: ClassId| {
            let (name, symbols) = &trace.classes[class];
            let symbols = match self.tiles.get(&class).and_then(|coverage| coverage.values) {
                Some((low, high)) if symbols.len() > MAX_SYMBOLS_IN_KEY => format!("{low} to {high}"),
                _ => symbols
                    .iter()
                    .take(MAX_SYMBOLS_IN_KEY)
                    .map(|symbol| printable(symbol))
                    .collect::<Vec<_>>()
                    .join(" "),
            };
            (drawn, name.clone(), symbols)
        };
        let named = |drawn, name: &str| (drawn, name.to_owned(), String::new());
        let mut key = Vec::new();
        if self.has_walls {
            key.push(class(KeyEntry::Wall, WALL));
        }
        key.extend(self.tiles.keys().map(|&id| class(KeyEntry::Tile(id), id)));
        for (place, layer) in trace.layers.iter().enumerate() {
            let is_ever_there =
                || trace.moments.iter().flat_map(|moment| &moment.changes).any(|change| change.0 == place);
            let is_drawn =
                !self.pieces[place].is_empty() || self.at.is_some() && (!layer.cells.is_empty() || is_ever_there());
            if is_drawn {
                key.push(class(KeyEntry::Piece(place), layer.class));
            }
            if !self.ghosts[place].is_empty() {
                let when = if self.at.is_some() { "start" } else { "end" };
                key.push(named(KeyEntry::Ghost(place), &format!("{} at the {when}", trace.classes[layer.class].0)));
            }
        }
        if !trace.starts.is_empty() {
            key.push(class(KeyEntry::Start, START));
        }
        if !trace.goals.is_empty() {
            key.push(class(KeyEntry::Goal, GOAL));
        }
        if self.agent().is_some() {
            key.push(named(KeyEntry::Agent, if self.at.is_some() { "agent" } else { "agent at the end" }));
        }
        let has = |is_jump| {
            strokes(trace, self.moments()).flatten().any(|stroke| matches!(stroke, Stroke::Jump(..)) == is_jump)
        };
        if has(false) {
            key.push(named(KeyEntry::Path, "path"));
        }
        if has(true) {
            key.push(named(KeyEntry::Jump, "jump"));
        }
        if !self.policy().is_empty() {
            key.push(named(
                KeyEntry::Policy,
                if trace.policy.is_for_value { "best action for value" } else { "best action" },
            ));
        }
        if self.reached().is_some() {
            key.push(named(KeyEntry::Reached, "reached"));
        }
        if let Some(heat) = self.heat {
            let name = if heat.cells.iter().any(Option::is_some) {
                format!("{}, {} to {}", heat.measure.name(), heat.least, heat.greatest)
            } else {
                format!("{}, which no state has", heat.measure.name())
            };
            key.push(named(KeyEntry::Heat, &name));
            let mut cells = trace.size.cells().zip(&heat.cells);
            if cells.any(|(cell, number)| number.is_none() && trace.appearance(cell) != Appearance::Wall) {
                let or_else = if heat.measure == HeatMeasure::ToGoal { ", or no way on" } else { "" };
                key.push(named(KeyEntry::NoHeat, &format!("no number: never stood on{or_else}")));
            }
        }
        key
    }

    /// Describes the step shown and its vars. If no step is selected, it only warns when the trace is shorter than the
    /// run.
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
