; The callee may come from another compiler, which would look for the vector in one register.
; targets: x86_64
; refuse: -mattr=+avx
; check: passing <8 x float> by value
define void @f(ptr %callee) {
  call void %callee(<8 x float> zeroinitializer)
  ret void
}
