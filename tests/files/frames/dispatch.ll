; Each handler gets its own copy of the indirect jump.
; targets: x86_64
; compile: -O2
; check: jmpq *
; check: jmpq *
; check: jmpq *

@handlers = constant [3 x ptr] [ptr blockaddress(@run, %a), ptr blockaddress(@run, %b), ptr blockaddress(@run, %end)]

declare void @first()
declare void @second()

define void @run(ptr %code) {
entry:
  br label %dispatch
dispatch:
  %pc = phi ptr [%code, %entry], [%next, %a], [%next, %b]
  %next = getelementptr ptr, ptr %pc, i64 1
  %handler = load ptr, ptr %pc
  indirectbr ptr %handler, [label %a, label %b, label %end]
a:
  call void @first()
  br label %dispatch
b:
  call void @second()
  br label %dispatch
end:
  ret void
}
