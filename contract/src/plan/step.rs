//! A step and its transaction.

use std::fmt;

use super::{RevertDecode, revert_decode};
use crate::json::{Document, Path, Schema, Value};
use crate::{Address, Quantity, Rule};

const STEP: Schema = Schema {
    name: "a step",
    fields: &["step", "kind", "transaction", "revert_decode"],
    missing: &[Rule::PlanFieldRequired; 3],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

const TRANSACTION: Schema = Schema {
    name: "a transaction",
    fields: &["chain_id", "from", "to", "data", "value", "gas"],
    missing: &[Rule::PlanFieldRequired; 5],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

/// One call of a plan. Its number is its position, and its chain and sender are
/// the plan's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    kind: StepKind,
    call: Call,
    revert_decode: Option<RevertDecode>,
}

/// Why a step is in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StepKind {
    /// Grants an allowance.
    Approval,
    /// Does what the user asked for.
    Execution,
    /// Takes an allowance back.
    AllowanceCleanup,
    /// Spends a signature that was approved earlier.
    SignatureDependentExecution,
    /// Anything else.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Call {
    to: Address,
    data: Vec<u8>,
    value: Quantity,
    gas: Option<Quantity>,
}

impl Step {
    /// Why the step is in the plan.
    pub fn kind(&self) -> StepKind {
        self.kind
    }

    /// The account that is called.
    pub fn to(&self) -> Address {
        self.call.to
    }

    /// The calldata.
    pub fn data(&self) -> &[u8] {
        &self.call.data
    }

    /// The wei that the call sends.
    pub fn value(&self) -> Quantity {
        self.call.value
    }

    /// The producer's gas figure, which no approval covers.
    pub fn gas(&self) -> Option<Quantity> {
        self.call.gas
    }

    /// How to decode the call's custom errors.
    pub fn revert_decode(&self) -> Option<&RevertDecode> {
        self.revert_decode.as_ref()
    }
}

impl StepKind {
    const ALL: [Self; 5] = [
        Self::Approval,
        Self::Execution,
        Self::AllowanceCleanup,
        Self::SignatureDependentExecution,
        Self::Other,
    ];

    /// The kind's name in a plan.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Execution => "execution",
            Self::AllowanceCleanup => "allowance_cleanup",
            Self::SignatureDependentExecution => "signature_dependent_execution",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The fields of a transaction that must agree with the plan.
#[derive(Default)]
pub(super) struct Binding<'a> {
    pub chain: Option<WrittenQuantity<'a>>,
    /// A well-formed `from`, and its offset.
    pub from: Option<(Address, usize)>,
}

/// A quantity as written, and its value if it is well formed.
pub(super) struct WrittenQuantity<'a> {
    pub written: Value<'a>,
    pub parsed: Option<Quantity>,
}

pub(super) fn read<'a>(
    document: &mut Document<'a>,
    at: &Path<'_>,
    index: usize,
    binding: &mut Binding<'a>,
) -> Option<Step> {
    let (mut kind, mut call, mut revert_decode) = (None, None, None);
    document.object(&STEP, at, |document, at, field| match field {
        "step" => {
            let (value, number) = (document.reader.value(), index as u64 + 1);
            if value.as_u64() != Some(number) {
                let expected = format_args!("the number {number}, this step's position");
                document.expected::<()>(Rule::PlanStepNumber, at, &value, expected);
            }
        }
        "kind" => kind = document.choice(Rule::PlanStepKind, at, &StepKind::ALL, StepKind::name),
        "transaction" => call = read_transaction(document, at, binding),
        _ => revert_decode = document.nullable(|document| revert_decode::read(document, at)),
    })?;
    Some(Step {
        kind: kind?,
        call: call?,
        revert_decode,
    })
}

fn read_transaction<'a>(
    document: &mut Document<'a>,
    at: &Path<'_>,
    binding: &mut Binding<'a>,
) -> Option<Call> {
    let (mut to, mut data, mut value, mut gas) = (None, None, None, None);
    document.object(&TRANSACTION, at, |document, at, field| match field {
        "chain_id" => binding.chain = Some(read_quantity(document, at)),
        "from" => {
            let offset = document.reader.offset();
            binding.from = document
                .address(Rule::PlanAddress, at)
                .map(|from| (from, offset));
        }
        "to" => to = document.address(Rule::PlanAddress, at),
        "data" => data = document.calldata(Rule::PlanData, at),
        "value" => value = read_quantity(document, at).parsed,
        _ => gas = document.nullable(|document| read_quantity(document, at).parsed),
    })?;
    Some(Call {
        to: to?,
        data: data?,
        value: value?,
        gas,
    })
}

pub(super) fn read_quantity<'a>(document: &mut Document<'a>, at: &Path<'_>) -> WrittenQuantity<'a> {
    let written = document.reader.value();
    let parsed = document.quantity(
        Rule::PlanQuantityDecimal,
        Rule::PlanQuantityRange,
        at,
        &written,
    );
    WrittenQuantity { written, parsed }
}
