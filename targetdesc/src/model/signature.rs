//! The operands that an instruction or a mode declares, and its assembly text.

use super::{Model, Rec, Sort};
use crate::language::{Dag, DagItem, Text, Value};
use crate::source::{Mistake, Result, Span, fail};

/// Assembly text refers to an operand by one digit.
const MAX_OPERANDS: usize = 10;
const MODE_OPERANDS: [(&str, Sort); 5] = [
    ("base", Sort::Register),
    ("index", Sort::Register),
    ("scale", Sort::Immediate),
    ("disp", Sort::Immediate),
    ("sym", Sort::Symbol),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    Def,
    EarlyDef,
}

#[derive(Clone)]
pub struct Operand<'a> {
    pub name: Text,
    pub kind: Rec<'a>,
    pub sort: Sort,
    pub role: Role,
    /// The output in whose register it arrives.
    pub tied: Option<usize>,
    /// Among machine operands, of which an address takes several. A mode's operands start at 1, after the mode.
    pub position: usize,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Signature<'a> {
    /// Outputs, then inputs.
    pub operands: Vec<Operand<'a>>,
    pub outputs: usize,
    /// With a digit in place of each operand's name.
    pub asm: String,
}

impl<'a> Signature<'a> {
    pub fn inputs(&self) -> &[Operand<'a>] {
        &self.operands[self.outputs..]
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|operand| &*operand.name == name)
    }

    pub fn find(&self, name: &str, span: Span) -> Result<&Operand<'a>> {
        self.index_of(name).map(|index| &self.operands[index]).ok_or_else(|| {
            let names: Vec<_> = self.operands.iter().map(|operand| format!("`${}`", operand.name)).collect();
            let help = match &names[..] {
                [] => "there are no operands here".into(),
                _ => format!("the operands here are {}", names.join(", ")),
            };
            Mistake::at(span, format!("there is no operand `${name}`")).help(help).into()
        })
    }

    /// The operand that a bare `$x` names.
    pub fn named_by(&self, item: &DagItem) -> Result<&Operand<'a>> {
        match (&item.value, &item.name) {
            (Value::Unset, Some(name)) => self.find(name, item.span),
            _ => fail(item.span, "expected an operand, such as `$x`"),
        }
    }

    fn number_operands(&self, asm: &str, span: Span) -> Result<String> {
        let (mut numbered, mut rest) = (String::new(), asm);
        while let Some((before, after)) = rest.split_once('$') {
            numbered += before;
            numbered.push('$');
            if let Some(after) = after.strip_prefix('$') {
                numbered.push('$');
                rest = after;
                continue;
            }
            let end = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let name;
            (name, rest) =
                after.strip_prefix('{').and_then(|inner| inner.split_once('}')).unwrap_or(after.split_at(end));
            self.find(name, span)?;
            numbered.extend(self.index_of(name).map(|index| index.to_string()));
        }
        Ok(numbered + rest)
    }
}

impl<'a> Model<'a> {
    pub(super) fn read_signature(&self, record: Rec<'a>) -> Result<Signature<'a>> {
        let is_mode = record.is_a("Mode");
        let mut signature = Signature::default();
        let outputs = if is_mode { &[] } else { self.operand_list(record.dag("Outs")?, "outs")? };
        signature.outputs = outputs.len();
        let mut position = usize::from(is_mode);
        for (index, item) in outputs.iter().chain(self.operand_list(record.dag("Ins")?, "ins")?).enumerate() {
            let operand = if index < outputs.len() { self.output(item)? } else { self.input(item, &signature)? };
            if signature.index_of(&operand.name).is_some() {
                return fail(item.span, format!("`${}` is declared twice", operand.name));
            }
            if index == MAX_OPERANDS {
                return fail(item.span, format!("there can be at most {MAX_OPERANDS} operands"));
            }
            if is_mode {
                check_mode_operand(&operand)?;
            }
            let width = operand.kind.width();
            signature.operands.push(Operand { position, ..operand });
            position += width;
        }
        signature.asm = signature.number_operands(record.text("Asm"), record.span_of("Asm"))?;
        Ok(signature)
    }

    fn operand_list(&self, dag: &'a Dag, word: &str) -> Result<&'a [DagItem]> {
        if self.records.operator(dag)?.name() != word {
            return fail(dag.operator.span, format!("expected `({word} ...)`"));
        }
        Ok(&dag.items)
    }

    fn declared(&self, item: &DagItem, role: Role) -> Result<Operand<'a>> {
        let kind = self.records.of(&item.value);
        let (Some(kind), Some(sort), Some(name)) = (kind, kind.and_then(Rec::sort), item.name.clone()) else {
            let mistake = Mistake::at(item.span, "expected `KIND:$name`");
            return Err(mistake.help("a kind is a RegClass, an Imm, Choices, a Fixup, a Mode or a OneOf").into());
        };
        Ok(Operand { name, kind, sort, role, tied: None, position: 0, span: item.span })
    }

    fn output(&self, item: &DagItem) -> Result<Operand<'a>> {
        let operand = match &item.value {
            Value::Dag(dag) if self.records.operator(dag)?.name() == "early" => {
                self.declared(&self.records.items::<1>(dag)?[0], Role::EarlyDef)?
            }
            _ => self.declared(item, Role::Def)?,
        };
        if operand.sort != Sort::Register {
            return fail(
                item.span,
                format!("an output must be a register, but `{}` is {}", operand.kind, operand.sort),
            );
        }
        Ok(operand)
    }

    fn input(&self, item: &DagItem, so_far: &Signature<'a>) -> Result<Operand<'a>> {
        let tie = item.value.as_dag().filter(|dag| self.records.operator(dag).is_ok_and(|word| word.name() == "tied"));
        let Some(tie) = tie else { return self.declared(item, Role::Use) };
        let [input, output_item] = self.records.items(tie)?;
        let (Value::Unset, Some(name)) = (&input.value, input.name.clone()) else {
            return fail(input.span, "a tied input has its output's class: write `(tied $input, $output)`");
        };
        let output = so_far.named_by(output_item)?;
        if output.role == Role::Use {
            return fail(
                output_item.span,
                format!("an input can be tied only to an output, and `${}` is not", output.name),
            );
        }
        if let Some(other) = so_far.operands.iter().find(|other| other.tied == Some(output.position)) {
            return fail(output_item.span, format!("`${}` is already tied to `${}`", other.name, output.name));
        }
        Ok(Operand { name, role: Role::Use, tied: Some(output.position), span: item.span, ..output.clone() })
    }
}

fn check_mode_operand(operand: &Operand) -> Result<()> {
    match MODE_OPERANDS.iter().find(|(name, _)| **name == *operand.name) {
        None => fail(operand.span, "a mode's operands are named `$base`, `$index`, `$scale`, `$disp` or `$sym`"),
        Some((name, sort)) if *sort != operand.sort => fail(operand.span, format!("a mode's `${name}` must be {sort}")),
        Some(_) => Ok(()),
    }
}
