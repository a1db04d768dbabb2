//! Takes the fields of a record in order, and decodes the small enumerations that they hold.

use super::malformed;
use crate::error::{Error, Result};
use crate::ir::{Align, Flags, Opcode};
use crate::llvm::utf8;

/// The fields that are left.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

#[cold]
fn too_short() -> Error {
    malformed("a record is too short")
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn required(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// A field that is left out when it and those after it are zero.
    #[inline(always)]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// The next `N` fields, all optional.
    pub fn array<const N: usize>(&mut self) -> [u64; N] {
        [(); N].map(|()| self.optional())
    }

    pub fn take(&mut self, count: u64) -> Result<Fields<'a>> {
        self.0.split_off(..count as usize).map(Fields).ok_or_else(too_short)
    }

    /// The entry of `table` that the next field numbers.
    #[inline(always)]
    pub fn entry<T: Copy>(&mut self, table: &[T]) -> Result<T> {
        entry(table, self.required()?).copied()
    }

    /// All the fields, as the bytes of a string.
    pub fn bytes(self) -> Vec<u8> {
        self.0.iter().map(|&field| field as u8).collect()
    }

    pub fn text(self) -> Result<String> {
        utf8(&self.bytes()).map(str::to_owned)
    }

    /// A string that follows its length.
    pub fn counted_text(&mut self) -> Result<String> {
        let len = self.required()?;
        self.take(len)?.text()
    }

    /// A string that a zero ends.
    pub fn terminated_text(&mut self) -> Result<String> {
        let text = self.take(self.0.iter().take_while(|&&field| field != 0).count() as u64)?.text();
        self.required().and(text)
    }

    /// Skips a range of integers of `bits` bits.
    pub fn skip_range(&mut self, bits: u64) -> Result<()> {
        let words =
            if bits > 64 { self.required().map(|counts| (counts >> 32) + u64::from(counts as u32))? } else { 2 };
        self.take(words).map(drop)
    }
}

#[inline(always)]
pub fn entry<T>(table: &[T], index: u64) -> Result<&T> {
    table.get(index as usize).ok_or_else(|| malformed("a field is out of range"))
}

/// The entry that a field numbers from 1; 0 stands for none.
#[inline]
pub fn optional_entry<T>(table: &[T], field: u64) -> Result<Option<&T>> {
    field.checked_sub(1).map(|index| entry(table, index)).transpose()
}

/// A number whose lowest bit is its sign.
#[inline]
pub fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

/// An alignment as its logarithm plus one.
#[inline]
pub fn alignment(field: u64) -> Result<Option<Align>> {
    match field {
        0 => Ok(None),
        1..=33 => Ok(Some(Align::from_log2(field as u8 - 1))),
        _ => Err(malformed("invalid alignment")),
    }
}

#[inline]
pub fn binary_opcode(field: u64, is_float: bool) -> Result<Opcode> {
    use Opcode::*;
    const INTEGER: [Opcode; 13] = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
    const FLOAT: [Opcode; 7] = [FAdd, FSub, FMul, UDiv, FDiv, URem, FRem];
    entry(if is_float { &FLOAT } else { &INTEGER }, field).copied()
}

#[inline]
pub fn cast_opcode(field: u64) -> Result<Opcode> {
    use Opcode::*;
    // The last is `ptrtoaddr`, which is the same where pointers are plain addresses.
    const CASTS: [Opcode; 14] = [
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        Bitcast,
        AddrSpaceCast,
        PtrToInt,
    ];
    entry(&CASTS, field).copied()
}

/// What the bits of an instruction's field of flags mean depends on its opcode.
#[inline]
pub fn flags(opcode: Opcode, field: u64) -> Flags {
    if field == 0 {
        return Flags::NONE;
    }
    let allowed = opcode.allowed_flags();
    let by_bit: &[Flags] = match allowed {
        Flags::FAST => &[
            Flags::FAST,
            Flags::NO_NANS,
            Flags::NO_INFS,
            Flags::NO_SIGNED_ZEROS,
            Flags::RECIPROCAL,
            Flags::CONTRACT,
            Flags::APPROXIMATE,
            Flags::REASSOC,
        ],
        _ if opcode == Opcode::GetElementPtr => &[Flags::INBOUNDS, Flags::NONE, Flags::NUW],
        _ if allowed.contains(Flags::NUW) => &[Flags::NUW, Flags::NSW],
        _ => &[allowed],
    };
    by_bit.iter().zip(0..).filter(|(_, bit)| field >> bit & 1 != 0).fold(Flags::NONE, |all, (&flag, _)| all | flag)
}
