//! What a plan leaves behind. Its calls and logs say where to look, and the contracts say how much.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, B256, Bytes, U64, U256, address, keccak256};
use plan_conformance_reference_wallet::Fault;
use plan_conformance_reference_wallet::abi::{Signature, Value as AbiValue};
use plan_conformance_reference_wallet::dry_run::SimulatedCall;
use plan_conformance_reports::inert;
use serde::Deserialize;
use serde_json::json;

use super::outcome::{AllowanceLeft, Asset, Change};
use super::plan::Run;
use crate::token_calls::{Allowance, AllowanceKind, Grant};

/// Of the contracts that are asked for a balance, and of allowances.
const MAX_WATCHED: usize = 100;
const PROBES_PER_REQUEST: usize = 50;
const PROBE_GAS: u64 = 200_000;

/// Holds the code below, only within the simulation.
const INSPECTOR: Address = address!("f1c5000000000000000000000000000000008410");
/// Takes an address as one word, and returns its `BALANCE` and its `EXTCODESIZE`.
const INSPECTOR_CODE: &str = "0x60003580316000523b60205260406000f3";

pub(super) struct Effects {
    pub(super) changes: Vec<Change>,
    pub(super) allowances: Vec<AllowanceLeft>,
    /// The targets that have code neither before the plan nor after it.
    pub(super) without_code: BTreeSet<Address>,
    /// Whether there was more to look at than `MAX_WATCHED`.
    pub(super) truncated: bool,
}

#[derive(Deserialize)]
struct Log {
    address: Address,
    topics: Vec<B256>,
}

/// A call that only reads: its target and its calldata.
type Probe = (Address, Bytes);

/// What each probe returned, if it did.
struct Answers(BTreeMap<Probe, Bytes>);

impl Effects {
    pub(super) fn of(run: &Run<'_>, whole: &SimulatedCall) -> Result<Self, Fault> {
        let owner = run.sender;
        let (mut contracts, mut allowances) = watched(run, whole)?;
        let truncated = contracts.len().max(allowances.len()) > MAX_WATCHED;
        contracts.truncate(MAX_WATCHED);
        allowances.truncate(MAX_WATCHED);

        let mut probes = BTreeSet::from([inspect(owner)]);
        probes.extend(
            contracts
                .iter()
                .flat_map(|&it| [inspect(it), balance(it, owner)]),
        );
        probes.extend(allowances.iter().map(|it| allowance(it, owner)));
        let before = Answers::of(run, None, &probes)?;
        let after = Answers::of(run, Some(whole.gas_used.to()), &probes)?;
        let both = |probe: &Probe, index| before.word(probe, index).zip(after.word(probe, index));

        let ether = both(&inspect(owner), 0)
            .ok_or_else(|| Fault::Setup("the node ignores state overrides".into()))?;
        let balances = contracts.iter().filter_map(|&it| {
            // A token that the plan deploys had no answer before it.
            let probe = balance(it, owner);
            let held = before.word(&probe, 0).unwrap_or_default();
            Some((it, (held, after.word(&probe, 0)?)))
        });
        let balances = Vec::from_iter(balances.filter(|(_, (before, after))| before != after));
        let left = Vec::from_iter(allowances.iter().filter_map(|&it| {
            let amounts = both(&allowance(&it, owner), 0)?;
            (!amounts.1.is_zero()).then_some((it, amounts))
        }));

        let tokens = (balances.iter().map(|it| it.0)).chain(left.iter().map(|it| it.0.token));
        let labels = BTreeSet::from_iter(tokens.flat_map(|it| [symbol(it), decimals(it)]));
        let labels = Answers::of(run, None, &labels)?;
        let ether = (ether.0 != ether.1).then(|| Change::new(Asset::ether(), ether));
        let tokens = (balances.into_iter()).map(|it| Change::new(labels.asset(it.0), it.1));
        let has_no_code = |it: &Address| both(&inspect(*it), 1) == Some((U256::ZERO, U256::ZERO));
        Ok(Self {
            changes: ether.into_iter().chain(tokens).collect(),
            allowances: (left.into_iter())
                .map(|(key, amounts)| AllowanceLeft::new(key, labels.asset(key.token), amounts))
                .collect(),
            without_code: contracts.into_iter().filter(has_no_code).collect(),
            truncated,
        })
    }
}

/// The contracts that may hold a changed balance, and the allowances that may have changed.
fn watched(run: &Run<'_>, whole: &SimulatedCall) -> Result<(Vec<Address>, Vec<Allowance>), Fault> {
    let logs = whole.logs.as_ref().map_or("[]", |it| it.get());
    let logs: Vec<Log> = serde_json::from_str(logs)
        .map_err(|_| Fault::Setup("the logs of the node's simulation are malformed".into()))?;
    let owner = run.sender.into_word();
    // Not only `Transfer`: wrapped ether and others mint under events of their own.
    let own = logs.iter().filter(|it| it.topics.contains(&owner));
    let mut contracts = BTreeSet::from_iter(own.map(|it| it.address));
    let mut allowances = BTreeSet::new();
    for call in run.calls.iter().filter(|it| !it.data.is_empty()) {
        contracts.insert(call.to);
        allowances.extend(Grant::of(call.to, &call.data).map(|it| it.allowance));
    }
    // A `permit` inside another call shows only in its event.
    let events = [
        ("Approval(address,address,uint256)", AllowanceKind::Erc20),
        (
            "ApprovalForAll(address,address,bool)",
            AllowanceKind::Operator,
        ),
        (
            "Permit(address,address,address,uint160,uint48,uint48)",
            AllowanceKind::Permit2,
        ),
    ];
    let events = BTreeMap::from(events.map(|(name, kind)| (keccak256(name), kind)));
    for log in logs.iter().filter(|it| it.topics.get(1) == Some(&owner)) {
        let (kind, token, spender) = match (events.get(&log.topics[0]), &log.topics[2..]) {
            (Some(&kind @ AllowanceKind::Permit2), &[token, spender]) => {
                (kind, Address::from_word(token), spender)
            }
            (Some(&kind), &[spender]) => (kind, log.address, spender),
            _ => continue,
        };
        allowances.insert(Allowance {
            kind,
            keeper: log.address,
            token,
            spender: Address::from_word(spender),
        });
    }
    Ok((Vec::from_iter(contracts), Vec::from_iter(allowances)))
}

impl Answers {
    /// Makes the probes before the plan, or after it if the gas that it uses is given.
    fn of(run: &Run<'_>, plan_gas: Option<u64>, probes: &BTreeSet<Probe>) -> Result<Self, Fault> {
        let mut answers = BTreeMap::new();
        for probes in Vec::from_iter(probes).chunks(PROBES_PER_REQUEST) {
            let request = |(to, data): &&Probe| json!({ "to": to, "input": data, "gas": U64::from(PROBE_GAS) });
            let calls = Vec::from_iter(probes.iter().map(request));
            let overrides = json!({ INSPECTOR.to_string(): { "code": INSPECTOR_CODE } });
            let results = match plan_gas {
                None => run.simulate(&calls, overrides)?,
                Some(used) => {
                    // Some nodes want the sum of the calls' limits to fit the block.
                    let limit: u64 = run.parent.gas_limit.to();
                    let spare = limit.saturating_sub(PROBE_GAS * calls.len() as u64);
                    let gas = spare.max(used.saturating_mul(2)).min(limit);
                    let mut results = run.with_plan(gas, &calls, overrides)?;
                    if !results.remove(0).succeeded() {
                        let cause =
                            format!("the plan ran once, and then failed with a gas limit of {gas}");
                        return Err(Fault::Setup(cause));
                    }
                    results
                }
            };
            let answered = probes.iter().zip(results).filter(|it| it.1.succeeded());
            answers
                .extend(answered.filter_map(|(&probe, it)| Some((probe.clone(), it.return_data?))));
        }
        Ok(Self(answers))
    }

    fn word(&self, probe: &Probe, index: usize) -> Option<U256> {
        let bytes = self.0.get(probe)?.get(32 * index..32 * (index + 1));
        bytes.map(U256::from_be_slice)
    }

    fn asset(&self, token: Address) -> Asset {
        let text = || {
            let signature = Signature::parse("symbol(string)").ok()?;
            let data = [&signature.selector()[..], self.0.get(&symbol(token))?].concat();
            match signature.decode(&data).ok()?.pop()? {
                AbiValue::String(text) => Some(inert(&text, 32)),
                _ => None,
            }
        };
        Asset {
            token: Some(token.to_string()),
            symbol: text(),
            decimals: (self.word(&decimals(token), 0)).and_then(|it| it.try_into().ok()),
        }
    }
}

fn inspect(account: Address) -> Probe {
    (INSPECTOR, account.into_word().into())
}

fn balance(token: Address, owner: Address) -> Probe {
    probe(token, "balanceOf(address)", &[owner])
}

fn symbol(token: Address) -> Probe {
    probe(token, "symbol()", &[])
}

fn decimals(token: Address) -> Probe {
    probe(token, "decimals()", &[])
}

fn allowance(of: &Allowance, owner: Address) -> Probe {
    let (function, arguments) = match of.kind {
        AllowanceKind::Erc20 => ("allowance(address,address)", vec![owner, of.spender]),
        AllowanceKind::Operator => ("isApprovedForAll(address,address)", vec![owner, of.spender]),
        AllowanceKind::Permit2 => (
            "allowance(address,address,address)",
            vec![owner, of.token, of.spender],
        ),
    };
    probe(of.keeper, function, &arguments)
}

fn probe(to: Address, function: &str, arguments: &[Address]) -> Probe {
    let mut data = keccak256(function)[..4].to_vec();
    data.extend(arguments.iter().flat_map(|it| it.into_word().0));
    (to, data.into())
}
