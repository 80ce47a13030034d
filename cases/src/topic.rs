//! Turns one case file into cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::format::{Ask, CaseSpec, Each, Event, FORMAT, Feature, Operation, TopicFile};
use crate::json::quoted;
use crate::{Case, CaseError, Level, Profile, rules};

static BASES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/bases");

/// What the cases of one file share.
#[derive(Debug)]
pub(crate) struct Topic {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) profile: Profile,
    pub(crate) since: String,
    base: Option<String>,
    bases: BTreeMap<String, Box<RawValue>>,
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

pub(crate) fn load(file: &str, bytes: &[u8]) -> Result<Vec<Case>, CaseError> {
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
        bases: parsed.bases,
    });

    let mut cases = Vec::new();
    for (declaration, position) in parsed.cases.iter().zip(1..) {
        let source = declaration.get();
        expand(&topic, source, &mut cases).map_err(|cause| {
            let line = text.find(source).map_or(0, |at| text[..at].lines().count());
            CaseError::new(format!("{file}: case {position}, from line {line}"), cause)
        })?;
    }
    Ok(cases)
}

/// Parses a part of a file. Its lines are not the file's, so an error gives a path instead.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        let message = error.to_string();
        message
            .rsplit_once(" at line ")
            .map_or(&*message, |it| it.0)
            .to_owned()
    })
}

const NAME: &str = "lower-case letters, digits and hyphens";

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn expand(topic: &Arc<Topic>, source: &str, cases: &mut Vec<Case>) -> Result<(), String> {
    let spec: CaseSpec = parse(source)?;
    let variants = match &spec.each {
        None => {
            cases.push(case(topic, spec, None)?);
            return Ok(());
        }
        Some(Each::Step(_)) => [("first", "0"), ("middle", "1"), ("last", "2")]
            .map(|(suffix, index)| (suffix.into(), [("i".into(), index.into())].into()))
            .to_vec(),
        Some(Each::Table(table)) => Vec::from_iter(table.clone()),
    };
    for (suffix, variables) in variants {
        let filled = variables
            .iter()
            .fold(source.to_owned(), |text, (name, value)| {
                let escaped = quoted(value);
                text.replace(&format!("${{{name}}}"), &escaped[1..escaped.len() - 1])
            });
        cases.push(case(topic, parse(&filled)?, Some(suffix))?);
    }
    Ok(())
}

fn case(topic: &Arc<Topic>, spec: CaseSpec, variant: Option<String>) -> Result<Case, String> {
    fn section<T: DeserializeOwned>(
        name: &str,
        raw: Option<&RawValue>,
    ) -> Result<Option<T>, String> {
        let parsed = raw.map(|it| parse(it.get())).transpose();
        parsed.map_err(|cause| format!("{name}: {cause}"))
    }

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
        (Some(_), Some(_), _) => return Err("a case with a `question` has no `expect`".into()),
        (Some(_), _, Some(_)) => return Err("a scenario's steps hold its expectations".into()),
        _ if spec.level == Some(Level::Open) && spec.question.is_none() => {
            return Err("an open case names its `question`".into());
        }
        _ => {}
    }
    let ask: Option<Ask> = section("ask", spec.ask.as_deref())?;
    let operation = ask.map(|it| it.op).or(Operation::usual(topic.profile));
    let is_hosted = operation.and_then(Operation::feature) == Some(Feature::Host);
    match (
        operation,
        section::<Vec<Event>>("before", spec.before.as_deref())?,
    ) {
        (Some(op), _) if op.profile() != topic.profile || spec.scenario.is_some() => {
            return Err(format!(
                "ask: it goes with a case of `{}` that has no `scenario`",
                op.profile()
            ));
        }
        (_, Some(_)) if !is_hosted => return Err("before: only a Web3MCP host has a past".into()),
        (None, _) if spec.answer.is_some() => {
            return Err("answer: only a case of a sibling contract has one".into());
        }
        _ => {}
    }
    Ok(Case {
        operation,
        id: format!("{}/{name}", topic.name),
        rule,
        topic: Arc::clone(topic),
        variant,
        is_builtin: false,
        twin: None,
        network: section("network", spec.network.as_deref())?,
        scenario: section("scenario", spec.scenario.as_deref())?,
        spec,
    })
}
