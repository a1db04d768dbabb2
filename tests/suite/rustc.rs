//! What the installed `rustc` emits, with the standard library in it, runs as `rustc`'s own build does.

use crate::support::{Run, Workspace, repository};

#[test]
fn a_whole_program_runs_from_bitcode_and_from_text() {
    let host = cairn::targets().iter().find(|target| target.facts.names.contains(&"x86_64")).unwrap();
    let workspace = Workspace::new(host);
    let flags = ["--edition=2024", "-O", "-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-bc,llvm-ir,link"];
    workspace.tool("rustc").args(flags).arg(repository("tests/rustc/program.rs")).succeed();
    let expected = workspace.program("program").succeed();
    assert!(expected.contains("dropped while unwinding"), "{expected}");
    for (input, level) in [("program.bc", "-O2"), ("program.ll", "-O0")] {
        workspace.compiler().args([input, level, "-o", "ours.o"]).succeed();
        workspace.link(["ours.o"], "ours");
        assert_eq!(workspace.program("ours").succeed(), expected);
    }
}
