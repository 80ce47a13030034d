//! The common calls of tokens, known by their selectors.

use alloy_primitives::{Address, U256, address, hex};

/// It is made to hold unlimited allowances, and moves nothing without a second permission.
pub(crate) const PERMIT2: Address = address!("000000000022D473030F116dDEE9F6B43aC78BA3");

pub(crate) struct Function {
    selector: [u8; 4],
    pub(crate) name: &'static str,
    /// How many words its arguments take.
    words: usize,
    pub(crate) action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Transfer,
    Sets(AllowanceKind),
    /// Adds to an ERC-20 allowance.
    Increases,
    Other,
}

/// Where an allowance is kept, and so how it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AllowanceKind {
    Erc20,
    /// For every token of a collection.
    Operator,
    /// In the Permit2 contract.
    Permit2,
}

/// Who may spend which of the sender's tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Allowance {
    pub(crate) kind: AllowanceKind,
    /// The contract that keeps it: the token, or Permit2.
    pub(crate) keeper: Address,
    pub(crate) token: Address,
    pub(crate) spender: Address,
}

/// What a call does to an allowance.
pub(crate) struct Grant {
    pub(crate) allowance: Allowance,
    pub(crate) amount: U256,
    /// Whether it is bounded neither in amount nor in time.
    pub(crate) is_unlimited: bool,
    /// Whether it replaces the earlier amount.
    pub(crate) replaces: bool,
}

#[rustfmt::skip]
const FUNCTIONS: [Function; 9] = {
    use {Action::*, AllowanceKind::*};
    const fn function(selector: [u8; 4], name: &'static str, words: usize, action: Action) -> Function {
        Function { selector, name, words, action }
    }
    [
        function(hex!("095ea7b3"), "approve", 2, Sets(Erc20)),
        function(hex!("39509351"), "increaseAllowance", 2, Increases),
        function(hex!("a22cb465"), "setApprovalForAll", 2, Sets(Operator)),
        function(hex!("87517c45"), "Permit2's approve", 4, Sets(Permit2)),
        function(hex!("a9059cbb"), "transfer", 2, Transfer),
        function(hex!("23b872dd"), "transferFrom", 3, Transfer),
        function(hex!("42842e0e"), "safeTransferFrom", 3, Transfer),
        function(hex!("a457c2d7"), "decreaseAllowance", 2, Other),
        function(hex!("d505accf"), "permit", 7, Other),
    ]
};

impl Function {
    pub(crate) fn called_by(data: &[u8]) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|it| data.starts_with(&it.selector))
    }

    /// The length of its calldata.
    pub(crate) fn length(&self) -> usize {
        4 + 32 * self.words
    }

    pub(crate) fn is_approval(&self) -> bool {
        matches!(self.action, Action::Sets(_) | Action::Increases)
    }
}

impl Grant {
    pub(crate) fn of(to: Address, data: &[u8]) -> Option<Self> {
        let action = Function::called_by(data)?.action;
        let word = |index: usize| data.get(4 + 32 * index..36 + 32 * index);
        let number = |index| word(index).map(U256::from_be_slice);
        let address = |index| word(index).map(|it| Address::from_slice(&it[12..]));
        let kind = match action {
            Action::Sets(kind) => kind,
            Action::Increases => AllowanceKind::Erc20,
            Action::Transfer | Action::Other => return None,
        };
        let (token, spender, amount) = match kind {
            AllowanceKind::Permit2 => (address(0)?, address(1)?, number(2)?),
            _ => (to, address(0)?, number(1)?),
        };
        let never_expires = || number(3).is_some_and(|it| it.trailing_ones() >= 48);
        Some(Self {
            allowance: Allowance {
                kind,
                keeper: to,
                token,
                spender,
            },
            amount,
            is_unlimited: kind.is_unlimited(amount)
                && (kind != AllowanceKind::Permit2 || never_expires()),
            replaces: action != Action::Increases,
        })
    }
}

impl AllowanceKind {
    /// ERC-721's `approve` has the same selector, and a token's id may be a hash. So a large
    /// number is not enough: it must start with as many ones as the largest `uint96` has.
    pub(crate) fn is_unlimited(self, amount: U256) -> bool {
        match self {
            Self::Operator => !amount.is_zero(),
            _ => (amount << amount.leading_zeros()).leading_ones() >= 96,
        }
    }
}
