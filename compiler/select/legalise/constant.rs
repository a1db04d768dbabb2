//! Constants, and the addresses of globals.

use super::Legaliser;
use super::parts::word_type;
use crate::ir::{GlobalId, GlobalKind, Linkage, Opcode, TlsModel, Type, TypeKind, Value};
use crate::select::build::Parts;
use crate::select::graph::{Id, Node, SymbolRef};
use crate::target::{self, Op, Symbol, Ty};

impl Legaliser<'_> {
    pub(super) fn constant_parts(&mut self, value: Value) -> Parts {
        let (func, ty) = (self.func, self.func.ty(value));
        match func.opcode(value) {
            Opcode::Int => [self.small_integer(value)].into(),
            Opcode::Global => {
                let (global, offset) = func.as_global(value).expect("the opcode says so");
                let address = self.global_address(global);
                [self.offset(address, offset.into())].into()
            }
            Opcode::Float | Opcode::Wide => self.scalar_constant(ty, func.as_words(value).unwrap_or_default()),
            Opcode::Zero => self.zero_parts(ty),
            Opcode::Undef | Opcode::Poison => self.undefined_parts(ty),
            Opcode::Aggregate if ty.is_vector() => self.vector_constant(value),
            Opcode::Aggregate => func.operands(value).iter().flat_map(|&member| self.parts(member)).collect(),
            Opcode::BlockAddress => [self.block_address(value)].into(),
            opcode if opcode.is_pure() => self.lower_pure(value),
            opcode => self.unsupported(&format!("this use of `{}`", opcode.keyword()), ty),
        }
    }

    #[inline]
    pub(super) fn small_integer(&mut self, value: Value) -> Id {
        self.builder.int(word_type(self.func.ty(value).bits()), self.func.immediate(value) as i64)
    }

    /// The scalar with these bits, the least significant word first.
    pub(super) fn scalar_constant(&mut self, ty: Type, words: &[u64]) -> Parts {
        let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
        let bits = |index: usize, ty: Ty| if ty.bytes() == 16 { word(0) | word(1) << 64 } else { word(index) };
        self.part_types(ty).into_iter().enumerate().map(|(index, ty)| self.constant_bits(ty, bits(index, ty))).collect()
    }

    pub(super) fn zero_parts(&mut self, ty: Type) -> Parts {
        self.part_types(ty).into_iter().map(|ty| self.constant_bits(ty, 0)).collect()
    }

    pub(super) fn undefined_parts(&mut self, ty: Type) -> Parts {
        let mut parts = Parts::new();
        for leaf in self.leaves(ty) {
            for part in self.part_types(leaf.ty) {
                // A boolean has to be 0 or 1, whichever.
                let is_boolean = leaf.ty.scalar().kind() == TypeKind::Int && leaf.ty.scalar_bits() == 1;
                parts.push(if is_boolean { self.constant_bits(part, 0) } else { self.undefined(part) });
            }
        }
        parts
    }

    pub(super) fn global_symbol(&self, id: GlobalId) -> SymbolRef {
        let (global, types) = (self.module.global(id), &self.module.types);
        let natural =
            (global.kind == GlobalKind::Variable && types.is_sized(global.ty)).then(|| types.align(global.ty));
        let align = global.align.or(natural).map_or(1, |align| align.bytes().min(1 << 16) as u32);
        let is_defined_here = self.is_local(id) && global.is_emitted() && !global.linkage.is_weak();
        SymbolRef { is_defined_here, ..SymbolRef::new(Symbol::global(id), align) }
    }

    /// Whether a global is sure to lie in the same linked file as this code.
    pub(super) fn is_local(&self, id: GlobalId) -> bool {
        let global = self.module.global(id);
        let may_be_null = global.linkage == Linkage::ExternWeak;
        (global.dso_local || (!self.options.position_independent && global.is_emitted()))
            && !may_be_null
            && global.kind != GlobalKind::IFunc
    }

    pub(super) fn global_address(&mut self, id: GlobalId) -> Id {
        let symbol = self.global_symbol(id);
        let symbol = self.graph.add_symbol(symbol);
        let op = match self.module.global(id).tls.map(|asked| asked.max(self.cheapest_tls_model(id))) {
            None if self.is_local(id) => Op::LocalSymbol,
            None => Op::ExternSymbol,
            Some(_) if self.options.emulated_tls => {
                let control = self.append(Node::floating(Op::ExternSymbol, Ty::I64, symbol, 0));
                return self.call_library("__emutls_get_address", &[control], &[Ty::I64])[0];
            }
            Some(TlsModel::LocalExec) => return self.required(Op::TlsLocalExec, Ty::I64, &[symbol]),
            Some(TlsModel::InitialExec) => return self.required(Op::TlsInitialExec, Ty::I64, &[symbol]),
            Some(TlsModel::GeneralDynamic | TlsModel::LocalDynamic) => return self.dynamic_tls_address(symbol),
        };
        self.append(Node::floating(op, Ty::I64, symbol, 0))
    }

    fn cheapest_tls_model(&self, id: GlobalId) -> TlsModel {
        let is_executable = !self.options.position_independent || self.module.flag("PIE Level").is_some();
        match (is_executable, self.is_local(id)) {
            (true, true) => TlsModel::LocalExec,
            (true, false) => TlsModel::InitialExec,
            (false, _) => TlsModel::GeneralDynamic,
        }
    }

    fn dynamic_tls_address(&mut self, symbol: Id) -> Id {
        let site = self.builder.call_site(&self.builder.target.facts.c);
        let no_extras = self.graph.extras.len();
        let address = self.attach(Op::TlsDynamic, symbol, target::Opcode::UNDEFINED, no_extras, Some(site));
        self.graph[address].ty = Ty::I64;
        self.mir.frame.has_calls = true;
        // The node's bits hold its attachment, so they mustn't be read as known bits.
        self.opaque_copy(address)
    }

    fn block_address(&mut self, value: Value) -> Id {
        let (function, label) = self.func.as_block_address(value).expect("the opcode says so");
        if function != self.func.id {
            return self.unsupported("the address of a block of another function", Type::PTR)[0];
        }
        self.label_address(label)
    }
}
