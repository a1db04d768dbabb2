//! The reader of LLVM bitcode, versions 15 to 23.
//!
//! The module's tables are decoded at once; the blocks of functions and of metadata are only located. Constants stay in
//! their decoded form until they are used, so that the IR is the same, node for node, as that of the equivalent text.

mod attributes;
mod bitstream;
mod constants;
mod debug;
mod fields;
mod function;
mod globals;
mod instructions;
mod metadata;
mod types;

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::OnceLock;

use self::attributes::AttributeList;
use self::bitstream::{BlockInfo, Cursor, Entry, Extent, Record};
use self::constants::ConstantTable;
use self::fields::Fields;
use self::metadata::{Metadata, MetadataBlock, MetadataKinds};
use super::{Input, unsupported};
use crate::error::{Error, Result};
use crate::ir::{
    BlockLabel, BodySource, DataLayout, Function, GlobalId, MetadataId, MetadataNode, Module, Type, Types,
};

pub const MAGIC: &[u8] = b"BC\xC0\xDE";

/// The kinds of block.
mod block {
    pub const INFO: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRINGS: u64 = 23;
}

#[cold]
fn malformed(cause: &str) -> Error {
    Error::new(format!("malformed bitcode: {cause}"))
}

/// What the numbers in a module's records stand for.
#[derive(Default)]
struct Tables {
    info: BlockInfo,
    types: Vec<Type>,
    attributes: Vec<AttributeList>,
    bundle_tags: Vec<Vec<u8>>,
    /// Values are numbered globals first, then these.
    constants: ConstantTable,
    metadata: MetadataBlock,
    metadata_kinds: MetadataKinds,
    /// Indexed by global.
    definitions: Vec<Definition>,
}

#[derive(Clone, Default)]
struct Definition {
    body: Extent,
    /// The numbers of the blocks whose address an initialiser takes.
    labels: Vec<BlockLabel>,
    /// The function's own metadata, once its body has been read and has needed it.
    metadata: OnceLock<Box<MetadataBlock>>,
}

struct Source {
    input: Input,
    tables: Tables,
}

impl BodySource for Source {
    fn read_body(&self, module: &Module, func: &mut Function) -> Result<()> {
        function::read(self.input(), &self.tables, module, func)
    }

    fn input(&self) -> &[u8] {
        (*self.input).as_ref()
    }

    fn node(&self, _: &Module, id: MetadataId) -> Option<MetadataNode> {
        thread_local!(static BUFFER: RefCell<Record> = RefCell::default());
        BUFFER.with_borrow_mut(|record| self.metadata_around(id)?.node(id, record))
    }

    fn string(&self, id: MetadataId) -> Option<Cow<'_, [u8]>> {
        self.metadata_around(id)?.string(id.place.into()).map(Cow::from)
    }
}

impl Source {
    fn metadata_around(&self, id: MetadataId) -> Option<Metadata<'_>> {
        let tables = &self.tables;
        let local = match id.owner.checked_sub(1) {
            Some(function) => tables.definitions.get(function as usize)?.metadata.get()?,
            None => &tables.metadata,
        };
        Some(Metadata { bytes: self.input(), tables, local, local_constants: &tables.constants })
    }
}

pub fn read(input: Input) -> Result<Module> {
    let (mut module, tables) = read_tables((*input).as_ref())?;
    module.source = Some(Box::new(Source { input, tables }));
    Ok(module)
}

/// The content of the module's block, whose parts are needed in another order than they come in.
struct Outline<'a> {
    bytes: &'a [u8],
    /// The names of globals and comdats.
    strings: &'a [u8],
    records: Vec<Record>,
    blocks: Vec<Extent>,
}

impl<'a> Outline<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self> {
        /// Less than this after the last block is padding.
        const BLOCK_HEADER_BITS: usize = 64;
        let mut outline = Outline { bytes, strings: &[], records: Vec::new(), blocks: Vec::new() };
        let (mut top, mut record, mut module) = (Cursor::top_level(bytes), Record::default(), None);
        while top.remaining() > BLOCK_HEADER_BITS {
            let Entry::Block(extent) = top.next(&mut record)? else { return Err(malformed("expected a block")) };
            if extent.id == block::MODULE && module.replace(extent).is_some() {
                return Err(unsupported("bitcode with more than one module"));
            }
            if extent.id == block::STRINGS && Cursor::with_abbreviations(bytes, extent, &[]).next_record(&mut record)? {
                outline.strings = &bytes[record.blob.clone()];
            }
        }
        let mut cursor = Cursor::with_abbreviations(bytes, module.ok_or_else(|| malformed("it has no module"))?, &[]);
        loop {
            match cursor.next(&mut record)? {
                Entry::Record => outline.records.push(record.clone()),
                Entry::Block(extent) => outline.blocks.push(extent),
                Entry::End => return Ok(outline),
            }
        }
    }

    fn blocks(&self, id: u64) -> impl Iterator<Item = Extent> {
        self.blocks.iter().copied().filter(move |extent| extent.id == id)
    }

    fn records(&self, code: u64) -> impl Iterator<Item = Fields<'_>> {
        self.records.iter().filter(move |record| record.code == code).map(|record| Fields(&record.fields))
    }

    /// Gives `visit` the code and fields of each record in the blocks of one kind.
    fn each_record(&self, info: &BlockInfo, id: u64, mut visit: impl FnMut(u64, Fields) -> Result<()>) -> Result<()> {
        let mut record = Record::default();
        for extent in self.blocks(id) {
            let mut cursor = Cursor::new(self.bytes, info, extent);
            while cursor.next_record(&mut record)? {
                visit(record.code, Fields(&record.fields))?;
            }
        }
        Ok(())
    }
}

fn read_tables(bytes: &[u8]) -> Result<(Module, Tables)> {
    let outline = Outline::read(bytes)?;
    let mut module = settings(&outline)?;
    let mut tables = Tables::default();
    if let Some(extent) = outline.blocks(block::INFO).next() {
        tables.info = BlockInfo::read(bytes, extent)?;
    }
    tables.types = types::read(&outline, &tables.info, &module.types)?;
    tables.attributes = attributes::read(&outline, &tables, &module)?;
    outline.each_record(&tables.info, block::BUNDLE_TAGS, |_, tag| {
        tables.bundle_tags.push(tag.bytes());
        Ok(())
    })?;
    tables.metadata_kinds = MetadataKinds::read(&outline, &tables.info)?;
    globals::read(&outline, &mut tables, &mut module)?;
    if let Some(extent) = outline.blocks(block::METADATA).next() {
        tables.metadata = MetadataBlock::read(bytes, &tables, extent, 0)?;
        module.flags = metadata::module_flags(bytes, &tables)?;
        let numbering = debug::Numbering::new(&tables, 0);
        module.debug_units = tables.metadata.debug_units.iter().map(|&number| numbering.id(number)).collect();
        for &(global, node) in tables.metadata.debug_globals.iter().filter(|it| it.0 < tables.constants.first as u64) {
            module.global_mut(GlobalId::from_u32(global as u32)).debug.push(numbering.id(node));
        }
    }
    Ok((module, tables))
}

fn settings(outline: &Outline) -> Result<Module> {
    const VERSION: u64 = 1;
    const TRIPLE: u64 = 2;
    const DATA_LAYOUT: u64 = 3;
    const ASM: u64 = 4;
    const SOURCE_FILENAME: u64 = 16;
    let field = |code| outline.records(code).next().filter(|fields| !fields.is_empty());
    if field(VERSION).is_none_or(|version| version.0 != [2]) {
        return Err(unsupported("this version of the bitcode format"));
    }
    let text = |code| field(code).map(Fields::text).transpose();
    let mut module = Module::default();
    module.types = Types::new(DataLayout::parse(&text(DATA_LAYOUT)?.unwrap_or_default())?);
    module.triple = text(TRIPLE)?;
    module.asm = outline.records(ASM).map(Fields::text).collect::<Result<_>>()?;
    module.source_filename = field(SOURCE_FILENAME).map(|name| String::from_utf8_lossy(&name.bytes()).into());
    Ok(module)
}
