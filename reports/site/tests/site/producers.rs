//! Audits beside the runs of wallets.

use plan_conformance_cases::{PRODUCER_PROFILE, SUITE_VERSION, producer_checks};
use plan_conformance_reports::{CaseResult, Report, Status, Wallet};

use crate::{other, passing, site};

fn audit(name: &str) -> Report {
    let results = producer_checks().iter().map(|check| {
        let mut result = CaseResult::default();
        (result.id, result.profile) = (check.id.clone(), PRODUCER_PROFILE.into());
        (result.level, result.status) = (check.level.name().into(), Status::Pass);
        result
    });
    let mut report = Report::new(Wallet::new(name, "1"), results.collect(), false);
    (report.producer, report.suite_version) = (true, SUITE_VERSION.into());
    report
}

#[test]
fn producer_has_pages_of_its_own_and_is_no_wallet() {
    let files = site(vec![
        other("swap.json", audit("<b>Swap")),
        other("purse.json", passing("Purse")),
    ]);
    assert!(
        files["producers.html"].contains("&lt;b&gt;Swap")
            && !files["producers.html"].contains("Purse")
    );
    assert!(files["producers/swap.html"].contains("producer/skills/twice"));
    for part in [
        "Build a plan producer",
        "Do not prepare a plan that you already hold",
        "plan-conformance audit --calls",
    ] {
        assert!(files["producers/swap.html"].contains(part), "{part}");
    }
    assert!(files["producers.html"].contains("The required checks decide the verdict"));
    assert!(files["producers/swap.svg"].contains("producer: conformant"));
    assert!(!files["index.html"].contains("Swap"));
}

#[test]
fn file_cannot_hide_a_failed_check() {
    let (mut lowered, mut dropped) = (audit("a"), audit("b"));
    (lowered.cases[0].status, lowered.cases[0].level) = (Status::Fail, "advisory".into());
    dropped.cases.remove(0);
    let files = site(vec![other("a.json", lowered), other("b.json", dropped)]);
    assert!(files["producers/a.svg"].contains("not conformant"));
    assert!(files["producers/b.svg"].contains("incomplete"));
}
