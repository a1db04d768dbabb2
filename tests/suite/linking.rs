//! Objects do what their sections and symbols promise, under GNU ld and lld, whether cairn or llvm-mc wrote them.

use serde_json::Value;

use crate::support::{Run, Workspace, for_each_target, lld_flags};

/// Runs `test` with cairn's flag for each way to an object, and gcc's flags for each linker.
fn for_each_toolchain(test: impl Fn(&Workspace, &str, &[&str]) + Sync) {
    let lld = lld_flags();
    for_each_target(|workspace| {
        for file_type in ["-filetype=obj", "-filetype=asm"] {
            test(workspace, file_type, &[]);
            test(workspace, file_type, &[&lld[0], &lld[1]]);
        }
    });
}

fn stack_maps(workspace: &Workspace, file: &str) -> Vec<Value> {
    let document: Value =
        serde_json::from_str(&workspace.cairn().args(["stackmap", "--json", file]).succeed()).unwrap();
    document["functions"].as_array().unwrap().clone()
}

/// The name of each function that has records, and the id of its first.
fn names_and_ids(functions: &[Value]) -> Vec<(&str, u64)> {
    let id = |function: &Value| function["records"][0]["id"].as_u64().unwrap();
    functions.iter().map(|function| (function["name"].as_str().unwrap(), id(function))).collect()
}

/// A function with one stackmap, which calls `callees`.
fn mapped(header: &str, id: u64, callees: &[&str]) -> String {
    let calls: String = callees.iter().map(|callee| format!("  call i32 @{callee}()\n")).collect();
    format!(
        "define {header} {{\n{calls}  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 {id}, i32 0)\n  ret i32 0\n}}\n"
    )
}

/// Two objects that both define `shared`, with different ids.
fn compile_mapped_objects(workspace: &Workspace, flags: &[&str]) {
    let prelude = "declare void @llvm.experimental.stackmap(i64, i32, ...)\n$shared = comdat any\n";
    let shared = |id| mapped("linkonce_odr i32 @shared() comdat", id, &[]);
    let (main, rare) = (mapped("i32 @main()", 1, &["shared", "other", "rare"]), mapped("i32 @rare() cold", 2, &[]));
    let (other, unused) = (mapped("i32 @other()", 5, &["shared"]), mapped("i32 @unused()", 6, &[]));
    workspace.compile(&format!("{prelude}declare i32 @other()\n{main}{rare}{}", shared(3)), flags, "first.o");
    workspace.compile(&format!("{prelude}{}{other}{unused}", shared(4)), flags, "second.o");
}

#[test]
fn version3_survives_collection_but_not_a_discarded_group() {
    for_each_toolchain(|workspace, file_type, linker| {
        compile_mapped_objects(workspace, &[file_type]);
        assert_eq!(names_and_ids(&stack_maps(workspace, "first.o")), [("main", 1), ("rare", 2), ("shared", 3)]);
        workspace.link([&["first.o", "second.o", "-pie", "-Wl,--gc-sections,-z,text"], linker].concat(), "program");
        workspace.program("program").succeed();
        let expected = [("main", 1), ("rare", 2), ("shared", 3), ("other", 5), ("unused", 6)];
        assert_eq!(names_and_ids(&stack_maps(workspace, "program")), expected);
    });
}

#[test]
fn compact_entries_are_in_address_order_and_go_with_their_functions() {
    for_each_toolchain(|workspace, file_type, linker| {
        compile_mapped_objects(workspace, &[file_type, "--stackmap-format=compact", "-function-sections"]);
        assert_eq!(names_and_ids(&stack_maps(workspace, "second.o")), [("shared", 4), ("other", 5), ("unused", 6)]);
        workspace.link([&["first.o", "second.o", "-pie", "-Wl,--gc-sections,-z,text"], linker].concat(), "program");
        let functions = stack_maps(workspace, "program");
        assert!(functions.is_sorted_by_key(|function| function["address"].as_u64()), "{functions:?}");
        let mut found = names_and_ids(&functions);
        found.sort_by_key(|pair| pair.1);
        assert_eq!(found, [("main", 1), ("rare", 2), ("shared", 3), ("other", 5)]);
    });
}

#[test]
fn a_shared_library_may_bind_to_its_own_globals() {
    let library = "
        @counter = dso_local global i32 41
        define dso_local i32 @next() {
          %old = load i32, ptr @counter
          %new = add i32 %old, 1
          ret i32 %new
        }
        define i32 @answer() {
          %value = call i32 @next()
          ret i32 %value
        }";
    for_each_toolchain(|workspace, file_type, linker| {
        workspace.compile(library, &[file_type], "library.o");
        workspace.link([&["library.o", "-shared", "-Wl,-z,text"], linker].concat(), "libanswer.so");
        workspace.write("main.c", "int answer(void);\nint main(void) { return answer() != 42; }\n");
        workspace.link(["main.c", "-L.", "-lanswer", "-Wl,-rpath,$ORIGIN"], "program");
        workspace.program("program").succeed();
    });
}

#[test]
fn used_globals_survive_collection() {
    let source = r#"
        @kept = internal global i32 1
        @dropped = global i32 2
        @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
        define i32 @main() {
          ret i32 0
        }"#;
    for_each_toolchain(|workspace, file_type, linker| {
        workspace.compile(source, &[file_type], "used.o");
        workspace.link([&["used.o", "-Wl,--gc-sections"], linker].concat(), "program");
        let symbols = workspace.tool("llvm-nm-22").arg("program").succeed();
        assert!(symbols.contains(" kept\n") && !symbols.contains("dropped"), "{symbols}");
    });
}

#[test]
fn section_indices_may_exceed_sixteen_bits() {
    const COUNT: u32 = 66_000;
    let variables: String = (0..COUNT).map(|index| format!("@v{index} = global i32 {}\n", index + 1)).collect();
    let main = format!(
        "define i32 @main() {{\n  %last = load i32, ptr @v{}\n  %wrong = sub i32 %last, {COUNT}\n  ret i32 %wrong\n}}\n",
        COUNT - 1
    );
    let workspace = Workspace::new(cairn::targets()[0]);
    workspace.compile(&(variables + &main), &["-data-sections"], "many.o");
    workspace.link(["many.o".to_owned()].into_iter().chain(lld_flags()), "program");
    workspace.program("program").succeed();
}
