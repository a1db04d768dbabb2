//! Calls with random signatures go between cairn's objects and those of clang and gcc, both ways.
//!
//! `CAIRN_SEEDS=count` tries more programs than the usual few.

mod conventions;
mod program;
mod types;

use crate::support::{Run, Workspace, check_all};
use program::Program;

const FUNCTIONS: usize = 24;
const SIDES: [&str; 2] = ["caller", "callee"];

/// Compiles one side to `SIDE.COMPILER.o` with each compiler.
fn compile(workspace: &Workspace, side: &str, level: &str) {
    let source = format!("{side}.c");
    let clang = |flags: &[&str]| {
        let triple = format!("--target={}", workspace.target.facts.triple);
        workspace.tool("clang-22").args([&triple, "-w", level, &source]).args(flags).succeed()
    };
    let ir = clang(&["-S", "-emit-llvm", "-o", "-"]);
    workspace.compile(&ir, &[level], &format!("{side}.cairn.o"));
    clang(&["-c", "-o", &format!("{side}.clang.o")]);
    workspace.gnu("gcc").args(["-w", "-Wno-psabi", "-c", &source, "-o", &format!("{side}.gcc.o")]).succeed();
}

/// The functions that saw a wrong argument or result.
fn mismatches(workspace: &Workspace, caller: &str, callee: &str) -> Vec<String> {
    workspace.link([format!("caller.{caller}.o"), format!("callee.{callee}.o")], "program");
    workspace.program("program").succeed().lines().map(str::to_owned).collect()
}

#[test]
fn random_signatures_agree_with_clang_and_gcc() {
    let seeds = std::env::var("CAIRN_SEEDS").map_or(2, |count| count.parse().unwrap());
    let cases: Vec<(_, u64)> =
        cairn::targets().iter().flat_map(|&target| (0..seeds).map(move |seed| (target, seed))).collect();
    let name = |&(target, seed): &(&cairn::target::Target, u64)| format!("seed {seed} on {}", target.facts.triple);
    check_all(&cases, name, |&(target, seed)| {
        let (workspace, program) = (Workspace::new(target), Program::random(seed, FUNCTIONS));
        workspace.write("caller.c", program.caller());
        workspace.write("callee.c", program.callee());
        SIDES.iter().for_each(|side| compile(&workspace, side, ["-O2", "-O0"][seed as usize % 2]));
        for (caller, callee) in [("cairn", "clang"), ("clang", "cairn"), ("cairn", "gcc"), ("gcc", "cairn")] {
            let mut wrong = mismatches(&workspace, caller, callee);
            if !wrong.is_empty() && [caller, callee].contains(&"gcc") {
                // Where clang's IR itself disagrees with gcc, cairn has to follow the IR.
                let [caller, callee] = [caller, callee].map(|name| if name == "cairn" { "clang" } else { name });
                let known = mismatches(&workspace, caller, callee);
                wrong.retain(|function| !known.contains(function));
            }

            assert!(wrong.is_empty(), "{caller} calling {callee} in {wrong:?}:\n{}", program.describe(&wrong[0]));
        }
    });
}
