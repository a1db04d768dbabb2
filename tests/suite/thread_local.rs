//! Every model of thread-local storage works in an executable and in a shared library, however a linker relaxes it.

use crate::support::{Run, Workspace, for_each_target, lld_flags};

/// The keyword of each model, and the linkage that it is tried with. Only an executable can use the last.
const MODELS: [(&str, &str); 5] = [
    ("thread_local", ""),
    ("thread_local", "internal"),
    ("thread_local(localdynamic)", "internal"),
    ("thread_local(initialexec)", ""),
    ("thread_local(localexec)", "dso_local"),
];

/// `PREFIXN(x)` adds `x` to a counter that starts at N, keeps `x` alive across the access, and gives the sum of both.
/// The counter lies far into its variable, so that no part of the offset is zero.
fn counter(prefix: &str, index: usize, keyword: &str, definition: Option<&str>) -> String {
    let variable = match definition {
        Some(linkage) => format!(
            "@{prefix}_counter{index} = {linkage} {keyword} global {{ [9000 x i64], i64 }} \
             {{ [9000 x i64] zeroinitializer, i64 {index} }}"
        ),
        None => format!("@{prefix}_counter{index} = external {keyword} global {{ [9000 x i64], i64 }}"),
    };
    let name = if definition.is_some() { prefix } else { "imported" };
    format!(
        "{variable}
        define i64 @{name}{index}(i64 %x) {{
          %base = call ptr @llvm.threadlocal.address.p0(ptr @{prefix}_counter{index})
          %place = getelementptr i64, ptr %base, i64 9000
          %old = load i64, ptr %place
          %new = add i64 %old, %x
          store i64 %new, ptr %place
          %sum = add i64 %new, %x
          ret i64 %sum
        }}\n"
    )
}

fn counters(prefix: &str, models: &[(&str, &str)]) -> String {
    let define = |(index, &(keyword, linkage))| counter(prefix, index, keyword, Some(linkage));
    "declare ptr @llvm.threadlocal.address.p0(ptr)\n".to_owned()
        + &models.iter().enumerate().map(define).collect::<String>()
}

const DRIVER: &str = r#"
#include <assert.h>
#include <pthread.h>
typedef long counter(long);
counter own0, own1, own2, own3, own4, library0, library1, library2, library3, imported0, imported3;

static void *count(void *unused) {
  counter *own[] = {own0, own1, own2, own3, own4}, *library[] = {library0, library1, library2, library3};
  for (int n = 0; n < 5; n++) assert(own[n](10) == n + 20 && own[n](1) == n + 12);
  for (int n = 0; n < 4; n++) assert(library[n](20) == n + 40);
  assert(imported0(1) == 22 && imported3(1) == 25 && library0(0) == 21 && library3(0) == 24);
  return unused;
}

int main(void) {
  pthread_t thread;
  count(0);
  return pthread_create(&thread, 0, count, 0) || pthread_join(thread, 0);
}
"#;

fn build_and_run(workspace: &Workspace, linker: &[&str]) {
    workspace.link([&["library.o", "-shared", "-Wl,-z,text"], linker].concat(), "libcounters.so");
    let inputs = ["driver.c", "own.o", "-pthread", "-L.", "-lcounters", "-Wl,-rpath,$ORIGIN"];
    workspace.link([&inputs, linker].concat(), "program");
    workspace.program("program").succeed();
}

#[test]
fn each_thread_has_its_own_variables() {
    let lld = lld_flags();
    let imports = [0, 3].map(|index| counter("library", index, MODELS[index].0, None)).concat();
    for_each_target(|workspace| {
        workspace.write("driver.c", DRIVER);
        for file_type in ["-filetype=obj", "-filetype=asm"] {
            workspace.compile(&counters("library", &MODELS[..4]), &[file_type], "library.o");
            workspace.compile(&(counters("own", &MODELS) + &imports), &[file_type], "own.o");
            build_and_run(workspace, &[]);
            build_and_run(workspace, &[&lld[0], &lld[1]]);
        }
    });
}
