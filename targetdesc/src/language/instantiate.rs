//! Builds one record: binds template arguments, inherits from classes, applies `let`s, and then resolves the fields.

use std::rc::Rc;

use super::limits::{MAX_TEMPLATE_DEPTH, STEPS_PER_DEFINITION};
use super::scope::{Class, Closure, Draft, Evaluator, Lazy, Let, Scope, Slot};
use super::syntax::{Assertion, Assignment, BodyItem, Declaration, ExprKind, Parent, Type};
use super::{Field, Map, Record, RecordId, Text, Value};
use crate::source::{Mistake, Result, Span, Stop, fail};

impl Evaluator<'_> {
    pub fn anonymous_name(&mut self) -> Text {
        self.anonymous_count += 1;
        format!("anonymous_{}", self.anonymous_count - 1).into()
    }

    /// Adds a record whose fields `fill` declares, on the innermost draft.
    pub fn build_record(
        &mut self,
        name: Option<Text>,
        places: Vec<Span>,
        fill: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<RecordId> {
        self.spend(STEPS_PER_DEFINITION, places[0])?;
        let is_anonymous = name.is_none();
        let name = name.unwrap_or_else(|| self.anonymous_name());
        if let Some(earlier) = self.records.find(&name) {
            let mistake = Mistake::at(places[0], format!("`{name}` is defined twice"));
            return Err(mistake.note(self.records[earlier].places[0], "first defined here").into());
        }
        if self.drafts.len() >= MAX_TEMPLATE_DEPTH {
            return fail(places[0], "this class instantiates itself without end");
        }
        let id = self.records.add(Record { name, is_anonymous, places, classes: Vec::new(), fields: Map::default() });
        let draft = self.drafts.len();
        self.drafts.push(Draft { id, slots: Map::default(), assertions: Vec::new() });
        let outcome = fill(self, draft).and_then(|()| self.resolve(draft));
        self.drafts.pop();
        outcome.map(|()| id).map_err(|stop| self.blame(stop, id))
    }

    fn blame(&mut self, stop: Stop, id: RecordId) -> Stop {
        self.broken.insert(id, ());
        let record = &self.records[id];
        match (stop.0, record.places.last()) {
            (Some(mistake), Some(&place)) if self.drafts.is_empty() && !record.is_anonymous => {
                mistake.note(place, format!("while defining `{}`", record.name)).into()
            }
            (Some(mistake), Some(&place)) if self.drafts.is_empty() => mistake.note(place, "in this definition").into(),
            (mistake, _) => Stop(mistake),
        }
    }

    fn resolve(&mut self, draft: usize) -> Result<()> {
        for (assertion, scope) in std::mem::take(&mut self.drafts[draft].assertions) {
            self.check(&assertion, &scope)?;
        }
        let mut fields = Map::with_capacity_and_hasher(self.drafts[draft].slots.len(), Default::default());
        for (name, slot) in self.drafts[draft].slots.clone() {
            fields.insert(
                name,
                Field {
                    value: self.slot_value(&slot)?,
                    span: slot.value.span,
                    ty: slot.ty,
                    is_optional: slot.is_optional,
                },
            );
        }
        self.records.get_mut(self.drafts[draft].id).fields = fields;
        Ok(())
    }

    pub fn check(&mut self, assertion: &Assertion, scope: &Scope) -> Result<()> {
        if self.int(&assertion.condition, scope)? != 0 {
            return Ok(());
        }
        fail(assertion.condition.span, format!("assertion failed: {}", self.text(&assertion.message, scope)?))
    }

    pub fn slot_value(&mut self, slot: &Slot) -> Result<Value> {
        let value = self.force(&slot.value)?;
        let (Value::Bits(bits), false) = (&value, slot.bit_lets.is_empty()) else { return Ok(value) };
        let mut bits = bits.to_vec();
        for (assignment, scope) in &slot.bit_lets {
            let positions = self.indices(assignment.bits.as_deref().unwrap_or_default(), bits.len(), scope)?;
            let ty = Rc::new(Type::Bits(positions.len()));
            if let Value::Bits(new) = self.force(&Lazy::new(&assignment.value, scope, Some(&ty)))? {
                positions.iter().rev().zip(new.iter()).for_each(|(&position, &bit)| bits[position] = bit);
            }
        }
        Ok(Value::Bits(bits.into()))
    }

    /// The scope of a template's body: `inner` with `parent`'s arguments, which are written in `caller`.
    pub fn bind_arguments<Item>(
        &mut self,
        template: &Closure<Item>,
        parent: &Parent,
        caller: &Scope,
        mut inner: Scope,
    ) -> Result<Scope> {
        let (name, parameters) = (&template.syntax.name, &template.syntax.parameters);
        let declared = |mistake: Mistake| Stop::from(mistake.note(name.span, "declared here"));
        let mut given = vec![None; parameters.len()];
        for (position, (label, value)) in parent.arguments.iter().enumerate() {
            let index = match label {
                Some(label) => parameters.iter().position(|p| p.name.text == label.text).ok_or_else(|| {
                    let mistake = Mistake::at(label.span, format!("`{}` has no parameter `{}`", name.text, label.text));
                    declared(mistake.suggest(&label.text, parameters.iter().map(|p| &p.name.text)))
                })?,
                None if position > 0 && parent.arguments[position - 1].0.is_some() => {
                    return fail(value.span, "an argument without a name cannot follow one with a name");
                }
                None => position,
            };
            let Some(place) = given.get_mut(index) else {
                let message = format!("`{}` takes at most {} arguments", name.text, parameters.len());
                return Err(declared(Mistake::at(value.span, message)));
            };
            if place.replace(value).is_some() {
                return fail(value.span, format!("`{}` is given twice", parameters[index].name.text));
            }
        }
        for (parameter, argument) in parameters.iter().zip(given) {
            let value = match (argument, &parameter.value) {
                (Some(argument), _) => Lazy::new(argument, caller, Some(&parameter.ty)),
                (None, Some(default)) => Lazy::new(default, &inner, Some(&parameter.ty)),
                (None, None) => {
                    let message =
                        format!("`{}` needs its argument `{} {}`", name.text, parameter.ty, parameter.name.text);
                    return Err(declared(Mistake::at(parent.name.span, message)));
                }
            };
            inner.bind(&parameter.name.text, value);
        }
        Ok(inner)
    }

    fn class_scope(class: &Rc<Class>) -> Scope {
        let mut scope = class.scope.clone();
        scope.class = Some(class.clone());
        scope
    }

    /// `Class<arguments>` as a value.
    pub fn instance(&mut self, parent: &Parent, span: Span, caller: &Scope) -> Result<Value> {
        let class = self.class(&parent.name)?;
        let mut scope = self.bind_arguments(&class, parent, caller, Self::class_scope(&class))?;
        let parameters = class.syntax.parameters.iter();
        let arguments = parameters.map(|p| self.lookup(&p.name.text, span, &scope)).collect::<Result<_>>()?;
        let key = (parent.name.text.clone(), arguments);
        if let Some(&id) = self.instances.get(&key) {
            return Ok(Value::Record(id));
        }
        let id = self.build_record(None, vec![span], |this, draft| {
            scope.draft = Some(draft);
            this.apply_class(&class, scope, draft)
        })?;
        self.instances.insert(key, id);
        Ok(Value::Record(id))
    }

    pub fn inherit(&mut self, parent: &Parent, caller: &Scope, draft: usize) -> Result<()> {
        let class = self.class(&parent.name)?;
        let record = &self.records[self.drafts[draft].id];
        if record.is_a(&parent.name.text) {
            return fail(parent.name.span, format!("`{}` is inherited twice", parent.name.text));
        }
        let mut inner =
            Self::class_scope(&class).with(&"NAME".into(), Value::String(record.name.clone()), parent.name.span);
        inner.draft = Some(draft);
        let mut caller = caller.clone();
        caller.declared_fields = self.drafts[draft].slots.len();
        let scope = self.bind_arguments(&class, parent, &caller, inner)?;
        self.nested(parent.name.span, |this| this.apply_class(&class, scope, draft))
    }

    fn apply_class(&mut self, class: &Class, scope: Scope, draft: usize) -> Result<()> {
        class.syntax.parents.iter().try_for_each(|parent| self.inherit(parent, &scope, draft))?;
        self.records.get_mut(self.drafts[draft].id).classes.push(class.syntax.name.text.clone());
        self.apply_lets(&class.lets, draft)?;
        self.apply_body(&class.syntax.body, scope, draft)
    }

    pub fn apply_lets(&mut self, lets: &[Let], draft: usize) -> Result<()> {
        lets.iter().try_for_each(|(assignment, scope)| self.assign(assignment, scope, draft))
    }

    pub fn apply_body(&mut self, body: &[BodyItem], mut scope: Scope, draft: usize) -> Result<()> {
        for item in body {
            scope.declared_fields = self.drafts[draft].slots.len();
            match item {
                BodyItem::Field(field) => self.declare(field, &scope, draft)?,
                BodyItem::Set(assignment) => self.assign(assignment, &scope, draft)?,
                BodyItem::Defvar(name, value) => scope.bind(&name.text, Lazy::new(value, &scope, None)),
                BodyItem::Assert(assertion) => self.drafts[draft].assertions.push((assertion.clone(), scope.clone())),
            }
        }
        Ok(())
    }

    fn declare(&mut self, field: &Declaration, scope: &Scope, draft: usize) -> Result<()> {
        self.spend(STEPS_PER_DEFINITION, field.name.span)?;
        let value = match &field.value {
            Some(value) => Lazy::new(value, scope, Some(&field.ty)),
            None => Lazy::ready(self.convert(&Value::Unset, &field.ty, field.name.span)?, field.name.span),
        };
        let is_optional =
            field.value.as_ref().is_some_and(|value| matches!(value.kind, ExprKind::Literal(Value::Unset)));
        let slot = Slot { ty: field.ty.clone(), is_optional, value, bit_lets: Vec::new() };
        match self.drafts[draft].slots.insert(field.name.text.clone(), slot) {
            Some(earlier) if earlier.ty != field.ty => {
                fail(field.name.span, format!("`{}` is already a field of type `{}`", field.name.text, earlier.ty))
            }
            _ => Ok(()),
        }
    }

    fn assign(&mut self, assignment: &Rc<Assignment>, scope: &Scope, draft: usize) -> Result<()> {
        let (name, slots) = (&assignment.name, &mut self.drafts[draft].slots);
        let Some(slot) = slots.get_mut(&name.text) else {
            let mistake = Mistake::at(name.span, format!("there is no field `{}` to set", name.text));
            return Err(mistake.suggest(&name.text, slots.keys()).into());
        };
        match (&assignment.bits, &*slot.ty) {
            (Some(_), Type::Bits(_)) => slot.bit_lets.push((assignment.clone(), scope.clone())),
            (Some(_), ty) => return fail(name.span, format!("`{}` is a `{ty}`, which has no bits to set", name.text)),
            (None, _) => {
                slot.value = Lazy::new(&assignment.value, scope, Some(&slot.ty));
                slot.bit_lets.clear();
            }
        }
        Ok(())
    }
}
