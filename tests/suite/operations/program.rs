//! Puts random functions in a program that prints a checksum of what each one stores.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use super::chain::{Chain, INPUT_BYTES, OUTPUT_BYTES};
use super::idioms;
use super::shape::pick;

const FUNCTIONS: u32 = 100;
/// Each function runs this often, its input starting one byte later each time.
const RUNS: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Scalars,
    Vectors,
    Idioms,
}

/// Runs of bytes, which make many numbers extreme and many equal.
fn input(rng: &mut Rng) -> String {
    let runs = std::iter::repeat_with(|| match rng.u32(..3) {
        0 => vec![pick(rng, &[0, 0, 0xff, 0xff, 1, 0x7f, 0x80]); rng.usize(1..12)],
        _ => vec![rng.u8(..)],
    });
    runs.flatten().take((INPUT_BYTES + RUNS) as usize).fold(String::new(), |text, byte| text + &format!("\\{byte:02x}"))
}

/// The program's text, and that of the function behind each line that it prints.
pub fn program(seed: u64, subject: Subject) -> (String, Vec<String>) {
    let (rng, mut callees) = (&mut Rng::with_seed(seed), BTreeSet::new());
    let mut body = || match subject {
        Subject::Idioms => {
            callees.extend(idioms::callees());
            idioms::write(rng)
        }
        _ => Chain::write(rng, &mut callees, subject == Subject::Vectors),
    };
    let function = |n| format!("define void @f{n}(ptr %in, ptr %out) {{\n{}}}\n", body());
    let functions: Vec<String> = (0..FUNCTIONS).map(function).collect();
    let mut text = format!("@input = constant [{} x i8] c\"{}\"\n", INPUT_BYTES + RUNS, input(rng));
    text.extend(callees.iter().chain(&functions).map(String::as_str));
    text += &include_str!("checksum.ll")
        .replace("OUTPUT_BYTES", &OUTPUT_BYTES.to_string())
        .replace("RUNS", &RUNS.to_string());
    text += "define i32 @main() {\n";
    (0..FUNCTIONS).for_each(|n| writeln!(text, "  call void @check(ptr @f{n})").unwrap());
    (text + "  ret i32 0\n}\n", functions)
}
