//! What a target can do with one set of features: its usable patterns, indexed for matching, and so what is legal.

use std::cell::OnceCell;

use super::graph::{Graph, Node};
use crate::target::{Build, Features, Match, Op, Opcode, OperandKind, Pattern, Storage, Target, Ty, TypeSet};

pub struct Capabilities {
    pub target: &'static Target,
    pub features: Features,
    /// By operation and [`deciding_type`], found when they are first needed.
    candidates: Vec<[OnceCell<Box<[Candidate]>>; Ty::ALL.len()]>,
    /// By operation and result type, the types that the first register operand may have.
    legal: Vec<[u16; Ty::ALL.len()]>,
    storages: [Option<&'static Storage>; Ty::ALL.len()],
    pub truncation_is_free: bool,
    /// The instruction for `sext`, if its output is `SignExtended`. It is then dropped wherever it changes nothing.
    pub sign_extension: Option<Opcode>,
}

/// A pattern, with a test on the operations of the root's operands that rejects most nodes at once.
struct Candidate {
    /// A byte for each operand.
    mask: u32,
    wanted: u32,
    pattern: &'static Pattern,
}

impl Candidate {
    fn new(op: Op, pattern: &'static Pattern) -> Candidate {
        let (mut mask, mut wanted, mut remaining) = ([0; 4], [0; 4], &pattern.from[1..]);
        for position in 0..op.arity() {
            (mask[position], wanted[position]) = match remaining[0] {
                Match::Node(op, _) => (u8::MAX, op as u8),
                Match::Immediate(..) | Match::Constant(_) => (u8::MAX, Op::Constant as u8),
                _ => (0, 0),
            };
            remaining = after_tree(remaining);
        }
        Candidate { mask: u32::from_le_bytes(mask), wanted: u32::from_le_bytes(wanted), pattern }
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
            truncation_is_free: false,
            sign_extension: None,
        };
        let usable = target.selection.patterns.iter().filter(|pattern| features.includes(pattern.needs));
        usable.for_each(|pattern| this.add(pattern));
        this
    }

    fn add(&mut self, pattern: &'static Pattern) {
        let [Match::Node(op, types), rest @ ..] = pattern.from else { return };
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

    #[inline]
    pub fn storage(&self, ty: Ty) -> Option<&'static Storage> {
        self.storages[ty as usize]
    }

    /// The patterns that may match a node, best first, and whether each looks into its second operand.
    #[inline]
    pub fn candidates<'a>(
        &'a self,
        graph: &Graph,
        node: &Node,
    ) -> impl Iterator<Item = (&'static Pattern, bool)> + use<'a> {
        let key = u32::from_le_bytes(node.args.map(|id| graph[id].op as u8));
        let (op, ty) = (node.op, deciding_type(graph, node));
        self.candidates[op as usize][ty as usize]
            .get_or_init(|| self.find_candidates(op, ty))
            .iter()
            .filter(move |candidate| key & candidate.mask == candidate.wanted)
            .map(|candidate| (candidate.pattern, candidate.mask.to_le_bytes()[1] != 0))
    }

    #[cold]
    fn find_candidates(&self, op: Op, ty: Ty) -> Box<[Candidate]> {
        let is_usable = |pattern: &&Pattern| self.features.includes(pattern.needs) && allows_deciding_type(pattern, ty);
        self.target
            .selection
            .rooted_at(op)
            .iter()
            .filter(is_usable)
            .map(|pattern| Candidate::new(op, pattern))
            .collect()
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
