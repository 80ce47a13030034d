//! The reference wallet of plan-conformance.
