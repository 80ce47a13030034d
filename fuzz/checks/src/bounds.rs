//! What holds for every parser of the contract, whatever it is given.

use plan_conformance_contract::Violations;

pub(crate) const MAX_BODY_BYTES: usize = 16 << 20;

/// Room for a hundred violations, and for a URL's normal form.
const SPARE_BYTES: usize = 512 << 10;
/// A vector that doubles holds its old and its new buffer for a moment.
const BYTES_PER_INPUT_BYTE: usize = 8;
const MAX_MESSAGE_BYTES: usize = 4096;

/// Runs a parser, and checks its memory and the violations that it returns.
pub(crate) fn parse<T>(
    input: &[u8],
    parser: impl FnOnce(&[u8]) -> Result<T, Violations>,
) -> Result<T, Violations> {
    let limit = SPARE_BYTES + BYTES_PER_INPUT_BYTE * input.len();
    let result = within_memory(limit, || parser(input));
    if let Err(violations) = &result {
        assert!((1..=Violations::MAX).contains(&violations.len()));
        assert!(!violations.is_truncated() || violations.len() == Violations::MAX);
        assert!(!violations.to_string().is_empty());
        for violation in violations {
            assert!(violations.rules().contains(&violation.rule()));
            assert!(violation.offset() <= input.len(), "{violation:?}");
            assert!(violation.pointer().is_empty() || violation.pointer().starts_with('/'));
            assert!(
                violation.message().len() <= MAX_MESSAGE_BYTES,
                "{violation:?}"
            );
            assert_printable(&violation.to_string());
        }
    }
    result
}

pub(crate) fn within_memory<T>(limit: usize, work: impl FnOnce() -> T) -> T {
    let mut result = None;
    let peak = allocation_counter::measure(|| result = Some(work())).bytes_max;
    assert!(
        peak <= limit as u64,
        "took {peak} bytes of memory, where {limit} are allowed"
    );
    result.expect("`measure` calls its closure")
}

/// Text that is shown to people must not hold terminal control characters.
pub(crate) fn assert_printable(line: &str) {
    let is_control = |it: char| it.is_control() || ('\u{202a}'..='\u{202e}').contains(&it);
    assert!(!line.contains(is_control), "{line:?}");
}
