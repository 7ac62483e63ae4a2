//! Ctrl-C. It ends the program at once, unless the command has asked to wind up by itself.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::console::say;
use crate::batch::tidy_and_exit;

static WIND_UP: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static HAS_COME: AtomicBool = AtomicBool::new(false);

pub(super) fn listen() {
    let heard = || match WIND_UP.get() {
        Some(flag) if !HAS_COME.swap(true, Relaxed) => flag.store(true, Relaxed),
        _ => exit(),
    };
    ctrlc::set_handler(heard).ok();
}

/// From now on, the first Ctrl-C only sets this flag.
pub(super) fn flag() -> Arc<AtomicBool> {
    WIND_UP.get_or_init(Arc::default).clone()
}

/// For when the command has wound up.
pub(super) fn exit_if_interrupted() {
    if HAS_COME.load(Relaxed) {
        exit();
    }
}

fn exit() -> ! {
    say(if std::io::stderr().is_terminal() { "\r\x1b[2Kinterrupted" } else { "interrupted" });
    tidy_and_exit(130)
}
