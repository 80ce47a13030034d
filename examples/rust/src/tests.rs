//! The suite from an ordinary `#[test]`, which can call private functions such as `body`.

use plan_conformance_contract::{ArtifactType, TokenList};
use plan_conformance_harness::adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};
use plan_conformance_harness::{Profile, Suite};

struct Tokens;

impl Adapter for Tokens {
    fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
        Ok(Identity::new("example-wallet", "1.0.0", ["tokens"]))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let body = super::body(&request.reference, ArtifactType::TokenList);
        TokenList::parse(&body.map_err(Failure::refused)?).map_err(Failure::refused)?;
        Ok(Resolved::default())
    }
}

#[test]
fn token_lists_conform() {
    Suite::new([Profile::Tokens], || Tokens).assert_conforms();
}
