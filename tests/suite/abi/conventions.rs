//! The conventions that change which registers survive a call mean to cairn what they mean to llc.

use crate::support::{Run, Workspace, for_each_target};

/// Half are integers and half are floats: more of each than any convention has registers for.
const VALUES: usize = 64;

fn each(separator: &str, item: impl Fn(usize, &str) -> String) -> String {
    (0..VALUES).map(|index| item(index, ["i64", "double"][index % 2])).collect::<Vec<_>>().join(separator)
}

fn element(array: &str, index: usize) -> String {
    format!("ptr getelementptr (i64, ptr @{array}, i64 {index})")
}

/// Loads every value of an array, does `between`, and stores them all in another.
fn hold_values(from: &str, between: &str, to: &str) -> String {
    each("", |n, ty| format!("  %held{n} = load volatile {ty}, {}\n", element(from, n)))
        + between
        + &each("", |n, ty| format!("  store volatile {ty} %held{n}, {}\n", element(to, n)))
}

/// Keeps its arguments, then overwrites every register.
fn callee(convention: &str) -> String {
    format!(
        "@received = external global i64\n@junk = global [{VALUES} x i64] zeroinitializer\n\
         define {convention} void @callee({}) {{\n{}{}  ret void\n}}\n",
        each(", ", |n, ty| format!("{ty} %a{n}")),
        each("", |n, ty| format!("  store {ty} %a{n}, {}\n", element("received", n))),
        hold_values("junk", "", "junk"),
    )
}

/// Passes its values, and keeps them across the call too.
fn caller(convention: &str) -> String {
    let call = format!("  call {convention} void @callee({})\n", each(", ", |n, ty| format!("{ty} %held{n}")));
    format!(
        "@given = external global i64\n@kept = external global i64\ndeclare {convention} void @callee({})\n\
         define void @caller() {{\n{}  ret void\n}}\n",
        each(", ", |_, ty| ty.to_owned()),
        hold_values("given", &call, "kept"),
    )
}

const DRIVER: &str = "
long given[COUNT], received[COUNT], kept[COUNT];
void caller(void);
int main(void) {
  for (int n = 0; n < COUNT; n++) given[n] = 0x4010203040506070 + n;
  caller();
  return __builtin_memcmp(given, received, sizeof given) || __builtin_memcmp(given, kept, sizeof given);
}
";

fn compile_with_both(workspace: &Workspace, side: &str, source: &str) {
    workspace.compile(source, &[], &format!("{side}.cairn.o"));
    workspace.write("side.ll", source);
    workspace.llc().args(["side.ll", "-o", &format!("{side}.llc.o")]).succeed();
}

#[test]
fn registers_are_passed_and_preserved_as_llc_expects() {
    for_each_target(|workspace| {
        workspace.write("driver.c", DRIVER.replace("COUNT", &VALUES.to_string()));
        let names = workspace.target.conventions.iter().flat_map(|convention| convention.names);
        for convention in names.filter(|name| **name == "ccc" || name.starts_with("preserve_")) {
            compile_with_both(workspace, "caller", &caller(convention));
            compile_with_both(workspace, "callee", &callee(convention));
            for objects in [["caller.cairn.o", "callee.llc.o"], ["caller.llc.o", "callee.cairn.o"]] {
                workspace.link(objects.iter().chain(&["driver.c"]), "program");
                assert!(workspace.program("program").finish().status.success(), "{convention} fails with {objects:?}");
            }
        }
    });
}
