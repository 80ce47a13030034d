//! The `plan-conformance` program. To run the suite from Rust, use `plan-conformance-harness`.

// Those macros panic on a closed pipe. Use `print` and `to_stderr`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod adapter;
mod diff;
mod error;
mod export;
mod fuzz;
mod init;
mod list;
mod merge;
#[cfg(feature = "producers")]
mod producer;
mod progress;
mod report;
mod run;
mod selection;
mod shard;
mod show;
mod site;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use plan_conformance_harness::driver::{COULD_NOT_RUN, RunError, SUCCESS, to_stderr};
use plan_conformance_sibling_wallets::FullAdapter;

/// Tests wallets that execute plans from MCP producers, and those producers
#[derive(Parser)]
#[command(name = "plan-conformance", version)]
#[command(
    after_help = "Exit status: 0 all is well; 1 the wallet, producer or file is at fault; 2 could not run."
)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write an adapter and a GitHub workflow to start from
    Init(init::Init),
    /// Run the cases against a wallet
    Run(Box<run::Run>),
    /// Print the id of each case
    List(list::List),
    /// Explain a case, and print its exact bytes
    Show(show::Show),
    /// Give a wallet generated inputs, and save each fault as a case
    Fuzz(fuzz::Fuzz),
    /// Print a result file, or write it as JUnit XML, Markdown, HTML or badges
    Report(report::Render),
    /// Build a static site that compares the wallets of some result files
    Site(site::SiteArgs),
    /// Print what changed between two result files
    Diff(diff::Compare),
    /// Join the result files of a run's shards
    Merge(merge::Merge),
    /// Be the reference wallet, speaking the adapter protocol on stdin and stdout
    Adapter,
    /// Write the inline cases as plain files with an index, for any test runner
    Export(export::Export),
    /// For producers: show every fault of an envelope, a body or a tool result
    #[cfg(feature = "producers")]
    Check(producer::Check),
    /// For producers: write the envelope for a body
    #[cfg(feature = "producers")]
    Reference(producer::Reference),
    /// For producers: examine a running MCP server
    #[cfg(feature = "producers")]
    Audit(producer::Audit),
    /// Be a producer that keeps every convention, and offers the inline cases
    #[cfg(feature = "producers")]
    Serve(producer::Serve),
    /// Print the completions for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

/// Runs the program on this process's arguments.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let result = match Program::parse().command {
        Command::Init(init) => init.execute(),
        Command::Run(run) => run.execute(),
        Command::List(list) => list.execute(),
        Command::Show(show) => show.execute(),
        Command::Fuzz(fuzz) => fuzz.execute(),
        Command::Report(report) => report.execute(),
        Command::Site(site) => site.execute(),
        Command::Diff(diff) => diff.execute(),
        Command::Merge(merge) => merge.execute(),
        Command::Adapter => plan_conformance_adapter::serve(FullAdapter::default())
            .map(|()| SUCCESS)
            .map_err(error::setup_error),
        Command::Export(export) => export.execute(),
        #[cfg(feature = "producers")]
        Command::Check(check) => check.execute(),
        #[cfg(feature = "producers")]
        Command::Reference(reference) => reference.execute(),
        #[cfg(feature = "producers")]
        Command::Audit(audit) => audit.execute(),
        #[cfg(feature = "producers")]
        Command::Serve(serve) => serve.execute(),
        Command::Completions { shell } => print(completions(shell)).map(|()| SUCCESS),
    };
    let status = result.inspect_err(|error| to_stderr(format!("error: {error}")));
    status.unwrap_or(COULD_NOT_RUN).into()
}

fn completions(shell: Shell) -> String {
    // clap_complete's bash script loses the subcommands of a program with a hyphen in its name.
    let name = match shell {
        Shell::Bash => "plan_conformance",
        _ => "plan-conformance",
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Program::command(), name, &mut script);
    String::from_utf8_lossy(&script).replace(" plan_conformance\n", " plan-conformance\n")
}

/// Writes to stdout. It is not an error if the reader stops early, as `head` does.
fn print(bytes: impl AsRef<[u8]>) -> Result<(), RunError> {
    use std::io::{ErrorKind, Write, stdout};
    match stdout()
        .write_all(bytes.as_ref())
        .and_then(|()| stdout().flush())
    {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(RunError::Setup(format!("cannot write to stdout: {cause}")))
        }
        _ => Ok(()),
    }
}
