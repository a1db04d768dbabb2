; Words that are extended already stay so through bitwise operations and around a loop.
; targets: riscv64
; compile: -O2
; check: addiw
; not: sext.w

define signext i32 @count(ptr %words, i32 signext %limit) {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %bits = phi i32 [%limit, %entry], [%mixed, %loop]
  %wide = sext i32 %index to i64
  %place = getelementptr i32, ptr %words, i64 %wide
  %word = load i32, ptr %place
  %mixed = xor i32 %bits, %word
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, %mixed
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}
