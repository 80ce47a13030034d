//! Puts the wallet behind the suite's protocol. Everything here is translation.

use plan_conformance_adapter::{self as protocol, Adapter, Failure, NetworkMode};
use plan_conformance_contract::Plan;

use crate::fetch::Route;
use crate::{Error, Resolver};

/// The reference wallet, as the suite sees it.
#[derive(Default)]
pub struct ReferenceAdapter {
    resolver: Option<Resolver>,
}

impl Adapter for ReferenceAdapter {
    fn hello(&mut self, hello: &protocol::Hello) -> Result<protocol::Identity, Failure> {
        let route = route(&hello.network)?;
        let mut profiles = vec!["plan", "tokens"];
        if !matches!(route, Route::Offline) {
            profiles.push("fetch");
        }
        self.resolver = Some(Resolver::new(route).map_err(Failure::error)?);
        let version = env!("CARGO_PKG_VERSION");
        Ok(protocol::Identity::new(
            "plan-conformance-reference",
            version,
            profiles,
        ))
    }

    fn resolve(&mut self, request: &protocol::Resolve) -> Result<protocol::Resolved, Failure> {
        let resolver = self
            .resolver
            .as_ref()
            .ok_or_else(|| Failure::error("`hello` must come first"))?;
        match request.artifact_type.as_str() {
            "execution_plan" => {
                let plan = resolver.plan(&request.reference)?;
                return Ok(protocol::Resolved::plan(plan_view(&plan)).with_digest(plan.digest()));
            }
            "read_calls" => _ = resolver.read_bundle(&request.reference)?,
            "token_list" => _ = resolver.token_list(&request.reference)?,
            other => return Err(Failure::error(format!("no tool accepts {other:?}"))),
        }
        Ok(protocol::Resolved::default())
    }
}

/// The route to the suite's producers.
pub fn route(network: &protocol::Network) -> Result<Route, Failure> {
    match (
        network.mode,
        network.dns,
        network.socks5,
        network.ca_file.clone(),
    ) {
        (NetworkMode::Sealed, ..) => Ok(Route::System),
        (NetworkMode::Routed, Some(dns), Some(socks5), Some(ca_file)) => Ok(Route::Gateway {
            dns,
            socks5,
            ca_file,
        }),
        (NetworkMode::Routed, ..) => Err(Failure::error(
            "routed mode needs `dns`, `socks5` and `ca_file`",
        )),
        _ => Ok(Route::Offline),
    }
}

/// A plan as the wallet understood it.
pub fn plan_view(plan: &Plan) -> protocol::PlanView {
    let steps = plan.steps().iter().map(|step| {
        let data = alloy_primitives::hex::encode_prefixed(step.data());
        protocol::StepView::new(step.kind(), step.to(), data, step.value())
    });
    protocol::PlanView::new(plan.chain_id(), plan.sender(), steps)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Fetch(cause) if cause.is_expired() => Self::expired(error),
            _ => Self::refused(error),
        }
    }
}
