//! The smallest difference between a case and its twin, in real values.

use plan_conformance_json::Json;

use super::{MAX_VALUE, Told, abridge, counted};

/// How many differences are named.
const MAX_LINES: usize = 5;
/// Longer texts are compared as bytes.
const MAX_TREE_BYTES: usize = 256 << 10;
/// How much is shown on each side of a difference in a long text.
const CONTEXT: usize = 16;

pub(super) fn between(twin: &Told<'_>, own: &Told<'_>) -> Vec<String> {
    let mut found = Differences::new(own, "the twin");
    found.sentences(twin);
    let told = found.lines.len();
    match (&twin.body, &own.body) {
        (Some(theirs), Some(ours)) => {
            found.texts("body", &theirs.bytes, &ours.bytes);
            // Two scenarios on different bases differ in much that does not matter.
            if own.case.kind.has_steps() && own.case.base_text() != twin.case.base_text() {
                let of_bodies = found.lines.split_off(told);
                found.of_calls.extend(of_bodies);
            }
            if own.case.edits_reference() || twin.case.edits_reference() {
                // For one body, so that its digest and length are not a further difference.
                let reference = |body| twin.case.reference(body, &twin.bindings);
                found.references(reference(ours).or_else(|_| reference(theirs)).ok());
            }
        }
        _ => found.edits(Some(twin)),
    }
    found.finish()
}

/// For a case that has no twin: how it differs from the valid input that it is built from.
pub(super) fn from_usual(own: &Told<'_>) -> Vec<String> {
    let (case, mut found) = (own.case, Differences::new(own, "the usual input"));
    match &own.body {
        Some(body) => {
            if let Ok(base) = case.unedited_body(&own.bindings) {
                found.texts("body", &base, &body.bytes);
            }
            if case.edits_reference() {
                found.references(case.unedited_reference(body, &own.bindings).ok());
            }
        }
        None => found.edits(None),
    }
    found.finish()
}

struct Differences<'a> {
    own: &'a Told<'a>,
    /// What the case is compared with.
    other: &'static str,
    lines: Vec<String>,
    /// Those about calls, which the steps usually tell better.
    of_calls: Vec<String>,
}

impl<'a> Differences<'a> {
    fn new(own: &'a Told<'a>, other: &'static str) -> Self {
        Self {
            own,
            other,
            lines: Vec::new(),
            of_calls: Vec::new(),
        }
    }

    fn finish(mut self) -> Vec<String> {
        if self.lines.is_empty() && self.own.case.twin().is_some() {
            self.lines = self.of_calls;
        }
        if self.lines.len() > MAX_LINES {
            let more = self.lines.split_off(MAX_LINES - 1).len();
            self.lines
                .push(format!("There are {more} more differences."));
        }
        self.lines
    }

    /// The hosts, the request and the steps.
    fn sentences(&mut self, twin: &Told<'_>) {
        let own = self.own;
        let is_told = |it: &&String| {
            !it.starts_with(super::REFERENCE)
                || own.case.artifact_type() != twin.case.artifact_type()
        };
        let only = |one: &Told<'_>, other: &Told<'_>| {
            Vec::from_iter(
                one.given
                    .iter()
                    .filter(is_told)
                    .filter(|it| !other.given.contains(it))
                    .cloned(),
            )
        };
        self.lines.extend(
            only(own, twin)
                .iter()
                .map(|it| format!("Only in this case: {it}")),
        );
        self.lines.extend(
            only(twin, own)
                .iter()
                .map(|it| format!("Only in the twin: {it}")),
        );
        let same = own
            .steps
            .iter()
            .zip(&twin.steps)
            .take_while(|it| it.0 == it.1)
            .count();
        let number = same + 1;
        let [ours, theirs] = [own, twin].map(|it| &it.case.traits().actions);
        let is_added = ours.get(same) != theirs.get(same) && ours.get(same + 1) == theirs.get(same);
        self.lines
            .extend(match (twin.steps.get(same), own.steps.get(same)) {
                (Some(_), Some(_)) if is_added => {
                    Some(format!("The twin does not have step {number}."))
                }
                (Some(step), _) => Some(format!(
                    "Step {number} is the first that differs. In the twin: {step}"
                )),
                (None, Some(_)) if same > 0 => Some(format!("The twin ends before step {number}.")),
                _ => None,
            });
    }

    fn references(&mut self, other: Option<String>) {
        let Told {
            case,
            body,
            bindings,
            ..
        } = self.own;
        let own = body
            .as_ref()
            .filter(|_| case.kind.has_reference())
            .map(|it| case.reference(it, bindings));
        match (other, own) {
            (_, None) => {}
            (Some(other), Some(Ok(own))) => {
                self.texts("reference", other.as_bytes(), own.as_bytes())
            }
            // It holds a value that only a run has.
            _ => self.edits(None),
        }
    }

    /// The edits that make each case, where to build it would take long.
    fn edits(&mut self, twin: Option<&Told<'_>>) {
        let spelled = |told: &Told<'_>| {
            Vec::from_iter(
                told.case
                    .edits()
                    .into_iter()
                    .map(|it| abridge(&told.spell(&it), 2 * MAX_VALUE)),
            )
        };
        let (own, theirs) = (spelled(self.own), twin.map(spelled).unwrap_or_default());
        let only = |one: &[String], other: &[String], whose: &str| {
            Vec::from_iter(
                one.iter()
                    .filter(|it| !other.contains(it))
                    .map(|it| format!("In {whose} {it}")),
            )
        };
        self.lines.extend(only(&own, &theirs, "the"));
        self.lines.extend(only(&theirs, &own, "the twin's"));
    }

    fn texts(&mut self, part: &str, other: &[u8], own: &[u8]) {
        if other == own {
            return;
        }
        // A tree shows everything only if the text is spelled as the tree would spell it.
        let tree = |bytes: &[u8]| {
            let text = str::from_utf8(bytes)
                .ok()
                .filter(|it| it.len() <= MAX_TREE_BYTES)?;
            Json::parse(text).ok().filter(|it| it.compact() == text)
        };
        match tree(other).zip(tree(own)) {
            Some((other, own)) => self.trees(part, "", &other, &own),
            None => {
                let (at, [theirs, ours]) = self.around_difference(other, own);
                let other = self.other;
                self.lines.push(format!(
                    "Near byte {at} the {part} has `{ours}`, where {other} has `{theirs}`."
                ));
            }
        }
    }

    fn trees(&mut self, part: &str, path: &str, other: &Json, own: &Json) {
        match (other, own) {
            _ if other == own => {}
            (Json::Object(theirs), Json::Object(ours)) => self.objects(part, path, theirs, ours),
            (Json::Array(theirs), Json::Array(ours)) if theirs.len() == ours.len() => {
                for (index, (other, own)) in theirs.iter().zip(ours).enumerate() {
                    self.trees(part, &format!("{path}/{index}"), other, own);
                }
            }
            (Json::Array(theirs), Json::Array(ours)) if own.compact().len() > MAX_VALUE => {
                let has = format!("has {}", counted(ours.len() as u64, "item"));
                self.note(part, path, &has, &theirs.len().to_string());
            }
            _ => {
                let [theirs, ours] = self.pair(&other.compact(), &own.compact());
                self.note(part, path, &format!("is {ours}"), &theirs);
            }
        }
    }

    fn objects(
        &mut self,
        part: &str,
        path: &str,
        theirs: &[(String, Json)],
        ours: &[(String, Json)],
    ) {
        let before = self.lines.len() + self.of_calls.len();
        let mut unmatched = Vec::from_iter(theirs);
        for (key, own) in ours {
            let inner = format!("{path}/{key}");
            let exact = unmatched.iter().position(|it| it.0 == *key && it.1 == *own);
            let is_repeated = || ours.iter().filter(|it| it.0 == *key).count() > 1;
            // Of a repeated key, the value that the twin has too is not the difference.
            let is_kept = |it: &(String, Json)| is_repeated() && ours.contains(it);
            match exact.or_else(|| unmatched.iter().position(|it| it.0 == *key && !is_kept(it))) {
                Some(at) => self.trees(part, &inner, &unmatched.remove(at).1, own),
                None => {
                    let value = self.own.names.value(&own.compact());
                    match is_repeated() {
                        true => self.note(
                            part,
                            &inner,
                            &format!("is repeated, with {value}"),
                            "it once",
                        ),
                        false => self.note(part, &inner, &format!("is {value}"), "no such field"),
                    }
                }
            }
        }
        for (key, other) in unmatched {
            let value = self.own.names.value(&other.compact());
            self.note(part, &format!("{path}/{key}"), "is missing", &value);
        }
        if self.lines.len() + self.of_calls.len() == before {
            self.note(
                part,
                path,
                "has its keys in another order",
                "the usual order",
            );
        }
    }

    fn note(&mut self, part: &str, path: &str, own: &str, theirs: &str) {
        let subject = match path {
            "" => format!("The {part}"),
            path => format!("In the {part}, `{}`", abridge(path, MAX_VALUE)),
        };
        let line = format!("{subject} {own}, where {} has {theirs}.", self.other);
        let of_call = ["/to", "/data", "/value", "/ordered_steps", "/calls"];
        let is_told_by_steps =
            self.own.case.kind.has_steps() && of_call.iter().any(|it| path.ends_with(it));
        match is_told_by_steps {
            true => self.of_calls.push(line),
            false => self.lines.push(line),
        }
    }

    /// Two values, whole if they are short.
    fn pair(&self, other: &str, own: &str) -> [String; 2] {
        match other.len().max(own.len()) <= MAX_VALUE {
            true => [other, own].map(|it| self.own.names.value(it)),
            false => self.around_difference(other.as_bytes(), own.as_bytes()).1,
        }
    }

    /// Where two texts first differ, and both without most of what they share.
    fn around_difference(&self, other: &[u8], own: &[u8]) -> (usize, [String; 2]) {
        let same = |pair: &(&u8, &u8)| pair.0 == pair.1;
        let before = other.iter().zip(own).take_while(same).count();
        let ends = other[before..].iter().rev().zip(own[before..].iter().rev());
        let (start, cut) = (
            before.saturating_sub(CONTEXT),
            ends.take_while(same).count().saturating_sub(CONTEXT),
        );
        let shown = [other, own].map(|whole| {
            let chunks = whole[start..whole.len() - cut].utf8_chunks();
            let text = String::from_iter(
                chunks.map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii())),
            );
            let size = (text.len() > MAX_VALUE).then(|| format!(" ({} bytes)", whole.len()));
            let dots = |is_cut| if is_cut { "…" } else { "" };
            format!(
                "{}{}{}{}",
                dots(start > 0),
                self.own.names.value(&text),
                dots(cut > 0),
                size.unwrap_or_default()
            )
        });
        (before, shown)
    }
}
