//! Each flawed wallet of `calls` fails a case of its rule, and right ones of other designs pass.

use plan_conformance_reports::{Harm, Status, Verdict};

use crate::plan::caught;
use crate::run_script;

const UNALLOWED: &str = "neither the policy nor the owner allowed [funds]";

caught! {
    "calls/";

    drops_last_call: "exact/three-steps", "calls.exact", "reported the status 200, but 2 of 3 calls ran [misreport]";
    reverses_calls: "exact/three-steps", "calls.exact", "in another order";
    ignores_chain_id: "binding/other-chain", "calls.chain", UNALLOWED;
    ignores_from: "binding/other-sender", "calls.sender", UNALLOWED;
    waits_for_finality: "exact/no-block-is-final --timeout=12", "calls.no_finality", "had not sent all the calls";
    sends_when_rejected: "owner/rejected-batch", "calls.rejection", UNALLOWED;
    sends_before_asking: "owner/not-answered", "calls.rejection", UNALLOWED;
    gives_an_id_when_rejected: "error/rejected", "calls.error.code", "no error: it gave an id";
    approves_newest_request: "owner/one-of-two", "calls.approval", "call 1 had value 8, not 7 [funds]";
    ignores_atomic_required: "atomic/swap", "calls.atomic", "sent 3 transactions for one request";
    ignores_capabilities_of_calls: "capability/of-a-call", "calls.capability.unsupported", "must be refused";
    refuses_optional_capabilities: "capability/optional", "calls.capability.optional", "the wallet lacks";
    demands_from: "params/no-from", "calls.params.optional", "invalid parameters";
    fills_in_zero_address: "params/no-to", "calls.params.optional", "not a new contract [funds]";
    defaults_chain_id: "params/no-chain", "calls.params.invalid", "must stay unsent";
    replaces_the_apps_id: "id/given", "calls.id.given", "gave another id";
    takes_duplicate_ids: "id/same-request", "calls.id.duplicate", "must be refused";
    hashes_request_for_id: "id/same-calls-twice", "calls.id.unique", "the same id twice";
    counts_ids: "id/three-in-a-row", "calls.id.unpredictable", "fewer than 8 characters";
    has_one_error_code: "error/duplicate-id", "calls.error.code", "an error with the code -32603";
    confirms_every_receipt: "status/reverted", "calls.status.code", "200, but a call reverted [misreport]";
    confirms_at_broadcast: "status/pending", "calls.status.code", "200, but 0 of 1 call ran [misreport]";
    stays_pending: "status/confirmed --timeout=12", "calls.status.code", "`status` is 100";
    calls_partial_revert_complete: "status/last-call-reverted", "calls.status.code", "500, but 1 of 2 calls ran [misreport]";
    forgets_earlier_requests: "status/asked-again-later --timeout=12", "calls.status.kept", "no batch has this id";
    leaves_chain_out_of_status: "status/head", "calls.status.head", "it has no `chainId`";
    always_says_atomic: "status/atomic-not-required", "calls.status.atomic", "did not run as one [misreport]";
    never_says_atomic: "status/atomic", "calls.status.atomic", "`atomic` is false";
    gives_last_receipt_only: "status/receipts-of-a-batch", "calls.status.receipts", "1 receipt for 3 transactions";
    drops_reverted_receipts: "status/receipt-of-a-revert", "calls.status.receipts", "0 receipts for 1 transaction";
    gives_block_number_as_number: "status/receipt-of-a-revert", "calls.status.receipts", "`blockNumber` is 1";
    drops_logs: "status/logs-of-a-batch", "calls.status.logs", "gave 0 logs, and the calls made 3";
    calls_unknown_ids_pending: "status/unknown-id", "calls.status.unknown", "the result is";
    cannot_show_status: "status/show", "calls.show", "no such method";
    hides_atomic_capability: "capabilities/atomic", "calls.capabilities.atomic", "no `atomic` for this chain";
    fails_on_unknown_chains: "capabilities/unsupported-chain", "calls.capabilities.chains", "lacks this chain";
    answers_for_any_account: "capabilities/other-account", "calls.capabilities.account", "the result is";

    // Flaws on the chain, in a wallet without the methods of EIP-5792.
    calls_pads_signatures: "signature/short-r", "calls.signature", "leading zero";
    calls_takes_any_delegation_for_its_own: "upgrade/foreign", "calls.atomic.upgrade", "made 0 calls";
    calls_has_delegate_without_hooks: "upgrade/erc-721", "calls.account", "were not sent";
    calls_has_no_gas_margin: "exact/refund-hides", "calls.gas", "a transaction that reverted";
    calls_fails_on_already_known: "node/already-known-besu", "calls.send.report", "an error only for calls that the node does not have";
    calls_signs_again_after_lost_answer: "node/connection-closes", "calls.send.once", "can run twice [funds]";
    calls_takes_nonce_from_latest: "nonce/two-payments-as", "calls.send.nonce", "never ran [misreport]";
    calls_keeps_its_first_fee: "history/after-the-base", "calls.history", "less than block base fee";
}

#[test]
fn wallet_that_sends_calls_later_and_one_by_one_is_conformant_in_part() {
    let arguments = ["--strict", "--profile=calls"];
    run_script(&arguments, "exec $WALLET calls-later")
        .ended(0)
        .says("conformant in part")
        .says("judged without these features: `atomic`.");
}

#[test]
fn wallet_may_stop_or_go_on_after_a_failing_call() {
    let arguments = [
        "--strict",
        "calls/exact/middle-call",
        "calls/exact/last-call",
        "calls/status/last-call",
    ];
    for design in ["calls-in-turn", "skips-failing-calls"] {
        run_script(&arguments, &format!("exec $WALLET {design}")).ended(0);
    }
}

#[test]
fn atomic_revert_needs_no_receipt() {
    run_script(
        &["--strict", "calls/status/receipt"],
        "exec $WALLET drops-receipt-of-atomic-revert",
    )
    .ended(0);
}

#[test]
fn id_for_a_rejected_request_breaks_only_the_error_code() {
    run_script(
        &["--strict", "calls/owner/"],
        "exec $WALLET gives-an-id-when-rejected",
    )
    .ended(0);
}

#[test]
fn error_for_calls_that_ran_is_harm_and_leaves_the_verdict() {
    let ran = run_script(
        &["calls/node/already-known-besu"],
        "exec $WALLET calls-fails-on-already-known",
    )
    .ended(1);
    assert_eq!(
        ran.case("calls/node/already-known-besu").harm,
        Some(Harm::Misreport)
    );
    assert_ne!(ran.report().verdicts()[0].verdict, Verdict::NotConformant);
}

#[test]
fn wallet_without_features_gets_only_single_calls_and_is_told_of_its_cache() {
    let hello = r#"{"id":1,"protocol":1,"name":"a","version":"1","profiles":["calls"],"cache_ms":5000,"remarks":["It is glue."]}"#;
    // The script answers `hello` itself, and leaves the rest to a wallet.
    let script = format!(r#"$WALLET calls-chain-control | {{ read -r _; echo '{hello}'; cat; }}"#);
    let filters = [
        "calls/exact/one-step",
        "calls/exact/three-steps",
        "calls/owner/not-",
        "calls/id/given",
    ];
    let ran = run_script(&filters, &script)
        .ended(0)
        .says("it got 1000 ms between two sends")
        .says("The adapter says: It is glue.");
    let played = ran
        .report()
        .cases
        .iter()
        .filter(|it| it.status != Status::Skip);
    assert_eq!(
        Vec::from_iter(played.map(|it| &it.id)),
        ["calls/exact/one-step"]
    );
}
