//! `audit` of `serve`, as a user runs the two.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use plan_conformance_harness::driver::ProcessGroup;
use plan_conformance_reports::{Report, Verdict};

use crate::{PROGRAM, program};

pub(crate) const CALLS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../producers/reference/calls.json"
);

/// A producer on a free port, and its endpoint.
pub(crate) fn serve(flags: &[&str]) -> (ProcessGroup, String) {
    let mut command = Command::new(PROGRAM);
    command
        .args(["serve", "--listen", "127.0.0.1:0"])
        .args(flags)
        .stdout(Stdio::piped());
    let mut producer = ProcessGroup::spawn(&mut command).unwrap();
    let line = BufReader::new(producer.process.stdout.take().unwrap())
        .lines()
        .next();
    (
        producer,
        line.unwrap().unwrap().replace("Serving MCP at ", ""),
    )
}

#[test]
fn audit_passes_serve_and_its_result_goes_into_every_output() {
    let (_producer, url) = serve(&[]);
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let file = &path("mine.json");
    let ran = program(&["audit", &url, "--calls", CALLS, "--strict", "--json", file]).ended(0);
    insta::assert_snapshot!(ran.stdout);
    assert_eq!(
        Report::read(file.as_ref()).unwrap().profiles[0].verdict,
        Verdict::Conformant
    );

    program(&[
        "report",
        file,
        "--html",
        &path("a.html"),
        "--junit",
        &path("a.xml"),
        "--badges",
        &path("badges"),
    ])
    .ended(0);
    assert!(
        fs::read_to_string(path("a.html"))
            .unwrap()
            .contains("audited this producer")
    );
    assert_eq!(fs::read_dir(path("badges")).unwrap().count(), 1);
    program(&["diff", file, file]).ended(0);
}

#[test]
fn hosted_bodies_on_loopback_need_the_flag() {
    let (_producer, url) = serve(&["--hosted"]);
    program(&["audit", &url, "--calls", CALLS])
        .ended(1)
        .says("FAIL producer/references/envelope");
    program(&[
        "audit",
        &url,
        "--calls",
        CALLS,
        "--strict",
        "--allow-loopback",
    ])
    .ended(0)
    .says("incomplete");
}

#[test]
fn audit_over_stdio_says_what_it_cannot_check() {
    let ran = program(&[
        "audit", "--calls", CALLS, "--strict", "--", PROGRAM, "serve", "--stdio",
    ]);
    ran.ended(0)
        .says("Skipped 5: not checkable: a producer on stdio has no root");
}

#[test]
fn users_own_slips_end_with_status_2() {
    program(&["audit", "--calls", CALLS, "--", "./no-such-producer"])
        .ended(2)
        .says("cannot start");
    program(&["audit", "--calls", CALLS, "localhost:8410"])
        .ended(2)
        .says("http://");
    program(&["serve", "--listen", "0.0.0.0:0"])
        .ended(2)
        .says("--origin");
}

#[test]
fn known_failures_pass_and_a_stale_entry_fails() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (calls, list, file) = (&path("calls.json"), &path("known.txt"), &path("audit.json"));
    let usual = fs::read_to_string(CALLS).unwrap();
    fs::write(calls, usual.replace(r#""provisional""#, r#""options""#)).unwrap();
    let audit = |calls: &str, flags: &[&str]| {
        let start = ["audit", "--strict", "--calls", calls];
        program(&[&start[..], flags, &["--", PROGRAM, "serve", "--stdio"]].concat())
    };
    audit(calls, &["--write-known-failures", list]).ended(1);
    audit(calls, &["--write-known-failures", list])
        .ended(2)
        .says("it exists");
    audit(calls, &["--known-failures", list, "--json", file])
        .ended(0)
        .says("missed (known)");
    let report = Report::read(file.as_ref()).unwrap();
    assert_eq!(
        report.cases.iter().filter(|it| it.known.is_some()).count(),
        1
    );
    audit(CALLS, &["--known-failures", list])
        .ended(1)
        .says("passes now");
    fs::write(list, "producer/results/* later\nproducer/reslts/* later").unwrap();
    audit(calls, &["--known-failures", list])
        .ended(1)
        .says("known.txt:2: `producer/reslts/*` matches no");
}

#[test]
fn missing_keyword_does_not_fail_a_strict_audit() {
    let german = r#""$0" serve --stdio | sed -u 's/Do not prepare a plan that you already hold/Nur einmal/g'"#;
    program(&[
        "audit", "--strict", "--calls", CALLS, "--", "sh", "-c", german, PROGRAM,
    ])
    .ended(0)
    .says("missed, by keywords");
}

#[test]
fn producer_that_ends_on_an_unknown_request_is_started_again() {
    let old = r#"read -r first; case $first in *server/discover*) exit 1 ;; esac
        { printf '%s\n' "$first"; cat; } | "$0" serve --stdio"#;
    program(&[
        "audit", "--strict", "--calls", CALLS, "--", "sh", "-c", old, PROGRAM,
    ])
    .ended(0);
}

#[test]
fn first_calls_file_never_replaces_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("calls.json");
    let write = || {
        program(&[
            "audit",
            "--write-calls",
            path.to_str().unwrap(),
            "--",
            PROGRAM,
            "serve",
            "--stdio",
        ])
    };
    write().ended(0).says("guesses");
    insta::assert_snapshot!(fs::read_to_string(&path).unwrap());
    write().ended(2).says("it exists");
}
