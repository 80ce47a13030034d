//! Pins and shards choose which cases a run scores.

use std::fs;

use plan_conformance_cases::SUITE_VERSION;
use plan_conformance_reports::{Status, Verdict};

use crate::{program, run};

#[test]
fn pin_skips_later_cases_but_never_the_users_own() {
    let folder = tempfile::tempdir().unwrap();
    let own = r#"{"format":1,"topic":"plan/ours","since":"9.0.0","base":"minimal","cases":[
        {"name":"plain","rule":"plan.shape","why":"It is valid.","expect":"accept"}]}"#;
    fs::write(folder.path().join("ours.json"), own).unwrap();
    let pinned = |version| {
        let cases = ["--cases", folder.path().to_str().unwrap()];
        let filters = ["plan/ours", "execute/failure/directive-on-another-chain"];
        let ran = run(&[cases, filters, ["--pin", version], ["--network", "none"]].concat());
        ran.ended(0).report.unwrap()
    };

    let earlier = pinned("v0.1.0");
    assert_eq!(earlier.pinned.as_deref(), Some("0.1.0"));
    for case in &earlier.cases {
        let is_own = case.id == "plan/ours/plain";
        assert_eq!(
            case.status,
            if is_own { Status::Pass } else { Status::Skip }
        );
    }
    let current = pinned(SUITE_VERSION);
    assert!(current.cases.iter().all(|it| it.status == Status::Pass));
}

#[test]
fn pin_that_this_suite_cannot_honour_is_refused() {
    run(&["--pin", "99.0.0"]).ended(2).says("upgrade it");
    run(&["--pin", "latest"]).ended(2).says("such as 0.");
}

#[test]
fn shards_hold_each_case_once_and_none_is_conformant() {
    let mut ids = Vec::new();
    for shard in ["1/3", "2/3", "3/3"] {
        let ran = run(&["--network", "none", "--shard", shard, "plan/kind/"]).ended(0);
        assert_eq!(ran.report().profiles[0].verdict, Verdict::Incomplete);
        ids.extend(ran.report().cases.iter().map(|it| it.id.clone()));
    }
    let listed = program(&["list", "plan/kind/"]).stdout;
    let mut listed = Vec::from_iter(listed.lines());
    listed.sort_unstable();
    ids.sort();
    assert_eq!(ids, listed);
}

#[test]
fn impossible_shard_is_refused() {
    for shard in ["0/2", "3/2", "1/0", "2"] {
        run(&["--shard", shard]).ended(2).says("such as 2/4");
    }
    run(&["--network", "none", "--shard", "1/999", "plan/kind/"])
        .ended(2)
        .says("999 shards are too many");
}
