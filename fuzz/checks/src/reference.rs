//! Envelopes, `data:` URIs and URL admission. Nothing here opens a connection.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan_conformance_contract::{ArtifactType, Plan, Reference, Source, admit_url};
use plan_conformance_generator::{Recipe, UrlRecipe, Verdict};

use crate::bounds::{self, MAX_BODY_BYTES};
use crate::text::{object, raw, string};

const PLAN: ArtifactType = ArtifactType::ExecutionPlan;

pub(crate) fn check(recipe: &Recipe) {
    let result = bounds::parse(recipe.reference().as_bytes(), |it| {
        Reference::parse(it, PLAN)
    });
    recipe.assert_verdict(result.clone().and_then(|reference| {
        match reference.source() {
            Source::Inline(body) => reference
                .verify(body)
                .and_then(|()| Plan::parse(body).map(drop)),
            _ => Ok(()),
        }
    }));
    let Ok(reference) = result else { return };

    let url = match reference.source() {
        Source::Inline(body) => {
            assert!(body.len() <= MAX_BODY_BYTES);
            format!("data:application/json;base64,{}", STANDARD.encode(body))
        }
        Source::Https(url) => {
            assert!(reference.bytes().unwrap() <= MAX_BODY_BYTES as u64);
            assert!(reference.digest().is_some());
            url.to_string()
        }
        other => panic!("{other:?} was not asked for"),
    };
    let integrity = |it| object([("algorithm", string("keccak256")), ("value", string(it))]);
    let written = object([
        ("kind", string("artifact_reference")),
        ("artifact_type", string(PLAN)),
        ("url", string(url)),
        ("integrity", reference.digest().and_then(integrity)),
        ("bytes", reference.bytes().and_then(raw)),
        ("instruction", reference.instruction().and_then(string)),
    ]);
    let again = Reference::parse(written.unwrap(), PLAN).unwrap();
    let fields = |it: &Reference| (it.bytes(), it.digest(), it.instruction().map(str::to_owned));
    assert!(again.source() == reference.source(), "{recipe:?}");
    assert_eq!(fields(&again), fields(&reference));
}

/// URL admission.
pub fn url(bytes: &[u8]) {
    let recipe = UrlRecipe::new(bytes);
    match bounds::parse(recipe.url().as_bytes(), |_| admit_url(recipe.url())) {
        Err(violations) => {
            assert_ne!(
                recipe.verdict(),
                Verdict::Accept,
                "{recipe:?}: {violations}"
            );
            let is_cited = violations.rules().iter().any(|it| it.id() == recipe.rule());
            assert!(
                is_cited || recipe.verdict() == Verdict::Either,
                "{recipe:?}: {violations}"
            );
        }
        Ok(admitted) => {
            assert_ne!(recipe.verdict(), Verdict::Refuse, "{recipe:?}");
            let url = admitted.as_url();
            assert_eq!(
                (url.scheme(), url.port(), url.fragment()),
                ("https", None, None)
            );
            assert_eq!((url.username(), url.password()), ("", None));
            assert_eq!(
                admit_url(url.as_str()).as_ref(),
                Ok(&admitted),
                "{recipe:?}"
            );
        }
    }
}
