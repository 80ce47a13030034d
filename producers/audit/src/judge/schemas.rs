//! Holds each tool to its own schemas, as the official clients do.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::schema::{Validity, validate};
use crate::scorecard::Scorecard;
use crate::session::Session;

const CHECK: &str = "mcp/schemas";

pub(crate) struct Schemas<'a> {
    tools: HashMap<&'a str, &'a Value>,
    /// The tools whose `inputSchema` has been validated.
    called: HashSet<&'a str>,
    /// A validator that ran out of time is still running, so no other is started.
    has_stalled: bool,
}

impl<'a> Schemas<'a> {
    /// Rates what makes a client refuse the whole list.
    pub(crate) fn rate(tools: &'a [Value], session: &Session, card: &mut Scorecard) -> Self {
        let named = tools
            .iter()
            .filter_map(|it| Some((it["name"].as_str()?, it)));
        // From revision 2026-07-28, a result may be of any type.
        let output = session.is_legacy().then_some("outputSchema");
        for (name, tool) in named.clone() {
            card.met(CHECK);
            for key in ["inputSchema"].into_iter().chain(output) {
                if tool.get(key).is_some_and(|it| it["type"] != "object") {
                    let cause = format!("its `{key}` needs `\"type\": \"object\"`");
                    card.missed(CHECK, name, cause);
                }
            }
        }
        Self {
            tools: named.collect(),
            called: HashSet::new(),
            has_stalled: false,
        }
    }

    /// Rates a result that is not an error.
    pub(super) fn rate_result(
        &mut self,
        tool: &str,
        result: &Value,
        subject: &str,
        card: &mut Scorecard,
    ) {
        let Some((&name, &tool)) = self.tools.get_key_value(tool) else {
            return;
        };
        if self.called.insert(name) {
            self.check(tool, "inputSchema", None, subject, card);
        }
        match (tool.get("outputSchema"), result.get("structuredContent")) {
            (None, _) => {}
            (Some(_), None) => {
                let cause =
                    "its tool has an `outputSchema`, but the result has no `structuredContent`";
                card.missed(CHECK, subject, cause);
            }
            (Some(_), content) => self.check(tool, "outputSchema", content, subject, card),
        }
    }

    fn check(
        &mut self,
        tool: &Value,
        key: &str,
        value: Option<&Value>,
        subject: &str,
        card: &mut Scorecard,
    ) {
        if self.has_stalled {
            return;
        }
        match validate(&tool[key], value) {
            Validity::Valid => {}
            Validity::BadSchema(cause) => {
                card.missed(
                    CHECK,
                    subject,
                    format_args!("its `{key}` is not valid: {cause}"),
                );
            }
            Validity::BadValue(cause) => {
                let cause = format_args!("its `structuredContent` breaks the `{key}`: {cause}");
                card.missed(CHECK, subject, cause);
            }
            Validity::Unknown(why) => card.undecided(CHECK, why),
            Validity::TimedOut => {
                self.has_stalled = true;
                card.undecided(CHECK, "the validator did not finish with a schema");
            }
        }
    }
}
