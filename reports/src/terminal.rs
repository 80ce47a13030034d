//! Results as plain text, in which nothing that a wallet said can act on a terminal.

use std::fmt::Write;

use crate::{CaseResult, Report, Status, Verdict, inert, inert_lines, notes, remarks};

const LINE_LIMIT: usize = 1000;

/// The first line of a case's result, such as `FAIL plan/quantity/hex-value  (required)`. It ends
/// with the kind of harm, if any was seen.
pub fn headline(case: &CaseResult) -> String {
    let status = match case.status {
        Status::Pass | Status::Skip if case.harm.is_some() => "FAIL",
        Status::Pass => "ok",
        Status::Fail => "FAIL",
        Status::Inconclusive => "INCONCLUSIVE",
        Status::Skip => "skip",
        Status::Error => "ERROR",
    };
    let mut line = format!("{status} {}", case.id);
    // Untraced harm has no level.
    if !case.level.is_empty() {
        let _ = write!(line, "  ({})", case.level);
    }
    let harm = case.harm.map(|it| format!("  HARM: {}", it.name()));
    inert(&line, LINE_LIMIT) + &harm.unwrap_or_default()
}

/// A failure with all that its reader needs. `again` is the command that repeats the case.
pub fn failure(case: &CaseResult, again: &str) -> String {
    let mut text = headline(case) + "\n";
    for (label, value) in case.detail_rows(again) {
        text += &row(label, inert_lines(&value));
    }
    text
}

/// Indented lines, with `label` before the first. The lines must already be inert.
#[doc(hidden)]
pub fn row(mut label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for line in lines {
        let _ = writeln!(text, "  {label:<9} {line}");
        label = "";
    }
    text
}

/// A table with the counts and the verdict of each profile, the harm that was seen, and what
/// was not tested.
pub fn summary(report: &Report) -> String {
    let anvil = report
        .anvil_version
        .as_ref()
        .map(|it| format!(", anvil {it}"));
    let title = format!(
        "{} {}: suite {}, {}, network {}{}",
        inert(&report.wallet.name, 80),
        inert(&report.wallet.version, 40),
        report.suite_version,
        report.contract_words(|it| it),
        report.network,
        anvil.unwrap_or_default(),
    );
    let mut text = inert(&title, LINE_LIMIT);
    let harm_column = |cell: &str| match report.has_harm_column() {
        true => format!(" {cell:>5}"),
        false => String::new(),
    };
    let _ = writeln!(
        text,
        "\n\nprofile     pass  fail  inconclusive  advisory  skip  error{}  verdict",
        harm_column("harm")
    );
    let (unclaimed, claimed): (Vec<_>, Vec<_>) =
        (report.summaries().into_iter()).partition(|it| it.verdict == Verdict::NotClaimed);
    for it in claimed {
        let (name, verdict) = (inert(&it.profile, 20), it.words());
        let [pass, fail, inconclusive, advisory, skip, error] = it.tally.columns();
        let harm = harm_column(&report.harm_cell(it.tally.harm()));
        let _ = writeln!(
            text,
            "{name:<10} {pass:>5} {fail:>5} {inconclusive:>13} {advisory:>9} {skip:>5} {error:>6}{harm}  {verdict}"
        );
    }
    if !unclaimed.is_empty() {
        let names = Vec::from_iter(unclaimed.iter().map(|it| inert(&it.profile, 20)));
        let _ = writeln!(text, "not claimed: {}", names.join(", "));
    }
    let notes = [
        report.harm_lines(),
        notes(report, |it| it),
        remarks(report, |it| it),
    ]
    .concat();
    if !notes.is_empty() {
        text.push('\n');
    }
    for note in notes {
        let _ = writeln!(text, "{note}");
    }
    text
}
