//! Rebuilds the crate when an embedded folder changes, which `include_dir!` cannot ask for.

fn main() {
    for folder in ["bases", "corpus", "rules"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
