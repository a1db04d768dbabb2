; Both edges of an invoke see moved references, also as arguments of a landing pad that two invokes share.
; prints: 1 2 2
; also: llvm

@exception = global [8 x i64] zeroinitializer, align 16

declare i32 @__gcc_personality_v0(...)
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)

define i32 @keep.unwinding() {
  ret i32 0
}

define void @collect.and.throw(i1 %throws) noinline uwtable gc "statepoint-example" {
  call void @collect()
  br i1 %throws, label %throw, label %return
throw:
  call i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @keep.unwinding, ptr null)
  unreachable
return:
  ret void
}

define void @run() gc "statepoint-example" personality ptr @__gcc_personality_v0 {
entry:
  %a = call ptr addrspace(1) @allocate(i64 1)
  %b = call ptr addrspace(1) @allocate(i64 2)
  %in.a = getelementptr i8, ptr addrspace(1) %a, i64 8
  %in.b = getelementptr i8, ptr addrspace(1) %b, i64 8
  invoke void @collect.and.throw(i1 false) to label %second unwind label %pad
second:
  %passed = phi ptr addrspace(1) [ %in.a, %entry ]
  call void @show(ptr addrspace(1) %passed, i64 8)
  invoke void @collect.and.throw(i1 true) to label %done unwind label %pad
pad:
  %which = phi ptr addrspace(1) [ %in.a, %entry ], [ %in.b, %second ]
  landingpad { ptr, i32 } cleanup
  call void @show(ptr addrspace(1) %which, i64 8)
  call void @collect()
  call void @show(ptr addrspace(1) %b, i64 0)
  br label %done
done:
  ret void
}
