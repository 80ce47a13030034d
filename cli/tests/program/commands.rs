//! `list`, `show`, the help, and the choice of network mode.

use std::process::Command;

use crate::{PROGRAM, Ran, program, run};

#[test]
fn list_prints_one_id_a_line_and_the_page_s_example_first() {
    let all = program(&["list"]).ended(0).stdout;
    assert_eq!(all.lines().next(), Some("plan/accepted/page-example"));
    let some = program(&["list", "hex-value", "zero-value", "--skip", "zero"])
        .ended(0)
        .stdout;
    assert_eq!(some, "plan/quantity/hex-value\n");
}

#[test]
fn filter_that_matches_nothing_could_not_run() {
    program(&["list", "nonsense"])
        .ended(2)
        .says("\"nonsense\" matches no case");
    run(&["plan/", "nonsense"])
        .ended(2)
        .says("\"nonsense\" matches no case");
}

#[test]
fn result_file_that_cannot_be_written_is_found_before_the_run() {
    program(&["run", "--json", "/no/such/folder/r.json"])
        .ended(2)
        .says("its folder does not exist");
}

#[test]
fn show_gives_the_rule_the_twin_and_the_bytes() {
    insta::assert_snapshot!(
        program(&["show", "plan/quantity/hex-value"])
            .ended(0)
            .stdout
    );
    program(&["show", "hex-value"])
        .ended(2)
        .says("try:\n  plan/quantity/hex-value");
}

#[test]
fn page_s_example_has_the_page_s_length_and_digest() {
    let body = program(&["show", "plan/accepted/page-example", "--body"])
        .ended(0)
        .stdout;
    assert_eq!(body.len(), 1632);
    assert_eq!(
        const_hex::encode(<sha3::Keccak256 as sha3::Digest>::digest(body)),
        "5bec7df0e57e9f5c55461eb450a7aa567a42403f4b32ea55df8e5cff346e1ba5"
    );
}

#[test]
fn help_of_run() {
    let output = Command::new(PROGRAM)
        .args(["run", "-h"])
        .env_clear()
        .output();
    insta::assert_snapshot!(Ran::of(output.unwrap(), None).ended(0).stdout);
}

#[test]
fn completions_work_in_bash() {
    let script = program(&["completions", "bash"]).ended(0).stdout;
    let complete = r#"
        COMP_WORDS=(plan-conformance run --sha); COMP_CWORD=2
        "$(complete -p plan-conformance | sed 's/.*-F \([^ ]*\) .*/\1/')" plan-conformance --sha run
        echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash")
        .args(["-c", &(script + complete)])
        .output();
    assert_eq!(Ran::of(output.unwrap(), None).stdout, "--shard\n");
}

/// Runs one inline case where no process may make a namespace.
fn run_without_namespaces(mode: &str) -> Ran {
    let forbid = "for kind in user net; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done";
    let output = Command::new("unshare")
        .args([
            "--user",
            "--map-root-user",
            "sh",
            "-c",
            &format!("{forbid}; exec \"$@\""),
            "sh",
        ])
        .args([PROGRAM, "run", "plan/accepted/minimal", "--network", mode])
        .output();
    Ran::of(output.unwrap(), None)
}

#[test]
fn auto_says_once_that_namespaces_are_forbidden_and_goes_on_routed() {
    let ran = run_without_namespaces("auto")
        .ended(0)
        .says("network routed");
    assert_eq!(
        ran.stderr.matches("going on in routed mode").count(),
        1,
        "{}",
        ran.stderr
    );
}

#[test]
fn sealed_mode_that_cannot_be_had_ends_with_the_remedy() {
    run_without_namespaces("sealed")
        .ended(2)
        .says("cannot make a namespace")
        .says("sysctl");
}

#[test]
fn namespace_has_no_link_but_loopback() {
    for mode in ["sealed", "routed", "none"] {
        let script = "tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' ' | sed 's/^/link=/' >&2";
        let ran = run(&["--isolate", "--network", mode, "--", "sh", "-c", script]).says("link=lo");
        // Some kernels put tunnel devices, which are down and lead nowhere, in each namespace.
        assert!(!ran.stderr.contains("link=e"), "{}", ran.stderr);
    }
}
