//! Exported files are the bytes of a run, and their index says what to expect.

use std::fs;
use std::path::Path;

use plan_conformance_contract::{ArtifactType, Plan, Reference, Source};
use serde_json::Value;

use crate::program;

fn index(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join("index.json")).unwrap()).unwrap()
}

#[test]
fn a_parser_gets_each_expected_verdict_from_the_files_alone() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new/cases");
    program(&["export", folder.to_str().unwrap(), "plan/"])
        .ended(0)
        .says("--large adds them");
    let index = index(&folder);
    let cases = index["cases"].as_array().unwrap();
    assert!(cases.len() > 800 && !index["left_out"].as_array().unwrap().is_empty());
    for case in cases.iter().filter(|it| it["expect"] != "either") {
        let read = |key: &str| fs::read(folder.join(case[key].as_str().unwrap())).unwrap();
        let artifact_type = ArtifactType::from_name(case["artifact_type"].as_str().unwrap());
        let plan = Reference::parse(read("reference"), artifact_type.unwrap()).and_then(|it| {
            let Source::Inline(body) = it.source() else {
                panic!("{} is not inline", case["id"])
            };
            it.verify(body).and_then(|()| Plan::parse(body))
        });
        assert_eq!(plan.is_ok(), case["expect"] == "accept", "{}", case["id"]);
        if let Ok(plan) = plan {
            assert_eq!(Plan::parse(&read("body")).as_ref(), Ok(&plan));
            let value = &case["plan"]["steps"][0]["value"];
            assert_eq!(
                *value,
                plan.steps()[0].value().to_string(),
                "{}",
                case["id"]
            );
        }
    }
}

#[test]
fn empty_folder_is_filled_and_a_full_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    program(&["export", path, "tokens/list/plain"]).ended(0);
    program(&["export", path, "plan/kind/"])
        .ended(2)
        .says("it is not empty");
    assert_eq!(index(folder.path())["cases"][0]["id"], "tokens/list/plain");
}

#[test]
fn cases_that_need_a_server_are_not_exported() {
    let folder = tempfile::tempdir().unwrap();
    program(&["export", folder.path().to_str().unwrap(), "fetch/"])
        .ended(2)
        .says("needs a server or a chain");
}
