use std::sync::{Arc, OnceLock};

use crate::format::{
    CaseSpec, Expect, KeyShape, LocalFile, Network, Patch, Proxy, Step, TextEdit, Witness,
};
use crate::release::Release;
use crate::topic::Topic;
use crate::{
    CaseError, Description, Feature, Kind, Level, Profile, Rule, SUITE_VERSION, Standard, Traits,
};

/// One test of a wallet.
#[derive(Debug)]
pub struct Case {
    pub(crate) id: String,
    pub(crate) rule: &'static Rule,
    pub(crate) topic: Arc<Topic>,
    pub(crate) spec: CaseSpec,
    /// The text of `spec`, for a topic that reuses the case.
    pub(crate) source: Box<str>,
    pub(crate) is_builtin: bool,
    /// The suffix that `each` gave the name.
    pub(crate) variant: Option<String>,
    /// The twin's full id.
    pub(crate) twin: Option<String>,
    /// The two sections with their templates still in them.
    pub(crate) network: Option<Network>,
    pub(crate) scenario: Option<Vec<Step>>,
    pub(crate) kind: Kind,
    /// The feature that the operation needs, and those that the case lists.
    pub(crate) operation_feature: Option<Feature>,
    pub(crate) needs: Vec<Feature>,
    /// Both are worked out when they are first needed.
    pub(crate) description: OnceLock<Description>,
    pub(crate) traits: OnceLock<Traits>,
}

impl Case {
    /// The stable id, such as `plan/quantity/hex-value`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The profile, which is the first part of the id.
    pub fn profile(&self) -> Profile {
        self.topic.profile
    }

    /// The rule that the case cites.
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// What kind of mistake the case catches.
    pub fn why(&self) -> &str {
        &self.spec.why
    }

    /// The suite version that added the case.
    pub fn since(&self) -> &str {
        self.spec.since.as_ref().unwrap_or(&self.topic.since)
    }

    /// The id of the accepted case from which this one differs in one way.
    pub fn twin(&self) -> Option<&str> {
        self.twin.as_deref()
    }

    /// The case's level, or `None` if `standard` does not cover it.
    pub fn level(&self, standard: Standard) -> Option<Level> {
        let exception = self.spec.standards.get(&standard);
        if exception.is_some_and(|it| it.skip.is_some()) || !standard.has(self.profile()) {
            return None;
        }
        let highest = self.rule.standards.get(&standard)?.level;
        let own = exception.and_then(|it| it.level).or(self.spec.level);
        Some(match self.question(standard) {
            Some(_) => Level::Open,
            None => own.map_or(highest, |own| own.max(highest)),
        })
    }

    /// What `standard` leaves open, if the case asks a question.
    pub fn question(&self, standard: Standard) -> Option<&str> {
        match self.spec.standards.get(&standard) {
            Some(exception) if exception.question.is_some() || exception.expect.is_some() => {
                exception.question.as_deref()
            }
            _ => self.spec.question.as_deref(),
        }
    }
}

#[doc(hidden)]
impl Case {
    /// The level that `release`, such as `0.1.0`, gave the case.
    ///
    /// It is `None` if `standard` does not cover the case, or if the case is the suite's own and
    /// was added later. Anything but an earlier version gives the present [`level`](Self::level).
    pub fn level_in_release(&self, standard: Standard, release: &str) -> Option<Level> {
        let present = self.level(standard);
        let release = Release::parse(release);
        if release.is_none() || release >= Release::parse(SUITE_VERSION) {
            return present;
        }
        if self.is_builtin && release < Release::parse(self.since()) {
            return None;
        }
        let earlier = (self.spec.earlier_levels.iter())
            .filter(|it| it.standard.map_or(present.is_some(), |it| it == standard))
            .filter(|it| release <= Some(it.until))
            .min_by_key(|it| (it.until, it.standard.is_none()));
        earlier.map(|it| it.level).or(present)
    }

    /// The verdict that a case without a scenario expects; `None` if either will do.
    pub fn expect(&self, standard: Standard) -> Option<Expect> {
        if self.level(standard)? == Level::Open {
            return None;
        }
        let exception = self.spec.standards.get(&standard);
        exception.and_then(|it| it.expect).or(self.spec.expect)
    }

    /// Whether a wallet that does nothing at all would meet the case's expectation.
    pub fn expects_refusal(&self, standard: Standard) -> bool {
        match &self.scenario {
            Some(steps) => self.question(standard).is_none() && Step::only_refusals(steps),
            None => matches!(self.expect(standard), Some(Expect::Refuse | Expect::Either)),
        }
    }

    /// Whether the case is the suite's own, and not a user's.
    pub fn is_builtin(&self) -> bool {
        self.is_builtin
    }

    /// Whether the case is one of several that one declaration expands to.
    pub fn is_variant(&self) -> bool {
        self.variant.is_some()
    }

    /// The artifact type that the called tool accepts.
    pub fn artifact_type(&self) -> &str {
        let of_sibling = || self.profile().sibling()?.artifact_type;
        let own = self.spec.artifact_type.as_deref().or_else(of_sibling);
        own.unwrap_or(match self.profile() {
            Profile::Reads => "read_calls",
            Profile::Tokens => "token_list",
            _ => "execution_plan",
        })
    }

    /// Each edit that makes the case of its base, with its templates still in it.
    pub(crate) fn edits(&self) -> Vec<String> {
        let spec = &self.spec;
        let lines = |part: &str, patches: &[Patch], edits: &[TextEdit]| {
            let patches = patches.iter().map(ToString::to_string);
            let all = patches.chain(edits.iter().map(ToString::to_string));
            Vec::from_iter(all.map(|it| format!("{part}: {it}")))
        };
        [
            lines("body", &spec.patch, &spec.text),
            Vec::from_iter(spec.url.iter().map(|it| format!("URL: {it}"))),
            lines("URL", &[], &spec.url_text),
            lines("reference", &spec.envelope, &spec.envelope_text),
        ]
        .concat()
    }

    /// The names of the further bodies.
    pub fn body_names(&self) -> impl Iterator<Item = &str> {
        self.spec.bodies.keys().map(String::as_str)
    }

    /// Whether the case stages test hosts.
    pub fn needs_network(&self) -> bool {
        self.network.is_some() || self.profile() == Profile::Fetch
    }

    /// Whether the case's URL names a file that holds the body.
    pub fn needs_file(&self) -> bool {
        self.spec
            .url
            .as_ref()
            .is_some_and(|url| url.contains("${file}"))
    }

    /// That file.
    pub fn file(&self) -> &LocalFile {
        &self.spec.file
    }

    /// Whether the reference depends on the response's encoded bytes.
    pub fn refers_to_wire(&self) -> bool {
        self.source.contains("${wire}")
    }

    /// How the case is played.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The features that an adapter must have for the case.
    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.operation_feature.iter().chain(&self.needs)
    }

    /// Whether the case applies only to an adapter that gives the plan's `digest`.
    pub fn needs_digest(&self) -> bool {
        self.spec.needs_digest == Some(true)
    }

    /// Whether each plan must go in one transaction, even if the standard lets a wallet split it.
    pub fn needs_one_transaction(&self) -> bool {
        self.spec.one_transaction == Some(true)
    }

    /// What is unusual about the account's key.
    pub fn key_shape(&self) -> Option<KeyShape> {
        self.spec.key
    }

    /// The text from which the account's key is derived, if that is not the name of the run.
    pub fn account_seed(&self) -> Option<&str> {
        self.spec.account.as_deref()
    }

    /// The ids of the cases that the same copy of the adapter must get first.
    pub fn after(&self) -> &[String] {
        &self.spec.after
    }

    /// Whether the case is one `resolve`, whose reference holds all that it needs.
    pub fn is_inline(&self) -> bool {
        self.kind == Kind::Resolve && !self.needs_network() && !self.needs_file()
    }

    /// Whether the case only gives its body to the validator of a sibling contract.
    pub fn is_validation(&self) -> bool {
        matches!(self.kind, Kind::Ask(_)) && self.operation_feature.is_none()
    }

    /// Whether the reference is any other than the usual one for the body.
    pub fn edits_reference(&self) -> bool {
        let spec = &self.spec;
        let edits = spec.url_text.len() + spec.envelope.len() + spec.envelope_text.len();
        spec.url.is_some() || edits > 0
    }

    /// Whether the case takes many MiB, so that few may run at once.
    pub fn is_large(&self) -> bool {
        self.spec.large
    }

    /// Whether the wallet's peak memory is a witness.
    pub fn measures_memory(&self) -> bool {
        self.spec.bounded_memory || self.has_witness(&Witness::BoundedMemory)
    }

    /// Whether the case's `network` section lists `witness`.
    pub fn has_witness(&self, witness: &Witness) -> bool {
        (self.network.iter()).any(|it| it.witness.contains(witness))
    }

    /// The proxy that the wallet's environment names.
    pub fn proxy(&self) -> Option<Proxy> {
        self.network.as_ref()?.proxy
    }

    /// Why one of the case's witnesses could never fire, if one could not.
    pub fn idle_witness(&self) -> Option<&'static str> {
        self.network.as_ref()?.idle_witness(self.kind)
    }

    /// Whether a right wallet spends the case waiting for its own time-out.
    pub fn is_slow(&self) -> bool {
        self.network.as_ref().is_some_and(Network::stalls)
            || self.scenario.iter().flatten().any(Step::stalls)
    }

    pub(crate) fn error(&self, field: &str, cause: impl ToString) -> CaseError {
        CaseError::new(
            format!("{}: case `{}`: {field}", self.topic.file, self.id),
            cause,
        )
    }
}
