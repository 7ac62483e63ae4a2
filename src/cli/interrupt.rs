//! Handles Ctrl-C, and the other signals that ask a program to end.
//!
//! The program removes its partial files, and then dies of the signal, so that a shell's loop stops too. A command may
//! ask to stop gracefully first, in which case only a second signal ends it at once.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::io::batch::discard_partial_files;

static STOP_REQUESTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static LAST_SIGNAL: AtomicI32 = AtomicI32::new(0);

#[cfg(unix)]
pub(super) fn listen() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let hang_up = Some(SIGHUP).filter(|_| !ignores_hang_up());
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hang_up))
    {
        std::thread::spawn(move || {
            for signal in signals.forever() {
                handle_signal(signal);
            }
        });
    }
}

#[cfg(not(unix))]
pub(super) fn listen() {
    ctrlc::set_handler(|| handle_signal(2)).ok();
}

/// Returns whether `SIGHUP` was ignored at startup, as under `nohup`, and so must stay ignored. Linux reports the
/// ignored signals. Elsewhere, having no terminal is taken as the sign.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or(!std::io::stderr().is_terminal(), |mask| mask & 1 != 0)
}

fn handle_signal(signal: i32) {
    LAST_SIGNAL.store(signal, Relaxed);
    if STOP_REQUESTED.get().is_none_or(|flag| flag.swap(true, Relaxed)) {
        die_if_interrupted();
    }
}

/// Returns a cancellation flag. Once this has been called, the first signal only sets the flag.
pub(super) fn flag() -> Arc<AtomicBool> {
    STOP_REQUESTED.get_or_init(Arc::default).clone()
}

pub(super) fn die_if_interrupted() {
    let signal = LAST_SIGNAL.load(Relaxed);
    if signal == 0 {
        return;
    }
    let _no_new_files = discard_partial_files();
    let clear_line = if std::io::stderr().is_terminal() { "\r\x1b[2K" } else { "" };
    writeln!(std::io::stderr(), "{clear_line}interrupted").ok();
    #[cfg(unix)]
    signal_hook::low_level::emulate_default_handler(signal).ok();
    std::process::exit(128 + signal)
}
