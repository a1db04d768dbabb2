; refuse:
; check: case.ll:8:
; check: a reference is live across a suspend

define ptr @f(ptr %memory, ptr %source) presplitcoroutine gc "statepoint-example" {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %object = load ptr addrspace(1), ptr %source
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %leave [ i8 0, label %resumed ]
resumed:
  store i64 1, ptr addrspace(1) %object
  br label %leave
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
