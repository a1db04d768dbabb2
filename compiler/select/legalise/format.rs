//! Where the fields of each type of float lie.

use crate::ir::{Type, TypeKind};

/// A pair of doubles is described by its first.
pub struct Format {
    pub bits: u32,
    pub exponent_position: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub fn of(ty: Type) -> Format {
        let (bits, exponent_position, fraction_bits) = match ty.kind() {
            TypeKind::Half => (16, 10, 10),
            TypeKind::BFloat => (16, 7, 7),
            TypeKind::Float => (32, 23, 23),
            TypeKind::X86Fp80 => (80, 64, 63),
            TypeKind::Fp128 => (128, 112, 112),
            _ => (64, 52, 52),
        };
        Format { bits, exponent_position, fraction_bits }
    }

    pub fn max_exponent(&self) -> u128 {
        (1 << (self.bits - 1 - self.exponent_position)) - 1
    }

    /// A fraction of zero, with the leading one where the format spells it out.
    pub fn with_exponent(&self, biased: u128) -> u128 {
        biased << self.exponent_position | u128::from(self.exponent_position > self.fraction_bits) << self.fraction_bits
    }
}
