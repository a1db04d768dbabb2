//! Records of plain facts, which mirror their classes in `targetdesc/base/` field by field.

use super::{AsmRules, ClassId, Condition, Features, FixupId, Op, Opcode, PReg, Ty};

/// The `Target` record.
pub struct TargetFacts {
    pub triple: &'static str,
    pub names: &'static [&'static str],
    pub emulator: &'static str,
    pub elf_machine: i32,
    pub elf_flags: i32,
    pub attributes: Option<BuildAttributes>,
    pub abi: Option<&'static str>,
    pub asm_preamble: &'static [&'static str],
    pub asm_comment: &'static str,
    /// A list of features is always their set, with all that they imply.
    pub default_features: Features,
    pub required_features: Features,
    pub reserved: &'static [PReg],
    pub zero_register: Option<PReg>,
    pub c: Convention,
    pub varargs: VaList,
    pub stack: Frame,
    pub patching: PatchRules,
    pub assembly: AsmRules,
    pub exception_regs: &'static [PReg],
    pub jump: Opcode,
    pub nops: &'static [Opcode],
    pub float_conditions: &'static [Condition],
    pub quad_mode: &'static str,
    pub compare_exchange_pair: Option<Opcode>,
    pub intrinsics: &'static [Intrinsic],
    pub wide_vector_features: Features,
    pub special_address_spaces: &'static [i32],
    pub function_align: i32,
    pub loop_align: i32,
    pub inst_align: i32,
    pub absolute64: FixupId,
    pub absolute32: FixupId,
    pub relative32: FixupId,
    pub relative64: Option<FixupId>,
    pub thread_offset64: Option<FixupId>,
    pub thread_offset_bias: i32,
}

pub struct BuildAttributes {
    pub vendor: &'static str,
    pub entries: &'static [BuildAttribute],
}

pub struct BuildAttribute {
    pub tag: i32,
    pub value: &'static str,
}

pub struct Cpu {
    pub name: &'static str,
    pub features: Features,
}

pub struct Storage {
    pub types: &'static [Ty],
    pub class: ClassId,
    pub copy: Opcode,
    pub reload: Opcode,
    pub spill: Opcode,
    pub reload_pair: Option<Opcode>,
    pub spill_pair: Option<Opcode>,
}

pub struct Intrinsic {
    pub name: &'static str,
    pub instruction: Opcode,
}

pub struct LibCall {
    pub operation: Op,
    pub result: Ty,
    pub operand: Ty,
    pub name: &'static str,
}

pub struct PatchRules {
    pub scratch: &'static [PReg],
    pub call_address: Opcode,
    pub call_symbol: Opcode,
}

pub struct Frame {
    pub stack_pointer: PReg,
    pub frame_pointer: PReg,
    pub base_pointer: PReg,
    pub return_address: PReg,
    pub scratch: Option<PReg>,
    pub align: i32,
    pub red_zone: i32,
    pub pushed_by_call: i32,
    pub linkage: i32,
    pub return_address_at: i32,
    pub saved_frame_pointer_at: i32,
    pub frame_pointer_at: i32,
    pub add_offset: Opcode,
    pub grow: Opcode,
    pub shrink: Opcode,
    pub realign: Opcode,
    pub r#return: Opcode,
    pub hardened: Hardening,
    pub push: Option<Opcode>,
    pub pop: Option<Opcode>,
    pub push_pair: Option<Opcode>,
    pub pop_pair: Option<Opcode>,
    pub save_return_address: Option<Opcode>,
    pub restore_return_address: Option<Opcode>,
    pub entry_stub: Option<Opcode>,
    pub global_pointer: Option<PReg>,
    pub entry_stub_symbol_bits: i32,
    pub entry_stub_directive: &'static str,
}

pub struct Hardening {
    pub probes: Probing,
    pub marks: Option<BranchMarks>,
    pub signing: Option<ReturnSigning>,
    pub properties: &'static [Property],
}

pub struct Probing {
    pub descend: Opcode,
    pub limit: PReg,
}

pub struct BranchMarks {
    pub asked_by: &'static str,
    pub at_entry: Opcode,
    pub at_label: Opcode,
}

pub struct ReturnSigning {
    pub sign: Opcode,
    pub authenticate: Opcode,
    pub unwind_opcode: i32,
    pub directive: &'static str,
}

pub struct Property {
    pub flag: &'static str,
    pub property_type: i32,
    pub mask: i32,
}

pub struct Convention {
    pub names: &'static [&'static str],
    pub arguments: &'static [ArgumentRule],
    pub results: &'static [ArgumentRule],
    pub preserved: &'static [Kept],
    pub extend_to: Ty,
    pub max_scalar_align: i32,
    pub home_area: i32,
    pub tail_area: i32,
    pub sret_in: Option<PReg>,
    pub sret_returned_in: Option<PReg>,
    pub nest_in: Option<PReg>,
}

#[derive(PartialEq)]
pub struct ArgumentRule {
    pub types: &'static [Ty],
    pub regs: &'static [PReg],
    pub when_full: Overflow,
    pub named_only: bool,
    pub even_pairs: bool,
    pub by_offset: bool,
    pub takes_byval: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    SkipRule,
    CloseRule,
    SplitValue,
}

#[derive(PartialEq)]
pub struct Kept {
    pub ty: Ty,
    pub regs: &'static [PReg],
}

pub struct VaList {
    pub place: SavePlace,
    pub areas: &'static [SaveArea],
    pub fields: &'static [VaField],
    pub float_count_in: Option<PReg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavePlace {
    InFrame,
    InHomeSlots,
    BelowStackArguments,
}

pub struct SaveArea {
    pub ty: Ty,
    pub regs: &'static [PReg],
    pub stride: i32,
}

pub struct VaField {
    pub ty: Ty,
    pub source: VaSource,
    pub area: i32,
    pub plus: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaSource {
    NextStackArgument,
    AreaAddress,
    AreaBytesUsed,
    MinusAreaBytesLeft,
    FirstFreeSave,
}
