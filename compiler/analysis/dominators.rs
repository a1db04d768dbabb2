//! The dominator tree, by the semi-NCA method.
//!
//! Each node also points at one far ancestor, chosen as in a skew-binary list. That bounds every walk up the tree,
//! those of the construction included, by the logarithm of its depth.

use super::{Graph, NONE, Node, present, refill};

#[derive(Default)]
pub struct Dominators {
    nodes: Vec<TreeNode>,
    preorder: Vec<Node>,
    /// Indexed by the graph's preorder numbers.
    forest: Vec<ForestNode>,
    path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct TreeNode {
    parent: Node,
    jump: Node,
    depth: u32,
    /// The node's subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

#[derive(Clone, Copy)]
struct ForestNode {
    ancestor: u32,
    /// The least semidominator on the path from the node up to `ancestor`, which is left out.
    least: u32,
    semidominator: u32,
}

impl Dominators {
    pub fn compute(&mut self, graph: &Graph) {
        self.find_semidominators(graph);
        self.build_tree(graph);
        self.number_tree(graph);
    }

    fn find_semidominators(&mut self, graph: &Graph) {
        let order = graph.preorder();
        refill(&mut self.forest, order.len(), ForestNode { ancestor: 0, least: 0, semidominator: 0 });
        for (number, &node) in order.iter().enumerate().skip(1).rev() {
            let parent = graph.visit(graph.visit(node).parent).preorder;
            let mut least = parent;
            for &predecessor in graph.predecessors(node) {
                let Some(from) = present(graph.visit(predecessor).preorder) else { continue };
                least = least.min(if from as usize <= number { from } else { self.least_above(from, number as u32) });
            }
            self.forest[number] = ForestNode { ancestor: parent, least, semidominator: least };
        }
    }

    /// The least semidominator among `start` and its ancestors numbered above `limit`; compresses that path.
    fn least_above(&mut self, start: u32, limit: u32) -> u32 {
        let mut top = start;
        while self.forest[top as usize].ancestor > limit {
            self.path.push(top);
            top = self.forest[top as usize].ancestor;
        }
        let ForestNode { ancestor, mut least, .. } = self.forest[top as usize];
        while let Some(number) = self.path.pop() {
            let entry = &mut self.forest[number as usize];
            least = least.min(entry.least);
            (entry.ancestor, entry.least) = (ancestor, least);
        }
        least
    }

    fn build_tree(&mut self, graph: &Graph) {
        let unreachable = TreeNode { parent: NONE, jump: NONE, depth: 0, first: NONE, size: 0 };
        refill(&mut self.nodes, graph.node_count(), unreachable);
        self.nodes[graph.entry() as usize] = TreeNode { jump: graph.entry(), first: 0, size: 1, ..unreachable };
        for (number, &node) in graph.preorder().iter().enumerate().skip(1) {
            let semidominator = self.forest[number].semidominator;
            let parent = self.nearest(graph.visit(node).parent, |above| graph.visit(above).preorder <= semidominator);
            let near = self.nodes[parent as usize];
            let far = self.nodes[near.jump as usize];
            let spans_match = near.depth - far.depth == far.depth - self.depth(far.jump);
            let jump = if spans_match { far.jump } else { parent };
            self.nodes[node as usize] = TreeNode { parent, jump, depth: near.depth + 1, first: 0, size: 1 };
        }
    }

    fn number_tree(&mut self, graph: &Graph) {
        let order = graph.reverse_postorder();
        // First each node's distance from the end of its parent's range, then its place.
        for &node in order[1..].iter().rev() {
            let TreeNode { parent, size, .. } = self.nodes[node as usize];
            self.nodes[parent as usize].size += size;
            self.nodes[node as usize].first = self.nodes[parent as usize].size - 1;
        }
        refill(&mut self.preorder, order.len(), graph.entry());
        for &node in &order[1..] {
            let parent = self.nodes[self.nodes[node as usize].parent as usize];
            let first = &mut self.nodes[node as usize].first;
            *first = parent.first + parent.size - *first;
            self.preorder[*first as usize] = node;
        }
    }

    /// The nearest of `node` and its dominators that `accepts`, which must hold for all dominators of any node that it
    /// holds for. Gives the entry if it holds for none.
    #[inline]
    pub fn nearest(&self, mut node: Node, accepts: impl Fn(Node) -> bool) -> Node {
        while !accepts(node) {
            let TreeNode { parent, jump, .. } = self.nodes[node as usize];
            if parent == NONE {
                break;
            }
            node = if jump == parent || accepts(jump) { parent } else { jump };
        }
        node
    }

    /// `None` for the entry and for unreachable nodes.
    #[inline]
    pub fn immediate_dominator(&self, node: Node) -> Option<Node> {
        present(self.nodes[node as usize].parent)
    }

    #[inline]
    pub fn depth(&self, node: Node) -> u32 {
        self.nodes[node as usize].depth
    }

    /// A reachable node dominates itself. False if either node is unreachable.
    #[inline]
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        let TreeNode { first, size, .. } = self.nodes[dominator as usize];
        self.nodes[node as usize].first.wrapping_sub(first) < size
    }

    /// The nearest node that dominates two reachable nodes.
    pub fn common_dominator(&self, a: Node, b: Node) -> Node {
        self.nearest(a, |above| self.dominates(above, b))
    }

    /// The reachable nodes in preorder of the tree, with siblings in reverse postorder of the graph.
    #[inline]
    pub fn preorder(&self) -> &[Node] {
        &self.preorder
    }

    /// A reachable node's position in [`preorder`](Self::preorder).
    #[inline]
    pub fn position(&self, node: Node) -> u32 {
        self.nodes[node as usize].first
    }

    /// A reachable node, followed by all others that it dominates.
    #[inline]
    pub fn subtree(&self, node: Node) -> &[Node] {
        let TreeNode { first, size, .. } = self.nodes[node as usize];
        &self.preorder[first as usize..][..size as usize]
    }
}
