//! Results as plain text, in which nothing that a wallet said can act on a terminal.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{CaseResult, Report, SkipKind, Status, inert};

const LINE_LIMIT: usize = 1000;

/// The first line of a case's result, such as `FAIL plan/quantity/hex-value  (required)`.
pub fn headline(case: &CaseResult) -> String {
    let status = match case.status {
        Status::Pass => "ok",
        Status::Fail => "FAIL",
        Status::Inconclusive => "INCONCLUSIVE",
        Status::Skip => "skip",
        Status::Error => "ERROR",
    };
    inert(
        &format!("{status} {}  ({})", case.id, case.level),
        LINE_LIMIT,
    )
}

/// A failure with all that its reader needs. `again` is the command that repeats the case.
pub fn failure(case: &CaseResult, again: &str) -> String {
    let mut text = headline(case) + "\n";
    let Some(detail) = &case.detail else {
        return text;
    };
    let rule = format!("{}: {}", case.rule, detail.statement);
    let rows = [
        ("rule", &*rule),
        ("sent", &detail.sent),
        ("expected", &detail.expected),
        ("observed", &detail.observed),
        ("why", &detail.why),
        ("log", &detail.log),
        ("again", again),
    ];
    for (label, value) in rows {
        for (index, line) in value.lines().enumerate() {
            let label = if index == 0 { label } else { "" };
            let _ = writeln!(text, "  {label:<9} {}", inert(line, LINE_LIMIT));
        }
    }
    text
}

/// A table with the counts and the verdict of each profile, and what was not tested.
pub fn summary(report: &Report) -> String {
    let anvil = report
        .anvil_version
        .as_ref()
        .map(|it| format!(", anvil {it}"));
    let title = format!(
        "{} {}: suite {}, standard {}, network {}{}",
        inert(&report.wallet.name, 80),
        inert(&report.wallet.version, 40),
        report.suite_version,
        report.standard,
        report.network,
        anvil.unwrap_or_default(),
    );
    let mut text = inert(&title, LINE_LIMIT);
    text += "\n\nprofile    pass  fail  inconclusive  advisory  skip  error  verdict\n";
    for profile in &report.profiles {
        let count = |counts: &dyn Fn(&CaseResult) -> bool| {
            report
                .cases
                .iter()
                .filter(|it| it.profile == profile.name && counts(it))
                .count()
        };
        let _ = writeln!(
            text,
            "{:<9} {:>5} {:>5} {:>13} {:>9} {:>5} {:>6}  {}",
            inert(&profile.name, 20),
            count(&|it| it.status == Status::Pass),
            count(&|it| it.status == Status::Fail && it.breaks_conformance()),
            count(&|it| it.status == Status::Inconclusive && it.breaks_conformance()),
            count(&|it| it.is_failure() && !it.breaks_conformance()),
            count(&|it| it.status == Status::Skip),
            count(&|it| it.status == Status::Error),
            profile.verdict.words(),
        );
    }
    let notes = notes(report);
    if !notes.is_empty() {
        text.push('\n');
    }
    for note in notes {
        let _ = writeln!(text, "{}", inert(&note, LINE_LIMIT));
    }
    text
}

/// What a reader of the verdicts must know besides them.
pub(crate) fn notes(report: &Report) -> Vec<String> {
    let mut skips = BTreeMap::<&str, usize>::new();
    for skip in report.cases.iter().filter_map(|it| it.skip.as_ref()) {
        if skip.kind != SkipKind::NotClaimed {
            *skips.entry(&skip.reason).or_default() += 1;
        }
    }
    let mut notes: Vec<_> = skips
        .iter()
        .map(|(why, n)| format!("Skipped {n}: {why}."))
        .collect();
    let uncompared = report
        .cases
        .iter()
        .filter(|it| it.compared == Some(false))
        .count();
    if uncompared > 0 {
        notes.push(format!(
            "Not compared {uncompared}: the adapter accepted a plan, and gave no `plan`."
        ));
    }
    let fetched = |it: &CaseResult| it.profile == "fetch" && it.status != Status::Skip;
    if report.network == "routed" && report.cases.iter().any(fetched) {
        notes.push("Routed mode tests a wallet that was altered to use the gateway.".into());
    }
    if let Some(version) = &report.pinned {
        notes.push(format!("Only the cases of suite {version} were scored."));
    }
    let known = report.cases.iter().filter(|it| it.known.is_some()).count();
    if known > 0 {
        notes.push(format!(
            "Known failures: {known}. They pass the run, and still count against the verdict."
        ));
    }
    if let Some(shard) = report.shard {
        notes.push(format!(
            "This is shard {} of {}; only the merged shards can be called conformant.",
            shard.index, shard.count
        ));
    } else if report.filtered {
        notes.push("The run was filtered, so no profile is called conformant.".into());
    }
    notes.extend(
        report
            .stopped
            .iter()
            .map(|why| format!("The run stopped early: {why}.")),
    );
    notes
}
