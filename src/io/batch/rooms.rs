//! Iterates over a run's rooms, making the checks that every command needs.

use super::job::Job;
use super::notes::RunNotes;
use super::pipeline::{self, SerialTimes, Work};
use super::worker::Worker;
use crate::base::error::Error;
use crate::io::dataset::{Dataset, DatasetEntry, FieldFinder, MAP, OwnedEntry, RecordBlock};
use crate::io::results::ResultLayout;

/// The source of a run's rooms.
pub(crate) enum RoomSource<'a> {
    Dataset(&'a mut Dataset),
    InMemory(&'a [&'a OwnedEntry]),
}

/// The part of the input that is to be evaluated.
#[derive(Default)]
pub(crate) struct RoomSelection {
    /// An index and a count. A room is evaluated only if `position % count == index`.
    pub shard: Option<(u64, u64)>,
    /// The number of rooms that an earlier run finished, which are skipped.
    pub done: u64,
    /// The notes that the earlier run left.
    pub notes: RunNotes,
}

impl Job {
    /// Calls `work` on chunks of rooms, on every thread, and passes the results to `deliver` in the rooms' order.
    /// `deliver` also gets the number of rooms done and the notes so far. `bytes` estimates the memory that a result
    /// holds while it waits.
    pub fn each_room<C: Send>(
        &self,
        layout: &ResultLayout,
        (mut rooms, selection): (RoomSource, RoomSelection),
        (work, bytes): (impl Fn(&mut Worker, &mut dyn Iterator<Item = DatasetEntry>) -> C + Sync, fn(&C) -> usize),
        mut deliver: impl FnMut(C, u64, &RunNotes) -> Result<(), Error> + Send,
    ) -> Result<(RunNotes, SerialTimes), Error> {
        let guards_maps = matches!(&rooms, RoomSource::Dataset(dataset) if self.must_guard_maps(dataset));
        let task = RoomTask { job: self, layout, shard: selection.shard, guards_maps, work, bytes };
        let read = || match &mut rooms {
            RoomSource::Dataset(dataset) => Ok(dataset.next_block()?.map(RoomBatch::Read)),
            RoomSource::InMemory([]) => Ok(None),
            RoomSource::InMemory(entries) => Ok(Some(RoomBatch::InMemory(std::mem::take(entries)))),
        };
        let mut notes = selection.notes;
        let deliver = |(chunk, new_notes): (Result<C, Error>, RunNotes), count| {
            self.files.check()?;
            if self.settings.limits.is_cancelled() {
                return Err(Error::Cancelled);
            }
            notes.merge(new_notes);
            deliver(chunk?, count, &notes)
        };
        let serial = pipeline::run(&task, self.settings.threads, selection.done, read, deliver)?;
        if let RoomSource::Dataset(dataset) = rooms {
            dataset.check_all_unchanged()?;
        }
        Ok((notes, serial))
    }

    /// Returns the first room that `is_wanted` accepts, and its position. If there is none, the number returned is the
    /// count of all rooms.
    pub fn first_room(
        &self,
        dataset: &mut Dataset,
        mut is_wanted: impl FnMut(&DatasetEntry) -> bool,
    ) -> Result<(Option<OwnedEntry>, u64), Error> {
        let (guards_maps, mut finder) =
            (self.must_guard_maps(dataset), FieldFinder::new(&self.dialect, std::iter::empty()));
        let (mut found, mut position) = (None, 0);
        while (found.is_none() || guards_maps)
            && let Some(block) = dataset.next_block()?
        {
            for index in 0..block.len() {
                let entry = DatasetEntry::of(&block, index, position);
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

    /// Returns whether an output could overwrite a map that some room names. If so, every room must be inspected, even
    /// one that is not evaluated.
    fn must_guard_maps(&self, dataset: &Dataset) -> bool {
        (dataset.sample.is_partial || self.finds("map", &dataset.sample)) && self.files.would_replace()
    }

    /// Registers the map files that the room names as inputs, so that no output overwrites them.
    fn guard_map(&self, entry: &DatasetEntry, finder: &mut FieldFinder) {
        finder.look_at(&entry.record);
        if let Some(name) = finder.text(&entry.record, MAP) {
            let files = self.maps.newly_named(name.trim(), &entry.record, entry.folder);
            self.files.add_inputs(files.iter().map(|file| file.as_path()));
        }
    }
}

enum RoomBatch<'a> {
    Read(RecordBlock),
    InMemory(&'a [&'a OwnedEntry]),
}

struct RoomTask<'a, W, C> {
    job: &'a Job,
    layout: &'a ResultLayout,
    shard: Option<(u64, u64)>,
    guards_maps: bool,
    work: W,
    bytes: fn(&C) -> usize,
}

impl<'a, W, C: Send> Work for RoomTask<'a, W, C>
where
    W: Fn(&mut Worker, &mut dyn Iterator<Item = DatasetEntry>) -> C + Sync,
{
    type Batch = RoomBatch<'a>;
    type Chunk = (Result<C, Error>, RunNotes);

    fn len(batch: &RoomBatch) -> usize {
        match batch {
            RoomBatch::Read(block) => block.len(),
            RoomBatch::InMemory(entries) => entries.len(),
        }
    }

    fn bytes(&self, (chunk, _): &Self::Chunk) -> usize {
        chunk.as_ref().map_or(0, self.bytes)
    }

    fn worker(&self) -> impl FnMut(&RoomBatch<'a>, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk {
        let mut worker = Worker::new(self.job, self.layout);
        let mut finder = FieldFinder::new(&self.job.dialect, std::iter::empty());
        move |batch, items| {
            let mut entries = items.filter_map(|(index, position)| {
                let is_wanted = self.shard.is_none_or(|(shard, shards)| position % shards == shard);
                let entry = match batch {
                    _ if !is_wanted && !self.guards_maps => return None,
                    RoomBatch::Read(block) => DatasetEntry::of(block, index, position),
                    RoomBatch::InMemory(entries) => entries[index].at(position),
                };
                if self.guards_maps {
                    self.job.guard_map(&entry, &mut finder);
                }
                is_wanted.then_some(entry)
            });
            let chunk = (self.work)(&mut worker, &mut entries);
            (worker.stop.take().map_or(Ok(chunk), Err), std::mem::take(&mut worker.notes))
        }
    }
}
