//! Locations as one number, whose two low bits say what the rest is. The usual ones take a byte.

use crate::bytes::{Reader, from_zigzag, narrow, to_zigzag, write_signed, write_unsigned};
use crate::{Error, Location};

const WORD: u16 = 8;
const FORM_BITS: u32 = 2;

/// A word in memory, so many words from the frame register.
const WORD_SLOT: u64 = 0;
/// A word in this register.
const WORD_REGISTER: u64 = 1;
/// This constant.
const SMALL_CONSTANT: u64 = 2;
/// One of the kinds below, followed by its fields.
const LONG: u64 = 3;

const REGISTER: u64 = 0;
const DIRECT: u64 = 1;
const INDIRECT: u64 = 2;
const CONSTANT: u64 = 3;

pub(super) fn write_location(out: &mut Vec<u8>, location: Location, frame_register: u16) {
    let mut head = |form: u64, payload: u64| write_unsigned(out, payload << FORM_BITS | form);
    match location {
        Location::Indirect { register, offset, size: WORD }
            if register == frame_register && offset % i32::from(WORD) == 0 =>
        {
            head(WORD_SLOT, to_zigzag((offset / i32::from(WORD)).into()));
        }
        Location::Register { register, size: WORD } => head(WORD_REGISTER, register.into()),
        Location::Constant(value) if i32::try_from(value).is_ok() => head(SMALL_CONSTANT, to_zigzag(value)),
        Location::Register { register, size } => {
            head(LONG, REGISTER);
            write_unsigned(out, register);
            write_unsigned(out, size);
        }
        Location::Direct { register, offset } => {
            head(LONG, DIRECT);
            write_unsigned(out, register);
            write_signed(out, offset);
        }
        Location::Indirect { register, offset, size } => {
            head(LONG, INDIRECT);
            write_unsigned(out, register);
            write_signed(out, offset);
            write_unsigned(out, size);
        }
        Location::Constant(value) => {
            head(LONG, CONSTANT);
            write_signed(out, value);
        }
    }
}

#[inline(always)]
pub(crate) fn read_location(reader: &mut Reader<'_>, frame_register: u16) -> Result<Location, Error> {
    let head: u64 = reader.unsigned()?;
    let payload = head >> FORM_BITS;
    Ok(match head & ((1 << FORM_BITS) - 1) {
        WORD_SLOT => {
            let offset = narrow(from_zigzag(payload).saturating_mul(WORD.into()))?;
            Location::Indirect { register: frame_register, offset, size: WORD }
        }
        WORD_REGISTER => Location::Register { register: narrow(payload)?, size: WORD },
        SMALL_CONSTANT => Location::Constant(from_zigzag(payload)),
        _ => read_long(reader, payload)?,
    })
}

fn read_long(reader: &mut Reader<'_>, kind: u64) -> Result<Location, Error> {
    Ok(match kind {
        REGISTER => Location::Register { register: reader.unsigned()?, size: reader.unsigned()? },
        DIRECT => Location::Direct { register: reader.unsigned()?, offset: reader.signed()? },
        INDIRECT => {
            Location::Indirect { register: reader.unsigned()?, offset: reader.signed()?, size: reader.unsigned()? }
        }
        CONSTANT => Location::Constant(reader.signed()?),
        _ => return Err(Error::Damaged("a location has an unknown kind")),
    })
}
