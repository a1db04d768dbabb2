//! Puts the moves of each edge at the bottom of its source, at the top of its target, or in a block of their own.

use super::Rewriter;
use crate::analysis::{Edge, Node};
use crate::mir::{self, Block};
use crate::regalloc::NONE;
use crate::regalloc::places::Place;
use crate::regalloc::transfers::is_in_web;
use crate::target::{MBlock, Opcode, Operand, RegSet, Symbol};

/// An edge that runs less often than this for each call shares its block with others that have the same moves.
const SHARED_BELOW: f32 = 0.5;

impl Rewriter<'_> {
    /// The index of an edge in the function.
    fn edge_index(&self, edge: Edge) -> usize {
        let graph = &self.allocation.layout.graph;
        self.func.blocks[MBlock::from_u32(graph.source(edge))].edges.start as usize + graph.successor_index(edge)
    }

    /// Whether a block's only way on is a plain jump.
    fn just_jumps(&self, block: Node) -> bool {
        let last = self.allocation.layout.block(block).numbered().end - 1;
        self.func.insts[last as usize].opcode == Opcode::JUMP
    }

    /// Returns whether the edge has moves, which are then the sequencer's steps.
    fn sequence_edge(&mut self, edge: Edge) -> bool {
        let (layout, places) = (self.allocation.layout, self.allocation.places);
        let params = self.func.blocks[MBlock::from_u32(layout.graph.target(edge))].params.clone();
        if params.is_empty() && self.allocation.transfers.on_edge(edge).next().is_none() {
            return false;
        }
        let last = layout.block(layout.graph.source(edge)).span.end - 1;
        let first = layout.block(layout.graph.target(edge)).span.start;
        for transfer in self.allocation.transfers.on_edge(edge) {
            self.add_move(transfer.value, last, transfer.owner, transfer.to);
        }
        for (arg, param) in self.func.edges[self.edge_index(edge)].args.clone().zip(params) {
            let (arg, param) = (self.func.vreg_lists[arg as usize], self.func.vreg_lists[param as usize]);
            let web = places.values[param].web;
            if web == NONE {
                continue;
            }
            let to = places.at(param, first);
            // The stores within a web are among the transfers.
            if matches!(to, Place::Register(_)) || !is_in_web(places, arg, web, last) {
                self.add_move(arg, last, param, to);
            }
        }
        let has_moves = !self.out.sequencer.is_empty();
        if has_moves {
            self.flags_are_live = false;
            self.sequence(first, RegSet::EMPTY);
        }
        has_moves
    }

    pub(super) fn moves_at_top(&mut self, block: Node) {
        let graph = &self.allocation.layout.graph;
        if let &[edge] = graph.incoming(block)
            && !self.just_jumps(graph.source(edge))
            && self.sequence_edge(edge)
        {
            self.write_steps();
        }
    }

    pub(super) fn moves_at_bottom(&mut self, block: Node) {
        if self.sequence_edge(self.allocation.layout.graph.outgoing(block).start) {
            self.write_steps();
        }
    }

    /// Gives blocks to the critical edges of a block that has just been written.
    pub(super) fn split_edges(&mut self, block: Node) {
        let graph = &self.allocation.layout.graph;
        if self.just_jumps(block) {
            return;
        }
        let mut is_redirected = false;
        for edge in graph.outgoing(block) {
            if graph.incoming(graph.target(edge)).len() > 1 && self.sequence_edge(edge) {
                let index = self.edge_index(edge);
                self.func.edges[index].to = self.edge_block(edge);
                is_redirected = true;
            }
        }
        if is_redirected {
            self.redirect_branches(block);
        }
    }

    /// A block that makes the sequencer's steps, and goes on to an edge's target.
    fn edge_block(&mut self, edge: Edge) -> MBlock {
        let layout = self.allocation.layout;
        let (source, target) = (layout.graph.source(edge), layout.graph.target(edge));
        let (to, frequency) = (MBlock::from_u32(target), layout.edge_frequency(edge));
        let (new, is_landing_pad) = (self.func.blocks.next_key(), self.func.blocks[to].is_landing_pad);
        if is_landing_pad || frequency < SHARED_BELOW {
            let shared = *self.out.edge_blocks.entry((target, self.out.sequencer.steps.clone())).or_insert(new);
            if shared != new {
                self.func.blocks[shared].frequency += frequency;
                self.stats.shared_edges += 1;
                return shared;
            }
        }
        let start = self.out.insts.len() as u32;
        if is_landing_pad {
            self.push_new(Opcode::INCOMING, self.out.operands.len());
        }
        self.write_steps();
        let target = self.func.target;
        self.out.operands.push(target.symbol_operand(target.facts.jump, Symbol::block(to), 0));
        self.push_new(Opcode::JUMP, self.out.operands.len() - 1);
        let edges = self.func.edges.len() as u32;
        self.func.edges.push(mir::Edge { to, args: 0..0, probability: 1.0 });
        self.func.order.push(new);
        self.stats.split_edges += 1;
        self.func.blocks.push(Block {
            insts: start..self.out.insts.len() as u32,
            edges: edges..edges + 1,
            frequency,
            loop_depth: self.func.blocks[to].loop_depth.min(self.func.blocks[MBlock::from_u32(source)].loop_depth),
            is_landing_pad,
            ..Block::default()
        })
    }

    /// Brings a block's branches and jump table in step with its edges.
    fn redirect_branches(&mut self, block: Node) {
        let (graph, id) = (&self.allocation.layout.graph, MBlock::from_u32(block));
        let redirected = &mut self.out.redirected;
        redirected.resize(redirected.len().max(graph.node_count()), id);
        for (&old, new) in graph.successors(block).iter().zip(self.func.edges_of(id)) {
            redirected[old as usize] = new.to;
        }
        if let Some(table) = self.func.blocks[id].jump_table {
            let entries = &mut self.func.jump_tables[table as usize];
            return entries.iter_mut().for_each(|entry| *entry = redirected[entry.as_u32() as usize]);
        }
        let end = self.func.blocks[id].insts.end as usize;
        for inst in self.out.insts[end - 2..end].iter().filter(|inst| inst.site.is_none()) {
            for operand in &mut self.out.operands[inst.operand_range()] {
                if let Operand::Symbol(_, symbol, _) = operand
                    && let Some(old) = symbol.as_block()
                {
                    *symbol = Symbol::block(redirected[old.as_u32() as usize]);
                }
            }
        }
    }
}
