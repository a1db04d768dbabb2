//! What follows from instructions' own patterns: which operands commute, and which can be in memory instead.
//!
//! Two instructions fold when their patterns are equal but for a load in place of a register, or but for a load of the
//! tied input and a store of the result to the same address.

use super::{Model, Operand, Rec, Rule, Sort, Tree, TypeSet};

/// Positions count machine operands.
pub struct Commute {
    pub first: usize,
    pub second: usize,
    pub condition: Option<usize>,
}

pub struct Fold<'a> {
    pub operand: usize,
    pub updates: bool,
    pub bytes: i64,
    pub into: Rec<'a>,
    /// For each operand of `into`, the position that it comes from, or `None` for the address.
    pub sources: Vec<Option<usize>>,
}

/// How the bindings of one tree correspond to those of another.
#[derive(Default)]
struct Correspondence {
    pairs: Vec<(usize, usize)>,
    /// The binding that became a load, with the address's binding and the loaded types.
    loaded: Option<(usize, usize, TypeSet)>,
}

impl Correspondence {
    fn extend<'a>(&mut self, plain: &Tree<'a>, other: &Tree<'a>) -> bool {
        match (plain, other) {
            (Tree::Constant(a, _), Tree::Constant(b, _)) => a == b,
            (&Tree::Leaf(a, _), &Tree::Leaf(b, _)) => {
                self.pairs.push((a, b));
                self.pairs.iter().all(|&(x, y)| (x == a) == (y == b))
            }
            (&Tree::Leaf(register, _), _) => match other.operands_of("load") {
                Some(&[Tree::Leaf(address, _)]) => self.loaded.replace((register, address, other.types())).is_none(),
                _ => false,
            },
            (
                Tree::Node { operations, types, operands, .. },
                Tree::Node { operations: others, operands: theirs, .. },
            ) => {
                operations == others
                    && *types == other.types()
                    && operands.iter().zip(theirs).all(|(a, b)| self.extend(a, b))
            }
            _ => false,
        }
    }

    fn between<'a>(plain: &Tree<'a>, other: &Tree<'a>) -> Option<Correspondence> {
        let mut correspondence = Correspondence::default();
        correspondence.extend(plain, other).then_some(correspondence)
    }
}

impl<'a> Model<'a> {
    fn bound_operand(&self, rule: &Rule<'a>, binding: usize) -> Option<&Operand<'a>> {
        let signature = self.signatures.get(&rule.source)?;
        Some(&signature.operands[signature.index_of(&rule.bindings[binding].name)?])
    }

    pub fn commute(&self, instruction: Rec<'a>) -> Option<Commute> {
        let rule = self.own_rules.get(&instruction)?;
        let swap = |a: usize, b: usize, condition| {
            let (a, b) = (self.bound_operand(rule, a)?, self.bound_operand(rule, b)?);
            let (first, second) = (a.position.min(b.position), a.position.max(b.position));
            (a.sort == Sort::Register && a.kind == b.kind).then_some(Commute { first, second, condition })
        };
        if let Some(&[Tree::Leaf(test, _), _, Tree::Leaf(a, _), Tree::Leaf(b, _)]) = rule.from.operands_of("select") {
            let condition = self.bound_operand(rule, test).filter(|condition| has_all_opposites(condition.kind))?;
            return swap(a, b, Some(condition.position));
        }
        rule.forms(&rule.from, false).iter().find_map(|form| {
            let correspondence = Correspondence::between(&rule.from, form).filter(|found| found.loaded.is_none())?;
            let moved: Vec<_> = correspondence.pairs.into_iter().filter(|(a, b)| a < b).collect();
            moved.first().filter(|first| moved.iter().all(|pair| pair == *first)).and_then(|&(a, b)| swap(a, b, None))
        })
    }

    pub(super) fn derive_folds(&mut self) {
        let has_address = |rule: &&Rule<'a>| {
            rule.bindings.iter().any(|binding| binding.kind.and_then(Rec::sort) == Some(Sort::Address))
        };
        let (memory_rules, plain_rules): (Vec<_>, Vec<_>) = self.own_rules.values().partition(has_address);
        let mut found = Vec::new();
        for memory in memory_rules {
            for form in memory.forms(&memory.from, false) {
                let (value, stored_to) = match form.operands_of("store") {
                    Some([value, address]) => (value, address.as_leaf()),
                    _ => (&form, None),
                };
                let folds = |plain: &&Rule<'a>| Some((plain.source, self.fold(plain, memory, value, stored_to)?));
                found.extend(plain_rules.iter().filter_map(folds));
            }
        }
        for (instruction, fold) in found {
            let folds = self.folds.entry(instruction).or_default();
            if !folds.iter().any(|other| other.operand == fold.operand) {
                folds.push(fold);
            }
        }
    }

    fn fold(
        &self,
        plain: &Rule<'a>,
        memory: &Rule<'a>,
        value: &Tree<'a>,
        stored_to: Option<usize>,
    ) -> Option<Fold<'a>> {
        let Correspondence { pairs, loaded } = Correspondence::between(&plain.from, value)?;
        let (register, address, types) =
            loaded.filter(|(register, ..)| pairs.iter().all(|pair| pair.0 != *register))?;
        let operand = self.bound_operand(plain, register).filter(|operand| operand.sort == Sort::Register)?;
        let updates = stored_to.is_some();
        let sizes: Vec<_> = self.types_in(types | plain.bindings[register].types).map(|ty| ty.int("Bytes")).collect();
        let is_sound = stored_to.is_none_or(|stored_to| stored_to == address)
            && operand.tied == updates.then_some(0)
            && sizes.iter().all(|size| *size == sizes[0])
            && self.can_stand_in(memory.source, plain.source);
        let (old, new) = (self.signatures.get(&plain.source)?, self.signatures.get(&memory.source)?);
        if !is_sound || old.outputs != new.outputs + usize::from(updates) {
            return None;
        }
        let source = |wanted: &Operand<'a>| {
            let given = match memory.binding(&wanted.name) {
                Some(binding) if binding == address => return Some(None),
                Some(binding) => self.bound_operand(plain, pairs.iter().find(|pair| pair.1 == binding)?.0)?,
                None => &old.operands[wanted.position + usize::from(updates)],
            };
            let ties_agree = given.tied == wanted.tied.map(|output| output + usize::from(updates));
            (ties_agree && given.role == wanted.role && self.accepts(wanted, given)).then_some(Some(given.position))
        };
        let sources = new.operands.iter().map(source).collect::<Option<_>>()?;
        Some(Fold { operand: operand.position, updates, bytes: *sizes.first()?, into: memory.source, sources })
    }

    /// Whether every value of `given` is one of `wanted`.
    fn accepts(&self, wanted: &Operand<'a>, given: &Operand<'a>) -> bool {
        let both_registers = wanted.sort == Sort::Register && given.sort == Sort::Register;
        wanted.kind == given.kind || (both_registers && self.members(given.kind) & !self.members(wanted.kind) == 0)
    }

    fn can_stand_in(&self, new: Rec<'a>, old: Rec<'a>) -> bool {
        ["ReadsFlags", "WritesFlags", "IsCall"].iter().all(|field| new.bit(field) == old.bit(field))
            && self.feature_set(&new.list("Needs")) & !self.feature_set(&old.list("Needs")) == 0
            && self.register_set(&new.list("Clobbers")) & !self.register_set(&old.list("Clobbers")) == 0
    }
}

/// Whether `kind` is a set of conditions that has the opposite of each.
fn has_all_opposites(kind: Rec) -> bool {
    let values: Vec<_> = kind.choices().into_iter().map(|(value, _)| value).collect();
    kind.is_condition() && values.iter().all(|value| values.contains(&(value ^ 1)))
}
