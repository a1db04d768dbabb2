; Both arms call, so one store ahead of the branch serves them. Two values that follow each other share a slot.
; targets: x86_64
; compile: -O2
; check: # spill
; check: testb
; stats: spills merged into a dominating one
; stats: spill slots shared

declare void @left()
declare void @right()

define void @arms(ptr %p, i1 %which) {
entry:
  %value = load volatile double, ptr %p
  br i1 %which, label %one, label %other
one:
  store volatile double %value, ptr %p
  call void @left()
  br label %join
other:
  store volatile double %value, ptr %p
  call void @right()
  br label %join
join:
  store volatile double %value, ptr %p
  %later = load volatile double, ptr %p
  call void @left()
  store volatile double %later, ptr %p
  ret void
}
