//! Assembles what was read from inline or module assembly.

use super::CompiledFunction;
use super::assembler::{Assembler, Buffers, Label, PendingFixup, Position, widen};
use super::function::Writer;
use crate::asm::{Program, Step};
use crate::error::{Error, Result};
use crate::mir::Inst;
use crate::target::{FixupId, Operand, Symbol, SymbolKind, Target};

const BYTES_PER_LINE: usize = 16;

impl Writer<'_> {
    pub fn write_assembly(&mut self, inst: &Inst) -> Result<()> {
        let (func, operands) = (self.func, self.func.operands_of(inst));
        let assembly = &func.assemblies[operands[0].number_or_zero() as usize];
        if let Some(register) = (assembly.claimed & func.frame.reserved).iter().next() {
            let name = func.target[register].name;
            return Err(Error::at(assembly.span, format!("inline assembly can't have {name}, which is reserved here")));
        }
        self.close_shadow(0);
        self.assembler.put_program(&assembly.program, &assembly.program.steps, operands);
        Ok(())
    }
}

impl Assembler<'_> {
    /// Appends some steps of a program, whose inserted registers are among `given`. Its labels get the next numbers.
    pub fn put_program(&mut self, program: &Program, steps: &[Step], given: &[Operand]) {
        let first_label = self.buffers.labels.len() as u32;
        self.buffers.labels.resize(first_label as usize + program.labels.len(), Position::default());
        let placed = |symbol: Symbol| match symbol.kind {
            SymbolKind::Local => Symbol { kind: SymbolKind::Block, index: first_label + symbol.index },
            _ => symbol,
        };
        let settled = |&operand: &Operand| match operand {
            Operand::Virtual(position, ..) => given[position.as_u32() as usize],
            Operand::Symbol(fixup, symbol, offset) => Operand::Symbol(fixup, placed(symbol), offset),
            _ => operand,
        };
        for step in steps {
            match *step {
                Step::Inst(opcode, ref operands) => {
                    self.put(opcode, &program.operands[widen(operands)].iter().map(settled).collect::<Vec<_>>());
                }
                Step::Label(label) => self.bind(Label(first_label + label)),
                Step::Bytes(ref bytes) => self.put_bytes(bytes),
                Step::Address(fixup, symbol, offset) => self.put_address(fixup, placed(symbol), offset),
                Step::Align { align, most } => self.align(align, most),
                Step::Directive(..) => {}
            }
        }
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        self.buffers.encoded.bytes.extend_from_slice(bytes);
        let Some(listing) = &mut self.listing else { return };
        for line in bytes.chunks(BYTES_PER_LINE) {
            listing.directive(format_args!(".byte {}", line.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")));
        }
    }

    fn put_address(&mut self, kind: FixupId, symbol: Symbol, addend: i32) {
        let (at, size) = (self.position_at(self.offset()), self.target[kind].bytes);
        self.buffers.fixups.push(PendingFixup { at, origin: 0, kind, is_dropped: false, symbol, addend });
        self.buffers.encoded.put(0, size.into());
        if let Some(listing) = &mut self.listing {
            listing.directive_with(&format!(".{size}byte $sym"), symbol, addend);
        }
    }
}

/// Encodes some steps by themselves, and gives the offset of each label among them, in order.
pub fn assemble_steps(
    target: &'static Target,
    program: &Program,
    steps: &[Step],
) -> Result<(CompiledFunction, Vec<u32>)> {
    let mut assembler = Assembler::new(target, target.facts.default_features, Buffers::default(), 0, None);
    assembler.put_program(program, steps, &[]);
    let (code, fixups) = assembler.finish()?;
    let offset =
        |step: &Step| if let Step::Label(label) = *step { Some(assembler.offset_of(Label(label))) } else { None };
    let has_code = steps.iter().any(|step| matches!(step, Step::Inst(..)));
    let align = alignment_of(steps).max(if has_code { target.facts.inst_align as u32 } else { 1 });
    Ok((
        CompiledFunction { code, fixups, align, ..CompiledFunction::default() },
        steps.iter().filter_map(offset).collect(),
    ))
}

/// The greatest alignment that some steps ask for.
pub fn alignment_of(steps: &[Step]) -> u32 {
    steps.iter().map(|step| if let Step::Align { align, .. } = *step { align } else { 1 }).max().unwrap_or(1)
}
