//! Seeded tests of the lowerings that depend on constants, against answers worked out in Rust.

use std::fmt::Write;

use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use crate::support::for_each_target;

/// A program that calls functions of one integer, and prints the number of each call that gives a wrong answer.
#[derive(Default)]
struct Program {
    functions: String,
    calls: Vec<(String, u64, u64)>,
}

impl Program {
    /// `body` has the argument `%x` and returns an i64.
    fn add(&mut self, body: &str, cases: impl IntoIterator<Item = (u64, u64)>) {
        let name = format!("@f{}", self.functions.len());
        writeln!(self.functions, "define internal i64 {name}(i64 %x) {{\n{body}\n}}").unwrap();
        self.calls.extend(cases.into_iter().map(|(input, output)| (name.clone(), input, output)));
    }

    fn check(&self) {
        let row = |(name, input, output): &(String, u64, u64)| {
            format!("%row {{ ptr {name}, i64 {}, i64 {} }}", *input as i64, *output as i64)
        };
        let (count, rows) = (self.calls.len(), self.calls.iter().map(row).collect::<Vec<_>>().join(",\n"));
        let source = format!(
            r#"%row = type {{ ptr, i64, i64 }}
@rows = internal constant [{count} x %row] [{rows}]
@format = private constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)
{}
define i32 @main() {{
entry:
  br label %call
call:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %at = getelementptr %row, ptr @rows, i64 %i
  %row = load %row, ptr %at
  %function = extractvalue %row %row, 0
  %input = extractvalue %row %row, 1
  %wanted = extractvalue %row %row, 2
  %got = call i64 %function(i64 %input)
  %right = icmp eq i64 %got, %wanted
  br i1 %right, label %next, label %report
report:
  call i32 (ptr, ...) @printf(ptr @format, i64 %i)
  br label %next
next:
  %following = add i64 %i, 1
  %more = icmp ult i64 %following, {count}
  br i1 %more, label %call, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %following)
  ret i32 0
}}"#,
            self.functions
        );
        for_each_target(|workspace| {
            let printed: Vec<usize> =
                workspace.run(&source, &["-O2"]).lines().map(|line| line.parse().unwrap()).collect();
            let wrong: Vec<_> = printed.iter().filter_map(|&index| self.calls.get(index)).take(5).collect();
            assert!(wrong.is_empty(), "wrong answers to {wrong:x?}");
            assert_eq!(printed, [count]);
        });
    }
}

fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn zero_extend(value: u64, bits: u32) -> u64 {
    value & u64::MAX >> (64 - bits)
}

/// Gives `%v` the low bits of the argument.
fn narrowed(bits: u32) -> String {
    format!("  %v = {} i64 %x to i{bits}\n", if bits == 64 { "bitcast" } else { "trunc" })
}

#[test]
fn division_by_constants() {
    let (mut random, mut program) = (fastrand::Rng::with_seed(1), Program::default());
    for bits in [8, 16, 24, 32, 59, 64] {
        let top = 1u64 << (bits - 1);
        let mut divisors = vec![1, 2, 3, 7, 10, 16, 19, 100, top - 1, top, top + 1, -2i64 as u64, -7i64 as u64];
        divisors.extend((0..6).map(|_| random.u64(..) >> random.u32(64 - bits..64) | 1));
        for divisor in divisors.into_iter().map(|divisor| zero_extend(divisor, bits)) {
            let signed = sign_extend(divisor, bits);
            let last_multiple = |limit: u64| limit / divisor * divisor;
            let edges = [0, divisor, top, last_multiple(top), last_multiple(zero_extend(u64::MAX, bits))];
            let mut inputs: Vec<u64> =
                edges.iter().flat_map(|edge| [edge.wrapping_sub(1), *edge, edge.wrapping_add(1)]).collect();
            inputs.extend((0..4).map(|_| random.u64(..)));
            for operation in
                ["udiv", "urem", "sdiv", "srem"].into_iter().filter(|name| signed != -1 || name.starts_with('u'))
            {
                let answer = |input: u64| match operation {
                    "udiv" => zero_extend(input, bits) / divisor,
                    "urem" => zero_extend(input, bits) % divisor,
                    "sdiv" => (sign_extend(input, bits) / signed) as u64,
                    _ => (sign_extend(input, bits) % signed) as u64,
                };
                let widen = if bits == 64 { "bitcast" } else { "zext" };
                let body = format!(
                    "{}  %q = {operation} i{bits} %v, {signed}\n  %r = {widen} i{bits} %q to i64\n  ret i64 %r",
                    narrowed(bits)
                );
                program.add(&body, inputs.iter().map(|&input| (input, zero_extend(answer(input), bits))));
            }
        }
    }
    program.check();
}

#[test]
fn a_long_switch_in_no_order() {
    let (mut random, mut program) = (fastrand::Rng::with_seed(4), Program::default());
    let mut keys: Vec<i64> = (-750..750).map(|step| step * 7 + random.i64(..7)).collect();
    random.shuffle(&mut keys);
    let (mut cases, mut arms, mut incoming) = (String::new(), String::new(), String::new());
    for (arm, key) in keys.iter().enumerate() {
        write!(cases, " i64 {key}, label %arm{arm}").unwrap();
        writeln!(arms, "arm{arm}: br label %join").unwrap();
        write!(incoming, ", [ {arm}, %arm{arm} ]").unwrap();
    }
    let body = format!(
        "entry: switch i64 %x, label %join [{cases} ]\n{arms}join: %r = phi i64 [ -1, %entry ]{incoming}\nret i64 %r"
    );
    program.add(&body, keys.iter().map(|&key| key as u64).zip(0..).chain([(1 << 40, u64::MAX)]));
    program.check();
}

#[test]
fn switches_of_every_density() {
    let (mut random, mut program) = (fastrand::Rng::with_seed(2), Program::default());
    for round in 0..150 {
        let (bits, targets, has_default) = ([8, 16, 32, 40, 64][round % 5], random.u64(1..7), round % 4 != 0);
        let mut cases = std::collections::BTreeMap::new();
        for _ in 0..random.usize(1..4) {
            let mut value = [0, 1, -5i64 as u64, (1 << (bits - 1)) - 6, random.u64(..)][random.usize(..5)];
            let stride = [1, 3, 20, 1000][random.usize(..4)];
            for _ in 0..random.usize(1..20) {
                cases.insert(zero_extend(value, bits), random.u64(..targets));
                value = value.wrapping_add(random.u64(1..=stride));
            }
        }
        let mut body = format!("entry:\n{}  switch i{bits} %v, label %default [", narrowed(bits));
        for (&value, target) in &cases {
            write!(body, " i{bits} {}, label %t{target}", sign_extend(value, bits)).unwrap();
        }
        body += if has_default { " ]\ndefault:\n  ret i64 99\n" } else { " ]\ndefault:\n  unreachable\n" };
        for target in 0..targets {
            // The first target has a parameter, so it can't be in a table as it is.
            let edges = vec!["[ 0, %entry ]"; cases.values().filter(|&&case| case == 0).count()];
            let value = if target == 0 && !edges.is_empty() {
                format!("phi i64 {}", edges.join(", "))
            } else {
                format!("add i64 {target}, 0")
            };
            writeln!(body, "t{target}:\n  %r{target} = {value}\n  ret i64 %r{target}").unwrap();
        }
        let inputs = cases
            .keys()
            .flat_map(|&value| [value.wrapping_sub(1), value, value.wrapping_add(1), value.wrapping_add(64)]);
        let answer =
            |input| Some((input, cases.get(&zero_extend(input, bits)).copied().or(has_default.then_some(99))?));
        program.add(&body, inputs.filter_map(answer));
    }
    program.check();
}

fn add_conversions<F: Float + FloatConvert<Double>>(program: &mut Program, name: &str)
where
    Double: FloatConvert<F>,
{
    let widen =
        |bits: u64| FloatConvert::<Double>::convert(F::from_bits(bits.into()), &mut false).value.to_bits() as u64;
    let narrow =
        |bits: u64| FloatConvert::<F>::convert(Double::from_bits(bits.into()), &mut false).value.to_bits() as u64;
    let specials = [
        0,
        1,
        2,
        F::largest().to_bits() as u64,
        F::INFINITY.to_bits() as u64,
        F::smallest_normalized().to_bits() as u64,
    ];
    let samples = specials.into_iter().chain((0..0x8000).step_by(211)).flat_map(|bits| [bits, bits | 0x8000]);
    let numbers: Vec<u64> = samples.filter(|&bits| !F::from_bits(bits.into()).is_nan()).collect();
    let body = format!(
        "{}  %h = bitcast i16 %v to {name}\n  %d = fpext {name} %h to double\n  %r = bitcast double %d to i64\n  ret i64 %r",
        narrowed(16)
    );
    program.add(&body, numbers.iter().map(|&bits| (bits, widen(bits))));
    // Rounding is decided just around the point halfway to the next number.
    let half_place = 1 << (52 - F::PRECISION);
    let doubles =
        numbers.iter().flat_map(|&bits| [0, half_place - 1, half_place, half_place + 1].map(|step| widen(bits) + step));
    let doubles = doubles.chain([1e300f64, 1e-300, 2f64.powi(-25), 3.0 * 2f64.powi(-25)].map(f64::to_bits));
    let body = format!(
        "  %d = bitcast i64 %x to double\n  %h = fptrunc double %d to {name}\n  %b = bitcast {name} %h to i16\n  \
         %r = zext i16 %b to i64\n  ret i64 %r"
    );
    program.add(&body, doubles.filter(|&bits| !f64::from_bits(bits).is_nan()).map(|bits| (bits, narrow(bits))));
}

#[test]
fn half_and_bfloat_round_to_nearest_even() {
    let mut program = Program::default();
    add_conversions::<Half>(&mut program, "half");
    add_conversions::<BFloat>(&mut program, "bfloat");
    program.check();
}
