; targets: aarch64
; expect: written
; expect: 16777216 42 1 12 3 8 305419896
@format = private constant [29 x i8] c"%ld %ld %ld %ld %ld %ld %ld\0A\00"
@line = private constant [8 x i8] c"written\0A"
@cell = internal global i64 40
declare i32 @printf(ptr, ...)

define i32 @main() {
  %swapped = call i64 asm "rev ${0:w}, ${1:w} // only the low half", "=r,r"(i64 1)
  %update = call {i64, i32} asm "1: ldxr $0, $2; add $0, $0, $3; stxr ${1:w}, $0, $2; cbnz ${1:w}, 1b",
                                "=&r,=&r,=*Q,Ir,*Q"(ptr elementtype(i64) @cell, i64 2, ptr elementtype(i64) @cell)
  %cell = load i64, ptr @cell
  %flag = call i32 asm "cmp $1, $2", "={@cccc},r,r"(i64 1, i64 2)
  %below = zext i32 %flag to i64
  %sum = call i64 asm "mov $0, #0; mov x19, 4\0Aagain${:uid}: add $0, $0, #3; sub x19, x19, #1; cmp x19, #0; bne again${:uid}",
                      "=r,~{x19}"()
  %root = call double asm "fsqrt ${0:d}, ${1:d}", "=w,w"(double 9.0)
  %three = fptosi double %root to i64
  %count = call i64 asm sideeffect "svc #0", "={x0},{x8},0,{x1},{x2},~{memory}"(i64 64, i64 1, ptr @line, i64 8)
  %kept = call i64 asm "mov $0, x16", "=r,{x16}"(i64 305419896)
  call i32 (ptr, ...) @printf(ptr @format, i64 %swapped, i64 %cell, i64 %below, i64 %sum, i64 %three, i64 %count, i64 %kept)
  ret i32 0
}
