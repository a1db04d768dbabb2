//! Evaluates values: literals, names, dags, slices and pastes.

use std::rc::Rc;

use super::limits::MAX_SIZE;
use super::scope::{Evaluator, Scope};
use super::syntax::{Expr, ExprKind, Name, Range, Type};
use super::{Dag, DagItem, Text, Value};
use crate::source::{Mistake, Result, Span, Stop, fail};

impl Evaluator<'_> {
    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let value = self.nested(expr.span, |this| this.compute(expr, scope))?;
        self.admit(value, expr.span)
    }

    fn compute(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Name(name) => self.lookup(name, expr.span, scope),
            ExprKind::Instance(parent) => self.instance(parent, expr.span, scope),
            ExprKind::Bits(fields) => self.joined_bits(fields, scope),
            ExprKind::List(elements) => {
                elements.iter().map(|element| self.value(element, scope)).collect::<Result<_>>().map(Value::List)
            }
            ExprKind::Dag { operator, name, items } => {
                let head = self.dag_item(operator, name, operator.span, scope)?;
                if !matches!(head.value, Value::Record(_) | Value::Unset) {
                    return self.mismatch("a record as the operator", &head.value, operator.span);
                }
                let items = items.iter().map(|(item, name, span)| self.dag_item(item, name, *span, scope));
                Ok(Value::Dag(Rc::new(Dag { operator: head, items: items.collect::<Result<_>>()? })))
            }
            ExprKind::Member(record, field) => self.member(record, field, scope),
            ExprKind::BitSlice(value, ranges) => {
                let bits = match self.value(value, scope)? {
                    Value::Bits(bits) => bits,
                    Value::Int(number) => (0..64).map(|bit| Some(number >> bit & 1 == 1)).collect(),
                    other => return self.mismatch("bits or a number", &other, value.span),
                };
                Ok(Value::Bits(self.indices(ranges, bits.len(), scope)?.iter().rev().map(|&bit| bits[bit]).collect()))
            }
            ExprKind::Elements(list, ranges) => {
                let list = self.list(list, scope)?;
                let indices = self.indices(ranges, list.len(), scope)?;
                Ok(match ranges[..] {
                    [Range { last: None, .. }] => list[indices[0]].clone(),
                    _ => Value::List(indices.iter().map(|&index| list[index].clone()).collect()),
                })
            }
            ExprKind::Paste(left, right) => match self.value(left, scope)? {
                Value::List(first) => Ok(Value::List([first, self.list(right, scope)?].concat().into())),
                first => {
                    let (first, second) = (self.stringify(&first, left.span)?, self.pasted_text(right, scope)?);
                    Ok(Value::String(format!("{first}{second}").into()))
                }
            },
            ExprKind::Cond(cases) => {
                for case in cases.chunks(2) {
                    if self.int(&case[0], scope)? != 0 {
                        return self.value(&case[1], scope);
                    }
                }
                fail(expr.span, "no condition of this `!cond` is true")
            }
            ExprKind::Operation { operator, ty, operands } => self.operation(operator, ty.as_ref(), operands, scope),
        }
    }

    fn dag_item(&mut self, expr: &Expr, name: &Option<Text>, span: Span, scope: &Scope) -> Result<DagItem> {
        Ok(DagItem { value: self.value(expr, scope)?, name: name.clone(), span })
    }

    pub fn mismatch<T>(&self, expected: &str, found: &Value, span: Span) -> Result<T> {
        fail(span, format!("expected {expected}, found {}", self.records.describe(found)))
    }

    pub fn int(&mut self, expr: &Expr, scope: &Scope) -> Result<i64> {
        let value = self.value(expr, scope)?;
        value.as_int().map_or_else(|| self.mismatch("a number", &value, expr.span), Ok)
    }

    pub fn text(&mut self, expr: &Expr, scope: &Scope) -> Result<Text> {
        let value = self.value(expr, scope)?;
        value.as_text().cloned().map_or_else(|| self.mismatch("a string", &value, expr.span), Ok)
    }

    pub fn list(&mut self, expr: &Expr, scope: &Scope) -> Result<Rc<[Value]>> {
        let value = self.value(expr, scope)?;
        value.as_list().cloned().map_or_else(|| self.mismatch("a list", &value, expr.span), Ok)
    }

    pub fn stringify(&self, value: &Value, span: Span) -> Result<Text> {
        match (value, value.as_int()) {
            (Value::String(text), _) => Ok(text.clone()),
            (Value::Record(id), _) => Ok(self.records[*id].name.clone()),
            (_, Some(number)) => Ok(number.to_string().into()),
            _ => self.mismatch("a string, a number or a record", value, span),
        }
    }

    /// In a record's name and after `#`, an identifier that is not local stands for itself.
    pub fn pasted_text(&mut self, expr: &Expr, scope: &Scope) -> Result<Text> {
        let value = match &expr.kind {
            ExprKind::Paste(left, right) => {
                return Ok(format!("{}{}", self.pasted_text(left, scope)?, self.pasted_text(right, scope)?).into());
            }
            ExprKind::Name(name) => match self.local(name, scope)? {
                Some(value) => value,
                None if !self.globals.contains_key(name) => return Ok(name.clone()),
                None => return Err(Self::taken_literally(name, expr.span)),
            },
            ExprKind::Member(..) | ExprKind::Elements(..) | ExprKind::BitSlice(..) => {
                let mut base = expr;
                while let ExprKind::Member(inner, _) | ExprKind::Elements(inner, _) | ExprKind::BitSlice(inner, _) =
                    &base.kind
                {
                    base = inner;
                }
                if let ExprKind::Name(name) = &base.kind
                    && self.local(name, scope)?.is_none()
                {
                    return Err(Self::taken_literally(name, base.span));
                }
                self.value(expr, scope)?
            }
            _ => self.value(expr, scope)?,
        };
        self.stringify(&value, expr.span)
    }

    fn taken_literally(name: &str, span: Span) -> Stop {
        let message = format!("in a name or after `#`, the global `{name}` would be taken as the text \"{name}\"");
        Mistake::at(span, message).help("wrap it in `!cast<string>(...)`").into()
    }

    fn joined_bits(&mut self, fields: &[Expr], scope: &Scope) -> Result<Value> {
        let mut bits = Vec::new();
        for field in fields.iter().rev() {
            let value = self.value(field, scope)?;
            let value =
                if matches!(value, Value::Bits(_)) { value } else { self.convert(&value, &Type::Bits(1), field.span)? };
            if let Value::Bits(more) = value {
                bits.extend_from_slice(&more);
            }
        }
        Ok(Value::Bits(bits.into()))
    }

    fn member(&mut self, record: &Expr, field: &Name, scope: &Scope) -> Result<Value> {
        let value = self.value(record, scope)?;
        let Value::Record(id) = value else { return self.mismatch("a record", &value, record.span) };
        let fields = &self.records[id].fields;
        if let Some(found) = fields.get(&field.text) {
            return Ok(found.value.clone());
        }
        let own = self.drafts.iter().find(|draft| draft.id == id).and_then(|draft| draft.slots.get(&field.text));
        if let Some(slot) = own.cloned() {
            return self.slot_value(&slot);
        }
        if self.broken.contains_key(&id) {
            return Err(Stop(None));
        }
        let message = format!("there is no field `{}` in {}", field.text, self.records.describe(&value));
        Err(Mistake::at(field.span, message).suggest(&field.text, fields.keys()).into())
    }

    /// The numbers that ranges list, in the order written, each with its place.
    pub fn numbers(&mut self, ranges: &[Range], scope: &Scope) -> Result<Vec<(i64, Span)>> {
        let mut numbers = Vec::new();
        for range in ranges {
            let first = self.int(&range.first, scope)?;
            let last = range.last.as_ref().map_or(Ok(first), |last| self.int(last, scope))?;
            if first.abs_diff(last) > MAX_SIZE as u64 {
                return fail(range.first.span, "this range is too long");
            }
            self.spend(first.abs_diff(last) as usize, range.first.span)?;
            let steps = 0..=first.abs_diff(last).cast_signed();
            numbers.extend(steps.map(|step| (first + step * (last - first).signum(), range.first.span)));
        }
        Ok(numbers)
    }

    pub fn indices(&mut self, ranges: &[Range], length: usize, scope: &Scope) -> Result<Vec<usize>> {
        let checked = |(number, span): (i64, Span)| match usize::try_from(number) {
            Ok(index) if index < length => Ok(index),
            _ => fail(span, format!("index {number} is out of range: there are only {length}")),
        };
        self.numbers(ranges, scope)?.into_iter().map(checked).collect()
    }
}
