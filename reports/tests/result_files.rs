//! Result files are read whole or refused with the cause, and written whole or not at all.

use std::fs;

use plan_conformance_reports::{CaseResult, Report, Skip, SkipKind, Status, Verdict, Wallet};

/// Written by the first release. It must open, unchanged, in every later one.
const FORMAT_1: &str = include_str!("stored/format-1.json");

#[test]
fn stored_file_of_format_1_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.json");
    fs::write(&path, "an older result").unwrap();
    Report::from_json(FORMAT_1.as_bytes())
        .unwrap()
        .save(&path)
        .unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), FORMAT_1);
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        1,
        "no temporary file is left"
    );
}

#[test]
fn cut_foreign_and_newer_files_are_told_apart() {
    let error = |text: &str| Report::from_json(text.as_bytes()).unwrap_err().to_string();
    assert!(error(&FORMAT_1[..300]).contains("EOF while parsing"));
    assert!(error(r#"{"name":"a package"}"#).contains("missing field `format`"));
    assert!(error(r#"{"format":2,"wallet":7}"#).contains("upgrade the suite"));
}

fn result(level: &str, status: Status, skip: Option<SkipKind>) -> CaseResult {
    let mut result = CaseResult::default();
    (result.level, result.status) = (level.into(), status);
    result.skip = skip.map(|kind| Skip::new(kind, "because"));
    result
}

#[test]
fn profile_is_conformant_only_if_all_that_applies_was_run_and_passed() {
    use Status::{Error, Fail, Inconclusive, Pass};
    let skip = |kind| result("required", Status::Skip, Some(kind));
    for (other, filtered, verdict) in [
        (result("advisory", Fail, None), false, Verdict::Conformant),
        (skip(SkipKind::NotApplicable), false, Verdict::Conformant),
        (result("required", Pass, None), true, Verdict::Incomplete),
        (skip(SkipKind::NotRun), false, Verdict::Incomplete),
        (result("advisory", Error, None), false, Verdict::Incomplete),
        (
            result("required", Inconclusive, None),
            true,
            Verdict::NotConformant,
        ),
        (result("open", Fail, None), false, Verdict::NotConformant),
    ] {
        let cases = vec![result("required", Pass, None), other.clone()];
        let report = Report::new(Wallet::new("w", "1"), cases, filtered);
        assert_eq!(report.profiles[0].verdict, verdict, "{other:?}");
    }
    let unclaimed = Report::new(
        Wallet::new("w", "1"),
        vec![skip(SkipKind::NotClaimed)],
        false,
    );
    assert_eq!(unclaimed.profiles[0].verdict, Verdict::NotClaimed);
}
