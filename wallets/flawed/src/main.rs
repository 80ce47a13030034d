//! Wallets that are wrong on purpose, each in one way, to prove that the cases catch it.
//!
//! `flawed-wallet NAME` speaks the protocol as the wallet with that flaw. They dial whatever
//! they are told to, so run them only in a namespace with no link out.

mod blunt;
mod calls;
mod chain;
mod draft;
mod fetch;
mod fragile;
mod plan;
mod siblings;
mod web;

use std::process::ExitCode;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    // Cargo gives a package's tests only its own programs, so this one carries the suite too.
    if ["run", "fuzz", "adapter"].contains(&name.as_str()) {
        return plan_conformance::main();
    }
    let families = [
        blunt::serve,
        plan::serve,
        fetch::serve,
        chain::serve,
        calls::serve,
        fragile::serve,
        draft::serve,
        siblings::serve,
    ];
    match families.iter().find_map(|serve| serve(&name)) {
        Some(Ok(())) => return ExitCode::SUCCESS,
        Some(Err(cause)) => eprintln!("flawed-wallet: {cause}"),
        None => eprintln!("flawed-wallet: no flaw is called {name:?}"),
    }
    ExitCode::FAILURE
}
