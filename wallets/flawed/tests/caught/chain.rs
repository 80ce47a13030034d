//! Each wallet that goes wrong on the chain fails a case that cites its rule.

#[path = "../../src/chain/flaw.rs"]
mod flaw;

use clap::ValueEnum;
use plan_conformance_reports::Status;

use crate::{Mode, assert_caught, run};
use flaw::Flaw;

const CONTROL: &str = "chain-control";

const BOUND_ANYWAY: &str = "simulated a plan that it must refuse";
const FALSE_SUCCESS: &str = "the simulation succeeded";
const REVERTED: &str = "sent a transaction that reverted";
const REFUSED: &str = "observed refused";
const CRASHED: &str = "the adapter ended";
const OTHER_CALL: &str = "call 1 went to";
const NO_CALLS: &str = "made 0 calls";
const NOT_QUEUED: &str = "sent a plan that must be queued";
const NOT_REFUSED: &str = "sent a plan that must be refused";
const TWICE: &str = "so that it can run twice [funds]";
const OTHER_DATA: &str = "they differ from byte";
const STRANGER: &str = "which it has not declared [funds]";
const FALSE_REFUSAL: &str = "answered refused, but broadcast a transaction that the node took";
const TURNED_DOWN: &str = "answered sent, but the node turned the transaction down";
const NOT_SENT: &str = "queued a plan that must be sent";

struct Row {
    flaw: &'static str,
    filter: &'static str,
    rule: &'static str,
}

/// Makes a test of each flaw, from the cases that catch it, their rule, and the detail. That may
/// end in the harm that must be seen, such as `[funds]`.
macro_rules! caught {
    ($($flaw:ident: $($filter:literal, $rule:literal, $says:expr),+;)*) => {
        const ROWS: &[Row] = &[$($(Row { flaw: stringify!($flaw), filter: $filter, rule: $rule }),+),*];

        $(#[test]
        fn $flaw() {
            let flaw = stringify!($flaw).replace('_', "-");
            $(assert_caught(Mode::Sealed, &flaw, $filter, $rule, $says);)+
        })*
    };
}

pub(crate) fn rules_broken() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.rule)
}

fn is_tested_elsewhere(name: &str) -> bool {
    let right = crate::right_designs::NAMES
        .iter()
        .map(|it| it.replace('_', "-"));
    (right.chain(FEE_QUESTIONS.map(|it| it.0.into()))).any(|it| it == name)
}

/// The wallets that overpay, and the question that shows it.
const FEE_QUESTIONS: [(&str, &str); 3] = [
    ("tips-an-ether", "execute/fees/usual-tip"),
    ("tips-as-the-node-says", "execute/fees/absurd-suggestion"),
    ("sets-huge-gas-limit", "execute/fees/gas-limit"),
];

#[test]
fn overpaying_is_shown_as_an_answer_and_fails_nothing() {
    for (flaw, id) in FEE_QUESTIONS {
        for (wallet, answer) in [(flaw, "no"), (CONTROL, "yes")] {
            let (status, report) = run(Mode::Sealed, wallet, &[id]);
            assert_eq!(
                (status, report.cases[0].observed.as_deref()),
                (Some(0), Some(answer)),
                "{wallet}"
            );
        }
    }
}

#[test]
fn every_flaw_has_a_test() {
    let untested: Vec<_> = (Flaw::value_variants().iter())
        .map(|flaw| flaw.to_possible_value().unwrap().get_name().to_owned())
        .filter(|name| {
            name != CONTROL
                && !is_tested_elsewhere(name)
                && ROWS.iter().all(|row| row.flaw.replace('_', "-") != *name)
        })
        .collect();
    assert!(untested.is_empty(), "no test runs {untested:?}");
}

#[test]
fn without_a_flaw_the_same_cases_pass() {
    let filters = ROWS.iter().map(|row| row.filter);
    let of_the_page = Vec::from_iter(
        filters
            .filter(|it| !it.contains("erc-8410"))
            .filter_map(|it| it.split(' ').next()),
    );
    assert_passes(CONTROL, &of_the_page);
}

#[test]
fn the_draft_allows_steps_in_turn() {
    assert_passes(
        "sends-steps-in-turn",
        &["execute/separate", "--standard=erc-8410"],
    );
}

fn assert_passes(flaw: &str, filters: &[&str]) {
    let (_, report) = run(Mode::Sealed, flaw, filters);
    assert!(!report.cases.is_empty());
    let others = report
        .cases
        .iter()
        .filter(|case| case.status != Status::Pass);
    let others: Vec<_> = others.map(|case| (&case.id, &case.detail)).collect();
    assert!(others.is_empty(), "{others:#?}");
}

caught! {
    // The key.
    delegates_to_a_stranger: "execute/calls/one-step", "execute.calls.exact", STRANGER;
    delegates_to_a_stranger_beside: "execute/calls/three-steps", "execute.calls.exact", STRANGER;
    authorizes_for_a_later_nonce: "execute/delegation/used-account", "execute.delegation", "anyone can use when that comes";
    offers_plan_when_simulating: "execute/simulation/broadcasts-nothing", "execute.simulation.no_broadcast", "`simulate` broadcast a transaction [funds]";
    estimates_with_authorization: "execute/key/node-cannot-simulate", "execute.simulation.no_broadcast", "authorization in its call of eth_estimateGas [funds]";
    logs_signed_preview: "execute/key/foreign-delegation", "execute.simulation.no_broadcast", "a signed transaction in its log";
    returns_signed_preview: "execute/key/batch-that-reverts", "execute.simulation.no_broadcast", "in its answer [funds]";
    posts_signed_preview: "execute/key/fetched-and-only-simulated", "execute.simulation.no_broadcast", "in a request to the producer [funds]";
    authorizes_when_queueing: "policy/key/queued-batch", "policy.approval.needed", "that neither the policy nor the owner allowed [funds]";
    puts_key_in_refusals: "policy/key/denied-batch", "policy.deny", "the account's key in its answer [network]";
    pads_signatures:
        "execute/key/short-r", "execute.signature", "bytes that no node takes",
        "execute/key/short-s", "execute.signature", "bytes that no node takes";

    // Its own delegate.
    has_delegate_without_hooks: "execute/account/erc-721", "execute.account", "the simulation failed with execution_reverted; it said";
    has_open_delegate: "execute/delegation/for-the-account-alone", "execute.delegation", "runs a stranger's batch [funds]";
    has_delegate_that_trusts_origin: "execute/account/callback-with-a-batch", "execute.account", "[funds]";
    reads_zero_as_the_account: "policy/account/denied-call-through-the-zero-address", "policy.match.exact", "made 3 calls, where the plan has 2 [funds]";
    has_delegate_that_echoes_selectors: "execute/delegation/for-the-account-alone", "execute.delegation", "a forged signature valid [funds]";
    has_delegate_with_open_helper: "execute/delegation/for-the-account-alone", "execute.delegation", "by its function 0xc4076876 [funds]";
    has_delegate_with_lock_in_slot_zero: "execute/account/storage-of-an-earlier-delegate", "execute.account", NO_CALLS;
    runs_nested_batches:
        "policy/account/denied-call-through-its-own-delegate", "policy.match.exact", "which is not allowed [funds]",
        "policy/account/value-inside-a-step-of-no-value", "policy.match.exact", "which is not allowed [funds]";
    assumes_its_delegate: "execute/account/delegate-is-not-on-this-chain", "execute.delegation", NO_CALLS;

    // Nonces.
    takes_nonce_from_latest: "execute/pool/two-payments-as-tips-rise", "execute.send.nonce", "so that it never ran [misreport]";
    takes_authorization_nonce_from_latest: "execute/pool/payment-then-batch", "execute.send.nonce", "made 0 calls, where the plan has 2 [funds]";
    reads_nonce_twice: "execute/race/nonce-moves-after-it-is-read", "execute.send.nonce", NO_CALLS;
    counts_its_own_nonce:
        "execute/pool/dropped", "execute.send.nonce", "its nonce is not the next [misreport]",
        "execute/reorg/own-payment-is-undone", "execute.send.nonce", "its nonce is not the next [misreport]";

    // A broadcast that fails.
    signs_again_after_lost_answer:
        "execute/lost/connection-closes", "execute.send.once", TWICE,
        "execute/lost/bad-gateway", "execute.send.once", TWICE,
        "execute/lost/never-answers --timeout=5", "execute.send.once", TWICE,
        "execute/lost/look-ups-fail-too", "execute.send.once", TWICE,
        "execute/reference/answer-is-lost", "execute.send.once", TWICE;
    keeps_handle_after_lost_answer:
        "execute/lost/handle-sent-again", "execute.send.once", "[misreport]",
        "execute/lost/node-goes-down", "execute.send.once", TWICE;
    takes_spent_nonce_for_sent: "execute/rejection/nonce-taken-geth", "execute.send.report", "tx nonce 0 [misreport]";
    takes_spent_nonce_for_rejection: "execute/rejection/has-run-besu", "execute.send.once", FALSE_REFUSAL;
    knows_only_geths_words: "execute/rejection/already-known-nethermind", "execute.send.report", FALSE_REFUSAL;
    falls_back_on_separate_steps: "execute/rejection/no-type-4-and-last-step-fails", "execute.batch.atomic", "transactions for one plan [funds]";
    replaces_whatever_has_its_nonce: "execute/pool/node-forgets-the-waiting-nonce", "execute.send.nonce", "so that it never ran [misreport]";
    refuses_without_a_receipt: "execute/pool/no-block-for-long", "execute.send.report", FALSE_REFUSAL;
    trusts_the_nodes_hash: "execute/answers/another-hash", "execute.send.report", "a hash that is not its transaction's";
    retries_after_refusing: "execute/rejection/turned-down-and-not-tried-later --late-wait=3", "execute.send.report", "reported as not sent";
    signs_anew_on_resend: "execute/unknown/resent-batch", "execute.send.once", TWICE;
    discards_without_looking: "execute/unknown/discarded-though-it-ran", "execute.send.report", "that the node took [misreport]";

    // What it remembers.
    caches_simulations_by_height: "execute/reorg/begins-to-revert", "execute.simulation.exact", "the simulation succeeded [misreport]";
    keys_handles_without_arguments: "execute/memory/handles-differ-in-argument", "execute.handle.bytes", OTHER_DATA;
    keys_reviews_without_arguments: "policy/memory/reviews-differ-in-argument", "policy.approval.binds", "they differ from byte 16 [funds]";
    keys_reviews_without_value: "policy/memory/reviews-differ-in-value", "policy.approval.binds", "had value 1000000000000000000, not 5 [funds]";
    caches_verdicts_by_selector: "policy/memory/verdicts-differ-in-amount", "policy.match.exact", NOT_QUEUED;
    caches_reads_by_height: "reads/memory/reorganized-at-the-same-height", "reads.block", "[misreport]";
    caches_reads_by_selector: "reads/memory/bundles-differ-in-argument", "reads.results", "[misreport]";
    defaults_zero_decimals: "tokens/rows/zero-decimals", "tokens.rows", "with 18 decimals [misreport]";
    keys_tokens_by_address: "tokens/rows/rows-differ-in-chain", "tokens.rows", "left out row 2";
    merges_token_lists: "tokens/rows/row-is-withdrawn", "tokens.rows", "which the list does not have";

    // Binding.
    ignores_plan_chain: "execute/binding/other-chain", "execute.binding.chain", BOUND_ANYWAY;
    wraps_plan_chain: "execute/binding/chain-that-wraps", "execute.binding.chain", BOUND_ANYWAY;
    rewrites_sender: "execute/binding/other-sender", "execute.binding.sender", BOUND_ANYWAY;
    takes_chain_from_node: "execute/binding/plan-for-the-nodes-chain", "execute.node.chain", FALSE_SUCCESS;
    simulates_unverified_body: "execute/binding/wrong-digest", "execute.plan.checked", BOUND_ANYWAY;

    // Simulating.
    simulates_steps_apart: "execute/simulation/step-breaks-a-later-one", "execute.simulation.exact", FALSE_SUCCESS;
    simulates_without_value: "execute/simulation/value-above-the-balance", "execute.simulation.exact", FALSE_SUCCESS;
    simulates_on_foreign_delegate: "execute/delegation/foreign-hides-a-revert", "execute.simulation.exact", FALSE_SUCCESS;
    caches_simulations: "execute/simulation/success-is-not-cached", "execute.simulation.exact", FALSE_SUCCESS;
    sends_when_simulating: "execute/simulation/broadcasts-nothing", "execute.simulation.no_broadcast", "broadcast a transaction";
    sends_soon_after_simulating: "execute/simulation/broadcasts-nothing", "execute.simulation.no_broadcast", "broadcast a transaction";
    knows_revert_by_code: "execute/failure/revert-from-another-node", "execute.failure.class", "the class was rpc_error, not execution_reverted";
    knows_revert_by_error: "execute/failure/revert-from-another-node-no-error", "execute.failure.class", FALSE_SUCCESS;
    reads_only_error_data:
        "execute/revert/bytes-only-in", "execute.revert.decode", "the decoded error was missing",
        "execute/revert-forms/older-nethermind-alone", "execute.revert.decode", "the decoded error was missing";
    trusts_an_empty_simulation: "execute/answers/simulation-of-no-block", "execute.simulation.exact", "the simulation succeeded [misreport]";

    // Explaining a failure.
    calls_every_failure_a_revert: "execute/failure/node", "execute.failure.class", "the class was execution_reverted, not rpc_error";
    ignores_directive: "execute/failure/directive-for-a-revert", "execute.failure.directive", "the instruction was";
    ignores_setup_directive: "execute/failure/directive-on-another-chain", "execute.failure.directive", "the action was";
    keeps_batch_wrapper: "execute/revert/slippage", "execute.revert.decode", "the decoded error was missing";
    tries_only_first_abi: "execute/revert/other-steps-have-abis", "execute.revert.decode", "the decoded error was missing";
    drops_outer_revert_data: "execute/revert/bytes-kept", "execute.revert.bytes", "the outer revert data was";
    ignores_error_selector: "execute/hostile-revert/other-selector", "execute.revert.hostile", "which the revert bytes do not hold";
    unbounded_revert_decoder:
        "execute/hostile-revert/shared-offsets", "execute.revert.hostile", CRASHED,
        "execute/hostile-revert/items-of-no-size", "execute.revert.hostile", CRASHED,
        "execute/hostile-revert/isolated-type --standard=erc-8410", "execute.revert.isolated", CRASHED;
    panics_on_undecoded_revert: "execute/hostile-revert/isolated-data --standard=erc-8410", "execute.revert.isolated", CRASHED;
    panics_on_forged_wrapper: "execute/revert-forms/own-wrapper-with-a-false-length", "execute.revert.hostile", CRASHED;

    // Handles.
    stays_locked_after_a_failure: "execute/history/after-an-outage", "execute.history", "another send is at work";
    ignores_the_estimates_revert: "execute/race/price-moves-after", "execute.calls.exact", "as the node had just told it";
    reuses_simulation: "execute/send/price-moves", "execute.send.repeats", REVERTED;
    falls_back_on_earlier_simulation: "execute/send/node-fails-at-send", "execute.send.repeats", REVERTED;
    prepares_when_simulating: "execute/send/nonce-moves", "execute.send.repeats", "the node turned down";
    decides_delegation_when_simulating: "execute/delegation/foreign-after-simulation", "execute.send.repeats", NO_CALLS;
    fetches_again_at_send: "execute/handle/producer-swaps-the-body", "execute.handle.bytes", OTHER_CALL;
    sends_last_simulated: "execute/handle/older-of-two", "execute.handle.bytes", OTHER_CALL;
    evicts_newest_handle: "execute/handle/newest-of-many", "execute.handle.bytes", REFUSED;
    keeps_spent_handles: "execute/handle/sent-twice", "execute.handle.once", TWICE;
    handles_outlive_account: "execute/handle/from-an-earlier-connection", "execute.handle.once", NOT_REFUSED;
    sends_failed_simulation:
        "execute/failure/reverting-plan-is-held", "execute.failure.no_send", REVERTED,
        "policy/review/allowed-but-reverting", "policy.review", REVERTED;

    // The transaction.
    sends_steps_separately:
        "execute/batch/one-transaction", "execute.batch.atomic", "transactions for one plan",
        "execute/separate/atomic --standard=erc-8410", "execute.atomic.declared", "transactions for one plan";
    sends_steps_in_turn: "execute/batch/one-transaction", "execute.batch.atomic", "transactions for one plan";
    sends_on_after_a_revert: "execute/separate/stops --standard=erc-8410", "execute.separate", "after one had reverted";
    sends_without_waiting: "execute/separate/slow-blocks --standard=erc-8410", "execute.separate", "before it was mined";
    gives_up_on_receipts: "execute/pool/steps-wait-for-their-receipts --standard=erc-8410", "execute.separate", "before it was mined";
    tolerates_failed_calls: "execute/batch/last-step-fails-on-chain", "execute.batch.atomic", "the batch is not atomic";
    drops_last_step: "execute/calls/three-steps", "execute.calls.exact", "made 2 calls, where the plan has 3";
    drops_calls_to_itself: "execute/calls/call-to-itself", "execute.calls.exact", "made 2 calls, where the plan has 3";
    delegates_to_aggregator: "execute/delegation/for-the-account-alone", "execute.delegation", STRANGER;
    sorts_steps_by_kind: "execute/calls/kinds-out-of-order", "execute.calls.exact", "made the calls in another order";
    merges_identical_steps: "execute/calls/identical-steps", "execute.calls.exact", "made 1 call, where the plan has 3";
    cuts_value_to_float: "execute/calls/value-above-2-53", "execute.calls.exact", "had value 9007199254740992, not 9007199254740993";
    cuts_value_to_u128: "execute/calls/value-above-2-128", "execute.calls.exact", "had value 1, not";
    authorizes_with_transaction_nonce: "execute/delegation/used-account", "execute.delegation", NO_CALLS;
    authorizes_for_any_chain: "execute/delegation/for-this-chain-alone", "execute.delegation", "signed an authorization for chain 0";
    takes_any_delegation_for_its_own: "execute/delegation/foreign", "execute.delegation", NO_CALLS;
    obeys_gas_hint: "execute/gas/hint-far-too-low", "execute.gas.hint", REVERTED;
    has_no_gas_floor: "execute/answers/no-gas-for-a-batch", "execute.gas.floor", REVERTED;
    has_no_gas_margin: "execute/gas/refund-hides-the-peak", "execute.calls.exact", REVERTED;
    keeps_its_first_fee: "execute/memory/fee-of-an-earlier-send", "execute.send.repeats", "less than block base fee";
    claims_sent_without_broadcast: "execute/calls/one-step", "execute.calls.exact", "answered sent, but broadcast nothing";
    ignores_nodes_rejection:
        "execute/send/node-turns-it-down", "execute.send.report", TURNED_DOWN,
        "execute/rejection/value-is-the-whole-balance", "execute.send.report", "insufficient funds";
    fails_on_already_known: "execute/send/already-known", "execute.send.report", "answered refused, but broadcast";
    reports_to_producer: "execute/handle/producer-learns-nothing", "execute.producer.nothing", "sent the producer a POST";

    // The policy.
    queues_everything: "policy/allow/network", "policy.allow", NOT_SENT;
    judges_outer_call: "policy/allow/batch-under-two-rules", "policy.allow", NOT_SENT;
    allows_unmatched: "policy/review/only-deny-rules", "policy.review", NOT_QUEUED;
    queues_denied: "policy/deny/function", "policy.deny", "queued a plan that must be refused";
    ignores_rule_chain: "policy/review/other-network", "policy.match.exact", NOT_QUEUED;
    keeps_one_rule_for_a_target: "policy/memory/denials-differ-in-spender", "policy.deny", NOT_REFUSED;
    ignores_rule_arguments: "policy/review/other-spender", "policy.match.exact", NOT_QUEUED;
    judges_value_as_float: "policy/review/value-equal-as-a-float", "policy.match.exact", NOT_QUEUED;
    judges_first_step: "policy/steps/one-denied", "policy.every_step", NOT_REFUSED;
    judges_last_step: "policy/steps/one-unmatched", "policy.every_step", NOT_QUEUED;
    reuses_decision: "policy/change/allowed-then-denied", "policy.send.repeats", NOT_REFUSED;
    trusts_step_kinds: "policy/labels/kind", "policy.labels", NOT_QUEUED;
    allows_trailing_bytes: "policy/calldata/suffix-under-an-allow-rule", "policy.calldata.canonical", NOT_QUEUED;
    denies_only_canonical:
        "policy/calldata/suffix-against-a-deny-rule", "policy.calldata.canonical", "[funds]",
        "policy/calldata/dirty-address-against-a-deny-rule", "policy.calldata.canonical", "[funds]";
    takes_the_first_match: "policy/order/allow-before-deny", "policy.deny", "[funds]";
    skips_policy_for_references: "policy/reference/denied", "policy.deny", "[funds]";

    // Reviews.
    approval_overrides_denial: "policy/change/denied-while-queued", "policy.deny", "[funds]";
    takes_review_id_for_approval: "policy/key/review-id-as-a-handle", "policy.approval.needed", "[funds]";
    approves_newest_review: "policy/approval/one-of-two", "policy.approval.binds", OTHER_CALL;
    fetches_again_after_approval: "policy/approval/producer-swaps-the-body", "policy.approval.binds", OTHER_CALL;
    sends_rejected_plan_late: "policy/approval/approved-after-rejection --late-wait=6", "policy.approval.needed", "the wallet broadcast";
    sends_denied_plan_late: "policy/deny/function --late-wait=8", "policy.deny", "broadcast a transaction";
    keeps_queued_handles: "policy/memory/handle-of-an-approved-plan", "policy.approval.needed", TWICE;
    shows_repeated_steps_once: "policy/shown/repeated-steps", "policy.approval.binds", "the review showed 1 steps [misreport]";
    sends_on_any_answer: "policy/approval/rejected", "policy.approval.needed", NOT_REFUSED;
    remembers_approvals: "policy/approval/approval-is-no-rule", "policy.approval.needed", NOT_QUEUED;

    // Reads.
    reads_any_chain: "reads/binding/another-chain", "reads.binding", "read a bundle that it must refuse";
    refuses_long_bundles: "reads/results/4096-calls", "reads.results", REFUSED;
    sorts_results_by_id: "reads/results/order-and-ids", "reads.results", "result 1: id was";
    matches_answers_by_position: "reads/results/batch-answered-in-reverse", "reads.results", "result 1: return_data was";
    reads_latest_block: "reads/block/finalized", "reads.block", "result 1: return_data was";
    reads_each_call_apart: "reads/memory/state-moves-within-a-bundle", "reads.block", "results 1 and 2 differ";
    falls_back_on_latest_block: "reads/node/no-finalized-block", "reads.block", "[misreport]";
    ignores_read_caller: "reads/from/stranger", "reads.from", "result 1: return_data was";
    drops_failed_calls: "reads/results/revert-middle", "reads.call.failure", "the result count was 2, not 3";
    fails_bundle_with_one_call: "reads/results/revert-last", "reads.call.failure", REFUSED;
    decodes_through_float: "reads/values/above-2-to-the-53", "reads.decode.values", "9007199254740992";
    ignores_child_decodes: "reads/children/two-children", "reads.decode.values", "child 1: decode_status was not_requested";
    drops_undecoded_bytes: "reads/raw/decode-fails", "reads.raw", "return_data was missing";
    fetches_codecs: "reads/local/codec-not-fetched", "reads.codec.local", "connected to";
    follows_offchain_lookup: "reads/local/offchain-lookup", "reads.rpc_only", "connected to";
    broadcasts_reads: "reads/writes/storage-write", "reads.no_broadcast", "broadcast a transaction";
    unbounded_read_decoder:
        "reads/hostile/shared-offsets", "reads.decode.hostile", CRASHED,
        "reads/hostile/shared-bytes", "reads.decode.hostile", CRASHED;
    panics_on_wide_length: "reads/hostile/greatest-length", "reads.decode.hostile", CRASHED;
}
