//! Source positions from the builder, judged by `llvm-symbolizer` and by gdb.

use std::process::Command;

use cairn::Binary;

use super::*;
use crate::support::{Run, Workspace};

/// `f(n)` is `labs(labs(n) - n)`, with the second call in another file.
fn positioned(mut module: Module) -> Module {
    let mut f = module.define("f", &unary_signature()).unwrap();
    f.set_position("main.toy", 3, 1);
    let (labs, n) = (f.declare("labs", &unary_signature()).unwrap(), f.param(0));
    f.set_position("main.toy", 4, 9);
    let first = f.call(labs, &[n]);
    f.set_position("lib/größe.toy", 70, 5);
    let difference = f.binary(Binary::Sub, first, n);
    let second = f.call(labs, &[difference]);
    f.set_position("main.toy", 6, 2);
    f.ret(Some(second));
    f.finish().unwrap();
    module
}

#[test]
fn positions_reach_the_line_table_of_an_object() {
    crate::support::for_each_target(|workspace: &Workspace| {
        let options = Options { target: Some(workspace.target), ..checked_options() };
        for module in [Module::new(), Module::parse("define void @read() { ret void }").unwrap()] {
            workspace.write("f.o", positioned(module).compile(&options).unwrap().bytes);
            workspace.tool("llvm-dwarfdump-22").args(["--verify", "f.o"]).succeed();
            let addresses = (0..160).map(|address| address.to_string());
            let shown = workspace.tool("llvm-symbolizer-22").arg("--obj=f.o").args(addresses).succeed();
            for place in ["main.toy:4:9", "lib/größe.toy:70:5", "main.toy:6:2"] {
                assert!(shown.lines().any(|line| line.ends_with(place)), "no {place} in:\n{shown}");
            }
        }
    });
}

/// The next test runs this one in gdb, with breakpoints in the page that the second module and the patch change.
#[test]
fn code_for_gdb_runs_beside_later_code_and_patches() {
    let jit = Jit::with_options(Options { gdb: true, ..checked_options() }).unwrap();
    let code = jit.compile(positioned(Module::new())).unwrap();
    let patched = patching::with_patchpoint(&jit, doubled, false);
    // SAFETY: the target has the site's signature, and no other thread has the code.
    unsafe { patched.site(patching::SITE).unwrap().call(address(negated)) }.unwrap();
    assert_eq!([call(&code, "f", -4), call(&patched, "f", 5)], [8, 0]);
}

#[test]
fn gdb_stops_at_positions_in_memory() {
    let mut gdb = Command::new("gdb");
    let commands = ["set breakpoint pending on", "break main.toy:4", "run", "next", "backtrace 1", "continue"];
    gdb.args(["-nx", "-batch"]).args(commands.iter().flat_map(|it| ["-ex", it]));
    gdb.arg("--args").arg(std::env::current_exe().unwrap()).arg("code_for_gdb_runs").env("LC_ALL", "C.UTF-8");
    let shown = gdb.succeed();
    for expected in ["f () at ./main.toy:4", "#0  f () at ./lib/größe.toy:70", "1 passed"] {
        assert!(shown.contains(expected), "no `{expected}` in:\n{shown}");
    }
}
