//! Puts the cases of a long switch in the order of their values.
//!
//! Blocks are selected in the order of the edges, and later passes meet them in the order of the search. Where a
//! function outgrows the cache, they miss it at every arm unless the two agree.

use crate::ir::{Function, Opcode, Value};

const FEW_CASES: usize = 1024;

#[inline]
pub fn is_long(func: &Function, switch: Value) -> bool {
    func.switch_cases(switch).len() > FEW_CASES
}

pub fn sort_long_switches(func: &mut Function) {
    for block in func.blocks() {
        let switch = func.terminator(block);
        if func.opcode(switch) != Opcode::Switch || !is_long(func, switch) {
            continue;
        }
        let edges = func.edges(block)[1..].iter().copied();
        let mut cases: Vec<_> = func.switch_cases(switch).iter().copied().zip(edges).collect();
        cases.sort_by_cached_key(|&(value, _)| func.as_int(value));
        for ((value, edge), position) in cases.into_iter().zip(1..) {
            func.operands_mut(switch)[position] = value;
            func.edges_mut(block)[position] = edge;
        }
    }
}
