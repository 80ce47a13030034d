//! The rule catalogue and JSON cases of plan-conformance.
