//! The reader takes all of RFC 8259 and nothing else, at any depth.

mod samples;

use plan_conformance_contract::{Plan, Rule};
use samples::{accepted, places, plan, plan_with_abi, refused};

fn extended(value: &str) -> String {
    plan(&format!(r#","extensions":{{"a":{value}}}"#))
}

#[test]
fn free_content_may_be_any_json() {
    let long_number = "9".repeat(1000);
    for value in [
        "-0",
        "0.0e-0",
        "1E+999999",
        &long_number,
        "true",
        "false",
        "null",
        "[]",
        "{}",
        "\"\"",
        "\"\u{7f}\\u0000\\uFFFF\"",
        " [\t1 ,\r\n{ \"\" : [ ] } ] ",
        r#"{"k":1,"k":2}"#,
    ] {
        assert!(Plan::parse(extended(value).as_bytes()).is_ok(), "{value}");
    }
}

#[test]
fn a_syntax_error_has_its_offset() {
    let start = extended("@").find('@').unwrap();
    for (value, offset) in [
        ("01", 1),
        ("-", 1),
        ("+1", 0),
        ("1.", 2),
        (".5", 0),
        ("1e", 2),
        ("1e+", 3),
        ("NaN", 0),
        ("tru", 0),
        ("nulll", 4),
        ("[1,]", 3),
        ("[,1]", 1),
        ("[1 2]", 3),
        ("[}", 1),
        ("{]", 1),
        ("{,}", 1),
        ("{1:2}", 1),
        ("{\"k\"}", 4),
        ("{\"k\":1,}", 7),
        ("'a'", 0),
        ("\u{c}1", 0),
        ("\u{a0}1", 0),
        ("/**/1", 0),
        (r#""a\x""#, 2),
        (r#""\u12""#, 1),
        (r#""\u+123""#, 1),
        (r#""\ud800""#, 1),
        (r#""\udc00\ud800""#, 1),
        (r#""\ud800\u0041""#, 1),
        (r#""\é""#, 1),
        ("\"open", 0),
    ] {
        let violations = refused(&extended(value));
        assert_eq!(places(&violations), ["json.syntax"], "{value}");
        assert_eq!(violations[0].offset() - start, offset, "{value}");
    }
}

/// Strings are scanned eight bytes at a time.
#[test]
fn each_character_is_judged_at_each_place_in_a_string() {
    for character in ('\0'..='\u{ff}').chain(['€', '😀']) {
        for before in 0..17 {
            let text = format!(
                "\"{}{character}{}\"",
                "z".repeat(before),
                "z".repeat(16 - before)
            );
            let is_plain = !matches!(character, '"' | '\\' | ..' ');
            let rule = if is_plain {
                Rule::PlanShape
            } else {
                Rule::JsonSyntax
            };
            assert_eq!(refused(&text).rules(), [rule], "{text:?}");
        }
    }
}

#[test]
fn every_prefix_of_a_plan_is_a_syntax_error() {
    let abi = r#"[{"type":"error","name":"E","inputs":[],"x":["é\ud83d\ude00",-1.5e3,null,true]}]"#;
    let body = plan_with_abi(abi);
    accepted(&body);
    for len in 0..body.len() {
        assert_eq!(
            Plan::parse(&body.as_bytes()[..len]).unwrap_err().rules(),
            [Rule::JsonSyntax],
            "{len}"
        );
    }
}

#[test]
fn encoding_errors_are_named() {
    assert!(
        refused(&format!("\u{feff}{}", plan("")))[0]
            .message()
            .contains("byte-order mark")
    );
    assert_eq!(
        Plan::parse(b"[\"\xc0\x80\"]").unwrap_err().to_string(),
        "json.syntax at byte 2: the text is not valid UTF-8"
    );
}

#[test]
fn nesting_takes_no_stack() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    accepted(&extended(&nested(32_000)));
    assert_eq!(
        refused(&extended(&nested(500_000))).rules(),
        [Rule::PlanExtensionsSize]
    );
    assert_eq!(
        refused(&r#"{"a":["#.repeat(200_000)).rules(),
        [Rule::JsonSyntax]
    );
}

#[test]
fn the_size_of_extensions_counts_spaces_only_inside_strings() {
    let of_size = |size: usize| {
        extended(&format!(
            "\n[ \"{}\" ]\t",
            " ".repeat(size - r#"{"a":[""]}"#.len())
        ))
    };
    accepted(&of_size(65_536));
    assert_eq!(
        places(&refused(&of_size(65_537))),
        ["plan.extensions.size /extensions"]
    );
}
