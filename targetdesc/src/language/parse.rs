//! Turns the text of one file into its syntax tree.

use std::rc::Rc;

use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pairs;
use pest::{Parser, Token};

use super::limits::{MAX_BITS, MAX_NESTING};
use super::syntax::*;
use super::{Text, Value};
use crate::source::{Mistake, Span};

#[derive(pest_derive::Parser)]
#[grammar = "language/grammar.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub fn parse(file: u32, text: &str) -> Result<Vec<Statement>, Mistake> {
    let mut pairs = Grammar::parse(Rule::file, text).map_err(|error| syntax_error(file, text, &error))?;
    check_nesting(file, &pairs)?;
    let mut builder = TreeBuilder { file, mistake: None };
    let statements = pairs.next().map_or_else(Vec::new, |root| builder.block(root));
    builder.mistake.map_or(Ok(statements), Err)
}

fn too_deep(file: u32, position: usize) -> Mistake {
    let span = Span { file, start: position as u32, end: position as u32 };
    Mistake::at(span, format!("this is nested more than {MAX_NESTING} levels deep"))
}

/// What follows recurses over the tree, in which each suffix of a value is a level too.
fn check_nesting(file: u32, pairs: &Pairs<'_, Rule>) -> Result<(), Mistake> {
    let (mut depth, mut outer_depths) = (0, Vec::new());
    for token in pairs.clone().tokens() {
        match token {
            Token::Start { rule, pos } => {
                depth += usize::from(matches!(rule, Rule::member | Rule::bit_ranges | Rule::elements | Rule::string));
                outer_depths.push(depth);
                depth += usize::from(matches!(
                    rule,
                    Rule::statement | Rule::value | Rule::def_name | Rule::type_name | Rule::dag_head
                ));
                if depth > MAX_NESTING {
                    return Err(too_deep(file, pos.pos()));
                }
            }
            Token::End { .. } => depth = outer_depths.pop().unwrap_or_default(),
        }
    }
    Ok(())
}

fn syntax_error(file: u32, text: &str, error: &pest::error::Error<Rule>) -> Mistake {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    // pest's only other error is that it is running out of stack.
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return too_deep(file, start) };
    let expected: indexmap::IndexSet<_> = positives.iter().filter_map(|&rule| describe(rule)).collect();
    let rest = &text[start..];
    let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
    let found = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
    let span = Span { file, start: start as u32, end: (start + found.len()) as u32 };
    let expected = if expected.is_empty() { "a name".into() } else { Vec::from_iter(expected).join(" or ") };
    let found_text = if found.is_empty() { "the end of the file".into() } else { format!("`{found}`") };
    let mistake = Mistake::at(span, format!("expected {expected}, found {found_text}"));
    if Grammar::parse(Rule::keyword, found).is_ok() && expected.contains("a ") {
        return mistake.help(format!("`{found}` is a reserved word"));
    }
    mistake
}

fn describe(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::statement | Rule::block | Rule::file | Rule::EOI => Some("a definition"),
        Rule::value | Rule::argument | Rule::dag_item | Rule::range => Some("a value"),
        Rule::dag_head => Some("an operator"),
        Rule::name | Rule::parent | Rule::assignment => Some("a name"),
        Rule::type_name | Rule::parameter | Rule::field => Some("a type"),
        Rule::variable => Some("a `$name`"),
        Rule::integer => Some("a number"),
        Rule::body => Some("`;` or `{`"),
        _ => punctuation(rule),
    }
}

fn punctuation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::semicolon => "`;`",
        Rule::comma => "`,`",
        Rule::equals => "`=`",
        Rule::close_paren => "`)`",
        Rule::close_angle => "`>`",
        Rule::close_bracket => "`]`",
        Rule::close_brace => "`}`",
        Rule::in_word => "`in`",
        Rule::then_word => "`then`",
        _ => return None,
    })
}

/// The parts of a pair that carry meaning.
struct Parts<'a>(std::iter::Peekable<std::vec::IntoIter<Pair<'a>>>);

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a>) -> Parts<'a> {
        let meaningful = |part: &Pair| punctuation(part.as_rule()).is_none() && part.as_rule() != Rule::EOI;
        Parts(pair.into_inner().filter(meaningful).collect::<Vec<_>>().into_iter().peekable())
    }

    fn required(&mut self) -> Pair<'a> {
        self.0.next().expect("the grammar requires this part")
    }

    fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|part| part.as_rule() == rule)
    }
}

fn unquote(literal: &str) -> String {
    let mut characters = literal[1..literal.len() - 1].chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

fn variable(pair: Pair) -> Text {
    pair.as_str()[1..].into()
}

struct TreeBuilder {
    file: u32,
    /// What the grammar lets through: a number that is too large.
    mistake: Option<Mistake>,
}

impl TreeBuilder {
    fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        Span { file: self.file, start: start as u32, end: (start + pair.as_str().trim_end().len()) as u32 }
    }

    fn name(&self, pair: Pair) -> Name {
        Name { text: pair.as_str().into(), span: self.span(&pair) }
    }

    fn each<T>(&mut self, pair: Pair, build: fn(&mut Self, Pair) -> T) -> Vec<T> {
        Parts::of(pair).0.map(|part| build(self, part)).collect()
    }

    fn block(&mut self, pair: Pair) -> Vec<Statement> {
        self.each(pair, |this, statement| this.statement(Parts::of(statement).required()))
    }

    fn statement(&mut self, pair: Pair) -> Statement {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let mut parts = Parts::of(pair);
        match rule {
            Rule::include => {
                let path = parts.required();
                Statement::Include(Name { text: unquote(path.as_str()).into(), span: self.span(&path) })
            }
            Rule::class => Statement::Class(self.template(parts, |this, body| this.each(body, Self::body_item))),
            Rule::multiclass => Statement::Multiclass(self.template(parts, Self::block)),
            Rule::def => {
                Statement::Def(self.definition(&mut parts, span), self.each(parts.required(), Self::body_item))
            }
            Rule::defm => Statement::Defm(Rc::new(self.definition(&mut parts, span))),
            Rule::defvar => Statement::Defvar(self.name(parts.required()), Rc::new(self.value(parts.required()))),
            Rule::let_in => {
                let assignments = std::iter::from_fn(|| parts.optional(Rule::assignment));
                Statement::Let(assignments.map(|pair| self.assignment(pair)).collect(), self.block(parts.required()))
            }
            Rule::foreach => {
                let name = self.name(parts.required());
                let ranges = match parts.optional(Rule::bit_ranges) {
                    Some(ranges) => self.each(ranges, Self::range),
                    None => vec![self.range(parts.required())],
                };
                Statement::Foreach(name, ranges, self.block(parts.required()))
            }
            Rule::if_then => {
                let (condition, then) = (self.value(parts.required()), self.block(parts.required()));
                Statement::If(condition, then, parts.0.next().map_or_else(Vec::new, |block| self.block(block)))
            }
            _ => Statement::Assert(self.assertion(parts)),
        }
    }

    fn template<Item>(&mut self, mut parts: Parts, body: fn(&mut Self, Pair) -> Vec<Item>) -> Rc<Template<Item>> {
        Rc::new(Template {
            name: self.name(parts.required()),
            parameters: self.each(parts.required(), |this, pair| this.declaration(Parts::of(pair))),
            parents: self.each(parts.required(), Self::parent),
            body: parts.0.next().map_or_else(Vec::new, |pair| body(self, pair)),
        })
    }

    fn definition(&mut self, parts: &mut Parts, whole: Span) -> Definition {
        let name = Some(parts.required()).filter(|name| !name.as_str().is_empty()).map(|name| self.value(name));
        let span = name.as_ref().map_or(Span { end: whole.start + "def".len() as u32, ..whole }, |name| name.span);
        Definition { name, parents: self.each(parts.required(), Self::parent), span }
    }

    fn parent(&mut self, pair: Pair) -> Parent {
        let mut parts = Parts::of(pair);
        let name = self.name(parts.required());
        let argument = |this: &mut Self, pair: Pair| {
            let mut parts = Parts::of(pair);
            (parts.optional(Rule::name).map(|name| this.name(name)), Rc::new(this.value(parts.required())))
        };
        Parent { name, arguments: parts.0.next().map_or_else(Vec::new, |arguments| self.each(arguments, argument)) }
    }

    fn body_item(&mut self, pair: Pair) -> BodyItem {
        let rule = pair.as_rule();
        let mut parts = Parts::of(pair);
        match rule {
            Rule::set => BodyItem::Set(self.assignment(parts.required())),
            Rule::defvar => BodyItem::Defvar(self.name(parts.required()), Rc::new(self.value(parts.required()))),
            Rule::assert => BodyItem::Assert(Rc::new(self.assertion(parts))),
            _ => BodyItem::Field(self.declaration(parts)),
        }
    }

    fn declaration(&mut self, mut parts: Parts) -> Declaration {
        let (ty, name) = (Rc::new(self.type_name(parts.required())), self.name(parts.required()));
        Declaration { ty, name, value: parts.0.next().map(|value| Rc::new(self.value(value))) }
    }

    fn assignment(&mut self, pair: Pair) -> Rc<Assignment> {
        let mut parts = Parts::of(pair);
        let name = self.name(parts.required());
        let bits = parts.optional(Rule::bit_ranges).map(|ranges| self.each(ranges, Self::range));
        Rc::new(Assignment { name, bits, value: Rc::new(self.value(parts.required())) })
    }

    fn assertion(&mut self, mut parts: Parts) -> Assertion {
        Assertion { condition: self.value(parts.required()), message: self.value(parts.required()) }
    }

    fn range(&mut self, pair: Pair) -> Range {
        let mut parts = Parts::of(pair);
        Range { first: self.value(parts.required()), last: parts.0.next().map(|last| self.value(last)) }
    }

    fn type_name(&mut self, pair: Pair) -> Type {
        let inner = Parts::of(pair).required();
        match (inner.as_rule(), inner.as_str()) {
            (Rule::bits_type, _) => Type::Bits(self.width(&Parts::of(inner).required())),
            (Rule::list_type, _) => Type::List(Box::new(self.type_name(Parts::of(inner).required()))),
            (_, "bit") => Type::Bit,
            (_, "int") => Type::Int,
            (_, "string" | "code") => Type::String,
            (_, "dag") => Type::Dag,
            (_, class) => Type::Class(class.into()),
        }
    }

    fn width(&mut self, pair: &Pair) -> usize {
        usize::try_from(self.integer(pair)).ok().filter(|&width| width <= MAX_BITS).unwrap_or_else(|| {
            self.mistake = Some(Mistake::at(self.span(pair), format!("a width is from 0 to {MAX_BITS}")));
            0
        })
    }

    fn integer(&mut self, pair: &Pair) -> i64 {
        let parsed = match pair.as_str().strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map(u64::cast_signed),
            None => pair.as_str().parse().or_else(|_| pair.as_str().parse().map(u64::cast_signed)),
        };
        parsed.unwrap_or_else(|_| {
            self.mistake = Some(Mistake::at(self.span(pair), "this number does not fit in 64 bits"));
            0
        })
    }

    fn value(&mut self, pair: Pair) -> Expr {
        self.suffixed(&mut Parts::of(pair))
    }

    /// A primary value and whatever is applied to it, up to a `:$name`.
    fn suffixed(&mut self, parts: &mut Parts) -> Expr {
        let first = parts.required();
        let mut expr = Expr { span: self.span(&first), kind: self.primary(first) };
        while let Some(suffix) = parts.0.next_if(|part| part.as_rule() != Rule::variable) {
            let span = Span { end: self.span(&suffix).end, ..expr.span };
            let base = Box::new(expr);
            let kind = match suffix.as_rule() {
                Rule::member => ExprKind::Member(base, self.name(Parts::of(suffix).required())),
                Rule::bit_ranges => ExprKind::BitSlice(base, self.each(suffix, Self::range)),
                Rule::elements => ExprKind::Elements(base, self.each(suffix, Self::range)),
                Rule::string => ExprKind::Paste(base, Box::new(Expr { span, kind: self.primary(suffix) })),
                _ if suffix.as_str().is_empty() => base.kind,
                _ => ExprKind::Paste(base, Box::new(self.value(suffix))),
            };
            expr = Expr { kind, span };
        }
        expr
    }

    fn primary(&mut self, pair: Pair) -> ExprKind {
        let text = pair.as_str();
        ExprKind::Literal(match pair.as_rule() {
            Rule::binary => Value::Bits(text[2..].bytes().rev().map(|digit| Some(digit == b'1')).collect()),
            Rule::integer => Value::Int(self.integer(&pair)),
            Rule::string => Value::String(unquote(text).into()),
            Rule::code => Value::String(text[2..text.len() - 2].into()),
            Rule::boolean => Value::Int((text == "true").into()),
            Rule::unset => Value::Unset,
            _ => return self.compound(pair),
        })
    }

    fn compound(&mut self, pair: Pair) -> ExprKind {
        match pair.as_rule() {
            Rule::reference if pair.clone().into_inner().len() == 1 => ExprKind::Name(self.parent(pair).name.text),
            Rule::reference => ExprKind::Instance(self.parent(pair)),
            Rule::bits => ExprKind::Bits(self.each(pair, Self::value)),
            Rule::cond => ExprKind::Cond(self.each(pair, Self::value)),
            Rule::list => {
                let elements = Parts::of(pair).0.filter(|part| part.as_rule() == Rule::value);
                ExprKind::List(elements.map(|element| self.value(element)).collect())
            }
            Rule::dag => {
                let mut parts = Parts::of(pair);
                let (operator, name, _) = self.dag_item(parts.required());
                ExprKind::Dag { operator: Box::new(operator), name, items: parts.0.map(|i| self.dag_item(i)).collect() }
            }
            _ => {
                let mut parts = Parts::of(pair);
                let operator = self.name(parts.required());
                let ty = parts.optional(Rule::type_name).map(|ty| self.type_name(ty));
                ExprKind::Operation { operator, ty, operands: parts.0.map(|operand| self.value(operand)).collect() }
            }
        }
    }

    fn dag_item(&mut self, pair: Pair) -> (Expr, Option<Text>, Span) {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let value = match parts.0.peek().map(Pair::as_rule) {
            Some(Rule::variable) => Expr { kind: ExprKind::Literal(Value::Unset), span },
            Some(Rule::value) => self.value(parts.required()),
            _ => self.suffixed(&mut parts),
        };
        (value, parts.0.next().map(variable), span)
    }
}
