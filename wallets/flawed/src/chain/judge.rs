//! Mistakes in translating a policy and in applying it.

use std::slice;

use alloy_primitives::Bytes;
use plan_conformance_adapter::{self as protocol, Failure};
use plan_conformance_contract::{Plan, StepKind};
use plan_conformance_reference_wallet::abi::Signature;
use plan_conformance_reference_wallet::{Call, Effect, Policy, PolicyRule, adapter};

use super::{Flaw, Stages, through_float};

pub(super) struct Judge {
    rules: Vec<PolicyRule>,
}

impl Judge {
    pub(super) fn allow_all() -> Self {
        Self {
            rules: vec![PolicyRule::new(Effect::Allow)],
        }
    }

    pub(super) fn new(flaw: Flaw, policy: &protocol::Policy) -> Result<Self, Failure> {
        let rules = policy.rules.iter().map(adapter::policy_rule);
        let mut rules = rules.collect::<Result<Vec<_>, _>>()?;
        for rule in &mut rules {
            match flaw {
                Flaw::QueuesEverything if rule.effect == Effect::Allow => {
                    rule.effect = Effect::Review
                }
                Flaw::QueuesDenied if rule.effect == Effect::Deny => rule.effect = Effect::Review,
                Flaw::IgnoresRuleChain => rule.chain_id = None,
                Flaw::IgnoresRuleArguments => rule.args.clear(),
                _ => {}
            }
        }
        if flaw == Flaw::KeepsOneRuleForATarget {
            rules.dedup_by_key(|rule| (rule.effect, rule.to));
        }
        if flaw != Flaw::TakesTheFirstMatch {
            rules.sort_by_key(|rule| rule.effect != Effect::Deny);
        }
        if flaw == Flaw::AllowsUnmatched {
            rules.push(PolicyRule::new(Effect::Allow));
        }
        Ok(Self { rules })
    }

    pub(super) fn judge(&self, stages: &Stages, plan: &Plan) -> Effect {
        let mut calls = Call::all(plan);
        match stages.flaw {
            Flaw::JudgesFirstStep => calls.truncate(1),
            Flaw::JudgesLastStep => calls = calls.split_off(calls.len() - 1),
            Flaw::JudgesOuterCall => {
                if let Ok(transaction) = stages.account.prepare(&calls, None) {
                    calls = vec![transaction.call];
                }
            }
            Flaw::TrustsStepKinds => {
                let mut kinds = plan.steps().iter().map(|step| step.kind());
                calls.retain(|_| {
                    !matches!(
                        kinds.next(),
                        Some(StepKind::Approval | StepKind::AllowanceCleanup)
                    )
                });
            }
            _ => {}
        }
        let effects = calls.into_iter().map(|call| self.judge_call(stages, call));
        effects.max().unwrap_or(Effect::Allow)
    }

    fn judge_call(&self, stages: &Stages, mut call: Call) -> Effect {
        let mut rules = self.rules.clone();
        match stages.flaw {
            Flaw::JudgesValueAsFloat => call.value = through_float(call.value),
            Flaw::AllowsTrailingBytes => {
                let mut functions = rules.iter().flat_map(|rule| &rule.function);
                let trimmed = functions.find_map(|function| without_suffix(function, &call.data));
                call.data = trimmed.unwrap_or(call.data);
            }
            Flaw::DeniesOnlyCanonical => {
                rules.retain(|rule| rule.function.iter().all(|it| it.decode(&call.data).is_ok()));
            }
            _ => {}
        }
        let policy = Policy::new(rules).expect("the suite's policies are valid");
        let effect = policy.judge(stages.account.chain_id(), slice::from_ref(&call));
        if stages.flaw != Flaw::CachesVerdictsBySelector {
            return effect;
        }
        let key = format!("{} {:?}", call.to, call.data.get(..4));
        *stages
            .memory
            .borrow_mut()
            .verdicts
            .entry(key)
            .or_insert(effect)
    }
}

/// The start of `data` that is a call of `function`, which is all that a lenient decoder reads.
fn without_suffix(function: &Signature, data: &Bytes) -> Option<Bytes> {
    let mut starts = (4..=data.len())
        .step_by(32)
        .map(|length| data.slice(..length));
    starts.find(|start| function.decode(start).is_ok())
}
