//! The `plan-conformance` program.

fn main() {}
