//! The parser's peak memory on hostile bodies, as a multiple of their size.

mod bodies;

fn main() {
    println!("{:<20} peak memory / size", "16 MiB of");
    for (name, parse, text) in bodies::hostile(1) {
        let peak = allocation_counter::measure(|| _ = parse(text.as_bytes())).bytes_max;
        println!("{name:<20} {:>18.2}", peak as f64 / text.len() as f64);
    }
}
