; refuse:
; check: case.ll:9:
; check: whose type has no reference there

declare void @keep(ptr)

define void @f(ptr addrspace(1) %object) gc "statepoint-example" {
  %bytes = alloca [16 x i8], align 8
  store ptr addrspace(1) %object, ptr %bytes
  call void @keep(ptr %bytes)
  ret void
}
