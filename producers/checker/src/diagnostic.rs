//! One fault, with its place and the text around it.

use std::fmt;

use plan_conformance_reports::inert;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use plan_conformance_outline::token_len;

/// How many bytes of a long line are shown before the fault, of it, and after it.
const SHOWN: [usize; 3] = [36, 70, 20];

/// One fault. It displays as a compiler's message, in which the producer's control characters are escaped.
#[derive(Debug, Clone, Serialize)]
pub struct Diagnostic {
    /// Whether a wallet refuses it.
    pub severity: Severity,
    /// The id of a rule of the catalogue, or of a [`Lint`](crate::Lint).
    pub rule: &'static str,
    /// What is wrong, and how to fix it.
    pub message: String,
    /// What the rule says.
    pub statement: &'static str,
    /// The text that holds it: a file, or a body that a file refers to.
    pub source: String,
    /// The JSON pointer within that text.
    pub pointer: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// In bytes, from 0.
    pub offset: usize,
    /// Which step of a wallet would meet it.
    #[serde(skip)]
    pub stage: Stage,
    #[serde(skip)]
    pub(crate) excerpt: [String; 3],
}

/// How serious a fault is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A conforming wallet refuses it, or may.
    Error,
    /// It is valid, and unwise.
    Warning,
}

/// The steps from a tool result to a valid body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Finding references in a result.
    Search,
    /// Reading an envelope.
    Envelope,
    /// Getting the bytes that it declares.
    Bytes,
    /// Getting them once more.
    BytesAgain,
    /// Validating them.
    Body,
    /// Running them on a node.
    Simulation,
}

/// The line and the column of an offset, and the parts of the line before, at and after it.
pub(crate) fn locate(bytes: &[u8], offset: usize) -> (usize, usize, [String; 3]) {
    let is_start = |it: &&u8| !(0x80..0xc0).contains(*it);
    let (earlier, rest) = bytes.split_at(offset.min(bytes.len()));
    let before = &earlier[memchr::memrchr(b'\n', earlier).map_or(0, |it| it + 1)..];
    let line = memchr::memchr_iter(b'\n', earlier).count() + 1;
    let column = before.iter().filter(is_start).count() + 1;

    let rest = &rest[..memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len())];
    let tail = |from: usize| rest[from..].iter().take_while(|it| !is_start(it)).count();
    let length = token_len(rest);
    let (token, after) = rest.split_at(length + tail(length));

    let shown = |part: &[u8]| {
        let text = String::from_utf8_lossy(part).replace('\t', "    ");
        inert(&text, usize::MAX)
    };
    let cut = |part: &[u8], limit: usize| match part.len() > limit {
        true => {
            shown(&part[..limit])
                .trim_end_matches('\u{fffd}')
                .to_owned()
                + "…"
        }
        false => shown(part),
    };
    let before = match before.len().checked_sub(SHOWN[0]) {
        Some(start @ 1..) => format!(
            "…{}",
            shown(&before[start..]).trim_start_matches('\u{fffd}')
        ),
        _ => shown(before),
    };
    let excerpt = [before, cut(token, SHOWN[1]), cut(after, SHOWN[2])];
    (line, column, excerpt)
}

impl Diagnostic {
    /// All but the excerpt, on one line.
    pub fn brief(&self) -> String {
        let (source, pointer) = (inert(&self.source, 300), inert(&self.pointer, 200));
        let place = format!("{source} {pointer}");
        format!("{}: {}: {}", place.trim_end(), self.rule, self.message)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, .. } = self;
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let margin = " ".repeat(line.to_string().len());
        let [before, token, after] = &self.excerpt;
        let (source, pointer) = (inert(&self.source, 300), inert(&self.pointer, 200));
        let place = format!("{source}:{line}:{column}  {pointer}");
        let caret = " ".repeat(before.width()) + &"^".repeat(token.width().max(1));
        writeln!(f, "{severity}[{}]: {}", self.rule, self.message)?;
        writeln!(f, "{margin}--> {}", place.trim_end())?;
        writeln!(f, "{line} | {before}{token}{after}")?;
        writeln!(f, "{margin} | {caret}")?;
        writeln!(f, "{margin} = {}", self.statement)
    }
}
