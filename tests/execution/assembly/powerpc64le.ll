; targets: powerpc64le
; expect: written
; expect: 7 9 42 12 3 8
@format = private constant [25 x i8] c"%ld %ld %ld %ld %ld %ld\0A\00"
@line = private constant [8 x i8] c"written\0A"
@cell = internal global i64 40
declare i32 @printf(ptr, ...)

define i32 @main() {
  %seven = call i64 asm "add${2:I} $0, $1, $2", "=r,b,rI"(i64 3, i64 4)
  %nine = call i64 asm "add${2:I} $0, $1, $2", "=r,b,rI"(i64 2, i64 %seven)
  %new = call i64 asm "1: ldarx $0, ${1:y}; addi $0, $0, 2; stdcx. $0, ${1:y}; bne- 1b",
                      "=&r,=*Z,*Z,~{cr0}"(ptr elementtype(i64) @cell, ptr elementtype(i64) @cell)
  %cell = call i64 asm "ld${1:U}${1:X} $0, $1", "=r,*m"(ptr elementtype(i64) @cell)
  %shifted = call i64 asm "li r14, 3; sldi $0, %r14, 2", "=r,~{r14}"()
  %root = call double asm "fsqrt $0, $1", "=d,d"(double 9.0)
  %three = fptosi double %root to i64
  %outcome = call {i64, i64} asm sideeffect "sc", "={r0},={r3},0,1,{r4},{r5},~{r4},~{r5},~{r6},~{r7},~{r8},~{r9},~{r10},~{r11},~{r12},~{ctr}"
                                            (i64 4, i64 1, ptr @line, i64 8)
  %count = extractvalue {i64, i64} %outcome, 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %seven, i64 %nine, i64 %cell, i64 %shifted, i64 %three, i64 %count)
  ret i32 0
}
