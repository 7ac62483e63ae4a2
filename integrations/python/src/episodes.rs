//! Some episodes of one environment, stepped together. Arrays cross as bytes, which NumPy wraps without a copy.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use roomwalk::{Environment, Episode, Options, Source};

use crate::convert::{self, Given, exception};
use crate::interrupt::run_detached;
use crate::rule::Rule;

#[pyclass(frozen)]
pub struct Episodes {
    #[pyo3(get)]
    spaces: Py<Spaces>,
    options: Options,
    is_expert: bool,
    all: Mutex<Vec<Episode>>,
}

#[pyclass(frozen, get_all)]
struct Spaces {
    actions: Vec<String>,
    planes: Vec<String>,
    values: Vec<String>,
    value_scale: i64,
    size: (usize, usize),
    headings: usize,
    vars: Vec<(String, i64, i64)>,
    rooms: usize,
}

type Bytes<'py> = Bound<'py, PyByteArray>;

impl Episodes {
    fn all(&self) -> MutexGuard<'_, Vec<Episode>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// So many bytes from each episode.
    fn gather<'py>(&self, py: Python<'py>, each: usize, write: impl Fn(&Episode, &mut [u8])) -> PyResult<Bytes<'py>> {
        let all = self.all();
        PyByteArray::new_with(py, each * all.len(), |bytes| {
            all.iter().zip(bytes.chunks_exact_mut(each.max(1))).for_each(|(episode, bytes)| write(episode, bytes));
            Ok(())
        })
    }
}

fn write_numbers(bytes: &mut [u8], numbers: &[i64]) {
    bytes.as_chunks_mut().0.iter_mut().zip(numbers).for_each(|(bytes, number)| *bytes = number.to_ne_bytes());
}

#[pymethods]
impl Episodes {
    /// `rooms` is a path, or an iterator of dicts.
    #[new]
    fn new(rule: &Rule, rooms: Bound<PyAny>, options: Given, count: usize, is_expert: bool) -> PyResult<Self> {
        let (py, options, path) = (rooms.py(), Options::from(options), rooms.extract::<PathBuf>().ok());
        let listed = if path.is_some() {
            Vec::new()
        } else {
            rooms.try_iter()?.map(|fields| Ok(convert::room(&fields?)?.0)).collect::<PyResult<_>>()?
        };
        let source = path.as_deref().map_or(Source::Rooms(&listed), Source::Path);
        let make = if is_expert { Environment::with_expert } else { Environment::new };
        let environment = run_detached(py, &options, || make(&rule.0, &options, source))?.map_err(exception)?;
        let roomwalk::Spaces { actions, planes, values, value_scale, size, headings, vars, rooms, .. } =
            environment.spaces().clone();
        let vars = vars.into_iter().map(|(name, range)| (name, *range.start(), *range.end())).collect();
        let spaces = Py::new(py, Spaces { actions, planes, values, value_scale, size, headings, vars, rooms })?;
        Ok(Self { spaces, options, is_expert, all: Mutex::new((0..count).map(|_| environment.episode()).collect()) })
    }

    /// Each is an episode's place, a room's position and a draw.
    fn restart(&self, py: Python, starts: Vec<[usize; 3]>) -> PyResult<()> {
        let restart = || {
            let mut all = self.all();
            starts.iter().try_for_each(|&[place, room, draw]| all[place].restart(room, draw))
        };
        // Only an expert's room can take long.
        if self.is_expert { run_detached(py, &self.options, restart)? } else { restart() }.map_err(exception)
    }

    /// For one episode: the reward, and the outcome if it has ended.
    fn step_one(&self, action: i64) -> PyResult<(f64, Option<String>)> {
        let episode = &mut self.all()[0];
        Ok((reward(episode, action)?, episode.outcome().map(str::to_owned)))
    }

    /// Takes 64-bit actions, and a byte for each episode that is to rest. Gives the rewards, and which have ended.
    fn step<'py>(&self, py: Python<'py>, actions: &[u8], resting: &[u8]) -> PyResult<[Bytes<'py>; 2]> {
        let mut all = self.all();
        let rewards = PyByteArray::new_with(py, actions.len(), |rewards| {
            let steps = actions.as_chunks().0.iter().zip(rewards.as_chunks_mut().0);
            for ((episode, _), (&action, bytes)) in
                all.iter_mut().zip(resting).zip(steps).filter(|((_, rests), _)| **rests == 0)
            {
                *bytes = reward(episode, i64::from_ne_bytes(action))?.to_ne_bytes();
            }
            Ok(())
        })?;
        drop(all);
        Ok([rewards, self.gather(py, 1, |episode, ended| ended[0] = episode.outcome().is_some().into())?])
    }

    fn outcomes(&self) -> Vec<Option<String>> {
        self.all().iter().map(|episode| episode.outcome().map(str::to_owned)).collect()
    }

    /// Planes, values, headings, vars and masks.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<[Bytes<'py>; 5]> {
        let Spaces { actions, planes, values, size: (rows, cols), vars, .. } = self.spaces.get();
        let write_mask = |episode: &Episode, bytes: &mut [u8]| {
            bytes.iter_mut().zip(episode.mask()).for_each(|(byte, &applies)| *byte = applies.into());
        };
        Ok([
            self.gather(py, planes.len() * rows * cols, Episode::write_planes)?,
            self.gather(py, 8 * values.len() * rows * cols, |episode, bytes| write_numbers(bytes, episode.values()))?,
            self.gather(py, 8, |episode, bytes| write_numbers(bytes, &[episode.heading() as i64]))?,
            self.gather(py, 8 * vars.len(), |episode, bytes| write_numbers(bytes, episode.vars()))?,
            self.gather(py, actions.len(), write_mask)?,
        ])
    }

    /// The costs to the goal, infinite where there is no way, and masks of the best actions.
    fn advise<'py>(&self, py: Python<'py>) -> PyResult<[Bytes<'py>; 2]> {
        let to_goal = |episode: &Episode| episode.to_goal().map_or(f64::INFINITY, |cost| cost.to_f64());
        Ok([
            self.gather(py, 8, |episode, bytes| bytes.copy_from_slice(&to_goal(episode).to_ne_bytes()))?,
            self.gather(py, self.spaces.get().actions.len(), |episode, bytes| {
                episode.best().into_iter().for_each(|best| bytes[best] = 1)
            })?,
        ])
    }
}

fn reward(episode: &mut Episode, action: i64) -> PyResult<f64> {
    let action =
        usize::try_from(action).map_err(|_| PyValueError::new_err(format!("an action's number cannot be {action}")))?;
    // Subtracting gives 0 where negating would give -0.
    Ok(0.0 - episode.step(action).map_err(exception)?.to_f64())
}
