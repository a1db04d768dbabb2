; `fp128` keeps its 113 bits through arithmetic, conversions and comparisons, in a register or in two words.
; expect: 3ffd5555555555555555555555555555
; expect: bffd5555555555555555555555555555
; expect: 3ffd5555555555555555555555555555
; expect: 403efffffffffffffffe000000000000
; expect: 3ffd5555555555555000000000000000
; expect: fffffffffffffff00000000000000000
; expect: 00000000000000000000000000000005
@format = private constant [14 x i8] c"%016lx%016lx\0A\00"
declare i32 @printf(ptr, ...)

define void @show_bits(i128 %bits) noinline {
  %shifted = lshr i128 %bits, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %bits to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low)
  ret void
}

define void @show(fp128 %value) noinline {
  %bits = bitcast fp128 %value to i128
  call void @show_bits(i128 %bits)
  ret void
}

define void @compute(i32 %one, float %three, i64 %ones, i128 %large) noinline {
  %dividend = sitofp i32 %one to fp128
  %divisor = fpext float %three to fp128
  %third = fdiv fp128 %dividend, %divisor
  call void @show(fp128 %third)
  %negated = fneg fp128 %third
  call void @show(fp128 %negated)
  %positive = call fp128 @llvm.copysign.f128(fp128 %negated, fp128 %divisor)
  call void @show(fp128 %positive)
  %unsigned = uitofp i64 %ones to fp128
  call void @show(fp128 %unsigned)
  %double = fptrunc fp128 %third to double
  %rounded = fpext double %double to fp128
  call void @show(fp128 %rounded)
  %real = sitofp i128 %large to fp128
  %integer = fptosi fp128 %real to i128
  call void @show_bits(i128 %integer)
  %less = fcmp olt fp128 %rounded, %third
  %equal = fcmp ueq fp128 %rounded, %third
  %ordered = fcmp ord fp128 %third, %negated
  %first = zext i1 %less to i128
  %second = select i1 %equal, i128 2, i128 0
  %last = select i1 %ordered, i128 4, i128 0
  %two = or i128 %first, %second
  %all = or i128 %two, %last
  call void @show_bits(i128 %all)
  ret void
}

define i32 @main() {
  call void @compute(i32 1, float 3.0, i64 -1, i128 -295147905179352825856)
  ret i32 0
}
