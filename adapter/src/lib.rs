//! The trait and stdio protocol that connect a wallet to plan-conformance.
