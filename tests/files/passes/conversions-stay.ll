; The address of an object is not the same before and after a safepoint.
; opt: --passes=early-cse
; check: ptrtoint
; check: call void @collect()
; check: ptrtoint

declare void @collect()

define i64 @moved.by(ptr addrspace(1) %object) gc "statepoint-example" {
  %before = ptrtoint ptr addrspace(1) %object to i64
  call void @collect()
  %after = ptrtoint ptr addrspace(1) %object to i64
  %distance = sub i64 %after, %before
  ret i64 %distance
}
