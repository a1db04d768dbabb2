//! `cairn run`, against the same program linked in the usual way.

use crate::support::{Run, Workspace, repository};

fn host_workspace() -> Workspace {
    let is_host = |target: &&&cairn::target::Target| target.facts.triple.starts_with(std::env::consts::ARCH);
    Workspace::new(cairn::targets().iter().find(is_host).unwrap())
}

#[test]
fn a_program_behaves_as_it_does_when_linked() {
    let workspace = host_workspace();
    workspace.write("library.c", "int from_library(int n) { return 100 * n; }");
    workspace.gnu("gcc").args(["-shared", "-fPIC", "library.c", "-o", "library.so"]).succeed();
    let source = repository("tests/run/program.cpp");
    workspace.tool("clang++-22").args(["-O1", "-c", "-emit-llvm", "-o", "program.bc"]).arg(source).succeed();
    workspace.tool("clang++-22").args(["program.bc", "./library.so", "-o", "linked"]).succeed();

    let arguments = ["-verbose", "--", "--verify", "two words", ""];
    let expected = workspace.program("linked").args(arguments).finish();
    assert_eq!(expected.status.code(), Some(42));
    for level in ["-O0", "-O2"] {
        let flags = ["run", level, "--verify", "-load", "./library.so", "program.bc"];
        assert_eq!(workspace.cairn().args(flags).args(arguments).finish(), expected);
    }
}

#[test]
fn failures_name_their_cause() {
    let workspace = host_workspace();
    let failure = |text: &str, flags: &[&str]| {
        workspace.write("input.ll", text);
        workspace.cairn().arg("run").args(flags).arg("input.ll").fail()
    };
    assert_eq!(failure("", &[]), "input.ll: error: the module exports nothing called `main`\n");
    let calls = "declare void @nonesuch()\ndefine void @main() { call void @nonesuch()  ret void }";
    assert_eq!(failure(calls, &[]), "input.ll: error: the symbol `nonesuch` is not defined\n");
    assert!(failure(calls, &["--load=./none.so"]).starts_with("./none.so: error: cannot load the library"));
}
