//! The picture of one room, for `show` and the library.

use super::heat::{Heat, HeatMeasure};
use super::scene::Scene;
use super::{raster, sheet, svg, terminal};
use crate::analysis::Trace;
use crate::base::datum::Datum;
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::base::text::{counted, printable};
use crate::io::batch::Worker;
use crate::io::dataset::DatasetEntry;
use crate::io::results::{ResultLayout, ResultRow};

/// A longer run is drawn and traced only this far.
const MAX_STEPS: usize = 1_000_000;

/// The choice of what to draw of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct PictureOptions {
    /// The step to show in place of the whole run. `u64::MAX` stands for the last step.
    pub at: Option<u64>,
    pub heat: Option<HeatMeasure>,
    /// Whether the steps will be listed, so that the room must be run even for a picture of the bare puzzle.
    pub lists_steps: bool,
}

pub(crate) struct RoomPicture {
    trace: Trace,
    at: Option<usize>,
    heat: Option<Heat>,
    pub caption: String,
    /// Whether the room has an answer, and that answer matches any expectation.
    pub is_clean: bool,
    /// The values of its result row. A room that was not run has none.
    pub results: Vec<Datum<'static>>,
}

impl RoomPicture {
    /// Runs and traces a room. Returns [`Error::Dataset`] for a room that cannot be drawn.
    pub fn new(
        worker: &mut Worker,
        layout: &ResultLayout,
        entry: &DatasetEntry,
        view: PictureOptions,
    ) -> Result<Self, Error> {
        let dashes = worker.job.settings.reading.caller.words("--", "");
        if let Some(measure) = view.heat {
            measure.suits(worker.engines[0].rule()).map_err(|why| Error::Option(format!("{dashes}heat: {why}")))?;
        }
        // A heat map of values needs the arrows to show the policy that achieves those values.
        worker.engines[0].loaded.wanted.value |= view.heat == Some(HeatMeasure::Value);
        let is_bare = view.at == Some(0) && !view.lists_steps;
        let bad_room = |error| Error::Dataset(entry.placed(error).to_string());
        let trace = worker.trace(0, entry, (!is_bare).then_some(MAX_STEPS)).map_err(bad_room)?;
        let heat = view.heat.map(|measure| Heat::new(&worker.engines[0], measure)).transpose().map_err(bad_room)?;
        let last = trace.moments.len() - 1;
        let at = match view.at {
            Some(at) if at != u64::MAX && at > last as u64 => {
                let has = if trace.answer.steps > Some(last as u64) { "is drawn only for" } else { "has" };
                return Err(Error::Option(format!("{dashes}at {at}: this run {has} {}", counted(last as u64, "step"))));
            }
            at => at.map(|at| at.min(last as u64) as usize),
        };

        let row = ResultRow { answers: std::slice::from_ref(&trace.answer), ..worker.peek(entry) };
        if is_bare {
            let caption = printable(&format!("room {}", row.id())).into_owned();
            return Ok(Self { trace, at, heat, caption, is_clean: true, results: Vec::new() });
        }
        let values = layout.names.iter().zip(layout.data(&row)).skip(1);
        let values = values.filter(|(name, datum)| *name != "outcome" && *datum != Datum::Empty);
        let values: String = values.map(|(name, datum)| format!(", {name} {datum}")).collect();
        let caption = printable(&format!("room {}: {}{values}", row.id(), trace.answer.outcome.name())).into_owned();
        let is_clean = trace.answer.outcome.is_answer() && layout.misses(&row).is_none_or(|misses| misses.is_empty());
        let results = layout.data(&row).map(Datum::into_owned).collect();
        Ok(Self { trace, at, heat, caption, is_clean, results })
    }

    /// Creates a picture of the last state of a trace.
    pub fn of_state(trace: Trace) -> Self {
        let at = Some(trace.moments.len() - 1);
        Self { trace, at, heat: None, caption: "the room".to_owned(), is_clean: true, results: Vec::new() }
    }

    /// Returns the label of each action that is drawn.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.trace.moments[1..].iter().map(|moment| moment.label.as_str())
    }

    /// Selects one step, or the whole run if `step` is `None`.
    pub fn go_to(&mut self, step: Option<usize>) {
        self.at = step.map(|step| step.min(self.actions().len()));
    }

    /// Returns the room as SVG, its key as HTML, and a plain note on which step is shown.
    pub fn parts(&self) -> (String, String, Option<String>) {
        let scene = self.scene();
        (svg::room(&scene, &self.caption).into_string(), svg::key(&scene).into_string(), scene.note())
    }

    fn scene(&self) -> Scene<'_> {
        Scene::new(&self.trace, self.at, self.heat.as_ref())
    }

    /// Returns a standalone SVG document, with the caption and the key.
    pub fn svg(&self) -> String {
        sheet::sheet(&self.scene(), &self.caption)
    }

    #[cfg(feature = "cli")]
    pub fn text(&self, in_colour: bool) -> String {
        let scene = self.scene();
        terminal::terminal(&scene, in_colour) + &scene.note().map_or_else(String::new, |note| note + "\n")
    }

    /// Lists the run, with a line for each action.
    #[cfg(feature = "cli")]
    pub fn steps(&self) -> String {
        super::steps::steps(&self.trace)
    }
}

/// Draws the last state of a trace as text, with a key.
pub(crate) fn state_as_text(trace: &Trace) -> String {
    terminal::terminal(&Scene::new(trace, Some(trace.moments.len() - 1), None), false)
}

/// Draws the last state of a trace as pixels, in an image that has room for `cells`.
pub(crate) fn state_as_pixels(trace: &Trace, cells: Size) -> Vec<u8> {
    raster::pixels(&Scene::new(trace, Some(trace.moments.len() - 1), None), cells)
}
