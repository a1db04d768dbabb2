; Operands in the frame take no register, so there is room for them when nearly all are clobbered.
; targets: x86_64
; expect: 7 11 18

@format = constant [13 x i8] c"%ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %pair = alloca [2 x i64]
  %sum = alloca i64
  %second = getelementptr i64, ptr %pair, i64 1
  %seven = call i64 asm "", "=r,0"(i64 7)
  call void asm "movq $$7, $0; movq $$11, ${0:H}; movq $1, %rax; addq $3, %rax; movq %rax, $2",
    "=*m,=*m,=*m,imr,~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"
    (ptr elementtype(i64) %pair, ptr elementtype(i64) %second, ptr elementtype(i64) %sum, i64 %seven)
  %a = load i64, ptr %pair
  %b = load i64, ptr %second
  %c = load i64, ptr %sum
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c)
  ret i32 0
}
