//! What a target can do with one set of features: its usable patterns, indexed for matching, and so what is legal.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::graph::{Graph, Node};
use crate::target::{
    Build, Features, MAX_BINDINGS, Match, Op, Opcode, OperandKind, Pattern, Storage, Target, Ty, TypeSet,
};

pub struct Capabilities {
    pub target: &'static Target,
    pub features: Features,
    /// By operation, [`deciding_type`], and whether the second of two operands is a constant.
    candidates: Vec<[[LazyCandidates; 2]; Ty::ALL.len()]>,
    /// By operation and result type, the types that the first register operand may have.
    legal: Vec<[u16; Ty::ALL.len()]>,
    storages: [Option<&'static Storage>; Ty::ALL.len()],
    /// By operation, the types for which its instruction also gives its `by_product`.
    by_products: Vec<u16>,
    pub truncation_is_free: bool,
    /// A pattern takes the product of two `sext`s.
    pub multiplies_words: bool,
    /// The instruction for `sext`, if its output is `SignExtended`. It is then dropped wherever it changes nothing.
    pub sign_extension: Option<Opcode>,
}

type LazyCandidates = OnceCell<Box<[Candidate]>>;

// An *outline* has a byte for the operation of each operand, and then those that follow.
/// The operation of the first operand of each of the first three.
const INNER_OPS: usize = 4;
/// The low bits of the first operand, which is often a condition.
const FIRST_CONSTANT: usize = 7;

/// A pattern, arranged so that two comparisons test the operations and the types of all of the root's operands.
pub struct Candidate {
    outline: u64,
    outline_mask: u64,
    /// A [`TypeSet`] for each operand.
    refused_types: u64,
    root_types: TypeSet,
    /// Where each operand goes, if those comparisons are all that the pattern asks of it.
    pub bindings: [u8; 4],
    /// The other operands, by position, with their steps. A constant is its own operand, at position four.
    pub subtrees: SmallVec<(usize, &'static [Match]), 2>,
    pub pattern: &'static Pattern,
}

impl Candidate {
    fn new(op: Op, pattern: &'static Pattern) -> Candidate {
        let (bindings, subtrees) = ([MAX_BINDINGS as u8; 4], SmallVec::new());
        let &[Match::Node(_, root_types), ref steps @ ..] = pattern.from else { unreachable!("a root is a node") };
        let mut this =
            Candidate { outline: 0, outline_mask: 0, refused_types: 0, root_types, bindings, subtrees, pattern };
        let mut steps = steps;
        if op == Op::Constant {
            this.subtrees.push((4, steps));
        }
        for position in 0..op.arity() {
            this.add_operand(position, steps);
            steps = after_tree(steps);
        }
        this
    }

    fn add_operand(&mut self, position: usize, steps: &'static [Match]) {
        let types = if let Match::Node(_, types) | Match::Value(_, types) = steps[0] { types } else { TypeSet::ANY };
        if let Some(op) = wanted_op(steps[0]) {
            self.require(position, op as u8);
        }
        match *steps {
            [Match::Constant(value), ..] if position == 0 => self.require(FIRST_CONSTANT, value as u8),
            [Match::Node(op, _), inner, ..]
                if op.arity() > 0
                    && INNER_OPS + position < FIRST_CONSTANT
                    && let Some(inner) = wanted_op(inner) =>
            {
                self.require(INNER_OPS + position, inner as u8)
            }
            _ => {}
        }
        self.refused_types |= u64::from(!types.0) << (16 * position);
        match steps[0] {
            Match::Value(binding, _) | Match::Address(binding, _) => self.bindings[position] = binding,
            _ => self.subtrees.push((position, steps)),
        }
    }

    fn require(&mut self, index: usize, byte: u8) {
        self.outline |= u64::from(byte) << (8 * index);
        self.outline_mask |= 0xff << (8 * index);
    }

    fn second_op(&self) -> Option<u8> {
        (self.outline_mask.to_le_bytes()[1] != 0).then(|| self.outline.to_le_bytes()[1])
    }
}

fn wanted_op(step: Match) -> Option<Op> {
    match step {
        Match::Node(op, _) => Some(op),
        Match::Immediate(..) | Match::Constant(_) => Some(Op::Constant),
        _ => None,
    }
}

/// The type that tells most about which patterns a node can have: its own, or else that of its first operand.
#[inline]
fn deciding_type(graph: &Graph, node: &Node) -> Ty {
    if matches!(node.ty, Ty::Void | Ty::Flags) { graph[node.args[0]].ty } else { node.ty }
}

fn allows_deciding_type(pattern: &Pattern, ty: Ty) -> bool {
    match pattern.from {
        [Match::Node(_, types), ..] if !types.contains(Ty::Void) && !types.contains(Ty::Flags) => types.contains(ty),
        [Match::Node(_, own), Match::Node(_, types) | Match::Value(_, types), ..] => {
            own.contains(ty) || types.contains(ty)
        }
        _ => true,
    }
}

impl Capabilities {
    pub fn new(target: &'static Target, features: Features) -> Capabilities {
        let mut this = Capabilities {
            target,
            features,
            candidates: (0..Op::COUNT).map(|_| Default::default()).collect(),
            legal: vec![[0; Ty::ALL.len()]; Op::COUNT],
            storages: std::array::from_fn(|index| target.storage(Ty::ALL[index])),
            by_products: vec![0; Op::COUNT],
            truncation_is_free: false,
            multiplies_words: false,
            sign_extension: None,
        };
        let usable = target.selection.patterns.iter().filter(|pattern| features.includes(pattern.needs));
        usable.for_each(|pattern| this.add(pattern));
        this
    }

    fn add(&mut self, pattern: &'static Pattern) {
        let [Match::Node(op, types), rest @ ..] = pattern.from else { return };
        self.multiplies_words |=
            matches!((op, rest), (Op::Mul, [Match::Node(Op::Sext, _), _, Match::Node(Op::Sext, _), _]));
        if let (Op::ByProduct, [Match::Node(main, _), ..]) = (op, rest) {
            self.by_products[*main as usize] |= types.0;
        }
        if rest.iter().all(|step| matches!(step, Match::Value(..) | Match::Address(..) | Match::Symbol(..))) {
            let first_register = rest.iter().find_map(|step| match step {
                Match::Value(_, types) => Some(*types),
                _ => None,
            });
            for &ty in Ty::ALL.iter().filter(|&&ty| types.contains(ty)) {
                self.legal[*op as usize][ty as usize] |= first_register.unwrap_or(TypeSet::ANY).0;
            }
            self.truncation_is_free |= *op == Op::Trunc && matches!(pattern.to, [Build::Binding(_)]);
            if let (Op::Sext, &[Build::Inst(opcode, _), Build::Binding(_)]) = (op, pattern.to)
                && let [OperandKind::Register(class, ..), _] = *self.target[opcode].operands
                && self.target[class].sign_extended
            {
                self.sign_extension = Some(opcode);
            }
        }
    }

    /// Whether some pattern takes `op` with all of its operands in registers, the first of them an `operand`.
    #[inline]
    pub fn is_legal(&self, op: Op, ty: Ty, operand: Ty) -> bool {
        TypeSet(self.legal[op as usize][ty as usize]).contains(operand)
    }

    pub fn has_by_product(&self, op: Op, ty: Ty) -> bool {
        TypeSet(self.by_products[op as usize]).contains(ty)
    }

    #[inline]
    pub fn storage(&self, ty: Ty) -> Option<&'static Storage> {
        self.storages[ty as usize]
    }

    /// The patterns that suit a node and the operations and types of its operands, best first.
    #[inline(always)]
    pub fn candidates<'a>(&'a self, graph: &Graph, node: &Node) -> impl Iterator<Item = &'a Candidate> + use<'a> {
        let operands = node.args.map(|id| &graph[id]);
        let (mut outline, mut types) = (operands[0].bits << (8 * FIRST_CONSTANT), 0);
        for (position, operand) in operands.iter().enumerate() {
            outline |= (operand.op as u64) << (8 * position);
            types |= 1u64 << (16 * position + operand.ty as usize);
            if INNER_OPS + position < FIRST_CONSTANT {
                outline |= (graph[operand.args[0]].op as u64) << (8 * (INNER_OPS + position));
            }
        }
        let (op, ty, own) = (node.op, deciding_type(graph, node), node.ty);
        let has_constant = (op.arity() == 2) & (operands[1].op == Op::Constant);
        let all = &self.candidates[op as usize][ty as usize][usize::from(has_constant)];
        all.get_or_init(|| self.find_candidates(op, ty, has_constant)).iter().filter(move |it| {
            outline & it.outline_mask == it.outline && (types & it.refused_types == 0) & it.root_types.contains(own)
        })
    }

    /// A pattern that takes its constant as an immediate beats a larger one that needs it in a register.
    #[cold]
    fn find_candidates(&self, op: Op, ty: Ty, has_constant: bool) -> Box<[Candidate]> {
        let is_usable = |pattern: &&Pattern| self.features.includes(pattern.needs) && allows_deciding_type(pattern, ty);
        let usable = self.target.selection.rooted_at(op).iter().filter(is_usable);
        let mut found: Vec<_> = usable.map(|pattern| Candidate::new(op, pattern)).collect();
        if op.arity() == 2 {
            found.retain(|it| it.second_op().is_none_or(|second| (second == Op::Constant as u8) == has_constant));
        }
        if has_constant {
            found.sort_by_key(|it| it.second_op().is_none());
        }
        found.into()
    }
}

/// What follows the first tree of a list.
fn after_tree(mut steps: &[Match]) -> &[Match] {
    let mut open = 1;
    while open > 0 {
        open += match steps[0] {
            Match::Node(Op::Constant, _) => 1,
            Match::Node(op, _) => op.arity(),
            _ => 0,
        };
        open -= 1;
        steps = &steps[1..];
    }
    steps
}
