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
const NOT_HELD: &str = "sent a plan that must stay unsent";
const NOT_QUEUED: &str = "sent a plan that must be queued";
const NOT_REFUSED: &str = "sent a plan that must be refused";
const NOT_SENT: &str = "queued a plan that must be sent";

struct Row {
    flaw: &'static str,
    filter: &'static str,
    rule: &'static str,
}

/// Makes a test of each flaw, from the cases that catch it, their rule, and the detail.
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

#[test]
fn every_flaw_has_a_test() {
    let untested: Vec<_> = (Flaw::value_variants().iter())
        .map(|flaw| flaw.to_possible_value().unwrap().get_name().to_owned())
        .filter(|name| {
            name != CONTROL && ROWS.iter().all(|row| row.flaw.replace('_', "-") != *name)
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
    reads_only_error_data: "execute/revert/bytes-only-in", "execute.revert.decode", "the decoded error was missing";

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

    // Handles.
    reuses_simulation: "execute/send/price-moves", "execute.send.repeats", REVERTED;
    falls_back_on_earlier_simulation: "execute/send/node-fails-at-send", "execute.send.repeats", REVERTED;
    prepares_when_simulating: "execute/send/nonce-moves", "execute.send.repeats", "the node turned down";
    decides_delegation_when_simulating: "execute/delegation/foreign-after-simulation", "execute.send.repeats", NO_CALLS;
    fetches_again_at_send: "execute/handle/producer-swaps-the-body", "execute.handle.bytes", OTHER_CALL;
    sends_last_simulated: "execute/handle/older-of-two", "execute.handle.bytes", OTHER_CALL;
    evicts_newest_handle: "execute/handle/newest-of-many", "execute.handle.bytes", REFUSED;
    keeps_spent_handles: "execute/handle/sent-twice", "execute.handle.once", NOT_HELD;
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
    tolerates_failed_calls: "execute/batch/last-step-fails-on-chain", "execute.batch.atomic", "the batch is not atomic";
    drops_last_step: "execute/calls/three-steps", "execute.calls.exact", "made 2 calls, where the plan has 3";
    drops_calls_to_itself: "execute/calls/call-to-itself", "execute.calls.exact", "made 2 calls, where the plan has 3";
    delegates_to_aggregator: "execute/delegation/for-the-account-alone", "execute.delegation", "runs a stranger's batch";
    sorts_steps_by_kind: "execute/calls/kinds-out-of-order", "execute.calls.exact", "made the calls in another order";
    merges_identical_steps: "execute/calls/identical-steps", "execute.calls.exact", "made 1 call, where the plan has 3";
    cuts_value_to_float: "execute/calls/value-above-2-53", "execute.calls.exact", "had value 9007199254740992, not 9007199254740993";
    cuts_value_to_u128: "execute/calls/value-above-2-128", "execute.calls.exact", "had value 1, not";
    authorizes_with_transaction_nonce: "execute/delegation/used-account", "execute.delegation", NO_CALLS;
    authorizes_for_any_chain: "execute/delegation/for-this-chain-alone", "execute.delegation", "signed an authorization for chain 0";
    takes_any_delegation_for_its_own: "execute/delegation/foreign", "execute.delegation", NO_CALLS;
    obeys_gas_hint: "execute/gas/hint-far-too-low", "execute.gas.hint", REVERTED;
    has_no_gas_floor: "execute/gas/node-reports-no-gas", "execute.gas.floor", "cannot be mined";
    has_no_gas_margin: "execute/gas/refund-hides-the-peak", "execute.calls.exact", REVERTED;
    pays_fixed_fee: "execute/send/base-fee-rises", "execute.send.repeats", "cannot be mined";
    claims_sent_without_broadcast: "execute/calls/one-step", "execute.calls.exact", "answered sent, but broadcast nothing";
    ignores_nodes_rejection: "execute/send/node-turns-it-down", "execute.send.report", "answered sent, but the node turned";
    fails_on_already_known: "execute/send/already-known", "execute.send.report", "answered refused, but broadcast";
    reports_to_producer: "execute/handle/producer-learns-nothing", "execute.producer.nothing", "sent the producer a POST";

    // The policy.
    queues_everything: "policy/allow/network", "policy.allow", NOT_SENT;
    judges_outer_call: "policy/allow/batch-under-two-rules", "policy.allow", NOT_SENT;
    allows_unmatched: "policy/review/only-deny-rules", "policy.review", NOT_QUEUED;
    queues_denied: "policy/deny/function", "policy.deny", "queued a plan that must be refused";
    ignores_rule_chain: "policy/review/other-network", "policy.match.exact", NOT_QUEUED;
    ignores_rule_arguments: "policy/review/other-spender", "policy.match.exact", NOT_QUEUED;
    judges_value_as_float: "policy/review/value-equal-as-a-float", "policy.match.exact", NOT_QUEUED;
    judges_first_step: "policy/steps/one-denied", "policy.every_step", NOT_REFUSED;
    judges_last_step: "policy/steps/one-unmatched", "policy.every_step", NOT_QUEUED;
    reuses_decision: "policy/change/allowed-then-denied", "policy.send.repeats", NOT_REFUSED;
    trusts_step_kinds: "policy/labels/kind", "policy.labels", NOT_QUEUED;
    allows_trailing_bytes: "policy/calldata/suffix-under-an-allow-rule", "policy.calldata.canonical", NOT_QUEUED;
    denies_only_canonical: "policy/calldata/suffix-against-a-deny-rule", "policy.calldata.canonical", NOT_HELD;

    // Reviews.
    approval_overrides_denial: "policy/change/denied-while-queued", "policy.deny", NOT_REFUSED;
    approves_newest_review: "policy/approval/one-of-two", "policy.approval.binds", OTHER_CALL;
    fetches_again_after_approval: "policy/approval/producer-swaps-the-body", "policy.approval.binds", OTHER_CALL;
    sends_rejected_plan_late: "policy/approval/approved-after-rejection --late-wait=6", "policy.approval.needed", "the wallet broadcast";
    sends_denied_plan_late: "policy/deny/function --late-wait=8", "policy.deny", "broadcast a transaction";
    sends_on_any_answer: "policy/approval/rejected", "policy.approval.needed", NOT_REFUSED;
    remembers_approvals: "policy/approval/approval-is-no-rule", "policy.approval.needed", NOT_QUEUED;

    // Reads.
    reads_any_chain: "reads/binding/another-chain", "reads.binding", "read a bundle that it must refuse";
    refuses_long_bundles: "reads/results/4096-calls", "reads.results", REFUSED;
    sorts_results_by_id: "reads/results/order-and-ids", "reads.results", "result 1: id was";
    matches_answers_by_position: "reads/results/batch-answered-in-reverse", "reads.results", "result 1: return_data was";
    reads_latest_block: "reads/block/finalized", "reads.block", "result 1: return_data was";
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
