//! Drives a wallet through the plan-conformance cases and judges it.
