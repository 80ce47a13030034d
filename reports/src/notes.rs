//! What every output says beside the verdicts.

use std::collections::BTreeMap;

use crate::report::verdict_of;
use crate::{CaseResult, Outcome, Report, Status, Verdict, inert};

const MAX_SKIP_REASONS: usize = 20;
const MAX_REMARKS: usize = 20;
const MAX_NAMES: usize = 20;

/// What turns a case that was not compared into a pass.
pub(crate) const GIVE_THE_PLAN: &str =
    "Make the adapter give `plan` in its answer to `resolve`, and to a `send` that is queued.";

/// What a reader of the verdicts must know besides them, a sentence each. Text from the file is
/// made inert, and then goes through `quote`.
pub fn notes(report: &Report, quote: impl Fn(String) -> String) -> Vec<String> {
    let names = |names: &[&str]| {
        let shown = names.iter().take(MAX_NAMES).map(|it| quote(inert(it, 20)));
        let more = (names.len() > MAX_NAMES).then(|| "and more".into());
        Vec::from_iter(shown.chain(more)).join(", ")
    };
    let quote = |text: &str| quote(inert(text, 300));
    let count = |test: fn(&CaseResult) -> bool| report.cases.iter().filter(|it| test(it)).count();
    let mut notes = skips(report, quote);
    notes.extend(not_compared(report));
    let required = report.incomplete_required();
    if !required.is_empty() {
        notes.push(format!(
            "Required, and not tested in full: {}.",
            names(&required)
        ));
    }
    if report.network == "routed"
        && count(|it| it.profile == "fetch" && it.status != Status::Skip) > 0
    {
        notes.push("Routed mode tests a wallet that was altered to use the gateway.".into());
    }
    if let Some(version) = &report.pinned {
        notes.push(format!(
            "Only the cases of suite {} were scored.",
            quote(version)
        ));
    }
    let known = count(|it| it.known.is_some() && it.is_failure());
    if known > 0 {
        notes.push(format!(
            "Known failures: {known}. They do not fail the run, but they still count against the verdict."
        ));
    }
    if let Some(shard) = report.shard {
        notes.push(format!(
            "This is shard {} of {}; only the merged shards can be called conformant.",
            shard.index, shard.count
        ));
    } else if report.filtered && report.whole_profiles.is_empty() {
        notes.push("The run was filtered, so no profile is called conformant.".into());
    } else if report.filtered {
        let whole = Vec::from_iter(report.whole_profiles.iter().map(String::as_str));
        notes.push(format!(
            "The run was filtered. Only the profiles that it selected whole can be called conformant: {}.",
            names(&whole)
        ));
    }
    if let Some(why) = &report.stopped {
        notes.push(format!("The run stopped early: {}.", quote(why)));
    }
    for shown in report.verdicts() {
        // The notes above already explain why a partial run is incomplete.
        let explained = shown.verdict == Verdict::Incomplete && report.is_partial_in(&shown.name);
        let stated = verdict_of(&report.profiles, &shown.name);
        if let Some(stated) = stated.filter(|&it| it != shown.verdict && !explained) {
            notes.push(format!(
                "The file calls {} {}, which its cases do not support.",
                quote(&shown.name),
                stated.words()
            ));
        }
    }
    notes
}

/// The note on the passes whose reading was not compared, with the remedy.
pub(crate) fn not_compared(report: &Report) -> Option<String> {
    let outcomes = report.cases.iter().map(Outcome::of);
    let count = outcomes.filter(|&it| it == Outcome::NotCompared).count();
    (count > 0).then(|| {
        format!(
            "Not compared {count}: the adapter did not show how the wallet read the plan, so \
            the profile is incomplete. {GIVE_THE_PLAN}"
        )
    })
}

/// The run's remarks, which follow the notes. Each starts with a word of ours, so that it cannot
/// pass for a verdict.
pub fn remarks(report: &Report, quote: impl Fn(String) -> String) -> Vec<String> {
    let shown = report.remarks.iter().take(MAX_REMARKS);
    let mut notes = Vec::from_iter(shown.map(|it| format!("Remark: {}", quote(inert(it, 500)))));
    if let more @ 1.. = report.remarks.len() - notes.len() {
        notes.push(format!("The result file has {more} more remarks."));
    }
    notes
}

fn skips(report: &Report, quote: impl Fn(&str) -> String) -> Vec<String> {
    let mut reasons = BTreeMap::<&str, usize>::new();
    for case in &report.cases {
        if matches!(Outcome::of(case), Outcome::NotRun | Outcome::NotApplicable) {
            let reason = case
                .skip
                .as_ref()
                .map_or("no reason is given", |it| &it.reason);
            *reasons.entry(reason).or_default() += 1;
        }
    }
    let mut reasons = reasons.into_iter();
    let shown = reasons.by_ref().take(MAX_SKIP_REASONS);
    let mut notes: Vec<_> = shown
        .map(|(why, n)| format!("Skipped {n}: {}.", quote(why)))
        .collect();
    let others: usize = reasons.map(|it| it.1).sum();
    if others > 0 {
        notes.push(format!("Skipped {others} for other reasons."));
    }
    notes
}

/// The command that repeats a case of `report`. People paste it into a shell, so it is empty
/// unless every word from the file is plain.
pub fn again(report: &Report, case: &CaseResult) -> String {
    if report.producer {
        repeat(report)
    } else if is_plain(&case.id) && !case.profile.is_empty() {
        run_line(report, &format!(" {}", case.id), case.profile == "fetch")
    } else {
        // Untraced harm has no profile, and no case to repeat.
        String::new()
    }
}

/// The command that runs the tested profiles of `report` again, or repeats its audit.
pub fn repeat(report: &Report) -> String {
    if report.producer {
        let target = if report.network == "stdio" {
            "-- PRODUCER"
        } else {
            "URL"
        };
        return format!("plan-conformance audit --calls calls.json {target}");
    }
    let summaries = report.summaries();
    let tested = summaries
        .iter()
        .filter(|it| it.was_tested() && is_plain(&it.profile));
    let selection = match Vec::from_iter(tested.map(|it| &*it.profile)).join(",") {
        names if report.filtered && !names.is_empty() => format!(" --profile {names}"),
        _ => String::new(),
    };
    run_line(report, &selection, true)
}

fn run_line(report: &Report, selection: &str, needs_hosts: bool) -> String {
    let standard = match &*report.standard {
        "" | "ekubo" => String::new(),
        other if is_plain(other) => format!(" --standard {other}"),
        _ => return String::new(),
    };
    let network = match &*report.network {
        "routed" => " --network routed",
        "sealed" if needs_hosts => " --network sealed",
        _ => "",
    };
    format!("plan-conformance run{selection}{standard}{network} -- ADAPTER")
}

fn is_plain(word: &str) -> bool {
    let plain = |it: u8| it.is_ascii_alphanumeric() || b"/-".contains(&it);
    word.len() <= 200 && word.starts_with(char::is_alphabetic) && word.bytes().all(plain)
}
