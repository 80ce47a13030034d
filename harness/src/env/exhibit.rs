//! A case's exact bytes, built with no wallet and no server.

use plan_conformance_cases::{Case, Reading, Standard};

use super::staged::{Artifact, StagedCase};
use crate::error::RunError;

/// What a wallet gets in a run of a case.
#[derive(Debug)]
pub struct Exhibit {
    /// The envelope; empty if the wallet gets the body itself.
    pub reference: String,
    /// The body that it describes.
    pub body: Vec<u8>,
    /// The chain of the request's `context`.
    pub chain_id: String,
    /// The account of the request's `context`.
    pub sender: String,
    /// What a wallet that accepts the body as a plan must understand.
    pub reading: Reading,
    /// The case's further bodies, by name.
    pub other_bodies: Vec<(String, Vec<u8>)>,
    /// The case's `network`, `scenario` and the like as JSON, by name, with their templates filled in.
    pub sections: Vec<(&'static str, String)>,
}

impl Exhibit {
    /// Builds the bytes of `case`. A `${file}` exists only in a run, so it gets a made-up path.
    ///
    /// # Errors
    /// Fails if an edit of the case cannot be applied.
    pub fn of(case: &Case) -> Result<Self, RunError> {
        // The bytes are the same under every standard.
        let any_wallet = plan_conformance_adapter::Identity::new("", "", [""; 0]);
        let mut staged = StagedCase::new(case, case.id(), Standard::Ekubo, None, &any_wallet)?;
        staged.bindings.set("file", case.example_file().as_bytes());
        // To encode a bomb takes long, and few references depend on the result.
        let serve = case.refers_to_wire().then(|| staged.network.serve.clone());
        let built = staged.build(None, &serve.unwrap_or_default());
        let Artifact {
            body, reference, ..
        } = built.map_err(RunError::Setup)?;
        let mut other_bodies = Vec::new();
        for name in case.body_names() {
            other_bodies.push((name.to_owned(), staged.body(Some(name))?));
        }
        Ok(Self {
            reference: if case.kind().has_reference() {
                reference
            } else {
                String::new()
            },
            sections: case.sections(&staged.bindings)?,
            body: body.bytes,
            chain_id: body.chain_id,
            sender: body.sender,
            reading: body.reading,
            other_bodies,
        })
    }
}
