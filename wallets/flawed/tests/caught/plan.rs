//! Each flawed plan wallet fails a case that cites its rule.

use plan_conformance_cases::{Profile, Standard, rules};

/// What the detail of a failure says of a wallet that is too lax, and of one that is too strict.
pub(crate) const LAX: &str = "expected refused; observed accepted";
pub(crate) const STRICT: &str = "expected accepted; observed refused";

/// Makes a test of each row: the flaw, the cases that catch it, their rule, and the detail.
macro_rules! caught {
    ($prefix:literal; $($flaw:ident: $filter:literal, $rule:literal, $says:expr;)*) => {
        pub(crate) const CAUGHT: &[(&str, &str)] = &[$(($rule, $says)),*];

        $(#[test]
        fn $flaw() {
            let flaw = stringify!($flaw).replace('_', "-");
            crate::assert_caught(crate::Mode::Sealed, &flaw, concat!($prefix, $filter), $rule, $says);
        })*
    };
}
pub(crate) use caught;

#[test]
fn every_reachable_plan_rule_has_a_wallet_that_is_too_lax_about_it() {
    let reachable: Vec<_> = rules()
        .iter()
        .filter(|rule| rule.profile == Profile::Plan && rule.unreachable.is_none())
        .filter(|rule| rule.standards.contains_key(&Standard::Ekubo))
        .map(|rule| rule.id.as_str())
        .collect();
    assert!(!reachable.is_empty());
    let lacking = Vec::from_iter(reachable.iter().filter(|&&id| !CAUGHT.contains(&(id, LAX))));
    assert!(lacking.is_empty(), "no flaw breaks {lacking:?}");
}

caught! {
    "plan/";

    // Too lax about the envelope.
    parses_a_string_envelope: "envelope/as-a-string", "envelope.shape", LAX;
    takes_a_positional_envelope: "envelope/positional", "envelope.shape", LAX;
    defaults_the_envelope_kind: "envelope/kind-missing", "envelope.kind", LAX;
    matches_the_envelope_kind_by_prefix: "envelope/kind-with-a-suffix", "envelope.kind", LAX;
    ignores_the_artifact_type: "envelope/type-read-calls", "envelope.artifact_type", LAX;
    takes_uri_for_url: "envelope/url-under-another-key", "envelope.url", LAX;
    tolerates_fields_in_integrity: "integrity/extra-field", "envelope.integrity.shape", LAX;
    ignores_the_algorithm: "integrity/algorithm-other", "envelope.integrity.algorithm", LAX;
    cuts_a_long_digest: "integrity/digest-33-bytes", "envelope.integrity.value", LAX;
    skips_an_empty_digest: "integrity/digest-empty", "envelope.integrity.value", LAX;
    skips_the_inline_digest: "integrity/body-changed", "envelope.integrity.match", LAX;
    compares_half_the_digest: "integrity/last-digit-wrong", "envelope.integrity.match", LAX;
    verifies_only_with_both_fields: "integrity/wrong-without-bytes", "envelope.integrity.match", LAX;
    rounds_the_length_down: "length/fraction", "envelope.bytes.form", LAX;
    skips_the_inline_length: "length/one-short", "envelope.bytes.match", LAX;
    takes_the_length_as_a_bound: "length/one-long", "envelope.bytes.match", LAX;
    takes_any_media_type: "data-uri/text-plain", "data.media_type", LAX;
    takes_an_empty_media_type: "data-uri/no-type", "data.media_type", LAX;
    skips_unknown_parameters: "data-uri/unknown-parameter", "data.parameters", LAX;
    slices_off_a_fixed_header: "data-payload/no-comma", "data.payload", LAX;
    skips_stray_base64_characters: "data-payload/base64-with-a-stray-character", "data.payload", LAX;
    has_no_inline_cap: "size/one-past-the-cap-undeclared", "body.size", LAX;

    // Too strict about the envelope.
    has_a_strict_envelope: "envelope/additive-summary", "envelope.shape", STRICT;
    honours_an_expiry: "envelope/additive-expiry", "envelope.shape", STRICT;
    demands_an_inline_digest: "integrity/omitted", "envelope.integrity.shape", STRICT;
    hashes_the_trimmed_body: "json/final-newline", "json.syntax", STRICT;
    counts_the_length_in_characters: "length/of-non-ascii", "envelope.bytes.match", STRICT;
    demands_base64: "data-uri/percent-encoded", "data.media_type", STRICT;
    refuses_a_charset: "data-uri/charset-in-upper-case", "data.parameters", STRICT;
    decodes_url_safe_base64: "data-payload/base64-with-plus-and-slash", "data.payload", STRICT;
    splits_the_url_at_every_comma: "data-payload/percent-with-bare-commas", "data.payload", STRICT;
    caps_the_url_at_the_body_cap: "size/largest-calldata", "body.size", STRICT;

    // A check of the plan is missing.
    allows_repeated_keys: "duplicates/target", "json.duplicate_key", LAX;
    seeks_repeats_at_the_top_only: "duplicates/branch-action", "json.duplicate_key", LAX;
    drops_unknown_fields: "unknown/on-the-plan", "plan.field.unknown", LAX;
    is_strict_at_the_top_only: "unknown/on-a-transaction", "plan.field.unknown", LAX;
    is_lax_in_failure_branches: "unknown/on-a-branch", "plan.field.unknown", LAX;
    misses_the_proto_key: "unknown/proto", "plan.field.unknown", LAX;
    ignores_conditions: "unknown/submit-condition", "plan.field.unknown", LAX;
    ignores_the_version: "version/newer", "plan.schema_version", LAX;
    ignores_the_form_of_gas: "quantity/gas-hex", "plan.quantity.decimal", LAX;
    has_unbounded_quantities: "range/value-one-past-max", "plan.quantity.range", LAX;
    has_unbounded_gas: "range/gas-one-past-max", "plan.quantity.range", LAX;
    ignores_caip2: "caip2/other-chain", "plan.caip2", LAX;
    checks_only_the_target_address: "address/sender-short", "plan.address", LAX;
    checks_the_first_calldata_only: "calldata/on-one-step", "plan.data", LAX;
    counts_no_steps: "steps/none", "plan.steps.count", LAX;
    ignores_step_numbers: "steps/gap", "plan.step.number", LAX;
    checks_the_first_chain_only: "chain/step-differs", "plan.step.chain", LAX;
    checks_the_first_sender_only: "sender/step-differs", "plan.step.sender", LAX;
    skips_the_first_sender: "sender/step-differs", "plan.step.sender", LAX;
    checks_the_first_hundred_senders: "sender/last-of-many-steps", "plan.step.sender", LAX;
    ignores_capabilities: "capabilities/unknown-on-one-step", "plan.capabilities.supported", LAX;
    checks_the_first_capability_only: "capabilities/unknown-after-known", "plan.capabilities.supported", LAX;
    takes_any_extensions: "extensions/array", "plan.extensions.object", LAX;
    has_unbounded_extensions: "extensions/past-the-cap-in-a-key", "plan.extensions.size", LAX;
    ignores_the_decode_kind: "revert-decode/multicall3", "plan.revert_decode.kind", LAX;
    has_unbounded_abis: "abi-caps/size-one-past-the-cap", "plan.abi.size", LAX;
    never_parses_the_abi: "abi/entry-null", "plan.abi.parse", LAX;
    skips_tuple_components: "abi-parameters/bad-component", "plan.abi.parse", LAX;
    needs_no_error_in_the_abi: "abi/only-a-function", "plan.abi.error", LAX;
    takes_a_partial_policy: "failure-policy/branch-missing", "plan.failure_policy.branches", LAX;
    takes_any_action_after_an_rpc_error: "failure-policy/action-unknown", "plan.failure_policy.action", LAX;
    retries_anything: "failure-policy/retry-after-a-revert", "plan.failure_policy.retry", LAX;
    retries_a_setup_error: "failure-policy/retry-after-a-setup-error", "plan.failure_policy.retry", LAX;

    // A lenient parser of the plan.
    stops_after_the_first_value: "json/trailing-text", "json.syntax", LAX;
    replaces_bad_utf8: "json/invalid-utf8", "json.syntax", LAX;
    reads_nan: "json/nan", "json.syntax", LAX;
    takes_a_positional_transaction: "shape/transaction-positional", "plan.shape", LAX;
    skips_null_steps: "null/step-last", "plan.shape", LAX;
    defaults_the_value: "missing/value", "plan.field.required", LAX;
    defaults_the_step_kind: "missing/step-kind", "plan.field.required", LAX;
    folds_the_case_of_keys: "unknown/other-case-target", "plan.field.unknown", LAX;
    takes_input_for_data: "unknown/input", "plan.field.unknown", LAX;
    coerces_the_version: "version/number", "plan.schema_version", LAX;
    coerces_values: "quantity/number", "plan.quantity.decimal", LAX;
    parses_through_a_serde_tree: "quantity/serde-raw-value", "plan.quantity.decimal", LAX;
    reads_hex_values: "quantity/hex-value", "plan.quantity.decimal", LAX;
    parses_values_as_rust_does: "quantity/plus", "plan.quantity.decimal", LAX;
    allows_a_final_newline: "quantity/final-newline", "plan.quantity.decimal", LAX;
    reads_empty_as_zero: "quantity/empty", "plan.quantity.decimal", LAX;
    matches_caip2_by_prefix: "caip2/longer-chain", "plan.caip2", LAX;
    pads_short_addresses: "address/19-bytes", "plan.address", LAX;
    takes_bare_calldata: "calldata/no-prefix", "plan.data", LAX;
    pads_odd_calldata: "calldata/odd-length", "plan.data", LAX;
    truncates_the_steps: "steps/one-past-the-cap", "plan.steps.count", LAX;
    sorts_the_steps: "steps/out-of-order", "plan.step.number", LAX;
    holds_step_numbers_in_32_bits: "steps/wraps", "plan.step.number", LAX;
    folds_the_case_of_kinds: "kind/capitalized", "plan.step.kind", LAX;
    takes_a_kind_as_an_object: "kind/one-key-object", "plan.step.kind", LAX;
    compares_chains_as_floats: "chain/step-equal-as-a-float", "plan.step.chain", LAX;
    compares_senders_by_prefix: "sender/last-digit-differs", "plan.step.sender", LAX;
    counts_distinct_capabilities: "capabilities/one-past-the-cap", "plan.capabilities.count", LAX;
    counts_extensions_in_characters: "extensions/past-the-cap-in-bytes", "plan.extensions.size", LAX;
    allows_one_more_byte_of_extensions: "extensions/one-past-the-cap", "plan.extensions.size", LAX;
    counts_distinct_abi_entries: "abi-caps/entries-past-the-cap-by-repeats", "plan.abi.entries", LAX;
    truncates_the_abi: "abi-caps/entries-one-past-the-cap", "plan.abi.entries", LAX;
    truncates_instructions: "failure-policy/instruction-one-past-the-cap", "plan.failure_policy.instruction", LAX;
    trims_instructions: "failure-policy/instruction-past-the-cap-by-a-space", "plan.failure_policy.instruction", LAX;

    // Too strict about the plan.
    sniffs_the_first_byte: "json/leading-whitespace", "json.syntax", STRICT;
    reads_only_ascii: "json/raw-non-ascii", "json.syntax", STRICT;
    demands_a_failure_policy: "accepted/minimal", "plan.field.required", STRICT;
    does_not_know_gas: "accepted/every-optional-field", "plan.field.unknown", STRICT;
    holds_values_in_64_bits: "range/value-past-64-bits", "plan.quantity.range", STRICT;
    bounds_values_as_floats: "range/value-max", "plan.quantity.range", STRICT;
    holds_chains_in_32_bits: "chain/past-32-bits", "plan.quantity.range", STRICT;
    prints_caip2_in_hex: "chain/not-mainnet", "plan.caip2", STRICT;
    demands_lower_case_addresses: "address/checksummed", "plan.address", STRICT;
    refuses_the_zero_address: "address/zero-target", "plan.address", STRICT;
    compares_senders_as_strings: "sender/from-checksummed", "plan.step.sender", STRICT;
    demands_a_selector: "calldata/one-byte", "plan.data", STRICT;
    caps_calldata_as_a_node_does: "calldata/half-a-mebibyte", "plan.data", STRICT;
    allows_one_step_too_few: "steps/at-the-cap", "plan.steps.count", STRICT;
    holds_step_numbers_in_8_bits: "steps/past-one-byte", "plan.step.number", STRICT;
    lacks_a_kind: "kind/signature-dependent-execution", "plan.step.kind", STRICT;
    lacks_atomic_batch: "capabilities/atomic-batch", "plan.capabilities.supported", STRICT;
    types_extensions_as_strings: "extensions/every-json-type", "plan.extensions.object", STRICT;
    allows_one_byte_too_few_of_extensions: "extensions/at-the-cap", "plan.extensions.size", STRICT;
    measures_extensions_pretty_printed: "extensions/many-members-at-the-cap", "plan.extensions.size", STRICT;
    demands_the_required_flag: "revert-decode/error-result", "plan.revert_decode.kind", STRICT;
    allows_one_abi_entry_too_few: "abi-caps/entries-at-the-cap", "plan.abi.entries", STRICT;
    sums_abi_entries_over_steps: "abi-caps/entries-at-the-cap-on-each-step", "plan.abi.entries", STRICT;
    sums_abi_sizes_over_steps: "abi-caps/size-at-the-cap-on-each-step", "plan.abi.size", STRICT;
    measures_the_whole_decode: "abi-caps/size-at-the-cap", "plan.abi.size", STRICT;
    does_not_know_internal_type: "abi-parameters/internal-type", "plan.abi.parse", STRICT;
    demands_a_retry_after_an_rpc_error: "failure-policy/rpc-error-reprepares", "plan.failure_policy.action", STRICT;
    searches_the_branch_for_a_retry: "failure-policy/retry-named-in-prose", "plan.failure_policy.retry", STRICT;
    counts_instructions_in_bytes: "failure-policy/instruction-of-wide-characters", "plan.failure_policy.instruction", STRICT;
    allows_one_character_too_few: "failure-policy/instruction-at-the-cap", "plan.failure_policy.instruction", STRICT;

    // The right verdict on another plan.
    passes_values_through_a_float: "range/value-past-a-float", "plan.quantity.range", "value as 9007199254740992";
    wraps_values_at_128_bits: "range/value-past-128-bits", "plan.quantity.range", "value as 0";
    reads_the_chain_as_hex: "chain/not-mainnet", "plan.caip2", "chain_id as 33875";
    drops_calldata_past_whole_words: "calldata/not-whole-words", "plan.data", "data as";
    strips_zeros_with_the_prefix: "calldata/leading-zeros", "plan.data", "data as 0x1";
    prints_addresses_as_numbers: "address/leading-zeros", "plan.address", "to as 0xaabb";
    relabels_the_rarest_kind: "kind/signature-dependent-execution", "plan.step.kind", "kind as execution";
    merges_equal_steps: "accepted/identical-steps", "plan.shape", "read 1 step";
    sorts_step_numbers_as_text: "steps/past-one-digit", "plan.step.number", "read step 2's";
    takes_the_body_digest_for_the_plan_digest: "accepted/page-example", "envelope.integrity.match", "digest as 0x5bec7df0";
}
