//! One generated input, and what a conforming wallet does with it.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use plan_conformance_adapter::{PlanView, StepView};
use plan_conformance_json::{Json, raw};

use crate::choices::{Choices, TWIST_BYTES};
use crate::draft::{Draft, Layers, Subject};
use crate::twists::{self, Twist};

/// The part of the contract that a recipe is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Focus {
    /// The body of a plan.
    Plans,
    /// The body of a read bundle.
    ReadBundles,
    /// The body of a token list.
    TokenLists,
    /// The envelope around a valid plan. Give the wallet [`Recipe::reference`].
    Envelopes,
    /// The `data:` URI of a valid plan. Give the wallet [`Recipe::reference`].
    DataUris,
    /// Bodies of all three types that are at a cap, or are very deep or wide. Some take 16 MiB.
    Caps,
    /// Inputs whose depth or size hides inside a string or a number. Give the wallet
    /// [`Recipe::reference`].
    Depth,
}

/// What a conforming wallet does with a recipe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It takes the input, and reads it as written.
    Accept,
    /// It refuses the input.
    Refuse,
    /// It may do either, so long as it answers.
    Either,
}

/// A generated input that knows its verdict.
#[derive(Clone)]
pub struct Recipe {
    pub(crate) focus: Focus,
    pub(crate) bytes: Vec<u8>,
    pub(crate) twist: &'static Twist,
    pub(crate) layers: Layers,
    verdict: Verdict,
    form: Option<&'static str>,
    chain_id: String,
    sender: String,
}

impl Focus {
    /// Every focus.
    pub const ALL: &[Self] = &[
        Self::Plans,
        Self::ReadBundles,
        Self::TokenLists,
        Self::Envelopes,
        Self::DataUris,
        Self::Caps,
        Self::Depth,
    ];
}

impl Recipe {
    /// The first byte of fuzzer input whose other bytes are to be taken literally.
    pub const LITERAL: u8 = b'=';

    /// The recipe that `bytes` stand for. Any bytes will do, and fewer give a simpler one.
    ///
    /// After [`LITERAL`](Self::LITERAL), the bytes are themselves the body, the envelope, or what
    /// follows `data:`, with the verdict [`Either`](Verdict::Either). So a fuzzer can also mutate
    /// real documents. **Such an envelope may name any URL:** keep the wallet off the network.
    pub fn new(focus: Focus, bytes: &[u8]) -> Self {
        Self::build(focus, bytes, false)
    }

    /// The recipe number `index` of the run `seed`. Its reference is always inline.
    pub fn seeded(focus: Focus, seed: u64, index: u64) -> Self {
        Self::new(focus, &seeded_bytes(seed, index))
    }

    /// The same document with no twist at all.
    #[doc(hidden)]
    pub fn untwisted(&self) -> Self {
        let mut bytes = self.bytes.clone();
        bytes.iter_mut().take(TWIST_BYTES).for_each(|it| *it = 0);
        let focus = match self.layers.subject {
            Subject::Plan => Focus::Plans,
            Subject::Reads => Focus::ReadBundles,
            Subject::Tokens => Focus::TokenLists,
        };
        Self::new(focus, &bytes)
    }

    /// Which value of its list the twist took, and four hex digits that stand for it in every release.
    #[doc(hidden)]
    pub fn form(&self) -> Option<(&'static str, String)> {
        self.form
            .map(|it| (it, crate::case_file::tag(it)[..4].into()))
    }

    /// The same recipe with each value of that list.
    #[doc(hidden)]
    pub fn in_every_form(&self) -> Vec<Self> {
        // The byte after the one that chooses the twist.
        const POSITION: usize = 2;
        let mut bytes = self.bytes.clone();
        bytes.resize(bytes.len().max(TWIST_BYTES), 0);
        let mut seen = std::collections::HashSet::new();
        let each = (0..=u8::MAX).map(|byte| {
            bytes[POSITION] = byte;
            Self::new(self.focus, &bytes)
        });
        each.take_while(|it| {
            it.twist() == self.twist() && it.form.is_some_and(|it| seen.insert(it))
        })
        .collect()
    }

    /// The same recipe without its defect.
    pub(crate) fn twin(&self) -> Self {
        Self::build(self.focus, &self.bytes, true)
    }

    fn build(focus: Focus, bytes: &[u8], is_twin: bool) -> Self {
        let literal = bytes.strip_prefix(&[Self::LITERAL]);
        let input = if literal.is_some() { &[] } else { bytes };
        let (mut choices, content) = Choices::of_twist_and_document(input);
        let (subject, twist) = twists::choose(focus, &mut choices);
        let mut draft = Draft::new(subject, choices, content, is_twin);
        let twist = match literal {
            Some(text) => {
                take_literally(&mut draft, focus, text);
                &twists::LITERAL
            }
            None => {
                twist.apply(&mut draft);
                twist
            }
        };
        draft.body();
        Self {
            focus,
            bytes: bytes.into(),
            twist,
            layers: draft.layers,
            verdict: draft.verdict,
            form: draft.form,
            chain_id: draft.chain_id,
            sender: draft.sender,
        }
    }

    /// The part of the contract that it is about.
    pub fn focus(&self) -> Focus {
        self.focus
    }

    /// The bytes that give this recipe again, with its [`focus`](Self::focus).
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What the called tool accepts: `execution_plan`, `read_calls` or `token_list`.
    pub fn artifact_type(&self) -> &'static str {
        self.layers.subject.artifact_type()
    }

    /// The profile that a wallet must claim for this recipe to apply.
    pub fn profile(&self) -> &'static str {
        self.layers.subject.profile()
    }

    /// The artifact's exact bytes.
    pub fn body(&self) -> &[u8] {
        &self.layers.body
    }

    /// Writes the envelope, which holds the body in a `data:` URI.
    pub fn reference(&self) -> String {
        match &self.layers.envelope {
            Some(envelope) => envelope.compact(),
            None => self.layers.correct_envelope().compact(),
        }
    }

    /// The chain that the valid body names, in decimal.
    pub fn chain_id(&self) -> &str {
        &self.chain_id
    }

    /// The account that the valid body names, in lower-case hex.
    pub fn sender(&self) -> &str {
        &self.sender
    }

    /// What a conforming wallet does.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The id of the rule that the twist tests. A recipe that must be refused breaks this one.
    pub fn rule(&self) -> &'static str {
        self.twist.rule
    }

    /// The name of the twist, such as `stray-in-quantity`.
    pub fn twist(&self) -> &'static str {
        self.twist.name
    }

    /// What a plan that must be accepted says, with its hex in lower case.
    pub fn plan(&self) -> Option<PlanView> {
        if self.verdict != Verdict::Accept || self.layers.subject != Subject::Plan {
            return None;
        }
        let plan = &self.layers.tree;
        let step = |step: &Json| {
            let call = step.get("transaction")?;
            let [to, data, value] =
                ["to", "data", "value"].map(|it| call.text_at(it).to_ascii_lowercase());
            Some(StepView::new(step.text_at("kind"), to, data, value))
        };
        let steps = plan.get("ordered_steps")?.items().iter().filter_map(step);
        Some(PlanView::new(self.chain_id(), self.sender(), steps))
    }
}

/// The first byte chooses the focus. No bytes are taken literally, so the reference is always inline.
impl<'a> Arbitrary<'a> for Recipe {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let length = input.arbitrary_len::<u8>()?;
        Self::arbitrary_take_rest(Unstructured::new(input.bytes(length)?))
    }

    fn arbitrary_take_rest(input: Unstructured<'a>) -> arbitrary::Result<Self> {
        let mut bytes = input.take_rest().to_vec();
        let focus = match bytes.first_mut().map_or(0, std::mem::take) {
            0..128 => Focus::Plans,
            128..160 => Focus::Envelopes,
            160..176 => Focus::DataUris,
            176..224 => Focus::ReadBundles,
            224..240 => Focus::TokenLists,
            // These two are slow, and so are rare.
            240..255 => Focus::Depth,
            255 => Focus::Caps,
        };
        Ok(Self::new(focus, &bytes))
    }
}

/// Shows the twist, and the start of the part of the input that it is in.
impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4096;
        let is_wrapped = self.layers.url.is_some() || self.layers.envelope.is_some();
        let reference = is_wrapped.then(|| self.reference());
        let text = reference.as_ref().map_or(self.body(), String::as_bytes);
        let (twist, rule, verdict) = (self.twist(), self.rule(), self.verdict);
        write!(f, "{twist} ({rule}, {verdict:?}), {} bytes: ", text.len())?;
        text.iter().take(SHOWN).try_for_each(|byte| match byte {
            b' '..=b'~' => write!(f, "{}", char::from(*byte)),
            _ => write!(f, "<{byte:02x}>"),
        })
    }
}

/// The bytes of the input number `index` of the run `seed`. The first is zero.
pub(crate) fn seeded_bytes(seed: u64, index: u64) -> Vec<u8> {
    let mut rng = seeded_rng(seed, index);
    let mut bytes = vec![0; TWIST_BYTES + usize::from(rng.u8(..))];
    rng.fill(&mut bytes[1..]);
    bytes
}

pub(crate) fn seeded_rng(seed: u64, index: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ index).fork()
}

fn take_literally(draft: &mut Draft<'_>, focus: Focus, text: &[u8]) -> Option<()> {
    draft.may_refuse()?;
    match focus {
        Focus::Envelopes => *draft.envelope() = raw(String::from_utf8_lossy(text)),
        Focus::DataUris => {
            draft.layers.url = Some(format!("data:{}", String::from_utf8_lossy(text)));
            draft.envelope().remove("integrity");
            draft.envelope().remove("bytes");
        }
        _ => *draft.body() = text.into(),
    }
    Some(())
}
