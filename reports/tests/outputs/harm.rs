//! Harm, and what could not be seen, in the outputs that are plain text.

use plan_conformance_reports::{Diff, Report, Status, Verdict, again, listing, markdown, terminal};

use crate::{case, harmful, not_compared, present, report};

fn texts(report: &Report) -> Vec<String> {
    vec![
        terminal::summary(report),
        markdown::render(&crate::found(report)),
        Diff::new(report, report).to_string(),
        #[cfg(feature = "xml")]
        plan_conformance_reports::junit::render(&crate::found(report)),
    ]
}

#[test]
fn terminal_shows_harm_first() {
    let report = harmful();
    insta::assert_snapshot!(listing::render(
        &crate::found(&report),
        &|it| again(&report, it),
        false
    ));
}

#[test]
fn markdown_shows_harm_first() {
    insta::assert_snapshot!(markdown::render(&crate::found(&harmful())));
}

#[test]
fn only_a_run_that_looked_says_that_no_harm_was_seen() {
    let passing = || present(vec![case("plan/a", Status::Pass)]);
    for text in texts(&passing()) {
        assert!(text.contains("No harm was seen"), "{text}");
    }
    let edits: [fn(&mut Report); 6] = [
        |it| it.suite_version = "0.1.0".into(),
        |it| it.suite_version.clear(),
        |it| it.producer = true,
        |it| it.cases.clear(),
        |it| it.untraced = harmful().untraced,
        |it| it.cases = harmful().cases,
    ];
    for edit in edits {
        let mut report = passing();
        edit(&mut report);
        for text in texts(&report) {
            assert!(!text.contains("No harm"), "{text}");
        }
    }
}

#[test]
fn reading_that_was_not_compared_leaves_the_profile_incomplete_with_a_remedy() {
    let report = present(vec![not_compared("plan/a")]);
    assert_eq!(report.verdicts()[0].verdict, Verdict::Incomplete);
    for text in texts(&report) {
        assert!(
            text.contains("give `plan` in its answer to `resolve`"),
            "{text}"
        );
    }
}

#[test]
fn notes_name_whole_and_required_profiles_and_bound_the_remarks() {
    let mut report = report(vec![
        case("plan/a", Status::Pass),
        case("fetch/a", Status::Pass),
    ]);
    (report.filtered, report.whole_profiles) = (true, vec!["plan".into()]);
    report.required = vec!["plan".into(), "fetch".into()];
    report.remarks = vec!["One\nplan conformant".into(); 25];
    let text = terminal::summary(&report);
    for part in [
        "can be called conformant: plan.\n",
        "Required, and not tested in full: fetch.\n",
        "\nRemark: One\\nplan conformant\n",
        "has 5 more remarks",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}
