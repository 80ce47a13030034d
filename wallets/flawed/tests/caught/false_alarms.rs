//! Right wallets of other designs, and ordinary ways to run the suite, raise no alarm.

use std::fs;

use plan_conformance_reports::{SkipKind, Status, Verdict};

use crate::{Ran, run_script};

const REFERENCE: &str = "exec $WALLET adapter";
const NO_NETWORK: &str = "--network=none";

fn count(ran: &Ran, status: Status) -> usize {
    ran.report()
        .cases
        .iter()
        .filter(|it| it.status == status)
        .count()
}

#[test]
fn wallet_that_holds_a_lock_runs_as_one_copy() {
    let script = r#"exec flock --nonblock "$FOLDER/lock" $WALLET adapter"#;
    let filters = ["plan/kind/", "fetch/proxy/", "reads/hostile/shared-offsets"];
    for jobs in ["--jobs=4", "--jobs=1"] {
        let ran = run_script(&[&filters[..], &[jobs]].concat(), script).ended(0);
        assert_eq!(count(&ran, Status::Pass), ran.report().cases.len());
        assert_eq!(ran.said.contains("one at a time"), jobs == "--jobs=4");
    }
}

#[test]
fn whole_profile_is_conformant_however_it_was_chosen() {
    for choice in ["txkit/", "--profile=txkit"] {
        let ran = run_script(&[choice, NO_NETWORK], REFERENCE).ended(0);
        let verdicts = ran
            .report()
            .profiles
            .iter()
            .map(|it| (&*it.name, it.verdict));
        assert_eq!(Vec::from_iter(verdicts), [("txkit", Verdict::Conformant)]);
    }
}

#[test]
fn flaky_case_may_pass_or_fail() {
    let folder = tempfile::tempdir().unwrap();
    let (file, id) = (folder.path().join("known.txt"), "plan/quantity/hex-value");
    fs::write(&file, format!("{id} [flaky] a race")).unwrap();
    let flag = format!("--known-failures={}", file.display());
    for wallet in [REFERENCE, "exec $WALLET accepts-everything"] {
        run_script(&[&flag, id, NO_NETWORK], wallet).ended(0);
    }
}

#[test]
fn filters_take_globs_and_a_skip_of_nothing_is_named() {
    let skips = ["--skip=plan/quantity/hex*", "--skip=plan/quantity/hx"];
    let ran = run_script(
        &["plan/quan*/*-value", skips[0], skips[1], NO_NETWORK],
        REFERENCE,
    );
    let ids = Vec::from_iter(ran.report().cases.iter().map(|it| &*it.id));
    assert!(ids.contains(&"plan/quantity/zero-value") && !ids.contains(&"plan/quantity/hex-value"));
    ran.ended(0).says("plan/quantity/hx");
}

#[test]
fn draft_does_not_ask_for_gzip() {
    let arguments = [
        "fetch/encoding/gzip",
        "fetch/basic/good",
        "--standard=erc-8410",
    ];
    let ran = run_script(&arguments, "exec $WALLET no-gzip").ended(0);
    let skip = ran.case("fetch/encoding/gzip").skip.as_ref().unwrap();
    assert_eq!(skip.kind, SkipKind::NotApplicable);
}

#[test]
fn library_that_does_not_sign_is_not_asked_to() {
    let script = r#"sed -u 's/"op":"typed_data_sign"/"op":"unknown"/' | $WALLET adapter |
        sed -u '1s/"features":\[/&"no_signing",/'"#;
    let ran = run_script(&["typed-data/"], script).ended(0);
    assert_eq!(ran.report().profiles[0].verdict, Verdict::Conformant);
    assert!(count(&ran, Status::Skip) >= 9);
}
