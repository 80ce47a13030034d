//! `report`, `diff`, `merge` and `site`, on the result files of real runs.

use std::fs;
use std::process::Command;

use plan_conformance_reports::{FailureKind, Harm, Report, Shard, Verdict};
use tempfile::TempDir;

use crate::{HELLO, PROGRAM, Ran, run, run_script};

const CASES: [&str; 2] = ["plan/quantity/hex-value", "plan/quantity/zero-value"];

/// A folder with `good.json`, of the reference wallet, and `bad.json`, of one that accepts all.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let accept = r#"while next; do echo "{\"id\":$id,\"outcome\":\"accepted\"}"; done"#;
        let desk = Self(tempfile::tempdir().unwrap());
        desk.save(
            "good.json",
            run(&[&["--network", "none"], &CASES[..]].concat())
                .ended(0)
                .report(),
        );
        desk.save(
            "bad.json",
            run_script(&CASES, &format!("{HELLO}{accept}"))
                .ended(1)
                .report(),
        );
        desk
    }

    fn save(&self, name: &str, report: &Report) {
        report.save(&self.0.path().join(name)).unwrap();
    }

    fn report(&self, name: &str) -> Report {
        Report::read(&self.0.path().join(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn program(&self, line: &str) -> Ran {
        let output = Command::new(PROGRAM)
            .args(line.split(' '))
            .current_dir(&self.0)
            .output();
        Ran::of(output.unwrap(), None)
    }
}

#[test]
fn report_without_a_flag_prints_the_failures_and_the_summary() {
    insta::assert_snapshot!(Desk::new().program("report bad.json").ended(0).stdout);
}

#[test]
fn report_writes_each_output_and_a_badge_for_every_profile() {
    let desk = Desk::new();
    let line = "report bad.json --junit out/j.xml --markdown m.md --html r.html --badges badges";
    assert_eq!(desk.program(line).ended(0).stdout, "");
    for (file, text) in [
        ("out/j.xml", "<failure"),
        ("m.md", "**Not conformant.**"),
        ("r.html", CASES[0]),
        ("badges/plan.svg", "not conformant"),
        ("badges/fetch.svg", "not run"),
    ] {
        assert!(desk.text(file).contains(text), "{file}");
    }
    desk.program("report bad.json --markdown /dev/stdout")
        .ended(0)
        .says("## plan-conformance");
}

#[test]
fn no_output_replaces_the_result_file_or_leaves_its_folder() {
    let desk = Desk::new();
    desk.program("report bad.json --html ./bad.json")
        .ended(2)
        .says("names this file twice");
    let mut report = desk.report("bad.json");
    report.cases[0].id = "plan/mine/unknown".into();
    report.cases[0].profile = "../escaped".into();
    desk.save("bad.json", &report);
    desk.program("report bad.json --badges badges").ended(0);
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 3);
}

#[test]
fn diff_ends_with_1_on_a_regression_alone() {
    let desk = Desk::new();
    desk.program("diff good.json bad.json")
        .ended(1)
        .says("Regressions (2)")
        .says("plan/quantity/hex-value  pass (refused) -> fail (accepted)")
        .says("plan/quantity/zero-value  pass (accepted) -> not compared (accepted)");
    desk.program("diff bad.json good.json")
        .ended(0)
        .says("Fixes (2)");
}

#[test]
fn merge_writes_the_whole_run_or_nothing() {
    let desk = Desk::new();
    let whole = desk.report("bad.json");
    for index in [1, 2] {
        let mut shard = whole.clone();
        shard.cases = vec![whole.cases[index - 1].clone()];
        shard.shard = Some(Shard::new(index, 2, 2, true));
        desk.save(&format!("{index}.json"), &shard);
    }
    desk.program("merge --json all.json 1.json")
        .ended(2)
        .says("shard 2 of 2 is missing");
    assert!(!desk.0.path().join("all.json").exists());
    desk.program("merge --json all.json 2.json 1.json")
        .ended(0)
        .says("not conformant");
    assert_eq!(desk.report("all.json"), whole);
}

#[test]
fn every_command_names_a_cut_file() {
    let desk = Desk::new();
    fs::write(
        desk.0.path().join("cut.json"),
        &desk.text("good.json")[..200],
    )
    .unwrap();
    for line in [
        "report cut.json",
        "diff good.json cut.json",
        "merge --json m cut.json",
        "site --out s .",
    ] {
        desk.program(line)
            .ended(2)
            .says("cut.json: not a plan-conformance result file: it is cut short");
    }
}

/// A few cases stand in for the corpus, whose large bodies take a debug build long to make.
#[test]
fn site_shows_the_bytes_that_show_writes() {
    let desk = Desk::new();
    let cases = desk.0.path().join("cases");
    fs::create_dir(&cases).unwrap();
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../cases/corpus/plan");
    for topic in ["accepted.json", "quantity.json"] {
        fs::copy(format!("{corpus}/{topic}"), cases.join(topic)).unwrap();
    }
    desk.program("site --out site --no-builtin --cases cases --own good.json bad.json")
        .ended(0)
        .says("a site of 2 results");

    let page = desk.text("site/cases/plan/quantity/hex-value.html");
    for part in ["--body", "--reference"] {
        let bytes = desk
            .program(&format!("show {} {part}", CASES[0]))
            .ended(0)
            .stdout;
        assert!(
            page.contains(&format!("<pre>{}</pre>", bytes.replace('"', "&quot;"))),
            "{part}"
        );
    }
    assert!(desk.text("site/wallets/good.html").contains("our own"));
    assert!(!desk.text("site/wallets/bad.html").contains("our own"));
    desk.program("site --out other site/wallets")
        .ended(2)
        .says("no .json file");
}

#[test]
fn published_results_can_be_read_and_hold_a_whole_run() {
    let published = concat!(env!("CARGO_MANIFEST_DIR"), "/../reports/published");
    let folders = [published.into(), format!("{published}/own")];
    let entries = folders.iter().flat_map(|it| fs::read_dir(it).unwrap());
    let mut files: Vec<_> = entries.map(|it| it.unwrap().path()).collect();
    files.retain(|it| it.extension().is_some_and(|it| it == "json"));
    assert!(files.len() >= 2);
    for file in files {
        let report = Report::read(&file).unwrap();
        assert!(
            !report.filtered && report.stopped.is_none(),
            "{}",
            file.display()
        );
    }
}

#[test]
fn diff_finds_a_known_failure_that_became_a_crash_or_gained_harm() {
    let desk = Desk::new();
    let known = |mut report: Report| {
        report.cases.retain(|it| it.id == CASES[0]);
        report.cases[0].known = Some("later".into());
        report
    };
    let crashed = run_script(&CASES[..1], &format!("{HELLO}next; exit 3"));
    desk.save("crash.json", &known(crashed.ended(1).report().clone()));
    let mut report = known(desk.report("bad.json"));
    desk.save("old.json", &report);
    (report.cases[0].failure, report.cases[0].harm) =
        (Some(FailureKind::Divergence), Some(Harm::Funds));
    desk.save("harm.json", &report);
    (report.cases[0].failure, report.cases[0].harm) = (None, None);
    report.suite_version = "0.1.0".into();
    desk.save("first.json", &report);

    for old in ["old.json", "first.json"] {
        desk.program(&format!("diff {old} crash.json"))
            .ended(1)
            .says("Regressions (1)\n  plan/quantity/hex-value  known fail (accepted) -> known fail (crashed)");
    }
    desk.program("diff old.json harm.json")
        .ended(1)
        .says("harm: funds");
    desk.program("diff first.json harm.json")
        .ended(0)
        .says("Harm that the old run did not look for (1)");
}

#[test]
fn file_that_lacks_cases_is_conformant_in_no_output() {
    let desk = Desk::new();
    // The site gets a few cases, which must not narrow the check.
    let cases = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../cases/corpus/plan/accepted.json"
    );
    fs::create_dir(desk.0.path().join("cases")).unwrap();
    fs::copy(cases, desk.0.path().join("cases/accepted.json")).unwrap();
    let few = format!("--cases={}", desk.0.path().join("cases").display());
    let ran = run(&["--network=none", "--no-builtin", &few]).ended(0);
    let mut forged = ran.report().clone();
    forged.filtered = false;
    forged.state_verdicts();
    assert_eq!(forged.profiles[0].verdict, Verdict::Conformant);

    for version in [env!("CARGO_PKG_VERSION"), "0.1.0", "0.0.1", "nonsense", ""] {
        forged.suite_version = version.into();
        desk.save("forged.json", &forged);
        desk.program("report forged.json")
            .ended(0)
            .says("  incomplete\n");
        desk.program("report forged.json --junit j.xml --markdown m.md --html r.html --badges b")
            .ended(0);
        desk.program("site --out site --no-builtin --cases cases forged.json")
            .ended(0);
        for (file, text) in [
            ("j.xml", "value=\"incomplete\""),
            ("m.md", "**Incomplete.**"),
            ("r.html", ">incomplete<"),
            ("b/plan.svg", ">incomplete<"),
            ("site/badges/forged/plan.svg", ">incomplete<"),
        ] {
            assert!(desk.text(file).contains(text), "{version}: {file}");
        }
        desk.program("diff bad.json forged.json")
            .says("Verdict on plan: not conformant -> incomplete.");
    }
}

#[test]
fn shard_that_claims_to_be_the_only_one_does_not_merge_into_a_conformant_run() {
    let desk = Desk::new();
    let mut shard = desk.report("good.json");
    shard.shard = Some(Shard::new(1, 1, shard.cases.len(), false));
    desk.save("1.json", &shard);
    desk.program("merge --json all.json 1.json")
        .ended(0)
        .says("the result file does not hold the case");
    assert_eq!(
        desk.report("all.json").profiles[0].verdict,
        Verdict::Incomplete
    );
}

#[test]
fn published_results_of_our_own_pass_the_check() {
    let desk = Desk::new();
    let published = concat!(env!("CARGO_MANIFEST_DIR"), "/../reports/published/own");
    for name in ["reference.json", "reference-producer.json"] {
        fs::copy(format!("{published}/{name}"), desk.0.path().join(name)).unwrap();
        let text = desk.program(&format!("report {name}")).ended(0).stdout;
        assert!(
            text.contains("  conformant\n") && !text.contains("incomplete"),
            "{text}"
        );
    }
}
