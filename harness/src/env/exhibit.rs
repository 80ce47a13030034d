//! A case's exact bytes, built with no wallet and no server.

use plan_conformance_cases::{Case, Reading};
use plan_conformance_mock_producer::Scene;

use crate::env::files;
use crate::env::staged as trial;
use crate::error::RunError;
use crate::outcome::Halt;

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
        let mut bindings = trial::bindings(case, case.id());
        let file = files::named_path("/run-folder".as_ref(), case.file().place, "plan.json");
        bindings.set("file", file.into_os_string().into_encoded_bytes());
        let body = case.body(None, &bindings)?;
        let mut other_bodies = Vec::new();
        for name in case.body_names() {
            other_bodies.push((name.to_owned(), case.body(Some(name), &bindings)?.bytes));
        }
        let network = trial::network(case, &bindings).map_err(|halt| match halt {
            Halt::Ours(cause) => RunError::Setup(cause),
            other => RunError::Setup(format!("{other:?}")),
        })?;
        if let Some(network) = network.filter(|it| !it.serve.encoding.is_empty()) {
            let other = other_bodies
                .iter()
                .find(|it| Some(&it.0) == network.serve.body.as_ref());
            let scene = Scene {
                dns: &network.dns,
                serve: &network.serve,
                body: &body.bytes,
                other_body: other.map(|it| &it.1[..]),
                insist: true,
            };
            bindings.set("wire", Vec::from(scene.wire().map_err(RunError::Setup)?));
        }
        Ok(Self {
            reference: match case.has_reference() {
                true => case.reference(&body, &bindings)?,
                false => String::new(),
            },
            sections: case.sections(&bindings)?,
            body: body.bytes,
            chain_id: body.chain_id,
            sender: body.sender,
            reading: body.reading,
            other_bodies,
        })
    }
}
