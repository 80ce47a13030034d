//! A bad anvil is the suite's error and never the wallet's failure, and none outlives the run.
//! The reference wallet also works on an anvil that the suite does not front.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use plan_conformance_sibling_wallets::FullAdapter;
use serde_json::{Value, json};

const PROGRAM: &str = env!("CARGO_BIN_EXE_plan-conformance");
const VERSION: &str = r#"[ "$1" = --version ] && echo 'anvil Version: 1.7.1' && exit"#;
const HELLO: &str = r#"read -r _
echo '{"id":1,"protocol":1,"name":"w","version":"1","profiles":["execute"]}'
read -r _ || exit
echo '{"id":2,"outcome":"ok"}'
read -r _"#;

/// A folder for one test's scripts, and for what its run leaves.
struct Bench(PathBuf);

struct Ended {
    status: Option<i32>,
    said: String,
    report: String,
}

impl Bench {
    fn new(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("anvil")
            .join(name);
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    /// Written by a child, since a file that another thread's fork holds open cannot be run.
    fn script(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.join(name);
        let mut write = Command::new("/bin/sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#]);
        assert!(write.arg(&path).arg(text).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn command(&self) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args([
            "run",
            "execute/calls/one-step",
            "--network=none",
            "--json=report.json",
        ]);
        command
            .env_remove("PLAN_CONFORMANCE_NO_INSTALL")
            .current_dir(&self.0);
        command
    }

    #[cfg(target_os = "linux")]
    fn fuzz(&self) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .arg("fuzz")
            .env("PLAN_CONFORMANCE_ISOLATE", "1")
            .current_dir(&self.0);
        command
    }

    fn with_anvil(&self, text: &str) -> Command {
        let mut command = self.command();
        command.arg("--anvil").arg(self.script("anvil", text));
        command
    }

    /// A machine that has only this folder's programs, and an empty cache.
    fn without_anvil(&self) -> Command {
        let mut command = self.command();
        command
            .env_remove("PLAN_CONFORMANCE_ANVIL")
            .env_remove("XDG_CACHE_HOME");
        command
            .env("PATH", &self.0)
            .env("HOME", self.0.join("home"));
        command
    }

    /// Waits for the run, and for every process that still holds its output.
    fn run(&self, command: &mut Command) -> Ended {
        let output = command.output().unwrap();
        Ended {
            status: output.status.code(),
            said: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
            report: fs::read_to_string(self.0.join("report.json")).unwrap_or_default(),
        }
    }
}

impl Ended {
    #[track_caller]
    fn could_not_run(&self, cause: &str) -> &Self {
        assert_eq!(self.status, Some(2), "{}", self.said);
        assert!(self.said.contains(cause), "{}", self.said);
        self
    }

    #[track_caller]
    fn and_the_case_is_our_error(&self) {
        let report: String = self.report.split_whitespace().collect();
        assert!(report.contains(r#""status":"error""#), "{report}");
    }
}

/// The anvil that the program would use, installed first if there is none.
fn real_anvil(bench: &Bench) -> String {
    let ended = bench.run(&mut bench.command());
    assert_eq!(ended.status, Some(0), "{}", ended.said);
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let home = variable("HOME").unwrap_or_default();
    let caches = [
        variable("XDG_CACHE_HOME"),
        Some(home.join(".cache")),
        Some(home.join("Library/Caches")),
    ];
    let cached = caches
        .into_iter()
        .flatten()
        .map(|it| it.join("plan-conformance/anvil-1.7.1"));
    let found = variable("PLAN_CONFORMANCE_ANVIL")
        .into_iter()
        .chain(cached)
        .find(|it| it.is_file());
    found.map_or("anvil".into(), |it| format!("'{}'", it.display()))
}

#[test]
fn setting_that_names_nothing() {
    let bench = Bench::new("missing");
    let ended = bench.run(bench.command().arg("--anvil=./nowhere"));
    ended.could_not_run("./nowhere, which is not a program");
}

#[test]
fn program_that_is_not_anvil() {
    let bench = Bench::new("other");
    let ended = bench.run(&mut bench.with_anvil("echo 'ganache v7.9.2'"));
    ended.could_not_run(r#"it is not anvil: `--version` said "ganache v7.9.2""#);
}

#[test]
fn anvil_that_refuses_its_flags() {
    let bench = Bench::new("flags");
    let text = format!("{VERSION}\necho 'unknown hardfork' >&2; exit 1");
    let ended = bench.run(&mut bench.with_anvil(&text));
    ended
        .could_not_run("unknown hardfork")
        .and_the_case_is_our_error();
}

#[test]
fn anvil_that_hangs_at_start_up() {
    let bench = Bench::new("hangs");
    let ended = bench.run(&mut bench.with_anvil(&format!("{VERSION}\nsleep 600")));
    ended
        .could_not_run("it hung for 10 s")
        .and_the_case_is_our_error();
}

#[test]
fn anvil_without_eip_7702() {
    let bench = Bench::new("cancun");
    let anvil = real_anvil(&bench);
    let text = format!(r#"exec {anvil} $(echo "$@" | sed s/prague/cancun/)"#);
    let ended = bench.run(&mut bench.with_anvil(&text));
    ended
        .could_not_run("is known to work")
        .and_the_case_is_our_error();
}

#[test]
fn anvil_that_dies_in_the_middle_of_a_case() {
    let bench = Bench::new("dies");
    let anvil = format!(r#"echo $$ > pid; exec {} "$@""#, real_anvil(&bench));
    // With a live node, this refusal would fail the case.
    let refusal = r#"echo '{"id":3,"outcome":"refused","message":"no node"}'; read -r _"#;
    let wallet = bench.script("wallet", &format!("{HELLO}\nkill -9 $(cat pid)\n{refusal}"));
    let ended = bench.run(bench.with_anvil(&anvil).arg("--").arg(wallet));
    ended
        .could_not_run("anvil died")
        .and_the_case_is_our_error();
}

#[cfg(target_os = "linux")]
#[test]
fn anvil_that_dies_under_fuzzing_is_not_a_finding() {
    let bench = Bench::new("dies-under-fuzzing");
    let anvil = format!(r#"echo $$ >> pids; exec {} "$@""#, real_anvil(&bench));
    let refusal = r#"echo '{"id":3,"outcome":"refused","message":"no node"}'; read -r _"#;
    let wallet = bench.script(
        "wallet",
        &format!("{HELLO}\nkill -9 $(cat pids)\n{refusal}"),
    );
    let mut command = bench.fuzz();
    command.env("PLAN_CONFORMANCE_ANVIL", bench.script("anvil", &anvil));
    let ended = bench.run(command.args(["--scenarios", "--"]).arg(wallet));
    ended.could_not_run("the suite could not play an input");
    assert!(
        ended.said.contains(" 0 found") && !bench.0.join("findings").exists(),
        "{}",
        ended.said
    );
}

#[cfg(target_os = "linux")]
#[test]
fn fuzzing_without_anvil_skips_the_decoders_and_has_no_scenarios() {
    let bench = Bench::new("fuzzing-without");
    let path = std::env::var("PATH").unwrap();
    bench.script(
        "unshare",
        &format!(r#"exec "$(PATH='{path}' command -v unshare)" "$@""#),
    );
    let fuzz = |flag: &str| {
        let mut command = bench.fuzz();
        command
            .env_remove("PLAN_CONFORMANCE_ANVIL")
            .env_remove("XDG_CACHE_HOME");
        bench.run(
            command
                .env("PATH", &bench.0)
                .env("HOME", bench.0.join("home"))
                .arg(flag),
        )
    };
    let ended = fuzz("--seconds=1");
    assert_eq!(ended.status, Some(0), "{}", ended.said);
    assert!(
        ended.said.contains("the decoders are skipped"),
        "{}",
        ended.said
    );
    fuzz("--scenarios").could_not_run("anvil");
}

#[test]
fn no_anvil_outlives_a_killed_run() {
    let bench = Bench::new("killed");
    let text = format!(r#"exec {} "$@""#, real_anvil(&bench));
    let fifo = bench.0.join("fifo");
    assert!(
        Command::new("mkfifo")
            .arg(&fifo)
            .status()
            .unwrap()
            .success()
    );
    let wallet = bench.script("wallet", &format!("{HELLO}\necho > fifo; read -r _"));
    let mut command = bench.with_anvil(&text);
    command
        .arg("--")
        .arg(wallet)
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let in_a_case = BufReader::new(fs::File::open(fifo).unwrap()).lines().next();
    assert!(in_a_case.is_some());
    run.kill().unwrap();
    run.wait().unwrap();

    // anvil shares the run's stderr, which therefore ends only when anvil does.
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut stderr = run.stderr.take().unwrap();
    std::thread::spawn(move || sender.send(stderr.read_to_end(&mut Vec::new())));
    let ended = receiver.recv_timeout(std::time::Duration::from_secs(20));
    assert!(ended.is_ok(), "anvil is still running");
}

#[test]
fn download_with_another_digest_is_not_installed() {
    let bench = Bench::new("tampered");
    let names = "linux-amd64 linux-arm64 darwin-amd64 darwin-arm64";
    bench.script(
        "npm",
        &format!("for it in {names}; do echo x > foundry-rs-anvil-$it-1.7.1.tgz; done"),
    );
    bench
        .run(&mut bench.without_anvil())
        .could_not_run("does not have the pinned SHA-512");
    assert!(!bench.0.join("home").exists());
}

#[test]
fn failed_download_gives_npms_own_words() {
    let bench = Bench::new("offline");
    bench.script("npm", "echo 'npm error code ENOTFOUND' >&2; exit 1");
    bench
        .run(&mut bench.without_anvil())
        .could_not_run("ENOTFOUND");
}

#[test]
fn without_npm_curl_or_python_fetches_the_package() {
    for (client, find) in [
        ("curl", "command -v curl"),
        ("python3", "python3 -c 'import sys; print(sys.executable)'"),
    ] {
        let bench = Bench::new(client);
        let found = Command::new("sh").args(["-c", find]).output().unwrap();
        assert!(found.status.success(), "this test needs {client}");
        let found = String::from_utf8(found.stdout).unwrap();
        bench.script(client, &format!(r#"exec '{}' "$@""#, found.trim()));

        let registry = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", registry.local_addr().unwrap());
        let served = std::thread::spawn(move || {
            let (mut stream, _) = registry.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
            write!(stream, "HTTP/1.0 200 OK\r\n\r\nother bytes").unwrap();
            head[0].clone()
        });
        let mut command = bench.without_anvil();
        command.env("npm_config_registry", url).env("no_proxy", "*");
        bench
            .run(&mut command)
            .could_not_run("does not have the pinned SHA-512");
        let request = served.join().unwrap();
        assert!(
            request.starts_with("GET /@foundry-rs/anvil-") && request.contains("-1.7.1.tgz "),
            "{request}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn older_anvil_on_the_path_gives_way_to_the_pinned_one() {
    let bench = Bench::new("older");
    let (anvil, path) = (real_anvil(&bench), std::env::var("PATH").unwrap());
    fs::create_dir_all(bench.0.join("home/.cache/plan-conformance")).unwrap();
    let pinned = "home/.cache/plan-conformance/anvil-1.7.1";
    bench.script(pinned, &format!(r#"PATH='{path}' exec {anvil} "$@""#));
    // Like an older anvil, this is a real program that refuses one of our flags.
    std::os::unix::fs::symlink(PROGRAM, bench.0.join("anvil")).unwrap();
    let ended = bench.run(&mut bench.without_anvil());
    assert_eq!(ended.status, Some(0), "{}", ended.said);
    assert!(ended.said.contains("note: not using"), "{}", ended.said);

    bench.script(pinned, "echo 'version GLIBC_2.35 not found' >&2; exit 1");
    bench
        .run(&mut bench.without_anvil())
        .could_not_run("needs glibc 2.35");
}

#[test]
fn forbidden_install_runs_neither_npm_nor_its_wrapper() {
    let bench = Bench::new("forbidden");
    bench.script("npm", "echo > ran");
    bench.script("anvil", "echo > ran");
    let ended = bench.run(bench.without_anvil().arg("--no-install"));
    ended.could_not_run("installing it is forbidden");
    assert!(!bench.0.join("ran").exists());
}

#[test]
fn reference_wallet_sends_a_batch_with_no_proxy_in_between() {
    // The first of anvil's own accounts.
    const KEY: &str = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80";
    const SENDER: &str = "0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266";
    const PAYEE: &str = "0xb0b0000000000000000000000000000000000b0b";

    let bench = Bench::new("bare");
    let script = format!(
        "exec {} --host=127.0.0.1 --port=0 --hardfork=prague",
        real_anvil(&bench)
    );
    let mut command = Command::new(bench.script("anvil", &script));
    let mut anvil = KillOnDrop(
        command
            .env("NO_COLOR", "1")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut log = BufReader::new(anvil.0.stdout.take().unwrap()).lines();
    let authority = log.find_map(|it| Some(it.unwrap().strip_prefix("Listening on ")?.to_owned()));
    let authority = authority.unwrap();
    let ask = |method: &str, params: Value| {
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        let mut stream = TcpStream::connect(&authority).unwrap();
        let head = format!(
            "Content-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        write!(stream, "POST / HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        let response = std::io::read_to_string(stream).unwrap();
        serde_json::from_str::<Value>(response.split_once("\r\n\r\n").unwrap().1).unwrap()["result"]
            .take()
    };
    let delegate = &plan_conformance_cases::fixtures()["delegate"];
    ask("anvil_setCode", json!([delegate.address, delegate.code]));

    let step = |number| {
        let transaction =
            json!({ "chain_id": "31337", "from": SENDER, "to": PAYEE, "data": "0x", "value": "3" });
        json!({ "step": number, "kind": "execution", "transaction": transaction })
    };
    let plan = json!({
        "schema_version": "1", "chain_id": "31337", "caip2_chain_id": "eip155:31337", "sender": SENDER,
        "ordered_steps": [step(1), step(2)],
    });
    let encoded = String::from_iter(url::form_urlencoded::byte_serialize(
        plan.to_string().as_bytes(),
    ));
    let url = format!("data:application/json,{encoded}");
    let reference =
        json!({ "kind": "artifact_reference", "artifact_type": "execution_plan", "url": url });
    let requests = [
        json!({ "id": 1, "op": "hello", "protocol": 1, "standard": "ekubo", "timeout_ms": 60_000, "network": { "mode": "none" } }),
        json!({ "id": 2, "op": "connect", "rpc_url": format!("http://{authority}"), "chain_id": "31337",
                "private_key": KEY, "address": SENDER, "batch_delegate": delegate.address }),
        json!({ "id": 3, "op": "send_reference", "reference": reference.to_string() }),
    ];
    let (input, mut output) = (requests.map(|it| format!("{it}\n")).concat(), Vec::new());
    plan_conformance_adapter::serve_on(FullAdapter::default(), input.as_bytes(), &mut output)
        .unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(output.contains(r#""outcome":"sent""#), "{output}");
    // anvil may answer before it has mined.
    ask("evm_mine", json!([]));
    assert_eq!(ask("eth_getBalance", json!([PAYEE, "latest"])), "0x6");
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
