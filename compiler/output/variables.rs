//! Global variables: their bytes and addresses, and the `llvm.` arrays that only instruct the back end.

use rustc_hash::FxHashSet;

use super::Builder;
use super::builder::align_of;
use super::model::*;
use super::placement::{Contents, named_header};
use super::symbols::address_in;
use crate::error::{Error, Result};
use crate::ir::{self, Align, Global, GlobalId, Linkage, Module, Opcode, Piece, UnnamedAddr, Value};

/// The priority of a constructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;
/// Variables larger than this are aligned to it, for vector loads, unless they state an alignment.
const VECTOR_SIZE: u64 = 16;

/// The globals that `llvm.used` tells the linker to keep.
pub(super) fn used_globals(module: &Module) -> FxHashSet<GlobalId> {
    let Some(used) = module.find_global("llvm.used").map(|id| module.global(id)) else { return FxHashSet::default() };
    members(module, used).iter().filter_map(|&member| Some(address_in(module, used, member)?.0)).collect()
}

fn members<'m>(module: &'m Module, array: &'m Global) -> &'m [Value] {
    array.initializer.map_or(&[], |value| module.constants_of(array).operands(value))
}

impl<'m> Builder<'m> {
    /// Adds a variable that the module defines.
    pub fn add_variable(&mut self, id: GlobalId) -> Result<()> {
        let global = self.module.global(id);
        let added = match (&*global.name, global.initializer) {
            _ if global.section.as_deref() == Some("llvm.metadata") => Ok(()),
            ("llvm.used" | "llvm.compiler.used", _) | (_, None) => Ok(()),
            ("llvm.global_ctors", _) => self.add_structors(global, ".init_array"),
            ("llvm.global_dtors", _) => self.add_structors(global, ".fini_array"),
            (name, _) if global.linkage == Linkage::Appending => {
                Err(Error::new(format!("@{name} has appending linkage, but no meaning to the back end")))
            }
            (_, Some(value)) => self.add_plain_variable(id, value),
        };
        added.map_err(|error| error.or_at(global.span))
    }

    fn add_plain_variable(&mut self, id: GlobalId, value: Value) -> Result<()> {
        let global = self.module.global(id);
        let (size, align) = (self.module.types.size(global.ty), self.alignment(global));
        if global.linkage == Linkage::Common && global.tls.is_none() && global.section.is_none() {
            let symbol = self.global_symbol(id);
            let symbol = &mut self.object.symbols[symbol];
            (symbol.place, symbol.size) = (Place::Common(align), size.max(1));
            return Ok(());
        }
        let contents = self.classify(global, value, align)?;
        let section = self.section_of(id, contents)?;
        self.align(section, align)?;
        self.define_global(id, section, size, 0);
        self.append_constant(section, global, value)?;
        // An empty variable still has an address of its own.
        self.object.sections[section].append_zeros((size == 0 && global.section.is_none()).into()).map(drop)
    }

    fn alignment(&self, global: &Global) -> Align {
        let types = &self.module.types;
        match global.align {
            // The variables of a named section may make up an array, which padding would break.
            Some(align) if global.section.is_some() => align,
            Some(align) => align.max(types.align(global.ty)),
            None if types.size(global.ty) > VECTOR_SIZE => types.align(global.ty).max(align_of(VECTOR_SIZE)),
            None => types.align(global.ty),
        }
    }

    fn classify(&self, global: &Global, value: Value, align: Align) -> Result<Contents> {
        let constants = self.module.constants_of(global);
        let is_zero = constants.is_zero(value) || constants.is_undefined(value);
        let may_take_no_space = is_zero && !global.is_constant && global.section.is_none();
        Ok(match (global.tls.is_some(), may_take_no_space) {
            (true, true) => Contents::ThreadLocalZeros,
            (true, false) => Contents::ThreadLocal,
            (false, true) => Contents::Zeros,
            (false, false) if !global.is_constant || global.externally_initialized => Contents::Writable,
            (false, false) => self.classify_constant(global, value, align)?,
        })
    }

    fn classify_constant(&self, global: &Global, value: Value, align: Align) -> Result<Contents> {
        let (mut has_absolute, mut has_relative) = (false, false);
        ir::flatten(self.module, self.module.constants_of(global), value, &mut |_, piece| match piece {
            Piece::Address { minus: None, .. } => has_absolute = true,
            Piece::Address { .. } => has_relative = true,
            Piece::Bytes(_) => {}
        })?;
        if has_absolute && self.options.position_independent {
            return Ok(Contents::Relocated);
        }
        if has_absolute || has_relative || global.unnamed_addr != UnnamedAddr::Global {
            return Ok(Contents::ReadOnly);
        }
        Ok(match (self.character_size(global, value), self.module.types.size(global.ty)) {
            (Some(character_size), _) => Contents::String { character_size, align },
            (None, size @ (4 | 8 | 16 | 32)) if align.bytes() <= size => Contents::Constant(size as u8),
            _ => Contents::ReadOnly,
        })
    }

    /// The size of a character, if the constant is an array of them whose last alone is zero.
    fn character_size(&self, global: &Global, value: Value) -> Option<u8> {
        let constants = self.module.constants_of(global);
        let (element, length) = self.module.types.as_array(global.ty)?;
        let size = element.is_int().then(|| element.bits()).filter(|bits| matches!(bits, 8 | 16 | 32))? as usize / 8;
        let is_string = match constants.opcode(value) {
            Opcode::Zero => length == 1,
            Opcode::Data => {
                let mut characters = constants.bytes(value).chunks_exact(size);
                characters.position(|character| character.iter().all(|&byte| byte == 0)) == Some(length as usize - 1)
            }
            _ => false,
        };
        is_string.then_some(size as u8)
    }

    /// Appends the memory image of one of `owner`'s constants.
    pub(super) fn append_constant(&mut self, section: SectionId, owner: &Global, value: Value) -> Result<()> {
        let (module, constants) = (self.module, self.module.constants_of(owner));
        let start = self.object.sections[section].append_zeros(module.types.size(constants.ty(value)))?;
        let mut outcome = Ok(());
        ir::flatten(module, constants, value, &mut |offset, piece| {
            if outcome.is_ok() {
                outcome = self.store_piece(section, start + offset, piece);
            }
        })?;
        outcome
    }

    fn store_piece(&mut self, id: SectionId, offset: u64, piece: Piece<'_>) -> Result<()> {
        let section = &mut self.object.sections[id];
        match piece {
            Piece::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => {}
            _ if !section.header.is_stored() => {
                return Err(Error::new(format!("the section {} can hold only zeros", section.header.name)));
            }
            Piece::Bytes(bytes) => section.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes),
            Piece::Address { size, target, minus, addend } => {
                let facts = &self.object.target.facts;
                let form = match (minus, size) {
                    (Some(origin), 1 | 2 | 4 | 8) => Form::Distance { size, origin: self.data_symbol(origin) },
                    (None, 8) => Form::Fixup(facts.absolute64),
                    (None, 4) => Form::Fixup(facts.absolute32),
                    _ => return Err(Error::new(format!("no relocation puts an address in {size} bytes"))),
                };
                let symbol = self.data_symbol(target);
                self.object.sections[id].fields.push(Field { offset, form, symbol, addend });
            }
        }
        Ok(())
    }

    /// Adds entries of `{ i32 priority, ptr function, ptr key }`. The linker sorts the sections by their numbers.
    fn add_structors(&mut self, array: &Global, stem: &str) -> Result<()> {
        let (module, constants) = (self.module, self.module.constants_of(array));
        for &entry in members(module, array) {
            let &[priority, function, ref key @ ..] = constants.operands(entry) else { continue };
            let Some((function, offset)) = address_in(module, array, function) else { continue };
            let key = key.first().and_then(|&key| address_in(module, array, key)).map(|(key, _)| module.global(key));
            // The object that defines the key runs its constructor.
            if key.is_some_and(|key| !key.is_emitted()) {
                continue;
            }
            let name = match constants.as_uint(priority) {
                Some(priority @ ..DEFAULT_PRIORITY) => format!("{stem}.{priority}"),
                _ => stem.to_owned(),
            };
            let group = key.map_or(Ok(None), |key| self.group_of(key))?;
            let section = self.section(SectionHeader { group, ..named_header(name, Contents::Writable) });
            self.align(section, align_of(8))?;
            let function = self.global_symbol(function);
            self.append_address(section, function, offset);
        }
        Ok(())
    }
}
