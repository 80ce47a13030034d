//! No output path and no closed pipe loses a result, or a file of the user's.

use std::fs;

use plan_conformance_reports::Report;

use crate::{HELLO, shell};

const RUN: &str = "$SUITE run plan/accepted/minimal --network none";

#[test]
fn closed_or_full_output_still_saves_the_result() {
    // The pipe's reader has ended before the run starts, and --skip makes the run write to stderr.
    for (outputs, status) in [
        (">&3 2>&3", 0),
        ("--isolate >&3 2>&3", 0),
        ("&> /dev/full", 2),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let line = format!("exec 3> >(:); wait $!; {RUN} --skip nothing --json r.json {outputs}");
        shell(&folder, &line).ended(status);
        assert_eq!(
            Report::read(&folder.path().join("r.json"))
                .unwrap()
                .cases
                .len(),
            1
        );
    }
}

#[test]
fn result_sent_to_a_stream_is_added_to_the_log() {
    for line in [
        format!("echo earlier > log; {RUN} --json /dev/stdout >> log; echo later >> log"),
        format!("(echo earlier; {RUN} --isolate --json /dev/stdout; echo later) > log"),
        format!("(echo earlier >&2; {RUN} --json /dev/stderr; echo later >&2) 2> log"),
        format!("echo earlier > log; {RUN} --json /dev/fd/5 5>> log; echo later >> log"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        shell(&folder, &line).ended(0);
        let log = fs::read_to_string(folder.path().join("log")).unwrap();
        assert!(
            log.starts_with("earlier\n") && log.ends_with("}\nlater\n"),
            "{line}\n{log}"
        );
        assert!(log.contains("\"format\": 1"), "{line}\n{log}");
    }
}

#[test]
fn result_never_replaces_a_file_that_the_run_needs() {
    for flags in [
        "--json dir/mine --known-failures dir/mine",
        "--json link --known-failures dir/../dir/mine",
        "--json new --write-known-failures ./new",
        "--json dir/mine --cases dir",
        "--json dir/mine --anvil dir/mine",
        "--json dir/mine -- sh dir/mine",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let prepare = "mkdir dir; echo '# mine' > dir/mine; ln -s dir/mine link";
        shell(&folder, &format!("{prepare}; {RUN} {flags}"))
            .ended(2)
            .says("the result would replace");
        assert_eq!(
            fs::read(folder.path().join("dir/mine")).unwrap(),
            b"# mine\n"
        );
    }
}

#[test]
fn run_without_a_result_leaves_no_older_one() {
    let folder = tempfile::tempdir().unwrap();
    shell(&folder, &format!("{RUN} --json older.json")).ended(0);
    for (flags, status) in [("-- false", 1), ("-- ./missing", 2), ("no-such-case", 2)] {
        shell(
            &folder,
            &format!("cp older.json r.json; {RUN} --json r.json {flags}"),
        )
        .ended(status);
        assert!(!folder.path().join("r.json").exists(), "{flags}");
    }
    let audit = format!(
        "$SUITE audit --json older.json --calls '{}' -- ./missing",
        crate::audit::CALLS
    );
    shell(&folder, &audit).ended(2);
    assert!(!folder.path().join("older.json").exists());
    let other = format!("echo notes > r.json; {RUN} --json r.json -- false; cat r.json");
    assert_eq!(shell(&folder, &other).stdout, "notes\n");
}

#[test]
fn link_to_the_result_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let twice = format!("ln -s r.json link && {RUN} --json link && {RUN} --json link");
    shell(
        &folder,
        &format!("{twice} && test -L link && test -s r.json"),
    )
    .ended(0);
}

#[test]
fn folder_that_takes_no_file_is_found_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    shell(
        &folder,
        &format!("{RUN} --json /proc/r.json -- touch started"),
    )
    .ended(2)
    .says("cannot write /proc/r.json");
    assert!(!folder.path().join("started").exists());
}

#[test]
fn list_from_an_interrupted_run_says_that_it_is_incomplete() {
    let folder = tempfile::tempdir().unwrap();
    let adapter = format!("{HELLO} next; kill -s INT $PPID; next");
    fs::write(folder.path().join("adapter"), adapter).unwrap();
    shell(
        &folder,
        &format!("{RUN} --write-known-failures known -- sh adapter"),
    )
    .ended(2)
    .says("note: known is incomplete");
    let list = fs::read_to_string(folder.path().join("known")).unwrap();
    assert!(
        list.starts_with("# INCOMPLETE: some cases were not judged (interrupted)"),
        "{list}"
    );
}

#[test]
fn full_temporary_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let fill = "mount -t tmpfs -o size=4k full $PWD && echo > $PWD/filler";
    for command in ["run plan/accepted/minimal", "run --network sealed", "fuzz"] {
        let inside = format!("{fill} && TMPDIR=$PWD $SUITE {command}");
        let ran = shell(
            &folder,
            &format!("unshare --map-root-user --mount --net sh -c '{inside}'"),
        )
        .ended(2)
        .says("cannot write to the temporary folder")
        .says("No space left");
        assert!(!ran.stderr.contains("namespace"), "{}", ran.stderr);
    }
}
