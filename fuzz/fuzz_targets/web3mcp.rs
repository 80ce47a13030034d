#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| plan_conformance_fuzz_checks::web3mcp(bytes));
