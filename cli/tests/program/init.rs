//! `init` overwrites nothing. scripts/packaging/test runs what it writes.

use crate::shell;

#[test]
fn one_file_in_the_way_stops_all_of_them() {
    for (language, file) in [
        ("rust", "conformance/src/wallet.rs"),
        ("TypeScript", "conformance/adapter.mts"),
        ("python", ".github/workflows/conformance.yml"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let prepare = format!("mkdir -p $(dirname {file}) && echo mine > {file}");
        shell(&folder, &format!("{prepare} && $SUITE init {language}"))
            .ended(2)
            .says(&format!("{file}: it exists"));
        let left = shell(&folder, "find . -type f -print -exec cat {} +");
        assert_eq!(left.stdout, format!("./{file}\nmine\n"));
    }
}

#[test]
fn write_that_fails_takes_back_the_earlier_files() {
    let folder = tempfile::tempdir().unwrap();
    shell(&folder, "touch .github && $SUITE init python")
        .ended(2)
        .says("conformance.yml");
    assert_eq!(shell(&folder, "find . -type f").stdout, "./.github\n");
}

#[test]
fn every_placeholder_is_filled() {
    let folder = tempfile::tempdir().unwrap();
    let all = "for it in rust ts py; do $SUITE init $it new/$it > $it.txt || exit; done";
    shell(&folder, all).ended(0);
    assert_eq!(shell(&folder, "grep -rE '@[A-Z]+@' .").ended(1).stdout, "");
}
