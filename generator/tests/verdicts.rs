//! The generator and the parser were written apart, so each checks the other.

use std::collections::BTreeSet;

use plan_conformance_cases::{Level, Standard, rules};
use plan_conformance_contract::{
    ArtifactType, Plan, ReadBundle, Reference, Source, TokenList, Violations,
};
use plan_conformance_generator::{Focus, Recipe, Verdict};

const SEED: u64 = 1;

fn recipes() -> impl Iterator<Item = Recipe> {
    Focus::ALL.iter().flat_map(|&focus| {
        let count = if matches!(focus, Focus::Caps | Focus::Depth) {
            120
        } else {
            2500
        };
        (0..count).map(move |index| Recipe::seeded(focus, SEED, index))
    })
}

fn resolve(recipe: &Recipe) -> Result<(), Violations> {
    let artifact_type = ArtifactType::from_name(recipe.artifact_type()).unwrap();
    // Encoding and hashing many MiB would only slow the test down.
    if recipe.body().len() < 10_000 {
        let reference = Reference::parse(recipe.reference(), artifact_type)?;
        let Source::Inline(body) = reference.source() else {
            panic!("a seeded reference is inline: {recipe:?}");
        };
        reference.verify(body)?;
    }
    match artifact_type {
        ArtifactType::ExecutionPlan => Plan::parse(recipe.body()).map(drop),
        ArtifactType::ReadCalls => ReadBundle::parse(recipe.body()).map(drop),
        _ => TokenList::parse(recipe.body()).map(drop),
    }
}

#[test]
fn a_defect_breaks_its_own_required_rule_and_no_other() {
    let mut broken = BTreeSet::new();
    for recipe in recipes() {
        let rule = rules().iter().find(|it| it.id == recipe.rule());
        let level = rule.unwrap().standards[&Standard::Ekubo].level;
        let result = resolve(&recipe);
        recipe.assert_verdict(result.as_ref());
        if let (Verdict::Refuse, Err(violations)) = (recipe.verdict(), result) {
            let found: Vec<_> = violations.rules().iter().map(|it| it.id()).collect();
            assert_eq!(found, [recipe.rule()], "{recipe:?}");
            assert_eq!(level, Level::Required, "{recipe:?}");
            broken.insert(recipe.rule());
        }
    }
    let is_inline = |id: &&str| {
        !["url.", "fetch.", "file."]
            .iter()
            .any(|it| id.starts_with(it))
    };
    let all = plan_conformance_contract::Rule::ALL
        .iter()
        .map(|it| it.id());
    let never_broken: Vec<_> = all
        .filter(is_inline)
        .filter(|it| !broken.contains(it))
        .collect();
    assert_eq!(
        never_broken,
        ["json.duplicate_key"],
        "only this rule is advisory"
    );
}

#[test]
fn no_seeded_envelope_names_a_host() {
    for focus in [Focus::Envelopes, Focus::DataUris] {
        for index in 0..2500 {
            let reference = Recipe::seeded(focus, SEED, index).reference();
            assert!(!reference.contains("://"), "{reference}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_recipe_again_and_another_seed_does_not() {
    let bodies =
        |seed| (0..20).map(move |index| Recipe::seeded(Focus::Plans, seed, index).body().to_vec());
    assert!(bodies(1).eq(bodies(1)));
    assert!(bodies(1).all(|one| bodies(2).all(|other| one != other)));
}

#[test]
fn arbitrary_recipes_have_every_focus_and_are_never_literal() {
    use arbitrary::{Arbitrary, Unstructured};
    let mut seen = std::collections::HashSet::new();
    for first in 0..=u8::MAX {
        let bytes = [first, first, 3, 1, 4, 1, 5, 9, 2, 6];
        let recipe = Recipe::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
        assert_ne!(recipe.twist(), "literal");
        recipe.assert_verdict(resolve(&recipe));
        assert_eq!(
            Recipe::new(recipe.focus(), recipe.bytes()).body(),
            recipe.body()
        );
        seen.insert(recipe.focus());
    }
    assert_eq!(seen.len(), Focus::ALL.len());
}
