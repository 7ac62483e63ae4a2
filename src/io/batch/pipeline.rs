//! Schedules numbered items on a pool of threads, and delivers the resulting chunks in the items' order.
//!
//! There is no reader or writer thread. A worker that finds no items reads the next batch, and one that completes the
//! next chunk in order delivers it. Workers claim as many items as take about a millisecond, and give back the rest
//! of a claim that runs long, so a slow room holds up only its own thread.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use crate::base::error::Error;

const CLAIM_TIME: Duration = Duration::from_millis(1);
/// Reading pauses while this many bytes of results wait behind a slow room.
const MAX_WAITING: usize = 16 << 20;

/// A computation that turns batches of items into chunks of results.
pub(crate) trait Work: Sync {
    type Batch: Send + Sync;
    type Chunk: Send;

    fn len(batch: &Self::Batch) -> usize;
    fn bytes(&self, chunk: &Self::Chunk) -> usize;
    /// Creates one thread's function, which turns some items of a batch into their chunk. Each item is given as its
    /// index in the batch and its position in the whole input.
    fn worker(&self) -> impl FnMut(&Self::Batch, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk;
}

/// The time spent in the two stages that only one thread can be in at once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SerialTimes {
    pub reading: Duration,
    pub writing: Duration,
}

/// The reader, and the items that it has read but no worker has claimed.
struct InputQueue<B, R> {
    read: R,
    /// Ranges of unclaimed items, keyed by the position of their first item.
    unclaimed: BTreeMap<u64, (Arc<B>, Range<usize>)>,
    next_position: u64,
    /// The number of workers that hold a claim, and so may yet give items back.
    busy: usize,
    is_exhausted: bool,
    is_stopped: bool,
    error: Option<Error>,
    time: Duration,
}

/// Holds finished chunks until all earlier ones have been delivered.
struct ReorderBuffer<P, D> {
    deliver: D,
    /// Each waiting chunk and the position after its last item, keyed by the position of its first.
    waiting: BTreeMap<u64, (P, u64)>,
    delivered: u64,
    error: Option<Error>,
    time: Duration,
}

struct Pipeline<'w, W: Work, R, D> {
    work: &'w W,
    skip: u64,
    supply: Mutex<InputQueue<W::Batch, R>>,
    changed: Condvar,
    order: Mutex<ReorderBuffer<W::Chunk, D>>,
    waiting_bytes: AtomicUsize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Builds a thread pool, which by default has a thread for each core.
pub(crate) fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(8 << 20).build();
    pool.map_err(|error| Error::Io { action: "cannot start threads".to_owned(), source: std::io::Error::other(error) })
}

/// Processes every item but the first `skip`. `deliver` gets each chunk, and the number of items done so far.
///
/// If reading fails, all that was read before is still delivered.
pub(crate) fn run<W: Work>(
    work: &W,
    threads: Option<usize>,
    skip: u64,
    read: impl FnMut() -> Result<Option<W::Batch>, Error> + Send,
    deliver: impl FnMut(W::Chunk, u64) -> Result<(), Error> + Send,
) -> Result<SerialTimes, Error> {
    let supply = InputQueue {
        read,
        unclaimed: BTreeMap::new(),
        next_position: 0,
        busy: 0,
        is_exhausted: false,
        is_stopped: false,
        error: None,
        time: Duration::ZERO,
    };
    let order = ReorderBuffer { deliver, waiting: BTreeMap::new(), delivered: skip, error: None, time: Duration::ZERO };
    let pipeline = Pipeline {
        work,
        skip,
        supply: Mutex::new(supply),
        changed: Condvar::new(),
        order: Mutex::new(order),
        waiting_bytes: AtomicUsize::new(0),
    };
    if cfg!(target_family = "wasm") {
        // WebAssembly has no threads.
        pipeline.serve();
    } else {
        pool(threads)?.broadcast(|_| {
            if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pipeline.serve())) {
                // The others would wait for this thread's claim for ever.
                lock(&pipeline.supply).is_stopped = true;
                pipeline.changed.notify_all();
                std::panic::resume_unwind(panic);
            }
        });
    }
    let (mut supply, mut order) = (lock(&pipeline.supply), lock(&pipeline.order));
    match order.error.take().or(supply.error.take()) {
        Some(error) => Err(error),
        None => Ok(SerialTimes { reading: supply.time, writing: order.time }),
    }
}

impl<W: Work, R, D> Pipeline<'_, W, R, D>
where
    R: FnMut() -> Result<Option<W::Batch>, Error>,
    D: FnMut(W::Chunk, u64) -> Result<(), Error>,
{
    /// Runs one thread's loop, which claims items, processes them and delivers their chunk until none are left.
    fn serve(&self) {
        let mut worker = None;
        let mut claim_size = 1;
        while let Some((first, batch, mut items)) = self.claim(claim_size) {
            let (began, start) = (Instant::now(), items.start);
            // A large claim means that items are quick, so the clock is read less often.
            let clock_interval = claim_size / 32 + 1;
            let mut in_time = std::iter::from_fn(|| {
                let done = items.start - start;
                let is_late = done > 0 && done % clock_interval == 0 && began.elapsed() > 4 * CLAIM_TIME;
                if is_late { None } else { Some((items.next()?, first + done as u64)) }
            });
            let chunk = worker.get_or_insert_with(|| self.work.worker())(&batch, &mut in_time);
            let done = items.start - start;
            let fits = done as f64 * CLAIM_TIME.as_secs_f64() / began.elapsed().as_secs_f64();
            claim_size = (fits as usize).clamp(1, 4 * claim_size);

            let end = first + done as u64;
            let is_delivered = self.deliver(first, end, chunk);
            let mut supply = lock(&self.supply);
            if !items.is_empty() {
                supply.unclaimed.insert(end, (batch, items));
            }
            supply.busy -= 1;
            supply.is_stopped |= !is_delivered;
            self.changed.notify_all();
        }
    }

    /// Claims about `most` items, reading or waiting if there are none. Returns the first one's position, their batch
    /// and their indices in it, or `None` when the run is over.
    fn claim(&self, most: usize) -> Option<(u64, Arc<W::Batch>, Range<usize>)> {
        let mut supply = lock(&self.supply);
        while !supply.is_stopped {
            if let Some((first, (batch, mut items))) = supply.unclaimed.pop_first() {
                // A small remainder is taken too, since it is not worth another thread's claim.
                if items.len() > most + most / 4 {
                    supply.unclaimed.insert(first + most as u64, (batch.clone(), items.start + most..items.end));
                    items.end = items.start + most;
                    self.changed.notify_all();
                }
                supply.busy += 1;
                return Some((first, batch, items));
            }
            if !supply.is_exhausted && self.waiting_bytes.load(Relaxed) <= MAX_WAITING {
                self.read(&mut supply);
            } else if supply.is_exhausted && supply.busy == 0 {
                break;
            } else {
                supply = self.changed.wait(supply).unwrap_or_else(PoisonError::into_inner);
            }
        }
        None
    }

    fn read(&self, supply: &mut InputQueue<W::Batch, R>) {
        let began = Instant::now();
        match (supply.read)() {
            Ok(Some(batch)) => {
                let (first, len) = (supply.next_position, W::len(&batch));
                let skipped = self.skip.saturating_sub(first).min(len as u64);
                supply.next_position += len as u64;
                if skipped < len as u64 {
                    supply.unclaimed.insert(first + skipped, (Arc::new(batch), skipped as usize..len));
                }
            }
            end => (supply.is_exhausted, supply.error) = (true, end.err()),
        }
        supply.time += began.elapsed();
    }

    /// Queues a chunk, and delivers all that are next in order. Returns false once a delivery has failed.
    fn deliver(&self, first: u64, end: u64, chunk: W::Chunk) -> bool {
        let weight = |chunk: &W::Chunk| self.work.bytes(chunk) + 1024;
        let order = &mut *lock(&self.order);
        let began = Instant::now();
        self.waiting_bytes.fetch_add(weight(&chunk), Relaxed);
        order.waiting.insert(first, (chunk, end));
        while order.error.is_none()
            && let Some((chunk, end)) = order.waiting.remove(&order.delivered)
        {
            self.waiting_bytes.fetch_sub(weight(&chunk), Relaxed);
            order.delivered = end;
            order.error = (order.deliver)(chunk, end).err();
        }
        order.time += began.elapsed();
        order.error.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A workload in which item 0 does not finish until every other item has.
    struct SlowFirst {
        others: u64,
        finished: Mutex<u64>,
        finished_changed: Condvar,
    }

    impl Work for SlowFirst {
        type Batch = usize;
        type Chunk = Vec<u64>;

        fn len(batch: &usize) -> usize {
            *batch
        }

        fn bytes(&self, _: &Vec<u64>) -> usize {
            0
        }

        fn worker(&self) -> impl FnMut(&usize, &mut dyn Iterator<Item = (usize, u64)>) -> Vec<u64> {
            |_, items| {
                let finish = |&position: &u64| {
                    let must_wait = |finished: &mut u64| position == 0 && *finished < self.others;
                    let mut finished = self.finished_changed.wait_while(lock(&self.finished), must_wait).unwrap();
                    *finished += 1;
                    self.finished_changed.notify_all();
                };
                items.map(|(_, position)| position).inspect(finish).collect()
            }
        }
    }

    #[test]
    fn a_slow_item_idles_no_other_thread_and_the_order_holds() {
        let work = SlowFirst { others: 999, finished: Mutex::new(0), finished_changed: Condvar::new() };
        let (mut batches, mut delivered) = (0..10, Vec::new());
        let deliver = |chunk, _| {
            delivered.extend(chunk);
            Ok(())
        };
        run(&work, Some(3), 0, || Ok(batches.next().map(|_| 100)), deliver).unwrap();
        assert_eq!(delivered, (0..1000).collect::<Vec<u64>>());
    }
}
