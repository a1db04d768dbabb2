//! Makes the ramp, `resume` and `destroy` out of one coroutine.

use cranelift_entity::EntityRef;

use super::frame::{Frame, INDEX};
use super::handles::{declare_entry, entry_call, load_entry};
use super::shape::{Shape, Suspend, answer, answer_number, calls_to};
use super::{DESTROY, RESUME, Storage, WORD};
use crate::analysis::ControlFlow;
use crate::error::Result;
use crate::ir::{
    Align, Block, Builder, FnAttrs, FnFlags, Function, Global, GlobalId, Intrinsic, Module, Opcode, TailKind, Type,
    Value,
};
use crate::transform::dead_code::remove_trivial_params;
use crate::transform::demote::isolate_results;
use crate::transform::edit::{
    ValueList, at_entry, find_dominators, find_insts, following, home, prune_blocks, reopen, replace_inst,
};
use crate::transform::inline::copy_body;
use crate::transform::memory::copy_byval_arguments;
use crate::transform::simplify::clean_up;
use crate::transform::simplify::control_flow::fold_branches;
use crate::transform::sroa::replace_aggregates;

const INDEX_ALIGN: Align = Align::covering(4);

/// The two ways back into a coroutine, numbered as `llvm.coro.suspend` reports them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Resume = 0,
    Destroy = 1,
}

/// Turns a coroutine into its ramp, and adds the other two functions to the module.
pub fn split(module: &Module, func: &mut Function, flow: &mut ControlFlow, storage: Storage) -> Result<()> {
    if !calls_to(func, Intrinsic::CoroBegin).is_empty() {
        copy_byval_arguments(module, func, |_| true);
        replace_aggregates(module, func, flow);
    }
    let Some(shape) = Shape::prepare(module, func, storage)? else { return Ok(()) };
    isolate_results(module, func);
    let mut body = func.clone();
    keep_body(module, &mut body, flow);
    let frame = Frame::plan(module, func, &body, flow, &shape, storage)?;
    let entries = [Entry::Resume, Entry::Destroy].map(|entry| declare(module, func.id, entry, storage));
    let splitter = Splitter { module, shape, frame };
    if body.block_of(splitter.shape.begin).is_some() {
        splitter.frame.move_into(module, &mut body, &flow.dominators, splitter.shape.begin, true);
    }
    splitter.finish_suspends(&mut body, true);
    for (entry, id) in [Entry::Resume, Entry::Destroy].into_iter().zip(entries) {
        module.global(id).built_body.get_or_init(|| Box::new(splitter.make_entry(&body, flow, entry, id)));
    }
    splitter.make_ramp(func, flow, entries, storage)
}

fn declare(module: &Module, coroutine: GlobalId, entry: Entry, storage: Storage) -> GlobalId {
    let original = module.global(coroutine);
    let place = if storage == Storage::Caller { ".on_stack" } else { "" };
    let name = format!("{}{place}.{}", original.name, if entry == Entry::Resume { "resume" } else { "destroy" });
    let mut attrs = module.attrs(original.attrs).clone();
    attrs.flags = attrs.flags.without(FnFlags::PRESPLIT_COROUTINE | FnFlags::ALWAYS_INLINE | FnFlags::NO_RETURN);
    attrs.memory = Default::default();
    attrs.set_string(FnAttrs::CALLED_THROUGH_POINTERS, "");
    declare_entry(module, &name, &Global { attrs: module.intern_attrs(&attrs), ..original.clone() })
}

fn is_unwinding(func: &Function, end: Value) -> bool {
    !func.is_zero(func.call_args(end)[1])
}

/// Cuts off what only the ramp runs.
fn keep_body(module: &Module, body: &mut Function, flow: &mut ControlFlow) {
    answer_number(body, Intrinsic::CoroIsInRamp, 0);
    for end in calls_to(body, Intrinsic::CoroEnd) {
        if !body.ty(end).is_void() {
            let yes = body.int(Type::I1, 1);
            body.replace(end, yes);
        }
        if !is_unwinding(body, end) {
            let block = home(body, end);
            body.split_before(end);
            Builder::at_end(module, body, block).ret(None);
        }
    }
    body.apply_replacements();
    fold_branches(module, body);
    find_dominators(module, body, flow);
}

struct Splitter<'a> {
    module: &'a Module,
    shape: Shape,
    frame: Frame,
}

impl Splitter<'_> {
    /// Those that the function still has, with their numbers.
    fn suspends(&self, func: &Function) -> Vec<(i64, &Suspend)> {
        (0..).zip(&self.shape.suspends).filter(|(_, suspend)| func.block_of(suspend.branch).is_some()).collect()
    }

    fn record(&self, builder: &mut Builder, number: i64, is_final: bool) {
        let (address, number) =
            (builder.ptr_offset(self.shape.begin, self.frame.index_offset as i64), builder.func.int(INDEX, number));
        builder.store(address, number, INDEX_ALIGN);
        if is_final {
            let null = builder.func.zero(Type::PTR);
            builder.store(self.shape.begin, null, WORD);
        }
    }

    /// Makes each suspend record its number and leave, and lowers the intrinsics that are left.
    fn finish_suspends(&self, func: &mut Function, is_body: bool) {
        for (number, suspend) in self.suspends(func) {
            self.record(&mut Builder::before(self.module, func, suspend.save), number, suspend.is_final);
            let block = home(func, suspend.branch);
            let edge = func.edges(block)[0];
            let args = ValueList::from(func.edge_args(edge));
            let mut builder = reopen(self.module, func, block);
            let transfer = suspend.successor.map(|handle| {
                let resume = load_entry(&mut builder, handle, RESUME);
                builder.call_with(entry_call(self.module), resume, &[handle])
            });
            if let Some(call) = transfer.filter(|_| is_body) {
                builder.func.call_info_mut(call).tail = TailKind::MustTail;
                builder.ret(None);
            } else {
                builder.jump(edge.target, &args);
            }
        }
        // An exception that leaves the coroutine leaves it at its final suspend.
        let last =
            (0..).zip(&self.shape.suspends).find(|(_, suspend)| suspend.is_final).map_or(-1, |(number, _)| number);
        for end in calls_to(func, Intrinsic::CoroEnd) {
            if is_unwinding(func, end) && func.block_of(self.shape.begin).is_some() {
                self.record(&mut Builder::before(self.module, func, end), last, true);
            }
        }
        answer_number(func, Intrinsic::CoroEnd, 0);
        answer_number(func, Intrinsic::CoroIsInRamp, 1);
        answer_number(func, Intrinsic::CoroSize, self.frame.size);
        answer_number(func, Intrinsic::CoroAlign, self.frame.align.bytes());
        answer(func, Intrinsic::CoroSave, |func, _| func.zero(Type::TOKEN));
        func.apply_replacements();
    }

    fn make_entry(&self, body: &Function, flow: &mut ControlFlow, entry: Entry, id: GlobalId) -> Function {
        let (module, mut func) = (self.module, Function::default());
        func.reset(id, &[Type::PTR]);
        let (start, frame) = (func.add_block(), func.arg(0));
        let args: Vec<Value> = body.args().map(|arg| func.poison(body.ty(arg))).collect();
        let copy = copy_body(&mut func, body, &args);
        let image = |value: Value| copy.values[value.index()].expand();
        for alloca in
            find_insts(&func, |inst| func.opcode(inst) == Opcode::Alloca && func.is_constant(func.operand(inst)))
        {
            func.remove(alloca);
            func.append(start, alloca);
        }
        image(self.shape.begin).into_iter().for_each(|begin| replace_inst(&mut func, begin, frame));
        let (outcome, mut cases) = (func.int(Type::I8, entry as i64), Vec::new());
        for (number, suspend) in (0..).zip(&self.shape.suspends) {
            let Some(mark) = image(suspend.call) else { continue };
            cases.extend((entry == Entry::Destroy || !suspend.is_final).then(|| (number, home(&func, mark))));
            replace_inst(&mut func, mark, outcome);
        }
        for ret in find_insts(&func, |inst| func.opcode(inst) == Opcode::Ret) {
            func.set_operands(ret, &[]);
        }
        self.dispatch(&mut func, frame, &cases);
        func.apply_replacements();
        tidy(module, &mut func, flow);
        func
    }

    /// Ends the entry block with a jump to the suspend that the frame names.
    fn dispatch(&self, func: &mut Function, frame: Value, cases: &[(i64, Block)]) {
        let nowhere = func.add_block();
        Builder::at_end(self.module, func, nowhere).unreachable();
        let mut builder = Builder::at_end(self.module, func, Block::ENTRY);
        let address = builder.ptr_offset(frame, self.frame.index_offset as i64);
        let mut operands = vec![builder.load(INDEX, address, INDEX_ALIGN)];
        operands.extend(cases.iter().skip(1).map(|&(number, _)| builder.func.int(INDEX, number)));
        let mut edges: Vec<(Block, &[Value])> = cases.iter().map(|&(_, block)| (block, &[][..])).collect();
        edges.extend(cases.is_empty().then_some((nowhere, &[][..])));
        builder.terminate(Opcode::Switch, &operands, &edges);
    }

    fn make_ramp(
        &self,
        func: &mut Function,
        flow: &mut ControlFlow,
        entries: [GlobalId; 2],
        storage: Storage,
    ) -> Result<()> {
        let (module, begin) = (self.module, self.shape.begin);
        flow.graph.fill(func);
        flow.dominators.compute(&flow.graph);
        self.frame.move_into(module, func, &flow.dominators, begin, false);
        self.finish_suspends(func, false);
        let memory = match storage {
            Storage::Allocated => func.call_args(begin)[1],
            Storage::Caller => {
                at_entry(module, func).alloca(module.types.array(Type::I8, self.frame.size)?, self.frame.align)
            }
        };
        let mut builder = Builder::before(module, func, following(func, begin));
        for (offset, id) in [RESUME, DESTROY].into_iter().zip(entries) {
            let (address, function) = (builder.ptr_offset(memory, offset), builder.global(id));
            builder.store(address, function, WORD);
        }
        replace_inst(func, begin, memory);
        func.apply_replacements();
        tidy(module, func, flow);
        Ok(())
    }
}

/// Each part keeps a fraction of the whole, and knows the outcome of its suspends.
fn tidy(module: &Module, func: &mut Function, flow: &mut ControlFlow) {
    fold_branches(module, func);
    prune_blocks(module, func, &mut flow.graph);
    remove_trivial_params(func, &flow.graph);
    flow.dominators.compute(&flow.graph);
    clean_up(module, func, flow);
}
