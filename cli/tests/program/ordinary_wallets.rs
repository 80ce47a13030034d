//! Inside the namespace, a wallet finds the user, host name and trust store that it expects.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use tempfile::TempDir;

use crate::{HELLO, PROGRAM, Ran, run};

const NOBODY: u32 = 65534;
const NAMESPACES: [&str; 2] = ["--network=sealed", "--network=routed --isolate"];

/// Fetches with the system's trust store alone. Its argument says which part of the store to use.
const PYTHON_WALLET: &str = r#"
import json, os, ssl, sys, urllib.request
for name in [it for it in os.environ if "CERT" in it or "CA_BUNDLE" in it]:
    del os.environ[name]
where = {"default": {}, "folder": {"capath": "/etc/ssl/certs"}}[sys.argv[1]]
context = ssl.create_default_context(**where)
for line in sys.stdin:
    request = json.loads(line)
    answer = {"protocol": 1, "name": "python", "version": "1", "profiles": ["plan", "fetch"]}
    if request["op"] == "resolve":
        try:
            urllib.request.urlopen(json.loads(request["reference"])["url"], context=context).read()
            answer = {"outcome": "accepted"}
        except OSError as error:
            answer = {"outcome": "refused", "message": str(error)}
    print(json.dumps({"id": request["id"], **answer}), flush=True)
"#;

/// A folder with a copy of the program, and a user other than root who works in it.
struct Workplace {
    folder: TempDir,
    is_root: bool,
}

impl Workplace {
    fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
        // Not `fs::copy`: a child that another test starts meanwhile would keep the copy open for
        // writing, and such a file cannot be run.
        let mut copy = Command::new("install");
        copy.arg(PROGRAM).arg(folder.path());
        assert!(copy.status().unwrap().success());
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        Self { folder, is_root }
    }

    /// Runs a shell script, which must succeed. It finds the folder's programs first.
    #[track_caller]
    fn shell(&self, script: &str) -> Ran {
        let folder = self.folder.path();
        let mut command = Command::new("/bin/sh");
        command.args(["-ec", script]).current_dir(folder);
        command.env_clear().env("HOME", folder);
        command.env("PATH", format!("{}:/usr/bin:/bin", folder.display()));
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::of(command.output().unwrap(), None).ended(0)
    }

    fn write_program(&self, name: &str, script: &str) {
        let quoted = script.replace('\'', r"'\''");
        self.shell(&format!(
            "printf '#!/bin/sh\\n%s\\n' '{quoted}' > {name}; chmod +x {name}"
        ));
    }

    /// Has an adapter run `script`. `wrapper` and `flags` go before and after the suite's command.
    /// Gives the script's output, and the suite's stderr.
    #[track_caller]
    fn in_adapter(&self, wrapper: &str, flags: &str, script: &str) -> Ran {
        let accept = r#"next; echo '{"id":2,"outcome":"accepted"}'; next"#;
        let adapter = format!("({script}\n) > seen 2>&1 < /dev/null\n{HELLO}\n{accept}");
        self.write_program("adapter", &adapter);
        let run = "plan-conformance run plan/accepted/minimal --jobs 1";
        self.shell(&format!("{wrapper} {run} {flags} -- adapter >&2; cat seen"))
    }
}

#[test]
fn adapter_keeps_its_user_group_and_home_and_gets_no_capability() {
    let place = Workplace::new();
    // An id that is not mapped also shows as 65534, but cannot make a file.
    let describe = r#"id -u; id -g; echo "$HOME"; getent passwd "$(id -u)" || true
        stat -c %u:%g "$(mktemp -p .)"; grep -E '^Cap(Inh|Prm|Eff|Amb)' /proc/self/status"#;
    let outside = place.shell(describe).stdout;
    for flags in NAMESPACES {
        let inside = place.in_adapter("", flags, describe);
        assert_eq!(inside.stdout, outside, "{flags}");
        assert!(!inside.stderr.contains("note:"), "{}", inside.stderr);
    }
}

#[test]
fn user_from_a_directory_service_keeps_its_name_and_home() {
    let place = Workplace::new();
    place.write_program(
        "getent",
        r#"case $* in
            "passwd 54321") echo ada:x:54321:54321::/home/ada:/bin/sh ;;
            "group 54321") echo staff:x:54321: ;;
        esac"#,
    );
    let as_ada = "unshare --map-user=54321 --map-group=54321";
    let inside = place.in_adapter(as_ada, NAMESPACES[0], "id -un; id -gn; echo ~ada");
    assert_eq!(inside.stdout, "ada\nstaff\n/home/ada\n");
}

#[test]
fn old_unshare_still_seals_the_run_and_the_suite_says_what_is_lost() {
    let place = Workplace::new();
    place.write_program(
        "unshare",
        r#"case $* in *--keep-caps* | *--map-current-user*) exit 1 ;; esac
        exec "$(PATH=/usr/bin:/bin; command -v unshare)" "$@""#,
    );
    let inside = place.in_adapter("", NAMESPACES[0], "id -u");
    assert_eq!(inside.stdout, "0\n");
    assert_eq!(inside.stderr.matches("util-linux 2.35").count(), 1);
}

#[test]
fn own_host_name_resolves_in_both_families_without_dns() {
    let place = Workplace::new();
    place.write_program("renamed", r#"hostname laptop.example.net && exec "$@""#);
    // `hosts` asks for IPv6 first. No DNS server knows the name, so each answer is from the file.
    let look_up = r#"getent hosts "$(uname -n)"; getent hosts 127.0.1.1"#;
    for flags in NAMESPACES {
        let inside = place.in_adapter("unshare --map-root-user --uts renamed", flags, look_up);
        let name = "laptop.example.net";
        assert_eq!(
            Vec::from_iter(inside.stdout.split_whitespace()),
            ["::ffff:127.0.1.1", name, "127.0.1.1", name],
        );
    }
}

#[test]
fn python_without_the_variables_trusts_the_authority_and_no_other() {
    let cases = ["fetch/basic/good", "fetch/tls/unknown-issuer"];
    for part in ["default", "folder"] {
        let wallet = ["--", "python3", "-c", PYTHON_WALLET, part];
        let ran = run(&[&cases[..], &["--network=sealed", "--jobs=1"], &wallet].concat()).ended(0);
        assert_eq!(ran.report().cases.len(), 2);
    }
}

#[test]
fn bundle_of_each_distribution_gains_the_authority_only_inside() {
    let bundles = "/etc/ssl/certs/ca-certificates.crt /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem \
        /etc/pki/tls/certs/ca-bundle.crt /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem \
        /etc/ca-certificates/extracted/tls-ca-bundle.pem";
    let place = Workplace::new();
    place.write_program(
        "with-bundles",
        &format!(
            r#"set -e; mkdir -p etc; mount --bind etc /etc
            for it in {bundles}; do mkdir -p "${{it%/*}}"; echo earlier > "$it"; done
            ln -sf certs/ca-bundle.crt /etc/pki/tls/cert.pem
            snapshot() {{ find /etc; find /etc -type f -exec cat {{}} +; cat /proc/mounts; }}
            before=$(snapshot); "$@"; [ "$(snapshot)" = "$before" ]"#
        ),
    );
    let compare = format!(
        r#"for it in {bundles} /etc/pki/tls/cert.pem; do
            printf 'earlier\n\n' | cat - "$SSL_CERT_FILE" | cmp - "$it"
        done; echo compared"#
    );
    for flags in NAMESPACES {
        let wrapper = "unshare --map-root-user --mount with-bundles";
        let inside = place.in_adapter(wrapper, flags, &compare);
        assert_eq!(inside.stdout, "compared\n");
        assert!(!inside.stderr.contains("note:"), "{}", inside.stderr);
    }
}

#[test]
fn stores_of_java_hold_the_authority_only_inside() {
    let place = Workplace::new();
    place.shell(
        "for it in home listed; do
            mkdir -p $it/bin $it/lib/security; echo earlier > $it/lib/security/cacerts
        done; touch listed/bin/java; ln -s listed/bin/java java",
    );
    let copy = r#"grep -v ^- "$SSL_CERT_FILE" | base64 -d > authority
        for it in home listed; do cat $it/lib/security/cacerts > $it.seen; done"#;
    place.in_adapter("JAVA_HOME=$PWD/home", NAMESPACES[0], copy);

    let read = |name: &str| fs::read(place.folder.path().join(name)).unwrap();
    let authority = read("authority");
    let expected = [
        // The JKS format in version 2, with one entry, which is a trusted certificate.
        &b"\xfe\xed\xfe\xed\0\0\0\x02\0\0\0\x01\0\0\0\x02"[..],
        b"\0\x1fplan-conformance test authority\0\0\0\0\0\0\0\0\0\x05X.509",
        &(authority.len() as u32).to_be_bytes(),
        &authority,
    ]
    .concat();
    for java in ["home", "listed"] {
        let store = read(&format!("{java}.seen"));
        let checksum = store.strip_prefix(&expected[..]);
        assert_eq!(checksum.map(<[u8]>::len), Some(20), "{java}");
        assert_eq!(read(&format!("{java}/lib/security/cacerts")), b"earlier\n");
    }
}
