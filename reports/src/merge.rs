//! Puts the shards of a run together again.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::{Report, Shard, inert};

/// Why some files are not the shards of one run.
#[derive(Debug, thiserror::Error)]
#[error("cannot merge: {0}")]
pub struct MergeError(String);

/// The report that one unsplit run would have given. Each shard comes with its file's name.
///
/// # Errors
/// Names the shard that is missing, repeated or from another run.
pub fn merge(files: Vec<(String, Report)>) -> Result<Report, MergeError> {
    let parts = files.into_iter().map(Part::new);
    let parts = parts.collect::<Result<Vec<_>, _>>();
    parts.and_then(ordered).and_then(join).map_err(MergeError)
}

struct Part {
    name: String,
    shard: Shard,
    report: Report,
}

impl Part {
    fn new((name, report): (String, Report)) -> Result<Self, String> {
        let name = inert(&name, 1000);
        let Some(shard) = report.shard else {
            return Err(format!(
                "{name} is not a shard: it was not run with --shard"
            ));
        };
        let Shard { index, count, .. } = shard;
        if !(1..=count).contains(&index) {
            return Err(format!("{name} says that it is shard {index} of {count}"));
        }
        let expected = shard.total_cases.saturating_sub(index - 1).div_ceil(count);
        let held = report.cases.len();
        if held != expected {
            return Err(format!(
                "{name} holds {held} cases, and shard {index} of {count} must hold {expected}"
            ));
        }
        Ok(Self {
            name,
            shard,
            report,
        })
    }

    /// What the shards of one run have in common.
    fn facts(&self) -> [(&'static str, String); 10] {
        let Self { report, shard, .. } = self;
        let selection = if shard.filtered { "filtered" } else { "whole" };
        let whole = BTreeSet::from_iter(report.whole_profiles.iter().map(String::as_str));
        let whole = match whole.is_empty() {
            true => "empty".into(),
            false => Vec::from_iter(whole).join(","),
        };
        [
            ("wallet", report.wallet.name.clone()),
            ("wallet version", report.wallet.version.clone()),
            ("suite version", report.suite_version.clone()),
            ("standard", report.standard.clone()),
            ("network", report.network.clone()),
            (
                "pinned version",
                report.pinned.clone().unwrap_or("none".into()),
            ),
            ("number of shards", shard.count.to_string()),
            ("number of cases", shard.total_cases.to_string()),
            ("selection", selection.into()),
            ("list of whole profiles", whole),
        ]
    }

    fn mismatch(&self, other: &Self, what: &str, own: &str, others: &str) -> String {
        let (own, others) = (inert(own, 80), inert(others, 80));
        format!(
            "the {what} is {own} in {}, and {others} in {}",
            self.name, other.name
        )
    }
}

/// The parts by their index, if they are all the parts of one run.
fn ordered(parts: Vec<Part>) -> Result<Vec<Part>, String> {
    let first = parts.first().ok_or("there is no shard")?;
    for part in &parts {
        for ((what, expected), (_, given)) in first.facts().into_iter().zip(part.facts()) {
            if expected != given {
                return Err(first.mismatch(part, what, &expected, &given));
            }
        }
    }
    // A shard with no chain case never starts anvil.
    let mut anvils = parts
        .iter()
        .filter_map(|it| Some((it, it.report.anvil_version.as_ref()?)));
    if let Some((one, version)) = anvils.next()
        && let Some((other, given)) = anvils.find(|it| it.1 != version)
    {
        return Err(one.mismatch(other, "anvil version", version, given));
    }

    let count = first.shard.count;
    let mut by_index = BTreeMap::new();
    for part in parts {
        let (index, name) = (part.shard.index, part.name.clone());
        if let Some(Part { name: earlier, .. }) = by_index.insert(index, part) {
            return Err(format!(
                "{earlier} and {name} are both shard {index} of {count}"
            ));
        }
    }
    let missing = (1..=count).filter(|it| !by_index.contains_key(it));
    let named: Vec<_> = missing.take(10).map(|it| it.to_string()).collect();
    match (count - by_index.len(), named.join(", ")) {
        (0, _) => Ok(by_index.into_values().collect()),
        (1, named) => Err(format!("shard {named} of {count} is missing")),
        (2..=10, named) => Err(format!("shards {named} of {count} are missing")),
        (_, named) => Err(format!("shards {named} and more of {count} are missing")),
    }
}

fn join(mut parts: Vec<Part>) -> Result<Report, String> {
    let take_cases = |it: &mut Part| std::mem::take(&mut it.report.cases).into_iter();
    let mut queues: Vec<_> = parts.iter_mut().map(take_cases).collect();
    let (shard, first) = (parts[0].shard, &parts[0].report);
    let cases = (0..shard.total_cases).filter_map(|position| queues[position % shard.count].next());

    let mut merged = Report::new(first.wallet.clone(), cases.collect(), shard.filtered);
    merged.suite_version.clone_from(&first.suite_version);
    merged.standard.clone_from(&first.standard);
    merged.network.clone_from(&first.network);
    merged.pinned.clone_from(&first.pinned);
    merged.anvil_version = parts.iter().find_map(|it| it.report.anvil_version.clone());
    merged.stopped = parts.iter().find_map(|it| {
        let why = it.report.stopped.as_ref()?;
        Some(format!("{why}, in shard {}", it.shard.index))
    });
    merged.whole_profiles.clone_from(&first.whole_profiles);
    merged.required = each_once(parts.iter().flat_map(|it| &it.report.required));
    merged.remarks = each_once(parts.iter().flat_map(|it| &it.report.remarks));
    merged.untraced = parts
        .into_iter()
        .flat_map(|it| it.report.untraced)
        .collect();
    merged.state_verdicts();
    merged
        .check()
        .map_err(|cause| format!("the shards selected different cases: {cause}"))?;
    Ok(merged)
}

fn each_once<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.filter(|it| seen.insert(*it)).cloned().collect()
}
