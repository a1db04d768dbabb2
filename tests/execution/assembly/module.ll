; targets: x86_64
; expect: 42 hello
module asm ".globl answer; .type answer, @function"
module asm ".pushsection .rodata; .p2align 3"
module asm "greeting: .asciz \22hel\5C154o\22; .popsection"
module asm ".intel_syntax noprefix"
module asm "answer: mov eax, 40; jmp 1f; ud2; 1: add eax, edi; ret"
module asm ".att_syntax"
@format = private constant [7 x i8] c"%d %s\0A\00"
@greeting = external dso_local constant i8
declare dso_local i32 @answer(i32)
declare i32 @printf(ptr, ...)

define i32 @main() {
  %answer = call i32 @answer(i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %answer, ptr @greeting)
  ret i32 0
}
