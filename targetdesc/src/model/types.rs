//! Sets of types, and their inference through the left side of a pattern.

use super::{Model, Rec, Rule, Sort, Tree, number};
use crate::source::{Result, Span, fail};

/// A bit for each entry of [`Model::types`].
pub type TypeSet = u32;

pub const ANY: TypeSet = TypeSet::MAX;

impl<'a> Model<'a> {
    pub fn type_set(&self, types: &[Rec<'a>]) -> TypeSet {
        types.iter().fold(0, |set, &ty| set | 1 << number(&self.types, ty))
    }

    pub fn types_in(&self, set: TypeSet) -> impl Iterator<Item = Rec<'a>> {
        self.types.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 != 0).map(|(_, ty)| *ty)
    }

    /// The set of the one type of `base/` that has this name.
    pub fn type_named(&self, name: &str) -> TypeSet {
        self.type_set(self.records.named(name).as_slice())
    }

    /// The types that registers hold: not `flags` or `void`.
    pub fn value_types(&self) -> TypeSet {
        self.types.iter().enumerate().filter(|(_, ty)| ty.int("Bytes") > 0).fold(0, |set, (bit, _)| set | 1 << bit)
    }

    pub fn show_types(&self, set: TypeSet) -> String {
        if set == self.value_types() {
            return "a value".into();
        }
        self.types_in(set).map(|ty| format!("`{ty}`")).collect::<Vec<_>>().join(" or ")
    }

    /// Narrows the types of a rule's nodes and bindings until each operation's signature holds.
    pub(super) fn infer(&self, rule: &mut Rule<'a>) -> Result<()> {
        loop {
            let before = (rule.from.clone(), rule.bindings.clone());
            let mut tree = before.0.clone();
            self.infer_node(&mut tree, rule)?;
            rule.from = tree;
            if rule.from == before.0 && rule.bindings == before.1 {
                return Ok(());
            }
        }
    }

    fn infer_node(&self, tree: &mut Tree<'a>, rule: &mut Rule<'a>) -> Result<()> {
        let Tree::Node { operations, types, operands, span } = tree else { return Ok(()) };
        let operation = operations[0];
        // What `own_type` and `other_type` can still be.
        let mut variables = [self.value_types(); 2];
        let sorts = operation.list("Operands");
        for _ in 0..2 {
            let what = || format!("the result of `{operation}`");
            self.constrain(types, operation.get("Result"), &mut variables, *span, what)?;
            for (index, (operand, sort)) in operands.iter_mut().zip(&sorts).enumerate() {
                let what = || format!("operand {} of `{operation}`", index + 1);
                let span = operand.span();
                self.check_leaf_sort(operand, *sort, rule, what)?;
                if let Some(types) = rule.types_of(operand) {
                    self.constrain(types, Some(*sort), &mut variables, span, what)?;
                }
            }
        }
        operands.iter_mut().try_for_each(|operand| self.infer_node(operand, rule))
    }

    fn constrain(
        &self,
        types: &mut TypeSet,
        sort: Option<Rec<'a>>,
        variables: &mut [TypeSet; 2],
        span: Span,
        what: impl Fn() -> String,
    ) -> Result<()> {
        let mut fixed;
        let allowed = match sort.map(|sort| (sort, sort.name())) {
            Some((_, "own_type")) => &mut variables[0],
            Some((_, "other_type")) => &mut variables[1],
            Some((ty, name)) if ty.is_a("Type") || name == "an_address" => {
                fixed = self.type_named(if ty.is_a("Type") { name } else { "i64" });
                &mut fixed
            }
            _ => return Ok(()),
        };
        if *types & *allowed == 0 {
            return fail(
                span,
                format!("{} must be {}, but is {}", what(), self.show_types(*allowed), self.show_types(*types)),
            );
        }
        *types &= *allowed;
        *allowed = *types;
        Ok(())
    }

    fn check_leaf_sort(
        &self,
        operand: &Tree<'a>,
        sort: Rec<'a>,
        rule: &Rule<'a>,
        what: impl Fn() -> String,
    ) -> Result<()> {
        let found = match operand {
            Tree::Leaf(binding, _) => rule.bindings[*binding].kind.and_then(Rec::sort),
            Tree::Constant(..) => Some(Sort::Immediate),
            Tree::Node { .. } => None,
        };
        let expected = match (sort.name(), found) {
            (_, None) | ("anything", _) | ("an_address", Some(Sort::Address | Sort::Register)) => return Ok(()),
            ("a_number", Some(Sort::Immediate)) | ("a_symbol", Some(Sort::Symbol)) => return Ok(()),
            ("a_number", _) => "a constant",
            ("a_symbol", _) => "a symbol",
            ("an_address", _) => "an address",
            ("flags", _) => "flags",
            (_, Some(Sort::Register | Sort::Immediate)) => return Ok(()),
            _ => "a value",
        };
        fail(operand.span(), format!("{} must be {expected}, but is {}", what(), found.unwrap_or(Sort::Register)))
    }
}
