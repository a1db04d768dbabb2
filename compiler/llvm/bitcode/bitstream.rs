//! LLVM's bitstream container: nested blocks of records, whose layout the stream itself may define by abbreviations.
//!
//! A block can be skipped unread and entered later, on any thread, and a record is decoded into a reused buffer.

use std::borrow::Cow;

use super::malformed;
use crate::error::Result;

/// Reads bits. Past the end of the input they are zero, so only the end of each record needs a check.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Bits { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let word = match self.bytes.get(self.position / 8..self.position / 8 + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().expect("eight bytes")),
            None => last_word(self.bytes, self.position / 8),
        };
        word >> (self.position % 8)
    }

    /// Moves on by `width` bits, and gives the 32 that start with them.
    #[inline(always)]
    fn chunk(&mut self, width: u8) -> u32 {
        let chunk = self.peek() as u32;
        self.position += usize::from(width);
        chunk
    }

    /// A field of up to 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        u64::from(self.chunk(width) & Field::fixed(width).payload)
    }

    /// A number in chunks of `width` bits, of which the highest says that another chunk follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u8) -> u64 {
        self.field(Field::vbr(width))
    }

    #[inline(always)]
    fn field(&mut self, field: Field) -> u64 {
        let mut chunk = self.chunk(field.width);
        let (mut value, mut shift) = (field.literal | u64::from(chunk & field.payload), 0u32);
        while chunk & field.more != 0 {
            chunk = self.chunk(field.width);
            shift = shift.wrapping_add(u32::from(field.width) - 1);
            value |= u64::from(chunk & field.payload).wrapping_shl(shift);
        }
        value
    }

    /// The same as `vbr(6)`, in which unabbreviated records are written. The length of a number can't be predicted,
    /// so up to four chunks are taken without a branch.
    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        let window = self.peek() as u32;
        let last_chunks = !window & 0o40_40_40_40;
        if last_chunks == 0 {
            return self.vbr(6);
        }
        self.position += last_chunks.trailing_zeros() as usize + 1;
        let chunks = window & (last_chunks ^ (last_chunks - 1));
        let pairs = chunks & 0o00_37_00_37 | (chunks & 0o37_00_37_00) >> 1;
        u64::from(pairs & 0o17_77 | pairs >> 12 << 10)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// How a number is encoded. One shape for literal, fixed and variable fields lets one loop read all, without a switch.
#[derive(Clone, Copy, Default)]
struct Field {
    literal: u64,
    /// The bits of a chunk that belong to the number.
    payload: u32,
    /// The bit of a chunk that says that another follows.
    more: u32,
    width: u8,
}

impl Field {
    const fn fixed(width: u8) -> Field {
        Field { literal: 0, payload: !(u64::MAX << width) as u32, more: 0, width }
    }

    const fn vbr(width: u8) -> Field {
        Field { literal: 0, payload: (1 << (width - 1)) - 1, more: 1 << (width - 1), width }
    }
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Field),
    /// An array of six-bit characters.
    Identifier,
    Blob,
}

#[derive(Clone)]
pub struct Abbreviation {
    code: Field,
    fields: Vec<Field>,
    tail: Tail,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Default)]
pub struct BlockInfo(Vec<Vec<Abbreviation>>);

/// Where a block's content is, in bits.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub id: u64,
    start: usize,
    end: usize,
    width: u8,
}

impl Extent {
    pub fn bits(self) -> usize {
        self.end - self.start
    }
}

/// A decoded record.
#[derive(Clone, Default)]
pub struct Record {
    pub code: u64,
    /// Where it starts, in bits.
    pub position: usize,
    pub fields: Vec<u64>,
    /// Where in the input its blob is, in bytes.
    pub blob: std::ops::Range<usize>,
}

pub enum Entry {
    Record,
    /// A nested block, which has been skipped.
    Block(Extent),
    End,
}

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;
const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
/// No kind of block that cairn reads has a higher number.
const BLOCK_KINDS: usize = 32;
/// The most fields of an abbreviation. A literal one takes no bits, so this bounds the work for each bit of input.
const MAX_FIELDS: u64 = 64;

impl BlockInfo {
    pub fn read(bytes: &[u8], extent: Extent) -> Result<Self> {
        const SET_BLOCK_ID: u64 = 1;
        let mut lists = vec![Vec::new(); BLOCK_KINDS];
        let mut cursor = Cursor::with_abbreviations(bytes, extent, &[]);
        let (mut record, mut subject) = (Record::default(), usize::MAX);
        loop {
            let found = cursor.next_record(&mut record)?;
            let defined = std::mem::take(cursor.abbreviations.to_mut());
            if let Some(list) = lists.get_mut(subject) {
                list.extend(defined);
            }
            match (record.code, &record.fields[..]) {
                _ if !found => return Ok(BlockInfo(lists)),
                (SET_BLOCK_ID, &[id]) => subject = id as usize,
                _ => {}
            }
        }
    }
}

/// Walks through the entries of one block.
pub struct Cursor<'a> {
    bits: Bits<'a>,
    extent: Extent,
    abbreviations: Cow<'a, [Abbreviation]>,
}

impl<'a> Cursor<'a> {
    /// The blocks at the top of a file, after its magic number.
    pub fn top_level(bytes: &'a [u8]) -> Self {
        Self::with_abbreviations(bytes, Extent { id: 0, start: 32, end: bytes.len() * 8, width: 2 }, &[])
    }

    pub fn new(bytes: &'a [u8], info: &'a BlockInfo, extent: Extent) -> Self {
        Self::with_abbreviations(bytes, extent, info.0.get(extent.id as usize).map_or(&[], |list| list))
    }

    pub fn with_abbreviations(bytes: &'a [u8], extent: Extent, abbreviations: &'a [Abbreviation]) -> Self {
        Cursor { bits: Bits { bytes, position: extent.start }, extent, abbreviations: abbreviations.into() }
    }

    /// All that the block has defined so far, for coming back to its records.
    pub fn into_abbreviations(self) -> Vec<Abbreviation> {
        self.abbreviations.into_owned()
    }

    pub fn position(&self) -> usize {
        self.bits.position
    }

    pub fn seek(&mut self, position: usize) {
        self.bits.position = position.min(self.extent.end);
    }

    pub fn remaining(&self) -> usize {
        self.extent.end.saturating_sub(self.bits.position)
    }

    /// Decodes the next record into `record`, passing over nested blocks. Tells whether there was one.
    #[inline]
    pub fn next_record(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            match self.next(record)? {
                Entry::Record => return Ok(true),
                Entry::Block(_) => {}
                Entry::End => return Ok(false),
            }
        }
    }

    pub fn next(&mut self, record: &mut Record) -> Result<Entry> {
        // A copy stays in registers.
        let mut bits = self.bits;
        record.fields.clear();
        record.position = bits.position;
        match bits.fixed(self.extent.width) {
            UNABBREVIATED => {
                record.code = bits.vbr6();
                let len = self.checked_len(bits.vbr(6))?;
                record.fields.extend((0..len).map(|_| bits.vbr6()));
            }
            id @ FIRST_ABBREVIATION.. => {
                let abbreviation = self.abbreviations.get((id - FIRST_ABBREVIATION) as usize);
                let Abbreviation { code, fields, tail } =
                    abbreviation.ok_or_else(|| malformed("unknown abbreviation"))?;
                record.code = bits.field(*code);
                record.fields.extend(fields.iter().map(|&field| bits.field(field)));
                match *tail {
                    Tail::None => {}
                    Tail::Array(field) => {
                        let len = self.checked_len(bits.vbr(6))?;
                        record.fields.extend((0..len).map(|_| bits.field(field)));
                    }
                    Tail::Identifier => {
                        for _ in 0..self.checked_len(bits.vbr(6))? {
                            record.fields.push(CHARACTERS[bits.fixed(6) as usize].into());
                        }
                    }
                    Tail::Blob => {
                        let len = self.checked_len(bits.vbr(6))?;
                        bits.align();
                        record.blob = bits.position / 8..bits.position / 8 + len;
                        bits.position += len * 8;
                        bits.align();
                    }
                }
            }
            id => {
                self.bits = bits;
                return self.structure(id, record);
            }
        }
        self.bits = bits;
        self.check_position().map(|()| Entry::Record)
    }

    /// Handles what is not a record.
    #[inline(never)]
    fn structure(&mut self, mut id: u64, record: &mut Record) -> Result<Entry> {
        while id == DEFINE_ABBREVIATION {
            let abbreviation = self.abbreviation().ok_or_else(|| malformed("invalid abbreviation"))?;
            self.abbreviations.to_mut().push(abbreviation);
            self.check_position()?;
            if { self.bits }.fixed(self.extent.width) >= UNABBREVIATED {
                return self.next(record);
            }
            id = self.bits.fixed(self.extent.width);
        }
        if id == END_BLOCK {
            self.bits.align();
            return if self.bits.position == self.extent.end {
                Ok(Entry::End)
            } else {
                Err(malformed("a block ends early"))
            };
        }
        debug_assert_eq!(id, ENTER_BLOCK);
        let (id, width) = (self.bits.vbr(8), self.bits.vbr(4));
        self.bits.align();
        let words = self.bits.fixed(32) as usize;
        let extent = Extent { id, start: self.bits.position, end: self.bits.position + words * 32, width: width as u8 };
        self.bits.position = extent.end;
        self.check_position()?;
        if (2..=32).contains(&width) { Ok(Entry::Block(extent)) } else { Err(malformed("invalid block header")) }
    }

    #[inline]
    fn check_position(&self) -> Result<()> {
        if self.bits.position <= self.extent.end { Ok(()) } else { Err(malformed("it is truncated")) }
    }

    /// A count of items that take at least a bit each.
    #[inline]
    fn checked_len(&self, len: u64) -> Result<usize> {
        if len <= self.remaining() as u64 { Ok(len as usize) } else { Err(malformed("it is truncated")) }
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        let count = Some(self.bits.vbr(5)).filter(|&count| count <= MAX_FIELDS)?;
        let (mut fields, mut tail, mut is_array) = (Vec::new(), Tail::None, false);
        for left in (0..count).rev() {
            if self.bits.fixed(1) == 1 {
                fields.push(Field { literal: self.bits.vbr(8), ..Field::default() });
                continue;
            }
            match self.bits.fixed(3) {
                encoding @ (1 | 2) => fields.push(match (encoding, self.bits.vbr(5)) {
                    (_, 0) => Field::default(),
                    (1, width @ ..=32) => Field::fixed(width as u8),
                    (_, width @ 2..=32) => Field::vbr(width as u8),
                    _ => return None,
                }),
                3 if left == 1 => is_array = true,
                4 if is_array => (tail, is_array) = (Tail::Identifier, false),
                5 if left == 0 && !is_array => tail = Tail::Blob,
                _ => return None,
            }
        }
        if is_array {
            tail = Tail::Array(fields.pop().filter(|element| element.width > 0)?);
        }
        (!fields.is_empty()).then(|| Abbreviation { code: fields.remove(0), fields, tail })
    }
}
