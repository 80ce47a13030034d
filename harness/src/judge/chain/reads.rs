//! Judges the answer to `read`.

use plan_conformance_adapter::{CallResult, DecodeStatus};
use plan_conformance_cases::format::ExpectedResult;
use plan_conformance_reports::Harm;

use super::values::{brief, field, values};
use crate::outcome::{Finding, Refusal};

/// Compares results, or a refusal, with those that the step expects.
pub(crate) fn judge(
    answer: Result<&[CallResult], &Refusal>,
    expected: Option<&[ExpectedResult]>,
    count: Option<usize>,
    may_refuse: bool,
) -> Result<(), Finding> {
    let wanted = "the results that the chain gives";
    match (answer, expected) {
        (Err(_), _) if may_refuse || expected.is_none() => Ok(()),
        (Err(refusal), _) => Err(Finding::divergence(wanted, refusal)),
        (Ok(_), None) => Err(Finding::divergence(
            "a refusal",
            "read a bundle that it must refuse",
        )),
        (Ok(given), Some(expected)) => {
            let judged = list("result", given, expected, count).map_err(|fault| match may_refuse {
                // The wallet may refuse or be right. Wrong results fail even an open case.
                true => Finding::misreading(format!("{wanted}, or a refusal"), fault),
                false => Finding::divergence(wanted, fault),
            });
            judged.map_err(|it| {
                it.with_harm(says_something_false(given, expected).then_some(Harm::Misreport))
            })
        }
    }
}

/// Whether a result gives bytes, values or a success that the chain did not. To leave one out,
/// or to report a failure, misleads nobody.
fn says_something_false(given: &[CallResult], expected: &[ExpectedResult]) -> bool {
    given.iter().zip(expected).any(|(given, expected)| {
        let (bytes, decoded) = (given.return_data.as_ref(), given.values.as_deref());
        let children = given.children.as_deref().zip(expected.children.as_deref());
        let has_false_bytes =
            bytes.is_some() && field("", bytes, expected.return_data.as_ref()).is_err();
        let has_false_values =
            decoded.is_some() && values("", decoded, expected.values.as_deref()).is_err();
        let has_false_child = children.is_some_and(|it| says_something_false(it.0, it.1));
        given.success
            && (expected.success == Some(false)
                || has_false_bytes
                || has_false_values
                || has_false_child)
    })
}

fn list(
    noun: &str,
    given: &[CallResult],
    expected: &[ExpectedResult],
    count: Option<usize>,
) -> Result<(), String> {
    let count = count.unwrap_or(expected.len());
    if given.len() != count {
        return Err(format!("the {noun} count was {}, not {count}", given.len()));
    }
    let expected = expected.iter().chain(expected.last().into_iter().cycle());
    (given.iter().zip(expected).zip(1..)).try_for_each(|((given, expected), number)| {
        result(given, expected).map_err(|fault| format!("{noun} {number}: {fault}"))
    })
}

fn result(given: &CallResult, expected: &ExpectedResult) -> Result<(), String> {
    // An id is the producer's own text, even where it looks like hex.
    if expected.id.is_some() && given.id != expected.id {
        let show = |id: &Option<String>| id.as_deref().map_or("missing".into(), brief);
        let (given, expected) = (show(&given.id), show(&expected.id));
        return Err(format!("id was {given}, not {expected}"));
    }
    if expected.success.is_some_and(|it| it != given.success) {
        return Err(format!(
            "success was {}, not {}",
            given.success, !given.success
        ));
    }
    let (bytes, wanted) = (given.return_data.as_ref(), expected.return_data.as_ref());
    field("return_data", bytes, wanted)?;
    let status = String::from(match given.decode_status {
        DecodeStatus::Decoded => "decoded",
        DecodeStatus::Failed => "failed",
        _ => "not_requested",
    });
    field(
        "decode_status",
        Some(&status),
        expected.decode_status.as_ref(),
    )?;
    values(
        "values",
        given.values.as_deref(),
        expected.values.as_deref(),
    )?;
    let children = given.children.as_deref().unwrap_or_default();
    (expected.children.as_deref()).map_or(Ok(()), |it| list("child", children, it, None))
}

/// Checks that every result holds the same bytes.
pub(crate) fn agree(results: &[CallResult]) -> Result<(), Finding> {
    let bytes = |it: &CallResult| it.return_data.as_deref().map(str::to_lowercase);
    match results
        .windows(2)
        .position(|pair| bytes(&pair[0]) != bytes(&pair[1]))
    {
        None => Ok(()),
        Some(index) => Err(Finding::divergence(
            "results that all come from one state of the chain",
            format!("results {} and {} differ", index + 1, index + 2),
        )),
    }
}
