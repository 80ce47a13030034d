//! A file is held to the suite's own cases and levels.

use std::sync::LazyLock;

use plan_conformance_cases::{Corpus, RELEASES, SUITE_VERSION, Standard, producer_checks};
use plan_conformance_reports::Verdict::{Conformant, Incomplete, NotConformant};
use plan_conformance_reports::{Report, Status, Verdict, check_completeness};

use crate::{case, present};

const REQUIRED: &str = "plan/quantity/hex-value";

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

/// What `cargo test` writes for a right wallet that declares `plan` alone.
fn declared() -> Report {
    let cases = CORPUS
        .cases()
        .iter()
        .filter(|it| it.profile().name() == "plan");
    let covered = cases.filter(|it| it.level(Standard::Ekubo).is_some());
    present(covered.map(|it| case(it.id(), Status::Pass)).collect())
}

fn checked(mut report: Report) -> Vec<Verdict> {
    check_completeness(&mut report, &CORPUS);
    let once = report.clone();
    check_completeness(&mut report, &CORPUS);
    assert!(report == once, "a second check changes nothing");
    report.verdicts().iter().map(|it| it.verdict).collect()
}

#[test]
fn this_release_is_the_last_of_the_list() {
    assert_eq!(RELEASES.last(), Some(&SUITE_VERSION));
}

#[test]
fn declared_profiles_and_own_cases_make_a_whole_run() {
    let mut report = declared();
    report.cases.push(case("plan/mine/own", Status::Pass));
    assert_eq!(checked(report), [Conformant]);
}

#[test]
fn earlier_release_and_its_pin_owe_only_its_cases() {
    let mut report = declared();
    report
        .cases
        .retain(|it| CORPUS.get(&it.id).unwrap().since() == "0.1.0");
    let mut pinned = report.clone();
    (report.suite_version, pinned.pinned) = ("0.1.0".into(), Some("0.1.0".into()));
    assert_eq!([checked(report), checked(pinned)], [[Conformant]; 2]);
}

#[test]
fn no_edit_excuses_a_missing_case_or_lowers_a_level() {
    let edits: [fn(&mut Report); 9] = [
        |_| (),
        |it| it.suite_version = "0.1.0".into(),
        |it| it.suite_version = "0.0.1".into(),
        |it| it.suite_version = "0.1.0-a".into(),
        |it| it.suite_version = "nonsense".into(),
        |it| it.suite_version.clear(),
        |it| it.pinned = Some("0.0.1".into()),
        |it| it.standard = "nonsense".into(),
        |it| (it.filtered, it.whole_profiles) = (true, vec!["plan".into()]),
    ];
    for edit in edits {
        let mut short = declared();
        short.cases.retain(|it| it.id != REQUIRED);
        edit(&mut short);
        assert_eq!(checked(short.clone()), [Incomplete]);

        let mut moved = case(REQUIRED, Status::Fail);
        (moved.level, moved.profile) = ("advisory".into(), "other".into());
        short.cases.push(moved);
        assert_eq!(checked(short), [NotConformant]);
    }
}

#[test]
fn profile_that_the_file_names_is_owed_even_with_no_case() {
    let mut report = declared();
    report.required = vec!["fetch".into()];
    assert_eq!(checked(report), [Conformant, Incomplete]);

    let mut emptied = declared();
    emptied.cases.clear();
    assert_eq!(checked(emptied), [Incomplete]);
}

#[test]
fn audit_is_held_to_its_checks() {
    let checks = producer_checks().iter();
    let mut audit = present(checks.map(|it| case(&it.id, Status::Pass)).collect());
    audit.producer = true;
    assert_eq!(checked(audit.clone()), [Conformant]);
    audit.cases.truncate(1);
    for (producer, version) in [(true, "0.1.0"), (true, "0.0.1"), (false, "")] {
        (audit.producer, audit.suite_version) = (producer, version.into());
        assert_eq!(checked(audit.clone()), [Incomplete]);
    }
}

#[test]
fn earlier_release_has_its_own_levels_and_a_pin_the_lower() {
    let mut corrected = 0;
    for (known, &standard) in CORPUS
        .cases()
        .iter()
        .flat_map(|it| Standard::ALL.iter().map(move |standard| (it, standard)))
    {
        let levels = known
            .level_in_release(standard, "0.1.0")
            .zip(known.level(standard));
        let Some((then, now)) = levels.filter(|(then, now)| then != now) else {
            continue;
        };
        corrected += 1;
        for (version, pin, level) in [
            ("0.1.0", None, then),
            ("0.1.1", Some("0.1.0"), then.max(now)),
            (SUITE_VERSION, None, now),
            ("0.0.1", None, now),
        ] {
            let mut report = present(vec![case(known.id(), Status::Fail)]);
            (report.suite_version, report.pinned) = (version.into(), pin.map(Into::into));
            (report.standard, report.filtered) = (standard.name().into(), true);
            check_completeness(&mut report, &CORPUS);
            assert_eq!(
                report.cases[0].level,
                level.name(),
                "{} in {version}",
                known.id()
            );
        }
    }
    assert!(corrected > 0);
}
