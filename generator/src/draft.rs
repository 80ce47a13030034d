//! An input under construction.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan_conformance_json::{Json, object, raw, string};
use sha3::{Digest, Keccak256};

use crate::Verdict;
use crate::choices::Choices;
use crate::spelling::Spelling;
use crate::valid::{self, scalars};

pub(crate) const BASE64_HEADER: &str = "data:application/json;base64,";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Plan,
    Reads,
    Tokens,
}

impl Subject {
    pub(crate) fn artifact_type(self) -> &'static str {
        match self {
            Self::Plan => "execution_plan",
            Self::Reads => "read_calls",
            Self::Tokens => "token_list",
        }
    }

    pub(crate) fn profile(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Reads => "reads",
            Self::Tokens => "tokens",
        }
    }
}

/// The layers of an input. Each is derived from the one before, unless a twist has set it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layers {
    pub(crate) subject: Subject,
    pub(crate) tree: Json,
    pub(crate) body: Vec<u8>,
    pub(crate) url: Option<String>,
    pub(crate) envelope: Option<Json>,
}

impl Layers {
    pub(crate) fn url(&self) -> String {
        self.url.clone().unwrap_or_else(|| {
            let mut url = BASE64_HEADER.to_owned();
            STANDARD.encode_string(&self.body, &mut url);
            url
        })
    }

    /// The envelope that describes the body as it is now.
    pub(crate) fn correct_envelope(&self) -> Json {
        let digest = string(keccak(&self.body));
        object([
            ("kind", string("artifact_reference")),
            ("artifact_type", string(self.subject.artifact_type())),
            ("url", string(self.url())),
            (
                "integrity",
                object([("algorithm", string("keccak256")), ("value", digest)]),
            ),
            ("bytes", raw(self.body.len())),
        ])
    }
}

pub(crate) fn keccak(bytes: impl AsRef<[u8]>) -> String {
    const_hex::encode_prefixed(Keccak256::digest(bytes))
}

pub(crate) struct Draft<'a> {
    /// The twist's choices. They have bytes of their own, so that the document can shrink alone.
    pub(crate) choices: Choices<'a>,
    /// The document's choices.
    pub(crate) content: Choices<'a>,
    pub(crate) layers: Layers,
    pub(crate) spelling: Spelling,
    pub(crate) verdict: Verdict,
    /// The chain of the valid document.
    pub(crate) chain_id: String,
    /// Its account, in lower case.
    pub(crate) sender: String,
    /// Which value of its list the twist took, if it has one.
    pub(crate) form: Option<&'static str>,
    is_written: bool,
    /// Whether the twist must stop before it adds its defect.
    is_twin: bool,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(
        subject: Subject,
        choices: Choices<'a>,
        content: Choices<'a>,
        is_twin: bool,
    ) -> Self {
        let document = match subject {
            Subject::Plan => valid::plan::plan,
            Subject::Reads => valid::reads::bundle,
            Subject::Tokens => valid::tokens::list,
        };
        Self::around(document, subject, choices, content, is_twin)
    }

    /// A draft of any valid document, in some spelling and order of keys.
    pub(crate) fn around(
        document: impl FnOnce(&mut Choices<'_>) -> Json,
        subject: Subject,
        choices: Choices<'a>,
        mut content: Choices<'a>,
        is_twin: bool,
    ) -> Self {
        let spelling = Spelling::draw(&mut content);
        let order = content.one_in(4).then(|| content.rng()).flatten();
        let mut tree = document(&mut content);
        if let Some(mut rng) = order {
            crate::spelling::shuffle(&mut tree, &mut rng);
        }
        let [chain_id, sender] = [("chain_id", "1"), ("sender", scalars::SENDER)]
            .map(|(key, usual)| tree.get(key).map_or(usual, Json::text).to_ascii_lowercase());
        Self {
            choices,
            content,
            layers: Layers {
                subject,
                tree,
                body: Vec::new(),
                url: None,
                envelope: None,
            },
            spelling,
            verdict: Verdict::Accept,
            chain_id,
            sender,
            form: None,
            is_written: false,
            is_twin,
        }
    }

    /// Declares that what the twist does next has this verdict. A twin ends here, still valid.
    pub(crate) fn expect(&mut self, verdict: Verdict) -> Option<()> {
        if self.is_twin && verdict != Verdict::Accept {
            return None;
        }
        self.verdict = verdict;
        Some(())
    }

    /// One of these values. It must be the twist's first choice.
    pub(crate) fn pick_form(&mut self, forms: &[&'static str]) -> &'static str {
        self.form.insert(self.choices.pick(forms))
    }

    pub(crate) fn must_refuse(&mut self) -> Option<()> {
        self.expect(Verdict::Refuse)
    }

    pub(crate) fn may_refuse(&mut self) -> Option<()> {
        self.expect(Verdict::Either)
    }

    /// A size at or near `cap`, with the verdict that it calls for. A twin stops at the cap.
    pub(crate) fn near(&mut self, cap: usize) -> usize {
        let size = cap.saturating_add_signed(self.choices.pick(&[0, 1, 0, 1, 1, -1, 2, -2]));
        match size > cap && self.must_refuse().is_none() {
            true => cap,
            false => size,
        }
    }

    /// Writes the body compactly, so that every way to measure a part of it gives one size.
    pub(crate) fn write_compactly(&mut self) {
        self.spelling = Spelling::default();
    }

    pub(crate) fn tree(&mut self) -> &mut Json {
        debug_assert!(!self.is_written, "the tree no longer decides the body");
        &mut self.layers.tree
    }

    pub(crate) fn body(&mut self) -> &mut Vec<u8> {
        if !std::mem::replace(&mut self.is_written, true) {
            self.layers.body = self.spelling.clone().write(&self.layers.tree).into_bytes();
        }
        &mut self.layers.body
    }

    pub(crate) fn envelope(&mut self) -> &mut Json {
        self.body();
        let envelope = self.layers.envelope.take();
        let envelope = envelope.unwrap_or_else(|| self.layers.correct_envelope());
        self.layers.envelope.insert(envelope)
    }
}
