//! Builds the bytes of a case: its bodies, and the reference to each.

use std::cell::OnceCell;

use plan_conformance_json::{Json, object, quoted, raw};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::format::{Ask, Expect, Network, Step, parse};
use crate::profiles::calls;
use crate::template::keccak;
use crate::{Bindings, Case, CaseError, Kind, Reading, patch, text};

const INLINE_URL: &str = "data:application/json;base64,${base64}";
/// Stands in the envelope for the body's digest, which is slow to compute for a large body, until
/// the case's edits have shown that it is needed.
const DIGEST: &str = "\0digest";
pub(crate) const FETCHED_URL: &str = "https://${host}/plan";

/// One built body of a case.
#[derive(Debug)]
pub struct Body {
    /// The exact bytes.
    pub bytes: Vec<u8>,
    /// What a wallet that accepts it must have understood, as far as the case settles that.
    pub reading: Reading,
    /// The chain that the valid body would name.
    pub chain_id: String,
    /// The account that the valid body would name.
    pub sender: String,
    /// The bytes before the case's text edits, if it has any.
    unedited: Option<Vec<u8>>,
}

#[doc(hidden)]
impl Case {
    /// The variables of the run called `run`: the case's id, or a name for a run as a twin.
    pub fn bindings(&self, run: &str) -> Bindings<'static> {
        Bindings::for_run(run, self.is_slow())
    }

    /// Builds the case's own body, or the one of its further `bodies` that has this name.
    pub fn body(&self, name: Option<&str>, bindings: &Bindings<'_>) -> Result<Body, CaseError> {
        let spec = &self.spec;
        let (base, patches, edits) = match name {
            None => (&spec.base, &spec.patch, &spec.text),
            Some(name) => {
                let other = spec.bodies.get(name);
                let other = other.ok_or_else(|| self.error("bodies", format!("no `{name}`")))?;
                (&other.base, &other.patch, &other.text)
            }
        };
        let field = |field: &str| name.map_or(field.into(), |it| format!("bodies.{it}.{field}"));
        let mut tree = (self.topic.base(base.as_ref().or(spec.base.as_ref())))
            .and_then(|base| Json::parse(&bindings.expand_json(base)?))
            .map_err(|cause| self.error(&field("base"), cause))?;
        let valid = Reading::of(&tree);
        patch::apply_all(&mut tree, patches, bindings)
            .map_err(|cause| self.error(&field("patch"), cause))?;

        let mut reading = match self.kind {
            Kind::Calls => {
                tree = calls::request_for(&tree, self.needs_one_transaction()).unwrap_or(tree);
                Reading::of_calls(&tree, bindings.get("sender").unwrap_or_default())
            }
            _ => Reading::of(&tree),
        };
        // 77 digits always fit a uint256.
        let chain_id = reading.chain_id.clone().filter(|it| it.len() <= 77);
        let sender = reading.sender.clone().or(valid.sender);
        let serialized = tree.compact().into_bytes();
        (bindings.work.spend(serialized.len()))
            .map_err(|cause| self.error(&field("patch"), cause))?;
        let unedited = (!edits.is_empty()).then(|| serialized.clone());
        if !edits.is_empty() && spec.scenario.is_none() && spec.expect != Some(Expect::Accept) {
            // An edit that leaves the verdict open may leave the meaning open too.
            reading = Reading::default();
        }
        Ok(Body {
            bytes: text::apply_all(serialized, edits, bindings)
                .map_err(|cause| self.error(&field("text"), cause))?,
            reading,
            chain_id: chain_id.or(valid.chain_id).unwrap_or_else(|| "1".into()),
            sender: sender.unwrap_or_else(|| bindings.get("sender").unwrap_or_default().into()),
            unedited,
        })
    }

    /// The URL that the reference to `body` holds.
    pub fn url(&self, body: &Body, bindings: &Bindings<'_>) -> Result<String, CaseError> {
        let bindings = &with_body(bindings, body);
        (bindings.expand(self.spec.url.as_deref().unwrap_or(self.usual_url())))
            .and_then(|url| text::apply_all(url, &self.spec.url_text, bindings))
            .and_then(|url| String::from_utf8(url).map_err(|cause| cause.to_string()))
            .map_err(|cause| self.error("url", cause))
    }

    /// The reference to `body`, as the text that the wallet gets.
    pub fn reference(&self, body: &Body, bindings: &Bindings<'_>) -> Result<String, CaseError> {
        let url = self.url(body, bindings)?;
        let bindings = &with_body(bindings, body);
        let failed = |field| move |cause| self.error(field, cause);
        let mut envelope = self.usual_envelope(&url, body);
        drop(url);
        patch::apply_all(&mut envelope, &self.spec.envelope, bindings)
            .map_err(failed("envelope"))?;
        // Hash after the body's edits: with a stale digest the wallet stops at the
        // integrity check, and its parser never sees this body.
        let digest = OnceCell::new();
        fill_digest(&mut envelope, &|| {
            digest.get_or_init(|| quoted(&keccak(&body.bytes))).clone()
        });
        text::apply_all(
            envelope.compact().into(),
            &self.spec.envelope_text,
            bindings,
        )
        .and_then(|text| String::from_utf8(text).map_err(|cause| cause.to_string()))
        .map_err(failed("envelope_text"))
    }

    /// The body as it is before any edit.
    pub(crate) fn unedited_body(&self, bindings: &Bindings<'_>) -> Result<Vec<u8>, String> {
        let base = self.topic.base(self.spec.base.as_ref())?;
        let mut tree = Json::parse(&bindings.expand_json(base)?)?;
        if self.kind == Kind::Calls {
            tree = calls::request_for(&tree, self.needs_one_transaction()).unwrap_or(tree);
        }
        Ok(tree.compact().into())
    }

    /// The reference to `body` as it is before any edit.
    pub(crate) fn unedited_reference(
        &self,
        body: &Body,
        bindings: &Bindings<'_>,
    ) -> Result<String, String> {
        let url = with_body(bindings, body).expand_text(self.usual_url())?;
        let mut envelope = self.usual_envelope(&url, body);
        fill_digest(&mut envelope, &|| quoted(&keccak(&body.bytes)));
        Ok(envelope.compact())
    }

    fn usual_url(&self) -> &'static str {
        match self.needs_network() {
            true => FETCHED_URL,
            false => INLINE_URL,
        }
    }

    fn usual_envelope(&self, url: &str, body: &Body) -> Json {
        // `pad` can lengthen only raw text.
        let string = |text: &str| Json::Raw(quoted(text));
        let integrity = object([("algorithm", string("keccak256")), ("value", raw(DIGEST))]);
        object([
            ("kind", string("artifact_reference")),
            ("artifact_type", string(self.artifact_type())),
            ("url", string(url)),
            ("integrity", integrity),
            ("bytes", raw(body.bytes.len())),
        ])
    }

    /// How the case's hosts behave, with its templates filled in.
    pub fn network(&self, bindings: &Bindings<'_>) -> Result<Option<Network>, CaseError> {
        self.filled_in("network", self.spec.network.as_deref(), bindings)
    }

    /// The case's steps on chain, with their templates filled in.
    pub fn scenario(&self, bindings: &Bindings<'_>) -> Result<Option<Vec<Step>>, CaseError> {
        self.filled_in("scenario", self.spec.scenario.as_deref(), bindings)
    }

    /// The request that a case of a sibling contract is judged on, with its templates filled in.
    pub fn judged_request<Operation: DeserializeOwned + Default>(
        &self,
        bindings: &Bindings<'_>,
    ) -> Result<Ask<Operation>, CaseError> {
        let ask = self.filled_in("ask", self.spec.ask.as_deref(), bindings)?;
        Ok(ask.unwrap_or_default())
    }

    /// What happens before that request.
    pub fn earlier_events<Event: DeserializeOwned>(
        &self,
        bindings: &Bindings<'_>,
    ) -> Result<Vec<Event>, CaseError> {
        let events = self.filled_in("before", self.spec.before.as_deref(), bindings)?;
        Ok(events.unwrap_or_default())
    }

    /// The pattern that its answer must match.
    pub fn answer(&self, bindings: &Bindings<'_>) -> Result<Option<serde_json::Value>, CaseError> {
        self.filled_in("answer", self.spec.answer.as_deref(), bindings)
    }

    /// The text of the case's `network`, `scenario` and the like, by name, with their templates filled in.
    pub fn sections(
        &self,
        bindings: &Bindings<'_>,
    ) -> Result<Vec<(&'static str, String)>, CaseError> {
        let mut sections = Vec::new();
        for (name, section) in [
            ("network", &self.spec.network),
            ("scenario", &self.spec.scenario),
            ("before", &self.spec.before),
            ("ask", &self.spec.ask),
            ("answer", &self.spec.answer),
        ] {
            if let Some(section) = section {
                let tree = bindings
                    .expand_json(section.get())
                    .and_then(|it| Json::parse(&it));
                sections.push((
                    name,
                    tree.map_err(|cause| self.error(name, cause))?.compact(),
                ));
            }
        }
        Ok(sections)
    }

    fn filled_in<T: DeserializeOwned>(
        &self,
        field: &str,
        section: Option<&RawValue>,
        bindings: &Bindings<'_>,
    ) -> Result<Option<T>, CaseError> {
        let fill = |it: &RawValue| parse(&bindings.expand_json(it.get())?);
        section
            .map(fill)
            .transpose()
            .map_err(|cause| self.error(field, cause))
    }
}

fn fill_digest(value: &mut Json, digest: &dyn Fn() -> String) {
    match value {
        Json::Raw(text) if text == DIGEST => *text = digest(),
        _ => value
            .children_mut()
            .into_iter()
            .for_each(|it| fill_digest(it, digest)),
    }
}

fn with_body<'a>(bindings: &Bindings<'a>, body: &'a Body) -> Bindings<'a> {
    let mut bindings = bindings.clone();
    bindings.set("body", &body.bytes);
    bindings.set("unedited", body.unedited.as_ref().unwrap_or(&body.bytes));
    bindings
}
