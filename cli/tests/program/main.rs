//! The program, driven as its users drive it.

mod audit;
mod bad_adapters;
mod case_files;
mod check;
mod commands;
mod corpus;
mod explained;
mod export;
mod init;
mod known_failures;
mod limits;
mod manual;
mod ordinary_wallets;
mod orphans;
mod outputs;
mod reference_wallet;
mod reporting;
mod rule_table;
mod scored_set;
mod serve;
mod serve_http;
mod simulate;
mod stored;

use std::process::{Command, Output};

use plan_conformance_reports::Report;

const PROGRAM: &str = env!("CARGO_BIN_EXE_plan-conformance");

/// The start of a shell adapter: it answers `hello`, and has `$id` after each `next`.
const HELLO: &str = r#"
    id=0; next() { read -r request && id=$((id + 1)); }
    next; echo '{"id":1,"protocol":1,"name":"scripted","version":"1","profiles":["plan"],"features":null}'
"#;

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
    report: Option<Report>,
}

impl Ran {
    fn of(output: Output, report: Option<Report>) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            report,
        }
    }

    #[track_caller]
    fn ended(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        let said = format!("{}\n{}", self.stdout, self.stderr);
        assert!(said.contains(text), "no {text:?} in:\n{said}");
        self
    }

    #[track_caller]
    fn report(&self) -> &Report {
        self.report.as_ref().expect("the run wrote a result file")
    }
}

fn program(arguments: &[&str]) -> Ran {
    Ran::of(
        Command::new(PROGRAM).args(arguments).output().unwrap(),
        None,
    )
}

/// A line of bash in `folder`, in which `$SUITE` is the program.
fn shell(folder: impl AsRef<std::path::Path>, line: &str) -> Ran {
    let output = Command::new("bash")
        .args(["-c", line])
        .env("SUITE", PROGRAM)
        .env("PLAN_CONFORMANCE_LATE_WAIT", "0.001")
        .current_dir(folder)
        .output();
    Ran::of(output.unwrap(), None)
}

/// `run`, with its result file read back.
fn run(arguments: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("result.json");
    let output = Command::new(PROGRAM)
        .env("PLAN_CONFORMANCE_LATE_WAIT", "0.001")
        .args(["run", "--json"])
        .arg(&file)
        .args(arguments)
        .output();
    let report = std::fs::read(file)
        .ok()
        .map(|it| Report::from_json(&it).unwrap());
    Ran::of(output.unwrap(), report)
}

/// `run` against a shell script, with no network.
fn run_script(arguments: &[&str], script: &str) -> Ran {
    run(&[
        &["--network", "none"],
        arguments,
        &["--", "sh", "-c", script],
    ]
    .concat())
}

/// Fails if the checked-in file differs from `fresh`, or rewrites it under `UPDATE_GENERATED`.
#[track_caller]
fn assert_generated(path: &str, fresh: &str) {
    let path = format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, fresh).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap();
    assert!(stored == fresh, "{path} is stale: run scripts/regenerate");
}
