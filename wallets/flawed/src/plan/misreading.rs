//! Flaws that give the right verdict, and then hold a plan other than the one that was sent.

use plan_conformance_contract::Digest;
use serde_json::Value;

use super::flaw::Flaw::{self, Digests, Misreads, MisreadsSteps};

pub(super) fn flaw(name: &str) -> Option<Flaw> {
    Some(match name {
        "passes-values-through-a-float" => MisreadsSteps(|step| {
            step.value = format!("{:.0}", step.value.parse().unwrap_or(f64::NAN));
        }),
        "wraps-values-at-128-bits" => MisreadsSteps(|step| {
            let digits = step.value.bytes().map(|digit| u128::from(digit - b'0'));
            let value = digits.fold(0, |sum: u128, it| sum.wrapping_mul(10).wrapping_add(it));
            step.value = value.to_string();
        }),
        "reads-the-chain-as-hex" => Misreads(|plan| {
            if let Ok(chain) = u128::from_str_radix(&plan.chain_id, 16) {
                plan.chain_id = chain.to_string();
            }
        }),
        "drops-calldata-past-whole-words" => MisreadsSteps(|step| {
            let spare = step.data.len().saturating_sub(10) % 64;
            step.data.truncate(step.data.len() - spare);
        }),
        "strips-zeros-with-the-prefix" => MisreadsSteps(|step| {
            step.data = format!("0x{}", step.data.trim_start_matches(['0', 'x']));
        }),
        "prints-addresses-as-numbers" => MisreadsSteps(|step| {
            step.to = format!("0x{}", step.to[2..].trim_start_matches('0'));
        }),
        "relabels-the-rarest-kind" => {
            MisreadsSteps(|step| step.kind = step.kind.replace("signature_dependent_", ""))
        }
        "merges-equal-steps" => Misreads(|plan| plan.steps.dedup()),
        "sorts-step-numbers-as-text" => Misreads(|plan| {
            let mut numbered = Vec::from_iter(plan.steps.drain(..).zip(1..));
            numbered.sort_by_key(|(_, number): &(_, u32)| number.to_string());
            plan.steps
                .extend(numbered.into_iter().map(|(step, _)| step));
        }),
        "takes-the-body-digest-for-the-plan-digest" => Digests(|body| Digest::of(body).to_string()),
        // As RFC 8785 does, and serde_json without `preserve_order`.
        "sorts-the-digests-members" => Digests(|body| {
            let mut plan: Value = serde_json::from_slice(body).unwrap_or_default();
            plan.as_object_mut().map(|it| it.remove("caip2_chain_id"));
            plan.sort_all_objects();
            Digest::of(plan.to_string().as_bytes()).to_string()
        }),
        _ => return None,
    })
}
