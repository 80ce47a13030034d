//! The shape of a JSON value as a table, and the check of a value against it.

use plan_conformance_outline::Span;

use crate::Weight;
use crate::violations::Violations;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Any,
    Bool,
    /// A string that passes the test, and a description of what is expected.
    Text(fn(&str) -> bool, &'static str),
    /// The same for a number, as it is written.
    Number(fn(&str) -> bool, &'static str),
    OneOf(&'static [&'static str]),
    List(&'static Self),
    /// An object with any keys.
    Map(&'static Self),
    Object(&'static [Field]),
    /// The same shape, whose violations break this rule.
    Rule(&'static str, &'static Self),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    name: &'static str,
    is_required: bool,
    shape: Shape,
}

pub(crate) const fn must(name: &'static str, shape: Shape) -> Field {
    Field {
        name,
        is_required: true,
        shape,
    }
}

pub(crate) const fn may(name: &'static str, shape: Shape) -> Field {
    Field {
        is_required: false,
        ..must(name, shape)
    }
}

pub(crate) const STRING: Shape = Shape::Text(|_| true, "a string");
pub(crate) const NON_EMPTY: Shape = Shape::Text(|it| !it.is_empty(), "a string that is not empty");
pub(crate) const ADDRESS: Shape = Shape::Text(is_address, "`0x` and 40 hex digits");
pub(crate) const NUMBER: Shape = Shape::Number(|_| true, "a number");
pub(crate) const WHOLE: Shape = Shape::Number(|it| it.parse::<u64>().is_ok(), "a whole number");

/// Gives the weight and the rule of a key that its object's shape does not name.
pub(crate) type UnknownKey = fn(key: &str, rule: &'static str) -> Option<(Weight, &'static str)>;

impl Shape {
    /// Whether `node` fits. Unknown keys are reported, and make no difference to that.
    pub(crate) fn check(
        self,
        node: Span<'_>,
        rule: &'static str,
        unknown: UnknownKey,
        violations: &mut Violations,
    ) -> bool {
        let mut child = |shape: Self, node| shape.check(node, rule, unknown, violations);
        let expected = match self {
            Self::Any => return true,
            Self::Rule(rule, shape) => return shape.check(node, rule, unknown, violations),
            Self::Bool if matches!(node.text(), "true" | "false") => return true,
            Self::Text(test, _) if node.as_str().is_some_and(|it| test(&it)) => return true,
            Self::Number(test, _) if node.is_number() && test(node.text()) => return true,
            Self::OneOf(words) if node.is_one_of(words) => return true,
            Self::List(&item) if node.is_array() => {
                return node.items().filter(|&it| !child(item, it)).count() == 0;
            }
            Self::Map(&value) if node.is_object() => {
                return node.members().filter(|it| !child(value, it.1)).count() == 0;
            }
            Self::Object(fields) if node.is_object() => {
                return check_fields(fields, node, rule, unknown, violations);
            }
            Self::Bool => "`true` or `false`".into(),
            Self::Text(_, words) | Self::Number(_, words) => words.into(),
            Self::OneOf(words) => format!("`{}`", words.join("` or `")),
            Self::List(_) => "an array".into(),
            Self::Map(_) | Self::Object(_) => "an object".into(),
        };
        violations.error(rule, node, format_args!("expected {expected}"));
        false
    }
}

fn check_fields(
    fields: &[Field],
    object: Span<'_>,
    rule: &'static str,
    unknown: UnknownKey,
    violations: &mut Violations,
) -> bool {
    let mut fits = true;
    for (key, value) in object.members() {
        let name = key.as_str().unwrap_or_default();
        if let Some(field) = fields.iter().find(|it| it.name == name) {
            fits &= field.shape.check(value, rule, unknown, violations);
        } else if let Some((weight, rule)) = unknown(&name, rule) {
            let message = format_args!("the contract has no field `{name:.48}` here");
            violations.add(weight, rule, key, message);
        }
    }
    let required = fields.iter().filter(|it| it.is_required);
    for Field { name, shape, .. } in required.filter(|it| object.get(it.name).is_none()) {
        let rule = match shape {
            Shape::Rule(own, _) => own,
            _ => rule,
        };
        violations.error(rule, object, format_args!("`{name}` is missing"));
        fits = false;
    }
    fits
}

/// The digits after `0x`, if they are all hex.
pub(crate) fn hex_digits(text: &str) -> Option<&str> {
    let digits = text.strip_prefix("0x")?;
    (digits.bytes().all(|it| it.is_ascii_hexdigit())).then_some(digits)
}

pub(crate) fn is_address(text: &str) -> bool {
    hex_digits(text).is_some_and(|it| it.len() == 40)
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// Decimal, with no sign and no leading zero.
pub(crate) fn is_canonical(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}
