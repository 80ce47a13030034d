//! Judges what a wallet did with a recipe.

use std::fmt::Display;

use plan_conformance_adapter::{PlanView, Resolved};

use crate::draft::keccak;
use crate::{Recipe, Verdict};

/// How a wallet's answer differs from the right one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// It accepted what it must refuse.
    #[error("accepted")]
    Accepted,
    /// It refused what it must accept, with this message.
    #[error("refused: {0}")]
    Refused(String),
    /// It accepted a plan, and understood something else.
    #[error("accepted, and read {field} as {read:.100} where the plan has {written:.100}")]
    #[non_exhaustive]
    Misread {
        /// The field, such as "a step's value".
        field: &'static str,
        /// What the plan says.
        written: String,
        /// What the wallet understood.
        read: String,
    },
}

impl Recipe {
    /// Judges an answer: the verdict, and the plan and the digest where the wallet gives them.
    ///
    /// # Errors
    /// Gives the first difference.
    pub fn judge(&self, answer: Result<&Resolved, impl Display>) -> Result<(), Mismatch> {
        match (self.verdict(), answer) {
            (Verdict::Accept, Err(message)) => Err(Mismatch::Refused(message.to_string())),
            (Verdict::Refuse, Ok(_)) => Err(Mismatch::Accepted),
            (Verdict::Accept, Ok(resolved)) if *resolved != Resolved::default() => self
                .plan()
                .map_or(Ok(()), |written| compare(&written, resolved)),
            _ => Ok(()),
        }
    }

    /// Checks a parser's result against the verdict, as a fuzz target does.
    ///
    /// # Panics
    /// Panics on a wrong verdict, and shows the recipe.
    #[track_caller]
    pub fn assert_verdict<T>(&self, result: Result<T, impl Display>) {
        self.assert_answer(result.map(|_| Resolved::default()));
    }

    /// Like [`assert_verdict`](Self::assert_verdict), and compares what the wallet understood.
    ///
    /// # Panics
    /// Panics on any [`Mismatch`], and shows the recipe.
    #[track_caller]
    pub fn assert_answer(&self, answer: Result<Resolved, impl Display>) {
        if let Err(mismatch) = self.judge(answer.as_ref()) {
            panic!("the wallet {mismatch}\n{self:?}");
        }
    }
}

fn compare(written: &PlanView, resolved: &Resolved) -> Result<(), Mismatch> {
    if let Some(read) = &resolved.plan {
        same("the chain", &written.chain_id, &read.chain_id)?;
        same("the sender", &written.sender, &read.sender)?;
        let [count, counted] = [written, read].map(|it| it.steps.len().to_string());
        same("the number of steps", &count, &counted)?;
        for (written, read) in written.steps.iter().zip(&read.steps) {
            same("a step's kind", &written.kind, &read.kind)?;
            same("a step's target", &written.to, &read.to)?;
            same("a step's calldata", &written.data, &read.data)?;
            same("a step's value", &written.value, &read.value)?;
        }
    }
    let digest_read = resolved.digest.as_ref();
    digest_read.map_or(Ok(()), |read| {
        same("the plan digest", &digest(written), read)
    })
}

fn same(field: &'static str, written: &str, read: &str) -> Result<(), Mismatch> {
    if written == read || written.eq_ignore_ascii_case(read) {
        return Ok(());
    }
    Err(Mismatch::Misread {
        field,
        written: written.into(),
        read: read.into(),
    })
}

/// The plan digest of ERC-8410.
fn digest(plan: &PlanView) -> String {
    let (chain, sender) = (&plan.chain_id, &plan.sender);
    let steps = plan.steps.iter().zip(1..).map(|(step, number)| {
        let (kind, to, data, value) = (&step.kind, &step.to, &step.data, &step.value);
        let transaction = format!(
            r#"{{"chain_id":"{chain}","from":"{sender}","to":"{to}","data":"{data}","value":"{value}"}}"#
        );
        format!(r#"{{"step":{number},"kind":"{kind}","transaction":{transaction}}}"#)
    });
    let steps = Vec::from_iter(steps).join(",");
    keccak(format!(
        r#"{{"schema_version":"1","chain_id":"{chain}","sender":"{sender}","ordered_steps":[{steps}]}}"#
    ))
}
