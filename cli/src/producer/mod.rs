//! The commands for those who build producers.

mod audit;
mod check;
mod reference;
mod serve;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use plan_conformance_cases::Standard;
use plan_conformance_harness::driver::RunError;

pub(crate) use self::{audit::Audit, check::Check, reference::Reference, serve::Serve};

/// What a producer is held to.
#[derive(clap::Args)]
struct Rules {
    /// The edition of the contract: ekubo or erc-8410
    #[arg(long, default_value = "ekubo", env = "PLAN_CONFORMANCE_STANDARD")]
    standard: Standard,

    /// Admit URLs on this machine, with any port and plain HTTP, as no wallet does
    #[arg(long)]
    allow_loopback: bool,

    /// Fail on a warning or a missed convention too
    #[arg(long)]
    strict: bool,
}

/// The name and the bytes of a file, or of stdin for `-`. One byte past `limit` is read, at most.
fn read(path: &Path, limit: usize) -> Result<(String, Vec<u8>), RunError> {
    let (name, reader): (_, io::Result<Box<dyn Read>>) = match path == Path::new("-") {
        true => ("stdin".into(), Ok(Box::new(io::stdin()))),
        false => (
            path.display().to_string(),
            File::open(path).map(|it| Box::new(it) as _),
        ),
    };
    let mut bytes = Vec::new();
    match reader.and_then(|it| it.take(limit as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => Ok((name, bytes)),
        Err(cause) => Err(RunError::Setup(format!("cannot read {name}: {cause}"))),
    }
}
