//! What the author of a target uses: `cairn td` and `target!`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Run, Workspace, cairn, repository};

fn td(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = cairn();
    command.current_dir(folder).arg("td").args(arguments);
    command
}

#[test]
fn a_new_description_can_be_checked_and_dumped() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, root) = (folder.path(), folder.path().join("toy/target.td"));
    td(folder, &["new", "toy"]).succeed();
    assert!(td(folder, &["check", "toy"]).succeed().contains("`mul` of i32"));
    assert!(td(folder, &["dump", "toy/target.td"]).succeed().contains("\nadd: i32, i64 legal\n"));
    let records: serde_json::Value = serde_json::from_str(&td(folder, &["dump", "--json", "toy"]).succeed()).unwrap();
    assert_eq!(records["TheTarget"]["Triple"], "toy-linux-gnu");

    let edited = fs::read_to_string(&root).unwrap().replace("(u12 0)", "(u11 0)");
    fs::write(&root, &edited).unwrap();
    let error = td(folder, &["check", "toy"]).fail();
    assert!(error.contains("add up to 31 bits") && error.contains("--> toy/target.td:"), "{error}");

    assert!(td(folder, &["new", "toy"]).fail().contains("exists"));
    assert_eq!(fs::read_to_string(&root).unwrap(), edited);
    assert!(td(folder, &["new", "My Toy"]).fail().contains("a target's name"));
    assert!(td(folder, &["check", "absent"]).fail().contains("cannot read absent"));
}

const USES_THE_ADDITIONS: &str = "
    define intel_ocl_bicc i64 @halve(i32 %n) noinline {
      %wide = sext i32 %n to i64
      %half = ashr i64 %wide, 1
      ret i64 %half
    }
    define i32 @main() {
      %half = call intel_ocl_bicc i64 @halve(i32 -84)
      %is_wrong = icmp ne i64 %half, -42
      %status = zext i1 %is_wrong to i32
      ret i32 %status
    }";

#[test]
fn another_crate_extends_a_target() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside");
    let manifest = format!(
        "[package]\nname = 'outside'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n\
         cairn-codegen = {{ path = {:?}, default-features = false }}\n",
        repository("")
    );
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::copy(repository("tests/outside/src/main.rs"), folder.join("src/main.rs")).unwrap();
    if folder.join("toy").exists() {
        fs::remove_dir_all(folder.join("toy")).unwrap();
    }
    td(&folder, &["new", "toy"]).succeed();
    let description = fs::read_to_string(repository("tests/outside/my.td")).unwrap();
    let run_with = |description: &str| {
        fs::write(folder.join("my.td"), description).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&folder).env("CAIRN_TARGETS", "");
        cargo.args(["run", "--offline", "--quiet", "--target-dir", "target", USES_THE_ADDITIONS]);
        cargo
    };

    let assembly = run_with(&description).succeed();
    assert!(assembly.contains("cltq # mine") && assembly.contains("%r14d") && assembly.contains("%r13"), "{assembly}");
    let extended = cairn::targets().iter().find(|target| target.facts.names.contains(&"x86_64"));
    let workspace = Workspace::new(extended.expect("the target that my.td extends"));
    workspace.write("program.s", assembly);
    workspace.link(["program.s"], "program");
    workspace.program("program").succeed();

    // Only the description changes, so this also shows that the crate is rebuilt.
    let output = run_with(&description.replace("(sext $a)", "(sext $b)")).finish();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && error.contains("my.td:6:") && error.contains("`$a`"), "{error}");
}
