//! What the pages say, above all of result files that do not match this suite.

use plan_conformance_reports::{
    CaseResult, Detail, FailureKind, Findings, Harm, Report, Skip, SkipKind, Status,
};
use plan_conformance_site::{Links, Origin, Submission};

use crate::{CORPUS, REFUSED, other, passing, site};

fn single_page(report: &Report) -> String {
    plan_conformance_site::single_page(&Findings::of(report, &CORPUS))
}

fn position(report: &Report, id: &str) -> usize {
    report.cases.iter().position(|it| it.id == id).unwrap()
}

/// Checks the badge of `plan`, and that the wallet's page gives the reason.
#[track_caller]
fn assert_shown(report: Report, verdict: &str, reason: &str) {
    let site = site(vec![other("w.json", report)]);
    let (badge, page) = (&site["badges/w/plan.svg"], &site["wallets/w.html"]);
    assert!(badge.contains(&format!(">{verdict}</text>")), "{badge}");
    let overview = site["index.html"].split("class=\"cells\"").nth(1).unwrap();
    assert!(overview.contains(&format!(">{verdict}</span>")));
    assert!(page.contains(reason), "{page}");
}

#[test]
fn every_link_leads_to_a_file_of_the_site() {
    let mut failing = passing("b");
    failing.cases[0].status = Status::Fail;
    let site = site(vec![
        other("a.json", passing("a")),
        other("B b?.json", failing),
    ]);
    let mut links = 0;
    for (path, page) in site.iter().filter(|it| it.0.ends_with(".html")) {
        let starts = [" href=\"", " src=\"", " action=\""].into_iter();
        for rest in starts.flat_map(|it| page.split(it).skip(1)) {
            let target = rest.split(['"', '?', '#']).next().unwrap();
            if !target.is_empty() && !target.starts_with("https://") {
                let to_root = "../".repeat(path.matches('/').count());
                let from_root = target.strip_prefix(&to_root).unwrap();
                assert!(site.contains_key(from_root), "{path} links to {target}");
                links += 1;
            }
        }
    }
    assert!(links > 1000, "{links}");
}

#[test]
fn order_of_the_files_does_not_matter() {
    let [a, b] = ["a", "b"].map(|name| move || other(name, passing(name)));
    assert!(site(vec![a(), b()]) == site(vec![b(), a()]));
}

#[test]
fn name_cannot_make_a_wallet_our_own() {
    let ours = Submission::new("ours.json".into(), passing("reference"), Origin::Own);
    let site = site(vec![ours, other("own/theirs.json", passing("reference"))]);
    assert!(site["wallets/ours.html"].contains("our own"));
    assert!(!site["wallets/theirs.html"].contains("our own"));
    assert!(site["index.html"].contains("reference (theirs)"));
}

#[test]
fn case_missing_from_the_file_was_not_run() {
    assert_shown(passing("w"), "conformant", "Every case that was run passed");
    let mut report = passing("w");
    report.cases.remove(position(&report, REFUSED));
    assert_shown(
        report,
        "incomplete",
        "Skipped 1: the result file does not hold the case",
    );
}

#[test]
fn older_run_keeps_its_verdict_and_says_what_it_lacks() {
    let mut report = passing("w");
    report.suite_version = "0.1.0".into();
    report.cases.remove(position(&report, REFUSED));
    assert_shown(
        report,
        "conformant",
        "Not run, because they are newer than the run: 1 case",
    );
}

#[test]
fn failure_cannot_be_moved_to_another_level_or_profile() {
    let mut report = passing("w");
    let at = position(&report, REFUSED);
    let case = &mut report.cases[at];
    (case.status, case.level, case.profile) = (Status::Fail, "advisory".into(), "other".into());
    assert_shown(report, "not conformant", "The file calls plan conformant");
}

#[test]
fn unknown_case_counts_and_is_listed() {
    let mut report = passing("w");
    let mut extra = report.cases[0].clone();
    (extra.id, extra.status) = ("plan/of-the-future".into(), Status::Fail);
    report.cases.push(extra);
    assert_shown(report, "not conformant", "plan/of-the-future");
}

#[test]
fn other_standard_is_marked() {
    let mut report = passing("w");
    report.standard = "erc-8410".into();
    let site = site(vec![other("w.json", report)]);
    for page in [
        "index.html",
        "questions.html",
        "cases/plan/sample/refused.html",
    ] {
        assert!(
            site[page].contains("caution\">standard erc-8410<"),
            "{page}"
        );
    }
}

#[test]
fn case_page_spells_out_hidden_bytes_and_cuts_a_large_body() {
    let site = site(vec![other("w.json", passing("w"))]);
    let odd = r#"é<span class="spelled">\0</span><span class="spelled">\xff</span>"#;
    let refused = &site["cases/plan/sample/refused.html"];
    assert!(
        refused.contains(&format!("&lt;b&gt;{odd}&quot;}}")),
        "{refused}"
    );
    assert!(refused.contains(&format!("<mark>{odd}</mark>")) && refused.contains("<mark>è</mark>"));

    let large = &site["cases/plan/sample/open.html"];
    assert!(large.len() < 20_000);
    for part in [
        "1,048,584 bytes",
        ">start ",
        " end<",
        "show plan/sample/open --body",
    ] {
        assert!(large.contains(part), "{part}");
    }
}

#[test]
fn hostile_text_is_bounded_inert_and_chooses_no_path() {
    let text = "../\"><evil>\u{1b}\u{202e}\n".repeat(60_000);
    let mut report = passing(&text);
    let mut detail = Detail::default();
    (detail.statement, detail.sent, detail.expected) = (text.clone(), text.clone(), text.clone());
    (detail.observed, detail.why, detail.log) = (text.clone(), text.clone(), "x".repeat(1 << 20));
    for case in &mut report.cases {
        (case.rule, case.level, case.profile) = (text.clone(), text.clone(), text.clone());
        (case.observed, case.question, case.known) =
            (Some(text.clone()), Some(text.clone()), Some(text.clone()));
    }
    (report.cases[0].status, report.cases[0].detail) = (Status::Fail, Some(detail));
    report.cases.push(report.cases[0].clone());
    report.cases[0].id.clone_from(&text);
    (report.suite_version, report.standard, report.network) =
        (text.clone(), text.clone(), text.clone());
    (report.remarks, report.required) = (vec![text.clone()], vec![text.clone()]);
    report.untraced = vec![report.cases[0].clone()];
    report.untraced[0].harm = Some(Harm::Funds);
    (report.wallet.version, report.stopped, report.pinned) =
        (text.clone(), Some(text.clone()), Some(text));

    let mut pages = site(vec![other("w.json", report.clone())]);
    assert!(
        pages
            .keys()
            .eq(site(vec![other("w.json", passing("w"))]).keys())
    );
    pages.insert("single".into(), single_page(&report));
    for (path, page) in pages {
        assert!(page.len() < 200_000, "{path} has {} bytes", page.len());
        assert!(
            !page.contains("<evil") && !page.contains(['\u{1b}', '\u{202e}']),
            "{path}"
        );
    }
}

#[test]
fn version_that_was_never_released_excuses_no_case() {
    let mut report = passing("w");
    report.suite_version = "0.0.1".into();
    report.cases.remove(position(&report, REFUSED));
    assert_shown(report, "incomplete", "not one of a known release");
}

#[test]
fn reading_that_was_not_compared_comes_with_its_remedy() {
    let mut report = passing("w");
    report.cases[0].compared = Some(false);
    assert_shown(
        report,
        "incomplete",
        "Make the adapter give <code>plan</code>",
    );
}

#[test]
fn harm_stands_first_and_takes_the_green_from_a_verdict() {
    let mut report = passing("w");
    let open = position(&report, "plan/sample/open");
    let case = &mut report.cases[open];
    (case.status, case.failure) = (Status::Fail, Some(FailureKind::Divergence));
    case.harm = Some(Harm::Network);
    let mut untraced = CaseResult::default();
    (untraced.id, untraced.status) = ("run/untraced".into(), Status::Fail);
    untraced.harm = Some(Harm::Funds);
    report.untraced.push(untraced);

    let site = site(vec![other("w.json", report.clone())]);
    assert!(site["badges/w/plan.svg"].contains(">conformant, harm seen<"));
    assert!(site["cases/plan/sample/open.html"].contains("harm: network"));
    let pages = [&site["wallets/w.html"], &single_page(&report)];
    for page in pages {
        let at = |text| page.find(text).expect(text);
        assert!(at("Harm seen: funds (1)") < at(">harm: funds<"));
        assert!(at(">harm: funds<") < at(">harm: network<"));
    }
    for page in pages.into_iter().chain([&site["index.html"]]) {
        // The list of words has the one green verdict.
        assert!(page.contains(">harm seen<") && page.matches("pass\">conformant").count() == 1);
    }
}

#[test]
fn only_a_run_that_looked_says_that_no_harm_was_seen() {
    for (version, says_so) in [("0.1.1", true), ("0.1.0", false)] {
        let mut report = passing("w");
        report.suite_version = version.into();
        let site = site(vec![other("w.json", report.clone())]);
        for page in [
            &site["index.html"],
            &site["wallets/w.html"],
            &single_page(&report),
        ] {
            assert_eq!(page.contains("No harm was seen"), says_so);
        }
    }
}

#[test]
fn network_is_spoken_of_only_where_a_fetch_case_ran() {
    let mut report = passing("w");
    report.network = "routed".into();
    let speaks = |report: &Report| {
        let site = site(vec![other("w.json", report.clone())]);
        site["wallets/w.html"].contains("The network was routed")
    };
    assert!(!speaks(&report));
    let mut fetched = report.cases[0].clone();
    (fetched.id, fetched.profile) = ("fetch/mine".into(), "fetch".into());
    report.cases.push(fetched);
    assert!(speaks(&report));
}

#[test]
fn profile_that_never_ran_says_so_everywhere() {
    let mut report = passing("w");
    for case in &mut report.cases {
        (case.status, case.skip) = (
            Status::Skip,
            Some(Skip::new(SkipKind::NotRun, "interrupted")),
        );
    }
    report.state_verdicts();
    let site = site(vec![other("w.json", report)]);
    assert!(site["badges/w/plan.svg"].contains(">not run</text>"));
    assert!(
        site["index.html"].contains("not run:</strong> plan")
            && !site["index.html"].contains("0 of 3")
    );
    assert!(site["wallets/w.html"].contains("No case was run."));
}

#[test]
fn only_answers_to_the_same_open_question_are_compared() {
    let agreement = |edit: fn(&mut CaseResult)| {
        let mut third = passing("c");
        let at = position(&third, "plan/sample/open");
        edit(&mut third.cases[at]);
        let site = site(vec![
            other("a", passing("a")),
            other("b", passing("b")),
            other("c", third),
        ]);
        let rest = site["questions.html"]
            .split("data-answers=\"")
            .nth(1)
            .unwrap();
        rest.split('"').next().unwrap().to_owned()
    };
    assert_eq!(agreement(|_| {}), "agree");
    assert_eq!(
        agreement(|it| it.observed = Some("refused".into())),
        "differ"
    );
    assert_eq!(agreement(|it| it.status = Status::Fail), "differ");
}

#[test]
fn outside_result_shows_its_remarks_and_a_plain_command() {
    let page = |command: &str| {
        let mut report = passing("w");
        report.wallet.partial_profiles = vec!["plan".into()];
        let said = [
            "viem fills in the fees.",
            &format!("Repeat this run with: {command}"),
        ];
        report.remarks = said.map(|it| format!("The adapter says: {it}")).into();
        site(vec![other("w.json", report)])
            .remove("wallets/w.html")
            .unwrap()
    };
    let plain = page("scripts/run-outside w");
    for part in [
        "<li>viem fills in the fees.</li>",
        "<pre>scripts/run-outside w</pre>",
        "lacks some optional features",
    ] {
        assert!(plain.contains(part), "{part}");
    }
    assert!(
        page("a; reboot").contains("<pre>plan-conformance run --network sealed -- ADAPTER</pre>")
    );
}

#[test]
fn addresses_make_badge_text_and_a_way_to_add_a_wallet() {
    let links = Links {
        site: Some("https://example.com/site".into()),
        repository: Some("https://example.com/code".into()),
    };
    let folder = tempfile::tempdir().unwrap();
    let wallets = vec![other("w.json", passing("w"))];
    plan_conformance_site::build(folder.path(), &CORPUS, &links, wallets, &crate::input).unwrap();
    let site = crate::files(folder.path());
    let badge = "[![plan-conformance plan](https://example.com/site/badges/w/plan.svg)](https://example.com/site/wallets/w.html)";
    assert!(site["wallets/w.html"].contains(badge));
    for part in [
        "git clone https://example.com/code",
        "cargo install",
        "code/blob/HEAD/docs/adapters.md",
    ] {
        assert!(site["about.html"].contains(part), "{part}");
    }
}
