//! Results as plain text, in which nothing that a wallet said can act on a terminal.

use std::fmt::Write;

use crate::{CaseResult, Outcome, Report, Status, Tally, inert, inert_lines, notes};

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
        ("known", case.known.as_deref().unwrap_or_default()),
        ("log", &detail.log),
        ("again", again),
    ];
    for (label, value) in rows {
        for (index, line) in inert_lines(value).iter().enumerate() {
            let label = if index == 0 { label } else { "" };
            let _ = writeln!(text, "  {label:<9} {line}");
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
    text += "\n\nprofile     pass  fail  inconclusive  advisory  skip  error  verdict\n";
    for (profile, (_, tally)) in report
        .verdicts()
        .iter()
        .zip(Tally::by_profile(&report.cases))
    {
        let _ = writeln!(
            text,
            "{:<10} {:>5} {:>5} {:>13} {:>9} {:>5} {:>6}  {}",
            inert(&profile.name, 20),
            tally[Outcome::Pass],
            tally[Outcome::Fail],
            tally[Outcome::Inconclusive],
            tally[Outcome::Advisory],
            tally.skipped(),
            tally[Outcome::Error],
            profile.verdict.words(),
        );
    }
    let notes = notes(report, |it| it);
    if !notes.is_empty() {
        text.push('\n');
    }
    for note in notes {
        let _ = writeln!(text, "{note}");
    }
    text
}
