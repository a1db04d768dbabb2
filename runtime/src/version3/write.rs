//! Builds one object's version 3 table.

use std::collections::HashMap;

use super::*;
use crate::view::write_live_outs;
use crate::{Error, FunctionMaps, Location, Record, RecordKind, Root};

/// Collects the functions of one object.
#[derive(Default)]
pub struct Writer {
    functions: Vec<u8>,
    constants: Vec<u8>,
    constant_indices: HashMap<i64, i32>,
    records: Vec<u8>,
    /// Where each record's offset field is in `records`.
    offset_fields: Vec<usize>,
}

/// A finished table, whose function addresses are still zero.
pub struct Table {
    pub bytes: Vec<u8>,
    /// Where each record's 32-bit offset is, in order, for assembly text to put a difference of labels there.
    pub offset_fields: Vec<usize>,
}

impl Table {
    /// Where the 64-bit address of the function that was added as number `index` belongs.
    pub fn address_field(index: usize) -> usize {
        HEADER_SIZE + index * FUNCTION_SIZE
    }
}

impl Writer {
    /// Appends a function and its records.
    pub fn add_function(&mut self, maps: &FunctionMaps) -> Result<(), Error> {
        for field in [0, maps.stack_size.unwrap_or(UNKNOWN_STACK_SIZE), maps.records.len() as u64] {
            self.functions.extend(field.to_le_bytes());
        }
        let mut sweep = maps.sweep_roots();
        for (index, record) in (0..).zip(&maps.records) {
            let roots = if record.kind == RecordKind::Site { &[] } else { sweep.advance(index) };
            self.add_record(maps, record, roots)?;
        }
        Ok(())
    }

    /// Joins the parts.
    pub fn finish(mut self) -> Table {
        let mut bytes = vec![VERSION, 0, 0, 0];
        let counts =
            [self.functions.len() / FUNCTION_SIZE, self.constants.len() / CONSTANT_SIZE, self.offset_fields.len()];
        bytes.extend(counts.into_iter().flat_map(|count| (count as u32).to_le_bytes()));
        bytes.extend(self.functions);
        bytes.extend(self.constants);
        self.offset_fields.iter_mut().for_each(|field| *field += bytes.len());
        bytes.extend(self.records);
        Table { bytes, offset_fields: self.offset_fields }
    }

    fn add_record(&mut self, maps: &FunctionMaps, record: &Record, roots: &[&Root]) -> Result<(), Error> {
        self.records.extend(record.id.to_le_bytes());
        self.offset_fields.push(self.records.len());
        self.records.extend(record.offset.to_le_bytes());
        self.records.extend([0; 4]);
        let start = self.records.len();
        self.add_locations(record.kind, maps.values_of(record), roots);
        let count = (self.records.len() - start) / LOCATION_SIZE;
        let count = u16::try_from(count).map_err(|_| Error::TooManyLocations(count))?;
        self.records[start - 2..start].copy_from_slice(&count.to_le_bytes());
        self.pad();

        let live_outs = maps.live_outs_of(record);
        self.records.extend([0; 2]);
        self.records.extend((live_outs.len() as u16).to_le_bytes());
        write_live_outs(&mut self.records, live_outs);
        self.pad();
        Ok(())
    }

    fn add_locations(&mut self, kind: RecordKind, values: &[Location], roots: &[&Root]) {
        if let RecordKind::Statepoint { calling_convention, flags } = kind {
            for constant in [calling_convention, flags, values.len() as u32] {
                self.add_location(Location::Constant(constant.into()));
            }
        }
        values.iter().for_each(|&value| self.add_location(value));
        let is_stack_object = |root: &Root| matches!(root.base, Location::Direct { .. });
        for root in roots.iter().filter(|root| !is_stack_object(root)) {
            self.add_location(root.base);
            self.add_location(root.derived);
        }
        roots.iter().filter(|root| is_stack_object(root)).for_each(|root| self.add_location(root.base));
    }

    fn add_location(&mut self, location: Location) {
        let (kind, size, register, offset) = match location {
            Location::Register { register, size } => (REGISTER, size, register, 0),
            Location::Direct { register, offset } => (DIRECT, 8, register, offset),
            Location::Indirect { register, offset, size } => (INDIRECT, size, register, offset),
            Location::Constant(value) => match i32::try_from(value) {
                Ok(small) => (CONSTANT, 8, 0, small),
                Err(_) => (CONSTANT_INDEX, 8, 0, self.constant_index(value)),
            },
        };
        let head = u64::from(kind) | u64::from(size) << 16 | u64::from(register) << 32;
        let whole = u128::from(head) | u128::from(offset as u32) << 64;
        self.records.extend_from_slice(&whole.to_le_bytes()[..LOCATION_SIZE]);
    }

    fn constant_index(&mut self, value: i64) -> i32 {
        let next = self.constant_indices.len() as i32;
        *self.constant_indices.entry(value).or_insert_with(|| {
            self.constants.extend(value.to_le_bytes());
            next
        })
    }

    fn pad(&mut self) {
        self.records.resize(self.records.len().next_multiple_of(ALIGNMENT), 0);
    }
}
