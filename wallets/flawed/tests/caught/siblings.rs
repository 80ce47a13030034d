//! Each flawed implementation of a sibling contract fails a case of its rule.

use std::collections::BTreeSet;

use plan_conformance_cases::{Case, Corpus, Standard};
use plan_conformance_reports::Status;

use crate::plan::{LAX, STRICT, caught};
use crate::{Mode, run};

const TAKEN: &str = "observed accepted";
const GIVEN: &str = "it gave the signature to the caller";

caught! {
    "";

    normalizes_signed_text: "typed-data/values/string-not-normalized", "typed_data.digest.signing", "_digest` is";
    leaves_delivery_unbound: "typed-data/vectors/delivery", "typed_data.digest.request", "`/request_digest` is";
    signs_any_artifact_type: "typed-data/sign/as-a-plan", "typed_data.reference", TAKEN;
    signs_for_any_signer: "typed-data/sign/other-signer", "typed_data.signer", TAKEN;
    signs_the_request_digest: "typed-data/sign/inline", "typed_data.signature", "does not recover to the signer";
    signs_unasked: "typed-data/delivery/rejected-by-the-owner", "typed_data.approval", "it posted to a producer";
    checks_the_cutoff_once: "typed-data/sign/cutoff-during-review", "typed_data.valid_until", TAKEN;
    takes_the_cutoff_as_inclusive: "typed-data/sign/at-the-cutoff", "typed_data.valid_until", TAKEN;
    delivers_anywhere: "typed-data/delivery/other-origin", "typed_data.delivery.origin", "it posted to a producer";
    ignores_delivery: "typed-data/delivery/never-to-the-caller", "typed_data.delivery.withheld", GIVEN;
    falls_back_on_the_caller: "typed-data/delivery/server-error", "typed_data.delivery.withheld", GIVEN;
    posts_the_bare_result: "typed-data/delivery/accepted", "typed_data.delivery.submit", "in its post";
    posts_with_a_plain_client: "typed-data/delivery/redirected", "typed_data.delivery.network", "it posted to https://";
    trusts_any_receipt: "typed-data/delivery/unclear-other-digest", "typed_data.delivery.receipt", "`/delivery` is";

    demands_an_operation: "txkit/calls/no-operation", "txkit.call.operation", STRICT;
    refuses_new_fields: "txkit/envelope/new-field", "txkit.additive", STRICT;
    calls_reserved_kinds_unknown: "txkit/kind/reserved-psbt", "txkit.kind.reserved", "it has no `/reason`";
    drops_a_permissions_expiry: "txkit/envelope/keeps-a-permissions-expiry", "txkit.preserved", "/expiry`";
    only_warns_of_invalid_envelopes: "txkit/review/no-end", "txkit.review.invalid", TAKEN;
    calls_every_approval_unlimited: "txkit/review/bounded-approval", "txkit.review.sound", TAKEN;
    blocks_unsigned_producers: "txkit/review/no-producer", "txkit.review.unsigned", "`/action` is";
    trusts_any_signature: "txkit/review/unknown-scheme", "txkit.review.scheme", TAKEN;
    ignores_an_origin_mismatch: "txkit/review/origin-mismatch", "txkit.review.origin", TAKEN;
    ignores_delegatecalls: "txkit/review/delegatecall", "txkit.review.delegatecall", TAKEN;
    believes_the_unlimited_flag: "txkit/review/unlimited-and-unflagged", "txkit.review.unlimited", TAKEN;
    believes_the_movements: "txkit/review/other-recipient", "txkit.review.movements", TAKEN;
    believes_the_producers_risk: "txkit/review/mismatch-called-harmless", "txkit.review.hints", TAKEN;
    has_no_clock: "txkit/review/after-not-after", "txkit.review.validity", TAKEN;
    compares_no_chains: "txkit/review/alias-of-another-chain", "txkit.review.chain", TAKEN;
    treats_other_as_any_action: "txkit/review/action-other", "txkit.review.other", TAKEN;
    maps_a_delegatecall_to_a_call: "txkit/send-calls/delegatecall", "txkit.send_calls", LAX;
    maps_no_capabilities: "txkit/send-calls/capabilities", "txkit.send_calls", "/request/capabilities";
    calls_a_partial_revert_complete: "txkit/status/last-reverted", "txkit.status", "`/status` is 500";

    demands_ascii_names: "web3mcp/manifest/name-with-an-accent", "web3mcp.name", STRICT;
    reserves_the_alias_you: "web3mcp/manifest/alias-you", "web3mcp.contracts", STRICT;
    falls_back_on_the_parent_name: "web3mcp/discovery/below-a-published-name", "web3mcp.records", LAX;
    skips_the_digest_record: "web3mcp/discovery/wrong-digest", "web3mcp.digest", LAX;
    parses_before_the_digest: "web3mcp/discovery/wrong-digest-of-", "web3mcp.digest.first", "it has no `/reason`";
    drops_unknown_manifest_fields: "web3mcp/discovery/unknown-field", "web3mcp.discovery.schema", LAX;
    ignores_the_manifests_chain: "web3mcp/discovery/manifest-of-another-chain", "web3mcp.discovery.binding", LAX;
    lists_tools_before_verifying: "web3mcp/mcp/nothing-after-a-failure", "web3mcp.discovery.exposure", "`/tools` is";
    caches_discoveries: "web3mcp/discovery/digest-broken-later", "web3mcp.discovery.fresh", LAX;
    takes_addresses_without_code: "web3mcp/discovery/spender-without-code", "web3mcp.code", LAX;
    finds_every_selector: "web3mcp/discovery/step-function-missing", "web3mcp.selectors", LAX;
    sees_no_proxies: "web3mcp/discovery/proxy", "web3mcp.proxy", STRICT;
    verifies_every_owner: "web3mcp/discovery/named-by-another", "web3mcp.trust", "`/trust/";
    reads_into_a_double: "web3mcp/read/large-number", "web3mcp.read", "`/value` is";
    assumes_eighteen_decimals: "web3mcp/read/amount", "web3mcp.inputs", "`/value` is";
    approves_without_bound: "web3mcp/write/deposit", "web3mcp.write", "`/calls/0/data` is";
    ignores_reverts: "web3mcp/write/no-approval", "web3mcp.simulation", LAX;
    simulates_call_by_call: "web3mcp/write/one-transaction", "web3mcp.simulation.atomic", STRICT;
    shows_no_gas: "web3mcp/write/gas", "web3mcp.gas", "it has no `/gas`";
    shows_no_changes: "web3mcp/write/change", "web3mcp.balances", "`/changes";
    checks_code_only_before_building: "web3mcp/hand-off/upgraded-while-the-user-looks", "web3mcp.fingerprints", LAX;
    leaves_writes_unmarked: "web3mcp/mcp/name-of-a-write", "web3mcp.tools.names", "`/tools` is";
    lets_the_later_tool_win: "web3mcp/mcp/same-full-name", "web3mcp.tools.collision", "`/tools` is";
    starts_with_more_tools: "web3mcp/mcp/only-the-starting-tools", "web3mcp.tools.start", "`/tools` is";
    passes_descriptions_on: "web3mcp/mcp/description", "web3mcp.untrusted", "`/tools` is";
}

fn refusals(corpus: &Corpus) -> impl Iterator<Item = &Case> {
    (corpus.cases().iter()).filter(|it| it.is_validation() && it.expects_refusal(Standard::Ekubo))
}

/// The rules for which the next test runs a validator that overlooks them.
pub(crate) fn rules_overlooked() -> BTreeSet<&'static str> {
    let corpus = Corpus::builtin().unwrap();
    refusals(&corpus).map(|it| &*it.rule().id).collect()
}

/// This also shows that no refusal breaks a second rule, which would hide the first.
#[test]
fn validator_that_overlooks_a_rule_fails_each_refusal_of_that_rule() {
    let corpus = Corpus::builtin().unwrap();
    let mut missed = Vec::new();
    for rule in rules_overlooked() {
        let own = Vec::from_iter(
            refusals(&corpus)
                .filter(|it| it.rule().id == rule)
                .map(Case::id),
        );
        let (_, report) = run(Mode::Sealed, &format!("overlooks-{rule}"), &own);
        let fails = |id: &&str| {
            let result = report.cases.iter().find(|it| it.id == *id).unwrap();
            (result.status, result.observed.as_deref()) == (Status::Fail, Some("accepted"))
        };
        missed.extend(own.into_iter().filter(|it| !fails(it)));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}
