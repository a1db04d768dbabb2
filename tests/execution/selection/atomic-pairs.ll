; Atomics of two words need no library where llc needs none, even while the base pointer is in use.
; targets: x86_64 aarch64
; expect: 1 0 0
; expect: 5 6 1

@wide = global i128 0, align 16
@format = private constant [10 x i8] c"%x %x %d\0A\00"
declare i32 @printf(ptr, ...)

define internal void @show(i1 %succeeded) #0 {
  %value = load atomic i128, ptr @wide seq_cst, align 16
  %upper = lshr i128 %value, 64
  %high = trunc i128 %upper to i32
  %low = trunc i128 %value to i32
  %flag = zext i1 %succeeded to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %high, i32 %low, i32 %flag)
  ret void
}

define i32 @main(i32 %count) #0 {
  %aligned = alloca i32, align 64
  %dynamic = alloca i8, i32 %count
  store volatile i8 0, ptr %dynamic
  store volatile i32 0, ptr %aligned
  store atomic i128 18446744073709551615, ptr @wide release, align 16
  atomicrmw add ptr @wide, i128 1 seq_cst
  %first = cmpxchg ptr @wide, i128 0, i128 7 seq_cst seq_cst
  %only_low_is_equal = extractvalue { i128, i1 } %first, 1
  call void @show(i1 %only_low_is_equal)
  %found = extractvalue { i128, i1 } %first, 0
  %second = cmpxchg ptr @wide, i128 %found, i128 u0x50000000000000006 seq_cst seq_cst
  %is_equal = extractvalue { i128, i1 } %second, 1
  call void @show(i1 %is_equal)
  %status = load volatile i32, ptr %aligned
  ret i32 %status
}

attributes #0 = { "target-features"="+cx16" }
