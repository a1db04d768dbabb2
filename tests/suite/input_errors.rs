//! Wrong or unsupported input gets a message with its place and its cause.

use crate::input::reprint;

/// Each case is a cause, and text in which `§` marks the place.
fn assert_refused(cases: &[(&str, &str)], complete: impl Fn(&str) -> String) {
    for (cause, text) in cases {
        let marked = complete(text);
        let error = reprint(marked.replace('§', "")).expect_err(text);
        assert!(error.message().contains(cause), "{text}\n{error}");
        assert_eq!(Some(error.span().0 as usize), marked.find('§'), "{text}\n{error}");
    }
}

#[test]
fn mistakes_in_a_module() {
    let cases = [
        ("expected a top-level entity", "§#include <stdio.h>"),
        ("end of the file", "define void @f() {\n  ret§"),
        ("unterminated string", "@s = global [1 x i8] c§\"a"),
        ("undefined global @b", "@a = global ptr §@b"),
        ("undefined type %t", "@a = external global §%t"),
        ("defined twice", "@a = global i8 0\ndeclare void §@a()"),
        ("nested more than", "§%t = type { i8, %t }"),
        ("too large", "@a = global §[2305843009213693952 x i64] zeroinitializer"),
        ("too large", "§@a = constant [4294967296 x i8] zeroinitializer"),
        ("don't match the type [2 x i8]", "@a = global [2 x i8] §[i8 1]"),
        ("a value of the type float", "@a = global float §0x3FB999999999999A"),
        ("a value of the type float", "@a = global float §1.0e60"),
        ("a value of the type float", "@a = global float §1.0e-60"),
        ("a value of the type float", "@a = global float §f0x3"),
        ("from 1 to 65536 bits", "@a = external global §i65537"),
        ("<65536 x i2047>", "@a = external global §<65536 x i2047>"),
        ("power of two", "@a = global i8 0, align §3"),
        ("cycle of aliases", "§@a = alias i8, ptr @a"),
        ("can't have internal linkage", "§declare internal void @f()"),
        ("a known attribute", "attributes #0 = { nounwind §shiny }"),
        ("undefined block %b", "@a = global ptr blockaddress(@f, %b)\n§define void @f() { ret void }"),
    ];
    assert_refused(&cases, str::to_owned);
}

#[test]
fn what_is_not_supported_is_named() {
    let cases = [
        ("big-endian", "§target datalayout = \"E\""),
        ("64 bits wide", "§target datalayout = \"e-p:32:32\""),
        ("typed pointers", "declare void @f(i8§*)"),
        ("typed pointers", "declare void @f(i8 §*)"),
        ("typed pointers", "@a = external global void ()§*"),
        ("scalable vector", "declare void @f(§<vscale x 4 x i32>)"),
        ("`inalloca`", "declare void @f(ptr §inalloca(i8))"),
        ("`!kcfi_type`", "declare §!kcfi_type !0 void @f()"),
        ("\"funclet\"", "define void @f() { §call void @f() [ \"funclet\"() ]\n ret void }"),
        ("elementwise", "define void @f() { §atomicrmw elementwise add ptr null, <2 x i8> undef seq_cst\n ret void }"),
        ("Windows exception", "define void @f() { §cleanupret from none unwind to caller }"),
    ];
    assert_refused(&cases, str::to_owned);
}

#[test]
fn mistakes_in_a_function() {
    let cases = [
        ("undefined value %y", "add i32 %x, §%y"),
        ("undefined block %b", "br label §%b\na:"),
        ("type i32, but is used as i64", "add i64 §%x, 1"),
        ("type i1, but is used as i8", "add i8 §%y, 1\n%y = and i1 %c, %c"),
        ("already stands for", "§%x = add i32 1, 1"),
        ("can't have a name", "§%y = store i8 0, ptr null"),
        ("no terminator", "add i32 1, 1\n§b:"),
        ("invalid operand types (i32, i32) for `fadd`", "§fadd i32 %x, %x"),
        ("can't convert the type i32 to i8", "§zext i32 %x to i8"),
        ("invalid `getelementptr`", "§getelementptr { i8 }, ptr null, i32 0, i32 1"),
        ("invalid indices", "§shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>"),
        ("invalid ordering", "§load atomic i8, ptr null release, align 1"),
        ("too large", "§alloca i64, i64 1125899906842624"),
        ("result type, void", "§ret i32 %x\nb:"),
        ("same value", "§switch i32 %x, label %b [ i32 1, label %b i32 1, label %b ]\nb:"),
        ("entry block", "§br label %entry\nb:"),
        ("does not dominate", "§%y = add i32 %y, 1"),
        ("does not dominate", "br i1 %c, label %a, label %b\na: %y = add i32 1, 1\nbr label %b\nb: §add i32 %y, 1"),
        ("one incoming value", "br i1 %c, label %a, label %b\na: br label %b\nb: §phi i8 [ 0, %a ]"),
        ("one incoming value", "br i1 %c, label %b, label %b\nb: §phi i8 [ 0, %entry ], [ 1, %entry ]"),
        ("not a predecessor", "br label %b\nb: §phi i8 [ 0, %b ]"),
        ("phi must come before", "br label %b\nb: add i8 1, 1\n§phi i8 [ 0, %entry ]"),
    ];
    assert_refused(&cases, in_function);
}

#[test]
fn mistakes_in_calls() {
    let cases = [
        ("don't match its signature", "§call void (i8) @g(i32 1)"),
        ("followed by a `ret`", "§musttail call void @f(i32 %x, i1 %c)\nadd i8 1, 1"),
        ("constraints", "§call void asm \"\", \"=r\"()"),
        ("can't have the signature i32 (i32, i1)", "§call i32 @llvm.smax.i32(i32 %x, i1 %c)"),
        ("can't have the signature", "§call ptr @llvm.ptrmask.p0.i32(ptr null, i32 %x)"),
        ("can't have the signature", "§call void @llvm.coro.resume(ptr addrspace(1) null)"),
        ("must be a constant", "§call i32 @llvm.ctlz.i32(i32 %x, i1 %c)"),
        ("unwind to a landing pad", "§invoke void @g() to label %a unwind label %a\na:"),
        (
            "does not dominate",
            "%y = invoke i8 @g() to label %a unwind label %p\np: landingpad token cleanup\nbr label %a\na: §add i8 %y, 1",
        ),
        (
            "fewer arguments",
            "§call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr null, i32 1)",
        ),
        (
            "gc-live",
            "%t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
                i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)
             §call ptr @llvm.experimental.gc.relocate.p0(token %t, i32 0, i32 0)",
        ),
    ];
    assert_refused(&cases, in_function);
}

fn in_function(code: &str) -> String {
    format!("declare void @g()\ndefine void @f(i32 %x, i1 %c) personality ptr @g {{\nentry:\n{code}\nret void\n}}\n")
}

#[test]
fn deep_nesting_is_refused_without_deep_recursion() {
    const DEPTH: usize = 100_000;
    let chain: String = (0..DEPTH).map(|index| format!("%t{index} = type {{ %t{} }}\n", index + 1)).collect();
    let texts = [
        format!("@a = external global {}i8{}", "[1 x ".repeat(DEPTH), "]".repeat(DEPTH)),
        format!("@a = global ptr {}@a{}", "getelementptr (i8, ptr ".repeat(DEPTH), ")".repeat(DEPTH)),
        format!("{chain}%t{DEPTH} = type {{}}"),
    ];
    for text in texts {
        assert!(reprint(text).unwrap_err().message().contains("nested more than 256 deep"));
    }
}

#[test]
fn a_message_shows_its_line_and_column() {
    let text = "; größe\r\n@\"é\" = global\tptr @b\r\n";
    let expected = "a.ll:2:19: error: undefined global @b\n@\"é\" = global ptr @b\n                  ^";
    assert_eq!(reprint(text).unwrap_err().render("a.ll", text.as_bytes()), expected);
}
