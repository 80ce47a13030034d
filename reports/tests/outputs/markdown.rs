use plan_conformance_reports::{Status, markdown};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{assert_inert, case, hostile, mixed, report};

#[test]
fn summary_of_every_kind_of_result() {
    insta::assert_snapshot!(markdown::render(&crate::found(&mixed())));
}

#[test]
fn two_thousand_failures_fit_in_a_comment_and_say_what_is_left_out() {
    let failure = |number| {
        let mut case = case(&format!("plan/{number}"), Status::Fail);
        case.rule = format!("rule.{}", number / 10);
        case.detail.as_mut().unwrap().log = format!("{}\n", "é".repeat(200)).repeat(20);
        case
    };
    let text = markdown::render(&crate::found(&report((0..2000).map(failure).collect())));
    assert!((50_000..=60_000).contains(&text.len()), "{}", text.len());
    for part in [
        "| 2000 |",
        "and 1960 more",
        "FAIL plan/1 ",
        "</details>",
        "of 2000 findings",
        "cut to fit",
    ] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn hostile_text_is_only_ever_code() {
    let text = markdown::render(&crate::found(&hostile()));
    assert_inert(&text);
    let (mut in_block, mut as_code) = (false, 0);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("{event:?}"),
            Event::Code(it) => as_code += usize::from(it.contains("<img")),
            Event::Text(it) | Event::Html(it) | Event::InlineHtml(it) if !in_block => {
                assert!(
                    !it.contains("img") && !it.contains('@') && &*it != "b",
                    "{it}"
                );
            }
            _ => {}
        }
    }
    assert!(as_code >= 8, "{as_code}");
}
