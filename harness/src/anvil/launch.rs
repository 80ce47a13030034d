//! Starts anvil, without trusting that the program is really anvil.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use plan_conformance_reports::inert;

use crate::outcome::quote;
use crate::process::ProcessGroup;

/// The chain of every scenario.
pub(crate) const CHAIN_ID: u64 = 31337;

const TIMEOUT: Duration = Duration::from_secs(10);

/// How many blocks' states anvil keeps, those of reverted blocks included.
pub(super) const KEPT_STATES: u32 = 2048;

const READY: &str = "Listening on";

/// The version that the program gives.
pub(super) fn version(program: &Path) -> Result<String, String> {
    let (_, output) = run_until_ready(program, &["--version".into()])?;
    let line = output.lines().find(|it| it.starts_with("anvil "));
    let mut words = line.into_iter().flat_map(str::split_whitespace);
    let version = words.find(|it| it.starts_with(|first: char| first.is_ascii_digit()));
    let version = version.map(|it| inert(it, 40));
    version.ok_or_else(|| format!("it is not anvil: `--version` said {}", quote(output.trim())))
}

/// A running anvil, and its port.
pub(super) fn start(program: &Path, chain_id: u64) -> Result<(ProcessGroup, u16), String> {
    let (anvil, output) = run_until_ready(program, &flags(chain_id))?;
    let ready = output.lines().find(|it| it.starts_with(READY));
    let port = ready.and_then(|it| it.trim_end().rsplit(':').next()?.parse().ok());
    let ended = || format!("it ended at start-up, and said {}", quote(output.trim()));
    Ok((anvil, port.ok_or_else(ended)?))
}

fn flags(chain_id: u64) -> Vec<String> {
    let fixed = [
        "--host=127.0.0.1",
        "--port=0",
        "--hardfork=prague",
        // The largest plans fit neither the usual request size nor the usual block.
        "--no-request-size-limit",
        "--gas-limit=1000000000",
        // The pool's own check turns down any value of 2^128 or more, so the proxy makes it.
        "--disable-pool-balance-checks",
        // The proxy decides when a transaction is mined.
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

/// Starts the program, and gives what it prints until it is ready or ends. alloy's bindings would
/// wait for ever on a program that stays silent, and do not tell why one refused its flags.
fn run_until_ready(program: &Path, arguments: &[String]) -> Result<(ProcessGroup, String), String> {
    let run = || {
        let (mut reader, writer) = io::pipe()?;
        let group = ProcessGroup::spawn(
            Command::new(program)
                .args(arguments)
                .env("NO_COLOR", "1")
                // It gets one request at a time, and further threads would only wake each other.
                .env("TOKIO_WORKER_THREADS", "1")
                .stdin(Stdio::null())
                .stdout(writer.try_clone()?)
                .stderr(writer),
        )?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let _ = sender.send(read_until_ready(&mut reader));
            // anvil would freeze on a full pipe.
            io::copy(&mut reader, &mut io::sink())
        });
        let hung = |_| io::Error::other(format!("it hung for {} s", TIMEOUT.as_secs()));
        io::Result::Ok((group, receiver.recv_timeout(TIMEOUT).map_err(hung)?))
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
