//! The declared types of an EIP-712 message.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{B256, keccak256};
use plan_conformance_outline::Span;

use crate::shape::is_canonical;
use crate::violations::Violations;

pub(super) const DOMAIN: &str = "EIP712Domain";

const TYPES: &str = "typed_data.types";
const SIZE: &str = "typed_data.types.size";
const MAX: usize = 128;

/// In the order of EIP-712.
const DOMAIN_FIELDS: [(&str, &str); 5] = [
    ("name", "string"),
    ("version", "string"),
    ("chainId", "uint256"),
    ("verifyingContract", "address"),
    ("salt", "bytes32"),
];

/// Declarations in which every reference resolves.
pub(super) struct Types {
    structs: BTreeMap<String, Vec<Member>>,
    pub(super) primary: String,
}

pub(super) struct Member {
    pub(super) name: String,
    pub(super) ty: Type,
    spelling: String,
}

pub(super) enum Type {
    Bool,
    Address,
    String,
    /// With its length, if that is fixed.
    Bytes(Option<usize>),
    Integer {
        bits: usize,
        is_signed: bool,
    },
    Array(Box<Self>, Option<usize>),
    Struct(String),
}

impl Types {
    /// `None` after an error, which may be from the check of the shape.
    pub(super) fn read(typed_data: Span<'_>, violations: &mut Violations) -> Option<Self> {
        let declarations = typed_data.get("types").filter(|it| it.is_object())?;
        let (primary_node, primary) = typed_data.string("primaryType")?;
        if declarations.members().count() > MAX {
            return violations.refuse(SIZE, declarations, "there are more than 128 types");
        }
        let before = violations.errors();
        let mut structs = BTreeMap::new();
        for (key, members) in declarations.members() {
            let name = key.as_str()?;
            if !is_identifier(&name) || Type::elementary(&name).is_some() {
                violations.error(TYPES, key, "this is not a valid struct name");
            }
            structs.insert(
                name.into(),
                read_members(members, declarations, violations)?,
            );
        }
        let primary = primary.into();
        let types = Self { structs, primary };
        types.check_domain(declarations, violations);
        if types.primary == DOMAIN || !types.structs.contains_key(&types.primary) {
            let message = "expected the name of a declared message type";
            violations.error("typed_data.primary_type", primary_node, message);
        }
        (violations.errors() == before).then_some(())?;
        let used = types.reachable(&types.primary);
        for (key, _) in declarations.members() {
            if !key.is(DOMAIN) && !used.contains(&*key.as_str()?) {
                let message = "the message does not use this type";
                violations.error("typed_data.types.unused", key, message);
            }
        }
        Some(types)
    }

    pub(super) fn members(&self, name: &str) -> &[Member] {
        self.structs.get(name).map_or(&[], Vec::as_slice)
    }

    /// The hash of EIP-712's `encodeType`: the struct, and then those that it uses, by name.
    pub(super) fn type_hash(&self, name: &str) -> B256 {
        let others = self.reachable(name).into_iter().filter(|&it| it != name);
        let encoded = [name].into_iter().chain(others).map(|name| {
            let members = self.members(name).iter();
            let members = Vec::from_iter(members.map(|it| format!("{} {}", it.spelling, it.name)));
            format!("{name}({})", members.join(","))
        });
        keccak256(String::from_iter(encoded))
    }

    fn reachable<'a>(&'a self, name: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![name]);
        while let Some(name) = waiting.pop() {
            if found.insert(name) {
                waiting.extend(
                    self.members(name)
                        .iter()
                        .filter_map(|it| it.ty.struct_name()),
                );
            }
        }
        found
    }

    fn check_domain(&self, declarations: Span<'_>, violations: &mut Violations) {
        const RULE: &str = "typed_data.domain";
        let Some(node) = declarations.get(DOMAIN) else {
            return violations.error(RULE, declarations, "`EIP712Domain` is not declared");
        };
        let mut allowed = DOMAIN_FIELDS.into_iter();
        let mut members = self.members(DOMAIN).iter();
        if !members.all(|it| allowed.any(|field| field == (&it.name, &it.spelling))) {
            let fields = DOMAIN_FIELDS.map(|(name, ty)| format!("{ty} {name}"));
            let message = format_args!("expected some of {}, in this order", fields.join(", "));
            violations.error(RULE, node, message);
        }
    }
}

fn read_members(
    list: Span<'_>,
    declarations: Span<'_>,
    violations: &mut Violations,
) -> Option<Vec<Member>> {
    if list.items().count() > MAX {
        return violations.refuse(SIZE, list, "this type has more than 128 members");
    }
    let mut members = Vec::<Member>::new();
    for item in list.is_array().then_some(list)?.items() {
        let ((name_node, name), (node, spelling)) = (item.string("name")?, item.string("type")?);
        if !is_identifier(&name) || members.iter().any(|it| it.name == name) {
            violations.error(
                TYPES,
                name_node,
                "expected an identifier that no other member has",
            );
        }
        if spelling.len() > MAX {
            violations.error(SIZE, node, "this is longer than 128 characters");
            continue;
        }
        let is_known = |it: &Type| {
            it.struct_name()
                .is_none_or(|it| declarations.get(it).is_some())
        };
        match Type::parse(&spelling).filter(is_known) {
            Some(ty) => members.push(Member {
                name: name.into(),
                ty,
                spelling: spelling.into(),
            }),
            None => violations.error(
                TYPES,
                node,
                "this is not an EIP-712 type or a declared type",
            ),
        }
    }
    Some(members)
}

impl Type {
    fn parse(text: &str) -> Option<Self> {
        let Some(open) = text.strip_suffix(']') else {
            let named = || is_identifier(text).then(|| Self::Struct(text.into()));
            return Self::elementary(text).or_else(named);
        };
        let (item, length) = open.rsplit_once('[')?;
        let length = match length {
            "" => None,
            _ => Some(positive(length)?),
        };
        Some(Self::Array(Box::new(Self::parse(item)?), length))
    }

    fn elementary(text: &str) -> Option<Self> {
        let integer = |prefix, is_signed| {
            let bits = positive(text.strip_prefix(prefix)?)?;
            (bits % 8 == 0 && bits <= 256).then_some(Self::Integer { bits, is_signed })
        };
        let fixed = || positive(text.strip_prefix("bytes")?).filter(|&it| it <= 32);
        match text {
            "bool" => Some(Self::Bool),
            "address" => Some(Self::Address),
            "string" => Some(Self::String),
            "bytes" => Some(Self::Bytes(None)),
            _ => (integer("uint", false).or_else(|| integer("int", true)))
                .or_else(|| Some(Self::Bytes(Some(fixed()?)))),
        }
    }

    fn struct_name(&self) -> Option<&str> {
        match self {
            Self::Struct(name) => Some(name),
            Self::Array(item, _) => item.struct_name(),
            _ => None,
        }
    }
}

fn positive(text: &str) -> Option<usize> {
    text.parse().ok().filter(|&it| it > 0 && is_canonical(text))
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_ascii_digit())
        && (text.bytes()).all(|it| it.is_ascii_alphanumeric() || it == b'_')
}
