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

#[test]
fn file_saved_with_a_bom_and_crlf_reads_the_same() {
    let saved = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    let read = |text: &str| Report::from_json(text.as_bytes()).unwrap();
    assert_eq!(read(&saved), read(FORMAT_1));
}

#[test]
fn unreadable_file_is_named_with_a_short_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.json");
    let assert_says = |cause: &str| {
        let message = Report::read(&path).unwrap_err().to_string();
        assert!(
            message.contains("result.json: ") && message.contains(cause),
            "{message}"
        );
        assert!(message.len() < 2000 && !message.contains('\u{1b}'));
    };
    assert_says("os error 2");
    let long_status =
        FORMAT_1.replacen("\"pass\"", &format!("\"{}\"", "\\u001b".repeat(99_999)), 1);
    let twice = FORMAT_1.replace("fetch/encoding/br", "fetch/encoding/x-gzip");
    let crowd = (0..101).map(|number| {
        let mut case = CaseResult::default();
        (case.id, case.profile) = (number.to_string(), number.to_string());
        case
    });
    let crowd = serde_json::to_vec(&Report::new(Wallet::new("w", "1"), crowd.collect(), false));
    for (bytes, cause) in [
        (&b" \n"[..], "it is empty"),
        (&FORMAT_1.as_bytes()[..300], "it is cut short"),
        (b"\xff\xfe{\0", "it is UTF-16"),
        (b"7", "expected an object with a `format`"),
        (long_status.as_bytes(), "… at line 31"),
        (twice.as_bytes(), "fetch/encoding/x-gzip is there twice"),
        (&crowd.unwrap(), "over 100 profiles"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_says(cause);
    }
    fs::File::create(&path)
        .unwrap()
        .set_len((128 << 20) + 1)
        .unwrap();
    assert_says("at most 128 MiB");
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
