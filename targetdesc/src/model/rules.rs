//! What must hold between records: the promises that the base classes make to the compiler.

use super::{Argument, Body, Model, Rec, Role, Sort, Table};
use crate::language::Value;
use crate::source::{Mistake, Span};

const REGISTER: Sort = Sort::Register;
const IMMEDIATE: Sort = Sort::Immediate;
const ADDRESS: Sort = Sort::Address;

/// An instruction that a record names for the compiler to use by itself.
struct Duty {
    class: &'static str,
    field: &'static str,
    outputs: usize,
    inputs: &'static [Sort],
    keeps_flags: bool,
}

const fn duty(
    class: &'static str,
    field: &'static str,
    outputs: usize,
    inputs: &'static [Sort],
    keeps_flags: bool,
) -> Duty {
    Duty { class, field, outputs, inputs, keeps_flags }
}

const DUTIES: &[Duty] = &[
    duty("Storage", "Copy", 1, &[REGISTER], true),
    duty("Storage", "Reload", 1, &[ADDRESS], true),
    duty("Storage", "Spill", 0, &[ADDRESS, REGISTER], true),
    duty("Storage", "ReloadPair", 2, &[ADDRESS], true),
    duty("Storage", "SpillPair", 0, &[ADDRESS, REGISTER, REGISTER], true),
    duty("Frame", "AddOffset", 1, &[ADDRESS], true),
    duty("Frame", "Grow", 0, &[IMMEDIATE], false),
    duty("Frame", "Shrink", 0, &[IMMEDIATE], false),
    duty("Frame", "Realign", 0, &[IMMEDIATE], false),
    duty("Frame", "Return", 0, &[], true),
    duty("Frame", "Push", 0, &[REGISTER], true),
    duty("Frame", "Pop", 1, &[], true),
    duty("Frame", "SaveReturnAddress", 0, &[], true),
    duty("Frame", "RestoreReturnAddress", 0, &[], true),
    duty("Frame", "EntryStub", 0, &[Sort::Symbol], false),
    duty("Frame", "PushPair", 0, &[REGISTER, REGISTER, IMMEDIATE], true),
    duty("Frame", "PopPair", 2, &[IMMEDIATE], true),
    duty("Probing", "Descend", 0, &[REGISTER], false),
    duty("BranchMarks", "AtEntry", 0, &[], true),
    duty("BranchMarks", "AtLabel", 0, &[], true),
    duty("ReturnSigning", "Sign", 0, &[], true),
    duty("ReturnSigning", "Authenticate", 0, &[], true),
    duty("PatchRules", "CallAddress", 0, &[IMMEDIATE], false),
    duty("PatchRules", "CallSymbol", 0, &[Sort::Symbol], false),
    duty("Target", "Jump", 0, &[Sort::Symbol], true),
    duty("Target", "Nops", 0, &[], true),
];

/// Numbers that the generated tables have only so much room for.
const RANGES: &[(&str, &str, i64, i64)] = &[
    ("Reg", "Encoding", 0, 255),
    ("Reg", "Dwarf", -1, 65535),
    ("Fixup", "Elf", 0, 65535),
    ("Fixup", "Bytes", 0, 8),
    ("Fixup", "Align", 1, 128),
    ("Sym", "Offset", i32::MIN as i64, i32::MAX as i64),
];

/// The classes whose records are variants of the compiler's enums.
const CLOSED_CLASSES: [&str; 11] = [
    "Type",
    "Op",
    "Condition",
    "Order",
    "Pseudo",
    "FixupTarget",
    "FixupOrigin",
    "IndexExtension",
    "Overflow",
    "SavePlace",
    "VaSource",
];

const ALIGNMENTS: &[(&str, &str)] =
    &[("Frame", "Align"), ("Target", "FunctionAlign"), ("Target", "LoopAlign"), ("Target", "InstAlign")];

fn show_operands(outputs: usize, inputs: impl IntoIterator<Item = Sort>) -> String {
    let inputs: Vec<_> = inputs.into_iter().map(|sort| sort.to_string()).collect();
    let inputs = if inputs.is_empty() { "nothing".into() } else { inputs.join(" and ") };
    format!("{outputs} output{} and takes {inputs}", if outputs == 1 { "" } else { "s" })
}

impl<'a> Model<'a> {
    /// Whether the tables fit the compiler's numbers and sets.
    pub(super) fn check_limits(&mut self, is_base: &dyn Fn(Span) -> bool) -> bool {
        let limits: [(&Table, usize, &str); 8] = [
            (&self.registers, 128, "registers"),
            (&self.features, 64, "features"),
            (&self.types, 32, "types"),
            (&self.classes, 256, "register classes"),
            (&self.fixups, 256, "fixups"),
            (&self.mode_sets, 256, "modes and sets of modes"),
            (&self.immediates, 1 << 16, "kinds of immediate"),
            (&self.instructions, 1 << 16, "instructions"),
        ];
        let excess = |(table, most, noun): (&Table, usize, &str)| {
            Some(Mistake::at(table.get_index(most)?.span(), format!("a target can have at most {most} {noun}")))
        };
        self.mistakes.extend(limits.into_iter().filter_map(excess));
        if !self.records.classes.contains_key("Target") {
            self.mistakes
                .push(Mistake::general("the base classes are missing").help("start with `include \"base/base.td\"`"));
        }
        for class in CLOSED_CLASSES {
            for record in self.records.deriving(&[class]).filter(|record| !is_base(record.span())) {
                let message = format!("the compiler knows each `{class}` by name, so only `base/` can define one");
                self.mistakes.push(Mistake::at(record.span(), message));
            }
        }
        self.mistakes.is_empty()
    }

    fn complain(&mut self, record: Rec<'a>, field: &str, message: String) {
        self.mistakes.push(record.mistake(field, message));
    }

    pub(super) fn check_rules(&mut self) {
        self.check_target();
        self.check_registers();
        DUTIES.iter().for_each(|duty| self.check_duty(duty));
        for instruction in self.instructions.clone() {
            self.check_remat(instruction);
            self.check_stand_ins(instruction);
            self.check_steps(instruction);
        }
    }

    pub(super) fn check_fields(&mut self, is_base: &dyn Fn(Span) -> bool) {
        let classes = &self.records.classes;
        for record in self.records.all() {
            // Fields that a description's own classes add are its own business.
            let base = record.record().classes.iter().map(|class| &classes[class]).rfind(|class| is_base(class.span));
            for name in base.map_or(&[][..], |class| &class.fields) {
                let field = &record.record().fields[name];
                if (field.value == Value::Unset && !field.is_optional) || record.values(name).contains(&Value::Unset) {
                    self.mistakes.push(Mistake::at(record.span(), format!("`{record}` does not set `{name}`")));
                }
            }
        }
        for &(class, field, least, most) in RANGES {
            for record in self.records.deriving(&[class]).filter(|record| !(least..=most).contains(&record.int(field)))
            {
                self.complain(record, field, format!("`{field}` must be from {least} to {most}"));
            }
        }
        for &(class, field) in ALIGNMENTS {
            for record in self.records.deriving(&[class]).filter(|record| record.int(field).count_ones() != 1) {
                self.complain(record, field, format!("`{field}` must be a power of two"));
            }
        }
    }

    fn check_target(&mut self) {
        match Vec::from_iter(self.records.deriving(&["Target"]))[..] {
            [] => self.mistakes.push(Mistake::general("the description has no `Target` record")),
            [_] => {}
            [first, second, ..] => {
                self.mistakes.push(
                    Mistake::at(second.span(), "a description has only one `Target`").note(first.span(), "the first"),
                );
            }
        }
        let mut stored = 0;
        for storage in self.storages.clone() {
            let types = self.type_set(&storage.list("Types"));
            if types & stored != 0 {
                self.complain(storage, "Types", format!("{} already has a `Storage`", self.show_types(types & stored)));
            }
            stored |= types;
        }
    }

    fn reserved(&self) -> u128 {
        self.target.map_or(0, |target| self.register_set(&target.list("Reserved")))
    }

    fn check_registers(&mut self) {
        for class in self.classes.clone() {
            if let Some(field) = ["Types", "Regs"].into_iter().find(|field| class.values(field).is_empty()) {
                self.complain(class, field, format!("a register class cannot have empty `{field}`"));
            }
            let view = usize::try_from(class.int("View")).unwrap_or(usize::MAX);
            if let Some(register) =
                class.list("Regs").into_iter().find(|register| register.values("Views").len() <= view)
            {
                self.complain(
                    class,
                    "View",
                    format!("`{register}` has no view {}; they count from 0", class.int("View")),
                );
            }
        }
        let banks = self.storages.iter().filter_map(|storage| storage.get("Class"));
        let mut described = banks.fold(0, |set, class| set | self.members(class)) & !self.reserved();
        for frame in self.records.deriving(&["Frame"]) {
            described |= self.register_set(
                &["StackPointer", "FramePointer", "ReturnAddress"]
                    .map(|field| frame.get(field))
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>(),
            );
            for field in ["StackPointer", "Scratch"] {
                if let Some(register) = frame
                    .get(field)
                    .filter(|&r| self.target.is_some() && self.register_set(&[r]) & self.reserved() == 0)
                {
                    self.complain(
                        frame,
                        field,
                        format!("`{register}` is the frame's `{field}`, so the target must reserve it"),
                    );
                }
            }
        }
        for (number, register) in self.registers.clone().into_iter().enumerate() {
            if described >> number & 1 != 0 && register.int("Dwarf") < 0 {
                let message =
                    format!("`{register}` needs a DWARF number, since stack maps and unwind tables can name it");
                self.complain(register, "Dwarf", message);
            }
        }
    }

    fn check_duty(&mut self, duty: &Duty) {
        let Duty { field, outputs, inputs, .. } = *duty;
        for record in self.records.deriving(&[duty.class]) {
            for instruction in record.get(field).into_iter().chain(record.list(field)) {
                let Some(signature) = self.signatures.get(&instruction) else { continue };
                let found = signature.inputs().iter().map(|input| input.sort);
                if signature.outputs != outputs || !found.clone().eq(inputs.iter().copied()) {
                    let (wanted, found) =
                        (show_operands(outputs, inputs.iter().copied()), show_operands(signature.outputs, found));
                    self.complain(record, field, format!("`{field}` has {wanted}, but `{instruction}` has {found}"));
                } else if duty.keeps_flags && instruction.bit("WritesFlags") {
                    self.complain(
                        record,
                        field,
                        format!("`{field}` may run while flags are live, but `{instruction}` writes them"),
                    );
                }
            }
        }
    }

    fn check_remat(&mut self, instruction: Rec<'a>) {
        let Some(signature) = self.signatures.get(&instruction).filter(|_| instruction.bit("Remat")) else { return };
        let allocated = |input: &&super::Operand<'a>| {
            input.sort == Sort::Register && self.members(input.kind) & !self.reserved() != 0
        };
        let cause = match signature.inputs().iter().find(allocated) {
            _ if signature.outputs != 1 => format!("has {} outputs", signature.outputs),
            Some(input) => format!("reads the register `${}`", input.name),
            None if instruction.bit("ReadsFlags") => "reads flags".into(),
            None if instruction.bit("IsCall") || !instruction.values("Clobbers").is_empty() => {
                "clobbers registers".into()
            }
            None if instruction.bit("WritesFlags") && instruction.get("KeepingFlags").is_none() => {
                "writes flags, and has no `KeepingFlags`".into()
            }
            None => return,
        };
        self.complain(instruction, "Remat", format!("`{instruction}` cannot be rematerialised: it {cause}"));
    }

    fn check_stand_ins(&mut self, instruction: Rec<'a>) {
        for field in ["Relaxed", "Opposite", "Untied", "KeepingFlags"] {
            let Some(other) = instruction.get(field) else { continue };
            let (Some(own), Some(theirs)) = (self.signatures.get(&instruction), self.signatures.get(&other)) else {
                continue;
            };
            let shape = |operand: &super::Operand| (operand.sort, operand.role == Role::Use, operand.position);
            let cause = match field {
                _ if !own.operands.iter().map(shape).eq(theirs.operands.iter().map(shape)) => "has other operands",
                "Untied" if theirs.operands.iter().any(|operand| operand.tied.is_some()) => "has a tied input",
                "KeepingFlags" if other.bit("WritesFlags") => "writes flags",
                _ => continue,
            };
            self.complain(
                instruction,
                field,
                format!("`{other}` cannot be the `{field}` of `{instruction}`: it {cause}"),
            );
        }
    }

    /// A macro has to own up to what its steps do, since the allocator sees only the macro.
    fn check_steps(&mut self, instruction: Rec<'a>) {
        let Some(Body::Macro(body)) = self.bodies.get(&instruction) else {
            return;
        };
        let mut mistakes = Vec::new();
        for (step, arguments, span) in body.instructions() {
            if step == instruction {
                mistakes.push(Mistake::at(span, "a macro cannot expand to itself"));
            }
            if step.bit("WritesFlags") && !instruction.bit("WritesFlags") && !instruction.bit("IsCall") {
                mistakes.push(Mistake::at(span, format!("`{step}` writes flags, so the macro must set `WritesFlags`")));
            }
            let outputs = self.signatures.get(&step).map_or(0, |signature| signature.outputs);
            for own in self.signatures[&instruction].inputs().iter().filter(|own| own.tied.is_none()) {
                let is_owned = own.kind.only_register().is_some();
                if !is_owned && arguments[..outputs].contains(&Argument::Own(own.position)) {
                    let mistake = Mistake::at(span, format!("`{step}` overwrites the macro's input `${}`", own.name));
                    mistakes.push(mistake.help("tie the input to an output, or work in an `early` output"));
                }
            }
        }
        self.mistakes.extend(mistakes.into_iter().map(|mistake| instruction.blame(mistake)));
    }
}
