//! Turns the spellings of wide integers and of floats into bits.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use smallvec::SmallVec;

use crate::ir::Type;

pub type Words = SmallVec<u64, 2>;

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

/// The bits of a float of type `ty`, if the spelling gives one exactly.
pub fn float(word: &[u8], ty: Type) -> Option<Words> {
    let word = str::from_utf8(word).ok()?;
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
    let Some(digits) = word.strip_prefix("0x") else {
        return narrow(word.parse::<f64>().ok().filter(|_| word.contains('.'))?.to_bits(), ty);
    };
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

/// Text spells the narrower floats as doubles.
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
