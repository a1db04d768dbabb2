//! The output depends only on the input and the flags, and appears whole or not at all.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::support::{Run, Workspace, cairn, for_each_case, for_each_target, repository};

#[test]
fn every_test_program_is_the_same_on_any_number_of_threads() {
    for_each_case("tests/execution", |case, workspace| {
        workspace.write("case.ll", &case.source);
        let [one, several] = ["--threads=1", "--threads=3"].map(|threads| {
            let mut compiler = workspace.cairn();
            compiler.arg(format!("-mtriple={}", workspace.target.facts.triple)).args(case.words("flags"));
            compiler.args([threads, "case.ll", "-o", "case.o"]).succeed();
            workspace.read("case.o")
        });
        assert!(one == several);
    });
}

#[test]
fn neither_the_folder_nor_the_name_of_the_input_shows_in_an_object() {
    for_each_target(|workspace| {
        let target = format!("--target={}", workspace.target.facts.triple);
        let source = repository("tests/debug/program.c");
        workspace.tool("clang-22").args([&target, "-O1", "-g", "-S", "-emit-llvm", "-o", "a.ll"]).arg(source).succeed();
        fs::create_dir(workspace.path("elsewhere")).unwrap();
        fs::copy(workspace.path("a.ll"), workspace.path("elsewhere/b.ll")).unwrap();
        workspace.compiler().args(["a.ll", "-o", "a.o"]).succeed();
        let mut other = workspace.compiler();
        other.current_dir(workspace.path("elsewhere")).env_clear().arg("--threads=3");
        other.arg(workspace.path("elsewhere/b.ll")).args(["-o", "../b.o"]).succeed();
        assert!(workspace.read("a.o") == workspace.read("b.o"));
    });
}

/// Compiles to `out.o`, with a limit on the size of files that the object exceeds. `prelude` is for the shell.
fn compile_without_room(workspace: &Workspace, prelude: &str) -> Command {
    workspace.write("big.ll", "@big = constant [100000 x i8] zeroinitializer");
    let mut shell = workspace.tool("sh");
    shell.args(["-c", &format!(r#"{prelude} ulimit -c 0; ulimit -f 8; exec "$@""#), "sh"]).arg(cairn().get_program());
    shell.args([&format!("-mtriple={}", workspace.target.facts.triple), "big.ll", "-o", "out.o"]);
    shell
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let workspace = Workspace::new(cairn::targets()[0]);
    workspace.write("out.o", "before");
    let message = compile_without_room(&workspace, "trap '' XFSZ;").fail();
    assert!(message.starts_with("out.o: error: cannot write"), "{message}");
    assert_eq!(workspace.read("out.o"), b"before");
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 2);
}

#[test]
fn a_kill_in_the_middle_of_writing_leaves_no_partial_output() {
    let workspace = Workspace::new(cairn::targets()[0]);
    let kill = || assert_eq!(compile_without_room(&workspace, "").finish().status.signal(), Some(libc::SIGXFSZ));
    kill();
    assert!(!workspace.path("out.o").exists());
    workspace.write("out.o", "before");
    kill();
    assert_eq!(workspace.read("out.o"), b"before");
}
