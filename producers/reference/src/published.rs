//! The workflow, the skill and the discovery document.

use plan_conformance_cases::SUITE_VERSION;
use serde_json::{Value, json};

use crate::State;
use crate::store::LIFETIME;

pub(crate) const NAME: &str = "plan-conformance-producer";
pub(crate) const SCHEME: &str = "plan-conformance://";

/// One document, which is both a resource and a file over HTTP.
pub(crate) struct Text {
    pub(crate) resource: &'static str,
    pub(crate) path: &'static str,
    pub(crate) markdown: &'static str,
}

pub(crate) const TEXTS: [Text; 3] = [
    Text {
        resource: "docs/execution-plan",
        path: "/docs/execution-plan.md",
        markdown: include_str!("../texts/workflow.md"),
    },
    Text {
        resource: "skills/try-a-wallet",
        path: "/skills/try-a-wallet/SKILL.md",
        markdown: include_str!("../texts/SKILL.md"),
    },
    Text {
        resource: "skills/try-a-wallet/references/discovery.md",
        path: "/skills/try-a-wallet/references/discovery.md",
        markdown: include_str!("../texts/discovery.md"),
    },
];

impl Text {
    pub(crate) fn uri(&self) -> String {
        format!("{SCHEME}{}", self.resource)
    }
}

pub(crate) fn discovery(state: &State) -> Value {
    let origin = state
        .origin
        .as_ref()
        .map(|it| it.origin().ascii_serialization());
    let origin = origin.unwrap_or_default();
    let [workflow, skill, _] = &TEXTS;
    json!({
        "name": NAME,
        "version": SUITE_VERSION,
        "mcp_endpoint": format!("{origin}/mcp"),
        "mcp_transport": "streamable-http",
        "tools_url": format!("{origin}/tools"),
        "tool_catalog_revision": SUITE_VERSION,
        "execution_plan_resource": workflow.uri(),
        "skills": { "try-a-wallet": { "mcp_resource": skill.uri(), "http": format!("{origin}{}", skill.path) } },
        "external_market_data": { "server_role": "none" },
        "polling_guidance": { "cases_seconds": 86_400, "balances_seconds": 12 },
        "rate_limit_contract": "none",
        "artifact_lifetime_seconds": LIFETIME.as_secs(),
        "safety": { "signs_transactions": false, "submits_transactions": false, "requires_wallet_validation": true },
    })
}
