//! The reference wallet as a program of its own, without the suite.

use plan_conformance_reference_wallet::ReferenceAdapter;

fn main() -> std::io::Result<()> {
    plan_conformance_adapter::serve(ReferenceAdapter::default())
}
