//! Mutations that get past the first check of a reader, which most of libFuzzer's own do not.

use std::ops::Range;

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;

/// Words that may stand in for each other. A tab is a space inside a word.
const FAMILIES: &[&str] = &[
    "0 1 -1 2 3 7 8 16 31 32 63 64 65 127 128 255 256 4096 32768 65535 65536 2147483647 -2147483648 4294967295 \
     4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 340282366920938463463374607431768211455",
    "i1 i3 i8 i16 i24 i32 i33 i64 i65 i128 i200 i256 half bfloat float double fp128 x86_fp80 ppc_fp128 ptr void token \
     label metadata {} {i8,ptr} [2\tx\ti64] [0\tx\ti8] <1\tx\ti64> <3\tx\ti1> <4\tx\ti32> <2\tx\tptr> \
     ptr\taddrspace(1)",
    "null undef poison zeroinitializer none true false",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "trunc zext sext bitcast ptrtoint inttoptr addrspacecast fptosi uitofp fpext fptrunc",
    "ccc fastcc tailcc anyregcc ghccc swiftcc preserve_mostcc preserve_allcc",
    "private internal external weak common appending extern_weak available_externally linkonce_odr",
    "zeroext signext inreg nest returned swiftself swifterror byval(i64) sret(i64)",
    "bit int string dag bits<0> bits<65> list<int>",
];

/// Changes words and lines of LLVM text or of a target description. The arguments are those of `fuzz_mutator!`.
pub fn text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = match random.u8(..10) {
        0..5 => change_word(&data[..size], &mut random),
        5..8 => change_lines(&data[..size], &mut random),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

/// Mostly overwrites a few bits in place, since bitcode holds lengths and offsets, and its fields are not whole bytes.
pub fn bits(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    if size == 0 || random.u8(..8) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    let (start, width, sets_all) =
        (random.usize(..size * 8), [1, 1, 3, 6, 6, 12, 40][random.usize(..7)], random.bool());
    for bit in start..(start + width).min(size * 8) {
        if width > 6 && sets_all {
            data[bit / 8] |= 1 << (bit % 8);
        } else if bit == start || random.bool() {
            data[bit / 8] ^= 1 << (bit % 8);
        }
    }
    size
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-%@!#$".contains(byte)
}

/// The text cut into words and what lies between them.
fn pieces(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|left, right| is_in_word(left) == is_in_word(right)).collect()
}

/// Replaces a word with one like it: once, on a stretch of the text, or everywhere.
fn change_word(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut pieces = pieces(text);
    let words: Vec<usize> = (0..pieces.len()).filter(|&index| is_in_word(&pieces[index][0])).collect();
    let chosen = *random.choice(&words)?;
    let old = pieces[chosen];
    let is_number = old.last().is_some_and(u8::is_ascii_digit) && (old[0] == b'-' || old[0].is_ascii_digit());
    let family = FAMILIES.iter().find(|family| family.split(' ').any(|word| word.as_bytes() == old));
    let alike: Vec<&[u8]> = match family.or(FAMILIES.first().filter(|_| is_number)) {
        Some(family) => family.split(' ').map(str::as_bytes).collect(),
        None => {
            let kind = |word: &[u8]| if word[0].is_ascii_lowercase() { b'a' } else { word[0].min(b'A') };
            words.iter().map(|&index| pieces[index]).filter(|word| kind(word) == kind(old)).collect()
        }
    };
    let new = random.choice(alike)?;
    let reach = if family.is_some() { [0, 0, 30, usize::MAX][random.usize(..4)] } else { 0 };
    let stretch = chosen.saturating_sub(reach)..chosen.saturating_add(reach).min(pieces.len() - 1) + 1;
    pieces[stretch].iter_mut().filter(|piece| **piece == old).for_each(|piece| *piece = new);
    Some(pieces.concat())
}

/// Drops, repeats or moves a few lines.
fn change_lines(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let start = random.choice(0..lines.len())?;
    let run: Range<usize> = start..lines.len().min(start + [1, 1, 1, 2, 8][random.usize(..5)]);
    let taken: Vec<&[u8]> = if random.u8(..3) == 0 { lines[run].to_vec() } else { lines.drain(run).collect() };
    if random.bool() {
        let place = random.usize(start.saturating_sub(8)..=lines.len().min(start + 8));
        lines.splice(place..place, taken);
    }
    Some(lines.concat())
}
