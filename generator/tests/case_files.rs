//! A recipe's case file gives the wallet the very bytes that the recipe did.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use plan_conformance_cases::{Case, Corpus};
use plan_conformance_generator::{Focus, Mismatch, PlanView, Recipe, Resolved, Verdict};

fn load(recipe: &Recipe) -> (Corpus, String) {
    let (folder, file) = (tempfile::tempdir().unwrap(), recipe.to_case("A test."));
    std::fs::write(folder.path().join(&file.name), &file.text).unwrap();
    let corpus = Corpus::default().with_folder(folder.path());
    (
        corpus.unwrap_or_else(|error| panic!("{error}\n{}", file.text)),
        file.id,
    )
}

fn build(case: &Case) -> (Vec<u8>, String) {
    let bindings = case.bindings(case.id());
    let body = case.body(None, &bindings).unwrap();
    let reference = case.reference(&body, &bindings).unwrap();
    (body.bytes, reference)
}

fn shrink(recipe: Recipe, fails: impl Fn(&Recipe) -> bool) -> Recipe {
    recipe.shrink(Instant::now() + Duration::from_secs(600), fails)
}

#[test]
fn every_twist_is_replayed_byte_for_byte_beside_a_valid_twin() {
    for &focus in Focus::ALL {
        let (count, enough) = if matches!(focus, Focus::Caps | Focus::Depth) {
            (100, 1)
        } else {
            (1500, 6)
        };
        let mut tried = HashMap::<_, usize>::new();
        for recipe in (0..count).map(|index| Recipe::seeded(focus, 2, index)) {
            let times = tried.entry(recipe.twist()).or_default();
            if *times == enough || recipe.body().len() > 2 << 20 {
                continue;
            }
            *times += 1;
            let (corpus, id) = load(&recipe);
            let case = corpus.get(&id).unwrap();
            assert!(
                build(case) == (recipe.body().into(), recipe.reference()),
                "{recipe:?}"
            );
            assert_eq!(case.twin().is_some(), recipe.verdict() == Verdict::Refuse);
            if let (Some(twin), "plan") = (case.twin(), recipe.profile()) {
                let (body, _) = build(corpus.get(twin).unwrap());
                plan_conformance_contract::Plan::parse(&body).unwrap();
            }
        }
    }
}

#[test]
fn a_wrongly_accepted_plan_shrinks_to_under_a_kilobyte() {
    let faults = [
        (Focus::Plans, "plan.quantity.decimal"),
        (Focus::Plans, "plan.failure_policy.retry"),
        (Focus::Plans, "plan.abi.parse"),
        (Focus::Envelopes, "envelope.integrity.match"),
        (Focus::Caps, "plan.abi.entries"),
    ];
    for (focus, rule) in faults {
        let fails = |it: &Recipe| it.verdict() == Verdict::Refuse && it.rule() == rule;
        let found = (0..)
            .map(|index| Recipe::seeded(focus, 3, index))
            .find(fails)
            .unwrap();
        let small = shrink(found, fails);
        let text = small.to_case("A test.").text;
        assert!(
            fails(&small) && text.len() < 1000,
            "{} bytes: {text}",
            text.len()
        );
    }
}

#[test]
fn shrinking_keeps_only_what_a_misreading_needs() {
    let through_a_float = |recipe: &Recipe| {
        let mut plan: PlanView = recipe.plan()?;
        for step in &mut plan.steps {
            step.value = format!("{:.0}", step.value.parse::<f64>().unwrap());
        }
        recipe.judge(Ok::<_, &str>(&Resolved::plan(plan))).err()
    };
    let fails = |it: &Recipe| {
        matches!(
            through_a_float(it),
            Some(Mismatch::Misread {
                field: "a step's value",
                ..
            })
        )
    };
    let busy = |it: &Recipe| it.body().len() > 1200 && fails(it);
    let found = (0..)
        .map(|index| Recipe::seeded(Focus::Plans, 4, index))
        .find(busy)
        .unwrap();
    let small = shrink(found, fails);
    assert!(fails(&small) && small.body().len() < 700, "{small:?}");
}
