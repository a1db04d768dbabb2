//! What a description evaluates to: records whose fields hold plain values.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::syntax::Type;
use super::{Map, Text};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(super) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Unset,
    Bit(bool),
    /// Least significant first.
    Bits(Rc<[Option<bool>]>),
    Int(i64),
    String(Text),
    List(Rc<[Value]>),
    Dag(Rc<Dag>),
    Record(RecordId),
}

/// `(operator item, ...)`. The operator is an item too, since it can have a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dag {
    pub operator: DagItem,
    pub items: Vec<DagItem>,
}

/// `value:$name`. Where it was written takes no part in comparisons.
#[derive(Clone, Debug, Eq)]
pub struct DagItem {
    pub value: Value,
    pub name: Option<Text>,
    pub span: Span,
}

impl PartialEq for DagItem {
    fn eq(&self, other: &DagItem) -> bool {
        self.value == other.value && self.name == other.name
    }
}

impl Hash for DagItem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.value, &self.name).hash(state);
    }
}

impl Value {
    /// The number that a bit, bits or an int stands for.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Bit(bit) => Some(i64::from(*bit)),
            Value::Bits(bits) if bits.len() <= 64 => {
                bits.iter().rev().try_fold(0, |number, bit| Some(number << 1 | i64::from((*bit)?)))
            }
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<RecordId> {
        if let Value::Record(id) = self { Some(*id) } else { None }
    }

    pub fn as_dag(&self) -> Option<&Rc<Dag>> {
        if let Value::Dag(dag) = self { Some(dag) } else { None }
    }

    pub fn as_list(&self) -> Option<&Rc<[Value]>> {
        if let Value::List(list) = self { Some(list) } else { None }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Value::String(text) = self { Some(text) } else { None }
    }
}

#[derive(Debug)]
pub struct Field {
    pub value: Value,
    /// Where the value was written, followed back through template arguments.
    pub span: Span,
    pub ty: Rc<Type>,
    /// It was declared with `= ?`.
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Record {
    pub name: Text,
    pub is_anonymous: bool,
    /// The `def`, then each `defm` that led to it, innermost first.
    pub places: Vec<Span>,
    /// Every class that it derives from, bases first.
    pub classes: Vec<Text>,
    pub fields: Map<Text, Field>,
}

impl Record {
    pub fn is_a(&self, class: &str) -> bool {
        self.classes.iter().any(|name| &**name == class)
    }
}

pub struct ClassInfo {
    pub span: Span,
    /// Inherited ones included.
    pub fields: Vec<Text>,
}

/// All records, in the order of their definition.
#[derive(Default)]
pub struct Records {
    records: Map<Text, Record>,
    pub classes: Map<Text, ClassInfo>,
}

impl std::ops::Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl Records {
    pub(super) fn add(&mut self, record: Record) -> RecordId {
        RecordId(self.records.insert_full(record.name.clone(), record).0 as u32)
    }

    pub(super) fn get_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub(super) fn next_id(&self) -> RecordId {
        RecordId(self.records.len() as u32)
    }

    pub fn find(&self, name: &str) -> Option<RecordId> {
        self.records.get_index_of(name).map(|index| RecordId(index as u32))
    }

    pub fn iter(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        (0..).map(RecordId).zip(self.records.values())
    }

    /// `value` as a value of type `ty`, if TableGen converts it implicitly.
    pub(super) fn convert(&self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty) {
            (Value::Unset, Type::Bits(width)) => Some(Value::Bits(vec![None; *width].into())),
            (Value::Unset, _) | (Value::String(_), Type::String) | (Value::Dag(_), Type::Dag) => Some(value.clone()),
            (Value::Bits(bits), Type::Bit) => (bits.len() == 1).then(|| bits[0].map_or(Value::Unset, Value::Bit)),
            (_, Type::Bit) => value.as_int().filter(|number| matches!(number, 0 | 1)).map(|bit| Value::Bit(bit == 1)),
            (_, Type::Int) => value.as_int().map(Value::Int),
            (Value::Bits(bits), Type::Bits(width)) => (bits.len() == *width).then(|| value.clone()),
            (Value::Bit(bit), Type::Bits(1)) => Some(Value::Bits([Some(*bit)].into())),
            (Value::Int(number), Type::Bits(width)) => {
                let fits = *width >= 64 || number >> width == 0 || number >> width.saturating_sub(1) == -1;
                fits.then(|| Value::Bits((0..*width).map(|bit| Some(bit < 64 && number >> bit & 1 == 1)).collect()))
            }
            (Value::List(elements), Type::List(ty)) => {
                elements.iter().map(|element| self.convert(element, ty)).collect::<Option<_>>().map(Value::List)
            }
            (Value::Record(id), Type::Class(class)) => self[*id].is_a(class).then(|| value.clone()),
            _ => None,
        }
    }

    /// The value as TableGen prints it.
    pub fn show(&self, value: &Value) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match value {
            Value::Unset => "?".into(),
            Value::Bit(bit) => u8::from(*bit).to_string(),
            Value::Bits(bits) => {
                let digits = bits.iter().rev().map(|bit| self.show(&bit.map_or(Value::Unset, Value::Bit)));
                format!("{{ {} }}", joined(digits.collect()))
            }
            Value::Int(number) => number.to_string(),
            Value::String(text) => format!("\"{text}\""),
            Value::List(elements) => format!("[{}]", joined(elements.iter().map(|value| self.show(value)).collect())),
            Value::Dag(dag) if dag.items.is_empty() => format!("({})", self.show_item(&dag.operator)),
            Value::Dag(dag) => {
                let items = joined(dag.items.iter().map(|item| self.show_item(item)).collect());
                format!("({} {items})", self.show_item(&dag.operator))
            }
            Value::Record(id) => self[*id].name.to_string(),
        }
    }

    fn show_item(&self, item: &DagItem) -> String {
        match &item.name {
            Some(name) => format!("{}:${name}", self.show(&item.value)),
            None => self.show(&item.value),
        }
    }

    /// The value and its type, for a message.
    pub fn describe(&self, value: &Value) -> String {
        match value {
            Value::Unset => "`?`".into(),
            Value::Bit(_) => "a bit".into(),
            Value::Bits(bits) => format!("{} bits", bits.len()),
            Value::Int(number) => format!("the number {number}"),
            Value::String(_) => format!("the string {}", self.show(value)),
            Value::List(elements) if elements.is_empty() => "an empty list".into(),
            Value::List(elements) => format!("a list that starts with {}", self.describe(&elements[0])),
            Value::Dag(_) => "a dag".into(),
            Value::Record(id) => match (&self[*id], self[*id].classes.last()) {
                (Record { is_anonymous: true, .. }, Some(class)) => format!("a `{class}`"),
                (record, Some(class)) => format!("`{}`, a `{class}`", record.name),
                (record, None) => format!("`{}`", record.name),
            },
        }
    }
}
