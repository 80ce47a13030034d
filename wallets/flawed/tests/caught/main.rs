//! Wrong wallets fail the cases, for the reasons that the cases cite.

mod blunt;
mod chain;
mod draft;
mod fetch;
mod fuzzed;
mod lists;
mod plan;
mod siblings;

use std::process::Command;

use plan_conformance_cases::Level;
use plan_conformance_reports::{Report, Status};

const PROGRAM: &str = env!("CARGO_BIN_EXE_flawed-wallet");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Sealed,
    Routed,
}

#[test]
fn every_reachable_rule_has_a_wallet_that_breaks_it() {
    let tables = [plan::CAUGHT, lists::CAUGHT, draft::CAUGHT, siblings::CAUGHT];
    let schemas = tables.into_iter().flatten().map(|row| row.0);
    let broken = Vec::from_iter(
        schemas
            .chain(fetch::rules_broken())
            .chain(chain::rules_broken())
            .chain(siblings::rules_overlooked()),
    );
    let rules = plan_conformance_cases::rules().iter();
    let reachable = rules
        .filter(|it| it.unreachable.is_none())
        // Either answer keeps an open rule.
        .filter(|it| it.standards.values().any(|it| it.level != Level::Open))
        .map(|it| &*it.id);
    let lacking = Vec::from_iter(reachable.filter(|id| !broken.contains(id)));
    assert!(lacking.is_empty(), "no flaw breaks {lacking:?}");
}

/// Runs the cases that match any of `filters` against a flaw, in a namespace with no link out.
/// The filters may hold flags too.
fn run(mode: Mode, flaw: &str, filters: &[&str]) -> (Option<i32>, Report) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("result.json");
    let mode = format!("{mode:?}");
    let output = Command::new(PROGRAM)
        // A debug build on a busy machine takes long over 16 MiB.
        .env("PLAN_CONFORMANCE_TIMEOUT", "180")
        .args(["run", "--isolate", "--network", &mode, "--json"])
        .arg(&file)
        .args(filters)
        .args(["--", PROGRAM, flaw])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let json = std::fs::read(file).unwrap_or_else(|_| panic!("{flaw} left no result: {said}"));
    (output.status.code(), Report::from_json(&json).unwrap())
}

/// Asserts that a case which matches `filter` and cites `rule` fails, with `says` in its detail.
/// Spaces part several filters and flags.
#[track_caller]
fn assert_caught(mode: Mode, flaw: &str, filter: &str, rule: &str, says: &str) {
    let (_, report) = run(mode, flaw, &Vec::from_iter(filter.split(' ')));
    let told = |it: &plan_conformance_reports::CaseResult| {
        let detail = it.detail.clone().unwrap_or_default();
        format!("expected {}; observed {}", detail.expected, detail.observed)
    };
    let failed = report.cases.iter().filter(|it| it.status == Status::Fail);
    let caught = failed
        .filter(|it| it.rule == rule)
        .any(|it| told(it).contains(says));
    let others = report
        .cases
        .iter()
        .filter(|it| it.status != Status::Pass)
        .take(10);
    let others: Vec<_> = others
        .map(|it| (&it.id, &it.rule, it.status, told(it)))
        .collect();
    assert!(
        caught,
        "{flaw} in {mode:?} mode failed no case of {rule} with {says:?}: {others:#?}"
    );
}
