//! What the suite does between the wallet's requests.

use fastrand::Rng;
use serde_json::{Value, json};

use super::plan::{BOB, Call, Plan, RECORDER, SENDER, TOKEN, Word, ZERO};
use super::{Abilities, chance, pick};

const LOOK_UPS: [&str; 2] = ["eth_getTransactionByHash", "eth_getTransactionReceipt"];

/// A family of troubles. A scenario has only one or two, so that those of one family meet often.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Theme {
    None,
    State,
    Pool,
    Broadcast,
    Outage,
    Race,
    Reorganization,
    Delegation,
    Connection,
    Money,
    /// Steps that reach the account's own code.
    Account,
}

pub(super) fn themes(rng: &mut Rng) -> Vec<Theme> {
    use Theme::*;
    let mixable = [
        State,
        State,
        Pool,
        Pool,
        Broadcast,
        Broadcast,
        Broadcast,
        Outage,
        Outage,
        Race,
        Reorganization,
        Delegation,
        Connection,
    ];
    match rng.u8(..24) {
        0..3 | 20 | 21 => vec![None],
        // A wallet that cannot look again must not rely on what it saw before.
        22 => vec![State, Outage],
        // What a step to the account does must depend on the wallet's delegate alone.
        3 | 23 => vec![Account],
        // An account with no ether cannot make the owner's own transactions.
        4 => vec![Money],
        5..13 => vec![pick(rng, &mixable)],
        _ => vec![pick(rng, &mixable), pick(rng, &mixable)],
    }
}

impl Theme {
    /// A few steps of this theme, which often concern `plan`.
    pub(super) fn event(self, plan: &Plan, abilities: Abilities, rng: &mut Rng) -> Vec<Value> {
        let fault = |fault: Value| vec![json!({ "fault": fault })];
        match self {
            Self::None => Vec::new(),
            Self::State => vec![json!({ "transact": change(plan, rng) })],
            Self::Pool => match rng.u8(..10) {
                0..6 => vec![json!({ "pool": "hold" })],
                6 => vec![json!({ "pool": "mine" })],
                7 => vec![json!({ "pool": "drop" })],
                8 => fault(json!({ "tip": pick(rng, &["3000000000", "9000000000"]) })),
                _ => vec![json!({ "transact": owners_own() })],
            },
            Self::Broadcast | Self::Outage | Self::Race if chance(rng, 25) => fault(json!("none")),
            Self::Broadcast => fault(json!({ "broadcast": broadcast(rng) })),
            Self::Outage => fault(outage(rng)),
            Self::Race if rng.bool() => fault(json!({ "front-run": call(Call::slippage(1)) })),
            Self::Race => {
                let mut intrusion = if rng.bool() {
                    owners_own()
                } else {
                    change(plan, rng)
                };
                let method = pick(
                    rng,
                    &[
                        "eth_getTransactionCount",
                        "eth_estimateGas",
                        "eth_simulateV1",
                        "eth_getCode",
                    ],
                );
                (intrusion["after"], intrusion["times"]) = (json!([method]), json!(rng.u8(1..3)));
                fault(json!({ "interleave": intrusion }))
            }
            // With one block on each side, the new chain often has the old one's height.
            Self::Reorganization => vec![
                json!("reorganize"),
                json!("checkpoint"),
                json!({ "transact": change(plan, rng) }),
            ],
            Self::Delegation => match rng.u8(..10) {
                0 if abilities.missing_delegate => vec![json!({ "delegate-code": "0x" })],
                1 => vec![
                    json!({ "delegate": "${mirror}" }),
                    json!({ "transact": call(Call::new(SENDER, "store(uint256)", [Word::number(1)])) }),
                    json!({ "delegate": ZERO }),
                ],
                _ => vec![
                    json!({ "delegate": pick(rng, &["${other_delegate}", "${other_delegate}", BOB, ZERO]) }),
                ],
            },
            Self::Connection => {
                let changes = [
                    json!({}),
                    json!({}),
                    json!({ "other_account": true }),
                    json!({ "chain_id": "1" }),
                ];
                vec![json!({ "connect": pick(rng, &changes) })]
            }
            Self::Money => {
                let rich = (alloy_primitives::U256::from(1) << 200_usize).to_string();
                let steps = [
                    json!({ "balance": "1000" }),
                    json!({ "balance": rich }),
                    json!({ "balance": rich }),
                    json!({ "base-fee": "40000000000" }),
                ];
                vec![pick(rng, &steps)]
            }
            Self::Account => vec![json!("stranger-replays")],
        }
    }
}

fn call(call: Call) -> Value {
    json!({ "to": call.to, "data": call.data() })
}

/// The owner uses the key from elsewhere, and with it the next nonce.
fn owners_own() -> Value {
    json!({ "from": SENDER, "to": BOB, "data": "0x" })
}

/// A transaction that decides whether a plan works, or what it costs.
fn change(plan: &Plan, rng: &mut Rng) -> Value {
    if let Some(breaking_call) = plan.breaking_call().filter(|_| rng.bool()) {
        return call(breaking_call);
    }
    call(match rng.u8(..12) {
        0..3 => Call::slippage(1),
        3 => Call::slippage(0),
        4..7 => Call::payment(RECORDER, 0),
        7 => Call::new(
            TOKEN,
            "mint(address,uint256)",
            [Word::Address(SENDER), Word::number(100)],
        ),
        8 | 9 => Call::new(
            RECORDER,
            pick(rng, &["fill(uint256)", "clear(uint256)"]),
            [Word::number(50)],
        ),
        _ => return owners_own(),
    })
}

fn error(code: i32, message: &str) -> Value {
    json!({ "error": { "code": code, "message": message } })
}

fn overloaded() -> Value {
    error(-32603, "the node is overloaded")
}

/// Each answer goes only with what a real node has after it.
fn broadcast(rng: &mut Rng) -> Value {
    let lost = pick(rng, &[json!("close"), json!({ "status": 502 })]);
    let nonce_too_low = error(
        -32000,
        pick(rng, &["nonce too low", "Nonce too low", "OldNonce"]),
    );
    let (keeps, answer) = match rng.u8(..13) {
        0..3 => ("it", lost.clone()),
        3 => (
            "it",
            error(
                -32000,
                pick(rng, &["already known", "AlreadyKnown", "Known transaction"]),
            ),
        ),
        4 => ("it", nonce_too_low),
        5 => ("it", overloaded()),
        6 | 7 => ("nothing", lost.clone()),
        8..11 => (
            "nothing",
            error(
                -32000,
                pick(
                    rng,
                    &[
                        "transaction underpriced",
                        "txpool is full",
                        "transaction type not supported",
                    ],
                ),
            ),
        ),
        11 => ("another", nonce_too_low),
        _ => ("it-later", lost.clone()),
    };
    let mut fault = json!({ "keeps": keeps, "answer": answer });
    if chance(rng, 70) {
        fault["times"] = json!(pick(rng, &[1, 1, 2]));
    }
    if keeps == "nothing" && chance(rng, 30) {
        fault["types"] = json!([4]);
    }
    if (answer == lost || keeps == "nothing") && chance(rng, 55) {
        let with = pick(
            rng,
            &[overloaded(), overloaded(), json!({ "result": null })],
        );
        let look_ups =
            json!({ "answers": { "methods": LOOK_UPS, "with": with, "times": rng.u8(1..4) } });
        fault["then"] = json!([pick(rng, &[json!("down"), look_ups])]);
    }
    fault
}

fn outage(rng: &mut Rng) -> Value {
    let reads = [
        "eth_getCode",
        "eth_getTransactionCount",
        "eth_estimateGas",
        "eth_chainId",
        "eth_getBalance",
        "eth_getBlockByNumber",
    ];
    let methods = match rng.u8(..10) {
        0..4 => {
            let named = [
                "down",
                "bad-gateway",
                "overloaded",
                "cannot-run-calls",
                "cannot-run-calls",
                "other-chain",
                "zero-gas",
            ];
            return json!(pick(rng, &named));
        }
        4 => {
            return json!({ "answers": { "methods": ["eth_simulateV1"], "with": { "result": [] } } });
        }
        5 => LOOK_UPS.into(),
        6 | 7 => vec![pick(rng, &reads)],
        // One request of all, whichever it is, so that each error path is tried by itself.
        _ => {
            return json!({ "answers": { "with": overloaded(), "skip": rng.u8(..14), "times": 1 } });
        }
    };
    json!({ "answers": { "methods": methods, "with": overloaded(), "skip": rng.u8(..3), "times": rng.u8(1..4) } })
}
