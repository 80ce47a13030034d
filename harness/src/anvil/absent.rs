//! Stands for this folder's module in a build without the feature `chain`.

use std::path::{Path, PathBuf};

use crate::error::RunError;
use crate::outcome::Finding;

pub(crate) enum Chains {}

impl Chains {
    pub(crate) fn new(_: PathBuf, _: tokio::runtime::Handle) -> Result<Self, RunError> {
        Err(missing_feature())
    }

    pub(crate) fn late_findings(&self, _: std::time::Duration) -> Vec<(String, Finding)> {
        match *self {}
    }

    pub(crate) fn read_requests(&self, _: &[plan_conformance_mock_producer::Request]) {
        match *self {}
    }

    pub(crate) fn version(&self) -> &str {
        match *self {}
    }
}

pub(crate) fn find(_: Option<&Path>) -> Result<Option<PathBuf>, RunError> {
    Err(missing_feature())
}

pub(crate) fn install(_: bool) -> Result<PathBuf, RunError> {
    Err(missing_feature())
}

fn missing_feature() -> RunError {
    let remedy = "turn on the feature `chain` of plan-conformance-harness";
    RunError::Setup(format!(
        "the wallet claims a profile that needs a chain; {remedy}"
    ))
}
