//! Applies the tree rules of the descriptions, and replaces operations that the target lacks.

use super::{Builder, joined};
use crate::select::graph::{Id, Node};
use crate::select::matcher::{Bindings, Matcher, evaluate};
use crate::target::{Build, Match, Op, Pattern, Ty};

fn gives_flags(op: Op) -> bool {
    matches!(op, Op::CmpEqual | Op::CmpSigned | Op::CmpUnsigned | Op::Fcmp)
}

/// The right side of a rule, as it is being built.
struct Replacement {
    steps: std::slice::Iter<'static, Build>,
    bindings: Bindings,
    root_type: Ty,
}

impl Builder<'_> {
    #[inline]
    pub(super) fn rewrite(&mut self, id: Id) -> Option<Id> {
        let rules = self.target.rewrites.rooted_at(self.graph[id].op);
        let first_operand = self.graph[self.graph[id].args[0]].op;
        let may_match = |rule: &&Pattern| !matches!(rule.from[1], Match::Node(op, _) if op != first_operand);
        if rules.is_empty() { None } else { self.apply_first(rules.iter().filter(may_match), id) }
    }

    #[inline]
    fn apply_first(&mut self, mut rules: impl Iterator<Item = &'static Pattern>, id: Id) -> Option<Id> {
        let mut matcher = Matcher::new(self.target, self.graph, |_| true);
        let rule = rules.find(|rule| self.can.features.includes(rule.needs) && matcher.matches(rule, id))?;
        let root_type = self.ty(id);
        let mut replacement = Replacement { steps: rule.to.iter(), bindings: matcher.bindings, root_type };
        Some(self.replacement(&mut replacement, root_type))
    }

    /// Builds the next tree of a right side. A number in it gets the type `ty`.
    fn replacement(&mut self, rule: &mut Replacement, ty: Ty) -> Id {
        let number = match *rule.steps.next().expect("the generator counts operands") {
            Build::Binding(binding) => return rule.bindings[usize::from(binding)],
            Build::Name(binding) => {
                rule.bindings[usize::from(binding)] = self.replacement(rule, ty);
                return rule.bindings[usize::from(binding)];
            }
            Build::Node(op, given) => return self.replacement_node(rule, op, given.unwrap_or(rule.root_type)),
            step => evaluate(self.target, self.graph, &rule.bindings, &mut rule.steps, step, rule.root_type),
        };
        self.int(if ty == Ty::I32 { ty } else { Ty::I64 }, number)
    }

    fn replacement_node(&mut self, rule: &mut Replacement, op: Op, ty: Ty) -> Id {
        let mut args = [Id::NONE; 4];
        for index in 0..op.arity() {
            let operand_type = match op {
                _ if gives_flags(op) && index == 1 => self.ty(args[0]),
                Op::ShlAll | Op::LshrAll | Op::AshrAll => Ty::I32,
                _ => ty,
            };
            args[index] = self.replacement(rule, operand_type);
        }
        match op {
            _ if gives_flags(op) => self.append(Node::new(op, Ty::Flags, args, 0)),
            Op::Select => self.choose(self.test_of(args[0], args[1]), args[2], args[3]),
            Op::Fconst if ty.is_vector() => self.constant_bits(ty, joined(Ty::V2i64, [self.graph[args[0]].bits; 2])),
            Op::Fconst => {
                self.constant_bits(ty, self.graph[args[0]].bits as u128 & u128::MAX >> (128 - 8 * ty.bytes()))
            }
            Op::Set => self.set(self.test_of(args[0], args[1])),
            _ => self.node(op, ty, &args[..op.arity()]),
        }
    }

    /// What to use in place of a node that no pattern takes.
    pub(super) fn expand(&mut self, id: Id) -> Id {
        if let Some(remainder) = self.remainder_of_division(id) {
            return remainder;
        }
        let Node { op, ty, args, .. } = self.graph[id];
        let (rules, can) = (self.target.expansions.rooted_at(op), self.can);
        let is_legal = move |step: &Build| match *step {
            Build::Node(op, None) => {
                matches!(op, Op::Select | Op::Fconst) || gives_flags(op) || can.is_legal(op, ty, ty)
            }
            _ => true,
        };
        self.apply_first(rules.iter().filter(|rule| rule.to.iter().all(is_legal)), id)
            .or_else(|| (!ty.is_vector()).then(|| self.expand_with_bit_tricks(op, ty, args))?)
            .or_else(|| self.expand_to_library_call(op, ty, &args[..op.arity()]))
            .or_else(|| self.apply_first(rules.iter().rev(), id))
            .unwrap_or_else(|| {
                self.refuse(format!("{} has no way to do `{}` on {ty:?}", self.target.facts.triple, op.name()));
                self.undefined(ty)
            })
    }
}
