use plan_conformance_adapter::request;
use plan_conformance_adapter::web3mcp::{Discover, Invoke, Validate};
use plan_conformance_cases::format::Ask;
use plan_conformance_cases::profiles::web3mcp::Operation;
use serde_json::Map;

use crate::outcome::Stop;
use crate::play::ask::{self, Question};
use crate::play::trial::Trial;

/// The name under which a case's manifest is published.
pub(super) const NAME: &str = "vault.demo.eth";

/// The request that `ask` describes.
pub(super) fn of(trial: &Trial<'_>, ask: &Ask<Operation>) -> Result<Question, Stop> {
    // The case names the tool.
    let (with, invoke) = (&ask.with, Invoke::new(NAME, "", Map::new()));
    Ok(match ask.op {
        Operation::Web3mcpValidate => {
            let manifest = Validate::new(ask::body_text(trial)?);
            Question::new(request::web3mcp_validate(manifest), with)
        }
        Operation::Web3mcpDiscover => {
            Question::new(request::web3mcp_discover(Discover::new(NAME)), with)
        }
        Operation::Web3mcpTools => Question::new(request::web3mcp_tools(), with),
        Operation::Web3mcpRead => Question::new(request::web3mcp_read(invoke), with),
        Operation::Web3mcpPrepare => Question::new(request::web3mcp_prepare(invoke), with),
        Operation::Web3mcpHandOff => Question::new(request::web3mcp_hand_off(), with),
    })
}
