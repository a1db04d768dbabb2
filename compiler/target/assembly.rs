//! The records of `targetdesc/base/assembly.td`, field by field.

use super::{ClassId, FixupId, ImmediateId, Opcode, PReg};

pub struct AsmRules {
    pub banks: &'static [AsmBank],
    pub classes: &'static [AsmRegisters],
    pub immediates: &'static [AsmImmediate],
    pub memory_codes: &'static [&'static str],
    pub addresses_slots: bool,
    pub names: &'static [AsmName],
    pub unsaved: &'static [&'static str],
    pub stacked: &'static [&'static str],
    pub modifiers: &'static [AsmModifier],
    pub variant: i32,
    pub read_flag: Option<&'static str>,
    pub set_number: Option<Opcode>,
    pub aliases: &'static [AsmAlias],
    pub suffixes: &'static [AsmSuffix],
    pub short_addresses: &'static [&'static str],
    pub fixups: &'static [AsmFixup],
    pub optional: &'static str,
    pub dialect: Option<AsmDialect>,
    pub word_bytes: i32,
    pub align_counts_bytes: bool,
    pub ignored: &'static [&'static str],
    pub intrinsics: &'static [AsmIntrinsic],
}

pub struct AsmBank {
    pub registers: ClassId,
    pub views_by_size: &'static [i32],
    pub modifiers: &'static [&'static str],
}

pub struct AsmRegisters {
    pub name: &'static str,
    pub registers: ClassId,
}

pub struct AsmImmediate {
    pub name: &'static str,
    pub values: ImmediateId,
}

pub struct AsmName {
    pub name: &'static str,
    pub register: PReg,
    pub clobber_only: bool,
}

pub struct AsmModifier {
    pub letter: &'static str,
    pub register: Option<&'static str>,
    pub immediate: Option<&'static str>,
    pub memory: Option<&'static str>,
}

pub struct AsmAlias {
    pub written: &'static str,
    pub meant: &'static str,
}

pub struct AsmSuffix {
    pub letter: &'static str,
    pub width: i32,
    pub keyword: &'static str,
}

pub struct AsmFixup {
    pub instruction: Opcode,
    pub kind: FixupId,
}

pub struct AsmDialect {
    pub register_prefix: &'static str,
    pub immediate_prefix: &'static str,
    pub modifiers: &'static [AsmModifier],
    pub enter: &'static str,
    pub leave: &'static str,
    pub based: &'static str,
    pub indexed: &'static str,
}

pub struct AsmIntrinsic {
    pub name: &'static str,
    pub lines: &'static [&'static str],
    pub constraints: &'static str,
    pub uses_stack: bool,
}
