//! Parses version 3 tables. The format has no index, so it is read from end to end, once.

use super::*;
use crate::bytes::Reader;
use crate::view::{Encoding, LIVE_OUT_SIZE, RootSource};
use crate::{Error, Location, Locations, RecordKind, RecordView, RootView, Roots};

/// A function's entry and its records.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub address: u64,
    /// Where `address` is in the section, to find its relocation in a file that is not loaded.
    pub address_field: usize,
    /// `None` in a dynamic or realigned frame.
    pub stack_size: Option<u64>,
    pub records: Vec<RecordView<'a>>,
}

/// The functions of every table in a section.
///
/// Version 3 doesn't say which records are statepoints. One counts as such if it has no live-outs and its locations
/// have a statepoint's shape, which a stackmap whose first three operands are suitable constants has too.
pub fn functions(section: &[u8]) -> Result<Vec<Function<'_>>, Error> {
    let mut functions = Vec::new();
    let mut reader = Reader(section);
    while !reader.0.is_empty() {
        let start = section.len() - reader.0.len();
        read_table(&mut reader, start, &mut functions)?;
    }
    Ok(functions)
}

fn read_table<'a>(reader: &mut Reader<'a>, start: usize, functions: &mut Vec<Function<'a>>) -> Result<(), Error> {
    let [version, ..] = reader.array::<4>()?;
    if version != VERSION {
        return Err(Error::Version(version));
    }
    let (function_count, constant_count, record_count) = (reader.u32()?, reader.u32()?, reader.u32()?);
    let mut entries = Reader(reader.take_items(function_count, FUNCTION_SIZE)?);
    let constants = reader.take_items(constant_count, CONSTANT_SIZE)?;
    let mut records_seen = 0;
    for index in 0..function_count as usize {
        let (address, stack_size, count) = (entries.u64()?, entries.u64()?, entries.u64()?);
        let records = (0..count).map(|_| read_record(reader, constants)).collect::<Result<Vec<_>, _>>()?;
        records_seen += records.len();
        let stack_size = (stack_size != UNKNOWN_STACK_SIZE).then_some(stack_size);
        functions.push(Function { address, address_field: start + Table::address_field(index), stack_size, records });
    }
    if records_seen != record_count as usize {
        return Err(Error::Damaged("the functions' record counts don't add up to the header's"));
    }
    Ok(())
}

fn read_record<'a>(reader: &mut Reader<'a>, constants: &'a [u8]) -> Result<RecordView<'a>, Error> {
    let (id, offset, _reserved, count) = (reader.u64()?, reader.u32()?, reader.u16()?, u32::from(reader.u16()?));
    let locations = reader.take_items(count, LOCATION_SIZE)?;
    reader.take(locations.len() % ALIGNMENT)?;
    let (_reserved, live_out_count) = (reader.u16()?, reader.u16()?);
    let live_outs = reader.take_items(live_out_count.into(), LIVE_OUT_SIZE)?;
    reader.take((4 + live_outs.len()) % ALIGNMENT)?;

    let values = Locations { reader: Reader(locations), remaining: count, encoding: Encoding::Version3 { constants } };
    // A damaged location must not pass for "this is no statepoint", which would hide the record's roots.
    { values }.try_for_each(|location| location.map(drop))?;
    let site = RecordView { id, offset, kind: RecordKind::Site, values, roots: Roots(RootSource::None), live_outs };
    Ok(as_statepoint(site).unwrap_or(site))
}

fn as_statepoint(site: RecordView<'_>) -> Option<RecordView<'_>> {
    let mut rest = site.values;
    let mut header = [0; STATEPOINT_HEADER];
    for field in &mut header {
        let Ok(Location::Constant(value)) = rest.next()? else { return None };
        *field = u32::try_from(value).ok()?;
    }
    let [calling_convention, flags, deopt_count] = header;
    let values = Locations { remaining: deopt_count, ..rest };
    rest.remaining = rest.remaining.checked_sub(deopt_count)?;
    rest.reader.take_items(deopt_count, LOCATION_SIZE).ok()?;
    let roots = Roots(RootSource::Version3(rest));
    let kind = RecordKind::Statepoint { calling_convention, flags };
    let fits = site.live_outs.is_empty() && { roots }.all(|root| root.is_ok());
    fits.then_some(RecordView { kind, values, roots, ..site })
}

pub(crate) fn read_location(reader: &mut Reader<'_>, constants: &[u8]) -> Result<Location, Error> {
    let [kind, _] = reader.array()?;
    let (size, register, _reserved, offset) = (reader.u16()?, reader.u16()?, reader.u16()?, reader.u32()? as i32);
    Ok(match kind {
        REGISTER if offset == 0 => Location::Register { register, size },
        REGISTER => return Err(Error::Damaged("a register location starts in the middle of its register")),
        DIRECT => Location::Direct { register, offset },
        INDIRECT => Location::Indirect { register, offset, size },
        CONSTANT => Location::Constant(offset.into()),
        CONSTANT_INDEX => {
            let position = (offset as u32 as usize).saturating_mul(CONSTANT_SIZE);
            Location::Constant(Reader::at(constants, position)?.u64()? as i64)
        }
        _ => return Err(Error::Damaged("a location has an unknown kind")),
    })
}

pub(crate) fn read_root(locations: &mut Locations<'_>) -> Result<Option<RootView>, Error> {
    let Some(base) = locations.next().transpose()? else { return Ok(None) };
    let derived = match base {
        Location::Direct { .. } => base,
        _ => locations.next().ok_or(Error::Damaged("a root lacks its derived location"))??,
    };
    Ok(Some(RootView { base, derived }))
}
