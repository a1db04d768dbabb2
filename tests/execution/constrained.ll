; One division, rounded up and then, in a vector, down.
; expect: 0x1.5555555555556p-2 0x1.5555555555555p-2 1
@format = private constant [10 x i8] c"%a %a %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() strictfp {
  call void @llvm.set.rounding(i32 2)
  %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.set.rounding(i32 3)
  %lanes = call <2 x double> @llvm.experimental.constrained.fdiv.v2f64(<2 x double> <double 7.0, double 1.0>, <2 x double> splat (double 3.0), metadata !"round.dynamic", metadata !"fpexcept.strict")
  %down = extractelement <2 x double> %lanes, i32 1
  %is_above = call i1 @llvm.experimental.constrained.fcmps.f64(double %up, double %down, metadata !"ogt", metadata !"fpexcept.strict")
  %above = zext i1 %is_above to i32
  call i32 (ptr, ...) @printf(ptr @format, double %up, double %down, i32 %above) strictfp
  ret i32 0
}
