use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{LocalFile, Patch, TextEdit};
use crate::release::Release;
use crate::{Level, Standard};

pub(crate) const FORMAT: u64 = 1;

/// The cases of one topic.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct TopicFile {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of this format: 1.
    #[serde(rename = "format")]
    _format: u64,
    /// What each id of this file starts with: a profile, a slash and a name.
    pub(crate) topic: String,
    /// The suite version that added these cases.
    pub(crate) since: String,
    /// The base of each case that names none.
    pub(crate) base: Option<String>,
    /// Valid bodies of this file's own, by name.
    #[serde(default)]
    pub(crate) bases: BTreeMap<String, Box<RawValue>>,
    /// The cases.
    #[cfg_attr(test, schemars(with = "Vec<CaseSpec>"))]
    pub(crate) cases: Vec<Box<RawValue>>,
    /// Cases of other topics that this one has too, under their own names.
    #[serde(default)]
    pub(crate) reuse: Vec<Reuse>,
}

/// Some cases of another topic, with the rule that they test here.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Reuse {
    /// The other topic.
    pub(crate) from: String,
    /// Their names there. A name without its suffix stands for all that `each` makes of it.
    pub(crate) cases: Vec<String>,
    /// The id of the rule.
    pub(crate) rule: String,
    /// A level below the rule's, in the place of their own.
    pub(crate) level: Option<Level>,
    /// The twin of those that need one.
    pub(crate) twin: Option<String>,
    /// The features without which they do not apply.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("items" = { "enum": crate::feature::names() })))]
    pub(crate) needs: Vec<String>,
    /// Whether each plan must go in one transaction. In `calls` this sets `atomicRequired`.
    #[serde(default)]
    pub(crate) one_transaction: bool,
}

/// One case, stated as its difference from a valid base.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseSpec {
    /// The last part of the id.
    pub(crate) name: String,
    /// The id of the rule that the case tests.
    pub(crate) rule: String,
    /// What kind of mistake the case catches.
    pub(crate) why: String,
    /// The suite version that added the case, if later than the file's.
    pub(crate) since: Option<String>,
    /// A level below the rule's.
    pub(crate) level: Option<Level>,
    /// The levels that earlier releases gave the case, where they differ from its present one.
    #[serde(default)]
    pub(crate) earlier_levels: Vec<EarlierLevel>,
    /// What the contract leaves open. Makes the case `open`.
    pub(crate) question: Option<String>,
    /// The verdict that a right wallet gives.
    pub(crate) expect: Option<Expect>,
    /// The accepted case from which this one differs in one way: a name in this topic, or an id.
    pub(crate) twin: Option<String>,
    /// Where a standard treats the case differently.
    #[serde(default)]
    pub(crate) standards: BTreeMap<Standard, Exception>,
    /// Declares several cases at once, each with a suffix on its name.
    pub(crate) each: Option<Each>,
    /// The case takes more than 2 MiB, so few like it may run at once.
    #[serde(default)]
    pub(crate) large: bool,
    /// The valid body that the case starts from.
    pub(crate) base: Option<String>,
    /// Edits to the body's tree.
    #[serde(default)]
    pub(crate) patch: Vec<Patch>,
    /// Edits to the body's bytes, after `patch`.
    #[serde(default)]
    pub(crate) text: Vec<TextEdit>,
    /// Further bodies that a scenario or an earlier visit names.
    #[serde(default)]
    pub(crate) bodies: BTreeMap<String, OtherBody>,
    /// What the called tool accepts, if not the profile's usual type.
    pub(crate) artifact_type: Option<String>,
    /// The reference's URL, if not a base64 `data:` URI or `https://${host}/plan`.
    pub(crate) url: Option<String>,
    /// Edits to the URL.
    #[serde(default)]
    pub(crate) url_text: Vec<TextEdit>,
    /// Edits to the envelope's tree.
    #[serde(default)]
    pub(crate) envelope: Vec<Patch>,
    /// Edits to the envelope's text, after `envelope`.
    #[serde(default)]
    pub(crate) envelope_text: Vec<TextEdit>,
    /// Where `${file}` lies, and what it holds.
    #[serde(default)]
    pub(crate) file: LocalFile,
    /// How the case's hosts behave, and what they must not see.
    #[cfg_attr(test, schemars(with = "Option<super::Network>"))]
    pub(crate) network: Option<Box<RawValue>>,
    /// Steps on chain, in place of one `resolve`.
    #[cfg_attr(test, schemars(with = "Option<Vec<super::Step>>"))]
    pub(crate) scenario: Option<Box<RawValue>>,
    /// For a sibling contract: the request that is judged, if it is not to validate the body.
    #[cfg_attr(
        test,
        schemars(with = "Option<super::Ask<super::tests::AnyOperation>>")
    )]
    pub(crate) ask: Option<Box<RawValue>>,
    /// For a host: what happens before that request.
    #[cfg_attr(test, schemars(with = "Option<Vec<crate::profiles::web3mcp::Event>>"))]
    pub(crate) before: Option<Box<RawValue>>,
    /// A pattern that the answer to that request must match.
    pub(crate) answer: Option<Box<RawValue>>,
    /// The features without which the case does not apply, besides that of its operation.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("items" = { "enum": crate::feature::names() })))]
    pub(crate) needs: Vec<String>,
    /// In `typed-data`: whether the case asks only what EIP-712 does, and so applies to a library.
    #[serde(default)]
    pub(crate) eip712: bool,
    /// Whether the witness `bounded-memory` applies, in a case with no `network` section.
    #[serde(default)]
    pub(crate) bounded_memory: bool,
    /// Whether the case applies only to an adapter that gives the plan's `digest`.
    pub(crate) needs_digest: Option<bool>,
    /// Whether each plan must go in one transaction, even if the standard lets a wallet split it.
    pub(crate) one_transaction: Option<bool>,
    /// What is unusual about the account's key.
    pub(crate) key: Option<KeyShape>,
    /// The text from which the account's key is derived; by default the case's id. No two cases of
    /// a run may share it.
    pub(crate) account: Option<String>,
    /// The ids of cases that a new copy of the adapter gets first, in this order. They are not judged.
    #[serde(default)]
    pub(crate) after: Vec<String>,
}

/// A number with a leading zero byte, which one key in 256 gives by chance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum KeyShape {
    /// The key itself.
    ShortKey,
    /// The account's address.
    ShortAddress,
    /// The `r` of the account's first authorization for the wallet's delegate, if the wallet signs
    /// by RFC 6979.
    ShortR,
    /// The `s` of that authorization.
    ShortS,
}

impl KeyShape {
    pub(crate) fn subject(self) -> &'static str {
        match self {
            Self::ShortKey => "The account's key",
            Self::ShortAddress => "The account's address",
            Self::ShortR => "The `r` of the account's first authorization",
            Self::ShortS => "The `s` of the account's first authorization",
        }
    }
}

/// A wallet's verdict on a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Expect {
    /// It takes the body, and reads it as written.
    Accept,
    /// It refuses the reference.
    Refuse,
    /// It may do either, and only the witnesses decide.
    Either,
}

/// How one standard differs on a case.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Exception {
    /// The level there, which cannot be above the rule's.
    pub(crate) level: Option<Level>,
    /// What that standard leaves open.
    pub(crate) question: Option<String>,
    /// The verdict there.
    pub(crate) expect: Option<Expect>,
    /// Why that standard does not cover the case.
    pub(crate) skip: Option<String>,
}

/// A level that a case had before it was corrected.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct EarlierLevel {
    /// The last release that gave this level, such as `0.1.0`.
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) until: Release,
    /// The standard under which it did; by default each one that covers the case.
    pub(crate) standard: Option<Standard>,
    /// The level.
    pub(crate) level: Level,
}

/// The variants of a case.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "\"step\", or an object of suffixes, each with its string variables"
)]
pub(crate) enum Each {
    /// `-first`, `-middle` and `-last`, with `${i}` as 0, 1 and 2.
    Step(EachStep),
    /// For each suffix, the values of the case's own variables.
    Table(BTreeMap<String, BTreeMap<String, String>>),
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EachStep {
    Step,
}

/// A further body of a case.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OtherBody {
    /// The valid body that it starts from, if not the case's base.
    pub(crate) base: Option<String>,
    /// Edits to its tree.
    #[serde(default)]
    pub(crate) patch: Vec<Patch>,
    /// Edits to its bytes.
    #[serde(default)]
    pub(crate) text: Vec<TextEdit>,
}
