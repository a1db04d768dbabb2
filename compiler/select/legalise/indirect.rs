//! `indirectbr`. The address of a block is that of a stub, which one indirect jump alone can reach, so that moves for
//! the edge have a place. When all of a function's `indirectbr`s list the same blocks, they share that jump.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Legaliser;
use super::blocks::Destination;
use crate::ir::{Block, BlockLabel, Edge, Opcode, Value};
use crate::select::build::Parts;
use crate::select::graph::{Id, SymbolRef};
use crate::target::{Condition, Op, Symbol, Ty};

#[derive(Default)]
pub struct Dispatch {
    shape: Shape,
    /// The block with the shared jump, and the targets in the order of its parameters.
    shared: Option<(Destination, Vec<Block>)>,
    stubs: FxHashMap<Block, Destination>,
    labels: FxHashMap<BlockLabel, Block>,
}

#[derive(Clone, Copy, Default)]
enum Shape {
    #[default]
    Single,
    Uniform,
    Mixed,
}

type Targets = IndexMap<Block, Edge, FxBuildHasher>;

impl Legaliser<'_> {
    /// Gives every target of an `indirectbr` its stub, so that its address can be taken before the jump is reached.
    pub(super) fn plan_dispatch(&mut self) {
        let func = self.func;
        let blocks = self.flow.graph.reverse_postorder().iter().map(|&block| Block::from_u32(block));
        let mut first = None;
        for source in blocks.filter(|&block| func.opcode(func.terminator(block)) == Opcode::IndirectBr) {
            let targets: FxHashSet<Block> = func.successors(source).collect();
            self.dispatch.shape = match (&first, self.dispatch.shape) {
                (None, _) => Shape::Single,
                (Some(first), Shape::Single | Shape::Uniform) if *first == targets => Shape::Uniform,
                _ => Shape::Mixed,
            };
            first.get_or_insert(targets);
            for target in func.successors(source) {
                if !self.dispatch.stubs.contains_key(&target) {
                    let stub = self.extra_block();
                    self.dispatch.stubs.insert(target, stub);
                }
            }
        }
        for &(label, block) in &func.labels {
            if let Some(stub) = self.dispatch.stubs.get(&block) {
                self.builder.mir.blocks[stub.block].address_of = Some(label.0);
                self.dispatch.labels.insert(label, block);
            }
        }
    }

    fn stub_address(&mut self, block: Block) -> Id {
        self.builder.local_address(SymbolRef::new(Symbol::block(self.dispatch.stubs[&block].block), 1))
    }

    /// A block that nothing jumps to has no code of its own, and gets the address of its function.
    pub(super) fn label_address(&mut self, label: BlockLabel) -> Id {
        match self.dispatch.labels.get(&label) {
            Some(&block) => self.stub_address(block),
            None => self.global_address(self.func.id),
        }
    }

    pub(super) fn lower_indirect_branch(&mut self, inst: Value) {
        let address = self.one(self.func.operand(inst));
        let targets: Targets = self.func.edges(self.source).iter().map(|&edge| (edge.target, edge)).collect();
        match self.dispatch.shape {
            Shape::Single => {
                let arrivals = targets.values().map(|&edge| (edge.target, Some(self.edge_arguments(edge)))).collect();
                self.jump_to_stubs(address, arrivals);
            }
            Shape::Uniform => self.share_jump(address, &targets),
            Shape::Mixed => self.compare_addresses(address, &targets),
        }
    }

    /// Ends the block with the jump, and adds the stubs. One without arguments for its target is never entered.
    fn jump_to_stubs(&mut self, address: Id, arrivals: Vec<(Block, Option<Parts>)>) {
        self.required(Op::BrIndirect, Ty::Void, &[address]);
        let stubs: Vec<Destination> = arrivals.iter().map(|(target, _)| self.dispatch.stubs[target].clone()).collect();
        stubs.iter().for_each(|stub| self.add_edge(stub, 1.0 / stubs.len() as f32));
        self.end_block();
        for (stub, (target, arguments)) in stubs.iter().zip(arrivals) {
            self.mir.blocks[stub.block].loop_depth = self.flow.loops.depth(target.as_u32()) as u16;
            self.start_block(stub.block);
            if let Some(arguments) = arguments {
                let to = self.entering(target, &arguments);
                self.jump(&to);
            } else {
                self.required(Op::Trap, Ty::Void, &[]);
                self.end_unreachable();
            }
        }
    }

    fn share_jump(&mut self, address: Id, targets: &Targets) {
        let is_first = self.dispatch.shared.is_none();
        let (shared, order) =
            self.dispatch.shared.take().unwrap_or_else(|| (self.extra_block(), targets.keys().copied().collect()));
        let lists: Vec<Parts> = order.iter().map(|target| self.edge_arguments(targets[target])).collect();
        let arguments: Vec<Id> = std::iter::once(address).chain(lists.iter().flatten().copied()).collect();
        let to = self.with_arguments(&shared, &arguments);
        self.jump(&to);
        if is_first {
            self.start_block(shared.block);
            let address = self.add_params(&[Ty::I64])[0];
            let arrivals =
                order.iter().zip(&lists).map(|(&target, list)| (target, Some(self.params_like(list)))).collect();
            self.jump_to_stubs(address, arrivals);
        }
        self.dispatch.shared = Some((shared, order));
    }

    fn params_like(&mut self, values: &[Id]) -> Parts {
        let types: Vec<Ty> = values.iter().map(|&value| self.ty(value)).collect();
        self.add_params(&types)
    }

    /// A shared jump would let one `indirectbr` reach the targets of another, whose values it doesn't have.
    fn compare_addresses(&mut self, address: Id, targets: &Targets) {
        for (index, (block, &edge)) in targets.iter().enumerate() {
            let label = self.stub_address(*block);
            let (test, to) = (self.compare(Condition::Eq, address, label), self.destination(edge));
            self.branch_away(test, &to, 1.0 / (targets.len() - index) as f32);
        }
        let is_unclaimed = |block: &&Block| self.graph.blocks[self.dispatch.stubs[*block].block].nodes.is_empty();
        let unclaimed: Vec<_> = targets.keys().filter(is_unclaimed).map(|&block| (block, None)).collect();
        if unclaimed.is_empty() { self.end_unreachable() } else { self.jump_to_stubs(address, unclaimed) }
    }
}
