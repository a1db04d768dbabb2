; Comparing a stale pointer with null is allowed, but not loading through one, even after an offset and a merge.
; refuse:
; check: case.ll:19:
; check: unrelocated reference

define i64 @f(ptr addrspace(1) %object, ptr %callee, i1 %collects) gc "statepoint-example" {
entry:
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  br i1 %collects, label %call, label %join
call:
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
      ptr elementtype(void ()) %callee, i32 0, i32 0, i32 0, i32 0)
  %is.null = icmp eq ptr addrspace(1) %object, null
  br label %join
join:
  %merged = phi ptr addrspace(1) [ %field, %entry ], [ %field, %call ]
  %next = getelementptr i8, ptr addrspace(1) %merged, i64 8
  ; The fault is on the next line.
  %value = load i64, ptr addrspace(1) %next
  ret i64 %value
}
