//! The bang operators. Each family matches on the operator's name and its evaluated operands, and gives `None` if
//! they don't fit.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::limits::MAX_SIZE;
use super::scope::{Evaluator, Scope};
use super::syntax::{Expr, ExprKind, Name, Type};
use super::{Dag, DagItem, Text, Value};
use crate::source::{Mistake, Result, Span, fail};

const OPERATORS: &str = "!add !and !cast !con !cond !dag !div !empty !eq !exists !filter !find !foldl !foreach !ge \
    !getdagarg !getdagname !getdagop !gt !head !if !initialized !interleave !isa !le !listconcat !listflatten \
    !listremove !listsplat !logtwo !lt !mul !ne !not !or !range !repr !setdagop !shl !size !sra !srl !strconcat !sub \
    !subst !substr !tail !tolower !toupper !xor";

impl Evaluator<'_> {
    pub fn operation(&mut self, operator: &Name, ty: Option<&Type>, operands: &[Expr], scope: &Scope) -> Result<Value> {
        match (&*operator.text, operands) {
            ("!if", [test, then, otherwise]) => {
                let chosen = if self.int(test, scope)? != 0 { then } else { otherwise };
                self.value(chosen, scope)
            }
            ("!foreach", [variable, sequence, body]) => {
                let sequence_value = self.value(sequence, scope)?;
                self.map(&sequence_value, sequence.span, &mut |this, element| {
                    this.value(body, &bind(scope, variable, element)?)
                })
            }
            ("!filter", [variable, list, test]) => {
                let mut kept = Vec::new();
                for element in self.list(list, scope)?.iter() {
                    if self.int(test, &bind(scope, variable, element)?)? != 0 {
                        kept.push(element.clone());
                    }
                }
                Ok(Value::List(kept.into()))
            }
            ("!foldl", [start, list, total, variable, body]) => {
                let start = self.value(start, scope)?;
                self.list(list, scope)?.iter().try_fold(start, |so_far, element| {
                    self.value(body, &bind(&bind(scope, total, &so_far)?, variable, element)?)
                })
            }
            _ => {
                let values = operands.iter().map(|operand| self.value(operand, scope)).collect::<Result<Vec<_>>>()?;
                self.apply(operator, ty, &values)
            }
        }
    }

    /// `!foreach`: over a list's elements, or over a dag's operator and leaves.
    fn map(
        &mut self,
        over: &Value,
        span: Span,
        f: &mut dyn FnMut(&mut Self, &Value) -> Result<Value>,
    ) -> Result<Value> {
        match over {
            Value::List(list) => list.iter().map(|element| f(self, element)).collect::<Result<_>>().map(Value::List),
            Value::Dag(dag) => {
                let mut dag = Dag::clone(dag);
                for item in std::iter::once(&mut dag.operator).chain(&mut dag.items) {
                    let is_dag = item.value.as_dag().is_some();
                    item.value = if is_dag { self.map(&item.value, span, f)? } else { f(self, &item.value)? };
                }
                Ok(Value::Dag(Rc::new(dag)))
            }
            _ => self.mismatch("a list or a dag", over, span),
        }
    }

    fn apply(&self, operator: &Name, ty: Option<&Type>, values: &[Value]) -> Result<Value> {
        let (name, span) = (&*operator.text, operator.span);
        let result = match (name, ty, values) {
            ("!cast", Some(ty), [value]) => return self.cast(value, ty, span),
            ("!isa", Some(ty), [value]) => Some(Value::Int(self.records.convert(value, ty).is_some().into())),
            ("!exists", Some(Type::Class(class)), [Value::String(name)]) => {
                Some(Value::Int(self.records.find(name).is_some_and(|id| self.records[id].is_a(class)).into()))
            }
            ("!repr", None, [value]) => Some(Value::String(self.records.show(value).into())),
            ("!initialized", None, [value]) => Some(Value::Int((*value != Value::Unset).into())),
            _ => arithmetic(name, values)
                .or_else(|| comparison(name, values))
                .or_else(|| on_lists(name, values))
                .or_else(|| on_strings(name, values))
                .or_else(|| on_dags(name, values, span)),
        };
        result.ok_or_else(|| {
            if !OPERATORS.split(' ').any(|known| known == name) {
                return Mistake::at(span, format!("there is no operator `{name}`"))
                    .suggest(name, OPERATORS.split(' '))
                    .into();
            }
            let operands: Vec<_> = values.iter().map(|value| self.records.describe(value)).collect();
            Mistake::at(span, format!("`{name}` cannot be applied to {}", operands.join(" and "))).into()
        })
    }

    fn cast(&self, value: &Value, ty: &Type, span: Span) -> Result<Value> {
        match (value, ty) {
            (_, Type::String) => self.stringify(value, span).map(Value::String),
            (Value::String(name), Type::Class(class)) => match self.records.find(name) {
                Some(id) => self.convert(&Value::Record(id), ty, span),
                None => {
                    let candidates = self.records.iter().filter(|(_, r)| r.is_a(class)).map(|(_, r)| &r.name);
                    Err(Mistake::at(span, format!("there is no record `{name}`")).suggest(name, candidates).into())
                }
            },
            _ => self.convert(value, ty, span),
        }
    }
}

fn bind(scope: &Scope, variable: &Expr, value: &Value) -> Result<Scope> {
    match &variable.kind {
        ExprKind::Name(name) => Ok(scope.with(name, value.clone(), variable.span)),
        _ => fail(variable.span, "expected the name of a variable"),
    }
}

fn arithmetic(name: &str, values: &[Value]) -> Option<Value> {
    let numbers: Vec<i64> = values.iter().map(Value::as_int).collect::<Option<_>>()?;
    let fold = |step: fn(i64, i64) -> i64| numbers.iter().copied().reduce(step);
    let result = match (name, &numbers[..]) {
        ("!add", [_, _, ..]) => fold(i64::wrapping_add),
        ("!mul", [_, _, ..]) => fold(i64::wrapping_mul),
        ("!and", [_, _, ..]) => fold(|a, b| a & b),
        ("!or", [_, _, ..]) => fold(|a, b| a | b),
        ("!xor", [_, _, ..]) => fold(|a, b| a ^ b),
        ("!sub", &[a, b]) => Some(a.wrapping_sub(b)),
        ("!div", &[a, b]) => a.checked_div(b),
        ("!shl", &[a, b @ 0..64]) => Some(a << b),
        ("!sra", &[a, b @ 0..64]) => Some(a >> b),
        ("!srl", &[a, b @ 0..64]) => Some((a.cast_unsigned() >> b).cast_signed()),
        ("!not", &[a]) => Some((a == 0).into()),
        ("!logtwo", &[a]) => a.checked_ilog2().map(i64::from),
        ("!range", &[end]) => return range(0, end, 1),
        ("!range", &[start, end]) => return range(start, end, 1),
        ("!range", &[start, end, step]) => return range(start, end, step),
        _ => None,
    };
    result.map(Value::Int)
}

fn range(start: i64, end: i64, step: i64) -> Option<Value> {
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let numbers = numbers.take_while(|&number| if step > 0 { number < end } else { number > end });
    (start.abs_diff(end).checked_div(step.unsigned_abs())? <= MAX_SIZE as u64)
        .then(|| Value::List(numbers.map(Value::Int).collect()))
}

fn comparison(name: &str, values: &[Value]) -> Option<Value> {
    let holds = match name {
        "!eq" => Ordering::is_eq,
        "!ne" => Ordering::is_ne,
        "!lt" => Ordering::is_lt,
        "!le" => Ordering::is_le,
        "!gt" => Ordering::is_gt,
        "!ge" => Ordering::is_ge,
        _ => return None,
    };
    let order = match values {
        [Value::String(a), Value::String(b)] => a.cmp(b),
        [Value::Record(a), Value::Record(b)] if matches!(name, "!eq" | "!ne") => a.cmp(b),
        [a, b] => a.as_int()?.cmp(&b.as_int()?),
        _ => return None,
    };
    Some(Value::Bit(holds(order)))
}

fn size(value: &Value) -> Option<i64> {
    match value {
        Value::List(list) => Some(list.len() as i64),
        Value::String(text) => Some(text.len() as i64),
        Value::Dag(dag) => Some(dag.items.len() as i64),
        _ => None,
    }
}

fn concatenate(lists: &[Value]) -> Option<Value> {
    Some(Value::List(lists.iter().map(|list| list.as_list().cloned()).collect::<Option<Vec<_>>>()?.concat().into()))
}

fn on_lists(name: &str, values: &[Value]) -> Option<Value> {
    match (name, values) {
        ("!size", [value]) => size(value).map(Value::Int),
        ("!empty", [value]) => size(value).map(|size| Value::Int((size == 0).into())),
        ("!head", [Value::List(list)]) => list.first().cloned(),
        ("!tail", [Value::List(list)]) => list.get(1..).map(|rest| Value::List(rest.into())),
        ("!range", [Value::List(list)]) => range(0, list.len() as i64, 1),
        ("!listconcat", [_, _, ..]) => concatenate(values),
        ("!listflatten", [whole @ Value::List(lists)]) => concatenate(lists).or_else(|| Some(whole.clone())),
        ("!listremove", [Value::List(list), Value::List(unwanted)]) => {
            let unwanted: FxHashSet<&Value> = unwanted.iter().collect();
            Some(Value::List(list.iter().filter(|element| !unwanted.contains(element)).cloned().collect()))
        }
        ("!listsplat", [value, count]) => {
            let count = usize::try_from(count.as_int()?).ok().filter(|&count| count <= MAX_SIZE)?;
            Some(Value::List(vec![value.clone(); count].into()))
        }
        _ => None,
    }
}

fn on_strings(name: &str, values: &[Value]) -> Option<Value> {
    let index = |value: &Value| usize::try_from(value.as_int()?).ok();
    let text: String = match (name, values) {
        ("!strconcat", [_, _, ..]) => {
            values.iter().map(|value| value.as_text().map(|text| &**text)).collect::<Option<_>>()?
        }
        ("!interleave", [Value::List(list), Value::String(separator)]) if list.len() * separator.len() <= MAX_SIZE => {
            let spell = |value: &Value| value.as_text().map(Text::to_string).or(value.as_int().map(|n| n.to_string()));
            list.iter().map(spell).collect::<Option<Vec<_>>>()?.join(separator)
        }
        ("!tolower", [Value::String(text)]) => text.to_ascii_lowercase(),
        ("!toupper", [Value::String(text)]) => text.to_ascii_uppercase(),
        ("!subst", [Value::String(old), Value::String(new), Value::String(text)])
            if text.matches(&**old).count() * new.len() <= MAX_SIZE =>
        {
            text.replace(&**old, new)
        }
        ("!subst", [old @ Value::Record(_), new, value]) => {
            return Some(if value == old { new } else { value }.clone());
        }
        ("!substr", [Value::String(text), start]) => text.get(index(start)?..)?.into(),
        ("!substr", [Value::String(text), start, length]) => {
            let rest = text.get(index(start)?..)?;
            rest.get(..index(length)?.min(rest.len()))?.into()
        }
        ("!find", [Value::String(text), Value::String(wanted), start @ ..]) if start.len() <= 1 => {
            let start = start.first().map_or(Some(0), index)?;
            return Some(Value::Int(text.get(start..)?.find(&**wanted).map_or(-1, |found| (start + found) as i64)));
        }
        _ => return None,
    };
    Some(Value::String(text.into()))
}

fn on_dags(name: &str, values: &[Value], span: Span) -> Option<Value> {
    let item = |value: &Value, name: Option<&Text>| DagItem { value: value.clone(), name: name.cloned(), span };
    let find = |dag: &Dag, key: &Value| match key {
        Value::String(name) => dag.items.iter().find(|item| item.name.as_ref() == Some(name)).cloned(),
        _ => dag.items.get(usize::try_from(key.as_int()?).ok()?).cloned(),
    };
    let dag = match (name, values) {
        ("!getdagop", [Value::Dag(dag)]) => return Some(dag.operator.value.clone()),
        ("!getdagarg", [Value::Dag(dag), key]) => return Some(find(dag, key)?.value),
        ("!getdagname", [Value::Dag(dag), key]) => {
            return Some(find(dag, key)?.name.map_or(Value::Unset, Value::String));
        }
        ("!setdagop", [Value::Dag(dag), operator]) => Dag { operator: item(operator, None), items: dag.items.clone() },
        ("!con", [Value::Dag(first), rest @ ..]) => {
            let mut joined = Dag::clone(first);
            for next in rest {
                let next = next.as_dag()?;
                match (&joined.operator.value, &next.operator.value) {
                    (Value::Unset, _) => joined.operator = next.operator.clone(),
                    (own, other) if own != other && *other != Value::Unset => return None,
                    _ => {}
                }
                joined.items.extend_from_slice(&next.items);
            }
            joined
        }
        ("!dag", [operator, items, names]) => {
            let count = items.as_list().or(names.as_list())?.len();
            let nth = |list: &Value, n: usize| list.as_list().map_or(Some(Value::Unset), |list| list.get(n).cloned());
            let items = (0..count).map(|n| Some(item(&nth(items, n)?, nth(names, n)?.as_text())));
            Dag { operator: item(operator, None), items: items.collect::<Option<_>>()? }
        }
        _ => return None,
    };
    Some(Value::Dag(Rc::new(dag)))
}
