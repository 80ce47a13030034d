//! The whole exchange of a case, line by line, for `run --trace`.

use std::sync::OnceLock;

use plan_conformance_reports::inert_ends;

/// A longer line is shown by its two ends.
const MAX_CHARACTERS: usize = 4000;

/// One for the process, since a traced run has one case, and so one exchange at a time.
static SINK: OnceLock<fn(&str)> = OnceLock::new();

/// From now on, `sink` gets each line of the trace.
pub fn trace_to(sink: fn(&str)) {
    SINK.get_or_init(|| sink);
}

/// Notes what passed between two parties. `text` is built only in a traced run.
pub(crate) fn note<T: AsRef<[u8]>>(parties: &str, text: impl FnOnce() -> T) {
    if let Some(sink) = SINK.get() {
        for line in String::from_utf8_lossy(text().as_ref()).lines() {
            sink(&format!(
                "{parties:<16}  {}",
                inert_ends(line, MAX_CHARACTERS)
            ));
        }
    }
}
