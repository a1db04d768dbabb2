//! Little-endian and variable-length integers, read with bounds checks.
//!
//! Variable-length integers are unsigned LEB128. Signed ones are zigzag-coded first, so that they can share a number
//! with tag bits.

use crate::Error;

/// The unread rest of a table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn at(bytes: &'a [u8], position: usize) -> Result<Self, Error> {
        bytes.get(position..).map(Reader).ok_or(Error::Truncated)
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.0.split_at_checked(length).ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(taken)
    }

    #[inline]
    pub fn take_items(&mut self, count: u32, size: usize) -> Result<&'a [u8], Error> {
        self.take((count as usize).checked_mul(size).ok_or(Error::Truncated)?)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(*taken)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Error> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Error> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline(always)]
    pub fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let first = self.u8()?;
        if first < 0x80 {
            return narrow(u64::from(first));
        }
        let (value, rest) = self.finish_unsigned(first)?;
        *self = rest;
        narrow(value)
    }

    #[inline]
    pub fn signed<T: TryFrom<i64>>(&mut self) -> Result<T, Error> {
        narrow(from_zigzag(self.unsigned()?))
    }

    fn finish_unsigned(mut self, first: u8) -> Result<(u64, Self), Error> {
        let mut value = u64::from(first & 0x7f);
        for shift in (7..u64::BITS).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((value, self));
            }
        }
        Err(OUT_OF_RANGE)
    }
}

const OUT_OF_RANGE: Error = Error::Damaged("a number is out of range");

#[inline]
pub(crate) fn narrow<T: TryFrom<Wide>, Wide>(value: Wide) -> Result<T, Error> {
    T::try_from(value).map_err(|_| OUT_OF_RANGE)
}

pub(crate) fn to_zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub(crate) fn from_zigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

pub(crate) fn write_unsigned(out: &mut Vec<u8>, value: impl Into<u64>) {
    let mut value = value.into();
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub(crate) fn write_signed(out: &mut Vec<u8>, value: impl Into<i64>) {
    write_unsigned(out, to_zigzag(value.into()));
}
