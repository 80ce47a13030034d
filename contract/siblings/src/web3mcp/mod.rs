//! The manifest of Web3MCP, version `0.1-evm`.

mod call;
mod limits;
mod literal;
mod manifest;
mod name;
mod shapes;
mod tool;

use std::collections::{BTreeMap, HashSet};

use plan_conformance_outline::Span;

pub use literal::literal;
pub use manifest::{Argument, Call, Decimals, Input, Manifest, Output, Tool};
pub use name::{dns_encode, namehash, normalize};

use crate::violations::{TextRules, Violations};
use crate::{Checked, Document, Weight};

const TEXT: TextRules = TextRules {
    max_bytes: 1 << 20,
    syntax: MANIFEST,
    duplicates: "web3mcp.duplicates",
    limits: MANIFEST,
};
const MANIFEST: &str = "web3mcp.manifest";
const UNKNOWN: &str = "web3mcp.unknown";

pub(crate) const DOCUMENT: Document = Document {
    recognizes: |root| {
        root.get("web3mcp").is_some()
            || root.get("contracts").is_some() && root.get("tools").is_some()
    },
    violations: |bytes| Manifest::check(bytes).violations,
    is_hashed: true,
};

impl Manifest {
    /// Validates a manifest, as far as that needs no chain.
    pub fn check(bytes: &[u8]) -> Checked<Self> {
        Violations::of(bytes, &TEXT, Self::read)
    }

    fn read(root: Span<'_>, violations: &mut Violations) -> Option<Self> {
        shapes::MANIFEST.check(root, MANIFEST, unknown, violations);
        for (key, _) in root.members() {
            if key.is_one_of(&["description", "keywords"]) {
                let message =
                    "the specification has no such field, and one revision of Web3MCP refuses it";
                violations.add(Weight::Extension, UNKNOWN, key, message);
            }
        }
        limits::check(root, violations);

        let mut contracts = BTreeMap::new();
        for (key, value) in root.get("contracts").filter(|it| it.is_object())?.members() {
            let alias = key.as_str()?;
            if !shapes::is_identifier(&alias) {
                violations.error(
                    shapes::CONTRACTS,
                    key,
                    "an alias must be a lower-case identifier",
                );
            }
            // A bad address is a fault already, and must not make its alias unknown too.
            let address = value.as_str().and_then(|it| it.parse().ok());
            contracts.insert(alias.into(), address.unwrap_or_default());
        }

        let list = root.get("tools").filter(|it| it.is_array())?;
        if !(1..=32).contains(&list.items().count()) {
            violations.error(
                "web3mcp.tools.count",
                list,
                "a manifest must have 1 to 32 tools",
            );
        }
        let mut names = HashSet::new();
        for (node, name) in list.items().filter_map(|it| it.string("name")) {
            if !names.insert(name) {
                violations.error("web3mcp.tools.unique", node, "another tool has this name");
            }
        }
        let tools = Vec::from_iter(
            list.items()
                .map(|it| tool::read(it, &contracts, violations)),
        );
        Some(Self {
            name: root.string("name")?.1.into(),
            chain_id: root.get("chainId")?.text().parse().ok()?,
            tools: tools.into_iter().collect::<Option<_>>()?,
            contracts,
        })
    }
}

fn unknown(_: &str, _: &'static str) -> Option<(Weight, &'static str)> {
    Some((Weight::Error, UNKNOWN))
}
