//! Decodes the records of variables, functions, aliases, ifuncs and comdats.

use cranelift_entity::EntityRef;

use super::bitstream::{Cursor, Record};
use super::constants::{Budget, ConstantTable, Expander};
use super::fields::{Fields, alignment, entry, optional_entry};
use super::{Definition, Outline, Tables, block, malformed};
use crate::error::Result;
use crate::ir::{Comdat, ComdatId, ComdatKind, Convention, Global, GlobalId, GlobalKind, Linkage, Module};
use crate::ir::{TlsModel, UnnamedAddr, Values, Visibility};
use crate::llvm::constants::{Constants, address_space};
use crate::llvm::{globals, unsupported, utf8};

const SECTION_NAME: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const GC_NAME: u64 = 11;
const COMDAT: u64 = 12;
const ALIAS: u64 = 14;
const IFUNC: u64 = 18;

/// The value numbers, plus one, of a global's initialiser, prefix, prologue and personality; 0 for those it lacks.
type ConstantNumbers = [u64; 4];

pub fn read(outline: &Outline, tables: &mut Tables, module: &mut Module) -> Result<()> {
    for mut fields in outline.records(COMDAT) {
        let name = name(outline, &mut fields)?.into();
        module.comdats.push(Comdat { name, kind: *entry(ComdatKind::ALL, fields.required()?.wrapping_sub(1))? });
    }
    let constants = declare(outline, tables, module)?;
    tables.definitions = vec![Definition::default(); constants.len()];
    let mut bodies = outline.blocks(block::FUNCTION);
    for (id, _) in module.globals().filter(|(_, global)| global.has_body) {
        tables.definitions[id.index()].body = bodies.next().ok_or_else(|| malformed("a function's body is missing"))?;
    }
    tables.constants.first = constants.len();
    for extent in outline.blocks(block::CONSTANTS) {
        let cursor = Cursor::new(outline.bytes, &tables.info, extent);
        tables.constants.read(cursor, &mut Record::default(), &tables.types, &module.types)?;
    }
    for (function, label) in tables.constants.block_addresses() {
        if let Some(definition) = tables.definitions.get_mut(function as usize) {
            definition.labels.push(label);
        }
    }
    initialize(outline, tables, module, &constants)
}

fn name<'a>(outline: &Outline<'a>, fields: &mut Fields) -> Result<&'a str> {
    let [offset, len] = fields.array().map(|field| field as usize);
    let bytes = outline.strings.get(offset..offset.saturating_add(len));
    utf8(bytes.ok_or_else(|| malformed("it is truncated, or a name is outside the string table"))?)
}

fn declare(outline: &Outline, tables: &Tables, module: &Module) -> Result<Vec<ConstantNumbers>> {
    let texts = |code| outline.records(code).map(|text| Ok(text.text()?.into())).collect::<Result<Vec<Box<str>>>>();
    let decoder = Decoder { tables, module, sections: texts(SECTION_NAME)?, collectors: texts(GC_NAME)? };
    let (mut constants, mut unnamed) = (Vec::new(), 0);
    for record in outline.records.iter().filter(|record| matches!(record.code, VARIABLE | FUNCTION | ALIAS | IFUNC)) {
        let mut fields = Fields(&record.fields);
        let mut name: Box<str> = name(outline, &mut fields)?.into();
        if name.is_empty() {
            unnamed += 1;
            name = globals::unnamed(unnamed).into();
        }
        let mut global = Global { name, ty: fields.entry(&tables.types)?, ..Global::default() };
        constants.push(match record.code {
            VARIABLE => decoder.variable(&mut global, fields)?,
            FUNCTION => decoder.function(&mut global, fields)?,
            code => alias(&mut global, fields, code == IFUNC)?,
        });
        globals::complete(&module.types, &mut global);
        if module.add_global(global).index() + 1 != constants.len() {
            return Err(malformed("two globals have the same name"));
        }
    }
    Ok(constants)
}

fn initialize(outline: &Outline, tables: &Tables, module: &mut Module, numbers: &[ConstantNumbers]) -> Result<()> {
    let (mut values, mut budget) = (Values::default(), Budget::new(outline.bytes));
    let local = &ConstantTable::default();
    for (index, numbers) in numbers.iter().enumerate().filter(|(_, numbers)| **numbers != [0; 4]) {
        let arena = Constants { types: &module.types, values: &mut values, in_initializer: true };
        let mut expander = Expander { module, shared: &tables.constants, local, arena, budget: &mut budget };
        let [initializer, prefix, prologue, personality] =
            numbers.map(|number| number.checked_sub(1).map(|number| expander.constant(number, 0)).transpose());
        let global = module.global_mut(GlobalId::new(index));
        (global.initializer, global.prefix) = (initializer?, prefix?);
        (global.prologue, global.personality) = (prologue?, personality?);
    }
    module.constants = values;
    Ok(())
}

struct Decoder<'a> {
    tables: &'a Tables,
    module: &'a Module,
    sections: Vec<Box<str>>,
    collectors: Vec<Box<str>>,
}

impl Decoder<'_> {
    fn variable(&self, global: &mut Global, mut fields: Fields) -> Result<ConstantNumbers> {
        let [kind, initializer, linkage, align, section, visibility, tls, unnamed_addr] = fields.array();
        let [externally_initialized, _dll, comdat, attributes, dso_local] = fields.array();
        let [_, partition, sanitizers, code_model] = fields.array();
        const MEMTAG: u64 = 4;
        if partition != 0 || code_model != 0 || sanitizers & MEMTAG != 0 {
            return Err(unsupported("`partition`, `code_model` or `sanitize_memtag` on a global"));
        }
        global.is_constant = kind & 1 != 0;
        global.address_space = address_space(kind >> 2)?;
        global.tls = optional_entry(TlsModel::ALL, tls)?.copied();
        global.externally_initialized = externally_initialized != 0;
        global.attrs = entry(&self.tables.attributes, attributes)?.function;
        symbol(global, [linkage, visibility, unnamed_addr, dso_local])?;
        self.placement(global, [align, section, comdat])?;
        Ok([initializer, 0, 0, 0])
    }

    fn function(&self, global: &mut Global, mut fields: Fields) -> Result<ConstantNumbers> {
        let [convention, is_declaration, linkage, attributes, align, section, visibility, gc] = fields.array();
        let [unnamed_addr, prologue, _dll, comdat, prefix, personality, dso_local] = fields.array();
        let [address_space, _, partition] = fields.array();
        if address_space != 0 || partition != 0 {
            return Err(unsupported("a function in a partition or outside address space 0"));
        }
        if !global.ty.is_signature() {
            return Err(malformed("a function has no signature"));
        }
        let (attributes, mut params) = (entry(&self.tables.attributes, attributes)?, Vec::new());
        attributes.fill_params(self.module.types.signature(global.ty).params.len(), &mut params);
        (global.attrs, global.result_attrs, global.params) = (attributes.function, attributes.result, params.into());
        global.kind = GlobalKind::Function;
        global.has_body = is_declaration == 0;
        global.convention = Convention(convention as u16);
        global.gc = optional_entry(&self.collectors, gc)?.cloned();
        symbol(global, [linkage, visibility, unnamed_addr, dso_local])?;
        self.placement(global, [align, section, comdat])?;
        Ok([0, prefix, prologue, personality])
    }

    fn placement(&self, global: &mut Global, [align, section, comdat]: [u64; 3]) -> Result<()> {
        global.align = alignment(align)?;
        global.section = optional_entry(&self.sections, section)?.cloned();
        let known = optional_entry(self.module.comdats.values().as_slice(), comdat)?;
        global.comdat = known.map(|_| ComdatId::new(comdat as usize - 1));
        Ok(())
    }
}

fn alias(global: &mut Global, mut fields: Fields, is_ifunc: bool) -> Result<ConstantNumbers> {
    let [space, target, linkage, visibility] = fields.array();
    let [_dll, tls, unnamed_addr] = if is_ifunc { [0; 3] } else { fields.array() };
    global.kind = if is_ifunc { GlobalKind::IFunc } else { GlobalKind::Alias };
    global.address_space = address_space(space)?;
    global.tls = optional_entry(TlsModel::ALL, tls)?.copied();
    symbol(global, [linkage, visibility, unnamed_addr, fields.optional()])?;
    Ok([target.saturating_add(1), 0, 0, 0])
}

fn symbol(global: &mut Global, [linkage, visibility, unnamed_addr, dso_local]: [u64; 4]) -> Result<()> {
    global.linkage = match linkage {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => return Err(malformed("unknown linkage")),
    };
    global.visibility = *entry(Visibility::ALL, visibility)?;
    global.unnamed_addr = *entry(UnnamedAddr::ALL, unnamed_addr)?;
    global.dso_local = dso_local != 0;
    Ok(())
}
