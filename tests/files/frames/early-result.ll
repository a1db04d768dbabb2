; A path that returns before the call needs no frame, although the other paths merge their results with its own.
; targets: aarch64
; compile: -O2
; check: cbz
; check: stp

declare i32 @work(ptr)
declare void @finish(ptr)

define i32 @guarded(ptr %p) {
entry:
  %busy = load i32, ptr %p
  %idle = icmp eq i32 %busy, 0
  br i1 %idle, label %exit, label %slow
slow:
  %outcome = call i32 @work(ptr %p)
  call void @finish(ptr %p)
  br label %exit
exit:
  %result = phi i32 [ 0, %entry ], [ %outcome, %slow ]
  ret i32 %result
}
