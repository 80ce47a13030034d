//! Validators that overlook one rule, or refuse one kind of valid document.
//!
//! `overlooks-RULE` is the first kind, for any rule of the three contracts.

use clap::ValueEnum;
use plan_conformance_adapter::typed_data::{Check, Digests};
use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, txkit, web3mcp};
use plan_conformance_sibling_wallets::txkit::refuse;
use plan_conformance_sibling_wallets::typed_data::{digests, parse};
use plan_conformance_siblings::txkit::Envelope;
use plan_conformance_siblings::typed_data::Request;
use plan_conformance_siblings::web3mcp::Manifest;
use plan_conformance_siblings::{Refusal, Violation, Weight};
use serde_json::Value;

enum Validator {
    Overlooks(String),
    Has(Flaw),
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flaw {
    DemandsAnOperation,
    RefusesNewFields,
    CallsReservedKindsUnknown,
    DropsAPermissionsExpiry,
    DemandsAsciiNames,
    ReservesTheAliasYou,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    Some(plan_conformance_adapter::serve(
        match name.strip_prefix("overlooks-") {
            Some(rule) => Validator::Overlooks(rule.into()),
            None => Validator::Has(Flaw::from_str(name, false).ok()?),
        },
    ))
}

impl Validator {
    fn has(&self, flaw: Flaw) -> bool {
        matches!(self, Self::Has(own) if *own == flaw)
    }

    fn judge(&self, mut violations: Vec<(Weight, Violation)>) -> Result<(), Failure> {
        violations.retain(|(weight, it)| match self {
            Self::Overlooks(rule) if rule == it.rule() => false,
            Self::Has(Flaw::DemandsAnOperation) if it.rule() == "txkit.call.operation" => true,
            Self::Has(Flaw::RefusesNewFields) if it.rule() == "txkit.additive" => true,
            _ => weight.is_refused(),
        });
        let violations = Vec::from_iter(violations.into_iter().map(|it| it.1));
        if violations.is_empty() {
            Ok(())
        } else if self.has(Flaw::CallsReservedKindsUnknown) {
            Err(Failure::refused(Refusal(violations)))
        } else {
            Err(refuse(Refusal(violations)))
        }
    }
}

impl Adapter for Validator {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        super::identity(hello)
    }

    fn typed_data_check(&mut self, check: &Check) -> Result<Digests, Failure> {
        self.judge(Request::check(check.request.as_bytes()).violations)?;
        let digests = parse(&check.request).map(|it| digests(&it));
        Ok(digests.unwrap_or_else(|_| Digests::new("0x", "0x")))
    }

    fn txkit_validate(&mut self, request: &txkit::Validate) -> Result<txkit::Valid, Failure> {
        self.judge(Envelope::check(request.envelope.as_bytes()).violations)?;
        let mut envelope: Value = serde_json::from_str(&request.envelope).unwrap_or_default();
        if let Some(expiry) = envelope.pointer_mut("/capabilities/permissions/expiry")
            && self.has(Flaw::DropsAPermissionsExpiry)
        {
            expiry.take();
        }
        let mut valid = txkit::Valid::default();
        valid.envelope = Some(envelope);
        Ok(valid)
    }

    fn web3mcp_validate(&mut self, request: &web3mcp::Validate) -> Result<(), Failure> {
        self.judge(Manifest::check(request.manifest.as_bytes()).violations)?;
        let manifest: Value = serde_json::from_str(&request.manifest).unwrap_or_default();
        let refuses = match self {
            Self::Has(Flaw::DemandsAsciiNames) => !manifest["name"].to_string().is_ascii(),
            Self::Has(Flaw::ReservesTheAliasYou) => !manifest["contracts"]["you"].is_null(),
            _ => false,
        };
        match refuses {
            true => Err(Failure::refused("this is not allowed")),
            false => Ok(()),
        }
    }
}
