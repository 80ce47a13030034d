//! The twists: each is one kind of change to a valid input, with the rule that it tests.
//!
//! Their verdicts are written from the contract, and never from what a parser does.

mod abi;
mod caps;
mod data_uri;
mod depth;
mod edit;
mod envelope;
mod json;
mod plan;
mod reads;
mod scalars;
mod tokens;

use crate::Focus;
use crate::choices::Choices;
use crate::draft::Subject::{self, Plan, Reads, Tokens};
use edit::Edit;

pub(crate) struct Twist {
    /// A case's name: lower-case letters, digits and hyphens.
    pub(crate) name: &'static str,
    pub(crate) rule: &'static str,
    edit: Edit,
}

const fn twist(name: &'static str, rule: &'static str, edit: Edit) -> Twist {
    Twist { name, rule, edit }
}

/// Stands for input that is taken as it is.
pub(crate) static LITERAL: Twist = twist("literal", "json.syntax", Edit::Nothing);

static VALID_PLAN: Twist = twist("valid-plan", "plan.shape", Edit::Nothing);
static VALID_BUNDLE: Twist = twist("valid-bundle", "reads.shape", Edit::Nothing);
static VALID_LIST: Twist = twist("valid-list", "tokens.shape", Edit::Nothing);

pub(crate) fn choose(focus: Focus, choices: &mut Choices<'_>) -> (Subject, &'static Twist) {
    let tables: &[(Subject, &[Twist])] = match focus {
        Focus::Plans => &[
            (Plan, plan::TWISTS),
            (Plan, scalars::TWISTS),
            (Plan, abi::TWISTS),
            (Plan, json::VALUES),
            (Plan, json::PUNCTUATION),
            (Plan, json::NOISE),
        ],
        Focus::ReadBundles => &[
            (Reads, reads::TWISTS),
            (Reads, json::VALUES),
            (Reads, json::PUNCTUATION),
            (Reads, json::NOISE),
        ],
        Focus::TokenLists => &[(Tokens, tokens::TWISTS), (Tokens, json::NOISE)],
        Focus::Envelopes => &[(Plan, envelope::TWISTS)],
        Focus::DataUris => &[(Plan, data_uri::TWISTS)],
        Focus::Caps => &[
            (Plan, caps::PLAN),
            (Reads, caps::READS),
            (Tokens, caps::TOKENS),
        ],
        Focus::Depth => &[
            (Plan, depth::PLAN),
            (Reads, depth::READS),
            (Tokens, depth::TOKENS),
            (Plan, depth::ANYWHERE),
            (Reads, depth::ANYWHERE),
            (Tokens, depth::ANYWHERE),
        ],
    };
    let all = tables
        .iter()
        .flat_map(|&(subject, table)| table.iter().map(move |it| (subject, it)));
    let unchanged = match tables[0].0 {
        Plan => (Plan, &VALID_PLAN),
        Reads => (Reads, &VALID_BUNDLE),
        Tokens => (Tokens, &VALID_LIST),
    };
    // The first seventh of the choices leaves the document as it is.
    let mut options = vec![unchanged; all.clone().count().div_ceil(6)];
    options.extend(all);
    choices.pick(&options)
}

/// A twist that fits any JSON document.
#[cfg(feature = "whole-cases")]
pub(crate) fn choose_for_any(choices: &mut Choices<'_>) -> &'static Twist {
    static VALID: Twist = twist("valid-document", "json.syntax", Edit::Nothing);
    let mut options = vec![&VALID; 2];
    options.extend(
        [json::PUNCTUATION, json::NOISE, depth::ANYWHERE]
            .into_iter()
            .flatten(),
    );
    choices.pick(&options)
}
