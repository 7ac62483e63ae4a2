//! Some episodes of one environment, stepped together. Arrays cross as bytes, which NumPy wraps without a copy.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use roomwalk::{Decimal, Environment, Episode, Options, Source, Training};

use crate::convert::{self, Given, exception};
use crate::interrupt::run_detached;
use crate::rule::Rule;

#[pyclass(frozen)]
pub struct Episodes {
    #[pyo3(get)]
    spaces: Py<Spaces>,
    environment: Arc<Environment>,
    options: Options,
    /// The rooms whose states have yet to be listed. That can take long, so it runs where Ctrl-C can stop it.
    unlisted: Arc<Mutex<HashSet<usize>>>,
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
    context: Vec<(String, f64, f64)>,
    states: usize,
    image_size: (usize, usize),
    has_chance: bool,
    has_rewards: bool,
    rooms: usize,
}

impl From<roomwalk::Spaces> for Spaces {
    fn from(spaces: roomwalk::Spaces) -> Self {
        Self {
            actions: spaces.actions,
            planes: spaces.planes,
            values: spaces.values,
            value_scale: spaces.value_scale,
            size: spaces.size,
            headings: spaces.headings,
            vars: spaces.vars.into_iter().map(|(name, range)| (name, *range.start(), *range.end())).collect(),
            context: spaces.context.into_iter().map(|(name, range)| (name, *range.start(), *range.end())).collect(),
            states: spaces.states,
            image_size: spaces.image_size,
            has_chance: spaces.has_chance,
            has_rewards: spaces.has_rewards,
            rooms: spaces.rooms,
        }
    }
}

type Bytes<'py> = Bound<'py, PyByteArray>;

impl Episodes {
    fn all(&self) -> MutexGuard<'_, Vec<Episode>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets each episode write so many bytes of one array.
    fn gather<'py>(&self, py: Python<'py>, each: usize, write: impl Fn(&Episode, &mut [u8])) -> PyResult<Bytes<'py>> {
        let all = self.all();
        PyByteArray::new_with(py, each * all.len(), |bytes| {
            for (episode, bytes) in all.iter().zip(bytes.chunks_exact_mut(each.max(1))) {
                write(episode, bytes);
            }
            Ok(())
        })
    }
}

fn write_words(bytes: &mut [u8], words: impl IntoIterator<Item = [u8; 8]>) {
    for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word;
    }
}

fn write_wholes(bytes: &mut [u8], numbers: &[i64]) {
    write_words(bytes, numbers.iter().map(|number| number.to_ne_bytes()));
}

#[pymethods]
impl Episodes {
    /// `rooms` is a path, or an iterator of dicts. `wishes` are the fields of a [`Training`].
    #[new]
    fn new(
        rule: &Rule,
        rooms: Bound<PyAny>,
        options: Given,
        count: usize,
        wishes: (bool, bool, Option<f64>),
    ) -> PyResult<Self> {
        let (py, options, path) = (rooms.py(), Options::from(options), rooms.extract::<PathBuf>().ok());
        let listed = if path.is_some() {
            Vec::new()
        } else {
            rooms.try_iter()?.map(|fields| Ok(convert::room(&fields?)?.0)).collect::<PyResult<_>>()?
        };
        let source = path.as_deref().map_or(Source::Rooms(&listed), Source::Path);
        let mut training = Training::default();
        (training.expert, training.state_numbers) = (wishes.0, wishes.1);
        if let Some(given) = wishes.2 {
            let refusal = || PyValueError::new_err(format!("penalty must be a number from 0 to 2^63, not {given}"));
            training.penalty = Some(Decimal::from_f64(given).filter(|_| given >= 0.0).ok_or_else(refusal)?);
        }
        let make = || Environment::with_training(&rule.0, &options, source, &training);
        let environment = Arc::new(run_detached(py, &options, make)?.map_err(exception)?);
        let spaces = Py::new(py, Spaces::from(environment.spaces().clone()))?;
        let all = Mutex::new((0..count).map(|_| environment.episode()).collect());
        let unlisted = (0..environment.spaces().rooms).filter(|_| training.expert || training.state_numbers).collect();
        Ok(Self { spaces, environment, options, unlisted: Arc::new(Mutex::new(unlisted)), all })
    }

    /// Each start is an episode's place, a room's position and a draw.
    fn restart(&self, py: Python, starts: Vec<(usize, usize, usize)>) -> PyResult<()> {
        let restart = || {
            let mut all = self.all();
            starts.iter().try_for_each(|&(place, room, draw)| all[place].restart(room, draw))
        };
        let unlisted = || self.unlisted.lock().unwrap_or_else(PoisonError::into_inner);
        if !starts.iter().any(|(_, room, _)| unlisted().contains(room)) {
            return restart().map_err(exception);
        }
        run_detached(py, &self.options, restart)?.map_err(exception)?;
        for (_, room, _) in &starts {
            unlisted().remove(room);
        }
        Ok(())
    }

    /// Steps the only episode. Returns the reward, and the outcome if it has ended.
    fn step_one(&self, action: i64, luck: f64) -> PyResult<(f64, Option<String>)> {
        let episode = &mut self.all()[0];
        Ok((reward(episode, action, luck)?, episode.outcome().map(str::to_owned)))
    }

    /// Takes 64-bit actions, a byte for each episode that is to rest, and under chance a random number for each. Returns
    /// the rewards, and which episodes have ended.
    fn step<'py>(&self, py: Python<'py>, actions: &[u8], resting: &[u8], luck: Vec<f64>) -> PyResult<[Bytes<'py>; 2]> {
        let rewards = PyByteArray::new_with(py, actions.len(), |rewards| {
            let (actions, rewards) = (actions.as_chunks().0, rewards.as_chunks_mut().0);
            for (place, episode) in self.all().iter_mut().enumerate().filter(|(place, _)| resting[*place] == 0) {
                let luck = luck.get(place).copied().unwrap_or_default();
                rewards[place] = reward(episode, i64::from_ne_bytes(actions[place]), luck)?.to_ne_bytes();
            }
            Ok(())
        })?;
        Ok([rewards, self.gather(py, 1, |episode, ended| ended[0] = episode.outcome().is_some().into())?])
    }

    fn outcomes(&self) -> Vec<Option<String>> {
        self.all().iter().map(|episode| episode.outcome().map(str::to_owned)).collect()
    }

    /// Returns the planes, values, headings, vars and contexts.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<[Bytes<'py>; 5]> {
        let Spaces { planes, values, size: (rows, cols), vars, context, .. } = self.spaces.get();
        Ok([
            self.gather(py, planes.len() * rows * cols, Episode::write_planes)?,
            self.gather(py, 8 * values.len() * rows * cols, |episode, bytes| write_wholes(bytes, episode.values()))?,
            self.gather(py, 8, |episode, bytes| write_wholes(bytes, &[episode.heading() as i64]))?,
            self.gather(py, 8 * vars.len(), |episode, bytes| write_wholes(bytes, episode.vars()))?,
            self.gather(py, 8 * context.len(), |episode, bytes| {
                write_words(bytes, episode.context().map(f64::to_ne_bytes))
            })?,
        ])
    }

    /// Returns the number of each episode's state. After a `stop` it is one that no state has.
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        let after_stop = self.spaces.get().states;
        self.gather(py, 8, |episode, bytes| write_wholes(bytes, &[episode.state().unwrap_or(after_stop) as i64]))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.gather(py, self.spaces.get().actions.len(), |episode, bytes| {
            for (byte, &applies) in bytes.iter_mut().zip(episode.mask()) {
                *byte = applies.into();
            }
        })
    }

    /// Returns the costs to the goal, the values, and masks of the best actions. A missing figure is the worst infinity.
    fn advise<'py>(&self, py: Python<'py>) -> PyResult<[Bytes<'py>; 3]> {
        let figures = |figure: fn(&Episode) -> Option<Decimal>, missing: f64| {
            self.gather(py, 8, |episode, bytes| {
                write_words(bytes, [figure(episode).map_or(missing, Decimal::to_f64).to_ne_bytes()])
            })
        };
        let best = self.gather(py, self.spaces.get().actions.len(), |episode, bytes| {
            for best in episode.best() {
                bytes[best] = 1;
            }
        });
        Ok([figures(Episode::to_goal, f64::INFINITY)?, figures(Episode::value, f64::NEG_INFINITY)?, best?])
    }

    fn texts(&self) -> Vec<String> {
        self.all().iter().map(Episode::text).collect()
    }

    fn pixels<'py>(&self, py: Python<'py>) -> Bytes<'py> {
        PyByteArray::new(py, &self.all().iter().flat_map(Episode::pixels).collect::<Vec<_>>())
    }

    /// Returns episodes of the same environment that go on from the same states by themselves.
    fn copy(&self, py: Python) -> PyResult<Self> {
        let mut all = Vec::new();
        for episode in self.all().iter() {
            let mut copy = self.environment.episode();
            copy.restore(&episode.save()).map_err(exception)?;
            all.push(copy);
        }
        let (spaces, environment, options) =
            (self.spaces.clone_ref(py), self.environment.clone(), self.options.clone());
        Ok(Self { spaces, environment, options, unlisted: self.unlisted.clone(), all: Mutex::new(all) })
    }

    fn save(&self) -> Vec<String> {
        self.all().iter().map(Episode::save).collect()
    }

    fn restore(&self, py: Python, saved: Vec<String>) -> PyResult<()> {
        let restore = || self.all().iter_mut().zip(&saved).try_for_each(|(episode, saved)| episode.restore(saved));
        run_detached(py, &self.options, restore)?.map_err(exception)
    }
}

fn reward(episode: &mut Episode, action: i64, luck: f64) -> PyResult<f64> {
    let action =
        usize::try_from(action).map_err(|_| PyValueError::new_err(format!("an action's number cannot be {action}")))?;
    Ok(episode.act(action, luck).map_err(exception)?.to_f64())
}
