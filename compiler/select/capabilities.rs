//! What a target can do with one set of features: its usable patterns, indexed for matching, and so what is legal.

use super::graph::{Graph, Id, Node};
use crate::target::{Build, Features, Match, Op, Opcode, OperandKind, Pattern, Storage, Target, Ty, TypeSet};

pub struct Capabilities {
    pub target: &'static Target,
    pub features: Features,
    candidates: Vec<Candidate>,
    /// The candidates for `op` are `starts[op]..starts[op + 1]`.
    starts: Vec<u32>,
    /// By operation and result type, the types that the first register operand may have.
    legal: Vec<[u16; Ty::ALL.len()]>,
    storages: [Option<&'static Storage>; Ty::ALL.len()],
    pub truncation_is_free: bool,
    /// The instruction for `sext`, if its output is `SignExtended`. It is then dropped wherever it changes nothing.
    pub sign_extension: Option<Opcode>,
}

/// A pattern, with a test on the operations of the root's operands that rejects most nodes at once.
struct Candidate {
    types: TypeSet,
    mask: u64,
    wanted: u64,
    pattern: &'static Pattern,
}

const KEY_BITS: usize = 16;

impl Capabilities {
    pub fn new(target: &'static Target, features: Features) -> Capabilities {
        let mut this = Capabilities {
            target,
            features,
            candidates: Vec::with_capacity(target.selection.patterns.len()),
            starts: vec![0],
            legal: vec![[0; Ty::ALL.len()]; Op::COUNT],
            storages: std::array::from_fn(|index| target.storage(Ty::ALL[index])),
            truncation_is_free: false,
            sign_extension: None,
        };
        for range in target.selection.starts.windows(2) {
            let patterns = &target.selection.patterns[usize::from(range[0])..usize::from(range[1])];
            patterns.iter().filter(|pattern| features.includes(pattern.needs)).for_each(|pattern| this.add(pattern));
            this.starts.push(this.candidates.len() as u32);
        }
        this
    }

    fn add(&mut self, pattern: &'static Pattern) {
        let [Match::Node(op, types), rest @ ..] = pattern.from else { return };
        let mut candidate = Candidate { types: *types, mask: 0, wanted: 0, pattern };
        let mut remaining = rest;
        for position in 0..op.arity() {
            let wanted = match remaining[0] {
                Match::Node(op, _) => Some(op),
                Match::Immediate(..) | Match::Constant(_) => Some(Op::Constant),
                _ => None,
            };
            if let Some(wanted) = wanted {
                candidate.mask |= u64::from(u16::MAX) << (position * KEY_BITS);
                candidate.wanted |= (wanted as u64) << (position * KEY_BITS);
            }
            remaining = after_tree(remaining);
        }
        self.candidates.push(candidate);
        if rest.iter().all(|step| self.takes_anything(step)) {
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

    fn takes_anything(&self, step: &Match) -> bool {
        matches!(step, Match::Value(..) | Match::Address(..) | Match::Symbol(..))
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
        let key = |position: usize, id: Id| (graph[id].op as u64) << (position * KEY_BITS);
        let key = key(0, node.args[0]) | key(1, node.args[1]) | key(2, node.args[2]) | key(3, node.args[3]);
        let (op, ty) = (node.op as usize, node.ty);
        self.candidates[self.starts[op] as usize..self.starts[op + 1] as usize]
            .iter()
            .filter(move |candidate| key & candidate.mask == candidate.wanted && candidate.types.contains(ty))
            .map(|candidate| (candidate.pattern, (candidate.mask >> KEY_BITS) as u16 != 0))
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
