//! Each tool is held to its own schemas.

use std::net::TcpListener;

use plan_conformance_reports::{Outcome, Report};
use serde_json::{Value, json};

use crate::{USUAL, assert_clean, assert_missed, on, remove, result};

const CHECK: &str = "mcp/schemas";

/// Audits with this schema for the results of `list_cases`.
fn with_output(schema: Value) -> Report {
    USUAL.audit(on("tools/list", move |it| {
        it["tools"][2]["outputSchema"] = schema.clone()
    }))
}

fn with_state_id(schema: Value) -> Report {
    with_output(json!({ "type": "object", "properties": { "state_id": schema } }))
}

#[test]
fn result_that_breaks_its_schema_is_caught_with_the_place() {
    let report = with_output(json!({
        "type": "object",
        "properties": { "cases": { "items": { "$ref": "#/$defs/case" } } },
        "$defs": { "case": { "properties": { "id": { "type": "integer" } } } },
    }));
    assert_missed(&report, CHECK, "at #/cases/0/id, want integer");
}

#[test]
fn schema_without_structured_content_is_caught_and_an_error_needs_none() {
    let report = USUAL.audit(|it| {
        on("tools/list", |it| {
            it["tools"][2]["outputSchema"] = json!({ "type": "object" })
        })(it);
        on("tools/call list_cases", |it| {
            remove(it, "structuredContent")
        })(it);
    });
    assert_missed(&report, CHECK, "no `structuredContent`");
    let schema = json!({ "type": "object", "required": ["options"] });
    assert_clean(&USUAL.audit(on("tools/list", move |it| {
        it["tools"][0]["outputSchema"] = schema.clone()
    })));
}

#[test]
fn input_schema_that_a_client_refuses_is_caught() {
    for (schema, says) in [
        (json!({}), "needs `\"type\": \"object\"`"),
        (
            json!({ "type": "object", "properties": { "limit": { "type": "int" } } }),
            "#/properties/limit/type",
        ),
    ] {
        let report = USUAL.audit(on("tools/list", move |it| {
            it["tools"][2]["inputSchema"] = schema.clone()
        }));
        assert_missed(&report, CHECK, says);
    }
}

#[test]
fn what_other_validators_take_is_no_fault() {
    for schema in [
        json!({ "type": "string", "pattern": "^(?!0x0$)0x[0-9a-f]+$" }),
        json!({ "items": [{ "type": "string" }] }),
        json!({ "anyOf": [{ "type": "string" }, { "$ref": "#" }] }),
    ] {
        let report = with_state_id(schema);
        assert_eq!(Outcome::of(result(&report, CHECK)), Outcome::Pass);
    }
    assert_missed(
        &with_state_id(json!({ "pattern": "^[0-9]+$" })),
        CHECK,
        "#/state_id",
    );
    let negated = with_state_id(json!({ "not": { "pattern": "^(?!0x)" } }));
    assert_eq!(Outcome::of(result(&negated, CHECK)), Outcome::NotApplicable);
}

#[test]
fn no_reference_of_a_schema_is_loaded() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let remote = format!("http://{}/schema", listener.local_addr().unwrap());
    // If it were read, this file would be a schema that takes any value.
    let file = url::Url::from_file_path(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../reference/calls.json"
    ));
    for link in [remote, file.unwrap().into()] {
        assert_missed(
            &with_state_id(json!({ "$ref": link })),
            CHECK,
            "does not load",
        );
        assert_missed(
            &with_output(json!({ "$schema": link })),
            CHECK,
            "does not load",
        );
    }
    assert!(listener.accept().is_err());
}

#[test]
fn schema_that_multiplies_itself_is_not_checkable() {
    let mut schema = json!({ "$ref": "#/$defs/0", "$defs": { "40": false } });
    for level in 0..40 {
        let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
        schema["$defs"][level.to_string()] = json!({ "anyOf": [next, next] });
    }
    let report = with_output(schema);
    assert_eq!(Outcome::of(result(&report, CHECK)), Outcome::NotApplicable);
}
