//! Reads one call: its contract, its function, and an argument for each parameter.

use std::collections::BTreeMap;

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::{Function, Param, StateMutability};
use alloy_primitives::{Address, Selector};
use plan_conformance_outline::Span;

use super::{Argument, Call, Decimals, Input, literal};
use crate::Weight;
use crate::violations::Violations;

const APPROVE: Selector = Selector::new([0x09, 0x5e, 0xa7, 0xb3]);
const WEI: DynSolType = DynSolType::Uint(256);
const MAX_SIGNATURE_BYTES: usize = 2048;
const BINDING: &str = "web3mcp.binding";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    DryRun,
    Write,
}

/// What the calls of one tool may refer to.
pub(super) struct Scope<'a> {
    pub(super) contracts: &'a BTreeMap<String, Address>,
    /// An input that is declared wrongly is `None`.
    pub(super) inputs: BTreeMap<String, Option<Input>>,
    pub(super) violations: &'a mut Violations,
}

impl Scope<'_> {
    pub(super) fn alias(&mut self, node: Span<'_>) -> Option<Address> {
        let address = self.contracts.get(&*node.as_str()?).copied();
        address.or_else(|| {
            (self.violations).refuse("web3mcp.alias", node, "`contracts` has no such alias")
        })
    }

    pub(super) fn call(&mut self, call: Span<'_>, role: Role) -> Option<Call> {
        let to = self.alias(call.get("contract")?);
        let (node, signature) = call.string("function")?;
        let Some((function, parameters, returns)) = parse_function(&signature) else {
            let message = "expected a signature such as `function deposit(uint256 amount)`";
            return self.violations.refuse("web3mcp.function", node, message);
        };
        self.check_mutability(function.state_mutability, role, node, call.get("value"));

        let given = Vec::from_iter(call.items_of("args"));
        if given.len() != parameters.len() {
            let (takes, has) = (parameters.len(), given.len());
            let message = format_args!("the function takes {takes} arguments, but {has} are given");
            return (self.violations).refuse(
                "web3mcp.args",
                call.get("args").unwrap_or(call),
                message,
            );
        }
        let arguments = given.into_iter().zip(parameters);
        let arguments =
            Vec::from_iter(arguments.map(|(it, ty)| Some((self.argument(it, &ty)?, ty))));
        let value = match call.get("value") {
            Some(value) => Some(self.argument(value, &WEI)?),
            None => None,
        };
        Some(Call {
            to: to?,
            selector: function.selector(),
            arguments: arguments.into_iter().collect::<Option<_>>()?,
            value,
            returns,
        })
    }

    pub(super) fn approval(&mut self, approval: Span<'_>) -> Option<Call> {
        let token = self.alias(approval.get("token")?);
        let spender = self.alias(approval.get("spender")?);
        let node = approval.get("amount")?;
        let amount = self.argument(node, &WEI)?;
        if let Argument::Input(name) = &amount
            && self.inputs[name].as_ref()? != &Input::Scaled(Decimals::Of(token?))
        {
            let message = "an approval's input must be an `amount` of the approved token";
            self.violations.error("web3mcp.approve", node, message);
        }
        let spender = Argument::Fixed(spender?.into());
        Some(Call {
            to: token?,
            selector: APPROVE,
            arguments: vec![(spender, DynSolType::Address), (amount, WEI)],
            value: None,
            returns: Vec::new(),
        })
    }

    fn check_mutability(
        &mut self,
        mutability: StateMutability,
        role: Role,
        function: Span<'_>,
        value: Option<Span<'_>>,
    ) {
        const READ: &str = "web3mcp.mutability.read";
        let is_view = matches!(mutability, StateMutability::View | StateMutability::Pure);
        let is_payable = mutability == StateMutability::Payable;
        match role {
            Role::Read if !is_view => {
                let message =
                    "a read must call a `view` or `pure` function, unless it is a `dryRun`";
                self.violations.error(READ, function, message);
            }
            Role::DryRun if is_payable => {
                let message = "Web3MCP's own host refuses a `payable` dry run";
                self.violations
                    .add(Weight::ProducerError, READ, function, message);
            }
            Role::Write if is_view => {
                let message = "a write's step must not call a `view` or `pure` function";
                self.violations
                    .error("web3mcp.mutability.write", function, message);
            }
            _ => {}
        }
        if let Some(value) = value.filter(|_| !is_payable) {
            self.violations.error(
                "web3mcp.value",
                value,
                "only a `payable` function takes a value",
            );
        }
    }

    fn argument(&mut self, node: Span<'_>, ty: &DynSolType) -> Option<Argument> {
        let text = node.as_str()?;
        let Some(binding) = text.strip_prefix('$') else {
            return literal(&text, ty).map(Argument::Fixed).or_else(|| {
                let message = format_args!("this is not a literal of the type {ty}");
                self.violations.refuse("web3mcp.literal", node, message)
            });
        };
        let (argument, given) = match binding.split_once('.') {
            None if binding == "sender" => (Argument::Sender, DynSolType::Address),
            Some(("contracts", alias)) if self.contracts.contains_key(alias) => (
                Argument::Fixed(self.contracts[alias].into()),
                DynSolType::Address,
            ),
            Some(("input", name)) if self.inputs.contains_key(name) => {
                let given = match self.inputs[name].as_ref()? {
                    Input::Scaled(_) => WEI,
                    Input::Plain(given) => given.clone(),
                };
                (Argument::Input(name.into()), given)
            }
            _ => {
                let message =
                    "expected `$sender`, or a declared `$input.name` or `$contracts.alias`";
                return self.violations.refuse(BINDING, node, message);
            }
        };
        let is_narrowed = given == WEI && matches!(ty, DynSolType::Uint(_) | DynSolType::Int(_));
        if given != *ty && !is_narrowed {
            let message =
                format_args!("this gives {given} where {ty} is needed, so every call fails");
            self.violations.warn(BINDING, node, message);
        }
        Some(argument)
    }
}

fn parse_function(text: &str) -> Option<(Function, Vec<DynSolType>, Vec<DynSolType>)> {
    let is_plausible = text.starts_with("function ") && text.len() <= MAX_SIGNATURE_BYTES;
    let function = is_plausible.then(|| Function::parse(&without_member_names(text)?).ok())??;
    let types = |list: &[Param]| {
        list.iter()
            .map(|it| it.resolve().ok())
            .collect::<Option<_>>()
    };
    let (parameters, returns) = (types(&function.inputs)?, types(&function.outputs)?);
    Some((function, parameters, returns))
}

/// A signature may name the members of a tuple, and alloy's parser takes no such names.
fn without_member_names(signature: &str) -> Option<String> {
    let (mut kept, mut depth, mut is_name) = (String::new(), 0, false);
    for letter in signature.chars() {
        match letter {
            ',' | ')' => is_name = false,
            ' ' if depth > 1 => is_name |= !kept.trim_end().ends_with(['(', ',']),
            _ if is_name && !letter.is_ascii_alphanumeric() && !"_$".contains(letter) => {
                return None;
            }
            _ => {}
        }
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        kept.extend((!is_name).then_some(letter));
    }
    Some(kept)
}
