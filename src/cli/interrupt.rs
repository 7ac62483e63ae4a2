//! Ctrl-C, and the other signals that ask a program to end.
//!
//! The program removes its partial files, and then dies of the signal, so that a shell's loop stops too. A command may
//! ask to wind up by itself first.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::io::batch::discard_partial_files;

static WIND_UP: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static HEARD: AtomicI32 = AtomicI32::new(0);

#[cfg(unix)]
pub(super) fn listen() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let hang_up = Some(SIGHUP).filter(|_| !ignores_hang_up());
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hang_up))
    {
        std::thread::spawn(move || signals.forever().for_each(hear));
    }
}

#[cfg(not(unix))]
pub(super) fn listen() {
    ctrlc::set_handler(|| hear(2)).ok();
}

/// Under `nohup` a hang-up must stay ignored. Linux says which signals are; elsewhere, having no terminal suggests it.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or(!std::io::stderr().is_terminal(), |mask| mask & 1 != 0)
}

fn hear(signal: i32) {
    HEARD.store(signal, Relaxed);
    if WIND_UP.get().is_none_or(|flag| flag.swap(true, Relaxed)) {
        die_if_interrupted();
    }
}

/// From now on, the first signal only sets this flag.
pub(super) fn flag() -> Arc<AtomicBool> {
    WIND_UP.get_or_init(Arc::default).clone()
}

pub(super) fn die_if_interrupted() {
    let signal = HEARD.load(Relaxed);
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
