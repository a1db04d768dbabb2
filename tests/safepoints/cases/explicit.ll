; A statepoint is believed about bases: here a loaded pointer is derived, and the result of a getelementptr is a base.
; prints: 1 1 3 2

@interior = global ptr addrspace(1) null

define void @run() gc "statepoint-example" {
  %a = call ptr addrspace(1) @allocate(i64 1)
  %b = call ptr addrspace(1) @allocate(i64 2)
  %field = getelementptr i8, ptr addrspace(1) %a, i64 8
  store volatile ptr addrspace(1) %field, ptr @interior
  %loaded = load volatile ptr addrspace(1), ptr @interior
  %from = ptrtoint ptr addrspace(1) %a to i64
  %to = ptrtoint ptr addrspace(1) %b to i64
  %distance = sub i64 %to, %from
  %neighbour = getelementptr i8, ptr addrspace(1) %a, i64 %distance
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0,
      ptr elementtype(ptr addrspace(1) (i64)) @allocate, i32 1, i32 0, i64 3, i32 0, i32 0)
      [ "deopt"(ptr addrspace(1) %loaded), "gc-live"(ptr addrspace(1) %a, ptr addrspace(1) %loaded, ptr addrspace(1) %neighbour) ]
  %c = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %token)
  %a.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %loaded.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  %b.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 2)
  call void @collect()
  call void @collect()
  call void @show(ptr addrspace(1) %a.moved, i64 0)
  call void @show(ptr addrspace(1) %loaded.moved, i64 8)
  call void @show(ptr addrspace(1) %c, i64 0)
  call void @show(ptr addrspace(1) %b.moved, i64 0)
  ret void
}
