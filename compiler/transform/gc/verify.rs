//! Finds a use of a reference that an explicit statepoint may have moved and that was not relocated.
//!
//! As in LLVM, a stale pointer may still be offset, merged and compared with a constant. What that gives is stale too.

use super::explicit::is_statepoint;
use crate::analysis::ControlFlow;
use crate::error::{Error, Result};
use crate::ir::{Function, Opcode, Value};
use crate::transform::edit::{all_insts, blocks_of, for_each_edge_arg};
use crate::transform::epochs::Epochs;
use crate::transform::lists::Links;

pub fn verify_relocations(func: &Function, flow: &mut ControlFlow) -> Result<()> {
    if !all_insts(func).any(|inst| is_statepoint(func, inst)) {
        return Ok(());
    }
    flow.graph.fill(func);
    flow.dominators.compute(&flow.graph);
    let epochs = Epochs::find(func, flow, |inst| is_statepoint(func, inst));
    let blocks = blocks_of(flow.graph.reverse_postorder());
    let insts = blocks.clone().flat_map(|block| func.insts(block));
    let is_reference = |value: Value| func.ty(value).is_reference() && !func.is_constant(value);

    // Each entry is a value, one that it is made from, and when that is read.
    let mut flows = Vec::new();
    for inst in insts.clone().filter(|&inst| only_forwards(func, inst)) {
        flows.push((inst, func.operand(inst), epochs.reading(inst)));
    }
    for block in blocks {
        for_each_edge_arg(func, block, |param, arg| flows.push((param, arg, epochs.leaving(func, block))));
    }
    let mut users = Links::default();
    flows.iter().for_each(|&(user, source, _)| users.push(source, user));
    let is_source =
        |&value: &Value| is_reference(value) && func.opcode(value) != Opcode::Param && !only_forwards(func, value);
    let movable = users.closure(func.args().chain(insts.clone()).filter(is_source).collect());
    let outdated =
        flows.iter().filter(|&&(_, source, epoch)| movable.contains(source) && epochs.defining(source) != epoch);
    let stale = users.closure(outdated.map(|flow| flow.0).collect());

    let is_stale = |inst, value| {
        stale.contains(value) || (movable.contains(value) && epochs.defining(value) != epochs.reading(inst))
    };
    let mut readers = insts.filter(|&inst| !only_forwards(func, inst) && !compares_with_constant(func, inst));
    readers.find(|&inst| func.operands(inst).iter().any(|&operand| is_stale(inst, operand))).map_or(Ok(()), |inst| {
        Err(Error::at(func.span(inst), "this uses an unrelocated reference, which a statepoint may have moved")
            .help("list it in the statepoint's \"gc-live\" bundle, and use the result of `gc.relocate`"))
    })
}

fn only_forwards(func: &Function, inst: Value) -> bool {
    matches!(func.opcode(inst), Opcode::GetElementPtr | Opcode::Bitcast) && func.ty(inst).is_reference()
}

fn compares_with_constant(func: &Function, inst: Value) -> bool {
    func.opcode(inst) == Opcode::ICmp && func.operands(inst).iter().any(|&operand| func.is_constant(operand))
}
