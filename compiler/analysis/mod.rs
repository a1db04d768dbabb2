//! Facts about control flow, computed on one plain graph that both IRs fill.
//!
//! Each analysis is a value that is recomputed in place, so its buffers serve function after function. None recurses,
//! and none is worse than `edges * log(nodes)`.

mod dominators;
mod estimate;
mod frequency;
mod graph;
mod loops;
#[cfg(test)]
mod tests;
mod verify;

pub use dominators::Dominators;
pub use frequency::Frequencies;
pub use graph::{Edge, Graph, Node};
pub use loops::{Loop, Loops};
pub use verify::{Verifier, verify};

/// Marks an empty entry in a table of nodes, edges or loops.
const NONE: u32 = u32::MAX;

fn present(entry: u32) -> Option<u32> {
    (entry != NONE).then_some(entry)
}

/// Makes `table` hold `len` copies of `value`, keeping its allocation.
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}

/// A graph and all that is derived from it, for users that want everything.
#[derive(Default)]
pub struct ControlFlow {
    pub graph: Graph,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
    /// For each block, how likely it is to run, judged by where it leads.
    warmth: Vec<f32>,
}

impl ControlFlow {
    /// Derives dominators, loops and frequencies from `graph`, which must be finished.
    pub fn compute(&mut self) {
        self.dominators.compute(&self.graph);
        self.loops.compute(&self.graph);
        self.frequencies.compute(&self.graph, &self.loops);
    }
}
