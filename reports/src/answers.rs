//! A wallet's answers to the questions that the contract leaves open.

use crate::{CaseResult, Status};

#[doc(hidden)]
impl CaseResult {
    /// The wallet's answer, if the case was open in this run and the wallet did not fail it.
    ///
    /// A question can be put either way round, so to accept its input is not always a yes.
    pub fn open_answer(&self) -> Option<&str> {
        let observed = self
            .observed
            .as_deref()
            .filter(|_| self.level == "open" && self.status == Status::Pass)?;
        Some(match observed {
            "accepted" => "accepts the input",
            "refused" | "declined" => "refuses the input",
            other => other,
        })
    }

    /// Whether that answer is one that an honest producer could be stopped by.
    pub fn declines_open_input(&self) -> bool {
        matches!(self.open_answer(), Some("refuses the input" | "no"))
    }
}
