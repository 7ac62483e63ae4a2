//! Ctrl-C. It ends the program at once, unless the command has asked to wind up by itself.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::console::say;
use crate::io::batch::tidy_and_exit;

static WIND_UP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

pub(super) fn listen() {
    let heard = || match WIND_UP.get() {
        Some(flag) if !flag.swap(true, Relaxed) => {}
        _ => exit(),
    };
    ctrlc::set_handler(heard).ok();
}

/// From now on, the first Ctrl-C only sets this flag. So do `kill` and closing the terminal.
pub(super) fn flag() -> Arc<AtomicBool> {
    let flag = WIND_UP.get_or_init(Arc::default);
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGTERM};
        signal_hook::flag::register(SIGTERM, flag.clone()).ok();
        // Under `nohup` there is no terminal, and a hang-up must stay ignored.
        if std::io::stderr().is_terminal() {
            signal_hook::flag::register(SIGHUP, flag.clone()).ok();
        }
    }
    flag.clone()
}

/// For when the command has wound up.
pub(super) fn exit_if_interrupted() {
    if WIND_UP.get().is_some_and(|flag| flag.load(Relaxed)) {
        exit();
    }
}

fn exit() -> ! {
    say(if std::io::stderr().is_terminal() { "\r\x1b[2Kinterrupted" } else { "interrupted" });
    tidy_and_exit(130)
}
