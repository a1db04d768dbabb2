//! Times the way from the first call of the builder to callable code, and watches memory while functions come and go.
//!
//! `cargo bench --bench jit [-- ROUNDS]`

use std::time::{Duration, Instant};

use cairn::{Binary, Code, IntPredicate, Jit, Module, Signature, Type};

const DEFAULT_ROUNDS: usize = 1_000_000;
/// What one pass of the loop in [`compile`] adds, not counting the variable's reads and writes.
const STEP_INSTRUCTIONS: usize = 7;

/// A chain of conditional updates of a variable, with about this many instructions.
fn compile(jit: &Jit, name: &str, instructions: usize) -> cairn::Result<Code> {
    let mut module = Module::new();
    let mut f = module.define(name, &Signature::new(&[Type::I64; 2], Some(Type::I64)))?;
    let (first, limit) = (f.param(0), f.param(1));
    let state = f.variable(first);
    for step in 0..instructions / STEP_INSTRUCTIONS {
        let (old, number, update, next) = (f.get(state), f.int(Type::I64, 2 * step as i64 + 3), f.block(), f.block());
        let sum = f.binary(Binary::Add, old, number);
        let is_small = f.compare(IntPredicate::Ult, sum, limit);
        f.branch(is_small, update, next);
        f.switch_to(update);
        let product = f.binary(Binary::Mul, sum, number);
        let mixed = f.binary(Binary::Xor, product, first);
        let new = f.binary(Binary::Sub, mixed, old);
        f.set(state, new);
        f.jump(next);
        f.switch_to(next);
    }
    let result = f.get(state);
    f.ret(Some(result));
    f.finish()?;
    jit.compile(module)
}

fn resident_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux describes each process");
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or_default().trim().to_owned()
}

fn main() -> cairn::Result<()> {
    let rounds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(DEFAULT_ROUNDS);
    let jit = Jit::new()?;
    // This comes first, since the heap that large functions leave behind would hide a leak.
    for round in 1..=rounds {
        compile(&jit, &format!("f{round}"), 10)?;
        if round % rounds.div_ceil(5) == 0 {
            println!("{round:>7} functions compiled and freed: {} resident", resident_memory());
        }
    }
    for instructions in [10, 1_000, 100_000] {
        let mut best = Duration::MAX;
        for _ in 0..=rounds / instructions {
            let start = Instant::now();
            let _code = compile(&jit, "f", instructions)?;
            best = best.min(start.elapsed());
        }
        println!("{instructions:>7} instructions: {best:.1?}");
    }
    Ok(())
}
