//! The commands for those who build producers.

mod audit;
mod check;
mod reference;
mod serve;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use plan_conformance_audit::RPC_VARIABLE;
use plan_conformance_checker::{Checker, Fetch, Findings, Named, Simulator};
use plan_conformance_harness::driver::RunError;

use crate::selection::Edition;

pub(crate) use self::{audit::Audit, check::Check, reference::Reference, serve::Serve};

/// The rules that a producer is checked against.
#[derive(clap::Args)]
struct Rules {
    #[command(flatten)]
    edition: Edition,

    /// Admit URLs on this machine, with any port and plain HTTP, as no wallet does
    #[arg(long)]
    allow_loopback: bool,

    /// Fail on a warning or a missed convention too
    #[arg(long)]
    strict: bool,
}

impl Rules {
    fn checker(&self, fetch: Fetch) -> Checker {
        Checker::new(self.edition.standard, fetch, self.allow_loopback)
    }

    fn fails(&self, findings: &Findings) -> bool {
        findings.errors > 0 || self.strict && findings.warnings > 0
    }
}

/// The node on which plans and reads are run.
#[derive(clap::Args)]
struct Simulate {
    /// Run each plan and read bundle on your node. It needs no key, and sends nothing
    #[arg(long)]
    simulate: bool,

    // Plain text, since clap would print a value that it refuses.
    /// The node for --simulate. It is never printed [default: $PLAN_CONFORMANCE_RPC]
    #[arg(long, value_name = "URL", requires = "simulate")]
    rpc: Option<String>,
}

impl Simulate {
    fn simulator(&self, timeout: Duration) -> Result<Option<Simulator>, RunError> {
        if !self.simulate {
            return Ok(None);
        }
        let url = (self.rpc.clone()).or_else(|| std::env::var(RPC_VARIABLE).ok());
        let url = url.filter(|it| !it.is_empty()).ok_or_else(|| {
            RunError::Setup(format!(
                "--simulate needs a node; give --rpc URL, or set {RPC_VARIABLE}"
            ))
        })?;
        Simulator::new(&url, timeout)
            .map(Some)
            .map_err(RunError::Setup)
    }
}

struct InputFile {
    name: String,
    bytes: Vec<u8>,
}

impl InputFile {
    /// Reads a file, or stdin for `-`. One byte past `limit` is read, at most.
    fn read(path: &Path, limit: usize) -> Result<Self, RunError> {
        let (limit, mut bytes) = (limit as u64 + 1, Vec::new());
        let mut read = |input: &mut dyn Read| input.take(limit).read_to_end(&mut bytes);
        let (name, outcome) = match path == Path::new("-") {
            true => ("stdin".into(), read(&mut io::stdin())),
            false => (
                path.display().to_string(),
                File::open(path).and_then(|mut it| read(&mut it)),
            ),
        };
        outcome.map_err(|cause| RunError::Setup(format!("cannot read {name}: {cause}")))?;
        Ok(Self { name, bytes })
    }

    fn named(&self) -> Named<'_> {
        let Self { name, bytes } = self;
        Named { name, bytes }
    }
}
