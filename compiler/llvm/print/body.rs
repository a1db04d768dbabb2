//! Prints a function's blocks and instructions, with phis in place of block parameters.

use std::fmt::{Display, Formatter, Result};

use cranelift_entity::SecondaryMap;

use super::constants::Operands;
use super::{commas, convention, function_attrs, header, optional, param_attrs, shown};
use crate::ir::{
    Block, BlockLabel, Edge, Flags, Function, Intrinsic, Module, Opcode, Ordering, Quoted, TailKind, Type, Value,
};

pub fn print(f: &mut Formatter, module: &Module, func: &Function) -> Result {
    lines(module, func, &mut |_, line| line.fmt(f))
}

/// Gives `put` the text piece by piece, in whole lines, with the instruction that each spells.
pub fn lines(module: &Module, func: &Function, put: &mut dyn FnMut(Option<Value>, &dyn Display) -> Result) -> Result {
    let mut printer =
        Printer { module, func, operands: Operands { module, values: func }, labels: SecondaryMap::new() };
    for &(label, block) in &func.labels {
        printer.labels[block] = Some(label);
    }
    let mut incoming = SecondaryMap::<Block, Vec<(Block, Edge)>>::new();
    for block in func.blocks() {
        func.edges(block).iter().for_each(|&edge| incoming[edge.target].push((block, edge)));
    }
    put(None, &format_args!("{} {{\n", shown(|f| header(f, module, module.global(func.id), true))))?;
    for block in func.blocks() {
        put(None, &format_args!("{}:\n{}", printer.name(block), shown(|f| printer.phis(f, block, &incoming[block]))))?;
        for inst in func.insts(block) {
            let result = optional((!func.ty(inst).is_void()).then(|| format!("{inst} =")));
            put(Some(inst), &format_args!(" {result}{}\n", shown(|f| printer.instruction(f, block, inst))))?;
        }
    }
    put(None, &"}\n")
}

struct Printer<'a> {
    module: &'a Module,
    func: &'a Function,
    operands: Operands<'a>,
    labels: SecondaryMap<Block, Option<BlockLabel>>,
}

impl Printer<'_> {
    fn name(&self, block: Block) -> impl Display {
        shown(move |f| match self.labels[block] {
            Some(label) => write!(f, "l{}", label.0),
            None => write!(f, "{block}"),
        })
    }

    fn targets(&self, edges: &[Edge]) -> impl Display {
        commas(edges.iter().map(|edge| format!("label %{}", self.name(edge.target))))
    }

    fn phis(&self, f: &mut Formatter, block: Block, incoming: &[(Block, Edge)]) -> Result {
        for (index, &param) in self.func.params(block).iter().enumerate() {
            let entries = commas(incoming.iter().map(|&(source, edge)| {
                let value = optional(self.func.edge_args(edge).get(index).map(|&arg| self.operands.bare(arg)));
                format!("[{value}, %{} ]", self.name(source))
            }));
            writeln!(f, "  {param} = phi{} {} {entries}", self.flags(param), self.operands.ty(param))?;
        }
        Ok(())
    }

    fn flags(&self, value: Value) -> impl Display {
        let flags = self.func.flags(value);
        shown(move |f| flags.keywords().try_for_each(|word| write!(f, " {word}")))
    }

    fn instruction(&self, f: &mut Formatter, block: Block, inst: Value) -> Result {
        let (func, opcode) = (self.func, self.func.opcode(inst));
        if opcode.is_call() {
            self.call(f, inst)?;
        } else if opcode.is_memory_access() {
            self.access(f, inst)?;
        } else if !opcode.is_terminator() {
            self.computation(f, inst)?;
        }
        if !opcode.is_terminator() {
            return Ok(());
        }
        self.terminator(f, inst, func.edges(block))?;
        if func.edges(block).len() > 1 && func.edges(block).iter().any(|edge| edge.weight != 0) {
            let weights = commas(func.edges(block).iter().map(|edge| format!("i32 {}", edge.weight)));
            write!(f, ", !prof !{{!\"branch_weights\", {weights}}}")?;
        }
        Ok(())
    }

    fn computation(&self, f: &mut Formatter, inst: Value) -> Result {
        let (func, types, opcode) = (self.func, &self.module.types, self.func.opcode(inst));
        let (operands, ty) = (func.operands(inst), self.operands.ty(inst));
        let all = self.operands.typed_list(operands);
        if opcode == Opcode::LandingPad {
            write!(f, " {opcode} {ty}{}", optional(func.flags(inst).contains(Flags::CLEANUP).then_some("cleanup")))?;
            let kind = |clause| if func.ty(clause).is_ptr() { "catch" } else { "filter" };
            return operands
                .iter()
                .try_for_each(|&clause| write!(f, " {} {}", kind(clause), self.operands.typed(clause)));
        }
        write!(f, " {opcode}{} ", self.flags(inst))?;
        let pair = shown(|f| write!(f, "{}, {}", self.operands.typed(operands[0]), self.operands.bare(operands[1])));
        match opcode {
            Opcode::ICmp => write!(f, "{} {pair}", func.int_predicate(inst)),
            Opcode::FCmp => write!(f, "{} {pair}", func.float_predicate(inst)),
            Opcode::GetElementPtr => write!(f, "{}, {all}", types.display(func.gep_source_type(inst))),
            Opcode::VaArg => write!(f, "{all}, {ty}"),
            Opcode::Alloca => {
                let alloca = func.alloca(inst);
                write!(f, "{}", types.display(alloca.ty))?;
                if func.ty(alloca.count) != Type::I32 || func.as_uint(alloca.count) != Some(1) {
                    write!(f, ", {all}")?;
                }
                write!(f, ", align {}", alloca.align.bytes())
            }
            Opcode::ExtractValue | Opcode::InsertValue => {
                let values = &operands[..operands.len() - func.member_path(inst).len()];
                write!(f, "{}, {}", self.operands.typed_list(values), commas(func.member_path(inst)))
            }
            _ if opcode.is_binary() => write!(f, "{pair}"),
            _ if opcode.is_cast() => write!(f, "{all} to {ty}"),
            _ => write!(f, "{all}"),
        }
    }

    fn access(&self, f: &mut Formatter, inst: Value) -> Result {
        let (opcode, access, operands) =
            (self.func.opcode(inst), self.func.memory_access(inst), self.func.operands(inst));
        let is_atomic = access.ordering != Ordering::NotAtomic;
        let words =
            [("atomic", is_atomic && opcode <= Opcode::Store), ("weak", access.weak), ("volatile", access.volatile)];
        write!(f, " {opcode}")?;
        words.iter().filter(|word| word.1).try_for_each(|word| write!(f, " {}", word.0))?;
        let all = self.operands.typed_list(operands);
        match opcode {
            Opcode::Load => write!(f, " {}, {all}", self.operands.ty(inst)),
            Opcode::Store => write!(f, " {}", self.operands.typed_list(&[operands[1], operands[0]])),
            Opcode::AtomicRmw => write!(f, " {} {all}", access.operation),
            Opcode::CmpXchg => write!(f, " {all}"),
            _ => Ok(()),
        }?;
        write!(f, "{}", optional(access.single_thread.then_some("syncscope(\"singlethread\")")))?;
        write!(f, "{}", optional(is_atomic.then_some(access.ordering)))?;
        write!(f, "{}", optional((opcode == Opcode::CmpXchg).then_some(access.failure_ordering)))?;
        if opcode == Opcode::Fence { Ok(()) } else { write!(f, ", align {}", access.align.bytes()) }
    }

    fn call(&self, f: &mut Formatter, call: Value) -> Result {
        let (module, func, info) = (self.module, self.func, self.func.call_info(call));
        let signature = module.types.signature(info.signature);
        write!(f, "{} {}", optional(Some(info.tail).filter(|&tail| tail != TailKind::None)), func.opcode(call))?;
        write!(f, "{}{}{}", self.flags(call), convention(info.convention), param_attrs(module, info.result_attrs))?;
        write!(f, " {} ", module.types.display(if signature.variadic { info.signature } else { signature.result }))?;
        match func.as_inline_asm(func.callee(call)) {
            Some(asm) => {
                f.write_str("asm")?;
                asm.flags.keywords().try_for_each(|word| write!(f, " {word}"))?;
                write!(f, " {}, {}", Quoted(asm.template.as_bytes()), Quoted(asm.constraints.as_bytes()))
            }
            None => write!(f, "{}", self.operands.bare(func.callee(call))),
        }?;
        let args = (0..func.call_args(call).len()).map(|index| self.argument(call, index));
        let forwards = info.tail == TailKind::MustTail && signature.variadic;
        let args = commas(args.chain(forwards.then(|| "...".to_owned())));
        write!(f, "({args}){}", function_attrs(module.attrs(info.attrs)))?;
        let bundles: Vec<String> = func
            .bundles(call)
            .map(|(tag, values)| format!("\"{tag}\"({})", self.operands.typed_list(values)))
            .collect();
        if bundles.is_empty() { Ok(()) } else { write!(f, " [ {} ]", commas(&bundles)) }
    }

    fn argument(&self, call: Value, index: usize) -> String {
        use Intrinsic::{ReadRegister, ReadVolatileRegister, WriteRegister, WriteVolatileRegister};
        let arg = self.func.call_args(call)[index];
        let attrs = param_attrs(self.module, self.func.call_arg_attrs(call).get(index).copied().unwrap_or_default());
        let names_register = matches!(
            self.func.intrinsic(call),
            Some(ReadRegister | ReadVolatileRegister | WriteRegister | WriteVolatileRegister)
        );
        if names_register && index == 0 {
            return format!("metadata !{{{}}}", self.operands.bare(arg));
        }
        format!("{}{attrs} {}", self.operands.ty(arg), self.operands.bare(arg))
    }

    fn terminator(&self, f: &mut Formatter, inst: Value, edges: &[Edge]) -> Result {
        let (opcode, operands) = (self.func.opcode(inst), self.func.operands(inst));
        let all = self.operands.typed_list(operands);
        let (first, rest) = edges.split_at(edges.len().min(1));
        let (first, others) = (self.targets(first), self.targets(rest));
        match opcode {
            Opcode::Invoke => write!(f, " to {first} unwind {others}"),
            Opcode::CallBr => write!(f, " to {first} [{others}]"),
            Opcode::Jump => write!(f, " br {first}"),
            Opcode::Branch => write!(f, " br {all}, {first}, {others}"),
            Opcode::IndirectBr => write!(f, " indirectbr {all}, [{}]", self.targets(edges)),
            Opcode::Switch => {
                writeln!(f, " switch {}, {first} [", self.operands.typed(operands[0]))?;
                for (&case, &edge) in self.func.switch_cases(inst).iter().zip(rest) {
                    writeln!(f, "    {}, {}", self.operands.typed(case), self.targets(&[edge]))?;
                }
                f.write_str("  ]")
            }
            Opcode::Ret if operands.is_empty() => f.write_str(" ret void"),
            Opcode::Unreachable => write!(f, " {opcode}"),
            _ => write!(f, " {opcode} {all}"),
        }
    }
}
