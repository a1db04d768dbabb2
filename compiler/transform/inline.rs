//! Copies a function's body into its caller. There is no cost model: it serves calls that must be inlined.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::calls::{bundle_members, call_intrinsic, copy_memory};
use super::edit::{
    ValueList, adopt_personality, all_insts, at_entry, block_start, find_insts, following, home, is_fixed_alloca,
    make_call, make_invoke, may_unwind, reopen, replace_inst, separate_pad,
};
use crate::error::Result;
use crate::ir::{
    Block, Builder, BundleTag, Flags, FnFlags, Function, GlobalId, Intrinsic, Linkage, Module, Opcode, ParamFlags,
    TailKind, Type, Value,
};

/// Calls stay calls once their function has this many values.
const MOST_VALUES: usize = 1 << 22;
/// Copies within copies can grow exponentially. They stop at this many times the values of the bodies involved,
const MOST_GROWTH: usize = 64;
/// and this many more.
const SPARE_VALUES: usize = 1 << 14;
/// Each function of a chain is compiled too, so inlining all of the chain into each would be quadratic.
const MOST_DEPTH: usize = 32;

/// Whether a call asks to be inlined, and names a body that is sure to be the one that runs.
pub fn must_inline(module: &Module, func: &Function, call: Value) -> bool {
    let Some(callee) = module.called_function(func, call).filter(|callee| callee.has_body) else { return false };
    let own = module.attrs(func.call_info(call).attrs).flags;
    (own | module.attrs(callee.attrs).flags).contains(FnFlags::ALWAYS_INLINE)
        && !own.contains(FnFlags::NO_INLINE)
        && !matches!(callee.linkage, Linkage::Weak | Linkage::LinkOnce)
        && !module.attrs(callee.attrs).has(FnFlags::PRESPLIT_COROUTINE | FnFlags::NAKED)
}

/// Inlines the calls that [`must_inline`], and those that come with them, short of recursion.
pub fn inline_marked_calls(module: &Module, func: &mut Function) -> Result<()> {
    let is_marked = |func: &Function, inst| func.opcode(inst).is_call() && must_inline(module, func, inst);
    // Each entry names a function whose body was copied, and the entry for the copy that held the call.
    let mut origins = vec![(func.id, usize::MAX)];
    let mut pending: Vec<_> = all_insts(func).filter(|&inst| is_marked(func, inst)).map(|call| (call, 0)).collect();
    let (mut bodies, mut inliner) = (FxHashMap::<GlobalId, Function>::default(), Inliner::default());
    let (mut nested_values, mut allowance) = (0, SPARE_VALUES + MOST_GROWTH * func.value_count());
    while let Some((call, origin)) = pending.pop() {
        let Some(id) = func.direct_callee(call) else { continue };
        let chain = std::iter::successors(origins.get(origin), |entry| origins.get(entry.1));
        let may_nest = origin == 0 || chain.clone().count() <= MOST_DEPTH && nested_values <= allowance;
        if chain.clone().any(|entry| entry.0 == id) || !may_nest || func.value_count() > MOST_VALUES {
            continue;
        }
        let body = bodies.entry(id).or_default();
        if body.block_count() == 0 {
            module.read_body(id, body)?;
            allowance += MOST_GROWTH * body.value_count();
        }
        if can_inline(module, func, call, body) {
            let calls = inliner.inline(module, func, call, body);
            pending.extend(calls.into_iter().filter(|&call| is_marked(func, call)).map(|call| (call, origins.len())));
            origins.push((id, origin));
            nested_values += if origin == 0 { 0 } else { body.value_count() };
        }
    }
    func.apply_replacements();
    Ok(())
}

/// Whether the body means the same in the caller's frame.
pub fn can_inline(module: &Module, func: &Function, call: Value, body: &Function) -> bool {
    let needs_own_frame = |inst| match body.intrinsic(inst) {
        Some(intrinsic) => matches!(intrinsic, Intrinsic::VaStart | Intrinsic::Deoptimize),
        None if !body.opcode(inst).is_call() => false,
        None => {
            body.call_info(inst).tail == TailKind::MustTail
                || module.call_flags(body, inst).contains(FnFlags::RETURNS_TWICE)
        }
    };
    let (caller, callee) = (module.global(func.id), module.global(body.id));
    body.labels.is_empty()
        && func.call_info(call).tail != TailKind::MustTail
        && (callee.gc.is_none() || callee.gc == caller.gc)
        && module
            .personality(caller)
            .zip(module.declared_personality(callee))
            .is_none_or(|(outer, inner)| outer == inner)
        && !all_insts(body).any(needs_own_frame)
}

/// Inlines any number of calls of one function, whose replacements are then to be applied.
#[derive(Default)]
pub struct Inliner {
    /// For each landing pad that an inlined `resume` leads to, the block after its `landingpad`.
    pad_bodies: SecondaryMap<Block, PackedOption<Block>>,
}

impl Inliner {
    /// Replaces `call` by a copy of `body`. Returns the calls in the copy.
    pub fn inline(&mut self, module: &Module, func: &mut Function, call: Value, body: &Function) -> Vec<Value> {
        let unwind = (func.opcode(call) == Opcode::Invoke).then(|| make_call(module, func, call));
        let args = private_args(module, func, call);
        let copy = copy_body(func, body, &args);
        let calls: Vec<Value> = copy.insts.iter().copied().filter(|&inst| func.opcode(inst).is_call()).collect();
        inherit_from_call(func, call, &copy.insts);
        let rest = func.split_before(following(func, call));
        place_allocas(module, func, call, body, &copy, rest);
        let result = (!func.ty(call).is_void()).then(|| func.add_param(rest, func.ty(call)));
        let block = home(func, call);
        replace_inst(func, call, result.unwrap_or(call));
        Builder::at_end(module, func, block).jump(copy.entry, &[]);
        for &inst in &copy.insts {
            if func.opcode(inst) == Opcode::Ret {
                let (block, returned) = (home(func, inst), ValueList::from(func.operands(inst)));
                reopen(module, func, block).jump(rest, &returned);
            }
        }
        if let Some(edge) = unwind {
            let args = ValueList::from(func.edge_args(edge));
            self.forward_exceptions(module, func, &copy.insts, edge.target, &args);
        }
        if let Some(routine) = module.declared_personality(module.global(body.id)) {
            adopt_personality(module, func, || routine);
        }
        calls
    }

    fn forward_exceptions(
        &mut self,
        module: &Module,
        func: &mut Function,
        insts: &[Value],
        pad: Block,
        args: &[Value],
    ) {
        for &inst in insts.iter().rev() {
            match func.opcode(inst) {
                Opcode::Call if may_unwind(module, func, inst) => make_invoke(func, inst, pad, args),
                Opcode::LandingPad => {
                    let outer = func.first_inst(pad).expect("a pad starts with a landingpad");
                    let clauses: ValueList = func.operands(inst).iter().chain(func.operands(outer)).copied().collect();
                    let flags: Flags = func.flags(inst) | func.flags(outer);
                    func.set_operands(inst, &clauses);
                    func.set_flags(inst, flags);
                }
                Opcode::Resume => {
                    let target = self.pad_bodies[pad].expand().unwrap_or_else(|| separate_pad(module, func, pad));
                    self.pad_bodies[pad] = target.into();
                    let args: ValueList = args.iter().copied().chain([func.operand(inst)]).collect();
                    let block = home(func, inst);
                    reopen(module, func, block).jump(target, &args);
                }
                _ => {}
            }
        }
    }
}

/// The arguments, with a copy made of each that is passed `byval`.
fn private_args(module: &Module, func: &mut Function, call: Value) -> ValueList {
    let mut args = ValueList::from(func.call_args(call));
    for (index, arg) in args.iter_mut().enumerate() {
        let attrs = module.arg_attrs(func, call, index);
        if attrs.has(ParamFlags::BYVAL) {
            let align = module.types.align(attrs.ty).max(attrs.align.unwrap_or_default());
            let copy = at_entry(module, func).alloca(attrs.ty, align);
            let source = (std::mem::replace(arg, copy), attrs.align.unwrap_or_default());
            copy_memory(&mut Builder::before(module, func, call), (copy, align), source, module.types.size(attrs.ty));
        }
    }
    args
}

/// A body's image in another function.
pub struct BodyCopy {
    pub entry: Block,
    /// In the layout order of the original.
    pub insts: Vec<Value>,
    /// The image of each value of the original.
    pub values: Vec<PackedOption<Value>>,
}

/// Appends the blocks of `body` to `func`, with `args` for its arguments.
pub fn copy_body(func: &mut Function, body: &Function, args: &[Value]) -> BodyCopy {
    let entry = Block::new(func.block_count());
    let image = |block: Block| Block::new(entry.index() + block.index());
    let mut copy = BodyCopy { entry, insts: Vec::new(), values: vec![None.into(); body.value_count()] };
    body.args().zip(args).for_each(|(arg, &value)| copy.values[arg.index()] = value.into());
    for block in body.blocks() {
        let new = func.add_block();
        for &param in body.params(block) {
            copy.values[param.index()] = func.add_param(new, body.ty(param)).into();
        }
        for inst in body.insts(block) {
            let imported = func.import(body, inst);
            func.append(new, imported);
            copy.values[inst.index()] = imported.into();
            copy.insts.push(imported);
        }
    }
    for index in 0..copy.insts.len() {
        let inst = copy.insts[index];
        for position in 0..func.operands(inst).len() {
            func.operands_mut(inst)[position] = copy.map(func, body, func.operands(inst)[position]);
        }
    }
    for block in body.blocks() {
        for (index, &edge) in body.edges(block).iter().enumerate() {
            let args: ValueList = body.edge_args(edge).iter().map(|&arg| copy.map(func, body, arg)).collect();
            func.add_edge(image(block), image(edge.target), &args);
            func.edges_mut(image(block))[index].weight = edge.weight;
        }
    }
    copy
}

impl BodyCopy {
    /// Constants are copied when first met.
    pub fn map(&mut self, func: &mut Function, body: &Function, value: Value) -> Value {
        let image = self.values[value.index()].expand().unwrap_or_else(|| func.import(body, value));
        self.values[value.index()] = image.into();
        image
    }
}

/// Gives the copy the call's place in the source and, as the outer frames of its own, the call's deopt state.
fn inherit_from_call(func: &mut Function, call: Value, insts: &[Value]) {
    let outer_state = bundle_members(func, call, BundleTag::Deopt);
    for &inst in insts {
        if let Some(location) = func.debug_location(call) {
            func.set_debug_location(inst, location);
        }
        if !func.opcode(inst).is_call() {
            continue;
        }
        // Its arguments may now point into the frame that it would give up.
        func.call_info_mut(inst).tail = TailKind::None;
        if let Some(inner) = func.bundle(inst, BundleTag::Deopt).filter(|_| !outer_state.is_empty()) {
            let state: ValueList = outer_state.iter().chain(inner).copied().collect();
            func.set_bundle(inst, BundleTag::Deopt, Some(&state));
        }
    }
}

/// Moves fixed allocas to the caller's entry, and frees the others when the copy returns to `rest`.
fn place_allocas(module: &Module, func: &mut Function, call: Value, body: &Function, copy: &BodyCopy, rest: Block) {
    let mut has_dynamic = false;
    for original in find_insts(body, |inst| body.opcode(inst) == Opcode::Alloca) {
        if is_fixed_alloca(body, original) {
            let alloca = copy.values[original.index()].unwrap();
            func.remove(alloca);
            func.insert_before(block_start(func, Block::ENTRY), alloca);
        } else {
            has_dynamic = true;
        }
    }
    if has_dynamic {
        let saved = call_intrinsic(
            &mut Builder::before(module, func, call),
            Intrinsic::StackSave,
            &[Type::PTR],
            Type::PTR,
            &[],
        );
        let first = block_start(func, rest);
        call_intrinsic(
            &mut Builder::before(module, func, first),
            Intrinsic::StackRestore,
            &[Type::PTR],
            Type::VOID,
            &[saved],
        );
    }
}
