; Operands on the x87 stack. Ten rounds would overflow it if any were left there.
; targets: x86_64
; expect: 0.7854 12.0 1.0 0.0 3

@format = constant [24 x i8] c"%.4Lf %.1f %.1f %.1f %d\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %cell = alloca i32
  br label %round
round:
  %n = phi i32 [ 0, %entry ], [ %next, %round ]
  %two = fpext double 2.0 to x86_fp80
  %angle = call x86_fp80 asm "fpatan", "={st},0,{st(1)},~{st(1)}"(x86_fp80 %two, x86_fp80 %two)
  %scaled = call double asm "fscale", "={st},0,{st(1)}"(double 3.0, float 2.0)
  %both = call { double, double } asm "fsincos", "={st},={st(1)},0"(double 0.0)
  call void asm "fistpl $0", "=*m,{st},~{st}"(ptr elementtype(i32) %cell, double 2.75)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %round, label %done
done:
  %cosine = extractvalue { double, double } %both, 0
  %sine = extractvalue { double, double } %both, 1
  %rounded = load i32, ptr %cell
  call i32 (ptr, ...) @printf(ptr @format, x86_fp80 %angle, double %scaled, double %cosine, double %sine, i32 %rounded)
  ret i32 0
}
