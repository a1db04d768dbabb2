//! Coroutines, from clang's front end and written directly.

use super::{optimise, read, words};
use crate::support::{Run, Workspace, for_each_target, repository};

const TASKS_OUTPUT: &str = "\
a word too long to be stored inline 0
a word too long to be stored inline 1
unwound
no more words
unwound
start
first
middle
second
late
aligned
shared
negative
499999500007
made before the body ran, and kept after
0 frames left
";

/// The IR of `tasks.cpp`, untouched by any of LLVM's passes.
pub fn front_end(workspace: &Workspace) -> String {
    let mut clang = workspace.tool("clang++-22");
    clang.arg(format!("--target={}", workspace.target.facts.triple)).arg(repository("tests/coroutines/tasks.cpp"));
    clang.args(["-std=c++20", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"]).succeed()
}

#[test]
fn generators_and_tasks_run_in_constant_stack() {
    for_each_target(|workspace| {
        let source = front_end(workspace);
        for level in ["-O0", "-O2"] {
            workspace.compile(&source, &[level], "tasks.o");
            workspace.link(["tasks.o", "-lstdc++"], "tasks");
            assert_eq!(workspace.program("tasks").succeed(), TASKS_OUTPUT, "{level}");
        }
    });
}

#[test]
fn a_frame_that_dies_with_its_caller_is_not_allocated() {
    for_each_target(|workspace| {
        let source = read("tests/coroutines/counter.ll");
        assert_eq!(words(&workspace.run(&source, &["-O0"])), "32 10 11 32 20 21");
        assert_eq!(words(&workspace.run(&source, &["-O2"])), "10 11 32 20 21");
        assert!(!optimise(workspace, &source, "coro-elide").contains("call void @llvm.coro"));
    });
}
