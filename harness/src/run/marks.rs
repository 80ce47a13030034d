//! The marks in brackets that limit an entry of the known failures: `[network flaky count=5]`.

use plan_conformance_reports::{CaseResult, FailureKind, Harm};

#[derive(Default)]
pub(super) struct Marks {
    /// The kinds of failure that are known. If there is none, all are.
    kinds: Vec<&'static str>,
    /// Whether the entry may pass too.
    pub(super) is_flaky: bool,
    /// How many of its cases may fail.
    pub(super) count: Option<usize>,
}

impl Marks {
    /// Splits the text after an id into its marks and its reason.
    pub(super) fn split(text: &str) -> (Self, &str) {
        let bracketed = text.strip_prefix('[').and_then(|it| it.split_once(']'));
        // A reason may start with a bracket of its own, such as a ticket's number.
        let marked = bracketed.and_then(|(words, reason)| Some((Self::parse(words)?, reason)));
        marked.unwrap_or_else(|| (Self::of_first_release(text), text))
    }

    /// Whether the failure is of a known kind. A plain divergence is the mildest, and always is.
    pub(super) fn cover(&self, result: &CaseResult) -> bool {
        let kind = kind(result);
        self.kinds.is_empty()
            || self.kinds.contains(&kind)
            || kind == FailureKind::Divergence.name()
    }

    pub(super) fn names_no_kind(&self) -> bool {
        self.kinds.is_empty()
    }

    fn parse(words: &str) -> Option<Self> {
        let words = words.to_lowercase();
        let mut words = words
            .split([' ', '\t', ',', '='])
            .filter(|it| !it.is_empty())
            .peekable();
        words.peek()?;
        let mut marks = Self::default();
        while let Some(word) = words.next() {
            match word {
                "flaky" => marks.is_flaky = true,
                "count" => marks.count = Some(words.next()?.parse().ok()?),
                _ => marks.kinds.push(all_kinds().find(|&it| it == word)?),
            }
        }
        Some(marks)
    }

    /// 0.1.0 wrote no marks, but its reasons start with what it observed: "accepted, against …".
    fn of_first_release(reason: &str) -> Self {
        let observed = reason.split_once(", against ").map(|it| it.0);
        let answers = [
            "accepted",
            "refused",
            "inconclusive",
            "simulated",
            "simulation failed",
            "sent",
            "queued",
            "read",
        ];
        let is_not_a_breakdown =
            |it: &&str| ![Harm::Crash.name(), FailureKind::Breakdown.name()].contains(it);
        let mut marks = Self::default();
        if observed.is_some_and(|it| answers.contains(&it)) {
            marks.kinds = all_kinds().filter(is_not_a_breakdown).collect();
        }
        marks
    }
}

/// The one word for a failure: its harm if it did any.
pub(super) fn kind(result: &CaseResult) -> &'static str {
    let failure = result.failure.unwrap_or(FailureKind::Divergence);
    result.harm.map_or(failure.name(), Harm::name)
}

fn all_kinds() -> impl Iterator<Item = &'static str> {
    let harms = Harm::ALL.iter().map(|it| it.name());
    harms.chain(FailureKind::ALL.iter().map(|it| it.name()))
}
