//! Turns one case file into cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use plan_conformance_json::quoted;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::format::{CaseSpec, Each, FORMAT, Reuse, Step, TopicFile, parse, section};
use crate::limits::{FileTotal, Size, within_limit};
use crate::profiles::calls;
use crate::profiles::typed_data::EIP712_ONLY;
use crate::{Case, CaseError, Feature, Kind, Level, Profile, Standard, rules};

static BASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/bases");

/// What the cases of one file share.
#[derive(Debug)]
pub(crate) struct Topic {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) profile: Profile,
    pub(crate) since: String,
    base: Option<String>,
    bases: Arc<BTreeMap<String, Box<RawValue>>>,
}

/// What one file declares.
pub(crate) struct Loaded {
    pub(crate) cases: Vec<Case>,
    topic: Arc<Topic>,
    reuse: Vec<Reuse>,
}

impl Loaded {
    pub(crate) fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.reuse.is_empty()
    }

    /// The cases that the file takes over from those `known`.
    pub(crate) fn reused(&self, known: &[Case]) -> Result<Vec<Case>, CaseError> {
        let (mut cases, mut total) = (Vec::new(), FileTotal::default());
        for reuse in &self.reuse {
            let of_topic = Vec::from_iter(known.iter().filter(|it| it.topic.name == reuse.from));
            let Topic {
                file,
                name,
                profile,
                since,
                ..
            } = &*self.topic;
            let mut topic = None;
            for wanted in &reuse.cases {
                let id = format!("{}/{wanted}", reuse.from);
                let failed = |cause| CaseError::new(format!("{file}: reuse of `{id}`"), cause);
                let count = cases.len();
                for origin in of_topic
                    .iter()
                    .filter(|it| it.id == id || it.spec.name == *wanted)
                {
                    let topic = topic.get_or_insert_with(|| {
                        Arc::new(Topic {
                            file: file.clone(),
                            name: name.clone(),
                            profile: *profile,
                            since: since.clone(),
                            base: origin.topic.base.clone(),
                            bases: Arc::clone(&origin.topic.bases),
                        })
                    });
                    total.add_case(&origin.source).map_err(failed)?;
                    cases.push(take_over(topic, origin, reuse).map_err(failed)?);
                }
                if cases.len() == count {
                    return Err(failed("there is no such case".into()));
                }
            }
        }
        Ok(cases)
    }
}

/// `origin` as a case of `topic`. What it says of its own rule and standards stays behind.
fn take_over(topic: &Arc<Topic>, origin: &Case, reuse: &Reuse) -> Result<Case, String> {
    let own: CaseSpec = parse(&origin.source)?;
    let spec = CaseSpec {
        rule: reuse.rule.clone(),
        since: None,
        level: reuse.level.or(own.level),
        earlier_levels: Vec::new(),
        standards: BTreeMap::new(),
        needs: reuse.needs.clone(),
        one_transaction: Some(reuse.one_transaction),
        twin: None,
        each: None,
        ..own
    };
    let mut case = case(topic, &origin.source, spec, origin.variant.clone())?;
    let needs_twin = Standard::ALL.iter().any(|&it| case.expects_refusal(it));
    case.spec.twin = reuse.twin.clone().filter(|_| needs_twin);
    Ok(case)
}

impl Topic {
    /// The text of the base that a case names, or else of the topic's own.
    pub(crate) fn base(&self, name: Option<&String>) -> Result<&str, String> {
        let name = name
            .or(self.base.as_ref())
            .ok_or("neither the case nor its file names one")?;
        let shared = || BASES.get_file(format!("{name}.json"))?.contents_utf8();
        let own = self.bases.get(name).map(|it| it.get());
        own.or_else(shared)
            .ok_or_else(|| format!("there is no base `{name}`"))
    }
}

pub(crate) fn load(file: &str, bytes: &[u8]) -> Result<Loaded, CaseError> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let failed = |cause: String| CaseError::new(file, cause);
    let text = str::from_utf8(bytes).map_err(|cause| failed(format!("not UTF-8: {cause}")))?;
    let text = text.trim_start_matches('\u{feff}');
    let Version { format } = serde_json::from_str(text).map_err(|it| failed(it.to_string()))?;
    if format != FORMAT {
        let cause = format!("this release reads format {FORMAT}, not {format}; upgrade the suite");
        return Err(failed(cause));
    }
    let parsed: TopicFile = serde_json::from_str(text).map_err(|it| failed(it.to_string()))?;
    let (profile, _) = (parsed.topic.split_once('/'))
        .filter(|_| parsed.topic.split('/').all(is_name))
        .ok_or_else(|| {
            failed(format!(
                "`topic` is a path such as plan/quantity, of {NAME}"
            ))
        })?;
    let topic = Arc::new(Topic {
        file: file.to_owned(),
        profile: profile
            .parse()
            .map_err(|cause| failed(format!("topic: {cause}")))?,
        name: parsed.topic,
        since: parsed.since,
        base: parsed.base,
        bases: Arc::new(parsed.bases),
    });

    let (mut cases, mut total) = (Vec::new(), FileTotal::default());
    for (declaration, position) in parsed.cases.iter().zip(1..) {
        let source = declaration.get();
        expand(&topic, source, &mut cases, &mut total).map_err(|cause| {
            let line = text.find(source).map_or(0, |at| text[..at].lines().count());
            CaseError::new(format!("{file}: case {position}, from line {line}"), cause)
        })?;
    }
    let reuse = parsed.reuse;
    Ok(Loaded {
        cases,
        topic,
        reuse,
    })
}

const NAME: &str = "lower-case letters, digits and hyphens";

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn expand(
    topic: &Arc<Topic>,
    source: &str,
    cases: &mut Vec<Case>,
    total: &mut FileTotal,
) -> Result<(), String> {
    Size::of_text(source).check()?;
    let spec: CaseSpec = parse(source)?;
    let variants = match &spec.each {
        None => {
            total.add_case(source)?;
            cases.push(case(topic, source, spec, None)?);
            return Ok(());
        }
        Some(Each::Step(_)) => [("first", "0"), ("middle", "1"), ("last", "2")]
            .map(|(suffix, index)| (suffix.into(), [("i".into(), index.into())].into()))
            .to_vec(),
        Some(Each::Table(table)) => Vec::from_iter(table.clone()),
    };
    for (suffix, variables) in variants {
        let mut filled = source.to_owned();
        for (name, value) in &variables {
            let (name, escaped) = (format!("${{{name}}}"), quoted(value));
            // A value may hold the names of later variables, and so multiply.
            let added = filled.matches(&name).count().saturating_mul(escaped.len());
            within_limit(added)?;
            total.work.spend(filled.len() + added)?;
            filled = filled.replace(&name, &escaped[1..escaped.len() - 1]);
        }
        total.add_case(&filled)?;
        // Each variant would otherwise keep a copy of the whole table.
        let spec = CaseSpec {
            each: None,
            ..parse(&filled)?
        };
        cases.push(case(topic, &filled, spec, Some(suffix))?);
    }
    Ok(())
}

fn case(
    topic: &Arc<Topic>,
    source: &str,
    mut spec: CaseSpec,
    variant: Option<String>,
) -> Result<Case, String> {
    let name = variant
        .as_ref()
        .map_or(spec.name.clone(), |it| format!("{}-{it}", spec.name));
    if !is_name(&name) {
        return Err(format!("name: {name:?} may hold only {NAME}"));
    }
    let rule = rules().iter().find(|rule| rule.id == spec.rule);
    let rule = rule.ok_or_else(|| format!("rule: the catalogue has no {:?}", spec.rule))?;
    topic
        .base(spec.base.as_ref())
        .map_err(|cause| format!("base: {cause}"))?;
    match (spec.expect, &spec.question, &spec.scenario) {
        (None, None, None) => return Err("it needs `expect`, `question` or `scenario`".into()),
        (Some(_), Some(_), _) => {
            return Err("a case with a `question` must not have `expect`".into());
        }
        (Some(_), _, Some(_)) => {
            return Err("a case with a `scenario` has `expect` only in its steps".into());
        }
        _ if spec.level == Some(Level::Open) && spec.question.is_none() => {
            return Err("an open case needs a `question`".into());
        }
        _ => {}
    }
    let (kind, operation_feature) = classify(topic.profile, &spec)?;
    if let Some(steps) = spec.scenario.as_mut().filter(|_| kind == Kind::Calls) {
        let text = calls::scenario_for(steps.get()).map_err(|it| format!("scenario: {it}"))?;
        *steps = RawValue::from_string(text).map_err(|it| it.to_string())?;
    }
    let scenario: Option<Vec<Step>> = section("scenario", spec.scenario.as_deref())?;
    let steps = || scenario.iter().flatten();
    if kind != Kind::Calls && steps().any(Step::is_only_for_calls) {
        return Err("scenario: one of its steps is allowed only in a case of `calls`".into());
    }
    let beyond_eip712 =
        (topic.profile == Profile::TypedData && !spec.eip712).then_some(EIP712_ONLY);
    let implied = steps()
        .filter_map(|it| it.feature(kind))
        .chain(beyond_eip712);
    let needs = (spec.needs.iter().map(|it| Feature::named(it))).chain(implied.map(Ok));
    // Cases written for 0.1.0 lack these two fields, since that release took them from the rule.
    spec.needs_digest.get_or_insert(rule.id == "plan.digest");
    spec.one_transaction
        .get_or_insert(rule.id == "execute.batch.atomic");
    let case = Case {
        kind,
        operation_feature,
        needs: needs.collect::<Result<_, _>>()?,
        id: format!("{}/{name}", topic.name),
        rule,
        topic: Arc::clone(topic),
        variant,
        is_builtin: false,
        description: Default::default(),
        traits: Default::default(),
        twin: None,
        network: section("network", spec.network.as_deref())?,
        scenario,
        source: source.into(),
        spec,
    };
    // Such a case of 0.1.0 must still load. It is not run.
    match case.idle_witness().filter(|_| case.since() != "0.1.0") {
        Some(cause) => Err(format!("network: {cause}")),
        None => Ok(case),
    }
}

/// The case's kind, and the feature that its operation needs.
fn classify(profile: Profile, spec: &CaseSpec) -> Result<(Kind, Option<Feature>), String> {
    let (kind, feature) = match (profile.sibling(), &spec.scenario) {
        (None, _) if spec.ask.is_some() || spec.answer.is_some() => {
            return Err(
                "`ask` and `answer` are allowed only in a case of a sibling contract".into(),
            );
        }
        (None, None) => (Kind::Resolve, None),
        (None, Some(_)) => (Kind::Scenario, None),
        (Some(_), Some(_)) if profile != Profile::Calls => {
            return Err(format!(
                "`scenario` is not allowed in a case of `{profile}`"
            ));
        }
        (Some(contract), _) => (contract.classify)(spec)?,
    };
    if spec.before.is_some() && !matches!(kind, Kind::Host(_)) {
        return Err("`before` is allowed only in a case for a host".into());
    }
    Ok((kind, feature))
}
