//! Runs long work without the GIL, and still answers Ctrl-C.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use roomwalk::Options;

const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// That of a main thread, which a deeply nested rule is known to fit.
const STACK_BYTES: usize = 8 << 20;

/// Python runs signal handlers on its main thread only, so `work` goes to another. If a handler raises, the options'
/// `cancel` is set, and the exception is returned once `work` has stopped.
pub fn run_detached<T: Send>(py: Python, options: &Options, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let cancel = |is_set| options.cancel.iter().for_each(|cancel| cancel.store(is_set, Ordering::Relaxed));
    cancel(false);
    py.detach(|| {
        thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _dropped_at_the_end = running;
                work()
            })?;
            while finished.recv_timeout(SIGNAL_POLL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| cancel(true))?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
