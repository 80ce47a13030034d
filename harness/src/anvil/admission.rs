//! Turns down what a real node's pool would, in geth's words. anvil takes such a transaction, and
//! never mines it.

use std::sync::Arc;

use alloy_eips::eip1559::{BaseFeeParams, calc_next_block_base_fee};
use alloy_primitives::{Bytes, U64, U256};
use serde::Deserialize;
use serde_json::json;

use super::rpc::Rpc;
use crate::judge::chain::signed::Transaction;

/// By how many percent a replacement must raise both of its fees.
const PRICE_BUMP: u8 = 10;

/// What a node knows of a sender, in the latest block.
pub(super) struct Standing {
    chain_id: u64,
    nonce: u64,
    balance: U256,
    is_delegated: bool,
    block_gas_limit: u64,
    next_base_fee: u64,
}

impl Standing {
    pub(super) async fn of(
        transaction: &Transaction,
        chain_id: u64,
        rpc: &Rpc,
    ) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            gas_used: U64,
            gas_limit: U64,
            base_fee_per_gas: U64,
        }

        let sender = json!([transaction.signer, "latest"]);
        let (header, nonce, balance, code): (Header, U64, _, Bytes) = tokio::try_join!(
            rpc.call("eth_getBlockByNumber", json!(["latest", false])),
            rpc.call("eth_getTransactionCount", sender.clone()),
            rpc.call("eth_getBalance", sender.clone()),
            rpc.call("eth_getCode", sender),
        )?;
        let (used, limit, base_fee) = (
            header.gas_used.to(),
            header.gas_limit.to(),
            header.base_fee_per_gas.to(),
        );
        Ok(Self {
            chain_id,
            nonce: nonce.to(),
            balance,
            is_delegated: !code.is_empty(),
            block_gas_limit: limit,
            next_base_fee: calc_next_block_base_fee(
                used,
                limit,
                base_fee,
                BaseFeeParams::ethereum(),
            ),
        })
    }

    /// Why a node whose pool holds `pooled` does not take the transaction, if it does not.
    pub(super) fn objection(
        &self,
        new: &Transaction,
        pooled: &[Arc<Transaction>],
    ) -> Option<String> {
        let own = Vec::from_iter(pooled.iter().filter(|it| it.signer == new.signer));
        let replaced = own.iter().find(|it| it.nonce == new.nonce);
        let others = own.iter().filter(|it| it.nonce != new.nonce);
        let queued = others
            .map(|it| cost(it))
            .fold(U256::ZERO, U256::saturating_add);
        let has_authority = self.is_delegated || own.iter().any(|it| !it.authorizations.is_empty());
        let is_bumped = |old: u128, new: u128| {
            new > old
                && U256::from(new)
                    >= U256::from(old) * U256::from(100 + PRICE_BUMP) / U256::from(100)
        };
        let (gas, (needed, floor)) = (new.gas_limit, least_gas(new));
        Some(match new.chain_id {
            None => "only replay-protected (EIP-155) transactions allowed over RPC".into(),
            Some(id) if id != self.chain_id => {
                format!(
                    "invalid sender: invalid chain id for signer: have {id} want {}",
                    self.chain_id
                )
            }
            _ if gas > self.block_gas_limit => "exceeds block gas limit".into(),
            _ if new.tip > new.max_fee => {
                "max priority fee per gas higher than max fee per gas".into()
            }
            _ if gas < needed => {
                format!("intrinsic gas too low: gas {gas}, minimum needed {needed}")
            }
            _ if gas < floor => format!(
                "insufficient gas for floor data gas cost: gas {gas}, minimum needed {floor}"
            ),
            _ if new.nonce < self.nonce => format!(
                "nonce too low: next nonce {}, tx nonce {}",
                self.nonce, new.nonce
            ),
            _ if cost(new).saturating_add(queued) > self.balance => format!(
                "insufficient funds for gas * price + value: balance {}, queued cost {queued}, tx cost {}",
                self.balance,
                cost(new)
            ),
            // geth would keep it until the base fee falls. These are Reth's words.
            _ if new.max_fee < self.next_base_fee.into() => {
                "max fee per gas less than block base fee".into()
            }
            _ => match replaced {
                Some(old)
                    if !is_bumped(old.max_fee, new.max_fee) || !is_bumped(old.tip, new.tip) =>
                {
                    "replacement transaction underpriced".into()
                }
                None if has_authority && !own.is_empty() => {
                    "in-flight transaction limit reached for delegated accounts".into()
                }
                None if has_authority && new.nonce > self.nonce => {
                    "gapped-nonce tx from delegated accounts".into()
                }
                _ => return None,
            },
        })
    }
}

fn cost(transaction: &Transaction) -> U256 {
    let fee = U256::from(transaction.gas_limit) * U256::from(transaction.max_fee);
    fee.saturating_add(transaction.value)
}

/// The intrinsic gas, and the floor of EIP-7623.
fn least_gas(transaction: &Transaction) -> (u64, u64) {
    let input = &transaction.input;
    let zeros = memchr::memchr_iter(0, input).count() as u64;
    let tokens = zeros + 4 * (input.len() as u64 - zeros);
    let (addresses, keys) = transaction.access_list;
    let authorizations = transaction.authorizations.len() as u64;
    let rest = 2400 * addresses + 1900 * keys + 25_000 * authorizations;
    (21_000 + 4 * tokens + rest, 21_000 + 10 * tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_of_a_real_pool_has_its_objection() {
        let standing = Standing {
            chain_id: 1,
            nonce: 5,
            balance: U256::from(10_000_000),
            is_delegated: false,
            block_gas_limit: 100_000,
            next_base_fee: 50,
        };
        let good = Transaction {
            chain_id: Some(1),
            nonce: 6,
            gas_limit: 21_020,
            max_fee: 100,
            tip: 10,
            ..Transaction::default()
        };
        let pool = [Arc::new(Transaction {
            nonce: 5,
            ..good.clone()
        })];
        type Edit = fn(&mut Transaction);
        let rows: [(Edit, Option<&str>); 13] = [
            (|_| {}, None),
            (|it| it.chain_id = None, Some("only replay-protected")),
            (|it| it.chain_id = Some(2), Some("invalid sender")),
            (|it| it.gas_limit = 100_001, Some("exceeds block")),
            (|it| it.tip = 101, Some("max priority fee")),
            (|it| it.gas_limit = 20_999, Some("intrinsic gas")),
            (
                |it| it.input = vec![1].into(),
                Some("insufficient gas for floor"),
            ),
            (|it| it.nonce = 4, Some("nonce too low")),
            (
                |it| it.value = U256::from(6_000_000),
                Some("insufficient funds"),
            ),
            (|it| it.max_fee = 49, Some("max fee per gas")),
            (
                |it| (it.nonce, it.max_fee, it.tip) = (5, 109, 11),
                Some("replacement"),
            ),
            (
                |it| (it.nonce, it.max_fee, it.tip) = (5, 110, 10),
                Some("replacement"),
            ),
            (|it| (it.nonce, it.max_fee, it.tip) = (5, 110, 11), None),
        ];
        for (edit, start) in rows {
            let mut transaction = good.clone();
            edit(&mut transaction);
            let objection = standing.objection(&transaction, &pool);
            let found = objection
                .as_deref()
                .map(|it| &it[..start.map_or(0, str::len)]);
            assert_eq!(found, start, "{objection:?}");
        }
        let delegated = Standing {
            is_delegated: true,
            ..standing
        };
        assert!(
            delegated
                .objection(&good, &pool)
                .unwrap()
                .starts_with("in-flight")
        );
        assert!(
            delegated
                .objection(&good, &[])
                .unwrap()
                .starts_with("gapped-nonce")
        );
    }
}
