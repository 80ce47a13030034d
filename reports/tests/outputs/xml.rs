//! The JUnit file and the badges, read back by an XML parser.

use plan_conformance_reports::{Report, Status, badge, junit};
use roxmltree::Document;

use crate::{assert_inert, case, hostile, mixed, report};

#[test]
fn junit_of_every_kind_of_result() {
    insta::assert_snapshot!(junit::render(&mixed()));
}

#[test]
fn junit_counts_match_its_elements() {
    for report in [mixed(), hostile(), report(Vec::new())] {
        let text = junit::render(&report);
        let document = Document::parse(&text).unwrap();
        for suite in document
            .descendants()
            .filter(|it| it.has_attribute("tests"))
        {
            let tags = [
                ("tests", "testcase"),
                ("failures", "failure"),
                ("errors", "error"),
                ("skipped", "skipped"),
            ];
            for (attribute, tag) in tags {
                let count = suite
                    .descendants()
                    .filter(|it| it.has_tag_name(tag))
                    .count();
                assert_eq!(
                    suite.attribute(attribute),
                    Some(&*count.to_string()),
                    "{tag}"
                );
            }
        }
    }
}

#[test]
fn stopped_run_is_not_green_in_junit() {
    let mut stopped = report(vec![case("plan/a", Status::Pass)]);
    stopped.stopped = Some("interrupted".into());
    let text = junit::render(&stopped);
    assert_eq!(
        Document::parse(&text)
            .unwrap()
            .root_element()
            .attribute("errors"),
        Some("1")
    );
}

fn badge_words(report: &Report, profile: &str) -> String {
    let text = badge::render(report, profile);
    let document = Document::parse(&text).unwrap();
    assert!(
        document
            .root_element()
            .has_tag_name(("http://www.w3.org/2000/svg", "svg"))
    );
    let words = document.descendants().filter(|it| it.has_tag_name("text"));
    words
        .filter_map(|it| it.text())
        .collect::<Vec<_>>()
        .join(": ")
}

#[test]
fn badge_gives_the_verdict_and_what_weakens_it() {
    assert_eq!(badge_words(&mixed(), "reads"), "ekubo reads: conformant");
    assert_eq!(
        badge_words(&mixed(), "fetch"),
        "ekubo fetch: not conformant",
        "a known failure"
    );
    assert_eq!(
        badge_words(&mixed(), "execute"),
        "ekubo execute: incomplete"
    );
    assert_eq!(badge_words(&mixed(), "policy"), "ekubo policy: not run");

    let mut weaker = report(vec![case("fetch/a", Status::Pass)]);
    (weaker.network, weaker.pinned) = ("routed".into(), Some("0.1.0".into()));
    assert_eq!(
        badge_words(&weaker, "fetch"),
        "ekubo fetch: conformant to 0.1.0 (routed)"
    );
    weaker.filtered = true;
    assert_eq!(badge_words(&weaker, "fetch"), "ekubo fetch: incomplete");
}

#[test]
fn hostile_text_adds_no_element() {
    let report = hostile();
    for text in [
        junit::render(&report),
        badge::render(&report, &report.cases[0].profile),
    ] {
        assert_inert(&text);
        let document = Document::parse(&text).unwrap();
        assert!(document.descendants().all(|it| !it.has_tag_name("img")));
        assert!(
            document
                .descendants()
                .filter_map(|it| it.text())
                .any(|it| it.contains("<img src=x>"))
        );
    }
}
