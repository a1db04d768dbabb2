//! Locates metadata, and reads the few nodes that matter to code: branch weights, module flags and register names.

use std::ops::Range;

use smallvec::SmallVec;

use super::bitstream::{Abbreviation, Bits, BlockInfo, Cursor, Extent, Record};
use super::constants::{Constant, ConstantTable};
use super::fields::Fields;
use super::{Outline, Tables, block, malformed};
use crate::error::{Error, Result};
use crate::ir::ModuleFlag;
use crate::llvm::attributes::check_global_attachment;
use crate::llvm::metadata::{self, Item, Items};

pub const VALUE: u64 = 2;
pub const NODE: u64 = 3;
const NAME: u64 = 4;
pub const DISTINCT_NODE: u64 = 5;
const NAMED_NODE: u64 = 10;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;

// The numbers that LLVM fixes for `!dbg`, `!prof`, `!func_sanitize` and `!DIAssignID`.
pub const DEBUG_KIND: u64 = 0;
pub const PROFILE_KIND: u64 = 2;
pub const TYPE_MARK_KIND: u64 = 32;
pub const ASSIGNMENT_KIND: u64 = 38;

/// The kinds of metadata that a global must not have, each with its error.
#[derive(Default)]
pub struct MetadataKinds(Vec<(u64, Error)>);

impl MetadataKinds {
    pub fn read(outline: &Outline, info: &BlockInfo) -> Result<Self> {
        let mut refused = Vec::new();
        outline.each_record(info, block::METADATA_KINDS, |_, mut fields| {
            let kind = fields.required()?;
            refused.extend(check_global_attachment(&fields.bytes()).err().map(|error| (kind, error)));
            Ok(())
        })?;
        Ok(MetadataKinds(refused))
    }

    /// Checks a global's pairs of kind and node.
    pub fn check(&self, attachments: Fields) -> Result<()> {
        let refusal = |pair: &[u64]| self.0.iter().find(|refused| refused.0 == pair[0]);
        attachments.0.chunks(2).find_map(refusal).map_or(Ok(()), |refused| Err(refused.1.clone()))
    }
}

/// The nodes of one kind among pairs of kind and node.
pub fn attached(pairs: Fields<'_>, kind: u64) -> impl Iterator<Item = u64> {
    pairs.0.as_chunks().0.iter().filter_map(move |&[own, node]| (own == kind).then_some(node))
}

/// Where the strings and nodes of a block are. They are numbered in that order from `first`.
#[derive(Clone, Default)]
pub struct MetadataBlock {
    first: usize,
    strings: Vec<Range<usize>>,
    positions: Vec<usize>,
    extent: Extent,
    abbreviations: Vec<Abbreviation>,
    module_flags: Vec<u64>,
    pub debug_units: Vec<u64>,
    /// Pairs of a global and its `!dbg` node.
    pub debug_globals: Vec<(u64, u64)>,
}

impl MetadataBlock {
    pub fn read(bytes: &[u8], tables: &Tables, extent: Extent, first: usize) -> Result<Self> {
        let mut block = MetadataBlock { first, extent, ..Self::default() };
        let (mut cursor, mut record) = (Cursor::new(bytes, &tables.info, extent), Record::default());
        let (mut indexed_from, mut name) = (0usize, Vec::new());
        while cursor.next_record(&mut record)? {
            let mut fields = Fields(&record.fields);
            match record.code {
                STRINGS => block.locate_strings(bytes, &record).ok_or_else(|| malformed("invalid metadata strings"))?,
                INDEX_OFFSET => {
                    let [low, high] = fields.array();
                    indexed_from = cursor.position();
                    cursor.seek(indexed_from.saturating_add((low | high << 32) as usize));
                }
                INDEX => block.positions.extend(fields.0.iter().map(|&distance| {
                    indexed_from = indexed_from.wrapping_add(distance as usize);
                    indexed_from
                })),
                NAME => name = fields.bytes(),
                NAMED_NODE if name == b"llvm.module.flags" => block.module_flags = fields.0.to_vec(),
                NAMED_NODE if name == b"llvm.dbg.cu" => block.debug_units = fields.0.to_vec(),
                NAMED_NODE => {}
                GLOBAL_ATTACHMENT => {
                    let global = fields.required()?;
                    tables.metadata_kinds.check(fields)?;
                    block.debug_globals.extend(attached(fields, DEBUG_KIND).map(|node| (global, node)));
                }
                _ => block.positions.push(record.position),
            }
        }
        block.abbreviations = cursor.into_abbreviations();
        Ok(block)
    }

    /// The blob holds the lengths, as a bitstream, and then the characters.
    fn locate_strings(&mut self, bytes: &[u8], record: &Record) -> Option<()> {
        let [count, offset] = Fields(&record.fields).array().map(|field| field as usize);
        let mut lengths = Bits::new(bytes[record.blob.clone()].get(..offset).filter(|_| count <= 2 * offset)?);
        let mut start = record.blob.start + offset;
        for _ in 0..count {
            let end = start.checked_add(lengths.vbr(6) as usize).filter(|&end| end <= record.blob.end)?;
            self.strings.push(std::mem::replace(&mut start, end)..end);
        }
        Some(())
    }

    pub fn end(&self) -> usize {
        self.first + self.strings.len() + self.positions.len()
    }
}

/// The metadata that the module, or one function, can see.
pub struct Metadata<'a> {
    pub bytes: &'a [u8],
    pub tables: &'a Tables,
    pub local: &'a MetadataBlock,
    pub local_constants: &'a ConstantTable,
}

impl<'a> Metadata<'a> {
    /// The block that has a number, and its index there.
    fn find(&self, number: u64) -> (&'a MetadataBlock, usize) {
        let block = if (number as usize) < self.tables.metadata.end() { &self.tables.metadata } else { self.local };
        (block, (number as usize).wrapping_sub(block.first))
    }

    pub fn string(&self, number: u64) -> Option<&'a [u8]> {
        let (block, index) = self.find(number);
        block.strings.get(index).map(|range| &self.bytes[range.clone()])
    }

    /// Puts a node into `record`, and tells whether there is one of this number.
    pub fn decode(&self, number: u64, record: &mut Record) -> Result<bool> {
        let (block, index) = self.find(number);
        let Some(&position) = block.positions.get(index.wrapping_sub(block.strings.len())) else { return Ok(false) };
        let mut cursor = Cursor::with_abbreviations(self.bytes, block.extent, &block.abbreviations);
        cursor.seek(position);
        cursor.next_record(record)
    }

    /// The string, integer or node with this number. `record` is left holding a node.
    fn item(&self, number: u64, record: &mut Record) -> Result<Item<'a>> {
        if let Some(string) = self.string(number) {
            return Ok(Item::String(string.into()));
        }
        Ok(match (self.decode(number, record)?, record.code, &record.fields[..]) {
            (true, NODE | DISTINCT_NODE, _) => Item::Node(number as usize),
            (true, VALUE, &[_, value]) => self.integer(value).map_or(Item::Other, Item::Int),
            _ => Item::Other,
        })
    }

    pub fn integer(&self, number: u64) -> Option<i64> {
        match self.local_constants.get(number).or_else(|| self.tables.constants.get(number))? {
            (ty, Constant::Zero) if ty.is_int() => Some(0),
            (ty, Constant::Number(words)) if ty.is_int() => {
                Some(if ty.bits() == 1 { 1 } else { *words.first()? as i64 })
            }
            _ => None,
        }
    }

    /// The operands of a tuple; for a string, the string.
    fn tuple(&self, number: u64) -> Result<Items<'a>> {
        let (mut tuple, mut record) = (Record::default(), Record::default());
        match self.item(number, &mut tuple)? {
            Item::Node(_) => tuple.fields.iter().map(|&field| self.item(field.wrapping_sub(1), &mut record)).collect(),
            item => Ok(Items::from_iter([item])),
        }
    }

    pub fn branch_weights(&self, number: u64) -> Result<SmallVec<u32, 4>> {
        Ok(metadata::branch_weights(&self.tuple(number)?))
    }

    /// The text of a metadata argument.
    pub fn text(&self, number: u64) -> Result<Vec<u8>> {
        Ok(metadata::text(self.tuple(number)?).into_owned())
    }
}

pub fn module_flags(bytes: &[u8], tables: &Tables) -> Result<Vec<ModuleFlag>> {
    let all = Metadata { bytes, tables, local: &tables.metadata, local_constants: &tables.constants };
    let flag = |&number: &u64| all.tuple(number).and_then(|items| metadata::module_flag(&items)).transpose();
    tables.metadata.module_flags.iter().filter_map(flag).collect()
}
