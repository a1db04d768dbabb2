//! Assembly text, written from the same stream of instructions as the bytes.

use std::fmt::{self, Write};
use std::ops::Range;

use super::assembler::Label;
use super::{Assembly, LabelName, Naming};
use crate::ir::GlobalId;
use crate::target::{Opcode, Operand, OperandKind, Symbol, SymbolKind, Target};

pub(super) struct Listing<'a> {
    pub text: String,
    target: &'static Target,
    naming: Naming<'a>,
    labels: Vec<Label>,
    /// By label, whether the text shows it or not: where in the text it is.
    pub places: Vec<u32>,
}

impl<'a> Listing<'a> {
    pub fn new(target: &'static Target, naming: Naming<'a>) -> Self {
        Listing { text: String::new(), target, naming, labels: Vec::new(), places: Vec::new() }
    }

    pub fn finish(self, offset_of: impl Fn(Label) -> u32, traced: impl Iterator<Item = Label>) -> Assembly {
        let mut labels: Vec<_> = self.labels.iter().map(|&label| (offset_of(label), label.0)).collect();
        labels.sort_unstable();
        let starts = traced.map(|label| self.places[label.0 as usize]).collect();
        Assembly { text: self.text, function: self.naming.function, labels, starts }
    }

    pub fn mark(&mut self, label: Label) {
        self.places.resize(self.places.len().max(label.0 as usize + 1), 0);
        self.places[label.0 as usize] = self.text.len() as u32;
    }

    fn write(&mut self, piece: impl fmt::Display) {
        // Writing to a `String` can't fail.
        let _ = write!(self.text, "{piece}");
    }

    pub fn label(&mut self, label: Label) {
        self.mark(label);
        self.labels.push(label);
        let name = LabelName::Code { function: self.naming.function, label: label.0 };
        self.write(format_args!("{name}:\n"));
    }

    pub fn directive(&mut self, line: fmt::Arguments) {
        self.write(format_args!("\t{line}\n"));
    }

    pub fn directive_with(&mut self, template: &str, symbol: Symbol, addend: i32) {
        self.text.push('\t');
        self.substitute_symbol(template, symbol, addend);
        self.text.push('\n');
    }

    pub fn comment(&mut self, remark: fmt::Arguments) {
        self.text.pop();
        let opener = self.target.facts.asm_comment;
        self.write(format_args!("\t{opener} {remark}\n"));
    }

    /// Appends a line, and tells where it is.
    pub fn instruction(&mut self, opcode: Opcode, operands: &[Operand]) -> Range<u32> {
        let start = self.text.len() as u32;
        let info = &self.target[opcode];
        self.text.push('\t');
        self.substitute(info.asm, info.operands, operands);
        self.text.push('\n');
        start..self.text.len() as u32
    }

    fn substitute(&mut self, mut template: &str, kinds: &[OperandKind], operands: &[Operand]) {
        while let Some((literal, rest)) = template.split_once('$') {
            self.text.push_str(literal);
            match rest.as_bytes()[0] {
                b'$' => self.text.push('$'),
                digit => {
                    let entry = usize::from(digit - b'0');
                    self.operand(kinds[entry], &operands[self.target.width_of(&kinds[..entry])..]);
                }
            }
            template = &rest[1..];
        }
        self.text.push_str(template);
    }

    fn operand(&mut self, kind: OperandKind, operands: &[Operand]) {
        let target = self.target;
        match (operands[0], kind) {
            (Operand::Reg(register), OperandKind::Register(class, ..)) => {
                self.text.push_str(target[register].views[usize::from(target[class].view)]);
            }
            (Operand::Imm(value), OperandKind::Immediate(id)) => {
                match target[id].choices.iter().find(|choice| choice.0 == value.get()) {
                    Some(choice) => self.text.push_str(choice.1),
                    None => self.write(value.get()),
                }
            }
            (Operand::Symbol(fixup, symbol, addend), _) => self.substitute_symbol(target[fixup].asm, symbol, addend),
            (Operand::Mode(mode), _) => self.substitute(target[mode].asm, target[mode].operands, &operands[1..]),
            // No assembler accepts this, so a mistake in a description can't go unnoticed.
            (operand, kind) => self.write(format_args!("<{operand:?} as {kind:?}>")),
        }
    }

    fn substitute_symbol(&mut self, template: &str, symbol: Symbol, addend: i32) {
        for (index, literal) in template.split("$sym").enumerate() {
            if index > 0 {
                self.symbol(symbol, addend);
            }
            self.text.push_str(literal);
        }
    }

    fn symbol(&mut self, symbol: Symbol, mut addend: i32) {
        let (function, index) = (self.naming.function, symbol.index);
        match symbol.kind {
            SymbolKind::Global => (self.naming.global)(GlobalId::from_u32(index), &mut self.text),
            SymbolKind::Block | SymbolKind::Local => self.write(LabelName::Code { function, label: index }),
            SymbolKind::Constant => self.write(LabelName::Constant { function, index }),
            SymbolKind::JumpTable => self.write(LabelName::JumpTable { function, index }),
            SymbolKind::Described => {
                let (name, offset) = self.target.symbols[index as usize];
                self.text.push_str(name);
                addend += offset;
            }
        }
        if addend != 0 {
            self.write(format_args!("{addend:+}"));
        }
    }
}
