//! Reads patterns into rules: a typed tree to match, and what to build from the matches.

use super::types::ANY;
use super::{Build, Model, Rec, Role, Signature, Sort, TypeSet};
use crate::language::{Dag, DagItem, Text, Value};
use crate::source::{Mistake, Result, Span, fail};

/// As `MAX_BINDINGS` in the compiler.
const MAX_BINDINGS: usize = 12;

#[derive(Clone, PartialEq)]
pub enum Tree<'a> {
    Node {
        operations: Vec<Rec<'a>>,
        types: TypeSet,
        operands: Vec<Tree<'a>>,
        span: Span,
    },
    /// An index into [`Rule::bindings`].
    Leaf(usize, Span),
    Constant(i64, Span),
}

#[derive(Clone, PartialEq)]
pub struct Binding<'a> {
    pub name: Text,
    pub kind: Option<Rec<'a>>,
    pub types: TypeSet,
}

#[derive(Clone)]
pub struct Rule<'a> {
    pub source: Rec<'a>,
    pub from: Tree<'a>,
    pub bindings: Vec<Binding<'a>>,
    /// In preorder.
    pub to: Vec<Build<'a>>,
}

impl<'a> Tree<'a> {
    pub fn span(&self) -> Span {
        let (Tree::Node { span, .. } | Tree::Leaf(_, span) | Tree::Constant(_, span)) = self;
        *span
    }

    /// The operands of a node, if it is of just this operation.
    pub fn operands_of(&self, operation: &str) -> Option<&[Tree<'a>]> {
        match self {
            Tree::Node { operations, operands, .. } if operations.iter().all(|o| o.name() == operation) => {
                Some(operands)
            }
            _ => None,
        }
    }

    pub fn as_leaf(&self) -> Option<usize> {
        if let Tree::Leaf(binding, _) = self { Some(*binding) } else { None }
    }

    pub fn types(&self) -> TypeSet {
        if let Tree::Node { types, .. } = self { *types } else { ANY }
    }

    fn narrow(&mut self, allowed: TypeSet) {
        if let Tree::Node { types, .. } = self {
            *types &= allowed;
        }
    }
}

impl Binding<'_> {
    /// Whether it matches a value that may be in a register, as opposed to an immediate, a symbol or an address.
    pub fn is_value(&self) -> bool {
        self.kind.is_none_or(|kind| kind.sort() == Some(Sort::Register))
    }
}

impl<'a> Rule<'a> {
    pub fn binding(&self, name: &str) -> Option<usize> {
        self.bindings.iter().position(|binding| &*binding.name == name)
    }

    pub(super) fn bind(&mut self, binding: Binding<'a>, span: Span) -> Result<usize> {
        if self.bindings.len() == MAX_BINDINGS {
            return fail(span, format!("a pattern can have at most {MAX_BINDINGS} names"));
        }
        self.bindings.push(binding);
        Ok(self.bindings.len() - 1)
    }

    pub(super) fn types_of<'t>(&'t mut self, tree: &'t mut Tree<'a>) -> Option<&'t mut TypeSet> {
        match tree {
            Tree::Node { types, .. } => Some(types),
            Tree::Leaf(binding, _) => Some(&mut self.bindings[*binding]).filter(|b| b.is_value()).map(|b| &mut b.types),
            Tree::Constant(..) => None,
        }
    }
}

struct LeftSide<'m, 'a> {
    model: &'m Model<'a>,
    /// For an instruction's own pattern.
    signature: Option<&'m Signature<'a>>,
    rule: Rule<'a>,
}

impl<'a> Model<'a> {
    pub(super) fn read_patterns(&mut self) {
        let (mut selection, mut rewrites, mut expansions) = (Vec::new(), Vec::new(), Vec::new());
        for record in self.records.deriving(&["Inst", "Pat", "Rewrite", "Expand"]) {
            if !record.is_a("Inst") {
                let rules = match record {
                    _ if record.is_a("Pat") => &mut selection,
                    _ if record.is_a("Rewrite") => &mut rewrites,
                    _ => &mut expansions,
                };
                rules.extend(self.attempt(record, |model| model.read_rule(record)));
            } else if let Some(rule) = self.attempt(record, |model| model.read_own_rule(record)).flatten() {
                selection.push(rule.clone());
                self.own_rules.insert(record, rule);
            }
        }
        self.selection = self.spell_out(&selection, true);
        self.rewrites = self.spell_out(&rewrites, true);
        self.expansions = self.spell_out(&expansions, false);
        self.check_overlaps();
    }

    fn read_left_side(&self, source: Rec<'a>, field: &str, signature: Option<&Signature<'a>>) -> Result<Rule<'a>> {
        let (dag, span) = (source.dag(field)?, source.span_of(field));
        let rule = Rule { source, from: Tree::Constant(0, span), bindings: Vec::new(), to: Vec::new() };
        let mut side = LeftSide { model: self, signature, rule };
        side.rule.from = side.dag(dag)?;
        if !matches!(side.rule.from, Tree::Node { .. }) {
            return fail(span, "a pattern must start with an operation");
        }
        self.infer(&mut side.rule)?;
        Ok(side.rule)
    }

    fn read_rule(&self, record: Rec<'a>) -> Result<Rule<'a>> {
        let mut rule = self.read_left_side(record, "From", None)?;
        let made = self.read_replacement(&mut rule, record.dag("To")?)?;
        let wanted = if record.is_a("Pat") { made } else { self.type_set(&record.list("Types")) };
        // An instruction may write the low part of a wider value, so the left side has the last word.
        if rule.from.types() & wanted != 0 && rule.from.types() != ANY {
            rule.from.narrow(wanted);
        }
        self.infer(&mut rule)?;
        self.check_root(&rule, record.span_of("To"))?;
        Ok(rule)
    }

    fn read_own_rule(&self, instruction: Rec<'a>) -> Result<Option<Rule<'a>>> {
        if self.records.operator(instruction.dag("Pattern")?)?.name() == "none" {
            return Ok(None);
        }
        let (signature, span) = (self.signature(instruction)?, instruction.span_of("Pattern"));
        let mut rule = self.read_left_side(instruction, "Pattern", Some(signature))?;
        rule.to.push(Build::Inst(instruction, 0));
        for input in signature.inputs() {
            let Some(binding) = rule.binding(&input.name) else {
                let mistake = Mistake::at(span, format!("the pattern gives no value to the input `${}`", input.name));
                return Err(mistake.note(input.span, "declared here").help("a `Pat` can supply it").into());
            };
            rule.to.push(Build::Binding(binding));
        }
        let mut undeclared = (0..rule.bindings.len()).filter(|&b| signature.index_of(&rule.bindings[b].name).is_none());
        let flags = undeclared.clone().find(|&binding| rule.bindings[binding].types == self.type_named("flags"));
        if let Some(unknown) = undeclared.find(|&binding| Some(binding) != flags) {
            signature.find(&rule.bindings[unknown].name, span)?;
        }
        match (flags, instruction.bit("ReadsFlags")) {
            (Some(_), false) => return fail(span, "the pattern takes flags, so `ReadsFlags` must be set"),
            (None, true) => return fail(span, "`ReadsFlags` is set, so the pattern must name them, as `flags:$f`"),
            _ => rule.to.extend(flags.map(Build::Binding)),
        }
        let output =
            signature.operands[..signature.outputs].first().map(|output| self.type_set(&output.kind.list("Types")));
        if let Some(types) = output.filter(|types| rule.from.types() & types != 0 && rule.from.types() != ANY) {
            rule.from.narrow(types);
            self.infer(&mut rule)?;
        }
        self.check_root(&rule, span)?;
        Ok(Some(rule))
    }

    /// Checks that the outermost instruction gives what the root operation does.
    fn check_root(&self, rule: &Rule<'a>, span: Span) -> Result<()> {
        let (Some(&Build::Inst(instruction, output)), types) = (rule.to.first(), rule.from.types()) else {
            return Ok(());
        };
        let signature = self.signature(instruction)?;
        if types == self.type_named("flags") && !instruction.bit("WritesFlags") {
            return fail(span, format!("the pattern gives flags, but `{instruction}` does not set `WritesFlags`"));
        }
        match signature.operands[..signature.outputs].get(output) {
            _ if types & !self.value_types() != 0 => Ok(()),
            None => fail(span, format!("the pattern gives a value, but `{instruction}` has no output")),
            Some(output) => self.check_bank(types, output.kind, span),
        }
    }

    /// Checks that a value of one of `types` is kept in some register of `class`.
    pub(super) fn check_bank(&self, types: TypeSet, class: Rec<'a>, span: Span) -> Result<()> {
        let holds = |storage: &&Rec<'a>| self.type_set(&storage.list("Types")) & types != 0;
        let banks = self.storages.iter().filter(holds).filter_map(|storage| storage.get("Class"));
        let registers = banks.fold(0, |set, bank| set | self.members(bank));
        if registers == 0 || registers & self.members(class) != 0 || self.type_set(&class.list("Types")) & types != 0 {
            return Ok(());
        }
        fail(span, format!("{} is never in a register of `{class}`", self.show_types(types)))
    }
}

impl<'a> LeftSide<'_, 'a> {
    fn item(&mut self, item: &DagItem) -> Result<Tree<'a>> {
        let records = self.model.records;
        match (&item.value, &item.name, records.number(&item.value)) {
            (Value::Dag(dag), None, _) => self.dag(dag),
            (_, None, Some(number)) => Ok(Tree::Constant(number, item.span)),
            (Value::Unset | Value::Record(_), Some(name), None) => self.leaf(name, records.of(&item.value), item.span),
            (_, Some(_), _) => fail(item.span, "on the left of a pattern only a leaf can have a name"),
            (other, None, _) => fail(
                item.span,
                format!("expected a `$name`, a number or an operation, found {}", records.describe(other)),
            ),
        }
    }

    fn leaf(&mut self, name: &Text, given: Option<Rec<'a>>, span: Span) -> Result<Tree<'a>> {
        let declared = self.signature.and_then(|signature| Some(&signature.operands[signature.index_of(name)?]));
        if declared.is_some_and(|operand| operand.role != Role::Use) {
            let mistake = Mistake::at(span, format!("`${name}` is an output, which a pattern does not name"));
            return Err(mistake.help("the pattern is the value of the first output").into());
        }
        let index = match self.rule.binding(name) {
            Some(index) => index,
            None => self
                .rule
                .bind(Binding { name: name.clone(), kind: declared.map(|operand| operand.kind), types: ANY }, span)?,
        };
        let binding = &mut self.rule.bindings[index];
        match given {
            Some(ty) if ty.is_a("Type") => return self.typed(Tree::Leaf(index, span), ty, span),
            Some(kind) if kind.sort().is_none() => return fail(span, format!("`{kind}` is neither a kind nor a type")),
            Some(kind) if binding.kind.is_some_and(|known| known.sort() != kind.sort()) => {
                return fail(span, format!("`${name}` is not of the same sort as `{kind}`"));
            }
            _ => binding.kind = given.or(binding.kind),
        }
        if let Some(class) = binding.kind.filter(|kind| kind.is_a("RegClass") && binding.types == ANY) {
            binding.types = self.model.type_set(&class.list("Types"));
        }
        Ok(Tree::Leaf(index, span))
    }

    /// `(TYPE tree)`. A typed immediate is a `constant` node.
    fn typed(&mut self, mut tree: Tree<'a>, ty: Rec<'a>, span: Span) -> Result<Tree<'a>> {
        let types = self.model.type_set(&[ty]);
        if let Some(known) = self.rule.types_of(&mut tree) {
            *known = types;
            return Ok(tree);
        }
        if tree.as_leaf().is_some_and(|leaf| self.rule.bindings[leaf].kind.and_then(Rec::sort) != Some(Sort::Immediate))
        {
            return fail(span, "a symbol or an address has no type");
        }
        Ok(Tree::Node {
            operations: Vec::from_iter(self.model.records.named("constant")),
            types,
            operands: vec![tree],
            span,
        })
    }

    fn dag(&mut self, dag: &Dag) -> Result<Tree<'a>> {
        let (records, span) = (self.model.records, dag.operator.span);
        let operator = records.operator(dag)?;
        if operator.name() == "same" {
            return self.item(&records.items::<1>(dag)?[0]);
        }
        if operator.is_a("Type") {
            let inner = self.item(&records.items::<1>(dag)?[0])?;
            return self.typed(inner, operator, span);
        }
        let operations = if operator.is_a("Op") { vec![operator] } else { operator.list("Ops") };
        if operations.is_empty() {
            return fail(span, format!("`{operator}` is not an operation, so a pattern cannot match it"));
        }
        for operation in &operations {
            records.expect_count(dag, operation.operand_count(), "operand")?;
        }
        let operands: Vec<_> = dag.items.iter().map(|item| self.item(item)).collect::<Result<_>>()?;
        if operator.name() == "constant"
            && let Some(leaf) = operands[0].as_leaf()
        {
            let kind = &mut self.rule.bindings[leaf].kind;
            *kind = kind.or(records.named("imm64"));
            if kind.and_then(Rec::sort) != Some(Sort::Immediate) {
                return fail(operands[0].span(), "`constant` takes an immediate");
            }
        }
        Ok(Tree::Node { operations, types: ANY, operands, span })
    }
}
