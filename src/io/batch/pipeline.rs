//! The scheduler: numbered items in, chunks out in the same order.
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

pub(crate) trait Work: Sync {
    type Batch: Send + Sync;
    type Chunk: Send;

    fn len(batch: &Self::Batch) -> usize;
    fn bytes(&self, chunk: &Self::Chunk) -> usize;
    /// Makes one thread's function from a batch, and items of it, to their chunk. An item is its index in the batch
    /// and its position in the whole.
    fn worker(&self) -> impl FnMut(&Self::Batch, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk;
}

/// Time in the two steps that only one thread can be in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Serial {
    pub reading: Duration,
    pub writing: Duration,
}

struct Supply<B, R> {
    read: R,
    /// Unclaimed items by the position of the first.
    unclaimed: BTreeMap<u64, (Arc<B>, Range<usize>)>,
    next_position: u64,
    busy: usize,
    is_exhausted: bool,
    is_stopped: bool,
    error: Option<Error>,
    time: Duration,
}

struct Order<P, D> {
    deliver: D,
    /// By the position of the first item, with that after the last.
    waiting: BTreeMap<u64, (P, u64)>,
    delivered: u64,
    error: Option<Error>,
    time: Duration,
}

struct Pipeline<'w, W: Work, R, D> {
    work: &'w W,
    skip: u64,
    supply: Mutex<Supply<W::Batch, R>>,
    changed: Condvar,
    order: Mutex<Order<W::Chunk, D>>,
    waiting_bytes: AtomicUsize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// By default, with a thread for each core.
pub(crate) fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(8 << 20).build();
    pool.map_err(|error| Error::Io { action: "cannot start threads".to_owned(), source: std::io::Error::other(error) })
}

/// Works through every item but the first `skip`. `deliver` gets each chunk, and how many items are then done.
///
/// If reading fails, all that was read before is still delivered.
pub(crate) fn run<W: Work>(
    work: &W,
    threads: Option<usize>,
    skip: u64,
    read: impl FnMut() -> Result<Option<W::Batch>, Error> + Send,
    deliver: impl FnMut(W::Chunk, u64) -> Result<(), Error> + Send,
) -> Result<Serial, Error> {
    let supply = Supply {
        read,
        unclaimed: BTreeMap::new(),
        next_position: 0,
        busy: 0,
        is_exhausted: false,
        is_stopped: false,
        error: None,
        time: Duration::ZERO,
    };
    let order = Order { deliver, waiting: BTreeMap::new(), delivered: skip, error: None, time: Duration::ZERO };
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
    order.error.take().or(supply.error.take()).map_or(Ok(Serial { reading: supply.time, writing: order.time }), Err)
}

impl<W: Work, R, D> Pipeline<'_, W, R, D>
where
    R: FnMut() -> Result<Option<W::Batch>, Error>,
    D: FnMut(W::Chunk, u64) -> Result<(), Error>,
{
    fn serve(&self) {
        let mut worker = None;
        let mut claim_size = 1;
        while let Some((first, batch, mut items)) = self.claim(claim_size) {
            let (began, start) = (Instant::now(), items.start);
            // Quick items look at the clock less often.
            let between_looks = claim_size / 32 + 1;
            let mut in_time = std::iter::from_fn(|| {
                let done = items.start - start;
                let is_late = done > 0 && done % between_looks == 0 && began.elapsed() > 4 * CLAIM_TIME;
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

    fn claim(&self, most: usize) -> Option<(u64, Arc<W::Batch>, Range<usize>)> {
        let mut supply = lock(&self.supply);
        while !supply.is_stopped {
            if let Some((first, (batch, mut items))) = supply.unclaimed.pop_first() {
                // A small remainder is not worth another thread's fetching it.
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

    fn read(&self, supply: &mut Supply<W::Batch, R>) {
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

    /// False once a delivery has failed.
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
    use std::sync::atomic::AtomicU64;

    use super::*;

    /// Item 0 does not finish until every other has.
    struct SlowFirst {
        others: u64,
        finished: AtomicU64,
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
                    while position == 0 && self.finished.load(Relaxed) < self.others {
                        std::thread::yield_now();
                    }
                    self.finished.fetch_add(1, Relaxed);
                };
                items.map(|(_, position)| position).inspect(finish).collect()
            }
        }
    }

    #[test]
    fn a_slow_item_idles_no_other_thread_and_the_order_holds() {
        let (work, mut batches, mut delivered) =
            (SlowFirst { others: 999, finished: AtomicU64::new(0) }, 0..10, Vec::new());
        let deliver = |chunk, _| {
            delivered.extend(chunk);
            Ok(())
        };
        run(&work, Some(3), 0, || Ok(batches.next().map(|_| 100)), deliver).unwrap();
        assert_eq!(delivered, (0..1000).collect::<Vec<u64>>());
    }
}
