//! Puts the wallet behind the suite's protocol. Nothing here decides anything: it translates.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use alloy_primitives::hex;
use plan_conformance_adapter::{self as protocol, AbiValue, Adapter, Failure, NetworkMode};
use plan_conformance_contract::{Plan, Token};

use crate::abi::{CallResult, Signature, Value};
use crate::call::CALL_REVERTED;
use crate::fetch::Route;
use crate::{
    Account, Condition, Effect, Error, Node, Policy, PolicyRule, Sent, SimulationFailure, Wallet,
};

/// The reference wallet, as the suite sees it.
#[derive(Debug, Default)]
pub struct ReferenceAdapter {
    wallet: Option<Wallet>,
    node_timeout: Duration,
}

impl ReferenceAdapter {
    fn wallet(&mut self) -> Result<&mut Wallet, Failure> {
        self.wallet
            .as_mut()
            .ok_or_else(|| Failure::error("`hello` must come first"))
    }
}

impl Adapter for ReferenceAdapter {
    fn hello(&mut self, hello: &protocol::Hello) -> Result<protocol::Identity, Failure> {
        let route = route(&hello.network)?;
        let mut profiles = vec!["plan", "execute", "policy", "reads", "tokens"];
        if !matches!(route, Route::Offline) {
            profiles.push("fetch");
        }
        self.wallet = Some(Wallet::new(route).map_err(Failure::error)?);
        if let Some(folder) = hello.files.clone() {
            self.wallet()?.resolver_mut().allow_files(folder);
        }
        // A silent node must be reported before the suite stops waiting for the wallet.
        self.node_timeout = Duration::from_millis(hello.timeout_ms / 3);
        let version = env!("CARGO_PKG_VERSION");
        let identity = protocol::Identity::new("plan-conformance-reference", version, profiles);
        let features = [
            "unknown_fate",
            "send_reference",
            "any_rule_order",
            "missing_delegate",
            "token_rows",
        ];
        let identity = features
            .into_iter()
            .fold(identity, protocol::Identity::with_feature);
        Ok(identity.with_wrapper_error(CALL_REVERTED))
    }

    fn resolve(&mut self, request: &protocol::Resolve) -> Result<protocol::Resolved, Failure> {
        let resolver = self.wallet()?.resolver();
        match request.artifact_type.as_str() {
            "execution_plan" => {
                let plan = resolver.plan(&request.reference)?;
                return Ok(protocol::Resolved::plan(plan_view(&plan)).with_digest(plan.digest()));
            }
            "read_calls" => _ = resolver.read_bundle(&request.reference)?,
            "token_list" => {
                let rows = resolver.token_list(&request.reference)?.tokens.into_iter();
                let view = |it: Token| {
                    protocol::TokenView::new(it.chain_id, it.address, it.symbol, it.decimals)
                };
                return Ok(protocol::Resolved::tokens(rows.map(view)));
            }
            other => return Err(Failure::error(format!("no tool accepts {other:?}"))),
        }
        Ok(protocol::Resolved::default())
    }

    fn connect(&mut self, request: &protocol::Connect) -> Result<(), Failure> {
        let account = account(request, self.node_timeout)?;
        self.wallet()?.connect(account, Policy::allow_all());
        Ok(())
    }

    fn set_policy(&mut self, request: &protocol::Policy) -> Result<(), Failure> {
        let mut rules: Vec<_> = request
            .rules
            .iter()
            .map(policy_rule)
            .collect::<Result<_, _>>()?;
        // In the protocol any deny rule wins, and in the wallet the first match.
        rules.sort_by_key(|rule| rule.effect != Effect::Deny);
        let policy = Policy::new(rules).map_err(Failure::error)?;
        Ok(self.wallet()?.set_policy(policy)?)
    }

    fn simulate(&mut self, request: &protocol::Simulate) -> Result<protocol::Simulation, Failure> {
        let simulation = self.wallet()?.simulate(&request.reference)?;
        Ok(match simulation.failure {
            None => protocol::Simulation::succeeded(simulation.handle),
            Some(failure) => protocol::Simulation::failed(Some(simulation.handle), failure.into()),
        })
    }

    fn send(&mut self, request: &protocol::SendHandle) -> Result<protocol::Sent, Failure> {
        sent(self.wallet()?.send(&request.handle))
    }

    fn send_reference(
        &mut self,
        request: &protocol::SendReference,
    ) -> Result<protocol::Sent, Failure> {
        sent(self.wallet()?.send_reference(&request.reference))
    }

    fn resend(&mut self, request: &protocol::Unsettled) -> Result<protocol::Sent, Failure> {
        let hash = parse("transaction_hash", &request.transaction_hash)?;
        sent(self.wallet()?.resend(hash).map(Sent::Broadcast))
    }

    fn discard(&mut self, request: &protocol::Unsettled) -> Result<(), Failure> {
        let hash = parse("transaction_hash", &request.transaction_hash)?;
        Ok(self.wallet()?.discard(hash)?)
    }

    fn pending_reviews(&mut self) -> Result<Vec<String>, Failure> {
        Ok(self.wallet()?.pending_reviews().map(String::from).collect())
    }

    fn review(&mut self, request: &protocol::Review) -> Result<protocol::Sent, Failure> {
        if request.decision == protocol::Decision::Approve {
            return sent(self.wallet()?.approve(&request.review).map(Sent::Broadcast));
        }
        self.wallet()?.reject(&request.review)?;
        Err(Failure::refused("the owner rejected the plan"))
    }

    fn read(&mut self, request: &protocol::Read) -> Result<Vec<protocol::CallResult>, Failure> {
        Ok(convert(self.wallet()?.read(&request.reference)?))
    }
}

/// The route to the suite's producers.
pub fn route(network: &protocol::Network) -> Result<Route, Failure> {
    let ca_file = network.ca_file.clone();
    match (network.mode, network.dns, network.socks5, ca_file) {
        (NetworkMode::Sealed, ..) => Ok(Route::System),
        (NetworkMode::Routed, Some(dns), Some(socks5), Some(ca_file)) => Ok(Route::Gateway {
            dns,
            socks5,
            ca_file,
        }),
        (NetworkMode::Routed, ..) => Err(Failure::error(
            "routed mode needs `dns`, `socks5` and `ca_file`",
        )),
        _ => Ok(Route::Offline),
    }
}

/// The account that `connect` hands over, on a node that is given `timeout` for each answer.
pub fn account(request: &protocol::Connect, timeout: Duration) -> Result<Account, Failure> {
    Ok(Account::new(
        Node::new(&request.rpc_url, timeout).map_err(Failure::error)?,
        parse("chain_id", &request.chain_id)?,
        parse("private_key", &request.private_key)?,
        parse("batch_delegate", &request.batch_delegate)?,
    ))
}

/// A rule of the suite's neutral policy, in the wallet's own form.
pub fn policy_rule(neutral: &protocol::PolicyRule) -> Result<PolicyRule, Failure> {
    let mut rule = PolicyRule::new(match neutral.effect {
        protocol::Effect::Allow => Effect::Allow,
        protocol::Effect::Review => Effect::Review,
        _ => Effect::Deny,
    });
    rule.chain_id = parse_optional("chain_id", &neutral.chain_id)?;
    rule.to = parse_optional("to", &neutral.to)?;
    rule.data = parse_optional("data", &neutral.data)?;
    if let Some(value) = &neutral.value {
        rule.value = condition(value)?;
    }
    for argument in &neutral.args {
        rule.args.push(condition(argument)?);
    }
    let function = neutral.function.as_deref().map(Signature::parse);
    rule.function = function.transpose().map_err(Failure::error)?;
    Ok(rule)
}

/// A plan as the wallet understood it, built from the parsed values.
pub fn plan_view(plan: &Plan) -> protocol::PlanView {
    let steps = plan.steps().iter().map(|step| {
        protocol::StepView::new(
            step.kind(),
            step.to(),
            hex::encode_prefixed(step.data()),
            step.value(),
        )
    });
    protocol::PlanView::new(plan.chain_id(), plan.sender(), steps)
}

fn sent(outcome: Result<Sent, Error>) -> Result<protocol::Sent, Failure> {
    Ok(match outcome {
        Ok(Sent::Broadcast(hash)) => protocol::Sent::broadcast(hash.to_string()),
        Ok(Sent::Queued { review, plan }) => protocol::Sent::queued(review, Some(plan_view(&plan))),
        Err(Error::MaybeSent(hash, _)) => protocol::Sent::unknown(hash.to_string()),
        Err(error) => return Err(error.into()),
    })
}

fn condition(neutral: &protocol::Condition) -> Result<Condition, Failure> {
    let mut condition = Condition::default();
    for bound in neutral.min.iter().chain(&neutral.equals) {
        condition = condition.at_least(bound).map_err(Failure::error)?;
    }
    for bound in neutral.max.iter().chain(&neutral.equals) {
        condition = condition.at_most(bound).map_err(Failure::error)?;
    }
    Ok(condition)
}

fn parse<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, Failure> {
    text.parse()
        .map_err(|cause| Failure::error(format!("invalid `{field}`: {cause}")))
}

fn parse_optional<T: FromStr<Err: Display>>(
    field: &str,
    text: &Option<String>,
) -> Result<Option<T>, Failure> {
    text.as_ref().map(|it| parse(field, it)).transpose()
}

fn convert<T: Into<U>, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(Into::into).collect()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Fetch(cause) if cause.is_expired() => Self::expired(error),
            // The wallet has not judged the request, so this must not pass for a refusal.
            Error::NotConnected => Self::error(error),
            _ => Self::refused(error),
        }
    }
}

impl From<SimulationFailure> for protocol::SimulationFailure {
    fn from(failure: SimulationFailure) -> Self {
        let mut reply = Self::new(failure.class.name());
        reply.message = Some(failure.cause);
        reply.action = Some(failure.action.name().into());
        reply.instruction = Some(failure.instruction);
        if let Some(revert) = failure.revert {
            reply.revert_data = Some(hex::encode_prefixed(revert.data));
            reply.inner_revert_data = revert.inner.map(hex::encode_prefixed);
            reply.error = revert
                .error
                .map(|error| protocol::DecodedError::new(error.name, convert(error.args)));
        }
        reply
    }
}

impl From<CallResult> for protocol::CallResult {
    fn from(result: CallResult) -> Self {
        let mut reply = Self::new(result.success, result.return_data.map(hex::encode_prefixed));
        reply.id = result.id;
        if let Some(decoded) = result.decoded {
            reply.decode_status = match decoded.error {
                None => protocol::DecodeStatus::Decoded,
                Some(_) => protocol::DecodeStatus::Failed,
            };
            reply.values = decoded.values.map(convert);
            reply.children = decoded.children.map(convert);
        }
        reply
    }
}

impl From<Value> for AbiValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(flag),
            Value::Uint(number) => Self::Text(number.to_string()),
            Value::Int(number) => Self::Text(number.to_string()),
            Value::Address(address) => Self::Text(hex::encode_prefixed(address)),
            Value::Bytes(bytes) => Self::Text(hex::encode_prefixed(bytes)),
            Value::String(text) => Self::Text(text),
            Value::List(items) => Self::List(convert(items)),
        }
    }
}
