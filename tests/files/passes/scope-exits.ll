; Leaving a scope through its clean-up block needs no switch, though the block also merges a variable.
; opt: --passes=simplifycfg
; check: call void @llvm.lifetime.end.p0
; check: call void @llvm.lifetime.end.p0
; not: switch
; not: phi

declare i1 @work(ptr)

define i32 @scope(i32 %kept) {
entry:
  %buffer = alloca i64
  call void @llvm.lifetime.start.p0(ptr %buffer)
  %failed = call i1 @work(ptr %buffer)
  br i1 %failed, label %cleanup, label %finish
finish:
  %more = add i32 %kept, 1
  br label %cleanup
cleanup:
  %destination = phi i32 [ 1, %entry ], [ 0, %finish ]
  %variable = phi i32 [ %kept, %entry ], [ %more, %finish ]
  call void @llvm.lifetime.end.p0(ptr %buffer)
  switch i32 %destination, label %return [ i32 0, label %continue ]
continue:
  %doubled = shl i32 %variable, 1
  ret i32 %doubled
return:
  ret i32 %variable
}
