; x86_fp80 keeps all 64 bits of its significand, and is returned on the x87 stack, which no unused result may fill.
; targets: x86_64
; expect: 18446744073709551615.00
; expect: 18446744073709551614.00
; expect: -2.25
; expect: 1.50
; expect: -7.00
; expect: 2.00
; expect: 7.50
; expect: 18446744073709551614 -7 1

@real = constant [7 x i8] c"%.2Lf\0A\00"
@whole = constant [11 x i8] c"%lu %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare {x86_fp80, x86_fp80} @conjl(ptr byval({x86_fp80, x86_fp80}) align 16)

define void @show(x86_fp80 %x) noinline {
  call i32 (ptr, ...) @printf(ptr @real, x86_fp80 %x)
  ret void
}

define x86_fp80 @widen(double %x) noinline {
  %wide = fpext double %x to x86_fp80
  ret x86_fp80 %wide
}

define {x86_fp80, x86_fp80} @conjugate(x86_fp80 %re, x86_fp80 %im) noinline {
  %z = alloca [2 x x86_fp80]
  %second = getelementptr x86_fp80, ptr %z, i64 1
  store x86_fp80 %re, ptr %z
  store x86_fp80 %im, ptr %second
  %result = call {x86_fp80, x86_fp80} @conjl(ptr byval({x86_fp80, x86_fp80}) align 16 %z)
  ret {x86_fp80, x86_fp80} %result
}

define i32 @main(i32 %count) {
entry:
  br label %discard
discard:
  %turn = phi i32 [0, %entry], [%next, %discard]
  call x86_fp80 @widen(double 1.0)
  %next = add i32 %turn, 1
  %is_done = icmp eq i32 %next, 10
  br i1 %is_done, label %compute, label %discard
compute:
  %minus_one = sub i32 0, %count
  %all_ones = sext i32 %minus_one to i64
  %largest = uitofp i64 %all_ones to x86_fp80
  call void @show(x86_fp80 %largest)
  %one = sitofp i32 %count to x86_fp80
  %smaller = fsub x86_fp80 %largest, %one
  call void @show(x86_fp80 %smaller)
  %nine = call x86_fp80 @widen(double 9.0)
  %minus_four = call x86_fp80 @widen(double -4.0)
  %quotient = fdiv x86_fp80 %nine, %minus_four
  call void @show(x86_fp80 %quotient)
  %positive = call x86_fp80 @llvm.copysign.f80(x86_fp80 %quotient, x86_fp80 %nine)
  %root = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %positive)
  call void @show(x86_fp80 %root)
  %product = fmul x86_fp80 %root, %minus_four
  %negative = fsub x86_fp80 %product, %root
  %rounded = call x86_fp80 @llvm.ceil.f80(x86_fp80 %negative)
  call void @show(x86_fp80 %rounded)
  %two = fadd x86_fp80 %one, %one
  %z = call {x86_fp80, x86_fp80} @conjugate(x86_fp80 %two, x86_fp80 %negative)
  %re = extractvalue {x86_fp80, x86_fp80} %z, 0
  %im = extractvalue {x86_fp80, x86_fp80} %z, 1
  call void @show(x86_fp80 %re)
  call void @show(x86_fp80 %im)
  %unsigned = fptoui x86_fp80 %smaller to i64
  %signed = fptosi x86_fp80 %negative to i32
  %is_less = fcmp olt x86_fp80 %smaller, %largest
  %less = zext i1 %is_less to i32
  call i32 (ptr, ...) @printf(ptr @whole, i64 %unsigned, i32 %signed, i32 %less)
  ret i32 0
}

declare x86_fp80 @llvm.copysign.f80(x86_fp80, x86_fp80)
declare x86_fp80 @llvm.sqrt.f80(x86_fp80)
declare x86_fp80 @llvm.ceil.f80(x86_fp80)
