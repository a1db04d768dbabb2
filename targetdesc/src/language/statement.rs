//! Runs the statements of a file. A mistake ends only the statement that has it, so that one run reports them all.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;

use super::limits::{MAX_TEMPLATE_DEPTH, STEPS_PER_DEFINITION, Usage};
use super::records::ClassInfo;
use super::scope::{Class, Closure, Evaluator, Lazy, Let, Scope};
use super::syntax::{BodyItem, Definition, Expr, ExprKind, Name, Parent, Range, Statement, Template, Type};
use super::{Map, Records, Text, Value, parse};
use crate::source::{Mistake, Result, Sources, Span, Stop, fail};

/// Evaluates the file `root`. What it includes is looked for in `include_folders`, in order.
pub fn evaluate(
    root: &Path,
    include_folders: &[PathBuf],
    sources: &mut Sources,
) -> std::result::Result<Records, Vec<Mistake>> {
    let mut evaluator = Evaluator {
        sources,
        include_folders,
        records: Records::default(),
        classes: Map::default(),
        multiclasses: Map::default(),
        globals: Map::default(),
        drafts: Vec::new(),
        instances: Map::default(),
        broken: Map::default(),
        anonymous_count: 0,
        mistakes: Vec::new(),
        usage: Usage::default(),
    };
    let statements = evaluator.read(root)?;
    evaluator.run(&statements, &mut Context::default());
    let info =
        |class: &Class| ClassInfo { span: class.syntax.name.span, fields: class.fields.keys().cloned().collect() };
    evaluator.records.classes = evaluator.classes.iter().map(|(name, class)| (name.clone(), info(class))).collect();
    if evaluator.mistakes.is_empty() { Ok(evaluator.records) } else { Err(evaluator.mistakes) }
}

/// A `defm` that is being expanded.
struct Expansion {
    name: Text,
    span: Span,
    /// The `defm`, and the index of its first parent that is a class: each record inherits from those too.
    defm: Rc<Definition>,
    first_class: usize,
    caller: Context,
}

/// What surrounds a statement.
#[derive(Clone, Default)]
struct Context {
    scope: Scope,
    lets: Vec<Let>,
    expansion: Option<Rc<Expansion>>,
    is_nested: bool,
}

impl Context {
    fn nested(&self) -> Context {
        Context { is_nested: true, ..self.clone() }
    }

    fn expansions(&self) -> impl Iterator<Item = &Expansion> {
        std::iter::successors(self.expansion.as_deref(), |expansion| expansion.caller.expansion.as_deref())
    }
}

fn mentions_name(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(name) => &**name == "NAME",
        ExprKind::Paste(left, right) => mentions_name(left) || mentions_name(right),
        ExprKind::Cond(operands) | ExprKind::Operation { operands, .. } => operands.iter().any(mentions_name),
        _ => false,
    }
}

impl Evaluator<'_> {
    /// The statements of a file, with those of the files that it includes in their place.
    fn read(&mut self, path: &Path) -> std::result::Result<Vec<Statement>, Vec<Mistake>> {
        let unreadable = |error| vec![Mistake::general(format!("cannot read {}: {error}", path.display()))];
        let file = self.sources.load(path).map_err(unreadable)?;
        let (mut statements, mut mistakes) = (Vec::new(), Vec::new());
        for statement in parse::parse(file, self.sources.text(file)).map_err(|mistake| vec![mistake])? {
            let Statement::Include(name) = &statement else {
                statements.push(statement);
                continue;
            };
            match self.find_include(name).map_err(|mistake| vec![*mistake]).and_then(|path| self.read(&path)) {
                Ok(included) => statements.extend(included),
                Err(found) => mistakes.extend(found),
            }
        }
        if mistakes.is_empty() { Ok(statements) } else { Err(mistakes) }
    }

    fn find_include(&self, name: &Name) -> std::result::Result<PathBuf, Box<Mistake>> {
        let found =
            self.include_folders.iter().map(|folder| folder.join(&*name.text)).find(|path| self.sources.can_load(path));
        let Some(path) = found else {
            let mistake = Mistake::at(name.span, format!("cannot find `{}`", name.text));
            return Err(mistake.help("a path starts with the name of a description's folder, such as `base/`").into());
        };
        if self.sources.paths().any(|earlier| earlier == path) {
            return Err(Mistake::at(name.span, format!("`{}` is included twice", name.text)).into());
        }
        Ok(path)
    }

    fn run(&mut self, statements: &[Statement], context: &mut Context) {
        for statement in statements {
            if self.is_exhausted() {
                return;
            }
            if let Err(Stop(Some(mistake))) = self.statement(statement, context) {
                self.mistakes.push(*mistake);
            }
        }
    }

    fn run_body(&mut self, body: &[Statement], mut context: Context, span: Span) -> Result<()> {
        self.spend(STEPS_PER_DEFINITION, span)?;
        self.nested(span, |this| {
            this.run(body, &mut context);
            Ok(())
        })
    }

    fn statement(&mut self, statement: &Statement, context: &mut Context) -> Result<()> {
        match statement {
            Statement::Include(name) => return fail(name.span, "`include` must be at the top level"),
            Statement::Class(class) => self.define_class(class, context)?,
            Statement::Multiclass(multiclass) => {
                let closure = self.close(multiclass, context, Map::default())?;
                if self.multiclasses.insert(multiclass.name.text.clone(), closure).is_some() {
                    return fail(multiclass.name.span, format!("`{}` is defined twice", multiclass.name.text));
                }
            }
            Statement::Def(definition, body) => self.def(definition, body, context)?,
            Statement::Defm(definition) => self.defm(definition, context)?,
            Statement::Defvar(name, value) => self.defvar(name, value, context)?,
            Statement::Let(assignments, body) => {
                let mut inner = context.nested();
                inner.lets.extend(assignments.iter().map(|assignment| (assignment.clone(), context.scope.clone())));
                self.run_body(body, inner, assignments[0].name.span)?;
            }
            Statement::Foreach(name, ranges, body) => {
                let deferred = self.deferred(context);
                for value in self.iteration(ranges, &context.scope)? {
                    let scope = deferred.scope.with(&name.text, value, ranges[0].first.span);
                    self.run_body(body, Context { scope, ..deferred.clone() }, name.span)?;
                }
            }
            Statement::If(condition, then, otherwise) => {
                let body = if self.int(condition, &context.scope)? != 0 { then } else { otherwise };
                self.run_body(body, self.deferred(context), condition.span)?;
            }
            Statement::Assert(assertion) => self.check(assertion, &context.scope)?,
        }
        Ok(())
    }

    /// The context of a body that TableGen reads to its end before it defines anything in it.
    fn deferred(&self, context: &Context) -> Context {
        let mut inner = context.nested();
        inner.scope.horizon.get_or_insert(self.records.next_id());
        inner
    }

    fn iteration(&mut self, ranges: &[Range], scope: &Scope) -> Result<Vec<Value>> {
        if let [Range { first, last: None }] = ranges
            && let Value::List(elements) = self.value(first, scope)?
        {
            return Ok(elements.to_vec());
        }
        Ok(self.numbers(ranges, scope)?.into_iter().map(|(number, _)| Value::Int(number)).collect())
    }

    fn defvar(&mut self, name: &Name, value: &Rc<Expr>, context: &mut Context) -> Result<()> {
        let lazy = Lazy::new(value, &context.scope, None);
        let outcome = self.force(&lazy);
        if context.is_nested {
            context.scope.bind(&name.text, lazy);
        } else if self.records.find(&name.text).is_some()
            || self.globals.insert(name.text.clone(), outcome.as_ref().ok().cloned()).is_some()
        {
            return fail(name.span, format!("`{}` is defined twice", name.text));
        }
        outcome.map(drop)
    }

    fn close<Item>(
        &self,
        syntax: &Rc<Template<Item>>,
        context: &Context,
        fields: Map<Text, ()>,
    ) -> Result<Rc<Closure<Item>>> {
        syntax
            .parameters
            .iter()
            .try_for_each(|parameter| self.check_type(&parameter.ty, &syntax.name, &parameter.name))?;
        let Context { scope, lets, .. } = self.deferred(context);
        Ok(Rc::new(Closure { syntax: syntax.clone(), scope, lets, fields }))
    }

    fn check_type(&self, ty: &Type, owner: &Name, declared: &Name) -> Result<()> {
        match ty {
            Type::List(element) => self.check_type(element, owner, declared),
            Type::Class(text) if *text != owner.text => {
                self.class(&Name { text: text.clone(), span: declared.span }).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn derives_from(&self, class: &Text, base: &Text) -> bool {
        let (mut ancestors, mut next) = (IndexSet::from([class]), 0);
        while let Some(&name) = ancestors.get_index(next) {
            let parents = self.classes.get(name).map_or(&[][..], |class| &class.syntax.parents);
            ancestors.extend(parents.iter().map(|parent| &parent.name.text));
            next += 1;
        }
        ancestors.contains(base)
    }

    fn define_class(&mut self, class: &Rc<Template<BodyItem>>, context: &Context) -> Result<()> {
        // `class C;` may announce a class that is defined later.
        if let Some(earlier) = self.classes.get(&class.name.text).map(|earlier| &earlier.syntax)
            && !(earlier.parameters.is_empty() && earlier.parents.is_empty() && earlier.body.is_empty())
        {
            let mistake = Mistake::at(class.name.span, format!("`{}` is defined twice", class.name.text));
            return Err(mistake.note(earlier.name.span, "first defined here").into());
        }
        let mut fields = Map::default();
        for parent in &class.parents {
            let is_announced = self.classes.contains_key(&class.name.text);
            if parent.name.text == class.name.text
                || is_announced && self.derives_from(&parent.name.text, &class.name.text)
            {
                return fail(parent.name.span, "a class cannot inherit from itself");
            }
            fields.extend(self.class(&parent.name)?.fields.clone());
        }
        for item in &class.body {
            if let BodyItem::Field(field) = item {
                self.check_type(&field.ty, &class.name, &field.name)?;
                fields.insert(field.name.text.clone(), ());
            }
        }
        self.classes.insert(class.name.text.clone(), self.close(class, context, fields)?);
        Ok(())
    }

    /// Inside a multiclass, a name that does not mention `NAME` starts with it.
    fn definition_name(&mut self, definition: &Definition, context: &Context) -> Result<Option<Text>> {
        let Some(expr) = &definition.name else { return Ok(None) };
        let name = self.pasted_text(expr, &context.scope)?;
        Ok(Some(match &context.expansion {
            Some(expansion) if !mentions_name(expr) => format!("{}{name}", expansion.name).into(),
            _ => name,
        }))
    }

    fn def(&mut self, definition: &Definition, body: &[BodyItem], context: &Context) -> Result<()> {
        let name = self.definition_name(definition, context)?;
        if let Some(name) = name.as_ref().filter(|name| self.globals.contains_key(*name)) {
            return fail(definition.span, format!("`{name}` is already a `defvar`"));
        }
        let places = [definition.span].into_iter().chain(context.expansions().map(|defm| defm.span)).collect();
        let fill = |this: &mut Self, draft| {
            let mut scope = context.scope.clone();
            scope.draft = Some(draft);
            definition.parents.iter().try_for_each(|parent| this.inherit(parent, &scope, draft))?;
            this.apply_lets(&context.lets, draft)?;
            this.apply_body(body, scope, draft)?;
            for Expansion { defm, first_class, caller, .. } in context.expansions() {
                defm.parents[*first_class..]
                    .iter()
                    .try_for_each(|parent| this.inherit(parent, &caller.scope, draft))?;
                this.apply_lets(&caller.lets, draft)?;
            }
            Ok(())
        };
        self.build_record(name, places, fill).map(drop)
    }

    fn defm(&mut self, defm: &Rc<Definition>, context: &Context) -> Result<()> {
        let name = match self.definition_name(defm, context)? {
            Some(name) => name,
            None => format!("{}{}", context.expansion.as_ref().map_or("", |e| &e.name), self.anonymous_name()).into(),
        };
        if context.expansions().count() >= MAX_TEMPLATE_DEPTH {
            return fail(defm.span, "this multiclass expands itself without end");
        }
        let is_class = |parent: &Parent| self.classes.contains_key(&parent.name.text);
        let first_class = defm.parents.iter().skip(1).position(is_class).map_or(defm.parents.len(), |index| index + 1);
        let expansion =
            Rc::new(Expansion { name, span: defm.span, defm: defm.clone(), first_class, caller: context.clone() });
        defm.parents[..first_class].iter().try_for_each(|parent| self.expand(parent, &context.scope, &expansion))
    }

    fn expand(&mut self, parent: &Parent, caller: &Scope, expansion: &Rc<Expansion>) -> Result<()> {
        let name = &parent.name;
        let Some(multiclass) = self.multiclasses.get(&name.text).cloned() else {
            let mistake = Mistake::at(name.span, format!("there is no multiclass `{}`", name.text));
            return Err(match self.classes.contains_key(&name.text) {
                true => mistake.help("it is a class, which needs `def`").into(),
                false => mistake.suggest(&name.text, self.multiclasses.keys()).into(),
            });
        };
        let inner = multiclass.scope.with(&"NAME".into(), Value::String(expansion.name.clone()), expansion.span);
        let scope = self.bind_arguments(&multiclass, parent, caller, inner)?;
        for inherited in &multiclass.syntax.parents {
            if self.multiclasses.get_index_of(&inherited.name.text) >= self.multiclasses.get_index_of(&name.text) {
                return fail(inherited.name.span, format!("`{}` is not defined yet", inherited.name.text));
            }
            self.nested(inherited.name.span, |this| this.expand(inherited, &scope, expansion))?;
        }
        let context =
            Context { scope, lets: multiclass.lets.clone(), expansion: Some(expansion.clone()), is_nested: true };
        self.run_body(&multiclass.syntax.body, context, name.span)
    }
}
