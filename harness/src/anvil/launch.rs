//! Starts anvil, without trusting that the program is really anvil.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use alloy_node_bindings::{Anvil, AnvilInstance};
use plan_conformance_reports::inert;

use crate::outcome::quote;
use crate::process::{KillOnExit, ProcessGroup};

/// The chain of every scenario.
pub(crate) const CHAIN_ID: u64 = 31337;

const TIMEOUT: Duration = Duration::from_secs(10);

/// How many blocks' states anvil keeps, those of reverted blocks included.
pub(super) const KEPT_STATES: u32 = 2048;

const READY: &str = "Listening on";

/// The version that the program gives.
pub(super) fn version(program: &Path) -> Result<String, String> {
    let output = capture_output(program, &["--version".into()])?;
    let line = output.lines().find(|it| it.starts_with("anvil "));
    let mut words = line.into_iter().flat_map(str::split_whitespace);
    let version = words.find(|it| it.starts_with(|first: char| first.is_ascii_digit()));
    let version = version.map(|it| inert(it, 40));
    version.ok_or_else(|| format!("it is not anvil: `--version` said {}", quote(output.trim())))
}

/// Starts the program once and ends it. The bindings would wait for ever on one that stays
/// silent, with no way to end it, and do not tell why one refused its flags.
pub(super) fn try_start(program: &Path) -> Result<(), String> {
    let output = capture_output(
        program,
        &[vec!["--port=0".into()], flags(CHAIN_ID)].concat(),
    )?;
    match output.contains(READY) {
        true => Ok(()),
        false => Err(format!(
            "it ended at start-up, and said {}",
            quote(output.trim())
        )),
    }
}

/// A running anvil, and what ends it if the harness is killed.
pub(super) fn start(program: &Path, chain_id: u64) -> Result<(AnvilInstance, KillOnExit), String> {
    let anvil = Anvil::at(program).args(flags(chain_id));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(anvil.try_spawn()).is_ok());
    let anvil = (receiver.recv_timeout(TIMEOUT * 2))
        .map_err(|_| "it hung at start-up".to_owned())?
        .map_err(|cause| format!("it did not start: {cause}"))?;
    let kill_on_exit = KillOnExit::watch(anvil.child().id()).map_err(|it| it.to_string())?;
    Ok((anvil, kill_on_exit))
}

fn flags(chain_id: u64) -> Vec<String> {
    let fixed = [
        "--host=127.0.0.1",
        "--hardfork=prague",
        // The largest plans fit neither the usual request size nor the usual block.
        "--no-request-size-limit",
        "--gas-limit=1000000000",
        // The pool's own check turns down any value of 2^128 or more. A transaction that its
        // sender cannot pay for is still never mined.
        "--disable-pool-balance-checks",
        // The proxy mines each transaction before it answers.
        "--no-mining",
        "--accounts=0",
        "--auto-impersonate",
        // `safe` is one epoch behind, and `finalized` two.
        "--slots-in-an-epoch=2",
    ];
    // Without a bound on history, anvil writes old states under the user's home.
    let history = format!("--prune-history={KEPT_STATES}");
    let computed = [format!("--chain-id={chain_id}"), history];
    fixed
        .map(String::from)
        .into_iter()
        .chain(computed)
        .collect()
}

/// What the program prints until it is ready or ends. It does not run on after that.
fn capture_output(program: &Path, arguments: &[String]) -> Result<String, String> {
    let run = || {
        let (reader, writer) = io::pipe()?;
        let _group = ProcessGroup::spawn(
            Command::new(program)
                .args(arguments)
                .env("NO_COLOR", "1")
                .stdin(Stdio::null())
                .stdout(writer.try_clone()?)
                .stderr(writer),
        )?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(read_until_ready(reader)).is_ok());
        let hung = |_| io::Error::other(format!("it hung for {} s", TIMEOUT.as_secs()));
        receiver.recv_timeout(TIMEOUT).map_err(hung)
    };
    run().map_err(|cause| cause.to_string())
}

fn read_until_ready(pipe: impl Read) -> String {
    let mut output = String::new();
    let lines = BufReader::new(pipe.take(1 << 16)).split(b'\n');
    for line in lines.map_while(Result::ok) {
        output += &String::from_utf8_lossy(&line);
        output.push('\n');
        if line.starts_with(READY.as_bytes()) {
            break;
        }
    }
    output
}
