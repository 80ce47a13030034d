//! The `plan-conformance` program.

fn main() -> std::process::ExitCode {
    plan_conformance::main()
}
