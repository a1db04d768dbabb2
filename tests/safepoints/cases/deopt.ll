; A guard that holds costs nothing. One that fails calls the runtime with its arguments, and an inlined call's deopt
; state follows that of the call that it was inlined at.
; prints: deopt 1 2 0.5 7 7 40

declare void @inspect()
declare void @exit(i32)

define void @__llvm_deoptimize(i64 %reason) {
  call void @print(i64 %reason)
  call void @exit(i32 0)
  unreachable
}

define internal void @inner(ptr addrspace(1) %cell) alwaysinline gc "statepoint-example" {
  %state = insertvalue { double, ptr addrspace(1) } { double 0.5, ptr addrspace(1) null }, ptr addrspace(1) %cell, 1
  call void @inspect() "statepoint-id"="77" [ "deopt"({ double, ptr addrspace(1) } %state) ]
  ret void
}

define void @run() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @allocate(i64 7)
  %is.cell = icmp ne ptr addrspace(1) %cell, null
  call void (i1, ...) @llvm.experimental.guard(i1 %is.cell, i64 30) [ "deopt"(ptr addrspace(1) %cell) ]
  call void @inner(ptr addrspace(1) %cell) [ "deopt"(i32 1, i64 2) ]
  call void @show(ptr addrspace(1) %cell, i64 0)
  %is.null = icmp eq ptr addrspace(1) %cell, null
  call void (i1, ...) @llvm.experimental.guard(i1 %is.null, i64 40) [ "deopt"(ptr addrspace(1) %cell) ]
  ret void
}
