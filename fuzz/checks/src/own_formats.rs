//! The suite's own readers: whatever they are given, what they show is short and printable.

use plan_conformance_reports::{Report, terminal};

use crate::bounds::assert_printable;

/// An adapter's stdout.
#[cfg(feature = "whole")]
pub fn protocol(bytes: &[u8]) {
    for shown in plan_conformance_harness::driver::read_output(bytes) {
        assert_printable(&shown);
        assert!(shown.len() < 8192, "{shown}");
    }
}

/// Result files.
pub fn result_file(bytes: &[u8]) {
    let Ok(report) = Report::from_json(bytes) else {
        return;
    };
    assert_eq!(
        Report::from_json(&serde_json::to_vec(&report).unwrap()).unwrap(),
        report
    );
    let failures = report.cases.iter().map(|it| terminal::failure(it, ""));
    for text in failures.chain([terminal::summary(&report)]) {
        text.split('\n').for_each(assert_printable);
    }
}
