//! Calls, invokes and tail calls.

use super::signature::Arguments;
use super::{Legaliser, profiling};
use crate::ir::{self, CallInfo, FnAttrs, FnFlags, Intrinsic, Opcode, ParamAttrs, ParamFlags, TailKind, Value};
use crate::mir::{SiteId, SlotPlace};
use crate::select::build::{Assigner, CallTarget, Outgoing, Parts, Place, ResultRegisters};
use crate::select::graph::{Extra, Id};
use crate::target::{self, Build, Convention, Op, OperandKind, PReg};

const TOO_MANY_ARGUMENTS: &str = "its arguments need more of the stack than its caller was given";

/// A call whose arguments have been worked out, but not yet put in their places.
pub struct Prepared {
    pub convention: &'static Convention,
    groups: Arguments,
    values: Parts,
    pub results: ResultRegisters,
    /// Where the result arrives, if it is too large for registers.
    result_memory: Option<Id>,
    is_variadic: bool,
}

impl Legaliser<'_> {
    /// Says whether the block goes on.
    pub(super) fn lower_call(&mut self, call: Value) -> bool {
        let func = self.func;
        let first_new = self.graph.nodes.next_key();
        let (result, reached) = match (func.call_info(call).intrinsic, func.as_inline_asm(func.callee(call))) {
            (Some(Intrinsic::PatchPoint), _) => (self.lower_patchpoint(call), None),
            (Some(intrinsic), _) => (self.lower_intrinsic(intrinsic, call), None),
            (None, Some(asm)) => self.lower_inline_assembly(call, asm),
            (None, None) => match self.lower_function_call(call) {
                Some(result) => (result, None),
                None => return false,
            },
        };
        self.define_tracked(call, result, first_new);
        if func.opcode(call) == Opcode::Call {
            return true;
        }
        reached.into_iter().for_each(|reached| self.follow_assembly(reached));
        let normal = self.destination(func.edges(self.source)[0]);
        self.jump(&normal);
        false
    }

    /// The result, unless it was a tail call.
    fn lower_function_call(&mut self, call: Value) -> Option<Parts> {
        let (func, info) = (self.func, self.func.call_info(call));
        let signature = self.module.types.signature(info.signature);
        let convention = self.convention(info.convention);
        if func.direct_callee(call).is_none_or(|callee| !self.module.global(callee).linkage.is_local()) {
            self.check_shared_signature(signature);
        }
        let named = signature.variadic.then_some(signature.params.len());
        let prepared = self.prepare_call(call, convention, 0..func.call_args(call).len(), named);
        let callee = self.callee(func.callee(call));
        if self.refusal.is_some() {
            return Some(self.undefined_parts(func.ty(call)));
        }
        let onward = self.tail_callee(call, callee);
        if self.is_tail_call(call, onward, &prepared) {
            self.jump_to_function(onward, prepared, info.tail);
            return None;
        }
        let site = self.call_site(convention);
        let mut target = CallTarget::Function(callee);
        let mut recorded = Vec::new();
        if let Some(safepoint) = func.safepoint(call) {
            recorded = self.record_safepoint(call, site);
            if safepoint.patch_bytes > 0 {
                target = CallTarget::Pseudo(target::Opcode::STATEPOINT, None);
            }
        }
        let outgoing = self.place_arguments(&prepared, false);
        Some(self.complete_call(call, target, &prepared, &outgoing, site, &recorded))
    }

    fn jump_to_function(&mut self, callee: Id, mut call: Prepared, kind: TailKind) {
        self.call_profiler(profiling::AT_EXIT);
        if let Some(own) = self.entry.result_memory {
            call.values[0] = own;
        }
        // What a `byval` argument points at may lie where the arguments are about to go.
        let owners = call.groups.iter().flat_map(|group| group.parts.iter().map(move |_| group));
        for (value, group) in call.values.iter_mut().zip(owners) {
            let Some(size) = group.byval else { continue };
            let copy = self.stack_memory(size, group.align, SlotPlace::Local);
            self.copy(copy, std::mem::replace(value, copy), size);
        }
        let mut outgoing = self.place_arguments(&call, true);
        if call.is_variadic && kind == TailKind::MustTail {
            self.forward_variadic_registers(&mut outgoing);
        }
        let site = self.call_site(call.convention);
        self.finish_call(CallTarget::Tail(callee), &outgoing, &[], site, &[]);
        self.end_block();
    }

    /// A `symbol` node, or an address.
    fn callee(&mut self, callee: Value) -> Id {
        match self.func.as_global(callee) {
            Some((global, 0)) if self.module.global(global).tls.is_none() => {
                let symbol = self.global_symbol(global);
                self.graph.add_symbol(symbol)
            }
            _ => self.one(callee),
        }
    }

    /// `passed` are the arguments that the callee gets; a variadic one has `named` of them by name.
    pub(super) fn prepare_call(
        &mut self,
        call: Value,
        convention: &'static Convention,
        passed: std::ops::Range<usize>,
        named: Option<usize>,
    ) -> Prepared {
        let func = self.func;
        let (mut groups, mut values) = (Arguments::new(), Parts::new());
        self.describe(convention, func.ty(call), self.trusted_result_attrs(call, convention), &mut groups);
        let results = self.result_registers(convention, &groups);
        let result_memory = results.is_none().then(|| self.temporary(func.ty(call)));
        groups.clear();
        if let Some(address) = result_memory {
            groups.push(Self::result_pointer(convention));
            values.push(address);
        }
        let (arguments, attrs_of) = (func.call_args(call), self.module.attrs_of_args(func, call));
        for index in passed {
            let (argument, attrs, first) = (arguments[index], attrs_of(index), groups.len());
            self.describe(convention, func.ty(argument), attrs, &mut groups);
            groups[first..].iter_mut().for_each(|group| group.is_variadic = named.is_some_and(|named| index >= named));
            let parts = self.parts(argument);
            self.add_passed(convention, func.ty(argument), attrs, &parts, &mut values);
        }
        Prepared {
            convention,
            groups,
            values,
            results: results.unwrap_or_default(),
            result_memory,
            is_variadic: named.is_some(),
        }
    }

    pub(super) fn place_arguments(&mut self, call: &Prepared, is_tail: bool) -> Outgoing {
        self.pass_arguments(call.convention, &call.groups, &call.values, call.is_variadic, is_tail)
    }

    /// Adds the call, and the edge to its landing pad, and gives its result.
    pub(super) fn complete_call(
        &mut self,
        call: Value,
        target: CallTarget,
        prepared: &Prepared,
        outgoing: &Outgoing,
        site: SiteId,
        recorded: &[Extra],
    ) -> Parts {
        let (func, flags) = (self.func, self.module.call_flags(self.func, call));
        self.mir.sites[site].may_unwind = !flags.intersects(FnFlags::NO_UNWIND);
        self.mir.sites[site].returns_twice = flags.intersects(FnFlags::RETURNS_TWICE);
        self.mir.frame.calls_returns_twice |= flags.intersects(FnFlags::RETURNS_TWICE);
        let landing_pad = (func.opcode(call) == Opcode::Invoke).then(|| self.prepare_unwinding(site));
        let outputs = self.finish_call(target, outgoing, &prepared.results, site, recorded);
        landing_pad.into_iter().for_each(|pad| self.continue_after_invoke(&pad));
        if let Some(address) = prepared.result_memory {
            return self.load_value(func.ty(call), address, false);
        }
        let passed = self.take_results(&outputs, &prepared.results);
        self.take_passed(func.ty(call), self.trusted_result_attrs(call, prepared.convention), &mut &passed[..])
    }

    /// Only the conventions that extend to a whole register insist on it. Elsewhere, compilers disagree.
    fn trusted_result_attrs(&self, call: Value, convention: &Convention) -> ParamAttrs {
        let is_trusted = convention.extend_to == target::Ty::I64;
        if is_trusted { self.func.call_info(call).result_attrs } else { ParamAttrs::default() }
    }

    /// The callee as a tail call would name it.
    fn tail_callee(&mut self, call: Value, callee: Id) -> Id {
        let is_passed_on = self.func.call_info(call).tail == TailKind::MustTail
            && self.func.direct_callee(call).is_none()
            && self.module.function_attrs(self.func.id).string(FnAttrs::CALLED_THROUGH_POINTERS).is_some()
            && !self.could_select(Op::TailCall, &[callee]);
        if is_passed_on { self.required(Op::PassedOn, target::Ty::I64, &[callee]) } else { callee }
    }

    fn is_tail_call(&mut self, call: Value, callee: Id, prepared: &Prepared) -> bool {
        let tail = self.func.call_info(call).tail;
        let is_promised = self.must_jump(self.func.call_info(call));
        if !is_promised && (tail != TailKind::Tail || !self.options.optimise) || !self.is_in_tail_position(call) {
            return false;
        }
        let unreachable =
            (!self.could_select(Op::TailCall, &[callee])).then_some("the target can't jump to such a callee");
        match unreachable.or_else(|| self.tail_call_obstacle(call, prepared, is_promised)) {
            Some(obstacle) if tail == TailKind::MustTail => {
                self.refuse(format!("this `musttail` call is not supported: {obstacle}"));
                false
            }
            Some(TOO_MANY_ARGUMENTS) => {
                self.refuse(format!("this `tail` call is not supported: {TOO_MANY_ARGUMENTS}"));
                false
            }
            obstacle => obstacle.is_none(),
        }
    }

    /// Whether a call in tail position is promised to leave no frame behind.
    pub(super) fn must_jump(&self, call: &CallInfo) -> bool {
        call.tail == TailKind::MustTail
            || (call.tail == TailKind::Tail
                && matches!(call.convention, ir::Convention::TAIL | ir::Convention::GHC)
                && call.convention == self.module.global(self.func.id).convention)
    }

    /// Whether the function does nothing after the call but return what it gives.
    fn is_in_tail_position(&self, call: Value) -> bool {
        let func = self.func;
        let is_marker =
            |inst| matches!(func.intrinsic(inst), Some(Intrinsic::LifetimeEnd | Intrinsic::Debug | Intrinsic::Assume));
        let first_from =
            |inst| std::iter::successors(inst, |&inst| func.next_inst(inst)).take(8).find(|&inst| !is_marker(inst));
        let returns = |inst, value: &dyn Fn(Value) -> bool| {
            func.opcode(inst) == Opcode::Ret && func.operands(inst).iter().all(|&result| value(result))
        };
        let Some(next) = first_from(func.next_inst(call)) else { return false };
        if func.opcode(next) != Opcode::Jump {
            return returns(next, &|result| result == call);
        }
        let edge = func.edges(self.source)[0];
        let is_passed =
            |result| func.params(edge.target).iter().zip(func.edge_args(edge)).any(|pair| pair == (&result, &call));
        first_from(func.first_inst(edge.target)).is_some_and(|first| returns(first, &is_passed))
    }

    /// Whether the register that an indirect tail call jumps through is neither restored nor given an argument.
    fn has_register_for_callee(&self, prepared: &Prepared, assigner: &Assigner) -> bool {
        let is_taken = |register: PReg| {
            assigner.places.contains(&Place::Register(register))
                || prepared.convention.preserved.iter().any(|kept| kept.regs.contains(&register))
        };
        let jumps = self.target.selection.rooted_at(Op::TailCall).iter().flat_map(|pattern| pattern.to);
        let mut operands = jumps.flat_map(|step| match *step {
            Build::Inst(opcode, _) => self.target[opcode].operands,
            _ => &[],
        });
        !operands.any(|operand| {
            matches!(*operand, OperandKind::Register(class, ..) if self.target[class].members.iter().any(is_taken))
        })
    }

    fn tail_call_obstacle(&self, call: Value, prepared: &Prepared, is_promised: bool) -> Option<&'static str> {
        let (func, own) = (self.func, self.module.global(self.func.id));
        let (info, attrs) = (func.call_info(call), self.module.attrs(own.attrs));
        let assigner = self.assign_arguments(prepared.convention, &prepared.groups);
        let stack_bytes = assigner.stack_bytes(prepared.is_variadic);
        let extension = ParamFlags::SIGN_EXT.with(ParamFlags::ZERO_EXT);
        let extends_alike = |flag| !own.result_attrs.has(flag) || info.result_attrs.has(flag);
        let is_compatible = prepared.convention.preserved == self.mir.convention.preserved
            && prepared.convention.results == self.mir.convention.results;
        Some(match () {
            _ if !is_compatible => "the callee has another calling convention",
            _ if prepared.result_memory.is_some() != self.entry.result_memory.is_some() => {
                "only one of the results is returned in memory"
            }
            _ if func.direct_callee(call).is_none() && !self.has_register_for_callee(prepared, &assigner) => {
                "its convention leaves no register for the callee's address"
            }
            _ if is_promised && stack_bytes > self.entry.argument_bytes => TOO_MANY_ARGUMENTS,
            _ if is_promised => return None,
            _ if prepared.groups.iter().any(|group| group.byval.is_some()) => "it has a `byval` argument",
            _ if stack_bytes > 0 || self.entry.result_pointer.is_some() => {
                "it needs the stack, or the caller returns a pointer"
            }
            _ if own.result_attrs.has(extension)
                && !(extends_alike(ParamFlags::SIGN_EXT) && extends_alike(ParamFlags::ZERO_EXT)) =>
            {
                "the result has to be extended"
            }
            _ if attrs.string("disable-tail-calls") == Some("true") => "the function asks for none",
            _ if attrs.string(profiling::AT_EXIT).is_some() => "a profiler is to see the function return",
            _ if self.module.call_flags(func, call).intersects(FnFlags::RETURNS_TWICE) => "the callee returns twice",
            _ => return None,
        })
    }
}
