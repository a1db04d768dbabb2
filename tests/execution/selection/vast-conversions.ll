; Integers of more than 128 bits become floats, rounded once, and come back.
; expect: 0x1p+200 0x1.0000000000001p+200 -0x1.8p+1 inf 0x1p+255
; expect: 3 0 -5 1

@halfway = global i256 1606938044258990453947923680586147734807949174969684883144704
@small = global i256 -3
@least = global i256 -57896044618658097711785492504343953926634992332820282019728792003956564819968
@large = global double 0x4BE8000000000000
@fraction = global float -5.5
@floats = private constant [16 x i8] c"%a %a %a %a %a\0A\00"
@integers = private constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %halfway = load i256, ptr @halfway
  %even = uitofp i256 %halfway to double
  %above = add i256 %halfway, 1
  %up = sitofp i256 %above to double
  %small = load i256, ptr @small
  %three = sitofp i256 %small to double
  %single = uitofp i256 %halfway to float
  %infinite = fpext float %single to double
  %least = load i256, ptr @least
  %top = uitofp i256 %least to double
  call i32 (ptr, ...) @printf(ptr @floats, double %even, double %up, double %three, double %infinite, double %top)

  %large = load double, ptr @large
  %whole = fptoui double %large to i200
  %lowered = lshr i200 %whole, 190
  %high = trunc i200 %lowered to i64
  %low = trunc i200 %whole to i64
  %fraction = load float, ptr @fraction
  %cut = fptosi float %fraction to i129
  %five = trunc i129 %cut to i64
  %sign.bit = lshr i129 %cut, 128
  %sign = trunc i129 %sign.bit to i64
  call i32 (ptr, ...) @printf(ptr @integers, i64 %high, i64 %low, i64 %five, i64 %sign)
  ret i32 0
}
