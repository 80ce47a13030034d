//! Wallets with one answer to everything get nowhere.

use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Corpus, Level, Standard};
use plan_conformance_reports::{Status, Verdict};

use crate::{Mode, run};

#[test]
fn wallet_that_refuses_everything_passes_no_case_but_open_ones() {
    let (status, report) = run(Mode::Sealed, "refuses-everything", &[]);
    assert_eq!(status, Some(1));
    let passed = report
        .cases
        .iter()
        .filter(|it| it.status == Status::Pass && it.level != "open");
    assert_eq!(passed.map(|it| &it.id).collect::<Vec<_>>(), [""; 0]);
    assert!(
        report
            .profiles
            .iter()
            .all(|it| it.verdict == Verdict::NotConformant)
    );
}

#[test]
fn wallet_that_accepts_everything_passes_no_refusal_and_nothing_that_it_never_did() {
    let (status, report) = run(Mode::Sealed, "accepts-everything", &[]);
    assert_eq!(status, Some(1));
    let corpus = Corpus::builtin().unwrap();
    let passed = report.cases.iter().filter(|it| it.status == Status::Pass);
    let undeserved = passed.map(|it| corpus.get(&it.id).unwrap()).filter(|case| {
        // Where only the memory is judged, to accept is right.
        let is_either = case.is_inline() && case.expect(Standard::Ekubo) == Some(Expect::Either);
        case.level(Standard::Ekubo) != Some(Level::Open)
            && !is_either
            && (case.expects_refusal(Standard::Ekubo) || case.needs_network())
    });
    assert_eq!(undeserved.map(|it| it.id()).collect::<Vec<_>>(), [""; 0]);
    assert!(
        report
            .profiles
            .iter()
            .all(|it| it.verdict == Verdict::NotConformant)
    );
}

#[test]
fn wallet_that_crashes_fails_every_case_and_its_last_words_are_kept() {
    let (status, report) = run(
        Mode::Sealed,
        "crashes",
        &["plan/quantity", "execute/binding"],
    );
    assert_eq!(status, Some(1));
    for case in report.cases {
        assert_eq!(
            (case.status, case.observed.as_deref()),
            (Status::Fail, Some("crashed"))
        );
        assert!(
            case.detail.unwrap().log.contains("the wallet fell over"),
            "{}",
            case.id
        );
    }
}
