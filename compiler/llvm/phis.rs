//! Turns phis into block parameters: each incoming value becomes an argument of the edges from its block.

use std::ops::Range;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;

use crate::analysis::refill;
use crate::error::{Error, Result};
use crate::ir::{Block, Function, Value};

/// The phis of the function being read.
#[derive(Default)]
pub struct Phis {
    /// The incoming blocks and values of all phis, in input order.
    pub incoming: Vec<(Block, Value)>,
    /// Where each phi's part of `incoming` ends.
    ends: Vec<u32>,
    /// The edges into blocks with phis, grouped by target: each one's source, and its position there.
    edges: Vec<(Block, u32)>,
    edges_end: Vec<u32>,
    /// For each predecessor of the block at hand, its first edge to that block.
    first_edge: Vec<u32>,
    /// The arguments of those edges, a row for each.
    args: Vec<Value>,
}

impl Phis {
    pub fn clear(&mut self) {
        self.incoming.clear();
        self.ends.clear();
    }

    /// Ends the list of incoming values of a phi.
    pub fn end_phi(&mut self) {
        self.ends.push(self.incoming.len() as u32);
    }

    /// Gives every edge its arguments. All edges and incoming blocks name blocks that exist.
    pub fn lower(&mut self, func: &mut Function) -> Result<()> {
        if self.ends.is_empty() {
            return Ok(());
        }
        self.group_edges(func);
        refill(&mut self.first_edge, func.block_count(), u32::MAX);
        let (mut phi, mut start) = (0, 0);
        for block in func.blocks() {
            let (count, end) = (func.params(block).len(), self.edges_end[block.index()] as usize);
            if count > 0 {
                self.lower_block(func, block, phi, start..end)?;
            }
            (phi, start) = (phi + count, end);
        }
        Ok(())
    }

    fn group_edges(&mut self, func: &Function) {
        let edges = || {
            let numbered = |block| func.successors(block).zip(0..).map(move |(target, index)| (target, block, index));
            func.blocks().flat_map(numbered).filter(|edge| !func.params(edge.0).is_empty())
        };
        refill(&mut self.edges_end, func.block_count(), 0);
        edges().for_each(|(target, ..)| self.edges_end[target.index()] += 1);
        let mut total = 0;
        for count in &mut self.edges_end {
            total += std::mem::replace(count, total);
        }
        refill(&mut self.edges, total as usize, (Block::ENTRY, 0));
        edges().for_each(|(target, source, index)| {
            let next = &mut self.edges_end[target.index()];
            self.edges[*next as usize] = (source, index);
            *next += 1;
        });
    }

    fn lower_block(&mut self, func: &mut Function, block: Block, first_phi: usize, edges: Range<usize>) -> Result<()> {
        let (edges, params) = (&self.edges[edges], func.params(block));
        let mismatch = |param| {
            Error::at(func.span(param), "a phi needs exactly one incoming value for each edge from a predecessor")
        };
        let start_of = |phi: usize| phi.checked_sub(1).map_or(0, |previous| self.ends[previous] as usize);
        let incoming = |column: usize| &self.incoming[start_of(first_phi + column)..start_of(first_phi + column + 1)];
        // This comes first, so that the table of arguments is no larger than the input.
        if let Some(column) = (0..params.len()).find(|&column| incoming(column).len() != edges.len()) {
            return Err(mismatch(params[column]));
        }
        for (row, &(source, _)) in edges.iter().enumerate().rev() {
            self.first_edge[source.index()] = row as u32;
        }
        refill(&mut self.args, edges.len() * params.len(), Value::reserved_value());
        for (column, &param) in params.iter().enumerate() {
            for &(source, value) in incoming(column) {
                let row = self.first_edge[source.index()] as usize;
                if edges.get(row).is_none_or(|edge| edge.0 != source) {
                    return Err(Error::at(func.span(param), "an incoming block of the phi is not a predecessor"));
                }
                let arg = &mut self.args[row * params.len() + column];
                if arg.is_reserved_value() {
                    *arg = value;
                } else if !is_same(func, *arg, value) {
                    return Err(mismatch(param));
                }
            }
        }
        let width = params.len();
        let row_of = |source: Block| &self.args[self.first_edge[source.index()] as usize * width..][..width];
        if let Some(column) = edges.iter().find_map(|edge| row_of(edge.0).iter().position(Value::is_reserved_value)) {
            return Err(mismatch(params[column]));
        }
        for &(source, index) in edges {
            func.set_edge_args(source, index as usize, row_of(source));
        }
        Ok(())
    }
}

/// Constants with operands are not interned, so equal ones may be different nodes.
fn is_same(func: &Function, a: Value, b: Value) -> bool {
    let (x, y) = (func.operation(a), func.operation(b));
    a == b
        || [a, b].iter().all(|&value| func.is_constant(value))
            && (x.opcode, x.ty, x.immediate, x.operands.len()) == (y.opcode, y.ty, y.immediate, y.operands.len())
            && x.operands.iter().zip(y.operands).all(|(&a, &b)| is_same(func, a, b))
}
