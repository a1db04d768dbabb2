; A reference stays in its register in the loop. Only the cold path, which may collect, goes through its slot.
; targets: x86_64
; compile: -O2
; check: retq
; check: callq poll
; check: # reload
; stats: splits by region

@requested = external dso_local global i8
declare void @poll()

define void @fill(ptr addrspace(1) %object, i64 %count) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %onward ]
  store volatile i64 %index, ptr addrspace(1) %object
  %flag = load volatile i8, ptr @requested
  %stops = icmp ne i8 %flag, 0
  br i1 %stops, label %slow, label %onward, !prof !0
slow:
  call void @poll()
  br label %onward
onward:
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 100000}
