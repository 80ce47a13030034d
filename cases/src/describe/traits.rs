//! What a case is made of, in a form that can be compared with another case's.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use plan_conformance_json::Json;
use serde_json::value::RawValue;

use crate::format::{PatchOp, TextEdit};
use crate::{Case, Kind};

/// The parts of a case, as its file writes them.
#[derive(Debug, Default)]
pub struct Traits {
    /// A hash of the base, of each edit to it, and of each thing that the hosts do.
    pub input: Vec<u64>,
    /// A hash of each step without its expectation.
    pub actions: Vec<u64>,
    /// The kind of each step, with the kind of its expectation.
    pub demands: Vec<String>,
    /// The fields that the case edits, without the positions in lists. Empty for a scenario.
    pub fields: String,
}

#[doc(hidden)]
impl Case {
    /// The parts of the case.
    pub fn traits(&self) -> &Traits {
        self.traits.get_or_init(|| self.take_apart())
    }

    fn take_apart(&self) -> Traits {
        let spec = &self.spec;
        let base = self.base_text();
        let (mut traits, mut input) = (Traits::default(), Vec::new());
        input.push(format!("{:?} {} {base}", self.kind, self.artifact_type()));
        let patches = spec.patch.iter().map(|it| ("body", it));
        for (part, patch) in patches.chain(spec.envelope.iter().map(|it| ("reference", it))) {
            input.push(match patch.op {
                // What is too many or too long stays so when it grows.
                PatchOp::Repeat | PatchOp::Pad => {
                    format!("{part} {:?} {} {:?}", patch.op, patch.path, patch.with)
                }
                _ => format!("{part} {patch}"),
            });
            if !self.kind.has_steps() {
                let field = format!(
                    "{part}{} ",
                    patch.path.replace(|it: char| it.is_ascii_digit(), "")
                );
                traits.fields += &field;
            }
        }
        for (part, edits) in [
            ("body", &spec.text),
            ("url", &spec.url_text),
            ("reference", &spec.envelope_text),
        ] {
            input.extend(edits.iter().map(|it| format!("{part} {it:?}")));
        }
        input.extend(spec.url.clone());
        input.extend(spec.bodies.iter().map(|it| format!("{it:?}")));
        input.extend(spec.key.map(|it| format!("{it:?}")));
        input.extend(spec.after.clone());
        input.extend(self.needs_file().then(|| format!("{:?}", spec.file)));
        input.extend(self.needs_network().then(|| "fetched".into()));
        input.extend(
            self.needs_one_transaction()
                .then(|| "one transaction".into()),
        );
        if let Some(Json::Object(members)) = tree(spec.network.as_deref()) {
            let behaviour = members.iter().filter(|it| it.0 != "witness");
            input.extend(behaviour.map(|it| format!("{} {}", it.0, it.1.compact())));
        }
        if matches!(self.kind, Kind::Ask(_) | Kind::Sign(_) | Kind::Host(_)) {
            let parts =
                [&spec.before, &spec.ask].map(|it| tree(it.as_deref()).map(|it| it.compact()));
            input.push(format!("{parts:?}"));
        }
        for step in tree(spec.scenario.as_deref()).iter().flat_map(Json::items) {
            let (kind, mut fields) = (kind_of(step), step.clone());
            let expected = step.get(&kind).and_then(|it| it.get("expect"));
            traits.demands.push(format!(
                "{kind} {}",
                expected.map(kind_of).unwrap_or_default()
            ));
            if let Some(inner @ Json::Object(_)) = fields.child_mut(&kind) {
                inner.remove("expect");
            }
            traits.actions.push(hash(&fields.compact()));
        }
        traits.input = input.iter().map(|it| hash(it)).collect();
        traits
    }

    pub(super) fn base_text(&self) -> &str {
        self.topic.base(self.spec.base.as_ref()).unwrap_or_default()
    }

    /// The id without the suffix of a variant.
    pub fn declaration(&self) -> &str {
        let suffix = self
            .variant
            .as_ref()
            .and_then(|it| self.id.strip_suffix(it.as_str()));
        suffix.unwrap_or(&self.id)
    }

    /// Whether the case makes its input long, as one does that looks for a wallet's limit.
    pub fn tests_a_limit(&self) -> bool {
        let spec = &self.spec;
        let mut patches = spec.patch.iter().chain(&spec.envelope);
        spec.large
            || patches.any(|it| matches!(it.op, PatchOp::Repeat | PatchOp::Pad))
            || spec.text.iter().any(|it| matches!(it, TextEdit::PadTo(_)))
    }

    /// The names of the fields, functions and methods that the case is about, for a search.
    pub fn keywords(&self) -> BTreeSet<&str> {
        let not_in_name = |it: char| !it.is_ascii_alphanumeric() && it != '_';
        let is_name =
            |it: &&str| (2..40).contains(&it.len()) && it.starts_with(char::is_alphabetic);
        let has_parts =
            |it: &&str| it.contains('_') || it.bytes().skip(1).any(|it| it.is_ascii_uppercase());
        let patches = self.spec.patch.iter().chain(&self.spec.envelope);
        let fields = patches.flat_map(|it| it.path.split(not_in_name));
        let others = self.source.split(not_in_name).filter(has_parts);
        let method = (self.kind == Kind::Calls).then_some("wallet_sendCalls");
        fields.chain(others).chain(method).filter(is_name).collect()
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn tree(section: Option<&RawValue>) -> Option<Json> {
    Json::parse(section?.get()).ok()
}

/// The name of an enum's variant, as serde writes it.
fn kind_of(value: &Json) -> String {
    match value {
        Json::Object(members) => members.first().map(|it| it.0.clone()),
        other => other.as_string(),
    }
    .unwrap_or_default()
}
