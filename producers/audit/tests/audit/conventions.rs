//! Each convention is flagged when it alone is broken.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use plan_conformance_audit::is_uncertain;
use plan_conformance_cases::{Level, producer_checks};
use plan_conformance_reference_producer::Delivery;
use plan_conformance_reports::{Outcome, Report, Status, Verdict};
use serde_json::{Value, json};

use crate::{Exchange, Setting, USUAL, assert_clean, assert_missed, on, remove, result};

const SKILL: &str = "resources/read plan-conformance://skills/try-a-wallet";
const SKILL_FILE: &str = "/skills/try-a-wallet/SKILL.md";

macro_rules! broken {
    ($($name:ident: $check:literal, $says:literal, $tamper:expr;)*) => {
        const FLAGGED: &[&str] = &[$($check),*];
        $(#[test]
        fn $name() {
            let report = USUAL.audit($tamper);
            assert_missed(&report, $check, $says);
            assert!(report.cases.iter().all(|it| !it.breaks_conformance()));
        })*
    };
}

broken! {
    no_discovery_document: "discovery/document", "status is 404",
        |it| it.response = (it.topic == "/").then(|| StatusCode::NOT_FOUND.into_response());
    discovery_without_a_revision: "discovery/document", "revision", on("/", |it| remove(it, "tool_catalog_revision"));
    no_safety_block: "discovery/safety", "no `safety`", on("/", |it| remove(it, "safety"));
    server_that_signs: "discovery/safety", "does not sign", on("/", |it| it["safety"]["signs_transactions"] = json!(true));
    no_freshness_windows: "discovery/freshness", "no interval", on("/", |it| it["polling_guidance"] = json!("often"));
    server_in_the_data_path: "discovery/role", "nonetheless",
        on("/", |it| it["external_market_data"]["server_role"] = json!("nonetheless a proxy"));
    option_without_its_plan: "results/options", "option 2 of 2",
        |it| it.edit_options(|it| remove(&mut it[1], "execution_plan_reference"));
    one_answer_in_place_of_options: "results/options", "no list", |it| it.edit_options(|it| *it = it[0].take());
    stale_state_that_is_served: "results/state", "not with an error",
        on("tools/call prepare_case", |it| it["isError"] = json!(false));
    stale_state_without_the_current_id: "results/state", "current",
        |it| it.edit_result("prepare_case", |it| remove(&mut it["data"], "actual_state_id"));
    ranking_that_hides_being_provisional: "results/provisional", "ranking_complete",
        |it| it.edit_result("rank_accounts", |it| remove(it, "ranking_complete"));
    provisional_ranking_without_its_read: "results/provisional", "local_read_requirement",
        |it| it.edit_result("rank_accounts", |it| remove(it, "local_read_requirement"));
    silent_truncation: "results/truncation", "no `complete: false`",
        |it| it.edit_result("list_cases", |it| *it = json!({ "cases": it["cases"], "complete": true }));
    refusal_in_prose: "results/refusals", "no `code`", refusal(json!({ "message": "No." }));
    rate_limit_without_a_delay: "results/refusals", "no delay", refusal(json!({ "code": "rate_limited", "scope": "burst" }));
    no_workflow_resource: "resources/workflow", "describes the workflow",
        on("resources/list", |it| _ = it["resources"].as_array_mut().unwrap().remove(0));
    lists_that_never_change: "resources/list-changed", "resources: ",
        on("server/discover", |it| it["capabilities"]["resources"] = json!({}));
    skill_without_a_description: "skills/front-matter", "missing field `description`", skill("---\nname: a\n---\n");
    skill_without_front_matter: "skills/front-matter", "does not start", skill("# A\n");
    skill_whose_copies_differ: "skills/twice", "differs", on(SKILL_FILE, |it| *it = json!("older"));
    skill_served_once: "skills/twice", "status is 404",
        |it| it.response = (it.topic == SKILL_FILE).then(|| StatusCode::NOT_FOUND.into_response());
    silent_on_the_sender: "descriptions/sender", "quote_note", unsay("First read");
    silent_on_the_relay: "descriptions/relay", "unchanged", unsay("Give the wallet");
    silent_on_preparing_again: "descriptions/hold", "already", unsay("Do not");
    silent_on_the_404: "descriptions/expiry", "404", unsay("A 404");
    invented_expiry: "references/warnings", "producer.time",
        |it| it.edit_options(|it| it[0]["execution_plan_reference"]["expires_at"] = json!(1));
}

fn refusal(content: Value) -> impl Fn(&mut Exchange) {
    move |it| {
        _ = (it.answer.get("isError") == Some(&json!(true)))
            .then(|| it.edit_result("quote_note", |it| *it = content.clone()))
    }
}

fn skill(text: &'static str) -> impl Fn(&mut Exchange) {
    move |it| {
        on(SKILL, |it| it["contents"][0]["text"] = json!(text))(it);
        on(SKILL_FILE, |it| *it = json!(text))(it);
    }
}

/// Takes the sentence that starts so out of the first tool's description.
fn unsay(start: &'static str) -> impl Fn(&mut Exchange) {
    on("tools/list", move |list| {
        let description = &mut list["tools"][0]["description"];
        let sentences = description.as_str().unwrap().split(". ");
        *description = Vec::from_iter(sentences.filter(|it| !it.starts_with(start)))
            .join(". ")
            .into();
    })
}

#[test]
fn every_convention_is_broken_by_some_test() {
    for check in producer_checks()
        .iter()
        .filter(|it| it.level == Level::Advisory)
    {
        assert!(
            FLAGGED.contains(&&check.id["producer/".len()..]),
            "{}",
            check.id
        );
    }
}

#[test]
fn reference_producer_meets_every_check() {
    let report = Setting {
        delivery: Delivery::Inline,
        allow_loopback: false,
        ..USUAL
    }
    .audit(|_| {});
    let unmet = Vec::from_iter(report.cases.iter().filter(|it| it.status != Status::Pass));
    assert_eq!(unmet, [result(&report, "references/simulation")]);
    assert_eq!(report.profiles[0].verdict, Verdict::Conformant);
    assert_eq!(
        result(&report, "descriptions/hold").observed.as_deref(),
        Some("met, by keywords")
    );
}

#[test]
fn spellings_of_the_hosted_producer_are_accepted() {
    let report = USUAL.audit(|it| {
        on("/", |it| {
            let [polling, limits, skills] = ["polling_guidance", "rate_limit_contract", "skills"]
                .map(|key| it.as_object_mut().unwrap().remove(key).unwrap());
            let polling = json!({ "by_owner": "when it changes", "seconds": polling });
            it["operational_semantics"] = json!({ "polling_guidance": polling, "rate_limit_contract": limits });
            it["protocol_skills"] = skills;
            it["external_market_data"]["server_role"] = json!("none: agents read each protocol's own API");
            it["safety"]["agent_confirmation_required"] = json!(false);
        })(it);
        let wrap = |it: &mut Value| {
            if it.get("code").is_some() {
                *it = json!({ "error": { "code": it["code"], "message": "No.", "details": it["data"] } });
            }
        };
        it.edit_result("prepare_case", wrap);
        it.edit_result("quote_note", wrap);
        it.edit_options(|it| *it = json!([{ "execution": it[0] }, { "execution": null }]));
        it.edit_result("list_cases", |it| *it = json!({ "opportunity_count_before_limit": 9 }));
    });
    assert_clean(&report);
    assert_eq!(
        report
            .cases
            .iter()
            .filter(|it| it.status != Status::Pass)
            .count(),
        2
    );
}

#[test]
fn what_no_call_shows_is_not_checkable_and_no_other_tool_is_called() {
    let mut calls: Value = serde_json::from_str(USUAL.calls).unwrap();
    calls["calls"].as_array_mut().unwrap().truncate(1);
    let (sender, called) = std::sync::mpsc::channel();
    let report = Setting {
        calls: &calls.to_string(),
        ..USUAL
    }
    .audit(move |it| {
        if it.topic.starts_with("tools/call") {
            sender
                .send((
                    it.parameters["name"].clone(),
                    it.parameters["arguments"].clone(),
                ))
                .unwrap();
        }
    });
    let listed = &calls["calls"][0];
    assert_eq!(
        Vec::from_iter(called),
        [(listed["tool"].clone(), listed["arguments"].clone())]
    );
    for check in [
        "results/state",
        "results/provisional",
        "results/truncation",
        "results/refusals",
    ] {
        assert_eq!(Outcome::of(result(&report, check)), Outcome::NotApplicable);
    }
}

#[test]
fn skill_on_another_origin_is_never_asked_for() {
    let elsewhere = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    let link = format!("http://{}/SKILL.md", elsewhere.local_addr().unwrap());
    let report = USUAL.audit(on("/", move |it| {
        it["skills"]["try-a-wallet"]["http"] = json!(link)
    }));
    assert_eq!(
        Outcome::of(result(&report, "skills/twice")),
        Outcome::NotApplicable
    );
    assert!(elsewhere.accept().is_err());
}

fn described(text: &'static str) -> Report {
    USUAL.audit(move |it| {
        on("tools/list", |it| {
            it["tools"][0]["description"] = json!(text)
        })(it);
        on("server/discover", |it| remove(it, "instructions"))(it);
    })
}

#[test]
fn descriptions_in_other_words_are_met() {
    for text in [
        "Take `sender` from the wallet. Hand over the reference as is. Do not re-prepare a plan you \
        hold. If the link has expired, ask for a fresh one.",
        "Begin by asking the wallet for its address. Never\n    modify the envelope. Avoid quoting \
        twice: reuse the plan. On a 404, run this tool again.",
    ] {
        assert_clean(&described(text));
    }
}

#[test]
fn only_a_miss_that_rests_on_keywords_is_uncertain() {
    let german = described("Bereitet eine Notiz vor. Lies zuerst das Konto der Brieftasche.");
    assert!(is_uncertain(result(&german, "descriptions/sender")));
    let silent = described("");
    let sender = result(&silent, "descriptions/sender");
    assert!(sender.is_failure() && !is_uncertain(sender));

    let signs = USUAL.audit(on("/", |it| {
        it["safety"]["signs_transactions"] = json!(true)
    }));
    assert!(!is_uncertain(result(&signs, "discovery/safety")));
}
