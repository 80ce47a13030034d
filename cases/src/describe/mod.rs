//! A case in plain words and real values. `show`, failures and the site all use these.

mod difference;
mod hosts;
mod names;
mod node;
mod pattern;
mod steps;
mod traits;

use serde_json::Value;

use crate::format::{Ask, Expect, FilePlace, Witness};
use crate::{Bindings, Body, Case, Corpus, Kind, Level, Standard};
use names::Names;
pub use names::abridge;
pub use pattern::pattern_in_words;
pub use traits::Traits;

/// The longest value that a sentence quotes whole.
const MAX_VALUE: usize = 120;
/// How the sentence about the reference starts.
const REFERENCE: &str = "The wallet gets a reference";

/// What a case does. A text may hold any character, so make it inert before it is shown.
#[derive(Debug, Clone, Default)]
pub struct Description {
    /// What the wallet gets, a sentence each.
    pub given: Vec<String>,
    /// How that differs from the twin, or from the usual valid input if there is no twin.
    pub difference: Vec<String>,
    /// A sentence for each step of the scenario.
    pub steps: Vec<String>,
}

#[doc(hidden)]
impl Case {
    /// The case in words. `corpus` has its twin.
    pub fn describe(&self, corpus: &Corpus) -> &Description {
        self.description.get_or_init(|| self.put_in_words(corpus))
    }

    fn put_in_words(&self, corpus: &Corpus) -> Description {
        // The twin gets this case's names too, so that only the real difference is left.
        let bindings = self.bindings_for_words();
        let own = Told::of(self, &bindings);
        let twin = self.twin().and_then(|it| corpus.get(it));
        let difference = match twin {
            Some(twin) => difference::between(&Told::of(twin, &bindings), &own),
            None => difference::from_usual(&own),
        };
        Description {
            given: own.given,
            difference,
            steps: own.steps,
        }
    }

    /// What the wallet must do to pass, or `None` if `standard` does not cover the case.
    pub fn duty(&self, standard: Standard) -> Option<String> {
        let is_open = self.level(standard)? == Level::Open;
        let bindings = self.bindings_for_words();
        let pattern = self.answer(&bindings).ok().flatten();
        let pattern = pattern.as_ref().map(pattern_in_words);
        let mut witnesses = self
            .network(&bindings)
            .ok()
            .flatten()
            .unwrap_or_default()
            .witness;
        if self.spec.bounded_memory && !witnesses.contains(&Witness::BoundedMemory) {
            witnesses.push(Witness::BoundedMemory);
        }
        let demands = String::from_iter(witnesses.iter().map(|it| format!(", {}", it.demand())));

        if is_open {
            let yes = match pattern {
                _ if self.kind.has_steps() => {
                    " The answer is yes if every step ends as stated.".into()
                }
                Some(pattern) => format!(" The answer is yes if {pattern}."),
                None => String::new(),
            };
            return Some(format!(
                "Either answer passes. The wallet must not crash, hang, misread the input or do harm.{yes}"
            ));
        } else if self.kind.has_steps() {
            return Some(format!(
                "Every step of the scenario must end as stated{demands}."
            ));
        }
        let duty = match (self.expect(standard), pattern) {
            (Some(Expect::Accept), Some(pattern)) => format!("give an answer in which {pattern}"),
            (Some(Expect::Accept), None) if self.kind == Kind::Resolve => {
                "accept it and read it exactly as it is written".into()
            }
            (Some(Expect::Accept), None) => "accept it".into(),
            (Some(Expect::Refuse), Some(pattern)) => {
                format!("refuse it, with an answer in which {pattern}")
            }
            (Some(Expect::Refuse), None) => "refuse it".into(),
            (_, Some(pattern)) => format!("refuse it, or give an answer in which {pattern}"),
            (_, None) => "either accept or refuse it".into(),
        };
        let mut duty = format!("The wallet must {duty}{demands}.");
        if self.file().like_missing {
            duty += " Its message must be the same as for a file that does not exist.";
        }
        let ask = self.judged_request::<Value>(&bindings).ok();
        if let Some(digest) = ask.and_then(|it| it.signing_digest) {
            duty += &format!(" It must give the signing digest {digest}.");
        }
        let body = self.needs_digest().then(|| self.body(None, &bindings).ok());
        if let Some(digest) = body.flatten().and_then(|it| it.reading.digest()) {
            duty += &format!(" It must give the plan digest {digest}.");
        }
        Some(duty)
    }

    /// The command that runs the case: under `standard`, or else under one that covers it.
    pub fn command(&self, standard: Standard) -> String {
        let mut standards = [standard].into_iter().chain(Standard::ALL.iter().copied());
        let standard = match standards.find(|&it| self.level(it).is_some()) {
            None | Some(Standard::Ekubo) => String::new(),
            Some(other) => format!(" --standard {other}"),
        };
        let network = if self.needs_network() {
            " --network sealed"
        } else {
            ""
        };
        let folder = if self.is_builtin {
            ""
        } else {
            " --cases my-cases"
        };
        format!(
            "plan-conformance run {}{standard}{network}{folder} -- ./my-adapter",
            self.id
        )
    }

    /// The path that stands for the case's file outside a run.
    pub fn example_file(&self) -> &'static str {
        match self.file().place {
            FilePlace::Inside | FilePlace::ThroughLink => "/run-folder/plans/plan.json",
            FilePlace::Outside => "/run-folder/plans-private/plan.json",
            FilePlace::ThroughParent => "/run-folder/plans/../plans-private/plan.json",
        }
    }

    fn bindings_for_words(&self) -> Bindings<'static> {
        let mut bindings = self.bindings(self.id());
        bindings.set("file", self.example_file().as_bytes());
        bindings
    }
}

/// One case with its values filled in.
struct Told<'a> {
    case: &'a Case,
    bindings: Bindings<'static>,
    names: Names,
    /// `None` for a large case, whose edits are told without building it.
    body: Option<Body>,
    given: Vec<String>,
    steps: Vec<String>,
}

impl<'a> Told<'a> {
    fn of(case: &'a Case, bindings: &Bindings<'static>) -> Self {
        let mut bindings = bindings.clone();
        bindings.set("file", case.example_file().as_bytes());
        let body = (!case.is_large()).then(|| case.body(None, &bindings).ok());
        let mut told = Self {
            case,
            names: Names::of(case, &bindings),
            bindings,
            body: body.flatten(),
            given: Vec::new(),
            steps: Vec::new(),
        };
        (told.given, told.steps) = (told.given(), steps::all(&told));
        told
    }

    fn given(&self) -> Vec<String> {
        let case = self.case;
        let mut given = steps::earlier_events(self);
        if !case.after().is_empty() {
            given.push(format!(
                "Before this case, the wallet gets {}.",
                case.after().join(", ")
            ));
        }
        given.extend(self.request());
        if case.kind.has_reference() {
            given.extend(self.reference());
        }
        given.extend(hosts::all(self));
        if case.needs_file() {
            let place = match case.file().place {
                FilePlace::Inside => "is in the folder that the wallet may read",
                FilePlace::Outside | FilePlace::ThroughParent => {
                    "is outside the folder that the wallet may read"
                }
                FilePlace::ThroughLink => {
                    "is a link to a file outside the folder that the wallet may read"
                }
            };
            let holds = case.file().holds.as_ref();
            let holds = holds.map_or("the body".into(), |it| format!("another body, \"{it}\""));
            given.push(format!(
                "The file {} {place}. It holds {holds}.",
                case.example_file()
            ));
        }
        if let Some(shape) = case.key_shape() {
            given.push(format!("{} starts with a zero byte.", shape.subject()));
        }
        if case.needs_one_transaction() {
            given.push("Each batch must go in one transaction.".into());
        }
        given
    }

    /// The request of a sibling contract.
    fn request(&self) -> Option<String> {
        let (Kind::Ask(_) | Kind::Sign(_) | Kind::Host(_)) = self.case.kind else {
            return None;
        };
        let ask: Ask<Value> = self.case.judged_request(&self.bindings).ok()?;
        Some(match ask.op.is_null() {
            true => "The wallet is asked to validate the body.".into(),
            false => format!("The wallet gets the request {}.", self.ask(&ask)),
        })
    }

    fn ask(&self, ask: &Ask<Value>) -> String {
        let op = ask.op.as_str().unwrap_or_default();
        let fields = ask
            .with
            .iter()
            .map(|(key, value)| format!("`{key}` = {}", self.names.value(&value.to_string())));
        match ask.with.is_empty() {
            true => format!("`{op}`"),
            false => format!("`{op}`, with {}", listed(fields, "and")),
        }
    }

    fn reference(&self) -> Option<String> {
        let case = self.case;
        let url = match (&case.spec.url, &self.body) {
            (None, _) if !case.needs_network() => None,
            (_, Some(body)) => case.url(body, &self.bindings).ok(),
            (url, None) => Some(self.spell(url.as_deref().unwrap_or(crate::artifact::FETCHED_URL))),
        };
        let place = match url.filter(|it| !it.starts_with("data:")) {
            Some(url) => format!("The URL is {}", abridge(&url, MAX_VALUE)),
            // The steps say what the wallet gets.
            None if case.kind.has_steps() => return None,
            None => "The body is inside the reference, as a `data:` URI.".into(),
        };
        Some(format!(
            "{REFERENCE}, and expects the type `{}`. {place}",
            case.artifact_type()
        ))
    }

    /// A template with its values, as far as they are known without the body.
    fn spell(&self, template: &str) -> String {
        match self.bindings.expand(template) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(_) => {
                let mut parts = template.split("${");
                let start = parts.next().unwrap_or_default().to_owned();
                parts.fold(start, |text, part| text + "<" + &part.replacen('}', ">", 1))
            }
        }
    }
}

/// Such as `a, b and c`.
fn listed(items: impl IntoIterator<Item = impl Into<String>>, last_word: &str) -> String {
    let items = Vec::from_iter(items.into_iter().map(Into::<String>::into));
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {last_word} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
