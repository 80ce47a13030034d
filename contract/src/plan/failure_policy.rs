//! A plan's `simulation_failure_policy`.

use crate::Rule;
use crate::json::{Document, Path, Schema};

const POLICY: Schema = Schema {
    name: "a failure policy",
    fields: &["rpc_error", "execution_reverted", "simulation_setup_error"],
    missing: &[Rule::PlanFailurePolicyBranches; 3],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

const BRANCH: Schema = Schema {
    name: "a failure branch",
    fields: &["action", "instruction"],
    missing: &[Rule::PlanFieldRequired; 2],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

const MAX_INSTRUCTION_CHARACTERS: usize = 2000;

/// What the agent should do about each class of simulation failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailurePolicy {
    /// The simulation's infrastructure failed, not the calls.
    pub rpc_error: Directive,
    /// The calls reverted.
    pub execution_reverted: Directive,
    /// No trustworthy simulation could be set up.
    pub simulation_setup_error: Directive,
}

/// One branch of a failure policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Directive {
    /// What to do.
    pub action: FailureAction,
    /// The producer's prose: 1 to 2,000 code points.
    pub instruction: String,
}

/// What a failure policy can tell the agent to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureAction {
    /// Try the same plan again. Only `rpc_error` may say so.
    RetrySamePlan,
    /// Ask the producer for a new plan.
    RepreparePlan,
    /// Ask the user.
    UserReview,
}

impl FailureAction {
    const ALL: [Self; 3] = [Self::RetrySamePlan, Self::RepreparePlan, Self::UserReview];

    /// The action's name in a plan.
    pub const fn name(self) -> &'static str {
        match self {
            Self::RetrySamePlan => "retry_same_plan",
            Self::RepreparePlan => "reprepare_plan",
            Self::UserReview => "user_review",
        }
    }
}

pub(super) fn read(document: &mut Document<'_>, at: &Path<'_>) -> Option<FailurePolicy> {
    let (mut rpc_error, mut reverted, mut setup_error) = (None, None, None);
    document.object(&POLICY, at, |document, at, branch| {
        let directive = read_branch(document, at, branch);
        match branch {
            "rpc_error" => rpc_error = directive,
            "execution_reverted" => reverted = directive,
            _ => setup_error = directive,
        }
    })?;
    Some(FailurePolicy {
        rpc_error: rpc_error?,
        execution_reverted: reverted?,
        simulation_setup_error: setup_error?,
    })
}

fn read_branch(document: &mut Document<'_>, at: &Path<'_>, branch: &str) -> Option<Directive> {
    let (mut action, mut instruction) = (None, None);
    document.object(&BRANCH, at, |document, at, field| match field {
        "action" => action = read_action(document, at, branch),
        _ => instruction = read_instruction(document, at),
    })?;
    Some(Directive {
        action: action?,
        instruction: instruction?,
    })
}

fn read_action(document: &mut Document<'_>, at: &Path<'_>, branch: &str) -> Option<FailureAction> {
    let offset = document.reader.offset();
    let action = document.choice(
        Rule::PlanFailurePolicyAction,
        at,
        &FailureAction::ALL,
        FailureAction::name,
    )?;
    if action == FailureAction::RetrySamePlan && branch != "rpc_error" {
        let message = format_args!(
            "`{branch}` may not retry the same plan; write `reprepare_plan` or `user_review`"
        );
        return document
            .findings
            .report(Rule::PlanFailurePolicyRetry, at, offset, message);
    }
    Some(action)
}

fn read_instruction(document: &mut Document<'_>, at: &Path<'_>) -> Option<String> {
    const RULE: Rule = Rule::PlanFailurePolicyInstruction;
    let offset = document.reader.offset();
    let text = document.string(RULE, at)?;
    let characters = text.chars().count();
    if !(1..=MAX_INSTRUCTION_CHARACTERS).contains(&characters) {
        let message = format_args!(
            "expected 1 to {MAX_INSTRUCTION_CHARACTERS} characters, found {characters}"
        );
        return document.findings.report(RULE, at, offset, message);
    }
    Some(text.into_owned())
}
