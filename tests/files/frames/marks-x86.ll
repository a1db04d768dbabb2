; targets: x86_64
; compile: -O2
; check: f:
; check: endbr64
; check: callq setjmp
; check: endbr64
; check: jmpq *
; check: endbr64
; inspect: llvm-readelf-22 --notes
; check: x86 feature: IBT, SHSTK

@place = global ptr blockaddress(@f, %there)

declare i32 @setjmp(ptr) returns_twice

define i32 @f(ptr %buffer, ptr %to) {
  %again = call i32 @setjmp(ptr %buffer)
  indirectbr ptr %to, [label %there, label %other]
there:
  ret i32 %again
other:
  ret i32 0
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
