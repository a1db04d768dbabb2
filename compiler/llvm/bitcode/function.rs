//! Decodes a function's block: its constants, the numbering of its values, and its metadata.

use std::cell::RefCell;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use super::bitstream::{Cursor, Entry, Extent, Record};
use super::constants::{Budget, Constant, ConstantTable, Expander};
use super::debug::Numbering;
use super::fields::{Fields, entry};
use super::metadata::{ASSIGNMENT_KIND, DEBUG_KIND, Metadata, MetadataBlock, PROFILE_KIND, TYPE_MARK_KIND, attached};
use super::{Tables, block, malformed};
use crate::error::{Result, Span};
use crate::ir::{Block, BlockLabel, DebugValue, Function, GlobalId, Module, Type, Value};
use crate::llvm::body::{Body, Buffers, Inst};
use crate::llvm::constants::Constants;
use crate::llvm::records::{INTRINSIC_PREFIX, Named, Unresolved, kind_named};

const DECLARE_BLOCKS: u64 = 1;
const DEBUG_LOCATION_AGAIN: u64 = 33;
const DEBUG_LOCATION: u64 = 35;
const OPERAND_BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;
const FIRST_DEBUG_RECORD: u64 = 61;
const LAST_VARIABLE_RECORD: u64 = 64;
const LAST_DEBUG_RECORD: u64 = 66;

#[derive(Default)]
pub struct Locals {
    /// The node of each argument, constant and result, where it has one yet; indexed from the module's last value.
    values: Vec<PackedOption<Value>>,
    constants: ConstantTable,
    /// The number of each block's terminator among the instructions.
    terminators: Vec<u64>,
    /// The number of each instruction, if the module has debug information.
    insts: Vec<(u64, Value)>,
    /// The records of the bundles of the next call, each after its length.
    pub bundles: Vec<u64>,
    /// A buffer for the nodes that debug records name.
    node: Record,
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
        locals.insts.clear();
        let mut decoder = BodyDecoder {
            bytes,
            tables,
            numbering: Numbering::new(tables, func.id.as_u32() + 1),
            body: Body::new(module, func, buffers),
            budget: Budget::new(bytes),
            first_local,
            next_value: first_local + locals.values.len(),
            value_limit: first_local + locals.values.len() + extent.bits(),
            locals,
            metadata_extent: None,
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
    numbering: Numbering,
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
                    location = if record.code == DEBUG_LOCATION { self.numbering.location(fields) } else { location };
                    match (last, location) {
                        (Some(inst), Some(location)) => self.body.func.set_debug_location(inst, location),
                        (None, Some(location)) => self.body.buffers.records.locate_call(location),
                        (_, None) => {}
                    }
                }
                OPERAND_BUNDLE => self.locals.bundles.extend([fields.0.len() as u64].iter().chain(fields.0)),
                BLOCK_ADDRESS_USERS => fields.0.iter().try_for_each(|&user| self.label_blocks_for(user))?,
                FIRST_DEBUG_RECORD..=LAST_VARIABLE_RECORD => self.debug_record(record, last)?,
                code if (FIRST_DEBUG_RECORD..=LAST_DEBUG_RECORD).contains(&code) => {}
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

    /// A record follows the instruction that it precedes in text. If that has been dropped, it gets the next.
    fn debug_record(&mut self, record: &Record, inst: Option<Value>) -> Result<()> {
        let next_value = self.next_value as u64;
        self.add_debug_record(|numbering, value_in| numbering.record(record, next_value, value_in))?;
        inst.inspect(|&inst| self.body.buffers.records.anchor(inst));
        Ok(())
    }

    /// Makes a record of the call at hand, if it stands for one, given the nodes that it passes.
    pub fn debug_call(&mut self, nodes: [u64; 6]) -> Result<()> {
        let callee = self.body.func.as_global(self.body.buffers.operands[0]).map(|it| self.body.module.global(it.0));
        let kind = callee.and_then(|callee| kind_named(callee.name.strip_prefix(INTRINSIC_PREFIX)?.as_bytes()));
        kind.map_or(Ok(()), |kind| self.add_debug_record(|numbering, value_in| numbering.call(kind, nodes, value_in)))
    }

    fn add_debug_record(
        &mut self,
        decode: impl FnOnce(Numbering, &mut dyn FnMut(u64) -> Named) -> Unresolved,
    ) -> Result<()> {
        let mut node = std::mem::take(&mut self.locals.node);
        let mut listed = std::mem::take(&mut self.body.buffers.records.listed);
        let (numbering, metadata) = (self.numbering, self.metadata()?);
        let decoded = decode(numbering, &mut |number| metadata.debug_value(number, &mut node, &mut listed));
        (self.locals.node, self.body.buffers.records.listed) = (node, listed);
        self.body.buffers.records.list.push(decoded);
        Ok(())
    }

    fn resolve_debug_records(&mut self) {
        let Body { module, func, buffers, .. } = &mut self.body;
        let (mut values, shared, local) =
            (std::mem::take(&mut buffers.records.constants), &self.tables.constants, &self.locals.constants);
        buffers.records.resolve(func, |number| {
            if number >= self.first_local as u64 && local.get(number).is_none() {
                let known = self.locals.values.get((number as usize).wrapping_sub(self.first_local));
                return known.and_then(|value| value.expand()).map_or(DebugValue::Unknown, DebugValue::Local);
            }
            let arena = Constants { types: &module.types, values: &mut values, in_initializer: false };
            let constant = Expander { module, shared, local, arena, budget: &mut self.budget }.constant(number, 0);
            constant.map_or(DebugValue::Unknown, |constant| DebugValue::constant(&values, constant))
        });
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
        if !self.body.module.debug_units.is_empty() {
            self.body.buffers.records.anchor(value);
            self.locals.insts.push((number, value));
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
        let own = &tables.definitions[self.body.func.id.index()].metadata;
        if let Some(extent) = self.metadata_extent.take().filter(|_| own.get().is_none()) {
            let block = MetadataBlock::read(bytes, tables, extent, tables.metadata.end())?;
            own.get_or_init(|| block.into());
        }
        let local = own.get().map_or(&tables.metadata, |own| own);
        Ok(Metadata { bytes, tables, local, local_constants: &self.locals.constants })
    }

    /// Each record is pairs of kind and node, after an instruction's number unless they are the function's own.
    fn attachments(&mut self, mut cursor: Cursor, record: &mut Record) -> Result<()> {
        while cursor.next_record(record)? {
            let mut fields = Fields(&record.fields);
            if fields.0.len() % 2 == 0 {
                self.tables.metadata_kinds.check(fields)?;
                if let Some(subprogram) = attached(fields, DEBUG_KIND).next() {
                    // From here on, other threads may ask for the function's nodes.
                    self.metadata()?;
                    self.body.func.subprogram = Some(self.numbering.id(subprogram));
                }
                if let Some(mark) = attached(fields, TYPE_MARK_KIND).next() {
                    self.metadata()?;
                    self.body.module.global(self.body.func.id).type_mark.get_or_init(|| self.numbering.id(mark));
                }
                continue;
            }
            let inst = fields.required()?;
            if let Some(id) = attached(fields, ASSIGNMENT_KIND).next()
                && let Ok(index) = self.locals.insts.binary_search_by_key(&inst, |it| it.0)
            {
                self.body.buffers.records.stores.push((self.locals.insts[index].1, self.numbering.id(id)));
            }
            let Some(profile) = attached(fields, PROFILE_KIND).next() else { continue };
            if let Ok(block) = self.locals.terminators.binary_search(&inst) {
                let weights = self.metadata()?.branch_weights(profile)?;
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

    fn finish(mut self) -> Result<()> {
        if self.body.undefined != 0 {
            return Err(malformed("a value is not defined"));
        }
        self.resolve_debug_records();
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
