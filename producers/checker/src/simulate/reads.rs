//! Makes the calls of a read bundle, as the reference wallet does.

use plan_conformance_contract::ReadBundle;
use plan_conformance_outline::Span;
use plan_conformance_reference_wallet::abi::{DecodeError, decode_revert};
use plan_conformance_reference_wallet::{Error, Fault, Node, NodeError};

use super::outcome::{Simulation, error_view, reverts_with};
use crate::Lint;
use crate::findings::Reporter;

pub(super) fn run(
    node: &Node,
    bundle: &ReadBundle,
    root: Span<'_>,
    report: &mut Reporter<'_>,
) -> Result<Simulation, Fault> {
    let results = node.read(bundle, is_of_call).map_err(|error| match error {
        Error::Chain(fault) => fault,
        other => Fault::Setup(other.to_string()),
    })?;
    let calls = bundle.calls.iter().zip(root.items_of("calls"));
    for (number, (result, (call, place))) in (1..).zip(results.iter().zip(calls)) {
        let data = result.return_data.clone().unwrap_or_default();
        let (field, cause) = match result.decoded.as_ref().and_then(|it| it.error) {
            _ if !result.success => {
                let error = decode_revert(None, &data).map(error_view);
                ("data", reverts_with(&data, error.as_ref()))
            }
            // A wallet may have the codec that this one lacks.
            None | Some(DecodeError::Codec) => continue,
            Some(_) if data.is_empty() && call.include_raw => (
                "to",
                "returns nothing, as an address with no code does".into(),
            ),
            Some(error) => ("decode", format!("is not decoded: {error}")),
        };
        let (at, message) = (
            place.get(field).unwrap_or(place),
            format!("call {number} {cause}"),
        );
        match call.decode.as_ref().is_some_and(|it| it.required) {
            true => report.error(Lint::Simulation.id(), at, message),
            false => report.warn(Lint::ReadFailed, at, message),
        }
    }
    let results = results.into_iter().map(Into::into).collect();
    Ok(Simulation::Read { results })
}

/// A rate limit or a pruned state is the node's failure, and says nothing of the bundle.
fn is_of_call(error: &NodeError) -> bool {
    let NodeError::Rpc {
        code,
        message,
        data,
    } = error
    else {
        return false;
    };
    let message = message.to_lowercase();
    let halts = [
        "revert",
        "out of gas",
        "invalid opcode",
        "invalid jump",
        "stack ",
        "vm e",
    ];
    *code == 3 || data.is_some() || halts.iter().any(|it| message.contains(it))
}
