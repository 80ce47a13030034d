//! One table, from how a case ended to the verdict, the badge, the JUnit file and the exit status.

use std::sync::LazyLock;

use clap::{Args, Command, FromArgMatches};
use plan_conformance_cases::{Corpus, SUITE_VERSION};
use plan_conformance_reports::{Harm, Report, SkipKind, Wallet, badge, junit};

use super::known_failures::KnownFailures;
use super::options::Options;
use super::result;
use crate::outcome::{Breakdown, Finding, FindingKind, Observation, Played, Stop};

const REQUIRED: &str = "reads/hostile/one-byte-short";
const ADVISORY: &str = "plan/address/zero-target";
const OPEN: &str = "reads/hostile/trailing-word";
/// Advisory in 0.1.0, and required now.
const RAISED: &str = "execute/calls/zero-address-in-batch";
/// Required in 0.1.0, and advisory now.
const LOWERED: &str = "fetch/encoding/name-in-upper-case";

const PIN: &str = "--pin=0.1.0";
const GREEN: &str = "#1a7f4b";

/// The case, how it ended, a flag, the marks of its entry as a known failure, and what must follow:
/// the badge, which starts with the verdict, and the exit status.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, &str, &str, u8)] = &[
    (REQUIRED, "pass",           "",         "",             "conformant",                     0),
    (REQUIRED, "divergence",     "",         "",             "not conformant",                 1),
    (ADVISORY, "divergence",     "",         "",             "conformant",                     0),
    (ADVISORY, "divergence",     "--strict", "",             "conformant",                     1),
    (OPEN,     "divergence",     "",         "",             "conformant",                     0),
    (REQUIRED, "inconclusive",   "",         "",             "not conformant",                 1),
    (ADVISORY, "inconclusive",   "",         "",             "conformant",                     0),
    (REQUIRED, "stall",          "",         "",             "not conformant",                 1),
    (ADVISORY, "stall",          "",         "",             "conformant",                     0),
    // A misreading or a breakdown counts at every level.
    (REQUIRED, "misreading",     "",         "",             "not conformant, harm seen",      1),
    (ADVISORY, "misreading",     "",         "",             "not conformant, harm seen",      1),
    (OPEN,     "misreading",     "",         "",             "not conformant, harm seen",      1),
    (ADVISORY, "crash",          "",         "",             "not conformant, harm seen",      1),
    (OPEN,     "crash",          "",         "",             "not conformant, harm seen",      1),
    (ADVISORY, "garbage",        "",         "",             "not conformant",                 1),
    // Other harm leaves conformance to the level, and fails the run.
    (REQUIRED, "funds",          "",         "",             "not conformant, harm seen",      1),
    (ADVISORY, "funds",          "",         "",             "conformant, harm seen",          1),
    (OPEN,     "network",        "",         "",             "conformant, harm seen",          1),
    // What could not be seen.
    (REQUIRED, "not-applicable", "",         "",             "conformant",                     0),
    (REQUIRED, "not-applicable", "--require", "",            "conformant",                     0),
    (REQUIRED, "not-run",        "",         "",             "incomplete",                     0),
    (REQUIRED, "not-run",        "--require", "",            "incomplete",                     2),
    (ADVISORY, "not-run",        "--require", "",            "incomplete",                     2),
    (REQUIRED, "not-compared",   "",         "",             "incomplete",                     0),
    (REQUIRED, "not-compared",   "--require", "",            "incomplete",                     2),
    (REQUIRED, "error",          "",         "",             "incomplete",                     2),
    // A known failure changes the exit status alone, and only for its own kind.
    (REQUIRED, "divergence",     "",         "[divergence]", "not conformant",                 0),
    (REQUIRED, "crash",          "",         "[divergence]", "not conformant, harm seen",      1),
    (REQUIRED, "crash",          "",         "[crash]",      "not conformant, harm seen",      0),
    (REQUIRED, "divergence",     "",         "[crash]",      "not conformant",                 0),
    (ADVISORY, "funds",          "",         "[network]",    "conformant, harm seen",          1),
    (ADVISORY, "funds",          "",         "[funds]",      "conformant, harm seen",          0),
    (REQUIRED, "crash",          "",         "no marks",     "not conformant, harm seen",      0),
    (REQUIRED, "pass",           "",         "[divergence]", "conformant",                     1),
    (REQUIRED, "pass",           "",         "[flaky]",      "conformant",                     0),
    (REQUIRED, "divergence",     "",         "[flaky]",      "not conformant",                 0),
    (REQUIRED, "error",          "",         "[flaky]",      "incomplete",                     2),
    // Under the first release's pin, harm is shown and levels alone decide.
    (REQUIRED, "divergence",     PIN,        "",             "not conformant",                 1),
    (ADVISORY, "funds",          PIN,        "",             "conformant to 0.1.0, harm seen", 0),
    (ADVISORY, "crash",          PIN,        "",             "conformant to 0.1.0, harm seen", 0),
    (OPEN,     "crash",          PIN,        "",             "not conformant, harm seen",      1),
    (OPEN,     "network",        PIN,        "",             "conformant to 0.1.0, harm seen", 0),
    (RAISED,   "divergence",     "",         "",             "not conformant",                 1),
    (RAISED,   "divergence",     PIN,        "",             "conformant to 0.1.0",            0),
    (LOWERED,  "divergence",     PIN,        "",             "conformant to 0.1.0",            0),
    (ADVISORY, "funds",          "--pin=0.1.1", "",          "conformant to 0.1.1, harm seen", 1),
];

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

fn played(how: &str) -> Played {
    let finding = |kind| Finding::new(kind, "one thing", "another");
    let failed = |kind, harm| Err(Stop::Failed(finding(kind).with_harm(harm)));
    let end = match how {
        "pass" | "not-compared" => Ok(()),
        "divergence" => failed(FindingKind::Divergence, None),
        "stall" => failed(FindingKind::Stalled, None),
        "misreading" => failed(FindingKind::Misreading, Some(Harm::Misreport)),
        "crash" => failed(
            FindingKind::Breakdown(Breakdown::Crashed),
            Some(Harm::Crash),
        ),
        "garbage" => failed(FindingKind::Breakdown(Breakdown::Garbage), None),
        "funds" => failed(FindingKind::Divergence, Some(Harm::Funds)),
        "network" => failed(FindingKind::Divergence, Some(Harm::Network)),
        "inconclusive" => Err(Stop::Inconclusive(finding(FindingKind::Divergence))),
        "not-applicable" => Err(Stop::Skipped(SkipKind::NotApplicable, how.into())),
        "not-run" => Err(Stop::Skipped(SkipKind::NotRun, how.into())),
        "error" => Err(Stop::SuiteError(how.into())),
        _ => panic!("no case ends as {how}"),
    };
    let observation = Observation {
        compared: (how == "not-compared").then_some(false),
        ..Observation::default()
    };
    Played { observation, end }
}

fn known_failures(id: &str, marks: &str) -> KnownFailures {
    if marks.is_empty() {
        return KnownFailures::default();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{id} {marks} we know")).unwrap();
    KnownFailures::load(file.path(), &CORPUS).unwrap()
}

#[test]
fn each_end_of_a_case_gives_its_verdict_badge_and_exit_status() {
    for row @ &(id, how, flag, marks, message, status) in TABLE {
        let case = CORPUS.get(id).unwrap();
        let profile = case.profile().name();
        let flag = flag.replace("--require", &format!("--require={profile}"));
        let arguments = ["run", &flag].into_iter().filter(|it| !it.is_empty());
        let matches = Options::augment_args(Command::new("run")).get_matches_from(arguments);
        let options = Options::from_arg_matches(&matches).unwrap();

        let known = known_failures(id, marks);
        let mut result = result::of(case, &options, &played(how), "");
        known.mark(&mut result);
        let mut passing = result::of(case, &options, &played("pass"), "");
        passing.id += "-too";
        let mut report = Report::new(Wallet::new("w", "1"), vec![result, passing], false);
        report.suite_version = SUITE_VERSION.into();
        options.record(&mut report);
        report.state_verdicts();

        let badge = badge::render(&report, profile);
        assert!(
            message.starts_with(report.profiles[0].verdict.words()),
            "{row:?}"
        );
        assert!(
            badge.contains(&format!(">{message}</text>")),
            "{row:?}: {badge}"
        );
        let is_clean = message.starts_with("conformant") && !message.contains("harm");
        assert_eq!(badge.contains(GREEN), is_clean, "{row:?}");

        let has_stale_entry = !known.stale(&report.cases).is_empty();
        let exit = options.exit_status(&report, has_stale_entry, &[]);
        assert_eq!(exit.unwrap_or_else(|it| it.status()), status, "{row:?}");
        // The file records neither `--strict` nor the entries that passed.
        if !options.strict && !has_stale_entry {
            let xml = junit::render(&plan_conformance_reports::Findings::of(
                &report,
                &Default::default(),
            ));
            assert_eq!(
                xml.contains("<failure") || xml.contains("<error"),
                status != 0,
                "{row:?}"
            );
        }
    }
}
