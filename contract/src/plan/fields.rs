//! Validates a plan's own fields, and that its steps agree with them.

use super::step::{self, Binding};
use super::{Capability, Plan, check_serialized_size, failure_policy};
use crate::json::{Count, Document, Json, Path, Schema, Value};
use crate::violation::Brief;
use crate::{Address, Rule};

const PLAN: Schema = Schema {
    name: "a plan",
    fields: &[
        "schema_version",
        "chain_id",
        "caip2_chain_id",
        "sender",
        "ordered_steps",
        "required_capabilities",
        "extensions",
        "simulation_failure_policy",
    ],
    missing: &[Rule::PlanFieldRequired; 5],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

const STEPS: Count = Count {
    items: "steps",
    max: 4096,
    rule: Rule::PlanStepsCount,
    shape: Rule::PlanShape,
};

const MAX_CAPABILITIES: usize = 32;

pub(super) fn read(document: &mut Document<'_>, at: &Path<'_>) -> Option<Plan> {
    let (mut chain, mut caip2, mut sender, mut steps, mut failure_policy) =
        (None, None, None, None, None);
    let mut capabilities = Vec::new();
    // The chain and sender may follow the steps, so they are compared last.
    let mut bindings = Vec::new();
    document.object(&PLAN, at, |document, at, field| match field {
        "schema_version" => _ = document.keyword(Rule::PlanSchemaVersion, at, &["1"]),
        "chain_id" => chain = Some(step::read_quantity(document, at)),
        "caip2_chain_id" => caip2 = Some(document.reader.value()),
        "sender" => sender = document.address(Rule::PlanAddress, at),
        "ordered_steps" => {
            steps = document.counted(&STEPS, at, |document, at, index| {
                let mut binding = Binding::default();
                let step = step::read(document, at, index, &mut binding);
                bindings.push(binding);
                step
            });
        }
        "required_capabilities" => capabilities = read_capabilities(document, at),
        "extensions" => read_extensions(document, at),
        _ => failure_policy = document.nullable(|document| failure_policy::read(document, at)),
    })?;

    if let Some(caip2) = caip2 {
        let chain_text = chain.as_ref().and_then(|chain| chain.written.as_str());
        check_caip2(document, &at.key("caip2_chain_id"), &caip2, chain_text);
    }
    let steps_path = at.key("ordered_steps");
    for (index, binding) in bindings.iter().enumerate() {
        let step = Path::Index(&steps_path, index);
        let transaction = step.key("transaction");
        check_binding(document, &transaction, binding, chain.as_ref(), sender);
    }
    Some(Plan {
        chain_id: chain?.parsed?,
        sender: sender?,
        steps: steps?,
        capabilities,
        failure_policy,
    })
}

fn check_caip2(
    document: &mut Document<'_>,
    at: &Path<'_>,
    caip2: &Value<'_>,
    chain: Option<&str>,
) -> Option<()> {
    let named = caip2.as_str().and_then(|text| text.strip_prefix("eip155:"));
    if named.is_some() && (chain.is_none() || named == chain) {
        return Some(());
    }
    let chain = Brief(chain.unwrap_or("<chain_id>"));
    document.expected(
        Rule::PlanCaip2,
        at,
        caip2,
        format_args!("the string `eip155:{chain}`"),
    )
}

fn check_binding(
    document: &mut Document<'_>,
    at: &Path<'_>,
    binding: &Binding<'_>,
    chain: Option<&step::WrittenQuantity<'_>>,
    sender: Option<Address>,
) {
    // A misspelled chain in a step alone has been reported as that already.
    if let (Some(plan), Some(step)) = (chain, &binding.chain)
        && (step.parsed.is_some() || plan.parsed.is_none())
        && let (Some(expected), Some(found)) = (plan.written.as_str(), step.written.as_str())
        && expected != found
    {
        let message = format_args!(
            "this step is on chain `{}`, but the plan is on `{}`",
            Brief(found),
            Brief(expected)
        );
        document.findings.add(
            Rule::PlanStepChain,
            &at.key("chain_id"),
            step.written.offset,
            message,
        );
    }
    if let (Some(sender), Some((from, offset))) = (sender, binding.from)
        && from != sender
    {
        let message = format_args!("this step is from {from}, but the plan's sender is {sender}");
        document
            .findings
            .add(Rule::PlanStepSender, &at.key("from"), offset, message);
    }
}

fn read_capabilities(document: &mut Document<'_>, at: &Path<'_>) -> Vec<Capability> {
    const RULE: Rule = Rule::PlanCapabilitiesSupported;
    let offset = document.reader.offset();
    let mut capabilities = Vec::new();
    let count = document.array(RULE, at, |document, at, index| {
        if index >= MAX_CAPABILITIES {
            return document.reader.skip();
        }
        let capability = document.choice(RULE, at, &[Capability::AtomicBatch], Capability::name);
        capabilities.extend(capability.filter(|capability| !capabilities.contains(capability)));
    });
    if let Some(count) = count.filter(|count| *count > MAX_CAPABILITIES) {
        let message =
            format_args!("expected at most {MAX_CAPABILITIES} capabilities, found {count}");
        document
            .findings
            .add(Rule::PlanCapabilitiesCount, at, offset, message);
    }
    capabilities
}

fn read_extensions(document: &mut Document<'_>, at: &Path<'_>) {
    let mark = document.reader.mark();
    let value = document.reader.value();
    if let Json::Object = value.json {
        let span = document.reader.since(mark);
        check_serialized_size(document, Rule::PlanExtensionsSize, at, &span);
    } else {
        document.expected::<()>(Rule::PlanExtensionsObject, at, &value, "an object");
    }
}
