//! Decodes a function's block: its constants, the numbering of its values, and its metadata.

use std::cell::RefCell;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use super::bitstream::{Cursor, Entry, Extent, Record};
use super::constants::{Budget, Constant, ConstantTable, Expander};
use super::fields::{Fields, entry};
use super::metadata::{Metadata, MetadataBlock, PROFILE_KIND};
use super::{Tables, block, malformed};
use crate::error::{Result, Span};
use crate::ir::{Block, BlockLabel, DebugLocation, Function, GlobalId, MetadataId, Module, Type, Value};
use crate::llvm::body::{Body, Buffers, Inst};

const DECLARE_BLOCKS: u64 = 1;
const DEBUG_LOCATION_AGAIN: u64 = 33;
const DEBUG_LOCATION: u64 = 35;
const OPERAND_BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;
const FIRST_DEBUG_RECORD: u64 = 61;
const LAST_DEBUG_RECORD: u64 = 66;

#[derive(Default)]
pub struct Locals {
    /// The node of each argument, constant and result, where it has one yet; indexed from the module's last value.
    values: Vec<PackedOption<Value>>,
    constants: ConstantTable,
    /// The number of each block's terminator among the instructions.
    terminators: Vec<u64>,
    /// The records of the bundles of the next call, each after its length.
    pub bundles: Vec<u64>,
}

thread_local! {
    static BUFFERS: RefCell<(Buffers, Locals, Record)> = RefCell::default();
}

pub fn read(bytes: &[u8], tables: &Tables, module: &Module, func: &mut Function) -> Result<()> {
    BUFFERS.with_borrow_mut(|(buffers, locals, record)| {
        let (extent, first_local) = (tables.definitions[func.id.index()].body, tables.constants.end());
        locals.values.clear();
        locals.values.extend(func.args().map(PackedOption::from));
        locals.constants.entries.clear();
        locals.terminators.clear();
        locals.bundles.clear();
        let mut decoder = BodyDecoder {
            bytes,
            tables,
            body: Body::new(module, func, buffers),
            budget: Budget::new(bytes),
            first_local,
            next_value: first_local + locals.values.len(),
            value_limit: first_local + locals.values.len() + extent.bits(),
            locals,
            metadata_extent: None,
            metadata: None,
        };
        decoder.entries(Cursor::new(bytes, &tables.info, extent), record)?;
        decoder.finish()
    })
}

pub struct BodyDecoder<'a> {
    bytes: &'a [u8],
    pub tables: &'a Tables,
    pub body: Body<'a>,
    pub locals: &'a mut Locals,
    budget: Budget,
    first_local: usize,
    /// The number of the next result. Operands count back from it.
    pub next_value: usize,
    /// No value of a block of this size can have this number.
    value_limit: usize,
    metadata_extent: Option<Extent>,
    /// The function's own metadata, once something has needed it.
    metadata: Option<MetadataBlock>,
}

/// A value's number, with its type if the record gives or implies one.
#[derive(Clone, Copy)]
pub struct Operand(pub u64, pub Option<Type>);

impl BodyDecoder<'_> {
    fn entries(&mut self, mut cursor: Cursor, record: &mut Record) -> Result<()> {
        let (mut count, mut last, mut location) = (0, None, None);
        loop {
            match cursor.next(record)? {
                Entry::Record => {}
                Entry::Block(extent) => {
                    self.nested_block(extent, record)?;
                    continue;
                }
                Entry::End => return Ok(()),
            }
            let mut fields = Fields(&record.fields);
            match record.code {
                DECLARE_BLOCKS if fields.optional() > cursor.remaining() as u64 => {
                    return Err(malformed("too many blocks"));
                }
                DECLARE_BLOCKS => (0..Fields(&record.fields).optional()).for_each(|_| _ = self.body.func.add_block()),
                DEBUG_LOCATION | DEBUG_LOCATION_AGAIN => {
                    location = if record.code == DEBUG_LOCATION { debug_location(fields) } else { location };
                    if let (Some(inst), Some(location)) = (last, location) {
                        self.body.func.set_debug_location(inst, location);
                    }
                }
                OPERAND_BUNDLE => self.locals.bundles.extend([fields.0.len() as u64].iter().chain(fields.0)),
                BLOCK_ADDRESS_USERS => fields.0.iter().try_for_each(|&user| self.label_blocks_for(user))?,
                FIRST_DEBUG_RECORD..=LAST_DEBUG_RECORD => {}
                _ if self.body.block.index() >= self.body.func.block_count() => {
                    return Err(malformed("too few blocks"));
                }
                code => {
                    last = self.instruction(code, fields)?.map(|inst| self.define(inst, count)).transpose()?;
                    count += 1;
                }
            }
        }
    }

    fn nested_block(&mut self, extent: Extent, record: &mut Record) -> Result<()> {
        let cursor = Cursor::new(self.bytes, &self.tables.info, extent);
        match extent.id {
            block::CONSTANTS => {
                let Locals { values, constants, .. } = &mut *self.locals;
                if !constants.entries.is_empty() || self.body.undefined != 0 {
                    return Err(malformed("a function's constants don't come first"));
                }
                constants.first = self.next_value;
                constants.read(cursor, record, &self.tables.types, &self.body.module.types)?;
                self.next_value = constants.end();
                values.resize(self.next_value - self.first_local, None.into());
            }
            block::METADATA => self.metadata_extent = Some(extent),
            block::ATTACHMENTS => self.attachments(cursor, record)?,
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, inst: Inst, number: u64) -> Result<Value> {
        let ty = self.body.result_type(inst)?;
        let index = self.next_value - self.first_local;
        let placeholder = self.locals.values.get(index).and_then(|slot| slot.expand()).filter(|_| !ty.is_void());
        let value = self.body.emit(inst, ty, placeholder, Span::NONE)?;
        if !ty.is_void() {
            self.next_value += 1;
            match self.locals.values.get_mut(index) {
                Some(slot) => *slot = value.into(),
                None => self.locals.values.push(value.into()),
            }
        }
        if inst.opcode.is_terminator() {
            self.locals.terminators.push(number);
            self.body.block = Block::new(self.locals.terminators.len());
        }
        Ok(value)
    }

    #[inline(always)]
    pub fn value(&mut self, operand: Operand) -> Result<Value> {
        let known = self.locals.values.get((operand.0 as usize).wrapping_sub(self.first_local));
        let value = match known.and_then(|slot| slot.expand()) {
            Some(value) => value,
            None => self.new_value(operand)?,
        };
        match operand.1 {
            Some(ty) if ty != self.body.func.ty(value) => Err(self.body.wrong_type(self.body.func.ty(value), ty)),
            _ => Ok(value),
        }
    }

    /// Makes the node of a global, a constant or a result that is yet to come.
    fn new_value(&mut self, Operand(number, ty): Operand) -> Result<Value> {
        let index = (number as usize).wrapping_sub(self.first_local);
        if number >= self.next_value as u64 {
            let ty =
                ty.filter(|_| number < self.value_limit as u64).ok_or_else(|| malformed("a value is not defined"))?;
            let value = self.body.placeholder(ty, Span::NONE);
            self.locals.values.resize(self.locals.values.len().max(index + 1), None.into());
            self.locals.values[index] = value.into();
            return Ok(value);
        }
        let (module, shared, local) = (self.body.module, &self.tables.constants, &self.locals.constants);
        let mut expander = Expander { module, shared, local, arena: self.body.constants(), budget: &mut self.budget };
        let value = expander.constant(number, 0)?;
        if let Some(slot) = self.locals.values.get_mut(index).filter(|_| self.body.func.operands(value).is_empty()) {
            *slot = value.into();
        }
        Ok(value)
    }

    /// As [`Self::value`], but it may also be an intrinsic or inline assembly.
    #[inline]
    pub fn callee(&mut self, operand: Operand) -> Result<Value> {
        if operand.0 < self.tables.constants.first as u64 {
            return Ok(self.body.global(GlobalId::from_u32(operand.0 as u32)));
        }
        match self.locals.constants.get(operand.0).or_else(|| self.tables.constants.get(operand.0)) {
            Some((_, Constant::Asm(asm))) => Ok(self.body.func.add_inline_asm((**asm).clone())),
            _ => self.value(operand),
        }
    }

    pub fn metadata(&mut self) -> Result<Metadata<'_>> {
        let (bytes, tables) = (self.bytes, self.tables);
        if let Some(extent) = self.metadata_extent.take() {
            self.metadata = Some(MetadataBlock::read(bytes, tables, extent, tables.metadata.end())?);
        }
        let local = self.metadata.as_ref().unwrap_or(&tables.metadata);
        Ok(Metadata { bytes, tables, local, local_constants: &self.locals.constants })
    }

    /// Each record is pairs of kind and node, after an instruction's number unless they are the function's own.
    fn attachments(&mut self, mut cursor: Cursor, record: &mut Record) -> Result<()> {
        while cursor.next_record(record)? {
            let mut fields = Fields(&record.fields);
            if fields.0.len() % 2 == 0 {
                self.tables.metadata_kinds.check(fields)?;
                continue;
            }
            let inst = fields.required()?;
            let Some(profile) = fields.0.chunks_exact(2).find(|pair| pair[0] == PROFILE_KIND) else { continue };
            if let Ok(block) = self.locals.terminators.binary_search(&inst) {
                let weights = self.metadata()?.branch_weights(profile[1])?;
                self.body.set_weights(Block::new(block), &weights);
            }
        }
        Ok(())
    }

    /// Labels the blocks whose address another function takes.
    fn label_blocks_for(&mut self, user: u64) -> Result<()> {
        let (bytes, tables) = (self.bytes, self.tables);
        let mut cursor = Cursor::new(bytes, &tables.info, entry(&tables.definitions, user)?.body);
        let (mut constants, mut record) = (ConstantTable::default(), Record::default());
        while constants.entries.is_empty() {
            match cursor.next(&mut record)? {
                Entry::Block(extent) if extent.id == block::CONSTANTS => {
                    let cursor = Cursor::new(bytes, &tables.info, extent);
                    constants.read(cursor, &mut record, &tables.types, &self.body.module.types)?;
                }
                Entry::End => break,
                _ => {}
            }
        }
        label_blocks(self.body.func, &constants)
    }

    fn finish(self) -> Result<()> {
        if self.body.undefined != 0 {
            return Err(malformed("a value is not defined"));
        }
        let func = &mut *self.body.func;
        label_blocks(func, &self.locals.constants)?;
        self.tables.definitions[func.id.index()].labels.iter().try_for_each(|&label| label_block(func, label))?;
        self.body.finish()
    }
}

fn label_blocks(func: &mut Function, constants: &ConstantTable) -> Result<()> {
    let own = u64::from(func.id.as_u32());
    constants.block_addresses().filter(|address| address.0 == own).try_for_each(|address| label_block(func, address.1))
}

fn label_block(func: &mut Function, label: BlockLabel) -> Result<()> {
    if label.0 as usize >= func.block_count() {
        return Err(malformed("a block whose address is taken doesn't exist"));
    }
    func.labels.push((label, Block::from_u32(label.0)));
    Ok(())
}

fn debug_location(mut fields: Fields) -> Option<DebugLocation> {
    let [line, column, scope, inlined_at] = fields.array();
    let node = |field: u64| Some(MetadataId(field.checked_sub(1)? as u32));
    Some(DebugLocation::Fields {
        line: line as u32,
        column: column as u16,
        scope: node(scope)?,
        inlined_at: node(inlined_at),
    })
}
