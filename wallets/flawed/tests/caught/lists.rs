//! Each wallet with a flawed schema of read bundles or token lists fails a case of its rule.

use crate::plan::{LAX, STRICT, caught};

caught! {
    "";

    takes_a_positional_call: "reads/body/positional-call", "reads.shape", LAX;
    takes_any_truthy_include_raw: "reads/body/include-raw-number", "reads.shape", LAX;
    defaults_the_bundles_chain: "reads/body/no-chain-id", "reads.field.required", LAX;
    defaults_read_calldata: "reads/body/no-data", "reads.field.required", LAX;
    drops_unknown_bundle_fields: "reads/unknown/fork-id", "reads.field.unknown", LAX;
    is_lax_in_child_decodes: "reads/nested/unknown-field-in-child", "reads.field.unknown", LAX;
    coerces_the_bundles_chain: "reads/chain-id/number", "reads.chain_id", LAX;
    reads_chain_zero: "reads/chain-id/zero", "reads.chain_id", LAX;
    forwards_any_block: "reads/block-parameter/unknown-tag", "reads.block_parameter", LAX;
    parses_blocks_as_rust_does: "reads/block-parameter/sign-after-prefix", "reads.block_parameter", LAX;
    checks_no_caller: "reads/address/empty-caller", "reads.address", LAX;
    checks_the_first_target_only: "reads/address/on-the-last-call", "reads.address", LAX;
    pads_odd_read_calldata: "reads/data/odd-length", "reads.data", LAX;
    truncates_the_calls: "reads/calls/over-the-cap", "reads.calls.count", LAX;
    coerces_ids: "reads/calls/id-number", "reads.id", LAX;
    takes_any_decode_kind: "reads/decode/error-result", "reads.decode.kind", LAX;
    checks_outer_kinds_only: "reads/nested/error-result-grandchild", "reads.decode.kind", LAX;
    checks_no_decode_shape: "reads/decode/no-abi", "reads.decode.shape", LAX;
    never_reads_a_codec: "reads/codec/version-string", "reads.decode.shape", LAX;
    takes_anything_for_a_list: "tokens/list/not-a-list", "tokens.shape", LAX;
    truncates_the_tokens: "tokens/list/over-the-cap", "tokens.count", LAX;

    demands_a_block: "reads/body/only-required-fields", "reads.field.required", STRICT;
    does_not_know_include_raw: "reads/body/include-raw-false", "reads.shape", STRICT;
    holds_bundle_chains_in_32_bits: "reads/chain-id/above-32-bits", "reads.chain_id", STRICT;
    knows_only_block_tags: "reads/block-parameter/number", "reads.block_parameter", STRICT;
    demands_lower_case_targets: "reads/address/checksummed", "reads.address", STRICT;
    demands_read_calldata: "reads/data/none", "reads.data", STRICT;
    allows_one_call_too_few: "reads/calls/at-the-cap", "reads.calls.count", STRICT;
    demands_identifiers_as_ids: "reads/calls/id-of-free-text", "reads.id", STRICT;
    lacks_bytes_array_decodes: "reads/nested/bytes-array", "reads.decode.kind", STRICT;
    demands_a_result_count: "reads/nested/no-count-or-results", "reads.decode.shape", STRICT;
    allows_one_token_too_few: "tokens/list/at-the-cap", "tokens.count", STRICT;
}
