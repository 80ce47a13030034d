//! What each fuzz target checks. A check takes any bytes, and panics on a fault.

#[cfg(feature = "whole")]
mod abi;
mod bounds;
mod lists;
mod own_formats;
mod plan;
mod reference;
#[cfg(feature = "whole")]
mod siblings;
mod text;

use plan_conformance_generator::{Focus, Recipe};

#[cfg(feature = "whole")]
pub use abi::abi;
#[cfg(feature = "whole")]
pub use own_formats::protocol;
pub use own_formats::result_file;
pub use reference::url;
#[cfg(feature = "whole")]
pub use siblings::{txkit, typed_data, web3mcp};

/// Envelopes around a valid plan.
pub fn envelope(bytes: &[u8]) {
    reference::check(&Recipe::new(Focus::Envelopes, bytes));
}

/// `data:` URIs of a valid plan.
pub fn data_uri(bytes: &[u8]) {
    reference::check(&Recipe::new(Focus::DataUris, bytes));
}

/// Plans.
pub fn plan(bytes: &[u8]) {
    body(&Recipe::new(Focus::Plans, bytes));
}

/// Read bundles.
pub fn read_bundle(bytes: &[u8]) {
    body(&Recipe::new(Focus::ReadBundles, bytes));
}

/// Token lists.
pub fn token_list(bytes: &[u8]) {
    body(&Recipe::new(Focus::TokenLists, bytes));
}

/// Bodies of each type at a cap, or very deep or wide.
pub fn caps(bytes: &[u8]) {
    // The other targets mutate literal text. Here it would only crowd out the recipes.
    if bytes.first() != Some(&Recipe::LITERAL) {
        body(&Recipe::new(Focus::Caps, bytes));
    }
}

fn body(recipe: &Recipe) {
    match recipe.artifact_type() {
        "execution_plan" => plan::check(recipe),
        "read_calls" => lists::check_bundle(recipe),
        _ => lists::check_tokens(recipe),
    }
}
