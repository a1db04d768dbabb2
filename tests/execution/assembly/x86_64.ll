; targets: x86_64
; expect: 9 5 1 42 7 12 15 1 3 2 11 97
@format = private constant [49 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\0A\00"
@cell = internal global i64 40
declare i32 @printf(ptr, ...)

define internal i64 @eleven() { ret i64 11 }

define i32 @main() {
  %max = call i64 asm "cmp $1, $0\0Acmovb $1, $0", "=r,r,0,~{flags}"(i64 9, i64 4)
  %pair = call {i64, i64} asm "mulq $3", "={ax},={dx},0,rm"(i64 -1, i64 6)
  %high = extractvalue {i64, i64} %pair, 1
  %leaves = call i32 asm "xchg$(q$|$) $(%$|$)rbx, %rsi; cpuid; xchg %rbx, %rsi", "={ax},0,~{cx},~{dx},~{si}"(i32 0)
  %any = icmp ugt i32 %leaves, 0
  %has = zext i1 %any to i64
  call void asm "lock addq $1, $0 # atomically", "=*m,er,*m"(ptr elementtype(i64) @cell, i64 2, ptr elementtype(i64) @cell)
  %cell = load i64, ptr @cell
  %byte = call i64 asm "movzbl ${1:b}, ${0:k}", "=&r,q"(i64 263)
  %sum = call i64 asm "xor $0, $0; mov $$4, %ecx\0A.p2align 5\0A1: add $$3, $0; dec %ecx; jnz 1b", "=r,~{ecx}"()
  %intel = call i64 asm inteldialect "lea $0, [$1 + 2*$1]\0Aadd $0, qword ptr [$2]\0Asub $0, 42", "=&r,r,r"(i64 5, ptr @cell)
  %flag = call i8 asm "cmpq $2, $1", "={@ccs},r,i"(i64 1, i64 2)
  %sign = zext i8 %flag to i64
  %root = call double asm "sqrtsd $1, $0", "=x,x"(double 9.0)
  %three = fptosi double %root to i64
  %second = call i64 asm "leaq ${2:c}($1), $0", "=r|r,r|r,I|i"(i64 -98, i64 100)
  %called = call i64 asm alignstack "call ${1:P}", "={ax},i"(ptr @eleven)
  %raw = call i64 asm ".byte 0xb8; .long 'a'", "={ax}"()
  call i32 (ptr, ...) @printf(ptr @format, i64 %max, i64 %high, i64 %has, i64 %cell, i64 %byte, i64 %sum, i64 %intel,
                              i64 %sign, i64 %three, i64 %second, i64 %called, i64 %raw)
  ret i32 0
}
