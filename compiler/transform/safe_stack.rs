//! Moves the objects that could be overrun to a second stack, away from return addresses and spills.
//!
//! The second stack is compiler-rt's: it grows down, is aligned to 16 bytes, and each thread has its top in
//! `__safestack_unsafe_stack_ptr`.

use cranelift_entity::EntitySet;

use super::calls::{call_intrinsic, is_lifetime_marker};
use super::demote::{after_definition, isolate_results};
use super::edit::{all_insts, at_entry, exits, find_insts, is_fixed_alloca, load_slot, replace_inst, store_slot};
use super::memory::copy_byval_arguments;
use super::objects::{Exposure, Objects};
use super::stack_objects::check_at_exits;
use crate::ir::{Align, Builder, FnFlags, Function, Global, Intrinsic, Module, Opcode, TlsModel, Type, Value};

const TOP: &str = "__safestack_unsafe_stack_ptr";
const STACK_ALIGN: Align = Align::covering(16);
const WORD: Align = Align::covering(8);

/// No stack holds more, and sums of such sizes can't overflow.
const LARGEST_OBJECT: u64 = 1 << 40;

pub fn move_unsafe_objects(module: &Module, func: &mut Function) {
    let attrs = module.function_attrs(func.id);
    if !attrs.has(FnFlags::SAFE_STACK) {
        return;
    }
    copy_byval_arguments(module, func, |ty| !module.types.has_foreign_pointers(ty));
    let (fixed, dynamic): (Vec<Value>, Vec<Value>) =
        unsafe_objects(module, func).into_iter().partition(|&it| is_fixed_alloca(func, it));
    let returns_twice =
        |inst| func.opcode(inst).is_call() && module.call_flags(func, inst).contains(FnFlags::RETURNS_TWICE);
    let reentries = find_insts(func, |inst| func.opcode(inst) == Opcode::LandingPad || returns_twice(inst));
    if fixed.is_empty() && dynamic.is_empty() && reentries.is_empty() {
        return;
    }
    let has_guard = !fixed.is_empty() && attrs.has(FnFlags::SSP | FnFlags::SSP_STRONG | FnFlags::SSP_REQ);
    let stack = UnsafeStack::enter(module, func, &fixed, has_guard);
    if !dynamic.is_empty() {
        stack.move_dynamic(module, func, &dynamic);
    }
    // Frames that an exception or a `longjmp` skipped have not given their objects back.
    isolate_results(module, func);
    for reentry in reentries {
        let mut builder = Builder::before(module, func, after_definition(func, reentry, stack.own_top));
        let top = load_slot(&mut builder, stack.own_top);
        builder.store(stack.top, top, WORD);
    }
    if let Some(guard) = stack.guard {
        check_at_exits(module, func, guard);
    }
    for exit in exits(func) {
        Builder::before(module, func, exit).store(stack.top, stack.entered, WORD);
    }
    func.apply_replacements();
}

/// Also drops their lifetime markers. Objects that a stack map names stay where they are.
fn unsafe_objects(module: &Module, func: &mut Function) -> Vec<Value> {
    let (mut named, mut moved) = (EntitySet::new(), EntitySet::new());
    named.extend(func.stack_roots.iter().map(|root| root.alloca));
    named.extend(all_insts(func).flat_map(|inst| func.listed_allocas(inst)).copied());
    let objects = Objects::find(module, func).all.into_iter();
    let exposed =
        objects.filter(|it| it.exposure > Exposure::Pinned || !is_fixed_alloca(func, it.alloca)).map(|it| it.alloca);
    let allocas: Vec<Value> =
        exposed.filter(|&alloca| !named.contains(alloca) && func.ty(alloca) == Type::PTR).collect();
    moved.extend(allocas.iter().copied());
    for marker in find_insts(func, |inst| is_lifetime_marker(func, inst) && moved.contains(func.call_args(inst)[0])) {
        func.remove(marker);
    }
    allocas
}

struct UnsafeStack {
    /// The address of the thread's top of stack.
    top: Value,
    /// The top when the function was entered.
    entered: Value,
    /// An alloca that holds the top as this function last set it.
    own_top: Value,
    /// The address of a stack protector's guard, just above the objects.
    guard: Option<Value>,
}

/// The address at least `size` bytes below `top` that has this alignment.
fn reserve(builder: &mut Builder, top: Value, size: Value, align: Align) -> Value {
    let (top, mask) =
        (builder.cast(Opcode::PtrToInt, top, Type::I64), builder.func.int(Type::I64, -(align.bytes() as i64)));
    let lowered = builder.binary(Opcode::Sub, top, size);
    let aligned = builder.binary(Opcode::And, lowered, mask);
    builder.cast(Opcode::IntToPtr, aligned, Type::PTR)
}

impl UnsafeStack {
    fn enter(module: &Module, func: &mut Function, fixed: &[Value], has_guard: bool) -> Self {
        let (mut size, mut align, mut offsets) = (0, STACK_ALIGN, Vec::new());
        for &alloca in fixed {
            let own = func.alloca(alloca).align;
            offsets.push(own.round_up(size));
            size = own.round_up(size) + func.alloca_size(&module.types, alloca).unwrap_or(0).clamp(1, LARGEST_OBJECT);
            align = align.max(own);
        }
        let guard_offset = WORD.round_up(size);
        let declare = || Global { tls: Some(TlsModel::InitialExec), ..Global::variable(TOP, Type::PTR) };
        let mut builder = at_entry(module, func);
        let (own_top, variable) =
            (builder.alloca(Type::PTR, WORD), builder.global(module.find_or_add_global(TOP, declare)));
        let top = call_intrinsic(&mut builder, Intrinsic::ThreadLocalAddress, &[Type::PTR], Type::PTR, &[variable]);
        let entered = builder.load(Type::PTR, top, WORD);
        let size = builder.func.int(Type::I64, (guard_offset + if has_guard { 8 } else { 0 }) as i64);
        let frame = reserve(&mut builder, entered, size, align);
        let guard = has_guard.then(|| builder.ptr_offset(frame, guard_offset as i64));
        if let Some(guard) = guard {
            let value = call_intrinsic(&mut builder, Intrinsic::StackGuard, &[], Type::PTR, &[]);
            builder.store(guard, value, WORD);
        }
        let stack = UnsafeStack { top, entered, own_top, guard };
        stack.set_top(&mut builder, frame);
        let addresses: Vec<Value> = offsets.iter().map(|&offset| builder.ptr_offset(frame, offset as i64)).collect();
        fixed.iter().zip(addresses).for_each(|(&alloca, address)| replace_inst(func, alloca, address));
        stack
    }

    fn set_top(&self, builder: &mut Builder, top: Value) {
        builder.store(self.top, top, WORD);
        store_slot(builder, self.own_top, top);
    }

    fn move_dynamic(&self, module: &Module, func: &mut Function, allocas: &[Value]) {
        for &alloca in allocas {
            let (details, mut builder) = (func.alloca(alloca), Builder::before(module, func, alloca));
            let resize = if builder.func.ty(details.count).bits() < 64 { Opcode::ZExt } else { Opcode::Trunc };
            let count = builder.cast(resize, details.count, Type::I64);
            let element = builder.func.int(Type::I64, module.types.size(details.ty) as i64);
            let (size, top) = (builder.binary(Opcode::Mul, count, element), builder.load(Type::PTR, self.top, WORD));
            let address = reserve(&mut builder, top, size, details.align.max(STACK_ALIGN));
            self.set_top(&mut builder, address);
            replace_inst(func, alloca, address);
        }
        for call in find_insts(func, |inst| {
            matches!(func.intrinsic(inst), Some(Intrinsic::StackSave | Intrinsic::StackRestore))
        }) {
            let (saved, mut builder) = (func.call_args(call).first().copied(), Builder::before(module, func, call));
            if let Some(top) = saved {
                self.set_top(&mut builder, top);
                func.remove(call);
            } else {
                let top = builder.load(Type::PTR, self.top, WORD);
                replace_inst(func, call, top);
            }
        }
    }
}
