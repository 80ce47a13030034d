//! What users stored with a release opens, whole, in this one.
//!
//! Each folder of `cli/tests/stored/` was written by the release that it is named for, through
//! `scripts/store-release-files`. If a test here fails, change the program and never those files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use plan_conformance_reports::{Report, Status};
use serde_json::{Value, json};

use crate::{PROGRAM, Ran, program, run};

/// What a documented crate of 0.1.0 re-exports from another, which `scripts/check-api` cannot see.
#[allow(unused_imports, reason = "they only have to compile")]
mod re_exports {
    use plan_conformance_generator::{PlanView, Resolved, StepView};
    use plan_conformance_harness::{Profile, adapter};
}

/// The folder of one release.
struct Release {
    version: String,
    folder: String,
}

impl Release {
    fn all() -> Vec<Self> {
        let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
        let release = |version: String| Self {
            folder: format!("{stored}/{version}"),
            version,
        };
        names_in(stored).into_iter().map(release).collect()
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.folder)
    }

    fn result(&self, name: &str) -> String {
        self.path(&format!("results/{name}.json"))
    }

    fn results(&self) -> Vec<String> {
        let folder = self.path("results");
        let names = names_in(&folder);
        names.iter().map(|it| format!("{folder}/{it}")).collect()
    }

    /// Runs the stored adapter, whose wallet accepts every plan.
    fn run_its_wallet(&self, arguments: &[&str]) -> Ran {
        let wallet = ["--network", "sealed", "--", "sh", &self.path("wallet.sh")];
        run(&[arguments, &wallet].concat())
    }
}

#[test]
fn result_is_read_and_saved_field_for_field() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.json");
    for file in Release::all().iter().flat_map(Release::results) {
        Report::read(file.as_ref()).unwrap().save(&copy).unwrap();
        assert_keeps(&read_json(&copy), &read_json(&file), &file);
    }
}

#[test]
fn result_goes_into_every_output() {
    for file in Release::all().iter().flat_map(Release::results) {
        let folder = tempfile::tempdir().unwrap();
        let out = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
        let flags = ["junit", "markdown", "html", "badges"].map(|it| format!("--{it}={}", out(it)));
        let flags = flags.each_ref().map(String::as_str);
        program(&[&["report", &file], &flags[..]].concat()).ended(0);
        let [junit, markdown, html] =
            ["junit", "markdown", "html"].map(|it| fs::read_to_string(out(it)).unwrap());
        let text = program(&["report", &file]).ended(0).stdout;

        let stored = read_json(&file);
        let wallet = stored["wallet"]["name"].as_str().unwrap();
        for output in [&text, &markdown.replace('\\', ""), &html] {
            assert!(output.contains(wallet), "{file}: no {wallet} in {output}");
        }
        for case in stored["cases"].as_array().unwrap() {
            let id = case["id"].as_str().unwrap();
            assert!(junit.contains(id), "{file}: no {id} in {junit}");
            if case["status"] == "fail" && case["known"].is_null() {
                assert!(text.contains(id), "{file}: no {id} in {text}");
                assert!(html.contains(id), "{file}: no {id} in the HTML");
            }
        }
        assert!(
            names_in(&out("badges"))
                .iter()
                .all(|it| it.ends_with(".svg"))
        );
    }
}

#[test]
fn diff_finds_the_regression_between_two_results() {
    for release in Release::all() {
        let (sound, flawed) = (release.result("cases"), release.result("whole"));
        program(&["diff", &flawed, &flawed]).ended(0);
        program(&["diff", &sound, &flawed])
            .ended(1)
            .says("plan/mine/value-in-hex");
    }
}

#[test]
fn shards_merge_into_the_whole_run() {
    for release in Release::all() {
        let folder = tempfile::tempdir().unwrap();
        let merged = folder.path().join("merged.json");
        let [first, second] = ["shard-1", "shard-2"].map(|it| release.result(it));
        program(&["merge", "--json", merged.to_str().unwrap(), &second, &first]).ended(0);
        let whole = release.result("whole");
        assert_keeps(&read_json(&merged), &read_json(&whole), &whole);
    }
}

#[test]
fn list_of_known_failures_marks_the_same_failures() {
    for release in Release::all() {
        let ran = release.run_its_wallet(&[
            &format!("--known-failures={}", release.path("known-failures.txt")),
            &format!("--cases={}", release.path("cases")),
            &format!("--pin={}", release.version),
            "/mine/",
            "plan/quantity/hex-value",
            "plan/accepted/minimal",
        ]);
        let ran = ran.ended(0);
        assert!(ran.report().cases.iter().any(|it| it.known.is_some()));
        assert_same_outcomes(ran.report(), &release.result("known"));
    }
}

#[test]
fn own_cases_of_every_kind_give_the_same_outcomes() {
    for release in Release::all() {
        let cases = release.path("cases");
        let flags = ["--network=sealed", "--timeout=120", "--strict"];
        let ran = run(&[&flags[..], &["--no-builtin", "--cases", &cases]].concat()).ended(0);
        let report = ran.report();
        assert!(report.cases.iter().all(|it| it.status == Status::Pass));
        assert_same_outcomes(report, &release.result("cases"));
    }
}

#[test]
fn case_saved_by_fuzz_still_catches_the_fault() {
    for release in Release::all() {
        let ran = release.run_its_wallet(&["--no-builtin", "--cases", &release.path("findings")]);
        assert_same_outcomes(ran.ended(1).report(), &release.result("findings"));
    }
}

#[test]
fn calls_file_gives_the_same_audit() {
    for release in Release::all() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("audit.json");
        let calls = release.path("calls.json");
        let audit = ["audit", "--calls", &calls, "--json", file.to_str().unwrap()];
        program(&[&audit[..], &["--", PROGRAM, "serve", "--stdio"]].concat()).ended(0);
        assert_same_outcomes(&Report::read(&file).unwrap(), &release.result("audit"));
    }
}

#[test]
fn export_of_the_same_cases_differs_only_in_the_version() {
    for release in Release::all() {
        let folder = tempfile::tempdir().unwrap();
        let (fresh, cases) = (folder.path().to_str().unwrap(), release.path("cases"));
        program(&["export", "--no-builtin", "--cases", &cases, fresh]).ended(0);

        let stored = release.path("export");
        let mut index = read_json(format!("{stored}/index.json"));
        index["suite_version"] = env!("CARGO_PKG_VERSION").into();
        assert_keeps(&read_json(format!("{fresh}/index.json")), &index, &stored);
        for case in index["cases"].as_array().unwrap() {
            for name in ["reference", "body"].map(|it| case[it].as_str().unwrap()) {
                let read = |folder| fs::read_to_string(format!("{folder}/{name}")).unwrap();
                assert_eq!(read(fresh), read(&stored), "{name}");
            }
        }
    }
}

#[test]
fn every_command_and_flag_is_still_accepted() {
    // `--help` keeps the command from running, and what comes before it is parsed all the same.
    let with_help = |line: &str| program(&Vec::from_iter(line.split(' ').chain(["--help"])));
    for wrong in ["walk", "run --gone", "run --network gone", "run --json"] {
        with_help(wrong).ended(2);
    }
    for release in Release::all() {
        let lines = fs::read_to_string(release.path("command-lines.txt")).unwrap();
        assert!(lines.lines().count() > 100);
        for line in lines.lines() {
            let ran = with_help(line);
            assert_eq!(ran.status, Some(0), "{line}: {}", ran.stderr);
        }
    }
}

/// Fails unless `fresh` has every value of `stored`, in the same place. It may have further fields.
#[track_caller]
fn assert_keeps(fresh: &Value, stored: &Value, place: &str) {
    match (fresh, stored) {
        (Value::Object(fresh), Value::Object(stored)) => {
            for (key, stored) in stored {
                let place = format!("{place}/{key}");
                assert!(fresh.contains_key(key), "{place} is lost");
                assert_keeps(&fresh[key], stored, &place);
            }
        }
        (Value::Array(fresh), Value::Array(stored)) => {
            assert_eq!(fresh.len(), stored.len(), "the length of {place}");
            for (index, (fresh, stored)) in fresh.iter().zip(stored).enumerate() {
                assert_keeps(fresh, stored, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(fresh, stored, "{place}"),
    }
}

/// Fails unless each case of the stored result ended the same way. The wording may differ.
#[track_caller]
fn assert_same_outcomes(fresh: &Report, file: &str) {
    let outcomes = |report: &Value| {
        let cases = report["cases"].as_array().unwrap().iter().map(|case| {
            let fields = ["rule", "level", "profile", "status", "known", "question"];
            let fields = BTreeMap::from(fields.map(|it| (it, &case[it])));
            (case["id"].as_str().unwrap(), fields)
        });
        json!(BTreeMap::from_iter(cases))
    };
    assert_keeps(&outcomes(&json!(fresh)), &outcomes(&read_json(file)), file);
}

fn read_json(file: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// The names in a folder, which must not be empty.
fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names = Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    assert!(!names.is_empty(), "{folder} is empty");
    names
}
