; A copy that may collect gets bases and offsets, and attributes that a moving collector makes untrue are dropped.
; opt: --passes=rewrite-statepoints-for-gc
; check: @__llvm_memcpy_element_unordered_atomic_safepoint_8, i32 5, i32 0, ptr addrspace(1) %v0, i64 24, ptr addrspace(1) %v1, i64 0, i64 %v2
; not: noalias

define void @f(ptr addrspace(1) noalias %to, ptr addrspace(1) %from, i64 %size) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %to, i64 24
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i64(ptr addrspace(1) align 8 %field, ptr addrspace(1) align 8 %from, i64 %size, i32 8)
  ret void
}
