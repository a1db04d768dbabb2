//! Goes through much of the standard library, and prints what it finds.

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::sync::{Mutex, mpsc};

std::arch::global_asm!(".globl seven", "seven:", "mov eax, 7", "ret");

unsafe extern "C" {
    safe fn seven() -> i32;
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

fn collections() {
    let text = black_box("größe matters not, and size matters").to_uppercase();
    let mut counts = HashMap::new();
    text.split_whitespace().for_each(|word| *counts.entry(word).or_insert(0) += 1);
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());
    let mut numbers: Vec<u32> = (0..black_box(1000u32)).map(|n| n.wrapping_mul(2_654_435_761)).collect();
    numbers.sort();
    println!("{}", numbers.iter().map(|&n| u64::from(n % 1000)).sum::<u64>());
}

fn arithmetic() {
    let (real, wide) = (black_box(0.1f64), black_box(u128::MAX / 3));
    let specials = [f64::INFINITY, f64::NAN, -0.0, 5e-324].map(|special| real.min(black_box(special)));
    println!("{specials:?} {} {} {}", real.powi(3), (real * 1e30) as i64, real as f32 * 0.3);
    println!("{} {:?} {}", wide % 1_000_003, wide.checked_mul(4), wide as f32);
}

#[target_feature(enable = "bmi2")]
fn masked_bits(value: u64, mask: u64) -> [u64; 2] {
    [std::arch::x86_64::_pdep_u64(value, mask), std::arch::x86_64::_pext_u64(value, mask)]
}

fn threads_and_panics() {
    let (total, (sender, receiver)) = (Mutex::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        scope.spawn(|| (1..=10).for_each(|n| sender.send(n).unwrap()));
        *total.lock().unwrap() += receiver.iter().take(10).sum::<i32>();
    });
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(|| {
        let _guard = Noisy("while unwinding");
        [1, 2, 3][black_box(3)]
    });
    println!("{} {}", total.into_inner().unwrap(), outcome.is_err());
}

fn main() {
    collections();
    arithmetic();
    threads_and_panics();
    if is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has the feature.
        println!("{:x?}", unsafe { masked_bits(black_box(0x1234_5678_9abc), black_box(0xff00_f0f0_0f0f)) });
    }
    println!("{}", seven());
}
