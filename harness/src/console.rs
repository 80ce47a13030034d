//! Prints without a panic.
//!
//! `println!` panics once its reader has gone, as after `| head`, and the run's result would be lost.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

/// Writes a line to stderr, if it is still open.
pub fn to_stderr(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

/// Writes a line to stdout, if it is still open.
pub(crate) fn to_stdout(line: impl Display) {
    let _ = writeln!(stdout(), "{line}");
}
