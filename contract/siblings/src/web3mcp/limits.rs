//! What Web3MCP's own host refuses, though its page allows it or is silent.

use plan_conformance_outline::Span;

use super::shapes::{CONTRACTS, is_identifier};
use crate::Weight;
use crate::violations::Violations;

const LIMITS: &str = "web3mcp.limits";

pub(super) fn check(root: Span<'_>, violations: &mut Violations) {
    let mut host = Host(violations);
    if let Some((node, name)) = root.string("name") {
        let is_plain = |it: u8| it.is_ascii_alphanumeric() || b"-.".contains(&it);
        if !name.contains('.') || !name.bytes().all(is_plain) {
            host.refuses("web3mcp.name", node, "this name");
        }
    }
    host.max_length(root.get("description"), 200);
    host.max_length(root.get("keywords"), 16);
    if let Some(list) = root.get("keywords")
        && list.is_array()
        && list.items().next().is_none()
    {
        host.refuses(LIMITS, list, "an empty list of keywords");
    }
    for (alias, _) in root.members_of("contracts") {
        host.max_length(Some(alias), 32);
        if alias.is("you") {
            host.refuses(CONTRACTS, alias, "this alias");
        }
    }
    for tool in root.items_of("tools") {
        host.max_length(tool.get("name"), 32);
        host.max_length(tool.get("description"), 500);
        host.max_length(tool.get("steps"), 4);
        host.max_length(tool.get("output").and_then(|it| it.get("symbol")), 12);
        for (name, input) in tool.members_of("inputs") {
            host.max_length(Some(name), 32);
            host.max_length(input.get("description"), 200);
            if !name.as_str().is_some_and(|it| is_identifier(&it)) {
                host.refuses(LIMITS, name, "a name that is not a lower-case identifier");
            }
        }
        let steps = tool.items_of("steps").chain([tool]);
        for call in steps.filter_map(|it| it.get("call")) {
            host.max_length(call.get("function"), 300);
            host.max_length(call.get("args"), 8);
            call.items_of("args")
                .for_each(|it| host.max_length(Some(it), 100));
        }
    }
}

struct Host<'a>(&'a mut Violations);

impl Host<'_> {
    fn refuses(&mut self, rule: &'static str, node: Span<'_>, what: &str) {
        let message = format_args!("Web3MCP's own host refuses {what}");
        self.0.add(Weight::ProducerError, rule, node, message);
    }

    /// Reports a string or an array that is longer than `max`.
    fn max_length(&mut self, node: Option<Span<'_>>, max: usize) {
        let Some(node) = node else { return };
        let (length, unit) = match node.as_str() {
            Some(text) => (text.chars().count(), "characters"),
            None => (node.items().count(), "items"),
        };
        if length > max {
            self.refuses(LIMITS, node, &format!("more than {max} {unit} here"));
        }
    }
}
