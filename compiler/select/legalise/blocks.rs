//! Machine blocks and the edges between them.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::Legaliser;
use crate::ir::{Block, Edge, Type};
use crate::mir;
use crate::select::build::{Parts, Test};
use crate::select::graph::{Extra, Id};
use crate::target::{MBlock, Op, Opcode, Operand, Symbol, Ty};

/// A block, and the arguments to enter it with.
#[derive(Clone)]
pub struct Destination {
    pub block: MBlock,
    args: Range<u32>,
    /// The block is the legaliser's own, so its frequency is the sum over its edges.
    is_extra: bool,
}

impl Legaliser<'_> {
    /// The first machine block of an IR block. Whoever asks has to add an edge to it.
    pub(super) fn machine_block(&mut self, block: Block) -> MBlock {
        let (flow, mir, node) = (self.flow, &mut *self.builder.mir, block.as_u32());
        *self.tables.blocks[block.index()].get_or_insert_with(|| {
            let loop_depth = flow.loops.depth(node).min(u16::MAX.into()) as u16;
            mir.blocks.push(mir::Block { frequency: flow.frequencies.of(node), loop_depth, ..mir::Block::default() })
        })
    }

    /// A new block that belongs to the current one's loop.
    pub(super) fn extra_block(&mut self) -> Destination {
        let loop_depth = self.mir.blocks[self.block].loop_depth;
        Destination {
            block: self.mir.blocks.push(mir::Block { loop_depth, ..mir::Block::default() }),
            args: 0..0,
            is_extra: true,
        }
    }

    pub(super) fn with_arguments(&mut self, destination: &Destination, arguments: &[Id]) -> Destination {
        let start = self.graph.lists.len() as u32;
        self.graph.lists.extend_from_slice(arguments);
        Destination { args: start..self.graph.lists.len() as u32, ..*destination }
    }

    /// Replaces an argument, unless it is there several times, in which case the others would be copies.
    pub(super) fn replace_argument(&mut self, destination: &Destination, old: Id, new: Id) {
        let arguments = &mut self.graph.lists[destination.args.start as usize..destination.args.end as usize];
        let mut matching = arguments.iter_mut().filter(|argument| **argument == old || **argument == new);
        if let (Some(only), None) = (matching.next(), matching.next()) {
            *only = new;
        }
    }

    pub(super) fn edge_arguments(&mut self, edge: Edge) -> Parts {
        let mut arguments = Parts::new();
        for &argument in self.func.edge_args(edge) {
            // An integer may yet become a reference, and the collector must not follow leftovers.
            arguments.extend(if self.func.is_managed { self.freeze(argument) } else { self.parts(argument) });
        }
        arguments
    }

    pub(super) fn entering(&mut self, block: Block, arguments: &[Id]) -> Destination {
        let block = self.machine_block(block);
        self.with_arguments(&Destination { block, args: 0..0, is_extra: false }, arguments)
    }

    pub(super) fn destination(&mut self, edge: Edge) -> Destination {
        let arguments = self.edge_arguments(edge);
        self.entering(edge.target, &arguments)
    }

    pub(super) fn add_edge(&mut self, to: &Destination, probability: f32) {
        let (block, mir) = (self.builder.block, &mut *self.builder.mir);
        mir.edges.push(mir::Edge { to: to.block, args: to.args.clone(), probability });
        mir.blocks[block].edges.end += 1;
        if to.is_extra && to.block != block {
            mir.blocks[to.block].frequency += (mir.blocks[block].frequency * probability).max(f32::MIN_POSITIVE);
        }
    }

    /// Ends the block with a `JUMP`, and leaves its edge to the caller.
    pub(super) fn end_with_jump(&mut self, to: MBlock) {
        let fixup = self.target.symbol_fixup(self.target.facts.jump).expect("a jump takes a label");
        self.pseudo(Opcode::JUMP, [Extra::Literal(Operand::Symbol(fixup, Symbol::block(to), 0))]);
        self.end_block();
    }

    pub(super) fn jump(&mut self, to: &Destination) {
        self.add_edge(to, 1.0);
        self.end_with_jump(to.block);
    }

    /// Two destinations with the same block have the same arguments.
    pub(super) fn branch(&mut self, test: Test, taken: &Destination, other: &Destination, probability: f32) {
        if taken.block == other.block {
            return self.jump(taken);
        }
        let ([condition, flags], label) = (self.flags(test), self.label(taken.block));
        self.required(Op::BrIf, Ty::Void, &[condition, flags, label]);
        self.add_edge(taken, probability);
        self.add_edge(other, 1.0 - probability);
        self.end_with_jump(other.block);
    }

    /// Branches, and goes on in a new block where the test fails.
    pub(super) fn branch_away(&mut self, test: Test, taken: &Destination, probability: f32) {
        let next = self.extra_block();
        self.branch(test, taken, &next, probability);
        self.start_block(next.block);
    }

    /// Gives the current block, which is still empty, more parameters.
    pub(super) fn add_params(&mut self, types: &[Ty]) -> Parts {
        let params: Parts = types.iter().map(|&ty| self.given(ty)).collect();
        let (block, graph) = (self.builder.block, &mut *self.builder.graph);
        if graph.blocks[block].params.is_empty() {
            graph.blocks[block].params.start = graph.lists.len() as u32;
        }
        graph.lists.extend_from_slice(&params);
        graph.blocks[block].params.end = graph.lists.len() as u32;
        params
    }

    pub(super) fn define_params(&mut self, block: Block) {
        for &param in self.func.params(block) {
            let (first_new, ty) = (self.graph.nodes.next_key(), self.func.ty(param));
            let types = self.part_types(ty);
            let parts = self.add_params(&types);
            if ty == Type::I1 {
                self.graph[parts[0]].bits = !1;
            }
            self.define_tracked(param, parts, first_new);
        }
        if self.options.optimise && self.flow.loops.is_header(block.as_u32()) {
            self.merge_counters(block);
        }
    }

    /// Repeats `body`, which takes the state and gives the next and whether to go round again. Gives the last state.
    pub(super) fn repeat(
        &mut self,
        initial: &[Id],
        probability: f32,
        body: impl FnOnce(&mut Self, &[Id]) -> (Parts, Test),
    ) -> Parts {
        let (head, done) = (self.extra_block(), self.extra_block());
        let (frequency, first) = (self.mir.blocks[self.block].frequency, self.with_arguments(&head, initial));
        self.jump(&first);
        self.mir.blocks[head.block].loop_depth += 1;
        self.mir.blocks[head.block].frequency = frequency / (1.0 - probability);
        self.start_block(head.block);
        let types: Vec<Ty> = initial.iter().map(|&value| self.ty(value)).collect();
        let state = self.add_params(&types);
        let (next, again) = body(self, &state);
        let back = Destination { is_extra: false, ..self.with_arguments(&head, &next) };
        self.branch(again, &back, &done, probability);
        self.start_block(done.block);
        next
    }
}
