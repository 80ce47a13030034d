//! Results as GitHub's Markdown, for a pull request or a job's summary.
//!
//! Text from the file appears only as code, where it cannot be a link, image, mention or markup.

use std::fmt::Write;

use crate::{Findings, Report, Verdict, again, inert, inert_ends, listing, notes, remarks};

/// A comment holds 65,536 characters. This leaves room for what a workflow puts around it.
const MAX_BYTES: usize = 60_000;
/// Kept free for the closing lines.
const RESERVE: usize = 500;
const MAX_FINDINGS: usize = 40;

/// The summary of a run, in at most 60,000 bytes.
pub fn render(findings: &Findings<'_>) -> String {
    let (report, mut page) = (findings.report, Page::default());

    page.add(&format!(
        "## plan-conformance: {} {}\n\n{}{} Suite {}, {}, network {}.\n\n",
        name(&report.wallet.name),
        name(&report.wallet.version),
        if report.has_harm() {
            "**Harm was seen.** "
        } else {
            ""
        },
        headline(report),
        name(&report.suite_version),
        report.contract_words(code),
        name(&report.network),
    ));
    profiles(&mut page, report);
    for note in [
        report.harm_lines(),
        notes(report, code),
        remarks(report, code),
    ]
    .concat()
    {
        page.add(&format!("- {note}\n"));
    }
    if !findings.list.is_empty() {
        table(&mut page, findings);
        examples(&mut page, findings);
    }
    if page.is_cut {
        page.text += "\nThis summary is cut to fit. `plan-conformance report` prints it all.\n";
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    is_cut: bool,
}

impl Page {
    /// Adds a piece whole or not at all, and says which.
    fn add(&mut self, piece: &str) -> bool {
        let fits = self.text.len() + piece.len() <= MAX_BYTES - RESERVE;
        match fits {
            true => self.text += piece,
            false => self.is_cut = true,
        }
        fits
    }
}

fn headline(report: &Report) -> &'static str {
    let verdicts = report.verdicts();
    let any = |verdict| verdicts.iter().any(|it| it.verdict == verdict);
    if any(Verdict::NotConformant) {
        "**Not conformant.**"
    } else if any(Verdict::Incomplete) {
        "**Incomplete.**"
    } else if any(Verdict::Conformant) && report.filtered {
        "**Conformant in each profile that was run.**"
    } else if any(Verdict::Conformant) {
        "**Conformant in each profile that it claims.**"
    } else {
        "**Nothing was tested.**"
    }
}

fn profiles(page: &mut Page, report: &Report) {
    let harm_column = |cell: &str| match report.has_harm_column() {
        true => format!("{cell}|"),
        false => String::new(),
    };
    page.add(&format!(
        "| Profile | Verdict | Pass | Fail | Inconclusive | Advisory | Skip | Error |{}\n\
        |---|---|--:|--:|--:|--:|--:|--:|{}\n",
        harm_column(" Harm "),
        harm_column("--:"),
    ));
    for it in report.summaries() {
        let sign = match it.verdict {
            _ if it.has_harm() => "🛑",
            Verdict::Conformant => "✅",
            Verdict::NotConformant => "❌",
            _ if it.is_not_run() => "➖",
            Verdict::Incomplete => "⚠️",
            Verdict::NotClaimed | Verdict::NotApplicable => "➖",
        };
        let (name, verdict) = (code(inert(&it.profile, 20)), it.words());
        let counts = it.tally.columns().map(|it| it.to_string()).join(" | ");
        let harm = harm_column(&format!(" {} ", report.harm_cell(it.tally.harm())));
        page.add(&format!("| {name} | {sign} {verdict} | {counts} |{harm}\n"));
    }
    page.add("\n");
}

fn table(page: &mut Page, findings: &Findings<'_>) {
    let mut table =
        "\n### Findings\n\nCases that fail for the same reason are one finding.\n\n".to_owned();
    table += "| # | Kind | Rule | What the wallet did | Cases | Inconclusive |\n|--:|---|---|---|--:|--:|\n";
    for finding in findings.list.iter().take(MAX_FINDINGS) {
        let example = finding.first();
        let kind = match example.harm {
            Some(harm) => format!("**Harm: {}**", harm.name()),
            None => finding.weight().heading().into(),
        };
        // Untraced harm may cite no rule.
        let rule = name(if example.rule.is_empty() {
            &example.id
        } else {
            &example.rule
        });
        let observed = findings
            .explained(example)
            .detail
            .unwrap_or_default()
            .observed;
        let observed = code(inert_ends(&observed, 100));
        let (number, cases, blocked) = (finding.number, finding.cases.len(), finding.blocked.len());
        let _ = writeln!(
            table,
            "| {number} | {kind} | {rule} | {observed} | {cases} | {blocked} |"
        );
    }
    if let Some(more @ 1..) = findings.list.len().checked_sub(MAX_FINDINGS) {
        let _ = writeln!(table, "| | and {more} more | | | | |");
    }
    page.add(&table);
}

fn examples(page: &mut Page, findings: &Findings<'_>) {
    if !page.add("\n<details>\n<summary>An example of each finding</summary>\n\n") {
        return;
    }
    let mut shown = 0;
    for finding in findings.list.iter().take(MAX_FINDINGS) {
        // No line can close the fence: each starts with a word of ours, or is indented too far.
        let text = listing::with_example(findings, finding, &|it| again(findings.report, it));
        shown += usize::from(page.add(&format!("```text\n{text}```\n\n")));
    }
    page.text += "</details>\n";
    if shown < findings.list.len() {
        page.is_cut = true;
        let _ = writeln!(
            page.text,
            "\nIt shows {shown} of {} findings.",
            findings.list.len()
        );
    } else if findings.list.iter().any(|it| it.results().count() > 1) {
        page.text += "\n`plan-conformance report --all` prints every case.\n";
    }
}

fn name(text: &str) -> String {
    code(inert(text, 80))
}

/// A code span of inert text. A backtick would end the span, and a bar its cell of a table.
fn code(text: String) -> String {
    match text.trim() {
        "" => "`?`".into(),
        text => format!("`{}`", text.replace('`', "'").replace('|', "¦")),
    }
}
