; The frame holds its two entries, one number and its index. Only the handle that is kept needs the heap.

@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

define void @print(i64 %number) nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)

define ptr @count(i64 %start) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  br i1 %allocates, label %allocate, label %begin
allocate:
  %size = call i64 @llvm.coro.size.i64()
  call void @print(i64 %size)
  %heap = call ptr @malloc(i64 %size)
  br label %begin
begin:
  %memory = phi ptr [ null, %entry ], [ %heap, %allocate ]
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %number = phi i64 [ %start, %begin ], [ %next, %resumed ]
  call void @print(i64 %number)
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %leave [ i8 0, label %resumed  i8 1, label %destroyed ]
resumed:
  %next = add i64 %number, 1
  br label %loop
destroyed:
  %owned = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %owned)
  br label %leave
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

@kept = global ptr null

define void @keep() noinline {
  %handle = call ptr @count(i64 20)
  store ptr %handle, ptr @kept
  ret void
}

define i32 @main() {
  %local = call ptr @count(i64 10)
  call void @llvm.coro.resume(ptr %local)
  call void @llvm.coro.destroy(ptr %local)
  call void @keep()
  %kept = load ptr, ptr @kept
  call void @llvm.coro.resume(ptr %kept)
  call void @llvm.coro.destroy(ptr %kept)
  ret i32 0
}
