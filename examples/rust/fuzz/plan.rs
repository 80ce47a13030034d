#![no_main]

use plan_conformance_generator::{Focus, Recipe};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let recipe = Recipe::new(Focus::Plans, bytes);
    recipe.assert_verdict(example_wallet::parse_plan(recipe.body()));
});
