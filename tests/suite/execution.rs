//! Compiles, links and runs each program in `tests/execution/`, on every target.
//!
//! ```text
//! ; expect: LINE       the next line that the program prints; it must also exit with 0
//! ; flags: FLAGS       more flags for cairn
//! ; with: FILES        C or C++ files beside the case, to link with it
//! ; link: FLAGS        more flags for gcc
//! ; targets: NAMES     only for these
//! ```

use std::ffi::OsString;

use crate::support::{Run, for_each_case};

fn run_cases(mode: &[&str], link_flag: &str) {
    for_each_case("tests/execution", |case, workspace| {
        let expected: Vec<&str> = case.values("expect").collect();
        assert!(!expected.is_empty(), "the case expects nothing");
        let flags: Vec<&str> = mode.iter().copied().chain(case.words("flags")).collect();
        workspace.compile(&case.source, &flags, "case.o");
        if mode.contains(&"-filetype=asm") {
            workspace.gnu("gcc").args(["-c", "case.o.s", "-o", "by-gnu.o"]).succeed();
        }
        let others = case.words("with").map(|name| case.path.with_file_name(name).into_os_string());
        let link_flags = [link_flag].into_iter().chain(case.words("link")).map(OsString::from);
        workspace.link([OsString::from("case.o")].into_iter().chain(others).chain(link_flags), "case");
        assert_eq!(workspace.program("case").succeed().lines().map(str::trim).collect::<Vec<_>>(), expected);
    });
}

#[test]
fn optimised() {
    run_cases(&["-O2"], "-pie");
}

#[test]
fn unoptimised_and_static() {
    run_cases(&["-O0", "-relocation-model=static"], "-no-pie");
}

#[test]
fn through_assembly_text() {
    run_cases(&["-O2", "-filetype=asm"], "-pie");
}
