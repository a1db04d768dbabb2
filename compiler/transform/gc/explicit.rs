//! Turns LLVM's `gc.statepoint`, `gc.result` and `gc.relocate` into a described call.
//!
//! A base is updated in place, so its relocation is the value itself. A derived pointer is computed again from its
//! base. The statepoint's word on which is which is taken over anything that could be inferred.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::implicit::{flatten_deopt_state, set_listed_roots};
use super::references::{Derivations, address_bits};
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{
    Block, Builder, BundleTag, CallInfo, Function, Intrinsic, Module, Opcode, Safepoint, Type, TypeKind, Value,
};
use crate::transform::calls::{Target, arg_attrs_from, bundle_members, retarget};
use crate::transform::edit::{ValueList, all_insts, blocks_of, copy_inst, home, is_fixed_alloca, replace_inst};
use crate::transform::lists::Links;

/// The arguments of a statepoint before those of its callee: id, patch bytes, callee, argument count, flags.
const HEADER: usize = 5;
pub const CALLEE: usize = 2;

pub fn is_statepoint(func: &Function, value: Value) -> bool {
    func.intrinsic(value) == Some(Intrinsic::Statepoint)
}

fn is_projection(func: &Function, value: Value) -> bool {
    matches!(func.intrinsic(value), Some(Intrinsic::GcResult | Intrinsic::GcRelocate))
}

pub fn refuse_statepoints(func: &Function) -> Result<()> {
    let needs_strategy = |intrinsic| (Intrinsic::Statepoint..=Intrinsic::GcPointerOffset).contains(&intrinsic);
    let found = all_insts(func).find_map(|inst| Some((inst, func.intrinsic(inst).filter(|&it| needs_strategy(it))?)));
    found.map_or(Ok(()), |(inst, intrinsic)| {
        Err(Error::at(func.span(inst), format!("`llvm.{}` needs a function that has stack maps", intrinsic.name()))
            .help(r#"give the function `gc "statepoint-example"`"#))
    })
}

pub fn lower_statepoints(module: &Module, func: &mut Function, flow: &ControlFlow) -> Result<()> {
    let order = blocks_of(flow.graph.reverse_postorder()).flat_map(|block| func.insts(block));
    let found: Vec<Value> = order.filter(|&inst| is_statepoint(func, inst) || is_projection(func, inst)).collect();
    if found.is_empty() {
        return Ok(());
    }
    let (statepoints, projections): (Vec<Value>, Vec<Value>) =
        found.iter().partition(|&&inst| is_statepoint(func, inst));
    let derivations = Derivations::find(module, func);
    let mut projections_of = Links::default();
    for &projection in projections.iter().rev() {
        match statepoint_of(func, flow, projection)? {
            Some(statepoint) => projections_of.push(statepoint, projection),
            None => {
                let ty = func.ty(projection);
                let null = func.zero(ty);
                replace_inst(func, projection, null);
            }
        }
    }
    for statepoint in statepoints {
        let live = bundle_members(func, statepoint, BundleTag::GcLive);
        let mut lowering = Lowering {
            module,
            func,
            derivations: &derivations,
            statepoint,
            live,
            pairs: Vec::new(),
            bases: FxHashMap::default(),
        };
        lowering.lower(projections_of.of(statepoint))?;
    }
    func.apply_replacements();
    Ok(())
}

/// `None` if the token is a constant, which LLVM leaves behind in code that can't run.
fn statepoint_of(func: &Function, flow: &ControlFlow, projection: Value) -> Result<Option<Value>> {
    let token = func.call_args(projection)[0];
    let statepoint = match func.opcode(token) {
        _ if func.is_constant(token) => return Ok(None),
        Opcode::LandingPad => match flow.graph.predecessors(home(func, token).as_u32()) {
            &[invoking] => func.terminator(Block::from_u32(invoking)),
            _ => {
                return Err(Error::at(
                    func.span(projection),
                    "a landing pad with relocations must belong to one invoke",
                ));
            }
        },
        _ => token,
    };
    if !is_statepoint(func, statepoint) {
        return Err(Error::at(func.span(projection), "the token doesn't come from a statepoint"));
    }
    Ok(Some(statepoint))
}

struct Lowering<'a> {
    module: &'a Module,
    func: &'a mut Function,
    derivations: &'a Derivations,
    statepoint: Value,
    live: ValueList,
    pairs: Vec<[Value; 2]>,
    /// What stands in for each declared base that doesn't look like one.
    bases: FxHashMap<Value, Value>,
}

impl Lowering<'_> {
    fn lower(&mut self, projections: impl Iterator<Item = Value>) -> Result<()> {
        let (call, safepoint) = (self.statepoint, self.call_directly()?);
        for projection in projections {
            match self.func.intrinsic(projection) {
                Some(Intrinsic::GcRelocate) => self.relocate(projection)?,
                _ => self.forward_result(projection)?,
            }
        }
        if !self.bases.is_empty() && self.func.bundle(call, BundleTag::Deopt).is_some() {
            let mut state = bundle_members(self.func, call, BundleTag::Deopt);
            state.iter_mut().for_each(|value| *value = *self.bases.get(value).unwrap_or(value));
            self.func.set_bundle(call, BundleTag::Deopt, Some(&state));
        }
        flatten_deopt_state(self.module, self.func, call);
        let allocas = self.listed_allocas()?;
        self.func.set_bundle(call, BundleTag::GcTransition, None);
        self.func.set_safepoint(call, safepoint);
        set_listed_roots(self.func, call, &self.pairs, &allocas);
        Ok(())
    }

    fn call_directly(&mut self) -> Result<Safepoint> {
        let (func, call) = (&mut *self.func, self.statepoint);
        let refuse = |func: &Function, message| Err(Error::at(func.span(call), message));
        let (args, attrs) = (ValueList::from(func.call_args(call)), arg_attrs_from(self.module, func, call, 0));
        let [id, patch_bytes, _, count, flags] = std::array::from_fn(|index| func.immediate(args[index]));
        let (signature, end) = (attrs[CALLEE].ty, HEADER + count as usize);
        if signature.kind() != TypeKind::Function {
            return refuse(func, "the callee of a statepoint needs `elementtype` with its function type");
        }
        if args.get(end..).is_none_or(|rest| rest.len() != 2 || !rest.iter().all(|&count| func.is_zero(count))) {
            return refuse(func, "the call arguments of a statepoint must be followed by `i32 0, i32 0` alone");
        }
        let (callee, passed) = (self.module.types.signature(signature), &args[HEADER..end]);
        let types: SmallVec<Type, 8> = passed.iter().map(|&arg| func.ty(arg)).collect();
        if !types.starts_with(&callee.params) || (!callee.variadic && types.len() > callee.params.len()) {
            return refuse(func, "the call arguments of a statepoint don't match its callee's type");
        }
        let info = CallInfo { signature, intrinsic: None, ..*func.call_info(call) };
        retarget(
            self.module,
            func,
            call,
            Target { info, callee: args[CALLEE], args: passed, attrs: &attrs[HEADER..end] },
        );
        Ok(Safepoint { id, patch_bytes: patch_bytes as u32, flags: flags as u32, pair_count: 0 })
    }

    fn forward_result(&mut self, result: Value) -> Result<()> {
        if self.func.ty(result) != self.func.ty(self.statepoint) {
            return Err(Error::at(self.func.span(result), "`gc.result` doesn't have the type that the callee returns"));
        }
        self.func.call_info_mut(self.statepoint).result_attrs = self.func.call_info(result).result_attrs;
        replace_inst(self.func, result, self.statepoint);
        Ok(())
    }

    fn relocate(&mut self, relocation: Value) -> Result<()> {
        let ty = self.func.ty(relocation);
        let listed = |position: usize| {
            let value = self.live.get(self.func.immediate(self.func.call_args(relocation)[position]) as usize);
            value.copied().filter(|&value| self.func.ty(value) == ty).ok_or_else(|| {
                Error::at(
                    self.func.span(relocation),
                    "`gc.relocate` names no pointer of its type in the \"gc-live\" bundle",
                )
            })
        };
        let (declared_base, derived) = (listed(1)?, listed(2)?);
        let base = self.as_base(declared_base);
        let moved = if self.func.resolve(derived) == self.func.resolve(declared_base) {
            self.pairs.push([base, base]);
            base
        } else {
            self.displace(relocation, base, derived)
        };
        let moved = Builder::before(self.module, self.func, relocation).cast(Opcode::AddrSpaceCast, moved, ty);
        replace_inst(self.func, relocation, moved);
        Ok(())
    }

    /// A reference that counts as a base from here on.
    fn as_base(&mut self, declared: Value) -> Value {
        let ty = self.func.ty(declared);
        if ty.is_reference() && !self.derivations.is_derived(declared) {
            return self.func.resolve(declared);
        }
        *self.bases.entry(declared).or_insert_with(|| {
            let mut builder = Builder::before(self.module, self.func, self.statepoint);
            let bits = address_bits(&mut builder, declared);
            builder.cast(Opcode::IntToPtr, bits, ty.with_scalar(Type::REFERENCE))
        })
    }

    /// Lists a derived pointer, and computes it again at `relocation`.
    fn displace(&mut self, relocation: Value, base: Value, derived: Value) -> Value {
        let (derived, ty) = (self.func.resolve(derived), self.func.ty(base));
        let mut builder = Builder::before(self.module, self.func, self.statepoint);
        self.pairs.push([base, builder.cast(Opcode::AddrSpaceCast, derived, ty)]);
        let func = &mut *builder.func;
        if func.opcode(derived) == Opcode::GetElementPtr && func.resolve(func.operand(derived)) == base {
            let copy = copy_inst(func, derived);
            func.insert_before(relocation, copy);
            return copy;
        }
        let [start, address] = [base, derived].map(|pointer| address_bits(&mut builder, pointer));
        let offset = builder.binary(Opcode::Sub, address, start);
        Builder::before(self.module, self.func, relocation).ptr_add(base, offset)
    }

    fn listed_allocas(&self) -> Result<Vec<Value>> {
        let is_slot = |&value: &Value| self.func.opcode(value) == Opcode::Alloca && !self.func.ty(value).is_reference();
        let mut allocas: Vec<Value> = self.live.iter().copied().filter(is_slot).collect();
        if !allocas.iter().all(|&alloca| is_fixed_alloca(self.func, alloca)) {
            let message = "an alloca in \"gc-live\" must have a constant size and be in the entry block";
            return Err(Error::at(self.func.span(self.statepoint), message));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        allocas.retain(|&alloca| seen.insert(alloca));
        Ok(allocas)
    }
}
