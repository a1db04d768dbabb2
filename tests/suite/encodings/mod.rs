//! The encoding of every instruction and macro of every target, against golden files and against llvm-mc.

mod oracle;
mod patterns;
mod samples;

use std::collections::BTreeMap;
use std::io::Write;

use cairn::emit::CompiledFunction;
use cairn::target::Features;
use samples::{Sample, Sampler};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn one_line(code: &CompiledFunction) -> String {
    let text = code.assembly.as_ref().map_or("", |assembly| &assembly.text);
    text.lines().map(str::trim).collect::<Vec<_>>().join("; ")
}

/// `UPDATE_GOLDENFILES=1` rewrites the files.
#[test]
fn encodings_match_their_golden_files() {
    let mut mint = goldenfile::Mint::new("tests/encodings");
    for &target in cairn::targets() {
        let sampler = Sampler::new(target);
        let mut file = std::io::BufWriter::new(mint.new_goldenfile(format!("{}.txt", target.facts.names[0])).unwrap());
        for opcode in sampler.opcodes() {
            let samples = sampler.samples(opcode);
            for sample in samples.iter().step_by((samples.len() / 2 + 1).max(1)) {
                let code = sample.assemble(target, 0, "symbol");
                let fixups: String =
                    code.fixups.iter().map(|f| format!(" {}@{}", target[f.kind].name, f.offset)).collect();
                writeln!(file, "{} | {} | {}{fixups}", target[opcode].name, one_line(&code), hex(&code.code)).unwrap();
            }
        }
    }
}

#[test]
fn encodings_match_llvm_mc() {
    let mut report = String::new();
    for &target in cairn::targets() {
        let sampler = Sampler::new(target);
        let mut by_features: BTreeMap<u64, Vec<Sample>> = BTreeMap::new();
        let mut complaints = oracle::Complaints::new();
        for sample in sampler.opcodes().flat_map(|opcode| sampler.samples(opcode)) {
            let info = &target[sample.opcode];
            match sample.misfit(target) {
                Some(cause) => complaints.extend([(info.name, cause)]),
                None => by_features.entry(info.needs.0).or_default().push(sample),
            }
        }

        for (&needs, samples) in &by_features {
            oracle::compare(target, Features(needs), samples, &mut complaints);
        }
        println!("{}: {} samples", target.facts.triple, by_features.values().map(Vec::len).sum::<usize>());
        report.extend(complaints.iter().map(|(name, text)| format!("{} {name}: {text}\n", target.facts.names[0])));
    }
    assert!(report.is_empty(), "these differ from llvm-mc:\n{report}");
}
