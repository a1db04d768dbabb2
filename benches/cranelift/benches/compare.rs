//! Times how long each JIT takes to compile the same functions, and how long those take to run.
//!
//! The times are the process's processor time, the kernel's share included, which other programs disturb less than they
//! do the clock. After criterion's own report comes a table of the fastest samples.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

use cairn_jit_benchmarks::shapes::{Shape, Statement, WORDS};
use cairn_jit_benchmarks::{Backend, Cairn, Compiled, Cranelift};
use criterion::{Criterion, SamplingMode};

const SIZES: [usize; 3] = [10, 1_000, 100_000];
/// Only dropping Cranelift's JIT frees code, so each is replaced, off the clock, after this many functions.
const BATCH: u64 = 1_000;
/// Reading the clock is a system call, which would show in a shorter sample.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);

fn processor_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

fn time(rounds: u64, mut work: impl FnMut()) -> Duration {
    let start = processor_time();
    (0..rounds).for_each(|_| work());
    processor_time() - start
}

fn time_compiling<B: Backend>(backend: &mut B, compiled: &mut u64, body: &[Statement], rounds: u64) -> Duration {
    let (mut total, mut left) = (Duration::ZERO, rounds);
    while left > 0 {
        if *compiled == BATCH {
            (*backend, *compiled) = (B::default(), 0);
        }
        let count = left.min(BATCH - *compiled);
        // SAFETY: the results are never called.
        total += time(count, || _ = black_box(unsafe { backend.compile(body) }));
        (left, *compiled) = (left - count, *compiled + count);
    }
    total
}

/// The result and the memory that a function leaves. It starts from the same each time, and so takes the same path.
fn run(function: Compiled) -> (u64, [u64; WORDS]) {
    static MEMORY: std::sync::LazyLock<[u64; WORDS]> = std::sync::LazyLock::new(|| {
        let mut random = fastrand::Rng::with_seed(2);
        std::array::from_fn(|_| random.u64(..))
    });
    let mut memory = *MEMORY;
    (function(0x9e37_79b9_7f4a_7c15, &mut memory), memory)
}

struct Comparison {
    criterion: Criterion,
    /// The seconds that one round took at best, by benchmark and JIT.
    fastest: BTreeMap<String, BTreeMap<&'static str, f64>>,
}

impl Comparison {
    fn measure(&mut self, benchmark: String, jit: &'static str, mut sample: impl FnMut(u64) -> Duration) {
        let mut group = self.criterion.benchmark_group(&benchmark);
        group.sampling_mode(SamplingMode::Flat).bench_function(jit, |bencher| {
            // This lets it get ready, which criterion would otherwise count in choosing the number of rounds.
            sample(0);
            bencher.iter_custom(|rounds| {
                let taken = sample(rounds);
                if taken >= SHORTEST_SAMPLE {
                    let fastest = self.fastest.entry(benchmark.clone()).or_default().entry(jit).or_insert(f64::MAX);
                    *fastest = fastest.min(taken.as_secs_f64() / rounds as f64);
                }
                taken
            });
        });
    }

    fn add<B: Backend>(&mut self, case: &str, body: &[Statement]) -> Option<(u64, [u64; WORDS])> {
        let (mut backend, mut compiled) = (B::default(), 0);
        let compile = |rounds| time_compiling(&mut backend, &mut compiled, body, rounds);
        self.measure(format!("compile/{case}"), B::NAME, compile);
        let mut function = None;
        self.measure(format!("run/{case}"), B::NAME, |rounds| {
            // SAFETY: `backend` outlives every call.
            let function = *function.get_or_insert_with(|| unsafe { backend.compile(body) });
            time(rounds, || _ = black_box(run(function)))
        });
        function.map(run)
    }

    fn print(&self) {
        println!("{:<26}{:>14}{:>14}{:>8}", "microseconds", Cairn::NAME, Cranelift::NAME, "ratio");
        for (benchmark, times) in &self.fastest {
            if let (Some(ours), Some(theirs)) = (times.get(Cairn::NAME), times.get(Cranelift::NAME)) {
                println!("{benchmark:<26}{:>14.3}{:>14.3}{:>8.2}", ours * 1e6, theirs * 1e6, theirs / ours);
            }
        }
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).nresamples(2_000);
    let criterion = criterion.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
    let mut comparison = Comparison { criterion: criterion.configure_from_args(), fastest: BTreeMap::new() };
    for size in SIZES {
        for shape in Shape::ALL {
            let (case, body) = (format!("{size:06}/{shape:?}").to_lowercase(), shape.body(size));
            let outcomes = comparison.add::<Cairn>(&case, &body).zip(comparison.add::<Cranelift>(&case, &body));
            assert!(outcomes.is_none_or(|(ours, theirs)| ours == theirs), "the two disagree on {case}");
        }
    }
    comparison.print();
}
