use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// A contract that is on the chain in every chain case.
#[derive(Debug, Deserialize)]
pub struct Fixture {
    /// Its address, in lower-case hex.
    pub address: String,
    /// Its runtime code, in hex.
    pub code: String,
}

/// The fixtures, by the name that a case's templates use.
pub fn fixtures() -> &'static BTreeMap<String, Fixture> {
    static FIXTURES: LazyLock<BTreeMap<String, Fixture>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../fixtures/fixtures.json"))
            .expect("fixtures.json is generated")
    });
    &FIXTURES
}
