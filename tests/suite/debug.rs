//! Debug information, judged by `llvm-dwarfdump` and by gdb.

use crate::support::*;

/// The optimised and the unoptimised form of what clang makes. cairn promotes the variables of the second itself.
const LEVELS: [&[&str]; 2] = [&["-O2", "-fno-unroll-loops"], &["-O1", "-Xclang", "-disable-llvm-passes"]];

/// Makes `in.ll` and `in.bc`.
fn translate(workspace: &Workspace, source: &str, flags: &[&str]) {
    let mut clang = workspace.tool("clang-22");
    clang.arg(format!("--target={}", workspace.target.facts.triple)).args(["-g", "-fPIC", "-S", "-emit-llvm"]);
    clang.args(flags).arg(repository(source)).args(["-o", "in.ll"]).succeed();
    workspace.tool("llvm-as-22").args(["in.ll", "-o", "in.bc"]).succeed();
}

fn host() -> Workspace {
    let target = cairn::targets().iter().find(|target| target.facts.triple.starts_with(std::env::consts::ARCH));
    Workspace::new(target.expect("the host is a target"))
}

#[test]
fn gdb_and_perf_see_code_in_memory() {
    let workspace = host();
    translate(&workspace, "tests/debug/program.c", LEVELS[0]);
    workspace.write(
        "commands",
        "set breakpoint pending on\nbreak program.c:14\nrun\nbacktrace 4\ninfo proc\ninfo address stop\n",
    );
    let mut gdb = workspace.tool("gdb");
    gdb.args(["-nx", "-batch", "-x", "commands", "--args"]);
    let shown = gdb.arg(cairn().get_program()).args(["run", "--gdb", "--perf-map", "in.bc"]).succeed();
    let frames: Vec<_> =
        shown.lines().filter(|line| line.starts_with('#')).filter_map(|it| it.rsplit(':').next()).collect();
    assert_eq!(frames, ["14", "19", "30", "38"], "{shown}");

    let after = |text| shown.split_once(text).expect(&shown).1.split(['\n', '.']).next().unwrap();
    let path = format!("/tmp/perf-{}.map", after("\nprocess "));
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.starts_with(after("at address 0x")) && line.ends_with(" stop")), "{map}");
}

#[test]
fn dwarf_is_valid_and_leaves_the_code_alone() {
    for_each_target(|workspace| {
        let inputs = LEVELS.map(|flags| ("tests/debug/program.c", flags));
        for (source, flags) in inputs.into_iter().chain([("tests/llvm/program.cpp", LEVELS[0])]) {
            translate(workspace, source, flags);
            workspace.tool("opt-22").args(["-strip-debug", "in.bc", "-o", "bare.bc"]).succeed();
            let [from_text, from_bitcode, bare] = ["in.ll", "in.bc", "bare.bc"].map(|input| {
                workspace.compiler().args([input, "-o", "out.o"]).succeed();
                workspace.tool("llvm-dwarfdump-22").args(["--verify", "out.o"]).succeed();
                let code = workspace.tool("llvm-objdump-22").args(["-dr", "out.o"]).succeed();
                (code, workspace.tool("llvm-dwarfdump-22").args(["--all", "out.o"]).succeed())
            });
            assert!(from_text.1.contains("DW_TAG_subprogram") && !bare.1.contains("DW_TAG"), "{source}");
            assert_eq!(from_text, from_bitcode, "{source}");
            assert_eq!(from_text.0, bare.0, "{source}");
            workspace.compiler().args(["in.bc", "-o", "out.s"]).succeed();
        }
    });
}

#[test]
fn gdb_shows_lines_inlined_frames_and_spilled_variables() {
    let workspace = host();
    let commands = "break program.c:14\nrun\ncontinue\nbacktrace\nprint square\nup\nprint local\nup\ninfo locals\n";
    workspace
        .write("commands", commands.to_owned() + &(0..20).map(|n| format!("info address v{n}\n")).collect::<String>());
    for flags in LEVELS {
        translate(&workspace, "tests/debug/program.c", flags);
        workspace.compiler().args(["in.bc", "-o", "out.o"]).succeed();
        workspace.link(["out.o"], "program");
        let shown = workspace.tool("gdb").args(["-nx", "-batch", "-x", "commands", "./program"]).succeed();
        let expect = |text: &str| assert!(shown.contains(text), "no `{text}` in:\n{shown}");
        let has_frame =
            |name: &str, line| shown.lines().any(|it| it.starts_with('#') && it.contains(name) && it.ends_with(line));
        assert!(has_frame("stop (", "program.c:14") && has_frame("crowded (rounds=3)", "program.c:30"), "{shown}");
        expect(r#"{sides = 3, colour = GREEN, name = {"ab\000", "cd\000"}}"#);
        expect("round = 1");
        expect("DW_OP_fbreg");
        (0..20).for_each(|n| expect(&format!("v{n} = {}\n", 100 + n)));
        assert!(has_frame("inlined (sides=", "program.c:19"), "{shown}");
        expect("{sides = 1, colour = RED");
    }
}
