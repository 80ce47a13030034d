//! `list_cases` and `prepare_case`: the inline cases, for trying a wallet by hand.

use alloy_primitives::Address;
use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Body, Case, CaseError, SUITE_VERSION, Standard};
use plan_conformance_contract::{ArtifactType, Digest, Plan, ReadBundle, Reference};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Refusal, State};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListArguments {
    #[serde(default)]
    filter: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PrepareArguments {
    id: String,
    sender: Address,
    chain_id: String,
    state_id: String,
}

pub(crate) fn list(state: &State, arguments: ListArguments) -> Result<Value, Refusal> {
    let matching = Vec::from_iter(inline(state).filter(|it| it.id().contains(&arguments.filter)));
    let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
    Ok(json!({
        "cases": Vec::from_iter(matching.iter().take(limit).map(|it| describe(it))),
        "complete": matching.len() <= limit,
        "count_before_limit": matching.len(),
        "chains": state.chains,
        "state_id": state_id(state),
    }))
}

/// Whether these arguments of `prepare_case` name a case of many MiB.
pub(crate) fn is_large(state: &State, arguments: &Value) -> bool {
    let case = arguments["id"].as_str().and_then(|it| state.corpus.get(it));
    case.is_some_and(Case::is_large)
}

pub(crate) fn prepare(state: &State, request: PrepareArguments) -> Result<Value, Refusal> {
    let actual = state_id(state);
    if !request.state_id.eq_ignore_ascii_case(&actual) {
        let data = json!({ "expected_state_id": request.state_id, "actual_state_id": actual });
        return Err(Refusal::new(
            "cases_changed",
            "The cases are not those that were listed; list them again.",
            data,
        ));
    }
    state.allow_chain(&request.chain_id)?;
    let case = inline(state)
        .find(|it| it.id() == request.id)
        .ok_or_else(|| {
            Refusal::new(
                "unknown_case",
                "No inline case has this id.",
                json!({ "id": request.id }),
            )
        })?;
    let broken = |cause: CaseError| Refusal::new("broken_case", cause, json!({}));
    let BuiltCase { body, text } = adapt(case, &request).map_err(broken)?;
    // A faulty wallet may sign what it should refuse, so even a broken plan names no other chain.
    let artifact_type = ArtifactType::from_name(case.artifact_type());
    if artifact_type != Some(ArtifactType::TokenList) {
        state.allow_chain(&body.chain_id)?;
    }
    let mut result = describe(case);
    result["chain_id"] = json!(body.chain_id);
    result["sender"] = json!(body.sender);
    let key = format!("{}_reference", case.artifact_type());
    match (artifact_type, serde_json::from_str::<Value>(&text)) {
        (Some(of), _) if state.store.is_hosted() && !case.edits_reference() => {
            result[key] = state.store.reference(of, body.bytes);
        }
        (_, Ok(envelope))
            if !case.edits_reference() || envelope.to_string().len() == text.len() =>
        {
            result[key] = envelope;
        }
        // The case tests the envelope's exact text, which a JSON object would lose.
        _ => result["reference_text"] = text.into(),
    }
    Ok(result)
}

/// The case for the user's account and chain, unless that would change what the case tests.
fn adapt(case: &Case, request: &PrepareArguments) -> Result<BuiltCase, CaseError> {
    if case.is_large() {
        // Its size is exact, and another chain's id has another length.
        return BuiltCase::new(case, Some(request.sender), None);
    }
    let original = BuiltCase::new(case, None, None)?;
    for chain_id in [Some(&*request.chain_id), None] {
        let adapted = BuiltCase::new(case, Some(request.sender), chain_id)?;
        if adapted.faults(case) == original.faults(case) {
            return Ok(adapted);
        }
    }
    Ok(original)
}

struct BuiltCase {
    body: Body,
    /// The envelope.
    text: String,
}

impl BuiltCase {
    fn new(
        case: &Case,
        sender: Option<Address>,
        chain_id: Option<&str>,
    ) -> Result<Self, CaseError> {
        let mut bindings = case.bindings(case.id());
        if let Some(sender) = sender {
            bindings.set("sender", format!("{sender:#x}").into_bytes());
        }
        let mut body = case.body(None, &bindings)?;
        if let (Some(chain_id), "1", Ok(text)) =
            (chain_id, &*body.chain_id, str::from_utf8(&body.bytes))
        {
            let moved = (text.replace(r#""chain_id":"1""#, &format!(r#""chain_id":"{chain_id}""#)))
                .replace(r#""eip155:1""#, &format!(r#""eip155:{chain_id}""#));
            if moved != text {
                (body.bytes, body.chain_id) = (moved.into(), chain_id.into());
            }
        }
        Ok(Self {
            text: case.reference(&body, &bindings)?,
            body,
        })
    }

    fn faults(&self, case: &Case) -> impl PartialEq + use<> {
        let of =
            ArtifactType::from_name(case.artifact_type()).unwrap_or(ArtifactType::ExecutionPlan);
        let bytes = &self.body.bytes;
        let violations = [
            Reference::parse(&self.text, of)
                .and_then(|it| it.verify(bytes))
                .err(),
            Plan::parse(bytes).err(),
            ReadBundle::parse(bytes).err(),
        ];
        violations.map(|it| it.map(|it| (it.rules(), it.len())))
    }
}

fn inline(state: &State) -> impl Iterator<Item = &Case> {
    state
        .corpus
        .cases()
        .iter()
        .filter(|it| it.is_inline() && it.level(Standard::Ekubo).is_some())
}

fn state_id(state: &State) -> String {
    let ids = inline(state).map(Case::id).chain([SUITE_VERSION]);
    Digest::of(Vec::from_iter(ids).join(" ").as_bytes()).to_string()
}

fn describe(case: &Case) -> Value {
    let expect = match case.expect(Standard::Ekubo) {
        Some(Expect::Accept) => "accept",
        Some(Expect::Refuse) => "refuse",
        _ => "either",
    };
    json!({
        "id": case.id(),
        "rule": case.rule().id,
        "level": case.level(Standard::Ekubo).map(|it| it.name()),
        "expect": expect,
        "why": case.why(),
        "twin": case.twin(),
    })
}
