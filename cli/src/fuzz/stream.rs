//! Which inputs a wallet gets, by what it claims, and which worker tries them.

use std::thread;

use plan_conformance_adapter::Identity;
use plan_conformance_cases::format::Expect;
use plan_conformance_cases::profiles::{calls, typed_data};
use plan_conformance_cases::{Case, Corpus, Feature, FeatureRole, Level, Standard, feature};
use plan_conformance_generator::whole::{
    Abilities, CallsAbilities, Document, Generated, Scenario, Target,
};
use plan_conformance_generator::{Focus, Recipe};
use plan_conformance_harness::driver::{Fuzzed, RunError, to_stderr};

use super::input::Input;
use super::stats::Tally;

const OF_RECIPES: [&str; 3] = ["plan", "reads", "tokens"];
const SIBLINGS: [&str; 3] = ["typed-data", "txkit", "web3mcp"];
/// Far below every contract's cap, so that another spelling still fits.
const MAX_DOCUMENT_BYTES: usize = 4096;
const MAX_WORKERS: u64 = 8;

pub(super) struct Schedule {
    /// The profiles that are fuzzed.
    pub(super) profiles: Vec<&'static str>,
    /// Each worker has a copy of the wallet, and shares its time among these streams.
    pub(super) workers: Vec<Vec<Stream>>,
}

/// An endless row of inputs. Any one of them can be made again from the seed and its index.
pub(super) struct Stream {
    source: Source,
    /// Its share of a worker's time.
    pub(super) share: u32,
    pub(super) tally: Tally,
}

enum Source {
    /// Each focus in turn.
    Recipes(Vec<Focus>),
    Cases(Target),
    /// The workers take the seed's scenarios in turn.
    Scenarios {
        abilities: Abilities,
        first: u64,
        step: u64,
    },
}

impl Schedule {
    pub(super) fn of_inputs(identity: &Identity, wallet: &mut Fuzzed) -> Result<Self, RunError> {
        let mut profiles = claimed(
            identity,
            &[OF_RECIPES.as_slice(), &["execute"], &SIBLINGS].concat(),
        );
        // The generated documents break rules of the draft, which a library need not keep.
        profiles.retain(|&it| {
            it != "typed-data" || !identity.has_feature(typed_data::EIP712_ONLY.name)
        });
        let decoders = [("reads", Target::Reads), ("execute", Target::Reverts)];
        let mut decoders =
            Vec::from_iter(decoders.into_iter().filter(|it| profiles.contains(&it.0)));
        if !decoders.is_empty() && !wallet.prepare_chains()? {
            to_stderr("note: the decoders are skipped, since there is no anvil");
            decoders.clear();
            profiles.retain(|&it| it != "execute");
        }

        let mut others = Vec::from_iter(
            decoders
                .into_iter()
                .map(|it| Stream::new(Source::Cases(it.1), 1, Tally::Decoders)),
        );
        // More of the kinds that have more to find.
        let shares = [
            ("plan", Focus::Plans, 8),
            ("plan", Focus::Envelopes, 2),
            ("plan", Focus::DataUris, 1),
            ("reads", Focus::ReadBundles, 4),
            ("tokens", Focus::TokenLists, 1),
        ];
        let shares = shares.into_iter().filter(|it| profiles.contains(&it.0));
        let round = Vec::from_iter(shares.flat_map(|(_, focus, share)| vec![focus; share]));
        let mut small = Vec::new();
        if !round.is_empty() {
            small.push(Stream::new(Source::Recipes(round), 1, Tally::Small));
            others.push(Stream::new(
                Source::Recipes(vec![Focus::Caps]),
                3,
                Tally::Large,
            ));
            others.push(Stream::new(
                Source::Recipes(vec![Focus::Depth]),
                1,
                Tally::Large,
            ));
        }
        if SIBLINGS.iter().any(|it| profiles.contains(it)) {
            let corpus = Corpus::builtin()?;
            let cases = corpus
                .cases()
                .iter()
                .filter(|it| profiles.contains(&it.profile().name()));
            let target = Target::Siblings(cases.filter_map(valid_document).collect());
            others.push(Stream::new(Source::Cases(target), 1, Tally::Validators));
        }
        if others.is_empty() {
            return Err(none_claimed(
                "plan, reads, tokens, execute, typed-data, txkit, web3mcp",
            ));
        }
        // Small inputs have a worker to themselves, so that they never wait.
        Ok(Self {
            profiles,
            workers: vec![small, others],
        })
    }

    pub(super) fn of_scenarios(identity: &Identity, wallet: &mut Fuzzed) -> Result<Self, RunError> {
        let profiles = claimed(identity, &["execute", "policy", "calls"]);
        if profiles.is_empty() {
            return Err(none_claimed("execute, policy, calls"));
        }
        wallet.prepare_chains()?;
        let has = |it: Feature| identity.has_feature(it.name);
        let of_plans = Abilities {
            policy: profiles.contains(&"policy"),
            unknown_fate: has(feature::UNKNOWN_FATE),
            send_reference: has(feature::SEND_REFERENCE),
            any_rule_order: has(feature::ANY_RULE_ORDER),
            missing_delegate: has(feature::MISSING_DELEGATE),
            calls: None,
        };
        let of_calls = Abilities {
            missing_delegate: of_plans.missing_delegate,
            calls: Some(CallsAbilities {
                batches: has(calls::BATCHES),
                atomic: has(calls::ATOMIC),
                owner: has(calls::OWNER),
                from_and_chain: has(calls::FROM_AND_CHAIN),
            }),
            ..Abilities::default()
        };
        let mut kinds = Vec::new();
        kinds.extend((profiles != ["calls"]).then_some((of_plans, 6)));
        kinds.extend(profiles.contains(&"calls").then_some((of_calls, 2)));
        // A worker mostly waits for its wallet or its node, so it takes two to keep a core busy.
        let count =
            thread::available_parallelism().map_or(2, |it| (2 * it.get() as u64).min(MAX_WORKERS));
        let streams = |first| {
            let source = |abilities| Source::Scenarios {
                abilities,
                first,
                step: count,
            };
            Vec::from_iter(
                kinds
                    .iter()
                    .map(|&(it, share)| Stream::new(source(it), share, Tally::Scenarios)),
            )
        };
        let mut workers = Vec::from_iter((0..count).map(streams));
        if profiles.contains(&"execute") {
            workers[1].push(Stream::new(
                Source::Cases(Target::Failures),
                1,
                Tally::Decoders,
            ));
        }
        Ok(Self { profiles, workers })
    }

    /// Whether the input is for a profile that the wallet claims.
    pub(super) fn admits(&self, input: &Input) -> bool {
        !matches!(input, Input::Recipe(it) if !self.profiles.contains(&it.profile()))
    }
}

impl Stream {
    fn new(source: Source, share: u32, tally: Tally) -> Self {
        Self {
            source,
            share,
            tally,
        }
    }

    pub(super) fn input(&self, seed: u64, index: u64) -> Input {
        match &self.source {
            Source::Recipes(round) => {
                Recipe::seeded(round[(index % round.len() as u64) as usize], seed, index).into()
            }
            Source::Cases(target) => Input::Case(Generated::seeded(target.clone(), seed, index)),
            Source::Scenarios {
                abilities,
                first,
                step,
            } => Input::Scenario(Scenario::seeded(*abilities, seed, first + step * index)),
        }
    }
}

fn claimed(identity: &Identity, profiles: &[&'static str]) -> Vec<&'static str> {
    let is_claimed = |profile: &&str| {
        identity
            .profiles
            .iter()
            .any(|it| it.eq_ignore_ascii_case(profile))
    };
    profiles.iter().copied().filter(is_claimed).collect()
}

fn none_claimed(profiles: &str) -> RunError {
    RunError::Setup(format!(
        "the wallet claims none of the profiles that are fuzzed: {profiles}"
    ))
}

/// The body of a case that only gives it to a validator, which must accept it.
fn valid_document(case: &Case) -> Option<Document> {
    let is_valid = case.level(Standard::Ekubo) == Some(Level::Required)
        && case.expect(Standard::Ekubo) == Some(Expect::Accept);
    let needs_feature = case.features().any(|it| it.role != FeatureRole::OptOut);
    if !is_valid || !case.is_validation() || case.is_large() || needs_feature {
        return None;
    }
    let bindings = case.bindings(case.id());
    let body = case.body(None, &bindings).ok()?.bytes;
    let ask = case
        .sections(&bindings)
        .ok()?
        .into_iter()
        .find(|it| it.0 == "ask")
        .map(|it| it.1);
    // Further fields of the request, such as a digest, would not fit another spelling.
    let is_plain =
        body.len() <= MAX_DOCUMENT_BYTES && !ask.iter().any(|it| it.contains("\"with\""));
    is_plain.then(|| Document::new(case.profile().name(), str::from_utf8(&body).ok()?, ask))?
}
