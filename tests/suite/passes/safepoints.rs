//! Runs managed code under a collector that moves every object at every allocation.
//!
//! ```text
//! ; prints: WORDS    what the case prints
//! ; also: llvm       it also runs once it is spelled as LLVM's statepoints, through cairn and through llc
//! ```

use std::fs;

use super::{optimise, random_pointers, read, words};
use crate::runtime::for_each_host;
use crate::support::{Case, Run, Workspace, for_each_target, repository};

const MODES: [[&str; 2]; 3] =
    [["-O0", "--gc-roots=stack"], ["-O2", "--gc-roots=stack"], ["-O2", "--gc-roots=registers"]];

/// llc 22 crashes on any statepoint for this target.
const BROKEN_IN_LLVM: &str = "powerpc64le";

fn check(workspace: &Workspace, link: &dyn Fn(), case: &str, expected: &str, through_llvm: bool) {
    let source = format!("{case}\n{}", read("tests/safepoints/prelude.ll"));
    let run = |how: &str| {
        link();
        let output = workspace.program("program").succeed();
        assert_eq!(words(output.split("deepest walk").next().unwrap()), expected, "{how}\n{case}");
    };
    for flags in MODES {
        workspace.compile(&source, &flags, "mutator.o");
        run(&flags.join(" "));
    }
    if !through_llvm {
        return;
    }
    workspace.compile(&optimise(workspace, &source, "rewrite-statepoints-for-gc"), &["-O2"], "mutator.o");
    run("explicit");
    if !workspace.target.facts.names.contains(&BROKEN_IN_LLVM) {
        workspace.llc().args(["after.ll", "-o", "llc.o"]).succeed();
        // llc's section would need text relocations, and nothing keeps it from being collected.
        let flags = "--set-section-flags=.llvm_stackmaps=alloc,data";
        let symbol = "--globalize-symbol=__LLVM_StackMaps";
        workspace.tool("llvm-objcopy-22").args([flags, symbol, "llc.o"]).succeed();
        workspace.write("keep.s", ".section .kept,\"awR\"\n.quad __LLVM_StackMaps\n.section .note.GNU-stack,\"\"\n");
        workspace.gnu("gcc").args(["-r", "llc.o", "keep.s", "-o", "mutator.o"]).succeed();
        run("llc");
    }
}

#[test]
fn roots_follow_their_objects() {
    let paths = fs::read_dir(repository("tests/safepoints/cases")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<Case> = paths.map(|path| Case { source: fs::read_to_string(&path).unwrap(), path }).collect();
    assert!(!cases.is_empty());
    for_each_host(|workspace, link| {
        for case in &cases {
            let expected = case.values("prints").next().expect("the case says what it prints");
            check(workspace, link, &case.source, expected, case.words("also").any(|word| word == "llvm"));
        }
    });
}

#[test]
fn derived_pointers_survive_random_control_flow() {
    let (source, expected) = random_pointers::program(0..6);
    for_each_host(|workspace, link| check(workspace, link, &source, &expected, true));
}

#[test]
fn polls_go_where_no_safepoint_is() {
    for_each_target(|workspace| {
        let polled = optimise(workspace, &read("tests/safepoints/polls.ll"), "place-safepoints");
        assert!(!polled.contains("call void @gc.safepoint_poll"));
        assert_eq!(words(&workspace.run(&polled, &[])), "11");
    });
}
