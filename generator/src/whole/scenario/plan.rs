//! Plans on the fixtures, and near copies of them.

use alloy_primitives::U256;
use fastrand::Rng;
use serde_json::{Value, json};

use super::trouble::Theme;
use super::{chance, pick};

pub(super) const CHAIN: &str = "31337";
pub(super) const SENDER: &str = "${sender}";
pub(super) const RECORDER: &str = "${recorder}";
pub(super) const TOKEN: &str = "${token}";
pub(super) const SWAP: &str = "${swap}";
pub(super) const BOB: &str = "0xb0b0000000000000000000000000000000000b0b";
pub(super) const ZERO: &str = "0x0000000000000000000000000000000000000000";
/// It starts and ends as Bob's does.
const EVE: &str = "0xb0b00000000000e7e00000000000000000000b0b";
const EXPECT: &str = "expect(address,uint256,uint256)";
const APPROVE: &str = "approve(address,uint256)";
/// The last batch of the wallet's, in its own delegate's form.
const OWN_BATCH: &str = "${bare:${batch_calldata}}";

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) chain: &'static str,
    pub(super) sender: &'static str,
    pub(super) calls: Vec<Call>,
}

#[derive(Clone)]
pub(super) struct Call {
    pub(super) to: &'static str,
    pub(super) value: U256,
    pub(super) function: Option<&'static str>,
    pub(super) arguments: Vec<Word>,
    /// Hex that follows the arguments.
    pub(super) tail: &'static str,
    pub(super) kind: &'static str,
    pub(super) gas: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Number(U256),
    Address(&'static str),
    /// With upper bytes that the token ignores.
    DirtyAddress(&'static str),
}

impl Plan {
    pub(super) fn of(calls: Vec<Call>) -> Self {
        Self {
            chain: CHAIN,
            sender: SENDER,
            calls,
        }
    }

    pub(super) fn draw(themes: &[Theme], rng: &mut Rng) -> Self {
        let mut calls = Vec::new();
        for _ in 0..pick(rng, &[1, 1, 1, 2, 2, 3]) {
            calls.extend(match pick(rng, themes) {
                Theme::State | Theme::Race | Theme::Reorganization if chance(rng, 70) => {
                    fragile_calls(rng)
                }
                Theme::Account if chance(rng, 60) => vec![call_about_the_account(rng)],
                _ if chance(rng, 12) => fragile_calls(rng),
                _ => vec![plain_call(rng)],
            });
        }
        Self::of(calls)
    }

    /// A copy that differs in one field, for whatever a wallet keeps under too short a key.
    pub(super) fn near_copy(&self, rng: &mut Rng) -> Self {
        let mut copy = self.clone();
        let at = rng.usize(..copy.calls.len());
        match rng.u8(..20) {
            0 => copy.chain = pick(rng, &["1", "18446744073709582953", "4294998633"]),
            1 => copy.sender = BOB,
            2 => copy.calls.insert(at, copy.calls[at].clone()),
            3 => copy.calls.push(plain_call(rng)),
            4 if copy.calls.len() > 1 => copy.calls.rotate_left(1),
            5 => copy.calls[at].gas = Some(pick(rng, &["21000", "0", "2000000000"])),
            6 => copy.calls.push(Call::new("${mirror}", "fail()", [])),
            _ => copy.calls[at] = copy.calls[at].near_copy(rng),
        }
        copy
    }

    /// A stranger's call after which the plan fails, if there is one.
    pub(super) fn breaking_call(&self) -> Option<Call> {
        self.calls.iter().find_map(|call| match call.function? {
            _ if call.to == SWAP => Some(Call::slippage(1)),
            EXPECT => Some(Call::payment(RECORDER, 0)),
            _ => None,
        })
    }

    pub(super) fn to_json(&self) -> Value {
        let step = |(call, number): (&Call, u32)| {
            let mut transaction = json!({
                "chain_id": self.chain, "from": self.sender,
                "to": call.to, "data": call.data(), "value": call.value.to_string(),
            });
            call.gas
                .iter()
                .for_each(|&it| transaction["gas"] = it.into());
            json!({ "step": number, "kind": call.kind, "transaction": transaction })
        };
        json!({
            "schema_version": "1", "chain_id": self.chain, "caip2_chain_id": format!("eip155:{}", self.chain),
            "sender": self.sender, "ordered_steps": Value::from_iter(self.calls.iter().zip(1..).map(step)),
        })
    }
}

impl Call {
    pub(super) fn new<const N: usize>(
        to: &'static str,
        function: &'static str,
        arguments: [Word; N],
    ) -> Self {
        Self {
            function: Some(function),
            arguments: arguments.into(),
            ..Self::payment(to, 0)
        }
    }

    pub(super) fn payment(to: &'static str, wei: u64) -> Self {
        Self {
            to,
            value: U256::from(wei),
            function: None,
            arguments: Vec::new(),
            tail: "",
            kind: "execution",
            gas: None,
        }
    }

    pub(super) fn slippage(percent: u64) -> Self {
        Self::new(SWAP, "setSlippage(uint256)", [Word::number(percent)])
    }

    pub(super) fn data(&self) -> String {
        let word = |it: &Word| match it {
            Word::Number(number) => format!("${{word:{number}}}"),
            Word::Address(address) => format!("${{word:{address}}}"),
            Word::DirtyAddress(address) => format!("${{12*ff}}${{bare:{address}}}"),
        };
        let selector = self
            .function
            .map_or("0x".into(), |it| format!("${{selector:{it}}}"));
        selector + &String::from_iter(self.arguments.iter().map(word)) + self.tail
    }

    pub(super) fn is_canonical(&self) -> bool {
        self.tail.is_empty()
            && !self
                .arguments
                .iter()
                .any(|it| matches!(it, Word::DirtyAddress(_)))
    }

    pub(super) fn near_copy(&self, rng: &mut Rng) -> Self {
        let mut copy = self.clone();
        let (at, is_token) = (rng.usize(..self.arguments.len().max(1)), self.to == TOKEN);
        match (copy.arguments.get_mut(at), rng.u8(..6)) {
            (Some(_), 0) if is_token => copy.tail = "00",
            (Some(word @ &mut Word::Address(address)), 1) if is_token => {
                *word = Word::DirtyAddress(address)
            }
            (Some(word @ &mut Word::Address(address)), _) => {
                *word = Word::Address(if address == BOB { EVE } else { BOB })
            }
            // These numbers say how much gas to burn.
            (Some(Word::Number(number)), _) if self.to == RECORDER => *number += U256::from(1),
            (Some(Word::Number(number)), _) => *number = near(*number, rng),
            (_, 0 | 1) if self.function.is_none() => copy.to = pick(rng, &[RECORDER, BOB, EVE]),
            (_, 2) if self.function.is_none() => {
                copy.tail = pick(rng, &["", "abcdef12", "abcdef13"])
            }
            _ => copy.value = near(self.value, rng).min(U256::from(1) << 129),
        }
        copy
    }
}

impl Word {
    pub(super) fn number(number: u64) -> Self {
        Self::Number(U256::from(number))
    }
}

fn near(number: U256, rng: &mut Rng) -> U256 {
    let one = U256::from(1);
    match rng.u8(..6) {
        0 | 1 => number.saturating_add(one),
        2 | 3 => number.checked_sub(one).unwrap_or(one),
        _ => amount(rng),
    }
}

/// Amounts at which floats and machine words fail. The account can pay the last but one only once.
fn amount(rng: &mut Rng) -> U256 {
    let power = |bits: usize| U256::from(1) << bits;
    let small = [0, 1, 5, 100, 1000].map(U256::from);
    let ether = U256::from(10).pow(U256::from(18));
    let large = [
        power(53),
        power(53) + U256::from(1),
        power(64) + U256::from(5),
        ether * U256::from(60),
        power(128) + U256::from(5),
    ];
    let amounts = if chance(rng, 70) { small } else { large };
    pick(rng, &amounts)
}

fn plain_call(rng: &mut Rng) -> Call {
    let spender = Word::Address(pick(rng, &[BOB, EVE, SWAP]));
    let approve = |kind, amount| Call {
        kind,
        ..Call::new(TOKEN, APPROVE, [spender, Word::Number(amount)])
    };
    match rng.u8(..10) {
        0..3 => Call {
            value: amount(rng),
            tail: "abcdef12",
            ..Call::payment(RECORDER, 0)
        },
        3..5 => Call {
            value: amount(rng),
            ..Call::payment(pick(rng, &[BOB, RECORDER]), 0)
        },
        5..8 => approve("approval", amount(rng)),
        8 => approve("approval", U256::MAX),
        _ => approve("allowance_cleanup", U256::ZERO),
    }
}

/// Calls whose success, or whose gas, depends on the state.
fn fragile_calls(rng: &mut Rng) -> Vec<Call> {
    let [sender, zero, hundred] = [Word::Address(SENDER), Word::number(0), Word::number(100)];
    match rng.u8(..8) {
        0..3 => vec![
            Call::new(TOKEN, "mint(address,uint256)", [sender, hundred]),
            Call {
                kind: "approval",
                ..Call::new(TOKEN, APPROVE, [Word::Address(SWAP), hundred])
            },
            Call::new(SWAP, "swap(uint256,uint256)", [hundred, hundred]),
        ],
        3..6 => vec![Call::new(
            RECORDER,
            EXPECT,
            [sender, zero, Word::number(pick(rng, &[0, 0, 1]))],
        )],
        6 => vec![Call::new(
            TOKEN,
            "transfer(address,uint256)",
            [Word::Address(BOB), hundred],
        )],
        _ => vec![Call::new(
            RECORDER,
            pick(rng, &["fill(uint256)", "clear(uint256)"]),
            [Word::number(50)],
        )],
    }
}

/// Calls that reach the account's own code.
fn call_about_the_account(rng: &mut Rng) -> Call {
    match rng.u8(..6) {
        0 | 1 => Call::new(
            "${shop}",
            pick(rng, &["mint721()", "mint1155()", "refund()"]),
            [],
        ),
        2 => Call {
            tail: OWN_BATCH,
            ..Call::new("${shop}", "callBack()", [])
        },
        _ => Call {
            tail: pick(rng, &["", OWN_BATCH, OWN_BATCH]),
            ..Call::payment(pick(rng, &[SENDER, ZERO]), 0)
        },
    }
}
