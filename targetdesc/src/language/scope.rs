//! The evaluator's state: what each name means, and values that wait until they are needed.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::rc::Rc;

use super::limits::Usage;
use super::syntax::{Assertion, Assignment, BodyItem, Expr, ExprKind, Name, Statement, Template, Type};
use super::{Map, RecordId, Records, Text, Value};
use crate::source::{Mistake, Result, Sources, Span, Stop, fail};

/// A value that is computed once, when it is first needed.
pub struct Lazy {
    source: Option<(Rc<Expr>, Scope)>,
    ty: Option<Rc<Type>>,
    value: OnceCell<Value>,
    is_running: Cell<bool>,
    pub span: Span,
}

impl Lazy {
    pub fn new(expr: &Rc<Expr>, scope: &Scope, ty: Option<&Rc<Type>>) -> Rc<Lazy> {
        let passed_on = if let ExprKind::Name(name) = &expr.kind { scope.variable(name) } else { None };
        let span = passed_on.map_or(expr.span, |origin| origin.span);
        let source = Some((expr.clone(), scope.clone()));
        Rc::new(Lazy { source, ty: ty.cloned(), value: OnceCell::new(), is_running: Cell::new(false), span })
    }

    pub fn ready(value: Value, span: Span) -> Rc<Lazy> {
        Rc::new(Lazy { source: None, ty: None, value: value.into(), is_running: Cell::new(false), span })
    }
}

struct Binding {
    name: Text,
    value: Rc<Lazy>,
    outer: Option<Rc<Binding>>,
}

#[derive(Clone, Default)]
pub struct Scope {
    bindings: Option<Rc<Binding>>,
    /// The record whose fields are in scope, as an index into [`Evaluator::drafts`].
    pub draft: Option<usize>,
    /// How many of its fields are declared before this place.
    pub declared_fields: usize,
    /// The class whose text this is. It sees only its own fields, not those that a subclass adds.
    pub class: Option<Rc<Class>>,
    /// The first record that cannot be named here. TableGen resolves names where a template or loop is written.
    pub horizon: Option<RecordId>,
}

impl Scope {
    pub fn bind(&mut self, name: &Text, value: Rc<Lazy>) {
        self.bindings = Some(Rc::new(Binding { name: name.clone(), value, outer: self.bindings.take() }));
    }

    pub fn with(&self, name: &Text, value: Value, span: Span) -> Scope {
        let mut scope = self.clone();
        scope.bind(name, Lazy::ready(value, span));
        scope
    }

    fn bindings(&self) -> impl Iterator<Item = &Binding> {
        std::iter::successors(self.bindings.as_deref(), |binding| binding.outer.as_deref())
    }

    pub fn variable(&self, name: &str) -> Option<&Rc<Lazy>> {
        self.bindings().find(|binding| &*binding.name == name).map(|binding| &binding.value)
    }
}

/// A `let` that surrounds definitions.
pub type Let = (Rc<Assignment>, Scope);

/// A class or a multiclass, with what surrounded its definition.
pub struct Closure<Item> {
    pub syntax: Rc<Template<Item>>,
    pub scope: Scope,
    pub lets: Vec<Let>,
    /// The names of a class's fields, inherited ones included.
    pub fields: Map<Text, ()>,
}

pub type Class = Closure<BodyItem>;

/// A field of a record that is still being built.
#[derive(Clone)]
pub struct Slot {
    pub ty: Rc<Type>,
    pub is_optional: bool,
    pub value: Rc<Lazy>,
    /// Later `let`s of some of its bits.
    pub bit_lets: Vec<Let>,
}

pub struct Draft {
    pub id: RecordId,
    pub slots: Map<Text, Slot>,
    pub assertions: Vec<(Rc<Assertion>, Scope)>,
}

pub struct Evaluator<'a> {
    pub sources: &'a mut Sources,
    pub include_folders: &'a [PathBuf],
    pub records: Records,
    pub classes: Map<Text, Rc<Class>>,
    pub multiclasses: Map<Text, Rc<Closure<Statement>>>,
    /// Top-level `defvar`s; `None` if it had a mistake.
    pub globals: Map<Text, Option<Value>>,
    /// Records under construction, outermost first.
    pub drafts: Vec<Draft>,
    /// Equal arguments give the same anonymous record.
    pub instances: Map<(Text, Vec<Value>), RecordId>,
    pub broken: Map<RecordId, ()>,
    pub anonymous_count: usize,
    pub mistakes: Vec<Mistake>,
    pub usage: Usage,
}

impl Evaluator<'_> {
    pub fn force(&mut self, lazy: &Lazy) -> Result<Value> {
        let (None, Some((expr, scope))) = (lazy.value.get(), &lazy.source) else {
            return lazy.value.get().cloned().ok_or(Stop(None));
        };
        if lazy.is_running.replace(true) {
            return fail(expr.span, "this value depends on itself");
        }
        let value = self.value(expr, scope);
        lazy.is_running.set(false);
        let value = match &lazy.ty {
            Some(ty) => self.convert(&value?, ty, expr.span)?,
            None => value?,
        };
        Ok(lazy.value.get_or_init(|| value).clone())
    }

    pub fn convert(&self, value: &Value, ty: &Type, span: Span) -> Result<Value> {
        if let Some(converted) = self.records.convert(value, ty) {
            return self.admit(converted, span);
        }
        if let (Value::List(elements), Type::List(ty)) = (value, ty) {
            elements.iter().try_for_each(|element| self.convert(element, ty, span).map(drop))?;
        }
        if value.as_record().is_some_and(|id| self.broken.contains_key(&id)) {
            return Err(Stop(None));
        }
        fail(span, format!("expected a `{ty}`, found {}", self.records.describe(value)))
    }

    /// A variable, template argument or field.
    pub fn local(&mut self, name: &str, scope: &Scope) -> Result<Option<Value>> {
        if let Some(lazy) = scope.variable(name) {
            return self.force(lazy).map(Some);
        }
        let is_visible = scope.class.as_ref().is_none_or(|class| class.fields.contains_key(name));
        let slot = scope.draft.filter(|_| is_visible).and_then(|draft| self.drafts[draft].slots.get_full(name));
        let slot = slot.filter(|&(index, ..)| index < scope.declared_fields).map(|(.., slot)| slot.clone());
        slot.map(|slot| self.slot_value(&slot)).transpose()
    }

    pub fn lookup(&mut self, name: &str, span: Span, scope: &Scope) -> Result<Value> {
        if let Some(value) = self.local(name, scope)? {
            return Ok(value);
        }
        if let Some(value) = self.globals.get(name) {
            return value.clone().ok_or(Stop(None));
        }
        let Some(id) = self.records.find(name) else {
            return Err(self.undefined(name, span, scope).into());
        };
        let is_own_name = scope.draft.is_some_and(|draft| self.drafts[draft].id == id);
        if scope.horizon.is_some_and(|horizon| id >= horizon) && !is_own_name {
            let mistake = Mistake::at(span, format!("`{name}` is not defined yet where this is written"))
                .note(self.records[id].places[0], "defined here")
                .help(format!("define it first, or write `!cast<Class>(\"{name}\")`"));
            return Err(mistake.into());
        }
        Ok(Value::Record(id))
    }

    fn undefined(&self, name: &str, span: Span, scope: &Scope) -> Mistake {
        if self.classes.contains_key(name) {
            return Mistake::at(span, format!("`{name}` is a class, not a value"))
                .help(format!("`{name}<...>` makes a record of it"));
        }
        let locals = scope.bindings().map(|binding| &binding.name);
        let records = self.records.iter().map(|(_, record)| &record.name);
        Mistake::at(span, format!("`{name}` is not defined"))
            .suggest(name, locals.chain(self.globals.keys()).chain(records))
    }

    pub fn class(&self, name: &Name) -> Result<Rc<Class>> {
        self.classes.get(&name.text).cloned().ok_or_else(|| {
            let mistake = Mistake::at(name.span, format!("there is no class `{}`", name.text));
            if self.multiclasses.contains_key(&name.text) {
                return mistake.help("it is a multiclass, which needs `defm`").into();
            }
            mistake.suggest(&name.text, self.classes.keys()).into()
        })
    }
}
