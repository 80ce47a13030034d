//! Matches an answer against the pattern of a case.
//!
//! An object names the fields that matter, `null` stands for absent, and hex has no letter case.

use plan_conformance_reports::inert;
use serde_json::Value;
use wildmatch::WildMatch;

/// Where `value` first differs from `pattern`, and what it holds there. An `Err` is the pattern's
/// own fault.
pub(crate) fn mismatch(pattern: &Value, value: &Value) -> Result<Option<String>, String> {
    Ok(first_difference(pattern, value)?.map(|path| {
        match value.pointer(&path).filter(|it| !it.is_null()) {
            Some(found) => format!(
                "`{}` is {}",
                inert(&path, 100),
                inert(&found.to_string(), 400)
            ),
            None => format!("it has no `{}`", inert(&path, 100)),
        }
    }))
}

fn first_difference(pattern: &Value, value: &Value) -> Result<Option<String>, String> {
    let mut children = Vec::new();
    let fits = match (pattern, value) {
        (Value::Object(fields), _) => {
            let mut fits = true;
            for (key, inner) in fields {
                if key.starts_with('$') {
                    fits &= holds(key, inner, value)?;
                } else {
                    fits &= value.is_object();
                    children.push((key.clone(), inner, &value[key]));
                }
            }
            fits
        }
        (Value::Array(patterns), Value::Array(items)) => {
            let pairs = patterns.iter().zip(items).enumerate();
            children.extend(pairs.map(|(index, it)| (index.to_string(), it.0, it.1)));
            patterns.len() == items.len()
        }
        (Value::String(hex), Value::String(text)) if hex.starts_with("0x") => {
            hex.eq_ignore_ascii_case(text)
        }
        _ => pattern == value,
    };
    if !fits {
        return Ok(Some(String::new()));
    }
    for (key, pattern, value) in children {
        if let Some(path) = first_difference(pattern, value)? {
            return Ok(Some(format!("/{key}{path}")));
        }
    }
    Ok(None)
}

fn holds(operator: &str, operand: &Value, value: &Value) -> Result<bool, String> {
    let matches = |pattern, value| first_difference(pattern, value).map(|it| it.is_none());
    let count = |pairs: &mut dyn Iterator<Item = _>| {
        let outcomes = pairs.map(|(pattern, value)| matches(pattern, value).map(usize::from));
        outcomes.sum::<Result<usize, _>>()
    };
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    Ok(match (operator, operand) {
        ("$not", _) => !matches(operand, value)?,
        ("$any", Value::Array(all)) => count(&mut all.iter().map(|it| (it, value)))? > 0,
        ("$all", Value::Array(all)) => count(&mut all.iter().map(|it| (it, value)))? == all.len(),
        ("$has", _) => count(&mut items.iter().map(|it| (operand, it)))? > 0,
        ("$each", _) => count(&mut items.iter().map(|it| (operand, it)))? == items.len(),
        ("$like", Value::String(glob)) => {
            (value.as_str()).is_some_and(|it| WildMatch::new(glob).matches(it))
        }
        _ => {
            return Err(format!(
                "answer: {operator} is not an operator, or does not take {operand}"
            ));
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::mismatch;

    #[test]
    fn patterns_match_what_they_say_and_no_more() {
        let value = json!({ "to": "0xAB", "word": "Ab", "list": [1, { "a": 2 }] });
        for (pattern, says) in [
            (json!({ "to": "0xab", "gone": null, "list": [1, {}] }), None),
            (
                json!({ "list": { "$has": { "a": 2 }, "$each": { "$not": 3 } } }),
                None,
            ),
            (json!({ "word": { "$any": [1, { "$like": "A*" }] } }), None),
            (json!({ "word": "ab" }), Some(r#"`/word` is "Ab""#)),
            (json!({ "gone": { "a": null } }), Some("it has no `/gone`")),
            (json!({ "gone": { "$has": 1 } }), Some("it has no `/gone`")),
            (json!({ "list": [1] }), Some(r#"`/list` is [1,{"a":2}]"#)),
            (
                json!({ "list": [1, { "a": "2" }] }),
                Some("`/list/1/a` is 2"),
            ),
            (
                json!({ "to": { "$all": ["0xab", 1] } }),
                Some(r#"`/to` is "0xAB""#),
            ),
        ] {
            assert_eq!(
                mismatch(&pattern, &value).unwrap().as_deref(),
                says,
                "{pattern}"
            );
        }
        assert!(mismatch(&json!({ "$hass": 1 }), &value).is_err());
    }
}
