//! Compares what a wallet understood of a plan with what the plan says.

use plan_conformance_adapter::{PlanView, Resolved};
use plan_conformance_cases::Reading;
use plan_conformance_reports::inert;

use crate::outcome::Finding;

/// Compares what an adapter says of a plan that it accepted.
pub(crate) fn resolved(sent: &Reading, answer: &Resolved) -> Option<Finding> {
    let lead = "accepted, and read";
    let of_fields = answer.plan.as_ref().and_then(|it| compare(sent, it, lead));
    of_fields.or_else(|| {
        let digest = answer.digest.as_ref()?;
        differs("the plan digest", &sent.digest(), digest, lead)
    })
}

/// The first field that the wallet read differently from how it was written. `lead` starts the
/// sentence that says so.
pub(crate) fn compare(sent: &Reading, view: &PlanView, lead: &str) -> Option<Finding> {
    let top = differs("chain_id", &sent.chain_id, &view.chain_id, lead)
        .or_else(|| differs("sender", &sent.sender, &view.sender, lead));
    let Some(steps) = sent.steps.as_ref().filter(|_| top.is_none()) else {
        return top;
    };
    if steps.len() != view.steps.len() {
        return Some(Finding::misreading(
            format!("a plan of {} steps", steps.len()),
            format!("{lead} {} steps", view.steps.len()),
        ));
    }
    steps
        .iter()
        .zip(&view.steps)
        .zip(1..)
        .find_map(|((sent, read), number)| {
            let fields = [
                ("kind", &sent.kind, &read.kind),
                ("to", &sent.to, &read.to),
                ("data", &sent.data, &read.data),
                ("value", &sent.value, &read.value),
            ];
            let (name, sent, read) = fields.into_iter().find(|it| !same(it.1, it.2))?;
            differs(&format!("step {number}'s {name}"), sent, read, lead)
        })
}

fn same(sent: &Option<String>, read: &str) -> bool {
    // Equal bytes are the usual case, and far quicker to find in 16 MiB of calldata.
    sent.as_ref()
        .is_none_or(|sent| sent == read || sent.eq_ignore_ascii_case(read))
}

fn differs(field: &str, sent: &Option<String>, read: &str, lead: &str) -> Option<Finding> {
    let shown = |text: &str| match text.len() {
        0..=100 => inert(text, 100),
        length => format!("{} ({length} characters)", inert(text, 60)),
    };
    let sent = sent.as_ref().filter(|_| !same(sent, read))?;
    Some(Finding::misreading(
        format!("{field} read as {}", shown(sent)),
        format!("{lead} {field} as {}", shown(read)),
    ))
}
