//! Splits a run over several machines.

use std::str::FromStr;

use plan_conformance_cases::Case;
use plan_conformance_harness::driver::RunError;

/// Part `index`, from 1, of `count`.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// Assigns the cases to the parts in turn, so that each part gets its share of the slow ones.
    pub(crate) fn take<'a>(self, cases: &[&'a Case]) -> Result<Vec<&'a Case>, RunError> {
        if self.count > cases.len() {
            return Err(RunError::Setup(format!(
                "{} shards are too many for {} cases",
                self.count,
                cases.len()
            )));
        }
        let own = cases.iter().skip(self.index - 1).step_by(self.count);
        Ok(own.copied().collect())
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok();
        text.split_once('/')
            .and_then(|(index, count)| number(index).zip(number(count)))
            .filter(|(index, count)| (1..=*count).contains(index))
            .map(|(index, count)| Self { index, count })
            .ok_or("give K/N with K from 1 to N, such as 2/4")
    }
}
