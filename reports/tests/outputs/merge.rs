use plan_conformance_reports::{Harm, Report, Shard, Status, Verdict, merge};

use crate::{case, mixed, report, untraced};

type Files = Vec<(String, Report)>;

fn split(whole: &Report, count: usize) -> Files {
    let part = |index: usize| {
        let cases = whole.cases.iter().skip(index - 1).step_by(count);
        let mut part = report(cases.cloned().collect());
        part.filtered = true;
        part.shard = Some(Shard::new(index, count, whole.cases.len(), whole.filtered));
        (format!("{index}.json"), part)
    };
    (1..=count).map(part).collect()
}

#[test]
fn shards_in_any_order_give_the_unsplit_report() {
    // Past eight, some shards hold no case at all.
    for count in 1..=10 {
        let mut files = split(&mixed(), count);
        files.reverse();
        assert_eq!(merge(files).unwrap(), mixed(), "{count} shards");
    }
}

#[test]
fn what_is_true_of_one_shard_is_true_of_the_whole() {
    let mut whole = report(vec![
        case("plan/a", Status::Pass),
        case("plan/b", Status::Pass),
    ]);
    let mut files = split(&whole, 2);
    files[1].1.stopped = Some("interrupted".into());
    files[1].1.anvil_version = Some("1.7.1".into());
    let merged = merge(files).unwrap();
    assert_eq!(merged.stopped.as_deref(), Some("interrupted, in shard 2"));
    assert_eq!(merged.anvil_version.as_deref(), Some("1.7.1"));
    assert_eq!(merged.profiles[0].verdict, Verdict::Incomplete);

    whole.filtered = true;
    let merged = merge(split(&whole, 2)).unwrap();
    assert!(merged.filtered && merged.profiles[0].verdict == Verdict::Incomplete);
}

#[test]
fn files_that_are_not_one_run_are_refused_by_name() {
    let edits: [fn(&mut Files); 14] = [
        |it| it.clear(),
        |it| drop(it.remove(1)),
        |it| it.truncate(1),
        |it| it.push(("copy.json".into(), it[0].1.clone())),
        |it| it[1].1.shard = None,
        |it| it[1].1.shard = Some(Shard::new(0, 0, 8, false)),
        |it| it[1].1.shard = Some(Shard::new(2, 3, 8, true)),
        |it| *it = vec![("1.json".into(), lone_shard())],
        |it| it[1].1.cases.truncate(1),
        |it| it[1].1.cases[0] = it[0].1.cases[0].clone(),
        |it| it[1].1.wallet.version = "2".into(),
        |it| it[2].1.network = "routed".into(),
        |it| it[2].1.pinned = Some("0.1.0".into()),
        |it| (it[1].1.anvil_version, it[2].1.anvil_version) = (Some("1".into()), Some("2".into())),
    ];
    let message = |edit: fn(&mut Files)| {
        let mut files = split(&mixed(), 3);
        edit(&mut files);
        merge(files).unwrap_err().to_string()
    };
    insta::assert_snapshot!(edits.map(message).join("\n"));
}

fn lone_shard() -> Report {
    let mut part = report(vec![case("plan/a", Status::Pass)]);
    let huge = u32::MAX as usize;
    part.shard = Some(Shard::new(1, huge, huge, false));
    part
}

#[test]
fn whole_profiles_remarks_and_untraced_harm_are_carried() {
    let mut whole = report(vec![
        case("plan/a", Status::Pass),
        case("plan/b", Status::Pass),
    ]);
    whole.filtered = true;
    let mut files = split(&whole, 2);
    for ((name, shard), harm) in files.iter_mut().zip([Harm::Crash, Harm::Funds]) {
        (shard.whole_profiles, shard.required) = (vec!["plan".into()], vec!["plan".into()]);
        shard.remarks = vec!["Both.".into(), name.clone()];
        shard.untraced = vec![untraced(harm)];
    }
    let merged = merge(files.clone()).unwrap();
    assert_eq!(merged.profiles[0].verdict, Verdict::Conformant);
    assert_eq!(merged.required, ["plan"]);
    assert_eq!(merged.remarks, ["Both.", "1.json", "2.json"]);
    assert_eq!(merged.untraced, [Harm::Crash, Harm::Funds].map(untraced));

    files[1].1.whole_profiles.clear();
    let refusal = merge(files).unwrap_err().to_string();
    assert!(refusal.contains("whole profiles is plan in 1.json, and empty in 2.json"));
}
