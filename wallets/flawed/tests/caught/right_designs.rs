//! Right wallets that differ from ours on the chain pass the cases that could accuse them.

use plan_conformance_reports::Status;

use crate::run_script;

/// Makes a test of each design, from the cases that it runs.
macro_rules! right {
    ($($design:ident: $filters:expr;)*) => {
        pub(crate) const NAMES: &[&str] = &[$(stringify!($design)),*];

        $(#[test]
        fn $design() {
            assert_passes(&stringify!($design).replace('_', "-"), $filters);
        })*
    };
}

const BROADCASTS: &str = "execute/lost/ execute/rejection/ execute/send/ execute/unknown/";
const BASICS: &str = "execute/calls/one-step execute/calls/three-steps execute/delegation/own";

#[test]
fn wallet_that_sends_steps_in_turn_may_send_one_to_itself() {
    assert_passes(
        "sends-steps-in-turn",
        "execute/calls/call-to-itself execute/pool/steps-wait --standard=erc-8410",
    );
}

right! {
    sends_synchronously: "execute/lost/ execute/pool/two- execute/rejection/has-run execute/batch/";
    holds_signed_bytes: BROADCASTS;
    holds_signed_bytes_until_told: BROADCASTS;
    repeats_the_same_bytes: "execute/lost/ execute/rejection/ execute/pool/same- execute/pool/dropped";
    raises_its_fee: "execute/rejection/ execute/race/nonce execute/pool/batch-then execute/pool/node-forgets";
    waits_for_receipts: "execute/pool/ --skip=execute/pool/no-block-for-long";
    offers_what_the_node_turns_down: "execute/gas/node-reports execute/send/base-fee execute/rejection/value-is";
    traces_calls: BASICS;
    compares_header_with_block_number: BASICS;
    needs_its_constructor: BASICS;
    validates_bundles_when_reading: "reads/address/ reads/block-parameter/ reads/envelope/";
    estimates_with_authorization_at_send: "execute/delegation/ execute/race/nonce policy/key/";
}

#[track_caller]
fn assert_passes(design: &str, filters: &str) {
    // The node's silence takes long, and the reference wallet's own run covers it.
    let flags = [
        "--strict",
        "--skip=execute/lost/never-answers",
        "--skip=execute/lost/answers-late",
    ];
    let arguments = Vec::from_iter(filters.split(' ').chain(flags));
    let ran = run_script(&arguments, &format!("exec $WALLET {design}")).ended(0);
    assert!(
        ran.report()
            .cases
            .iter()
            .any(|it| it.status == Status::Pass)
    );
}
