//! The syntax tree of a description file.

use std::fmt;
use std::rc::Rc;

use super::{Text, Value};
use crate::source::Span;

#[derive(Clone)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(Box<Type>),
    Class(Text),
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bit => f.write_str("bit"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Class(name) => f.write_str(name),
        }
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Literal(Value),
    Name(Text),
    Instance(Parent),
    Bits(Vec<Expr>),
    List(Vec<Expr>),
    Dag { operator: Box<Expr>, name: Option<Text>, items: Vec<(Expr, Option<Text>, Span)> },
    Member(Box<Expr>, Name),
    BitSlice(Box<Expr>, Vec<Range>),
    Elements(Box<Expr>, Vec<Range>),
    Paste(Box<Expr>, Box<Expr>),
    Cond(Vec<Expr>),
    Operation { operator: Name, ty: Option<Type>, operands: Vec<Expr> },
}

/// `first` or `first...last`.
pub struct Range {
    pub first: Expr,
    pub last: Option<Expr>,
}

/// A class or multiclass with its arguments.
pub struct Parent {
    pub name: Name,
    pub arguments: Vec<(Option<Name>, Rc<Expr>)>,
}

/// A template parameter or a field.
pub struct Declaration {
    pub ty: Rc<Type>,
    pub name: Name,
    pub value: Option<Rc<Expr>>,
}

pub struct Assignment {
    pub name: Name,
    pub bits: Option<Vec<Range>>,
    pub value: Rc<Expr>,
}

pub struct Assertion {
    pub condition: Expr,
    pub message: Expr,
}

pub enum BodyItem {
    Field(Declaration),
    Set(Rc<Assignment>),
    Defvar(Name, Rc<Expr>),
    Assert(Rc<Assertion>),
}

/// A class (whose body is items) or a multiclass (whose body is statements).
pub struct Template<Item> {
    pub name: Name,
    pub parameters: Vec<Declaration>,
    pub parents: Vec<Parent>,
    pub body: Vec<Item>,
}

/// The head of a `def` or a `defm`.
pub struct Definition {
    pub name: Option<Expr>,
    pub parents: Vec<Parent>,
    /// The name, or the keyword if there is none.
    pub span: Span,
}

pub enum Statement {
    Include(Name),
    Class(Rc<Template<BodyItem>>),
    Multiclass(Rc<Template<Statement>>),
    Def(Definition, Vec<BodyItem>),
    Defm(Rc<Definition>),
    Defvar(Name, Rc<Expr>),
    Let(Vec<Rc<Assignment>>, Vec<Statement>),
    Foreach(Name, Vec<Range>, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Assert(Assertion),
}
