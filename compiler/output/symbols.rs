//! The symbols of globals and blocks, and aliases.
//!
//! A symbol is made when it is first defined or referred to. So unused declarations leave no trace, and the numbers
//! that workers gave to the globals they added, which differ from run to run, don't show.

use std::borrow::Cow;

use object::elf;
use rustc_hash::FxHashSet;

use super::Builder;
use super::model::*;
use crate::error::{Error, Result};
use crate::ir::{self, BlockLabel, Global, GlobalId, GlobalKind, Linkage, Module, Piece, TypeKind, Value, Visibility};

/// The name that a global is defined under.
pub(super) fn name_of(global: &Global) -> Name<'_> {
    match global.linkage {
        Linkage::Private => Name::Private(global.symbol_name()),
        _ => Name::Listed(Cow::Borrowed(global.symbol_name())),
    }
}

/// Whether code must refer to a global through a local alias.
///
/// Code reaches a `dso_local` global directly, and in a shared library the linker refuses that for a symbol that it
/// could preempt.
pub(super) fn needs_local_alias(module: &Module, global: &Global) -> bool {
    let is_plain = matches!(global.kind, GlobalKind::Variable | GlobalKind::Function) && global.tls.is_none();
    let is_exported = global.linkage == Linkage::External && global.visibility == Visibility::Default;
    global.dso_local
        && is_exported
        && is_plain
        && global.is_emitted()
        && global.comdat.is_none()
        && module.flag("PIE Level").is_none()
}

fn describe(global: &Global) -> Symbol<'_> {
    let kind = match global.kind {
        _ if global.tls.is_some() => elf::STT_TLS,
        _ if !global.is_emitted() => elf::STT_NOTYPE,
        GlobalKind::IFunc => elf::STT_GNU_IFUNC,
        _ if global.ty.kind() == TypeKind::Function => elf::STT_FUNC,
        _ => elf::STT_OBJECT,
    };
    let binding = match global.linkage {
        linkage if linkage.is_local() => elf::STB_LOCAL,
        linkage if linkage.is_weak() => elf::STB_WEAK,
        _ => elf::STB_GLOBAL,
    };
    Symbol { kind, binding, visibility: global.visibility, ..Symbol::local(name_of(global)) }
}

impl<'m> Builder<'m> {
    pub(crate) fn global_symbol(&mut self, id: GlobalId) -> SymbolId {
        self.global_symbols[id].expand().unwrap_or_else(|| {
            let symbol = self.object.symbols.push(describe(self.module.global(id)));
            self.global_symbols[id] = symbol.into();
            symbol
        })
    }

    /// The symbol through which code refers to a global.
    pub(super) fn symbol_for_code(&mut self, id: GlobalId) -> SymbolId {
        self.local_alias(id).unwrap_or_else(|| self.global_symbol(id))
    }

    fn local_alias(&mut self, id: GlobalId) -> Option<SymbolId> {
        let global = self.module.global(id);
        (self.options.position_independent && needs_local_alias(self.module, global)).then(|| {
            let alias = || self.object.symbols.push(Symbol::local(Name::LocalAlias(global.symbol_name())));
            *self.local_aliases.entry(id).or_insert_with(alias)
        })
    }

    /// Puts a global, and its local alias, at the end of a section.
    pub(super) fn define_global(&mut self, id: GlobalId, section: SectionId, size: u64, target_bits: u8) -> SymbolId {
        let symbol = self.global_symbol(id);
        self.object.symbols[symbol].size = size;
        for name in [symbol].into_iter().chain(self.local_alias(id)) {
            self.object.symbols[name].target_bits = target_bits;
            self.define(name, section);
        }
        symbol
    }

    /// A symbol that the target description names. The module may have it too.
    pub(super) fn described_symbol(&mut self, name: &'static str) -> SymbolId {
        if let Some(&symbol) = self.described_symbols.get(name) {
            return symbol;
        }
        // Whether a worker has declared the name by now is a matter of timing, so the declaration is always made.
        let global = self.module.find_or_add_global(name, || Global::variable(name, ir::Type::I8));
        let symbol = self.global_symbol(global);
        self.described_symbols.insert(name, symbol);
        symbol
    }

    pub(super) fn block_symbol(&mut self, function: GlobalId, label: BlockLabel) -> SymbolId {
        let symbol = || self.object.symbols.push(Symbol::local(Name::Anonymous));
        *self.block_symbols.entry(function).or_default().entry(label).or_insert_with(symbol)
    }

    /// The symbol for an address in an initialiser.
    pub(super) fn data_symbol(&mut self, symbol: ir::Symbol) -> SymbolId {
        match symbol {
            ir::Symbol::Global(id) => self.global_symbol(id),
            ir::Symbol::Block(function, label) => self.block_symbol(function, label),
        }
    }

    /// A block that was removed as unreachable still has an address, though nothing may jump there.
    pub(super) fn define_leftover_blocks(&mut self) {
        let mut leftovers = Vec::new();
        for (&function, blocks) in &self.block_symbols {
            let is_leftover = |symbol: &&SymbolId| self.object.symbols[**symbol].place == Place::Undefined;
            leftovers.extend(blocks.values().filter(is_leftover).map(|&symbol| (symbol, function)));
        }
        leftovers.sort_unstable();
        for (symbol, function) in leftovers {
            let function = self.global_symbol(function);
            self.make_alias(symbol, function, 0);
        }
    }

    pub(super) fn make_alias(&mut self, alias: SymbolId, target: SymbolId, offset: i64) {
        let place = match self.object.symbols[target].place {
            Place::InSection(section, start) => Place::InSection(section, start.wrapping_add_signed(offset)),
            _ => Place::Undefined,
        };
        let alias = &mut self.object.symbols[alias];
        (alias.place, alias.alias_of) = (place, Some((target, offset)));
    }

    pub(super) fn define_aliases(&mut self) -> Result<()> {
        let mut seen = FxHashSet::default();
        for (first, _) in self.module.globals() {
            // An alias may name another that comes later, so each chain is defined from its far end.
            let (mut chain, mut id) = (Vec::new(), first);
            while is_alias(self.module.global(id)) && seen.insert(id) {
                let global = self.module.global(id);
                let target = global.initializer.and_then(|value| address_in(self.module, global, value));
                let target = target.ok_or_else(|| bad_alias(global))?;
                chain.push((id, target));
                id = target.0;
            }
            chain.into_iter().rev().try_for_each(|(id, (target, offset))| self.define_alias(id, target, offset))?;
        }
        Ok(())
    }

    fn define_alias(&mut self, id: GlobalId, target: GlobalId, offset: i64) -> Result<()> {
        let (global, types) = (self.module.global(id), &self.module.types);
        let (alias, target) = (self.global_symbol(id), self.global_symbol(target));
        self.make_alias(alias, target, offset);
        let Symbol { size, kind, target_bits, .. } = self.object.symbols[target];
        let alias = &mut self.object.symbols[alias];
        if alias.place == Place::Undefined {
            return Err(bad_alias(global));
        }
        if offset == 0 {
            (alias.size, alias.target_bits) = (size, target_bits);
        }
        if global.kind == GlobalKind::Alias && kind != elf::STT_OBJECT {
            alias.kind = kind;
        } else if types.is_sized(global.ty) {
            alias.size = types.size(global.ty);
        }
        Ok(())
    }
}

fn is_alias(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Alias | GlobalKind::IFunc) && global.is_emitted()
}

fn bad_alias(global: &Global) -> Error {
    Error::at(global.span, format!("@{} must lead to a function or variable that this module defines", global.name))
}

/// The global and offset that one of `owner`'s constants points at, if it is such a pointer.
pub(super) fn address_in(module: &Module, owner: &Global, value: Value) -> Option<(GlobalId, i64)> {
    let mut address = None;
    let flattened = ir::flatten(module, module.constants_of(owner), value, &mut |_, piece| {
        if let Piece::Address { target: ir::Symbol::Global(id), minus: None, addend, .. } = piece {
            address = Some((id, addend));
        }
    });
    flattened.ok().and(address)
}
