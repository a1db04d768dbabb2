//! Writes a function of short expressions with awkward constants: the shapes that a target has one instruction for.

use std::fmt::Write;

use fastrand::Rng;

use super::shape::pick;

const IDIOMS_PER_FUNCTION: usize = 12;

/// Each is a list of instructions, whose results are `%1`, `%2` and so on. The last has type `T`, and is stored.
///
/// `%a` and `%b` are inputs of type `T`, `%n` one of type `N`, which is narrower, and `%x` and `%y` are floats of type
/// `F`. The other capitals are chosen anew in each place where they stand.
const IDIOMS: &[&str] = &[
    "BINARY T %a, NUMBER",
    "BINARY T NUMBER, %a",
    "BINARY T %a, MASK",
    "SHIFT T %a, AMOUNT; BINARY T %1, %b",
    "SHIFT T %a, AMOUNT; and T %1, MASK",
    "and T %a, MASK; SHIFT T %1, AMOUNT",
    "SHIFT T %a, AMOUNT; SHIFT T %1, AMOUNT",
    "SHIFT T %a, AMOUNT; xor T %1, -1; BINARY T %b, %2",
    "and T %b, LAST; SHIFT T %a, %1",
    "call T @llvm.fshl.T(T %a, T %a, T AMOUNT); and T %1, MASK",
    "call T @llvm.fshl.T(T %a, T %b, T AMOUNT)",
    "call T @llvm.bswap.T(T %a)",
    "EXTEND N %n to T; SHIFT T %1, AMOUNT",
    "EXTEND N %n to T; shl T %1, SMALL; BINARY T %a, %2",
    "EXTEND N %n to T; mul T %1, NUMBER; BINARY T %a, %2",
    "SHIFT N %n, SMALL; EXTEND N %1 to T",
    "SHIFT T %a, AMOUNT; trunc T %1 to N; and N %2, 63; EXTEND N %3 to T",
    "SHIFT N %n, SMALL; and N %1, 31; zext N %2 to T; shl T %3, SMALL",
    "lshr N %n, 7; zext N %1 to T; shl T %2, SMALL",
    "EXTEND N %n to T; trunc T %a to N; EXTEND N %2 to T; mul T %1, %3; BINARY T %b, %4",
    "mul T %a, %b; BINARY T %a, %1",
    "or T %b, 1; and T %1, -3; udiv T %a, %2; urem T %a, %2; sub T %3, %4",
    "or T %b, 1; and T %1, -3; srem T %a, %2; mul T %3, %b; sdiv T %a, %2; sub T %4, %5",
    "EXTEND T %a to i128; EXTEND T %b to i128; mul i128 %1, %2; SUM i128 %3, %2; lshr i128 %4, AMOUNT; trunc i128 %5 to T",
    "EXTEND T %a to i128; mul i128 %1, NUMBER; SUM i128 %1, %2; SUM i128 %3, %3; lshr i128 %4, 63; trunc i128 %5 to T",
    "EXTEND T %a to i128; SUM i128 NUMBER, %1; SUM i128 %2, NUMBER; lshr i128 %3, 40; trunc i128 %4 to T",
    "icmp INTEGERS T %a, 0; zext i1 %1 to T; add T %b, %2",
    "icmp INTEGERS T %a, NUMBER; EXTEND i1 %1 to T",
    "icmp INTEGERS T %a, %b; EXTEND i1 %1 to T; BINARY T %a, %2",
    "and T %a, MASK; icmp INTEGERS T %1, 0; select i1 %2, T %b, T NUMBER",
    "icmp INTEGERS T %a, SMALL; BINARY T %b, NUMBER; select i1 %1, T %2, T %a",
    "icmp INTEGERS T %a, %b; icmp INTEGERS N %n, SMALL; LOGIC i1 %1, %2; zext i1 %3 to T",
    "icmp INTEGERS T %b, SMALL; icmp INTEGERS T %a, %b; LOGIC i1 %1, %2; select i1 %3, T %a, T NUMBER",
    "fcmp FLOATS F %x, %y; zext i1 %1 to T",
    "fcmp FLOATS F %x, REAL; select i1 %1, T %a, T %b",
    "fcmp FLOATS F %x, %y; select i1 %1, F REAL, F 3.0; fmul F %2, 1024.0; fptosi F %3 to T",
];

/// One run of ones, maybe rotated or repeated.
fn mask(rng: &mut Rng, bits: u32) -> i64 {
    let period = if rng.u8(..6) == 0 { 1 << rng.u32(1..5) } else { bits };
    let run = u64::MAX >> (64 - rng.u32(1..period));
    let repeated = (0..64).step_by(period as usize).fold(0, |all, start| all | run << start);
    repeated.rotate_left(if rng.u8(..3) == 0 { 0 } else { rng.u32(..64) }) as i64
}

/// Near a power of two, or made of halfwords that are mostly plain.
fn number(rng: &mut Rng, bits: u32) -> i64 {
    let magnitude = match rng.u8(..4) {
        0 => rng.i64(0..3),
        1 => (1i64 << rng.u32(..bits)).wrapping_add(rng.i64(-1..2)),
        2 => rng.i64(0..4096) << rng.u32(..bits),
        _ => (0..4).fold(0, |all, _| all << 16 | pick(rng, &[0, 0, 0xffff, 0x8000, 0x1234, 0xfedc])),
    };
    if rng.bool() { magnitude.wrapping_neg() } else { magnitude }
}

/// The types of one idiom.
struct Types {
    bits: u32,
    narrow_bits: u32,
    float: &'static str,
}

impl Types {
    fn fill_in(&self, rng: &mut Rng, word: &str) -> String {
        let wrapped = |value: i64| (value << (64 - self.bits) >> (64 - self.bits)).to_string();
        let choices = match word {
            "T" => return format!("i{}", self.bits),
            "N" => return format!("i{}", self.narrow_bits),
            "NUMBER" => return wrapped(number(rng, self.bits)),
            "MASK" => return wrapped(mask(rng, self.bits)),
            "AMOUNT" => return rng.u32(..self.bits).to_string(),
            "LAST" => return (self.bits - 1).to_string(),
            "F" => self.float,
            "SMALL" => "0 1 2 3 4 5",
            "REAL" => "0.0 -0.0 1.0 -0.125 31.0 0.1328125 -1000.5 32.0",
            "BINARY" => "add sub mul and or xor",
            "SUM" => "add sub",
            "LOGIC" => "and or",
            "SHIFT" => "shl lshr ashr",
            "EXTEND" => "zext sext",
            "INTEGERS" => "eq ne slt sle sgt sge ult ule ugt uge",
            "FLOATS" => "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno",
            _ => word,
        };
        pick(rng, &choices.split(' ').collect::<Vec<_>>()).to_owned()
    }
}

/// The text of one idiom, all of whose names end in `index`.
fn idiom(rng: &mut Rng, index: usize) -> String {
    let bits = pick(rng, &[32, 64]);
    let types = Types { bits, narrow_bits: bits >> rng.u32(1..3), float: pick(rng, &["float", "double"]) };
    let mut text = String::new();
    for (name, ty) in [("a", "T"), ("b", "T"), ("n", "N"), ("x", "F"), ("y", "F")] {
        writeln!(text, "  %at_{name} = getelementptr i8, ptr %in, i64 {}", rng.u32(..12)).unwrap();
        writeln!(text, "  %{name} = load {ty}, ptr %at_{name}, align 1").unwrap();
    }
    let steps: Vec<_> = pick(rng, IDIOMS).split("; ").collect();
    (1..).zip(&steps).for_each(|(number, step)| writeln!(text, "  %{number} = {step}").unwrap());
    writeln!(text, "  %at = getelementptr i64, ptr %out, i64 {index}\n  store T %{}, ptr %at, align 1", steps.len())
        .unwrap();
    let is_word = |c: char| c.is_alphanumeric() || "%_".contains(c);
    let rewrite = |piece: &str| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        match word.strip_prefix('%') {
            Some(name) if !["in", "out"].contains(&name) => format!("%v{name}.{index}{rest}"),
            _ => types.fill_in(rng, word) + rest,
        }
    };
    text.split_inclusive(|c| !is_word(c)).map(rewrite).collect()
}

/// The declarations that the idioms need.
pub fn callees() -> impl Iterator<Item = String> {
    let both = "declare T @llvm.fshl.T(T, T, T)\ndeclare T @llvm.bswap.T(T)\n";
    ["i32", "i64"].into_iter().flat_map(|ty| both.lines().map(move |line| line.replace('T', ty) + "\n"))
}

/// The body of a function of `ptr %in` and `ptr %out`.
pub fn write(rng: &mut Rng) -> String {
    (0..IDIOMS_PER_FUNCTION).map(|index| idiom(rng, index)).collect::<String>() + "  ret void\n"
}
