; refuse:
; check: case.ll:8:
; check: only if it has a constant size

declare void @keep(ptr)

define void @f(i64 %count) gc "statepoint-example" {
  %roots = alloca ptr addrspace(1), i64 %count
  call void @keep(ptr %roots)
  ret void
}
