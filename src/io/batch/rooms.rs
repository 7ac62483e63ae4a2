//! The one way through a run's rooms, which makes the checks that every command needs.

use super::job::Job;
use super::notes::Notes;
use super::pipeline::{self, Serial, Work};
use super::worker::Worker;
use crate::base::error::Error;
use crate::io::dataset::{Block, Dataset, Entry, Finder, MAP, OwnedEntry};
use crate::io::results::Layout;

/// Where the rooms come from.
pub(crate) enum Rooms<'a> {
    Dataset(&'a mut Dataset),
    InMemory(&'a [&'a OwnedEntry]),
}

/// Which of the rooms are wanted.
#[derive(Default)]
pub(crate) struct Span {
    /// Only the positions that leave the first when divided by the second.
    pub shard: Option<(u64, u64)>,
    /// So many rooms were done by an earlier run, which left these notes.
    pub done: u64,
    pub notes: Notes,
}

impl Job {
    /// Gives `work` the rooms, some at a time and on every thread, and `deliver` what it makes of them, in their order.
    /// `deliver` also hears how many rooms are then done. `bytes` says how much memory a chunk holds while it waits.
    pub fn each_room<C: Send>(
        &self,
        layout: &Layout,
        (mut rooms, span): (Rooms, Span),
        (work, bytes): (impl Fn(&mut Worker, &mut dyn Iterator<Item = Entry>) -> C + Sync, fn(&C) -> usize),
        mut deliver: impl FnMut(C, u64, &Notes) -> Result<(), Error> + Send,
    ) -> Result<(Notes, Serial), Error> {
        let guards_maps = matches!(&rooms, Rooms::Dataset(dataset) if self.must_guard_maps(dataset));
        let task = Task { job: self, layout, shard: span.shard, guards_maps, work, bytes };
        let read = || match &mut rooms {
            Rooms::Dataset(dataset) => Ok(dataset.next_block()?.map(Batch::Read)),
            Rooms::InMemory(entries) => {
                Ok(Some(std::mem::take(entries)).filter(|all| !all.is_empty()).map(Batch::InMemory))
            }
        };
        let mut notes = span.notes;
        let deliver = |done: Done<C>, count| {
            self.files.check()?;
            if self.settings.limits.is_cancelled() {
                return Err(Error::Cancelled);
            }
            notes.merge(done.notes);
            deliver(done.chunk?, count, &notes)
        };
        let serial = pipeline::run(&task, self.settings.threads, span.done, read, deliver)?;
        if let Rooms::Dataset(dataset) = rooms {
            dataset.check_all_unchanged()?;
        }
        Ok((notes, serial))
    }

    /// The first room that is wanted, with its position; or else how many rooms there are.
    pub fn first_room(
        &self,
        dataset: &mut Dataset,
        mut is_wanted: impl FnMut(&Entry) -> bool,
    ) -> Result<(Option<OwnedEntry>, u64), Error> {
        let (guards_maps, mut finder) = (self.must_guard_maps(dataset), Finder::new(&self.dialect, std::iter::empty()));
        let (mut found, mut position) = (None, 0);
        while (found.is_none() || guards_maps)
            && let Some(block) = dataset.next_block()?
        {
            for index in 0..block.len() {
                let entry = Entry::of(&block, index, position);
                if guards_maps {
                    self.guard_map(&entry, &mut finder);
                }
                if found.is_none() && is_wanted(&entry) {
                    found = Some(entry.to_owned());
                }
                position += u64::from(found.is_none());
                if found.is_some() && !guards_maps {
                    break;
                }
            }
        }
        Ok((found, position))
    }

    /// Whether an output could be a map of some room. Then every room is looked at, even one that is not run.
    fn must_guard_maps(&self, dataset: &Dataset) -> bool {
        (dataset.sample.is_partial || self.finds("map", &dataset.sample)) && self.files.would_replace()
    }

    fn guard_map(&self, entry: &Entry, finder: &mut Finder) {
        finder.look_at(&entry.record);
        if let Some(name) = finder.text(&entry.record, MAP) {
            let files = self.maps.newly_named(name.trim(), &entry.record, entry.folder);
            self.files.add_inputs(files.iter().map(|file| file.as_path()));
        }
    }
}

enum Batch<'a> {
    Read(Block),
    InMemory(&'a [&'a OwnedEntry]),
}

struct Done<C> {
    chunk: Result<C, Error>,
    notes: Notes,
}

struct Task<'a, W, C> {
    job: &'a Job,
    layout: &'a Layout,
    shard: Option<(u64, u64)>,
    guards_maps: bool,
    work: W,
    bytes: fn(&C) -> usize,
}

impl<'a, W, C: Send> Work for Task<'a, W, C>
where
    W: Fn(&mut Worker, &mut dyn Iterator<Item = Entry>) -> C + Sync,
{
    type Batch = Batch<'a>;
    type Chunk = Done<C>;

    fn len(batch: &Batch) -> usize {
        match batch {
            Batch::Read(block) => block.len(),
            Batch::InMemory(entries) => entries.len(),
        }
    }

    fn bytes(&self, done: &Done<C>) -> usize {
        done.chunk.as_ref().map_or(0, self.bytes)
    }

    fn worker(&self) -> impl FnMut(&Batch<'a>, &mut dyn Iterator<Item = (usize, u64)>) -> Done<C> {
        let mut worker = Worker::new(self.job, self.layout);
        let mut finder = Finder::new(&self.job.dialect, std::iter::empty());
        move |batch, items| {
            let mut entries = items.filter_map(|(index, position)| {
                let is_wanted = self.shard.is_none_or(|(shard, shards)| position % shards == shard);
                let entry = match batch {
                    _ if !is_wanted && !self.guards_maps => return None,
                    Batch::Read(block) => Entry::of(block, index, position),
                    Batch::InMemory(entries) => entries[index].at(position),
                };
                if self.guards_maps {
                    self.job.guard_map(&entry, &mut finder);
                }
                is_wanted.then_some(entry)
            });
            let chunk = (self.work)(&mut worker, &mut entries);
            Done { chunk: worker.stop.take().map_or(Ok(chunk), Err), notes: std::mem::take(&mut worker.notes) }
        }
    }
}
