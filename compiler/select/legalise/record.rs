//! Stack maps, patchpoints and safepoints: what their records are to list.

use rustc_hash::FxHashMap;

use super::Legaliser;
use crate::ir::{self, BundleTag, Type, Value};
use crate::mir::{Record, RecordKind, Safepoint, Site, SiteId};
use crate::select::build::{CallTarget, Outgoing, Parts, ResultRegisters};
use crate::select::graph::{Extra, Id};
use crate::target::{Constraint, Op, Opcode, Operand, RegSet, Role, Symbol, Ty};

/// What LLVM records for an undefined value.
const UNDEFINED: i64 = 0xfefe_fefe_u32 as i32 as i64;
/// The arguments of a patchpoint before those of its call: id, size, callee and count.
const PATCHPOINT_HEADER: usize = 4;

/// The operands of one record, as they are gathered.
struct Recording {
    role: Role,
    extras: Vec<Extra>,
    /// The vectors that lie in memory already, so that a root and the state name the same copy.
    stored: FxHashMap<Parts, Operand>,
}

impl Legaliser<'_> {
    fn location(&mut self, recording: &mut Recording, ty: Type, parts: &[Id]) -> Extra {
        if let (&[part], true) = (parts, ty.is_scalar() && ty.bits() <= 64) {
            let bits = self.graph.operand_of(part, Op::Fconst).and_then(|bits| self.graph.unsigned(bits));
            return match self.graph[part].op {
                Op::Undefined => Extra::Literal(Operand::imm(UNDEFINED)),
                Op::Constant => Extra::Recorded(self.sign_extend(part, ty.bits()), recording.role),
                _ => {
                    bits.map_or(Extra::Recorded(part, recording.role), |bits| Extra::Literal(Operand::imm(bits as i64)))
                }
            };
        }
        Extra::Literal(*recording.stored.entry(parts.into()).or_insert_with(|| {
            let address = self.temporary(ty);
            self.store_value(ty, parts, address);
            self.graph.stack_address(address).map_or(Operand::None, |(slot, offset)| Operand::InSlot(slot, offset))
        }))
    }

    fn record_size(&mut self, ty: Type) {
        match u16::try_from(self.module.types.store_size(ty)) {
            Ok(size) => self.mir.recorded_sizes.push(size),
            Err(_) => self.refuse("this value is too large for a stack map, whose locations have at most 65,535 bytes"),
        }
    }

    fn record_value(&mut self, recording: &mut Recording, value: Value) {
        let (func, ty) = (self.func, self.func.ty(value));
        if let (ir::Opcode::Float, Some(&[bits])) = (func.opcode(value), func.as_words(value)) {
            recording.extras.push(Extra::Literal(Operand::imm(bits as i64)));
            return self.record_size(ty);
        }
        let parts = self.parts(value);
        let mut rest = &parts[..];
        for leaf in self.leaves(ty) {
            let own;
            (own, rest) = rest.split_at(self.part_count(leaf.ty));
            let location = self.location(recording, leaf.ty, own);
            recording.extras.push(location);
            self.record_size(leaf.ty);
        }
    }

    /// Gives a site its record, and returns the operands for it. The selector fills in where they start.
    fn record(
        &mut self,
        call: Value,
        site: SiteId,
        kind: RecordKind,
        (id, patch_bytes): (u64, u32),
        values: &[Value],
    ) -> Vec<Extra> {
        let func = self.func;
        let safepoint = func.safepoint(call);
        let role = if kind == RecordKind::Statepoint { Role::LateUse } else { Role::Use };
        let mut recording = Recording { role, extras: Vec::new(), stored: FxHashMap::default() };
        let first_size = self.mir.recorded_sizes.len() as u32;
        values.iter().for_each(|&value| self.record_value(&mut recording, value));
        let values = recording.extras.len() as u32;
        recording.role = Role::LateUse;
        for &[base, derived] in func.listed_pairs(call) {
            for root in [base, derived] {
                let parts = self.parts(root);
                let location = self.location(&mut recording, func.ty(root), &parts);
                recording.extras.push(location);
            }
            self.record_size(func.ty(derived));
        }
        for &alloca in func.listed_allocas(call) {
            recording.extras.push(Extra::Recorded(self.one(alloca), Role::LateUse));
        }
        let safepoint = safepoint.map(|safepoint| Safepoint {
            convention: func.call_info(call).convention.0.into(),
            flags: safepoint.flags,
            listed_pairs: safepoint.pair_count,
            listed_slots: func.listed_allocas(call).len() as u32,
        });
        self.graph.has_safepoints |= safepoint.is_some();
        let (sizes, span) = (first_size..self.mir.recorded_sizes.len() as u32, Some(func.span(call)));
        self.mir.sites[site].record = Some(Record {
            id,
            kind,
            patch_bytes,
            first_value: 0,
            sizes,
            values,
            register_operands: 0,
            safepoint,
            span,
        });
        recording.extras
    }

    pub(super) fn record_safepoint(&mut self, call: Value, site: SiteId) -> Vec<Extra> {
        let func = self.func;
        let header = func.safepoint(call).map_or((0, 0), |safepoint| (safepoint.id, safepoint.patch_bytes));
        self.record(call, site, RecordKind::Statepoint, header, func.bundle(call, BundleTag::Deopt).unwrap_or_default())
    }

    fn id_and_size(&self, args: &[Value]) -> (u64, u32) {
        (self.func.as_uint(args[0]).unwrap_or(0), self.func.as_uint(args[1]).unwrap_or(0) as u32)
    }

    /// A site that preserves everything but the registers that a patch may use.
    fn patch_site(&mut self) -> SiteId {
        let scratch = RegSet::of(self.target.facts.patching.scratch) - RegSet::of(self.target.facts.reserved);
        self.mir.sites.push(Site { clobbers: scratch, scratch, ..Site::default() })
    }

    pub(super) fn lower_stack_map(&mut self, call: Value) {
        let (args, site) = (self.func.call_args(call), self.patch_site());
        let recorded = self.record(call, site, RecordKind::StackMap, self.id_and_size(args), &args[2..]);
        self.finish_call(CallTarget::Pseudo(Opcode::STACKMAP, None), &[], &[], site, &recorded);
    }

    fn patchpoint_callee(&mut self, callee: Value) -> Operand {
        let fixup = self.target.symbol_fixup(self.target.facts.patching.call_symbol);
        if let Some(((global, offset), fixup)) = self.func.as_global(callee).zip(fixup) {
            return Operand::Symbol(fixup, Symbol::global(global), offset);
        }
        let address = self.one(callee);
        Operand::imm(self.graph.constant(address).unwrap_or_else(|| {
            self.refuse("the target of a patchpoint has to be a function, a constant address or null");
            0
        }))
    }

    pub(super) fn lower_patchpoint(&mut self, call: Value) -> Parts {
        let (func, args) = (self.func, self.func.call_args(call));
        let passed = PATCHPOINT_HEADER..PATCHPOINT_HEADER.saturating_add(func.as_uint(args[3]).unwrap_or(0) as usize);
        let Some(live) = args.get(passed.end..) else {
            self.refuse("the patchpoint has fewer arguments than its count says");
            return self.undefined_parts(func.ty(call));
        };
        let target = CallTarget::Pseudo(Opcode::PATCHPOINT, Some(self.patchpoint_callee(args[2])));
        let (site, convention) = (self.patch_site(), func.call_info(call).convention);
        if convention != ir::Convention::ANY_REG {
            let convention = self.convention(convention);
            let (prepared, ordinary) = (self.prepare_call(call, convention, passed, None), self.call_site(convention));
            self.mir.sites[ordinary].scratch = self.mir.sites[site].scratch;
            let recorded = self.record(call, ordinary, RecordKind::PatchPoint, self.id_and_size(args), live);
            let outgoing = self.place_arguments(&prepared, false);
            return self.complete_call(call, target, &prepared, &outgoing, ordinary, &recorded);
        }
        let mut prepared = self.prepare_call(call, &self.target.facts.c, 0..0, None);
        let result = self.part_types(func.ty(call));
        prepared.results = result.iter().map(|&ty| (ty, self.any_register(ty))).collect::<ResultRegisters>();
        let values: Parts = args[passed.clone()].iter().flat_map(|&argument| self.parts(argument)).collect();
        if values.len() != passed.len() || result.len() > 1 {
            return self.unsupported("an `anyregcc` argument or result that doesn't fit one register", func.ty(call));
        }
        let outgoing: Outgoing = values.iter().map(|&value| (value, self.any_register(self.ty(value)))).collect();
        let recorded = self.record(call, site, RecordKind::PatchPoint, self.id_and_size(args), live);
        if let Some(record) = &mut self.mir.sites[site].record {
            record.register_operands = (result.len() + values.len()) as u32;
        }
        self.complete_call(call, target, &prepared, &outgoing, site, &recorded)
    }

    pub(super) fn any_register(&self, ty: Ty) -> Constraint {
        self.can.storage(ty).map_or(Constraint::Anywhere, |storage| Constraint::Class(storage.class))
    }
}
