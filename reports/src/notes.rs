//! What every output says beside the verdicts.

use std::collections::BTreeMap;

use crate::report::verdict_of;
use crate::{CaseResult, Outcome, Report, Status, Verdict, inert};

const MAX_SKIP_REASONS: usize = 20;

/// What a reader of the verdicts must know besides them, a sentence each. Text from the file is
/// made inert, and then goes through `quote`.
pub fn notes(report: &Report, quote: impl Fn(String) -> String) -> Vec<String> {
    let quote = |text: &str| quote(inert(text, 300));
    let count = |test: fn(&CaseResult) -> bool| report.cases.iter().filter(|it| test(it)).count();
    let mut notes = skips(report, quote);
    let uncompared = count(|it| it.compared == Some(false));
    if uncompared > 0 {
        notes.push(format!(
            "Not compared {uncompared}: the adapter accepted a plan, and gave no `plan`."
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
    let is_plain = |word: &str| {
        let plain = |it: u8| it.is_ascii_alphanumeric() || b"/-".contains(&it);
        word.len() <= 200 && word.starts_with(char::is_alphabetic) && word.bytes().all(plain)
    };
    let standard = match &*report.standard {
        "" | "ekubo" => String::new(),
        other if is_plain(other) => format!(" --standard {other}"),
        _ => return String::new(),
    };
    let network = if report.network == "routed" {
        " --network routed"
    } else {
        ""
    };
    match is_plain(&case.id) && !report.producer {
        true => format!(
            "plan-conformance run {}{standard}{network} -- ADAPTER",
            case.id
        ),
        false => String::new(),
    }
}
