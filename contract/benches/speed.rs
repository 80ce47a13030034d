//! The parser beside the usual approach, a bare skim of the JSON, and the body's own keccak.

mod bodies;
mod usual;

use std::hint::black_box;
use std::time::{Duration, Instant};

use bodies::{PLAN, Parser};
use cpu_time::ThreadTime;
use plan_conformance_cases::Corpus;
use plan_conformance_contract::Digest;
use serde::de::IgnoredAny;

const SKIM: Parser = |body| serde_json::from_slice::<IgnoredAny>(body).is_ok();
const KECCAK: Parser = |body| Digest::of(body).0[0] == 0;

fn main() {
    let corpus = Corpus::builtin().expect("the corpus loads");
    let example = corpus
        .get("plan/accepted/page-example")
        .expect("ids are never removed");
    let example = example
        .body(None, &example.bindings(""))
        .expect("it builds")
        .bytes;
    let approvals = bodies::plan(4096, &format!("095ea7b3{:0128}", 250), "").into_bytes();
    println!(
        "{:<20} {:>10} {:>13} {:>12}",
        "plan", "ours (µs)", "usual / ours", "ours / skim"
    );
    for (name, body) in [
        ("the page's example", &example),
        ("4,096 approvals", &approvals),
    ] {
        assert!(PLAN(body) && usual::accepts(body));
        let [ours, usual, skim] = best([(PLAN, body), (usual::accepts, body), (SKIM, body)]);
        println!(
            "{name:<20} {:>10.1} {:>13.1} {:>12.1}",
            ours * 1e6,
            usual / ours,
            ours / skim
        );
    }

    println!(
        "\n{:<20} {:>10} {:>13} {:>12}",
        "16 MiB of", "ours (ms)", "ours / keccak", "10x input"
    );
    for ((name, parse, text), (.., tenth)) in
        bodies::hostile(1).into_iter().zip(bodies::hostile(10))
    {
        let (text, tenth) = (text.as_bytes(), tenth.as_bytes());
        let [ours, keccak, small] = best([(parse, text), (KECCAK, text), (parse, tenth)]);
        println!(
            "{name:<20} {:>10.1} {:>13.1} {:>12.1}",
            ours * 1e3,
            ours / keccak,
            ours / small
        );
    }
}

/// The least processor seconds that each takes. They take turns, so that a busy moment hits them alike.
fn best<const N: usize>(contenders: [(Parser, &[u8]); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    let start = Instant::now();
    for round in 0.. {
        if round >= 5 && start.elapsed() > Duration::from_secs(1) {
            break;
        }
        for ((parse, body), best) in contenders.iter().zip(&mut best) {
            let repeats = (100_000 / body.len()).max(1);
            let start = ThreadTime::now();
            (0..repeats).for_each(|_| _ = black_box(parse(black_box(body))));
            *best = best.min(start.elapsed().as_secs_f64() / repeats as f64);
        }
    }
    best
}
