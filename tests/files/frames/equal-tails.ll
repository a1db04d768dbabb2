; The two arms share what they end in.
; targets: x86_64
; compile: -O2
; check: callq left
; check: jmp
; check: callq right
; check: callq report

declare void @left()
declare void @right()
declare void @report(i32, i32)
declare void @finish()

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @left()
  call void @report(i32 1, i32 2)
  br label %join
b:
  call void @right()
  call void @report(i32 1, i32 2)
  br label %join
join:
  call void @finish()
  ret void
}
