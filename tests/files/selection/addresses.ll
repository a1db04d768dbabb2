; An address absorbs its index, scale and offset, from another block too, and an extension goes into its load.
; targets: x86_64
; compile: -O2
; check: movsbq 12(%rdi,%rsi,4), %rax
; check: addl $5, 8(%rdi)
; not: lea

define i64 @element(ptr %base, i64 %index, i1 %wanted) {
entry:
  %at = getelementptr i32, ptr %base, i64 %index
  %field = getelementptr i8, ptr %at, i64 12
  br i1 %wanted, label %read, label %skip
read:
  %byte = load i8, ptr %field
  %wide = sext i8 %byte to i64
  ret i64 %wide
skip:
  ret i64 0
}

define void @bump(ptr %base) {
  %at = getelementptr i8, ptr %base, i64 8
  %old = load i32, ptr %at
  %new = add i32 %old, 5
  store i32 %new, ptr %at
  ret void
}
