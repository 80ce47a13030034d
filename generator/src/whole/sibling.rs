//! A valid document of a sibling contract, in another spelling or with a twist that fits any JSON.

use plan_conformance_json::{Json, object, raw, string};

use super::Parts;
use crate::Verdict;
use crate::case_file::{Heading, with_verdict};
use crate::choices::Choices;
use crate::draft::{Draft, Subject};
use crate::template::template;
use crate::twists;

/// A document that a validator must accept.
pub struct Document {
    profile: &'static str,
    rule: &'static str,
    tree: Json,
    ask: Option<String>,
}

impl Document {
    /// `ask` is that section of its case. Gives `None` for another profile, or if `text` is not JSON.
    pub fn new(profile: &'static str, text: &str, ask: Option<String>) -> Option<Self> {
        let rule = match profile {
            "typed-data" => "typed_data.shape",
            "txkit" => "txkit.envelope",
            "web3mcp" => "web3mcp.manifest",
            _ => return None,
        };
        let mut tree = Json::parse(text).ok()?;
        free_strings(&mut tree);
        Some(Self {
            profile,
            rule,
            tree,
            ask,
        })
    }
}

pub(super) fn case(documents: &[Document], bytes: &[u8], heading: &Heading<'_>) -> Parts {
    let (mut choices, mut content) = Choices::of_twist_and_document(bytes);
    let document = &documents[content.below(documents.len())];
    let twist = twists::choose_for_any(&mut choices);
    let mut draft = Draft::around(
        |_| document.tree.clone(),
        Subject::Plan,
        choices,
        content,
        false,
    );
    twist.apply(&mut draft);
    // The protocol carries the document as text.
    let text = String::from_utf8_lossy(draft.body()).into_owned();

    let case = |heading: &Heading<'_>, text: &str, is_valid: bool| {
        let mut case = heading.case(document.rule);
        case.set(
            "text",
            Json::Array(vec![object([(
                "set",
                string(template(text.as_bytes(), &[])),
            )])]),
        );
        if let Some(ask) = document.ask.as_ref().filter(|_| is_valid) {
            case.set("ask", raw(ask));
        }
        case
    };
    let found = case(heading, &text, draft.verdict == Verdict::Accept);
    Parts {
        profile: document.profile,
        twist: twist.name,
        bases: object([("b", object([]))]),
        cases: with_verdict(found, draft.verdict, heading, |it| {
            case(it, &document.tree.compact(), true)
        }),
        size: text.len(),
    }
}

/// Leaves the spelling of each string to the writer.
fn free_strings(node: &mut Json) {
    match node.as_string() {
        Some(text) => *node = Json::String(text),
        None => node.children_mut().into_iter().for_each(free_strings),
    }
}
