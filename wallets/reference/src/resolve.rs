//! From a reference to a valid artifact.

use plan_conformance_contract::{ArtifactType, Plan, ReadBundle, Reference, TokenList};

use crate::Error;
use crate::fetch::{Fetcher, Route};

/// Fetches, verifies and validates the body behind a reference.
#[derive(Debug)]
pub struct Resolver {
    fetcher: Fetcher,
}

impl Resolver {
    /// A resolver that reaches producers by `route`.
    pub fn new(route: Route) -> Result<Self, Error> {
        Ok(Self {
            fetcher: Fetcher::new(route)?,
        })
    }

    /// Resolves an `execution_plan` reference, given as JSON text.
    pub fn plan(&self, reference: &str) -> Result<Plan, Error> {
        let body = self.body(reference, ArtifactType::ExecutionPlan)?;
        Ok(Plan::parse(&body)?)
    }

    /// Resolves a `read_calls` reference, given as JSON text.
    pub fn read_bundle(&self, reference: &str) -> Result<ReadBundle, Error> {
        let body = self.body(reference, ArtifactType::ReadCalls)?;
        Ok(ReadBundle::parse(&body)?)
    }

    /// Resolves a `token_list` reference, given as JSON text.
    pub fn token_list(&self, reference: &str) -> Result<TokenList, Error> {
        let body = self.body(reference, ArtifactType::TokenList)?;
        Ok(TokenList::parse(&body)?)
    }

    fn body(&self, reference: &str, expected: ArtifactType) -> Result<Vec<u8>, Error> {
        let reference = Reference::parse(reference, expected)?;
        Ok(self.fetcher.body(&reference)?)
    }
}
