//! Which values are live across which safepoints, found value by value. Only LLVM's spelling needs this.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::analysis::Graph;
use crate::ir::{Block, Function, Value};
use crate::transform::edit::{blocks_of, for_each_edge_arg};
use crate::transform::lists::{Links, Lists};

/// A position after every instruction of a block.
const END: u32 = u32::MAX;

/// For each safepoint, the values that `wanted` accepts and are read after it. Invokes must have no edge arguments.
pub fn live_across(
    func: &Function,
    graph: &Graph,
    wanted: impl Fn(Value) -> bool,
    is_safepoint: impl Fn(Value) -> bool,
) -> Links {
    let mut positions = SecondaryMap::<Value, u32>::new();
    let (mut uses, mut safepoints) = (Lists::<Value, (Block, u32)>::default(), Lists::<Block, Value>::default());
    let is_tracked = |value| wanted(value) && !func.is_constant(value);
    for block in func.blocks() {
        for (inst, position) in func.insts(block).zip(1..) {
            positions[inst] = position;
            func.operands(inst).iter().filter(|&&it| is_tracked(it)).for_each(|&it| uses.push(it, (block, position)));
            if is_safepoint(inst) {
                safepoints.push(block, inst);
            }
        }
        for_each_edge_arg(func, block, |_, arg| {
            if is_tracked(arg) {
                uses.push(arg, (block, END))
            }
        });
    }
    let (mut live, mut needed_until) = (Links::default(), SecondaryMap::<Block, u32>::new());
    for value in (0..func.value_count()).rev().map(Value::new) {
        let (mut pending, mut reached) = (uses.of(value).collect::<Vec<_>>(), Vec::new());
        let home = func.block_of(value).unwrap_or(Block::ENTRY);
        while let Some((block, position)) = pending.pop() {
            if needed_until[block] == 0 {
                reached.push(block);
                pending.extend(
                    blocks_of(graph.predecessors(block.as_u32())).filter(|_| block != home).map(|it| (it, END)),
                );
            }
            needed_until[block] = needed_until[block].max(position);
        }
        for block in reached {
            let span = if block == home { positions[value] + 1 } else { 0 }..std::mem::take(&mut needed_until[block]);
            safepoints
                .of(block)
                .filter(|&call| span.contains(&positions[call]))
                .for_each(|call| live.push(call, value));
        }
    }
    live
}
