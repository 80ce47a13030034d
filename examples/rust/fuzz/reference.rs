#![no_main]

use plan_conformance_generator::Recipe;

libfuzzer_sys::fuzz_target!(|recipe: Recipe| {
    if recipe.artifact_type() == "execution_plan" {
        recipe.assert_verdict(example_wallet::resolve(&recipe.reference()));
    }
});
