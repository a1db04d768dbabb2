//! Reads the right side of a pattern, and checks each operand against what takes it.

use super::pattern::Binding;
use super::types::ANY;
use super::{Model, Operand, Rec, Rule, Sort, TypeSet};
use crate::language::{Dag, DagItem, Value};
use crate::source::{Mistake, Result, Span, fail};

/// As `Build` in the compiler: operands follow what takes them.
#[derive(Clone, Copy, PartialEq)]
pub enum Build<'a> {
    Binding(usize),
    Constant(i64),
    Register(Rec<'a>),
    Described(Rec<'a>),
    ScratchSlot,
    Width,
    Calc(Rec<'a>, usize),
    Cut(u32, u32),
    Opposite,
    Fixup(Rec<'a>),
    Name(usize),
    Mode(Rec<'a>),
    Inst(Rec<'a>, usize),
    Node(Rec<'a>, Option<Rec<'a>>),
}

/// What a subtree gives.
#[derive(Clone, Copy)]
enum Made<'a> {
    /// A value of one of these types. It may also leave flags.
    Value(TypeSet, bool),
    Register,
    Number,
    Symbol,
    /// Of this mode or set.
    Address(Rec<'a>),
}

struct RightSide<'m, 'a> {
    model: &'m Model<'a>,
    rule: &'m mut Rule<'a>,
    /// What each name that the right side defines stands for.
    named: Vec<(usize, Made<'a>)>,
}

impl<'a> Model<'a> {
    /// Fills `rule.to`, and gives the types of its result.
    pub(super) fn read_replacement(&self, rule: &mut Rule<'a>, dag: &Dag) -> Result<TypeSet> {
        let made = RightSide { model: self, rule, named: Vec::new() }.dag(dag, None)?;
        match (made, rule.to.first()) {
            (Made::Value(types, _), Some(Build::Inst(..) | Build::Name(_))) => Ok(types),
            (Made::Address(_) | Made::Symbol, _) => {
                fail(dag.operator.span, "a pattern must give a value or an instruction")
            }
            _ => Ok(ANY),
        }
    }
}

impl<'a> RightSide<'_, 'a> {
    fn push(&mut self, build: Build<'a>, made: Made<'a>) -> Result<Made<'a>> {
        self.rule.to.push(build);
        Ok(made)
    }

    /// `wanted` is the kind that takes the item. A match that has no kind of its own gets that one.
    fn item(&mut self, item: &DagItem, wanted: Option<Rec<'a>>) -> Result<Made<'a>> {
        let records = self.model.records;
        match (&item.value, &item.name) {
            (Value::Unset, Some(name)) => self.reference(name, wanted, item.span),
            (Value::Dag(dag), Some(name)) => {
                if self.rule.binding(name).is_some() {
                    return fail(item.span, format!("`${name}` already has a value"));
                }
                let at = self.rule.to.len();
                let made = self.dag(dag, wanted)?;
                let binding = self.rule.bind(Binding { name: name.clone(), kind: None, types: ANY }, item.span)?;
                self.rule.to.insert(at, Build::Name(binding));
                self.named.push((binding, made));
                Ok(made)
            }
            (Value::Dag(dag), None) => self.dag(dag, wanted),
            (Value::Record(_), Some(name)) => self.reference(name, wanted, item.span),
            (value, _) => match (records.number(value), records.of(value)) {
                (Some(number), _) => self.push(Build::Constant(number), Made::Number),
                (_, Some(register)) if register.is_a("Reg") => self.push(Build::Register(register), Made::Register),
                (_, Some(symbol)) if symbol.is_a("Sym") => self.push(Build::Described(symbol), Made::Symbol),
                (_, Some(word)) if word.name() == "scratch_slot" => self.push(Build::ScratchSlot, Made::Register),
                (_, Some(word)) if word.name() == "width" => self.push(Build::Width, Made::Number),
                _ => fail(item.span, format!("{} cannot be an operand", records.describe(value))),
            },
        }
    }

    fn reference(&mut self, name: &str, wanted: Option<Rec<'a>>, span: Span) -> Result<Made<'a>> {
        let Some(index) = self.rule.binding(name) else {
            let mistake = Mistake::at(span, format!("nothing before this gives `${name}` a value"));
            return Err(mistake
                .suggest(&format!("${name}"), self.rule.bindings.iter().map(|b| format!("${}", b.name)))
                .into());
        };
        if let Some(&(_, made)) = self.named.iter().find(|(binding, _)| *binding == index) {
            return self.push(Build::Binding(index), made);
        }
        let flags = self.model.type_named("flags");
        let binding = &mut self.rule.bindings[index];
        if binding.kind.is_none() && binding.types != flags {
            binding.kind = wanted.filter(|kind| kind.sort() != Some(Sort::Register));
        }
        let made = match binding.kind.map(|kind| (kind, kind.sort())) {
            Some((_, Some(Sort::Immediate))) => Made::Number,
            Some((_, Some(Sort::Symbol))) => Made::Symbol,
            Some((kind, Some(Sort::Address))) => Made::Address(kind),
            _ => Made::Value(binding.types, binding.types == flags),
        };
        self.push(Build::Binding(index), made)
    }

    fn dag(&mut self, dag: &Dag, wanted: Option<Rec<'a>>) -> Result<Made<'a>> {
        let (records, span) = (self.model.records, dag.operator.span);
        let operator = records.operator(dag)?;
        let selects = self.rule.source.is_a("Pat");
        match operator.name() {
            "same" => self.item(&records.items::<1>(dag)?[0], wanted),
            "opposite" => self.numbers(Build::Opposite, records.items::<1>(dag)?),
            "cut" => {
                let (value, high, low) = self.model.cut_operands(dag)?;
                self.numbers(Build::Cut(high, low), std::slice::from_ref(value))
            }
            "output" if selects => match records.items(dag)? {
                [
                    DagItem { value: Value::Int(output @ 0..), .. },
                    DagItem { value: Value::Dag(inner), name: None, .. },
                ] => self.instruction(inner, *output as usize),
                _ => fail(span, "expected `(output N, (INST ...))`"),
            },
            _ if operator.is_a("Low") => {
                self.numbers(Build::Cut((operator.int("Width").clamp(1, 64) - 1) as u32, 0), records.items::<1>(dag)?)
            }
            _ if operator.is_a("Calc") => {
                self.model.check_calc_operands(operator, dag)?;
                self.numbers(Build::Calc(operator, dag.items.len()), &dag.items)
            }
            _ if operator.is_a("Fixup") && selects => {
                let [symbol] = records.items(dag)?;
                self.rule.to.push(Build::Fixup(operator));
                match self.item(symbol, Some(operator))? {
                    Made::Symbol => Ok(Made::Symbol),
                    _ => fail(symbol.span, "expected a symbol"),
                }
            }
            _ if operator.is_a("Mode") && selects => {
                self.rule.to.push(Build::Mode(operator));
                self.operands(operator, dag, &self.model.signature(operator)?.operands, false)?;
                Ok(Made::Address(operator))
            }
            _ if selects && (operator.is_a("Op") || operator.is_a("Type")) => {
                let mistake = Mistake::at(
                    span,
                    format!("the right side of a `Pat` has instructions, and `{operator}` is not one"),
                );
                Err(mistake.help("`Expand` and `Rewrite` turn operations into other operations").into())
            }
            _ if selects => self.instruction(dag, 0),
            _ if operator.is_a("Type") => match records.items(dag)? {
                [DagItem { value: Value::Dag(inner), name: None, .. }] => self.operation(inner, Some(operator)),
                _ => fail(span, "expected `(TYPE (OP ...))`"),
            },
            _ => self.operation(dag, None),
        }
    }

    fn numbers(&mut self, build: Build<'a>, items: &[DagItem]) -> Result<Made<'a>> {
        self.rule.to.push(build);
        for item in items {
            if !matches!(self.item(item, self.model.records.named("imm64"))?, Made::Number) {
                return fail(item.span, "expected a number or an immediate");
            }
        }
        Ok(Made::Number)
    }

    fn operation(&mut self, dag: &Dag, ty: Option<Rec<'a>>) -> Result<Made<'a>> {
        let operation = self.model.records.operator(dag)?;
        if !operation.is_a("Op") {
            return fail(
                dag.operator.span,
                format!("`{operation}` is not an operation; only a `Pat` has instructions"),
            );
        }
        self.model.records.expect_count(dag, operation.int("Arity") as usize, "operand")?;
        self.rule.to.push(Build::Node(operation, ty));
        dag.items.iter().try_for_each(|item| self.item(item, None).map(drop))?;
        Ok(Made::Value(ANY, false))
    }

    fn instruction(&mut self, dag: &Dag, output: usize) -> Result<Made<'a>> {
        let instruction = self.model.records.operator(dag)?;
        if !instruction.is_a("Inst") {
            return fail(dag.operator.span, format!("`{instruction}` is not an instruction"));
        }
        let signature = self.model.signature(instruction)?;
        if output > 0 && output >= signature.outputs {
            return fail(dag.operator.span, format!("`{instruction}` has no output {output}; they count from 0"));
        }
        self.rule.to.push(Build::Inst(instruction, output));
        self.operands(instruction, dag, signature.inputs(), instruction.bit("ReadsFlags"))?;
        let class = signature.operands[..signature.outputs].get(output).map(|output| output.kind);
        Ok(Made::Value(
            class.map_or(0, |class| self.model.type_set(&class.list("Types"))),
            instruction.bit("WritesFlags"),
        ))
    }

    fn operands(&mut self, callee: Rec<'a>, dag: &Dag, wanted: &[Operand<'a>], with_flags: bool) -> Result<()> {
        self.model.expect_operands(callee, dag, wanted, with_flags)?;
        for (item, parameter) in dag.items.iter().zip(wanted) {
            match (parameter.sort, self.item(item, Some(parameter.kind))?) {
                (Sort::Register, Made::Value(types, _)) if types & self.model.value_types() != 0 => {
                    self.model.check_bank(types, parameter.kind, item.span)?;
                }
                (Sort::Register, Made::Register | Made::Number) => {}
                (Sort::Immediate, Made::Number | Made::Symbol) | (Sort::Symbol, Made::Symbol) => {}
                (Sort::Address, Made::Address(kind)) => {
                    kind.modes().into_iter().try_for_each(|mode| self.model.expect_mode(mode, parameter, item.span))?;
                }
                (sort, _) => {
                    return fail(item.span, format!("expected {sort} for `${}` of `{callee}`", parameter.name));
                }
            }
        }
        match dag.items.get(wanted.len()) {
            Some(flags) if !matches!(self.item(flags, None)?, Made::Value(_, true)) => {
                fail(flags.span, "expected flags: a `flags:$f` of the left side, or an instruction that `WritesFlags`")
            }
            _ => Ok(()),
        }
    }
}
