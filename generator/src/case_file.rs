//! Writes a recipe as a case file, which gives the wallet the same bytes again.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use plan_conformance_json::{Json, object, quoted, raw, string};

use crate::draft::{Layers, keccak};
use crate::template::{Names, template};
use crate::valid::scalars::SENDER;
use crate::{Recipe, Verdict};

/// An array with more items is written as a `repeat`.
const SHORT_ARRAY: usize = 12;
/// Stands for an item's position in the text of a repeated item.
const POSITION: &str = "\u{10fffd}";

/// A file for `plan-conformance run --cases`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CaseFile {
    /// A file name that no other recipe's file has.
    pub name: String,
    /// The id of the case that holds the recipe. The file may hold its twin too.
    pub id: String,
    /// The JSON text.
    pub text: String,
}

/// What a saved input is called, and how it is played.
#[derive(Debug, Clone, Copy)]
pub struct Heading<'a> {
    /// The case's name.
    pub name: &'a str,
    /// Its `why`.
    pub why: &'a str,
    /// Whether the wallet's fault is the memory that it takes.
    pub watches_memory: bool,
    /// The ids of the cases that the wallet must get first.
    pub after: &'a [String],
}

impl<'a> Heading<'a> {
    /// For an input that stands alone, and whose answer is judged.
    pub fn new(name: &'a str, why: &'a str) -> Self {
        Self {
            name,
            why,
            watches_memory: false,
            after: &[],
        }
    }

    /// The start of the case.
    pub(crate) fn case(&self, rule: &str) -> Json {
        let mut case = object([
            ("name", string(self.name)),
            ("rule", string(rule)),
            ("why", string(self.why)),
        ]);
        if !self.after.is_empty() {
            case.set(
                "after",
                Json::Array(self.after.iter().map(string).collect()),
            );
        }
        case
    }
}

impl CaseFile {
    /// The last of `cases` is the one that matters. `bases` holds the topic's own as `b`.
    pub(crate) fn new(profile: &str, bases: &Json, cases: &[Json]) -> Self {
        let name = cases.last().map_or("", |it| it.text_at("name"));
        let (bases, cases) = (
            bases.compact(),
            Vec::from_iter(cases.iter().map(Json::compact)).join(",\n"),
        );
        let tag = tag(format!("{bases}{cases}"));
        let (topic, since) = (format!("{profile}/fuzz-{tag}"), env!("CARGO_PKG_VERSION"));
        Self {
            name: format!("{name}-{tag}.json"),
            id: format!("{topic}/{name}"),
            text: format!(
                "{{\"format\":1,\"topic\":\"{topic}\",\"since\":\"{since}\",\"base\":\"b\",\n\
                 \"bases\":{bases},\n\"cases\":[\n{cases}\n]}}\n"
            ),
        }
    }
}

impl Recipe {
    /// Writes the recipe as a case, with its accepted twin if it must be refused.
    pub fn to_case(&self, why: &str) -> CaseFile {
        self.to_case_under(&Heading::new(self.twist(), why))
    }

    /// Like [`to_case`](Self::to_case), for a wallet whose fault is the memory that it takes.
    pub fn to_memory_case(&self, why: &str) -> CaseFile {
        self.to_case_under(&Heading {
            watches_memory: true,
            ..Heading::new(self.twist(), why)
        })
    }

    #[doc(hidden)]
    pub fn to_case_under(&self, heading: &Heading<'_>) -> CaseFile {
        let twin = self.twin();
        let base = outline(&twin.layers.tree);
        let case = |heading: &Heading<'_>, layers: &Layers| {
            let mut case = heading.case(self.rule());
            for (key, value) in edits(&base, layers) {
                case.set(key, value);
            }
            case
        };

        let mut found = case(heading, &self.layers);
        if heading.watches_memory {
            found.set("bounded_memory", raw(true));
        }
        if self.body().len() > 2 << 20 {
            found.set("large", raw(true));
        }
        let cases = with_verdict(found, self.verdict(), heading, |it| case(it, &twin.layers));
        CaseFile::new(
            self.profile(),
            &object([("b", inline(&base, &sender_name()))]),
            &cases,
        )
    }
}

/// States what `found` expects, and puts its twin before it if it needs one.
pub(crate) fn with_verdict(
    mut found: Json,
    verdict: Verdict,
    heading: &Heading<'_>,
    twin: impl FnOnce(&Heading<'_>) -> Json,
) -> Vec<Json> {
    match verdict {
        Verdict::Accept => found.set("expect", string("accept")),
        Verdict::Refuse => found.set("expect", string("refuse")),
        Verdict::Either if heading.watches_memory => found.set("expect", string("either")),
        Verdict::Either => found.set("question", string("Is this input accepted?")),
    }
    if !matches!(found.text_at("expect"), "refuse" | "either") {
        return vec![found];
    }
    let mut twin = twin(&Heading::new("twin", "It is valid."));
    twin.set("expect", string("accept"));
    found.set("twin", string("twin"));
    vec![twin, found]
}

/// Eight hex digits that tell this text from others.
pub(crate) fn tag(text: impl AsRef<[u8]>) -> String {
    keccak(text)[2..10].into()
}

/// The fields of a case that turn `base` into each of the layers.
fn edits(base: &Json, layers: &Layers) -> Vec<(&'static str, Json)> {
    let (tree, names) = (&layers.tree, sender_name());
    let text = text_edits(tree.compact().as_bytes(), &layers.body, &names);
    let mut fields = vec![("patch", patch(base, tree, &names)), ("text", text)];
    if layers.url.is_some() {
        fields.push(("url", url_template(layers)));
    }
    if let Some(envelope) = &layers.envelope {
        let edits = patch(&layers.correct_envelope(), envelope, &body_names(layers));
        fields.push(("envelope", edits));
    }
    fields.retain(|it| it.1 != Json::Array(Vec::new()));
    fields
}

fn url_template(layers: &Layers) -> Json {
    string(template(layers.url().as_bytes(), &body_names(layers)))
}

fn sender_name() -> [(String, &'static str); 1] {
    [(SENDER.into(), "${sender}")]
}

fn body_names(layers: &Layers) -> [(String, &'static str); 4] {
    let body = &layers.body;
    [
        (STANDARD.encode(body), "${base64}"),
        (
            percent_encode(body, NON_ALPHANUMERIC).to_string(),
            "${percent}",
        ),
        (keccak(body), "${keccak}"),
        (SENDER.into(), "${sender}"),
    ]
}

fn text_edits(compact: &[u8], body: &[u8], names: &Names) -> Json {
    let edit = match (body.strip_prefix(compact), body.strip_suffix(compact)) {
        (Some([]), _) => return Json::Array(Vec::new()),
        (Some(suffix), _) => ("suffix", string(template(suffix, names))),
        (_, Some(prefix)) => ("prefix", string(template(prefix, names))),
        _ if compact.starts_with(body) => ("drop_last", raw(compact.len() - body.len())),
        _ => ("set", string(template(body, names))),
    };
    Json::Array(vec![object([edit])])
}

pub(crate) fn patch(have: &Json, want: &Json, names: &Names) -> Json {
    let mut patch = Patch {
        edits: Vec::new(),
        names,
    };
    patch.diff(have, want, "");
    Json::Array(patch.edits)
}

struct Patch<'a> {
    edits: Vec<Json>,
    names: &'a Names,
}

impl Patch<'_> {
    fn diff(&mut self, have: &Json, want: &Json, path: &str) {
        match (have, want) {
            _ if have == want => {}
            (Json::Object(old), Json::Object(new)) if can_be_inline(want) => {
                let (kept, removed): (Vec<_>, Vec<_>) =
                    old.iter().partition(|it| want.get(&it.0).is_some());
                // A patch can only add a key at the end.
                if kept.iter().zip(new).any(|(old, new)| old.0 != new.0) {
                    return self.put("replace", want, path);
                }
                let below =
                    |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
                for (key, _) in removed {
                    self.push("remove", &below(key), []);
                }
                for (key, value) in new {
                    match have.get(key) {
                        Some(old) => self.diff(old, value, &below(key)),
                        None => self.put("add", value, &below(key)),
                    }
                }
            }
            (Json::Array(old), Json::Array(new)) if old.len() == head(new).len() => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    self.diff(old, new, &format!("{path}/{index}"));
                }
                self.append(new, old.len(), path);
            }
            _ => self.put("replace", want, path),
        }
    }

    /// Adds the items from `next` on, with one `repeat` for each run of similar ones.
    fn append(&mut self, items: &[Json], mut next: usize, path: &str) {
        while next < items.len() {
            let pattern = pattern(items, next);
            let follows = |at: &usize| {
                items[*at].compact() == pattern.replace(POSITION, &(at + 1).to_string())
            };
            let end = next + (next..items.len()).take_while(follows).count().max(1);
            let count = ("count", raw(end));
            // A step is copied and renumbered, so that the suite still knows what it says.
            if end == next + 1 || items[next].get("step").is_some() {
                self.put("add", &items[next], &format!("{path}/{next}"));
                if end > next + 1 {
                    self.push("repeat", path, [count]);
                }
            } else {
                let text = template(pattern.as_bytes(), self.names).replace(POSITION, "${n}");
                self.push("repeat", path, [count, ("raw", string(text))]);
            }
            next = end;
        }
    }

    fn put(&mut self, op: &str, want: &Json, path: &str) {
        if can_be_inline(want) {
            let outline = outline(want);
            self.push(op, path, [("value", inline(&outline, self.names))]);
            self.diff(&outline, want, path);
        } else {
            let text = template(want.compact().as_bytes(), self.names);
            self.push(op, path, [("raw", string(text))]);
        }
    }

    fn push<const N: usize>(&mut self, op: &str, path: &str, fields: [(&str, Json); N]) {
        let mut edit = object([
            ("op", string(op)),
            ("path", string(template(path.as_bytes(), &[]))),
        ]);
        for (key, value) in fields {
            edit.set(key, value);
        }
        self.edits.push(edit);
    }
}

/// Whether the node itself, whatever its children are, can be written as JSON in a case file.
fn can_be_inline(node: &Json) -> bool {
    match node {
        Json::Raw(text) => {
            matches!(&**text, "true" | "false" | "null")
                || text.parse::<u32>().is_ok_and(|it| it.to_string() == *text)
        }
        // A template is filled in before the JSON around it is read, and must not split an escape.
        Json::String(text) => {
            quoted(text).len() == text.len() + 2 || (text.len() < 100 && !text.contains('$'))
        }
        Json::Array(_) => true,
        Json::Object(members) => {
            let keys: std::collections::HashSet<_> = members.iter().map(|it| &it.0).collect();
            keys.len() == members.len()
                && keys.iter().all(|it| it.len() < 100 && !it.contains("${"))
        }
    }
}

/// The node without the parts that a patch must put there.
pub(crate) fn outline(node: &Json) -> Json {
    match node {
        _ if !can_be_inline(node) => raw(0),
        Json::Array(items) => Json::Array(head(items).iter().map(outline).collect()),
        Json::Object(members) => map_values(members, outline),
        scalar => scalar.clone(),
    }
}

/// An outline with its strings as templates.
pub(crate) fn inline(node: &Json, names: &Names) -> Json {
    match node {
        Json::String(text) if quoted(text).len() == text.len() + 2 => {
            string(template(text.as_bytes(), names))
        }
        Json::Array(items) => Json::Array(items.iter().map(|it| inline(it, names)).collect()),
        Json::Object(members) => map_values(members, |it| inline(it, names)),
        scalar => scalar.clone(),
    }
}

fn map_values(members: &[(String, Json)], change: impl Fn(&Json) -> Json) -> Json {
    let changed = members.iter().map(|it| (it.0.clone(), change(&it.1)));
    Json::Object(changed.collect())
}

/// The items that an outline keeps.
fn head(items: &[Json]) -> &[Json] {
    if items.len() > SHORT_ARRAY {
        &items[..1]
    } else {
        items
    }
}

/// The text of an item, with [`POSITION`] wherever it and the next item have their positions.
fn pattern(items: &[Json], index: usize) -> String {
    let item = items[index].compact();
    let next = items.get(index + 1).map(Json::compact).unwrap_or_default();
    let [position, next_position] = [index + 1, index + 2].map(|it| it.to_string());
    let mut pattern = item.clone();
    let places = Vec::from_iter(item.match_indices(&position).map(|it| it.0));
    for at in places.into_iter().rev() {
        let in_next = next.get(at..).unwrap_or_default();
        if in_next.starts_with(&next_position) {
            pattern.replace_range(at..at + position.len(), POSITION);
        }
    }
    pattern
}
