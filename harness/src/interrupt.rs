//! Whether the user has asked the run to stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::error::COULD_NOT_RUN;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static LISTENERS: AtomicUsize = AtomicUsize::new(0);

/// Turns Ctrl-C and SIGTERM into a request to stop, until it is dropped.
pub(crate) struct Listener(());

impl Listener {
    pub(crate) fn start() -> Self {
        LISTENERS.fetch_add(1, Ordering::Relaxed);
        // A handler cannot be removed, and a test program goes on to other tests after ours.
        // Setting it fails if there is one already, which then stays.
        let _ = ctrlc::set_handler(|| match LISTENERS.load(Ordering::Relaxed) {
            0 => std::process::exit(COULD_NOT_RUN.into()),
            _ => request(),
        });
        Self(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        LISTENERS.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(crate) fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
