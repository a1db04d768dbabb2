//! Turns the spellings of wide integers and of floats into bits.

use std::str::FromStr;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use smallvec::SmallVec;

use crate::ir::Type;

pub type Words = SmallVec<u64, 2>;

/// Enough to spell any double exactly. Rounding takes time quadratic in the length.
const LONGEST_FLOAT: usize = 1200;

/// The low `bits` bits of a decimal integer, or of a hexadecimal one after `u0x` or `s0x`.
pub fn integer(word: &[u8], bits: u32) -> Option<Words> {
    let (digits, radix, mut negative) = match word {
        [b'-', digits @ ..] => (digits, 10, true),
        [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16, false),
        _ => (word, 10, false),
    };
    let count = bits.div_ceil(64) as usize;
    let mut words = Words::new();
    for chunk in digits.chunks(15) {
        let mut carry = u64::from_str_radix(str::from_utf8(chunk).ok().filter(|s| !s.starts_with('-'))?, radix).ok()?;
        for word in &mut words {
            let product = u128::from(*word) * u128::from(radix).pow(chunk.len() as u32) + u128::from(carry);
            (*word, carry) = (product as u64, (product >> 64) as u64);
        }
        if carry != 0 && words.len() < count {
            words.push(carry);
        }
    }
    // `s0x` takes its highest set bit for the sign.
    let mut fill = 0;
    if let (b's', Some(top)) = (*word.first()?, words.last_mut()) {
        (*top, fill) = (*top | !u64::MAX.checked_shr(top.leading_zeros()).unwrap_or(0), u64::MAX);
    }
    words.resize(count, fill);
    if negative {
        for word in &mut words {
            (*word, negative) = (!*word).overflowing_add(negative.into());
        }
    }
    (!digits.is_empty()).then_some(words)
}

/// The bits of a float of type `ty`. Decimals are rounded to it, but may not overflow or vanish.
pub fn float(word: &[u8], ty: Type) -> Option<Words> {
    let word = str::from_utf8(word).ok().filter(|word| word.len() <= LONGEST_FLOAT)?;
    if let Some(digits) = word.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        return bits_before_llvm23(digits, ty);
    }
    let bits = match (word.strip_prefix("f0x"), ty) {
        (Some(digits), _) if ty.is_float() && 4 * digits.len() == ty.bits() as usize => {
            u128::from_str_radix(digits, 16).ok()
        }
        (Some(_), _) => None,
        // The standard library is many times as fast with these two.
        (_, Type::DOUBLE) if let Some(number) = usual_decimal(word, f64::is_normal) => Some(number.to_bits().into()),
        (_, Type::FLOAT) if let Some(number) = usual_decimal(word, f32::is_normal) => Some(number.to_bits().into()),
        (_, Type::DOUBLE) => rounded::<Double>(word),
        (_, Type::FLOAT) => rounded::<Single>(word),
        (_, Type::HALF) => rounded::<Half>(word),
        (_, Type::BFLOAT) => rounded::<BFloat>(word),
        (_, Type::X86_FP80) => rounded::<X87DoubleExtended>(word),
        (_, Type::FP128) => rounded::<Quad>(word),
        (_, Type::PPC_FP128) => rounded::<DoubleDouble>(word),
        _ => None,
    }?;
    Some([bits as u64, (bits >> 64) as u64].into())
}

fn usual_decimal<F: FromStr + Copy>(word: &str, is_normal: fn(F) -> bool) -> Option<F> {
    word.parse().ok().filter(|&number| is_normal(number) && word.contains('.'))
}

/// A number with a point, in base 10 or 16, or a signed `inf`, `qnan`, `nan(0x...)` or `snan(0x...)`.
fn rounded<F: Float>(word: &str) -> Option<u128> {
    let payload = |name, kind| u128::from_str_radix(str::strip_prefix(name, kind)?.strip_suffix(')')?, 16).ok();
    let magnitude = match word.strip_prefix(['+', '-']) {
        Some("inf") => F::INFINITY,
        Some("qnan") => F::NAN,
        Some(name) if let Some(payload) = payload(name, "nan(0x") => F::qnan(Some(payload)),
        Some(name) if let Some(payload) = payload(name, "snan(0x") => F::snan(Some(payload)),
        _ if word.contains('.') => {
            let StatusAnd { status, value } = F::from_str_r(word, Round::NearestTiesToEven).ok()?;
            let is_lost = status.contains(Status::INEXACT) && !value.is_finite_non_zero();
            return (!is_lost).then(|| value.to_bits());
        }
        _ => return None,
    };
    Some(if word.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

fn bits_before_llvm23(digits: &str, ty: Type) -> Option<Words> {
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
    match (digits.split_at_checked(1)?, ty) {
        (("H", digits), Type::HALF) | (("R", digits), Type::BFLOAT) => Some([hex(digits)?].into()),
        (("K", digits), Type::X86_FP80) => {
            digits.split_at_checked(4).and_then(|(high, low)| Some([hex(low)?, hex(high)?].into()))
        }
        (("L", digits), Type::FP128) | (("M", digits), Type::PPC_FP128) => {
            digits.split_at_checked(16).and_then(|(low, high)| Some([hex(low)?, hex(high)?].into()))
        }
        _ => narrow(hex(digits)?, ty),
    }
}

/// These digits spell the narrower floats as doubles.
fn narrow(double: u64, ty: Type) -> Option<Words> {
    let bits = match ty {
        Type::DOUBLE => double,
        Type::FLOAT => narrow_to::<Single>(double)?,
        Type::HALF => narrow_to::<Half>(double)?,
        Type::BFLOAT => narrow_to::<BFloat>(double)?,
        _ => return None,
    };
    Some([bits].into())
}

fn narrow_to<F: Float>(bits: u64) -> Option<u64>
where
    Double: FloatConvert<F>,
{
    let double = Double::from_bits(bits.into());
    let mut inexact = false;
    let narrowed = double.convert(&mut inexact).value.to_bits() as u64;
    // Converting quiets a NaN, which a constant must not suffer.
    let quiet_bit = u64::from(double.is_signaling()) << (F::PRECISION - 2);
    (!inexact).then_some(narrowed & !quiet_bit)
}
