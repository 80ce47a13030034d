//! `check` agrees with the cases, which were written from the contract.

use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Case, Corpus, Level, Standard};
use plan_conformance_checker::{Checker, Fetch, Findings, Form, Lint, Named, Severity};

fn check(case: &Case, standard: Standard) -> Findings {
    let bindings = case.bindings(case.id());
    let body = case.body(None, &bindings).unwrap();
    let reference = case.reference(&body, &bindings).unwrap();
    let input = Named {
        name: case.id(),
        bytes: reference.as_bytes(),
    };
    Checker::new(standard, Fetch::Never, false).check(input, Some(Form::Envelope), None)
}

fn inline_cases(corpus: &Corpus) -> impl Iterator<Item = &Case> {
    // Which type a tool accepts is not a property of a reference.
    let needs_a_tool = |it: &&Case| it.rule().id == "envelope.artifact_type";
    corpus
        .cases()
        .iter()
        .filter(move |it| it.is_inline() && !needs_a_tool(it))
        .filter(|it| it.level(Standard::Ekubo).is_some())
}

#[test]
fn every_refusal_is_an_error_and_every_open_point_at_least_a_warning() {
    let corpus = Corpus::builtin().unwrap();
    let mut wrong = Vec::new();
    for case in inline_cases(&corpus) {
        let findings = check(case, Standard::Ekubo);
        let cites = |id: &str| findings.diagnostics.iter().any(|it| it.rule == id);
        let is_right = match (case.expect(Standard::Ekubo), case.level(Standard::Ekubo)) {
            (Some(Expect::Accept), _) => findings.errors == 0,
            (Some(Expect::Refuse), Some(Level::Required)) => {
                findings.errors > 0 && (cites(&case.rule().id) || cites("json.syntax"))
            }
            // Nearly every case has a lower-case address, which says nothing of its own point.
            _ if case.id().ends_with("checksum") || case.id().ends_with("address/upper-case") => {
                let capitals = |it: &str| it.contains("is wrong") || it.contains("no checksum");
                findings.diagnostics.iter().any(|it| capitals(&it.message))
            }
            _ => findings
                .diagnostics
                .iter()
                .any(|it| ![Lint::Checksum.id(), Lint::InlineSize.id()].contains(&it.rule)),
        };
        if !is_right {
            let rules = Vec::from_iter(findings.diagnostics.iter().map(|it| it.rule));
            wrong.push(format!("{}: {rules:?}", case.id()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_draft_is_judged_by_its_own_rules() {
    let corpus = Corpus::builtin().unwrap();
    let errors = |id: &str, standard| {
        let findings = check(corpus.get(id).unwrap(), standard);
        let errors = findings
            .diagnostics
            .into_iter()
            .filter(|it| it.severity == Severity::Error);
        Vec::from_iter(errors.map(|it| it.rule))
    };
    for id in ["plan/address/checksummed", "plan/calldata/upper-case"] {
        assert_eq!(errors(id, Standard::Erc8410)[0], "producer.lower_case");
        assert!(errors(id, Standard::Ekubo).is_empty());
    }
    assert_eq!(
        errors("tokens/list/bare-array", Standard::Erc8410),
        ["envelope.artifact_type"]
    );
    let minimal = check(
        corpus.get("plan/accepted/minimal").unwrap(),
        Standard::Erc8410,
    );
    assert!(minimal.diagnostics.is_empty());
}

#[test]
fn urls_on_which_wallets_differ_get_a_warning() {
    let corpus = Corpus::builtin().unwrap();
    let topics = [
        "fetch/host/",
        "fetch/literal/",
        "fetch/port/",
        "fetch/scheme/",
        "fetch/userinfo/",
    ];
    let cases = corpus
        .cases()
        .iter()
        .filter(|it| topics.iter().any(|topic| it.id().starts_with(topic)));
    // Only a look-up shows where an alias leads.
    let is_spelled_out = |it: &Case| !it.id().contains("alias");
    let open = Vec::from_iter(
        cases.filter(|it| it.level(Standard::Ekubo) == Some(Level::Open) && is_spelled_out(it)),
    );
    assert!(open.len() > 10);
    for case in open {
        assert!(
            !check(case, Standard::Ekubo).diagnostics.is_empty(),
            "{}",
            case.id()
        );
    }
    assert!(
        check(corpus.get("fetch/basic/good").unwrap(), Standard::Ekubo)
            .diagnostics
            .is_empty()
    );
}

#[test]
fn damaged_inputs_give_inert_messages_and_no_panic() {
    let seed = 8410;
    println!("seed {seed}");
    let mut rng = fastrand::Rng::with_seed(seed);
    let corpus = Corpus::builtin().unwrap();
    let checker = Checker::new(Standard::Ekubo, Fetch::Never, true);
    let splices = [
        "\"",
        "\\",
        "\u{1b}[2J",
        "\u{202e}",
        "é",
        "null",
        "[",
        "}",
        "\r\n",
        "\\ud800",
        "0x",
        "",
    ];
    for case in inline_cases(&corpus).filter(|it| !it.is_large()) {
        let bindings = case.bindings(case.id());
        let body = case.body(None, &bindings).unwrap();
        let reference = case.reference(&body, &bindings).unwrap();
        for mut bytes in [body.bytes, reference.into()]
            .into_iter()
            .filter(|it| it.len() < 4096)
        {
            let start = rng.usize(..=bytes.len());
            let end = (start + rng.usize(..3)).min(bytes.len());
            bytes.splice(start..end, rng.choice(splices).unwrap().bytes());
            for diagnostic in checker
                .check(
                    Named {
                        name: "x",
                        bytes: &bytes,
                    },
                    None,
                    None,
                )
                .diagnostics
            {
                let shown = diagnostic.to_string();
                let is_active = |it: char| it != '\n' && it.is_control() || it == '\u{202e}';
                assert!(
                    !shown.contains(is_active) && shown.lines().count() == 5,
                    "{shown:?}"
                );
            }
        }
    }
}
