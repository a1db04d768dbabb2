//! How often each block runs per call, from the edges' probabilities.
//!
//! Loops are solved from the inside out. A node's frequency is kept relative to the header of its loop, and a header's
//! relative to the next header out, so an edge that leaves many loops at once is weighed by one compressed walk.

use super::{Edge, Graph, Loops, NONE, Node, present, refill};

/// The iterations assumed of a loop that hardly ever ends.
const MOST_ITERATIONS: f64 = 4096.0;

/// Results lie between this and its inverse, so that sums and products of two stay finite and above zero.
const LIMIT: f64 = 1e15;

/// Keeps the products along a nest of any depth finite.
const INTERMEDIATE_LIMIT: f64 = 1e150;

#[derive(Default)]
pub struct Frequencies {
    frequencies: Vec<f32>,
    ratios: Vec<Ratio>,
    /// For each loop, and last for the function, a list of its own nodes and inner headers in reverse postorder.
    first_member: Vec<Node>,
    next_member: Vec<Node>,
    path: Vec<Node>,
}

/// The node runs `factor` times for each run of `anchor`. With no anchor, `factor` is a header's number of iterations.
#[derive(Clone, Copy)]
struct Ratio {
    anchor: Node,
    factor: f64,
}

impl Frequencies {
    pub fn compute(&mut self, graph: &Graph, loops: &Loops) {
        refill(&mut self.frequencies, graph.node_count(), 0.0);
        if loops.count() == 0 {
            return self.solve_acyclic(graph);
        }
        refill(&mut self.ratios, graph.node_count(), Ratio { anchor: NONE, factor: 1.0 });
        self.list_members(graph, loops);
        for id in (0..loops.count()).rev() {
            let header = loops.header(id as u32);
            self.solve_members(graph, loops, id, header);
            let back_edges = graph.incoming(header).iter().copied().filter(|&edge| graph.is_back_edge(edge));
            let repeat = self.flow(graph, back_edges);
            self.ratios[header as usize].factor = 1.0 / (1.0 - repeat).max(1.0 / MOST_ITERATIONS);
        }
        self.solve_members(graph, loops, loops.count(), graph.entry());
        let entry = self.ratios[graph.entry() as usize].factor;
        for &node in graph.reverse_postorder() {
            self.frequencies[node as usize] = (entry * self.relative(node)).clamp(1.0 / LIMIT, LIMIT) as f32;
        }
    }

    fn solve_acyclic(&mut self, graph: &Graph) {
        self.frequencies[graph.entry() as usize] = 1.0;
        for &node in graph.reverse_postorder() {
            let frequency = self.frequencies[node as usize].max((1.0 / LIMIT) as f32);
            self.frequencies[node as usize] = frequency;
            for (&successor, probability) in graph.successors(node).iter().zip(graph.probabilities(node)) {
                self.frequencies[successor as usize] += frequency * probability;
            }
        }
    }

    fn list_members(&mut self, graph: &Graph, loops: &Loops) {
        refill(&mut self.first_member, loops.count() + 1, NONE);
        self.next_member.resize(graph.node_count(), NONE);
        for &node in graph.reverse_postorder()[1..].iter().rev() {
            let list = loops.enclosing(node).map_or(loops.count(), |id| id as usize);
            self.next_member[node as usize] = std::mem::replace(&mut self.first_member[list], node);
        }
    }

    fn solve_members(&mut self, graph: &Graph, loops: &Loops, list: usize, anchor: Node) {
        let mut next = self.first_member[list];
        while let Some(node) = present(next) {
            let entering = self.flow(graph, loops.entries(graph, node));
            let ratio = &mut self.ratios[node as usize];
            *ratio = Ratio { anchor, factor: (ratio.factor * entering).min(INTERMEDIATE_LIMIT) };
            next = self.next_member[node as usize];
        }
    }

    fn flow(&mut self, graph: &Graph, edges: impl Iterator<Item = Edge>) -> f64 {
        edges.map(|edge| self.relative(graph.source(edge)) * f64::from(graph.probability(edge))).sum()
    }

    /// The node's frequency relative to the outermost header solved so far.
    fn relative(&mut self, mut node: Node) -> f64 {
        while let Some(anchor) = present(self.ratios[node as usize].anchor) {
            self.path.push(node);
            node = anchor;
        }
        let mut factor = 1.0;
        while let Some(below) = self.path.pop() {
            factor = (factor * self.ratios[below as usize].factor).min(INTERMEDIATE_LIMIT);
            self.ratios[below as usize] = Ratio { anchor: node, factor };
        }
        factor
    }

    /// Runs of the node per call of the function: between 1e-15 and 1e15, or zero if it is unreachable.
    #[inline]
    pub fn of(&self, node: Node) -> f32 {
        self.frequencies[node as usize]
    }

    /// Every node's frequency, indexed by node.
    #[inline]
    pub fn all(&self) -> &[f32] {
        &self.frequencies
    }
}
