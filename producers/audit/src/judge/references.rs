//! Follows each reference of a result as a wallet would.

use plan_conformance_checker::{Checker, Findings, Form, Named, Severity, Simulation, Stage};
use serde_json::{Map, Value};

use crate::calls::Call;
use crate::scorecard::{ON_LOOPBACK, Scorecard};

const SIMULATION: &str = "references/simulation";

/// Says whether the result holds a plan.
pub(super) fn rate(
    call: &Call,
    arguments: &Map<String, Value>,
    result: &Value,
    checker: &Checker,
    subject: &str,
    card: &mut Scorecard,
) -> bool {
    let text = result.to_string();
    let input = Named {
        name: "result",
        bytes: text.as_bytes(),
    };
    let findings = checker.check(input, Some(Form::ToolResult), None);
    // A wallet of this contract takes no txKit envelope, so that alone is nothing to follow.
    if (findings.artifacts.iter()).all(|it| it.artifact_type == Some("txkit")) {
        if call.expect.has_reference() {
            let cause = "it returned no reference; if this call prepares nothing, give it `\"expect\": \"result\"`";
            card.missed("references/returned", subject, cause);
        }
        return false;
    }
    let has_body = findings.artifacts.iter().any(|it| it.body.is_some());
    for (stage, check, was_reached) in [
        (Stage::Search, "references/returned", true),
        (Stage::Envelope, "references/envelope", true),
        (Stage::Bytes, "references/bytes", has_body),
        (Stage::BytesAgain, "references/again", has_body),
        (Stage::Body, "references/body", has_body),
        (Stage::Simulation, SIMULATION, false),
    ] {
        // A body or a string in a reference's place is of no use to a wallet.
        let counts = |severity| severity == Severity::Error || stage == Stage::Search;
        let in_stage = findings.diagnostics.iter().filter(|it| it.stage == stage);
        let faults = Vec::from_iter(in_stage.filter(|it| counts(it.severity)));
        for fault in &faults {
            card.missed(check, subject, fault.brief());
        }
        if faults.is_empty() && findings.failed_stages.contains(&stage) {
            card.missed(check, subject, "it has more faults than can be listed");
        } else if was_reached {
            card.met(check);
        }
    }
    card.met("references/warnings");
    for it in &findings.diagnostics {
        if it.severity == Severity::Warning && it.stage != Stage::Search {
            card.missed("references/warnings", subject, it.brief());
        }
    }
    if findings.artifacts.iter().any(|it| it.is_on_loopback) {
        card.not_run("references/public", ON_LOOPBACK);
    } else if has_body {
        card.met("references/public");
    }
    simulations(&findings, subject, card);
    binding(call, arguments, &findings, subject, card);
    findings
        .artifacts
        .iter()
        .any(|it| it.artifact_type == Some("execution_plan"))
}

/// Says why the references were not checked, if no call expects one and none came.
pub(super) fn rate_absent(card: &mut Scorecard) {
    let why = "no call returned a reference; add one that prepares a plan";
    for check in [
        "returned", "envelope", "public", "bytes", "again", "body", "binding", "warnings",
    ] {
        card.not_run_unless_seen(&format!("references/{check}"), why);
    }
}

fn simulations(findings: &Findings, subject: &str, card: &mut Scorecard) {
    for artifact in &findings.artifacts {
        match &artifact.simulation {
            None => {}
            Some(Simulation::NotRun { cause }) => card.not_run(SIMULATION, cause),
            Some(simulation) => {
                card.met(SIMULATION);
                let place = format!("{subject}: {}", artifact.source);
                card.log(SIMULATION, &place, &simulation.to_string());
            }
        }
    }
}

fn binding(
    call: &Call,
    arguments: &Map<String, Value>,
    findings: &Findings,
    subject: &str,
    card: &mut Scorecard,
) {
    const CHECK: &str = "references/binding";
    card.not_checkable(CHECK, "no call returned a valid plan");
    let plans = findings.artifacts.iter().flat_map(|it| &it.binding);
    for plan in plans {
        let Some((sender, chains)) = call.binding(arguments) else {
            card.not_run(
                CHECK,
                &format!("give {subject} a `sender` and a `chain_id`"),
            );
            continue;
        };
        if sender != plan.sender {
            let cause = format!("asked for {sender}, but a plan is for {}", plan.sender);
            card.missed(CHECK, subject, cause);
        } else if !chains.contains(&plan.chain_id) {
            let (asked, given) = (chains.join(" or "), &plan.chain_id);
            let cause = format!("asked for chain {asked}, but a plan is on {given}");
            card.missed(CHECK, subject, cause);
        } else {
            card.met(CHECK);
        }
    }
}
