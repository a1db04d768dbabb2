//! Reads the fields of an encoding, and the numbers and conditions of a macro, into expressions of known width.

use std::collections::BTreeSet;

use super::{Model, Operand, Rec, Signature, Sort};
use crate::language::{Dag, DagItem, Value};
use crate::source::{Mistake, Result, Span, fail};

/// How deeply parts may refer to parts.
const MAX_PART_DEPTH: usize = 16;

/// A `usize` is the position of a machine operand.
#[derive(Clone, PartialEq)]
pub enum Expr<'a> {
    Constant(i64),
    /// The encoding of a register.
    Register(usize),
    /// An immediate, or zero for a symbol.
    Value(usize),
    /// What the encoding sees of an immediate of this kind, or of its opposite.
    Field {
        position: usize,
        kind: Rec<'a>,
        is_opposite: bool,
    },
    Opposite(Box<Expr<'a>>),
    Calc(Rec<'a>, Vec<Expr<'a>>),
    Cut {
        value: Box<Expr<'a>>,
        low: u32,
        width: u32,
    },
    /// Constant bits, and fields with their distance from bit 0.
    Cat(i64, Vec<(Expr<'a>, u32)>),
    /// Whether the operand belongs to a kind, or is a particular register or named number.
    Is(usize, Rec<'a>),
    When(Box<[Expr<'a>; 3]>),
    /// An entry of [`Model::parts`], of the address there.
    Part(usize, usize),
    /// Writes this many bytes.
    Put(Box<Expr<'a>>, u32),
    Seq(Vec<Expr<'a>>),
    Fixup,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// A value that has to be cut before it is a field.
    Number,
    Bits(u32),
    /// Bytes that are written, and have no value.
    Sequence,
}

/// One `Part` of each mode of a set.
pub struct Part<'a> {
    pub arms: Vec<(Rec<'a>, Expr<'a>)>,
    pub width: Width,
}

type Sized<'a> = (Expr<'a>, Width);

/// Reads dags in which the operands of `signature` are in scope.
pub(super) struct Reader<'m, 'a> {
    pub model: &'m mut Model<'a>,
    pub signature: &'m Signature<'a>,
    /// A macro sees an immediate itself, and an encoding sees its `Field`.
    sees_fields: bool,
    depth: usize,
    /// A bit for the position of each operand that was mentioned.
    mentioned: u64,
}

impl<'a> Model<'a> {
    pub(super) fn read_encoding(&mut self, instruction: Rec<'a>) -> Result<Expr<'a>> {
        let (signature, span) = (self.signature(instruction)?.clone(), instruction.span_of("Body"));
        let mut reader = Reader::new(self, &signature, true);
        let body = into_bytes(reader.dag(instruction.dag("Body")?)?, span)?;
        let mentioned = reader.mentioned;
        let unit = self.target.map_or(1, |target| target.int("InstAlign")).clamp(1, 64) as u32;
        if let Some(length) = self.lengths(&body).into_iter().find(|length| length % unit != 0) {
            return fail(span, format!("this encoding can be {length} bytes long, but `InstAlign` is {unit}"));
        }
        let is_mentioned = |operand: &Operand| mentioned >> operand.position & 1 != 0;
        for operand in signature.operands.iter().filter(|operand| operand.kind.values("Regs").len() > 1) {
            let shares = |other: &&Operand| other.tied.unwrap_or(other.position) == operand.position;
            if operand.tied.is_none() && !signature.operands.iter().filter(shares).any(is_mentioned) {
                let mistake = Mistake::at(operand.span, format!("the encoding leaves out `${}`", operand.name));
                self.mistakes
                    .push(instruction.blame(mistake.help("a fixed register is a class of one: see `Only`")).warning());
            }
        }
        Ok(body)
    }

    pub fn is_sequence(&self, expr: &Expr<'a>) -> bool {
        match expr {
            Expr::When(arms) => self.is_sequence(&arms[1]),
            Expr::Part(_, part) => self.parts[*part].width == Width::Sequence,
            _ => matches!(expr, Expr::Put(..) | Expr::Seq(_) | Expr::Fixup),
        }
    }

    /// How many bytes a sequence may write.
    pub(super) fn lengths(&self, sequence: &Expr<'a>) -> BTreeSet<u32> {
        match sequence {
            Expr::Put(_, bytes) => [*bytes].into(),
            Expr::When(arms) => arms[1..].iter().flat_map(|arm| self.lengths(arm)).collect(),
            Expr::Part(_, part) => self.parts[*part].arms.iter().flat_map(|(_, arm)| self.lengths(arm)).collect(),
            Expr::Seq(steps) => steps.iter().fold([0].into(), |before, step| {
                self.lengths(step).iter().flat_map(|length| before.iter().map(move |start| start + length)).collect()
            }),
            _ => [0].into(),
        }
    }
}

fn mask(width: u32) -> i64 {
    if width >= 64 { -1 } else { ((1u64 << width) - 1).cast_signed() }
}

fn cut(value: Expr, low: u32, width: u32) -> Sized {
    let expr = match value {
        Expr::Constant(number) => Expr::Constant(number >> low & mask(width)),
        _ => Expr::Cut { value: Box::new(value), low, width },
    };
    (expr, Width::Bits(width))
}

/// Where a field is wanted, a plain number is a byte.
fn into_field((expr, width): Sized, span: Span) -> Result<Sized> {
    match (&expr, width) {
        (&Expr::Constant(number @ 0..=255), Width::Number) => Ok((Expr::Constant(number), Width::Bits(8))),
        (Expr::Constant(number), Width::Number) => {
            let mistake = Mistake::at(span, format!("{number} does not fit in a byte"));
            Err(mistake.help("give it a width, as in `(u32 ...)`").into())
        }
        (_, Width::Number) => {
            Err(Mistake::at(span, "this field has no width").help("write `(u5 x)` or `(cut x, high, low)`").into())
        }
        _ => Ok((expr, width)),
    }
}

fn into_bytes(sized: Sized, span: Span) -> Result<Expr> {
    match into_field(sized, span)? {
        (_, Width::Bits(0)) => Ok(Expr::Seq(Vec::new())),
        (expr, Width::Bits(bits)) if bits % 8 == 0 => Ok(Expr::Put(Box::new(expr), bits / 8)),
        (_, Width::Bits(bits)) => fail(span, format!("these fields add up to {bits} bits, which is not whole bytes")),
        (expr, _) => Ok(expr),
    }
}

/// Gives alternatives one width: the one that they share, or else that of a sequence.
fn unify(arms: Vec<(Sized, Span)>) -> Result<(Vec<Expr>, Width)> {
    if arms.iter().all(|((_, width), _)| *width == Width::Number)
        && !arms.iter().all(|((e, _), _)| matches!(e, Expr::Constant(0..=255)))
    {
        return Ok((arms.into_iter().map(|((expr, _), _)| expr).collect(), Width::Number));
    }
    let arms = arms.into_iter().map(|(arm, span)| Ok((into_field(arm, span)?, span))).collect::<Result<Vec<_>>>()?;
    let first = arms.first().map_or(Width::Sequence, |((_, width), _)| *width);
    let Some(((_, other), span)) = arms.iter().find(|((_, width), _)| *width != first) else {
        return Ok((arms.into_iter().map(|((expr, _), _)| expr).collect(), first));
    };
    if let (Width::Bits(a), Width::Bits(b)) = (first, *other)
        && (a % 8 != 0 || b % 8 != 0)
    {
        let mistake = Mistake::at(*span, format!("this has {b} bits, but its alternative has {a}"));
        return Err(mistake.note(arms[0].1, "the alternative").into());
    }
    Ok((arms.into_iter().map(|(arm, span)| into_bytes(arm, span)).collect::<Result<_>>()?, Width::Sequence))
}

impl Expr<'_> {
    /// Whether it is not zero, if that is the same for all operands.
    pub(super) fn known_truth(&self) -> Option<bool> {
        match *self {
            Expr::Constant(number) => Some(number != 0),
            Expr::Cat(constant, _) if constant != 0 => Some(true),
            _ => None,
        }
    }
}

impl<'m, 'a> Reader<'m, 'a> {
    pub fn new(model: &'m mut Model<'a>, signature: &'m Signature<'a>, sees_fields: bool) -> Self {
        Reader { model, signature, sees_fields, depth: 0, mentioned: 0 }
    }

    /// The operand that `$x` or `(inside $m, "name")` stands for.
    pub fn operand(&mut self, item: &DagItem) -> Result<Option<Operand<'a>>> {
        let operand = match &item.value {
            Value::Unset => self.signature.named_by(item)?.clone(),
            Value::Dag(dag) if self.model.records.operator(dag)?.name() == "inside" => {
                return self.inside(dag).map(Some);
            }
            _ => return Ok(None),
        };
        self.mentioned |= 1 << operand.position;
        Ok(Some(operand))
    }

    fn required_operand(&mut self, item: &DagItem) -> Result<Operand<'a>> {
        self.operand(item)?.map_or_else(|| fail(item.span, "expected an operand, such as `$x`"), Ok)
    }

    fn inside(&mut self, dag: &Dag) -> Result<Operand<'a>> {
        let [address, name] = self.model.records.items(dag)?;
        let (operand, Some(text)) = (self.required_operand(address)?, name.value.as_text()) else {
            return fail(name.span, "expected the name of one of the mode's operands, such as \"disp\"");
        };
        let modes =
            operand.kind.modes().into_iter().map(|mode| self.model.signature(mode)).collect::<Result<Vec<_>>>()?;
        let mut found = modes.iter().filter_map(|mode| Some(&mode.operands[mode.index_of(text)?]));
        let Some(inner) = found.next() else {
            return fail(name.span, format!("`${}` has no mode with a `${text}`", operand.name));
        };
        if found.any(|other| other.position != inner.position) {
            return fail(
                name.span,
                format!("the modes of `{}` have their `${text}` in different places", operand.kind),
            );
        }
        Ok(Operand { position: operand.position + inner.position, ..inner.clone() })
    }

    /// Something that has a value.
    pub fn number(&mut self, item: &DagItem) -> Result<Expr<'a>> {
        match self.item(item)? {
            (_, Width::Sequence) => fail(item.span, "expected a field or a number, found a sequence of bytes"),
            (expr, _) => Ok(expr),
        }
    }

    fn item(&mut self, item: &DagItem) -> Result<Sized<'a>> {
        let records = self.model.records;
        if let Some(operand) = self.operand(item)? {
            return Ok((self.operand_value(&operand, false, item.span)?, Width::Number));
        }
        let constant = records.number(&item.value).map(Expr::Constant);
        match (&item.value, records.of(&item.value), &item.name, constant) {
            (_, Some(kind), Some(name), _) => Ok((self.test(kind, name, item.span)?, Width::Bits(1))),
            (Value::Dag(dag), ..) => self.dag(dag),
            (Value::Bit(_), _, _, Some(constant)) => Ok((constant, Width::Bits(1))),
            (Value::Bits(bits), _, _, Some(constant)) => Ok((constant, Width::Bits(bits.len() as u32))),
            (.., Some(constant)) => Ok((constant, Width::Number)),
            (_, Some(register), ..) if register.is_a("Reg") => {
                Ok((Expr::Constant(register.int("Encoding")), Width::Number))
            }
            (other, ..) => fail(item.span, format!("expected a field or a number, found {}", records.describe(other))),
        }
    }

    fn operand_value(&self, operand: &Operand<'a>, is_opposite: bool, span: Span) -> Result<Expr<'a>> {
        let Operand { position, kind, .. } = *operand;
        Ok(match operand.sort {
            Sort::Immediate if self.sees_fields && kind.text("Field").trim() != "v" => {
                Expr::Field { position, kind, is_opposite }
            }
            Sort::Immediate if is_opposite => Expr::Opposite(Box::new(Expr::Value(position))),
            _ if is_opposite => return fail(span, format!("`${}` is not a condition", operand.name)),
            Sort::Immediate => Expr::Value(position),
            Sort::Register => Expr::Register(position),
            Sort::Symbol => Expr::Constant(0),
            Sort::Address => {
                return fail(span, format!("`${}` is an address, so only its parts have values", operand.name));
            }
        })
    }

    fn test(&mut self, kind: Rec<'a>, name: &str, span: Span) -> Result<Expr<'a>> {
        let operand = self.signature.find(name, span)?;
        self.mentioned |= 1 << operand.position;
        let single =
            [("Reg", Sort::Register), ("Named", Sort::Immediate)].into_iter().find(|(class, _)| kind.is_a(class));
        match (kind.sort().or(single.map(|(_, sort)| sort)), operand.sort) {
            (Some(Sort::Symbol), Sort::Immediate) => Ok(Expr::Is(operand.position, kind)),
            (Some(sort), own) if sort == own => Ok(Expr::Is(operand.position, kind)),
            (Some(sort), own) => fail(span, format!("`${name}` is {own}, but `{kind}` asks about {sort}")),
            (None, _) => fail(span, format!("`{kind}` is not a kind of operand")),
        }
    }

    fn dag(&mut self, dag: &Dag) -> Result<Sized<'a>> {
        let records = self.model.records;
        let operator = records.operator(dag)?;
        match operator.name() {
            "same" => self.item(&records.items::<1>(dag)?[0]),
            "seq" => self.seq(dag),
            "cat" => self.cat(dag),
            "when" => self.when(dag),
            "all" => self.all(dag),
            "fixup" => records.items::<0>(dag).map(|_| (Expr::Fixup, Width::Sequence)),
            "cut" => {
                let (value, high, low) = self.model.cut_operands(dag)?;
                Ok(cut(self.number(value)?, low, high - low + 1))
            }
            "opposite" => {
                let [item] = records.items(dag)?;
                let expr = match self.operand(item)? {
                    Some(operand) => self.operand_value(&operand, true, item.span)?,
                    None => Expr::Opposite(Box::new(self.number(item)?)),
                };
                Ok((expr, Width::Number))
            }
            _ if operator.is_a("Low") => {
                Ok(cut(self.number(&records.items::<1>(dag)?[0])?, 0, operator.int("Width").clamp(0, 64) as u32))
            }
            _ if operator.is_a("Calc") => {
                self.model.check_calc_operands(operator, dag)?;
                let sees_fields = std::mem::replace(&mut self.sees_fields, false);
                let operands = dag.items.iter().map(|item| self.number(item)).collect::<Result<_>>();
                self.sees_fields = sees_fields;
                Ok((Expr::Calc(operator, operands?), Width::Number))
            }
            _ if operator.is_a("Part") => {
                let operand = self.required_operand(&records.items::<1>(dag)?[0])?;
                self.part(operator, &operand, dag.operator.span)
            }
            _ if operator.is_a("Inst") => fail(dag.operator.span, "only a `Macro` can be made of other instructions"),
            _ => fail(dag.operator.span, format!("`{operator}` does not make a field or a number")),
        }
    }

    fn seq(&mut self, dag: &Dag) -> Result<Sized<'a>> {
        let mut steps = Vec::new();
        for item in &dag.items {
            let nested = match into_bytes(self.item(item)?, item.span)? {
                Expr::Seq(nested) => nested,
                step => vec![step],
            };
            for step in nested {
                // Constant bytes in a row are one write.
                if let (Some(Expr::Put(first, count)), Expr::Put(second, more)) = (steps.last_mut(), &step)
                    && let (Expr::Constant(low), Expr::Constant(high)) = (&mut **first, &**second)
                    && *count + more <= 4
                {
                    *low |= high << (8 * *count);
                    *count += more;
                } else {
                    steps.push(step);
                }
            }
        }
        Ok((Expr::Seq(steps), Width::Sequence))
    }

    fn cat(&mut self, dag: &Dag) -> Result<Sized<'a>> {
        let (mut constant, mut fields, mut total) = (0, Vec::new(), 0);
        for item in dag.items.iter().rev() {
            let (expr, Width::Bits(width)) = into_field(self.item(item)?, item.span)? else {
                return fail(item.span, "`cat` joins fields of fixed width, but this is a sequence of bytes");
            };
            if total + width > 64 {
                return fail(dag.operator.span, "these fields add up to more than 64 bits; join them with `seq`");
            }
            match expr {
                Expr::Constant(bits) => constant |= bits.wrapping_shl(total),
                Expr::Cat(bits, inner) => {
                    constant |= bits << total;
                    fields.extend(inner.into_iter().map(|(field, shift)| (field, shift + total)));
                }
                field => fields.push((field, total)),
            }
            total += width;
        }
        Ok((if fields.is_empty() { Expr::Constant(constant) } else { Expr::Cat(constant, fields) }, Width::Bits(total)))
    }

    fn when(&mut self, dag: &Dag) -> Result<Sized<'a>> {
        let (test, arms) = when_operands(dag)?;
        let test = self.number(test)?;
        let mut arms = arms.iter().map(|arm| Ok((self.item(arm)?, arm.span))).collect::<Result<Vec<_>>>()?;
        arms.resize(2, ((Expr::Seq(Vec::new()), Width::Sequence), dag.operator.span));
        let (mut arms, width) = unify(arms)?;
        let expr = match test.known_truth() {
            Some(truth) => arms.swap_remove(usize::from(!truth)),
            None => Expr::When(Box::new([test, arms.remove(0), arms.remove(0)])),
        };
        Ok((expr, width))
    }

    fn all(&mut self, dag: &Dag) -> Result<Sized<'a>> {
        let mut rest = Expr::Constant(1);
        for item in dag.items.iter().rev() {
            rest = Expr::When(Box::new([self.number(item)?, rest, Expr::Constant(0)]));
        }
        Ok((rest, Width::Bits(1)))
    }

    fn part(&mut self, part: Rec<'a>, operand: &Operand<'a>, span: Span) -> Result<Sized<'a>> {
        if self.depth == MAX_PART_DEPTH {
            return fail(span, format!("the part `{part}` is defined by itself"));
        }
        let kind = operand.kind;
        if operand.sort != Sort::Address || (!kind.is_a("Mode") && self.part_body(kind, part, span).is_ok()) {
            return self
                .read_part(kind, part, vec![Operand { name: "self".into(), ..operand.clone() }], span)
                .map(|(sized, _)| sized);
        }
        if !self.model.parts.contains_key(&(kind, part)) {
            let mut arms = Vec::new();
            for mode in kind.modes() {
                let mut operands = self.model.signature(mode)?.operands.clone();
                operands.push(Operand { name: "self".into(), kind: mode, position: 0, ..operand.clone() });
                arms.push(self.read_part(mode, part, operands, span)?);
            }
            let (arms, width) = unify(arms)?;
            self.model.parts.insert((kind, part), Part { arms: kind.modes().into_iter().zip(arms).collect(), width });
        }
        let index = self.model.parts.get_index_of(&(kind, part)).unwrap_or_default();
        Ok((Expr::Part(operand.position, index), self.model.parts[index].width))
    }

    fn read_part(
        &mut self,
        kind: Rec<'a>,
        part: Rec<'a>,
        operands: Vec<Operand<'a>>,
        span: Span,
    ) -> Result<(Sized<'a>, Span)> {
        let body = self.part_body(kind, part, span)?;
        let signature = Signature { operands, ..Signature::default() };
        let mut reader = Reader { depth: self.depth + 1, ..Reader::new(self.model, &signature, true) };
        Ok((reader.item(body)?, body.span))
    }

    fn part_body(&self, kind: Rec<'a>, part: Rec<'a>, span: Span) -> Result<&'a DagItem> {
        for item in &kind.dag("Parts")?.items {
            let Value::Dag(definition) = &item.value else { return fail(item.span, "expected `(PART body)`") };
            if self.model.records.operator(definition)? == part {
                return Ok(&self.model.records.items::<1>(definition)?[0]);
            }
        }
        Err(Mistake::at(span, format!("`{kind}` has no part `{part}`")).note(kind.span(), "its `Parts` lack it").into())
    }
}

/// The first test of a `when`, and its one or two arms. Further tests become a `when` in the second arm.
pub(super) fn when_operands(dag: &Dag) -> Result<(&DagItem, Vec<DagItem>)> {
    match &dag.items[..] {
        [test, arms @ ..] if matches!(arms.len(), 1 | 2) => Ok((test, arms.to_vec())),
        [test, first, rest @ ..] => {
            let value = Value::Dag(Dag { operator: dag.operator.clone(), items: rest.to_vec() }.into());
            Ok((test, vec![first.clone(), DagItem { value, name: None, span: rest[0].span }]))
        }
        _ => fail(dag.operator.span, "`when` takes a test, and one or two alternatives"),
    }
}

impl Model<'_> {
    /// The value, the high bit and the low bit of a `cut`.
    pub(super) fn cut_operands<'d>(&self, dag: &'d Dag) -> Result<(&'d DagItem, u32, u32)> {
        let [value, high_item, low] = self.records.items(dag)?;
        match (high_item.value.as_int(), low.value.as_int()) {
            (Some(high @ 0..64), Some(low @ 0..64)) if high >= low => Ok((value, high as u32, low as u32)),
            _ => fail(high_item.span, "`cut` takes the high bit and then the low bit, each from 0 to 63"),
        }
    }
}
