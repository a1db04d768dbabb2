//! Changes to control flow that several passes make.

use smallvec::SmallVec;

use crate::analysis::{ControlFlow, Graph, Node};
use crate::ir::{Block, Builder, Edge, FnFlags, Function, GlobalId, Module, Opcode, TailKind, Type, Value};

/// A short list of values, copied out of the function so that the function can change.
pub type ValueList = SmallVec<Value, 8>;

/// The blocks that these nodes of a function's graph stand for.
pub fn blocks_of(nodes: &[Node]) -> impl DoubleEndedIterator<Item = Block> + Clone {
    nodes.iter().map(|&node| Block::from_u32(node))
}

/// Every instruction, in layout order.
pub fn all_insts(func: &Function) -> impl DoubleEndedIterator<Item = Value> {
    func.blocks().flat_map(|block| func.insts(block))
}

/// The instructions that `wanted` accepts, last first: the order in which splitting blocks at them is cheap.
pub fn find_insts(func: &Function, wanted: impl Fn(Value) -> bool) -> Vec<Value> {
    all_insts(func).rev().filter(|&inst| wanted(inst)).collect()
}

/// Steps through a block's instructions. The current one may be removed; those added after it are skipped.
pub struct Cursor(Option<Value>);

impl Cursor {
    pub fn new(func: &Function, block: Block) -> Self {
        Cursor(func.first_inst(block))
    }

    #[inline]
    pub fn advance(&mut self, func: &Function) -> Option<Value> {
        let inst = self.0?;
        self.0 = func.next_inst(inst);
        Some(inst)
    }
}

pub fn home(func: &Function, inst: Value) -> Block {
    func.block_of(inst).expect("the instruction is in a block")
}

/// The instruction after one that is no terminator.
pub fn following(func: &Function, inst: Value) -> Value {
    func.next_inst(inst).expect("a block ends in a terminator")
}

/// The first instruction of a block before which others may go.
pub fn block_start(func: &Function, block: Block) -> Value {
    let first = func.first_inst(block).expect("a block ends in a terminator");
    if func.opcode(first) == Opcode::LandingPad { following(func, first) } else { first }
}

/// Removes an instruction, whose uses become those of `new` once replacements are applied.
pub fn replace_inst(func: &mut Function, inst: Value, new: Value) {
    func.replace(inst, new);
    func.remove(inst);
}

/// Removes a block's terminator, and gives a builder for the next.
pub fn reopen<'a>(module: &'a Module, func: &'a mut Function, block: Block) -> Builder<'a> {
    let terminator = func.terminator(block);
    func.remove(terminator);
    Builder { span: func.span(terminator), ..Builder::at_end(module, func, block) }
}

/// Whether the alloca has one place in the frame for the whole call.
pub fn is_fixed_alloca(func: &Function, value: Value) -> bool {
    func.opcode(value) == Opcode::Alloca
        && func.block_of(value) == Some(Block::ENTRY)
        && func.as_uint(func.operand(value)).is_some()
}

/// A builder for the very start of the function.
pub fn at_entry<'a>(module: &'a Module, func: &'a mut Function) -> Builder<'a> {
    let first = block_start(func, Block::ENTRY);
    Builder::before(module, func, first)
}

/// A new fixed alloca for one `ty`.
pub fn add_slot(module: &Module, func: &mut Function, ty: Type) -> Value {
    at_entry(module, func).alloca(ty, module.types.align(ty))
}

pub fn load_slot(builder: &mut Builder, slot: Value) -> Value {
    let alloca = builder.func.alloca(slot);
    builder.load(alloca.ty, slot, alloca.align)
}

pub fn store_slot(builder: &mut Builder, slot: Value, value: Value) {
    let align = builder.func.alloca(slot).align;
    builder.store(slot, value, align);
}

/// Fills the graph, after dropping the blocks that the entry doesn't reach. One whose address is taken stays, empty.
pub fn prune_blocks(module: &Module, func: &mut Function, graph: &mut Graph) {
    graph.fill(func);
    if graph.reverse_postorder().len() == func.block_count() {
        return;
    }
    let mut kept: Vec<bool> = func.blocks().map(|block| graph.is_reachable(block.as_u32())).collect();
    for index in 0..func.labels.len() {
        let block = func.labels[index].1;
        if !std::mem::replace(&mut kept[block.as_u32() as usize], true) {
            while let Some(inst) = func.last_inst(block) {
                func.remove(inst);
            }
            func.set_params(block, &[]);
            Builder::at_end(module, func, block).unreachable();
        }
    }
    let order: Vec<Block> = func.blocks().filter(|block| kept[block.as_u32() as usize]).collect();
    func.reorder_blocks(&order);
    graph.fill(func);
}

/// Prunes the blocks and finds their dominators.
pub fn find_dominators(module: &Module, func: &mut Function, flow: &mut ControlFlow) {
    prune_blocks(module, func, &mut flow.graph);
    flow.dominators.compute(&flow.graph);
}

/// Calls `visit` with each parameter that an edge of `block` sets, and its argument.
pub fn for_each_edge_arg(func: &Function, block: Block, mut visit: impl FnMut(Value, Value)) {
    for &edge in func.edges(block) {
        func.params(edge.target).iter().zip(func.edge_args(edge)).for_each(|(&param, &arg)| visit(param, arg));
    }
}

/// Drops the block parameters that `keep` rejects, and their arguments.
pub fn retain_params(func: &mut Function, keep: impl Fn(Value) -> bool) {
    let shrinks: Vec<bool> = func.blocks().map(|block| !func.params(block).iter().all(|&param| keep(param))).collect();
    if !shrinks.contains(&true) {
        return;
    }
    for block in func.blocks() {
        for index in 0..func.edges(block).len() {
            let edge = func.edges(block)[index];
            if shrinks[edge.target.as_u32() as usize] {
                let pairs = func.params(edge.target).iter().zip(func.edge_args(edge));
                let args: ValueList = pairs.filter(|(param, _)| keep(**param)).map(|(_, &arg)| arg).collect();
                func.set_edge_args(block, index, &args);
            }
        }
    }
    for block in func.blocks().filter(|block| shrinks[block.as_u32() as usize]) {
        let params: ValueList = func.params(block).iter().copied().filter(|&param| keep(param)).collect();
        func.set_params(block, &params);
    }
}

/// Gives edge number `index` of `block` a new target and arguments.
pub fn redirect(func: &mut Function, block: Block, index: usize, target: Block, args: &[Value]) {
    func.edges_mut(block)[index].target = target;
    func.set_edge_args(block, index, args);
}

/// Puts an empty block on an edge that doesn't lead to a landing pad.
pub fn split_edge(module: &Module, func: &mut Function, block: Block, index: usize) -> Block {
    let edge = func.edges(block)[index];
    let (middle, args) = (func.add_block(), ValueList::from(func.edge_args(edge)));
    Builder::at_end(module, func, middle).jump(edge.target, &args);
    redirect(func, block, index, middle, &[]);
    middle
}

/// Leaves in a landing pad only its first instruction and a jump. The rest moves to the returned block, which takes
/// the pad's parameters and then the exception, and to which ordinary edges may lead.
pub fn separate_pad(module: &Module, func: &mut Function, pad: Block) -> Block {
    let landing = func.first_inst(pad).expect("a pad starts with a landingpad");
    let body = func.split_before(following(func, landing));
    let params = ValueList::from(func.params(pad));
    func.set_params(body, &params);
    func.set_params(pad, &[]);
    let mut args: ValueList = params.iter().map(|&param| func.add_param(pad, func.ty(param))).collect();
    let exception = func.add_param(body, func.ty(landing));
    replace_inst(func, landing, exception);
    args.push(append_copy(func, pad, landing));
    Builder::at_end(module, func, pad).jump(body, &args);
    body
}

/// A copy of an instruction, in no block. That of a call shares its details until it is retargeted.
pub fn copy_inst(func: &mut Function, inst: Value) -> Value {
    let operands = ValueList::from(func.operands(inst));
    let (opcode, ty, immediate, flags, span) =
        (func.opcode(inst), func.ty(inst), func.immediate(inst), func.flags(inst), func.span(inst));
    let copy = func.create(opcode, ty, &operands, immediate);
    func.set_flags(copy, flags);
    func.set_span(copy, span);
    if let Some(location) = func.debug_location(inst) {
        func.set_debug_location(copy, location);
    }
    copy
}

pub fn append_copy(func: &mut Function, block: Block, inst: Value) -> Value {
    let copy = copy_inst(func, inst);
    func.append(block, copy);
    copy
}

/// Whether an exception can come out of a plain call.
pub fn may_unwind(module: &Module, func: &Function, inst: Value) -> bool {
    use crate::ir::Intrinsic::{PatchPoint, Statepoint};
    func.opcode(inst) == Opcode::Call
        && func.intrinsic(inst).is_none_or(|intrinsic| matches!(intrinsic, Statepoint | PatchPoint))
        && func.as_inline_asm(func.callee(inst)).is_none()
        && func.call_info(inst).tail != TailKind::MustTail
        && !module.call_flags(func, inst).contains(FnFlags::NO_UNWIND)
}

/// Gives the function a personality routine, unless it has one.
pub fn adopt_personality(module: &Module, func: &Function, routine: impl FnOnce() -> GlobalId) {
    let function = module.global(func.id);
    if function.personality.is_none() {
        function.adopted_personality.get_or_init(routine);
    }
}

/// Turns a call into an invoke whose exceptions go to `pad`.
pub fn make_invoke(func: &mut Function, call: Value, pad: Block, args: &[Value]) {
    let (block, rest) = (home(func, call), func.split_before(following(func, call)));
    set_opcode(func, call, Opcode::Invoke);
    func.call_info_mut(call).tail = TailKind::None;
    func.add_edge(block, rest, &[]);
    func.add_edge(block, pad, args);
}

/// Turns an invoke into a call and a jump. Returns the edge to its landing pad, which is gone.
pub fn make_call(module: &Module, func: &mut Function, invoke: Value) -> Edge {
    let block = home(func, invoke);
    let [normal, unwind] = [0, 1].map(|index| func.edges(block)[index]);
    let args = ValueList::from(func.edge_args(normal));
    set_opcode(func, invoke, Opcode::Call);
    Builder::at_end(module, func, block).jump(normal.target, &args);
    unwind
}

fn set_opcode(func: &mut Function, inst: Value, opcode: Opcode) {
    let (operands, ty, immediate) = (ValueList::from(func.operands(inst)), func.ty(inst), func.immediate(inst));
    func.rewrite(inst, opcode, ty, &operands, immediate);
}

/// The last place for code on each way out of the function: before a return, its `musttail` call, or a resume.
pub fn exits(func: &Function) -> Vec<Value> {
    let is_tail_call =
        |&inst: &Value| func.opcode(inst) == Opcode::Call && func.call_info(inst).tail == TailKind::MustTail;
    let leaves = |&last: &Value| matches!(func.opcode(last), Opcode::Ret | Opcode::Resume);
    let terminators = func.blocks().map(|block| func.terminator(block)).filter(leaves);
    terminators.map(|last| func.previous_inst(last).filter(is_tail_call).unwrap_or(last)).collect()
}
