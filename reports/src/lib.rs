//! Result files of plan-conformance, and their renderers.
