; targets: ppc64le
; `ppc_fp128` keeps the 106 bits that two doubles have.
; expect: 0.333333333333333333333333333333
; expect: -9007199254740993.000000000000000000000000000000
; expect: 9007199254740993.000000000000000000000000000000
; expect: 1.414213562373095048801688724210
; expect: 9007199254740993 1 0 1

@real = constant [8 x i8] c"%.30Lf\0A\00"
@integers = constant [14 x i8] c"%ld %d %d %d\0A\00"
@odd = global i64 9007199254740993
@three = global float 3.0

declare i32 @printf(ptr, ...)
declare ppc_fp128 @llvm.fabs.ppcf128(ppc_fp128)
declare ppc_fp128 @llvm.sqrt.ppcf128(ppc_fp128)

define i32 @main() {
  %small = load float, ptr @three
  %three = fpext float %small to ppc_fp128
  %one = fdiv ppc_fp128 %three, %three
  %third = fdiv ppc_fp128 %one, %three
  call i32 (ptr, ...) @printf(ptr @real, ppc_fp128 %third)

  %odd = load i64, ptr @odd
  %exact = sitofp i64 %odd to ppc_fp128
  %negative = fneg ppc_fp128 %exact
  call i32 (ptr, ...) @printf(ptr @real, ppc_fp128 %negative)
  %positive = call ppc_fp128 @llvm.fabs.ppcf128(ppc_fp128 %negative)
  call i32 (ptr, ...) @printf(ptr @real, ppc_fp128 %positive)

  %two = fsub ppc_fp128 %three, %one
  %root = call ppc_fp128 @llvm.sqrt.ppcf128(ppc_fp128 %two)
  call i32 (ptr, ...) @printf(ptr @real, ppc_fp128 %root)

  ; The nearest double differs only in the second half.
  %nearest = fptrunc ppc_fp128 %exact to double
  %even = fpext double %nearest to ppc_fp128
  %back = fptoui ppc_fp128 %positive to i64
  %is_greater = fcmp ogt ppc_fp128 %exact, %even
  %is_equal = fcmp oeq ppc_fp128 %exact, %even
  %is_less = fcmp ule ppc_fp128 %negative, %third
  %greater = zext i1 %is_greater to i32
  %equal = zext i1 %is_equal to i32
  %less = zext i1 %is_less to i32
  call i32 (ptr, ...) @printf(ptr @integers, i64 %back, i32 signext %greater, i32 signext %equal, i32 signext %less)
  ret i32 0
}
