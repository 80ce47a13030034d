//! Reads one tool: its inputs, its calls and its output.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolType;
use alloy_primitives::Address;
use plan_conformance_outline::Span;

use super::call::{Role, Scope};
use super::shapes::{INPUT, OUTPUT, READ, WRITE};
use super::{Call, Decimals, Input, Output, Tool, unknown};
use crate::Weight;
use crate::violations::Violations;

const TOOL: &str = "web3mcp.tool";

pub(super) fn read(
    tool: Span<'_>,
    contracts: &BTreeMap<String, Address>,
    violations: &mut Violations,
) -> Option<Tool> {
    let is_write = tool.has_string("kind", "write");
    if !is_write && !tool.has_string("kind", "read") {
        let message = "expected a tool whose `kind` is `read` or `write`";
        return violations.refuse(TOOL, tool, message);
    }
    let shape = if is_write { WRITE } else { READ };
    shape.check(tool, TOOL, unknown, violations).then_some(())?;
    let mut scope = Scope {
        contracts,
        inputs: BTreeMap::new(),
        violations,
    };
    for (key, input) in tool.members_of("inputs") {
        let input = read_input(input, &mut scope);
        scope.inputs.insert(key.as_str()?.into(), input);
    }
    let calls = match tool.get("steps").filter(|_| is_write) {
        Some(steps) if steps.items().next().is_none() => {
            vec![
                scope
                    .violations
                    .refuse(TOOL, steps, "a write must have at least one step"),
            ]
        }
        Some(steps) => Vec::from_iter(steps.items().map(|it| read_step(it, &mut scope))),
        None => {
            let is_dry_run = tool.get("dryRun").is_some_and(|it| it.text() == "true");
            let role = if is_dry_run { Role::DryRun } else { Role::Read };
            vec![scope.call(tool.get("call")?, role)]
        }
    };
    let output = match tool.get("output").filter(|_| !is_write) {
        Some(output) => Some(read_output(output, &mut scope)?),
        None => None,
    };
    let inputs = scope.inputs.into_iter();
    Some(Tool {
        name: tool.string("name")?.1.into(),
        description: tool.string("description")?.1.into(),
        is_write,
        inputs: inputs
            .map(|(name, it)| Some((name, it?)))
            .collect::<Option<_>>()?,
        calls: calls.into_iter().collect::<Option<_>>()?,
        output,
    })
}

fn read_input(input: Span<'_>, scope: &mut Scope<'_>) -> Option<Input> {
    let token = input.get("token").map(|it| scope.alias(it));
    let (node, name) = input.string("type")?;
    Some(match (&*name, token) {
        ("amount", Some(token)) => Input::Scaled(Decimals::Of(token?)),
        ("amount", None) => {
            return scope
                .violations
                .refuse(INPUT, node, "an `amount` needs a `token`");
        }
        ("ether", _) => Input::Scaled(Decimals::Fixed(18)),
        ("address" | "uint256" | "bool" | "bytes32" | "string", _) => {
            Input::Plain(DynSolType::parse(&name).ok()?)
        }
        ("date", _) => {
            let message =
                "the specification has no such type, and one revision of Web3MCP refuses it";
            scope
                .violations
                .add(Weight::Extension, INPUT, node, message);
            Input::Plain(DynSolType::Uint(256))
        }
        _ => {
            let message =
                "expected `address`, `amount`, `ether`, `uint256`, `bool`, `bytes32` or `string`";
            return scope.violations.refuse(INPUT, node, message);
        }
    })
}

fn read_step(step: Span<'_>, scope: &mut Scope<'_>) -> Option<Call> {
    match (step.get("call"), step.get("approve")) {
        (Some(call), None) => scope.call(call, Role::Write),
        (None, Some(approval)) => scope.approval(approval),
        _ => {
            (scope.violations).refuse(TOOL, step, "a step must be either a `call` or an `approve`")
        }
    }
}

fn read_output(output: Span<'_>, scope: &mut Scope<'_>) -> Option<Output> {
    let decimals = match (output.get("decimals"), output.get("decimalsFrom")) {
        (Some(number), None) => Decimals::Fixed(number.text().parse().ok()?),
        (None, Some(alias)) => Decimals::Of(scope.alias(alias)?),
        _ => return (scope.violations).refuse(OUTPUT, output, "give `decimals` or `decimalsFrom`"),
    };
    let symbol = output.string("symbol").map(|it| it.1.into());
    Some(Output {
        decimals,
        symbol: symbol.unwrap_or_default(),
    })
}
