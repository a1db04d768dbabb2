//! A moving collector, written in C on cairn-runtime, runs compiled code with each format and placement of roots.

use std::fs;
use std::process::Command;

use crate::support::{Run, Workspace, for_each_target, repository};

const EXPECTED: &str = "\
native 10
derived 17
frames 15
vector 200
deopt -3 123456789012 2.5 9
list 1275
deepest walk 51
";

/// Runs `test` with a function that links `mutator.o` into `program`.
pub fn for_each_host(test: impl Fn(&Workspace, &dyn Fn()) + Sync) {
    let known = Command::new("rustc").args(["--print", "target-list"]).succeed();
    for_each_target(|workspace| {
        let (processor, _) = workspace.target.facts.triple.split_once('-').unwrap();
        let hosts = ["", "gc"].map(|extensions| format!("{processor}{extensions}-unknown-linux-gnu"));
        let host = hosts.iter().find(|host| known.lines().any(|line| line == *host)).expect("Rust has the target");
        let library = Command::new(repository("tools/build-runtime")).arg(host).succeed();
        let mut compiler = workspace.gnu("gcc");
        compiler
            .args(["-O2", "-funwind-tables", "-Wall", "-Wextra", "-Werror", "-c", "-I"])
            .arg(repository("runtime/include"));
        compiler.arg(repository("tests/runtime/collector.c")).succeed();
        let inputs = ["collector.o", "mutator.o", library.trim(), "-Wl,--wrap=malloc,--gc-sections"];
        test(workspace, &|| workspace.link(inputs, "program"));
    });
}

fn mutator() -> String {
    fs::read_to_string(repository("tests/runtime/mutator.ll")).unwrap()
}

#[test]
fn collects_with_version3_maps() {
    for_each_host(|workspace, link| {
        for flags in [["--gc-roots=stack", "-O0"], ["--gc-roots=stack", "-O2"], ["--gc-roots=registers", "-O2"]] {
            workspace.compile(&mutator(), &flags, "mutator.o");
            link();
            assert_eq!(workspace.program("program").succeed(), EXPECTED, "{flags:?}");
        }
    });
}

#[test]
fn collects_with_compact_maps_and_survives_their_damage() {
    for_each_host(|workspace, link| {
        for (flags, lookup) in [
            (["--gc-roots=stack", "-O0"], "executable"),
            (["--gc-roots=stack", "-filetype=asm"], "linked"),
            (["--gc-roots=registers", "-function-sections"], "linked"),
        ] {
            workspace.compile(&mutator(), &[&flags[..], &["--stackmap-format=compact"]].concat(), "mutator.o");
            link();
            assert_eq!(workspace.program("program").arg(lookup).succeed(), EXPECTED, "{flags:?}");
        }
    });
}
