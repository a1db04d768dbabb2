use std::sync::Mutex;

use cairn::Binary;

use super::*;

/// `name(n)` is `callee(n) + 1`.
fn caller(jit: &Jit, name: &str, callee: &str) -> cairn::Result<Code> {
    jit.compile(unary_module(name, |f, param| {
        let callee = f.declare(callee, &unary_signature()).unwrap();
        let (result, one) = (f.call(callee, &[param]), f.int(Type::I64, 1));
        f.binary(Binary::Add, result, one)
    })?)
}

fn constant(jit: &Jit, name: &str, number: i64) -> Code {
    build(jit, name, |f, _| f.int(Type::I64, number))
}

#[test]
fn symbols_come_from_definitions_the_resolver_and_the_process() {
    let (jit, compiled) = (checked_jit(), Mutex::new(Vec::new()));
    jit.define("defined", address(doubled));
    jit.set_resolver(move |jit, name| {
        let code = constant(jit, name, name.strip_prefix("lazy")?.parse().ok()?);
        let address = code.address(name).ok();
        compiled.lock().unwrap().push(code);
        address
    });
    for (callee, expected) in [("defined", -19), ("lazy70", 71), ("labs", 11)] {
        assert_eq!(call(&caller(&jit, "f", callee).unwrap(), "f", -10), expected);
    }
    let before = jit.bytes_in_use();
    assert_eq!(caller(&jit, "f", "nonesuch").unwrap_err().message(), "the symbol `nonesuch` is not defined");
    assert_eq!((jit.bytes_in_use(), jit.address("f")), (before, None));
}

#[test]
fn a_replacement_reaches_compiled_callers() {
    let jit = checked_jit();
    let old = constant(&jit, "value", 10);
    let user = caller(&jit, "f", "value").unwrap();
    assert_eq!(call(&user, "f", 0), 11);
    let new = constant(&jit, "value", 20);
    drop(old);
    assert_eq!(call(&user, "f", 0), 21);
    drop(new);
    assert_eq!(jit.address("value"), None);
    jit.define("value", address(doubled));
    assert_eq!(call(&user, "f", 4), 9);
}

#[test]
fn freed_memory_is_used_again_and_starts_out_zero() {
    let jit = checked_jit();
    let text = "@count = global i64 0
        define i64 @f(i64 %n) { %old = load i64, ptr @count  store i64 %n, ptr @count  ret i64 %old }";
    let addresses = (0..50).map(|_| {
        let code = load(&jit, text);
        assert_eq!([call(&code, "f", 5), call(&code, "f", 6)], [0, 5]);
        [code.address("f").unwrap(), code.address("count").unwrap()]
    });
    assert_eq!(addresses.collect::<std::collections::HashSet<_>>().len(), 1);
    assert_eq!(jit.bytes_in_use(), 0);
}

#[test]
fn a_variable_may_be_larger_than_a_chunk() {
    let text = "@table = global [100000000 x i8] zeroinitializer, align 65536
        define i64 @f(i64 %n) { %p = getelementptr i8, ptr @table, i64 %n  %v = load i64, ptr %p  ret i64 %v }";
    let code = load(&checked_jit(), text);
    assert_eq!((call(&code, "f", 99_999_992), code.address("table").unwrap() & 0xffff), (0, 0));
}

#[test]
fn new_code_runs_in_the_place_of_old() {
    for jit in checked_jits() {
        assert!((0..20).all(|number| call(&constant(&jit, "f", number), "f", 0) == number));
    }
}

#[test]
fn no_mapping_is_both_writable_and_executable() {
    for gdb in [false, true] {
        let jit = Jit::with_options(Options { gdb, ..checked_options() }).unwrap();
        let code = load(&jit, "@v = global i64 1\ndefine void @f() { ret void }");
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let permissions = |address: usize| {
            let holds = |line: &&str| {
                let (start, end) = line.split(' ').next().unwrap().split_once('-').unwrap();
                (usize::from_str_radix(start, 16).unwrap()..usize::from_str_radix(end, 16).unwrap()).contains(&address)
            };
            &maps.lines().find(holds).unwrap().split(' ').nth(1).unwrap()[..3]
        };
        assert_eq!(["f", "v"].map(|name| permissions(code.address(name).unwrap())), ["r-x", "rw-"]);
        assert!(!maps.contains(" rwx"), "{maps}");
    }
}

#[test]
fn a_module_with_tables_constructors_and_exceptions_is_linked() {
    let code = load(&checked_jit(), include_str!("../../run/linked.ll"));
    // SAFETY: the constructor reads no argument.
    unsafe { code.run_constructors(0, std::ptr::null_mut(), std::ptr::null_mut()) };
    assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|n| call(&code, "f", n)), [-40, 40, 11_000, 33, 44, 55, 0]);
}

#[test]
fn an_error_in_text_has_its_line_and_column() {
    let early = Module::parse("\n@v = global nonesuch").unwrap_err();
    let late = checked_jit().compile(Module::parse("define void @f() {\n  ret i8 0\n}").unwrap()).unwrap_err();
    assert_eq!([&early, &late].map(cairn::Error::line_and_column), [Some((2, 13)), Some((2, 3))]);
    assert!(late.to_string().starts_with("line 2, column 3: in function @f: "), "{late}");
}

#[test]
fn threads_compile_call_and_free_at_once() {
    let jit = checked_jit();
    let _shared = constant(&jit, "shared", 100);
    let work = |thread: i64| {
        let (own, user) = (format!("own{thread}"), format!("user{thread}"));
        for round in 0..40 {
            let _value = constant(&jit, &own, round);
            assert_eq!(call(&caller(&jit, &user, &own).unwrap(), &user, 0), round + 1);
            assert_eq!(call(&caller(&jit, &user, "shared").unwrap(), &user, 0), 101);
        }
    };
    let before = jit.bytes_in_use();
    std::thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || work(thread))));
    assert_eq!(jit.bytes_in_use(), before);
}

#[test]
fn a_panic_crosses_compiled_frames() {
    extern "C-unwind" fn raise(number: i64) -> i64 {
        std::panic::resume_unwind(Box::new(number))
    }
    let jit = checked_jit();
    jit.define("raise", address(raise));
    let (_inner, outer) = (caller(&jit, "inner", "raise").unwrap(), caller(&jit, "outer", "inner").unwrap());
    let caught = catch_unwind(AssertUnwindSafe(|| call(&outer, "outer", 77)));
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&77_i64));
}

#[test]
fn each_thread_has_its_own_copy_of_a_variable_of_another_module() {
    let jit = checked_jit();
    let _variable = load(&jit, "@v = thread_local global i64 7");
    let text = "@v = external dso_local thread_local(localexec) global i64
        define i64 @swap(i64 %n) { %old = load i64, ptr @v  store i64 %n, ptr @v  ret i64 %old }";
    let code = load(&jit, text);
    assert_eq!(call(&code, "swap", 1), 7);
    std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(call(&code, "swap", 2), 7)));
    assert_eq!(call(&code, "swap", 3), 1);
}

#[test]
fn what_cannot_be_linked_is_refused_by_name() {
    let refusal = |text: &'static str| checked_jit().compile(Module::parse(text).unwrap()).unwrap_err().to_string();
    let ifunc = "@f = ifunc void (), ptr @pick\ndefine ptr @pick() { ret ptr null }";
    assert!(refusal(ifunc).contains("@f is an ifunc"));
    let of_host = "@environ = external thread_local global ptr\ndefine ptr @f() { ret ptr @environ }";
    assert!(refusal(of_host).contains("a thread-local variable of the host"));
    assert!(refusal("@v = constant i64 9, section \".eh_frame\"").contains("`.eh_frame`"));
    assert!(refusal("target triple = \"mips-linux-gnu\"").contains("`mips`"));
}
