//! Inverts conditional branches, so that the jump after each is to the next block, or else the rarer of the two.

use super::edit::relabel;
use crate::mir::Function;
use crate::target::{Condition, MBlock, Operand, OperandKind, Target};

pub(super) fn favour_next_block(func: &mut Function) {
    for index in 0..func.order.len() {
        let (block, next) = (func.order[index], func.order.get(index + 1).copied());
        let Some(branch) = func.conditional_branch(block) else { continue };
        let [taken, other] = func.edges_of(block) else { continue };
        if Some(taken.to) == next || Some(other.to) != next && other.probability > taken.probability {
            invert(func, block, branch);
        }
    }
}

/// Leaves the branch alone if the target has no opposite for it.
fn invert(func: &mut Function, block: MBlock, branch: usize) {
    let target = func.target;
    let (taken, other) = (func.edges_of(block)[0].to, func.edges_of(block)[1].to);
    let inst = &mut func.insts[branch];
    let operands = &mut func.operands[inst.operand_range()];
    if let Some(opposite) = target[inst.opcode].opposite {
        inst.opcode = opposite;
        target.retag_symbol(opposite, operands);
    } else if !flip_condition(target, target[inst.opcode].operands, operands) {
        return;
    }
    relabel(operands, |_| other);
    relabel(&mut func.operands[func.insts[branch + 1].operand_range()], |_| taken);
    func.edges_of_mut(block).swap(0, 1);
}

fn flip_condition(target: &Target, kinds: &[OperandKind], operands: &mut [Operand]) -> bool {
    for (index, kind) in kinds.iter().enumerate() {
        let operand = &mut operands[target.width_of(&kinds[..index])];
        if let (OperandKind::Immediate(kind), Operand::Imm(condition)) = (*kind, *operand)
            && target[kind].is_condition
        {
            let opposite = Condition::ALL[condition.get() as usize].opposite() as i64;
            let fits = (target[kind].fits)(opposite);
            if fits {
                *operand = Operand::imm(opposite);
            }
            return fits;
        }
    }
    false
}
