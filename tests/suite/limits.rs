//! Small inputs that ask for very much: each is refused, or gets an output in proportion to it.

use crate::support::{Run, Workspace, for_each_target};

/// Functions of which each calls the one before it so many times.
fn inlining_chain(length: usize, calls: usize) -> String {
    let link = |index: usize| {
        let calls = format!("  call void @f{}()\n", index - 1).repeat(calls);
        format!("define void @f{index}() alwaysinline {{\n  fence seq_cst\n{calls}  ret void\n}}\n")
    };
    "declare void @f0()\n".to_owned() + &(1..=length).map(link).collect::<String>()
}

/// How many bodies the last function of a chain holds after inlining, its own included.
fn inlined_bodies(length: usize, calls: usize) -> usize {
    let workspace = Workspace::new(cairn::targets()[0]);
    workspace.write("chain.ll", inlining_chain(length, calls));
    let text = workspace.cairn().args(["opt", "--passes=always-inline", "chain.ll"]).succeed();
    text.rsplit("define ").next().unwrap().matches("fence").count()
}

#[test]
fn nested_inlining_is_bounded() {
    assert_eq!(inlined_bodies(8, 2), 255);
    assert_eq!(inlined_bodies(100, 1), 33);
    assert!(inlined_bodies(20, 2) < 10_000);
}

#[test]
fn a_huge_value_is_refused_wherever_it_is() {
    let bodies = [
        "%v = load volatile T, ptr %p",
        "store T zeroinitializer, ptr %p",
        "call void %p(T undef)",
        "%v = call T %p()",
        "call void %p() [ \"deopt\"(T zeroinitializer) ]",
        "%v = insertvalue T undef, ptr addrspace(1) null, 7\n store T %v, ptr %p",
        "br label %b\nb: %v = phi T [ undef, %0 ]\n %w = extractvalue T %v, 7\n store ptr addrspace(1) %w, ptr %p",
    ];
    for_each_target(|workspace| {
        for body in bodies.map(|body| body.replace('T', "[1000000000 x ptr addrspace(1)]")) {
            workspace
                .write("huge.ll", format!("define void @f(ptr %p) gc \"statepoint-example\" {{\n{body}\nret void }}"));
            let message = workspace.compiler().arg("huge.ll").fail();
            assert!(message.starts_with("huge.ll:") && message.contains("too large"), "{body}\n{message}");
        }
    });
}
