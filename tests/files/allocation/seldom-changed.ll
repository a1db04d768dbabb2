; The state is used on every turn and crosses a call, but it is stored only where it changes.
; targets: x86_64
; compile: -O2
; check: callq step
; stats: variables stored only where they change

declare i32 @step(double)

define void @machine(ptr %p, double %first) {
entry:
  br label %loop
loop:
  %state = phi double [ %first, %entry ], [ %kept, %latch ]
  store volatile double %state, ptr %p
  %event = call i32 @step(double %state)
  store volatile double %state, ptr %p
  %changes = icmp eq i32 %event, 7
  br i1 %changes, label %change, label %latch, !prof !0
change:
  %new = load volatile double, ptr %p
  br label %latch
latch:
  %kept = phi double [ %state, %loop ], [ %new, %change ]
  store volatile double %kept, ptr %p
  %stops = icmp eq i32 %event, 0
  br i1 %stops, label %exit, label %loop
exit:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 100}
