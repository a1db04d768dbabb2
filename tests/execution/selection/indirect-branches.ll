; Several `indirectbr`s with the same targets share one jump; with different targets they can't.
; expect: 7 20 3 42

@format = private constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

; Doubles and increments in turn, until the value passes a bound.
define i64 @uniform(i64 %start, i64 %bound) {
entry:
  indirectbr ptr blockaddress(@uniform, %double), [label %double, label %increment, label %done]
double:
  %a = phi i64 [ %start, %entry ], [ 0, %double ], [ %incremented, %increment ]
  %doubled = shl i64 %a, 1
  %over = icmp uge i64 %doubled, %bound
  %after.double = select i1 %over, ptr blockaddress(@uniform, %done), ptr blockaddress(@uniform, %increment)
  indirectbr ptr %after.double, [label %increment, label %done, label %double]
increment:
  %b = phi i64 [ -1, %entry ], [ %doubled, %double ], [ -2, %increment ]
  %incremented = add i64 %b, 1
  %past = icmp uge i64 %incremented, %bound
  %after.increment = select i1 %past, ptr blockaddress(@uniform, %done), ptr blockaddress(@uniform, %double)
  indirectbr ptr %after.increment, [label %done, label %double, label %increment]
done:
  %result = phi i64 [ -3, %entry ], [ %doubled, %double ], [ %incremented, %increment ]
  ret i64 %result
}

; `%own` is defined on the way to the second branch alone.
define i64 @mixed(i64 %x) {
entry:
  %small = icmp ult i64 %x, 5
  %first = select i1 %small, ptr blockaddress(@mixed, %done), ptr blockaddress(@mixed, %middle)
  indirectbr ptr %first, [label %done, label %middle]
middle:
  %own = mul i64 %x, 7
  %odd = trunc i64 %x to i1
  %second = select i1 %odd, ptr blockaddress(@mixed, %done), ptr blockaddress(@mixed, %last)
  indirectbr ptr %second, [label %done, label %last]
last:
  ret i64 %own
done:
  %result = phi i64 [ %x, %entry ], [ 0, %middle ]
  ret i64 %result
}

define i32 @main() {
  %a = call i64 @uniform(i64 1, i64 7)
  %b = call i64 @uniform(i64 10, i64 7)
  %c = call i64 @mixed(i64 3)
  %d = call i64 @mixed(i64 6)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d)
  ret i32 0
}
