; No floating-point register survives a call. The value is stored once, and an addition reads it from its slot.
; targets: x86_64
; compile: -O2
; check: # spill
; check: callq first
; check: callq second
; check: addsd 0(%rsp), %xmm0
; stats: splits around calls
; stats: spills of a stored value removed
; stats: spill slots that serve several pieces
; stats: reloads folded

declare void @first()
declare double @second()

define double @across(ptr %p) {
  %value = load volatile double, ptr %p
  store volatile double %value, ptr %p
  call void @first()
  store volatile double %value, ptr %p
  store volatile double %value, ptr %p
  %other = call double @second()
  %sum = fadd double %other, %value
  ret double %sum
}
