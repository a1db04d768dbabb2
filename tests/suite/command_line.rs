//! Flags, inputs and outputs of the `cairn` command.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Run, Workspace, for_each_target};

const ANSWER: &str = "define i32 @answer() {\n  ret i32 42\n}\n";

/// A workspace with `answer.ll`, for tests that don't depend on the target.
fn workspace() -> Workspace {
    let workspace = Workspace::new(cairn::targets()[0]);
    workspace.write("answer.ll", ANSWER);
    workspace
}

fn is_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
}

#[test]
fn output_name_and_type_follow_from_each_other() {
    let workspace = workspace();
    workspace.compiler().arg("answer.ll").succeed();
    assert!(String::from_utf8(workspace.read("answer.s")).unwrap().contains("answer:"));
    workspace.compiler().args(["answer.ll", "-filetype=obj"]).succeed();
    workspace.compiler().args(["answer.ll", "-o", "named.o"]).succeed();
    assert!(is_object(&workspace.read("answer.o")));
    assert_eq!(workspace.read("answer.o"), workspace.read("named.o"));
    workspace.compiler().args(["answer.ll", "-filetype=null", "-o", "nothing"]).succeed();
    assert!(!workspace.path("nothing").exists());
}

#[test]
fn flags_take_one_dash_or_two_and_a_space_or_an_equals_sign() {
    let workspace = workspace();
    let spellings: [&[&str]; 3] = [
        &["-O0", "-function-sections", "-relocation-model=static", "-o", "-"],
        &["-O=0", "--function-sections=true", "--relocation-model", "static", "-o=-"],
        &["-O2", "-O0", "-function-sections=1", "-data-sections=false", "-relocation-model", "static", "-o", "-"],
    ];
    let texts = spellings.map(|flags| workspace.compiler().args(flags).arg("answer.ll").succeed());
    assert!(texts[0].contains(".text.answer") && texts.iter().all(|text| *text == texts[0]), "{texts:?}");
}

#[test]
fn what_is_unknown_is_named() {
    let workspace = workspace();
    let flags =
        ["-abacus", "-mcpu=abacus", "-mattr=+abacus", "-march=abacus", "-code-model=abacus", "-print-after=abacus"];
    for flag in flags {
        let message = workspace.compiler().args([flag, "answer.ll"]).fail();
        assert!(message.contains("abacus"), "{flag}: {message}");
    }
    let other_system = format!("-mtriple={}-apple-darwin", workspace.target.facts.names[0]);
    assert!(workspace.cairn().args([&other_system, "answer.ll"]).fail().contains("darwin"));
    assert!(workspace.cairn().args(["opt", "--passes=abacus", "answer.ll"]).fail().contains("abacus"));
    assert!(workspace.cairn().arg("absent.ll").fail().contains("absent.ll"));
    assert!(workspace.cairn().args(["stackmap", "answer.ll"]).fail().contains("ELF"));
}

#[test]
fn a_failure_names_its_line_and_leaves_the_output_alone() {
    let workspace = workspace();
    workspace.write("bad.ll", ANSWER.replace("42", "%nothing"));
    workspace.write("out.o", "before");
    let message = workspace.compiler().args(["bad.ll", "-o", "out.o"]).fail();
    assert!(message.starts_with("bad.ll:2:"), "{message}");
    assert_eq!(workspace.read("out.o"), b"before");
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 3);
}

#[test]
fn streams_and_devices_work() {
    let workspace = workspace();
    workspace.compiler().args(["answer.ll", "-o", "file.o"]).succeed();
    let input = || File::open(workspace.path("answer.ll")).unwrap();
    for destination in ["-", "/dev/stdout"] {
        let output = workspace.compiler().args(["-", "-filetype=obj", "-o", destination]).stdin(input()).finish();
        assert_eq!(output.stdout, workspace.read("file.o"));
    }
    workspace.compiler().args(["answer.ll", "-o", "/dev/null"]).succeed();
    assert!(workspace.compiler().args(["answer.ll", "-o", "/dev/full"]).fail().contains("cannot write"));
}

#[test]
fn output_goes_through_a_link_and_has_the_usual_permissions() {
    let workspace = workspace();
    workspace.write("real.o", "before");
    symlink("real.o", workspace.path("link.o")).unwrap();
    workspace.compiler().args(["answer.ll", "-o", "link.o"]).succeed();
    assert!(workspace.path("link.o").is_symlink() && is_object(&workspace.read("real.o")));
    let mode = |name| fs::metadata(workspace.path(name)).unwrap().permissions().mode();
    assert_eq!(mode("real.o"), mode("answer.ll"));
}

#[test]
fn reports_cover_every_pass() {
    let workspace = workspace();
    let report = |flag| String::from_utf8(workspace.compiler().args([flag, "answer.ll"]).finish().stderr).unwrap();
    let (times, dumps) = (report("--time-passes"), report("--print-after=all"));
    for pass in cairn::pass_names() {
        assert!(times.contains(pass) && dumps.contains(&format!("; @answer after {pass}\n")), "{pass}\n{times}{dumps}");
    }
    assert!(report("--stats").contains(" 1  functions"));
}

/// Functions of unequal sizes, each of which needs a constant and a library call that the module doesn't declare.
fn many_functions(count: usize) -> String {
    let function = |index: usize| {
        let steps: String = (0..index % 17).map(|step| format!("  store volatile i32 {step}, ptr %p\n")).collect();
        let kind = ["double", "float"][index % 2];
        format!(
            "define {kind} @f{index}({kind} %x, ptr %p) {{\n{steps}  %r = frem {kind} %x, {index}.5\n  ret {kind} %r\n}}\n"
        )
    };
    (0..count).map(function).collect()
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for_each_target(|workspace| {
        workspace.write("many.ll", many_functions(200));
        for file_type in ["-filetype=obj", "-filetype=asm"] {
            let outputs = ["--threads=1", "--threads=2", "--threads=7"].map(|threads| {
                workspace.compiler().args([threads, file_type, "many.ll", "-o", "many"]).succeed();
                workspace.read("many")
            });
            assert!(outputs.iter().all(|output| *output == outputs[0]));
        }
    });
}

#[test]
fn the_first_error_in_the_input_is_the_one_reported() {
    let workspace = workspace();
    workspace
        .write("bad.ll", many_functions(200).replace("%x, 16.5", "%first, 1.0").replace("%x, 17.5", "%second, 1.0"));
    for _ in 0..10 {
        assert!(workspace.compiler().args(["--threads=4", "bad.ll"]).fail().contains("first"));
    }
}
