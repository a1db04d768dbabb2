//! Compiles and frees a million functions, each under a new name, and fails if the process grows meanwhile.

use cairn_jit_benchmarks::Cairn;
use cairn_jit_benchmarks::shapes::Shape;

const FUNCTIONS: usize = 1_000_000;
const REPORTS: usize = 5;
/// So many stay alive at a time, and a random one goes, which would show fragmentation.
const LIVE: usize = 100;
/// Less than one byte for each function.
const TOLERANCE_KIB: usize = 512;

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux describes each process");
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    size.expect("the status has the resident size")
}

fn main() -> cairn::Result<()> {
    let bodies: Vec<_> = [4, 10, 20].into_iter().flat_map(|size| Shape::ALL.map(|shape| shape.body(size))).collect();
    let (jit, mut random, mut live, mut sizes) =
        (Cairn::default(), fastrand::Rng::with_seed(1), Vec::new(), Vec::new());
    for count in 1..=FUNCTIONS {
        live.push(jit.compile_as(&format!("f{count}"), &bodies[random.usize(..bodies.len())])?);
        if live.len() > LIVE {
            live.swap_remove(random.usize(..live.len()));
        }
        if count % (FUNCTIONS / REPORTS) == 0 {
            sizes.push(resident_kib());
            println!("{count:>7} functions: {} KiB resident", resident_kib());
        }
    }
    assert!(sizes[REPORTS - 1] <= sizes[0] + TOLERANCE_KIB, "the process has grown");
    Ok(())
}
