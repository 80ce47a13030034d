//! Where a rule stands in the text that it comes from.

use serde::Deserialize;

use crate::{ProducerCheck, Profile, Rule, Standard};

/// A published text, at the revision that the suite follows.
#[derive(Debug, Clone, Copy)]
pub struct Text {
    /// Its title.
    pub title: &'static str,
    /// Its address, with a commit if the text has one.
    pub address: &'static str,
    pub(crate) anchors: Anchors,
}

/// How a link names a place in a text.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Anchors {
    /// By the heading's slug, as GitHub and most site generators make it.
    Headings,
    /// By the heading's words, since the text is source code.
    Words,
}

/// A text that a standard declares binding, beside its own.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Annex {
    ToolSchemas,
}

/// No commit that we could read holds the edition that the suite follows.
const EKUBO: Text = Text {
    title: "Ekubo: Build a plan producer",
    address: "https://docs.ekubo.org/wallet/producers",
    anchors: Anchors::Headings,
};

const ERC_8410: Text = Text {
    title: "Draft ERC-8410",
    address: "https://github.com/ethereum/ERCs/blob/0b3b7a8f06195d723065655f1eb3d519e817bad2/ERCS/erc-8410.md",
    anchors: Anchors::Headings,
};

const TOOL_SCHEMAS: Text = Text {
    title: "Ekubo Wallet 1.4.1: the schemas of its MCP tools",
    address: "https://github.com/EkuboProtocol/wallet/blob/fd19537/src/mcp.rs",
    anchors: Anchors::Words,
};

/// A place in a text.
#[derive(Debug, Clone, Copy)]
pub struct Citation<'a> {
    /// The text.
    pub text: Text,
    /// The heading of the section, or the name of the tool.
    pub section: &'a str,
}

impl Citation<'_> {
    /// The address of the place.
    pub fn address(&self) -> String {
        let anchor = match self.text.anchors {
            Anchors::Headings => (self.section.to_lowercase().replace(' ', "-"))
                .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), ""),
            Anchors::Words => format!(":~:text={}", self.section.replace(' ', "%20")),
        };
        format!("{}#{anchor}", self.text.address)
    }
}

#[doc(hidden)]
impl Standard {
    /// Its text.
    pub fn text(self) -> Text {
        match self {
            Self::Ekubo => EKUBO,
            Self::Erc8410 => ERC_8410,
        }
    }
}

#[doc(hidden)]
impl Profile {
    /// The text that the profile's rules come from, under `standard`.
    pub fn text(self, standard: Standard) -> Text {
        self.sibling().map_or(standard.text(), |it| it.text)
    }
}

#[doc(hidden)]
impl Rule {
    /// Where the rule comes from, if `standard` has it.
    pub fn citation(&self, standard: Standard) -> Option<Citation<'_>> {
        let source = self.standards.get(&standard)?;
        let text = match source.annex {
            Some(Annex::ToolSchemas) => TOOL_SCHEMAS,
            None => self.profile.text(standard),
        };
        let section = &source.section;
        Some(Citation { text, section })
    }
}

impl ProducerCheck {
    /// Where the check comes from.
    pub fn citation(&self) -> Citation<'_> {
        Citation {
            text: EKUBO,
            section: &self.source,
        }
    }
}
