//! Replays the checked-in corpus through each target's checks, on stable Rust.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

fn replay(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../corpus")
        .join(target);
    let files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let bytes = fs::read(&file).unwrap();
        assert!(
            catch_unwind(|| check(&bytes)).is_ok(),
            "{} fails",
            file.display()
        );
    }
}

macro_rules! replays {
    ($($target:ident)*) => {$(
        #[test]
        fn $target() {
            replay(stringify!($target), plan_conformance_fuzz_checks::$target);
        }
    )*};
}

replays!(envelope data_uri url plan read_bundle token_list caps result_file);
#[cfg(feature = "whole")]
replays!(abi protocol typed_data txkit web3mcp);
