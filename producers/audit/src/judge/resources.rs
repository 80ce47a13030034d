//! Workflow resources and skills.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{NO_ROOT, contains_any, ensure, members};
use crate::scorecard::Scorecard;
use crate::session::Session;
use crate::web::Web;

/// The most workflow resources that are read, and the most skills.
const MAX_READ: usize = 200;
const MAX_FRONT_MATTER_BYTES: usize = 16 << 10;

pub(crate) fn list_changed(session: &Session, card: &mut Scorecard) {
    let capabilities = session.capabilities();
    let tools = capabilities.tools.and_then(|it| it.list_changed);
    let resources = capabilities.resources.and_then(|it| it.list_changed);
    for (subject, flag) in [("tools", tools), ("resources", resources)] {
        let rating = ensure(flag == Some(true), "`listChanged` is not advertised");
        card.rate("resources/list-changed", subject, rating);
    }
}

pub(crate) fn workflow(resources: &[Value], session: &Session, card: &mut Scorecard) {
    let mut uris = Vec::from_iter(uris(resources).filter(|it| within_skills(it).is_none()));
    // A catalogue of thousands must not crowd out the few documents.
    uris.sort_by_key(|uri| !contains_any(uri, &["doc", "workflow", "plan"]));
    let explains = |uri: &&str| {
        let text = session.read(uri).unwrap_or_default().to_lowercase();
        ["plan", "reference", "wallet"]
            .iter()
            .all(|it| text.contains(it))
    };
    let cause = "no resource, apart from skills, describes the workflow; add one that explains plans, references and the wallet";
    if uris.is_empty() {
        return card.missed("resources/workflow", "resources", cause);
    }
    card.rate_by_keywords(
        "resources/workflow",
        "resources",
        ensure(uris.iter().take(MAX_READ).any(explains), cause),
    );
}

pub(crate) fn has_skills(resources: &[Value]) -> bool {
    uris(resources).any(|it| skill_name(it).is_some())
}

pub(crate) fn skills(
    resources: &[Value],
    session: &Session,
    web: Option<&Web>,
    document: Option<&Value>,
    card: &mut Scorecard,
) {
    let listed = uris(resources).filter_map(|uri| Some((uri, skill_name(uri)?)));
    let usual = listed.map(|(uri, name)| (uri, format!("/skills/{name}/SKILL.md")));
    let mut skills = BTreeMap::from_iter(usual);
    skills.extend(document.into_iter().flat_map(skills_map));

    card.not_checkable("skills/front-matter", "the producer has no skill");
    card.not_checkable("skills/twice", "the producer has no skill");
    for (uri, link) in skills.into_iter().take(MAX_READ) {
        let text = match session.read(uri) {
            Ok(text) => text,
            Err(cause) => {
                card.missed("skills/twice", uri, cause);
                continue;
            }
        };
        card.rate("skills/front-matter", uri, front_matter(&text));
        match web.map(|web| (web, web.resolve(&link))) {
            None => card.not_checkable("skills/twice", NO_ROOT),
            Some((_, None)) => {
                card.not_checkable("skills/twice", "the copies are on another origin")
            }
            Some((web, Some(url))) => {
                let copy = web.get(&url, "text/markdown, */*");
                let rating = copy
                    .and_then(|it| ensure(it == text.as_bytes(), "it differs from the resource"));
                card.rate("skills/twice", url.as_str(), rating);
            }
        }
    }
}

fn uris(resources: &[Value]) -> impl Iterator<Item = &str> {
    resources.iter().filter_map(|it| it["uri"].as_str())
}

fn within_skills(uri: &str) -> Option<&str> {
    uri.strip_prefix("skill://")
        .or_else(|| Some(uri.split_once("/skills/")?.1))
}

fn skill_name(uri: &str) -> Option<&str> {
    let name = within_skills(uri)?.trim_end_matches("/SKILL.md");
    (!name.is_empty() && !name.contains(['/', '.'])).then_some(name)
}

/// The resource and the HTTP address of each skill that the discovery document lists.
fn skills_map(document: &Value) -> impl Iterator<Item = (&str, String)> {
    let map = members(document).find(|it| it.0.ends_with("skills") && it.1.is_object());
    let entries = map.and_then(|it| it.1.as_object()).into_iter().flatten();
    entries.filter_map(|(_, entry)| {
        let text = |words: &[&str]| {
            let mut named = members(entry).filter(|it| contains_any(&it.0, words));
            named.find_map(|it| it.1.as_str())
        };
        Some((
            text(&["resource", "uri"])?,
            text(&["http", "url"])?.to_owned(),
        ))
    })
}

fn front_matter(skill: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct FrontMatter {
        name: String,
        description: String,
    }

    let skill = skill.trim_start_matches('\u{feff}');
    let mut lines = skill[..skill.floor_char_boundary(MAX_FRONT_MATTER_BYTES)].lines();
    let is_fence = |it: &str| it.trim_end() == "---";
    ensure(
        lines.next().is_some_and(is_fence),
        "it does not start with `---`",
    )?;
    ensure(
        lines.clone().any(is_fence),
        "no `---` ends its front matter within 16 KiB",
    )?;
    let yaml = Vec::from_iter(lines.take_while(|it| !is_fence(it))).join("\n");
    let FrontMatter { name, description } =
        yaml_serde::from_str(&yaml).map_err(|it| format!("in its front matter: {it}"))?;
    let is_given = !name.trim().is_empty() && !description.trim().is_empty();
    ensure(is_given, "its `name` or its `description` is empty")
}
