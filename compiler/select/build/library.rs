//! Calls that cairn makes itself, to the C library and to libgcc or compiler-rt.

use smallvec::SmallVec;

use super::{Argument, Builder, CallTarget, Parts, Test};
use crate::ir::Type;
use crate::select::graph::{Id, SymbolRef};
use crate::target::{Condition, Op, Symbol, Ty};

impl Builder<'_> {
    /// The `symbol` node of a function that the module need not declare.
    pub fn library_symbol(&mut self, name: &str) -> Id {
        let global = self.module.declare_function(name, self.module.types.function(Type::VOID, &[], true));
        self.graph.add_symbol(SymbolRef::new(Symbol::global(global), 1))
    }

    /// Calls a C function that has one register for each argument.
    pub fn call_library(&mut self, name: &str, operands: &[Id], results: &[Ty]) -> Parts {
        let arguments: SmallVec<_, 4> = operands.iter().map(std::slice::from_ref).collect();
        self.call_library_with(name, &arguments, results)
    }

    /// Calls a C function whose arguments may be pairs of words. An i32 is passed as an `int`.
    pub fn call_library_with(&mut self, name: &str, operands: &[&[Id]], results: &[Ty]) -> Parts {
        let convention = &self.target.facts.c;
        let (mut arguments, mut values) = (SmallVec::<Argument, 4>::new(), Parts::new());
        for &parts in operands {
            let first = values.len();
            for &part in parts {
                let is_int = self.ty(part) == Ty::I32;
                values.push(if is_int { self.resize(part, convention.extend_to, true) } else { part });
            }
            arguments.push(Argument::scalar(values[first..].iter().map(|&part| self.ty(part)).collect()));
        }
        let callee = self.library_symbol(name);
        let outgoing = self.pass_arguments(convention, &arguments, &values, false, false);
        let result = [Argument::scalar(results.into())];
        let Some(registers) = self.result_registers(convention, &result) else {
            self.refuse(format!("{} can't return the result of `{name}`", self.target.facts.triple));
            return results.iter().map(|&ty| self.undefined(ty)).collect();
        };
        let site = self.call_site(convention);
        let outputs = self.finish_call(CallTarget::Function(callee), &outgoing, &registers, site, &[]);
        self.take_results(&outputs, &registers)
    }

    /// What libgcc calls a type in the names of its routines.
    pub fn machine_mode(&self, ty: Ty) -> &'static str {
        match ty {
            Ty::I32 => "si",
            Ty::I64 => "di",
            Ty::F32 => "sf",
            Ty::F64 => "df",
            Ty::F80 => "xf",
            _ => self.target.facts.quad_mode,
        }
    }

    pub(super) fn expand_to_library_call(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Option<Id> {
        let operand = self.ty(*operands.first()?);
        let name = self.library_name(op, ty, operand)?;
        if op == Op::Uitofp && operand == Ty::I32 {
            // Some conventions want an unsigned argument zero-extended.
            let wide = self.resize(operands[0], Ty::I64, false);
            return Some(self.node(Op::Sitofp, ty, &[wide]));
        }
        Some(self.call_library(&name, operands, &[ty])[0])
    }

    /// The function that does `op` on an `operand`, and gives a `ty`.
    pub fn library_name(&self, op: Op, ty: Ty, operand: Ty) -> Option<String> {
        let listed =
            self.target.lib_calls.iter().find(|call| (call.operation, call.result, call.operand) == (op, ty, operand));
        if let Some(call) = listed {
            return Some(call.name.into());
        }
        if ![ty, operand].iter().all(|ty| matches!(ty, Ty::I32 | Ty::I64 | Ty::F32 | Ty::F64 | Ty::F80 | Ty::F128)) {
            return None;
        }
        let (to, from) = (self.machine_mode(ty), self.machine_mode(operand));
        Some(match op {
            Op::Fadd => format!("__add{to}3"),
            Op::Fsub => format!("__sub{to}3"),
            Op::Fmul => format!("__mul{to}3"),
            Op::Fdiv => format!("__div{to}3"),
            Op::Fpext => format!("__extend{from}{to}2"),
            Op::Fptrunc => format!("__trunc{from}{to}2"),
            Op::Sitofp => format!("__float{from}{to}"),
            Op::Uitofp => format!("__floatun{from}{to}"),
            Op::Fptosi => format!("__fix{from}{to}"),
            Op::Fptoui => format!("__fixuns{from}{to}"),
            _ => return None,
        })
    }

    /// Compares two f128 values, each in one register or in two words.
    pub fn compare_in_library(&mut self, condition: Condition, left: &[Id], right: &[Id]) -> Test {
        use Condition::*;
        // Each routine orders its result against zero as its operands are ordered, and fails its own test on a NaN.
        let (routine, wanted) = match condition {
            Foeq => ("eq", Eq),
            Folt => ("lt", Slt),
            Fogt => ("gt", Sgt),
            Fole => ("le", Sle),
            Foge => ("ge", Sge),
            Funo => ("unord", Ne),
            Fueq => {
                let [equal, unordered] = [Foeq, Funo].map(|condition| {
                    let test = self.compare_in_library(condition, left, right);
                    self.set(test)
                });
                let either = self.binary(Op::Or, equal, unordered);
                return self.test(either);
            }
            _ => return self.compare_in_library(condition.opposite(), left, right).opposite(),
        };
        let name = format!("__{routine}{}2", self.machine_mode(Ty::F128));
        let order = self.call_library_with(&name, &[left, right], &[Ty::I32])[0];
        self.compare_imm(wanted, order, 0)
    }
}
