//! From a reference to a valid artifact.

use std::path::PathBuf;

use plan_conformance_contract::{
    ArtifactType, Plan, ReadBundle, Reference, Source, TokenList, Violations,
};

use crate::Error;
use crate::fetch::{FetchError, Fetcher, Route};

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

    /// Takes `file:` references to files within `folder`, as ERC-8410 allows.
    pub fn allow_files(&mut self, folder: PathBuf) {
        self.fetcher.files = Some(folder);
    }

    /// Resolves an `execution_plan` reference, given as JSON text.
    pub fn plan(&self, reference: &str) -> Result<Plan, Error> {
        self.resolve(reference, ArtifactType::ExecutionPlan, Plan::parse)
    }

    /// Resolves a `read_calls` reference, given as JSON text.
    pub fn read_bundle(&self, reference: &str) -> Result<ReadBundle, Error> {
        self.resolve(reference, ArtifactType::ReadCalls, ReadBundle::parse)
    }

    /// Resolves a `token_list` reference, given as JSON text.
    pub fn token_list(&self, reference: &str) -> Result<TokenList, Error> {
        self.resolve(reference, ArtifactType::TokenList, TokenList::parse)
    }

    fn resolve<T>(
        &self,
        reference: &str,
        expected: ArtifactType,
        parse: fn(&[u8]) -> Result<T, Violations>,
    ) -> Result<T, Error> {
        let reference = match self.fetcher.files {
            Some(_) => Reference::parse_with_files(reference, expected)?,
            None => Reference::parse(reference, expected)?,
        };
        parse(&self.fetcher.body(&reference)?).map_err(|violations| match reference.source() {
            Source::Inline(_) => violations.into(),
            Source::Https(_) => Error::InvalidResponse(violations.rules()),
            _ => FetchError::File.into(),
        })
    }
}
