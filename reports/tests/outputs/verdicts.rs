//! No output shows more than the file's own cases support.

use plan_conformance_reports::{
    Report, Shard, SkipKind, Status, Verdict, again, file_name, terminal,
};

use crate::{assert_inert, case, hostile, report, skipped};

fn passing() -> Report {
    report(vec![
        case("plan/a", Status::Pass),
        case("plan/b", Status::Pass),
    ])
}

#[test]
fn stated_verdict_yields_to_the_cases() {
    let mut forged = passing();
    forged.cases[1] = case("plan/b", Status::Fail);
    assert_eq!(forged.profiles[0].verdict, Verdict::Conformant);
    insta::assert_snapshot!(terminal::summary(&forged));
}

#[test]
fn run_that_left_anything_out_is_never_conformant() {
    assert_eq!(passing().verdicts()[0].verdict, Verdict::Conformant);
    let edits: [fn(&mut Report); 6] = [
        |it| it.filtered = true,
        |it| it.stopped = Some("interrupted".into()),
        |it| it.shard = Some(Shard::new(1, 2, 4, false)),
        |it| it.cases[1].status = Status::Skip,
        |it| it.cases[1] = skipped("plan/b", SkipKind::NotClaimed, "not this one"),
        |it| it.profiles[0].verdict = Verdict::NotConformant,
    ];
    for edit in edits {
        let mut report = passing();
        edit(&mut report);
        assert_eq!(
            report.verdicts()[0].verdict,
            Verdict::Incomplete,
            "{report:?}"
        );
    }
}

#[test]
fn hostile_text_cannot_act_on_a_terminal_or_a_shell() {
    let hostile = hostile();
    assert_inert(&terminal::summary(&hostile));
    assert_inert(&terminal::failure(&hostile.cases[1], ""));
    assert_eq!(again(&hostile, &hostile.cases[1]), "");
    for id in ["plan/a; reboot", "--json", "$(reboot)"] {
        assert_eq!(again(&passing(), &case(id, Status::Fail)), "");
    }
}

#[test]
fn file_names_are_plain_stable_and_distinct() {
    assert_eq!(file_name("my-wallet-1.2"), "my-wallet-1.2");
    assert_eq!(file_name("A"), "a_c40bf6cc");
    let odd = [
        "",
        ".",
        "..",
        "../../a",
        "/a",
        "a\\b",
        "a b",
        "A B",
        "é",
        &"a".repeat(999),
    ];
    let names: std::collections::HashSet<_> = odd.iter().map(|it| file_name(it)).collect();
    assert_eq!(names.len(), odd.len());
    for name in names {
        let plain = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
        assert!(name.len() < 80 && name.chars().all(plain), "{name}");
    }
}
