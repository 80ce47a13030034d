//! A small wallet that resolves inline plans. It stands in for yours.

use std::error::Error;

use plan_conformance_contract::{ArtifactType, Plan, Reference, Source};

/// Verifies and validates the plan behind a reference.
pub fn resolve(reference: &str) -> Result<Plan, Box<dyn Error>> {
    parse_plan(&body(reference, ArtifactType::ExecutionPlan)?)
}

/// Validates the body of a plan.
pub fn parse_plan(body: &[u8]) -> Result<Plan, Box<dyn Error>> {
    Ok(Plan::parse(body)?)
}

fn body(reference: &str, expected: ArtifactType) -> Result<Vec<u8>, Box<dyn Error>> {
    let reference = Reference::parse(reference, expected)?;
    let Source::Inline(body) = reference.source() else {
        return Err("this wallet takes only data: references".into());
    };
    reference.verify(body)?;
    Ok(body.to_vec())
}

#[cfg(test)]
mod tests;
