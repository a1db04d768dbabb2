; targets: riscv64
; expect: 37 -5 40 42 6.25 7 110 211 12
@format = private constant [34 x i8] c"%ld %ld %d %d %g %ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i64 @choose(i64 %key) noinline {
entry:
  %more = callbr i64 asm "addi $0, $1, 10; beqz $1, ${2:l}; li t0, 1; beq $1, t0, ${3:l}", "=&r,r,!i,!i,~{x5}"(i64 %key)
          to label %done [label %zero, label %one]
zero:
  br label %done
one:
  br label %done
done:
  %bonus = phi i64 [0, %entry], [100, %zero], [200, %one]
  %sum = add i64 %more, %bonus
  ret i64 %sum
}

define i32 @main() {
  %cell = alloca i32
  store i32 40, ptr %cell
  %sum = call i64 asm "add${2:i} $0, $1, $2", "=r,r,rI"(i64 30, i64 7)
  %negated = call i64 asm "sub $0, ${1:z}, ${2:z}", "=r,rJ,rJ"(i64 0, i64 5)
  %old = call i32 asm sideeffect "amoadd.w.aq $0, $2, $1; fence rw, w", "=r,=*A,r,~{memory}"(ptr elementtype(i32) %cell, i32 2)
  %new = call i32 asm sideeffect "lw $0, $1", "=r,*m"(ptr elementtype(i32) %cell)
  %square = call double asm "fmul.d $0, $1, $1", "=f,f"(double 2.5)
  %fixed = call i64 asm "mv a0, a7", "={x10},{x17}"(i64 7)
  %a = call i64 @choose(i64 0)
  %b = call i64 @choose(i64 1)
  %c = call i64 @choose(i64 2)
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum, i64 %negated, i32 %old, i32 %new, double %square, i64 %fixed, i64 %a, i64 %b, i64 %c)
  ret i32 0
}
