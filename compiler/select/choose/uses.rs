//! Finds the nodes that are needed, and counts their uses.
//!
//! One backward sweep meets most nodes after all of their users. Only what a loop carries round is found to be needed
//! after the sweep has passed it.

use cranelift_entity::EntityRef;

use crate::analysis::refill;
use crate::mir;
use crate::select::graph::{Extra, Graph, Id};
use crate::target::{Op, Ty};

#[derive(Clone, Copy, Default)]
pub struct Use {
    /// Saturating.
    pub count: u8,
    /// Some user wants it in a register, and not just as part of an address.
    pub as_value: bool,
    pub on_edge: bool,
    /// Some user is not a comparison.
    pub beyond_flags: bool,
    /// Some user adds a constant to it.
    pub is_displaced: bool,
}

#[derive(Default)]
pub struct Uses {
    by_node: Vec<Use>,
    /// The index of the node that the sweep has reached.
    position: usize,
    /// Needed nodes that it has passed.
    pending: Vec<Id>,
    /// By parameter, one more than the index of its last entry in `arguments`.
    last_argument: Vec<u32>,
    /// An argument, and the one before it for the same parameter.
    arguments: Vec<(Id, u32)>,
}

/// Which operand of an operation is an address.
fn address_operand(op: Op) -> Option<usize> {
    match op {
        Op::Store | Op::Store8 | Op::Store16 => Some(1),
        Op::Prefetch => Some(0),
        _ => op.reads_memory().then_some(0),
    }
}

impl Uses {
    #[inline]
    pub fn of(&self, id: Id) -> Use {
        self.by_node[id.index()]
    }

    pub fn compute(&mut self, graph: &Graph, mir: &mir::Function) {
        refill(&mut self.by_node, graph.nodes.len(), Use::default());
        refill(&mut self.last_argument, graph.nodes.len(), 0);
        self.arguments.clear();
        for edge in &mir.edges {
            for (&param, &argument) in graph.list(&graph.blocks[edge.to].params).iter().zip(graph.list(&edge.args)) {
                self.arguments.push((argument, self.last_argument[param.index()]));
                self.last_argument[param.index()] = self.arguments.len() as u32;
            }
        }
        for (id, node) in graph.nodes.iter().rev() {
            if !(node.is_pinned | (self.of(id).count > 0) & !node.floats) {
                continue;
            }
            self.position = id.index();
            self.visit(graph, id);
            while let Some(id) = self.pending.pop() {
                self.visit(graph, id);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, graph: &Graph, id: Id, as_value: bool, user: Ty) {
        let entry = &mut self.by_node[id.index()];
        if id.index() > self.position && entry.count == 0 && !graph[id].is_pinned && !graph[id].floats {
            self.pending.push(id);
        }
        entry.count = entry.count.saturating_add(1);
        entry.as_value |= as_value;
        entry.beyond_flags |= user != Ty::Flags;
    }

    #[inline(always)]
    fn visit(&mut self, graph: &Graph, id: Id) {
        let node = &graph[id];
        let address = if let Some((base, _)) = graph.with_constant(id, Op::Add) {
            self.by_node[base.index()].is_displaced = true;
            Some(0)
        } else {
            address_operand(node.op)
        };
        // Counting uses of `Id::NONE` too is cheaper than a loop whose length can't be predicted.
        let [first, second, third, fourth] = node.args;
        self.add(graph, first, address != Some(0), node.ty);
        self.add(graph, second, address != Some(1), node.ty);
        if third != Id::NONE {
            self.add(graph, third, true, node.ty);
            self.add(graph, fourth, true, node.ty);
        }
        if let Some(attachment) = graph.attachment(id) {
            for extra in graph.extras_of(attachment) {
                if let Extra::Input(value, ..) | Extra::Recorded(value, _) = *extra {
                    self.add(graph, value, true, node.ty);
                }
            }
        } else if node.op == Op::Given {
            let mut link = self.last_argument[id.index()];
            while link != 0 {
                let argument;
                (argument, link) = self.arguments[link as usize - 1];
                self.add(graph, argument, true, node.ty);
                self.by_node[argument.index()].on_edge = true;
            }
        }
    }
}
