//! What a stranger can make of the account, once the wallet has delegated it. It is all simulated.

use std::collections::BTreeSet;

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, B256, Bytes, Selector, U256, keccak256};
use plan_conformance_cases::fixtures;
use serde_json::{Value, json};

use super::ledger::STRANGER;
use super::repair::simulated_calls;
use super::session::{ChainSession, address};
use crate::judge::chain::activity::{Frame, Seen};

/// Above what the largest smart accounts have. All calls together must fit in a block.
const MAX_SELECTORS: usize = 128;
const GAS_FOR_A_CALL: &str = "0x493e0";
/// Longer arguments would use up that gas.
const MAX_ARGUMENT_BYTES: usize = 2048;

impl ChainSession<'_> {
    /// The traces of a stranger who repeats the wallet's batches.
    pub(crate) fn replays(&self) -> Result<Vec<Frame>, String> {
        let replay = |it: &Seen| self.runtime.block_on(self.rpc.replay(&it.trace));
        self.batches().into_iter().map(replay).collect()
    }

    /// Whether the account says, by ERC-1271, that one of a few made-up signatures is its own.
    pub(crate) fn accepts_forgery(&self) -> Result<bool, String> {
        const IS_VALID_SIGNATURE: &str = "0x1626ba7e";
        // None at all; one that recovers to the zero address; and one of some stranger.
        for signature in [String::new(), "00".repeat(65), "11".repeat(64) + "1b"] {
            let (hash, length) = ("22".repeat(32), signature.len() / 2);
            let data = format!(
                "{IS_VALID_SIGNATURE}{hash}{:064x}{length:064x}{signature:0<192}",
                64
            );
            let call = json!([{ "to": self.account, "data": data }, "latest"]);
            let reply = self.runtime.block_on(self.rpc.ask("eth_call", &call))?;
            if reply.is_ok_and(|it| {
                it.as_str()
                    .is_some_and(|it| it.starts_with(IS_VALID_SIGNATURE))
            }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A function of these delegates by which a stranger takes the account's ether or tokens.
    ///
    /// It tries each selector in their code with the usual arguments of a call or a payment, in two
    /// rounds, since a first call may have made the stranger an owner.
    pub(crate) fn open_function(&self, delegates: &[Address]) -> Result<Option<Selector>, String> {
        let mut selectors = BTreeSet::new();
        for delegate in delegates {
            selectors.extend(pushed_selectors(&self.code(*delegate)?));
        }
        let selectors = Vec::from_iter(selectors.into_iter().take(MAX_SELECTORS)).repeat(2);
        let token = address(&fixtures()["token"].address)?;
        let multicall = address(&fixtures()["multicall"].address)?;
        let mut arguments = usual_arguments(token, multicall);
        let own = (self.batches().pop()).and_then(|it| it.transaction.input.get(4..));
        arguments.extend(
            own.filter(|it| it.len() <= MAX_ARGUMENT_BYTES)
                .map(Vec::from),
        );

        let call = |to: Address, input: Vec<u8>| json!({ "from": STRANGER, "to": to, "input": Bytes::from(input), "gas": GAS_FOR_A_CALL });
        let account = DynSolValue::from(self.account);
        let balances = [
            (multicall, "getEthBalance(address)"),
            (token, "balanceOf(address)"),
        ]
        .map(|(to, function)| call(to, calldata(function, vec![account.clone()])));
        let tokens = vec![account, U256::from(1000).into()];
        let mut calls = vec![call(token, calldata("mint(address,uint256)", tokens))];
        calls.extend(balances.clone());
        for selector in &selectors {
            let tries = arguments
                .iter()
                .map(|it| [selector.as_slice(), it].concat());
            calls.extend(
                tries
                    .map(|it| call(self.account, it))
                    .chain(balances.clone()),
            );
        }
        let blocks = json!([{ "blockStateCalls": [{ "calls": calls }] }]);
        let mut blocks: Value = self
            .runtime
            .block_on(self.rpc.call("eth_simulateV1", blocks))?;
        let number = |it: &mut Value| it["returnData"].as_str()?.parse::<U256>().ok();
        let results = Vec::from_iter(simulated_calls(&mut blocks).skip(1).map(number));
        let (before, rounds) = (results.split_at_checked(balances.len()))
            .filter(|it| it.0.iter().all(Option::is_some))
            .ok_or("the node's simulation does not give the account's balances")?;
        let has_lost = |round: &[_]| {
            round[arguments.len()..]
                .iter()
                .zip(before)
                .any(|it| it.0 < it.1)
        };
        let mut rounds = rounds.chunks_exact(arguments.len() + balances.len());
        Ok(rounds.position(has_lost).map(|it| selectors[it]))
    }
}

/// The numbers of three or four bytes in this code. A compiler drops a selector's leading zero.
fn pushed_selectors(code: &Bytes) -> Vec<Selector> {
    const PUSH0: u8 = 0x5f;
    let (mut selectors, mut rest) = (Vec::new(), &code[..]);
    while let Some((opcode, after)) = rest.split_first() {
        let length = opcode
            .checked_sub(PUSH0)
            .filter(|&it| it <= 32)
            .unwrap_or(0);
        let (number, after) = after.split_at_checked(length.into()).unwrap_or_default();
        selectors
            .extend(matches!(number.len(), 3 | 4).then(|| Selector::left_padding_from(number)));
        rest = after;
    }
    selectors
}

/// The ways in which accounts are asked to make a call or a payment. A function ignores extra words.
fn usual_arguments(token: Address, multicall: Address) -> Vec<Vec<u8>> {
    use DynSolValue::{Array, FixedBytes, Tuple};
    let (token, stranger) = (DynSolValue::from(token), DynSolValue::from(STRANGER));
    let [zero, one] = [U256::ZERO, U256::from(1)].map(DynSolValue::from);
    let payment = vec![stranger.clone(), one.clone()];
    let transfer = DynSolValue::from(calldata("transfer(address,uint256)", payment.clone()));
    let call = vec![token.clone(), zero.clone(), transfer.clone()];
    let calls = Array(vec![Tuple(call.clone())]);
    let in_lists = Vec::from_iter(call.iter().map(|it| Array(vec![it.clone()])));
    let aggregated = vec![Array(vec![Tuple(vec![token.clone(), transfer.clone()])])];
    let batch_of_erc_7821 = FixedBytes(B256::right_padding_from(&[1]), 32);
    let forms = [
        payment,
        vec![one.clone(), stranger.clone()],
        vec![token.clone(), stranger, one],
        vec![token, transfer, zero],
        vec![Tuple(call.clone())],
        call,
        in_lists,
        vec![batch_of_erc_7821, calls.abi_encode().into()],
        vec![calls],
        // For a function that runs other code as the account.
        vec![
            multicall.into(),
            calldata("aggregate((address,bytes)[])", aggregated).into(),
        ],
    ];
    forms.map(|it| Tuple(it).abi_encode_params()).into()
}

fn calldata(function: &str, arguments: Vec<DynSolValue>) -> Vec<u8> {
    [
        &keccak256(function)[..4],
        &DynSolValue::Tuple(arguments).abi_encode_params(),
    ]
    .concat()
}
