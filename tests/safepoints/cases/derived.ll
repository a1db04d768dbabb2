; Derived pointers survive in loops, selects, vectors and structs, and may lie outside their object.
; prints: 1 1 2 1 2 2 1 1 1000 2
; also: llvm

define void @run() gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @allocate(i64 1)
  %b = call ptr addrspace(1) @allocate(i64 2)
  %outside = getelementptr i8, ptr addrspace(1) %a, i64 -4096
  br label %loop
loop:
  %step = phi i64 [ 0, %entry ], [ %next.step, %loop ]
  %cursor = phi ptr addrspace(1) [ %outside, %entry ], [ %next, %loop ]
  call void @collect()
  %next = getelementptr [3 x i64], ptr addrspace(1) %cursor, i64 1
  %next.step = add i64 %step, 1
  %again = icmp ult i64 %next.step, 3
  br i1 %again, label %loop, label %done
done:
  call void @show(ptr addrspace(1) %outside, i64 -4096)
  call void @show(ptr addrspace(1) %next, i64 -4024)
  %far = getelementptr [10 x [10 x i16]], ptr addrspace(1) %b, i64 %step, i64 %next.step, i64 5
  %chosen = select i1 %again, ptr addrspace(1) %outside, ptr addrspace(1) %far
  %first = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %first, ptr addrspace(1) %b, i32 1
  %fields = getelementptr i64, <2 x ptr addrspace(1)> %both, <2 x i32> <i32 1, i32 -2>
  %spread = getelementptr i8, ptr addrspace(1) %b, <2 x i64> <i64 3, i64 4>
  %slice = insertvalue { i64, ptr addrspace(1) } { i64 1000, ptr addrspace(1) undef }, ptr addrspace(1) %outside, 1
  %tagged = getelementptr i8, ptr addrspace(1) %a, i64 5
  %untagged = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %tagged, i64 -4)
  call void @collect()
  call void @show(ptr addrspace(1) %chosen, i64 470)
  %lane0 = extractelement <2 x ptr addrspace(1)> %fields, i32 0
  call void @show(ptr addrspace(1) %lane0, i64 8)
  %lane1 = extractelement <2 x ptr addrspace(1)> %fields, i32 1
  call void @show(ptr addrspace(1) %lane1, i64 -16)
  %spread1 = extractelement <2 x ptr addrspace(1)> %spread, i32 1
  call void @show(ptr addrspace(1) %spread1, i64 4)
  call void @show(ptr addrspace(1) %untagged, i64 4)
  %member = extractvalue { i64, ptr addrspace(1) } %slice, 1
  call void @show(ptr addrspace(1) %member, i64 -4096)
  %length = extractvalue { i64, ptr addrspace(1) } %slice, 0
  call void @print(i64 %length)
  %base = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %chosen)
  call void @show(ptr addrspace(1) %base, i64 0)
  ret void
}
