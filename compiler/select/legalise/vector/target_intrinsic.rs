//! The intrinsics that a description maps to instructions of its own.

use smallvec::SmallVec;

use crate::ir::Value;
use crate::select::build::Parts;
use crate::select::graph::{Extra, Id};
use crate::select::legalise::Legaliser;
use crate::target::{ClassId, Opcode, Operand, OperandKind, Ty};

impl Legaliser<'_> {
    /// `None` if the target has no such intrinsic, or the call doesn't fit it.
    pub(super) fn lower_target_intrinsic(&mut self, call: Value) -> Option<Parts> {
        let (func, target) = (self.func, self.target);
        let name = self.module.global(func.direct_callee(call)?).name.strip_prefix("llvm.")?;
        let opcodes = target.facts.intrinsics.iter().filter(|it| it.name == name).map(|it| it.instruction);
        let opcode = opcodes.min_by_key(|&opcode| !self.can.features.includes(target[opcode].needs))?;
        let needs = target[opcode].needs;
        if !self.can.features.includes(needs) {
            let feature = target.features.iter().find(|feature| feature.1 == needs).map_or("", |feature| feature.0);
            return Some(self.unsupported(&format!("`llvm.{name}` without the feature `{feature}`"), func.ty(call)));
        }
        let arguments: SmallVec<Parts, 3> = func.call_args(call).iter().map(|&argument| self.parts(argument)).collect();
        let results = self.part_types(func.ty(call));
        let all: Parts = arguments.iter().flatten().copied().collect();
        if all.len() + usize::from(target[opcode].outputs) == target[opcode].operands.len()
            && all.len() > arguments.len()
        {
            return self.described_instruction(opcode, &results, &all);
        }
        let repeats = if func.ty(call).is_vector() { results.len() } else { 1 };
        let mut parts = Parts::new();
        for turn in 0..repeats {
            let part = |parts: &Parts| parts.get(turn % parts.len().max(1)).copied().filter(|_| parts.len() <= repeats);
            let inputs: Parts = arguments.iter().map(part).collect::<Option<_>>()?;
            parts.extend(self.described_instruction(opcode, &results[..results.len() / repeats], &inputs)?);
        }
        Some(parts)
    }

    /// Whether a class has registers of the kind that values of a type are kept in.
    fn class_holds(&self, class: ClassId, ty: Ty) -> bool {
        let members = |class: ClassId| self.target[class].members;
        self.can.storage(ty).is_some_and(|storage| !(members(storage.class) & members(class)).is_empty())
    }

    pub(in crate::select::legalise) fn described_instruction(
        &mut self,
        opcode: Opcode,
        results: &[Ty],
        inputs: &[Id],
    ) -> Option<Parts> {
        let target = self.target;
        let (output_kinds, input_kinds) = target[opcode].operands.split_at(target[opcode].outputs.into());
        if results.len() > output_kinds.len() || inputs.len() != input_kinds.len() {
            return None;
        }
        let (mut extras, mut outputs, mut results) = (Vec::new(), Parts::new(), results.iter().copied());
        for &kind in output_kinds {
            let OperandKind::Register(class, role, constraint) = kind else { return None };
            let result = results.next();
            let output = self.given(result.unwrap_or(target[class].ty));
            outputs.extend(result.and(Some(output)));
            extras.push(self.class_holds(class, self.ty(output)).then_some(Extra::Output(output, role, constraint))?);
        }
        for (&kind, &input) in input_kinds.iter().zip(inputs) {
            extras.push(match kind {
                OperandKind::Register(class, role, constraint) if self.class_holds(class, self.ty(input)) => {
                    Extra::Input(input, role, constraint)
                }
                OperandKind::Immediate(kind) => {
                    // An `i8` stands for its bits, however its register has been filled.
                    let value = self
                        .graph
                        .constant(input)
                        .map(|value| if (-128..0).contains(&value) { value & 0xFF } else { value });
                    Extra::Literal(Operand::imm(value.filter(|&value| (target[kind].fits)(value))?))
                }
                _ => return None,
            });
        }
        self.pseudo(opcode, extras);
        Some(outputs)
    }
}
