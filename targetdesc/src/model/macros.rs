//! Reads the body of a macro, and checks each step against the instruction that it uses.

use super::encoding::{Reader, when_operands};
use super::{Expr, Model, Operand, Rec, Sort};
use crate::language::{Dag, DagItem, Map, Text, Value};
use crate::source::{Mistake, Result, Span, fail};

pub enum Step<'a> {
    Inst(Rec<'a>, Vec<Argument<'a>>, Span),
    Label(usize),
    ReturnAddress,
    Seq(Vec<Step<'a>>),
    When(Expr<'a>, Box<[Step<'a>; 2]>),
}

/// One machine operand of a step.
#[derive(Clone, PartialEq)]
pub enum Argument<'a> {
    /// The macro's own, at this position.
    Own(usize),
    Register(Rec<'a>),
    Number(Expr<'a>),
    /// The macro's own symbol, under another fixup.
    Refixed(Rec<'a>, usize),
    Described(Rec<'a>, Rec<'a>),
    Label(Rec<'a>, usize),
    Mode(Rec<'a>),
    Padding,
}

impl<'a> Step<'a> {
    /// Every instruction that it may expand to.
    pub fn instructions(&self) -> Vec<(Rec<'a>, &[Argument<'a>], Span)> {
        match self {
            Step::Inst(instruction, arguments, span) => vec![(*instruction, arguments, *span)],
            Step::Seq(steps) => steps.iter().flat_map(Step::instructions).collect(),
            Step::When(_, arms) => arms.iter().flat_map(Step::instructions).collect(),
            Step::Label(_) | Step::ReturnAddress => Vec::new(),
        }
    }
}

struct MacroReader<'m, 'a> {
    values: Reader<'m, 'a>,
    /// Each label, with the place of its first use until it is defined.
    labels: Map<Text, Option<Span>>,
}

impl<'a> Model<'a> {
    pub(super) fn read_macro(&mut self, instruction: Rec<'a>) -> Result<Step<'a>> {
        let signature = self.signature(instruction)?.clone();
        let mut reader = MacroReader { values: Reader::new(self, &signature, false), labels: Map::default() };
        let body = reader.step(instruction.dag("Body")?)?;
        for (name, undefined) in &reader.labels {
            undefined.map(|span| signature.find(name, span)).transpose()?;
        }
        Ok(body)
    }
}

impl<'a> MacroReader<'_, 'a> {
    fn steps(&mut self, items: &[DagItem]) -> Result<Vec<Step<'a>>> {
        let step = |item: &DagItem| match &item.value {
            Value::Dag(dag) => self.step(dag),
            _ => fail(item.span, "expected a step of a macro, such as `(INST $x, $y)`"),
        };
        items.iter().map(step).collect()
    }

    fn step(&mut self, dag: &Dag) -> Result<Step<'a>> {
        let records = self.values.model.records;
        let operator = records.operator(dag)?;
        match operator.name() {
            "seq" => self.steps(&dag.items).map(Step::Seq),
            "return_address" => records.items::<0>(dag).map(|_| Step::ReturnAddress),
            "label" => match records.items(dag)? {
                [DagItem { value: Value::Unset, name: Some(name), .. }]
                    if self.values.signature.index_of(name).is_none() =>
                {
                    Ok(Step::Label(self.labels.insert_full(name.clone(), None).0))
                }
                [item] => fail(item.span, "a label needs a `$name` of its own"),
            },
            "when" => {
                let (test, arms) = when_operands(dag)?;
                let (test, mut arms) = (self.values.number(test)?, self.steps(&arms)?);
                arms.resize_with(2, || Step::Seq(Vec::new()));
                Ok(match test.known_truth() {
                    Some(truth) => arms.swap_remove(usize::from(!truth)),
                    None => Step::When(test, Box::new([arms.remove(0), arms.remove(0)])),
                })
            }
            _ if operator.is_a("Inst") => Ok(Step::Inst(operator, self.arguments(operator, dag)?, dag.operator.span)),
            _ => fail(
                dag.operator.span,
                format!("`{operator}` is not an instruction, so it cannot be a step of a macro"),
            ),
        }
    }

    /// The machine operands of an instruction or a mode.
    fn arguments(&mut self, callee: Rec<'a>, dag: &Dag) -> Result<Vec<Argument<'a>>> {
        let wanted = self.values.model.signature(callee)?.operands.clone();
        self.values.model.expect_operands(callee, dag, &wanted, false)?;
        let mut arguments = Vec::new();
        for (item, parameter) in dag.items.iter().zip(&wanted) {
            let mut given = self.argument(item, parameter)?;
            given.resize(parameter.kind.width(), Argument::Padding);
            if parameter.tied.is_some_and(|output| self.identity(&arguments[output]) != self.identity(&given[0])) {
                return fail(
                    item.span,
                    format!("`{callee}` ties this input to its output, so they must be one register"),
                );
            }
            arguments.extend(given);
        }
        Ok(arguments)
    }

    /// The same for any two ways to name one register.
    fn identity(&self, argument: &Argument<'a>) -> Argument<'a> {
        let own = self.values.signature.operands.iter().find(|own| *argument == Argument::Own(own.position));
        own.map_or(argument.clone(), |own| {
            own.kind.only_register().map_or(Argument::Own(own.tied.unwrap_or(own.position)), Argument::Register)
        })
    }

    fn argument(&mut self, item: &DagItem, parameter: &Operand<'a>) -> Result<Vec<Argument<'a>>> {
        let records = self.values.model.records;
        let record = records.of(&item.value).filter(|_| item.name.is_none());
        let call = item.value.as_dag().and_then(|dag| Some((records.of(&dag.operator.value)?, dag)));
        let argument = match (parameter.sort, call) {
            (_, Some((word, dag))) if word.name() == "same" => {
                return self.argument(&records.items::<1>(dag)?[0], parameter);
            }
            (Sort::Immediate | Sort::Symbol, Some((fixup, dag))) if fixup.is_a("Fixup") => {
                self.symbol(&records.items::<1>(dag)?[0], fixup)?
            }
            (Sort::Symbol, _) => match self.symbol(item, parameter.kind)? {
                Argument::Refixed(fixup, position) if self.declares(position, fixup) => Argument::Own(position),
                symbol => symbol,
            },
            (Sort::Address, Some((mode, dag))) if mode.is_a("Mode") => {
                self.values.model.expect_mode(mode, parameter, item.span)?;
                return Ok([vec![Argument::Mode(mode)], self.arguments(mode, dag)?].concat());
            }
            (sort, _) => match (self.values.operand(item)?, record) {
                (Some(own), _) if own.sort == sort || (own.sort, sort) == (Sort::Symbol, Sort::Immediate) => {
                    self.check_overlap(&own, parameter, item.span)?;
                    return Ok((own.position..own.position + own.kind.width()).map(Argument::Own).collect());
                }
                _ if sort == Sort::Immediate => Argument::Number(self.values.number(item)?),
                (_, Some(register)) if sort == Sort::Register && register.is_a("Reg") => Argument::Register(register),
                _ => return fail(item.span, format!("expected {sort} for `${}`", parameter.name)),
            },
        };
        Ok(vec![argument])
    }

    fn declares(&self, position: usize, kind: Rec<'a>) -> bool {
        self.values.signature.operands.iter().any(|own| own.position == position && own.kind == kind)
    }

    fn check_overlap(&self, own: &Operand<'a>, parameter: &Operand<'a>, span: Span) -> Result<()> {
        let model = &self.values.model;
        let overlaps = match own.sort {
            Sort::Register => model.members(own.kind) & model.members(parameter.kind) != 0,
            Sort::Address => own.kind.modes().iter().any(|mode| parameter.kind.modes().contains(mode)),
            Sort::Immediate | Sort::Symbol => true,
        };
        if overlaps {
            return Ok(());
        }
        fail(
            span,
            format!("`${}` is in `{}`, which has nothing in common with `{}`", own.name, own.kind, parameter.kind),
        )
    }

    fn symbol(&mut self, item: &DagItem, fixup: Rec<'a>) -> Result<Argument<'a>> {
        if let (Value::Unset, Some(name)) = (&item.value, &item.name)
            && self.values.signature.index_of(name).is_none()
        {
            let label = self.labels.entry(name.clone());
            let number = label.index();
            label.or_insert(Some(item.span));
            return Ok(Argument::Label(fixup, number));
        }
        match (self.values.operand(item)?, self.values.model.records.of(&item.value)) {
            (Some(own), _) if matches!(own.sort, Sort::Symbol | Sort::Immediate) => {
                Ok(Argument::Refixed(fixup, own.position))
            }
            (_, Some(symbol)) if symbol.is_a("Sym") => Ok(Argument::Described(fixup, symbol)),
            _ => fail(item.span, "expected a symbol: an operand, a label or a `Sym`"),
        }
    }
}

impl<'a> Model<'a> {
    /// Checks that `dag` has an item for each of `wanted`, and then one for the flags if `with_flags`.
    pub(super) fn expect_operands(
        &self,
        callee: Rec<'a>,
        dag: &Dag,
        wanted: &[Operand<'a>],
        with_flags: bool,
    ) -> Result<()> {
        self.records.expect_count(dag, wanted.len() + usize::from(with_flags), "operand").map_err(|stop| {
            let mut names: Vec<_> =
                wanted.iter().map(|operand| format!("{}:${}", operand.kind, operand.name)).collect();
            names.extend(with_flags.then(|| "flags".into()));
            stop.0.map_or(crate::source::Stop(None), |m| {
                m.help(format!("here it is `({callee} {})`", names.join(", "))).into()
            })
        })
    }

    pub(super) fn expect_mode(&self, mode: Rec<'a>, parameter: &Operand<'a>, span: Span) -> Result<()> {
        if parameter.kind.modes().contains(&mode) {
            return Ok(());
        }
        let mistake = Mistake::at(span, format!("`{mode}` is not one of the modes of `{}`", parameter.kind));
        Err(mistake.note(parameter.span, "the operand is declared here").into())
    }
}
