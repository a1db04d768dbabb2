//! Searches compact tables where they lie.

use super::*;
use crate::bytes::{Reader, narrow};
use crate::view::{Encoding, LIVE_OUT_SIZE, RootSource};
use crate::{
    DEFAULT_STATEPOINT_ID, Error, FrameRule, Locations, RecordKind, RecordView, RootView, Roots, SavedRegister,
};

/// The two sections of a linked program.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    entries: &'a [[u8; ENTRY_SIZE]],
    index_address: u64,
    data: &'a [u8],
    data_address: u64,
}

impl<'a> Table<'a> {
    /// Sections that are loaded in this process.
    pub fn loaded(index: &'a [u8], data: &'a [u8]) -> Result<Self, Error> {
        Self::at_addresses(index, index.as_ptr() as u64, data, data.as_ptr() as u64)
    }

    /// The contents of sections that were linked for the given addresses.
    pub fn at_addresses(index: &'a [u8], index_address: u64, data: &'a [u8], data_address: u64) -> Result<Self, Error> {
        let (entries, []) = index.as_chunks() else { return Err(Error::Truncated) };
        Ok(Self { entries, index_address, data, data_address })
    }

    /// How many functions have records.
    pub fn function_count(&self) -> usize {
        self.entries.len()
    }

    /// Each function's address and data, in address order.
    pub fn functions(&self) -> impl Iterator<Item = Result<(u64, Function<'a>), Error>> {
        self.entries.iter().map(|entry| self.function(entry))
    }

    /// The last function that starts at or before `address`.
    #[inline]
    pub fn function_before(&self, address: u64) -> Result<Option<(u64, Function<'a>)>, Error> {
        let after = self.entries.partition_point(|entry| self.target(entry, 0) <= address);
        self.entries[..after].last().map(|entry| self.function(entry)).transpose()
    }

    #[inline]
    fn function(&self, entry: &[u8; ENTRY_SIZE]) -> Result<(u64, Function<'a>), Error> {
        let position = narrow(self.target(entry, 1).wrapping_sub(self.data_address))?;
        Ok((self.target(entry, 0), Function::parse(Reader::at(self.data, position)?.0)?))
    }

    /// The address that a field of one of `self.entries` points at.
    #[inline]
    fn target(&self, entry: &[u8; ENTRY_SIZE], field: usize) -> u64 {
        let field = &entry.as_chunks::<ENTRY_FIELD_SIZE>().0[field];
        let position = field.as_ptr().addr() - self.entries.as_ptr().addr();
        self.index_address.wrapping_add(position as u64).wrapping_add_signed(i32::from_le_bytes(*field).into())
    }
}

/// One number for each record.
#[derive(Clone, Copy, Debug)]
struct Column<'a> {
    cells: &'a [u8],
    cell_size: usize,
}

impl<'a> Column<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>, count: u32, width_code: u8) -> Result<Self, Error> {
        let cell_size = CELL_SIZES[usize::from(width_code & 3)];
        Ok(Self { cells: reader.take_items(count, cell_size)?, cell_size })
    }

    /// `index` must be less than the count that the column was read with.
    #[inline]
    fn get(&self, index: u32) -> u32 {
        let index = index as usize;
        match self.cell_size {
            0 => 0,
            1 => self.cells[index].into(),
            2 => u16::from_le_bytes(self.cells.as_chunks().0[index]).into(),
            _ => u32::from_le_bytes(self.cells.as_chunks().0[index]),
        }
    }

    /// How many cells of a sorted column are less than `value`.
    #[inline]
    fn count_below(&self, value: u32) -> usize {
        match self.cell_size {
            0 => 0,
            1 => self.cells.partition_point(|&cell| u32::from(cell) < value),
            2 => self.cells.as_chunks().0.partition_point(|&cell| u32::from(u16::from_le_bytes(cell)) < value),
            _ => self.cells.as_chunks().0.partition_point(|&cell| u32::from_le_bytes(cell) < value),
        }
    }
}

/// What leads from a function's frame to its caller's.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    pub frame: FrameRule,
    saved: &'a [u8],
}

impl<'a> Layout<'a> {
    /// The slots of the caller's registers. The list ends after its first error.
    #[inline]
    pub fn saved_registers(&self) -> impl Iterator<Item = Result<SavedRegister, Error>> + use<'a> {
        let mut reader = Reader(self.saved);
        std::iter::from_fn(move || {
            if reader.0.is_empty() {
                return None;
            }
            let slot = reader.unsigned().and_then(|register| Ok(SavedRegister { register, offset: reader.signed()? }));
            Some(slot.inspect_err(|_| reader = Reader::default()))
        })
    }
}

/// One function's data, with only its header decoded.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub layout: Layout<'a>,
    count: u32,
    offsets: Column<'a>,
    window_positions: Column<'a>,
    body_positions: Column<'a>,
    windows: &'a [u8],
    bodies: &'a [u8],
}

impl<'a> Function<'a> {
    /// Reads the function whose data starts `data`.
    #[inline]
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        let mut reader = Reader(data);
        let [version, widths] = reader.array()?;
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let frame = FrameRule {
            stack_pointer: reader.unsigned()?,
            frame_register: reader.unsigned()?,
            frame_offset: reader.signed()?,
            return_address_offset: reader.signed()?,
        };
        let (count, saved_size, windows_size) = (reader.unsigned()?, reader.unsigned()?, reader.unsigned()?);
        // Otherwise a few bytes could claim billions of records.
        if widths & 3 == 0 {
            return Err(Error::Damaged("the code offsets take no space"));
        }
        Ok(Self {
            layout: Layout { frame, saved: reader.take(saved_size)? },
            count,
            offsets: Column::read(&mut reader, count, widths)?,
            window_positions: Column::read(&mut reader, count, widths >> 2)?,
            body_positions: Column::read(&mut reader, count, widths >> 4)?,
            windows: reader.take(windows_size)?,
            bodies: reader.0,
        })
    }

    /// Every record, in order of offset.
    pub fn records(&self) -> impl Iterator<Item = Result<RecordView<'a>, Error>> {
        (0..self.count).map(|index| self.record(index))
    }

    /// The records at a code offset. There can be several, such as a statepoint and the stackmap after it.
    #[inline]
    pub fn records_at(&self, offset: u32) -> impl Iterator<Item = Result<RecordView<'a>, Error>> {
        (self.offsets.count_below(offset) as u32..self.count)
            .take_while(move |&index| self.offsets.get(index) == offset)
            .map(|index| self.record(index))
    }

    #[inline]
    fn record(&self, index: u32) -> Result<RecordView<'a>, Error> {
        let mut reader = Reader::at(self.bodies, self.body_positions.get(index) as usize)?;
        let head: u64 = reader.unsigned()?;
        let id = if head & HAS_ID != 0 { reader.unsigned()? } else { DEFAULT_STATEPOINT_ID };
        let (calling_convention, flags) =
            if head & HAS_CONVENTION != 0 { (reader.unsigned()?, reader.unsigned()?) } else { (0, 0) };
        let live_out_count = if head & HAS_LIVE_OUTS != 0 { reader.unsigned()? } else { 0 };
        let live_outs = reader.take_items(live_out_count, LIVE_OUT_SIZE)?;
        let encoding = Encoding::Compact { frame_register: self.layout.frame.frame_register };
        let values = Locations { reader, remaining: narrow(head >> TAG_BITS)?, encoding };
        let (kind, roots) = if head & IS_STATEPOINT != 0 {
            (RecordKind::Statepoint { calling_convention, flags }, RootSource::Compact(self.window(index)?))
        } else {
            (RecordKind::Site, RootSource::None)
        };
        Ok(RecordView { id, offset: self.offsets.get(index), kind, values, roots: Roots(roots), live_outs })
    }

    #[inline]
    fn window(&self, index: u32) -> Result<Window<'a>, Error> {
        let mut reader = Reader::at(self.windows, self.window_positions.get(index) as usize)?;
        let record = index.checked_sub(reader.unsigned()?).ok_or(Error::Damaged("a record is outside its window"))?;
        let head: u64 = reader.unsigned()?;
        let (remaining, has_derived) = (narrow(head >> 1)?, head & 1 != 0);
        Ok(Window { reader, remaining, has_derived, record, frame_register: self.layout.frame.frame_register })
    }
}

/// The unread roots of a window, and the record in it that they are wanted for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window<'a> {
    reader: Reader<'a>,
    remaining: u32,
    pub has_derived: bool,
    /// Counted from the window's first record.
    record: u32,
    frame_register: u16,
}

impl Window<'_> {
    #[inline(always)]
    pub fn next_root(&mut self) -> Result<Option<RootView>, Error> {
        while self.remaining > 0 {
            self.remaining -= 1;
            let (head, length): (u64, u64) = (self.reader.unsigned()?, self.reader.unsigned()?);
            let derived = read_location(&mut self.reader, self.frame_register)?;
            let base = if head & 1 != 0 { read_location(&mut self.reader, self.frame_register)? } else { derived };
            if u64::from(self.record).wrapping_sub(head >> 1) < length {
                return Ok(Some(RootView { base, derived }));
            }
        }
        Ok(None)
    }
}
