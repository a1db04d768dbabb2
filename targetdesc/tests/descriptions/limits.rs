//! A description that is too deep or too large is refused, with its place.

use std::ops::Range;

use cairn_targetdesc::Description;

use crate::Workshop;

const MANY: usize = 20_000;

fn assert_refused(text: &str, cause: &str) {
    let workshop = Workshop::new();
    let message = Description::read(&workshop.extend(text)).and_then(|read| read.check()).unwrap_err().to_string();
    assert!(message.contains(cause) && message.contains("--> "), "{text:.80} gave {message:.400}");
}

fn lines(range: Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.map(|index| line(index) + "\n").collect()
}

#[test]
fn deep_syntax() {
    for depth in [101, MANY] {
        let nest = |open: &str, inner: &str, close: &str| [&open.repeat(depth), inner, &close.repeat(depth)].concat();
        assert_refused(&format!("defvar x = {};", nest("[", "1", "]")), "nested more than 100");
        assert_refused(&format!("defvar x = {};", nest("", "a", ".b")), "nested more than 100");
        assert_refused(&format!("class C<{} x>;", nest("list<", "int", ">")), "nested more than 100");
        assert_refused(&nest("if 1 then ", "def X;", ""), "nested more than 100");
        assert_refused(&format!("def x : Imm<[{{ {} }}]>;", nest("(", "v", ")")), "a code block has at most");
    }
}

#[test]
fn what_is_left_open_is_parsed_once() {
    assert_refused(&"/* ".repeat(60), "expected");
    assert_refused(&format!("defvar x = {}", "!cond(".repeat(60)), "expected");
}

#[test]
fn long_chains() {
    let classes = lines(1..1000, |index| format!("class C{index} : C{};", index - 1));
    assert_refused(&format!("class C0;\n{classes}def X : C999;"), "a chain of more than");
    let fields = lines(0..1000, |index| format!("int f{index} = 0;"));
    let lets = lines(1..1000, |index| format!("let f{} = f{index};", index - 1));
    assert_refused(&format!("def X {{ {fields}{lets} }}"), "a chain of more than");
}

#[test]
fn large_values() {
    for step in ["[all]", "[all, all]", "!listconcat(all, all)"] {
        assert_refused(&format!("defvar x = !foldl([1], !range(1000), all, next, {step});"), "this value has more");
    }
    assert_refused("def X { bits<100000> wide; }", "a width is from 0 to 256");
}

#[test]
fn endless_work() {
    assert_refused("foreach a = 0...1000000 in foreach b = 0...1000000 in {}", "the description is too large");
    assert_refused("multiclass M { defm a : M; defm b : M; }\ndefm X : M;", "expands itself without end");
}
