//! What a call does to tokens, read from its raw fields.

use alloy_primitives::{Address, U160, U256, hex};
use plan_conformance_siblings::txkit::{Call, Movement};

/// One movement that a call plainly makes.
pub(super) struct Effect {
    /// `None` for ether.
    token: Option<Address>,
    is_approval: bool,
    /// `None` if it is the account, and the envelope does not name that.
    from: Option<Address>,
    to: Address,
    /// The amount, or a collectible's id.
    amount: U256,
    pub(super) is_unlimited: bool,
}

/// The effects of `call`, and whether they are all that it has.
pub(super) fn of(call: &Call, account: Option<Address>) -> (Vec<Effect>, bool) {
    let data = hex::decode(call.data.as_deref().unwrap_or_default());
    let ether = (!call.value.is_zero()).then_some(Effect {
        token: None,
        is_approval: false,
        from: account,
        to: call.to,
        amount: call.value,
        is_unlimited: false,
    });
    let token = data
        .as_ref()
        .ok()
        .and_then(|it| decode(call.to, it, account));
    let is_all = token.is_some() || data.is_ok_and(|it| it.is_empty());
    (ether.into_iter().chain(token).collect(), is_all)
}

/// Reads as lenient tokens do: further bytes and the upper bytes of an address change nothing.
fn decode(target: Address, data: &[u8], account: Option<Address>) -> Option<Effect> {
    let (selector, arguments) = data.split_first_chunk()?;
    let word = |index: usize| arguments.as_chunks::<32>().0.get(index).copied();
    let address = |index| word(index).map(|it| Address::from_word(it.into()));
    let number = |index| word(index).map(U256::from_be_bytes);
    let (token, is_approval, from, to, amount) = match u32::from_be_bytes(*selector) {
        // transfer
        0xa905_9cbb => (target, false, account, address(0)?, number(1)?),
        // transferFrom, and the safeTransferFrom of ERC-721
        0x23b8_72dd | 0x4284_2e0e => (target, false, address(0), address(1)?, number(2)?),
        // approve, increaseAllowance
        0x095e_a7b3 | 0x3950_9351 => (target, true, account, address(0)?, number(1)?),
        // setApprovalForAll
        0xa22c_b465 if !number(1)?.is_zero() => (target, true, account, address(0)?, U256::MAX),
        // the approve of Permit2
        0x8751_7c45 => (address(0)?, true, account, address(1)?, number(2)?),
        _ => return None,
    };
    Some(Effect {
        token: Some(token),
        is_approval,
        from,
        to,
        amount,
        is_unlimited: is_approval && is_unlimited(amount),
    })
}

/// Permit2 has no bound at 2^160 - 1, and no token has a supply near that.
pub(super) fn is_unlimited(amount: U256) -> bool {
    amount >= U256::from(U160::MAX)
}

impl Effect {
    pub(super) fn is_claimed_by(&self, claim: &Movement) -> bool {
        let is_approval = matches!(&*claim.kind, "approve" | "revoke");
        let mut numbers = claim.token_id.iter().chain([&claim.amount]);
        claim.token.parse().ok() == self.token
            && is_approval == self.is_approval
            && claim.to == self.to
            && self.from.is_none_or(|it| it == claim.from)
            && (numbers.any(|it| it.parse() == Ok(self.amount))
                || claim.is_unlimited && self.is_unlimited)
    }
}
