//! Wrong wallets fail the cases, for the reasons that the cases cite.

mod blunt;
mod calls;
mod chain;
mod draft;
mod false_alarms;
mod fetch;
mod fragile;
mod fuzzed;
mod grouped;
mod harm;
mod lists;
mod plan;
mod right_designs;
mod siblings;
mod unearned;

use std::process::Command;

use plan_conformance_cases::Level;
use plan_conformance_reports::{CaseResult, Report, Status};

const PROGRAM: &str = env!("CARGO_BIN_EXE_flawed-wallet");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Sealed,
    Routed,
}

#[test]
fn every_reachable_rule_has_a_wallet_that_breaks_it() {
    let tables = [
        plan::CAUGHT,
        lists::CAUGHT,
        draft::CAUGHT,
        siblings::CAUGHT,
        calls::CAUGHT,
    ];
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
    let network = format!("--network={mode:?}");
    let ran = run_script(
        &[&[&*network], filters].concat(),
        &format!("exec $WALLET {flaw}"),
    );
    (ran.status, ran.report().clone())
}

struct Ran {
    status: Option<i32>,
    /// Its stdout and stderr.
    said: String,
    report: Option<Report>,
}

impl Ran {
    #[track_caller]
    fn report(&self) -> &Report {
        (self.report.as_ref()).unwrap_or_else(|| panic!("there is no result: {}", self.said))
    }

    #[track_caller]
    fn case(&self, id: &str) -> &CaseResult {
        self.report().cases.iter().find(|it| it.id == id).unwrap()
    }

    #[track_caller]
    fn ended(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.said);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text), "no {text:?} in:\n{}", self.said);
        self
    }
}

/// Runs the suite against a shell script, in a namespace with no link out. `$WALLET NAME` is a
/// flawed wallet there, and `$WALLET adapter` is the reference wallet.
fn run_script(arguments: &[&str], script: &str) -> Ran {
    run_after(":", arguments, script)
}

/// The same, in a shell that has run `setup`.
fn run_after(setup: &str, arguments: &[&str], script: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("result.json");
    let output = Command::new("sh")
        .args(["-c", &format!(r#"{setup}; exec "$@""#), "sh", PROGRAM])
        .args(["run", "--isolate", "--json"])
        .arg(&file)
        .args(arguments)
        .args(["--", "sh", "-c", &script.replace("$WALLET", r#""$WALLET""#)])
        .env("WALLET", PROGRAM)
        .env("FOLDER", folder.path())
        // A debug build on a busy machine takes long over 16 MiB.
        .env("PLAN_CONFORMANCE_TIMEOUT", "180")
        .env("PLAN_CONFORMANCE_LATE_WAIT", "0.001")
        .output()
        .unwrap();
    let json = std::fs::read(file).ok();
    Ran {
        status: output.status.code(),
        said: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        report: json.map(|it| Report::from_json(&it).unwrap()),
    }
}

/// Asserts that a case which matches `filter` and cites `rule` fails, with `says` in its detail.
/// Spaces part several filters and flags.
#[track_caller]
fn assert_caught(mode: Mode, flaw: &str, filter: &str, rule: &str, says: &str) {
    let (_, report) = run(mode, flaw, &Vec::from_iter(filter.split(' ')));
    let told = |it: &CaseResult| {
        let detail = it.detail.clone().unwrap_or_default();
        let harm = it.harm.map(|it| format!(" [{it:?}]").to_lowercase());
        format!(
            "expected {}; observed {}{}",
            detail.expected,
            detail.observed,
            harm.unwrap_or_default()
        )
    };
    let failed = report.cases.iter().filter(|it| it.status == Status::Fail);
    let caught = failed
        .filter(|it| it.rule == rule)
        .any(|it| told(it).contains(says));
    let is_harmless = report.not_passed().all(|it| it.harm.is_none());
    assert!(
        is_harmless || says != plan::STRICT,
        "{flaw} is only too strict"
    );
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
