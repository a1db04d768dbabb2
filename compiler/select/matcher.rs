//! Matches the left side of a pattern against the graph, and works out the numbers on its right side.

use super::capabilities::{Candidate, Capabilities};
use super::graph::{Graph, Id, low_bits, width};
use crate::target::{Build, MAX_BINDINGS, Match, Op, Pattern, Target, Ty};

/// The last entry receives what no pattern names.
pub type Bindings = [Id; MAX_BINDINGS + 1];

pub struct Matcher<'a, F> {
    target: &'a Target,
    graph: &'a Graph,
    /// Whether the pattern may take in a node under the root.
    may_absorb: F,
    steps: std::slice::Iter<'static, Match>,
    pub bindings: Bindings,
}

impl<'a, F: Fn(Id) -> bool> Matcher<'a, F> {
    #[inline]
    pub fn new(target: &'a Target, graph: &'a Graph, may_absorb: F) -> Self {
        Matcher { target, graph, may_absorb, steps: [].iter(), bindings: [Id::NONE; MAX_BINDINGS + 1] }
    }

    /// The best of the target's patterns for `root`.
    #[inline]
    pub fn best(&mut self, capabilities: &Capabilities, root: Id) -> Option<&'static Pattern> {
        let mut candidates = capabilities.candidates(self.graph, &self.graph[root]);
        Some(candidates.find(|candidate| self.completes(candidate, root))?.pattern)
    }

    /// Makes the tests that are left once a candidate has been found to suit `root`.
    #[inline(always)]
    fn completes(&mut self, candidate: &Candidate, root: Id) -> bool {
        let [first, second, third, fourth] = self.graph[root].args;
        let operands = [first, second, third, fourth, root];
        for (&binding, operand) in candidate.bindings.iter().zip(operands) {
            self.bindings[usize::from(binding)] = operand;
        }
        for &(position, steps) in &candidate.subtrees {
            self.steps = steps.iter();
            if !self.tree(operands[position]) {
                return false;
            }
        }
        true
    }

    /// Tries a pattern that is rooted at the operation of `root`.
    #[inline]
    pub fn matches(&mut self, pattern: &'static Pattern, root: Id) -> bool {
        let [Match::Node(_, types), rest @ ..] = pattern.from else { return false };
        self.steps = rest.iter();
        types.contains(self.graph[root].ty) && self.operands(root)
    }

    fn operands(&mut self, id: Id) -> bool {
        let node = &self.graph[id];
        if node.op == Op::Constant { self.tree(id) } else { node.operands().iter().all(|&operand| self.tree(operand)) }
    }

    #[inline(always)]
    fn tree(&mut self, id: Id) -> bool {
        let node = &self.graph[id];
        let (binding, fits) = match self.steps.next() {
            Some(&Match::Node(op, types)) => {
                return node.op == op && types.contains(node.ty) && (self.may_absorb)(id) && self.operands(id);
            }
            Some(&Match::Constant(value)) => return self.graph.constant(id) == Some(value),
            Some(&Match::Same(binding)) => return self.is_same(self.bindings[usize::from(binding)], id),
            Some(&Match::Value(binding, types)) => (binding, types.contains(node.ty)),
            Some(&Match::Address(binding, _)) => (binding, true),
            Some(&Match::Immediate(binding, kind)) => {
                (binding, self.graph.constant(id).is_some_and(self.target[kind].fits))
            }
            Some(&Match::Symbol(binding, fixup)) => {
                (binding, self.graph.symbol(id).is_some_and(|symbol| symbol.suits(&self.target[fixup])))
            }
            None => return false,
        };
        self.bindings[usize::from(binding)] = id;
        fits
    }

    fn is_same(&self, one: Id, other: Id) -> bool {
        one == other || self.graph.constant(one).is_some_and(|value| self.graph.constant(other) == Some(value))
    }
}

/// The number that starts with `step`, and goes on in `rest`.
pub fn evaluate(
    target: &Target,
    graph: &Graph,
    bindings: &Bindings,
    rest: &mut std::slice::Iter<Build>,
    step: Build,
    root: Ty,
) -> i64 {
    let mut operand = || {
        let step = *rest.next().expect("the generator counts operands");
        evaluate(target, graph, bindings, rest, step, root)
    };
    match step {
        Build::Binding(binding) => graph[bindings[usize::from(binding)]].bits as i64,
        Build::Constant(number) => number,
        Build::Width => width(root).into(),
        Build::Opposite => operand() ^ 1,
        Build::Cut { high, low } => operand() >> low & low_bits((high - low + 1).into()) as i64,
        Build::Calc(calc, arity) => target.calcs[usize::from(calc)](operand(), if arity > 1 { operand() } else { 0 }),
        _ => unreachable!("{step:?} is no number"),
    }
}
