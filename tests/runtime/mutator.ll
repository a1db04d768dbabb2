; Keeps references in every way that the frame walker has to follow. A cell is { next, value, collector's word }.

@format = private constant [8 x i8] c"%s %ld\0A\00"
@list.name = private constant [5 x i8] c"list\00"
@native.name = private constant [7 x i8] c"native\00"
@derived.name = private constant [8 x i8] c"derived\00"
@frames.name = private constant [7 x i8] c"frames\00"
@vector.name = private constant [7 x i8] c"vector\00"

declare ptr addrspace(1) @allocate(i64)
declare i64 @through_native(ptr, i64)
declare void @inspect()
declare void @damage_tables()
declare i32 @printf(ptr, ...) "gc-leaf-function"

define internal i64 @value(ptr addrspace(1) %cell) "gc-leaf-function" {
  %field = getelementptr i8, ptr addrspace(1) %cell, i64 8
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

; The list n, n - 1, ... 1. Each frame holds its cell while the deeper ones allocate.
define internal ptr addrspace(1) @list(i64 %n) gc "statepoint-example" {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %empty, label %more
empty:
  ret ptr addrspace(1) null
more:
  %cell = call ptr addrspace(1) @allocate(i64 %n)
  %fewer = sub i64 %n, 1
  %rest = call ptr addrspace(1) @list(i64 %fewer)
  store ptr addrspace(1) %rest, ptr addrspace(1) %cell
  ret ptr addrspace(1) %cell
}

; Allocates at each step of the sum.
define internal i64 @sum(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %cell = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  call ptr addrspace(1) @allocate(i64 0)
  %value = call i64 @value(ptr addrspace(1) %cell)
  %more = add i64 %total, %value
  %next = load ptr addrspace(1), ptr addrspace(1) %cell
  %done = icmp eq ptr addrspace(1) %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %more
}

; n + (n - 1) + ... + 1, with a native frame under each compiled one.
define internal i64 @alternate(i64 %n) gc "statepoint-example" {
  %cell = call ptr addrspace(1) @allocate(i64 %n)
  %done = icmp eq i64 %n, 0
  br i1 %done, label %last, label %more
last:
  call void @damage_tables()
  ret i64 0
more:
  %fewer = sub i64 %n, 1
  %rest = call i64 @through_native(ptr @alternate, i64 %fewer)
  %value = call i64 @value(ptr addrspace(1) %cell)
  %total = add i64 %rest, %value
  ret i64 %total
}

; A pointer in the deopt state keeps a real pair of base and derived location, even far outside its object.
define internal i64 @derived(i64 %distance) gc "statepoint-example" {
  %cell = call ptr addrspace(1) @allocate(i64 17)
  %outside = getelementptr i8, ptr addrspace(1) %cell, i64 %distance
  call ptr addrspace(1) @allocate(i64 0) [ "deopt"(ptr addrspace(1) %outside) ]
  %back = sub i64 8, %distance
  %field = getelementptr i8, ptr addrspace(1) %outside, i64 %back
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

; n + (n - 1) + ... + 1 through frames that are both dynamic and realigned.
define internal i64 @odd_frames(i64 %n) gc "statepoint-example" {
  %aligned = alloca i64, align 128
  %dynamic = alloca i64, i64 %n
  store volatile i64 0, ptr %aligned
  store volatile i64 0, ptr %dynamic
  %cell = call ptr addrspace(1) @allocate(i64 %n)
  %done = icmp eq i64 %n, 1
  br i1 %done, label %last, label %more
last:
  call void @damage_tables()
  ret i64 1
more:
  %fewer = sub i64 %n, 1
  %rest = call i64 @odd_frames(i64 %fewer)
  %value = call i64 @value(ptr addrspace(1) %cell)
  %total = add i64 %rest, %value
  ret i64 %total
}

define internal i64 @vector(i32 %lane) gc "statepoint-example" {
  %first = call ptr addrspace(1) @allocate(i64 100)
  %second = call ptr addrspace(1) @allocate(i64 200)
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %first, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %second, i32 1
  call ptr addrspace(1) @allocate(i64 0)
  %chosen = extractelement <2 x ptr addrspace(1)> %both, i32 %lane
  %value = call i64 @value(ptr addrspace(1) %chosen)
  ret i64 %value
}

define internal void @deopt(i64 %integer, double %number) gc "statepoint-example" {
  %cell = call ptr addrspace(1) @allocate(i64 9)
  call void @inspect() "statepoint-id"="77" [ "deopt"(i32 -3, i64 %integer, double %number, ptr addrspace(1) %cell) ]
  ret void
}

define void @run() gc "statepoint-example" {
  %list = call ptr addrspace(1) @list(i64 50)
  %native = call i64 @alternate(i64 4)
  call i32 (ptr, ...) @printf(ptr @format, ptr @native.name, i64 %native)
  %derived = call i64 @derived(i64 -1000000)
  call i32 (ptr, ...) @printf(ptr @format, ptr @derived.name, i64 %derived)
  %frames = call i64 @odd_frames(i64 5)
  call i32 (ptr, ...) @printf(ptr @format, ptr @frames.name, i64 %frames)
  %vector = call i64 @vector(i32 1)
  call i32 (ptr, ...) @printf(ptr @format, ptr @vector.name, i64 %vector)
  call void @deopt(i64 123456789012, double 2.5)
  %sum = call i64 @sum(ptr addrspace(1) %list)
  call i32 (ptr, ...) @printf(ptr @format, ptr @list.name, i64 %sum)
  ret void
}
