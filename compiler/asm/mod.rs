//! Reads inline and module assembly, and gives described instructions for the ordinary encoder and printer.
//!
//! Text is read before registers are allocated, so an operand of inline assembly appears in it as an [`Insert`]: one
//! private character that stands for any register of a class, or for a symbol.

mod dialect;
mod directive;
mod expression;
mod instruction;
mod matcher;
mod sections;
mod symbols;
mod text;
mod unwind;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::expression::Reference;
use self::sections::Position;
pub use self::sections::{Section, labels_in};
pub use self::symbols::Attribute;
pub use self::unwind::Unwind;
use crate::error::{Error, Result};
use crate::ir::{Global, GlobalId, Module, Type};
use crate::target::{ClassId, Opcode, Operand, PReg, Symbol, SymbolKind, Target};

/// The character of the first insert, in a plane that Unicode leaves to private use.
const FIRST_INSERT: u32 = 0x10_0000;

/// What assembly text comes to. Its own labels are `SymbolKind::Local`s.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Those in the section that it starts in.
    pub steps: Vec<Step>,
    pub sections: Vec<Section>,
    /// A `Virtual` register's number is the `position` of an [`Insert::Register`].
    pub operands: Vec<Operand>,
    /// The name of each label. It is empty for one that is known by a number.
    pub labels: Vec<String>,
    /// The global that each label defines, if it is known outside its section.
    pub globals: Vec<Option<GlobalId>>,
    pub attributes: Vec<(GlobalId, Attribute)>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Inst(Opcode, Range<u32>),
    Label(u32),
    Bytes(Vec<u8>),
    /// So many bytes of data, which depend on a symbol.
    Address(u8, Value),
    /// No padding at all if it would take more than `most` bytes.
    Align {
        align: u32,
        most: u32,
    },
    Unwind(Unwind),
}

/// `symbol - minus + number`.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub symbol: Option<Symbol>,
    pub minus: Option<Symbol>,
    pub number: i64,
}

impl Value {
    fn symbols(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.symbol.iter_mut().chain(&mut self.minus)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Insert {
    Register { position: u32, class: ClassId, view: u8 },
    Symbol(Symbol),
}

impl Program {
    pub fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.steps.push(Step::Inst(opcode, start..self.operands.len() as u32));
    }

    /// A label that has no name, and no place yet.
    pub fn new_label(&mut self) -> Symbol {
        self.labels.push(String::new());
        Symbol { kind: SymbolKind::Local, index: self.labels.len() as u32 - 1 }
    }
}

pub struct Reader<'a> {
    target: &'static Target,
    module: &'a Module,
    pub program: Program,
    pub in_second_dialect: bool,
    /// Each with what a message calls it.
    inserts: Vec<(Insert, String)>,
    named_labels: FxHashMap<String, Symbol>,
    /// For each number, the labels that have it, and how many of those lie behind.
    numbered_labels: FxHashMap<String, (Vec<Symbol>, usize)>,
    /// The names that `.set` has given numbers.
    constants: FxHashMap<String, i64>,
    /// While this is in another section, that one and the program have each other's steps.
    position: Position,
    pushed_positions: Vec<Position>,
    section_numbers: FxHashMap<String, usize>,
}

impl<'a> Reader<'a> {
    pub fn new(target: &'static Target, module: &'a Module) -> Reader<'a> {
        let (program, inserts, named_labels, numbered_labels, constants) = Default::default();
        let (in_second_dialect, position, pushed_positions, section_numbers) = Default::default();
        Reader {
            target,
            module,
            program,
            in_second_dialect,
            inserts,
            named_labels,
            numbered_labels,
            constants,
            position,
            pushed_positions,
            section_numbers,
        }
    }

    /// The character that stands for an operand in the text.
    pub fn insert(&mut self, insert: Insert, shown: String) -> Result<char> {
        let character = char::from_u32(FIRST_INSERT + self.inserts.len() as u32);
        self.inserts.push((insert, shown));
        character.ok_or_else(|| Error::new("the assembly names its operands too often"))
    }

    fn insert_of(&self, character: char) -> Option<&(Insert, String)> {
        self.inserts.get(u32::from(character).checked_sub(FIRST_INSERT)? as usize)
    }

    /// A statement as its author would know it.
    fn shown(&self, text: &str) -> String {
        let show = |character| self.insert_of(character).map_or(character.to_string(), |insert| insert.1.clone());
        text.split_whitespace().map(|word| word.chars().map(show).collect()).collect::<Vec<String>>().join(" ")
    }

    /// Appends the steps of `source` to the program.
    pub fn read(&mut self, source: &str) -> Result<()> {
        let statements = text::statements(source, self.target.facts.asm_comment);
        for statement in &statements {
            text::labels(statement).0.into_iter().try_for_each(|name| self.declare_label(name))?;
        }
        for statement in &statements {
            let (labels, rest) = text::labels(statement);
            labels.into_iter().for_each(|name| self.place_label(name));
            match rest.as_bytes().first() {
                None => {}
                Some(b'.') => self.directive(rest)?,
                Some(_) => self.instruction(rest)?,
            }
        }
        Ok(())
    }

    fn declare_label(&mut self, name: &str) -> Result<()> {
        let label = self.program.new_label();
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            self.numbered_labels.entry(name.to_owned()).or_default().0.push(label);
        } else if self.named_labels.insert(name.to_owned(), label).is_some() {
            return Err(Error::new(format!("the assembly defines the label `{name}` twice")));
        } else {
            name.clone_into(&mut self.program.labels[label.index as usize]);
        }
        Ok(())
    }

    fn place_label(&mut self, name: &str) {
        let label = match self.numbered_labels.get_mut(name) {
            Some((labels, passed)) => {
                *passed += 1;
                labels[*passed - 1]
            }
            None => self.named_labels[name],
        };
        self.program.steps.push(Step::Label(label.index));
    }

    /// The expression that is all of `text`, unless that is none.
    fn value(&mut self, text: &str) -> Result<Option<Value>> {
        let Some(sum) = self.whole_expression(text) else { return Ok(None) };
        let [symbol, minus] = [sum.symbol, sum.minus].map(|it| it.map(|reference| self.resolve(reference)).transpose());
        Ok(Some(Value { symbol: symbol?, minus: minus?, number: sum.number }))
    }

    fn resolve(&mut self, reference: Reference) -> Result<Symbol> {
        let missing = |name| Error::new(format!("the assembly doesn't define the label `{name}`"));
        match reference {
            Reference::Inserted(symbol) => Ok(symbol),
            Reference::Here => {
                let label = self.program.new_label();
                self.program.steps.push(Step::Label(label.index));
                Ok(label)
            }
            Reference::Numbered { number, is_ahead } => {
                let found = self.numbered_labels.get(number).and_then(|(labels, passed)| {
                    labels.get(if is_ahead { *passed } else { passed.checked_sub(1)? }).copied()
                });
                found.ok_or_else(|| missing(number))
            }
            Reference::Named(name) => match self.named_labels.get(name) {
                Some(&label) => Ok(label),
                None if name.starts_with(".L") => Err(missing(name)),
                None => Ok(Symbol::global(global_named(self.module, name))),
            },
        }
    }
}

/// The global that assembly means by a name, which is declared if the module doesn't have it.
pub fn global_named(module: &Module, name: &str) -> GlobalId {
    module.find_or_add_global(name, || Global::variable(name, Type::I8))
}

/// The register that has this spelling, with or without its punctuation. A clobber may name more of them.
pub fn register_spelled(target: &Target, name: &str, is_clobber: bool) -> Option<PReg> {
    let bare = |name| str::trim_start_matches(name, |character: char| character.is_ascii_punctuation());
    let is_named = |views: &[&'static str]| views.iter().any(|view| bare(view).eq_ignore_ascii_case(bare(name)));
    let is_number = name.starts_with(|character: char| character.is_ascii_digit());
    let index = target.registers.iter().position(|register| !is_number && is_named(register.views));
    let mut others = target.facts.assembly.names.iter().filter(|other| is_clobber || !other.clobber_only);
    let other = || Some(others.find(|other| other.name.eq_ignore_ascii_case(name))?.register);
    index.map(|index| PReg(index as u8)).or_else(other)
}
