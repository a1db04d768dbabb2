; The side for a constant is dropped even without optimisation, since a variable can't be its immediate.
; compile: -O0
; check: general
define void @f(i32 %x) noinline optnone {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %special, label %usual
special:
  call void asm sideeffect ".long ${0:c}", "i"(i32 %x)
  ret void
usual:
  call void @general(i32 %x)
  ret void
}
declare void @general(i32)
