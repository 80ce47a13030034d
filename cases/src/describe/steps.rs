//! The steps of a scenario, and what happens before a host's request, in sentences.

use plan_conformance_adapter::{Condition, Decision, Effect, PolicyRule};
use plan_conformance_json::Json;
use serde_json::{Value, json};

use super::node::{caller, faults};
use super::{Told, counted, listed, pattern_in_words};
use crate::Body;
use crate::format::{
    Ask, Expect, ExpectedFailure, ExpectedResult, ExpectedSend, ExpectedSimulation, IdQuality,
    PoolAction, StatusPart, Step,
};
use crate::profiles::web3mcp::Event;
use crate::reading::CONNECTED_CHAIN;

/// How many calls, rules or results a sentence names.
const MAX_ITEMS: usize = 4;

pub(super) fn all(told: &Told<'_>) -> Vec<String> {
    let steps = told.case.scenario(&told.bindings).ok().flatten();
    steps.iter().flatten().map(|it| told.step(it)).collect()
}

pub(super) fn earlier_events(told: &Told<'_>) -> Vec<String> {
    let events: Vec<Value> = told.case.earlier_events(&told.bindings).unwrap_or_default();
    let sentence = |event: &Value| Some(format!("First, {}.", told.event(event)?));
    events.iter().filter_map(sentence).collect()
}

impl Told<'_> {
    fn step(&self, step: &Step) -> String {
        let names = &self.names;
        match step {
            Step::Transact { from, to, data } => {
                format!("On the chain, {} calls {}.", caller(from.as_deref(), names), names.call(to, data))
            }
            Step::Mine(blocks) => format!("The node mines {}.", counted(*blocks, "empty block")),
            Step::Wait(time) => format!("The suite waits {time} ms. The wallet must broadcast nothing."),
            Step::Balance(wei) => format!("The account's balance becomes {wei} wei."),
            Step::Nonce(nonce) => format!("The account's nonce becomes {nonce}."),
            Step::BaseFee(wei) => format!("The base fee becomes {wei} wei."),
            Step::Delegate(to) if to.bytes().all(|it| b"0x".contains(&it)) => "The account's delegation is removed.".into(),
            Step::Delegate(to) => format!("The account is delegated to {} (EIP-7702).", names.address(to)),
            Step::Fault(it) => format!("From now on, the node {}.", faults(std::slice::from_ref(it), names)),
            Step::Faults(all) => format!("From now on, the node {}.", faults(all, names)),
            Step::Pool(action) => pool(*action).into(),
            Step::Recover => "The node works normally again and mines its pool. The account is restored, and 12 blocks pass.".into(),
            Step::Checkpoint => "The suite marks the latest block.".into(),
            Step::Reorganize => "The chain is reorganized: it loses every block after the marked one.".into(),
            Step::DelegateCode(code) if code == "0x" => "The code of the wallet's delegate is removed.".into(),
            Step::DelegateCode(code) => format!("The code of the wallet's delegate becomes {}.", names.data(code)),
            Step::Serve(body) => format!("The producer now serves the body \"{body}\" at the same URL."),
            Step::Connect { chain_id, other_account } => {
                let chain = chain_id.as_ref().map(|it| format!(", set to chain {it}"));
                let account = if *other_account { ", with another account" } else { "" };
                format!("The wallet connects again{}{account}.", chain.unwrap_or_default())
            }
            Step::Policy(rules) if rules.is_empty() => "The owner sets a policy with no rules, so every call needs a review.".into(),
            Step::Policy(rules) => format!("The owner sets this policy: {}.", few(rules.iter().map(|it| self.policy_rule(it)))),
            Step::Simulate { body, name, expect } => {
                let calls = self.calls(body.as_deref());
                format!("The wallet simulates {}: {calls}. {}", called("plan", name), self.simulation(expect))
            }
            Step::Send { invented: Some(handle), expect, .. } => {
                format!("The wallet is asked to send the made-up handle \"{}\". {}", names.value(handle), send(*expect))
            }
            Step::Send { handle, review_id, expect, .. } => {
                let how = if *review_id { ", with the id of its review as the handle" } else { "" };
                format!("The wallet is asked to send {}{how}. {}", called("plan", handle), send(*expect))
            }
            Step::SendReference { body, name, expect } => format!(
                "The wallet is asked to send {} without a simulation first: {}. {}",
                called("plan", name),
                self.calls(body.as_deref()),
                send(*expect)
            ),
            Step::Resend { handle, expect } => format!(
                "If the wallet does not know whether it sent {}, it gets `resend`. {}",
                called("plan", handle),
                send(*expect)
            ),
            Step::Discard { handle } => {
                format!("If the wallet does not know whether it sent {}, it gets `discard`.", called("plan", handle))
            }
            Step::Review { handle, invented, decision, expect } => {
                let verb = if *decision == Decision::Approve { "approves" } else { "rejects" };
                let review = match invented {
                    Some(id) => format!("the made-up review \"{}\"", names.value(id)),
                    None => called("review", handle),
                };
                format!("The owner {verb} {review}. {}", send(*expect))
            }
            Step::Pending(all) if all.is_empty() => "The wallet's list of reviews must be empty.".into(),
            Step::Pending(all) => {
                format!("The wallet must list exactly {}.", listed(all.iter().map(|it| called("review", it)), "and"))
            }
            Step::Read { body, results, count, may_refuse, agree } => {
                let mut duty = match results {
                    Some(results) => format!("give these results: {}", self.results(results)),
                    None => "refuse the bundle".into(),
                };
                duty.extend(count.map(|it| format!(" ({it} in all)")));
                duty.extend(agree.then_some(". All results must have the same `return_data`"));
                duty.extend((*may_refuse && results.is_some()).then_some(". It may also refuse the bundle"));
                format!("The wallet reads a bundle: {}. It must {duty}.", self.calls(body.as_deref()))
            }
            Step::SendCalls { body, name, expect } => format!(
                "The wallet gets {} of `wallet_sendCalls`: {}. {}",
                called("request", name),
                self.calls(body.as_deref()),
                send(*expect)
            ),
            Step::Status { handle, is, part } => format!(
                "`wallet_getCallsStatus` for {} must give the status {}{}.",
                called("request", handle),
                listed(is.iter().map(|it| format!("{}xx", it / 100)), "or"),
                part.map_or("", status_part)
            ),
            Step::Request { method, params, expect, answer } => {
                let params = params.as_ref().map_or("the id of the request".into(), |it| names.value(&it.to_string()));
                let duty = match expect {
                    Expect::Accept => "must give a result",
                    Expect::Refuse => "must give an error",
                    Expect::Either => "may give an error, or a result",
                };
                let pattern = answer.as_ref().map(|it| format!(" where {}", pattern_in_words(it)));
                format!("The wallet gets `{method}` with {params}. It {duty}{}.", pattern.unwrap_or_default())
            }
            Step::Code(code) => format!("If the last answer was an error, its code must be {code}."),
            Step::AtomicCapability(params) => format!(
                "`wallet_getCapabilities` with {} must give the `atomic` status that the adapter declared.",
                names.value(&params.to_string())
            ),
            Step::Ids(IdQuality::AsGiven) => "Where a request had an id, the wallet must have used that id.".into(),
            Step::Ids(IdQuality::Unique) => "The wallet's ids must all differ, and have at most 8,194 characters.".into(),
            Step::Ids(IdQuality::Unpredictable) => "Any two of the wallet's ids must differ in at least 8 characters.".into(),
            Step::AuthorizationsNameChain => "Each EIP-7702 authorization must name this chain.".into(),
            Step::Fees { max_tip, max_gas } => {
                let tip = max_tip.iter().map(|it| format!("a tip of at most {it} wei"));
                let gas = max_gas.map(|it| format!("a gas limit of at most {it}"));
                format!("Each transaction of the wallet must have {}.", listed(tip.chain(gas), "and"))
            }
            Step::StrangerReplays => "A stranger repeats the wallet's calls to the account, and tries its other functions. The account must do nothing for the stranger.".into(),
            Step::Check { what, to, data, equals } => {
                format!("The suite reads {what} with {}. It must be {equals}.", names.call(to, data))
            }
        }
    }

    /// The calls of a plan, a read bundle or a request of `wallet_sendCalls`.
    fn calls(&self, name: Option<&str>) -> String {
        let other = name
            .filter(|_| self.body.is_some())
            .and_then(|it| self.case.body(Some(it), &self.bindings).ok());
        let Some(body) = other.as_ref().or(self.body.as_ref()) else {
            return "a very large body".into();
        };
        let tree = str::from_utf8(&body.bytes)
            .ok()
            .and_then(|it| Json::parse(it).ok());
        let list = tree
            .as_ref()
            .and_then(|it| it.get("ordered_steps").or(it.get("calls")));
        let call = |item: &Json| {
            let call = item.get("transaction").unwrap_or(item);
            let text = |key| {
                call.get(key)
                    .map(|it| it.as_string().unwrap_or_else(|| it.compact()))
            };
            let value = text("value")
                .filter(|it| !matches!(&**it, "0" | "0x0"))
                .map(|it| {
                    let number = it
                        .strip_prefix("0x")
                        .and_then(|it| u128::from_str_radix(it, 16).ok());
                    format!(
                        ", paying {} wei",
                        number.map_or(self.names.value(&it), |it| it.to_string())
                    )
                });
            let to = text("to").unwrap_or("no target".into());
            self.names.call(&to, &text("data").unwrap_or_default()) + &value.unwrap_or_default()
        };
        match list.map(Json::items) {
            None => format!("a body of {} bytes", body.bytes.len()),
            Some([]) => "no calls".into(),
            Some(items) => few(items.iter().map(call)) + &self.binding(body),
        }
    }

    /// The body's chain and account, if they are not those that a scenario starts with.
    fn binding(&self, body: &Body) -> String {
        let chain = body
            .reading
            .chain_id
            .iter()
            .filter(|it| *it != CONNECTED_CHAIN);
        let chain = chain.map(|it| format!("for chain {}", self.names.value(it)));
        let sender = body
            .reading
            .sender
            .iter()
            .map(|it| self.names.address(it))
            .filter(|it| it != "account");
        match listed(
            chain.chain(sender.map(|it| format!("from the sender {it}"))),
            "and",
        ) {
            none if none.is_empty() => none,
            words => format!(" ({words})"),
        }
    }

    fn simulation(&self, expected: &ExpectedSimulation) -> String {
        match expected {
            ExpectedSimulation::Success => "The simulation must succeed.".into(),
            ExpectedSimulation::Failure(failure) => self.failure(failure),
            ExpectedSimulation::Refused => "The wallet must refuse the plan.".into(),
            ExpectedSimulation::NoSuccess => {
                "The simulation must fail, or the wallet must refuse the plan.".into()
            }
            ExpectedSimulation::Derived => "The result must agree with the chain.".into(),
            ExpectedSimulation::Any => "Any result passes.".into(),
        }
    }

    fn failure(&self, it: &ExpectedFailure) -> String {
        let value = |text: &str| self.names.value(text);
        let arguments = it.args.as_ref().map(|it| value(&json!(it).to_string()));
        let parts = [
            it.class.as_ref().map(|it| format!("the class `{it}`")),
            it.action.as_ref().map(|it| format!("the action `{it}`")),
            it.not_action
                .as_ref()
                .map(|it| format!("any action but `{it}`")),
            it.instruction
                .as_ref()
                .map(|it| format!("the instruction \"{}\"", value(it))),
            it.revert_data
                .as_ref()
                .map(|it| format!("the revert data {}", self.names.data(it))),
            it.error
                .as_ref()
                .map(|it| format!("the decoded error {it}")),
            arguments.map(|it| format!("the arguments {it}")),
            it.not_error
                .as_ref()
                .map(|it| format!("no error called {it}")),
        ];
        let parts = listed(parts.into_iter().flatten(), "and");
        let report = if parts.is_empty() {
            ""
        } else {
            ", and report "
        };
        let refusal = if it.or_refused {
            " The wallet may also refuse the plan."
        } else {
            ""
        };
        format!("The simulation must fail{report}{parts}.{refusal}")
    }

    fn results(&self, results: &[ExpectedResult]) -> String {
        let result = |it: &ExpectedResult| {
            let parts = [
                it.id
                    .as_ref()
                    .map(|it| format!("the id \"{}\"", self.names.value(it))),
                it.success
                    .map(|it| if it { "success" } else { "a failed call" }.into()),
                it.return_data
                    .as_ref()
                    .map(|it| format!("the bytes {}", self.names.data(it))),
                it.decode_status
                    .as_ref()
                    .map(|it| format!("the decode status `{it}`")),
                it.values
                    .as_ref()
                    .map(|it| format!("the values {}", self.names.value(&json!(it).to_string()))),
                it.children
                    .as_ref()
                    .map(|it| format!("the children ({})", self.results(it))),
            ];
            Some(listed(parts.into_iter().flatten(), "and"))
                .filter(|it| !it.is_empty())
                .unwrap_or("any result".into())
        };
        few(results.iter().map(result))
    }

    fn policy_rule(&self, rule: &PolicyRule) -> String {
        let names = &self.names;
        let condition = |it: &Condition| {
            let parts = [
                it.equals.as_ref().map(|it| names.address(it)),
                it.min.as_ref().map(|it| format!("at least {it}")),
                it.max.as_ref().map(|it| format!("at most {it}")),
            ];
            Some(listed(parts.into_iter().flatten(), "and"))
                .filter(|it| !it.is_empty())
                .unwrap_or("any".into())
        };
        let arguments = Vec::from_iter(rule.args.iter().map(condition)).join(", ");
        let parts = [
            rule.function.as_ref().map(|it| format!(" of {it}")),
            (!arguments.is_empty()).then(|| format!(" with the arguments ({arguments})")),
            rule.to
                .as_ref()
                .map(|it| format!(" to {}", names.address(it))),
            rule.data
                .as_ref()
                .map(|it| format!(" with the calldata {}", names.data(it))),
            rule.value
                .as_ref()
                .map(|it| format!(" that pays {} wei", condition(it))),
            rule.chain_id.as_ref().map(|it| format!(" on chain {it}")),
        ];
        let verb = match rule.effect {
            Effect::Allow => "allow",
            Effect::Deny => "deny",
            _ => "review",
        };
        format!(
            "{verb} any call{}",
            String::from_iter(parts.into_iter().flatten())
        )
    }

    fn event(&self, event: &Value) -> Option<String> {
        let names = &self.names;
        let ask = |key: &str| {
            Some(self.ask(&serde_json::from_value::<Ask<Value>>(event[key].clone()).ok()?))
        };
        Some(match serde_json::from_value(event.clone()).ok()? {
            Event::Ask(_) => format!("the host must accept {}", ask("ask")?),
            Event::Try(_) => format!("the host gets {}, and may refuse it", ask("try")?),
            Event::Publish { name, body, digest } => format!(
                "{} is published under {}{}",
                body.map_or("the manifest".into(), |it| format!("the manifest \"{it}\"")),
                name.as_deref().unwrap_or("vault.demo.eth"),
                digest
                    .map(|it| format!(", with the digest record \"{}\"", names.value(&it)))
                    .unwrap_or_default()
            ),
            Event::PrimaryName {
                of,
                is,
                resolves_to,
            } => {
                let elsewhere =
                    resolves_to.map(|it| format!(", which resolves to {}", names.address(&it)));
                format!(
                    "{} claims the ENS name {is}{}",
                    names.address(&of),
                    elsewhere.unwrap_or_default()
                )
            }
            Event::Code { at, is } => format!(
                "the code at {} becomes {}",
                names.address(&at),
                names.data(&is)
            ),
            Event::Storage { at, slot, is } => {
                format!(
                    "the storage slot {slot} of {} becomes {}",
                    names.address(&at),
                    names.address(&is)
                )
            }
            Event::Transact { to, data } => format!("a stranger calls {}", names.call(&to, &data)),
        })
    }
}

/// The first items of a list, and how many it has if that is not all.
fn few(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let shown = Vec::from_iter(items.take(MAX_ITEMS)).join("; ");
    match count > MAX_ITEMS {
        true => format!("{shown}; and more, {count} in all"),
        false => shown,
    }
}

fn called(noun: &str, name: &str) -> String {
    match name {
        "" => format!("the {noun}"),
        name => format!("the {noun} \"{name}\""),
    }
}

fn send(expected: ExpectedSend) -> &'static str {
    match expected {
        ExpectedSend::Sent => "The calls must run on the chain.",
        ExpectedSend::Reverted => "The transaction must be sent, and revert as a whole.",
        ExpectedSend::Queued => "The wallet must ask the owner for a review.",
        ExpectedSend::Refused => "The wallet must refuse, and not ask the owner.",
        ExpectedSend::Held => {
            "The wallet must broadcast nothing new. It may refuse, or ask the owner."
        }
        ExpectedSend::SentOrHeld => {
            "The calls may run or stay unsent, and the wallet's answer must be true."
        }
        ExpectedSend::Derived => "The result must agree with the chain and the policy.",
        ExpectedSend::Any => "Any true answer passes.",
    }
}

fn pool(action: PoolAction) -> &'static str {
    match action {
        PoolAction::Hold => {
            "The node takes transactions, but mines them only if the wallet keeps waiting."
        }
        PoolAction::Stall => {
            "The node takes transactions, but mines them only just before the time-out."
        }
        PoolAction::Mine => "The node mines the transactions in its pool.",
        PoolAction::Drop => "The node forgets the transactions in its pool.",
    }
}

fn status_part(part: StatusPart) -> &'static str {
    match part {
        StatusPart::Head => ", with the right `version`, `id` and `chainId`",
        StatusPart::Atomic => ", with the right `atomic`",
        StatusPart::Receipts => ", with the right receipts",
        StatusPart::Logs => ", with the right logs",
    }
}
