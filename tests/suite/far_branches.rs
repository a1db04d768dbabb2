//! Branches at the edge of their range, in code that is made for the purpose.

use std::fmt::Write;

use crate::support::for_each_target;

/// A program whose branch n skips the next `reach` of them, and `padding` bytes with each.
fn overlapping_branches(count: usize, reach: usize, padding: usize) -> String {
    let mut text = String::from("define i32 @walk(i32 %taken, ptr %visits) noinline {\n  br label %b0\n");
    for n in 0..count {
        let far = (n + reach).min(count);
        writeln!(
            text,
            "b{n}:
  atomicrmw add ptr %visits, i32 1 monotonic
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 {n}, i32 {padding}, ptr null, i32 0)
  %c{n} = icmp eq i32 %taken, {n}
  br i1 %c{n}, label %b{far}, label %b{}",
            n + 1
        )
        .unwrap();
    }
    write!(
        text,
        r#"b{count}:
  ret i32 0
}}
@format = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
define i32 @main() {{
entry:
  %visits = alloca i32
  store i32 0, ptr %visits
  br label %loop
loop:
  %n = phi i32 [0, %entry], [%next, %loop]
  call i32 @walk(i32 %n, ptr %visits)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, {count}
  br i1 %more, label %loop, label %done
done:
  %total = load i32, ptr %visits
  call i32 (ptr, ...) @printf(ptr @format, i32 %total)
  ret i32 0
}}"#
    )
    .unwrap();
    text
}

#[test]
fn every_branch_lands_on_its_label() {
    const COUNT: usize = 24;
    const REACH: usize = 3;
    let skipped: usize = (0..COUNT).map(|n| (n + REACH).min(COUNT) - n - 1).sum();
    for_each_target(|workspace| {
        // Twice the padding lies around the range of an 8-bit and of a 16-bit displacement.
        for padding in [44, 48, 52, 56, 16_352, 16_364, 16_384] {
            let printed = workspace.run(&overlapping_branches(COUNT, REACH, padding), &["-O2"]);
            assert_eq!(printed.trim(), (COUNT * COUNT - skipped).to_string(), "with {padding} bytes");
        }
    });
}
