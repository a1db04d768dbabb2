//! Debug information, judged by `llvm-dwarfdump` and by gdb.

mod oracle;

use std::path::Path;

use crate::support::*;

/// The optimised and the unoptimised form of what clang makes. cairn promotes the variables of the second itself.
const LEVELS: [&[&str]; 2] = [&["-O2", "-fno-unroll-loops"], &["-O1", "-Xclang", "-disable-llvm-passes"]];

/// Makes `in.ll` and `in.bc`.
fn translate(workspace: &Workspace, source: &Path, flags: &[&str]) {
    let mut clang = workspace.tool("clang-22");
    clang.arg(format!("--target={}", workspace.target.facts.triple)).args(["-g", "-fPIC", "-w", "-S", "-emit-llvm"]);
    clang.args(flags).arg(source).args(["-o", "in.ll"]).succeed();
    workspace.tool("llvm-as-22").args(["in.ll", "-o", "in.bc"]).succeed();
}

fn host() -> Workspace {
    let target = cairn::targets().iter().find(|target| target.facts.triple.starts_with(std::env::consts::ARCH));
    Workspace::new(target.expect("the host is a target"))
}

/// Compiles and links a module, and gives what gdb prints for some commands.
fn gdb(workspace: &Workspace, input: &str, commands: &str) -> String {
    workspace.compiler().args([input, "-o", "out.o"]).succeed();
    workspace.link(["out.o", "-lstdc++"], "program");
    workspace.write("commands", commands);
    workspace.tool("gdb").args(["-nx", "-batch", "-x", "commands", "./program"]).succeed()
}

fn assert_shows(shown: &str, texts: &[&str]) {
    texts.iter().for_each(|text| assert!(shown.contains(text), "no `{text}` in:\n{shown}"));
}

#[test]
fn gdb_and_perf_see_code_in_memory() {
    let workspace = host();
    translate(&workspace, &repository("tests/debug/program.c"), LEVELS[0]);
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

/// The two differ in their forms, so this compares the rows of the line table and the expressions of the locations.
fn assert_same_through_assembly(workspace: &Workspace) {
    let source = String::from_utf8(workspace.read("in.ll")).unwrap();
    let [direct, assembled] = ["-filetype=obj", "-filetype=asm"].map(|kind| {
        workspace.compile(&source, &[kind], "out.o");
        workspace.tool("llvm-dwarfdump-22").args(["--verify", "out.o"]).succeed();
        let dump = workspace.tool("llvm-dwarfdump-22").args(["--debug-info", "--debug-line", "out.o"]).succeed();
        let is_compared = |line: &&str| line.contains("DW_OP_") || line.starts_with("0x0000000000");
        dump.lines().filter(is_compared).map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(direct, assembled);
    assert!(direct.len() > 20, "{direct:?}");
}

#[test]
fn dwarf_is_valid_and_leaves_the_code_alone() {
    for_each_target(|workspace| {
        let inputs = LEVELS.map(|flags| ("tests/debug/program.c", flags));
        for (source, flags) in
            inputs.into_iter().chain([("tests/llvm/program.cpp", LEVELS[0]), ("tests/debug/types.cpp", LEVELS[1])])
        {
            translate(workspace, &repository(source), flags);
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
            assert_same_through_assembly(workspace);
        }
    });
}

#[test]
fn gdb_shows_lines_inlined_frames_and_spilled_variables() {
    let workspace = host();
    let commands = "break program.c:14\nrun\ncontinue\nbacktrace\nprint square\nup\nprint local\nup\ninfo locals\n";
    let commands = commands.to_owned() + &(0..20).map(|n| format!("info address v{n}\n")).collect::<String>();
    for flags in LEVELS {
        translate(&workspace, &repository("tests/debug/program.c"), flags);
        let shown = gdb(&workspace, "in.bc", &commands);
        let expect = |text: &str| assert_shows(&shown, &[text]);
        let has_frame =
            |name: &str, line| shown.lines().any(|it| it.starts_with('#') && it.contains(name) && it.ends_with(line));
        assert!(has_frame("stop (", "program.c:14") && has_frame("crowded (rounds=", "program.c:30"), "{shown}");
        expect(r#"{sides = 3, colour = GREEN, name = {"ab\000", "cd\000"}}"#);
        expect("round = 1");
        expect("DW_OP_fbreg");
        (0..20).for_each(|n| expect(&format!("v{n} = {}\n", 100 + n)));
        assert!(has_frame("inlined (sides=", "program.c:19"), "{shown}");
        expect("{sides = 1, colour = RED");
    }
}

#[test]
fn gdb_shows_classes_templates_imports_pieces_and_entry_values() {
    let workspace = host();
    let commands = "set print object on\nbreak stop\nrun\nprint *base\nprint row\nptype shapes::Square\nprint count\n\
                    print alias::count\nup\nprint pair.first\nprint/x wide\nprint global\nprint gone\n";
    let shows_thread_locals = workspace.target.facts.thread_offset64.is_some();
    let commands = commands.to_owned() + if shows_thread_locals { "print own\n" } else { "" };
    for flags in [LEVELS[0], LEVELS[1], &["-O0"]] {
        translate(&workspace, &repository("tests/debug/types.cpp"), flags);
        let shown = gdb(&workspace, "in.bc", &commands);
        assert_shows(&shown, &["$1 = (shapes::Square)", "tag = 1", "left = 2", "small = 5", "cells = {9, 10}"]);
        assert_shows(&shown, &["private:", "corners = 4", "$3 = 6\n$4 = 6\n", "$5 = 8\n", "<seed>\n$8 = 11\n"]);
        assert_shows(&shown, &["$6 = 0x80000000000000009\n"]);
        assert_eq!(shown.contains("$9 = 7\n"), shows_thread_locals, "{shown}");
    }
}

#[test]
fn gdb_shows_the_variants_of_enums() {
    let workspace = host();
    let flags = ["-g", "--crate-type=lib", "--edition=2024", "--emit=llvm-ir=in.ll,llvm-bc=in.bc"];
    workspace.tool("rustc").args(flags).arg(repository("tests/debug/variants.rs")).succeed();
    let commands = "set language rust\nprint variants::SHAPES[0]\nprint variants::SHAPES[1]\n\
                    print variants::ANSWERS[0]\nprint variants::ANSWERS[1]\n";
    for input in ["in.ll", "in.bc"] {
        let shown = gdb(&workspace, input, commands);
        assert_shows(&shown, &["Shape::Dot\n", "Shape::Line(7)\n", "::Some(true)\n", "::None\n"]);
    }
}

/// gdb plays the collector: if what it changes is the root, the program goes on with the other object.
#[test]
fn a_reference_is_shown_where_its_root_is_or_not_at_all() {
    let workspace = host();
    workspace.write("in.ll", std::fs::read(repository("tests/debug/safepoint.ll")).unwrap());
    let commands =
        "break collect\nrun\nup 2\nprint *dead\ncontinue\nup 2\ninfo locals\nset var kept = &new\ncontinue\n";
    let shown = gdb(&workspace, "in.ll", &(commands.to_owned() + "print $_exitcode\n"));
    assert_shows(&shown, &["$1 = 1\n", "dead = <optimized out>", "difference = 7", "$2 = 32\n"]);
}
