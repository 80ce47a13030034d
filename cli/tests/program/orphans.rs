//! However a run ends, it leaves no wallet and no anvil behind.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use plan_conformance_reports::{Report, Status};

use crate::PROGRAM;

/// Passes one plan, and then hangs in a chain case, with a child of its own and deaf to signals.
const STUBBORN: &str = r#"
    trap '' INT TERM HUP
    read -r _; echo '{"id":1,"protocol":1,"name":"s","version":"1","profiles":["plan","execute"]}'
    read -r _ || exit; echo '{"id":2,"outcome":"accepted"}'
    read -r _; sleep 600 & : > "$RUN_FOLDER/hanging"; wait
"#;

/// The command lines of the live processes that descend from the run in `folder`.
fn processes_of(folder: &Path) -> Vec<String> {
    let mark = format!("RUN_FOLDER={}", folder.display());
    let text = |path: &Path, name| {
        String::from_utf8_lossy(&fs::read(path.join(name)).unwrap_or_default()).into_owned()
    };
    let all = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
    all.filter(|it| text(it, "environ").contains(&mark))
        .map(|it| text(&it, "cmdline"))
        .collect()
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn start_and_signal(mode: &str, signal: &str, folder: &Path) -> Child {
    let child = Command::new(PROGRAM)
        .args([
            "run",
            "plan/accepted/minimal",
            "execute/",
            "--jobs",
            "1",
            "--timeout",
            "600",
        ])
        .args(["--network", mode, "--json"])
        .arg(folder.join("result.json"))
        .args(["--", "sh", "-c", STUBBORN])
        .env("RUN_FOLDER", folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the wallet hangs", || folder.join("hanging").exists());
    assert!(
        processes_of(folder)
            .iter()
            .any(|it| it.contains("--hardfork")),
        "anvil runs"
    );
    let kill = format!("kill -s {signal} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    child
}

#[test]
fn ctrl_c_keeps_finished_results_and_leaves_nothing_running() {
    for mode in ["sealed", "none"] {
        let folder = tempfile::tempdir().unwrap();
        let status = start_and_signal(mode, "INT", folder.path()).wait().unwrap();
        assert_eq!(status.code(), Some(2));
        let report =
            Report::from_json(&fs::read(folder.path().join("result.json")).unwrap()).unwrap();
        assert_eq!(report.stopped.as_deref(), Some("interrupted"));
        assert_eq!(report.cases[0].status, Status::Pass);
        assert!(report.cases[1..].iter().all(|it| it.status == Status::Skip));
        wait_until("all have ended", || processes_of(folder.path()).is_empty());
    }
}

#[test]
fn sigkill_leaves_nothing_running() {
    for mode in ["sealed", "none"] {
        let folder = tempfile::tempdir().unwrap();
        start_and_signal(mode, "KILL", folder.path())
            .wait()
            .unwrap();
        wait_until("all have ended", || processes_of(folder.path()).is_empty());
    }
}

#[test]
fn signal_during_the_install_of_anvil_leaves_nothing_running() {
    for signal in ["KILL", "INT"] {
        let folder = tempfile::tempdir().unwrap();
        let line = format!(
            r#"printf '#!/bin/sh\n/bin/sleep 1; kill -s {signal} $RUN; exec /bin/sleep 600' > npm && chmod +x npm
            unset PLAN_CONFORMANCE_ANVIL PLAN_CONFORMANCE_NO_INSTALL
            RUN=$$ RUN_FOLDER=$PWD PATH=$PWD XDG_CACHE_HOME=$PWD exec $SUITE run execute/ --network none"#
        );
        let ran = crate::shell(&folder, &line).says("installing anvil");
        assert_eq!(ran.status, (signal == "INT").then_some(2));
        wait_until("all have ended", || processes_of(folder.path()).is_empty());
    }
}
