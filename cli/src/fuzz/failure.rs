//! What went wrong with one input, and the name that all inputs share which went wrong alike.

use plan_conformance_generator::{Mismatch, Recipe, Resolved, Verdict};
use plan_conformance_harness::driver::{AdapterError, Breakdown, Fault, Reply};
use plan_conformance_reports::{CaseResult, Detail, FailureKind, Harm, Status, inert};

/// How many words of a message tell one cause from another.
const CAUSE_WORDS: usize = 8;

#[derive(Clone)]
pub(super) struct Failure {
    /// What the wallet does, as it follows "the wallet".
    pub(super) cause: String,
    /// Whether the twist alone names the finding: the wallet accepts what the twist made invalid.
    pub(super) is_leniency: bool,
    /// For such a finding: which value of its list the twist took, and the tag of that.
    form: Option<(&'static str, String)>,
    pub(super) breakdown: Option<Breakdown>,
    /// Its id is that of the finding, as a list of known failures has it.
    pub(super) result: CaseResult,
}

impl Failure {
    pub(super) fn of_recipe(
        recipe: &Recipe,
        answer: Result<Reply<Resolved>, AdapterError>,
        log: &str,
    ) -> Option<Self> {
        let judged = match &answer {
            Ok(Reply::Accepted(resolved)) => Ok(recipe.judge(Ok::<_, &str>(resolved)).err()?),
            Ok(Reply::Refused(refusal)) => Ok(recipe.judge(Err(&refusal.message)).err()?),
            Err(error) => Err(error),
        };
        let (mut result, mut detail) = (CaseResult::default(), Detail::default());
        (result.profile, result.rule) = (recipe.profile().into(), recipe.rule().into());
        detail.expected = expected(recipe).into();
        let cause = match &judged {
            Ok(Mismatch::Refused(message)) => {
                format!("refuses a valid input: {}", pattern(message))
            }
            Ok(Mismatch::Misread { field, .. }) => {
                result.harm = Some(Harm::Misreport);
                format!("misreads {field}")
            }
            Ok(_) => format!("accepts an input that breaks {}", recipe.rule()),
            Err(error) => {
                result.failure = Some(FailureKind::Breakdown);
                result.harm = (!matches!(error.kind, Breakdown::Garbage | Breakdown::Error))
                    .then_some(Harm::Crash);
                detail.log = log.into();
                cause_of_breakdown(
                    error.kind,
                    error.message.as_ref().unwrap_or(&error.detail),
                    log,
                )
            }
        };
        detail.observed = judged
            .as_ref()
            .map_or_else(|it| it.detail.clone(), |it| inert(&it.to_string(), 300));
        result.detail = Some(detail);
        let form = recipe
            .form()
            .filter(|_| matches!(judged, Ok(Mismatch::Accepted)));
        let (is_leniency, breakdown) = (
            matches!(judged, Ok(Mismatch::Accepted)),
            judged.err().map(|it| it.kind),
        );
        Some(
            Self {
                cause,
                is_leniency,
                form,
                breakdown,
                result,
            }
            .named(Some(recipe.twist())),
        )
    }

    pub(super) fn of_case(twist: Option<&str>, Fault { result, breakdown }: Fault) -> Self {
        let Detail { observed, log, .. } = result.detail.clone().unwrap_or_default();
        let (is_leniency, form) = (observed == "accepted", None);
        let cause = match (breakdown, observed.strip_prefix("refused: ")) {
            (Some(kind), _) => cause_of_breakdown(kind, &unquoted(&observed), &log),
            (None, Some(message)) => {
                format!("refuses a valid input: {}", pattern(&unquoted(message)))
            }
            (None, None) if is_leniency => format!("accepts an input that breaks {}", result.rule),
            (None, None) => format!("fails a check: {}", symptom(&observed)),
        };
        Self {
            cause,
            is_leniency,
            form,
            breakdown,
            result,
        }
        .named(twist)
    }

    /// The name of the case that is saved.
    pub(super) fn name(&self) -> &str {
        self.result.id.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn is_hang(&self) -> bool {
        self.breakdown == Some(Breakdown::TimedOut)
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.result.id, &self.form) == (&other.result.id, &other.form)
    }

    /// Its line in a list of known failures, which covers no other form of the twist.
    pub(super) fn entry(&self) -> CaseResult {
        let mut entry = self.result.clone();
        if let Some((form, tag)) = &self.form {
            entry.id += &format!("/{tag}");
            entry.observed = Some(format!("accepts the form `{form}`"));
        }
        entry
    }

    /// By the twist and the cause, so that a known fault hides no other of its rule.
    fn named(mut self, twist: Option<&str>) -> Self {
        let cause = if self.is_leniency {
            ""
        } else {
            self.cause.trim_start_matches("fails a check: ")
        };
        let text = format!("{} {cause}", twist.unwrap_or_default())
            .to_ascii_lowercase()
            .replace('\'', "");
        let words = text
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty());
        let name = Some(Vec::from_iter(words).join("-")).filter(|it| !it.is_empty());
        self.result.id = format!(
            "{}/fuzz/{}",
            self.result.profile,
            name.as_deref().unwrap_or("fails")
        );
        (self.result.status, self.result.observed) = (Status::Fail, Some(self.cause.clone()));
        self
    }
}

fn cause_of_breakdown(kind: Breakdown, message: &str, log: &str) -> String {
    match kind {
        Breakdown::Memory => "takes too much memory".into(),
        Breakdown::TimedOut => "hangs".into(),
        Breakdown::Crashed => {
            let last_line = log
                .lines()
                .find(|it| it.contains("panicked at"))
                .or(log.lines().last());
            format!("crashes: {}", pattern(last_line.unwrap_or("with no log")))
        }
        Breakdown::Garbage | Breakdown::Error => format!("gives no answer: {}", pattern(message)),
    }
}

fn expected(recipe: &Recipe) -> &'static str {
    match recipe.verdict() {
        Verdict::Accept => "accepted, and read as written",
        Verdict::Refuse => "refused",
        _ => "accepted or refused",
    }
}

/// The wallet's own message, where the harness has put it in quotes.
fn unquoted(observed: &str) -> String {
    observed.split_once('"').map_or(observed, |it| it.1).into()
}

/// A message without what varies with the input: quotations, numbers and the places they are in.
fn pattern(message: &str) -> String {
    Vec::from_iter(words(message).flatten().take(CAUSE_WORDS)).join(" ")
}

/// The start of what the harness observed, up to the first value in it.
fn symptom(observed: &str) -> String {
    let mut taken = Vec::new();
    for word in words(observed.split(';').next().unwrap_or_default()) {
        if taken.len() == CAUSE_WORDS || (word.is_none() && taken.len() >= 3) {
            break;
        }
        taken.extend(word);
    }
    taken.join(" ")
}

/// `None` stands for a number, a path or another value.
fn words(message: &str) -> impl Iterator<Item = Option<&str>> {
    let unquoted = message.split(['"', '`']).step_by(2);
    let is_word = |it: &&str| {
        (1..40).contains(&it.len())
            && it
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_.-'".contains(&byte))
    };
    let words = unquoted.flat_map(str::split_whitespace);
    words.map(move |it| Some(it.trim_matches([':', ',', ';', '.', '(', ')'])).filter(is_word))
}
