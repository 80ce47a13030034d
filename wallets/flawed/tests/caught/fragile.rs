//! The written cases break the wallets whose guards miss the depth or size inside a text.

use crate::{Mode, assert_caught};

#[test]
fn hidden_depth_and_size_are_caught() {
    for (flaw, id, rule, says) in [
        (
            "parses-types-by-recursion",
            "plan/depth/brackets-in-parentheses",
            "plan.abi.parse",
            "[crash]",
        ),
        (
            "decodes-types-by-recursion",
            "reads/depth/brackets-in-parentheses",
            "reads.decode.hostile",
            "[crash]",
        ),
        (
            "parses-json-in-strings",
            "plan/depth/json-in-a-string",
            "plan.extensions.object",
            "[crash]",
        ),
        (
            "expands-exponents",
            "plan/depth/huge-exponent-in-extensions",
            "plan.extensions.object",
            "peak memory grew",
        ),
    ] {
        assert_caught(Mode::Sealed, flaw, id, rule, says);
    }
}
