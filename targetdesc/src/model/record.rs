//! A handle on a record, with typed access to the fields that the base classes declare.
//!
//! An unset field reads as empty. That is reported once, elsewhere, and the other checks can still run.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::language::{Dag, DagItem, Record, RecordId, Records, Value};
use crate::source::{Mistake, Result, Span, Stop, fail};

#[derive(Clone, Copy)]
pub struct Rec<'a> {
    id: RecordId,
    records: &'a Records,
}

/// The four sorts of `Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Register,
    Immediate,
    Symbol,
    Address,
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Sort::Register => "a register",
            Sort::Immediate => "an immediate",
            Sort::Symbol => "a symbol",
            Sort::Address => "an address",
        })
    }
}

impl Records {
    pub fn all(&self) -> impl Iterator<Item = Rec<'_>> {
        self.iter().map(|(id, _)| Rec { id, records: self })
    }

    /// The records that derive from any of `classes`, in order.
    pub fn deriving<'a>(&'a self, classes: &[&str]) -> impl Iterator<Item = Rec<'a>> {
        self.all().filter(move |record| classes.iter().any(|class| record.is_a(class)))
    }

    pub fn named(&self, name: &str) -> Option<Rec<'_>> {
        self.find(name).map(|id| Rec { id, records: self })
    }

    pub fn of(&self, value: &Value) -> Option<Rec<'_>> {
        value.as_record().map(|id| Rec { id, records: self })
    }

    /// The operator of a dag.
    pub fn operator(&self, dag: &Dag) -> Result<Rec<'_>> {
        self.of(&dag.operator.value).map_or_else(|| fail(dag.operator.span, "this dag has no operator"), Ok)
    }

    /// A number as it is written, or the one that a `Named` stands for.
    pub fn number(&self, value: &Value) -> Option<i64> {
        value.as_int().or_else(|| self.of(value).filter(|record| record.is_a("Named")).map(|named| named.int("Value")))
    }

    /// The items of a dag that must have `N` of them.
    pub fn items<'d, const N: usize>(&self, dag: &'d Dag) -> Result<&'d [DagItem; N]> {
        self.expect_count(dag, N, "operand")?;
        dag.items.first_chunk().ok_or(Stop(None))
    }

    pub fn expect_count(&self, dag: &Dag, count: usize, noun: &str) -> Result<()> {
        if dag.items.len() == count {
            return Ok(());
        }
        let (name, plural) = (self.operator(dag)?, if count == 1 { "" } else { "s" });
        fail(dag.operator.span, format!("`{name}` takes {count} {noun}{plural}, but has {}", dag.items.len()))
    }
}

impl<'a> Rec<'a> {
    pub fn record(self) -> &'a Record {
        &self.records[self.id]
    }

    pub fn name(self) -> &'a str {
        &self.record().name
    }

    pub fn is_a(self, class: &str) -> bool {
        self.record().is_a(class)
    }

    /// The `def`, or the outermost `defm` that made it.
    pub fn span(self) -> Span {
        self.record().places.last().copied().unwrap_or_default()
    }

    pub fn value(self, field: &str) -> &'a Value {
        self.record().fields.get(field).map_or(&Value::Unset, |field| &field.value)
    }

    pub fn span_of(self, field: &str) -> Span {
        self.record().fields.get(field).map_or(self.span(), |field| field.span)
    }

    pub fn int(self, field: &str) -> i64 {
        self.value(field).as_int().unwrap_or(0)
    }

    pub fn bit(self, field: &str) -> bool {
        self.int(field) != 0
    }

    pub fn text(self, field: &str) -> &'a str {
        self.value(field).as_text().map_or("", |text| text)
    }

    pub fn get(self, field: &str) -> Option<Rec<'a>> {
        self.records.of(self.value(field))
    }

    pub fn dag(self, field: &str) -> Result<&'a Dag> {
        self.value(field).as_dag().map(|dag| &**dag).ok_or(Stop(None))
    }

    pub fn values(self, field: &str) -> &'a [Value] {
        self.value(field).as_list().map_or(&[], |list| list)
    }

    pub fn list(self, field: &str) -> Vec<Rec<'a>> {
        self.values(field).iter().filter_map(|value| self.records.of(value)).collect()
    }

    /// A mistake in the value of a field.
    pub fn mistake(self, field: &str, message: impl Into<String>) -> Mistake {
        self.blame(Mistake::at(self.span_of(field), message))
    }

    /// Adds to a mistake the definition in which it was found.
    pub fn blame(self, mistake: Mistake) -> Mistake {
        mistake.note(self.span(), format!("in `{self}`"))
    }

    pub fn sort(self) -> Option<Sort> {
        self.record().classes.iter().find_map(|class| match &**class {
            "RegClass" => Some(Sort::Register),
            "Imm" | "Choices" => Some(Sort::Immediate),
            "Fixup" => Some(Sort::Symbol),
            "Mode" | "OneOf" => Some(Sort::Address),
            _ => None,
        })
    }

    /// The modes of a `OneOf`, or a `Mode` itself.
    pub fn modes(self) -> Vec<Rec<'a>> {
        if self.is_a("Mode") { vec![self] } else { self.list("Modes") }
    }

    /// How many machine operands an operand of this kind takes.
    pub fn width(self) -> usize {
        1 + self.modes().iter().map(|mode| mode.dag("Ins").map_or(0, |ins| ins.items.len())).max().unwrap_or(0)
    }

    /// The value that each member of a `Choices` stands for.
    pub fn choices(self) -> Vec<(i64, Rec<'a>)> {
        self.list("Members").into_iter().filter_map(|choice| Some((choice.get("Name")?.int("Value"), choice))).collect()
    }

    /// Whether it is a `Choices` of conditions.
    pub fn is_condition(self) -> bool {
        self.list("Members").iter().any(|choice| choice.get("Name").is_some_and(|name| name.is_a("Condition")))
    }

    /// How many operands an operation has in a pattern, where `constant` takes its immediate.
    pub fn operand_count(self) -> usize {
        if self.name() == "constant" { 1 } else { self.int("Arity") as usize }
    }

    /// The register of a class of one.
    pub fn only_register(self) -> Option<Rec<'a>> {
        if let [register] = self.values("Regs") { self.records.of(register) } else { None }
    }
}

impl PartialEq for Rec<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rec<'_> {}

impl Hash for Rec<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// Its name, or its class if it has none.
impl fmt::Display for Rec<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.record().classes.last().filter(|_| self.record().is_anonymous) {
            Some(class) => write!(f, "{class}<...>"),
            None => f.write_str(self.name()),
        }
    }
}
