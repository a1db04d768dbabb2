//! Target intrinsics, as C spells them, give what they give when llc compiles them.

use std::fs;

use crate::support::{Run, for_each_target, repository};

#[test]
fn compute_what_llc_does() {
    for_each_target(|workspace| {
        let facts = &workspace.target.facts;
        if facts.intrinsics.is_empty() {
            return;
        }
        let program = repository(&format!("tests/intrinsics/{}.c", facts.names[0]));
        let source = fs::read_to_string(&program).unwrap();
        let flags = source.lines().find_map(|line| line.strip_prefix("// clang:")).unwrap().split_whitespace();
        let mut clang = workspace.tool("clang-22");
        clang.arg(format!("--target={}", facts.triple)).args(flags).args(["-O1", "-c", "-emit-llvm", "-o", "it.bc"]);
        clang.arg(program).succeed();
        workspace.compiler().args(["it.bc", "-o", "cairn.o"]).succeed();
        workspace.llc().args(["-O1", "it.bc", "-o", "llc.o"]).succeed();
        let [ours, theirs] = ["cairn", "llc"].map(|name| {
            workspace.link([format!("{name}.o")], name);
            workspace.program(name).succeed()
        });
        assert_eq!(ours.lines().count(), source.matches("SHOW(").count());
        ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    });
}
