; An inline cache's miss may collect: what is live after a patchpoint moves, and so do its live values.
; prints: 1 2 3 1 2 3

define void @run() gc "statepoint-example" {
  %a = call ptr addrspace(1) @allocate(i64 1)
  %b = call ptr addrspace(1) @allocate(i64 2)
  %only.recorded = call ptr addrspace(1) @allocate(i64 9)
  %field = getelementptr i8, ptr addrspace(1) %b, i64 8
  %c = call ptr addrspace(1) (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.p1(i64 1, i32 48, ptr @allocate, i32 1,
      i64 3, ptr addrspace(1) %only.recorded, ptr addrspace(1) %field)
  call void @show(ptr addrspace(1) %a, i64 0)
  call void @show(ptr addrspace(1) %field, i64 8)
  call void @show(ptr addrspace(1) %c, i64 0)
  call anyregcc void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 32, ptr null, i32 1, ptr addrspace(1) %a)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 3, i32 64, ptr @collect, i32 0, ptr addrspace(1) %a)
  call void @show(ptr addrspace(1) %a, i64 0)
  call void @show(ptr addrspace(1) %b, i64 0)
  call void @show(ptr addrspace(1) %c, i64 0)
  ret void
}
