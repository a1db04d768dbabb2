//! Puts the text of samples through llvm-mc, and compares its bytes and relocations with cairn's.

use std::collections::{BTreeMap, HashMap};
use std::process::Command;

use cairn::emit::CompiledFunction;
use cairn::target::{Features, Target};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags};

use super::samples::Sample;
use super::{hex, one_line};
use crate::support::feature_flag;

/// The first complaint about each instruction.
pub type Complaints = BTreeMap<&'static str, String>;

/// Bytes, and the number and addend of the relocations at each offset.
#[derive(PartialEq)]
struct Code {
    bytes: Vec<u8>,
    relocations: Vec<(u64, u32, i64)>,
}

struct Case<'a> {
    name: &'static str,
    number: u32,
    sample: &'a Sample,
    ours: CompiledFunction,
}

impl Case<'_> {
    fn text(&self) -> String {
        let (number, body) = (self.number, self.ours.assembly.as_ref().map_or("", |assembly| &assembly.text));
        let symbol = self.sample.distance.map(|distance| format!(".set symbol{number}, start{number}{distance:+}\n"));
        format!("start{number}:\n{}{body}end{number}:\n", symbol.unwrap_or_default())
    }

    /// Our code, with the fixups applied that `theirs` has no relocation for.
    fn resolved_like(&self, target: &Target, theirs: &Code) -> Code {
        let mut code = Code { bytes: self.ours.code.clone(), relocations: Vec::new() };
        for fixup in &self.ours.fixups {
            let (kind, offset) = (&target[fixup.kind], u64::from(fixup.offset));
            match (self.sample.distance, theirs.relocations.iter().find(|relocation| relocation.0 == offset)) {
                (Some(distance), None) => {
                    let patch = (kind.patch)(distance + fixup.addend - i64::from(fixup.offset)).to_le_bytes();
                    let place = code.bytes[fixup.offset as usize..].iter_mut().take(kind.bytes.into());
                    place.zip(patch).for_each(|(byte, bits)| *byte |= bits);
                }
                // The addend of a local symbol's relocation counts from the start of the section.
                (Some(_), Some(relocation)) => code.relocations.push((offset, kind.elf, relocation.2)),
                (None, _) => code.relocations.push((offset, kind.elf, fixup.addend)),
            }
        }
        code.relocations.sort_unstable();
        code
    }
}

/// Compares samples that need exactly the features `needs`.
pub fn compare(target: &'static Target, needs: Features, samples: &[Sample], complaints: &mut Complaints) {
    let case = |(number, sample): (u32, _)| {
        let ours = Sample::assemble(sample, target, number, &format!("symbol{number}"));
        Case { name: target[sample.opcode].name, number, sample, ours }
    };
    let mut cases: Vec<_> = (0..).zip(samples).map(case).collect();
    let object = loop {
        match assemble(target, needs, &cases) {
            Ok(object) => break object,
            Err(refused) => {
                cases.retain(|case| !refused.contains_key(case.name));
                complaints.extend(refused);
            }
        }
    };
    for (case, theirs) in cases.iter().zip(split(&object, &cases)) {
        let ours = case.resolved_like(target, &theirs);
        if ours != theirs {
            let show = |code: &Code| format!("{} {:?}", hex(&code.bytes), code.relocations);
            let complaint =
                format!("{}\n    cairn:   {}\n    llvm-mc: {}", one_line(&case.ours), show(&ours), show(&theirs));
            complaints.entry(case.name).or_insert(complaint);
        }
    }
}

/// An object file, or why llvm-mc refuses some of the cases.
fn assemble(target: &Target, needs: Features, cases: &[Case]) -> Result<Vec<u8>, Complaints> {
    let mut text: String = target.facts.asm_preamble.iter().map(|line| format!("{line}\n")).collect();
    let mut owners = vec![None; target.facts.asm_preamble.len()];
    for case in cases {
        let lines = case.text();
        owners.extend(lines.lines().map(|_| Some(case)));
        text += &lines;
    }
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, text).unwrap();
    let output = Command::new("llvm-mc-22")
        .args(["-filetype=obj", "-o", "-", "-triple", target.facts.triple])
        .arg(feature_flag(target, needs))
        .stdin(source.reopen().unwrap())
        .output()
        .expect("llvm-mc-22 must be installed");
    if output.status.success() {
        return Ok(output.stdout);
    }
    let (errors, mut refused) = (String::from_utf8_lossy(&output.stderr), Complaints::new());
    for (place, cause) in errors.lines().filter_map(|line| line.strip_prefix("<stdin>:")?.split_once(": error: ")) {
        let line: usize = place.split(':').next().and_then(|line| line.parse().ok()).expect("a line number");
        let case = owners[line - 1].unwrap_or_else(|| panic!("llvm-mc refuses the preamble: {cause}"));
        refused.entry(case.name).or_insert(format!("{}\n    llvm-mc: {cause}", one_line(&case.ours)));
    }
    assert!(!refused.is_empty(), "llvm-mc failed: {errors}");
    Err(refused)
}

/// The code of each case.
fn split(object: &[u8], cases: &[Case]) -> Vec<Code> {
    let file = ElfFile64::<LittleEndian>::parse(object).unwrap();
    let section = file.section_by_name(".text").unwrap();
    let symbols: HashMap<_, _> = file.symbols().map(|symbol| (symbol.name().unwrap(), symbol.address())).collect();
    let mut relocations = Vec::new();
    for (offset, relocation) in section.relocations() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { unreachable!("the object is ELF") };
        relocations.push((offset, r_type.0, relocation.addend()));
    }
    relocations.sort_unstable();
    let code = |case: &Case| {
        let [start, end] = ["start", "end"].map(|edge| symbols[&*format!("{edge}{}", case.number)]);
        let inside = relocations[relocations.partition_point(|r| r.0 < start)..].iter().take_while(|r| r.0 < end);
        Code {
            bytes: section.data().unwrap()[start as usize..end as usize].to_vec(),
            relocations: inside.map(|&(offset, number, addend)| (offset - start, number, addend)).collect(),
        }
    };
    cases.iter().map(code).collect()
}
