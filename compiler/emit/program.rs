//! Assembles what was read from inline or module assembly.

use std::ops::Range;

use super::assembler::{Assembler, Buffers, Label, PendingFixup, Position, widen};
use super::function::Writer;
use super::unwind::UnwindRows;
use super::{Fixup, Outside};
use crate::asm::{Program, Step, Unwind, Value, labels_in};
use crate::error::{Error, Result};
use crate::ir::GlobalId;
use crate::mir::Inst;
use crate::target::{Operand, Symbol, SymbolKind, Target};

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
        let placed = self.assembler.place_program(&assembly.program, operands);
        for step in &assembly.program.steps {
            match *step {
                Step::Inst(opcode, ref range) => self.put_unshadowed(opcode, &placed.operands(range))?,
                Step::Unwind(row) => self.notes.unwind.push_written(&mut self.assembler, row),
                _ => self.assembler.put_step(&placed, step),
            }
        }
        self.notes.symbols.extend(placed.symbols(&assembly.program.steps));
        Ok(())
    }

    /// What the function's assembly adds to the module, once the code is finished.
    pub fn outside(&self) -> Option<Box<Outside>> {
        let programs = self.func.assemblies.iter().map(|assembly| &assembly.program);
        let programs: Vec<Program> =
            programs.filter(|it| !it.sections.is_empty() || !it.attributes.is_empty()).cloned().collect();
        let symbols = self.assembler.offsets_of(&self.notes.symbols);
        (!programs.is_empty() || !symbols.is_empty()).then(|| Box::new(Outside { programs, symbols }))
    }
}

/// A program whose labels and inserted registers are known.
struct Placed<'a> {
    program: &'a Program,
    first_label: u32,
    given: &'a [Operand],
}

impl Placed<'_> {
    fn symbol(&self, symbol: Symbol) -> Symbol {
        match symbol.kind {
            SymbolKind::Local => Symbol { kind: SymbolKind::Block, index: self.first_label + symbol.index },
            _ => symbol,
        }
    }

    fn operands(&self, range: &Range<u32>) -> Vec<Operand> {
        let settled = |&operand: &Operand| match operand {
            Operand::Virtual(position, ..) => self.given[position.as_u32() as usize],
            Operand::Symbol(fixup, symbol, offset) => Operand::Symbol(fixup, self.symbol(symbol), offset),
            _ => operand,
        };
        self.program.operands[widen(range)].iter().map(settled).collect()
    }

    /// The globals that some steps define.
    fn symbols(&self, steps: &[Step]) -> Vec<(GlobalId, Label)> {
        let global_of = |label: u32| self.program.globals.get(label as usize).copied().flatten();
        labels_in(steps).filter_map(|label| Some((global_of(label)?, Label(self.first_label + label)))).collect()
    }
}

impl Assembler<'_> {
    /// Gives a program's labels the next numbers.
    fn place_program<'p>(&mut self, program: &'p Program, given: &'p [Operand]) -> Placed<'p> {
        let first_label = self.buffers.labels.len() as u32;
        self.buffers.labels.resize(first_label as usize + program.labels.len(), Position::default());
        Placed { program, first_label, given }
    }

    /// An unwind row is left to the caller.
    fn put_step(&mut self, placed: &Placed, step: &Step) {
        match *step {
            Step::Inst(opcode, ref range) => self.put(opcode, &placed.operands(range)),
            Step::Label(label) => self.bind(Label(placed.first_label + label)),
            Step::Bytes(ref bytes) => self.put_bytes(bytes),
            Step::Address(size, Value { symbol, number, .. }) => {
                symbol.into_iter().for_each(|symbol| self.put_address(size, placed.symbol(symbol), number as i32));
            }
            Step::Align { align, most } => self.align(align, most),
            Step::Unwind(_) => {}
        }
    }

    fn offsets_of(&self, symbols: &[(GlobalId, Label)]) -> Vec<(GlobalId, u32)> {
        symbols.iter().map(|&(global, label)| (global, self.offset_of(label))).collect()
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        self.buffers.encoded.bytes.extend_from_slice(bytes);
        let Some(listing) = &mut self.listing else { return };
        for line in bytes.chunks(BYTES_PER_LINE) {
            listing.directive(format_args!(".byte {}", line.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")));
        }
    }

    fn put_address(&mut self, size: u8, symbol: Symbol, addend: i32) {
        let (at, facts) = (self.position_at(self.offset()), &self.target.facts);
        let kind = if size == 8 { facts.absolute64 } else { facts.absolute32 };
        self.buffers.fixups.push(PendingFixup { at, origin: 0, kind, is_dropped: false, symbol, addend });
        self.buffers.encoded.put(0, size.into());
        if let Some(listing) = &mut self.listing {
            listing.directive_with(&format!(".{size}byte $sym"), symbol, addend);
        }
    }
}

/// The code that module-level assembly has in one section.
pub struct Assembled {
    pub bytes: Vec<u8>,
    pub align: u32,
    pub fixups: Vec<Fixup>,
    /// The globals that it defines, and their offsets.
    pub symbols: Vec<(GlobalId, u32)>,
    pub routines: Vec<Routine>,
}

/// What lies between a `.cfi_startproc` and its `.cfi_endproc`.
pub struct Routine {
    pub range: Range<u32>,
    pub unwind_program: Vec<u8>,
    pub is_signal_frame: bool,
}

/// Gathers the unwind rows of one routine after another.
#[derive(Default)]
struct Routines {
    open: Option<(Label, UnwindRows, bool)>,
    closed: Vec<((Label, UnwindRows, bool), Label)>,
    has_stray_row: bool,
}

impl Routines {
    fn note(&mut self, assembler: &mut Assembler, row: Unwind) {
        match (row, &mut self.open) {
            (Unwind::Start, None) => {
                self.open.insert((assembler.mark(), UnwindRows::default(), false)).1.start(assembler.target)
            }
            (Unwind::Start, _) | (_, None) => self.has_stray_row = true,
            (Unwind::End, open) => self.closed.extend(open.take().map(|open| (open, assembler.mark()))),
            (Unwind::SignalFrame, Some((_, _, is_signal_frame))) => *is_signal_frame = true,
            (_, Some((_, rows, _))) => rows.push_written(assembler, row),
        }
    }

    fn finish(self, assembler: &Assembler) -> Result<Vec<Routine>> {
        if self.has_stray_row || self.open.is_some() {
            return Err(Error::new("a `.cfi_` directive is not between `.cfi_startproc` and `.cfi_endproc`"));
        }
        let routines = self.closed.into_iter().map(|((start, rows, is_signal_frame), end)| {
            let range = assembler.offset_of(start)..assembler.offset_of(end);
            Routine { unwind_program: rows.encode(assembler, range.start), range, is_signal_frame }
        });
        Ok(routines.collect())
    }
}

/// Encodes some steps by themselves.
pub fn assemble_steps(target: &'static Target, program: &Program, steps: &[Step]) -> Result<Assembled> {
    let mut assembler = Assembler::new(target, target.facts.default_features, Buffers::default(), 0, None);
    let (placed, mut routines) = (assembler.place_program(program, &[]), Routines::default());
    for step in steps {
        match *step {
            Step::Unwind(row) => routines.note(&mut assembler, row),
            _ => assembler.put_step(&placed, step),
        }
    }
    let (bytes, fixups) = assembler.finish()?;
    let has_code = steps.iter().any(|step| matches!(step, Step::Inst(..)));
    let align = alignment_of(steps).max(if has_code { target.facts.inst_align as u32 } else { 1 });
    Ok(Assembled {
        bytes,
        align,
        fixups,
        symbols: assembler.offsets_of(&placed.symbols(steps)),
        routines: routines.finish(&assembler)?,
    })
}

/// The greatest alignment that some steps ask for.
pub fn alignment_of(steps: &[Step]) -> u32 {
    steps.iter().map(|step| if let Step::Align { align, .. } = *step { align } else { 1 }).max().unwrap_or(1)
}
