//! A case remembers the levels that earlier releases gave it.

use plan_conformance_cases::Level::{Advisory, Open, Required};
use plan_conformance_cases::Standard::{Ekubo, Erc8410};
use plan_conformance_cases::{CaseError, Corpus, SUITE_VERSION, Standard};
use sha3::{Digest, Sha3_256};

/// From the result files that 0.1.0 wrote: how many cases each standard covers, and the SHA3-256 of their
/// sorted lines `<id> <level>`.
const LEVELS_OF_0_1_0: [(Standard, usize, &str); 2] = [
    (
        Ekubo,
        2889,
        "4592c343af620125684e23c06e7173e794d5bf79b7cf443b1b6efd50f85b431e",
    ),
    (
        Erc8410,
        2357,
        "aa27c4de618437915244967f88299d55e247805695b016e846b65101aa06f4a0",
    ),
];

fn with_own_case(fields: &str) -> Result<Corpus, CaseError> {
    let folder = tempfile::tempdir().unwrap();
    let file = format!(
        r#"{{"format":1,"topic":"plan/ours","since":"0.1.0","base":"minimal",
            "cases":[{{"name":"a","rule":"plan.shape","why":"",{fields}}}]}}"#
    );
    std::fs::write(folder.path().join("ours.json"), file).unwrap();
    Corpus::builtin()?.with_folder(folder.path())
}

#[test]
fn every_case_knows_its_level_in_the_first_release() {
    let corpus = Corpus::builtin().unwrap();
    for (standard, count, digest) in LEVELS_OF_0_1_0 {
        let mut lines = Vec::from_iter(corpus.cases().iter().filter_map(|case| {
            let level = case.level_in_release(standard, "0.1.0")?;
            Some(format!("{} {level}\n", case.id()))
        }));
        lines.sort();
        let found = const_hex::encode(Sha3_256::digest(lines.concat()));
        assert_eq!(
            (lines.len(), &*found),
            (count, digest),
            "under {standard}, a changed level lacks `earlier_levels`, or a new case lacks `since`"
        );
    }
}

#[test]
fn present_and_later_releases_give_the_present_level() {
    for case in Corpus::builtin().unwrap().cases() {
        for &standard in Standard::ALL {
            for release in [SUITE_VERSION, "10.0.0"] {
                let level = case.level_in_release(standard, release);
                assert_eq!(level, case.level(standard), "{}", case.id());
            }
        }
    }
}

#[test]
fn nearest_record_decides_and_one_for_the_standard_comes_first() {
    let fields = r#""expect":"accept","earlier_levels":[
        {"until":"0.0.10","level":"advisory"},
        {"until":"0.0.9","level":"open"},
        {"until":"0.0.9","standard":"erc-8410","level":"required"}]"#;
    let corpus = with_own_case(fields).unwrap();
    let case = corpus.get("plan/ours/a").unwrap();
    let levels = |standard| {
        ["0.0.9", "0.0.10", "0.1.0"].map(|it| case.level_in_release(standard, it).unwrap())
    };
    assert_eq!(levels(Ekubo), [Open, Advisory, Required]);
    assert_eq!(levels(Erc8410), [Required, Advisory, Required]);
}

#[test]
fn record_without_a_version_is_refused() {
    let fields = r#""expect":"accept","earlier_levels":[{"until":"0.1","level":"open"}]"#;
    let error = with_own_case(fields).unwrap_err().to_string();
    assert!(error.contains("is not a version"), "{error}");
}

#[test]
fn users_case_still_loads_after_its_twin_was_lowered() {
    let fields = r#""expect":"refuse","twin":"fetch/encoding/name-in-upper-case""#;
    with_own_case(fields).unwrap();
    with_own_case(&format!(r#"{fields},"since":"0.1.1""#)).unwrap_err();
}
