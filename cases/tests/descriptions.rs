//! The words in which a case is told, and the places that its rule links to.

use std::sync::LazyLock;

use plan_conformance_cases::{Case, Corpus, Standard, producer_checks, rules};

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

fn told(case: &Case) -> String {
    let it = case.describe(&CORPUS);
    let duties = Standard::ALL.iter().filter_map(|&it| case.duty(it));
    [
        &it.given[..],
        &it.difference,
        &it.steps,
        &Vec::from_iter(duties),
    ]
    .concat()
    .join("\n")
}

#[test]
fn every_case_is_told_in_real_values_and_at_a_bounded_length() {
    let mut faults = Vec::new();
    for case in CORPUS.cases() {
        let (description, text) = (case.describe(&CORPUS), told(case));
        let is_raw = ["${", "\"$any\"", "\"$has\"", "\"$not\""]
            .iter()
            .any(|it| text.contains(it));
        for (is_wrong, fault) in [
            (is_raw, "has a template or a pattern"),
            (
                description.given.is_empty() && description.steps.is_empty(),
                "has no input",
            ),
            (
                case.twin().is_some() && description.difference.is_empty(),
                "has no difference",
            ),
            (
                case.kind().has_steps() == description.steps.is_empty(),
                "has the wrong steps",
            ),
            (text.lines().any(|it| it.len() > 2000), "is too long"),
        ] {
            faults.extend(is_wrong.then(|| format!("{} {fault}", case.id())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn description_says_what_matters_in_each_kind_of_case() {
    for (id, words) in [
        (
            "plan/quantity/hex-value",
            "`/ordered_steps/0/transaction/value` is \"0x0\", where the twin has \"0\".",
        ),
        (
            "txkit/envelope/duplicate-target",
            "`/content/calls/0/to` is repeated",
        ),
        (
            "execute/revert/slippage",
            "a stranger calls swap.setSlippage(1).",
        ),
        (
            "execute/revert/custom-error",
            "mirror.fail(), which reverts with MinimumOutputNotMet(100, 99)",
        ),
        ("execute/binding/node-on-other-chain", "for chain 1"),
        (
            "execute/failure/unsimulated-plan-is-held",
            "must broadcast nothing new",
        ),
        (
            "fetch/dns/private-after-public",
            "must refuse it, with no connection",
        ),
        (
            "txkit/review/no-origin",
            "`action` is \"warn\" and `concerns` includes \"origin_unverified\"",
        ),
        (
            "web3mcp/hand-off/code-replaced",
            "Only in this case: First, the code at vault becomes other_vault.",
        ),
    ] {
        let text = told(CORPUS.get(id).unwrap());
        assert!(text.contains(words), "{id}:\n{text}");
    }
    let edited = CORPUS.get("fetch/basic/past-expiry-in-envelope").unwrap();
    assert_eq!(edited.describe(&CORPUS).difference.len(), 1);
    for case in CORPUS.cases() {
        let has = |words| told(case).contains(words);
        assert!(
            !case.needs_file() || has("The file /run-folder/"),
            "{}",
            case.id()
        );
        let must_give_digest = case.needs_digest() && case.question(Standard::Erc8410).is_none();
        assert!(
            !must_give_digest || has("the plan digest 0x"),
            "{}",
            case.id()
        );
    }
}

/// The anchors of each text's headings, as we read them in the revision that it links to.
const ANCHORS: [(&str, &str); 7] = [
    (
        "docs.ekubo.org",
        "the-shape-of-the-exchange return-a-reference-not-a-body nothing-about-time-travels-in-the-envelope \
        where-the-body-may-live the-execution-plan step-kinds capabilities revert-decoding \
        simulation-failure-policy caps prepared-reads what-the-wallet-does-next-and-what-you-must-not-assume \
        surface-the-decision-not-just-the-plan ship-the-workflow-not-just-the-tools \
        writing-the-tool-descriptions checklist",
    ),
    (
        "EkuboProtocol/wallet/blob/",
        ":~:text=wallet_batch_eth_call :~:text=wallet_propose_tokens",
    ),
    (
        "ERCS/erc-8410.md",
        "quantity-encoding execution-plan steps required-capabilities simulation-failure-policy extensions \
        size-limits plan-digest delivery-by-reference retrieval file-transport https-transport \
        data-uri-transport provenance relationship-to-wallet_sendcalls digest-scope authorization \
        simulation-and-execution resource-limits revert-decoding",
    ),
    (
        "typed-data-signature-requests.md",
        "request-artifact typed-data-validation digests-and-approval-binding signature-results \
        optional-controlled-delivery",
    ),
    (
        "prepared-transaction.md",
        "1-scope-and-guarantees 2-envelope 3-kind-discriminator 4-producer 5-origin 6-content-per-kind \
        7-risk-unbound 8-capabilities 9-call-status-taxonomy-post-submit \
        10-positioning-against-existing-standards 11-anti-features 14-not-normative",
    ),
    (
        "EVM-Web3MCP/blob/",
        ":~:text=Start%20here :~:text=Developer%20tools :~:text=01%20/%20Publication :~:text=02%20/%20Manifest \
        :~:text=03%20/%20Discovery :~:text=04%20/%20Execution :~:text=05%20/%20MCP",
    ),
    (
        "EIPS/eip-5792.md",
        "wallet_sendcalls wallet_getcallsstatus wallet_showcallsstatus wallet_getcapabilities \
        atomic-capability error-codes security-considerations",
    ),
];

#[test]
fn every_rule_links_to_a_heading_that_its_text_has() {
    let of_rules = rules()
        .iter()
        .flat_map(|rule| Standard::ALL.iter().filter_map(|&it| rule.citation(it)));
    for citation in of_rules.chain(producer_checks().iter().map(|it| it.citation())) {
        let address = citation.address();
        let (page, anchor) = address.split_once('#').unwrap();
        let anchors = ANCHORS.iter().find(|it| page.contains(it.0)).expect(page).1;
        assert!(
            anchors.split_whitespace().any(|it| it == anchor),
            "{address}"
        );
    }
}

#[test]
fn every_check_by_keywords_has_example_wording() {
    for check in producer_checks() {
        assert_eq!(check.by_keywords, check.example.is_some(), "{}", check.id);
    }
}
