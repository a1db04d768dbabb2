; More values are live than fit, and each loop uses half of them. Each half gets registers for its own loop.
; targets: x86_64
; compile: -O2
; check: jne
; check: # reload
; check: jne
; stats: splits around loops
; stats: leftover pieces spilled with their parent

define void @late(ptr %p, i64 %count) {
entry:
  %v0 = load volatile i64, ptr %p
  %v1 = load volatile i64, ptr %p
  %v2 = load volatile i64, ptr %p
  %v3 = load volatile i64, ptr %p
  %v4 = load volatile i64, ptr %p
  %v5 = load volatile i64, ptr %p
  %v6 = load volatile i64, ptr %p
  %v7 = load volatile i64, ptr %p
  %v8 = load volatile i64, ptr %p
  %v9 = load volatile i64, ptr %p
  %v10 = load volatile i64, ptr %p
  %v11 = load volatile i64, ptr %p
  %v12 = load volatile i64, ptr %p
  %v13 = load volatile i64, ptr %p
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  store volatile i64 %v0, ptr %p
  store volatile i64 %v1, ptr %p
  store volatile i64 %v2, ptr %p
  store volatile i64 %v3, ptr %p
  store volatile i64 %v4, ptr %p
  store volatile i64 %v5, ptr %p
  store volatile i64 %v6, ptr %p
  %i.next = add i64 %i, 1
  %i.done = icmp eq i64 %i.next, %count
  br i1 %i.done, label %second, label %first
second:
  %j = phi i64 [ 0, %first ], [ %j.next, %second ]
  store volatile i64 %v7, ptr %p
  store volatile i64 %v8, ptr %p
  store volatile i64 %v9, ptr %p
  store volatile i64 %v10, ptr %p
  store volatile i64 %v11, ptr %p
  store volatile i64 %v12, ptr %p
  store volatile i64 %v13, ptr %p
  %j.next = add i64 %j, 1
  %j.done = icmp eq i64 %j.next, %count
  br i1 %j.done, label %exit, label %second
exit:
  store volatile i64 %v0, ptr %p
  store volatile i64 %v1, ptr %p
  store volatile i64 %v2, ptr %p
  store volatile i64 %v3, ptr %p
  store volatile i64 %v4, ptr %p
  store volatile i64 %v5, ptr %p
  store volatile i64 %v6, ptr %p
  store volatile i64 %v7, ptr %p
  store volatile i64 %v8, ptr %p
  store volatile i64 %v9, ptr %p
  store volatile i64 %v10, ptr %p
  store volatile i64 %v11, ptr %p
  store volatile i64 %v12, ptr %p
  store volatile i64 %v13, ptr %p
  ret void
}
