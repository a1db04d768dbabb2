//! The passes from IR to IR, judged by running their output and by LLVM's verifier.

mod coroutines;
mod promotion;
mod random_pointers;
mod safepoints;

use std::fs;

use cairn::transform::Pass;

use crate::support::{Run, Workspace, check_all, repository};

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// The text after some passes, which LLVM's verifier must accept.
fn optimise(workspace: &Workspace, source: &str, passes: &str) -> String {
    workspace.write("before.ll", source);
    workspace.cairn().args(["opt", &format!("--passes={passes}"), "before.ll", "-o", "after.ll"]).succeed();
    workspace.tool("opt-22").args(["-passes=verify", "-disable-output", "after.ll"]).succeed();
    String::from_utf8(workspace.read("after.ll")).unwrap()
}

fn words(output: &str) -> String {
    output.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_pass_keeps_a_real_program_valid() {
    let target = &cairn::targets()[0];
    let source = coroutines::front_end(&Workspace::new(target));
    check_all(
        Pass::ALL,
        |pass| pass.name().to_owned(),
        |pass| {
            let output = optimise(&Workspace::new(target), &source, &format!("mem2reg,{}", pass.name()));
            assert!(output.contains("@main("));
        },
    );
}

#[test]
fn the_manual_lists_every_pass() {
    let manual = read("docs/passes.md");
    for pass in Pass::ALL {
        assert!(manual.contains(&format!("| `{}` |", pass.name())), "{} is missing", pass.name());
    }
}
