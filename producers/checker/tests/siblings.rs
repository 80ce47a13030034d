//! `check` knows the documents of the sibling contracts, and agrees with their cases.

use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Case, Corpus, Profile, Standard};
use plan_conformance_checker::{Checker, Fetch, Findings, Form, Named, Severity, write_envelope};
use plan_conformance_contract::ArtifactType;

fn body(case: &Case) -> Vec<u8> {
    case.body(None, &case.bindings(case.id())).unwrap().bytes
}

fn check(standard: Standard, bytes: &[u8], form: Option<Form>, body: Option<&[u8]>) -> Findings {
    let named = |bytes| Named { name: "x", bytes };
    Checker::new(standard, Fetch::Never, false).check(named(bytes), form, body.map(named))
}

fn errors(findings: &Findings) -> Vec<&'static str> {
    let errors = findings.diagnostics.iter();
    Vec::from_iter(
        errors
            .filter(|it| it.severity == Severity::Error)
            .map(|it| it.rule),
    )
}

#[test]
fn each_refusal_is_flagged_and_each_valid_document_is_known_by_its_looks() {
    let corpus = Corpus::builtin().unwrap();
    let cases = corpus.cases().iter();
    // A consumer takes these, and a producer must not write them.
    let hazards = [
        "upper-case-hex",
        "alias-you",
        "an-accent",
        "name-with-an-underscore",
    ];
    let mut wrong = Vec::new();
    for case in cases.filter(|it| it.is_validation()) {
        let (form, bytes) = (case.profile().name().parse().ok(), body(case));
        let findings = check(Standard::Ekubo, &bytes, form, None);
        let cites = |id: &str| findings.diagnostics.iter().any(|it| it.rule == id);
        let is_right = match case.expect(Standard::Ekubo) {
            Some(Expect::Refuse) => cites(&case.rule().id) || cites("json.syntax"),
            Some(_) => {
                let is_hazard = hazards.iter().any(|it| case.id().ends_with(it));
                Form::guess(&bytes) == form && (findings.errors > 0) == is_hazard
            }
            // Hosts may differ on this one, and the contract's own refuses it.
            None if case.id().ends_with("payable-dry-run") => findings.errors > 0,
            None => true,
        };
        if !is_right {
            wrong.push(format!("{}: {:?}", case.id(), errors(&findings)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_request_with_delivery_must_be_served_from_its_destination() {
    let corpus = Corpus::builtin().unwrap();
    let case = corpus.get("typed-data/destination/plain").unwrap();
    assert_eq!(case.profile(), Profile::TypedData);
    let body = body(case);
    let served = |standard, url| {
        let envelope = write_envelope(ArtifactType::TypedDataRequest, &body, url);
        errors(&check(standard, envelope.as_bytes(), None, Some(&body)))
    };
    let home = Some("https://orders.example.com/requests/1");
    assert_eq!(served(Standard::Erc8410, home), [""; 0]);
    assert_eq!(served(Standard::Ekubo, home), ["envelope.artifact_type"]);
    for url in [None, Some("https://example.com/requests/1")] {
        assert_eq!(
            served(Standard::Erc8410, url),
            ["typed_data.delivery.origin"]
        );
    }
}

#[test]
fn a_file_reference_is_a_warning_under_the_draft_and_an_error_under_the_page() {
    let envelope = write_envelope(ArtifactType::ExecutionPlan, b"{}", Some("file:///plans/1"));
    let counts = |standard| {
        let findings = check(standard, envelope.as_bytes(), None, None);
        (findings.errors, findings.warnings)
    };
    assert_eq!(counts(Standard::Erc8410), (0, 1));
    assert_eq!(counts(Standard::Ekubo), (1, 0));
}
