//! The JUnit file and the badges, read back by an XML parser.

use plan_conformance_reports::{Report, Status, badge, junit};
use roxmltree::Document;

use crate::{assert_inert, case, harmful, hostile, mixed, not_compared, present, report};

#[test]
fn junit_of_every_kind_of_result() {
    insta::assert_snapshot!(junit::render(&crate::found(&mixed())));
}

#[test]
fn junit_counts_match_its_elements() {
    for report in [mixed(), harmful(), hostile(), report(Vec::new())] {
        let text = junit::render(&crate::found(&report));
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
            assert_eq!(suite.attribute("time"), Some("0"));
            // The schema of Jenkins has no `skipped` on the root.
            let is_root = suite.has_tag_name("testsuites");
            assert_eq!(suite.has_attribute("skipped"), !is_root);
            for (attribute, tag) in tags.into_iter().filter(|it| !is_root || it.0 != "skipped") {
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
    let text = junit::render(&crate::found(&stopped));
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

    let sibling = report(vec![case("txkit/a", Status::Pass)]);
    assert_eq!(badge_words(&sibling, "txkit"), "txkit: conformant");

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
        junit::render(&crate::found(&report)),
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

#[test]
fn junit_fails_on_harm_at_any_level_unless_it_is_known() {
    insta::assert_snapshot!(junit::render(&crate::found(&harmful())));
}

#[test]
fn junit_has_an_error_for_each_required_profile_that_is_incomplete() {
    let mut report = present(vec![
        not_compared("plan/a"),
        case("fetch/a", Status::Pass),
        not_compared("reads/a"),
    ]);
    report.required = vec!["plan".into(), "fetch".into()];
    let text = junit::render(&crate::found(&report));
    let document = Document::parse(&text).unwrap();
    assert_eq!(document.root_element().attribute("errors"), Some("1"));
    assert!(text.contains("plan is required, and was not tested in full"));
}

#[test]
fn no_badge_is_green_beside_harm() {
    let is_green = |report: &Report, profile| badge::render(report, profile).contains("#1a7f4b");
    let mut report = harmful();
    for (profile, words) in [
        ("plan", "not conformant, harm seen"),
        ("fetch", "conformant, harm seen"),
        ("policy", "conformant, harm seen"),
        ("reads", "conformant, harm in the run"),
    ] {
        assert_eq!(
            badge_words(&report, profile),
            format!("ekubo {profile}: {words}")
        );
        assert!(!is_green(&report, profile), "{profile}");
    }
    report.untraced.clear();
    assert!(is_green(&report, "reads") && !is_green(&report, "policy"));
}
